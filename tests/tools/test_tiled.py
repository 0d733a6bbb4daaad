"""One map from Tiled."""

import base64
import codecs
import gzip
import textwrap
from pathlib import Path

import pytest
from cli import as_json, owstream, refusal
from maps import (
    FLIP_DIAGONAL,
    FLIP_X,
    FLIP_Y,
    HEX_120,
    SHEET,
    csv_layer,
    fields,
    imported,
    metadata,
    packed_gids,
    tmx,
    write,
)

ROWS = [[1, 0, 2 | FLIP_X], [3 | FLIP_Y | FLIP_DIAGONAL, 4 | HEX_120, 0]]
GIDS = ROWS[0] + ROWS[1]
TILES = [(0, 0, 1, 0), (0, 1, 3, 6), (1, 1, 4, 8), (2, 0, 2, 1)]
JSON_SHEET = {"firstgid": 1, "name": "sheet", "tilewidth": 16, "tileheight": 16, "tilecount": 64, "columns": 8}
PLAIN = tmx(SHEET, csv_layer("Wände", ROWS))


def png_head(width, height):
    return b"\x89PNG" + bytes(12) + width.to_bytes(4, "big") + height.to_bytes(4, "big")


def data_map(data, **own):
    return tmx(SHEET, f'<layer name="Wände" width="3" height="2">{data}</layer>', **own)


def base64_map(text, compression):
    return data_map(f'<data encoding="base64" compression="{compression}">\n  {text}\n</data>')


def json_map(**layer):
    layer = {"type": "tilelayer", "name": "Wände", "width": 3, "height": 2, "x": 0, "opacity": 1} | layer
    sizes = {"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
    return sizes | {"orientation": "orthogonal", "tilesets": [JSON_SHEET], "layers": [layer | {"visible": True}]}


SAME_MAPS = {
    "elements": data_map("<data>" + "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GIDS) + "</data>"),
    "one line": PLAIN.replace("\n", ""),
    "crlf and a mark": codecs.BOM_UTF8 + PLAIN.replace("\n", "\r\n").encode(),
    "utf-16": PLAIN.replace("UTF-8", "UTF-16").encode("utf-16"),
    "latin-1": PLAIN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "spaces, a comment and a last comma": PLAIN.replace(",\n", " ,<!-- row 2 -->\n ").replace("\n</data", ",</data"),
    "json": json_map(data=GIDS),
    "json, signed": json_map(data=[gid - (gid >> 31 << 32) for gid in GIDS]),
}
for method in ("", "zlib", "gzip", "zstd"):
    SAME_MAPS[f"base64 {method}"] = base64_map(packed_gids(GIDS, method), method)
    SAME_MAPS[f"json, base64 {method}"] = json_map(
        data=packed_gids(GIDS, method), encoding="base64", compression=method
    )
GID_BYTES = base64.b64decode(packed_gids(GIDS, ""))
MEMBERS = base64.b64encode(b"".join(map(gzip.compress, [GID_BYTES[:5], b"", GID_BYTES[5:]]))).decode()
SAME_MAPS["a gzip of several members"] = base64_map(MEMBERS, "gzip")
SAME_MAPS["base64 in lines, without padding"] = base64_map("\r\n\t".join(textwrap.wrap(MEMBERS.rstrip("="), 7)), "gzip")


@pytest.mark.parametrize("form", SAME_MAPS)
def test_every_way_of_saving_gives_the_same_pack(form):
    world = imported(write("map.tmx", PLAIN), "--strict")
    assert fields(world.tiles, "x", "y", "id", "flips") == TILES
    owstream("pack", write("map.tmx", SAME_MAPS[form]), "-o", "other.ows", "--strict")
    assert Path("other.ows").read_bytes() == Path("out.ows").read_bytes()


def test_an_infinite_map_is_not_bounded_by_its_size():
    chunks = '<chunk x="-33" y="-1" width="2" height="1">5,6</chunk><chunk x="900" y="7" width="1" height="1">7</chunk>'
    empty = '<layer name="empty" width="3" height="2"><data encoding="csv"/></layer>'
    text = data_map(f'<data encoding="csv">{chunks}</data>', infinite=1).replace("</map>", empty + "</map>")
    world = imported(write("map.xml", text), "--cell-size", "4,2")
    assert fields(world.tiles, "x", "y", "id") == [(-33, -1, 5), (-32, -1, 6), (900, 7, 7)]
    assert as_json("info", "out.ows")["layers"][0]["cell_size"] == [64, 32, 0]


def test_groups_pass_their_looks_to_their_layers():
    inner = csv_layer("a", ROWS, offsetx=1, opacity=0.5, parallaxx=3, tintcolor="#80ff00")
    things = '<objectgroup name="a" offsety="2"><object id="1" x="10" y="20"/></objectgroup>'
    group = f'<group name="g" offsetx="4" offsety="-8" opacity="0.5" visible="0" tintcolor="#80ff00ff">{inner}{things}'
    world = imported(write("map.tmx", tmx(SHEET, csv_layer("z", ROWS), group, "</group>", csv_layer("z", ROWS))))
    about, layers = metadata()
    assert list(layers) == ["z", "g/a", "g/a#2", "z#2"]
    look = [layers["g/a"][key] for key in ("offsetx", "offsety", "opacity", "visible", "parallaxx", "tintcolor")]
    assert look == [5, -8, 0.25, False, 3, "#80800000"]
    assert fields([tile for tile in world.tiles if tile["layer"] == "g/a"], "x", "y", "id", "flips") == TILES
    assert world.entities[0]["position"] == [14, 14, 0]
    assert [layer["layer"] for layer in about["maps"][0]["layers"][1]["layers"]] == ["g/a", "g/a#2"]

    stacked = imported("map.tmx", "--layer", "all")
    corner = [tile for tile in stacked.tiles if tile["id"] == 1]
    assert fields(corner, "layer", "depth", "offset") == [
        ("all", 0, [0, 0, 0]),
        ("all", 1, [5, -8, 0]),
        ("all", 2, [0, 0, 0]),
    ]


def test_objects_have_their_shapes_and_properties():
    objects = """<objectgroup name="things">
      <object id="7" name="door" class="warp" x="-1" y="600" width="10" height="4" rotation="90"><properties>
        <property name="to" type="object" value="8"/><property name="note">two
lines &lt;"é"&gt;</property><property name="open" type="bool" value="true"/><property name="code" value="007"/>
        <property name="loot" type="class" propertytype="Loot"><properties><property name="gold" type="int" value="3"/>
        </properties></property><property name="waits" type="list"><item type="float" value="0.5"/></property>
      </properties></object>
      <object id="8" x="5" y="5"><polygon points="0,0 -3,2 4,-1"/></object>
      <object id="8" width="2" height="2"><capsule/></object><object><text wrap="1">Hi</text></object>
    </objectgroup>"""
    found = imported(write("map.tmx", tmx(objects))).entities
    door, polygon, capsule, text = sorted(found, key=lambda entity: entity["json"]["index"])
    assert (door["id"], door["entity_type"], door["position"], door["cell"]) == (7, "warp", [-1, 600, 0], [-1, 1, 0])
    assert door["bounds"] == {"min": [-4, 0, 0], "max": [0, 10, 0]}
    assert door["json"]["properties"] == {
        "to": 8,
        "note": 'two\nlines <"é">',
        "open": True,
        "code": "007",
        "loot": {"gold": 3},
        "waits": [0.5],
    }
    assert door["json"]["propertytypes"] == {"to": "object", "loot": "Loot"}
    assert (polygon["id"], polygon["json"]["points"]) == (8, [[0, 0], [-3, 2], [4, -1]])
    assert polygon["bounds"] == {"min": [-3, -1, 0], "max": [4, 2, 0]}
    assert (capsule["json"]["shape"], text["json"]["text"]) == ("capsule", {"text": "Hi", "wrap": True})
    assert len({entity["id"] for entity in found}) == 4


def test_a_template_gives_defaults_and_its_gid_is_translated():
    write("art/crate.png", b"crate")
    tile = {"id": 5, "type": "crate", "image": "crate.png", "imagewidth": 20, "imageheight": 10}
    tile["properties"] = [{"name": "mass", "value": 1}, {"name": "sound", "type": "file", "value": "thud.ogg"}]
    write("art/props.tsj", {"tilewidth": 20, "tileheight": 10, "tileoffset": {"x": 1, "y": 2}, "tiles": [tile]})
    write(
        "kit/box.tx",
        f"""<template><tileset firstgid="1" source="..\\art\\props.tsj"/><object name="box" gid="{6 | FLIP_X}">
        <properties><property name="mass" type="int" value="2"/><property name="lid" value="on"/></properties>
        </object></template>""",
    )
    objects = """<objectgroup><object id="1" template="kit/box.tx" x="30" y="40"/><object id="2" template="kit/box.tx"
      name="big" width="40" height="20"><properties><property name="lid" value="off"/></properties></object>
      </objectgroup>"""
    world = imported(
        write("map.tmx", tmx(SHEET, '<tileset firstgid="100" source="art/props.tsj"/>', objects)), "--strict"
    )
    box, big = sorted(world.entities, key=lambda entity: entity["id"])
    assert (box["entity_type"], box["assets"]) == ("crate", ["art/crate.png"])
    assert (box["json"]["name"], box["json"]["gid"], box["json"]["flips"]) == ("box", 105, 1)
    assert box["bounds"] == {"min": [1, -8, 0], "max": [21, 2, 0]}
    assert (big["json"]["name"], big["bounds"]) == ("big", {"min": [2, -16, 0], "max": [42, 4, 0]})
    assert big["json"]["properties"] == {"mass": 2, "lid": "off", "sound": "art/thud.ogg"}

    unlisted = imported(write("map.tmx", tmx(SHEET, objects)))
    assert unlisted.entities[0]["json"]["gid"] == 65 + 5
    assert [tileset["firstgid"] for tileset in metadata()[0]["tilesets"]] == [1, 65]


def test_tilesets_keep_their_data_and_their_pictures_become_assets():
    write("sheet.png", png_head(75, 40))
    old = """<tileset firstgid="1" tilewidth="16" tileheight="16" margin="1" spacing="2"><image source="sheet.png"/>
      <tile id="1"><properties><property name="Walkable" type="bool" value="true"/></properties>
      <objectgroup><object x="1" y="2"/></objectgroup><animation><frame tileid="0" duration="50"/></animation></tile>
      </tileset>"""
    inside = f'<image format="png"><data encoding="base64">{base64.b64encode(b"inside").decode()}</data></image>'
    embedded = f'<tileset firstgid="9" tilewidth="16" tileheight="16">{inside}</tileset>'
    sky = '<imagelayer name="sky"><image source="gone.png"/></imagelayer>'
    world = imported(write("map.tmx", tmx(old, embedded, csv_layer("a", [[1, 2]]), sky)))
    assert fields(world.assets, "name", "size") == [("map.tmx#1", 6), ("sheet.png", 24)]
    assert (fields(world.tiles, "id", "flags"), world.entities) == ([(1, 0), (2, 1)], [])
    sheet = metadata()[0]["tilesets"][0]
    assert (sheet["columns"], sheet["tilecount"], sheet["image"]) == (4, 8, "sheet.png")
    assert sheet["tiles"][0]["animation"] == [{"tileid": 0, "duration": 50}]
    assert sheet["tiles"][0]["objectgroup"] == {"objects": [{"x": 1, "y": 2}]}
    assert world.warnings == 'owstream: warning: map.tmx, line 11: the picture "gone.png" is missing.\n'
    assert "is an input" in refusal("pack", "map.tmx", "-o", "sheet.png")


@pytest.mark.parametrize(
    ("parts", "warning"),
    [
        (['<tileset firstgid="1" source="gone.tsx"/>'], 'line 3: the tileset "gone.tsx" is missing'),
        ([SHEET, '<objectgroup><object template="gone.tx"/></objectgroup>'], 'the template "gone.tx" is missing'),
        ([], "line 4: the gid 1 belongs to no tileset"),
        ([SHEET.replace("/>", '><image source="three.png"/></tileset>')], "4 lies beyond the 3"),
    ],
)
def test_what_is_missing_is_a_warning_and_the_tiles_are_kept(parts, warning):
    write("three.png", png_head(48, 16))
    world = imported(write("map.tmx", tmx(*parts, csv_layer("a", ROWS))))
    assert warning in world.warnings
    assert fields(world.tiles, "x", "y", "id", "flips") == TILES
    assert warning in refusal("pack", "map.tmx", "-o", "strict.ows", "--strict")


BAD_MAPS = {
    "line 6: this is not well-formed XML": PLAIN.replace(",0\n", ",0<\n"),
    'line 6: expected a number, and found "x"': PLAIN.replace(",0\n", ",x\n"),
    'line 5: expected a number, and found ""': PLAIN.replace("1,0,", "1,,"),
    "line 5: expected a whole number": PLAIN.replace("1,0,", "1,4294967296,"),
    "line 4: there are 5 tiles, and 3 x 2 needs 6": PLAIN.replace(",0\n", "\n"),
    "line 6: there are more tiles than 3 x 2": PLAIN.replace(",0\n", ",0,0\n"),
    'line 2: "tilewidth" must be a whole number from 1': tmx(tilewidth=0),
    'line 2: the orientation "round" is not': tmx(orientation="round"),
    'line 3: "x" must be a number, not "1,5"': tmx('<objectgroup><object x="1,5"/></objectgroup>'),
    "line 3: this object is too large, or too far": tmx('<objectgroup><object x="1e300"/></objectgroup>'),
    'line 4: the compression "lzma" is not': base64_map("AAAA", "lzma"),
    'line 4: "!" cannot be part of base64': base64_map("AA!A", ""),
    "line 4: the compressed tiles are damaged": base64_map(packed_gids(GIDS, "zlib")[:-8], "zlib"),
    "line 4: the compressed tiles are damaged: cut short": base64_map(packed_gids(GIDS, "zstd")[:-8], "zstd"),
    "line 4: there are more tiles than 3 x 2": base64_map(packed_gids([0] * 100000, "gzip"), "gzip"),
    "line 3: a layer of 99999 x 99999 tiles passes the limit": tmx(csv_layer("a", [[1]], width=99999, height=99999)),
    "line 3: the file nests more than 128 deep": tmx("<group>" * 50000 + "</group>" * 50000),
    'line 258: "a255" is one layer more than the 255': tmx(*(f'<objectgroup name="a{n}"/>' for n in range(256))),
    'line 4: "W\ufffdnde" is not UTF-8': PLAIN.encode("cp1252"),
    "line 1: this is a tileset, not a map": SHEET,
    "line 2: the file nests more than 256 deep": '{"layers":\n' + "[" * 50000,
    "line 3: this is not valid JSON": '{\n"layers": [\n}',
    'line 2: "width" is given twice': '{"width": 1,\n"width": 2}',
    "line 1: this is not a map or a world from Tiled": '{"name": "package"}',
    'line 29: expected a number, and found "x"': json_map(data=[1, 2, 3, "x", 5, 6]),
}


@pytest.mark.parametrize("message", BAD_MAPS)
def test_a_malformed_map_is_refused_with_its_line(message):
    assert f"map.tmx, {message}" in refusal("pack", write("map.tmx", BAD_MAPS[message]), "-o", "out.ows")
    assert [path.name for path in Path().iterdir()] == ["map.tmx"]
