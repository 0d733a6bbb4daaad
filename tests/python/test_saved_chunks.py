"""Peeking at the newest bytes, listing what is saved, generating ahead of play, and commits under a short budget."""

import time

import pytest
from saved import HOME
from worlds import content, window

from owstream import (
    AbsentError,
    ArgumentError,
    Entity,
    EventKind,
    Key,
    NotLoadedError,
    PackWriter,
    SimulatedClock,
    StateError,
    UnavailableError,
    World,
)


def test_two_edits_in_a_frame_both_last_when_each_starts_from_peek(pack, save, clock):
    with World(pack, save=save, clock=clock) as world:
        world.add_observer((5, 5), 1).wait()
        for letter in (b"a", b"b"):
            world.write((0, 0), world.peek((0, 0)) + letter)
    with World(pack, save=save) as world:
        assert world.read((0, 0)) == content((0, 0)) + b"ab"


def test_peek_tells_a_chunk_that_is_absent_from_one_that_is_not_in_memory(pack, save):
    with World(pack, save=save, clock=SimulatedClock()) as world:
        world.add_observer((195, 5), 10).wait()
        world.delete((19, 0))
        for key in ((19, 0), (20, 0)):
            with pytest.raises(AbsentError):
                world.peek(key)
        with pytest.raises(NotLoadedError):
            world.peek((0, 0))
        world.write((0, 0), b"")
        assert world.peek((0, 0)) == b""
        world.revert((0, 0))
        with pytest.raises(NotLoadedError):
            world.peek((0, 0))


def test_saved_cells_tell_what_is_saved_and_when(village, save):
    began_s = int(time.time())
    with World(village, save=save) as world:
        assert list(world.saved_cells()) == []
        world.write((-1, 2), b"crater")
        world.delete((1, 1))
        world.entities.spawn("things", [Entity((1, 1)), Entity((2, 2))])
    with World(village, save=save) as world:
        cells = list(world.saved_cells())
    assert {cell.key: (cell.size, cell.entity_count, cell.deleted) for cell in cells} == {
        Key(-1, 2): (6, 0, False),
        Key(1, 1): (0, 0, True),
        HOME: (0, 2, False),
    }
    assert all(began_s - 1 <= cell.written_s <= time.time() for cell in cells)


def test_saved_cells_are_listed_once_each_by_box_before_and_after_their_commit(pack, save):
    keys = {Key(x, y) for x in range(-25, 25) for y in range(-25, 25)}
    with World(pack, save=save) as world:
        for key in keys:
            world.write(key, b"paved")
        for reverted in (Key(0, 0), Key(1, 0)):
            world.revert(reverted)
            keys.remove(reverted)
            assert sorted(cell.key for cell in world.saved_cells()) == sorted(keys)
            inside = [key for key in sorted(keys) if -17 <= key.x <= 3 and -1 <= key.y <= 16]
            assert sorted(cell.key for cell in world.saved_cells((-17, -1), (3, 16))) == inside
            world.flush()


def test_read_assets_names_what_a_chunk_needs_wherever_it_is(tmp_path, save):
    with PackWriter(tmp_path / "world.ows") as pack:
        pack.add_layer("ground", (10, 10))
        pack.add_asset("bark", b"pixels")
        pack.add_asset("palette", b"green", resident=True)
        pack.add_chunk((0, 0), b"wood", assets=["bark"])
        pack.add_chunk((1, 0), b"sand")
    with World(tmp_path / "world.ows", save=save) as world:
        assert [world.asset(name).resident for name in ("bark", "palette")] == [False, True]
        world.write((2, 0), b"hut", assets=["bark"])
        for _ in ("unsaved", "saved"):
            assert [world.read_assets((x, 0)) for x in range(3)] == [("bark",), (), ("bark",)]
            world.flush()
        with pytest.raises(AbsentError):
            world.read_assets((3, 0))
    with World(save=save, read_only=True) as world:
        world.add_saved_layers()
        assert world.read_assets((2, 0)) == ("bark",)


def open_wild(save, made, version=1, **options):
    def grow(_scope, key, _seed):
        made.append(key)
        return b"version %d" % version

    world = World(save=save, **options)
    world.add_layer("wild", (10, 10))
    world.add_generator("wild", grow, version=version, upgrade=True, max_chunk_bytes=1 << 18)
    return world


def test_generate_saves_the_gaps_of_a_box_with_the_generators_version(save, clock):
    made, progress = [], []
    with open_wild(save, made, clock=clock) as world:
        world.write((0, 0), b"mine")
        world.generate((-10, -1), (9, 1), lambda *step: progress.append(step))
        assert (len(made), world.stats().unsaved_bytes) == (59, 0)
        assert (progress, progress[-1]) == (sorted(progress), (60, 60))
    made.clear()
    with open_wild(save, made, version=2, clock=clock) as world:
        world.generate((0, 0), (10, 0))
        assert [world.read((x, 0)) for x in (0, 9, 10)] == [b"mine", b"version 1", b"version 2"]
        assert [cell.generator_version for cell in world.saved_cells((9, 0), (10, 0))] == [1, 2]
        assert made == [Key(10, 0)]


def test_generate_keeps_a_chunk_that_is_written_for_a_mark_meanwhile(save, clock):
    def write(keys):
        for key in keys:
            world.write(key, b"mine")

    # The budget holds only a part of what is generated, so the mark is asked for in the middle.
    with World(save=save, clock=clock, budget_bytes=2 << 20, on_marked=write) as world:
        world.add_layer("wild", (10, 10))
        world.add_generator("wild", lambda *_: bytes(1 << 18), max_chunk_bytes=1 << 18)
        world.add_observer((315, 5), 1).wait()
        world.mark((31, 0))
        world.generate((16, 0), (31, 0))
        assert world.read((31, 0)) == b"mine"


def test_an_exception_in_progress_stops_generate_and_what_is_done_stays_done(save):
    def stop(_done, _total):
        raise KeyboardInterrupt

    made = []
    with open_wild(save, made) as world:
        with pytest.raises(KeyboardInterrupt):
            world.generate((0, 0), (19, 19), stop)
        assert 0 < len(list(world.saved_cells())) < 400
        world.generate((0, 0), (19, 19))
        assert len(made) == len(list(world.saved_cells())) == 400


@pytest.mark.parametrize("failure", [ZeroDivisionError, UnavailableError])
def test_generate_raises_what_the_generator_raises(save, failure):
    def grow(*_):
        raise failure

    with World(save=save) as world:
        world.add_layer("wild", (10, 10))
        world.add_generator("wild", grow)
        with pytest.raises(failure):
            world.generate((0, 0), (1, 1))
        assert list(world.saved_cells()) == []


def test_generate_refuses_a_wrong_box_a_layer_with_no_generator_and_a_callback(save):
    def on_event(event):
        if event.kind == EventKind.LOAD:
            world.generate((5, 5), (5, 5))

    with open_wild(save, [], on_event=on_event) as world:
        plain = Key(0, 0, layer=world.add_layer("plain", (10, 10)))
        for box in (((1, 1), (0, 0)), ((0, 0), plain), (plain, plain)):
            with pytest.raises(ArgumentError):
                world.generate(*box)
        with pytest.raises(StateError):
            world.add_observer((5, 5), 1).wait()


def open_short_of_memory(save):
    """The window is larger than the budget, but its required part fits."""
    world = World(save=save, budget_bytes=1 << 20, commit_interval_s=30, clock=SimulatedClock())
    world.add_layer("ground", (10, 10), lambda _key: bytes(8192), max_chunk_bytes=8192)
    world.add_observer((0, 0), 100, required_radius=10).wait()
    world.update(0)
    world.flush()
    assert world.stats().resident_chunks < len(window((0, 0), 100))
    return world


def test_a_full_budget_does_not_hurry_commits_that_free_next_to_nothing(save):
    with open_short_of_memory(save) as world:
        before = world.stats().commits
        for tick in range(200):
            world.write_record("player", b"%d" % tick)
            world.write((500, 500), b"%d" % tick)
            world.update(tick / 20)
        assert world.stats().commits == before


def test_a_full_budget_commits_early_to_make_room_for_more_writes(save):
    with open_short_of_memory(save) as world:
        for tick in range(200):
            world.write((500, tick), bytes(16384))
            world.update(tick / 20)
        assert 0 < world.stats().commits < 100
