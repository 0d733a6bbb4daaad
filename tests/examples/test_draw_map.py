"""The example that draws an imported map gives the picture that the map describes."""

import json
import os
import struct
import zlib

import numpy as np
import pytest
from project import built, run

pytestmark = pytest.mark.skipif("OWSTREAM_DRAW_MAP" not in os.environ, reason="the tools are not built")

SIDE = 4
SHEET = np.random.default_rng(1).integers(0, 256, (2 * SIDE, 3 * SIDE, 3), np.uint8)


def write_png(path, pixels):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b""))


def read_png(path, width, height):
    """Of RGBA in one IDAT chunk. Gives RGB."""
    data = zlib.decompressobj().decompress(path.read_bytes().partition(b"IDAT")[2])
    lines = np.frombuffer(data, np.uint8).reshape(height, 1 + 4 * width)
    pixels = np.zeros((height + 1, width + 1, 4), int)
    for y, x, channel in np.ndindex(height, width, 4):
        left, up, corner = pixels[y + 1, x, channel], pixels[y, x + 1, channel], pixels[y, x, channel]
        paeth = min((left, up, corner), key=lambda near, guess=left + up - corner: abs(guess - near))
        guessed = (0, left, up, (left + up) // 2, paeth)[lines[y, 0]]
        pixels[y + 1, x + 1, channel] = (lines[y, 1 + 4 * x + channel] + guessed) % 256
    return pixels[1:, 1:, :3]


def tile(number):
    return SHEET[number // 3 * SIDE :][:SIDE, number % 3 * SIDE :][:, :SIDE]


def drawn(folder, name, content, left, width, height):
    write_png(folder / "sheet.png", SHEET)
    (folder / name).write_text(json.dumps(content))
    run(built("OWSTREAM_CLI"), "pack", name, "-o", "map.ows", "--strict", cwd=folder)
    run(built("OWSTREAM_DRAW_MAP"), "map.ows", left, 0, width, height, "view.png", cwd=folder)
    return read_png(folder / "view.png", width, height)


def test_a_tiled_map_across_a_chunk_border(tmp_path):
    def layer(gids, **own):
        return {"type": "tilelayer", "chunks": [{"x": -2, "y": 0, "width": 4, "height": 1, "data": gids}]} | own

    sizes = {"tilewidth": SIDE, "tileheight": SIDE}
    layers = [
        layer([1, 2 | 1 << 31, 6 | 1 << 31 | 1 << 29, 1]),
        layer([3, 3, 3, 3], visible=False),
        layer([0, 0, 0, 5]),
        layer([4, 0, 0, 0], offsety=SIDE),
        {"type": "objectgroup", "objects": [{"gid": 3, "x": 0, "y": 2 * SIDE, "width": 2 * SIDE, "height": SIDE}]},
    ]
    content = sizes | {"infinite": True, "tilesets": [sizes | {"firstgid": 1, "image": "sheet.png"}], "layers": layers}
    top = np.hstack([tile(0), np.fliplr(tile(1)), np.rot90(tile(5), -1), tile(4)])
    bottom = np.hstack([tile(3), 0 * tile(0), tile(2).repeat(2, axis=1)])
    assert (drawn(tmp_path, "map.tmj", content, -2 * SIDE, 4 * SIDE, 2 * SIDE) == np.vstack([top, bottom])).all()


def test_an_ldtk_level_with_stacked_tiles(tmp_path):
    tileset = {"uid": 1, "relPath": "sheet.png", "tileGridSize": SIDE, "pxWid": 3 * SIDE, "pxHei": 2 * SIDE}
    tiles = [{"px": [0, 0], "t": 0}, {"px": [2, 0], "t": 4, "f": 2}, {"px": [0, 0], "t": 1, "a": 0}]
    layer = {"__identifier": "a", "__type": "Tiles", "__gridSize": SIDE, "__tilesetDefUid": 1, "gridTiles": tiles}
    level = {"identifier": "L", "worldX": 5000, "worldY": 0, "layerInstances": [layer]}
    content = {"defs": {"tilesets": [tileset]}, "worldLayout": "Free", "levels": [level]}
    wanted = np.hstack([tile(0)[:, :2], np.flipud(tile(4))])
    assert (drawn(tmp_path, "map.ldtk", content, 5000, SIDE + 2, SIDE) == wanted).all()
