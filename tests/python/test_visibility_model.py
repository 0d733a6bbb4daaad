"""Queries against brute force, on generated scenes that keep changing."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import cameras
import numpy as np
import pytest

import owstream
from owstream import Box, Entity, EventKind, Frustum, Key, Order, SimulatedClock, Sphere, World

CELL = 16
HALF = 6 * CELL
# Far from zero a double has steps of four millionths. Nearer than this to the border, either answer will do.
SLACK = 1e-4
ENDLESS = (-1e5, 1e5)
GRIDS = {"z up": (CELL, CELL, 0), "y up": (CELL, 0, CELL), "3d": (CELL, 2 * CELL, 3 * CELL), "strip": (0, CELL, 0)}


class Scene:
    """What a game would know, from its own calls and the events. Positions here are relative to `origin`."""

    def __init__(self, folder, cell_size, distance, seed):
        self.random = np.random.default_rng(seed)
        self.cell_size = np.array(cell_size, float)
        self.origin = self.cell_size * distance
        self.resident, self.shown, self.entities = set(), set(), {}
        self.checked = Counter()
        self.write(folder / "scene.ows", distance)
        self.world = World(folder / "scene.ows", on_event=self.on_event, clock=SimulatedClock(), hysteresis_s=0)
        self.world.add_entity_layer("swarm", self.cell_size * 4)

    def write(self, path, distance):
        ids = itertools.count(1)
        with owstream.PackWriter(path) as pack:
            pack.add_layer("ground", self.cell_size)
            pack.add_entity_layer("things", self.cell_size)
            pack.add_space("cave")
            for space, lod in itertools.product(range(2), range(3)):
                spans = [
                    range(distance - HALF // s >> lod, distance + HALF // s >> lod) if s else [0]
                    for s in map(int, self.cell_size)
                ]
                for cell in itertools.product(*spans):
                    if self.random.random() < 0.85:
                        pack.add_chunk(Key(*cell, 0, space, lod), b"ground")
                    if lod == 0 and self.random.random() < 0.5:
                        inside = (cell + self.random.random((3, 3)) * 0.99) * self.cell_size
                        things = [replace(self.entity(at, space), id=next(ids)) for at in inside]
                        pack.add_entities(Key(*cell, 1, space), things)

    def point(self, reach=HALF):
        return self.origin + np.round(self.random.uniform(-reach, reach, 3) * 1024) / 1024

    def entity(self, position, space):
        """Mostly small; some are points, some are larger than many cells, and some are far from their position."""
        size = self.random.choice([0, 2, 2, 2, 2, 2, 2, 2, 10, 100]) * self.random.random(3)
        low = self.random.choice([2, 2, 2, 60]) * self.random.uniform(-1, 1, 3)
        bounds = np.float32([low, low + size]).tolist()
        return Entity(position.tolist(), bounds_min=bounds[0], bounds_max=bounds[1], space=space)

    def on_event(self, event):
        for kinds, keys in (
            ((EventKind.LOAD, EventKind.EVICT), self.resident),
            ((EventKind.SHOW, EventKind.HIDE), self.shown),
        ):
            if event.kind in kinds:
                (keys.add if event.kind == kinds[0] else keys.remove)(event.key)
        for entity in event.entities:
            if event.kind == EventKind.ENTITIES_APPEAR:
                self.entities[entity.id] = entity
            elif not entity.destroyed:
                del self.entities[entity.id]

    def some(self, most):
        return [self.entities[id] for id in self.random.permutation(np.uint64(list(self.entities)))[:most].tolist()]

    def change_entities(self):
        entities = self.world.entities
        heap = self.point()
        for layer, places in (("things", [self.point() for _ in range(60)]), ("swarm", [heap] * 80)):
            entities.spawn(
                layer, [replace(self.entity(heap, int(self.random.integers(2))), position=at) for at in places]
            )
        entities.spawn("swarm", [Entity(heap)] * self.random.choice([0, 150]))

        for count, step in ((300, 0.5), (60, 20), (5, 1000)):
            moved = [replace(one, position=one.position + self.point(step) - self.origin) for one in self.some(count)]
            entities.move([one.id for one in moved], [one.position for one in moved])
            self.entities.update((one.id, one) for one in moved)

        edited = [
            replace(self.entity(np.array(one.position), int(self.random.integers(2))), id=one.id, cell=one.cell)
            for one in self.some(20)
        ]
        entities.edit(edited)
        self.entities.update((one.id, one) for one in edited)

        entities.destroy([self.entities.pop(one.id).id for one in self.some(self.random.choice([10, 300]))])

    def volume(self):
        """A volume; how far boxes overlap it as entities and as chunks; and the depth of their centres."""
        kind, at = self.random.integers(4), self.point(HALF / 2) - self.origin
        if kind == 0:
            radius = self.random.uniform(0, HALF)

            def overlap(low, high):
                return radius - np.linalg.norm(np.clip(at, low, high) - at, axis=1)

            return Sphere(at + self.origin, radius), overlap, overlap, at, None
        if kind == 1:
            half = self.random.uniform(0, HALF, 3)

            def overlap(low, high):
                return np.minimum(at + half - low, high - at + half).min(1)

            return Box(at + self.origin - half, at + self.origin + half), overlap, overlap, at, None
        forward = self.random.normal(size=3)
        if self.random.random() < 0.2:
            forward = np.array([1.0, 0, 0])
        lens = cameras.perspective if kind == 2 else cameras.orthographic
        zoom = self.random.uniform(0.5, 3, 2) / (1 if kind == 2 else 50)
        matrix = lens(1, self.random.uniform(20, 2 * HALF), zoom=zoom) @ cameras.look(at, forward)
        corners = cameras.corners_of(matrix)
        return (
            Frustum.from_matrix(matrix, origin=self.origin),
            lambda low, high: cameras.overlap_by_faces(corners, low, high),
            lambda low, high: cameras.overlap_exactly(corners, low, high),
            at,
            forward / np.linalg.norm(forward),
        )

    def compare(self, what, found, names, overlaps, depths, order):
        assert len(set(found)) == len(found)
        assert {name for name, overlap in zip(names, overlaps, strict=True) if overlap > SLACK} <= set(found)
        assert {name for name, overlap in zip(names, overlaps, strict=True) if overlap >= -SLACK} >= set(found)
        depth_of = dict(zip(names, depths * (-1 if order == Order.FAR_FIRST else 1), strict=True))
        assert order == Order.ANY or (np.diff([depth_of[name] for name in found]) > -SLACK).all()
        self.checked.update({f"{what} in": len(found), f"{what} out": len(names) - len(found)})

    def check(self):
        volume, of_entities, of_chunks, at, forward = self.volume()
        space, order = int(self.random.integers(2)), Order(self.random.integers(3))
        layers = [None, None, [0], [1], [2, 0]][self.random.integers(5)]
        asked = {"space": space, "layers": layers, "order": order}

        def depths(low, high, axes):
            away = (low + high) / 2 - at
            return np.linalg.norm(away * axes, axis=1) if forward is None else away @ forward

        things = [one for one in self.entities.values() if one.space == space and one.cell.layer in (layers or [1, 2])]
        places = np.reshape([one.position for one in things], (-1, 3)) - self.origin
        low = places + np.reshape([one.bounds_min for one in things], (-1, 3))
        high = places + np.reshape([one.bounds_max for one in things], (-1, 3))
        found = self.world.query_entities(volume, **asked)
        self.compare("entities", found, [one.id for one in things], of_entities(low, high), depths(low, high, 1), order)

        hidden_too, unsliced = self.random.random() < 0.5, [None, (-10, 25)][self.random.integers(2)]
        keys = [key for key in self.resident if key.space == space and key.layer in (layers or [0, 1])]
        keys = [key for key in keys if hidden_too or key.layer == 1 or key in self.shown]
        sizes = np.reshape([self.cell_size * 2**key.lod for key in keys], (-1, 3))
        corner, sliced = np.reshape([key[:3] for key in keys], (-1, 3)) * sizes - self.origin, self.cell_size > 0
        low, high = (np.where(sliced, corner + side * sizes, (unsliced or ENDLESS)[side]) for side in (0, 1))
        found = self.world.query_chunks(volume, unsliced=unsliced, hidden_too=hidden_too, **asked)
        self.compare("chunks", found, keys, of_chunks(low, high), depths(low, high, sliced), order)


@pytest.mark.parametrize("distance", [0, 2**30], ids=["near zero", "far out"])
@pytest.mark.parametrize("grid", GRIDS)
def test_queries_agree_with_brute_force(tmp_path, grid, distance):
    scene = Scene(tmp_path, GRIDS[grid], distance, seed=[len(grid), ord(grid[0]), distance])
    with scene.world as world:
        observers = [world.add_observer(scene.point(20), 50, space=space, lod_count=3) for space in range(2)]
        for step in range(12):
            for space, observer in enumerate(observers):
                observer.teleport(*scene.point(HALF * 0.6), space=space)
                observer.wait()
            world.update()
            # The first query comes after some history, and later ones after one round of changes or several.
            for _ in range(4 if step % 3 else 0):
                scene.check()
            scene.change_entities()
            for _ in range(4 if step % 3 else 0):
                scene.check()
        everything = Sphere(scene.origin, math.inf)
        assert sorted(world.query_entities(everything) + world.query_entities(everything, space=1)) == sorted(
            scene.entities
        )
        for observer in observers:
            observer.remove()
        world.update()
        assert world.query_entities(everything) == world.query_chunks(everything, hidden_too=True) == []
    assert len(scene.checked) == 4
    assert min(scene.checked.values()) > 50, scene.checked
