"""examples/sandbox, played from a script. OWSTREAM_SANDBOX_SIDE=1000 plays it on the million-cell world."""

import os

import numpy as np
import pytest
from PIL import Image
from project import built
from screens import play

START, CELL = 10_000_000, 8
SIDE = os.environ.get("OWSTREAM_SANDBOX_SIDE", "48")
# The hero walks a tenth of a metre in a frame. A crate is 3 m to the east, and the cottage's door to the north-west.
JOURNEY = {
    "start": "hold 2\nscreenshot near.bmp",
    "pushed": "hold 90 Right\nhold 90",
    "far": "hold 10 Up\nhold 250 Right Left_Shift -\nscreenshot far.bmp",
    "back": "hold 270 Left Left_Shift =\nhold 10 Down",
}
VISIT = {"door": "hold 40 Left\nhold 20 Up", "inside": "hold 7 Up\nhold 30 Right\nhold 160"}
LEAVE = {"inside": "hold 1", "outside": "hold 19 Down\nhold 40 Left"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sandbox")


def sandbox(folder, save, steps, *options):
    command = [built("OWSTREAM_SANDBOX"), "--side", SIDE, "--save", save, "--script", "script.txt", *options]
    return play(folder, steps, *command, SDL_RENDER_DRIVER="software", SDL_FRAMEBUFFER_ACCELERATION="0")


@pytest.fixture(scope="module")
def journey(folder):
    return sandbox(folder, "journey.save", JOURNEY)


@pytest.fixture(scope="module")
def crate(journey):
    (found,) = [name for name, crate in journey["start"]["crates"].items() if crate["body"] == [START + 3, START]]
    return found


def places(report):
    return {name: pytest.approx(crate["body"], abs=1e-4, rel=0) for name, crate in report["crates"].items()}


def test_a_crate_is_pushed_across_a_cell_border(journey, crate):
    before, after = journey["start"]["crates"][crate], journey["pushed"]["crates"][crate]
    assert START + CELL < after["body"][0] < START + 2 * CELL
    assert after["cell"] == [before["cell"][0] + 1, before["cell"][1]]


def test_the_crate_is_evicted_and_comes_back_where_it_was_left(journey, crate):
    assert crate not in journey["far"]["crates"]
    assert journey["back"]["crates"][crate]["body"] == places(journey["pushed"])[crate]


def test_the_window_loads_and_evicts_as_the_hero_runs(journey):
    assert journey["far"]["evictions"] > 20
    assert journey["far"]["cells"] < 150
    assert journey["back"]["late_frames"] == 0


def test_physics_keeps_its_millimetres_where_a_float_has_steps_of_a_metre(journey):
    pushed, far = journey["pushed"], journey["far"]
    assert np.spacing(np.float32(START)) == 1
    assert pushed["origin"] == [START, START]
    assert far["origin_shifts"] - pushed["origin_shifts"] >= 4
    assert abs(far["hero"][0] - far["origin"][0]) <= 2 * CELL + 1
    assert np.subtract(far["hero"], pushed["hero"]) == pytest.approx([100, -1], abs=1e-3)


def test_each_sprite_is_in_memory_once_and_only_while_it_is_needed(journey):
    for report in journey.values():
        assert report["textures"] == len(report["sprites"])
        assert report["texture_bytes"] == sum(report["sprites"].values())
        assert report["drawn"] > 10 * report["textures"]
    assert ["cottage" in journey[step]["sprites"] for step in ("start", "far", "back")] == [True, False, True]


def test_the_pictures_show_the_land_and_then_the_edge_of_the_window(folder, journey):
    near, far = (np.asarray(Image.open(folder / name).convert("RGB"))[22:-22] for name in ("near.bmp", "far.bmp"))

    def share(picture, colour):
        return (picture == list(bytes.fromhex(colour))).all(axis=2).mean()

    grass, water, roof, nothing = "86c05a", "3f8fd0", "d05c44", "141a26"
    assert min(share(near, grass), share(near, water), share(near, roof)) > 0.005
    assert share(near, nothing) == 0
    assert 0.2 < share(far, nothing) < 0.8


def test_after_a_restart_the_hero_and_the_crates_are_where_they_were_left(folder, journey, crate):
    again = sandbox(folder, "journey.save", {"start": "hold 1"})["start"]
    assert again["hero"] == pytest.approx(journey["back"]["hero"], abs=1e-4, rel=0)
    assert crate in again["crates"]
    for name, found in again["crates"].items():
        assert found["body"] == places(journey["back"])[name]


def test_the_portal_has_no_late_frame_either_way_and_the_inside_is_saved_too(folder):
    visit = sandbox(folder, "visit.save", VISIT)
    assert [visit[step]["space"] for step in VISIT] == [0, 1]
    assert visit["inside"]["origin"] == [0, 0]
    assert visit["inside"]["cells"] == 4
    assert visit["inside"]["late_frames"] == 0
    assert max(crate["body"][0] for crate in visit["inside"]["crates"].values() if crate["body"][1] < 2) > 2.5

    # In a new process, nothing of the island is in memory until the portal has it read.
    leave = sandbox(folder, "visit.save", LEAVE)
    assert {name: crate["body"] for name, crate in leave["inside"]["crates"].items()} == places(visit["inside"])
    assert [leave[step]["space"] for step in LEAVE] == [1, 0]
    assert leave["outside"]["late_frames"] == 0


def test_without_reading_ahead_the_portal_is_late(folder):
    steps = {"door": VISIT["door"], "inside": "hold 7 Up\nhold 5"}
    visit = sandbox(folder, "late.save", steps, "--no-read-ahead")
    assert visit["inside"]["late_frames"] > visit["door"]["late_frames"]
