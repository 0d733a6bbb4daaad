"""Layers that are off, preloaded or on for the whole world."""

import math
import random

import pytest
from stage import DELIVERIES, EXACT, HURRIED, Stage, grid, wander
from worlds import CELL, window

import owstream
from owstream import ASSET_LAYER, Entity, EventKind, LayerState, PackWriter, World

ON, PRELOADED, OFF = LayerState.ON, LayerState.PRELOADED, LayerState.OFF
FIRST = {"intact": ON, "villagers": ON, "burnt": OFF, "looters": OFF, "fair": PRELOADED, "far ruins": OFF}
BURN = {"intact": OFF, "villagers": OFF, "burnt": ON, "looters": ON}
REBUILD = {"intact": ON, "villagers": ON, "burnt": OFF, "looters": OFF}
NAMES = list(FIRST)
NEAR = window((5, 5), 12)


@pytest.fixture(scope="module")
def hamlet(tmp_path_factory):
    path, id = tmp_path_factory.mktemp("worlds") / "hamlet.ows", 0
    with PackWriter(path) as pack:
        for name, state in FIRST.items():
            if name not in ("villagers", "looters"):
                for key in grid(10, pack.add_layer(name, (CELL, CELL), state=state)):
                    pack.add_chunk(key, name.encode(), costs={"video": 10})
                continue
            pack.add_asset(name, b"mesh")
            for key in grid(10, pack.add_entity_layer(name, (CELL, CELL), state=state)):
                id += 1
                pack.add_entities(key, [Entity((key.x * CELL + 5, key.y * CELL + 5), assets=[name], id=id)])
    return path


def by_layer(keys):
    found = {}
    for key in keys:
        if not key.is_asset:
            found.setdefault(NAMES[key.layer], set()).add(key._replace(layer=0))
    return found


def on_screen(world):
    return by_layer([*world.shown, *(entity.cell for entity in world.active.values())])


def near(*names):
    return dict.fromkeys(names, NEAR)


def states(world):
    return {layer.name: layer.state for layer in world.layers()}


def give_rules(world):
    for layer in ("intact", "burnt", "fair", ASSET_LAYER):
        world.set_rules(layer, uploads=True)


def test_a_new_game_starts_in_the_packs_states(hamlet):
    with Stage(hamlet) as world:
        assert states(world) == FIRST
        world.set_rules("intact")
        player = world.add_observer((5, 5), 12)
        world.rest()
        assert by_layer(world.resident) == near("intact", "villagers", "fair")
        assert on_screen(world) == near("intact", "villagers")
        assert player.info().required_cells == 2 * len(NEAR)


@pytest.mark.parametrize("delivery", DELIVERIES + HURRIED)
def test_a_switch_is_one_update(hamlet, delivery):
    generator, sides = random.Random(1), [near("intact", "villagers"), near("burnt", "looters")]

    def check():
        switches = len(world.heard(EventKind.SWITCHED))
        assert on_screen(world) == sides[world.layer("burnt").state == ON]
        assert switches < len(tickets) or on_screen(world) == sides[switches % 2]
        assert player.ready

    with Stage(hamlet, delivery, **EXACT) as world:
        give_rules(world)
        player, tickets = world.add_observer((5, 5), 12), []
        world.rest()
        world.check, world.upload_frames = check, lambda _: generator.randrange(9)
        for change in (BURN, REBUILD, BURN):
            tickets.append(world.switch_layers(change))
            world.rest(12)
            assert [event.handle for event in world.heard(EventKind.SWITCHED)] == tickets
            assert states(world) == FIRST | change
        assert by_layer(world.resident) == near("burnt", "looters", "fair")


@pytest.mark.parametrize("last", ["a chunk", "an asset"])
def test_a_switch_waits_for_uploads(hamlet, last):
    with Stage(hamlet) as world:
        give_rules(world)
        world.add_observer((5, 5), 12)
        world.rest()
        held = world.key(1, 1, layer="burnt") if last == "a chunk" else world.asset("looters").key
        world.upload_frames = lambda key: math.inf if key == held else 1
        world.switch_layers(BURN)
        world.rest()
        assert on_screen(world) == near("intact", "villagers") and states(world) == FIRST
        world.finish_uploads()
        world.play(2)
        # After so slow an upload, the cells round the window are delivered early.
        seen = {name: keys & NEAR for name, keys in on_screen(world).items()}
        assert seen == near("burnt", "looters") and world.heard(EventKind.SWITCHED)


def test_a_moving_observer_neither_puts_a_switch_off_nor_sees_both_sides(hamlet):
    generator = random.Random(2)

    def check():
        assert set(on_screen(world)) <= (
            {"burnt", "looters"} if world.heard(EventKind.SWITCHED) else {"intact", "villagers"}
        )

    with Stage(hamlet, latency_s=0.05) as world:
        give_rules(world)
        world.check, world.upload_frames = check, lambda _: 10
        player = world.add_observer((0, 0), 25)
        world.switch_layers(BURN)
        for at in wander(generator, 120, 70, 6):
            player.move(*at)
            world.play()
        assert world.heard(EventKind.SWITCHED)


def test_a_preloaded_layer_comes_on_with_no_read_and_keeps_its_chunks_when_it_goes_back(hamlet):
    with Stage(hamlet, latency_s=0.1, **EXACT) as world:
        give_rules(world)
        world.add_observer((5, 5), 12)
        world.switch_layers({"looters": PRELOADED})
        world.rest()
        assert on_screen(world) == near("intact", "villagers")
        reads, resident = world.stats().reads, set(world.resident)
        for state, names in [(ON, ["fair", "looters"]), (PRELOADED, [])]:
            world.switch_layers({"fair": state, "looters": state})
            world.play(2)
            assert on_screen(world) == near("intact", "villagers", *names)
        world.rest()
        assert (world.stats().reads, world.resident) == (reads, resident)


def test_a_switch_joins_one_that_is_under_way(hamlet):
    with Stage(hamlet, latency_s=0.1, **EXACT) as world:
        give_rules(world)
        world.add_observer((5, 5), 12)
        world.rest()
        first = world.switch_layers(BURN)
        world.play()
        second = world.switch_layers({"looters": OFF, "villagers": ON, "fair": ON})
        sides = [near("intact", "villagers"), near("burnt", "villagers", "fair")]
        world.check = lambda: sides.index(on_screen(world))
        world.rest()
        assert [event.handle for event in world.heard(EventKind.SWITCHED)] == [first, second]
        assert on_screen(world) == sides[1]


def test_a_wait_covers_a_switch(hamlet, clock):
    with World(hamlet, clock=clock) as world:
        player = world.add_observer((5, 5), 12)
        player.wait()
        ticket = world.switch_layers(BURN)
        events = player.wait()
        assert [event.handle for event in events if event.kind == EventKind.SWITCHED] == [ticket]
        assert by_layer(event.key for event in events if event.kind == EventKind.SHOW)["burnt"] == NEAR


def test_states_are_saved_and_a_snapshot_has_those_of_its_frame(hamlet, save, tmp_path):
    with Stage(hamlet, save=save) as world:
        world.snapshot(tmp_path / "before.save")
        world.switch_layers(BURN | {"fair": OFF})  # The world closes before it is through.
    with Stage(hamlet, save=save) as world:
        assert states(world) == FIRST | BURN | {"fair": OFF}
        world.add_observer((5, 5), 12)
        world.rest()
        assert by_layer(world.resident) == on_screen(world) == near("burnt", "looters")
    with World(hamlet, save=save, snapshot=tmp_path / "before.save") as world:
        assert states(world) == FIRST


def test_a_read_only_world_switches_for_itself_alone(hamlet, save):
    World(hamlet, save=save).close()
    with Stage(hamlet, save=save, read_only=True) as world:
        world.switch_layers(BURN)
        world.rest()
        assert states(world) == FIRST | BURN
    with World(hamlet, save=save) as world:
        assert states(world) == FIRST


def test_a_layer_that_the_game_adds_has_a_saved_state_too(save):
    with World(save=save) as world:
        world.add_entity_layer("ghosts", (CELL, CELL))
        world.entities.spawn("ghosts", [Entity((5, 5))])
        world.switch_layers({"ghosts": OFF})
    with Stage(save=save) as world:
        world.add_entity_layer("ghosts", (CELL, CELL))
        world.add_observer((5, 5), 12)
        world.rest()
        assert not world.active
        world.switch_layers({"ghosts": ON})
        world.rest()
        assert len(world.active) == 1


def test_a_switch_ends_even_if_both_sides_do_not_fit(hamlet):
    with Stage(hamlet, **EXACT) as world:
        world.set_pool("video", 10 * len(NEAR) + 20)
        player = world.add_observer((5, 5), 12, layers={"fair": None})
        world.rest()
        world.switch_layers(BURN)
        world.rest()
        assert player.ready and on_screen(world) == near("burnt", "looters")


def test_a_proxy_shares_the_state_of_its_layers(hamlet):
    with Stage(hamlet) as world:
        world.set_rules("far ruins", stands_for=["burnt"])
        with pytest.raises(owstream.ArgumentError, match="same state"):
            world.switch_layers({"burnt": ON, "far ruins": OFF})
        world.add_observer((5, 5), 12, layers={"far ruins": 30})
        world.switch_layers(BURN)
        world.rest()
        assert on_screen(world) == near("burnt", "looters") | {"far ruins": window((5, 5), 30) - NEAR}


def test_refusals(hamlet, save, tmp_path):
    with World(hamlet, save=save) as world:
        with pytest.raises(owstream.ArgumentError, match="state must be"):
            world.switch_layers({"burnt": ON, "intact": 3})
        with pytest.raises(owstream.AbsentError):
            world.switch_layers({"flooded": ON})
        world.add_observer((5, 5), 12).wait()
        assert states(world) == FIRST
    with PackWriter(tmp_path / "world.ows") as pack, pytest.raises(owstream.ArgumentError):
        pack.add_layer("ground", (CELL, CELL), state=3)
