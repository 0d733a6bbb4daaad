"""What a save holds in layers and spaces that no pack has."""

import pytest
from cli import json_lines, owstream

binding = pytest.importorskip("owstream")

# Just below zero, an offset from the cell's lowest corner would round.
POSITIONS = [(-0.1, -1e-20, 0.3), (-64.1, 63.9, 0), (1e9 + 0.1, -0.7, 0), (-0.1, 1e-300, 0)]


@pytest.fixture(autouse=True)
def played():
    with binding.PackWriter("map.ows") as pack:
        pack.add_layer("ground", (64, 64))
        pack.add_chunk((0, 0), b"grass")
    with binding.World("map.ows", save="game.save") as world:
        world.add_tile_layer("walls", (16, 16), (4, 4))
        world.add_entity_layer("things", (64, 64))
        notes = world.add_layer("notes", (8, 8))
        cave = world.add_space("cave")
        world.add_observer((0, 0), 100).wait()
        world.tiles("walls").set({(2, -3): 11})
        world.entities.spawn("things", [binding.Entity(position, "crate") for position in POSITIONS])
        world.write(binding.Key(1, 2, 0, notes, cave), b"abc")


def test_dump_and_verify_show_them():
    rows = json_lines(owstream("dump", "map.ows", "--save", "game.save").stdout)
    of = lambda layer: [row for row in rows if row["layer"] == layer]  # noqa: E731
    assert [(row["x"], row["y"], row["id"]) for row in of("walls")] == [(2, -3, 11)]
    assert [(row["space"], row["cell"], row["size"]) for row in of("notes")] == [("cave", [1, 2, 0], 3)]
    assert sorted(tuple(row["position"]) for row in of("things")) == sorted(POSITIONS)
    assert ": 4 chunks checked" in owstream("verify", "map.ows", "--save", "game.save").stdout


def test_a_game_sees_them_only_if_it_asks():
    with binding.World("map.ows", save="game.save") as world:
        with pytest.raises(binding.AbsentError):
            world.tiles("walls")
        world.add_saved_layers()
        assert world.add_tile_layer("walls", (16, 16), (4, 4)) == 1


@pytest.mark.parametrize(
    ("add", "cause"),
    [
        (lambda world: world.add_tile_layer("walls", (8, 8), (8, 8)), "another grid"),
        (lambda world: world.add_layer("walls", (64, 64)), "has it as plain chunks"),
        (lambda world: world.add_entity_layer("walls", (64, 64)), 'has it as "owstream.entities"'),
        (lambda world: world.add_tile_layer("things", (2, 2)), 'saved as "owstream.entities"'),
        (lambda world: world.add_entity_layer("notes", (8, 8)), "saved as plain chunks"),
    ],
)
def test_another_grid_or_kind_is_refused(add, cause):
    with binding.World("map.ows", save="game.save") as world:
        with pytest.raises(binding.MismatchError, match=f"game.save.*{cause}"):
            add(world)
        assert world.add_tile_layer("walls", (16, 16), (4, 4)) == 1


def test_a_pack_may_take_over_such_a_layer_with_the_same_grid():
    for name, tile_size, chunk_tiles in [("same.ows", (16, 16), (4, 4)), ("other.ows", (8, 8), (8, 8))]:
        with binding.PackWriter(name) as pack:
            pack.add_tile_layer("walls", tile_size, chunk_tiles)
    assert '"id":11' in owstream("dump", "same.ows", "--save", "game.save").stdout
    with pytest.raises(binding.MismatchError, match="another grid"):
        binding.World("other.ows", save="game.save")


def test_packed_positions_are_exact_too():
    with binding.PackWriter("things.ows") as pack:
        pack.add_entity_layer("things", (64, 64))
        pack.add_entities((-1, -1), [binding.Entity(POSITIONS[0], "crate", id=1)])
    assert tuple(json_lines(owstream("dump", "things.ows").stdout)[0]["position"]) == POSITIONS[0]
