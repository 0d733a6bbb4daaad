"""First inputs for the targets that read the library's own files."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import owstream
from owstream import Entity, Key, PackWriter, Tile


def bundle(files: dict[str, bytes]) -> bytes:
    """Several files as one input."""
    return b"".join(b"\n>>>" + name.encode() + b"\n" + data for name, data in files.items())


def add_plain(pack: PackWriter) -> None:
    pack.add_layer("ground", (16, 16, 0), format="bytes", metadata=b"meta")
    for x, y in ((0, 0), (1, 0), (-1, 0), (40, 3)):
        pack.add_chunk((x, y), b"chunk" * (x % 3))


def add_assets(pack: PackWriter) -> None:
    pack.add_layer("ground", (16, 16, 0))
    cave = pack.add_space("cave")
    pack.add_asset("bark", b"bark", resident=True)
    pack.add_asset("tree", b"tree", assets=["bark"])
    pack.add_chunk((0, 0), b"wood", assets=["tree", "bark"])
    pack.add_chunk(Key(0, 0, space=cave), b"dark")
    pack.add_portal((8, 8), (8, 8), to_space=cave)
    pack.add_record("player", b"new")


def add_levels(pack: PackWriter) -> None:
    pack.add_layer("rock", (8, 8, 8))
    for key in (Key(0, 0, 0), Key(1, 0, 1), Key(0, 0, 0, lod=1), Key(0, 0, 0, lod=2)):
        pack.add_chunk(key, b"rock")


def add_odd_grids(pack: PackWriter) -> None:
    pack.add_layer("road", (0, 10, 0))
    pack.add_chunk((0, -300), b"road")
    pack.add_chunk(Key(0, 0, layer=pack.add_layer("sky", (0, 0, 0))), b"sky")


def add_heights(pack: PackWriter) -> None:
    pack.add_layer("heights", (16, 16, 0), element_bytes=2, row_elements=16)
    for x in range(8):
        pack.add_chunk((x, 0), struct.pack("<256H", *(at * (97 + 2 * x) for at in range(256))))


def add_things(pack: PackWriter) -> None:
    pack.add_asset("tree", b"tree")
    things = pack.add_entity_layer("things", (32, 32, 0))
    tree = Entity((1, 2, 0), "tree", b"old and tall", ["tree"], (-1, -1, 0), (1, 1, 9), id=1)
    pack.add_entities(Key(0, 0, layer=things), [tree, Entity((3, 4, 0), "rock", id=2), Entity((5, 6, 0), id=3)])
    pack.add_entities(Key(1, 0, layer=things), [Entity((40, 2, 0), "rock", id=4)])


def add_large_things(pack: PackWriter) -> None:
    pack.add_entity_layer("things", (32, 32), by_bounds=True)
    wide, far = Entity((3, 4, 0), bounds_max=(50, 1, 1), id=2), Entity((5, 6, 0), id=3, distance=900)
    pack.add_entities((0, 0), [Entity((1, 2, 0), id=1), wide, far])


def add_costs(pack: PackWriter) -> None:
    pack.add_layer("ground", (16, 16, 0), state=owstream.LayerState.PRELOADED)
    for x in range(3):
        pack.add_chunk((x, 0), b"", costs={"video": 300 * x, "audio": 5})


def add_tiles(pack: PackWriter) -> None:
    pack.add_tile_layer("flat", (1, 1, 0), (3, 2, 1))
    pack.add_tiles("flat", [[1, 2, -1, 5, 5, 5, 70000], [3, 300, 4, 5, 5, 5, 0]])
    stacks = {(0, 2): [Tile(1, 1), Tile(2, 258, 3, (1, -2, 300)), Tile(9)], (2, 3): [4, 4]}
    pack.add_tiles("flat", stacks=stacks)
    pack.add_tile_layer("deep", (1, 1, 1), (2, 2, 2))
    pack.add_tiles("deep", stacks={(0, 0, 0): [1, 2], (1, 1, 1): [3]})


def add_wide_tiles(pack: PackWriter) -> None:
    for width in range(4, 37, 4):
        layer = pack.add_tile_layer(str(width), (1, 1, 0), (width, 1, 1))
        pack.add_tiles(layer, [range(least, least + width) for least in (0, 300, 70000)])


def add_patch(pack: PackWriter) -> None:
    pack.add_space("attic")
    pack.add_layer("roof", (4, 4, 0))
    ground = pack.add_layer("ground", (16, 16, 0))
    pack.add_external_asset("bark")
    pack.add_asset("tree", b"new tree", assets=["bark"])
    pack.delete_chunk(Key(0, 0, layer=ground))
    pack.add_chunk(Key(1, 0, layer=ground), b"new", assets=["bark"])
    pack.delete_record("player")


def add_version(pack: PackWriter, version: int) -> None:
    """Each version changes a chunk and an asset a little, and has an asset and a chunk that the next lacks."""
    pack.add_layer("ground", (16, 16, 0), metadata=bytes([version]))
    pack.add_asset("tree", bytes(range(90)) + bytes([version]))
    pack.add_asset(f"leaf {version}", b"leaf")
    pack.add_chunk((0, 0), bytes(range(100, 190)) + bytes([version]), assets=["tree"], costs={"video": version})
    pack.add_chunk((1 + version, 0), b"new", assets=[f"leaf {version}"])
    pack.add_chunk((-1, 0), b"same")
    pack.add_portal((version, 8), (8, 8))


def updates(scratch: Path) -> Iterator[bytes]:
    """Chains of deltas, a patch by itself, and slices of two versions."""
    names, sliced = ("index.ows", "patch.ows", "patch2.ows"), scratch / "kept"
    for version in range(3):
        with PackWriter(scratch / f"{version}.ows", compression=0) as pack:
            add_version(pack, version)
    files = {names[0]: (scratch / "0.ows").read_bytes()}
    for version in (1, 2):
        with owstream.World(scratch / f"{version - 1}.ows") as old, owstream.World(scratch / f"{version}.ows") as new:
            old.diff(new, scratch / "update.ows")
        files[names[version]] = (scratch / "update.ows").read_bytes()
        yield bundle(files)
    yield bundle({names[0]: files[names[1]]})
    for version in range(2):
        with PackWriter(sliced, compression=0, slice_cells=64, base=sliced if version else None) as pack:
            add_plain(pack)
            pack.add_chunk((2, 0), bytes([version]))
    yield bundle({file.name: file.read_bytes() for file in sorted(sliced.iterdir())})


def packs(scratch: Path) -> Iterator[bytes]:
    path, patch, sliced = scratch / "index.ows", scratch / "patch.ows", scratch / "sliced"
    with PackWriter(patch, compression=0) as pack:
        add_patch(pack)
    for add in (
        add_plain,
        add_assets,
        add_levels,
        add_odd_grids,
        add_heights,
        add_things,
        add_large_things,
        add_costs,
        add_tiles,
    ):
        packed = add is add_heights
        with PackWriter(path, compression=int(packed), metadata=b"own " * 30 * packed) as pack:
            add(pack)
        yield bundle({path.name: path.read_bytes()})
        if add is add_assets:
            yield bundle({file.name: file.read_bytes() for file in (path, patch)})
    for add in (add_plain, add_assets):
        with PackWriter(sliced, compression=0, slice_cells=64) as pack:
            add(pack)
        yield bundle({file.name: file.read_bytes() for file in sorted(sliced.iterdir())})
    yield from updates(scratch)
    # Enough bricks for a node under the root.
    with PackWriter(path, compression=0) as pack:
        pack.add_layer("ground", (16, 16, 0))
        for x in range(129):
            pack.add_chunk((16 * x, 0), b"")
    yield bundle({path.name: path.read_bytes()})


def chunks(scratch: Path) -> Iterator[bytes]:
    for add, kinds in ((add_tiles, b"\0\1"), (add_wide_tiles, bytes(9)), (add_things, b"\2")):
        with PackWriter(scratch / "world.ows") as pack:
            add(pack)
        with owstream.World(scratch / "world.ows") as world:
            for entry in world.chunks():
                yield bytes([kinds[entry.key.layer]]) + world.read(entry.key)
    for bits in (5, 11, 14):
        yield struct.pack("<BBI", 3, bits, 4) + bytes(range(99))


def write_sample_world(path: Path) -> None:
    """The world that saves and recordings go with."""
    with PackWriter(path, compression=0) as pack:
        pack.add_layer("ground", (4, 4, 0))
        pack.add_chunk((0, 0), b"grass")
        pack.add_chunk(Key(1, 0, space=pack.add_space("cave")), b"dark")
        pack.add_portal((1, 1), (5, 1), to_space=1)
        pack.add_record("player", b"new")
        add_things(pack)
        pack.add_tile_layer("flat", (1, 1, 0), (3, 2, 1))
        pack.add_tiles("flat", [[1, 2, 3]])


def play_briefly(world: owstream.World, clock: owstream.SimulatedClock) -> None:
    """Has most of the verbs of a recording in its first few frames."""
    world.set_pool("video", 1000)
    world.request_asset("tree", priority=1)
    player = world.add_observer((1, 1), 2, layers={"ground": 2, "hills": 1}, listed_only=True, name="a")
    player.set_velocity((1, 0))
    player.set_route([(1, 1), (9, 1)])
    world.update()
    world.set_usable((0, 0))
    world.set_pool_cost((0, 0), "video", 10)
    world.set_cost((0, 0), 100)
    world.add_portal((2, 2), (5, 1), to_space="cave")
    world.switch_layers({"flat": owstream.LayerState.OFF})
    player.teleport(5, 1, space="cave")
    clock.advance()
    world.update()
    world.set_usable(Key(1, 0, space=1))
    player.wait()
    player.remove()
    world.update()


def recorded_games(scratch: Path) -> Iterator[bytes]:
    """A recording and a trace."""
    write_sample_world(scratch / "world.ows")
    for start in (owstream.World.start_recording, owstream.World.start_trace):
        clock = owstream.SimulatedClock()
        with owstream.World(scratch / "world.ows", clock=clock, on_event=lambda _: None) as world:
            world.add_layer("hills", (16, 16), lambda _: b"hill", max_chunk_bytes=8)
            world.set_rules("ground", uploads=True)
            start(world, scratch / "game.csv")
            play_briefly(world, clock)
        yield (scratch / "game.csv").read_bytes()


def edit_chunks(world: owstream.World) -> None:
    world.write((0, 0), b"sand", assets=["tree"])
    world.write(Key(0, 0, lod=1), b"far " * 100)
    world.delete(Key(1, 0, space=1))
    world.write_record("quest", b"begun")
    world.delete_record("player")


def edit_entities(world: owstream.World) -> None:
    world.entities.move([1], [(41, 2, 0)])
    world.entities.destroy([2])
    world.entities.spawn("things", [Entity((2, 2, 0), "hen", b"own", ["tree"])])


def edit_tiles(world: owstream.World) -> None:
    world.tiles("flat").push({(0, 0): [Tile(7, 1)], (3, 0): [300]})


def old_value(value: int | str | bytes | None) -> bytes:
    if value is None:
        return b"\0"
    if isinstance(value, int):
        return struct.pack("<Bq", 1, value)
    data = value.encode() if isinstance(value, str) else value
    return struct.pack("<BH", 2 if isinstance(value, str) else 3, len(data)) + data


def old_rows(entity_cell: bytes) -> Iterator[bytes]:
    """A save of format 1. What the target can work out is left null, so that it stays right."""
    chunk, cell = (struct.pack(">HBB3I", 0, layer, 0, *[2**31] * 3) for layer in (0, 1))
    rows: list[tuple[str, tuple[int | str | bytes | None, ...]]] = [
        ("world", (1, "world", 1)),
        ("layers", (0, "ground", struct.pack("<3d", 4, 4, 0), "", b"")),
        ("layers", (1, "old things", struct.pack("<3d", 8, 8, 0), "owstream.entities", b"")),
        ("spaces", (0, "main")),
        ("chunks", (chunk, None, 1, 5, 3)),
        ("chunk_bytes", (chunk, b"tree\0", None, bytes(8) + b"sand")),
        ("cell_rows", (1, cell, None, None, None, entity_cell)),
        ("cell_rows", (2, cell, -1, None, None, b"")),
        ("records", ("owstream.generator ground", None, b"3")),
    ]
    for table, row in rows:
        yield bundle({table: b"".join(map(old_value, row))})


def saved_rows(path: Path) -> Iterator[bytes]:
    with closing(sqlite3.connect(path)) as database:
        for key, value in database.execute("SELECT * FROM index_a"):
            # It is small, so it is a frame and a size of a byte each, a checksum, and the entry as it is.
            assert len(value) == 10 + value[1]
            yield bundle({"index": bytes([len(key)]) + key + value[10:]})
        for table, unchecked in (("parts", 0), ("positions", 0), ("entities", 8)):
            for number, value in database.execute(f"SELECT * FROM {table}"):
                yield bundle({table: struct.pack("<q", number) + value[unchecked:]})


def saves(scratch: Path) -> Iterator[bytes]:
    write_sample_world(scratch / "world.ows")
    for edit in (edit_chunks, edit_entities, edit_tiles):
        path = scratch / f"{edit.__name__}.save"
        with owstream.World(scratch / "world.ows", save=path, seed=7, on_event=lambda _: None) as world:
            world.add_observer((0, 0), 40).wait()
            edit(world)
        for as_snapshot in (b"\0", b"\1"):
            yield as_snapshot + b"".join(saved_rows(path))
    with owstream.World(scratch / "world.ows") as world:
        cell = next(entry.key for entry in world.chunks() if entry.key.layer == world.layer("things").number)
        for as_snapshot in (b"\4", b"\5"):
            yield as_snapshot + b"".join(old_rows(world.read(cell)))
