"""The files that a replay writes: assets in the events and the trace, and the data and the size of the page."""

import itertools
import json
import os
import re
from pathlib import Path

import pytest
from cli import as_json, owstream, write_files
from replays import CELLS, SLOW, WALK, delivered_by_frame, position_at, replay, window, write_path
from reports import ASSET_BYTES, REPORT, damage, held_at, page_data, two_walkers

DELIVERED_STATES = (7, 8, 9)


def cells_by_step(data):
    """For each step that has its cells: the frame, and each cell's key with its state and its waiters."""
    keys = [tuple(data["cells"][i : i + 6]) for i in range(0, len(data["cells"]), 8)]
    notes = {}
    for moment in (step["moment"] for step in data["steps"] if "changes" in step["moment"]):
        changes = moment["changes"]
        notes.update(zip(itertools.accumulate(changes[::2]), changes[1::2], strict=True))
        yield moment["frame"], {keys[cell]: data["notes"][note][::2] for cell, note in notes.items() if note >= 0}


def test_each_step_has_what_the_events_say(world):
    result, events = replay(world, write_path(WALK), "--radius", 25, "--no-prefetch", "--device", SLOW, *REPORT)
    data = page_data()
    for (frame, cells), delivered in zip(cells_by_step(data), delivered_by_frame(events, 301), strict=True):
        assert {key[3:5] for key, (state, _) in cells.items() if state in DELIVERED_STATES} == delivered
        missing = {key[3:5] for key, (_, waiters) in cells.items() if waiters}
        assert missing == window(position_at(WALK, frame / 60), 25) - delivered
    assert sum(step["late"] for step in data["steps"]) == result["late_frames"] > 0
    stored = {tuple(data["cells"][i + 3 : i + 5]) for i in range(0, len(data["cells"]), 8) if data["cells"][i + 7]}
    assert stored == CELLS
    assert not re.search(r"https?:|src=|href=|url\(", Path("report.html").read_text(encoding="utf-8"))


def test_assets_are_in_the_events_and_the_trace_by_name(layered):
    path = write_path([(0, 25, 51), (2, 131, 51), (4, 25, 51), (20, 25, 51)])
    result, events = replay(layered, path, "--radius", 15, "--trace", "trace.json")
    assets = [event for event in events if "cell" not in event]
    assert [(event["event"], event["asset"], event["size"]) for event in assets] == [
        *(("asset_load", name, ASSET_BYTES[name]) for name in ("bark", "oak", "statue")),
        ("asset_evict", "statue", ASSET_BYTES["statue"]),
    ]
    assert sum(event["event"] == "load" for event in events) == result["loads"]
    trace = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert [{"event": one["name"], **one["args"]} for one in trace if one["name"].startswith("asset_")] == assets
    assert [one["args"]["resident"] for one in trace if one["name"] == "assets"] == [2, 3, 2]


def test_an_asset_that_fails_is_named(layered):
    world = damage(layered, (layered.parent / "art/statue").read_bytes())
    _, events = replay(world, two_walkers(), "--radius", 15, "--trace", "trace.json", status=1)
    assert {event["asset"] for event in events if event["event"] == "asset_fail"} == {"statue"}
    assert "statue" not in held_at(events, 360)
    trace = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert {one["args"]["asset"] for one in trace if one["name"] == "asset_fail"} == {"statue"}


def test_a_late_mark_names_the_asset_and_who_waits(layered):
    options = ["--radius", 15, "--no-prefetch", "--device", "bandwidth=100KiB", "--trace", "trace.json"]
    owstream("replay", layered, two_walkers(), *options)
    trace = json.loads(Path("trace.json").read_text())["traceEvents"]
    marks = [one["args"] for one in trace if one["name"] == "late" and "asset" in one["args"]]
    assert {(mark["asset"], mark["observer"]) for mark in marks} == {("statue", "Ann")}
    assert {mark["layer"] for mark in marks} <= {"props", "terrain"}


@pytest.mark.parametrize("depth", [1, 8])
def test_the_device_does_what_the_trace_says_and_no_more_than_it_can(layered, depth):
    device = f"latency=30ms,bandwidth=100KiB,depth={depth}"
    owstream("replay", layered, two_walkers(), "--radius", 15, "--device", device, "--trace", "trace.json", *REPORT)
    steps = page_data()["steps"][1:]
    assert max(step["bytes"] / step["seconds"] for step in steps) == pytest.approx(100 * 1024)
    assert 0 < max(step["slotSeconds"] / step["seconds"] for step in steps) <= depth * 1.000001
    trace = json.loads(Path("trace.json").read_text())["traceEvents"]
    start = next(one["ts"] for one in trace if one["name"] == "frame")
    reads = [one for one in trace if one["name"] == "read" and one["ts"] + one["dur"] > start]
    assert sum(step["bytes"] for step in steps) == pytest.approx(sum(one["args"]["bytes"] for one in reads), rel=0.01)
    assert sum(step["slotSeconds"] for step in steps) == pytest.approx(sum(one["dur"] for one in reads) / 1e6, rel=0.01)


def test_a_long_path_over_a_wide_world_makes_a_small_page():
    write_files(Path("in"), {"0_0": b"small", "100000_100000": os.urandom(900)})
    owstream("pack", "in", "-o", "wide.ows", "--cell-size", 1)
    path = write_path(
        [(0, 0, 0), (1800, 1, 1, 0), (1800, 100000, 100000, 1), (3600, 100001, 100001, 0)], "t,x,y,teleport"
    )
    result = as_json("replay", "wide.ows", path, "--fps", 10, *REPORT)
    assert Path("report.html").stat().st_size < 1_000_000
    moments = [step["moment"] for step in page_data()["steps"]]
    assert [moment["frame"] for moment in moments if moment["missing"]] == [result["worst_places"][0]["frame"]]


def test_the_page_of_a_large_world_has_only_the_cells_along_the_path(large):
    _, events = replay(large, write_path([(0, 100, 100), (2, 130, 100)]), "--radius", 4, "--no-prefetch", *REPORT)
    data = page_data()
    cells = {tuple(data["cells"][i + 3 : i + 6]) for i in range(0, len(data["cells"]), 8)}
    assert cells >= {tuple(event["cell"]) for event in events}
    assert all(95 <= x <= 135 and 95 <= y <= 105 for x, y, _ in cells)
