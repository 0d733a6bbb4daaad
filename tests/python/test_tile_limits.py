"""What tiles cost, and what is refused: wrong arguments, other grids and damaged chunks."""

import array
import contextlib
import random
import struct
import sys

import numpy as np
import pytest
from project import run

import owstream
from owstream import TILE_EMPTY, TILE_NOT_LOADED, ArgumentError, EventKind, Plane, SimulatedClock, Tile, World


@pytest.fixture
def world():
    """Tiles from -4 to 3 are loaded, in chunks of 4 by 4."""
    with World(clock=SimulatedClock()) as opened:
        opened.add_tile_layer("map", (1, 1), (4, 4))
        opened.add_layer("plain", (4, 4))
        opened.add_observer((0, 0), 2).wait()
        yield opened


def write_map(path, tile_size=(1, 1), chunk_tiles=(4, 4), **content):
    with owstream.PackWriter(path) as pack:
        pack.add_tile_layer("map", tile_size, chunk_tiles)
        pack.add_tiles("map", **content)
    return path


def test_a_chunk_is_as_the_format_describes_it(world):
    tiles, sides = world.tiles("map"), struct.pack("<3H", 4, 4, 1)
    tiles.fill((0, 0), np.full((4, 4), 70_000))
    assert world.read((0, 0)) == sides + struct.pack("<6BI", 3, 0, 0, 0, 0, 0, 70_001)
    tiles.fill((0, 0), np.arange(16).reshape(4, 4) - 1, flags=2)
    bottom = sides + struct.pack("<6B16BI", 1, 3, 0, 0, 0, 0, *range(16), 2)
    assert world.read((0, 0)) == bottom
    tiles.push({(1, 2): [Tile(300, offset=(0, -2)), 4]})
    assert world.read((0, 0)) == bottom + struct.pack("<I2H6B2H2B", 2, 9, 8, 2, 0, 0, 0, 1, 0, 301, 5, 3, 0)
    tiles.fill((0, 0), np.full((4, 4), TILE_EMPTY))
    assert world.read((0, 0)) == b""


def test_a_batch_with_one_position_that_is_not_loaded_changes_nothing(tmp_path):
    with World(write_map(tmp_path / "a.ows", ids=[[9]], corner=(4, 0)), clock=SimulatedClock()) as world:
        world.add_observer((0, 0), 2).wait()
        tiles = world.tiles("map")
        with pytest.raises(owstream.NotLoadedError, match=r"\(1, 0, 0\).*map"):
            tiles.set({(0, 0): 1, (4, 0): 2})
        with pytest.raises(owstream.NotLoadedError):
            tiles.fill((3, 0), [[1, 2]])
        assert tiles[0, 0] == tiles[3, 0] == []
        tiles.fill((2, 0), [[TILE_EMPTY, 0, TILE_NOT_LOADED]])
        assert tiles.copy((2, 0), (3, 1)).tolist() == [[TILE_EMPTY, 0, TILE_NOT_LOADED]]
        assert tiles.collisions((-4, 0), (9, 1), packed=True).tolist() == [[0b1000_0000, 1]]


def test_spaces_have_tiles_of_their_own(world):
    world.add_space("cellar")
    world.add_observer((0, 0), 2, space="cellar").wait()
    world.tiles("map", "cellar")[-1, -1] = 5
    assert (world.tiles("map", "cellar")[-1, -1], world.tiles("map")[-1, -1]) == ([Tile(5)], [])


def test_tiles_reach_both_ends_of_32_bits(tmp_path):
    ends = {(-(2**31), -(2**31), 0): [Tile(1)], (2**31 - 1, 2**31 - 1, 0): [Tile(2)]}
    with World(write_map(tmp_path / "a.ows", chunk_tiles=(7, 7), stacks=ends), clock=SimulatedClock()) as world:
        tiles = world.tiles("map")
        for at, stack in ends.items():
            world.add_observer(at, 1).wait()
            tiles.push({at: 3})
            assert tiles[at] == [*stack, Tile(3)]
            assert tiles.copy(at, (1, 1), depth=1).item() == 3
        with pytest.raises(ArgumentError, match="32-bit"):
            tiles.copy((2**31 - 1, 0), (2, 1))


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda tiles: tiles.set({(0, 0): 1, (1, 0): -1}), r"\(1, 0, 0\): an id must not be negative"),
        (lambda tiles: tiles.set({(0, 0): 2**31}), "id is out of range"),
        (lambda tiles: tiles.set({(0, 0): 1.5}), "whole number"),
        (lambda tiles: tiles.set({(0, 0): Tile(1, flags=2**31)}), "bit 30"),
        (lambda tiles: tiles.set({(0, 0): Tile(1, flips=16)}), "flips"),
        (lambda tiles: tiles.set({(0, 0): Tile(1, offset=(0, 40_000))}), "offset is out of range"),
        (lambda tiles: tiles.set({(0, 0, 1): 1}), "unsliced"),
        (lambda tiles: tiles.set({(0.5, 0): 1}), "whole numbers"),
        (lambda tiles: tiles.fill((0, 0), [[[1]], [[1]]]), "beyond the layer"),
        (lambda tiles: tiles.fill((0, 0), [1, 2]), "shape"),
        (lambda tiles: tiles.fill((0, 0), [[1, 2]], [1, 2, 3]), "shape"),
        (lambda tiles: tiles.fill((0, 0), [[0.5]]), "whole numbers"),
        (lambda tiles: tiles.fill((0, 0), [[-3]]), "negative"),
        (lambda tiles: tiles.fill((0, 0), [[1]], -1), "bit 30"),
        (lambda tiles: tiles.fill((0, 0), np.array([[2**32 - 1]], "uint32")), "31 bits"),
        (lambda tiles: tiles.copy((0, 0), (-1, 1)), "size is out of range"),
        (lambda tiles: tiles.copy((0, 0), (1, 1), 7), "plane"),
        (lambda tiles: tiles.copy((0, 0), (2, 3), out=np.empty((2, 3), "int32")), "out must"),
        (lambda tiles: tiles.copy((0, 0), (2, 3), out=np.empty((3, 2), "int16")), "out must"),
        (lambda tiles: tiles.copy((0, 0), (2, 3), out=np.empty((3, 4), "int32")[:, ::2]), "out must"),
        (lambda tiles: tiles.copy((0, 0), (2, 3), out=array.array("i", [0] * 5)), "out must"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(world, mistake, words):
    with pytest.raises(ArgumentError, match=words):
        mistake(world.tiles("map"))
    assert list(world.chunks()) == []


def test_only_a_tile_layer_has_tiles(world, tmp_path):
    with pytest.raises(ArgumentError, match="not a tile layer"):
        world.tiles("plain")
    with owstream.PackWriter(tmp_path / "a.ows") as pack:
        with pytest.raises(ArgumentError, match="ows_pack_add_tile_layer"):
            pack.add_layer("map", (4, 4), format="owstream.tiles")
        with pytest.raises(ArgumentError, match="no tile layer"):
            pack.add_tiles(pack.add_layer("plain", (4, 4)), [[1]])
        with pytest.raises(ArgumentError, match="4,194,304"):
            pack.add_tile_layer("map", (1, 1, 1), (256, 256, 256))


def test_a_layer_is_never_read_on_another_grid(tmp_path, save):
    base, other = write_map(tmp_path / "a.ows", ids=[[1]]), write_map(tmp_path / "b.ows", (2, 2), (2, 2), ids=[[2]])
    with pytest.raises(owstream.MismatchError, match="grid"):
        World(base, patches=[other])
    with World(base, save=save) as world:
        assert world.add_tile_layer("map", (1, 1), (4, 4)) == 0
        with pytest.raises(owstream.MismatchError, match="4 x 4 x 1"):
            world.add_tile_layer("map", (2, 2), (2, 2))
        world.add_observer((1, 1), 0.5).wait()
        world.tiles("map")[0, 0] = 3
    with pytest.raises(owstream.MismatchError, match="another grid"):
        World(other, save=save)


def test_a_patch_replaces_whole_chunks(tmp_path):
    base = write_map(tmp_path / "a.ows", ids=np.full((1, 8), 1))
    with World(base, patches=[write_map(tmp_path / "b.ows", ids=[[2]], corner=(4, 0))]) as world:
        world.add_observer((4, 1), 1).wait()
        assert world.tiles("map").copy((3, 0), (3, 1)).tolist() == [[1, 2, TILE_EMPTY]]


def test_a_damaged_chunk_fails_alone_and_is_neither_empty_nor_editable(tmp_path):
    base = write_map(tmp_path / "a.ows", ids=np.full((1, 8), 1))
    with owstream.PackWriter(tmp_path / "b.ows") as pack:
        pack.add_layer("map", (4, 4))
        pack.add_chunk((1, 0), b"these are not tiles")
    with World(base, patches=[tmp_path / "b.ows"], clock=SimulatedClock()) as world:
        world.add_observer((4, 1), 1)
        [failure] = [event for event in world.update() if event.kind == EventKind.FAIL]
        assert isinstance(failure.error, owstream.CorruptError)
        tiles = world.tiles("map")
        assert tiles.copy((3, 0), (2, 1)).tolist() == [[1, TILE_NOT_LOADED]]
        with pytest.raises(owstream.NotLoadedError):
            tiles[4, 0] = 1
        with pytest.raises(owstream.CorruptError, match=r"\(1, 0, 0\)"):
            tiles.read_cell((1, 0))


def test_changed_bytes_are_refused_or_read_consistently(world):
    tiles, rng = world.tiles("map"), random.Random(1)
    tiles.fill((0, 0), np.arange(16).reshape(4, 4) * 100, 1)
    tiles.push({(1, 0): [Tile(1, 2, 3, (4, 5, 6)), 70_000], (3, 3): 8})
    sound = world.read((0, 0))
    damaged = [sound[:length] for length in range(len(sound))] + [sound + b"\0"]
    for at in range(len(sound)):
        damaged += [sound[:at] + bytes([byte]) + sound[at + 1 :] for byte in (0, 4, 255, rng.randrange(256))]
    accepted = 0
    for data in damaged:
        with contextlib.suppress(owstream.CorruptError):
            world.write((0, 0), data)
            accepted += 1
            stacks = tiles.read_cell((0, 0))
            assert tiles.copy((0, 0), (4, 4), Plane.DEPTH).sum() == sum(map(len, stacks.values()))
            assert all(tiles[at] == stack for at, stack in stacks.items())
            tiles.set(stacks)  # So every value is one that an edit may give.
    assert 0 < accepted < len(damaged) - len(sound)


def test_all_but_arrays_work_without_numpy():
    script = """
import array, sys
sys.modules["numpy"] = None
import owstream
with owstream.World() as world:
    tiles = world.tiles(world.add_tile_layer("map", (1, 1)))
    world.add_observer((0, 0), 2).wait()
    tiles[0, 0] = 5
    print(tiles[0, 0][0].id, *tiles.copy((-1, 0), (2, 1), out=array.array("i", [0, 0])))
    tiles.copy((0, 0), (1, 1))
"""
    process = run(sys.executable, "-c", script, status=1)
    assert process.stdout == "5 -1 5\n"
    assert "need NumPy" in process.stderr
