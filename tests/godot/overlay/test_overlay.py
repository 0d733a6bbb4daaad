"""The debug overlay, against the cells that an observer's circle touches."""

import math
from typing import Any

CELL = 32
CELLS = 24
AT = (110, 300)
RADIUS = 100
JUMP = 260


def touched(x: float, z: float) -> set[tuple[int, int]]:
    def gap(cell: int, place: float) -> float:
        return max(cell * CELL - place, place - (cell + 1) * CELL, 0)

    return {(i, j) for i in range(CELLS) for j in range(CELLS) if math.hypot(gap(i, x), gap(j, z)) <= RADIUS}


def of_kind(seen: dict[str, Any], kind: str) -> set[tuple[int, int]]:
    return {(x, z) for x, z, its_kind in seen["squares"] if its_kind == kind}


def test_the_overlay_shows_the_cells_their_states_and_the_memory(project: Any) -> None:
    side = 8 * CELLS + 1
    (project.path / "level.r16").write_bytes(bytes(2 * side * side))
    shape = ["--raw-size", f"{side}x{side}", "--cell-size", "8,0,8", "--metres-per-sample", "4"]
    project.owstream("pack", "level.r16", "-o", "terrain.ows", *shape)
    found = project.run("overlay/overlay.gd", window=True, at=AT, radius=RADIUS, jump=JUMP)
    before, after = found["before"], found["after"]

    assert of_kind(before, "IN_USE") == touched(*AT)
    assert f"heights\n{len(touched(*AT))} chunks" in before["text"]
    assert f"Memory {found['used']} of" in before["text"]
    assert "is ready" in before["text"]
    assert found["tooltip"].startswith("Cell (3, 0, 9) of level 0\nIt is in a window.")

    assert of_kind(after, "ON_ITS_WAY") >= touched(AT[0] + JUMP, AT[1])
    assert of_kind(after, "LINGERING") == touched(*AT)
    assert "% of what it requires" in after["text"]
    drawn = {(kind, color) for (_, _, kind), color in zip(after["squares"], after["colors"], strict=True)}
    assert drawn >= {("ON_ITS_WAY", "f2c94c"), ("LINGERING", "56a8d8")}

    assert found["hidden_by_key"]
    assert found["closed"].startswith("No world is open.")
