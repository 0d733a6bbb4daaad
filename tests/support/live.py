"""What a host has been given, and generated packs to give it, for tests of changes to a running world."""

import random
from dataclasses import dataclass, field, replace

from owstream import Entity, EventKind, Key, PackWriter

SIDE = 5  # Cells of 10 units, in a layer of chunks and a layer of entities.
MIDDLE = (25, 25, 0)
CELLS = [(x, y) for x in range(SIDE) for y in range(SIDE)]


def plain(entity):
    """Only what a pack or the host gives."""
    return Entity(tuple(entity.position), entity.type, bytes(entity.data), tuple(entity.assets), id=entity.id)


@dataclass
class Content:
    assets: dict = field(default_factory=dict)  # Name: (bytes, needs).
    chunks: dict = field(default_factory=dict)  # (x, y): (bytes, needs).
    entities: dict = field(default_factory=dict)  # By id.
    records: dict = field(default_factory=dict)

    def copy(self):
        return Content(dict(self.assets), dict(self.chunks), dict(self.entities), dict(self.records))

    def in_cell(self, cell):
        return [e for e in self.entities.values() if (e.position[0] // 10, e.position[1] // 10) == cell]

    def some_assets(self, rng):
        return tuple(rng.sample(sorted(self.assets), min(rng.randint(0, 2), len(self.assets))))

    def change(self, rng):
        """Makes one random change, which may be none."""
        cell, data = rng.choice(CELLS), rng.randbytes(rng.choice([4, 4, 40]))
        match rng.randrange(7):
            case 0:
                self.chunks[cell] = (data, self.some_assets(rng))
            case 1:
                self.chunks.pop(cell, None)
            case 2:
                name = f"a{rng.randrange(12):02}"
                self.assets[name] = (data, tuple(need for need in self.some_assets(rng) if need < name))
            case 3 | 4:
                id = rng.randint(1, 40)
                self.entities[id] = Entity(any_place(rng), "thing", data, self.some_assets(rng), id=id)
            case 5:
                self.entities.pop(rng.randint(1, 40), None)
            case 6:
                self.records[rng.choice("rs")] = data

    def write(self, path, over=None):
        """Writes it whole, or as a patch over other content."""
        old = over or Content()
        with PackWriter(path) as pack:
            pack.add_layer("ground", (10, 10, 0))
            pack.add_entity_layer("things", (10, 10, 0))
            for name, (data, needs) in self.assets.items():
                if old.assets.get(name) == (data, needs):
                    pack.add_external_asset(name)
                else:
                    pack.add_asset(name, data, assets=needs)
            for cell in CELLS:
                if cell in old.chunks and cell not in self.chunks:
                    pack.delete_chunk(Key(*cell))
                elif self.chunks.get(cell) != old.chunks.get(cell):
                    pack.add_chunk(Key(*cell), self.chunks[cell][0], assets=self.chunks[cell][1])
                # Empty corners keep the map's size.
                if self.in_cell(cell) != old.in_cell(cell) or (not over and cell in (CELLS[0], CELLS[-1])):
                    pack.add_entities(Key(*cell, layer=1), self.in_cell(cell))
            for name, data in self.records.items():
                pack.add_record(name, data)
        return path


def any_place(rng):
    return (rng.randrange(10 * SIDE) + 0.5, rng.randrange(10 * SIDE) + 0.5, 0)


def generate(seed):
    rng, content = random.Random(seed), Content()
    for _ in range(120):
        content.change(rng)
    return content


class Stage:
    """Follows a world's events, and checks that they come in pairs."""

    def __init__(self):
        self.chunks, self.assets, self.entities = {}, {}, {}

    def take(self, events):
        """Returns the chunks, the assets and the entities that they have told of, but for assets that come or go."""
        told = set()
        for event in events:
            if event.kind in (EventKind.LOAD, EventKind.CHANGE, EventKind.EVICT) and event.key.layer == 0:
                told.add(self._put(self.chunks, event.key[:2], event, EventKind.LOAD, EventKind.EVICT))
            elif event.kind in (EventKind.ASSET_LOAD, EventKind.ASSET_CHANGE, EventKind.ASSET_EVICT):
                self._put(self.assets, event.name, event, EventKind.ASSET_LOAD, EventKind.ASSET_EVICT)
                told |= {event.name} if event.kind == EventKind.ASSET_CHANGE else set()
            elif event.kind in (EventKind.ENTITIES_APPEAR, EventKind.ENTITIES_DISAPPEAR):
                for entity in event.entities:
                    appears = event.kind == EventKind.ENTITIES_APPEAR
                    assert (self.entities.pop(entity.id, None) is None) == appears
                    assert set(entity.assets) <= set(self.assets)
                    self.entities.update({entity.id: plain(entity)} if appears else {})
                    told.add(entity.id)
            else:
                assert event.kind != EventKind.FAIL, event.error
        return told

    @staticmethod
    def _put(table, name, event, comes, goes):
        assert (table.pop(name, None) is None) == (event.kind == comes)
        if event.kind != goes:
            table[name] = bytes(event.data)
        return name

    def moved(self, id, position):
        self.entities[id] = replace(self.entities[id], position=position)

    def view(self):
        return dict(self.chunks), dict(self.assets), dict(self.entities)


def play_until(world, clock, stage, kind, each_frame=lambda: None):
    """Returns the event of that kind, and what each update up to it has told of."""
    updates = []
    for _ in range(20000):
        each_frame()
        if clock:
            clock.advance()
        events = world.update()
        updates.append(stage.take(events))
        for event in events:
            if event.kind == kind:
                return event, updates
    raise AssertionError(f"No {kind.name} event came.")


def settle(world, clock, stage, observer):
    told = stage.take(observer.wait())
    quiet = 0
    while quiet < 5:
        if clock:
            clock.advance()
        events = world.update()
        told |= stage.take(events)
        quiet = 0 if events or world.stats().loading_chunks else quiet + 1
    return told
