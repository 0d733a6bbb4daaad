"""Budgets by name for the game's own memory."""

import random

import pytest
from stage import DELIVERIES, EXACT, Stage, grid, wander, within
from worlds import CELL, window

import owstream
from owstream import ASSET_LAYER, ChunkState, Entity, EventKind, Key, PackWriter, Pool, Readiness, World

GROUND, COLLISION, PROPS, SOUND, THINGS = range(5)
SIZE = (CELL, CELL)


def needs(owner):
    """A prop's mesh costs nothing itself, and its texture does."""
    if isinstance(owner, str):
        return [owner.replace("mesh", "texture")] if owner.startswith("mesh") else []
    return [f"mesh {owner.x} {owner.y}"] if owner.layer == PROPS else []


def costs(owner):
    if isinstance(owner, str):
        return {"video": 100} if owner.startswith("texture") else {}
    return {GROUND: {"video": 100}, SOUND: {"audio": 10 + owner.x % 5}}.get(owner.layer, {})


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    path = tmp_path_factory.mktemp("worlds") / "city.ows"
    with PackWriter(path) as pack:
        for name in ("ground", "collision", "props", "sound"):
            for key in grid(10, pack.add_layer(name, SIZE)):
                pack.add_chunk(key, bytes(50), assets=needs(key), costs=costs(key))
        for number, key in enumerate(grid(10, pack.add_entity_layer("things", SIZE)), 1):
            mesh, texture = (f"{kind} {key.x} {key.y}" for kind in ("mesh", "texture"))
            pack.add_asset(texture, b"pixels", costs=costs(texture))
            pack.add_asset(mesh, b"triangles", assets=[texture])
            pack.add_entities(key, [Entity((key.x * CELL + 5, key.y * CELL + 5), assets=[mesh], id=number)])
    return path


def held(world, pool):
    """By the game's own count."""
    return sum(costs(owner).get(pool, 0) for owner in [*world.assets, *world.resident])


def cells(world, layer):
    return {key._replace(layer=0) for key in world.resident if key.layer == layer}


def observe(world, radius, *layers, **options):
    windows = dict.fromkeys(layers, owstream.LayerWindow())
    return world.add_observer((5, 5), radius, layers=windows, listed_only=True, **options)


def test_a_pack_names_pools_and_states_costs(city):
    with Stage(city) as world:
        assert sorted((pool.name, pool.budget_bytes) for pool in world.pools()) == [("audio", None), ("video", None)]
        video = world.set_pool("video", 5000)
        assert (world.set_pool("physics", 1), world.info().pool_count) == (2, 3)
        observe(world, 1, "ground", "props")
        world.rest()
        assert world.pool("video") == world.pool(video) == Pool(video, "video", 5000, 200, 200, 200)
        for key in (Key(0, 0), world.assets["texture 0 0"]):
            assert world.explain(key).pool_bytes[video] == sum(world.explain(key).pool_bytes) == 100


@pytest.mark.parametrize("delivery", DELIVERIES)
@pytest.mark.parametrize("seed", range(6))
def test_a_pool_is_never_over_its_cap(city, delivery, seed):
    generator = random.Random(seed)
    caps = {"video": generator.choice([800, 1500, 3000]), "audio": generator.choice([60, 200])}

    def hear(event):
        Stage.hear(world, event)
        assert all(held(world, pool) <= cap for pool, cap in caps.items())

    with Stage(city, delivery, latency_s=0.03 * (seed % 2)) as world:
        world.needs, world.hear = needs, hear
        for pool, cap in caps.items():
            world.set_pool(pool, cap)
        if seed % 3 == 0:
            world.set_rules("ground", uploads=True)
            world.set_rules(ASSET_LAYER, uploads=True)
        player = world.add_observer((0, 0), 25, required_radius=4)
        for at in wander(generator, 100, 60, 3):
            player.move(*at)
            world.play(2)
        player.teleport(5, 5)
        world.rest(150)
        assert player.ready and not world.heard(EventKind.OVER_BUDGET)
        for pool, cap in caps.items():
            assert held(world, pool) <= world.pool(pool).used_bytes <= world.pool(pool).peak_bytes <= cap
        player.remove()
        world.rest(150)
        assert [pool.used_bytes for pool in world.pools()] == [0, 0]


@pytest.mark.parametrize("layer", ["ground", "props", "things"])
def test_a_short_pool_keeps_the_nearest_rests_and_recovers(city, layer):
    with Stage(city, **EXACT) as world:
        world.needs, number = needs, world.layer(layer).number
        world.set_pool("video", 950)
        player = observe(world, 40, layer, "collision", "sound", required_radius=4)
        world.rest()
        assert player.ready and cells(world, number) == window((5, 5), 12)
        assert cells(world, COLLISION) == cells(world, SOUND) == window((5, 5), 40)
        assert world.explain(Key(3, 0, layer=number)).state in (ChunkState.NO_ROOM, ChunkState.NEEDS_ASSETS)
        world.set_pool("video", 1 << 20)
        world.rest()
        assert cells(world, number) == window((5, 5), 40)


@pytest.mark.parametrize("layer", ["ground", "props", "things"])
def test_a_cut_takes_room_only_from_what_bears_on_the_pool(city, layer):
    with Stage(city, **EXACT) as world:
        number = world.layer(layer).number
        observe(world, 40, layer, "collision", "sound", required_radius=4)
        world.rest()
        world.set_pool("video", 950)
        world.rest()
        assert cells(world, number) == window((5, 5), 12)
        assert world.pool("video").used_bytes == held(world, "video") == 900
        assert {event.key.layer for event in world.heard(EventKind.EVICT)} == {number}


@pytest.mark.parametrize("layer", ["ground", "props", "things"])
def test_a_required_chunk_takes_the_room_of_far_ones(city, layer):
    with Stage(city) as world:
        world.set_pool("video", 950)
        observe(world, 40, layer, "collision", required_radius=4)
        world.rest()
        other = world.add_observer((-75, -75), 1, layers={layer: 1}, listed_only=True)
        world.rest()
        assert other.ready and held(world, "video") == 900
        assert {event.key.layer for event in world.heard(EventKind.EVICT)} == {world.layer(layer).number}


@pytest.mark.parametrize("layer", ["ground", "props", "things"])
@pytest.mark.parametrize("cap", [50, 450])
def test_required_chunks_that_cannot_fit_are_reported_and_hold_up_no_others(city, clock, layer, cap):
    with World(city, clock=clock) as world:
        world.set_pool("video", cap)
        player, guard = observe(world, 12, layer), observe(world, 40, "collision", "sound", priority=-50)
        with pytest.raises(owstream.BudgetError):
            player.wait(5)
        guard.wait(5)
        assert player.info().readiness == Readiness.CANNOT_FIT
        world.set_pool("video", 900)
        player.wait(5)


@pytest.mark.parametrize("layer", ["ground", "props"])
@pytest.mark.parametrize("cap", [50, 450])
def test_a_wait_that_cannot_fit_blames_the_pool(city, layer, cap):
    with Stage(city) as world:
        world.set_pool("video", cap)
        with pytest.raises(owstream.BudgetError, match="pool"):
            observe(world, 12, layer).wait(on_frame=world.on_frame)


def test_a_declared_cost_gets_its_room_and_is_reserved_when_the_chunk_comes_again(city):
    paid = set()

    def declare():
        paid.intersection_update(world.resident)
        for key in sorted(world.uploading, key=lambda key: world.explain(key).urgency):
            try:
                world.set_pool_cost(key, "physics", 100)
            except owstream.BudgetError:
                continue
            paid.add(key)
            world.finish_uploads([key])
        assert len(paid) <= 9

    with Stage(city, **EXACT) as world:
        world.set_pool("physics", 950)
        world.set_rules("collision", uploads=True)
        world.check, world.upload_frames = declare, lambda _: 10**9
        player = observe(world, 30, "collision", "ground", required_radius=4)
        for at in [(5, 5), (25, 5), (5, 5)]:
            player.teleport(*at)
            world.rest()
            assert player.ready and world.shown == within(at, 12, grid(10, COLLISION), SIZE)
            assert cells(world, GROUND) == window(at, 30)
        assert world.pool("physics").peak_bytes == 900


def test_refusals(city, tmp_path):
    with World(city) as world:
        observe(world, 1, "collision").wait()
        key = Key(0, 0, layer=COLLISION)
        for refused in (
            lambda: world.set_pool("video", 0),
            lambda: world.set_pool("video", -1),
            lambda: world.set_pool("", 1),
            lambda: world.pool(2),
            lambda: world.set_pool_cost(key, 2, 1),
            lambda: world.set_pool_cost(key, "video", 4 << 30),
            lambda: [world.set_pool(name, 1) for name in ("third", "fourth", "fifth")],
        ):
            with pytest.raises(owstream.ArgumentError):
                refused()
        with pytest.raises(owstream.AbsentError, match="set_pool"):
            world.pool("fifth")
        with pytest.raises(owstream.AbsentError):
            world.set_pool_cost((0, 0), "video", 1)
        assert world.info().pool_count == 4

    with PackWriter(tmp_path / "world.ows") as pack:
        pack.add_layer("ground", SIZE)
        for refused in ({"video": 4 << 30}, {"video": -1}, {"": 1}, dict.fromkeys("abcde", 1)):
            with pytest.raises(owstream.ArgumentError):
                pack.add_chunk((0, 0), b"", costs=refused)
