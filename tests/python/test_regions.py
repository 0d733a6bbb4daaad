import dataclasses
import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from project import run

import owstream
from owstream import TILE_NOT_LOADED, Entity, EventKind, Key, Region, World

CELL = (10, 10)
HERE = [(0, 0)]


def open_farm(save=None, threads=None, **options):
    """Nine regions of 10 by 10, each with one chunk of stores, four of tiles, and two sheep."""
    world = World(save=save, **options)
    world.add_generator(world.add_layer("stores", CELL), lambda scope, key, seed: b"\0")
    world.add_tile_layer("fields", (1, 1), (5, 5))
    world.add_generator(
        world.add_entity_layer("sheep", CELL),
        lambda scope, key, seed: scope.spawn_entities(
            "sheep", [Entity((key.x * 10 + n, key.y * 10), "ewe") for n in (1, 2)]
        ),
    )
    world.regions.setup(["stores", "fields", "sheep"], components=["weather"], threads=threads)
    world.add_observer((5, 5), 14, shape=owstream.Shape.BOX).wait()
    world.update()
    return world


@pytest.fixture
def farm():
    with open_farm() as world:
        yield world


def pen(region):
    return Key(region[0], region[1], layer=2)


def test_edits_wait_in_the_lock_and_arrive_as_one_batch(farm):
    with farm.regions.lock(HERE, writes=["stores", "fields", "sheep"]) as held:
        held.write((0, 0), b"hay")
        held.tiles("fields")[7, 7] = 3
        first, second = held.read_entities(pen((0, 0)))
        held.destroy_entities([first.id])
        held.edit_entities([dataclasses.replace(second, position=(15, 5), data=b"shorn")])
        held.spawn_entities("sheep", [Entity((5, 5), "lamb")])
        assert held.read((0, 0)) == b"hay"
        assert [sheep.data for sheep in held.read_entities(pen((0, 0)))] == [b"shorn"]
        assert farm.update() == []
        assert farm.tiles("fields")[7, 7] == []
    with farm.regions.lock([(0, 0), (1, 0)], reads=["stores", "fields", "sheep"]) as later:
        assert later.read((0, 0)) == b"hay"
        assert later.tiles("fields")[7, 7] == [owstream.Tile(3)]
        assert [sheep.type for sheep in later.read_entities(pen((0, 0)))] == ["lamb"]
        assert second.id in [sheep.id for sheep in later.read_entities(pen((1, 0)))]
    kinds = {event.kind for event in farm.update()}
    assert kinds == {EventKind.CHANGE, EventKind.LOAD, EventKind.ENTITIES_APPEAR, EventKind.ENTITIES_DISAPPEAR}


def test_an_exception_drops_the_edits_and_frees_the_regions(farm):
    with pytest.raises(ZeroDivisionError), farm.regions.lock(HERE, writes=["stores"]) as held:
        held.write((0, 0), b"hay")
        raise ZeroDivisionError
    with farm.regions.lock(HERE, writes=["stores"], timeout_s=0) as later:
        assert later.read((0, 0)) == b"\0"
    with pytest.raises(owstream.ClosedError):
        held.read((0, 0))


def test_a_lock_reaches_only_what_it_names(farm):
    with farm.regions.lock([(0, 0), (50, 0)], reads=["fields", "sheep"], writes=["stores"]) as held:
        sheep = held.read_entities(pen((0, 0)))[0]
        for message, misstep in {
            "does not hold": lambda: held.write((1, 0), b""),
            "writes have no bit": lambda: held.tiles("fields").set({(0, 0): 1}),
            "no bit for that layer and level": lambda: held.destroy_entities([sheep.id]),
        }.items():
            with pytest.raises(owstream.ArgumentError, match=message):
                misstep()
        for outside in [(1, 0), (50, 0)]:
            with pytest.raises(owstream.NotLoadedError):
                held.read(outside)
    with pytest.raises(owstream.ArgumentError, match="'rain' is none of"):
        farm.regions.lock(HERE, reads=["rain"])
    with pytest.raises(owstream.ArgumentError, match="0 on the unsliced axes"):
        farm.regions.lock([(0, 0, 1)])


def test_the_worlds_own_edits_are_refused_only_where_a_lock_holds(farm):
    sheep = next(sheep for sheep in farm.entities if sheep.cell == pen((0, 0)))
    edits = [
        lambda: farm.write((0, 0), b"hay"),
        lambda: farm.tiles("fields").set({(9, 9): 1}),
        lambda: farm.entities.move([sheep.id], [(3, 3)]),
    ]
    with farm.regions.lock(HERE, reads=["stores", "fields", "sheep"]):
        for edit in edits:
            with pytest.raises(owstream.LockedError, match="A lock holds the region"):
                edit()
        farm.write((1, 0), b"hay")
    with farm.regions.lock(HERE, writes=["weather"]):
        for edit in edits:
            edit()
        assert farm.regions.try_lock(HERE, reads=["weather"]) is None


def test_a_waiting_thread_does_not_hold_up_the_world(farm):
    def add_one():
        with farm.regions.lock(HERE, writes=["stores"]) as held:
            held.write((0, 0), bytes([held.read((0, 0))[0] + 1]))

    with ThreadPoolExecutor(4) as pool:
        with farm.regions.lock(HERE, writes=["stores"]):
            with pytest.raises(owstream.TimedOutError):
                pool.submit(farm.regions.lock, HERE, reads=["stores"], timeout_s=0.01).result()
            sums = [pool.submit(add_one) for _ in range(100)]
            farm.update()
            for end in (farm.close, farm.abandon):
                with pytest.raises(owstream.LockedError):
                    end()
        while not all(one.done() for one in sums):
            farm.update()
    farm.update()
    assert farm.explain((0, 0)).data == bytes([100])


def graze(scope, region):
    """Reads its neighbours, and edits a chunk, tiles and entities."""
    fields, corner = scope.tiles("fields"), (region.x * 10, region.y * 10)
    around = fields.copy((corner[0] - 1, corner[1] - 1), (12, 12))
    flock = scope.read_entities(pen(region))
    fields.fill(corner, np.full((10, 10), (int(around.sum()) + len(flock)) % 50))
    scope.write((region.x, region.y), bytes([scope.read((region.x, region.y))[0] + len(flock)]))
    scope.edit_entities(
        dataclasses.replace(one, position=((one.position[0] + 17) % 30 - 10, one.position[1])) for one in flock
    )
    scope.destroy_entities(one.id for one in flock if one.type == "lamb" and one.data[0] % 2)
    scope.spawn_entities("sheep", [Entity((corner[0] + 5, corner[1] + 5), "lamb", bytes([len(flock)]))])


def census(world):
    world.update()
    stores = [world.explain((x, y)).data for x in (-1, 0, 1) for y in (-1, 0, 1)]
    flock = [(one.position, one.type, one.data) for one in sorted(world.entities, key=lambda one: one.id)]
    return stores, world.tiles("fields").copy((-10, -10), (30, 30)).tolist(), flock


def test_a_kernel_edits_chunks_tiles_and_entities_the_same_on_any_number_of_threads(tmp_path):
    results = []
    for threads in (1, 4):
        with open_farm(tmp_path / f"{threads}.save", threads, frame_budget_s=60) as world:
            before = census(world)
            for _ in range(4):
                assert world.regions.run(graze, writes=["stores", "fields", "sheep"]) == 9
            results.append(census(world))
        with open_farm(tmp_path / f"{threads}.save") as world:
            assert census(world) == results[-1]
    assert results[0] == results[1]
    assert all(now != then for now, then in zip(results[0], before, strict=True))
    assert sum(kind == "ewe" for _, kind, _ in results[0][2]) == 18


def test_neighbours_never_run_together_and_a_kernel_sees_no_further(farm):
    order = []

    def kernel(scope, region):
        order.append(region)
        if region == Region(-1, -1):
            row = scope.tiles("fields").copy((-10, -10), (30, 1))[0]
            assert (row == TILE_NOT_LOADED).tolist() == [False] * 20 + [True] * 10
            with pytest.raises(owstream.ArgumentError, match="not this kernel's own"):
                scope.tiles("fields")[0, 0] = 1
            with pytest.raises(owstream.StateError):
                farm.stats()

    farm.regions.run(kernel, writes=["fields"])
    assert [region.x % 2 + 2 * (region.y % 2) for region in order] == [0, 1, 1, 2, 2, 3, 3, 3, 3]


def test_a_kernel_that_raises_changes_nothing(farm):
    def kernel(scope, region):
        graze(scope, region)
        assert region != Region(1, 1), "the last pass"

    before = census(farm)
    with pytest.raises(AssertionError, match="the last pass"):
        farm.regions.run(kernel, writes=["stores", "fields", "sheep"])
    assert census(farm) == before


def test_regions_are_whole_cells_and_are_set_up_once():
    with World(on_marked=lambda keys: None) as world:
        world.add_generator(world.add_layer("small", CELL), lambda scope, key, seed: b"")
        world.add_layer("odd", (15, 10))
        with pytest.raises(owstream.StateError, match="ows_region_setup"):
            world.regions.lock(HERE)
        with pytest.raises(owstream.ArgumentError, match='whole number of the cells of layer "small"'):
            world.regions.setup(["small", "odd"])
        world.regions.setup(["small", "odd"], size=(30, 20))
        with pytest.raises(owstream.StateError, match="already"):
            world.regions.setup(["small"])
        world.add_observer((-15, 10), 20, shape=owstream.Shape.BOX).wait()
        with world.regions.lock([(-1, 0)], reads=["small"]) as held:
            assert held.read((-3, 1)) == b""
        with pytest.raises(owstream.StateError, match="cannot be marked"):
            world.mark((-3, 1))


def test_a_forgotten_lock_is_dropped_with_a_warning(farm):
    with pytest.warns(ResourceWarning, match="not unlocked"):
        farm.regions.lock(HERE, writes=["stores"]).write((0, 0), b"hay")
        gc.collect()
    found = []

    def look():
        with farm.regions.lock(HERE, writes=["stores"]) as held:
            found.append(held.read((0, 0)))

    thread = threading.Thread(target=look)
    thread.start()
    thread.join()
    assert found == [b"\0"]


def test_a_world_closes_before_a_forgotten_lock_has_been_dropped(monkeypatch):
    monkeypatch.setattr("_thread.start_new_thread", lambda *_: None)
    with open_farm() as world, pytest.warns(ResourceWarning, match="not unlocked"):
        world.regions.lock(HERE, writes=["stores"])
    with pytest.raises(owstream.ClosedError):
        world.update()


def test_a_lock_that_is_held_at_exit_loses_only_its_own_edits(save):
    script = f"""
import owstream
world = owstream.World(save={str(save)!r})
world.regions.setup([world.add_layer("stores", (10, 10))])
world.write((1, 0), b"kept")
held = world.regions.lock([(0, 0)], writes=["stores"])
held.write((0, 0), b"dropped")
"""
    assert run(sys.executable, "-c", script).stderr == ""
    with World(save=save) as world:
        world.add_layer("stores", CELL)
        assert [entry.key for entry in world.chunks()] == [Key(1, 0)]
