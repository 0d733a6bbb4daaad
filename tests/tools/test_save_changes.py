"""`owstream save compact`, `revert` and `restore`."""

import copy
import shutil
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from cli import as_json, json_lines, owstream, refusal
from saved_games import CELLS, Game, binding, cell_of, dumped, files

BOX = "-15,-20,10,9.5"


def in_box(cell):
    return -2 <= cell[0] <= 0 and -2 <= cell[1] <= 0


def now():
    return dumped("world.ows", "--save", "game.save")


@pytest.mark.parametrize("seed", range(6))
def test_restore_rolls_a_box_back(seed):
    game = Game(seed)
    monday = game.play()
    shutil.copy("game.save", "monday.save")
    backup = Path("monday.save").read_bytes()
    assert game.play() == now()
    owstream("save", "restore", "game.save", "--from", "monday.save", "--box", BOX)
    assert now() == game.rolled_back(monday, in_box)
    assert Path("monday.save").read_bytes() == backup
    owstream("save", "verify", "game.save")


def test_entities_that_wandered_in_and_out_go_back_once():
    game = Game()
    inside, outside = (-5, -5, 0), (25, 25, 0)
    native, foreigner = CELLS.index((0, 0)) + 1, CELLS.index((2, 2)) + 1
    with game.playing():
        leaver, comer, stayer = game.spawn(inside), game.spawn(outside), game.spawn(outside)
    shutil.copy("game.save", "monday.save")
    expected = copy.deepcopy(game.state)
    with game.playing():
        for number, position in {leaver: outside, native: outside, comer: inside, foreigner: inside}.items():
            game.move(number, position)
        game.spawn(inside)
        game.move(stayer, (21, 21, 0))
    expected.entities[stayer] = game.state.entities[stayer]
    result = as_json("save", "restore", "game.save", "--from", "monday.save", "--box", BOX)
    assert (result["changed_chunks"], result["changed_entities"]) == (0, 5)
    assert now() == expected


@pytest.mark.parametrize("seed", range(4))
def test_revert_trims_a_box(seed):
    game = Game(seed)
    game.play()
    expected = game.rolled_back(game.packed, in_box)
    # Unlike a restore, it leaves alone those that have wandered out of the box.
    expected.entities |= {n: at for n, at in game.state.entities.items() if not in_box(cell_of(at[0]))}
    assert "Reverted" in owstream("save", "revert", "game.save", "--box", BOX).stdout
    assert now() == expected


def test_revert_trims_by_date():
    game = Game()
    with game.playing():
        game.write((0, 0))
        old = game.spawn((1, 1, 0))
    limit = datetime.fromtimestamp(int(time.time()) + 1, timezone.utc)
    time.sleep(max(0, limit.timestamp() - time.time()) + 0.05)
    with game.playing():
        game.write((1, 1))
        game.spawn((11, 11, 0))

    def chosen(date):
        result = as_json("save", "revert", "game.save", "--older-than", date, "--dry-run")
        return result["changed_chunks"], result["changed_entities"]

    assert chosen("2001-02-03") == (0, 0)
    assert chosen("2999-01-01") == (2, 2)
    for hours in (0, 5.5, -8):
        assert chosen(limit.astimezone(timezone(timedelta(hours=hours))).isoformat()) == (1, 1)
    owstream("save", "revert", "game.save", "--older-than", f"{limit:%Y-%m-%dT%H:%M:%S}", env={"TZ": "XXX-9"})
    game.state.chunks[0, 0] = 1
    del game.state.entities[old]
    assert now() == game.state


@pytest.mark.parametrize(
    ("options", "reverted"),
    [
        (["--box", "0,0,10,10"], {"flat", "low", "high", "cave"}),
        (["--box", "0,0,0,10,10,10"], {"flat", "low", "cave"}),
        (["--box", "5,15,5,15"], {"far"}),
        (["--box", "0,0,10,10", "--layer", "blocks"], {"low", "high"}),
        (["--space", "cave"], {"cave"}),
        (["--space", "main", "--layer", "floor"], {"flat", "far"}),
    ],
)
def test_conditions_choose_cells_of_a_y_up_world(options, reverted):
    with binding.World(save="game.save") as world:
        floor, blocks = world.add_layer("floor", (10, 0, 10)), world.add_layer("blocks", (10, 10, 10))
        keys = {"flat": (0, 0, 0, floor), "far": (0, 0, 1, floor), "cave": (0, 0, 0, floor, world.add_space("cave"))}
        keys |= {"low": (0, 0, 0, blocks), "high": (0, 7, 0, blocks)}
        for size, key in enumerate(keys.values()):
            world.write(binding.Key(*key), bytes(size))
    owstream("save", "revert", "game.save", *options)
    left = {list(keys)[row["size"]] for row in json_lines(owstream("dump", "--save", "game.save").stdout)}
    assert left == set(keys) - reverted


def test_a_flat_box_is_refused_where_up_is_unclear():
    with binding.World(save="game.save") as world:
        for layer in [world.add_layer("floor", (10, 0, 10)), world.add_layer("wall", (10, 10, 0))]:
            world.write(binding.Key(0, 0, 0, layer), b"x")
    assert "which axis is up" in refusal("save", "revert", "game.save", "--box", "0,0,1,1")
    assert as_json("save", "revert", "game.save", "--box", "0,0,1,1", "--layer", "wall")["changed_chunks"] == 1


def test_trimming_and_compacting_shrinks():
    game = Game()
    with game.playing():
        for cell in CELLS:
            game.write(cell, game.random.randbytes(50_000))
    full = Path("game.save").stat().st_size
    owstream("save", "revert", "game.save", "--box", "-30,-30,20,30")
    trimmed = now()
    result = as_json("save", "compact", "game.save")
    assert result["file_bytes"] == Path("game.save").stat().st_size < full / 3
    assert (result["chunks"], result["free_bytes"]) == (6, 0)
    assert now() == trimmed


@pytest.mark.parametrize(
    "task",
    [
        ["compact"],
        ["repair", "-o", "new.save"],
        ["revert", "--box", BOX],
        ["restore", "--from", "old.save", "--box", BOX],
    ],
    ids=lambda task: task[0],
)
def test_a_dry_run_foretells_and_changes_no_byte(task):
    game = Game()
    game.play()
    shutil.copy("game.save", "old.save")
    game.play()
    before = files()
    arguments = ["save", task[0], "game.save", *task[1:]]
    assert owstream(*arguments, "--dry-run").stdout.startswith("Would ")
    foretold = as_json(*arguments, "--dry-run")
    assert files() == before
    done = as_json(*arguments)
    assert (foretold["dry_run"], done["dry_run"]) == (True, False)
    for key in ("chunks", "entities", "records", "changed_chunks", "changed_entities", "old_file_bytes"):
        assert foretold[key] == done[key]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "compact"),
        (["shrink", "game.save"], "not a save command"),
        (["info"], "owstream save info --help"),
        (["info", "gone.save"], "gone.save"),
        (["compact", "gone.save"], "gone.save"),
        (["compact", ""], "SAVE"),
        (["revert", "gone.save", "--space", "main"], "gone.save"),
        (["revert", "game.save"], "Say what to revert"),
        (["revert", "game.save", "--dry-run"], "Say what to revert"),
        (["revert", "game.save", "--box", ""], "--box"),
        (["revert", "game.save", "--box", "1,2,3"], "--box"),
        (["revert", "game.save", "--box", "1,2,3,4,5"], "has 5"),
        (["revert", "game.save", "--box", "0,0,nan,1"], "not a number"),
        (["revert", "game.save", "--box", "0,9,1,1"], "9 is above 1"),
        (["revert", "game.save", "--layer", "roofs"], "roofs"),
        (["revert", "game.save", "--layer", ""], "layer"),
        (["revert", "game.save", "--space", "attic"], "attic"),
        (["revert", "game.save", "--older-than", "yesterday"], "not a date"),
        (["revert", "game.save", "--older-than", "2025-02-30"], "not a date"),
        (["revert", "game.save", "--older-than", "12:30:00"], "not a date"),
        (["revert", "game.save", "--older-than", "1970-01-01"], "1970"),
        (["restore", "game.save", "--box", BOX], "--from"),
        (["restore", "game.save", "--from", "gone.save"], "gone.save"),
        (["restore", "game.save", "--from", "./game.save"], "itself"),
        (["restore", "game.save", "--from", "other.save"], "isle"),
        (["repair", "game.save"], "-o OUT"),
        (["repair", "game.save", "-o", "./game.save"], "overwritten"),
        (["repair", "game.save", "-o", "gone/new.save"], "gone"),
        (["export", "game.save"], "--output"),
        (["export", "game.save", "-o", "game.save"], "overwritten"),
        (["export", "game.save", "-o", "world.ows", "--world", "world.ows"], "overwritten"),
        (["export", "game.save", "-o", "map.ows", "--patch", "world.ows"], "--world"),
        (["export", "other.save", "-o", "map.ows", "--world", "world.ows"], "isle"),
    ],
)
def test_wrong_usage_changes_nothing(arguments, message):
    Game().play()
    with binding.World(save="other.save") as world:
        world.write_record("player", b"new")
    before = files()
    assert message in refusal("save", *arguments)
    assert files() == before
