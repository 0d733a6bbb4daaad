"""Projects from LDtk."""

import json

import pytest
from cli import refusal
from maps import fields, imported, metadata, write

TILESETS = [
    {"uid": uid, "identifier": name, "relPath": f"art/{name}.png", "tileGridSize": 16, "pxWid": 70, "pxHei": 32}
    for uid, name in [(1, "day"), (2, "night")]
]


def layer(name, kind, **own):
    return {"__identifier": name, "__type": kind, "__gridSize": 16, "__cWid": 2, "__cHei": 1} | own


def tiles(*placed, **own):
    return layer("Art", "Tiles", gridTiles=list(placed), __tilesetDefUid=1, **own)


def level(name, *layers, **own):
    place = {"worldX": -1, "worldY": -1, "pxWid": 24, "pxHei": 16}
    return {"identifier": name, "layerInstances": list(layers)} | place | own


def project(*levels, layout="Free", **own):
    for tileset in TILESETS:
        write(tileset["relPath"], b"picture")
    entities = [{"uid": 9, "width": 8, "height": 20, "pivotX": 0.5, "pivotY": 1}]
    defs = {"tilesets": TILESETS, "entities": entities, "layers": [{"uid": 3, "gridSize": 16}]}
    return {"jsonVersion": "1.5.3", "defs": defs, "worldLayout": layout, "levels": list(levels)} | own


ONE = layer("Walls", "IntGrid", intGridCsv=[1, 0])


def test_tiles_and_values_lie_at_their_pixels_with_the_bottom_first():
    auto = [{"px": [0, 0], "t": 0, "f": 0}, {"px": [0, 0], "t": 5, "f": 3, "a": 0.6}, {"px": [19, -1], "t": 2, "f": 2}]
    walls = layer("Walls", "IntGrid", intGridCsv=[0, 7], autoLayerTiles=auto, __tilesetDefUid=1)
    top = tiles({"px": [16, 0], "t": 1}, __pxTotalOffsetX=8, visible=False)
    world = imported(write("a.ldtk", project(level("L", top, walls, worldX=-32, worldY=48))), "--strict")
    assert fields(world.values, "layer", "x", "y", "value") == [("Walls", -1, 3, 7)]
    assert fields(world.tiles, "id", "layer", "x", "y", "depth", "offset", "flips", "flags") == [
        (0, "Walls/tiles", -2, 3, 0, [0, 0, 0], 0, 0),
        (1, "Art", -1, 3, 0, [8, 0, 0], 0, 0),
        (2, "Walls/tiles", -1, 2, 0, [3, 15, 0], 2, 0),
        (5, "Walls/tiles", -2, 3, 1, [0, 0, 0], 3, 102 << 23),
    ]
    about, layers = metadata()
    assert (list(layers), layers["Art"]["visible"]) == (["Walls", "Walls/tiles", "Art"], False)
    assert fields(about["tilesets"], "image", "columns") == [("art/day.png", 5), ("art/night.png", 5)]


def test_a_level_that_picks_another_tileset_gets_another_layer():
    one = {"px": [0, 0], "t": 4}
    world = imported(write("a.ldtk", project(level("A", tiles(one)), level("B", tiles(one, overrideTilesetUid=2)))))
    assert fields(world.tiles, "layer", "id") == [("Art", 4), ("Art#2", 4)]
    assert [each["tileset"] for each in metadata()[1].values()] == [0, 1]


def test_worlds_and_depths_are_spaces_and_linear_levels_follow_each_other():
    deep = [level("E", ONE, worldX=0, worldY=0, worldDepth=depth) for depth in (0, -1)]
    worlds = [
        {"identifier": "Row", "worldLayout": "LinearHorizontal", "levels": [level("A", ONE), level("B", ONE)]},
        {"identifier": "Tower", "worldLayout": "LinearVertical", "levels": [level("C", ONE), level("D", ONE)]},
        {"identifier": "main", "worldLayout": "GridVania", "levels": deep},
    ]
    world = imported(write("a.ldtk", project(layout=None, worlds=worlds)))
    assert fields(world.values, "space", "x", "y") == [
        ("Tower", 0, 0),
        ("Tower", 0, 1),
        ("main", 0, 0),
        ("main", 2, 0),
        ("main#3", 0, 0),
        ("main#3@-1", 0, 0),
    ]


def test_an_entity_stands_on_its_pivot_and_keeps_its_id_and_fields():
    chest = {"__identifier": "Chest", "iid": "c-1", "px": [8, 16], "width": 32, "height": 16, "__pivot": [0, 0.5]}
    chest["__tile"] = {"tilesetUid": 2, "x": 0, "y": 0, "w": 16, "h": 16}
    chest["fieldInstances"] = [
        {"__identifier": "loot", "__type": "Array<LocalEnum.Item>", "__value": ["Key"]},
        {"__identifier": "gold", "__type": "Int", "__value": None},
    ]
    old = {"__identifier": "Hero", "defUid": 9, "px": [4, 4]}

    def entities(*placed):
        things = layer("Things", "Entities", entityInstances=list(placed), __pxTotalOffsetY=2)
        found = imported(write("a.ldtk", project(level("L", things, worldX=100, worldY=0)))).entities
        return {entity["entity_type"]: entity for entity in found}

    found = entities(chest, old)
    assert (found["Chest"]["position"], found["Chest"]["assets"]) == ([108, 18, 0], ["art/night.png"])
    assert found["Chest"]["bounds"] == {"min": [0, -8, 0], "max": [32, 8, 0]}
    assert found["Chest"]["json"]["properties"] == {"loot": ["Key"], "gold": None}
    assert found["Hero"]["bounds"] == {"min": [-4, -20, 0], "max": [4, 0, 0]}
    assert entities(old, chest | {"px": [0, 0]})["Chest"]["id"] == found["Chest"]["id"]


def test_old_files_and_separate_level_files():
    sparse = layer("Walls", "IntGrid", intGrid=[{"coordId": 1, "v": 0}])
    write("game/a/0.ldtkl", level("A", sparse, tiles({"px": [0, 0], "src": [32, 16]})))
    apart = [level(name, layerInstances=None, externalRelPath=f"a/{name}.ldtkl", worldX=0, worldY=0) for name in "01"]
    world = imported(write("game/a.json", json.dumps(project(*apart)).encode("utf-16")))
    assert (fields(world.values, "x", "value"), fields(world.tiles, "id")) == ([(1, 1)], [(7,)])
    assert 'the level "game/a/1.ldtkl" is missing' in world.warnings
    assert 'the picture "game/art/day.png" is missing' in world.warnings
    assert "Give the .ldtk project" in refusal("pack", "game/a/0.ldtkl", "-o", "out.ows")


@pytest.mark.parametrize(
    ("bad", "at", "message"),
    [
        (layer("W", "IntGrid", intGridCsv=[1]), '"intGridCsv"', "the layer has 2 cells, and 1 values"),
        (layer("W", "IntGrid", intGridCsv=[1, 1, 777]), "777", "this value lies beyond the layer's 2 cells"),
        (layer("W", "Sound"), '"Sound"', "a layer is Entities, IntGrid, Tiles or AutoLayer"),
        (ONE | {"__gridSize": 0}, '"__gridSize"', '"__gridSize" must be a whole number from 1'),
        (tiles({"px": [0, 0], "t": -4}), '"t"', '"t" must be a whole number from 0'),
        (tiles({"px": [0], "t": 4}), '"px"', '"px" must be a list of two numbers'),
    ],
)
def test_a_malformed_project_is_refused_with_its_line(bad, at, message):
    text = json.dumps(project(level("L", bad)), indent=1)
    line = text[: text.index(at)].count("\n") + 1
    assert f"a.ldtk, line {line}: {message}" in refusal("pack", write("a.ldtk", text), "-o", "out.ows")
