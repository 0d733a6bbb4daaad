"""Motion, routes, portals, views and levels of detail."""

import contextlib
import itertools
import math

import numpy as np
import pytest
from worlds import CELL, Host, content, square, window

import owstream
from owstream import EventKind, Key, SimulatedClock, Waypoint, World


class Sourced(World):
    """An endless generated world on a slow device, which notes what it is asked for."""

    def __init__(self, latency_s=0.5, **options):
        self.clock, self.asked = SimulatedClock(latency_s=latency_s), []
        super().__init__(clock=self.clock, **options)
        self.add_layer("ground", (CELL, CELL), lambda key: self.asked.append(key) or b"", max_chunk_bytes=1)

    def idle(self, frames=60):
        for _ in range(frames):
            self.clock.advance()
            self.update()


def late_frames(**options):
    with Sourced(**options) as world:
        observer, late = world.add_observer((0, 5), 12), 0
        observer.wait()
        for frame in range(600):
            world.clock.advance()
            observer.move(frame / 2, 5)
            world.update()
            late += not observer.ready
        assert observer.info().velocity == pytest.approx((30, 0, 0), abs=1)
        return late


def test_prediction_is_on_by_default():
    assert late_frames() < late_frames(lookahead_s=0) / 3


def test_a_given_velocity_is_followed_and_a_miss_is_foretold():
    host = Host()
    with Sourced(latency_s=1, on_event=host, lookahead_s=3) as world:
        observer = world.add_observer((5, 5), 1)
        observer.wait()
        observer.set_velocity(np.array([0, -20]))
        world.idle(20)
        assert observer.info().velocity == (0, -20, 0)
        assert Key(0, -3) in world.asked and Key(0, 3) not in world.asked
        warning = next(event for event in host.events if event.kind == EventKind.LATE_WARNING)
        assert warning.handle == observer.handle and 0 < warning.within_s < 3
        observer.set_velocity(None)
        world.idle()
        assert observer.info().velocity == (0, 0, 0)


def test_a_timed_route_is_on_the_callers_clock_and_may_change_space():
    with Sourced(lookahead_s=3) as world:
        cellar = world.add_space("cellar")
        observer = world.add_observer((5, 5), 1)
        observer.wait()
        world.update(1000)
        observer.set_route([Waypoint((5, 5), 1000), Waypoint((5, 35), 1001), Waypoint((95, 95), 1001.1, "cellar")])
        for frame in range(20):
            observer.move(5, 5 + frame / 2)
            world.update(1000 + frame / 60)
        assert {Key(0, 3), Key(9, 9, space=cellar)} <= set(world.asked)
        with pytest.raises(owstream.ArgumentError, match="every waypoint"):
            observer.set_route([Waypoint((0, 0), 1), (1, 1)])
        observer.set_route(np.zeros((2, 3)))
        observer.set_route(None)


def test_a_portal_is_read_through_until_it_is_released():
    with Sourced() as world:
        cellar = world.add_space("cellar")
        world.add_portal((5, 5), (505, 5)).release()
        with world.add_portal((8, 5), (105, 5), to_space="cellar", radius=4):
            world.add_observer((5, 5), 1)
            world.idle()
        assert set(world.asked) == {Key(0, 0), Key(10, 0, space=cellar)}


def test_a_pack_keeps_its_portals(tmp_path):
    with owstream.PackWriter(tmp_path / "doors.ows") as pack:
        pack.add_layer("ground", (CELL, CELL))
        pack.add_chunk((0, 0), b"hall")
        pack.add_portal((1, 2), (3, 4, 5), to_space=pack.add_space("cellar"))
    with World(tmp_path / "doors.ows") as world:
        assert world.portals() == [owstream.Portal((1, 2, 0), (3, 4, 5), 0, 1, None)]


@pytest.mark.parametrize("side", [-1, 1])
def test_what_is_in_view_loads_first(side):
    with Sourced(max_requests=1) as world:
        observer = world.add_observer((5, 5), 50, required_radius=0)
        observer.set_view(np.array([(side, 0, 0, -15 - 5 * side)] + [(0, 0, 1, 1)] * 5))
        world.idle(300)
        assert sum(key.x * side for key in world.asked) > len(world.asked)
        with pytest.raises(owstream.ArgumentError, match="six planes"):
            observer.set_view([(1, 0, 0, 0)] * 5)
        observer.set_view(None)


def test_a_recording_holds_the_walk(pack, tmp_path):
    with World(pack, clock=SimulatedClock()) as world:
        world.start_recording(tmp_path / "walk.csv")
        observer = world.add_observer((0, 0), 5)
        for frame, x in enumerate([11.25, 22.5, 33.75]):
            observer.move(x, 0)
            world.update(frame)
            if frame == 1:
                world.stop_recording()
    recorded = (tmp_path / "walk.csv").read_text()
    assert [x in recorded for x in ("11.25", "22.5", "33.75")] == [True, True, False]


@pytest.fixture(scope="module")
def levels(tmp_path_factory):
    path = tmp_path_factory.mktemp("levels") / "levels.ows"
    with owstream.PackWriter(path) as pack:
        pack.add_layer("ground", (CELL, CELL))
        for lod in range(3):
            for key in square(32 >> lod):
                pack.add_chunk(key._replace(lod=lod), content(key._replace(lod=lod)))
    return path


def cells_under(key):
    side = range(1 << key.lod)
    return [((key.x << key.lod) + x, (key.y << key.lod) + y) for x, y in itertools.product(side, side)]


@pytest.mark.parametrize("raises", [False, True])
def test_no_update_ends_with_a_hole_or_an_overlap_however_short_the_frame(levels, raises):
    host, shown = Host(), set()

    def on_event(event):
        host(event)
        if event.kind in (EventKind.SHOW, EventKind.HIDE):
            shown.symmetric_difference_update([event.key])
        if raises:
            raise ZeroDivisionError

    world = World(levels, on_event=on_event, frame_budget_s=math.inf if raises else 1e-9, workers=0, hysteresis_s=0)
    observer = world.add_observer((0, 0), 15, layers={"ground": (15, None, 3)})
    for frame in range(1200):
        x, before = frame // 10, len(host.events)
        observer.move(x, 0)
        with contextlib.suppress(ZeroDivisionError):
            assert world.update(frame / 60) == []
        drawn = [cell for key in shown for cell in cells_under(key)]
        assert sorted(drawn) == sorted({cell for key in host.resident for cell in cells_under(key)})
        assert sum(event.kind == EventKind.LOAD for event in host.events[before:]) <= 1
        assert not observer.ready or window((x, 0), 15) <= host.resident.keys()
    assert {key.lod for key in shown} == {0, 1, 2}
    assert any(event.kind == EventKind.HIDE for event in host.events)
    with contextlib.suppress(ZeroDivisionError):
        world.close()
    assert not shown


def test_a_write_outdates_the_coarser_levels(levels):
    with World(levels) as world:
        assert world.outdated() == []
        world.write((5, -1), b"dug")
        assert world.outdated() == [Key(2, -1, lod=1), Key(1, -1, lod=2)]


@pytest.mark.parametrize("budget_bytes", [None, 200])
def test_show_and_hide_carry_what_was_prepared_for_that_chunk(budget_bytes):
    clock, events = owstream.SimulatedClock(), []
    options = {"prepare": lambda key, _data: key, "on_event": events.append, "budget_bytes": budget_bytes}
    with owstream.World(clock=clock, hysteresis_s=0, **options) as world:
        world.add_layer("hills", (10, 10), lambda _key: b"hill", max_chunk_bytes=4, lod_count=3)
        plane = world.add_observer((0, 0), 15, lod_count=3)
        for frame in range(30):
            plane.move(7 * frame, 0)
            world.update(frame / 10)
    swaps = [event for event in events if event.kind in (EventKind.SHOW, EventKind.HIDE)]
    assert len(swaps) > 100
    assert all(event.prepared == event.key for event in swaps)
