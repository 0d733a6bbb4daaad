"""Calls that pass a limit of the headers."""

import mmap

import pytest
from capped import GIB, MIB, raised_by, write

from owstream import Entity, Http, PackWriter, World


def hole(size):
    """So many bytes that take no memory."""
    with open(write("hole", "", size), "rb") as file:
        return mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)


def each(count, action):
    for number in range(count):
        action(str(number))


def chain(world, length):
    for number in range(length + 1):
        world.add_layer(str(number), (8, 8))
    for number in range(length + 1):
        world.add_generator(str(number), print, inputs={str(number - 1): 0} if number else {}, max_chunk_bytes=8)


def names(count):
    return [str(number) for number in range(count)]


IN_WORLD = {
    "layers": ("255 layers", lambda world: each(255, lambda name: world.add_layer(name, (8, 8)))),
    "spaces": ("65535 spaces", lambda world: each(65535, world.add_space)),
    "name": ("1024 bytes", lambda world: world.add_space("a" * 1025)),
    "cell size": ("1e12", lambda world: world.add_layer("a", (2e12, 1))),
    "coordinates": ("2147483648 cells", lambda world: world.add_observer((8.0 * 2**31, 0), 1)),
    "window": ("8388608", lambda world: world.add_observer((0, 0), 8 * 1449)),
    "observers": ("65535 observers", lambda world: each(65536, lambda _: world.add_observer((0, 0), 0))),
    "levels of detail": ("16", lambda world: world.add_observer((0, 0), 1, lod_count=17)),
    "saved chunk": ("256 MiB", lambda world: world.write((0, 0), hole(256 * MIB + 1))),
    "saved record": ("256 MiB", lambda world: world.write_record("a", hole(256 * MIB + 1))),
    "saved chunk's needs": ("65,535", lambda world: world.write((0, 0), b"", assets=names(65536))),
    "entity": (
        "128 MiB",
        lambda world: world.entities.spawn(
            world.add_entity_layer("a", (8, 8)), [Entity((0, 0, 0), data=hole(128 * MIB + 1))]
        ),
    ),
    "tiles along an axis": ("65,535", lambda world: world.add_tile_layer("a", (1, 1), (65536, 1))),
    "tiles in a chunk": ("4,194,304", lambda world: world.add_tile_layer("a", (1, 1), (2049, 2048))),
    "generator's chunk": ("256 MiB", lambda world: world.add_generator(0, print, max_chunk_bytes=256 * MIB + 1)),
    "generator's reach": ("16 cells", lambda world: world.add_generator(0, print, inputs={0: 17}, max_chunk_bytes=8)),
    "chain of generators": ("16", lambda world: chain(world, 17)),
    "region": ("4096", lambda world: world.regions.setup([0], size=(8 * 65, 8 * 64))),
    "region's threads": ("256", lambda world: world.regions.setup([0], threads=257)),
}

IN_PACK = {
    "layers": ("255 layers", lambda pack: each(255, lambda name: pack.add_layer(name, (8, 8)))),
    "chunk": ("1024 MiB", lambda pack: pack.add_chunk((0, 0), hole(GIB + 1))),
    "asset": ("1024 MiB", lambda pack: pack.add_asset("a", hole(GIB + 1))),
    "needs": ("65,535", lambda pack: pack.add_chunk((0, 0), b"", assets=names(65536))),
    "level of detail": ("16", lambda pack: pack.add_chunk((0, 0, 0, 0, 0, 16), b"")),
    "level by bounds": (
        "below 10",
        lambda pack: pack.add_entities((0, 0, 0, pack.add_entity_layer("a", (8, 8), by_bounds=True), 0, 10), []),
    ),
    "pools": ("4 pools", lambda pack: each(5, lambda name: pack.add_chunk((int(name), 0), b"", costs={name: 1}))),
    "cost": ("4 GiB", lambda pack: pack.add_chunk((0, 0), b"", costs={"video": 4 * GIB})),
    "record": ("16 MiB", lambda pack: pack.add_record("a", hole(16 * MIB + 1))),
    "layer's metadata": ("16 MiB", lambda pack: pack.add_layer("a", (8, 8), metadata=hole(16 * MIB + 1))),
}

AT_START = {
    "patches": ("255 patches", lambda: World("a.ows", patches=["a.ows"] * 256)),
    "workers": ("256", lambda: World(workers=257)),
    "HTTP headers": ("256", lambda: World(http=Http(headers=dict.fromkeys(names(257), "a")))),
    "HTTP header": ("64 KiB", lambda: World(http=Http(headers={"a": "a" * 65536}))),
    "pack's metadata": ("16 MiB", lambda: PackWriter("a.ows", metadata=hole(16 * MIB + 1))),
}


def check(limit, function):
    message = raised_by(function)
    assert "ArgumentError" in message
    assert limit in message


@pytest.mark.parametrize("case", IN_WORLD)
def test_a_world_refuses_what_passes_a_limit(case):
    limit, action = IN_WORLD[case]

    def attempt():
        world = World(workers=0)
        world.add_layer("ground", (8, 8))
        action(world)

    check(limit, attempt)


@pytest.mark.parametrize("case", IN_PACK)
def test_the_pack_writer_refuses_what_passes_a_limit(case):
    limit, action = IN_PACK[case]

    def attempt():
        pack = PackWriter("a.ows")
        pack.add_layer("ground", (8, 8))
        action(pack)

    check(limit, attempt)


@pytest.mark.parametrize("case", AT_START)
def test_a_description_past_a_limit_is_refused(case):
    check(*AT_START[case])
