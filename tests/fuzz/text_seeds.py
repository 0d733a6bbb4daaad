"""First inputs for the targets that read paths and maps."""

import base64
import gzip
import io
import json
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from world_seeds import bundle, recorded_games

PATHS = [
    "time,x,y\n0,0,0\n10,30,40\n",
    '[Run 1]\n# t [ms];PosX;PosZ;player;space;teleport\n0;1,5;"1.200,5";a;cave;0\n16;2;3;b;main;yes\nTotal: 2\n',
    "time\tLocation.X\tLocation.Y\tLocation.Z\ns\tm\tm\tm\n0:00:01.5\t1\t2\t3\n0:00:02\t1e3\t-2\t3\n",
    "0 1 2 3\n1 2 3 4\n2 3 4",
    "```\n| timestamp | lat | lon |\n|---|---|---|\n| 2024-01-31T12:00:05.5+01:00 | 46.5 | 7.1 |\n```\n",
    '{"t":0,"pos":{"x":1,"y":2},"id":1}\n{"t":1,"pos":{"x":2,"y":2},"id":1}\n{"t":2,"po',
    '// A note.\n{"name":"a","samples":[{"time":0,"pos":[1,2,3]},{"time":"1","pos":[1,2,4],"teleport":true},]}',
    "[[0,1,2],[1,2,3]]",
    "[2024.01.01-12.00.00:000][ 1]LogTemp: X=1.0 Y=2.0 Z=3.0\nt=0,5 player=a pos=Vector3(1, 2, 3) V(X=1, Z=2)\n",
    "Date,Time,lat,N/S,lon,alt (ft)\n3/14/2024,1:05:00 PM,33°1'2,S,70.5W,3 m\n3/15/2024,1:05 AM,0,N,0,\n",
    '{"properties":{"times":[[0,1]]},"geometry":{"type":"MultiLineString","coordinates":[[[8,47,1],[8,48]]]}}',
    '<?xml version="1.0"?><gpx><trk><trkseg><trkpt lat="46.5" lon="7.1"><ele>900</ele><time>2024-01-31T12:00:00Z</time>'
    '</trkpt><trkpt lat="46.6" lon="7.1"/><trkpt lat="46.7" lon="7"><time>2024-01-31T12:09:00Z</time></trkpt></trkseg>'
    '</trk><rte><rtept lat="1" lon="179"/></rte></gpx>',
]

RECORDING = """1
time,observer,space,x,y,z,teleport
0,1,"main",1,2,0,0
0.5,2,"cave",5,1,0,0
1,1,"main",40,2,0,0
1.5,2,"main",0,0,0,1
2,2,"main",0,0,0,0
3,1,"ma"""

GIDS = struct.pack("<4I", 1, 0, 2 | 1 << 31, 9)
PROPERTIES = """<properties><property name="walkable" type="bool" value="true"/>
<property name="c" type="class" propertytype="P"><properties><property name="n" type="int" value="1"/></properties>
</property><property name="l" type="list"><item type="file" value="a.png"/></property></properties>"""
TILESET = f"""<tileset name="s" tilewidth="8" tileheight="8" tilecount="4" columns="2" margin="1" spacing="1">
<image source="a.png" width="16" height="16" trans="ff00ff"/><tileoffset x="1" y="2"/>
<tile id="1" type="T">{PROPERTIES}<animation><frame tileid="2" duration="9"/></animation></tile>
<tile id="2"><image><data encoding="base64">AAEC</data></image></tile>
<wangsets><wangset name="w"><wangcolor name="c"/><wangtile tileid="0" wangid="0,1"/></wangset></wangsets></tileset>"""
OBJECTS = """<group name="g" offsetx="3" tintcolor="#80ff00"><objectgroup name="o">
<object id="1" gid="2" x="8" y="8" rotation="30"/><object id="2" template="o.tx" x="-40" y="1"/>
<object id="3" x="1" y="1"><polygon points="0,0 4,1 2,5"/></object><object id="4"><text wrap="1">Hi</text></object>
</objectgroup><imagelayer name="i"><image source="a.png"/></imagelayer></group>"""
TEMPLATE = '<template><tileset firstgid="1" source="s.tsx"/><object gid="1" width="4"><ellipse/></object></template>'
PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 18, 18)

TMJ = {
    "type": "map", "orientation": "hexagonal", "hexsidelength": 4, "staggeraxis": "x",
    "width": 2, "height": 1, "tilewidth": 8, "tileheight": 8,
    "tilesets": [{"firstgid": 1, "tilewidth": 8, "tileheight": 8, "tiles": {"0": {"image": "data:;base64,AAEC"}},
                  "tileproperties": {"0": {"flyable": "true"}}}],
    "layers": [
        {"type": "tilelayer", "name": "t", "data": [1, 0], "properties": [{"name": "p", "value": [{"a": 1}]}]},
        {"type": "objectgroup", "objects": [{"id": 1, "x": 1, "y": 2, "polyline": [{"x": 0, "y": 1}]}]},
    ],
}  # fmt: skip
WORLD = {
    "maps": [{"fileName": "a.tmj", "x": -12, "y": 8}],
    "patterns": [{"regexp": "m_(\\d+)_(-?\\d+)\\.tmx", "multiplierX": 16, "offsetY": 4}],
}

LAYER = {"__identifier": "L", "__gridSize": 8, "__cWid": 2, "__cHei": 1, "layerDefUid": 3}
FIELDS = [{"__identifier": "f", "__type": "Point", "__value": {"cx": 1}}]
LEVEL = {
    "identifier": "A", "iid": "a", "worldX": -8, "worldY": 0, "pxWid": 16, "pxHei": 8, "bgRelPath": "a.png",
    "layerInstances": [
        LAYER | {"__type": "IntGrid", "intGridCsv": [0, 2], "autoLayerTiles": [{"px": [1, 0], "t": 1, "a": 0.5}]},
        LAYER | {"__type": "IntGrid", "intGrid": [{"coordId": 1, "v": 0}]},
        LAYER | {"__type": "Tiles", "__tilesetDefUid": 1, "gridTiles": [{"px": [8, 0], "src": [8, 0], "f": 3}]},
        LAYER | {"__type": "Entities",
                 "entityInstances": [{"__identifier": "E", "defUid": 2, "px": [3, 4], "fieldInstances": FIELDS}]},
    ],
}  # fmt: skip
DEFS = {
    "tilesets": [{"uid": 1, "relPath": "a.png", "tileGridSize": 8, "pxWid": 16, "pxHei": 8}],
    "entities": [{"uid": 2, "width": 8, "height": 9, "pivotX": 0.5}],
    "layers": [{"uid": 3, "gridSize": 8}],
}

ENTITY = """<entity><id>3</id><position><x>-5</x><y>1.5</y></position>
<graphics><sprite>hen</sprite><texture>a.png</texture><width>4</width></graphics>
<physics r="1"><mass>.5</mass></physics>
</entity>"""
SPRITE = """<sprite><textures><tex id="a">a.png</tex></textures>
<animations><anim id="b"><frame><tex>a</tex><rect><x>0</x></rect></frame></anim></animations></sprite>"""
MANIFEST = {
    "assets": {"a": "a.png", "b": {"file": "a.png", "needs": ["a"], "resident": True}},
    "chunks": {".": ["a"], "cave/0_0_1.bin": ["b"]},
    "spaces": ["cave"],
    "portals": [{"from": [0, 0, 0], "to": [1, 2, 3], "to_space": "cave", "radius": 5}],
}

# In the order of importers.cpp.
INPUTS = ["map.tmx", "map.tmj", "all.world", "game.ldtk", "game", "cell_0_1.xml"]
INPUTS += ["h.png", "h.raw", "h.hgt", "h.hgt.gz", "h.zip", "chunks"]


def paths(_: Path) -> Iterator[bytes]:
    yield from (b"\0" + text.encode() for text in PATHS)
    yield b"\0" + PATHS[0].encode("utf-16")


def recordings(scratch: Path) -> Iterator[bytes]:
    yield from (bytes([options]) + RECORDING.encode() for options in (0, 3))
    for text in recorded_games(scratch):
        yield from (bytes([options]) + text.removeprefix(b"# owstream recording ") for options in (0, 6))


def tmx(content: str, orientation: str = "orthogonal") -> str:
    return f'<map orientation="{orientation}" width="2" height="2" tilewidth="8" tileheight="8">{content}</map>'


def packed_layer(compression: str, data: bytes) -> str:
    text = base64.b64encode(data).decode()
    return f'<layer name="z"><data encoding="base64" compression="{compression}">{text}</data></layer>'


def png(depth: int, colour: int, interlace: int, rows: bytes, palette: bytes = b"") -> bytes:
    """In the target's short form, three samples wide and two high."""
    chunks = {b"IHDR": struct.pack(">IIBBBBB", 3, 2, depth, colour, 0, 0, interlace), b"PLTE": palette, b"IDAT": rows}
    return b"".join(bytes([len(data)]) + kind + data for kind, data in chunks.items() if data) + b"\0IEND"


def zipped(data: bytes) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr(zipfile.ZipInfo("a.hgt"), data, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def imports(_: Path) -> Iterator[bytes]:
    csv = '<layer name="a"><data encoding="csv">1,0,\n2,3</data></layer>'
    chunk = '<layer><data><chunk x="-1" y="0" width="1" height="1"><tile gid="1"/></chunk></data></layer>'
    zstd = packed_layer("zstd", b"\x28\xb5\x2f\xfd\x20\x10\x81\0\0" + GIDS)
    external = '<tileset firstgid="1" source="s.tsx"/>'
    project = {"jsonVersion": "1", "defs": DEFS, "worldLayout": "Free"}
    apart = {"identifier": "B", "pxWid": 8, "worldDepth": 1, "externalRelPath": "b.ldtkl"}
    cases: list[dict[str, object]] = [
        {"map.tmx": tmx(csv + chunk)},
        {"map.tmx": tmx(packed_layer("zlib", zlib.compress(GIDS, 0)) + zstd, "isometric")},
        {"map.tmx": tmx(external + csv + OBJECTS), "s.tsx": TILESET, "o.tx": TEMPLATE, "a.png": PICTURE},
        {"map.tmj": TMJ},
        {"all.world": WORLD, "a.tmj": TMJ, "m_1_-2.tmx": tmx(csv, "oblique")},
        {"game.ldtk": project | {"levels": [LEVEL]}, "a.png": PICTURE},
        {"game.ldtk": project | {"worlds": [{"identifier": "W", "levels": [apart]}]}, "b.ldtkl": LEVEL},
        {
            "game/init_file.xml": "<cell_size>100</cell_size>",
            "game/world_folder/cell_1_0.xml": f"<cell>{ENTITY}</cell>",
            "game/world_folder/main_character.xml": ENTITY.replace("entity>", "main_character>"),
            "game/world_folder/world_file.txt": "1 0\n2 2\n",
            "game/sprites/hen.xml": SPRITE,
            "game/img/a.png": "picture",
        },
        {"cell_0_1.xml": ENTITY, "init_file.xml": "<cell_size>9</cell_size>"},
        {"h.png": png(16, 0, 0, b"\0abcdef\1ghijkl")},
        {"h.png": png(2, 3, 1, b"\0\0\0\x40\0\0\0\x14", b"\0\0\0\7\7\7")},
        {"h.raw": bytes(range(24))},
        {"h.hgt": bytes(range(18))},
        {"h.hgt.gz": gzip.compress(bytes(18), mtime=0)},
        {"h.zip": zipped(bytes(18))},
        {"chunks/c_0_-1.bin": "a", "chunks/trees/1_2.bin": "b", "chunks/notes.txt": "c", "chunks/.x": "d"},
        {"chunks/manifest.json": MANIFEST, "chunks/a.png": "a", "chunks/0_0_0": "b", "chunks/cave/0_0_1.bin": "c"},
    ]
    for case in cases:
        files = {name: as_bytes(content) for name, content in case.items()}
        yield bytes([INPUTS.index(next(iter(case)).split("/")[0]), 0]) + bundle(files)


def as_bytes(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, separators=(",", ":"))).encode()
