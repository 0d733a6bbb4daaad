"""Generates the demo's inputs in a folder: a project for a layered 3D island, and three observers with their paths.

The chunks of buildings and of collision, and the assets, are random bytes of likely sizes. Y is up.
"""

import json
import math
import random
import struct
import sys
from collections.abc import Callable
from pathlib import Path

SIDE = 2048  # In metres, as are all lengths here.
SAMPLE = 4
BUILDINGS_CELL = 64
COLLISION_CELL = 32
HIGHEST = 200
DURATION_S = 90
STEPS_PER_S = 4
KIB = 1024

# The middle of each town, and how large its own meshes and textures are.
TOWNS = {"harbour": (1640, 1100, 900 * KIB), "mill": (760, 1520, 60 * KIB), "keep": (620, 640, 500 * KIB)}
TOWN_RADIUS = 150
TOWN_PARTS = ["walls", "roofs", "market", "tower"]
SHARED_ASSETS = {"pine.mesh": 24 * KIB, "bark.tex": 96 * KIB, "rock.mesh": 40 * KIB}

Point = tuple[float, float]


def height_at(x: float, z: float) -> float:
    """Hills that fall to the sea, which is at 0."""
    shore = math.hypot(x - SIDE / 2, z - SIDE / 2) / (SIDE / 2) + 0.07 * math.sin(x / 170) * math.cos(z / 130)
    hills = 0.6 + 0.25 * math.sin(x / 210 + 1) * math.sin(z / 160) + 0.1 * math.sin(x / 53 + z / 71)
    return HIGHEST * hills * max(0.0, 1 - (shore / 0.95) ** 2)


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def write_terrain(folder: Path, generator: random.Random) -> int:
    """Returns the samples along a side. Higher ground is rougher, so it packs less well."""
    places = range(0, SIDE + 1, SAMPLE)
    heights = [height_at(x, z) / HIGHEST for z in places for x in places]
    samples = [int(60000 * height + 900 * height**3 * generator.random()) for height in heights]
    write(folder / "terrain.r16", struct.pack(f"<{len(samples)}H", *samples))
    return len(places)


def cells_on_land(side: int) -> list[tuple[int, int, Point]]:
    cells = [(i, k, ((i + 0.5) * side, (k + 0.5) * side)) for k in range(SIDE // side) for i in range(SIDE // side)]
    return [cell for cell in cells if height_at(*cell[2]) > 0]


def town_at(point: Point) -> str | None:
    return next((name for name, (x, z, _) in TOWNS.items() if math.dist(point, (x, z)) < TOWN_RADIUS), None)


def write_buildings(folder: Path, generator: random.Random) -> None:
    """Each cell needs the trees, and a town's cells need its own meshes too, which need their textures."""
    sizes = dict(SHARED_ASSETS)
    needs = {"pine.mesh": ["bark.tex"]}
    for town, (_, _, size) in TOWNS.items():
        for part in TOWN_PARTS:
            sizes[f"{town}/{part}.mesh"] = int(size * generator.uniform(0.2, 0.4))
            sizes[f"{town}/{part}.tex"] = int(size * generator.uniform(0.7, 1.3))
            needs[f"{town}/{part}.mesh"] = [f"{town}/{part}.tex"]
    for name, size in sizes.items():
        write(folder / "art" / name, generator.randbytes(size))

    chunks = {".": ["pine.mesh", "rock.mesh"]}
    for i, k, middle in cells_on_land(BUILDINGS_CELL):
        town_here = town_at(middle)
        kib = generator.uniform(9, 14) if town_here else 1 + 5 * height_at(*middle) / HIGHEST
        write(folder / "buildings" / f"{i}_{k}.bin", generator.randbytes(int(kib * KIB)))
        if town_here:
            chunks[f"{i}_{k}.bin"] = [f"{town_here}/{part}.mesh" for part in generator.sample(TOWN_PARTS, 2)]
    assets = {name: {"file": f"art/{name}", "needs": needs.get(name, [])} for name in sizes}
    write(folder / "buildings.manifest.json", json.dumps({"assets": assets, "chunks": chunks}).encode())


def write_collision(folder: Path, generator: random.Random) -> None:
    """A cube wherever the ground passes."""
    half = COLLISION_CELL / 2
    for i, k, (x, z) in cells_on_land(COLLISION_CELL):
        corners = [height_at(x + dx, z + dz) for dx in (-half, half) for dz in (-half, half)]
        for j in range(int(min(corners) // COLLISION_CELL), int(max(corners) // COLLISION_CELL) + 1):
            kib = generator.uniform(3, 5) if town_at((x, z)) else generator.uniform(1, 2)
            write(folder / "collision" / f"{i}_{j}_{k}.bin", generator.randbytes(int(kib * KIB)))


def write_project(folder: Path, samples: int) -> None:
    terrain = {"path": "terrain.r16", "layer": "terrain", "raw-size": [samples, samples], "lods": 3}
    inputs = [
        terrain | {"cell-size": [16, 0, 16], "metres-per-sample": SAMPLE, "height-scale": HIGHEST / 60000},
        {"path": "buildings", "layer": "buildings", "cell-size": [BUILDINGS_CELL, 0, BUILDINGS_CELL]},
        {"path": "collision", "layer": "collision", "cell-size": COLLISION_CELL},
    ]
    write(folder / "project.json", json.dumps({"name": "generated island", "inputs": inputs}, indent=2).encode())


def circuit(middle: Point, radius: float, start: float, turns: float) -> Callable[[float], Point]:
    """A wavy ring, as a function of the share of the time that has passed."""

    def point_at(share: float) -> Point:
        angle = math.tau * (start + turns * share)
        reach = radius * (1 + 0.12 * math.sin(3 * angle))
        return middle[0] + reach * math.cos(angle), middle[1] + reach * math.sin(angle)

    return point_at


def write_paths(folder: Path) -> None:
    routes = {
        "player": circuit((1024, 1024), 600, 0.74, 0.97),
        "convoy": circuit((1060, 1000), 300, 0.1, -0.8),
        "patrol": circuit((620, 640), 110, 0, 1),
    }
    lines = ["time,observer,x,y,z"]
    for step in range(DURATION_S * STEPS_PER_S + 1):
        for name, point_at in routes.items():
            x, z = point_at(step / (DURATION_S * STEPS_PER_S))
            lines.append(f"{step / STEPS_PER_S},{name},{x:.2f},{height_at(x, z) + 2:.2f},{z:.2f}")
    write(folder / "paths.csv", "\n".join([*lines, ""]).encode())


def write_observers(folder: Path) -> None:
    """The player sees everything. The others are simulated out of sight, and need only the ground under them."""
    sight = {
        "terrain": {"radius": 256, "required": 192, "lods": 3},
        "buildings": {"radius": 256, "required": 192},
        "collision": {"radius": 80, "required": 40},
    }
    observers = [
        {"name": "player", "follows": "player", "layers": sight},
        {"name": "convoy", "follows": "convoy", "layers": {"collision": {"radius": 96, "required": 64}}},
        {"name": "patrol", "follows": "patrol", "layers": {"collision": {"radius": 48, "required": 32}}},
    ]
    write(folder / "observers.json", json.dumps({"budget": "10MiB", "observers": observers}, indent=2).encode())


def main() -> None:
    folder = Path(sys.argv[1])
    generator = random.Random(1)
    write_project(folder, write_terrain(folder, generator))
    write_buildings(folder, generator)
    write_collision(folder, generator)
    write_paths(folder)
    write_observers(folder)


if __name__ == "__main__":
    main()
