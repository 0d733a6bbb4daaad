"""Plays at random in a generated world, under locks and tight budgets, beside a model."""

import contextlib
import dataclasses
import itertools
import os
import random
from collections import Counter

import pytest
from worlds import Host, window

import owstream
from owstream import BudgetError, Entity, EventKind, Key, LockedError, NotLoadedError, PackWriter, World

CELL = (10, 10)
GROUND, BIRDS, TREES = range(3)
NAMES = ["ground", "birds", "trees"]
AMPLE = 1 << 22
SIDE = range(-3, 4)
PACKED = {(x, y) for x in SIDE for y in SIDE if (x + 2 * y) % 3 == 0}
PATCHED_AWAY = {(0, 0), (1, 0)}
ASSETS = ["oak", "owl"]


def ground_at(key):
    if key.space == key.lod == 0 and key[:2] in PATCHED_AWAY:
        return None
    if key.space == key.lod == 0 and key[:2] in PACKED:
        return b"packed %d %d" % key[:2] * 9
    return None if (key.x * key.y) % 5 == 4 else repr(tuple(key)).encode() * (1 + key.x % 7)


def trees_at(key, read=ground_at):
    return b"|".join((read(key._replace(x=key.x + step, layer=GROUND)) or b"")[:40] for step in (-1, 0, 1))


def birds_at(key):
    if key.space == 0 and key[:2] in PATCHED_AWAY:
        return []
    return [
        Entity((key.x * 10 + n, key.y * 10 + 1, 0), f"{tuple(key)} {n}", b"x" * 9 * n, ASSETS[:n], space=key.space)
        for n in range((key.x + key.y) % 3)
    ]


def write_packs(folder):
    ids = itertools.count(1)
    with PackWriter(folder / "base.ows") as base, PackWriter(folder / "patch.ows") as patch:
        for pack in (base, patch):
            pack.add_layer("ground", CELL)
            pack.add_entity_layer("birds", CELL)
        for name in ASSETS:
            base.add_asset(name, name.encode() * 40)
        for x, y in sorted(PACKED - PATCHED_AWAY):
            base.add_chunk((x, y), ground_at(Key(x, y)))
            cell = Key(x, y, layer=BIRDS)
            if birds := birds_at(cell):
                base.add_entities(cell, [dataclasses.replace(bird, id=next(ids)) for bird in birds])
        for (x, y), layer in itertools.product(PATCHED_AWAY, (GROUND, BIRDS)):
            patch.delete_chunk(Key(x, y, layer=layer))


def essence(bird):
    return bird.type, tuple(bird.position), bird.space, bytes(bird.data)


def home(bird):
    return Key(int(bird.position[0] // 10), int(bird.position[1] // 10), 0, BIRDS, bird.space)


class Game:
    """A bird is known by its type, which no other has."""

    def __init__(self, packs, folder, seed):
        self.packs, self.folder, self.random = packs, folder, random.Random(seed)
        self.chunks, self.birds = {}, {}  # What play has changed. None is deleted.
        self.serial, self.time_s, self.save = itertools.count(), 0, folder / "game.save"
        self.open()

    def open(self, **more):
        pick = self.random.choice
        self.host, self.active, self.locks, self.prepared = Host(), set(), [], Counter()
        options = pick([{"workers": 0}, {"clock": owstream.SimulatedClock(latency_s=pick([0, 0.03]))}])
        if self.random.random() < 0.3:
            options.update(prepare=self.prepare, dispose=lambda key, _: self.prepared.subtract([key]))
        self.budget = self.highest = pick([2500, 5000, 12000, AMPLE])
        self.world = world = World(
            self.packs / "base.ows",
            patches=[self.packs / "patch.ows"],
            save=self.save,
            seed=7,
            budget_bytes=self.budget,
            on_event=pick([None, self.hear]),
            frame_budget_s=60,
            hysteresis_cells=pick([0, 1]),
            hysteresis_s=pick([0, 0.2]),
            lookahead_s=pick([0, 0.3]),
            commit_interval_s=pick([0, 0.2, 100]),
            **options | more,
        )
        world.add_layer("ground", CELL, lod_count=2)
        world.add_layer("trees", CELL)
        world.add_space("cave")
        for name, make, inputs in [
            ("ground", self.make_ground, {}),
            ("birds", lambda scope, key, seed: scope.spawn_entities(BIRDS, birds_at(key)), {}),
            ("trees", lambda scope, key, seed: trees_at(key, scope.read), {"ground": 1}),
        ]:
            world.add_generator(name, make, inputs=inputs, max_chunk_bytes=pick([400, 900]), keep=pick([False, True]))
        self.across = pick([1, 2])
        world.regions.setup(NAMES, size=(10 * self.across, 10 * self.across), threads=1)
        self.observers = [
            world.add_observer(self.place(), 11, required_radius=4, layers={"ground": (11, 4, pick([1, 2]))})
            for _ in range(pick([1, 2]))
        ]

    def make_ground(self, scope, key, seed):
        if data := ground_at(key):
            scope.write(key, data, assets=ASSETS[: key.y % 2])

    def prepare(self, key, data):
        self.prepared[key] += 1
        return data

    def hear(self, event):
        self.host(event)
        if event.kind in (EventKind.ENTITIES_APPEAR, EventKind.ENTITIES_DISAPPEAR):
            for bird in event.entities:
                assert (bird.type in self.active) == (event.kind == EventKind.ENTITIES_DISAPPEAR)
                self.active ^= {bird.type}
        assert event.kind != EventKind.FAIL, event

    # ---- The model.
    def chunk(self, key):
        return self.chunks[key] if key in self.chunks else (ground_at if key.layer == GROUND else trees_at)(key)

    def flock(self, cell):
        changed = [bird for bird in self.birds.values() if bird and home(bird) == cell]
        return sorted(map(essence, changed + [bird for bird in birds_at(cell) if bird.type not in self.birds]))

    def place(self):
        return self.random.uniform(-25, 25), self.random.uniform(-15, 15), 0

    def near(self, layers=(GROUND, TREES)):
        info = self.random.choice(self.observers).info()
        x, y = (int(at // 10) + self.random.randint(-1, 1) for at in info.position[:2])
        return Key(x, y, 0, self.random.choice(layers), info.space)

    def data(self):
        return self.random.randbytes(self.random.choice([0, 10, 150]))

    def altered(self, bird):
        return dataclasses.replace(bird, position=self.place(), data=self.data(), space=self.random.choice([0, 0, 1]))

    def new_bird(self):
        return self.altered(Entity((0, 0), f"new {next(self.serial)}", assets=ASSETS[: self.random.randrange(3)]))

    # ---- The moves.
    def update(self):
        self.time_s += 0.05
        for event in self.world.update(self.time_s):
            self.hear(event)
        assert self.world.stats().peak_bytes <= self.highest

    def walk(self):
        observer = self.random.choice(self.observers)
        if self.random.random() < 0.3:
            observer.teleport(*self.place(), space=self.random.choice([0, 0, 1]))
        else:
            observer.move(*(at + self.random.uniform(-6, 6) for at in observer.info().position[:2]))

    def write(self):
        key, data = self.near(), self.random.choice([None, self.data(), self.data()])
        self.world.delete(key) if data is None else self.world.write(key, data, assets=ASSETS[: len(data) % 3])
        self.chunks[key] = data

    def revert(self):
        key = self.random.choice([*self.chunks, self.near()])
        self.world.revert(key)
        self.chunks.pop(key, None)

    def invalidate(self):
        key = self.near()
        self.world.invalidate(key._replace(layer=0), key._replace(x=key.x + 1, layer=2, lod=1))

    def change_bird(self):
        birds, entities = sorted(self.world.entities, key=essence), self.world.entities
        if not birds or self.random.random() < 0.25:
            entities.spawn(BIRDS, [bird := self.new_bird()])
            self.birds[bird.type] = bird
        elif self.random.random() < 0.25:
            entities.destroy([(bird := self.random.choice(birds)).id])
            self.birds[bird.type] = None
        else:
            entities.edit([bird := self.altered(self.random.choice(birds))])
            self.birds[bird.type] = bird

    def work_in(self, scope, region, chunks, birds):
        """Checks what a scope sees of a region, and notes the edits that it then makes."""
        across = self.across
        for dx, dy, layer in itertools.product(range(across), range(across), (GROUND, TREES, BIRDS)):
            key = Key(region[0] * across + dx, region[1] * across + dy, 0, layer, region[3])
            with contextlib.suppress(NotLoadedError):
                if layer != BIRDS:
                    assert scope.read(key) == self.chunk(key), key
                    if self.random.random() < 0.15:
                        chunks[key] = data = self.random.choice([None, self.data(), self.data()])
                        scope.delete(key) if data is None else scope.write(key, data)
                    continue
                seen = sorted(scope.read_entities(key), key=essence)
                assert list(map(essence, seen)) == self.flock(key), key
                for bird in seen:
                    if self.random.random() < 0.2:
                        birds[bird.type] = after = self.random.choice([None, self.altered(bird), self.altered(bird)])
                        scope.edit_entities([after]) if after else scope.destroy_entities([bird.id])
        if self.random.random() < 0.2:
            scope.spawn_entities(BIRDS, [bird := self.new_bird()])
            birds[bird.type] = bird

    def lock(self):
        key = self.near()
        region = (key.x // self.across, key.y // self.across, 0, key.space)
        self.locks.append((self.world.regions.lock([region], writes=NAMES), region))

    def unlock(self):
        if not self.locks:
            return
        held, region = self.locks.pop(self.random.randrange(len(self.locks)))
        chunks, birds = {}, {}
        with held:
            self.work_in(held, region, chunks, birds)
        self.chunks |= chunks
        self.birds |= birds

    def run(self):
        chunks, birds = {}, {}
        self.world.regions.run(lambda scope, region: self.work_in(scope, region, chunks, birds), writes=NAMES)
        self.chunks |= chunks
        self.birds |= birds

    def set_budget(self, budget=None):
        self.budget = budget or self.random.choice([2500, 5000, 12000])
        self.highest = max(self.highest, self.budget)
        self.world.set_budget(self.budget)

    def flush(self):
        self.world.flush()

    def close(self):
        for held, _ in self.locks:
            held.discard()
        for event in self.world.close():
            self.hear(event)
        assert not self.host.resident
        assert not self.active
        assert not any(self.prepared.values())

    def reopen(self):
        more = {}
        if self.random.random() < 0.3:
            self.world.snapshot(self.folder / "slot")
            more = {"snapshot": self.folder / "slot"}
        self.close()
        self.open(**more)

    def settle(self):
        """It must come to rest, and then agree with the model."""
        for held, _ in self.locks:
            held.discard()
        self.locks.clear()
        if self.random.random() < 0.3:
            self.set_budget(AMPLE)
        still = 0
        for _ in range(1000):
            before = len(self.host.events), self.world.stats().generated_chunks
            self.update()
            stats = self.world.stats()
            still = still + 1 if before == (len(self.host.events), stats.generated_chunks) else 0
            if still > 12:
                break
        assert still > 12, "It never comes to rest."
        for key, data in self.host.resident.items():
            assert key.layer == BIRDS or data == self.chunk(key), key
        active = list(self.world.entities)
        assert {bird.type for bird in active} == self.active
        for bird in active:
            assert essence(bird) in self.flock(bird.cell)
        for info in (observer.info() for observer in self.observers):
            assert info.readiness != owstream.Readiness.PENDING
            for x, y, *_ in window(info.position, 11) if self.budget == AMPLE else []:
                for key in (Key(x, y, 0, layer, info.space) for layer in (GROUND, TREES)):
                    assert self.host.resident.get(key) == self.chunk(key), key
                cell = Key(x, y, 0, BIRDS, info.space)
                assert sorted(essence(bird) for bird in active if bird.cell == cell) == self.flock(cell), cell

    def play(self, steps):
        weights = {self.update: 30, self.walk: 12, self.write: 5, self.revert: 2, self.invalidate: 3, self.lock: 5}
        weights |= {self.change_bird: 8, self.unlock: 5, self.run: 2, self.set_budget: 1, self.flush: 1}
        weights |= {self.reopen: 0.5, self.settle: 1.5}
        for move in self.random.choices(list(weights), list(weights.values()), k=steps):
            with contextlib.suppress(BudgetError, LockedError):
                move()
        self.set_budget(AMPLE)
        self.settle()
        self.close()


@pytest.fixture(scope="module")
def packs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packs")
    write_packs(folder)
    return folder


@pytest.mark.parametrize("seed", range(int(os.environ.get("OWSTREAM_TEST_SEEDS", "4"))))
def test_a_generated_world_agrees_with_a_model(packs, tmp_path, seed):
    Game(packs, tmp_path, seed).play(200)
