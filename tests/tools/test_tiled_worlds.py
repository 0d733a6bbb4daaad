"""Worlds of several maps from Tiled."""

import os
import random
import sys
from pathlib import Path

import pytest
from cli import as_json, command, refusal
from maps import SHEET, csv_layer, fields, imported, metadata, packed_gids, tmx, write
from project import run

# A process starts with its parent's peak, so the command is started from a small one.
PRINT_PEAK_KIB = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"


def world_of(*maps, **own):
    return write("all.world", {"maps": [{"fileName": name, "x": x, "y": y} for name, x, y in maps], **own})


def test_overlapping_maps_keep_every_tile_in_its_place_and_of_its_tileset():
    chance = random.Random(5)
    for name in "pqr":
        write(f"sets/{name}.tsx", f'<tileset name="{name}" tilewidth="16" tileheight="16"/>')
    maps, wanted = [], []
    for number in range(8):
        sets = chance.sample("pqr", 2)
        left, top, nudge = chance.randint(-99, 99), chance.randint(-99, 99), chance.randint(-3, 3)
        rows = [[chance.randrange(21) for _ in range(9)] for _ in range(7)]
        entries = [f'<tileset firstgid="{1 + 10 * i}" source="../sets/{name}.tsx"/>' for i, name in enumerate(sets)]
        maps.append((write(f"maps/{number}.tmx", tmx(*entries, csv_layer("a", rows, offsety=nudge))), left, top))
        for y, row in enumerate(rows):
            wanted += [
                (left + 16 * x, top + 16 * y + nudge, sets[(gid - 1) // 10], (gid - 1) % 10)
                for x, gid in enumerate(row)
                if gid
            ]
    world = imported(world_of(*maps), "--cell-size", 4, "--strict")
    about, layers = metadata()
    assert (len(about["tilesets"]), list(layers)) == (3, ["a"])

    def as_drawn(tile):
        tileset = max((t for t in about["tilesets"] if t["firstgid"] <= tile["id"]), key=lambda t: t["firstgid"])
        x, y = 16 * tile["x"] + tile["offset"][0], 16 * tile["y"] + tile["offset"][1] + layers["a"]["offsety"]
        return x, y, tileset["name"], tile["id"] - tileset["firstgid"]

    assert sorted(map(as_drawn, world.tiles)) == sorted(wanted)
    assert max(tile["depth"] for tile in world.tiles) > 0


def test_layers_are_joined_by_name_and_grid_in_an_order_that_suits_every_map():
    maps = [
        (write(f"{names}.tmx", tmx(SHEET, *(csv_layer(name, [[1]]) for name in names), tilewidth=width)), 0, 0)
        for names, width in [("ad", 16), ("acd", 16), ("abd", 16), ("bc", 16), ("d", 8)]
    ]
    imported(world_of(*maps))
    about, layers = metadata()
    assert (list(layers), len(about["tilesets"])) == (["a", "b", "c", "d", "d#2"], 1)


@pytest.mark.parametrize(
    ("grid", "origin", "tile", "position"),
    [
        # The picture starts a map's height in half tiles to the left of the grid's top corner.
        ({"orientation": "isometric", "tilewidth": 32}, (32, 0), (2, -2, [0, 0, 0]), [32, -32, 0]),
        ({"orientation": "isometric", "tilewidth": 32}, (-32, 18), (1, 1, [0, 2, 0]), [18, 18, 0]),
        # An odd number of rows would stagger the wrong ones.
        ({"orientation": "staggered"}, (16, 24), (1, 2, [0, 8, 0]), [16, 24, 0]),
        (
            {"orientation": "hexagonal", "staggeraxis": "x", "hexsidelength": 8},
            (-24, 0),
            (-2, 0, [0, 0, 0]),
            [-24, 0, 0],
        ),
        ({"orientation": "oblique", "skewx": 8}, (8, 16), (0, 1, [0, 0, 0]), [0, 16, 0]),
    ],
)
def test_a_map_of_any_orientation_lies_where_its_picture_does(grid, origin, tile, position):
    write("a.tmx", tmx(SHEET, csv_layer("a", [[1]]), "<objectgroup><object/></objectgroup>", **grid))
    world = imported(world_of(("a.tmx", *origin)))
    assert (fields(world.tiles, "x", "y", "offset"), world.entities[0]["position"]) == ([tile], position)


@pytest.mark.parametrize(
    ("orientation", "axis", "side", "size", "step"),
    [
        ("staggered", "y", 0, (33, 17), (32, 8)),
        ("staggered", "x", 0, (33, 17), (16, 16)),
        ("hexagonal", "y", 8, (15, 17), (14, 12)),
        ("hexagonal", "y", 9, (15, 17), (14, 13)),
        ("hexagonal", "x", 7, (16, 15), (11, 14)),
    ],
)
def test_an_odd_tile_size_is_rounded_as_tiled_draws_it(orientation, axis, side, size, step):
    grid = {"orientation": orientation, "staggeraxis": axis, "hexsidelength": side}
    write("a.tmx", tmx(SHEET, csv_layer("a", [[1]]), tilewidth=size[0], tileheight=size[1], **grid))
    imported("a.tmx", "--cell-size", 10)
    assert as_json("info", "out.ows")["layers"][0]["cell_size"] == [10 * step[0], 10 * step[1], 0]
    world = imported(world_of(("a.tmx", 100 * step[0], 100 * step[1])))
    assert fields(world.tiles, "x", "y", "offset") == [(100, 100, [0, 0, 0])]


def test_patterns_join_the_list_and_missing_maps_are_named():
    for name in ("m_0_0.tmx", "m_-1_2.tmx", "m_-1_2.tmx.bak", "m_5_5.tmx", "other.tmx"):
        write(name, tmx(SHEET, csv_layer("a", [[1]])))
    write("m_9_9.tmx", "")
    pattern = {"regexp": r"m_(-?\d+)_(\d+)\.tmx", "multiplierX": 160, "multiplierY": -32, "offsetY": 16}
    world = imported(world_of(("m_5_5.tmx", 48, 48), ("gone.tmx", 0, 0), patterns=[pattern]))
    assert fields(world.tiles, "x", "y") == [(-10, -3), (0, 1), (3, 3)]
    for named in ('line 9: the map "gone.tmx" is missing', '"m_9_9.tmx" is empty', 'left out "m_-1_2.tmx.bak"'):
        assert named in world.warnings
    assert "gone.tmx" in refusal("pack", "all.world", "-o", "strict.ows", "--strict")


@pytest.mark.parametrize(
    ("regexp", "message"),
    [("(", "cannot be read"), (r"(\d+)", "needs two groups"), ("(a*)*(a*)*b", "takes too long"), ("(z)(z)", "no map")],
)
def test_a_bad_pattern_is_refused(regexp, message):
    write("a" * 60, "text")
    assert message in refusal("pack", world_of(patterns=[{"regexp": regexp}]), "-o", "out.ows")


def test_an_objects_id_outlasts_changes_to_other_maps():
    for name in ("a.tmx", "b.tmx"):
        write(name, tmx('<objectgroup><object id="3" x="1"/></objectgroup>'))
    both = imported(world_of(("a.tmx", 0, 0), ("b.tmx", 100, 0))).entities
    (alone,) = imported(world_of(("b.tmx", 100, 0))).entities
    assert alone in both
    assert alone["id"] == metadata()[0]["maps"][0]["entity_base"] + 3 < 2**53
    assert (len({entity["id"] for entity in both}), alone["json"]["map"]) == (2, "b.tmx")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's figure for peak memory")
def test_memory_does_not_grow_with_the_tiles():
    data = f'<data encoding="base64" compression="zlib">{packed_gids(list(range(1, 65)) * 4096, "zlib")}</data>'
    write("a.tmx", tmx(SHEET, f'<layer name="a">{data}</layer>', width=512, height=512))

    def peak_mib(copies):
        world_of(*[("a.tmx", 500 * 16 * copy, 0) for copy in range(copies)])
        environment = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=1"}
        packing = command("pack", "all.world", "-o", "out.ows", "--compression", 0)
        return int(run(sys.executable, "-S", "-c", PRINT_PEAK_KIB, *packing, env=environment).stdout.split()[-1]) / 1024

    # Held in memory, the 1.5 million more tiles would take 36 MiB.
    small = peak_mib(2)
    assert peak_mib(8) < small + 16
    assert as_json("info", "out.ows")["chunks"] == 16 * (7 * 500 + 512 + 31 >> 5)
    assert sorted(path.name for path in Path().iterdir()) == ["a.tmx", "all.world", "out.ows"]
    with pytest.importorskip("owstream").World("out.ows") as world:
        stacks = world.tiles("a").read_cell((1500 // 32, 15, 0))
    assert [tile.id for tile in stacks[1501, 511, 0]] == [501 % 64 + 1, 2]
