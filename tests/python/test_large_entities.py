"""Layers that stream each entity by its bounds and its own distance."""

import math
import random
from dataclasses import replace

import pytest
from stage import DELIVERIES, EXACT, Stage, wander
from worlds import CELL

import owstream
from owstream import Entity, EventKind, LayerWindow, PackWriter, Sphere, World

SIZE, RADIUS = (CELL, CELL), 25


def anything(generator, **fields):
    """Mostly small, with bounds that need not hold its position. Its sizes are exact as floats."""
    scale = generator.choice([2, 2, 2, 12, 60, 300])
    low, high = zip(*(sorted(generator.randint(-scale, scale) for _ in range(2)) for _ in range(3)), strict=True)
    position = (generator.uniform(-400, 400), generator.uniform(-400, 400), 0)
    return Entity(position, bounds_min=low, bounds_max=high, distance=generator.choice([0, 0, 0, 15, 200]), **fields)


def apart(entity, at):
    sides = zip(at, entity.position, entity.bounds_min, entity.bounds_max, strict=False)
    return math.hypot(*(max(own + low - part, part - own - high, 0) for part, own, low, high in sides))


def check(world, model, at, radius=RADIUS):
    assert {id for id, entity in model.items() if apart(entity, at) <= radius + entity.distance} <= set(world.active)
    assert {entity.id for entity in world.entities} == set(world.active)
    for entity in world.entities:
        assert replace(entity, cell=None, off_map=False) == replace(model[entity.id], id=entity.id)
        # What is small does not come from afar.
        extent = math.hypot(*map(max, map(abs, entity.bounds_min[:2]), map(abs, entity.bounds_max[:2])))
        assert math.dist(at, entity.position[:2]) <= radius + 5 * (extent + entity.distance) + 3 * CELL


def write_pack(path, entities):
    cells = {}
    for entity in entities:
        cells.setdefault(tuple(math.floor(part / CELL) for part in entity.position[:2]), []).append(entity)
    with PackWriter(path) as pack:
        pack.add_entity_layer("things", SIZE, by_bounds=True)
        for cell, inside in cells.items():
            pack.add_entities(cell, inside)
    return path


@pytest.fixture(scope="module")
def packed():
    generator = random.Random(0)
    corners = [Entity((at, at, 0), id=id) for id, at in [(1, -405), (2, 405)]]
    return {entity.id: entity for entity in corners + [anything(generator, id=id) for id in range(3, 600)]}


@pytest.fixture(scope="module")
def valley(tmp_path_factory, packed):
    return write_pack(tmp_path_factory.mktemp("worlds") / "valley.ows", packed.values())


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_a_packs_entities_are_active_by_their_bounds_and_distance(valley, packed, delivery):
    with Stage(valley, delivery, **EXACT) as world:
        assert world.layer("things").by_bounds
        player = world.add_observer((0, 0), RADIUS)
        for at in wander(random.Random(1), 60, 500, 20):
            player.move(*at)
            world.play(4)
            check(world, packed, at)
        assert not world.heard(EventKind.SHOW, EventKind.HIDE)


def test_an_observer_is_ready_only_with_the_large_ones(valley, packed):
    with Stage(valley, latency_s=0.05, **EXACT) as world:
        player = world.add_observer((0, 0), 60, required_radius=RADIUS)
        for at in wander(random.Random(2), 15, 400, 200):
            player.teleport(*at)
            player.wait(on_frame=world.on_frame)
            assert {id for id, it in packed.items() if apart(it, at) <= RADIUS + it.distance} <= set(world.active)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("has_pack", [False, True])
def test_spawning_growing_moving_and_saving(valley, packed, save, seed, has_pack):
    generator, model = random.Random(seed), dict(packed) if has_pack else {}

    def change(id):
        other, kind = anything(generator, id=id), generator.randrange(5)
        if kind == 0:
            model[id] = replace(model[id], position=other.position)
            world.entities.move([id], [other.position])
        elif kind == 1:
            model[id] = replace(other, position=model[id].position)
            world.entities.edit([model[id]])
        elif kind == 2:
            model[id] = other
            world.entities.put("things", [other])
        elif kind == 3 and has_pack and id in packed:
            model[id] = packed[id]
            world.entities.revert([id])
        else:
            del model[id]
            world.entities.destroy([id])

    for _session in range(3):
        with Stage(valley if has_pack else None, save=save, commit_interval_s=0.1, **EXACT) as world:
            world.add_entity_layer("things", SIZE, by_bounds=True, position_interval_s=seed % 2 * 5)
            player = world.add_observer((0, 0), RADIUS)
            for at in wander(generator, 30, 400, 30):
                player.move(*at)
                world.play(3)
                check(world, model, at)
                for id in generator.sample(sorted(world.active), min(3, len(world.active))):
                    change(id)
                fresh = [anything(generator) for _ in range(4)]
                model.update(zip(world.entities.spawn("things", fresh), fresh, strict=True))
                world.play(3)
                check(world, model, at)


def test_one_that_grows_in_view_stays_and_one_that_shrinks_afar_goes():
    with Stage(**EXACT) as world:
        world.add_entity_layer("things", SIZE, by_bounds=True)
        player = world.add_observer((0, 0), RADIUS)
        (id,) = world.entities.spawn("things", [Entity((5, 5))])
        world.rest()
        world.entities.edit([Entity((5, 5), id=id, bounds_max=(900, 4, 4))])
        player.move(900, 0)
        world.rest()
        assert id in world.active and not world.heard(EventKind.ENTITIES_DISAPPEAR)
        assert world.query_entities(Sphere((900, 5), 3)) == [id]
        world.entities.edit([Entity((5, 5), id=id)])
        world.rest()
        assert not world.active


def test_a_tower_is_there_from_far_beyond_the_packs_other_cells(tmp_path):
    path = write_pack(tmp_path / "world.ows", [Entity((5, 5), id=1, distance=5000), Entity((6, 6), id=2)])
    with Stage(path, **EXACT) as world:
        world.add_observer((5000, 0), RADIUS, layers={"things": LayerWindow(axis_radii=(10, 40))})
        world.rest()
        assert [(it.id, it.distance, it.off_map) for it in world.active.values()] == [(1, 5000, False)]


def test_a_plain_layer_keeps_a_distance_and_does_not_stream_by_it(save):
    for session in range(2):
        with Stage(save=save, **EXACT) as world:
            world.add_entity_layer("things", SIZE)
            assert not world.layer("things").by_bounds
            if session == 0:
                (id,) = world.entities.spawn("things", [Entity((200, 0), distance=500)])
            world.add_observer((0, 0), RADIUS)
            world.rest()
            assert not world.active and world.entities.locate(id).distance == 500


def test_refusals(tmp_path, save):
    with World(save=save) as world:
        world.add_entity_layer("plain", SIZE)
        with pytest.raises(owstream.MismatchError, match="by bounds"):
            world.add_entity_layer("plain", SIZE, by_bounds=True)
        world.add_entity_layer("things", SIZE, by_bounds=True)
        for distance in (-1, math.nan, math.inf):
            with pytest.raises(owstream.ArgumentError, match="distance"):
                world.entities.spawn("things", [Entity((0, 0), distance=distance)])
        (id,) = world.entities.spawn("things", [Entity((0, 0), distance=500)])
    # Left in their coarse cells, its large entities would be out of reach.
    with World(save=save) as world:
        world.add_entity_layer("things", SIZE)
        assert world.entities.locate(id).cell.lod == 0
    with PackWriter(tmp_path / "world.ows") as pack, pytest.raises(owstream.ArgumentError):
        pack.add_layer("ground", SIZE, by_bounds=True)
