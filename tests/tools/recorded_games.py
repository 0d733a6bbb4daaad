"""Small games that record themselves, and count their own frames and loads."""

import itertools
import math
import random

import pytest
from cli import as_json
from replays import CELL, CHUNK_BYTES

library = pytest.importorskip("owstream")

RECORDING = "game.csv"
LATENCY_S = 0.1
# What a SimulatedClock of that latency is to a replay. A read must not miss its frame for the time that its bytes take.
DEVICE = f"latency={LATENCY_S - 1e-6}s,bandwidth=1000GiB,depth=1024"


def write_town(path):
    """Terrain has three levels of detail, and an asset in each column of cells. Burnt is off at first."""
    generator = random.Random(1)
    with library.PackWriter(path) as pack:
        for name in ("terrain", "collision", "intact"):
            pack.add_layer(name, (CELL, CELL))
        pack.add_layer("burnt", (CELL, CELL), state=library.LayerState.OFF)
        for x in range(-16, 16):
            pack.add_asset(f"rock {x}", generator.randbytes(CHUNK_BYTES))
        for layer, lod in [(0, 0), (0, 1), (0, 2), (1, 0), (2, 0), (3, 0)]:
            for x, y in itertools.product(range(-16 >> lod, 16 >> lod), repeat=2):
                assets = [f"rock {x}"] if layer == lod == 0 else []
                key = library.Key(x, y, layer=layer, lod=lod)
                pack.add_chunk(key, generator.randbytes(CHUNK_BYTES), assets=assets)
    return path


class Game:
    """On a simulated clock, unless `latency_s` is None. The counts begin with `record`."""

    def __init__(self, path, latency_s=LATENCY_S, **options):
        self.clock = None if latency_s is None else library.SimulatedClock(latency_s=latency_s)
        self.world = library.World(path, clock=self.clock, on_event=self.on_event, **options)
        self.observers = []
        self.loads = self.late_frames = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.world.close()

    def on_event(self, event):
        self.loads += event.kind == library.EventKind.LOAD

    def record(self, path=RECORDING):
        self.loads = self.late_frames = 0
        self.world.start_recording(path)

    def join(self, position, radius, **window):
        """Adds an observer behind a loading screen."""
        self.observers.append(self.world.add_observer(position, radius, **window))
        self.observers[-1].wait()
        return self.observers[-1]

    def frame(self, seconds=None):
        self.clock.advance(seconds)
        self.world.update()
        self.late_frames += not all(observer.ready for observer in self.observers)

    def walk(self, frames, speed, turn=0.0):
        """Moves each observer along an arc, at `speed` units a second."""
        for frame in range(frames):
            for observer in self.observers:
                x, y, _ = observer.info().position
                observer.move(x + speed / 60 * math.cos(turn * frame), y + speed / 60 * math.sin(turn * frame))
            self.frame()


def replayed(world, *arguments, **options):
    return as_json("replay", world, *(arguments or [RECORDING]), "--device", DEVICE, "--no-trials", **options)
