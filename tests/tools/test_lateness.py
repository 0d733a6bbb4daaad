"""Late frames on real paths over a slow link, in simulated time. It prints the table of docs/performance.md."""

import functools
import itertools
import math
import random
import re
import shutil

import pytest
from cli import as_json, owstream, write_files
from project import REAL_DATA

KART = "supertuxkart/standard_expert_candela_city.replay"
CAR = "gpxpy/around-visnjan-with-car.gpx"
TRAIN = "derail-valley/example.csv"
METRES_PER_DEGREE = math.radians(6371008.8)


def ground_points(name):
    text = (REAL_DATA / "paths" / name).read_text()
    if name != CAR:
        rows = [re.split("[ ,]+", line) for line in text.splitlines() if line[0].isdigit()]
        return [(float(row[1]), float(row[3])) for row in rows]
    places = [(float(lat), float(lon)) for lat, lon in re.findall(r'<trkpt lat="(.+?)" lon="(.+?)"', text)]
    lat0, lon0 = places[0]
    east = METRES_PER_DEGREE * math.cos(math.radians(lat0))
    return [((lon - lon0) * east, (lat - lat0) * METRES_PER_DEGREE) for lat, lon in places]


def pack_round(points, cell, folder):
    """16 KiB that will not compress in each cell that a window or a forecast could reach."""
    crossed = set()
    for a, b in itertools.pairwise(points):
        steps = int(math.dist(a, b) / cell) + 1
        for step in range(steps + 1):
            crossed.add(tuple(math.floor((p + (q - p) * step / steps) / cell) for p, q in zip(a, b, strict=True)))
    near = {(x + i, y + j) for x, y in crossed for i, j in itertools.product(range(-13, 14), repeat=2)}
    generator = random.Random(1)
    for x, y in sorted(near):
        write_files(folder / "in", {f"{x}_{y}": generator.randbytes(16384)})
    owstream("pack", folder / "in", "-o", folder / "world.ows", "--cell-size", f"{cell},{cell}")
    shutil.rmtree(folder / "in")
    return folder / "world.ows"


def late_percent(result):
    return 100 * result["late_frames"] / result["frames"]


# The limits are those of an idealised model whose index is free: with a simple predictor, and knowing the future.
@pytest.mark.skipif(not REAL_DATA.exists(), reason=f"{REAL_DATA} is absent")
@pytest.mark.parametrize(
    ("name", "cell", "speed", "latency_ms", "predicted_limit", "known_limit"),
    [
        (KART, 8, 1, 250, 2.3, 0.2),
        (KART, 8, 1, 400, 6.5, 0.3),
        (CAR, 16, 4, 400, 3.2, 0.4),
        (TRAIN, 64, 12, 400, 8.9, 1.3),
    ],
)
def test_prediction_keeps_real_paths_on_time(name, cell, speed, latency_ms, predicted_limit, known_limit, tmp_path):
    world = pack_round(ground_points(name), cell, tmp_path)
    device = f"latency={latency_ms}ms,bandwidth=960KiB,depth=64"
    columns = [] if name == CAR else ["--columns", "1,2,4"]
    options = [*columns, "--speed", speed, "--budget", "1600KiB", "--device", device, "--required", 4 * cell]
    replay = functools.partial(as_json, "replay", world, REAL_DATA / "paths" / name, *options, "--radius")

    plain = replay(4 * cell, "--no-prefetch")
    fixed = min(late_percent(replay(cells * cell, "--no-prefetch")) for cells in (4.5, 5, 5.5, 6, 7))
    predicted = replay(4 * cell)
    known = replay(4 * cell, "--route")
    world.unlink()
    reads = predicted["reads"] / plain["reads"]
    print(f"\n{name}, {latency_ms} ms: plain {late_percent(plain):.1f}%, best fixed {fixed:.1f}%,", end=" ")
    print(f"default {late_percent(predicted):.2f}%, route {late_percent(known):.2f}%, reads x{reads:.2f}")
    assert late_percent(predicted) <= predicted_limit
    assert late_percent(known) <= known_limit + 0.5
    assert reads <= 2
