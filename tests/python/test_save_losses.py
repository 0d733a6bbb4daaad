"""Flushed frames are never lost in silence: not with a save's log, and not with a file that goes from under a world."""

import os
import random
import shutil
import sys

import pytest
from project import run
from saved import damage_events, files_in, flip_bit, log_of

from owstream import CorruptError, EventKind, SimulatedClock, UnavailableError, World, saves

FRAMES = 30
PLAY_AND_CRASH = f"""
import os, sys
from owstream import World
world = World(sys.argv[1], save=sys.argv[2])
for frame in range(1, {FRAMES + 1}):
    world.write((frame, 100), b"frame %d" % frame)
    world.write_record("frame", b"%d" % frame)
    world.flush()
os._exit(0)
"""
needs_posix = pytest.mark.skipif(os.name != "posix", reason="an open file cannot be deleted")


@pytest.fixture(scope="module")
def crashed(pack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashed")
    run(sys.executable, "-c", PLAY_AND_CRASH, pack, folder / "game.save", timeout=100)
    return folder


def copy_of(crashed, folder):
    return shutil.copytree(crashed, folder) / "game.save"


def frames_in(world):
    """Also checks that the last of them is whole."""
    frames = int(world.read_record("frame")) if "frame" in world.records() else 0
    found = {cell.key.x: world.read(cell.key) for cell in world.saved_cells()}
    assert found == {frame: b"frame %d" % frame for frame in range(1, frames + 1)}
    return frames


LOSSES = {
    "deleted": lambda log: log.unlink(),
    "emptied": lambda log: os.truncate(log, 0),
    "cut in half": lambda log: os.truncate(log, log.stat().st_size // 2),
    "cut by a byte": lambda log: os.truncate(log, log.stat().st_size - 1),
    "flipped in its header": lambda log: flip_bit(log, 8 * 17),
    "flipped in the middle": lambda log: flip_bit(log, 4 * log.stat().st_size),
}


def test_a_crashed_save_with_its_log_opens_whole(pack, crashed, tmp_path):
    with World(pack, save=copy_of(crashed, tmp_path / "copy"), salvage=True) as world:
        assert damage_events(world.update()) == []
        assert frames_in(world) == FRAMES


@pytest.mark.parametrize("loss", LOSSES)
def test_a_save_that_has_lost_frames_is_refused_unchanged_until_it_is_salvaged(pack, crashed, tmp_path, loss):
    save = copy_of(crashed, tmp_path / "copy")
    LOSSES[loss](log_of(save))
    before = files_in(save.parent)
    for options in ({"save": save}, {"save": save, "read_only": True}, {"snapshot": save}):
        with pytest.raises(CorruptError, match=r"game\.save"):
            World(pack, **options)
    with pytest.raises(CorruptError):
        saves.compact(save)
    for report in (saves.info(save), saves.verify(save)):
        assert [lost.kind for lost in report.damage] == [saves.DamageKind.OTHER]
    assert files_in(save.parent) == before

    with World(pack, save=save, salvage=True) as world:
        (event,) = damage_events(world.update())
        assert isinstance(event.error, CorruptError)
        left = frames_in(world)
        assert left < FRAMES
        world.write_record("after", b"the loss")
    with World(pack, save=save) as world:
        assert damage_events(world.update()) == []
        assert (frames_in(world), world.read_record("after")) == (left, b"the loss")


def test_any_bit_of_the_log_is_either_told_or_harmless(pack, crashed, tmp_path):
    rng = random.Random(1)
    for trial in range(20):
        save = copy_of(crashed, tmp_path / str(trial))
        flip_bit(log_of(save), rng.randrange(8 * log_of(save).stat().st_size))
        with World(pack, save=save, salvage=True) as world:
            is_told = bool(damage_events(world.update()))
            assert is_told == (frames_in(world) < FRAMES)


def test_a_repair_gets_back_the_frames_before_a_loss(pack, crashed, tmp_path):
    save = copy_of(crashed, tmp_path / "copy")
    LOSSES["cut in half"](log_of(save))
    assert saves.repair(save, tmp_path / "repaired.save").damage
    with World(pack, save=tmp_path / "repaired.save") as world:
        assert 0 < frames_in(world) < FRAMES


def replace_with_copy(path):
    os.replace(shutil.copy(path, path.with_name("download")), path)


REMOVALS = {
    "folder deleted": lambda save: shutil.rmtree(save.parent),
    "file deleted": lambda save: save.unlink(),
    "file replaced": replace_with_copy,
    "log deleted": lambda save: log_of(save).unlink(),
    "log replaced": lambda save: replace_with_copy(log_of(save)),
}


@needs_posix
@pytest.mark.parametrize("removal", REMOVALS)
def test_a_world_whose_file_has_gone_says_so_and_a_snapshot_rescues_everything(pack, tmp_path, removal):
    save, clock = tmp_path / "slot" / "game.save", SimulatedClock()
    save.parent.mkdir()
    world = World(pack, save=save, clock=clock)
    world.write((0, 0), b"before")
    world.flush()
    REMOVALS[removal](save)

    world.write((1, 0), b"after")
    events = [event for second in range(4) for event in world.update(second)]
    assert [type(event.error) for event in events if event.kind == EventKind.SAVED] == [UnavailableError]
    for call in (world.flush, world.close):
        with pytest.raises(UnavailableError, match=r"game\.save"):
            call()
    world.snapshot(tmp_path / "rescue.save")
    world.abandon()
    with World(pack, save=tmp_path / "rescue.save") as rescued:
        assert (rescued.read((0, 0)), rescued.read((1, 0))) == (b"before", b"after")


@needs_posix
def test_a_flush_with_nothing_new_does_not_vouch_for_a_deleted_save(pack, save):
    world = World(pack, save=save)
    world.write((0, 0), b"before")
    world.flush()
    save.unlink()
    with pytest.raises(UnavailableError):
        world.flush()
    world.abandon()
