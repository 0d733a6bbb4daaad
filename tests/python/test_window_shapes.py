"""Priorities by layer, listed layers, and windows that are not plain spheres."""

import itertools
import math
import random

import pytest
from stage import EXACT, Stage, endless, gaps, wander
from worlds import CELL, window

import owstream
from owstream import EventKind, Key, LayerWindow, Shape, World


def cells(world, layer):
    return {key._replace(layer=0) for key in world.resident if key.layer == layer}


def reached(at, radii, cell_size, shape, *, lod=0, height=0):
    """Tries every cell nearby. `height` is the distance along the unsliced axis."""
    sides = [size * 2**lod for size in cell_size]
    axes = [
        range(math.floor((part - radius) / side) - 1, math.floor((part + radius) / side) + 2) if side else [0]
        for part, radius, side in zip(at, radii, sides, strict=True)
    ]
    found = set()
    for key in (Key(*cell, lod=lod) for cell in itertools.product(*axes)):
        apart = zip(gaps(at, key, cell_size), radii, sides, strict=True)
        parts = [(gap if side else height) / radius for gap, radius, side in apart]
        if (max(parts) if shape == Shape.BOX else math.hypot(*parts)) <= 1:
            found.add(key)
    return found


def with_siblings(keys, cell_size):
    """Each level but the last comes in whole cells of the next."""
    offsets = list(itertools.product(*([0, 1] if size else [0] for size in cell_size)))
    return {Key(2 * key.x + x, 2 * key.y + y, 2 * key.z + z, lod=key.lod - 1) for key in keys for x, y, z in offsets}


def levels(at, radii_by_level, cell_size, shape, height=0):
    *finer, last = enumerate(radii_by_level)
    found = reached(at, last[1], cell_size, shape, lod=last[0], height=height)
    for lod, radii in finer:
        found |= with_siblings(reached(at, radii, cell_size, shape, lod=lod + 1, height=height), cell_size)
    return found


@pytest.mark.parametrize("first", [0, 1])
def test_the_layer_of_the_higher_priority_loads_first_and_keeps_its_room(first):
    with Stage(budget_bytes=1 << 20, write_headroom_bytes=1, **EXACT) as world:
        names = ["ground", "trees"]
        for name in names:
            world.add_layer(name, (CELL, CELL), lambda _: bytes(30_000), max_chunk_bytes=30_000)
        world.add_observer((5, 5), 25, required_radius=0, layers={names[first]: LayerWindow(priority=10)})
        world.rest()
        near = window((5, 5), 25)
        loads = sorted(world.heard(EventKind.LOAD), key=lambda event: event.urgency)
        assert {event.key.layer for event in loads[: len(near)]} == {first}
        assert cells(world, first) == near and set() < cells(world, 1 - first) < near


def test_a_layers_priority_adds_to_its_observers():
    with Stage(**EXACT) as world:
        endless(world, "ground", (CELL, CELL))
        for x, (own, of_layer) in enumerate([(30, -25), (0, 10), (-50, 70), (100, 100), (-100, -100)]):
            world.add_observer((100 * x + 5, 5), 1, priority=own, layers={"ground": LayerWindow(priority=of_layer)})
        world.rest()
        assert [key.x for key in sorted(world.resident, key=lambda key: world.explain(key).urgency)] == [
            30,
            20,
            10,
            0,
            40,
        ]


def test_a_listed_only_observer_wants_no_other_layer():
    with Stage(**EXACT) as world:
        for name in ("ground", "collision", "trees"):
            endless(world, name, (CELL, CELL))
        guard = world.add_observer((5, 5), 30, layers={"collision": 12, "trees": None}, listed_only=True)

        def radii_are(*radii):
            world.rest()
            wanted = [window((5, 5), radius) if radius else set() for radius in radii]
            return guard.ready and [cells(world, layer) for layer in range(3)] == wanted

        assert radii_are(0, 12, 0)
        guard.change(layers={"trees": LayerWindow()})
        assert radii_are(0, 0, 30)
        guard.change(listed_only=False)
        assert radii_are(30, 30, 30)
        guard.change(layers={}, listed_only=True)
        assert radii_are(0, 0, 0)


@pytest.mark.parametrize("shape", Shape)
@pytest.mark.parametrize(
    ("cell_size", "radii"), [((10, 10, 10), (40, 30, 7)), ((8, 0, 12), (9, 20, 70)), ((10, 5, 20), (6, 25, 33))]
)
def test_axis_radii_equal_brute_force(shape, cell_size, radii):
    with Stage(**EXACT) as world:
        endless(world, "rock", cell_size)
        player = world.add_observer(
            (0, 0), 20, required_radius=10, shape=shape, layers={"rock": LayerWindow(axis_radii=radii)}
        )
        for at in wander(random.Random(1), 60, 200, 6, axes=3):
            player.move(*at)
            world.play()
            assert world.resident == reached(at, radii, cell_size, shape)
            required = reached(at, [radius / 2 for radius in radii], cell_size, shape)
            assert (player.info().required_cells, player.ready) == (len(required), True)


@pytest.mark.parametrize("shape", Shape)
@pytest.mark.parametrize("cell_size", [(10, 10, 0), (10, 0, 10)])
@pytest.mark.parametrize("radii", [(40, 40, 40), (50, 30, 35)])
def test_height_equals_brute_force(shape, cell_size, radii):
    up = cell_size.index(0)
    with Stage(**EXACT) as world:
        endless(world, "ground", cell_size)
        layers = {"ground": LayerWindow(axis_radii=radii, ground=(-5, 10))}
        player, counts = world.add_observer((0, 0), 40, shape=shape, layers=layers), set()
        for at in wander(random.Random(2), 150, 60, 9, axes=3):
            player.move(*at)
            world.play()
            assert world.resident == reached(at, radii, cell_size, shape, height=max(-5 - at[up], at[up] - 10, 0))
            assert player.ready
            counts.add(len(world.resident))
        assert 0 in counts and len(counts) > 1


def test_a_climb_straight_up_leaves_only_coarse_levels():
    size = (CELL, CELL, 0)
    with Stage(**EXACT) as world:
        endless(world, "hills", size, lod_count=4)
        plane = world.add_observer((3, 4), 25, lod_count=4, layers={"hills": LayerWindow(ground=(0, 0))})
        for height in [*range(0, 220, 3), *range(220, 0, -7)]:
            plane.move(3, 4, height + 0.1)
            world.play()
            radii = [[25 * 2**lod] * 3 for lod in range(4)]
            assert world.resident == levels((3, 4, 0), radii, size, Shape.SPHERE, height + 0.1)
            assert {key.lod for key in world.resident} == {lod for lod in range(4) if 25 * 2**lod > height}


@pytest.mark.parametrize("shape", Shape)
@pytest.mark.parametrize("stretch", [(1, 1, 1), (1.5, 0.5, 1)])
@pytest.mark.parametrize(("given", "radii"), [([20, 150, 160], [20, 20, 150, 160]), ([70], [20, 70, 140, 280])])
def test_lod_radii_equal_brute_force(shape, stretch, given, radii):
    size = (CELL, CELL, 0)
    with Stage(**EXACT) as world:
        endless(world, "hills", size, lod_count=4)
        layers = {"hills": LayerWindow(20, lod_count=4, lod_radii=given, axis_radii=[20 * part for part in stretch])}
        player = world.add_observer((0, 0), 1, shape=shape, layers=layers)
        for at in wander(random.Random(3), 40, 300, 12, axes=3):
            player.move(*at)
            world.play()
            assert world.resident == levels(at, [[radius * part for part in stretch] for radius in radii], size, shape)


@pytest.mark.parametrize("layer", [LayerWindow(axis_radii=(30, 8, 8)), LayerWindow(60, ground=(0, 0))])
@pytest.mark.parametrize("speed", [0, 30])
def test_reading_ahead_follows_the_shape_through_a_descent(layer, speed):
    with Stage(latency_s=0.3, max_requests=1024) as world:
        endless(world, "ground", (CELL, CELL))
        world.add_observer((-900, 0), 20).wait(on_frame=world.on_frame)  # The world learns how slow the device is.
        plane = world.add_observer((0, 5, 100), 20, layers={"ground": layer})
        plane.wait(on_frame=world.on_frame)
        for frame in range(300):
            plane.move(speed * frame / 60, 5, 100 - frame / 3)
            world.play()
            assert plane.ready or frame < 60, frame


@pytest.mark.parametrize(
    ("name", "layer"),
    [
        ("ground", LayerWindow(priority=101)),
        ("ground", LayerWindow(axis_radii=(10, -1))),
        ("ground", LayerWindow(axis_radii=(10, 0))),
        ("ground", LayerWindow(axis_radii=(10, math.inf))),
        ("ground", LayerWindow(axis_radii=(10, 1e-3))),
        ("ground", LayerWindow(axis_radii=(10,))),
        ("ground", LayerWindow(lod_radii=[9])),
        ("ground", LayerWindow(lod_radii=[30, 20])),
        ("ground", LayerWindow(lod_radii=[math.nan])),
        ("ground", LayerWindow(lod_radii=[20] * 16)),
        ("ground", LayerWindow(lod_count=2, lod_radii=[1e9])),
        ("ground", LayerWindow(ground=(1, 0))),
        ("ground", LayerWindow(ground=(0, math.inf))),
        ("rock", LayerWindow(ground=(0, 1))),
        ("rock", LayerWindow(axis_radii=(9000, 9000, 9000))),
    ],
)
def test_refusals(name, layer):
    with World() as world:
        endless(world, "ground", (CELL, CELL), lod_count=2)
        endless(world, "rock", (CELL, CELL, CELL))
        with pytest.raises(owstream.ArgumentError):
            world.add_observer((0, 0), 10, layers={name: layer})
        assert world.stats().observers == 0


def test_a_radius_of_zero_takes_a_shape():
    with Stage(**EXACT) as world:
        endless(world, "ground", (CELL, CELL))
        player = world.add_observer((5, 5, 1), 0, layers={"ground": LayerWindow(ground=(0, 2))})
        world.rest()
        assert world.resident == {Key(0, 0)}
        player.move(5, 5, 3)
        world.rest()
        assert not world.resident
