"""examples/love, played from a script on a generated Tiled map that the owstream command has imported."""

import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from project import ROOT, built, run
from screens import play
from worlds import window

GAME = ROOT / "examples" / "love"
SIDE, TILE, CHUNK = 256, 16, 16
START = SIDE * TILE // 2 + TILE // 2
# The hero walks 2 pixels in a frame, and runs 8. On the road to the east are two gems, and a bush 7 tiles away.
JOURNEY = {
    "start": "screenshot start.png",
    "blocked": "hold 60 right",
    "far": "hold 1 space\nhold 190 right lshift\nscreenshot far.png",
    "back": "hold 195 left lshift",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("love")
    run(sys.executable, GAME / "make_map.py", path, "--side", SIDE)
    run(built("OWSTREAM_CLI"), "pack", "valley.tmx", "-o", "valley.ows", "--cell-size", f"{CHUNK},{CHUNK}", cwd=path)
    return path


def love(folder, steps):
    return play(folder, steps, "love", GAME, "valley.ows", "valley.save", "script.txt", XDG_DATA_HOME=str(folder))


@pytest.fixture(scope="module")
def journey(folder):
    return love(folder, JOURNEY)


def wrong_tiles(folder, screenshot, hero):
    """The whole tiles on the screen that differ from a drawing made straight from Tiled's files."""
    tmx, sheet = ElementTree.parse(folder / "valley.tmx"), Image.open(folder / "tiles.png")
    layers = [np.array(data.text.split(","), np.int64).reshape(SIDE, SIDE) for data in tmx.iter("data")]
    gems = {(int(gem.get("x")) // TILE, int(gem.get("y")) // TILE - 1) for gem in tmx.iter("object")}
    # At its own scale, and without the small map and the status line.
    screen = np.asarray(Image.open(folder / screenshot).convert("RGB"))[::2, ::2]
    left, top = int(hero[0]) - screen.shape[1] // 2, int(hero[1]) - screen.shape[0] // 2
    screen = screen[:-12, :-90]

    wrong, compared = set(), 0
    for y in range(-(-top // TILE), (top + screen.shape[0]) // TILE):
        for x in range(-(-left // TILE), (left + screen.shape[1]) // TILE):
            has_figure = max(abs((x + 0.5) * TILE - hero[0]), abs((y + 0.5) * TILE - hero[1])) <= TILE
            if has_figure or gems & {(x, y - 1), (x, y), (x, y + 1)}:
                continue
            tile = Image.new("RGBA", (TILE, TILE))
            for gid in filter(None, (int(layer[y, x]) for layer in layers)):
                row, column = divmod(gid % 2**31 - 1, sheet.width // TILE)
                part = sheet.crop((column * TILE, row * TILE, (column + 1) * TILE, (row + 1) * TILE))
                tile.alpha_composite(Image.fromarray(np.asarray(part)[:, :: -1 if gid >> 31 else 1]))
            compared += 1
            if (screen[y * TILE - top :, x * TILE - left :][:TILE, :TILE] != np.asarray(tile)[..., :3]).any():
                wrong.add((x - SIDE // 2, y - SIDE // 2))
    assert compared > 250
    return wrong


@pytest.mark.parametrize("step", ["start", "far"])
def test_the_screen_shows_the_tiled_map_pixel_for_pixel(folder, journey, step):
    assert wrong_tiles(folder, f"{step}.png", journey[step]["hero"]) == set()


def test_gems_are_picked_up_and_a_bush_blocks_the_road_until_it_is_chopped(journey):
    assert (journey["start"]["gems"], journey["blocked"]["gems"]) == (0, 2)
    assert journey["blocked"]["hero"] == [START + 98, START]
    assert journey["far"]["hero"] == [START + 98 + 190 * 8, START]


def test_chunks_load_and_evict_as_the_hero_runs(journey):
    for report in journey.values():
        held, cell = {tuple(key) for key in report["chunks"]}, (TILE * CHUNK, TILE * CHUNK, 0)
        assert {key[:2] for key in window(report["hero"], 280, cell)} <= held
    first, far = ({tuple(key) for key in journey[step]["chunks"]} for step in ("start", "far"))
    assert first - far
    assert journey["back"]["late_frames"] == 0


def test_after_a_restart_the_hero_the_gems_and_the_stump_are_as_they_were_left(folder, journey):
    again = love(folder, {"start": "screenshot again.png", "walked": "hold 30 left"})
    assert again["start"]["hero"] == journey["back"]["hero"]
    assert wrong_tiles(folder, "again.png", again["start"]["hero"]) == {(7, 0)}
    assert again["walked"]["hero"][0] < START
    assert again["walked"]["gems"] == 2
