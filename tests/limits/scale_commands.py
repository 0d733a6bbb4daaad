"""Jobs for the command. Each writes generated input of size `n`, and returns the arguments to measure."""

import base64
import json
import math
import random
import struct
import zlib
from collections.abc import Callable

from capped import write
from project import built, run

Arguments = list[object]
PACK = ["-o", "out.ows"]


def noise(size: int) -> bytes:
    return random.Random(size).randbytes(size).translate(bytes(range(1, 17)) * 16)


def tmx(side: int, content: str, tileset: str = '<tileset firstgid="1" tilewidth="8" tileheight="8"/>') -> str:
    return f'<map width="{side}" height="{side}" tilewidth="8" tileheight="8">{tileset}{content}</map>'


def csv_layer(count: int) -> str:
    return f'<layer name="a"><data encoding="csv">{",".join(map(str, noise(count)))}</data></layer>'


def tmx_tiles(n: int) -> Arguments:
    side = math.isqrt(n)
    return ["pack", write("a.tmx", tmx(side, csv_layer(side**2))), *PACK]


def tmx_objects(n: int) -> Arguments:
    objects = "".join(f'<object id="{i + 1}" x="{i % 999 * 9}" y="{i // 99}" width="4"/>\n' for i in range(n))
    return ["pack", write("a.tmx", tmx(1, f"<objectgroup>{objects}</objectgroup>")), *PACK]


def tmx_tileset(n: int) -> Arguments:
    flag = '<properties><property name="walkable" type="bool" value="true"/></properties>'
    tiles = "".join(f'<tile id="{i}">{flag}</tile>' for i in range(n))
    tileset = f'<tileset firstgid="1" tilewidth="8" tileheight="8">{tiles}</tileset>'
    return ["pack", write("a.tmx", tmx(8, csv_layer(64), tileset)), *PACK]


def tiled_json(n: int) -> Arguments:
    data = base64.b64encode(zlib.compress(struct.pack("<256I", *noise(256)))).decode()
    chunks = [{"x": i % 64 * 16, "y": i // 64 * 16, "width": 16, "height": 16, "data": data} for i in range(n)]
    layer = {"type": "tilelayer", "encoding": "base64", "compression": "zlib", "chunks": chunks}
    sizes = {"tilewidth": 8, "tileheight": 8}
    return [
        "pack",
        write("a.tmj", json.dumps(sizes | {"tilesets": [sizes | {"firstgid": 1}], "layers": [layer]})),
        *PACK,
    ]


def tiled_world(n: int) -> Arguments:
    text = tmx(16, csv_layer(256))
    for i in range(n):
        write(f"m_{i % 50}_{i // 50}.tmx", text)
    pattern = {"regexp": r"m_(\d+)_(\d+)\.tmx", "multiplierX": 128, "multiplierY": 128}
    return ["pack", write("a.world", json.dumps({"patterns": [pattern]})), *PACK]


def ldtk(n: int) -> Arguments:
    grid = {"__identifier": "L", "__type": "IntGrid", "__gridSize": 8, "__cWid": 16, "__cHei": 16}
    things = {"__identifier": "E", "__type": "Entities", "__gridSize": 8}
    layers = [grid | {"intGridCsv": [*noise(256)]}, things | {"entityInstances": [{"__identifier": "e", "px": [1, 1]}]}]
    levels = [{"identifier": f"L{i}", "pxWid": 128, "layerInstances": layers} for i in range(n)]
    return ["pack", write("a.ldtk", json.dumps({"defs": {}, "levels": levels})), *PACK]


def owman(n: int) -> Arguments:
    write("game/init_file.xml", "<cell_size>100</cell_size>")
    entities = "".join(f"<entity><position><x>{x}</x><y>5</y></position></entity>" for x in (5, 50, 150))
    for i in range(n):
        write(f"game/world_folder/cell_{i % 100}_{i // 100}.xml", f"<cell>{entities}</cell>")
    return ["pack", "game", *PACK]


def png(n: int) -> Arguments:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    side = math.isqrt(n)
    rows = bytearray(noise((side + 1) * side))
    rows[:: side + 1] = bytes(side)
    parts = {b"IHDR": struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0), b"IDAT": zlib.compress(rows, 1), b"IEND": b""}
    return ["pack", write("a.png", b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts.items())), *PACK]


def raw(n: int) -> Arguments:
    side = math.isqrt(n)
    return ["pack", write("a.r16", noise(2 * side**2)), "--raw-size", f"{side}x{side}", *PACK]


def hgt(n: int) -> Arguments:
    return ["pack", write("a.hgt", noise(2 * math.isqrt(n) ** 2)), *PACK]


def chunk_folder(n: int) -> Arguments:
    for i in range(n):
        write(f"chunks/{i % 100}_{i // 100}.bin", str(i) * 20)
    return ["pack", "chunks", *PACK]


def manifest(n: int) -> Arguments:
    write("a.png", "picture")
    assets = {f"a{i}": {"file": "a.png", "needs": [f"a{i // 2}"] * (i > 0)} for i in range(n)}
    for i in range(n // 10):
        write(f"chunks/s{i}/0_0.bin", "chunk")
    portals = [{"from": [i, 0, 0], "to": [0, 0, 0], "to_space": f"s{i // 10}"} for i in range(n)]
    spaces = [f"s{i}" for i in range(n // 10)]
    write("chunks.manifest.json", json.dumps({"assets": assets, "spaces": spaces, "portals": portals}))
    return ["pack", "chunks", *PACK]


def generated(kind: str, cells: int) -> str:
    run(built("OWSTREAM_CLI"), "generate", kind, "--cells", f"{cells // 20}x20" + "x1" * (kind == "voxels"), *PACK)
    return "out.ows"


def on_world(command: str, kind: str) -> Callable[[int], Arguments]:
    return lambda n: [command, generated(kind, n)]


def path(start: str, sample: str, end: str = "") -> Callable[[int], Arguments]:
    return lambda n: ["path", write("walk", start + "".join(sample % (i / 60, i / 1e5) for i in range(n)) + end)]


def replay_frames(n: int) -> Arguments:
    walk = "".join(f"{i},{i % 2 * 3000},500\n" for i in range(0, n // 60, 7))
    return ["replay", generated("entities", 2000), write("walk.csv", "t,x,y\n" + walk), "--report", "report.html"]


def replay_observers(n: int) -> Arguments:
    rows = (f"{t},{i * 500 + t * 100},900,{i}\n" for i in range(n) for t in (0, 3))
    return ["replay", generated("entities", 40 * n), write("walk.csv", "t,x,y,observer\n" + "".join(rows))]


# The usual size, its unit, and the job.
COMMANDS = {
    "pack TMX": (250_000, "tiles", tmx_tiles),
    "pack TMX objects": (5000, "objects", tmx_objects),
    "pack TMX tileset": (5000, "tiles", tmx_tileset),
    "pack Tiled JSON": (1000, "chunks", tiled_json),
    "pack Tiled world": (300, "maps", tiled_world),
    "pack LDtk": (300, "levels", ldtk),
    "pack OWMAN": (2000, "files", owman),
    "pack PNG": (1_000_000, "samples", png),
    "pack raw": (1_000_000, "samples", raw),
    "pack hgt": (1_000_000, "samples", hgt),
    "pack folder": (2000, "files", chunk_folder),
    "pack manifest": (3000, "assets", manifest),
    "info": (20_000, "cells", on_world("info", "entities")),
    "verify entities": (20_000, "cells", on_world("verify", "entities")),
    "verify tiles": (100, "cells", on_world("verify", "voxels")),
    "dump entities": (5000, "cells", on_world("dump", "entities")),
    "dump heights": (40, "cells", on_world("dump", "terrain")),
    "path CSV": (50_000, "samples", path("t,x,y\n", "%f,%f,1\n")),
    "path recording": (
        50_000,
        "samples",
        path("# owstream recording 1\ntime,observer,space,x,y,z,teleport\n", '%f,1,"main",%f,0,0,0\n'),
    ),
    "path JSON": (20_000, "samples", path("[\n", '{"t":%f,"x":%f,"y":1},\n', "]")),
    "path JSON Lines": (20_000, "samples", path("", '{"t":%f,"x":%f,"y":1}\n')),
    "path GPX": (20_000, "samples", path("<gpx><rte>", '<rtept lat="1" t="%f" lon="%f"/>', "</rte></gpx>")),
    "replay frames": (6000, "frames", replay_frames),
    "replay observers": (30, "observers", replay_observers),
}
