"""A generated world in several versions, and a game that checks every byte that it is given."""

import contextlib
import random

from servers import wait_until
from worlds import CELL, square, window

import owstream
from owstream import EventKind

KEYS = square(10)


def chunk(key, version=0):
    return random.Random(repr((key[0], key[1], version))).randbytes(3000)


def write_version(path, version, **options):
    with owstream.PackWriter(path, compression=0, **options) as pack:
        pack.add_layer("ground", (CELL, CELL))
        for key in KEYS:
            pack.add_chunk(key, chunk(key, version))
    return path


def files_of(folder, prefix):
    """A folder of slices as the content of a Mock."""
    return {f"{prefix}/{path.name}": path.read_bytes() for path in folder.iterdir()}


class Game:
    def __init__(self, url, version=0, options=None, **http):
        self.version, self.resident, self.failures = version, set(), []
        options = {"lookahead_s": 0, **(options or {})}
        self.world = owstream.World(url, on_event=self.on_event, http=owstream.Http(**http), **options)

    def on_event(self, event):
        if event.kind == EventKind.LOAD:
            assert event.data == chunk(event.key, self.version)
            self.resident.add(event.key)
        elif event.kind == EventKind.EVICT:
            self.resident.remove(event.key)
        elif event.kind == EventKind.FAIL:
            self.failures.append(str(event.error))

    def visit(self, position=(0, 0), radius=25):
        observer = self.world.add_observer(position, radius=radius)
        observer.wait()
        assert self.resident >= window(position, radius) & set(KEYS)
        observer.remove()

    def play_until(self, condition):
        wait_until(lambda: self.world.update() or condition())

    def reach(self, position, radius=25):
        """Like `visit`, but it gives up in the end."""
        observer = self.world.add_observer(position, radius=radius)
        self.play_until(lambda: self.resident >= window(position, radius) & set(KEYS))
        observer.remove()

    def read_in_the_end(self, key):
        """A read that blocks does not wait for the back-off, but a short time-out may fail it on a busy machine."""

        def has_read():
            with contextlib.suppress(owstream.UnavailableError):
                assert self.world.read(key) == chunk(key, self.version)
                return True
            return False

        wait_until(has_read)

    def first_failure(self, position):
        observer = self.world.add_observer(position, radius=25)
        self.play_until(lambda: self.failures)
        observer.remove()
        return self.failures[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.world.close()
