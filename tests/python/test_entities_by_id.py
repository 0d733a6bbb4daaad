"""Entities are put, erased, reverted and located by id, loaded or not, and a generator's keys keep their ids."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from saved import CHEST, FAR, HOME, SMITH, THINGS, VILLAGE, WELL, all_things, brief

from owstream import ArgumentError, ChunkState, Entity, EventKind, Key, PackWriter, SimulatedClock, Waypoint, World


@pytest.fixture(params=["loaded", "not loaded"])
def world(request, village, save, clock):
    with World(village, save=save, clock=clock) as world:
        if request.param == "loaded":
            world.add_observer((5, 5), 20).wait()
        yield world


def assert_lasts(world, village, save, wanted):
    assert all_things(world) == sorted(wanted)
    world.close()
    with World(village, save=save) as reopened:
        assert all_things(reopened) == sorted(wanted)
        reopened.add_observer((250, 250), 400).wait()
        assert brief(reopened.entities) == sorted(wanted)


def test_erase_destroys_authored_and_spawned_ones_and_ignores_other_ids(world, village, save):
    (cow,) = world.entities.spawn("things", [Entity((3, 3), "cow")])
    world.flush()
    world.entities.erase(np.array([CHEST, cow, 999], np.uint64))
    assert [world.entities.locate(id) for id in (CHEST, cow, 999)] == [None] * 3
    assert_lasts(world, village, save, VILLAGE[1:])


def test_put_brings_back_the_dead_and_moves_the_living_under_their_ids(world, village, save):
    (cow,) = world.entities.spawn("things", [Entity((3, 3), "cow", b"moo", bounds_max=(1, 2, 3))])
    copy = world.entities.locate(cow)
    world.entities.erase([cow])
    world.flush()
    world.entities.put("things", [copy, Entity((505, 505), "smith", b"away", id=SMITH)])
    assert (world.entities.locate(cow), world.entities.locate(SMITH).cell) == (copy, FAR)
    wanted = [VILLAGE[0], VILLAGE[2], ("cow", (3, 3), b"moo"), ("smith", (505, 505), b"away")]
    assert_lasts(world, village, save, wanted)


def test_revert_forgets_what_play_did(world, village, save):
    (cow,) = world.entities.spawn("things", [Entity((3, 3), "cow")])
    world.entities.erase([CHEST])
    world.entities.put("things", [Entity((505, 505), "smith", id=SMITH)])
    world.flush()
    world.entities.revert([CHEST, SMITH, WELL, cow])
    assert_lasts(world, village, save, VILLAGE)


def test_a_respawn_calls_home_what_has_left_and_sends_home_what_has_come(world, village, save):
    world.entities.spawn("things", [Entity((3, 3), "litter"), Entity((13, 3), "neighbour")])
    world.entities.erase([CHEST])
    world.entities.put("things", [Entity((505, 505), "smith", id=SMITH), Entity((4, 4), "well", id=WELL)])
    world.flush()
    world.entities.revert_cell(HOME)
    assert_lasts(world, village, save, [*VILLAGE, ("neighbour", (13, 3), b"")])


def test_an_active_one_that_is_reverted_disappears_as_destroyed_and_appears_anew(village):
    with World(village, clock=SimulatedClock()) as world:
        world.add_observer((5, 5), 1).wait()
        world.entities.edit([replace(world.entities.find(CHEST), data=b"looted")])
        world.entities.revert([CHEST])
        told = [(event.kind, it.id, it.data, it.destroyed) for event in world.update() for it in event.entities]
        assert told == [
            (EventKind.ENTITIES_DISAPPEAR, CHEST, b"looted", True),
            (EventKind.ENTITIES_APPEAR, CHEST, b"gold", False),
        ]


def test_locate_finds_a_saved_one_far_away_and_an_untouched_one_only_while_it_is_loaded(village, save):
    with World(village, save=save) as world:
        (cow,) = world.entities.spawn("things", [Entity((505, 505), "cow")])
    with World(village, save=save) as world:
        assert (world.entities.locate(cow).cell, world.entities.locate(CHEST)) == (FAR, None)
        world.add_observer((5, 5), 1).wait()
        assert (world.entities.find(cow), world.entities.locate(CHEST).cell) == (None, HOME)


def test_a_bad_item_refuses_its_whole_batch(world):
    for change in (
        lambda: world.entities.erase([CHEST, 0]),
        lambda: world.entities.revert([-1]),
        lambda: world.entities.put("things", [Entity((4, 4), id=CHEST), Entity((math.nan, 0), id=SMITH)]),
        lambda: world.entities.put("ground", [Entity((4, 4), id=CHEST)]),
        lambda: world.entities.revert_cell((0, 0)),
    ):
        with pytest.raises(ArgumentError):
            change()
    assert all_things(world) == VILLAGE


def test_random_changes_by_id_never_double_or_lose_one(village, save):
    rng, authored = random.Random(1), dict(enumerate(VILLAGE, 1))
    model, ids = dict(authored), list(authored)
    places = [(5, 5), (15, 5), (-25, 5), (505, 505)]
    for _ in range(8):
        with World(village, save=save, clock=SimulatedClock(), hysteresis_s=0) as world:
            observer = world.add_observer(rng.choice(places), 8)
            for step in range(60):
                id, at, data, move = rng.choice(ids), rng.choice(places), rng.randbytes(4), rng.randrange(8)
                if move == 0:
                    ids += world.entities.spawn(THINGS, [Entity(at, "cow", data)])
                    model[ids[-1]] = ("cow", at, data)
                elif move in (1, 2):
                    world.entities.put(THINGS, [Entity(at, "put", data, id=id)])
                    model[id] = ("put", at, data)
                elif move == 3:
                    world.entities.erase([id])
                    model[id] = None
                elif move == 4:
                    world.entities.revert([id])
                    model[id] = authored.get(id)
                elif move == 5:
                    observer.teleport(*at)
                else:
                    world.update(step)
                assert all_things(world) == sorted(filter(None, model.values()))


def open_generated(save, kinds, version):
    def populate(scope, key, _seed):
        keys = {"chest": 1, "villager": 2, "bee": 3}
        scope.spawn_entities("mobs", [Entity((key.x * 10 + 1, 1), kind, id=keys[kind]) for kind in kinds])

    world = World(save=save, seed=7)
    world.add_entity_layer("mobs", (10, 10))
    world.add_generator("mobs", populate, version=version, upgrade=True, entity_keys=True)
    return world


def test_keys_keep_ids_when_a_new_version_spawns_in_another_order(save):
    with open_generated(save, ["chest", "villager"], version=1) as world:
        world.add_observer((5, 5), 1).wait()
        old = {entity.type: entity for entity in world.entities}
        world.entities.destroy([old["chest"].id])
        world.entities.edit([replace(old["villager"], data=b"traded")])
    with open_generated(save, ["bee", "villager", "chest"], version=2) as world:
        world.add_observer((5, 5), 1).wait()
        assert brief(world.entities) == [("bee", (1, 1), b""), ("villager", (1, 1), b"traded")]
    with open_generated(save, ["bee", "villager", "chest"], version=2) as world:
        world.entities.revert_cell((0, 0))
        world.add_observer((5, 5), 1).wait()
        new = {entity.type: entity for entity in world.entities}
        assert (new["chest"], new["villager"]) == (old["chest"], old["villager"])


def test_a_key_that_is_given_twice_in_a_cell_is_refused(save):
    with open_generated(save, ["bee", "bee"], version=1) as world, pytest.raises(ArgumentError, match="key"):
        world.generate((0, 0), (0, 0))


def test_a_move_waits_for_the_position_interval_and_an_edit_or_a_flush_does_not(save):
    def saved():
        with World(save=save, read_only=True) as reader:
            reader.add_entity_layer("mobs", (10, 10))
            return [reader.entities.locate(id).position[0] for id in ids]

    def play(seconds):
        for _ in range(seconds):
            clock.advance(1)
            world.update()

    clock = SimulatedClock()
    with World(save=save, clock=clock) as world:
        world.add_entity_layer("mobs", (10, 10), position_interval_s=60)
        world.add_observer((0, 0), 50).wait()
        ids = world.entities.spawn("mobs", [Entity((1, 1)), Entity((1, 1))])
        play(3)
        world.entities.move(ids, [(15, 1), (15, 1)])
        world.entities.edit([replace(world.entities.find(ids[1]), data=b"hurt")])
        play(3)
        assert (saved(), world.stats().unsaved_entities) == ([1, 15], 1)
        play(62)
        assert (saved(), world.stats().unsaved_entities) == ([15, 15], 0)
        world.entities.move(ids, [(25, 1), (25, 1)])
        world.flush()
        assert saved() == [25, 25]


@pytest.mark.parametrize("moves", [False, True], ids=["destroyed", "put elsewhere"])
def test_a_cell_that_was_read_ahead_loses_an_entity_that_changes_just_after_its_revert(tmp_path, save, moves):
    with PackWriter(tmp_path / "far.ows") as pack:
        pack.add_entity_layer("things", (10, 10))
        pack.add_entities(Key(50, 0), [Entity((505, 5), id=1)])
        pack.add_entities(Key(-50, 0), [Entity((-495, 5), id=2)])
    clock = SimulatedClock()
    with World(tmp_path / "far.ows", save=save, clock=clock, commit_interval_s=1000, lookahead_s=2) as world:

        def play(frames):
            for _ in range(frames):
                clock.advance()
                world.update()

        player = world.add_observer((5, 5), 1)
        play(3)
        world.entities.revert([1])
        world.start_flush()
        if moves:
            world.entities.put("things", [Entity((-205, 5), id=1)])
        else:
            world.entities.erase([1])
        play(5)
        player.set_route([Waypoint((5, 5), clock.now_s), Waypoint((505, 5), clock.now_s + 1, teleport=True)])
        play(10)
        assert world.explain(Key(50, 0)).state == ChunkState.CACHED
        world.flush()
        play(5)
        player.teleport(505, 5)
        player.wait()
        assert list(world.entities) == []
