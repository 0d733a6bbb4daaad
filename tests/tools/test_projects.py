"""What a project makes of its inputs, held against each input packed by itself."""

import json
import math
import random
import re
from pathlib import Path

import pytest
from cli import as_json, cat, owstream
from maps import SHEET, fields, write
from project import ROOT
from projects import PROJECT, Packed, cook, folder, heights, ldtk, owman, refused, tiled

CONTENT = ("chunk", "tile", "intgrid", "entity", "height")


def content(rows):
    """In one order, and without entities' ids."""
    kept = (row | {"id": 0} if row["type"] == "entity" else row for row in rows if row["type"] in CONTENT)
    return sorted(json.dumps(row, sort_keys=True) for row in kept)


def ids(world):
    return {row["entity_type"]: row["id"] for row in world["entity"]}


def test_inputs_of_every_old_kind_hold_what_they_do_alone():
    sources = {
        folder("props", ["0_0", "trees/-3_2"]): {"cell-size": "8,8"},
        tiled("maps/town.tmx", [[1, 2, 0], [0, 3, 4]], [(7, 20, 5)]): {"cell-size": "2"},
        ldtk("keep.ldtk", [0, 5]): {},
        owman("farm", [(10, 20), (130, -5)]): {"layer": "animals"},
        heights("isle.r16", 5): {"raw-size": "5x5", "cell-size": "2", "metres-per-sample": "3", "lods": "2"},
    }
    alone = []
    for path, options in sources.items():
        alone += Packed(path, *(word for key, value in options.items() for word in (f"--{key}", value))).rows
    world = cook(*({"path": path} | options for path, options in sources.items()))
    assert {row["type"] for row in alone} >= set(CONTENT)
    assert content(world.rows) == content(alone)
    assert world.warnings == ""
    assert cat("out.ows", (-3, 2), "--layer", "trees") == b"props/trees/-3_2"
    owstream("verify", "out.ows")


def moved(row, cells, side, space):
    """A row of a map's dump, with chunks of `side` tiles of 16 pixels, as an offset of `cells` should leave it."""
    row = row | {"space": space}
    if row["type"] == "tile":
        return row | {"x": row["x"] + cells[0] * side, "y": row["y"] + cells[1] * side}
    position = [at + by * side * 16 for at, by in zip(row["position"], (*cells, 0), strict=True)]
    return row | {"position": position, "cell": [math.floor(at / (side * 16)) for at in position]}


@pytest.mark.parametrize("seed", range(6))
def test_maps_share_their_layers_wherever_they_are_put(seed):
    draw = random.Random(seed)
    side, inputs, expected = draw.choice([1, 2, 3]), [], []
    for number, column in enumerate(draw.sample(range(-3, 3), 4)):
        rows = [[draw.randrange(5) for _ in range(4)] for _ in range(3)]
        # Objects stray into the cells of the other maps.
        objects = [(n, draw.randrange(-400, 400) / 2, draw.randrange(-40, 40)) for n in range(1, 20)]
        path = tiled(f"{number}.tmx", rows, objects)
        cells, space = (4 * column, draw.randrange(-1, 2)), draw.choice(["main", "main", "cave"])
        inputs.append({"path": path, "cell-size": side, "offset": [by * side * 16 for by in cells], "space": space})
        expected += [moved(row, cells, side, space) for row in Packed(path, "--cell-size", side).rows]
    world = cook(*inputs)
    assert content(world.rows) == content(expected)
    assert len({row["id"] for row in world["entity"]}) == 4 * 19
    assert [layer["name"] for layer in as_json("info", "out.ows")["layers"]] == ["ground", "things"]
    owstream("verify", "out.ows")


def test_an_entity_on_the_edge_of_its_cell_goes_where_the_sum_rounds():
    world = cook({"path": tiled("a.tmx", objects=[(1, math.nextafter(512, 0), 0)]), "offset": [512 * 1024, 0, 7.5]})
    assert fields(world["entity"], "position", "cell") == [([512 * 1025, 0, 7.5], [1025, 0, 0])]


def test_ids_outlast_changes_to_the_list():
    first, second = (tiled(name, objects=[(1, 0, 0), (2, 5, 5)]) for name in ("a.tmx", "b.tmx"))
    both = ids(cook(first, second))
    assert len(set(both.values())) == 4
    assert max(both.values()) < 2**53
    assert ids(cook(owman("farm", []), f"./{second}", {"path": first, "offset": [512, 0]})) == both
    assert ids(cook(second)).items() < both.items()
    Path(first).rename("renamed.tmx")
    world = cook({"path": "renamed.tmx", "name": first})
    assert ids(world).items() < both.items()
    assert world.record("project/a.tmx/place")["id_base"] + 2 == both["a.tmx:2"]


def test_the_order_of_inputs_that_share_cells_changes_no_byte():
    paths = [tiled(name, objects=[(1, 0, 0), (2, 5, 5)]) for name in ("a.tmx", "b.tmx")]
    cook(*paths)
    forwards = Path("out.ows").read_bytes()
    cook(*reversed(paths))
    assert Path("out.ows").read_bytes() == forwards


def test_a_name_gives_the_same_ids_in_every_version():
    """Saves depend on it. The base is the low 52 bits of the name's XXH128."""
    assert ids(cook(tiled("a.tmx", objects=[(1, 0, 0)]))) == {"a.tmx:1": 1889123564528536}


def test_one_file_is_placed_twice_under_two_names():
    path = tiled("a.tmx", objects=[(1, 3, 4)])
    once = cook(path)["entity"]
    twice = cook({"path": path, "name": "copy"}, path)["entity"]
    assert once[0] in twice
    assert len({row["id"] for row in twice}) == 2
    assert 'item 2: an earlier input is also called "a.tmx"' in refused(path, {"path": path, "offset": [512, 0]})


def test_an_input_can_keep_its_own_ids():
    first, second = ({"path": tiled(name, objects=[(7, 0, 0)]), "id-base": 0} for name in ("a.tmx", "b.tmx"))
    assert ids(cook(first, second | {"id-base": 1000})) == {"a.tmx:7": 7, "b.tmx:7": 1007}
    assert ids(cook(first | {"id-base": 2**53 - 7})) == {"a.tmx:7": 1}
    assert re.search(r'input "b.tmx".* the id 7, .* input "a.tmx"', refused(first, second))


def test_spaces_and_portals_move_with_their_input():
    door = {"from": [1, 2, 0], "to": [3, 4, 0], "to_space": "cellar", "radius": 5}
    house = folder("house", ["0_0", "cellar/0_0"], spaces=["cellar"], portals=[door])
    stairs = {"from": [9, 9, 9], "from_space": "cellar", "to": [0, 0, 0], "to_space": "sky"}
    placed = {"path": house, "cell-size": 8, "space": "town", "offset": [16, -8]}
    world = cook(placed, spaces=["sky"], portals=[stairs])
    assert fields(world["chunk"], "space", "cell") == [("cellar", [2, -1, 0]), ("town", [2, -1, 0])]
    assert cat("out.ows", (2, -1), "--space", "cellar") == b"house/cellar/0_0"
    info = as_json("info", "out.ows")
    assert [space["name"] for space in info["spaces"]] == ["main", "sky", "town", "cellar"]
    shifted = door | {"from": [17, -6, 0], "from_space": "town", "to": [19, -4, 0]}
    assert info["portals"] == [shifted, stairs | {"radius": 0}]
    assert 'item 1, "to_space": there is no space "sky"' in refused(placed, portals=[stairs])


def test_a_heightmap_moves_with_all_its_levels():
    cook({"path": heights("a.r16", 9), "raw-size": [9, 9], "cell-size": 2, "offset": [16, -8]})
    info = as_json("info", "out.ows")
    assert (info["bounds"]["min"][:2], info["bounds"]["max"][:2]) == ([16, -8], [24, 0])
    assert cat("out.ows", (2, -1), "--lod", 2)[:4] == b"\0\0\4\0"


def test_a_folder_of_tiles_takes_an_offset_as_it_does_by_itself():
    heights("tiles/h_x0_y0.r16", 9)
    world = cook({"path": "tiles", "raw-size": [9, 9], "cell-size": 4, "offset": [3, -1]})
    alone = Packed("tiles", "--raw-size", "9x9", "--cell-size", 4, "--offset", "3,-1")
    assert len(alone["height"]) == 81
    assert world["height"] == alone["height"]


@pytest.mark.parametrize(
    ("size", "offset", "nearest"),
    [(8, [13, -3], [16, 0, 0]), ([8, 0, 8], [8, 5, 8], [8, 0, 8]), (0.25, [0.7, 1], [0.75, 1, 0])],
)
def test_an_offset_between_cells_is_refused_with_the_nearest(size, offset, nearest):
    placed = {"path": folder("a", ["0_0"]), "cell-size": size}
    message = refused(placed | {"offset": offset})
    assert 'input "a": "offset"' in message
    assert message.endswith(f"The nearest that is: {nearest}.\n")
    cook(placed | {"offset": nearest})


def test_the_nearest_offset_suits_every_layer():
    write("a.world", {"maps": [{"fileName": tiled(f"{n}.tmx", [[1]], tilewidth=n), "x": 0, "y": 0} for n in (16, 24)]})
    assert "The nearest that is: [48, 0, 0]" in refused({"path": "a.world", "cell-size": 1, "offset": [32, 0]})


def test_an_offset_allows_for_rounding_and_has_a_range():
    placed = {"path": folder("a", ["1_0"]), "cell-size": 0.1}
    assert fields(cook(placed | {"offset": [0.3, 0]})["chunk"], "cell") == [([4, 0, 0],)]
    assert "32 bits" in refused(placed | {"offset": [1e9, 0]})
    assert "32 bits" in refused({"path": tiled("a.tmx", [[1]]), "offset": [2**36, 0]})


def test_layers_start_in_the_state_of_their_input():
    village = {"path": folder("village", ["0_0", "roofs/0_0"]), "cell-size": 8}
    burnt = village | {"name": "burnt", "layer-prefix": "burnt/", "state": "off"}
    cook(village, burnt, {"path": owman("farm", [(1, 1)]), "state": "preloaded"})
    states = {layer["name"]: layer["state"] for layer in as_json("info", "out.ows")["layers"]}
    assert states == {
        "chunks": "on",
        "roofs": "on",
        "burnt/chunks": "off",
        "burnt/roofs": "off",
        "entities": "preloaded",
    }
    cook({"path": tiled("a.tmx", [[1]]), "state": "off"})
    assert {layer["state"] for layer in as_json("info", "out.ows")["layers"]} == {"off"}


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"cell-size": 16}, "cells of [16, 16, 0]"),
        ({"state": "off"}, ", off,"),
        ({"path": "a.tmx"}, "tiles of [16, 16, 0]"),
        ({"offset": [-8, 0]}, "also fills cell -1,0,0"),
    ],
)
def test_inputs_that_cannot_share_a_layer_are_both_named(second, cause):
    tiled("a.tmx", [[1]])
    first = {"path": folder("a", ["-1_0", "0_0"]), "cell-size": 8, "layer": "land"}
    message = refused(first, first | {"name": "b", "offset": [160, 0]} | second)
    assert all(part in message for part in ('input "b"', 'input "a"', 'layer "land"', cause))


def test_heights_share_a_layer_only_with_the_same_layout():
    first, second = ({"path": heights(f"{n}.r16", n), "raw-size": [n, n], "cell-size": 2} for n in (3, 5))
    assert "laid out otherwise" in refused(first, second | {"space": "cave"})
    assert len(cook(first, first | {"name": "again", "space": "cave"})["height"]) == 18


def test_maps_with_other_tilesets_get_a_warning():
    other = SHEET.replace('"sheet"', '"other"')
    first, more = tiled("a.tmx", [[1]]), tiled("more.tmx", [[1]], sheet=SHEET + other.replace('"1"', '"65"'))
    assert cook(first, {"path": more, "space": "b"}).warnings == ""
    warnings = cook(first, {"path": tiled("b.tmx", [[1]], sheet=other), "space": "b"}).warnings
    assert 'input "b.tmx": the tilesets of the layer "ground" from "a.tmx", "b.tmx" differ' in warnings


def test_an_asset_is_stored_once_with_all_that_is_said_of_it():
    library = pytest.importorskip("owstream")
    for name in ("a/oak", "b/oak", "b/bark", "sky"):
        write(name, Path(name).name)
    first = folder("a", ["0_0"], assets={"oak": "oak"}, chunks={".": ["oak"]})
    second = folder("b", ["1_0"], assets={"bark": "bark", "oak": {"file": "oak", "needs": ["bark"], "resident": True}})
    world = cook(first, second, assets={"sky": "sky"})
    assert fields(world["asset"], "name", "size", "needs") == [("bark", 4, []), ("oak", 3, ["bark"]), ("sky", 3, [])]
    with library.World("out.ows") as opened:
        assert opened.read_assets((0, 0)) == ("oak",)
        assert [opened.asset(name).resident for name in ("oak", "sky")] == [True, False]
    write("b/oak", "elm")
    assert re.search(r'input "b": .* "oak" has other bytes in game.json, input "a"', refused(first, second))


def test_entities_keep_their_assets_and_large_assets_their_bytes():
    sheets = {name: random.Random(name).randbytes(5 << 20) for name in ("a", "b", "c")}
    for name, picture in sheets.items():
        sheet = SHEET.replace("/>", f'><image source="{write(f"{name}.tga", picture)}"/></tileset>')
        path = Path(tiled(f"{name}.tmx", objects=[(1, 0, 0), (2, 0, 0)], sheet=sheet))
        path.write_text(path.read_text().replace('id="2"', 'id="2" gid="1"'))
    world = cook(*(f"{name}.tmx" for name in sheets), compression=0)
    expected = [(f"{name}.tmx:{n}", [f"{name}.tga"] * (n - 1)) for name in sheets for n in (1, 2)]
    assert fields(world["entity"], "entity_type", "assets") == expected
    assert all(Path("out.ows").read_bytes().count(picture) == 1 for picture in sheets.values())
    assert fields(world["asset"], "name", "size") == [(f"{name}.tga", 5 << 20) for name in sheets]


def test_each_input_keeps_its_metadata():
    library = pytest.importorskip("owstream")
    dim = Path(tiled("b.tmx", [[1]]))
    dim.write_text(dim.read_text().replace("<layer ", '<layer opacity="0.5" '))
    inputs = [{"path": tiled("a.tmx", [[1]])}, {"path": "b.tmx", "offset": [512, 0]}, {"path": owman("farm", [])}]
    world = cook(*inputs, metadata={"gravity": 9.8})
    with library.World("out.ows") as opened:
        assert json.loads(opened.info().metadata) == {"gravity": 9.8}
    for path in (each["path"] for each in inputs):
        owstream("pack", path, "-o", "alone.ows")
        with library.World("alone.ows") as alone:
            assert world.records[f"project/{path}/metadata"] == alone.info().metadata
    assert world.record("project/b.tmx/layers/ground")["opacity"] == 0.5
    place = world.record("project/b.tmx/place")
    assert (place["space"], place["offset"], place["layers"]) == ("main", [512, 0, 0], ["ground"])


def test_a_main_character_moves_with_its_world():
    farm = {"path": owman("farm", [(10, 20)]), "offset": [200, -100]}
    assert cook(farm).record("main_character")["position"] == [201, -98]
    assert as_json("info", "out.ows")["layers"][0]["max_cell"] == [5, -1, 0]
    world = cook(farm, owman("mill", [], hero=(5, 6)))
    assert "main_character" in world.warnings
    heroes = [world.record(f"project/{name}/records/main_character")["position"] for name in ("farm", "mill")]
    assert heroes == [[201, -98], [5, 6]]


def test_the_command_line_wins_over_the_project():
    placed = {"path": folder("a", ["0_0", "9_9"]), "cell-size": 8}
    cook(placed)
    assert as_json("info", "out.ows")["name"] == "game"
    write(PROJECT, {"name": "Vale", "slice": 2, "compression": 0, "inputs": [placed]})
    for output, options, name, files in (
        ("own", [], "Vale", 3),
        ("told", ["--name", "Dale", "--slice", 16], "Dale", 2),
    ):
        owstream("pack", PROJECT, "-o", output, *options)
        assert (as_json("info", output)["name"], len(list(Path(output).iterdir()))) == (name, files)


def test_the_first_sample_of_the_manual_packs():
    sample = re.search(r"```json\n(.*?)```", (ROOT / "docs/projects.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    (
        write("land/isle.r16", bytes(2 * 513 * 513)),
        folder("village", ["0_0"]),
        folder("ruins", ["0_0"]),
        tiled("maps/inn.tmx", [[1]]),
    )
    owstream("pack", write(PROJECT, sample), "-o", "out.ows", "--strict")
    info = as_json("info", "out.ows")
    assert (len(info["layers"]), len(info["spaces"]), len(info["portals"])) == (4, 2, 1)
