"""What Python is given, against a brute-force window."""

import dataclasses
import itertools
import math
import random
import time

import pytest
from c_api import read_api
from worlds import CELL, Host, content, square, window, write_world

import owstream
from owstream import ChunkState, EventKind, Key, Readiness, Shape, SimulatedClock, World

EXACT = {"hysteresis_cells": 0, "hysteresis_s": 0}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cell_size", [(10, 7, 0), (10, 0, 10), (16, 16, 16)])
@pytest.mark.parametrize("mode", ["threads", "no workers", "simulated", "latency"])
def test_random_moves_deliver_exactly_the_windows(tmp_path, mode, cell_size, seed):
    rng = random.Random(seed)
    cells = itertools.product(*(range(-5, 5) if size else [0] for size in cell_size))
    existing = {Key(*cell) for cell in cells if rng.random() < 0.8}
    options = {
        "threads": {},
        "no workers": {"workers": 0},
        "simulated": {"clock": SimulatedClock()},
        "latency": {"clock": SimulatedClock(latency_s=0.05)},
    }[mode]
    host = Host()
    on_event = host if seed % 2 else None
    path = write_world(tmp_path / "world.ows", existing, cell_size, slice_cells=4 if seed == 2 else None)
    with World(path, on_event=on_event, frame_budget_s=math.inf, **EXACT, **options) as world:
        shapes = [(rng.uniform(5, 30), shape) for shape in Shape]
        observers = [world.add_observer((0, 0), radius, shape=shape) for radius, shape in shapes]
        for _ in range(12):
            wanted = set()
            for observer, (radius, shape) in zip(observers, shapes, strict=True):
                position = [rng.uniform(-70, 70) for _ in range(3)]
                observer.move(*position)
                wanted |= window(position, radius, cell_size, box=shape == Shape.BOX)
            for observer in observers:
                host.take(observer.wait())
            host.take(world.update())
            assert host.holds(wanted & existing)
        host.take(world.close())
    assert host.events
    assert host.resident == {}


def test_a_simulated_world_loads_in_one_update_and_lingers_by_the_clock(pack):
    clock, host = SimulatedClock(), Host()
    with World(pack, on_event=host, clock=clock, hysteresis_s=60) as world:
        observer = world.add_observer((-100, 3), 85)
        world.update()
        assert host.holds(window((-100, 3), 85))
        observer.teleport(100, 3)
        world.update()
        clock.advance(59)
        world.update()
        assert host.holds(window((-100, 3), 85) | window((100, 3), 85))
        clock.advance(2)
        world.update()
        assert host.holds(window((100, 3), 85))


def test_a_simulated_run_repeats_exactly_and_follows_the_games_time(pack):
    def play():
        clock = SimulatedClock(latency_s=0.25)
        with World(pack, clock=clock) as world:
            observer = world.add_observer((0, 0), 25)
            frames = []
            for frame in range(120):
                observer.move(frame, 0)
                # Handles differ between worlds.
                frames.append([event._replace(handle=0) for event in world.update(500 + frame / 60)])
        assert clock.now_s == pytest.approx(119 / 60)
        return frames

    frames = play()
    assert not any(frames[:15])
    assert any(frames)
    assert frames == play()


def test_a_simulated_wait_takes_virtual_time_and_can_time_out():
    clock = SimulatedClock(fps=1, latency_s=3600)
    with World(clock=clock) as world:
        world.add_layer("ground", (CELL, CELL), content, max_chunk_bytes=100)
        observer = world.add_observer((5, 5), 1)
        with pytest.raises(owstream.TimedOutError, match="1 of its 1 required"):
            observer.wait(1000)
        assert clock.now_s == 1000
        assert [event.data for event in observer.wait(math.inf)] == [content((0, 0))]
        assert clock.now_s == 3600


def test_slow_callbacks_stop_at_the_frame_budget(pack):
    host = Host()

    def slow(event):
        host(event)
        if event.kind == EventKind.LOAD:
            time.sleep(0.003)

    with World(pack, on_event=slow, workers=0) as world:
        observer = world.add_observer((5, 5), 12)
        while not observer.ready:
            before = len(host.events)
            world.update()
            assert len(host.events) <= before + 1
        assert host.holds(window((5, 5), 12))


def test_layers_and_spaces_go_by_name(tmp_path):
    with owstream.PackWriter(tmp_path / "w.ows", name="Ærø", metadata=b"\0v1") as writer:
        layers = [writer.add_layer(name, (CELL, CELL), format="raw") for name in ("ground", "props", "sound")]
        spaces = [0, writer.add_space("cave")]
        for key, layer, space in itertools.product(square(5), layers, spaces):
            writer.add_chunk(key._replace(layer=layer, space=space), content(key._replace(layer=layer, space=space)))

    def wanted(radius, layer, space):
        return {world.key(key.x, key.y, layer=layer, space=space) for key in window((1, 2), radius)}

    host = Host()
    with World(tmp_path / "w.ows", on_event=host, clock=SimulatedClock(), **EXACT) as world:
        assert (world.info().name, world.info().metadata) == ("Ærø", b"\0v1")
        assert [layer.name for layer in world.layers()] == ["ground", "props", "sound"]
        assert [space.name for space in world.spaces()] == ["main", "cave"]
        props = world.layer("props")
        assert (props.format, props.cell_size, props.min_cell, props.max_cell) == (
            "raw",
            (10, 10, 0),
            (-5, -5, 0),
            (4, 4, 0),
        )
        assert world.space("cave").max == (50, 50, 0)
        with pytest.raises(owstream.AbsentError, match="sky"):
            world.layer("sky")

        observer = world.add_observer((1, 2), 30, space="cave", layers={"props": (12, 3), "sound": None})
        world.update()
        assert host.holds(wanted(30, "ground", "cave") | wanted(12, "props", "cave"))
        observer.change(radius=20)
        observer.teleport(1, 2, space="main")
        world.update()
        assert host.holds(wanted(20, "ground", "main") | wanted(12, "props", "main"))
        assert observer.info().required_cells == len(window((1, 2), 20)) + len(window((1, 2), 3))
        observer.remove()
        world.update()
        assert host.resident == {}
        with pytest.raises(owstream.StaleHandleError):
            observer.move(0, 0)


@pytest.mark.parametrize("simulated", [False, True])
def test_a_window_that_cannot_fit_says_so_and_loses_no_event(pack, simulated):
    host = Host()
    with World(pack, budget_bytes=1000, clock=SimulatedClock() if simulated else None) as world:
        observer = world.add_observer((0, 0), 50)
        with pytest.raises(owstream.BudgetError):
            observer.wait()
        assert observer.info().readiness == Readiness.CANNOT_FIT
        assert 0 < world.stats().peak_bytes <= 1000
        world.set_budget(1 << 20)
        host.take(observer.wait())
        assert host.holds(window((0, 0), 50))
        assert EventKind.OVER_BUDGET in {event.kind for event in host.events}


def test_the_total_is_reported_and_can_be_limited(pack):
    with pytest.raises(owstream.ArgumentError, match="total_limit_bytes"):
        World(pack, total_limit_bytes=1 << 20)
    with World(pack, total_limit_bytes=8 << 20, clock=SimulatedClock()) as world:
        world.add_observer((0, 0), 50).wait()
        stats = world.stats()
        assert 0 < stats.used_bytes < stats.total_bytes <= 8 << 20


def test_retain_cost_and_explain(pack):
    with World(pack, clock=SimulatedClock(), **EXACT) as world:
        observer = world.add_observer((10, 5), 1)
        world.update()
        info = world.explain((0, 0))
        assert (info.state, info.wanted_by, info.data) == (ChunkState.RESIDENT, 1, content((0, 0)))
        assert world.explain((9, 9)).state == ChunkState.UNWANTED
        assert world.explain((9, 9)).reason

        world.set_cost((1, 0), 5000, drop_bytes=True)
        assert world.stats().host_bytes == 5000
        with world.retain((0, 0)) as retained:
            observer.remove()
            assert {event.key: event.data for event in world.update()} == {Key(0, 0): content((0, 0)), Key(1, 0): b""}
            assert world.stats().retained_bytes >= 100
        assert world.stats().retained_bytes == 0
        assert retained.data == content((0, 0))


@pytest.mark.parametrize(
    "call",
    [
        lambda world: world.add_observer((math.nan, 0), 1),
        lambda world: world.add_observer((0,), 1),
        lambda world: world.add_observer((0, 0), 1e12),
        lambda world: world.add_observer((0, 0), 5, required_radius=-1),
        lambda world: world.add_observer((0, 0), 5, priority=2**40),
        lambda world: world.explain((2**31, 0)),
        lambda world: world.set_budget(-1),
        lambda world: world.layer("ground\0"),
        lambda world: world.update(math.nan),
        lambda world: world.close(math.nan),
        lambda _: World(budget_bytes=0),
        lambda _: World("base.ows", patches="patch.ows"),
        lambda _: World(clock=SimulatedClock(), workers=2),
        lambda _: SimulatedClock().advance(-1),
    ],
)
def test_a_bad_argument_is_refused_and_the_world_goes_on(pack, call):
    with World(pack) as world:
        with pytest.raises(owstream.ArgumentError):
            call(world)
        assert len(world.add_observer((5, 5), 1).wait()) == 1


def test_the_package_keeps_up_with_the_headers():
    api = read_api()
    for prefix, enum in {"EVENT": EventKind, "CHUNK": ChunkState, "READINESS": Readiness, "SHAPE": Shape}.items():
        in_c = {name: int(value) for name, value in api.constants.items() if name.startswith(f"OWS_{prefix}_")}
        assert {f"OWS_{prefix}_{member.name}": member.value for member in enum} == in_c
    assert all(int(api.constants[f"OWS_LAYER_{state.name}"]) == state for state in owstream.LayerState)
    statuses = {int(value) for name, value in api.constants.items() if name.startswith("OWS_ERROR_")}
    assert {getattr(owstream, name).status for name in owstream.__all__ if name.endswith("Error")} == statuses
    stats = next(struct for struct in api.structs if struct.name == "ows_stats")
    assert [field.name for field in dataclasses.fields(owstream.Stats)] == [field.name for field in stats.fields[1:]]


def test_hundreds_of_assets_at_once_each_come_before_their_users(tmp_path):
    with owstream.PackWriter(tmp_path / "world.ows", compression=0) as pack:
        pack.add_layer("ground", (1, 1))
        for n in range(900):
            pack.add_asset(str(n), b"mesh", assets=[str(n // 2)] if n else [])
            pack.add_chunk(divmod(n, 30), b"grass", assets=[str(n)])
    with World(tmp_path / "world.ows") as world:
        events = world.add_observer((15, 15), 25).wait()
        places = {
            world.asset(event.key.x).name if event.key.is_asset else event.key[:2]: at
            for at, event in enumerate(events)
        }
    assert len(places) == len(events) == 1800
    assert all(places[str(n // 2)] <= places[str(n)] < places[divmod(n, 30)] for n in range(900))
