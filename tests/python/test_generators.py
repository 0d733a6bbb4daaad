import dataclasses
from collections import Counter

import numpy as np
import pytest
from worlds import content, write_world

import owstream
from owstream import ChunkState, Entity, EventKind, Key, PackWriter, SimulatedClock, World

CELL = (10, 10)
FAR = (5000, 5000)


def named(scope, key, seed):
    return f"{key.x},{key.y} of {seed}".encode()


def look(world, at=(5, 5), radius=12):
    observer = world.add_observer(at, radius, shape=owstream.Shape.BOX)
    observer.wait()
    return observer


def go(world, observer, to):
    observer.teleport(*to)
    world.update()
    observer.wait()


def bare(**options):
    """It keeps nothing that no window holds."""
    return World(hysteresis_cells=0, hysteresis_s=0, lookahead_s=0, **options)


def forget_everything(world, observer):
    go(world, observer, FAR)
    world.invalidate(Key(-9, -9), Key(9, 9, layer=9))
    go(world, observer, (5, 5))


def test_it_fills_the_gaps_of_a_pack_but_not_what_a_patch_or_play_has_deleted(tmp_path, clock):
    base = write_world(tmp_path / "base.ows", [Key(0, 0), Key(1, 0)], CELL)
    with PackWriter(tmp_path / "patch.ows") as patch:
        patch.add_layer("ground", CELL)
        patch.delete_chunk((1, 0))
    with World(base, patches=[tmp_path / "patch.ows"], seed=5, clock=clock) as world:
        world.add_generator("ground", lambda scope, key, seed: None if key.x < 0 else named(scope, key, seed))
        world.delete((1, 1))
        observer = look(world)
        assert world.explain((0, 0)).data == content((0, 0))
        assert world.explain((0, 1)).data == b"0,1 of 5"
        assert {world.explain(key).state for key in [(-1, 0), (1, 0), (1, 1)]} == {ChunkState.ABSENT}
        assert world.stats().generated_chunks == 6
        world.revert((1, 1))
        observer.wait()
        assert world.explain((1, 1)).data == b"1,1 of 5"


def test_a_corrupt_chunk_is_neither_replaced_nor_hidden_from_a_generator_that_reads_it(tmp_path):
    path = write_world(tmp_path / "world.ows", [Key(0, 0)], CELL, compression=0)
    damaged = path.read_bytes().replace(content((0, 0)), content((9, 9)))
    assert damaged != path.read_bytes()
    path.write_bytes(damaged)

    def careless(scope, key, seed):
        try:
            return scope.read((key.x, key.y))
        except owstream.CorruptError:
            return b"a guess"

    with World(path) as world:
        world.add_generator("ground", named)
        world.add_generator(world.add_layer("trees", CELL), careless, inputs={"ground": 0})
        with pytest.raises(owstream.CorruptError, match=r"world\.ows"):
            look(world)
        assert [world.explain(Key(0, 0, layer=layer)).state for layer in (0, 1)] == [ChunkState.CORRUPT] * 2
        assert world.explain(Key(1, 0, layer=1)).data == b"1,0 of 0"


def test_inputs_are_seen_as_packed_or_generated_and_never_as_edited(tmp_path, clock):
    runs = Counter()

    def ground(scope, key, seed):
        runs[key] += 1
        return named(scope, key, seed)

    def trees(scope, key, seed):
        return b"|".join(scope.read((key.x + step, key.y)) for step in (-1, 0, 1))

    with World(write_world(tmp_path / "world.ows", [Key(0, 0)], CELL), clock=clock) as world:
        world.add_generator("ground", ground)
        world.add_generator(world.add_layer("trees", CELL), trees, inputs={"ground": 1})
        world.write((0, 0), b"dug")
        world.delete((1, 0))
        look(world)
        assert world.explain(Key(0, 0, layer=1)).data == b"-1,0 of 0|" + content((0, 0)) + b"|1,0 of 0"
        assert set(runs.values()) == {1}
        assert world.stats().generator_cache_bytes > 0


@pytest.mark.parametrize(
    ("misstep", "message"),
    [
        (lambda scope, key: scope.read((key.x + 2, key.y)), "beyond that input's reach of 1"),
        (lambda scope, key: scope.read(Key(key.x, key.y, layer=2)), "the layers that are its inputs"),
        (lambda scope, key: scope.write(key._replace(x=key.x + 1), b""), "only its own chunk"),
        (lambda scope, key: scope.spawn_entities("birds", [Entity((0, 0))]), "its own cell, space and layer"),
        (lambda scope, key: scope.destroy_entities([1]), "not destroy"),
    ],
)
def test_a_generator_reaches_no_further_than_it_has_said(misstep, message):
    with World(clock=SimulatedClock()) as world:
        for name in ("ground", "trees", "other"):
            world.add_layer(name, CELL)
        world.add_entity_layer("birds", CELL)
        world.add_generator("trees", lambda scope, key, seed: misstep(scope, key), inputs={"ground": 1})
        world.add_observer((5, 5), 1)
        with pytest.raises(owstream.ArgumentError, match=message):
            world.update()


def test_cycles_sources_and_endless_reaches_are_refused():
    with World() as world:
        a, b, c = (world.add_layer(name, CELL) for name in "abc")
        deep = world.add_layer("deep", (10, 10, 10))
        fed = world.add_layer("fed", CELL, lambda key: None, max_chunk_bytes=1)
        world.add_generator(a, named, inputs={b: 0})
        world.add_generator(b, named, inputs={c: 0})
        refused = {"lead back": {a: 0}, "at most 16": {deep: 17}, "endless": {deep: 0}, "a source": {fed: 0}}
        for message, inputs in refused.items():
            with pytest.raises(owstream.ArgumentError, match=message):
                world.add_generator(c, named, inputs=inputs)
        for layer in (a, fed):
            with pytest.raises(owstream.ArgumentError, match="already"):
                world.add_generator(layer, named)
        with pytest.raises(owstream.ArgumentError, match="cannot have a source"):
            world.add_layer("c", CELL, lambda key: None, max_chunk_bytes=1)
        world.add_observer((0, 0), 1)
        with pytest.raises(owstream.StateError, match="before the first observer"):
            world.add_generator(c, named)


def test_failures_are_retried_or_final_as_for_a_source():
    tries = Counter()

    def moody(scope, key, seed):
        tries[key.x] += 1
        if key.x == 0 and tries[0] == 1:
            raise owstream.UnavailableError
        if key.x == 1:
            raise owstream.CorruptError
        return b"x" * (9 if key.x == -1 else 8)

    clock = SimulatedClock()
    with World(clock=clock) as world:
        world.add_generator(world.add_layer("line", (10, 0)), moody, max_chunk_bytes=8)
        world.add_observer((5, 0), 6)
        events = [event for second in range(5) for event in world.update(second)]
        assert tries == {-1: 1, 0: 2, 1: 1}
        assert world.explain((0, 0)).data == b"x" * 8
        failures = {event.key.x: str(event.error) for event in events if event.kind == EventKind.FAIL}
        assert "It made 9 bytes, and its max_chunk_bytes is 8" in failures[-1]
        assert "tried again" in failures[0]
        assert 'The generator of layer "line" failed on cell (1, 0, 0)' in failures[1]


def test_a_save_keeps_the_seed_and_the_version(save):
    def open_with(seed=0, **options):
        with World(save=save, seed=seed) as world:
            world.add_generator(world.add_layer("ground", CELL), named, **options)
            look(world)
            return world.info().seed, world.explain((0, 0)).data, list(world.chunks()), world.records()

    assert open_with(2**64 - 1, version=1) == (2**64 - 1, b"0,0 of %d" % (2**64 - 1), [], [])
    assert open_with(version=1)[0] == 2**64 - 1
    with pytest.raises(owstream.MismatchError, match=r"game.save.* seed 18446744073709551615, not 7"):
        open_with(7, version=1)
    with pytest.raises(owstream.MismatchError, match='version 1 of the generator of layer "ground", not 2'):
        open_with(version=2)
    open_with(version=2, upgrade=True)
    with pytest.raises(owstream.MismatchError, match=r"version 2 .* not 1"):
        open_with(version=1)


def test_a_snapshot_of_a_world_with_no_save_has_its_seed(tmp_path):
    with World(seed=9) as world:
        world.add_generator(world.add_layer("ground", CELL), named)
        look(world)
        assert world.stats().commits == 0
        world.snapshot(tmp_path / "slot")
    with World(snapshot=tmp_path / "slot") as world:
        assert world.info().seed == 9


def test_a_tour_writes_nothing_more(save):
    def tour():
        with World(save=save, seed=3) as world:
            world.add_generator(world.add_layer("ground", CELL), named)
            look(world)
            world.flush()
            return world.stats().commits

    assert (tour(), tour()) == (1, 0)


def add_flocks(world, runs, **options):
    def flock(scope, key, seed):
        runs[key] += 1
        birds = [Entity((key.x * 10 + n, key.y * 10 + 1), "bird", bytes([n])) for n in range(1, 4)]
        scope.spawn_entities(key.layer, birds if key.y == 0 else [])

    world.add_generator(world.add_entity_layer("birds", CELL), flock, **options)


@pytest.mark.parametrize("keep", [False, True])
def test_generated_entities_have_stable_ids_and_stay_as_play_left_them(save, keep, clock):
    runs = Counter()
    with bare(save=save, seed=1, clock=clock) as world:
        add_flocks(world, runs, keep=keep)
        observer = look(world)
        birds = sorted(world.entities, key=lambda bird: bird.position)
        assert len({bird.id for bird in birds}) == 9
        assert {bird.id >> 62 for bird in birds} == {2}
        world.entities.destroy([birds[0].id])
        world.entities.move([birds[1].id], [(15, 15, 0)])
        world.entities.edit([dataclasses.replace(birds[2], data=b"tame")])
        world.entities.spawn("birds", [Entity((3, 3), "kite")])
        world.update()
        expected = {bird.id: bird for bird in world.entities}
        for flushes in (False, True):
            if flushes:
                world.flush()
            forget_everything(world, observer)
            assert {bird.id: bird for bird in world.entities} == expected
    with bare(save=save, clock=clock) as world:
        add_flocks(world, runs, keep=keep)
        look(world)
        assert {bird.id: bird for bird in world.entities} == expected
    assert runs[Key(0, 0)] == runs[Key(0, 1)] == (1 if keep else 4)

    with bare(seed=2) as world:
        world.add_layer("an earlier layer", CELL)
        add_flocks(world, runs)
        look(world)
        assert not {bird.id for bird in world.entities} & {bird.id for bird in birds}
    with bare(seed=1) as world:
        world.add_layer("an earlier layer", CELL)
        add_flocks(world, runs)
        look(world)
        assert {bird.id for bird in world.entities} == {bird.id for bird in birds}


@pytest.mark.parametrize("keep", [False, True])
def test_only_edits_are_saved_unless_the_layer_is_kept(save, keep, clock):
    runs = Counter()

    def hills(scope, key, seed):
        runs[key] += 1
        if key.y == 0:
            scope.tiles("hills").fill((key.x * 10, 0), np.full((10, 10), 7 + key.x))

    for first in (True, False):
        with bare(save=save, clock=clock) as world:
            world.add_generator(world.add_tile_layer("hills", (1, 1), (10, 10)), hills, keep=keep)
            observer = look(world)
            if first:
                world.tiles("hills")[3, 0] = 99
                forget_everything(world, observer)
            assert world.tiles("hills").copy((-1, 0), (12, 1)).tolist() == [[6, 7, 7, 7, 99, *[7] * 6, 8]]
            assert {entry.key.x for entry in world.chunks()} == ({-1, 0, 1} if keep else {0})
    assert runs[Key(1, 0)] == runs[Key(1, 1)] == (1 if keep else 3)


def test_each_level_of_detail_is_generated_by_itself():
    with World() as world:
        world.add_generator(world.add_layer("ground", CELL, lod_count=2), lambda scope, key, seed: bytes([key.lod]))
        world.add_observer((5, 5), 4, lod_count=2).wait()
        while world.explain(Key(0, 0, lod=1)).data is None:
            world.update()
        assert [world.explain(Key(0, 0, lod=lod)).data for lod in (0, 1)] == [b"\0", b"\1"]


def test_a_scope_is_dead_once_its_generator_has_returned():
    kept = []
    with World() as world:
        world.add_generator(world.add_layer("ground", CELL), lambda scope, key, seed: kept.append(scope))
        look(world)
        with pytest.raises(owstream.ClosedError):
            kept[0].read((0, 0))
