"""Entities, assets and the floating origin."""

from dataclasses import replace

import numpy as np
import pytest

import owstream
from owstream import Entity, EventKind, Key, SimulatedClock, World


@pytest.fixture(scope="module")
def forest(tmp_path_factory):
    """A generated row of 30 cells, with ten trees in each."""
    path = tmp_path_factory.mktemp("forest") / "forest.ows"
    with owstream.PackWriter(path) as pack:
        pack.add_entity_layer("things", (10, 10))
        pack.add_asset("bark", b"brown")
        pack.add_asset("tree", b"mesh", assets=["bark"])
        pack.add_asset("song", b"la la")
        for x in range(30):
            pack.add_entities((x, 0), [tree(number) for number in range(10 * x, 10 * x + 10)])
    return path


def tree(number):
    return Entity((number + 0.5, 5, 0), "oak", b"%d" % number, ("tree",), (-1, -1, 0), (1, 1, 8), id=number + 1)


class Scene(dict):
    """The entities that a game would have."""

    def __call__(self, event):
        for entity in event.entities:
            if event.kind == EventKind.ENTITIES_APPEAR:
                assert entity.id not in self
                self[entity.id] = entity
            else:
                del self[entity.id]


def test_authored_entities_appear_as_written_and_outlive_the_world(forest, clock):
    scene = Scene()
    with World(forest, on_event=scene, clock=clock) as world:
        world.add_observer((150, 5), 200).wait()
        kept, listed, read = dict(scene), list(world.entities), world.entities.read_cell((2, 0))
        assert (world.entities.find(7), world.entities.find(999)) == (kept[7], None)
    expected = [replace(tree(number), cell=Key(number // 10, 0)) for number in range(300)]
    assert kept == {entity.id: entity for entity in listed} == {entity.id: entity for entity in expected}
    assert read == expected[20:30]
    assert scene == {}


def test_changes_are_saved_even_from_inside_a_disappearance(forest, save, clock):
    def on_event(event):
        if event.kind == EventKind.ENTITIES_DISAPPEAR:
            world.entities.edit(replace(entity, data=b"left") for entity in event.entities if not entity.destroyed)
            destroyed.extend(entity.id for entity in event.entities if entity.destroyed)

    destroyed = []
    with World(forest, save=save, on_event=on_event, hysteresis_s=0, frame_budget_s=1e-9, clock=clock) as world:
        observer = world.add_observer((5, 5), 1)
        observer.wait()
        (wolf,) = world.entities.spawn("things", [Entity((3, 3), "wolf", np.ones(2))])
        world.entities.destroy(range(3, 11))
        world.entities.move([2], [(255, 1)])
        observer.teleport(105, 5)
        observer.wait()
    assert sorted(destroyed) == list(range(3, 11))
    with World(forest, save=save) as world:
        first, far = ({e.id: (e.position, e.data) for e in world.entities.read_cell((x, 0))} for x in (0, 25))
        assert first.keys() == {1, wolf}
        assert (first[1], far[2]) == (((0.5, 5, 0), b"left"), ((255, 1, 0), b"left"))
        assert {entity.data for entity in world.entities.read_cell((10, 0))} == {b"left"}


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        np.asfortranarray,
        lambda array: array.tolist(),
        lambda array: (row for row in array),
        lambda array: array.astype(np.float32 if array.ndim == 2 else np.int32),
        lambda array: array.astype(array.dtype.newbyteorder()),
        lambda array: array[:, :2] if array.ndim == 2 else array.astype(np.uint64),
    ],
)
def test_moves_take_any_arrays_and_sequences(forest, convert):
    with World(forest, clock=SimulatedClock()) as world:
        world.add_observer((150, 5), 200).wait()
        ids = np.arange(300, 0, -1)
        positions = np.stack([ids * 0.5, ids % 10, ids * 0], axis=1)
        world.entities.move(convert(ids), convert(positions))
        assert {e.id: e.position for e in world.entities} == {n: (n * 0.5, n % 10, 0) for n in range(1, 301)}
        world.entities.move(convert(ids[:0]), convert(positions[:0]))


@pytest.mark.parametrize(
    ("ids", "positions", "error"),
    [
        ([1, 2], np.ones((1, 3)), owstream.ArgumentError),
        ([1], np.ones((1, 4)), owstream.ArgumentError),
        ([1, -1], np.ones((2, 3)), owstream.ArgumentError),
        ([1, 2], [(1, 1), (np.nan, 1)], owstream.ArgumentError),
        ([1, 999], np.ones((2, 3)), owstream.AbsentError),
        (np.ones(1), np.ones((1, 3)), TypeError),
    ],
)
def test_a_wrong_move_changes_nothing(forest, ids, positions, error):
    with World(forest, clock=SimulatedClock()) as world:
        world.add_observer((5, 5), 1).wait()
        with pytest.raises(error):
            world.entities.move(ids, positions)
        assert world.entities.find(1).position == tree(0).position


def test_assets_are_prepared_come_first_and_leave_last(forest, clock):
    with World(forest, prepare=lambda key, data: data.upper() if key.is_asset else None, clock=clock) as world:
        events = world.add_observer((5, 5), 30).wait() + world.close()
    assets = [(event.kind.name, event.name, event.prepared) for event in events[:2] + events[-2:]]
    assert assets == [
        ("ASSET_LOAD", "bark", b"BROWN"),
        ("ASSET_LOAD", "tree", b"MESH"),
        ("ASSET_EVICT", "tree", b"MESH"),
        ("ASSET_EVICT", "bark", b"BROWN"),
    ]


def test_an_acquired_asset_stays_until_its_block_ends(forest):
    with World(forest, clock=SimulatedClock(), hysteresis_s=0) as world:
        asset = world.asset("tree")
        assert (asset.size, asset.assets) == (4, ("bark",))
        assert world.asset(asset.key.x) == asset
        with pytest.raises(owstream.AbsentError, match="nothing"):
            world.acquire_asset("nothing")
        with world.acquire_asset("song") as song:
            assert song.data is None
            assert [(event.key, event.data) for event in world.update()] == [(song.key, b"la la")]
            assert song.data == b"la la"
        assert [event.kind for event in world.update()] == [EventKind.ASSET_EVICT]
        assert song.data is None


def test_the_origin_keeps_far_positions_precise():
    with World(clock=SimulatedClock()) as world:
        world.add_entity_layer("things", (10, 10))
        observer, origin = world.add_observer((0, 0), 5), np.zeros(3)
        world.follow_with_origin(observer)
        for x in (1e9, 1e9 + 500):
            observer.teleport(x, 0)
            origin += next(event.shift for event in world.update() if event.kind == EventKind.ORIGIN_SHIFT)
            assert world.origin == tuple(origin) == (x, 0, 0)
        local = world.to_local(np.array([[1e9 + 500.001, 2, 3]]))
        assert local == [pytest.approx((0.001, 2, 3), abs=1e-6)]
        assert world.to_world(np.array(local, np.float32)) == [pytest.approx((1e9 + 500.001, 2, 3), abs=1e-6)]


def test_the_kinds_states_and_statuses_of_a_newer_library_do_not_raise():
    ffi, events = owstream._ffi.ffi, owstream._events
    queue, polled = events.EventQueue(events.PreparedObjects(None, None)), []

    def newer_library(_function, array, _capacity, count):
        polled.append(ffi.new("char[1]"))
        array[0] = {"kind": 9999, "status": 999, "data": polled[0], "prepared": polled[0], "size": 2**60}
        count[0] = 1

    queue.poll(newer_library)
    (event,) = queue.take()
    assert (event.kind, event.kind.name, event.data) == (9999, "UNKNOWN_9999", b"")
    assert isinstance(event.error, owstream.Error)
    assert (owstream.ChunkState(77), owstream.Readiness(77).name) == (77, "UNKNOWN_77")
