"""Seeing inside a running world: statistics, lists, the log and the zones."""

import contextlib
import os
import threading

import pytest
from stage import EXACT, Stage, endless, grid, within

from owstream import (
    ASSET_LAYER,
    ChunkState,
    CorruptError,
    EventKind,
    Key,
    LayerState,
    LogLevel,
    Readiness,
    SimulatedClock,
    StateError,
    UnavailableError,
    World,
)

CELL = (10, 10)


def test_the_lists_and_the_layers_agree_with_the_windows_and_the_events():
    with Stage(**EXACT) as world:
        endless(world, "ground", CELL)
        world.set_rules("ground", uploads=True)
        world.upload_frames = lambda key: 1 if key.x < 1 else 10**6
        camera = world.add_observer((5, 5), 22, required_radius=9, name="caméra")
        other = world.add_observer((-35, 5), 8)
        world.rest()
        wanted, required = (within((5, 5), radius, grid(9), CELL) for radius in (22, 9))

        def listed(*box, **options):
            return {cell.key for cell in world.cells(*box, **options)}

        assert listed() == world.resident
        assert listed(observer=camera) == wanted
        assert listed(observer=camera.handle, required=True) == required
        assert listed(missing=True) == wanted - world.usable
        assert listed(required=True, missing=True) == required - world.usable
        assert world.cells((1, 0), (1, 0)) == [(Key(1, 0), ChunkState.UPLOADING, 1)]

        entry, nameless = sorted(world.observers(), key=lambda each: each.name, reverse=True)
        assert (entry.handle, entry.name, entry.position) == (camera.handle, "caméra", (5, 5, 0))
        assert (entry.readiness, entry.missing_cells) == (Readiness.PENDING, len(required - world.usable))
        assert (entry.wanted_cells, entry.missing_wanted_cells) == (len(wanted), len(wanted - world.usable))
        assert entry.usable_chunks == entry.usable_bytes == len(wanted & world.usable)
        assert (nameless.handle, nameless.name, nameless.readiness) == (other.handle, "", Readiness.READY)

        stats = world.layer_stats("ground")
        assert (stats.loads, stats.uploading_chunks) == (len(world.resident), len(world.uploading))
        assert world.layer_stats(ASSET_LAYER).loads == 0


def test_a_name_lasts_through_other_changes_and_can_be_changed():
    with Stage() as world:
        endless(world, "ground", CELL)
        observer = world.add_observer((5, 5), 1, name="camera")
        observer.change(radius=2)
        assert observer.info().name == "camera"
        observer.change(name="drone")
        world.rest()
        assert 'required by "drone"' in world.explain((0, 0)).reason


def taking(clock, times_s):
    """Zones in which a simulated clock moves."""

    @contextlib.contextmanager
    def zone(name):
        clock.advance(times_s.get(name, 0))
        yield

    return zone


def test_the_phases_are_timed_once_they_have_been_asked_for():
    clock = SimulatedClock()
    with World(clock=clock, zone=taking(clock, {"owstream windows": 0.5})) as world:
        world.update()
        assert world.phase_times().update_s == 0
        world.update()
        times = world.phase_times()
        assert (times.update_s, times.windows_s, times.collect_s) == (0.5, 0.5, 0)


def size_on_disk(save):
    return sum(path.stat().st_size for path in (save, save.with_name(save.name + "-wal")) if path.exists())


def test_the_save_tells_its_size_and_the_times_of_its_commits(tmp_path):
    clock, save = SimulatedClock(), tmp_path / "game.save"

    def times():
        stats = world.stats()
        return stats.commit_s, stats.since_commit_s, stats.unsaved_age_s

    with World(save=save, clock=clock, commit_interval_s=10, zone=taking(clock, {"owstream commit": 0.25})) as world:
        world.update(0)
        assert times() == (0, 0, 0)
        world.write_record("hero", b"first")
        world.update(1)
        world.write_record("hero", os.urandom(100_000))
        world.update(3)
        clock.advance(0.5)
        assert times() == (0, 0, 2.5)
        world.flush()
        assert times() == (0.25, 0, 0)
        assert world.stats().save_bytes == size_on_disk(save) > 100_000
        clock.advance(2)
        assert times() == (0.25, 2, 0)
    with World(save=save, read_only=True) as world:
        assert world.stats().save_bytes == size_on_disk(save) > 100_000
    with World() as world:
        assert world.stats().save_bytes == 0


@pytest.mark.skipif(os.name != "posix", reason="an open file cannot be renamed")
def test_while_commits_fail_the_oldest_change_grows_older_and_the_log_says_so_once(tmp_path):
    save, lines = tmp_path / "game.save", []
    with World(save=save, clock=SimulatedClock(), on_log=lambda *line: lines.append(line)) as world:
        world.write_record("hero", b"safe")
        world.flush()
        save.rename(tmp_path / "away")
        for second in range(20):
            world.write_record("hero", bytes(second))
            world.update(second)
            assert world.stats().unsaved_age_s == second
        (tmp_path / "away").rename(save)
        world.update(40)
        assert world.stats().unsaved_age_s == 0
    assert [level for level, _ in lines] == [LogLevel.INFO, LogLevel.WARNING, LogLevel.INFO, LogLevel.INFO]
    assert "Commits are failing" in lines[1][1] and "game.save" in lines[1][1]
    assert lines[2][1] == "Commits work again."


def test_a_zone_is_left_on_the_thread_that_entered_it(tmp_path):
    entered, left = [], []

    @contextlib.contextmanager
    def zone(name):
        thread = threading.get_ident()
        entered.append(name)
        yield
        left.append((name, thread == threading.get_ident()))

    with World(save=tmp_path / "game.save", workers=2, zone=zone) as world:
        world.add_generator(world.add_layer("ground", CELL), lambda *_: b"made")
        world.add_observer((0, 0), 30).wait()
        world.write_record("hero", b"saved")
    assert sorted(left) == sorted((name, True) for name in entered)
    assert {"ows_world_open", "owstream generate", "owstream commit", "ows_world_close"} <= {*entered}


def test_the_log_may_not_call_the_world_and_its_exception_comes_out_of_update():
    worlds = []
    with World(clock=SimulatedClock(), on_log=lambda *_: [world.stats() for world in worlds]) as world:
        endless(world, "ground", CELL)
        worlds.append(world)
        world.switch_layers({"ground": LayerState.OFF})
        with pytest.raises(StateError, match="may call back"):
            world.update()
        worlds.clear()


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (CorruptError("No biome is this cold."), "(0, 0, 0). No biome is this cold. The load"),
        (UnavailableError("not yet"), "(0, 0, 0). not yet. The load"),
        (KeyError("tundra"), "(0, 0, 0). KeyError: 'tundra'. The load"),
    ],
)
def test_the_text_of_a_generators_exception_reaches_the_event(error, words):
    def generate(*_):
        raise error

    events = []
    with World(clock=SimulatedClock(), on_event=events.append) as world:
        world.add_generator(world.add_layer("ground", CELL), generate)
        world.add_observer((5, 5), 1)
        with pytest.raises(KeyError) if isinstance(error, KeyError) else contextlib.nullcontext():
            world.update()
    (failure,) = (event for event in events if event.kind == EventKind.FAIL)
    assert words in str(failure.error)
    assert isinstance(failure.error, CorruptError) == isinstance(error, CorruptError)
