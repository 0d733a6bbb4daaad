"""A replay's figures, held against its own events and a brute-force window."""

import itertools
import re

import pytest
from cli import as_json, owstream, refusal
from replays import (
    CELL,
    CELLS,
    CHUNK_BYTES,
    SLOW,
    WALK,
    delivered_by_frame,
    first_window,
    pack_cells,
    position_at,
    replay,
    window,
    write_path,
)


@pytest.mark.parametrize(
    ("device", "shape", "required", "fps", "speed"),
    [("nvme", "sphere", 25, 60, 1), (SLOW, "sphere", 25, 30, 2), (SLOW, "box", 18, 60, 3), ("real", "box", 25, 60, 10)],
)
def test_late_frames_agree_with_brute_force(world, device, shape, required, fps, speed):
    options = ["--device", device, "--shape", shape, "--required", required, "--fps", fps, "--speed", speed]
    result, events = replay(world, write_path(WALK), "--radius", 25, *options)
    assert result["frames"] == 5 * fps // speed + 1
    late = [
        not window(position_at(WALK, frame / fps * speed), required, shape) <= delivered
        for frame, delivered in enumerate(delivered_by_frame(events, result["frames"]))
    ]
    assert result["late_frames"] == sum(late)
    assert any(late) or device != SLOW
    assert first_window(events) >= window(WALK[0][1:], 25, shape)
    assert result["loads"] == sum(event["event"] == "load" for event in events)
    assert result["evictions"] == sum(event["event"] == "evict" for event in events)
    assert {(event["layer"], event["lod"], event["size"]) for event in events} == {("chunks", 0, CHUNK_BYTES)}


def test_late_frames_in_three_dimensions_across_slices(tmp_path):
    cells = list(itertools.product(range(-3, 3), repeat=3))
    rows = [(0, -25.3, -21.1, -27.7), (1, 24.1, 26.3, 22.9)]
    world = pack_cells(tmp_path, cells, CELL, "--slice", 2)
    result, events = replay(world, write_path(rows, "t,x,y,z"), "--radius", 12, "--device", SLOW)
    frames = enumerate(delivered_by_frame(events, 61, (0, 1, 2)))
    late = sum(not window(position_at(rows, frame / 60), 12, cells=cells) <= delivered for frame, delivered in frames)
    assert result["late_frames"] == late > 0


def test_a_simulated_run_repeats_exactly(world):
    runs = [replay(world, write_path(WALK), "--device", SLOW, "--budget", "200KiB") for _ in range(2)]
    for result, _ in runs:
        times = result.pop("update_us")
        assert times["p50"] <= times["p99"] <= times["max"]
    assert runs[0] == runs[1]


def test_the_device_keeps_to_its_model(world):
    def load(device):
        return as_json("replay", world, write_path(WALK[:1]), "--radius", 60, "--fps", 1000, "--device", device)

    piped = load("latency=0,bandwidth=100KiB")
    assert piped["loads"] * CHUNK_BYTES / 102.4 <= piped["first_window_ms"] <= piped["read_bytes"] / 102.4 + 10
    serial = load("latency=200ms,depth=1")
    assert 400 <= serial["first_window_ms"] <= serial["reads"] * 200 + 10


def test_following_the_advice_ends_the_late_frames(world):
    arguments = ["replay", world, write_path(WALK), "--device", "latency=100ms", "--max-late", 0]
    arguments += ["--radius", 25, "--budget", "20KiB", "--no-prefetch"]
    assert as_json(*arguments, status=1)["peak_bytes"] <= 20 * 1024
    for advice in [r"--budget \w+", r"--radius \d+ --required \d+"]:
        verdict = owstream(*arguments, status=1).stdout
        assert verdict.startswith("Late")
        arguments += re.search(advice, verdict)[0].split()
    assert owstream(*arguments, "--budget", "1MiB").stdout.startswith("On time")


def test_each_path_and_each_observer_has_a_window(world):
    write_path([(0, "a", -73, -61), (0, "b", 52, 33)], "t,observer,x,y", "two.csv")
    _, events = replay(world, "two.csv", write_path([(100, 1, 2)]), "--radius", 14)
    assert first_window(events) == window((-73, -61), 14) | window((52, 33), 14) | window((1, 2), 14)


def test_a_teleport_does_not_cross_the_ground_between(world):
    path = write_path([(0, -73, -61, 0), (1, 72, 63, 1), (2, 72, 63, 0)], "t,x,y,teleport")
    _, events = replay(world, path, "--radius", 14)
    assert {tuple(event["cell"][:2]) for event in events} == window((-73, -61), 14) | window((72, 63), 14)
    assert not [event for event in events if 0 < event["frame"] < 60]


def test_a_path_may_change_space():
    library = pytest.importorskip("owstream")
    with library.PackWriter("spaces.ows") as pack:
        pack.add_layer("rooms", (CELL, CELL, 0))
        for space in (0, pack.add_space("cellar")):
            pack.add_chunk(library.Key(0, 0, 0, space=space), b"room")
    result, events = replay("spaces.ows", write_path([(0, 5, 5, "main"), (1, 5, 5, "cellar")], "t,x,y,space"))
    assert [(event["frame"], event["space"]) for event in events] == [(0, "main")]
    assert result["late_frames"] == 1
    _, events = replay("spaces.ows", write_path([(0, 5, 5, "cellar")], "t,x,y,space"))
    assert [event["space"] for event in events] == ["cellar"]


def test_two_coordinates_land_on_the_sliced_axes(tmp_path):
    world = pack_cells(tmp_path, sorted(CELLS), "10,0,10")
    _, events = replay(world, write_path([(0, 11, -21)]), "--radius", 14, "--scale", 2, "--offset", "1,-5")
    assert first_window(events, (0, 2)) == window((23, -47), 14)


def test_a_wrong_up_axis_is_pointed_out(world):
    path = write_path([(0, -50, 1, -50), (1, 50, 2, 50)], "Time,PosX,PosY,PosZ")
    assert "--columns Time,PosX,PosZ" in owstream("replay", world, path).stderr
    assert owstream("replay", world, path, "--columns", "Time,PosX,PosZ").stderr == ""


def test_a_path_outside_the_world_is_no_success(world):
    path = write_path([(0, 5000, 5000), (1, 9000, 6000)])
    process = owstream("replay", world, path)
    assert "On time" not in process.stdout
    assert "--fit" in process.stderr
    owstream("replay", world, path, "--max-late", 0, status=1)
    result, events = replay(world, path, "--fit", "--radius", 14)
    assert result["outside_frames"] == 0
    assert first_window(events) >= window((-90, -22.5), 14) != set()


def test_duration_cuts_a_replay_short(world):
    assert as_json("replay", world, write_path(WALK), "--duration", "500ms", "--speed", 2)["frames"] == 31


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--radius", "nan"], "--radius"),
        (["--radius", "-1"], "negative"),
        (["--radius", "1e12"], "radius"),
        (["--radius", "5", "--required", "6"], "--required"),
        (["--budget", "12 apples"], "--budget"),
        (["--device", "floppy"], "sdcard"),
        (["--device", "depth=0"], "depth"),
        (["--speed", "0"], "--speed"),
        (["--speed", "1e-9"], "100 million"),
        (["--fit", "--scale", "2"], "--fit"),
        (["--columns", "none,x,y"], "--pace"),
        (["--space-column", "x"], "no space named"),
        (["--route", "--no-prefetch"], "--route"),
        (["--lods", "17"], "--lods"),
        (["--callback-cost", "500"], "500us"),
        (["--churn", "2"], "share"),
        (["--churn", "0.5"], "no layer"),
        (["--report", "walk.csv"], "overwritten"),
        (["--save", "a", "--trace", "./a"], "both name"),
        (["--events", "walk.csv"], "overwritten"),
        (["--events", "no/such/folder"], "cannot be written"),
    ],
)
def test_wrong_options_are_refused(world, options, message):
    assert message in refusal("replay", world, write_path(WALK), *options)
