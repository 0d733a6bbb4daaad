"""A small world, and a brute-force model of its windows, for the suites that replay."""

import itertools
import math
import random
from pathlib import Path

from cli import as_json, json_lines, owstream, write_files

CELL = 10
CHUNK_BYTES = 2000
WALK = [(0, -73.3, -61.7), (2, 51.9, -20.1), (3, 51.9, -20.1), (5, -30.7, 77.3)]
SLOW = "latency=150ms,bandwidth=200KiB,depth=8"


def pack_cells(folder, cells, cell_size, *options):
    generator = random.Random(1)
    write_files(folder / "in", {"_".join(map(str, cell)): generator.randbytes(CHUNK_BYTES) for cell in cells})
    owstream("pack", folder / "in", "-o", folder / "world.ows", "--cell-size", cell_size, *options)
    return folder / "world.ows"


CELLS = {(x, y) for x, y in itertools.product(range(-10, 10), repeat=2) if (x * 7 + y * 13) % 5 != 0}


def write_path(rows, header="t,x,y", name="walk.csv"):
    Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return name


def replay(*arguments, **options):
    result = as_json("replay", *arguments, "--events", "events.jsonl", **options)
    return result, json_lines(Path("events.jsonl").read_text())


def position_at(rows, time):
    for (t0, *a), (t1, *b) in itertools.pairwise(rows):
        if time < t1:
            return [p + (q - p) * (time - t0) / (t1 - t0) for p, q in zip(a, b, strict=True)]
    return rows[-1][1:]


def window(position, radius, shape="sphere", cells=CELLS):
    def distance(cell):
        gaps = [max(c * CELL - p, p - (c + 1) * CELL, 0) for c, p in zip(cell, position, strict=True)]
        return max(gaps) if shape == "box" else math.hypot(*gaps)

    return {cell for cell in cells if distance(cell) <= radius}


def delivered_by_frame(events, frames, axes=(0, 1)):
    delivered = set()
    by_frame = {frame: list(group) for frame, group in itertools.groupby(events, lambda event: event["frame"])}
    for frame in range(frames):
        for event in by_frame.pop(frame, []):
            cell = tuple(event["cell"][axis] for axis in axes)
            assert (cell in delivered) == (event["event"] == "evict")
            delivered ^= {cell}
        yield delivered
    assert not by_frame


def first_window(events, axes=(0, 1)):
    return next(delivered_by_frame(events, 1, axes))
