"""A world that is opened read-only sees one whole frame of a save, and changes nothing."""

import subprocess
import sys

import pytest
from saved import CHEST, HOME, THINGS, files_in

from owstream import AbsentError, Entity, LockedError, StateError, World, saves

# For each line of its input, it commits until it has made that many more frames, with no pause for the reader.
WRITER = """
import sys
from owstream import Entity, World
with World(sys.argv[1], save=sys.argv[2]) as world:
    frame = 0
    for line in sys.stdin:
        for frame in range(frame + 1, frame + 1 + int(line)):
            for x in range(0, 200, 20):
                world.write((x, 0), b"%d " % frame * 2000)
            world.entities.put("things", [Entity((frame % 3 * 200, 0), "chest", b"%d" % frame, id=1)])
            world.write_record("frame", b"%d" % frame)
            world.flush()
        print(frame, flush=True)
"""


def frame_of(world):
    frame = int(world.read_record("frame"))
    assert {world.read((x, 0)) for x in range(0, 200, 20)} == {b"%d " % frame * 2000}
    things = [entity for x in (0, 20, 40) for entity in world.entities.read_cell((x, 0, 0, THINGS))]
    assert [(it.position[0], it.data) for it in things if it.id == CHEST] == [(frame % 3 * 200, b"%d" % frame)]
    return frame


@pytest.fixture
def writer(village, save):
    command = [sys.executable, "-c", WRITER, village, save]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        assert commit(process, 1) == 1
        yield process


def commit(writer, frames):
    print(frames, file=writer.stdin)
    return int(writer.stdout.readline())


def test_another_process_sees_whole_frames_while_the_writer_commits(village, save, writer):
    seen = [1]
    print(200, file=writer.stdin)
    while seen[-1] < 201:
        assert writer.poll() is None
        with World(village, save=save, read_only=True) as world:
            seen.append(frame_of(world))
        assert saves.verify(save).damage == ()
    assert seen == sorted(seen)


def test_a_reader_keeps_its_frame_while_the_writer_goes_on_and_closes(village, save, writer, tmp_path):
    with World(village, save=save, read_only=True) as world:
        assert commit(writer, 20) == 21
        assert frame_of(world) == 1
        with World(village, save=save, read_only=True) as later:
            assert frame_of(later) == 21
        writer.stdin.close()
        assert writer.wait() == 0
        assert frame_of(world) == 1
        world.snapshot(tmp_path / "backup.save")
    for path, frame in ((tmp_path / "backup.save", 1), (save, 21)):
        with World(village, save=path) as world:
            assert frame_of(world) == frame


def test_only_those_who_change_nothing_get_into_a_live_save(village, save, writer, tmp_path):
    assert saves.info(save).chunks == saves.repair(save, tmp_path / "copy.save").chunks == 10
    for way in (
        lambda: World(village, save=save),
        lambda: World(village, snapshot=save),
        lambda: saves.compact(save),
        lambda: saves.revert(save),
        lambda: saves.restore(save, tmp_path / "copy.save"),
        lambda: saves.repair(tmp_path / "copy.save", save),
    ):
        with pytest.raises(LockedError):
            way()
    assert commit(writer, 1) == 2


def test_a_reader_refuses_every_change_and_leaves_the_files_as_they_are(village, save, tmp_path):
    with World(village, save=save) as world:
        world.write((0, 0), b"mine")
    before = files_in(tmp_path)
    with World(village, save=save, read_only=True) as world:
        world.add_observer((5, 5), 10).wait()
        for change in (
            lambda: world.write((0, 0), b"other"),
            lambda: world.write_record("player", b"other"),
            lambda: world.entities.spawn("things", [Entity((1, 1))]),
            lambda: world.entities.move([CHEST], [(2, 2)]),
            lambda: world.entities.erase([CHEST]),
            lambda: world.entities.revert_cell(HOME),
        ):
            with pytest.raises(StateError):
                change()
        assert world.peek((0, 0)) == b"mine"
    assert files_in(tmp_path) == before


def test_a_reader_needs_no_pack_but_it_needs_a_save(village, save):
    with pytest.raises(AbsentError):
        World(village, save=save, read_only=True)
    assert not save.exists()
    with World(village, save=save) as world:
        world.write((0, 0), b"mine")
    with World(save=save, read_only=True) as world:
        world.add_saved_layers()
        assert world.read(world.key(0, 0, layer="ground")) == b"mine"
