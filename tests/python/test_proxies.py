"""Coarse layers that stand for fine ones in the distance."""

import math
import random

import pytest
from stage import DELIVERIES, EXACT, HURRIED, Stage, endless, grid, wander, within

import owstream
from owstream import ASSET_LAYER, Entity, EventKind, Key, PackWriter, World

CELLS = {"houses": 10, "roads": 20, "people": 10, "blocks": 40, "crowds": 40, "districts": 80}
RADII = {"houses": 12, "roads": 12, "people": 12, "blocks": 50, "crowds": 50, "districts": 120}
NUMBERS = {name: number for number, name in enumerate(CELLS)}
NAMES = list(CELLS)
# Each leads from a proxy to the layers that it stands for.
SETUPS = {
    "chunks": {"blocks": ["houses"]},
    "entities": {"blocks": ["people"]},
    "entities for entities": {"crowds": ["people"]},
    "the same size": {"houses": ["people"]},
    "several": {"blocks": ["houses", "roads", "people"]},
    "a chain": {"blocks": ["houses", "people"], "districts": ["blocks", "roads"]},
}


def exists(key):
    """Fine layers have gaps."""
    return CELLS[NAMES[key.layer]] > 20 or (key.x * 7 + key.y * 3) % 5 != 0


ALL = {name: [key for key in grid(160 // side, NUMBERS[name]) if exists(key)] for name, side in CELLS.items()}


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    path, id = tmp_path_factory.mktemp("worlds") / "city.ows", 0
    with PackWriter(path) as pack:
        for number in range(8):
            pack.add_asset(f"coat {number}", b"cloth")
        for name, side in CELLS.items():
            has_entities = name in ("people", "crowds")
            (pack.add_entity_layer if has_entities else pack.add_layer)(name, (side, side))
            for key in ALL[name]:
                id += 2
                at, coats = (key.x * side + 5, key.y * side + 5), [f"coat {key.x % 8}"]
                if has_entities:
                    pack.add_entities(key, [Entity(at, assets=coats, id=id), Entity(at, id=id + 1)])
                else:
                    pack.add_chunk(key, b"stone")
    return path


class Swaps:
    """Works out what must be on screen from what is usable, cell by cell."""

    def __init__(self, world, setup):
        self.world, self.under, self.above = world, {}, {}
        self.names = {*setup, *(name for fine in setup.values() for name in fine)}
        for proxy, fine in setup.items():
            for name in fine:
                times = CELLS[proxy] // CELLS[name]
                for key in ALL[name]:
                    self.above[key] = Key(key.x // times, key.y // times, layer=NUMBERS[proxy])
                    self.under.setdefault(self.above[key], set()).add(key)
        for name in sorted(self.names):
            world.set_rules(name, stands_for=setup.get(name, []), uploads=name not in ("people", "crowds"))
        world.set_rules(ASSET_LAYER, uploads=True)
        self.last = set()

    def on_screen(self):
        cells = [entity.cell for entity in self.world.active.values()]
        assert len(cells) == 2 * len(set(cells))
        return self.world.shown | set(cells)

    def chain(self, key):
        while key := self.above.get(key):
            yield key

    def expected(self):
        usable = {key for key in self.world.usable if not key.is_asset}
        standing = {key for key in usable if not self.under.get(key, {None}) <= usable}
        return {key for key in standing if not standing.intersection(self.chain(key))}

    def check(self):
        """Never both sides, and where something was on screen and is still usable, never neither."""
        now, usable = self.on_screen(), self.world.usable
        assert not any(now.intersection(self.chain(key)) for key in now)

        def is_drawn(key):
            fine = self.under.get(key)
            return key in now or bool(fine and all(map(is_drawn, fine)))

        for key in self.last - now:
            if key in usable or usable.intersection(self.chain(key)):
                assert is_drawn(key) or now.intersection(self.chain(key)), key
        self.last = now


@pytest.mark.parametrize("delivery", DELIVERIES + HURRIED)
@pytest.mark.parametrize("setup", SETUPS)
def test_each_swap_has_exactly_one_side_after_every_update(city, setup, delivery):
    generator = random.Random(setup)
    with Stage(city, delivery, **EXACT) as world:
        swaps = Swaps(world, SETUPS[setup])
        world.check, world.upload_frames = swaps.check, lambda _: generator.randrange(5)
        layers = {name: 50 if name in SETUPS[setup] and name != "districts" else RADII[name] for name in swaps.names}
        player = world.add_observer((0, 0), 1, layers=layers, listed_only=True)
        for step, at in enumerate(wander(generator, 60, 100, 12)):
            player.move(*at)
            world.play(8 if delivery in HURRIED else 2)
            if step % 20 == 19:
                world.rest(8)
                assert player.ready and swaps.on_screen() == swaps.expected()
                for name in swaps.names - set(SETUPS[setup]):
                    assert within(at, RADII[name], ALL[name], [CELLS[name]] * 2) <= swaps.on_screen()


def test_a_proxy_stands_until_the_last_fine_chunk_is_usable(city):
    with Stage(city, **EXACT) as world:
        swaps, block = Swaps(world, SETUPS["chunks"]), Key(0, 0, layer=NUMBERS["blocks"])
        world.upload_frames = lambda key: 1 if key == block else math.inf
        world.add_observer((20, 20), 1, layers={"houses": 1, "blocks": 1}, listed_only=True)
        world.rest()
        for key in sorted(swaps.under[block]):
            assert world.shown == {block}
            world.finish_uploads([key])
            world.play()
        assert world.shown == swaps.under[block]


def test_a_proxy_gives_way_when_a_layer_was_found_empty_before_any_window_held_it():
    with Stage(**EXACT) as world:
        endless(world, "houses", (10, 10))
        world.add_layer("roads", (10, 10))
        block = Key(0, 0, layer=endless(world, "blocks", (40, 40)))
        world.set_rules("blocks", stands_for=["houses", "roads"])
        world.add_observer((20, 20), 1, layers={"houses": 1, "blocks": 1}, listed_only=True)
        world.rest()
        assert world.shown == {block}
        # The cells of the next block are in the same brick.
        driver = world.add_observer((60, 20), 1, layers={"roads": 1}, listed_only=True)
        world.rest()
        driver.move(20, 20)
        world.rest()
        assert world.shown == {Key(x, y) for x in range(4) for y in range(4)}


@pytest.mark.parametrize("coarse", [Key(0, 0, layer=1), Key(0, 0, lod=1)], ids=["proxy", "level"])
def test_a_coarse_chunk_gives_way_when_the_last_fine_one_is_deleted_during_its_upload(coarse):
    with Stage(**EXACT) as world:
        endless(world, "houses", (10, 10), lod_count=1 + coarse.lod)
        world.set_rules("houses", uploads=True)
        if coarse.layer:
            endless(world, "blocks", (20, 20))
            world.set_rules("blocks", stands_for=["houses"])
        world.upload_frames = lambda key: math.inf if key == Key(1, 1) else 1
        world.add_observer((10, 10), 1, lod_count=1 + coarse.lod)
        world.rest()
        assert world.shown == {coarse}
        world.delete(Key(1, 1))
        world.rest()
        assert world.shown == {Key(0, 0), Key(1, 0), Key(0, 1)}


@pytest.mark.parametrize("setup", ["chunks", "entities"])
def test_the_fine_side_stays_until_its_proxy_is_usable(city, setup):
    with Stage(city, **EXACT) as world:
        swaps, block = Swaps(world, SETUPS[setup]), Key(0, 0, layer=NUMBERS["blocks"])
        world.upload_frames = lambda key: math.inf if key == block else 1
        player = world.add_observer((20, 20), 1, layers={name: RADII[name] for name in swaps.names}, listed_only=True)
        world.rest()
        player.move(75, 20)
        world.rest()
        assert swaps.under[block] <= swaps.on_screen()
        world.finish_uploads([block])
        world.rest()
        assert block in world.shown and not swaps.under[block] & world.resident


def test_an_entity_that_walks_under_a_proxy_disappears_and_one_spawned_there_waits(city):
    with Stage(city, **EXACT) as world:
        Swaps(world, SETUPS["entities"])
        player = world.add_observer((20, 20), 1, layers={"people": 12, "blocks": 50}, listed_only=True)
        world.rest()
        walker = min(world.active)
        world.entities.move([walker], [(55, 20)])
        (spawned,) = world.entities.spawn("people", [Entity((55, 25))])
        world.rest()
        assert not {walker, spawned} & set(world.active)
        player.move(60, 20)
        world.rest()
        assert {walker, spawned} <= set(world.active)


def test_a_short_budget_leaves_the_proxy_on_screen():
    with Stage(budget_bytes=1 << 20, write_headroom_bytes=1, **EXACT) as world:
        world.add_layer("houses", (10, 10), lambda _: bytes(40_000), max_chunk_bytes=40_000)
        blocks = endless(world, "blocks", (40, 40))
        world.set_rules("blocks", stands_for=["houses"])
        world.add_observer((20, 20), 30, required_radius=0)
        world.rest()
        wanted = within((20, 20), 30, grid(3, blocks), (40, 40))
        houses = {Key(x, y) for x in range(4) for y in range(4)}
        assert world.shown == wanted - {Key(0, 0, layer=blocks)} | houses
        assert not world.heard(EventKind.OVER_BUDGET)


@pytest.mark.parametrize(
    ("proxy", "fine", "cause"),
    [
        ("houses", ["roads"], "1, 2, 4, 8 or 16 times"),
        ("odd", ["houses"], "1, 2, 4, 8 or 16 times"),
        ("huge", ["houses"], "1, 2, 4, 8 or 16 times"),
        ("solid", ["houses"], "1, 2, 4, 8 or 16 times"),
        ("houses", ["houses"], "itself"),
        ("blocks", ["crowds"], "itself"),
        ("districts", ["houses", "blocks"], "a proxy already"),
        ("hills", ["houses"], "levels"),
        ("districts", ["hills"], "levels"),
        ("districts", [99], "layer"),
        (ASSET_LAYER, ["houses"], "for a layer"),
        ("districts", "houses", "must be a list"),
    ],
)
def test_refusals(city, proxy, fine, cause):
    with World(city) as world:
        for name, size in {"odd": (30, 30), "huge": (320, 320), "solid": (20, 20, 20)}.items():
            world.add_layer(name, size)
        endless(world, "hills", (20, 20), lod_count=2)
        world.set_rules("crowds", stands_for=["blocks"])
        with pytest.raises(owstream.ArgumentError, match=cause):
            world.set_rules(proxy, stands_for=fine)
        world.set_rules("districts", stands_for=["houses"])
