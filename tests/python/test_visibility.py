"""Matrices, borders, order and errors of visibility queries."""

import itertools
import math

import cameras
import numpy as np
import pytest
from worlds import square

from owstream import ArgumentError, Box, Entity, EventKind, Frustum, Key, Order, SimulatedClock, Sphere, World

EVERYTHING = Sphere((0, 0), math.inf)
LENSES = [(cameras.perspective, 60), (cameras.perspective, math.inf), (cameras.orthographic, 60)]


@pytest.fixture
def world(pack):
    """All 40 by 40 cells, 10 units wide, are resident."""
    with World(pack, clock=SimulatedClock()) as opened:
        opened.add_entity_layer("things", (10, 10))
        opened.add_observer((0, 0), 300).wait()
        yield opened


def spawn(world, entities):
    ids = world.entities.spawn("things", entities)
    world.update()
    return ids


@pytest.mark.parametrize(("lens", "far"), LENSES)
def test_planes_hold_what_a_matrix_of_any_convention_projects_into_view(lens, far):
    random = np.random.default_rng(1)
    view, origin = cameras.look((3, 4, 5), (1, 2, -1)), np.array([1e9, -2e9, 7])
    points = np.c_[random.uniform(-80, 80, (20000, 3)), np.ones(20000)]
    for zero_to_one, reversed_depth, row_vectors in itertools.product((False, True), repeat=3):
        depth = {"zero_to_one": zero_to_one, "reversed_depth": reversed_depth}
        matrix = lens(20, far, **depth) @ view
        x, y, z, w = matrix @ points.T
        in_view = (abs(x) <= w) & (abs(y) <= w) & (z <= w) & (z >= (0 if zero_to_one else -w))
        frustum = Frustum.from_matrix(
            matrix.T if row_vectors else matrix, origin=origin, row_vectors=row_vectors, **depth
        )
        distances = np.array(frustum.planes) @ (points + np.append(origin, 0)).T
        assert in_view.sum() > 100
        assert ((distances >= 0).all(0) == in_view).all()
        ahead = -(view @ points.T)[2]
        assert np.allclose(distances[4], ahead - 20, atol=1e-5)
        assert np.allclose(distances[5], far - ahead if far < math.inf else 1, atol=1e-5)


def test_a_float_matrix_on_the_floating_origin_parts_millimetres_far_from_zero():
    eye = np.array([3e10 + 5, -3e10 + 5, 0])
    with World(clock=SimulatedClock()) as world:
        world.add_entity_layer("things", (64, 64))
        observer = world.add_observer(eye, 100)
        world.follow_with_origin(observer)
        observer.wait()
        # Looking along x with a right angle of view, the sides are where |y| = x.
        inside, _outside = spawn(world, [Entity(np.add(eye, (50, side, 0))) for side in (49.999, 50.001)])
        matrix = np.float32(cameras.perspective(0.1, 1000) @ cameras.look(world.to_local([eye])[0], (1, 0, 0)))
        frustum = Frustum.from_matrix(matrix, origin=world.origin)
        assert world.query_entities(frustum) == [inside]
        observer.set_view(frustum)


def test_touching_counts(world):
    (crate,) = spawn(world, [Entity((5, 5, 5), bounds_min=(-2, -1, -1), bounds_max=(1, 1, 1))])
    beyond = math.nextafter(6, 7)
    for start, expected in ((6, [crate]), (beyond, [])):
        assert world.query_entities(Box((start, 0), (9, 9))) == expected
        assert world.query_entities(Frustum([(3, 0, 0, -3 * start)] + [(0, 0, 0, 0)] * 5)) == expected
    assert world.query_entities(Sphere((9, 10, 5), 5)) == [crate]
    assert world.query_entities(Sphere((9, 10, 5), math.nextafter(5, 0))) == []
    assert (
        set(world.query_chunks(Sphere((0, 0, 999), 0)))
        == set(world.query_chunks(Box((0, 0), (0, 0))))
        == set(square(1))
    )


def test_large_and_off_map_entities_are_found_where_they_are(world):
    wall, stray, remote = spawn(world, [Entity((0, 0), bounds_max=(5000, 1, 1)), Entity((1, 1)), Entity((2, 2))])
    world.entities.move([stray, remote], [(-9000, 0, 0), (1e300, -1e300, 1e300)])
    assert world.entities.find(stray).off_map
    assert world.query_entities(Sphere((4000, 0), 1)) == [wall]
    assert world.query_entities(Sphere((-9000, 0), 1)) == [stray]
    assert world.query_entities(Box((1e299, -math.inf), (math.inf, 0)), order=Order.NEAR_FIRST) == [remote]


def test_a_tilted_camera_culls_endless_columns_and_the_grounds_height_culls_more(world):
    def seen(far, **options):
        matrix = cameras.perspective(1, far, zoom=(2, 4)) @ cameras.look((5, 5, 30), (1, 0, -0.6))
        return set(world.query_chunks(Frustum.from_matrix(matrix), **options))

    assert seen(math.inf) == seen(1e5)
    assert Key(19, 0) in seen(math.inf)
    assert all(abs(key.y) <= key.x + 1 for key in seen(math.inf))
    # The bottom and the top of the view meet the ground at x = 35 and x = 103.6.
    assert {key.x for key in seen(math.inf, unsliced=(0, 0))} == set(range(3, 11))
    assert seen(math.inf, unsliced=(40, 50)) == set()


def test_planes_that_contradict_each_other_hold_no_chunk(world):
    for planes in ([(1, 0, 0, -6), (-1, 0, 0, 4)], [(1, 0, 1, -6), (-1, 0, -1, 4)]):
        assert world.query_chunks(Frustum(planes + [(0, 0, 0, 1)] * 4)) == []


def test_equal_depths_go_by_id_or_key(world):
    ring = spawn(world, [Entity(at) for at in [(3, 4), (-5, 0), (0, 5), (4, -3)] * 50])
    (middle,) = spawn(world, [Entity((0, 0))])
    assert world.query_entities(EVERYTHING, order=Order.NEAR_FIRST) == [middle, *ring]
    assert world.query_entities(EVERYTHING, order=Order.FAR_FIRST) == [*ring, middle]
    assert world.query_chunks(EVERYTHING, order=Order.NEAR_FIRST)[:4] == [
        Key(-1, -1),
        Key(0, -1),
        Key(-1, 0),
        Key(0, 0),
    ]


def test_a_query_inside_a_callback_sees_the_events_so_far(pack):
    resident, agreed = set(), []

    def on_event(event):
        (resident.add if event.kind == EventKind.LOAD else resident.remove)(event.key)
        agreed.append(set(world.query_chunks(EVERYTHING)) == resident)

    with World(pack, on_event=on_event, hysteresis_s=0, clock=SimulatedClock()) as world:
        assert world.query_entities(EVERYTHING) == []
        observer = world.add_observer((0, 0), 25)
        observer.wait()
        observer.teleport(100, 100)
        observer.wait()
    assert len(agreed) > 100
    assert all(agreed)


def test_written_and_deleted_chunks_come_and_go(world):
    spot = Box((195, 5), (205, 5))
    assert world.query_chunks(spot) == [Key(19, 0)]
    world.write((20, 0), b"new")
    world.delete((19, 0))
    world.update()
    assert world.query_chunks(spot) == world.query_chunks(spot, layers=["ground", 0]) == [Key(20, 0)]
    assert world.query_chunks(spot, layers=[]) == []


@pytest.mark.parametrize(
    ("volume", "options", "complaint"),
    [
        (Sphere((0, math.nan), 1), {}, "finite"),
        (Sphere((0, 0), -1), {}, "radius"),
        (Sphere((0, 0), math.nan), {}, "radius"),
        (Box((1, 0), (0, 0)), {}, "min"),
        (Box((0, 0), (0, math.nan)), {}, "NaN"),
        (Frustum([(0, 0, 0, 0)] * 6), {}, "no planes"),
        (Frustum([(1, 0, 0, math.inf)] * 6), {}, "finite"),
        (Frustum([(1, 0, 0, 0)] * 5), {}, "six planes"),
        ((0, 0), {}, "not a tuple"),
        (EVERYTHING, {"space": 1}, "space"),
        (EVERYTHING, {"layers": [2]}, "layer"),
        (EVERYTHING, {"layers": [-1]}, "layer"),
        (EVERYTHING, {"layers": "ground"}, "list"),
        (EVERYTHING, {"order": 3}, "order"),
    ],
)
def test_a_bad_query_is_refused(pack, volume, options, complaint):
    with World(pack) as world:
        for query in (world.query_chunks, world.query_entities):
            with pytest.raises(ArgumentError, match=complaint):
                query(volume, **options)


@pytest.mark.parametrize(
    ("matrix", "options", "complaint"),
    [
        (np.zeros((4, 4)), {}, "not a view-projection"),
        (np.full((4, 4), math.nan), {}, "finite"),
        (np.zeros(16), {}, "four rows"),
        (np.eye(4), {"origin": (math.inf, 0)}, "finite"),
        (cameras.perspective(1, math.inf, zero_to_one=True, reversed_depth=True), {"zero_to_one": True}, "reversed"),
    ],
)
def test_a_bad_matrix_is_refused(matrix, options, complaint):
    with pytest.raises(ArgumentError, match=complaint):
        Frustum.from_matrix(matrix, **options)
