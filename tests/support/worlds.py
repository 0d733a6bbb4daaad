"""Generated worlds, and a brute-force model of a window, for tests that use the Python package."""

import itertools
import math
import random

from project import run

import owstream
from owstream import EventKind, Key

CELL = 10


def content(key):
    return random.Random(repr(tuple(Key(*key)))).randbytes(100)


def square(half):
    return [Key(x, y) for x in range(-half, half) for y in range(-half, half)]


def write_world(path, keys, cell_size=(CELL, CELL), **options):
    with owstream.PackWriter(path, **options) as pack:
        pack.add_layer("ground", cell_size)
        for key in keys:
            pack.add_chunk(key, content(key))
    return path


def window(position, radius, cell_size=(CELL, CELL, 0), box=False):
    """Tries every cell nearby."""
    axes = []
    for at, size in zip([*position, 0][:3], cell_size, strict=True):
        if size == 0:
            axes.append([(0, 0)])
            continue
        cells = range(math.floor((at - radius) / size) - 1, math.floor((at + radius) / size) + 2)
        axes.append([(cell, max(cell * size - at, at - (cell + 1) * size, 0)) for cell in cells])
    return {
        Key(x, y, z)
        for (x, dx), (y, dy), (z, dz) in itertools.product(*axes)
        if (max(dx, dy, dz) <= radius if box else dx * dx + dy * dy + dz * dz <= radius * radius)
    }


class Host:
    """Keeps what a game would, and checks that loads and evicts alternate."""

    def __init__(self):
        self.resident = {}
        self.events = []

    def __call__(self, event):
        self.events.append(event)
        if event.kind == EventKind.LOAD:
            assert event.key not in self.resident
            self.resident[event.key] = event.data
        elif event.kind == EventKind.CHANGE:
            assert event.key in self.resident
            self.resident[event.key] = event.data
        elif event.kind == EventKind.EVICT:
            del self.resident[event.key]

    def take(self, events):
        for event in events:
            self(event)

    def holds(self, keys):
        return self.resident == {key: content(key) for key in keys}


def check_minimal_example(program, folder, **options):
    """The example waits for a window of radius 200 at the origin, and then walks on without waiting."""
    output = run(program, write_world(folder / "minimal.ows", square(12), (64, 64)), **options).stdout
    lines = [line.split(":")[0].split() for line in output.splitlines()]
    loads, evicts = (
        [Key(*map(int, cell.split(","))) for kind, cell in lines if kind == name] for name in ("load", "evict")
    )
    first = window((0, 0), 200, (64, 64, 0))
    assert set(loads[: len(first)]) == first
    assert sorted(loads) == sorted(evicts)
