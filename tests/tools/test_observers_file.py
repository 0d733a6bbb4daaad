"""A file of observers, and the gates of --max-late."""

import itertools
import json
from pathlib import Path

import pytest
from cli import as_json, owstream, refusal
from recorded_games import DEVICE, library
from replays import CELL, CHUNK_BYTES, first_window, replay, window, write_path

TOWN = set(itertools.product(range(-16, 16), repeat=2))
HERE = (13, -21)
DRIVE = [(0, -100, 3), (1, 100, 3)]


def given(*observers, **keys):
    Path("set.json").write_text(json.dumps({"observers": observers, **keys}))
    return ["--observers", "set.json"]


def cells_of(events, layer, lod=0):
    return first_window([event for event in events if (event.get("layer"), event.get("lod")) == (layer, lod)])


def stand(town, *observers, **keys):
    return replay(town, write_path([(0, *HERE)]), *given(*observers, **keys))


def drive(town, *options, device=DEVICE, **run):
    return as_json("replay", town, write_path(DRIVE), "--device", device, "--no-trials", *options, **run)


def test_each_layer_has_its_window(town):
    _, events = stand(town, {"radius": 14, "shape": "box", "layers": {"collision": {"radius": 33}, "intact": None}})
    assert cells_of(events, "terrain") == window(HERE, 14, "box", TOWN)
    assert cells_of(events, "collision") == window(HERE, 33, "box", TOWN)
    assert cells_of(events, "intact") == set()
    _, events = stand(town, {"layers": {"intact": {"radius": 14}}})
    assert {event["layer"] for event in events} == {"intact"}


def test_observers_follow_their_tracks_and_the_rest_have_the_options(town):
    places = {"a": (-100, -100), "b": (100, 100), "7": (-100, 100)}
    paths = [
        write_path([(0, name, *at) for name, at in places.items()], "t,observer,x,y"),
        write_path([(0, *HERE)], name="d.csv"),
    ]
    camera = {"follows": "a", "layers": {"intact": {"radius": 24}}}
    others = [{"follows": name, "layers": {"intact": {"radius": 5}}} for name in (7, "d.csv")]
    _, events = replay(town, *paths, *given(camera, *others, {"layers": {"collision": {"radius": 14}}}))
    wanted = window(places["a"], 24, cells=TOWN) | window(places["7"], 5, cells=TOWN) | window(HERE, 5, cells=TOWN)
    assert cells_of(events, "intact") == wanted
    assert cells_of(events, "collision") == window(places["b"], 14, cells=TOWN)
    _, events = replay(town, *paths, *given(camera, *others))
    assert cells_of(events, "collision") == window(places["b"], 4 * CELL, cells=TOWN)


@pytest.mark.parametrize(
    ("keys", "window_in_game"),
    [
        ({"lods": 3}, {"lod_count": 3}),
        ({"lods": 3, "lod_radii": [30, 110]}, {"lod_count": 3, "lod_radii": (30, 110)}),
        ({"axis_radii": [24, 8, 24]}, {"axis_radii": (24, 8, 24)}),
        ({"ground": [-30, -20]}, {"ground": (-30, -20)}),
    ],
)
def test_a_window_is_the_one_that_a_game_would_have(town, keys, window_in_game):
    with library.World(town, clock=library.SimulatedClock()) as game:
        layers = {"terrain": library.LayerWindow(24, **window_in_game)}
        loads = game.add_observer(HERE, 0, layers=layers, listed_only=True).wait()
        wanted = {(one.key.lod, one.key.x, one.key.y) for one in loads if one.kind == library.EventKind.LOAD}
    _, events = stand(town, {"layers": {"terrain": {"radius": 24, **keys}}})
    assert {(lod, *cell) for lod in range(3) for cell in cells_of(events, "terrain", lod)} == wanted
    assert wanted != {(0, *cell) for cell in window(HERE, 24, cells=TOWN)}


def test_only_the_required_part_is_late(town):
    def late(**keys):
        return drive(town, *given({"layers": {"intact": {"radius": 40, **keys}}}), "--no-prefetch")["late_frames"]

    assert late() == late(required=40) > late(required=30) > late(required=10) == late(required=0) == 0
    assert late(required=None) == 0


@pytest.mark.parametrize(("first", "second"), itertools.permutations(["intact", "collision"]))
def test_the_layer_of_higher_priority_is_late_less(town, first, second):
    layers = {first: {"priority": 50}, second: {}, "terrain": None}
    late = drive(town, *given({"radius": 20, "required": 15, "layers": layers}), device="latency=0,bandwidth=330KiB")[
        "late_by_layer"
    ]
    assert late[first] < late[second]


def test_hysteresis_keeps_chunks(town):
    def evictions(**keys):
        return drive(town, *given({"layers": {"intact": {"radius": 14}}}, **keys))["evictions"]

    assert evictions(hysteresis_time=0, hysteresis_cells=0) > evictions(hysteresis_time=0, hysteresis_cells=4) > 0
    assert evictions(hysteresis_time=0) > evictions(hysteresis_time="500ms") > evictions(hysteresis_time="1min") == 0


def test_the_frame_budget_limits_callbacks(town):
    def late(frame_budget):
        keys = {"layers": {"intact": {"callback_time": "1ms"}}, "frame_budget": frame_budget}
        return drive(town, *given({"layers": {"intact": {"radius": 34}}}, **keys), device="latency=0")["late_frames"]

    assert late("100us") > late("15ms")


def test_costs_count_for_each_chunk_and_asset(town):
    observer = {"layers": {"terrain": {"radius": 14}}}
    plain, _ = stand(town, observer)
    layers = {"terrain": {"cost": "1MiB", "pool_costs": {"video": 100}}}
    assets = {"cost": 50 * CHUNK_BYTES, "pool_costs": {"sound": "1KiB"}}
    result, _ = stand(town, observer, layers=layers, assets=assets, pools={"video": "1MiB"}, budget="64MiB")
    cells = window(HERE, 14, cells=TOWN)
    rocks = len({x for x, _ in cells})
    assert result["pools"] == {
        "video": {"budget_bytes": 1 << 20, "peak_bytes": 100 * len(cells)},
        "sound": {"budget_bytes": 0, "peak_bytes": 1024 * rocks},
    }
    assert result["peak_bytes"] == pytest.approx(
        plain["peak_bytes"] + (len(cells) << 20) + rocks * assets["cost"], 0.01
    )
    assert result["budget_bytes"] == 64 << 20


@pytest.mark.parametrize("cost", ["upload_time", "callback_time"])
def test_the_time_of_assets_delays_the_first_window(town, cost):
    result, _ = stand(town, {"radius": 14}, assets={cost: "500ms"})
    assert result["first_window_ms"] >= 500 > stand(town, {"radius": 14})[0]["first_window_ms"]


def test_states_choose_the_layers(town):
    _, events = stand(town, {"radius": 14}, layers={"intact": {"state": "off"}, "burnt": {"state": "on"}})
    assert (cells_of(events, "intact"), cells_of(events, "burnt")) == (set(), window(HERE, 14, cells=TOWN))
    keys = {"layers": {"burnt": {"state": "preloaded"}}}
    result, events = replay(town, write_path(DRIVE), *given({"radius": 14}, **keys), "--device", DEVICE, "--no-trials")
    assert any(event.get("layer") == "burnt" for event in events)
    assert result["late_by_layer"]["burnt"] == [0] != result["late_by_layer"]["intact"]


def test_a_proxy_must_fit_its_layer():
    with library.PackWriter("far.ows") as pack:
        for name, side in [("near", CELL), ("far", 4 * CELL), ("odd", 3 * CELL)]:
            pack.add_chunk(library.Key(1, -3, layer=pack.add_layer(name, (side, side))), b"mesh")
    assert stand("far.ows", {"radius": 14}, layers={"near": {"proxy": "far"}})[0]["loads"] == 1
    options = given({"radius": 14}, layers={"near": {"proxy": "odd"}})
    message = refusal("replay", "far.ows", write_path(DRIVE), *options)
    assert "set.json" in message
    assert '"odd" cannot stand for "near"' in message


def in_window(**keys):
    return {"observers": [{"radius": 9}, {"layers": {"terrain": {"radius": 9, **keys}}}]}


def in_file(**keys):
    return {"observers": [{"radius": 9}], **keys}


WRONG = [
    ('{"observers": [\n{"radius": 9},\n{"radius" 9}]}', ["line 3"]),
    ("", []),
    ([], ["object"]),
    ({}, ["observers"]),
    ({"observers": []}, ["at least one"]),
    ({"observers": [{"name": "a"}]}, ["item 1", "radius"]),
    ({"observers": [{"radius": "far"}]}, ['item 1, "radius"', "number"]),
    ({"observers": [{"radius": 1e12}]}, ["item 1", "radius"]),
    ({"observers": [{"radius": 9, "name": "n" * 5000}]}, ["item 1", "name"]),
    ({"observers": [{"radius": 9, "shape": "cone"}]}, ['item 1, "shape"', "sphere"]),
    ({"observers": [{"radius": 9, "follows": "ghost"}]}, ["item 1", "ghost", "walk.csv"]),
    ({"observers": [{"layers": {"sea": {"radius": 9}}}]}, ['"layers", "sea"', "terrain"]),
    ({"observers": [{"layers": {"terrain": {}}}]}, ['"layers", "terrain"', "radius"]),
    (in_window(raduis=3), ['item 2, "layers", "terrain"', "raduis"]),
    (in_window(radius=-1), ['"terrain", "radius"', "negative"]),
    (in_window(required=10), ['"terrain", "required"', "radius"]),
    (in_window(lods=0), ['"terrain", "lods"']),
    (in_window(priority=101), ['"terrain", "priority"', "100"]),
    (in_window(axis_radii=[1, 2]), ['"terrain", "axis_radii"', "3"]),
    (in_window(axis_radii=[1, -2, 3]), ["item 2", "axis_radii"]),
    (in_window(lods=3, lod_radii=[5, 2]), ["item 2", "lod_radii"]),
    (in_window(ground=[5, 2]), ["item 2", "ground"]),
    (in_file(budgit=1), ["budgit"]),
    (in_file(budget="12 apples"), ["budget", "apples"]),
    (in_file(pools={"video": 0}), ['"pools", "video"']),
    (in_file(pools={"": 100}), ["pool", "name"]),
    (in_file(pools={f"pool {n}": 100 for n in range(99)}), ["pools"]),
    (in_file(hysteresis_cells=-1), ["hysteresis_cells", "from 0"]),
    (in_file(hysteresis_cells=1e30), ["hysteresis_cells"]),
    (in_file(frame_budget="2h"), ["frame_budget"]),
    (in_file(assets={"state": "on"}), ["assets", "state"]),
    (in_file(layers={"sea": {}}), ['"layers", "sea"', "terrain"]),
    (in_file(layers={"terrain": {"state": "gone"}}), ['"terrain", "state"', "preloaded"]),
    (in_file(layers={"terrain": {"proxy": "sea"}}), ['"terrain", "proxy"', "sea"]),
    (in_file(layers={"intact": {"proxy": "intact"}}), ["intact", "stand for itself"]),
]


@pytest.mark.parametrize(("content", "words"), WRONG)
def test_a_mistake_is_refused_with_its_file_place_and_cause(town, content, words):
    Path("set.json").write_text(content if isinstance(content, str) else json.dumps(content))
    message = refusal("replay", town, write_path(DRIVE), "--observers", "set.json")
    assert [word for word in ["set.json", *words] if word not in message] == [], message


def test_a_gate_of_a_layer_counts_that_layer_alone(town):
    options = given({"layers": {"intact": {"radius": 20}, "collision": {"radius": 40, "required": 5}}})
    result = drive(town, *options, "--max-late", "collision=0")
    late = result["late_frames"]
    assert (result["late_by_layer"]["intact"], result["late_by_layer"]["collision"]) == ([late], [0])
    drive(town, *options, "--max-late", f"intact={late}")
    gates = ["--max-late", "collision=0", "--max-late", f"intact={late - 1}"]
    message = owstream("replay", town, "walk.csv", "--device", DEVICE, *options, *gates, status=1).stderr
    assert "intact" in message
    assert "collision" not in message


def test_a_gate_of_a_layer_that_loaded_nothing_does_not_pass(town):
    options = [*given({"layers": {"intact": {"radius": 20}}}), "--max-late", "collision=0"]
    assert "checked nothing" in owstream("replay", town, write_path(DRIVE), *options, status=1).stderr


def test_a_gate_may_count_coarse_levels(town):
    options = [*given({"layers": {"terrain": {"radius": 40, "required": 25, "lods": 3}}}), "--no-prefetch"]
    device = "latency=0,bandwidth=460KiB"
    fine, first, second = drive(town, *options, "--max-late", "@2=1000", device=device)["late_by_layer"]["terrain"]
    assert fine <= first <= second > fine
    for name in ("terrain@2", "@2"):
        drive(town, *options, "--max-late", f"{name}={second}", device=device)
        drive(town, *options, "--max-late", f"{name}={second - 1}", device=device, status=1)


@pytest.mark.parametrize(("gate", "word"), [("sea=0", "terrain"), ("terrain@99=0", "level"), ("terrain=-1", "-1")])
def test_a_wrong_gate_is_refused(town, gate, word):
    message = refusal("replay", town, write_path(DRIVE), "--max-late", gate)
    assert "--max-late" in message
    assert word in message
