"""The checks that the C# and the Lua binding both get."""

import math
import re

from abi_manifest import layout
from worlds import content, square, window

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
