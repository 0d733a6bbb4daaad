"""The same walk from Python and from C delivers the same chunks, at the same steps."""

import csv
import math
import os

import numpy as np
import pytest
from project import REAL_DATA, built, run
from worlds import Host, window

from owstream import World

HEIGHTMAP = REAL_DATA / "terrain" / "montblanc" / "alps-montblanc.png"
RECORDED_PATH = REAL_DATA / "paths" / "derail-valley" / "example.csv"


def line(step, event):
    total = np.frombuffer(event.data, np.uint8) @ np.arange(1, event.size + 1, dtype=np.uint64)
    return f"{step} {event.kind.value} {event.key.x} {event.key.y} {event.key.z} {total}"


def walk_in_python(path, points, radius):
    lines, host = [], Host()
    with World(path, hysteresis_cells=0, hysteresis_s=0, lookahead_s=0) as world:
        existing, cell_size = {entry.key for entry in world.chunks()}, world.layer(0).cell_size
        walker = world.add_observer((0, 0), radius)
        for step, point in enumerate(points):
            walker.move(*point)
            events = walker.wait() + world.update(step)
            host.take(events)
            assert host.resident.keys() == window(point, radius, cell_size) & existing
            lines += [line(step, event) for event in events]
        return lines + [line(len(points), event) for event in world.close()]


def check_same_walk(path, points, radius):
    in_c = run(built("OWSTREAM_C_WALK"), path, radius, input="".join(f"{x!r} {y!r}\n" for x, y in points))
    in_python = walk_in_python(path, points, radius)
    assert len(in_python) > 500
    assert sorted(in_python) == sorted(in_c.stdout.splitlines())
    print(f"{len(points)} steps, {len(in_python)} loads and evicts, the same from Python and from C")


def test_on_a_generated_world(pack):
    check_same_walk(pack, [(step * math.cos(step / 20), step * math.sin(step / 20)) for step in range(230)], 33.5)


@pytest.mark.skipif(not (HEIGHTMAP.exists() and RECORDED_PATH.exists()), reason=f"{REAL_DATA} is absent")
@pytest.mark.skipif("OWSTREAM_CLI" not in os.environ, reason="the owstream command was not built")
def test_on_a_real_heightmap_along_a_recorded_path(tmp_path):
    alps = tmp_path / "alps.ows"
    run(built("OWSTREAM_CLI"), "pack", HEIGHTMAP, "-o", alps, "--cell-size", "16,16")
    with RECORDED_PATH.open(newline="") as file:
        points = np.array([(float(row["PPosX"]), float(row["PPosZ"])) for row in csv.DictReader(file)])
    with World(alps) as world:
        low, high = np.array(world.space(0).min[:2]), np.array(world.space(0).max[:2])
    points -= points.min(axis=0)
    check_same_walk(alps, (low + points * min((high - low) / points.max(axis=0))).tolist(), 64)
