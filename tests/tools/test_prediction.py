"""Replays with prediction, routes, portals, levels of detail and recordings; the causes of late frames; and tune."""

import itertools
import json
import random
from pathlib import Path

import pytest
from cli import as_json, owstream, refusal, write_files
from replays import SLOW, WALK, replay, window, write_path

LINE = [(0, -80, 3), (8, 80, 3)]
MARGIN = ["--radius", 25, "--required", 15]
HEADER = "# owstream recording 1\ntime,observer,space,x,y,z,teleport\n"


def test_prediction_and_then_a_route_have_fewer_late_frames(world):
    arguments = ["replay", world, write_path(WALK), "--radius", 15, "--device", "latency=150ms"]
    plain, predicted, routed = (
        as_json(*arguments, *options)["late_frames"] for options in (["--no-prefetch"], [], ["--route"])
    )
    assert plain > predicted >= routed


def test_a_route_foretells_a_teleport(world):
    path = write_path([(0, -73, -61, 0), (3, 72, 63, 1), (4, 72, 63, 0)], "t,x,y,teleport")
    arguments = ["replay", world, path, "--radius", 14, "--device", "hdd", "--speed", 2]
    assert as_json(*arguments, "--route")["late_frames"] == 0 < as_json(*arguments)["late_frames"]


def test_a_walk_through_a_portal_on_a_hard_disk_is_never_late():
    generator = random.Random(1)
    cells = itertools.product(["", "cellar/"], range(12), range(12))
    files = {f"{space}{x}_{y}": generator.randbytes(16000) for space, x, y in cells}
    manifest = {"spaces": ["cellar"], "portals": [{"from": [90, 60, 0], "to": [30, 30, 0], "to_space": "cellar"}]}
    write_files(Path("in"), files | {"manifest.json": json.dumps(manifest).encode()})
    owstream("pack", "in", "-o", "doors.ows", "--cell-size", 10)
    rows = [(0, 20, 60, "main"), (10, 90, 60, "main"), (10, 30, 30, "cellar"), (15, 65, 30, "cellar")]
    arguments = ["replay", "doors.ows", write_path(rows, "t,x,y,space"), *MARGIN, "--device", "hdd"]
    assert as_json(*arguments)["late_frames"] == 0
    (place,) = as_json(*arguments, "--no-prefetch")["worst_places"]
    assert (place["frame"], place["space"], place["position"]) == (600, "cellar", [30, 30, 0])


def test_levels_of_detail_stream_on_request():
    owstream("generate", "terrain", "-o", "hills.ows", "--cells", "32x32")
    path = write_path([(0, 300, 500), (5, 700, 500)])
    for options, lods in [([], {0}), (["--lods", 3], {0, 1, 2})]:
        result, events = replay("hills.ows", path, "--radius", 96, "--required", 32, *options)
        assert ({event["lod"] for event in events}, result["late_frames"]) == (lods, 0)


@pytest.mark.parametrize(
    ("cause", "options"),
    [
        ("latency", ["--device", "latency=900ms", "--no-prefetch"]),
        ("bandwidth", ["--device", "bandwidth=8KiB"]),
        ("budget", ["--budget", "12KiB"]),
        ("callbacks", ["--callback-cost", "5ms", "--speed", 30]),
    ],
)
def test_the_cause_is_what_was_starved(world, cause, options):
    result = as_json("replay", world, write_path(LINE), *MARGIN, *options)
    assert sum(result["late_causes"].values()) == result["late_frames"] > 0
    assert result["worst_places"][0]["cause"] == cause
    assert result["worst_places"][0]["frames"] == result["longest_late_frames"]


def test_the_trace_agrees_with_the_figures(world):
    result = as_json("replay", world, write_path(WALK), "--radius", 25, "--device", SLOW, "--trace", "t.json")
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    frames, late, reads, memory = (
        [event for event in events if event["name"] == name] for name in ("frame", "late", "read", "memory")
    )
    assert (len(frames), len(late)) == (result["frames"], result["late_frames"])
    assert 0 < max(event["args"]["used"] for event in memory) <= result["peak_bytes"]
    assert min(read["dur"] for read in reads) >= 150000
    assert sum(read["args"]["bytes"] for read in reads) >= result["loads"] * 2000
    spans = sorted((event["tid"], event["ts"], event["ts"] + event["dur"]) for event in frames + reads)
    assert all(a[0] != b[0] or a[2] <= b[1] for a, b in itertools.pairwise(spans))


@pytest.mark.parametrize("given", [[], ["--speed", 40], ["--budget", "8KiB"]])
def test_the_answers_of_tune_are_limits(world, given):
    arguments = [world, write_path(LINE), *MARGIN, "--device", "latency=100ms", *given]
    tuned = as_json("tune", *arguments)
    assert (tuned["min_budget_bytes"] is None) == ("--speed" in given)
    assert (tuned["max_speed"] is None) == ("--budget" in given)
    assert tuned["worst_places"]
    for option, answer, worse in [("--budget", tuned["min_budget_bytes"], 0.7), ("--speed", tuned["max_speed"], 1.5)]:
        if answer is None:
            assert f"No {option[2:]} is" in owstream("tune", *arguments).stdout
            continue
        owstream("replay", *arguments, option, answer, "--max-late", 0)
        owstream("replay", *arguments, option, type(answer)(answer * worse), "--max-late", 0, status=1)


def test_tune_says_when_nothing_helps(world):
    path = write_path([(0, -73, -61, 0), (0.2, 72, 63, 1)], "t,x,y,teleport")
    tuned = as_json("tune", world, path, "--radius", 14)
    assert (tuned["min_budget_bytes"], tuned["max_speed"]) == (None, None)
    assert "--fit" in owstream("tune", world, write_path([(0, 5000, 5000)]), status=1).stderr
    assert "simulated" in refusal("tune", world, path, "--device", "real")


def test_recorded_observers_come_and_go_on_one_clock(world):
    rows = [
        '50000,1,"main",-73,-61,0,0',
        '50001,2,"main",52,33,0,0',
        '50002,1,"main",-73,-61,0,0',
        '50003,3,"main",52,33,0,0',
        '50006,3,"main",52,33,0,0',
    ]
    Path("walk.rec").write_text(HEADER + "\n".join(rows) + "\n")
    assert owstream("path", "walk.rec").stderr == ""
    result, events = replay(world, "walk.rec", "--radius", 14, "--device", "hdd")
    assert (result["frames"], result["late_frames"]) == (361, 0)

    def cells(kind, first, last):
        return {
            tuple(event["cell"][:2]) for event in events if event["event"] == kind and first <= event["frame"] <= last
        }

    assert cells("load", 0, 59) == cells("evict", 121, 360) == window((-73, -61), 14)
    assert cells("load", 60, 90) == window((52, 33), 14)


@pytest.mark.parametrize("kept", [1, 6, 12, 18, 19])
def test_a_recording_may_be_cut_anywhere(kept):
    Path("walk.rec").write_text(HEADER + '0,1,"a, b",0,0,0,0\n1,1,"a, b",3,4,0,0\n' + '2,1,"a, b",30,4,15,0\n'[:kept])
    assert "line 5 is cut short" in owstream("path", "walk.rec").stderr
    path = as_json("path", "walk.rec")
    assert (path["samples"], path["length"], path["spaces"]) == (2, 5, ["a, b"])


def test_a_newer_recording_is_refused():
    Path("walk.rec").write_text(HEADER.replace("1", "2") + '0,1,"main",0,0,0,0\n')
    assert 'walk.rec is a recording of version "2"' in refusal("path", "walk.rec")
