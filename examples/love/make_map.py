"""Writes a generated valley as a Tiled map, valley.tmx, and its tileset, tiles.png."""

import argparse
import functools
import math
import random
from pathlib import Path

import make_tileset as art

FLIPPED = 1 << 31


@functools.cache
def _hill(x: int, y: int, spacing: int) -> float:
    return random.Random(f"{x} {y} {spacing}").random()


def _noise(x: int, y: int, spacing: int) -> float:
    (left, u), (top, v) = divmod(x, spacing), divmod(y, spacing)
    across, down = (0.5 - math.cos(math.pi * part / spacing) / 2 for part in (u, v))
    rows = [(1 - across) * _hill(left, row, spacing) + across * _hill(left + 1, row, spacing) for row in (top, top + 1)]
    return (1 - down) * rows[0] + down * rows[1]


def _level(x: int, y: int) -> int:
    """From 0 for water to 3 for forest, at a corner. (0, 0) is the start, which has a lake and a wood near it."""
    height = 0.75 * _noise(x, y, 24) + 0.25 * _noise(x, y, 7)
    near = max(0.0, min(1.0, 2 - math.hypot(x, y) / 16))
    height += near * (
        0.44 + 0.16 * _noise(x, y, 5) - 0.017 * y - max(0, 0.3 - math.hypot(x / 1.6 - 4, y - 6) / 22) - height
    )
    return (height > 0.3) + (height > 0.37) + (height > 0.57)


def _corners(side: int) -> list[list[int]]:
    """Levels that differ by at most one from their neighbours', with a road from west to east and water all round."""
    half = side // 2
    levels = [[_level(x - half, y - half) for x in range(side + 1)] for y in range(side + 1)]
    for y, row in enumerate(levels):
        for x in range(side + 1):
            row[x] = min(row[x], max(0, min(x, y, side - x, side - y) - 14), 1 if y - half in (0, 1) else 3)
    for _ in range(2):
        across = [[min(row[max(x - 1, 0) : x + 2]) for x in range(side + 1)] for row in levels]
        for y, row in enumerate(levels):
            lowest = map(min, *across[max(y - 1, 0) : y + 2])
            row[:] = [min(level, low + 1) for level, low in zip(row, lowest, strict=True)]
    return levels


def _plant(ground: int, roll: float) -> int | None:
    choices = {
        0: [(0.03, art.LILY)],
        15: [(0.03, art.ROCK)],
        16: [(0.03, art.ROCK)],
        32: [(0.07, art.FLOWERS), (0.1, art.BUSH), (0.12, art.TREES[1])],
        47: [(0.1, art.TREES[0]), (0.17, art.TREES[1]), (0.25, art.TREES[2]), (0.3, art.MUSHROOMS)],
    }
    return next((tile for limit, tile in choices.get(ground, []) if roll < limit), None)


def _content(side: int) -> tuple[dict[str, list[int]], list[tuple[int, int]]]:
    """The gids of each tile layer, and the places of the gems."""
    levels, half, dice = _corners(side), side // 2, random.Random(1)
    layers = {name: [0] * side**2 for name in ("ground", "plants", "crowns")}
    gems = [(half + 2, half), (half + 4, half)]
    for at in range(side**2):
        y, x = divmod(at, side)
        corners = [levels[y + bit // 2][x + bit % 2] for bit in range(4)]
        low = min(*corners, 2)
        ground = 16 * low + sum(1 << bit for bit, level in enumerate(corners) if level > low)
        plant, flip = _plant(ground, dice.random()), dice.choice((0, FLIPPED))
        if y == half and 14 < x < side - 15:
            ground, plant = art.BRIDGE if ground < 15 else ground, art.BUSH if x == half + 7 else None
        layers["ground"][at] = 1 + ground
        if plant is not None:
            layers["plants"][at] = 1 + plant | flip
        elif ground > 15 and y != half and dice.random() < 0.012:
            gems.append((x, y))
        if plant in art.TREES:
            layers["crowns"][at - side] = 2 + plant | flip
    return layers, gems


def tmx(side: int) -> str:
    layers, gems = _content(side)
    size, grid = f'width="{side}" height="{side}"', f'tilewidth="{art.TILE}" tileheight="{art.TILE}"'
    walkable = '<properties><property name="walkable" type="bool" value="true"/></properties>'
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<map version="1.10" orientation="orthogonal" renderorder="right-down" {size} {grid} infinite="0">',
        f' <tileset firstgid="1" name="valley" {grid} tilecount="{art.COLUMNS * art.ROWS}" columns="{art.COLUMNS}">',
        f'  <image source="tiles.png" width="{art.COLUMNS * art.TILE}" height="{art.ROWS * art.TILE}"/>',
        *(f'  <tile id="{tile}">{walkable}</tile>' for tile in art.WALKABLE),
        " </tileset>",
    ]
    for number, (name, gids) in enumerate(layers.items(), 1):
        rows = ",\n".join(",".join(map(str, gids[at : at + side])) for at in range(0, side**2, side))
        lines.append(f' <layer id="{number}" name="{name}" {size}><data encoding="csv">\n{rows}\n</data></layer>')
    lines.append(' <objectgroup id="4" name="gems">')
    for number, (x, y) in enumerate(gems, 1):
        place = f'x="{x * art.TILE}" y="{(y + 1) * art.TILE}" width="{art.TILE}" height="{art.TILE}"'
        lines.append(f'  <object id="{number}" type="gem" gid="{1 + art.GEM}" {place}/>')
    return "\n".join([*lines, " </objectgroup>", "</map>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--side", type=int, default=512, help="tiles along each side, from 64 (default: 512)")
    args = parser.parse_args()
    if args.side < 64:
        parser.error("--side must be at least 64")
    args.folder.mkdir(parents=True, exist_ok=True)
    (args.folder / "tiles.png").write_bytes(art.png())
    (args.folder / "valley.tmx").write_text(tmx(args.side // 32 * 32), encoding="utf-8")


if __name__ == "__main__":
    main()
