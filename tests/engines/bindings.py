"""The checks that the C# and the Lua binding both get."""

import math
import re

from abi_manifest import layout
from worlds import content, square, window

from owstream import Entity, Key, LayerState, PackWriter, Tile, World

WALK = [(step * math.cos(step / 10), step * math.sin(step / 10)) for step in range(0, 240, 4)]
WALK_INPUT = "".join(f"{x!r} {y!r}\n" for x, y in WALK)


def layout_in_c(api):
    """What the C compiler makes of the headers: `name value`, `struct size` and `struct.field offset size`."""
    facts = re.compile(r"(?:constant|struct|field) ([\w.]+)(?: = |: .*, offset |: \w+, size )(-?\d+)(?:, size (\d+))?")
    found = [" ".join(filter(None, match.groups())) for line in layout(api) if (match := facts.fullmatch(line))]
    assert len(found) == len(api.constants) + sum(1 + len(struct.fields) for struct in api.structs)
    return sorted(found)


def check_walk_by_url(server, walk):
    """The walks send a header of their own, and the second is served from the cache."""
    check_walk(walk(server.url))
    assert {asked.headers.get("x-player") for asked in server.log} == {"one"}
    assert server.take_ranges()
    check_walk(walk(server.url))
    assert server.take_ranges() == []


def check_walk(output):
    """Each line is what a game holds at one point of WALK, with a radius of 25, as `x,y,hex`. The last is at close."""
    existing = set(square(20))
    wanted = [{f"{key.x},{key.y},{content(key).hex()}" for key in window(at, 25) & existing} for at in WALK]
    assert [set(line.split()) for line in output.splitlines()] == [*wanted, set()]


def write_town(path):
    """A patch with every kind of thing. Each binding writes it too, and must give the same bytes."""
    with PackWriter(path, name="town", metadata=b"hello", compression=3) as pack:
        hints = {"element_bytes": 2, "row_elements": 4}
        pack.add_layer("ground", (10, 10), format="heights", metadata=b"m", state=LayerState.OFF, **hints)
        things = pack.add_entity_layer("things", (10, 10), by_bounds=True)
        pack.add_tile_layer("floor", (1, 1), (2, 2), metadata=b"t")
        cellar, costs = pack.add_space("cellar"), {"video": 64}
        pack.add_chunk(Key(-1, 2, space=cellar), b"sand", assets=["oak"], costs=costs)
        pack.delete_chunk((3, 3))
        pack.add_asset("oak", b"triangles", assets=["bark"], costs=costs, resident=True)
        pack.add_external_asset("bark")
        pack.add_record("hero", b"new")
        pack.delete_record("villain")
        pack.add_portal((1, 2), (3, 4), to_space=cellar, radius=5)
        pack.add_entities((1, 0, 0, things), [Entity((15, 6), "chêne", data=b"tall", id=42)])
        planes = [[1, 2], [3, 4]], [[0, 1], [0, 1]]
        pack.add_tiles("floor", *planes, corner=(2, 0), stacks={(3, 1): [Tile(9)]}, assets=["oak"])
    return path


def describe_island(path):
    """What each binding must find in a world, one thing a line."""
    with World(path) as world:
        for key, size, stored_size in world.chunks():
            needs = ",".join(world.read_assets(key))
            yield f"chunk {key.x} {key.y} {key.layer} {size} {stored_size} {world.read(key).hex()} {needs}"
        for asset in map(world.asset, range(world.info().asset_count)):
            yield f"asset {asset.name} {asset.size} {','.join(asset.assets)}"
        yield from (f"space {space.name} {space.max[0]:g}" for space in world.spaces())
        (pack,) = world.packs()
        yield f"pack {world.info().name} {pack.entries} {pack.index_bytes} {pack.levels[0].raw_bytes}"
        yield f"cells {world.layer(0).min_cell[0]} {world.layer(0).max_cell[1]}"
