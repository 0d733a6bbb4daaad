"""What gives way when the budget is short, with generators, sources and locks."""

import pytest

from owstream import BudgetError, ChunkState, EventKind, Readiness, Shape, SimulatedClock, World

LINE = (10, 0)


def kinds(events):
    return [event.kind for event in events]


def open_line(chunks, **options):
    """A row of chunks of 100 bytes, with room for that many."""
    options = {"hysteresis_cells": 0, "hysteresis_s": 0, "lookahead_s": 0} | options
    world = World(clock=SimulatedClock(), budget_bytes=100 * chunks, **options)
    world.add_generator(world.add_layer("line", LINE), lambda scope, key, seed: bytes(100), max_chunk_bytes=100)
    world.regions.setup(["line"])
    return world


def lock(world, cells):
    return world.regions.lock([(x, 0) for x in cells], reads=["line"])


def test_room_that_an_unlock_will_free_is_waited_for():
    with open_line(3) as world:
        observer = world.add_observer((5, 0), 10)
        observer.wait()
        with lock(world, [-1, 0, 1]):
            observer.teleport(505, 0)
            assert world.update() == []
            assert observer.info().readiness == Readiness.PENDING
        assert EventKind.OVER_BUDGET not in kinds(observer.wait())


def test_locks_in_a_row_cannot_keep_a_required_chunk_out():
    with open_line(5) as world:
        world.add_observer((5, 0), 20, required_radius=0)
        world.update()
        player = world.add_observer((505, 0), 10)
        for _ in range(3):
            with lock(world, range(-2, 3)):
                assert EventKind.OVER_BUDGET not in kinds(world.update())
        assert player.ready
        assert world.explain((0, 0)).state == ChunkState.RESIDENT


def test_what_no_lock_holds_gives_way_first():
    with open_line(5) as world:
        world.add_observer((5, 0), 20, required_radius=0)
        world.update()
        with lock(world, [-2, 2]):
            world.add_observer((505, 0), 1).wait()


def test_what_cannot_fit_even_without_the_locks_is_reported():
    with open_line(3) as world:
        observer = world.add_observer((5, 0), 10)
        observer.wait()
        with lock(world, [-1, 0, 1]):
            observer.change(radius=20)
            assert [event.size for event in world.update() if event.kind == EventKind.OVER_BUDGET] == [200]
            assert observer.info().readiness == Readiness.CANNOT_FIT


def test_a_refused_unlock_does_not_wait_for_the_room_that_it_holds_itself():
    with open_line(7, write_headroom_bytes=1) as world:
        world.add_observer((5, 0), 10, required_radius=0)
        world.add_observer((505, 0), 10)
        world.update()
        held = world.regions.lock([(-1, 0), (0, 0), (1, 0)], writes=["line"])
        held.write((0, 0), bytes(200))
        with pytest.raises(BudgetError):
            held.unlock()
        world.update()
        held.unlock()


@pytest.mark.parametrize("generated", [True, False])
def test_reservations_push_out_little_more_than_the_chunks_will_take(generated):
    with World(clock=SimulatedClock(), hysteresis_s=1000, lookahead_s=0) as world:
        if generated:
            layer = world.add_layer("ground", (10, 10))
            world.add_generator(layer, lambda scope, key, seed: bytes(100), max_chunk_bytes=1000)
        else:
            world.add_layer("ground", (10, 10), lambda key: bytes(100), max_chunk_bytes=1000)
        world.add_observer((5005, 5), 70, required_radius=0, shape=Shape.BOX)
        world.update()
        world.set_budget(world.stats().used_bytes)
        events = world.add_observer((5, 5), 20, shape=Shape.BOX).wait()
        assert kinds(events).count(EventKind.LOAD) == 25
        # One reservation, and the other 24 at their real size.
        assert kinds(events).count(EventKind.EVICT) == 10 + 24
