"""owstream.saves on sound saves, and what a large save costs."""

import math
import random
import sys
import time

import pytest
from project import run
from saved import CHEST, SMITH, VILLAGE, all_things, files_in
from worlds import content

from owstream import AbsentError, ArgumentError, CorruptError, Entity, MismatchError, World, saves

HOME_BOX = ((0, 0), (10, 10))


@pytest.fixture
def played(village, save):
    with World(village, save=save) as world:
        for x in range(3):
            world.write((x, 0), b"house")
        world.write(world.key(0, 0, space=world.add_space("cellar")), b"wine")
        world.add_observer((5, 5), 1).wait()
        world.entities.destroy([CHEST])
        world.entities.spawn("things", [Entity((3, 3), "pet"), Entity((25, 5), "cow")])
        world.write_record("player", b"alive")
    return save


def test_info_and_verify_describe_a_save_and_change_nothing(played, tmp_path):
    before, progress = files_in(tmp_path), []
    report = saves.info(played)
    assert (report.world, report.format, report.chunks, report.entities, report.damage) == ("village", 2, 4, 3, ())
    assert (report.frame, report.file_bytes) == (1, played.stat().st_size)
    assert report.records >= 1
    assert 0 < report.written_s <= time.time()
    assert saves.verify(played, on_progress=lambda *step: progress.append(step)) == report
    assert progress[-1][0] == progress[-1][1]
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("choice", "chunks", "entities"),
    [
        ({}, 4, 3),
        ({"box": HOME_BOX}, 2, 2),
        ({"box": ((9, 0, -1), (21, 1, 1)), "layer": "ground", "space": "main"}, 3, 0),
        ({"box": ((10, -math.inf), (math.inf, math.inf))}, 2, 1),
        ({"layer": "things"}, 0, 3),
        ({"space": "cellar"}, 1, 0),
        ({"before_s": 1e9}, 0, 0),
        ({"before_s": 1e11}, 4, 3),
    ],
)
def test_revert_forgets_the_chosen_cells_as_its_dry_run_says(played, tmp_path, choice, chunks, entities):
    before = files_in(tmp_path)
    planned = saves.revert(played, dry_run=True, **choice)
    assert files_in(tmp_path) == before
    for report in (planned, saves.revert(played, **choice)):
        assert (report.changed_chunks, report.changed_entities) == (chunks, entities)
        assert (report.chunks, report.entities) == (4 - chunks, 3 - entities)


def test_the_pack_shows_again_where_a_box_was_reverted(village, played):
    saves.revert(played, box=HOME_BOX)
    with World(village, save=played) as world:
        assert [world.read((x, 0)) for x in range(3)] == [content((0, 0)), b"house", b"house"]
        assert all_things(world) == sorted([*VILLAGE, ("cow", (25, 5), b"")])
        assert world.read_record("player") == b"alive"


def test_restore_rolls_a_box_back_and_doubles_nothing_that_has_wandered(village, played, tmp_path):
    backup = tmp_path / "backup.save"
    with World(village, save=played) as world:
        world.snapshot(backup)
        then = all_things(world)
        world.add_observer((5, 5), 30).wait()
        ids = {entity.type: entity.id for entity in world.entities}
        world.entities.move([ids["pet"], ids["cow"], SMITH], [(505, 505), (4, 4), (-25, 5)])
        world.entities.spawn("things", [Entity((6, 6), "bomb"), Entity((16, 6), "lamp")])
        world.entities.revert([CHEST])
        for x in range(2):
            world.write((x, 0), b"crater")
    before = files_in(tmp_path)
    planned = saves.restore(played, backup, box=HOME_BOX, dry_run=True)
    assert files_in(tmp_path) == before
    done = saves.restore(played, backup, box=HOME_BOX)
    assert (done.chunks, done.entities, done.changed_entities) == (planned.chunks, planned.entities, 5)
    assert backup.read_bytes() == before[backup.name]
    with World(village, save=played) as world:
        assert [world.read((x, 0)) for x in range(2)] == [b"house", b"crater"]
        assert all_things(world) == sorted([*then, ("lamp", (16, 6), b"")])
        assert world.entities.locate(ids["pet"]).position == (3, 3, 0)


TASKS = {
    "verify": lambda save, _, **options: saves.verify(save, **options),
    "repair": saves.repair,
    "compact": lambda save, _, **options: saves.compact(save, **options),
    "revert": lambda save, _, **options: saves.revert(save, **options),
    "restore": saves.restore,
}


@pytest.mark.parametrize("task", TASKS)
def test_an_exception_in_progress_stops_a_task_and_leaves_every_file_as_it_was(village, played, tmp_path, task):
    World(village, save=tmp_path / "other.save").close()
    before = files_in(tmp_path)
    with pytest.raises(ZeroDivisionError):
        TASKS[task](played, tmp_path / "other.save", on_progress=lambda done, _: done / 0)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("task", TASKS)
def test_a_task_refuses_what_is_not_a_save(played, tmp_path, task):
    with pytest.raises(AbsentError):
        TASKS[task](tmp_path / "missing.save", played)
    (tmp_path / "letter.txt").write_text("Dear reader, " * 1000)
    with pytest.raises(CorruptError, match=r"letter\.txt"):
        TASKS[task](tmp_path / "letter.txt", played)


def test_wrong_arguments_change_nothing(pack, played, tmp_path):
    World(pack, save=tmp_path / "foreign.save").close()
    before = files_in(tmp_path)
    for error, call in (
        (ArgumentError, lambda: saves.repair(played)),
        (ArgumentError, lambda: saves.repair(played, played)),
        (ArgumentError, lambda: saves.restore(played, played)),
        (MismatchError, lambda: saves.restore(played, tmp_path / "foreign.save")),
        (AbsentError, lambda: saves.revert(played, layer="misspelt")),
        (AbsentError, lambda: saves.revert(played, layer="")),
    ):
        with pytest.raises(error):
            call()
    for box in ((), (0, 0), (0, 0, 9, 9), ((9, 9), (0, 0)), ((0, math.nan), (9, 9)), ((0,), (9,))):
        with pytest.raises(ArgumentError, match="box"):
            saves.revert(played, box=box)
    for before_s in (0, 0.5, math.nan, math.inf, 1e30):
        with pytest.raises(ArgumentError, match="before_s"):
            saves.revert(played, before_s=before_s)
    assert files_in(tmp_path) == before


def test_a_task_waits_for_a_world_that_was_just_abandoned(village, played):
    World(village, save=played).abandon()
    assert saves.compact(played).chunks == 4


def test_an_exit_handler_can_run_a_task(played):
    script = "import atexit, sys; atexit.register(lambda: print(saves.compact(sys.argv[1]).chunks))\n"
    assert run(sys.executable, "-c", f"{script}from owstream import saves", played).stdout.split() == ["4"]


def write_large(village, save, side):
    """Each cell gets a chunk of 100 bytes and an entity."""
    rng = random.Random(1)
    with World(village, save=save) as world:
        for x in range(side):
            with world.batch() as batch:
                for y in range(side):
                    batch.write((x, y), rng.randbytes(100))
            world.entities.spawn("things", [Entity((10 * x + 1, 10 * y + 1), "cow") for y in range(side)])
    return save


def test_opening_a_save_a_hundred_times_as_large_takes_no_more_memory(village, tmp_path):
    held = []
    for side in (16, 160):
        with World(village, save=write_large(village, tmp_path / f"{side}.save", side)) as world:
            world.add_observer((80, 80), 30).wait()
            held.append(world.stats().total_bytes)
    assert held[1] < held[0] + (1 << 20)


def test_a_save_is_near_the_size_of_its_content_and_shrinks_when_trimmed_and_compacted(village, save):
    whole = saves.info(write_large(village, save, 80))
    assert whole.file_bytes < 80 * 80 * 300
    trimmed = saves.revert(save, box=((80, 0), (800, 800)))
    assert (trimmed.chunks, trimmed.entities) == (8 * 80, 8 * 80)
    compacted = saves.compact(save)
    assert (compacted.free_bytes, compacted.file_bytes) == (0, save.stat().st_size)
    assert compacted.file_bytes <= min(trimmed.file_bytes - trimmed.free_bytes, whole.file_bytes / 5)
    with World(village, save=save) as world:
        assert len(all_things(world)) == 8 * 80 + len(VILLAGE)
