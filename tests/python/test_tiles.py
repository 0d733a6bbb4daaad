"""Tile layers, against a model that is a dictionary of stacks."""

import itertools
import random

import numpy as np
import pytest

import owstream
from owstream import TILE_EMPTY, TILE_NOT_LOADED, EventKind, Key, Plane, Shape, SimulatedClock, Tile, World

# tile_size and chunk_tiles.
GRIDS = {
    "2D": ((2, 2, 0), (7, 5, 1)),
    "wide": ((1, 1, 0), (37, 2, 1)),
    "Y-up": ((1, 0, 0.5), (4, 3, 6)),
    "3D": ((1, 2, 3), (5, 3, 4)),
}
FIELDS = {
    Plane.ID: lambda tile: tile.id,
    Plane.FLAGS: lambda tile: tile.flags,
    Plane.FLIPS: lambda tile: tile.flips,
    Plane.OFFSET_X: lambda tile: tile.offset[0],
    Plane.OFFSET_Y: lambda tile: tile.offset[1],
    Plane.OFFSET_Z: lambda tile: tile.offset[2],
}


class Model:
    """The cells from -2 to 1 on each sliced axis are loaded, and no others."""

    def __init__(self, grid, seed):
        self.tile_size, self.sides = GRIDS[grid]
        self.random = random.Random(f"{grid} {seed}")
        self.stacks = {}
        self.ranges = [range(-2 * n, 2 * n) if size else range(n) for size, n in zip(*GRIDS[grid], strict=True)]
        # Small limits keep planes narrow or uniform, and large ones make them wide.
        self.ids = [1, 255, 256, 65535, 65536, 2**31][seed % 6]

    def load(self, world):
        cells = itertools.product(*(range(-2, 2) if size else [0] for size in self.tile_size))
        for cell in cells:
            centre = [(c + 0.5) * size * n for c, size, n in zip(cell, self.tile_size, self.sides, strict=True)]
            world.add_observer(centre, 0.1, shape=Shape.BOX).wait()
        return world.tiles("map")

    def position(self):
        return tuple(self.random.choice(axis) for axis in self.ranges)

    def tile(self):
        pick = self.random.choice
        id = pick([0, self.ids - 1, self.random.randrange(self.ids)])
        if self.random.random() < 0.8:
            return Tile(id, 1)
        offset = tuple(pick([0, 0, -1, 127, -129, 32767, -32768]) for _ in range(3))
        return Tile(id, pick([0, 1, 2, 3, 256, 2**31 - 1]), self.random.randrange(16), offset)

    def some_stacks(self, count):
        depths = [0, 1, 1, 1, 2, 3, 11]
        return [(self.position(), [self.tile() for _ in range(self.random.choice(depths))]) for _ in range(count)]

    def some_planes(self):
        """A box within the loaded cells, with its ids and flags, which are put in the model."""
        low, high = np.sort([self.position(), self.position()], axis=0)
        shape = (high - low + 1)[::-1]
        choices = self.random.sample([TILE_EMPTY, TILE_NOT_LOADED, 0, self.ids - 1, self.ids // 2], k=3)
        rng = np.random.default_rng(self.random.getrandbits(32))
        ids = rng.choice(choices[: self.random.randint(1, 3)], shape)
        flags = self.random.choice([None, 5, rng.integers(4, size=shape)])
        for index in np.ndindex(*shape):
            if ids[index] != TILE_NOT_LOADED:
                tile = Tile(ids[index], np.broadcast_to(0 if flags is None else flags, shape)[index])
                self.stacks[tuple(low + index[::-1])] = [] if tile.id == TILE_EMPTY else [tile]
        return low, ids, flags

    def push(self, stacks):
        for at, stack in stacks:
            self.stacks[at] = self.stacks.get(at, []) + stack
        return stacks

    def edit(self, tiles):
        action = self.random.choice(["set", "push", "pop", "fill"])
        stacks = self.some_stacks(self.random.choice([1, 5, 40]))
        if action == "set":
            tiles.set(stacks)
            self.stacks.update(stacks)
        elif action == "push":
            tiles.push(self.push(stacks))
        elif action == "pop":
            positions = self.random.choices([self.position(), *filter(self.at, self.stacks)], k=30)
            tiles.pop(positions)
            for at in positions:
                self.stacks[at] = self.stacks.get(at, [])[:-1]
        else:
            tiles.fill(*self.some_planes())

    def at(self, position):
        """A stack, or None if it is not loaded."""
        outside = [size for at, axis, size in zip(position, self.ranges, self.tile_size, strict=True) if at not in axis]
        if 0 in outside:
            return []
        return None if outside else self.stacks.get(position, [])

    def check(self, tiles):
        """Reads a box that may reach past what is loaded, and past the ends of an unsliced axis."""
        low, high = np.sort([[self.random.randint(a[0] - 2, a[-1] + 2) for a in self.ranges] for _ in "ab"], axis=0)
        low, size = low.tolist(), (high - low + 1).tolist()
        positions = [(low[0] + x, low[1] + y, low[2] + z) for z, y, x in np.ndindex(*size[::-1])]
        stacks = [self.at(position) for position in positions]
        for plane, depth in itertools.product(Plane, (0, 1, 10)):
            assert tiles.copy(low, size, plane, depth).ravel().tolist() == [value(s, plane, depth) for s in stacks]
        for passable in (1, 6):
            blocked = [stack is None or any(not tile.flags & passable for tile in stack) for stack in stacks]
            assert tiles.collisions(low, size, passable).ravel().tolist() == blocked
        for position, stack in self.random.choices(list(zip(positions, stacks, strict=True)), k=20):
            if stack is None:
                with pytest.raises(owstream.NotLoadedError):
                    tiles[position]
            else:
                assert tiles[position] == stack

    def check_whole(self, world):
        found = {}
        for entry in world.chunks():
            found |= world.tiles("map").read_cell(entry.key)
        assert found == {at: stack for at, stack in self.stacks.items() if stack}


def value(stack, plane, depth):
    is_offset = plane >= Plane.OFFSET_X
    if stack is None:
        return 0 if is_offset else TILE_NOT_LOADED
    if plane == Plane.DEPTH:
        return len(stack)
    if depth < len(stack):
        return FIELDS[plane](stack[depth])
    return 0 if is_offset else TILE_EMPTY


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("grid", GRIDS)
def test_packed_edited_saved_and_reopened_tiles_match_the_model(grid, seed, tmp_path, save):
    model, path = Model(grid, seed), tmp_path / "map.ows"
    with owstream.PackWriter(path) as pack:
        pack.add_tile_layer("map", *GRIDS[grid])
        corner, ids, flags = model.some_planes()
        pack.add_tiles("map", ids, flags, corner=corner, stacks=model.push(model.some_stacks(30)))
    for _ in range(2):
        with World(path, save=save, clock=SimulatedClock()) as world:
            model.check_whole(world)
            tiles = model.load(world)
            for step in range(9):
                if step % 3 == 0:
                    model.check(tiles)
                    world.update()
                model.edit(tiles)
            model.check(tiles)
            model.check_whole(world)


@pytest.mark.parametrize("largest", [200, 60_000, 2**31 - 1])
def test_a_box_of_any_width_is_copied_from_ids_of_any_size(largest):
    ids = np.random.default_rng(1).integers(TILE_EMPTY, largest, (3, 128))
    with World(clock=SimulatedClock()) as world:
        world.add_tile_layer("map", (1, 1), (64, 2))
        world.add_observer((0, 0), 70).wait()
        tiles = world.tiles("map")
        tiles.fill((-64, -1), ids)
        for width in range(72):
            assert np.array_equal(tiles.copy((-3, -1), (width, 3))[:, :67], ids[:, 61 : 61 + width])


def test_the_same_tiles_are_the_same_bytes_however_they_came():
    model = Model("2D", 4)
    with World(clock=SimulatedClock()) as edited, World(clock=SimulatedClock()) as direct:
        for world in (edited, direct):
            world.add_tile_layer("map", *GRIDS["2D"])
        tiles, copy = model.load(edited), model.load(direct)
        for _ in range(25):
            model.edit(tiles)
            copy.set(dict.fromkeys(model.stacks))
            copy.set(model.stacks)
            contents = [{entry.key: world.read(entry.key) for entry in world.chunks()} for world in (edited, direct)]
            assert {key: data for key, data in contents[0].items() if data} == {
                key: data for key, data in contents[1].items() if data
            }


def test_an_edit_is_announced_and_outlives_eviction_with_its_assets(tmp_path, clock):
    with owstream.PackWriter(tmp_path / "map.ows") as pack:
        pack.add_tile_layer("map", (16, 16))
        pack.add_asset("sheet.png", b"pixels")
        pack.add_tiles("map", np.full((32, 32), 7), assets=["sheet.png"])
    with World(tmp_path / "map.ows", clock=clock, hysteresis_cells=0, hysteresis_s=0) as world:
        player, tiles = world.add_observer((100, 100), 10), world.tiles("map")
        player.wait()
        tiles[1, 1] = 7
        assert world.update() == []
        tiles[1, 1] = [7, Tile(9, flips=owstream.Flip.X)]
        assert [(event.kind, event.key) for event in world.update()] == [(EventKind.CHANGE, Key(0, 0))]

        player.teleport(100_000, 100)
        assert EventKind.EVICT in [event.kind for event in player.wait() + world.update()]
        world.update()  # A polled evict lasts until now.
        assert tiles.copy((1, 1), (1, 1)).tolist() == [[TILE_NOT_LOADED]]
        player.teleport(100, 100)
        player.wait()
        assert tiles[1, 1] == [Tile(7), Tile(9, flips=1)]
        assert world.explain(world.asset("sheet.png").key).state == owstream.ChunkState.RESIDENT


def test_an_absent_chunk_is_empty_only_within_a_window():
    with World(clock=SimulatedClock()) as world:
        tiles = world.tiles(world.add_tile_layer("map", (1, 1), (4, 4)))
        world.add_observer((1, 1), 0.5).wait()
        assert tiles.copy((3, 0), (2, 1)).tolist() == [[TILE_EMPTY, TILE_NOT_LOADED]]
        with pytest.raises(owstream.NotLoadedError):
            tiles[4, 0] = 1


@pytest.mark.parametrize("side", [256, 257])
def test_stacks_lie_anywhere_in_a_large_chunk(side):
    stacks = {(0, 0, 0): [Tile(1)] * 300, (1, 0, 0): [Tile(2)] * 2, (side - 1, side - 1, 0): [Tile(3), Tile(4)]}
    with World(clock=SimulatedClock()) as world:
        tiles = world.tiles(world.add_tile_layer("map", (1, 1), (side, side)))
        world.add_observer((1, 1), 0.5).wait()
        tiles.set(stacks)
        assert tiles.read_cell((0, 0)) == {at: tiles[at] for at in stacks} == stacks


def test_a_host_that_keeps_its_own_array_copies_it_on_load_and_fills_it_back_when_asked(tmp_path, save, clock):
    with owstream.PackWriter(tmp_path / "map.ows") as pack:
        pack.add_tiles(pack.add_tile_layer("map", (1, 1), (2, 1)), [[5, 6]])
    own = np.zeros((1, 2), "int32")
    callbacks = {
        "on_event": lambda event: event.kind == EventKind.LOAD and world.tiles("map").copy((0, 0), (2, 1), out=own),
        "on_marked": lambda keys: world.tiles("map").fill((0, 0), own),
    }
    for found, change in [([5, 6], 0), ([5, 6], 1), ([6, 7], 0)]:
        with World(tmp_path / "map.ows", save=save, clock=clock, **callbacks) as world:
            world.add_observer((1, 0.5), 0.1).wait()
            assert own.tolist() == [found]
            own += change
            world.mark((0, 0))
            world.flush()
