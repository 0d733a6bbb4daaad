"""A game that uploads, shows and hides, and checks each event against what it has been told before."""

import itertools
import math
from unittest import mock

from owstream import EventKind, Key, SimulatedClock, World, _world
from owstream._values import new_struct

# The package itself always polls, so "c_callback" goes round it to the library's own on_event.
DELIVERIES = ["polling", "on_event", "c_callback"]
# These have a real clock and next to no frame budget, so that an update delivers only what it may not put off.
HURRIED = ["hurried_on_event", "hurried_c_callback"]


def gaps(position, key, cell_size):
    """How far a position lies outside a cell along each sliced axis."""
    sides = [size * 2**key.lod for size in cell_size]
    axes = zip(position, key[:3], sides, strict=False)
    return [max(cell * side - at, at - (cell + 1) * side, 0) if side else 0 for at, cell, side in axes]


def grid(half, layer=0, lod=0):
    return [Key(x, y, layer=layer, lod=lod) for x, y in itertools.product(range(-half, half), repeat=2)]


def within(position, radius, keys, cell_size):
    return {key for key in keys if math.hypot(*gaps(position, key, cell_size)) <= radius}


class Stage(World):
    """`upload_frames(key)` is how long an upload takes, and `needs(key)` names the assets of a chunk or an asset."""

    def __init__(self, path=None, delivery="polling", *, latency_s=0.0, **options):
        self.resident, self.uploading, self.shown, self.active, self.assets = set(), {}, set(), {}, {}
        self.log, self.frames = [], 0
        self.upload_frames, self.needs, self.check = (lambda _: 3), (lambda _: ()), (lambda: None)
        self._uploaded_layers = set()
        self._clock = None if delivery in HURRIED else SimulatedClock(latency_s=latency_s)
        options |= {"clock": self._clock} if self._clock else {"workers": 0, "frame_budget_s": 1e-9}
        if delivery.endswith("c_callback"):
            self._open_with_c_callback(path, options)
        else:
            super().__init__(path, on_event=None if delivery == "polling" else self.hear, **options)

    def _open_with_c_callback(self, path, options):
        def describe(ctype, **fields):
            def hear(_world, event):
                self.hear(self._connection.events._convert(event))
                if event.kind == EventKind.SWITCHED:
                    self._connection.events.switches.discard(event.handle)

            on_event = self._connection.hooks.wrap("void(void *, ows_world *, const ows_event *)", hear, may_call=True)
            return new_struct(ctype, on_event=on_event, frame_budget_s=options.get("frame_budget_s"), **fields)

        with mock.patch.object(_world, "new_struct", describe):
            super().__init__(path, **options)
        self._connection.events.poll = lambda *_: False

    def set_rules(self, layer, **rules):
        super().set_rules(layer, **rules)
        if rules.get("uploads"):
            self._uploaded_layers.add(self._layer_number(layer))

    @property
    def usable(self):
        return self.resident - self.uploading.keys()

    def has_assets(self, names):
        return all(name in self.assets and self.assets[name] not in self.uploading for name in names)

    def heard(self, *kinds):
        return [event for event in self.log if event.kind in kinds]

    def hear(self, event):
        self.log.append(event)
        kind, key = event.kind, event.key
        assert event.error is None or kind == EventKind.OVER_BUDGET, event
        if kind in (EventKind.LOAD, EventKind.ASSET_LOAD):
            self._load(event)
        elif kind in (EventKind.EVICT, EventKind.ASSET_EVICT):
            assert key not in self.shown, event
            self.resident.remove(key)
            self.uploading.pop(key, None)
            self.assets.pop(event.name, None)
        elif kind == EventKind.SHOW:
            assert key in self.resident and key not in self.uploading and key not in self.shown, event
            self.shown.add(key)
        elif kind == EventKind.HIDE:
            self.shown.remove(key)
        for entity in event.entities:
            if kind == EventKind.ENTITIES_APPEAR:
                assert entity.id not in self.active and self.has_assets(entity.assets), entity
                self.active[entity.id] = entity
            else:
                del self.active[entity.id]

    def _load(self, event):
        key = event.key
        assert key not in self.resident and self.has_assets(self.needs(event.name or key)), event
        self.resident.add(key)
        if event.name:
            self.assets[event.name] = key
        if key.layer in self._uploaded_layers:
            frames = self.upload_frames(key)
            if frames:
                self.uploading[key] = self.frames + frames
            else:
                self.set_usable(key)

    def finish_uploads(self, keys=None):
        for key in list(self.uploading if keys is None else keys):
            del self.uploading[key]
            self.set_usable(key)

    def on_frame(self, events):
        for event in events:
            self.hear(event)
        self.check()
        self.frames += 1
        self.finish_uploads([key for key, due in self.uploading.items() if due <= self.frames])

    def play(self, frames=1):
        for _ in range(frames):
            self.on_frame(self.update(self.frames / 60))

    def rest(self, quiet_frames=30):
        """Plays until nothing has happened for a while, and fails if that time never comes."""
        for _ in range(300):
            before = len(self.log), len(self.uploading), self.stats().reads
            self.play(quiet_frames if self._clock else 10 * quiet_frames)
            if before == (len(self.log), len(self.uploading), self.stats().reads):
                return
        raise AssertionError(f"The world does not come to rest: {self.log[-6:]}")

    def __exit__(self, kind, *_):
        if kind is not None:
            return self.abandon()
        self._uploaded_layers.clear()
        for event in self.close():
            self.hear(event)
        assert (self.resident, self.shown, self.active) == (set(), set(), {})
        return None


# For a test that compares what is resident with a window.
EXACT = {"hysteresis_cells": 0, "hysteresis_s": 0, "lookahead_s": 0}


def endless(world, name, cell_size, **options):
    """Adds a layer that has a chunk in every cell."""
    return world.add_layer(name, cell_size, lambda _: b"x", max_chunk_bytes=1, **options)


def wander(generator, steps, reach, step, axes=2):
    """Positions within `reach` of the origin: mostly steps of up to `step`, and some jumps."""
    at = [0.5] * axes
    for _ in range(steps):
        if generator.random() < 0.05:
            at = [generator.uniform(-reach, reach) for _ in at]
        at = [min(max(part + generator.uniform(-step, step), -reach - 0.3), reach + 0.3) for part in at]
        yield tuple(at)
