"""Plays on a save through the Python package, beside a model of what `dump` must then print."""

import copy
import math
import random
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from cli import json_lines, owstream

binding = pytest.importorskip("owstream")

CELL = 10
SIDE = 6
CELLS = [(x, y) for x in range(-SIDE // 2, SIDE // 2) for y in range(-SIDE // 2, SIDE // 2)]


@dataclass
class State:
    chunks: dict = field(default_factory=dict)  # (x, y) in the layer "ground": size
    entities: dict = field(default_factory=dict)  # id: (position, bytes)
    records: dict = field(default_factory=dict)


def cell_of(position):
    return math.floor(position[0] / CELL), math.floor(position[1] / CELL)


def dumped(*arguments, status=0):
    return state_in(owstream("dump", *arguments, status=status).stdout)


def state_in(text):
    state = State()
    for row in json_lines(text):
        if row["type"] == "chunk" and row["layer"] == "ground":
            state.chunks[tuple(row["cell"][:2])] = row["size"]
        elif row["type"] == "entity":
            assert row["id"] not in state.entities, "an entity is doubled"
            state.entities[row["id"]] = (tuple(row["position"]), bytes.fromhex(row["data"]))
        elif row["type"] == "record":
            state.records[row["name"]] = bytes.fromhex(row["data"])
    return state


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def damage(path, marker):
    """Flips a bit of some bytes that the save holds as they are."""
    whole = Path(path).read_bytes()
    assert marker in whole
    Path(path).write_bytes(whole.replace(marker, bytes([marker[0] ^ 1]) + marker[1:]))


class Game:
    """world.ows has a chunk and an entity in each cell. Each chunk that is written has a size of its own."""

    def __init__(self, seed=0):
        self.random = random.Random(seed)
        self.packed = State()
        self.last_size = 1
        with binding.PackWriter("world.ows", name="isle") as pack:
            ground, things = pack.add_layer("ground", (CELL, CELL)), pack.add_entity_layer("things", (CELL, CELL))
            for number, (x, y) in enumerate(CELLS, 1):
                position = (x * CELL + 5, y * CELL + 5, 0)
                pack.add_chunk(binding.Key(x, y, 0, ground), b"p")
                pack.add_entities(binding.Key(x, y, 0, things), [binding.Entity(position, data=b"p", id=number)])
                self.packed.chunks[x, y] = 1
                self.packed.entities[number] = (position, b"p")
        self.state = copy.deepcopy(self.packed)

    @contextmanager
    def playing(self):
        with binding.World("world.ows", save="game.save") as self.world:
            self.world.add_observer((0, 0), SIDE * CELL).wait()
            yield self.world

    def write(self, cell, data=None):
        self.last_size += 1
        data = data or self.random.randbytes(self.last_size)
        self.world.write(cell, data)
        self.state.chunks[cell] = len(data)

    def write_record(self, name, data):
        self.world.write_record(name, data)
        self.state.records[name] = data

    def spawn(self, position, data=b"s"):
        (number,) = self.world.entities.spawn("things", [binding.Entity(position, data=data)])
        self.state.entities[number] = (position, data)
        return number

    def move(self, number, position):
        self.world.entities.move([number], [position])
        self.state.entities[number] = (position, self.state.entities[number][1])

    def destroy(self, number):
        self.world.entities.destroy([number])
        del self.state.entities[number]

    def somewhere(self):
        reach = SIDE * CELL / 2
        return self.random.uniform(-reach, reach), self.random.uniform(-reach, reach), self.random.uniform(-99, 99)

    def play(self):
        """Changes some of everything, and returns a copy of the state."""
        with self.playing() as world:
            for cell in self.random.sample(CELLS, 15):
                self.write(cell)
            for cell in self.random.sample(CELLS, 3):
                world.delete(cell)
                self.state.chunks.pop(cell, None)
            chosen = self.random.sample(sorted(self.state.entities), 24)
            for number in chosen[:18]:
                self.move(number, self.somewhere())
            for number in chosen[18:]:
                self.destroy(number)
            for _ in range(12):
                self.spawn(self.somewhere(), self.random.randbytes(4))
            self.write_record("player", self.random.randbytes(8))
        return copy.deepcopy(self.state)

    def rolled_back(self, then, has):
        """The state, with the cells that `has` chooses as in `then`, and each entity that lies there in either."""
        result = copy.deepcopy(self.state)
        result.chunks = {cell: size for cell, size in result.chunks.items() if not has(cell)}
        result.chunks |= {cell: size for cell, size in then.chunks.items() if has(cell)}
        for state in (self.state, then):
            for number, (position, _) in state.entities.items():
                if has(cell_of(position)):
                    result.entities.pop(number, None)
                    result.entities |= {number: then.entities[number]} if number in then.entities else {}
        return result
