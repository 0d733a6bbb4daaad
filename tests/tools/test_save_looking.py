"""Looking at a save that is sound, damaged, live or old, and repairing it."""

import os
import shutil
import signal
import subprocess
import time
from datetime import datetime
from pathlib import Path

import pytest
from cli import as_json, command, owstream, refusal
from project import ROOT
from saved_games import Game, binding, damage, dumped, files, state_in

LOOKS = [
    ["save", "info", "game.save"],
    ["save", "verify", "game.save"],
    ["save", "compact", "game.save", "--dry-run"],
    ["save", "repair", "game.save", "--dry-run"],
    ["save", "revert", "game.save", "--box", "0,0,9,9", "--dry-run"],
    ["dump", "--save", "game.save"],
    ["verify", "--save", "game.save"],
    ["verify", "world.ows", "--save", "game.save"],
]


def test_info_needs_no_pack():
    with binding.World(save="game.save") as world:
        world.add_tile_layer("walls", (16, 16), (4, 4))
        world.add_entity_layer("things", (64, 64))
        world.write(binding.Key(1, 2, 0, world.add_layer("notes", (8, 8)), world.add_space("cave")), b"abc")
        world.add_observer((0, 0), 100).wait()
        world.tiles("walls").set({(2, -3): 11})
        world.entities.spawn("things", [binding.Entity((1, 2, 3))])
    info = as_json("save", "info", "game.save")
    assert (info["format"], info["chunks"], info["entities"], info["damaged"]) == (2, 2, 1, [])
    assert info["file_bytes"] == Path("game.save").stat().st_size
    assert abs(datetime.strptime(info["written"], "%Y-%m-%dT%H:%M:%S%z").timestamp() - time.time()) < 120
    assert [space["name"] for space in info["spaces"]] == ["main", "cave"]
    layers = {layer["name"]: layer for layer in info["layers"]}
    assert layers["notes"] == {"name": "notes", "format": "", "cell_size": [8, 8, 0]}
    assert (layers["walls"]["chunk_tiles"], layers["things"]["format"]) == ([4, 4, 1], "owstream.entities")
    assert 'Layer "notes": cell size 8,8,0' in owstream("save", "info", "game.save").stdout


def test_dump_cat_and_verify_need_no_pack():
    game = Game()
    with game.playing():
        game.write((-1, 2), b"sand")
        number = game.spawn((1, 2, 3))
    Path("world.ows").unlink()
    state = dumped("--save", "game.save")
    assert (state.chunks, state.entities) == ({(-1, 2): 4}, {number: ((1, 2, 3), b"s")})
    assert owstream("cat", "--save", "game.save", "--layer", "ground", "--cell", "-1,2").stdout == "sand"
    assert owstream("verify", "--save", "game.save").stdout.startswith("game.save is sound")
    assert "--save" in refusal("dump")
    assert "--patch" in refusal("dump", "--save", "game.save", "--patch", "fixes.ows")


def test_looking_changes_no_byte():
    Game().play()
    before = files()
    for arguments in LOOKS:
        owstream(*arguments)
    assert files() == before


def test_a_live_save_can_be_looked_at_but_not_changed():
    game = Game()
    game.play()
    shutil.copy("game.save", "old.save")
    with game.playing() as world:
        game.write((0, 0))
        game.spawn((1, 1, 1))
        world.flush()
        for arguments in LOOKS:
            owstream(*arguments)
        assert dumped("world.ows", "--save", "game.save") == game.state
        owstream("save", "repair", "game.save", "-o", "copy.save")
        assert dumped("world.ows", "--save", "copy.save") == game.state
        owstream("save", "export", "game.save", "-o", "map.ows", "--world", "world.ows")
        assert dumped("map.ows").chunks == game.state.chunks
        for task, *options in [["compact"], ["revert", "--layer", "ground"], ["restore", "--from", "old.save"]]:
            assert "game.save" in refusal("save", task, "game.save", *options)
        game.write((1, 1))
    assert dumped("world.ows", "--save", "game.save") == game.state


@pytest.fixture
def old_save():
    for name in ("game.save", "world.ows"):
        shutil.copyfile(ROOT / "tests" / "releases" / "1.0.0" / "files" / name, name)


@pytest.mark.usefixtures("old_save")
def test_format_1_is_converted_only_by_a_change(tmp_path_factory, monkeypatch):
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(temporary))
    before = files()
    for arguments in LOOKS:
        owstream(*arguments)
    info = as_json("save", "info", "game.save")
    assert (info["format"], info["written"], info["layers"]) == (1, None, None)
    assert "no dates" in owstream("save", "revert", "game.save", "--older-than", "2001-01-01", "--dry-run").stderr
    owstream("save", "export", "game.save", "-o", "map.ows", "--world", "world.ows")
    owstream("verify", "map.ows")
    Path("map.ows").unlink()
    assert files() == before
    assert list(temporary.iterdir()) == []

    content = owstream("dump", "world.ows", "--save", "game.save").stdout
    assert as_json("save", "compact", "game.save")["format"] == 2
    assert owstream("dump", "world.ows", "--save", "game.save").stdout == content


@pytest.fixture
def damaged():
    """A game whose state lacks the chunk, the entity and the record that are damaged; and that entity's id."""
    game = Game()
    game.play()
    record = game.random.randbytes(100)
    with game.playing():
        game.write((2, -3), b"a chunk to damage")
        number = game.spawn((-15, 25, 0), b"an entity to damage")
        game.write_record("diary", record)
    for marker in (b"a chunk to damage", b"an entity to damage", record):
        damage("game.save", marker)
    del game.state.chunks[2, -3], game.state.entities[number], game.state.records["diary"]
    return game, number


def check_damage(found, number):
    by_kind = {part["kind"]: part for part in found}
    assert len(found) == 3
    assert [by_kind["chunk"][key] for key in ("space", "layer", "cell", "lod")] == ["main", "ground", [2, -3, 0], 0]
    assert [by_kind["entity"][key] for key in ("id", "layer", "cell")] == [number, "things", [-2, 2, 0]]
    assert by_kind["record"]["name"] == "diary"


def check_named(text, number):
    assert [text.count(name) for name in ("(2, -3, 0)", str(number), '"diary"')] == [1, 1, 1]


def test_verify_names_each_damaged_thing(damaged):
    _, number = damaged
    check_damage(as_json("save", "verify", "game.save", status=1)["damaged"], number)
    for arguments in (["save", "verify"], ["verify", "--save"], ["verify", "world.ows", "--save"]):
        process = owstream(*arguments, "game.save", status=1)
        check_named(process.stdout, number)
        assert "3 damaged parts" in process.stderr


def test_dump_prints_all_that_is_sound(damaged):
    game, number = damaged
    process = owstream("dump", "world.ows", "--save", "game.save", status=1)
    assert state_in(process.stdout) == game.state
    check_named(process.stderr, number)


def test_repair_names_all_that_it_drops(damaged):
    game, number = damaged
    before = files()
    owstream("save", "compact", "game.save", status=1)
    assert "repair" in owstream("save", "export", "game.save", "-o", "map.ows", status=1).stderr
    assert "world.ows" in owstream("save", "repair", "game.save", "-o", "world.ows", status=1).stderr
    check_damage(as_json("save", "repair", "game.save", "--dry-run")["damaged"], number)
    assert files() == before
    check_named(owstream("save", "repair", "game.save", "-o", "new.save").stdout, number)
    assert Path("game.save").read_bytes() == before["game.save"]
    owstream("save", "verify", "new.save")
    game.state.chunks[2, -3] = game.packed.chunks[2, -3]
    assert dumped("world.ows", "--save", "new.save") == game.state


def test_a_copy_without_its_log_is_told_and_salvaged():
    game = Game()
    closed = game.play()
    with game.playing() as world:
        game.write((0, 0))
        world.flush()
        shutil.copy("game.save", "copy.save")
    for task in ("info", "verify"):
        assert [part["kind"] for part in as_json("save", task, "copy.save", status=1)["damaged"]] == ["other"]
    owstream("verify", "--save", "copy.save", status=1)
    assert dumped("world.ows", "--save", "copy.save", status=1) == closed
    owstream("save", "repair", "copy.save", "-o", "new.save")
    assert dumped("world.ows", "--save", "new.save") == closed


def test_a_file_that_is_no_save_fails_verification():
    Path("notes.save").write_bytes(b"not a save" * 1000)
    (part,) = as_json("save", "verify", "notes.save", status=1)["damaged"]
    assert "notes.save" in part["message"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("task", [["compact"], ["repair", "-o", "new.save"]], ids=lambda task: task[0])
def test_stopping_leaves_the_save_and_no_temporary_file(task):
    game = Game()
    with game.playing():
        for x in range(8000):
            game.write((x, 9), game.random.randbytes(4000))
    before = files()
    with subprocess.Popen(command("save", task[0], "game.save", *task[1:])) as process:
        while not any(Path().glob(".owstream-*")):
            assert process.poll() is None
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert files() == before
