"""Tile layers in info, verify, dump and generate."""

import pytest
from cli import as_json, json_lines, owstream

binding = pytest.importorskip("owstream")


@pytest.fixture
def small_map():
    with binding.PackWriter("map.ows") as pack:
        pack.add_tile_layer("ground", (16, 8), (4, 2), metadata=b"not JSON")
        pack.add_tile_layer("walls", (16, 8), metadata=b'{"kind": "intgrid"}')
        pack.add_tiles("ground", [[0, -1, 7]], corner=(-1, -3), stacks={(1, -3): binding.Tile(9, 2, 5, (1, -2, 3))})
        pack.add_tiles("walls", [[3]])


def dumped(*options, status=0):
    return json_lines(owstream("dump", "map.ows", *options, status=status).stdout)


def test_dump_gives_each_tile_of_each_stack(small_map):
    plain = {"type": "tile", "layer": "ground", "space": "main", "y": -3, "z": 0}
    plain |= {"depth": 0, "flags": 0, "flips": 0, "offset": [0, 0, 0]}
    assert sorted(dumped(), key=lambda row: row["id"]) == [
        plain | {"x": -1, "id": 0},
        plain | {"type": "intgrid", "layer": "walls", "x": 0, "y": 0, "id": 3, "value": 3},
        plain | {"x": 1, "id": 7},
        plain | {"x": 1, "id": 9, "depth": 1, "flags": 2, "flips": 5, "offset": [1, -2, 3]},
    ]


def test_dump_shows_saved_tiles(small_map):
    with binding.World("map.ows", save="game.save") as world:
        world.add_observer((0, 0), 100).wait()
        world.tiles("ground").set({(1, -3): None, (2, 2): 11})
    assert sorted(row["id"] for row in dumped("--layer", "ground", "--save", "game.save")) == [0, 11]


def test_info_gives_the_grid(small_map):
    ground = as_json("info", "map.ows")["layers"][0]
    assert (ground["format"], ground["cell_size"]) == ("owstream.tiles", [64, 16, 0])
    assert (ground["tile_size"], ground["chunk_tiles"]) == ([16, 8, 0], [4, 2, 1])
    assert "16,8,0, with 4 x 2 x 1 in a cell" in owstream("info", "map.ows").stdout


def test_verify_and_dump_name_a_chunk_that_does_not_hold_tiles(small_map):
    assert "is sound" in owstream("verify", "map.ows").stdout
    with binding.PackWriter("patch.ows") as pack:
        pack.add_layer("ground", (64, 16))
        pack.add_chunk((0, -2), b"not tiles")
    assert '(0, -2, 0) of layer "ground"' in owstream("verify", "map.ows", "--patch", "patch.ows", status=1).stdout
    assert sorted(row["id"] for row in dumped("--patch", "patch.ows", status=1)) == [0, 3]


def test_generated_voxels_have_sky_strata_and_caves():
    report = owstream("generate", "voxels", "-o", "a.ows", "--cells", "1x1x8").stdout
    with binding.World("a.ows") as world:
        world.add_observer((16, 16, 128), 128).wait()
        ids = world.tiles("voxels").copy((0, 0, 0), (32, 32, 256))
    bottom, top, air = ids[:32], ids[-32:], binding.TILE_EMPTY
    assert 0 < (bottom == air).mean() < 0.5 < (top == air).mean()
    assert len(set(bottom.flat)) > 5
    assert f"{(ids != air).sum():,} tiles" in report
