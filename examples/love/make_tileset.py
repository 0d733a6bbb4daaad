"""Draws the tileset of the generated valley. Nothing here concerns streaming."""

import math
import random
import struct
import zlib
from collections.abc import Iterator

TILE, COLUMNS, ROWS = 16, 16, 5
# The first three rows lead from one ground up to the next. Bit 0 of the column is the top left corner, bit 3 the
# bottom right. Each ground is a colour, its flecks and its rim.
GROUNDS = [(0x2F6F9F, 0x4A8CB8, 0), (0xE6C98F, 0xD6B678, 0xF4FAF8), (0xA3B04F, 0xB9C25E, 0x7F9444)]
GROUNDS += [(0x7C9444, 0xC98A3C, 0x6C863E)]
BRIDGE, BUSH, STUMP, ROCK, FLOWERS, MUSHROOMS, LILY, GEM, HERO = range(48, 57)
# Three trees, each a trunk and then a crown for the tile above.
TREES = (64, 66, 68)
WALKABLE = [7, 11, 13, 14, *range(15, 48), BRIDGE, STUMP, FLOWERS, MUSHROOMS]

Pixels = dict[tuple[int, int], int]


def _points(width: int = TILE, height: int = TILE) -> Iterator[tuple[int, int]]:
    return ((x, y) for y in range(height) for x in range(width))


def _box(left: int, top: int, width: int, height: int, colour: int) -> Pixels:
    return {(left + x, top + y): colour for x, y in _points(width, height)}


def _oval(x: float, y: float, wide: float, high: float, colour: int) -> Pixels:
    inside = (
        at for at in _points(TILE, 2 * TILE) if math.hypot((at[0] + 0.5 - x) / wide, (at[1] + 0.5 - y) / high) <= 1
    )
    return dict.fromkeys(inside, colour)


def _outlined(pixels: Pixels) -> Pixels:
    return {(x + dx, y + dy): 0x38302C for x, y in pixels for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))} | pixels


def _ground(level: int, corners: int) -> Pixels:
    pixels = {}
    for x, y in _points():
        u, v = (x + 0.5) / TILE, (y + 0.5) / TILE
        weights = ((1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v)
        cover = sum(weight for bit, weight in enumerate(weights) if corners >> bit & 1)
        cover += 0.04 * (math.sin(2 * math.tau * u) + math.cos(2 * math.tau * v))
        upper = level + (cover > 0.5)
        colour, fleck, rim = GROUNDS[upper]
        flecked = random.Random(f"{upper} {x // (3 if upper == 0 else 1)} {y}").random() < 0.035
        pixels[x, y] = rim if 0.5 < cover < 0.6 else fleck if flecked else colour
        if level == 0 and 0.2 < cover <= 0.5:
            pixels[x, y] = 0x5AA8C4
    return pixels


def _tree(dark: int, middle: int, light: int) -> Pixels:
    leaves = _oval(8, 17, 7, 7, dark) | _oval(8, 10, 5.6, 7, dark) | _oval(7, 15, 5.4, 5.4, middle)
    leaves |= _oval(7.4, 9, 4.2, 5, middle) | _oval(6.4, 8, 2.2, 2.8, light) | _oval(5, 15, 2, 1.6, light)
    return _outlined(_box(7, 22, 3, 8, 0x7A4E34) | leaves)


def _hero(step: int) -> Pixels:
    legs = _box(5 + step, 12, 2, 3, 0x4A4060) | _box(9 - step, 12, 2, 3 - step, 0x4A4060)
    head = _oval(8, 6, 4, 3.4, 0xFFD4AC) | _oval(7.6, 3, 4.4, 2, 0x7048A0) | _box(3, 4, 10, 1, 0x56348A)
    return _outlined(
        legs | _box(4, 9, 8, 4, 0xF0F0E0) | head | _box(7, 6, 1, 2, 0x38302C) | _box(10, 6, 1, 2, 0x38302C)
    )


def _tiles() -> dict[int, Pixels]:
    tiles = {16 * level + corners: _ground(level, corners) for level in range(3) for corners in range(16)}
    tiles[BRIDGE] = {(x, y): 0x6C4630 if x % 4 == 3 else 0x8C603C if y % 15 == 0 else 0xB0804C for x, y in _points()}
    berries = dict.fromkeys([(5, 8), (9, 6), (11, 10), (7, 11)], 0xF05068)
    tiles[BUSH] = _outlined(_oval(8, 9, 6.6, 5.6, 0x3C6C44) | _oval(7, 7.6, 4.6, 3.6, 0x548C4C) | berries)
    tiles[STUMP] = _outlined(_box(6, 9, 5, 3, 0x7A4E34) | _box(6, 8, 5, 2, 0xE0B878))
    tiles[ROCK] = _outlined(_oval(8, 10, 6, 4.4, 0x7C7C88) | _oval(7, 8.6, 4.2, 2.8, 0xACACB4))
    tiles[FLOWERS], tiles[MUSHROOMS] = {}, {}
    for x, y in ((3, 5), (11, 3), (8, 10)):
        tiles[FLOWERS] |= _box(x, y, 1, 4, 0x5C7C38) | _oval(x + 0.5, y + 0.5, 1.4, 1.4, 0xFFF8E8) | {(x, y): 0xF0B030}
    for x, y in ((4, 9), (10, 6)):
        tiles[MUSHROOMS] |= _box(x - 1, y, 2, 4, 0xF4E8D0) | _oval(x, y, 3, 1.8, 0xD04838) | {(x - 1, y - 1): 0xFFFFFF}
    tiles[LILY] = _oval(7, 9, 4.4, 3, 0x4C9460) | _oval(8, 7.6, 1.6, 1.4, 0xF8B8D0)
    facets = (at for at in _points() if abs(at[0] - 7.5) + abs(at[1] - 7.5) * 0.8 < 5)
    tiles[GEM] = _outlined({(x, y): (0xE0FFFF, 0x68E0F0, 0x38A0D8)[(x > 7) + (y > 7)] for x, y in facets})
    tiles[HERO], tiles[HERO + 1] = _hero(0), _hero(1)
    leaves = ((0xA8442C, 0xD46C30, 0xF0A048), (0xB8802C, 0xE0B03C, 0xF8DC70), (0x2C5844, 0x3C7850, 0x5C9C5C))
    for trunk, colours in zip(TREES, leaves, strict=True):
        tiles[trunk + 1] = _tree(*colours)
        tiles[trunk] = {(x, y - TILE): colour for (x, y), colour in tiles[trunk + 1].items()}
    return tiles


def png() -> bytes:
    tiles, rows = _tiles(), bytearray()
    for x, y in _points(COLUMNS * TILE, ROWS * TILE):
        colour = tiles.get(y // TILE * COLUMNS + x // TILE, {}).get((x % TILE, y % TILE))
        rows += bytes(x == 0) + (0 if colour is None else colour << 8 | 255).to_bytes(4, "big")
    header = struct.pack(">IIBBBBB", COLUMNS * TILE, ROWS * TILE, 8, 6, 0, 0, 0)
    parts = (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    chunks = (struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in parts)
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
