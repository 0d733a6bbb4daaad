"""Measures updates on generated worlds, and prints the table of docs/updates.md.

    update_sizes.py PATH_OF_OWSTREAM [WORLD...]

It needs NumPy and the zstd command. Times are CPU times of the whole command, the least of nine runs.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

CHANGED_SHARE = 0.01
RUNS = 9
KINDS = ["oak", "pine", "rock", "barrel", "wolf", "lamp", "fence", "chest"]

# Writes the input and gives the arguments of `pack`, and then does so again after an edit.
World = Callable[[Path], Iterator[list[str]]]


def changed_cells(side: int) -> list[tuple[int, int]]:
    return [
        divmod(cell, side) for cell in random.Random(1).sample(range(side * side), round(CHANGED_SHARE * side * side))
    ]


def json_world(side: int, objects: int) -> World:
    """A folder of JSON files. A changed one has all new objects."""

    def write(folder: Path) -> Iterator[list[str]]:
        rng = random.Random(2)
        for cells in ([(x, y) for x in range(side) for y in range(side)], changed_cells(side)):
            for x, y in cells:
                things = [
                    {
                        "type": rng.choice(KINDS),
                        "x": round(rng.uniform(0, 64), 2),
                        "y": round(rng.uniform(0, 64), 2),
                        "turn": rng.randrange(360),
                    }
                    for _ in range(rng.randint(objects // 2, objects * 3 // 2))
                ]
                (folder / f"{x}_{y}.json").write_text(json.dumps({"cell": [x, y], "objects": things}, indent=1))
            yield [str(folder), "--cell-size", "64"]

    return write


def heights_world(folder: Path) -> Iterator[list[str]]:
    """4,097 by 4,097 samples of 16 bits. A changed cell is rough ground anew, but for its edges."""
    rng, side, path = np.random.default_rng(3), 4097, folder / "heights.r16"
    waves = np.sin(np.arange(side) / 90)[:, None] * np.cos(np.arange(side) / 140)[None, :]
    heights = (30000 + 9000 * waves + rng.integers(0, 8, (side, side))).astype("<u2")
    edits: list[list[tuple[int, int]]] = [[], changed_cells(64)]
    for cells in edits:
        for x, y in cells:
            heights[64 * y + 1 : 64 * y + 64, 64 * x + 1 : 64 * x + 64] += rng.integers(0, 8, (63, 63), dtype="<u2")
        heights.tofile(path)
        yield [str(path), "--raw-size", f"{side}x{side}"]


def one_level_world(folder: Path) -> Iterator[list[str]]:
    """The same with no coarser levels, so that just a hundredth of all its chunks change."""
    for arguments in heights_world(folder):
        yield [*arguments, "--lods", "1"]


def entities_world(folder: Path) -> Iterator[list[str]]:
    """A Tiled map with 24 objects in each cell. In a changed cell they have all moved."""
    rng, side, cell_units, path = random.Random(4), 64, 32 * 16, folder / "objects.tmj"
    places: dict[tuple[int, int, int], tuple[float, float]] = {}
    for cells in ([(x, y) for x in range(side) for y in range(side)], changed_cells(side)):
        for x, y, index in ((x, y, index) for x, y in cells for index in range(24)):
            places[x, y, index] = (
                round((x + rng.uniform(0, 0.99)) * cell_units, 2),
                round((y + rng.uniform(0, 0.99)) * cell_units, 2),
            )
        objects = [
            {"id": id, "type": KINDS[id * id % len(KINDS)], "x": x, "y": y, "point": True}
            for id, (x, y) in enumerate(places.values(), 1)
        ]
        layers = [{"type": "objectgroup", "name": "things", "objects": objects}]
        size = {"width": 32 * side, "height": 32 * side, "tilewidth": 16, "tileheight": 16}
        path.write_text(
            json.dumps({"type": "map", "orientation": "orthogonal", **size, "tilesets": [], "layers": layers})
        )
        yield [str(path)]


def asset_world(folder: Path) -> Iterator[list[str]]:
    """One asset of 10 MiB that does not compress, with a few bytes changed in three places, and a few inserted."""
    data = bytearray(random.Random(5).randbytes(10 << 20))
    (folder / "0_0.bin").write_bytes(b"chunk")
    (folder.parent / f"{folder.name}.manifest.json").write_text(json.dumps({"assets": {"big": "big.bin"}}))
    for _ in range(2):
        (folder.parent / "big.bin").write_bytes(data)
        yield [str(folder), "--cell-size", "64"]
        for at in (1000, 4 << 20, 9 << 20):
            data[at : at + 4] = b"edit"
        data[6 << 20 : 6 << 20] = b"inserted"


WORLDS: dict[str, World] = {
    "json": json_world(64, 200),
    "small-json": json_world(128, 12),
    "heights": one_level_world,
    "heights-levels": heights_world,
    "entities": entities_world,
    "asset": asset_world,
}


def cpu_s(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(owstream: str, world: World, scratch: Path) -> list[str]:
    old, new, anew, patch = (scratch / f"{name}.ows" for name in ("old", "new", "anew", "patch"))
    (scratch / "input").mkdir()
    versions = world(scratch / "input")
    arguments = next(versions)
    first_s = min(cpu_s(owstream, "pack", *arguments, "-o", old) for _ in range(RUNS))
    arguments = next(versions)
    again_s = min(cpu_s(owstream, "pack", *arguments, "-o", new, "--base", old) for _ in range(RUNS))
    cpu_s(owstream, "pack", *arguments, "-o", anew)

    def share(*command: str | Path) -> str:
        cpu_s(*command, "-o", patch)
        return f"{patch.stat().st_size:,} ({patch.stat().st_size / new.stat().st_size:.2%})"

    return [
        f"{new.stat().st_size:,}",
        share(owstream, "diff", old, new),
        *(share("zstd", "-qqf", f"--patch-from={old}", pack) for pack in (new, anew)),
        f"{first_s:.2f} s",
        f"{again_s:.2f} s ({again_s / first_s:.0%})",
    ]


def main() -> None:
    owstream, *names = sys.argv[1:]
    print("| world | pack | `diff` | `--patch-from` | the same, without `--base` | first cook | with `--base` |")
    print("| --- " * 7 + "|")
    for name in names or WORLDS:
        with tempfile.TemporaryDirectory() as scratch:
            print("|", " | ".join([name, *measure(owstream, WORLDS[name], Path(scratch))]), "|", flush=True)


if __name__ == "__main__":
    main()
