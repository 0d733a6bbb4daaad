"""The format 1 save of release 1.0.0 opens whole, and its file is replaced only when something is written."""

import shutil
import sys

import pytest
from project import ROOT, run
from saved import damage, files_in
from saved_game import check_game, open_game

from owstream import CorruptError, Entity, LockedError, saves


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "releases" / "1.0.0" / "files", tmp_path / "files"))
    return "game.save"


@pytest.mark.parametrize(
    "options", [{"save": "game.save"}, {"save": "game.save", "read_only": True}, {"snapshot": "game.save"}]
)
def test_it_opens_whole_with_progress_and_is_not_changed_by_a_look(old, options):
    before, progress = files_in("."), []
    with open_game(on_progress=lambda *step: progress.append(step), **options) as world:
        assert progress == sorted(progress)
        assert progress[-1][0] == progress[-1][1] > 0
        check_game(world)
    assert files_in(".") == before


def test_the_tasks_that_change_nothing_leave_it_in_its_format(old):
    before = files_in(".")
    for report in (saves.info(old), saves.verify(old)):
        assert (report.world, report.format, report.frame, report.entities, report.damage) == ("release", 1, 0, 4, ())
    for task in (saves.repair, saves.compact, saves.revert):
        task(old, dry_run=True)
    assert files_in(".") == before


def test_a_world_that_has_it_open_keeps_readers_out_until_the_first_commit(old):
    with open_game(save=old) as world:
        for look in (lambda: saves.info(old), lambda: open_game(save=old, read_only=True)):
            with pytest.raises(LockedError):
                look()
        world.write_record("player", b"seasoned")
        world.flush()
        with open_game(save=old, read_only=True) as reader:
            check_game(reader)


def test_the_first_commit_replaces_it_and_keeps_its_lock_and_its_ids(old):
    names = set(files_in("."))
    with open_game(save=old) as world:
        (dropped,) = world.entities.read_cell(world.key(0, 0, layer="drops"))
        (new,) = world.entities.spawn("drops", [Entity((900, 900))])
        assert new > dropped.id
        for _ in range(2):
            with pytest.raises(LockedError):
                open_game(save=old)
            world.flush()
        assert saves.info(old).format == 2
        check_game(world)
    assert set(files_in(".")) == names
    with open_game(save=old) as world:
        check_game(world)
        assert world.entities.locate(new).position == (900, 900, 0)


def take_snapshot(old):
    with open_game(save=old) as world:
        world.snapshot("new.save")


CONVERSIONS = {
    "compact": ("game.save", saves.compact),
    "revert": ("game.save", lambda old: saves.revert(old, box=((900, 900), (999, 999)))),
    "restore": ("game.save", lambda old: saves.restore(old, shutil.copy(old, "backup.save"))),
    "repair": ("new.save", lambda old: saves.repair(old, "new.save")),
    "snapshot": ("new.save", take_snapshot),
    "quick-load": ("new.save", lambda old: open_game(save="new.save", snapshot=old).close()),
}


@pytest.mark.parametrize("way", CONVERSIONS)
def test_whatever_writes_a_file_writes_all_of_it_in_format_2(old, way):
    path, convert = CONVERSIONS[way]
    convert(old)
    assert (saves.info(path).format, saves.info(old).format) == (2, 2 if path == old else 1)
    with open_game(save=path) as world:
        check_game(world)


def test_an_exception_in_progress_stops_the_opening_and_leaves_the_old_save(old):
    before = files_in(".")
    with pytest.raises(ZeroDivisionError):
        open_game(save=old, on_progress=lambda done, _: done / 0)
    assert files_in(".") == before
    open_game(save=old).close()


def test_a_process_that_dies_while_it_converts_leaves_the_old_save(old):
    before = files_in(".")[old]
    script = "import os, saved_game; saved_game.open_game(save='game.save', on_progress=lambda *_: os._exit(9))"
    run(sys.executable, "-c", script, status=9)
    assert files_in(".")[old] == before
    with open_game(save=old) as world:
        check_game(world)


def test_a_damaged_record_in_it_costs_only_itself(old):
    damage(old, b"seasoned")
    assert [lost.record for lost in saves.verify(old).damage] == ["player"]
    with open_game(save=old) as world:
        with pytest.raises(CorruptError):
            world.read_record("player")
        world.write_record("player", b"seasoned")
    with open_game(save=old) as world:
        check_game(world)
