"""The manual's way to wrap a world round, with a second observer."""

import pytest
from stage import Stage, within

from owstream import EventKind, Key, PackWriter

CELL, CELLS, RADIUS = 10, 40, 35
WIDTH = CELL * CELLS
KEYS = [Key(x, y) for x in range(CELLS) for y in range(-5, 5)]


def across(x):
    return x + WIDTH if x < WIDTH / 2 else x - WIDTH


@pytest.mark.parametrize("step", [1.0, -1.0])
def test_two_laps_have_no_hole_and_load_each_chunk_once_a_lap(tmp_path, step):
    with PackWriter(tmp_path / "ring.ows") as pack:
        pack.add_layer("ground", (CELL, CELL))
        for key in KEYS:
            pack.add_chunk(key, b"ground")

    with Stage(tmp_path / "ring.ows", latency_s=0.1) as world:
        x = WIDTH / 4 + 0.5
        pair = [world.add_observer((at, 0), RADIUS) for at in (x, across(x))]
        world.rest()
        world.log.clear()
        for _ in range(2 * WIDTH):
            from_x, x = x, x + step
            if not 0 <= x < WIDTH:
                pair.reverse()
                x %= WIDTH
            elif (x < WIDTH / 2) != (from_x < WIDTH / 2):
                pair[1].teleport(across(x), 0)
            pair[0].move(x, 0)
            pair[1].move(across(x), 0)
            world.play()
            for at in (x - WIDTH, x, x + WIDTH):
                assert within((at, 0), RADIUS, KEYS, (CELL, CELL)) <= world.resident
        assert sum(event.key.y == 0 for event in world.heard(EventKind.LOAD)) == 2 * CELLS
