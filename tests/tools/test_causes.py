"""Causes, advice and tuning, held against further runs of the command."""

import json
from pathlib import Path

import pytest
from cli import as_json
from recorded_games import DEVICE, RECORDING, Game, library
from replays import CELL, WALK, write_path

QUICK = "latency=0,bandwidth=1000GiB"


def with_file(**keys):
    Path("set.json").write_text(json.dumps({"observers": [{"radius": 25}], **keys}))
    return ["--observers", "set.json"]


def with_costs(pools=None, **costs):
    return [*with_file(layers={"chunks": costs}, pools=pools or {}), "--device", QUICK]


def record_generated_game():
    with Game(None) as game:
        game.world.add_layer("hills", (CELL, CELL), lambda _: bytes(100), max_chunk_bytes=100)
        game.record()
        game.join((0, 0), 20)
        game.walk(120, 90, turn=0.05)
    return ["none", RECORDING]


# Each gives a cause, and the options with which that limit alone makes frames late.
LIMITS = {
    "a disk that seeks": ("saturation", lambda: ["--radius", 25, "--device", "latency=60ms,depth=1", "--speed", 2]),
    "a far server": ("latency", lambda: ["--radius", 25, "--device", "latency=600ms,bandwidth=1GiB,depth=1024"]),
    "no prediction": ("latency", lambda: ["--radius", 25, "--device", "latency=50ms,depth=1024", "--no-prefetch"]),
    "a wrong route": ("latency", lambda: ["--radius", 25, "--device", "latency=900ms,depth=1024", "--route"]),
    "a thin pipe": ("bandwidth", lambda: ["--radius", 25, "--device", "latency=0,bandwidth=30KiB", "--duration", 4]),
    "a small budget": ("budget", lambda: ["--radius", 25, "--device", QUICK, "--budget", "30KiB"]),
    "a small pool": ("budget", lambda: with_costs({"video": "15KiB"}, pool_costs={"video": "1KiB"})),
    "a cost": ("budget", lambda: [*with_costs(cost="100KiB"), "--budget", "1MiB"]),
    "slow callbacks": ("callbacks", lambda: with_costs(callback_time="10ms")),
    "slow uploads": ("uploads", lambda: with_costs(upload_time="100ms")),
}


def assert_advice_holds(arguments, result):
    assert any(advice["options"] for advice in result["advice"])
    for advice in result["advice"]:
        again = as_json("replay", *arguments, *advice["options"], "--no-trials")
        assert again["late_frames"] == advice["late_frames"] < result["late_frames"], advice


def commonest_cause(result):
    assert sum(result["late_causes"].values()) == result["late_frames"] > 0
    return max(result["late_causes"], key=result["late_causes"].get)


@pytest.mark.parametrize("limit", LIMITS)
def test_each_limit_is_named_and_its_advice_holds(world, limit):
    cause, options = LIMITS[limit]
    arguments = [world, write_path(WALK), *options()]
    result = as_json("replay", *arguments)
    assert commonest_cause(result) == cause, result["late_causes"]
    assert_advice_holds(arguments, result)


def test_a_slow_source_is_named_and_its_advice_holds():
    arguments = record_generated_game()
    result = as_json("replay", *arguments)
    assert commonest_cause(result) == "generation"
    assert_advice_holds(arguments, result)


@pytest.mark.parametrize("bandwidth", ["150KiB", "400KiB", "1GiB"])
def test_what_more_bandwidth_does_not_mend_is_not_blamed_on_it(world, bandwidth):
    def run(latency, bandwidth, *options):
        device = f"latency={latency},bandwidth={bandwidth},depth=4"
        return as_json("replay", world, write_path(WALK), "--radius", 25, "--device", device, *options)

    result = run("150ms", bandwidth)
    stay_late = run("150ms", "1000GiB", "--no-trials")["late_frames"]
    assert run("1ms", bandwidth, "--no-trials")["late_frames"] < stay_late / 2
    assert result["late_causes"]["bandwidth"] < result["late_frames"] / 2


@pytest.mark.parametrize("trials", [[], ["--no-trials"]])
@pytest.mark.parametrize("given", [["--route"], ["--prefetch"], ["--no-prefetch", "--prefetch"]])
def test_advice_names_no_option_that_is_on(world, given, trials):
    options = ["--radius", 25, "--device", "latency=900ms", *given, *trials]
    words = {word for one in as_json("replay", world, write_path(WALK), *options)["advice"] for word in one["options"]}
    assert words
    assert not words & {*given, "--prefetch"}


@pytest.mark.parametrize("options", [{}, {"lookahead_s": 0}, {"budget_bytes": 150_000}])
def test_advice_for_a_recording_holds(town, options):
    with Game(town, **options) as game:
        game.record()
        game.join((-100, 0), 20, layers={"intact": None, "collision": (12, 8)})
        game.walk(60, 200, turn=0.05)
    arguments = [town, RECORDING, "--device", DEVICE]
    assert_advice_holds(arguments, as_json("replay", *arguments))


@pytest.mark.parametrize("device", ["latency=150ms,bandwidth=200KiB,depth=8", "latency=40ms,depth=1", "latency=300ms"])
def test_a_route_does_not_harm_two_observers(world, device):
    other = write_path([(0, 80, 70), (1.5, 10, 60), (3, -60, -10), (5, 40, -80)], name="other.csv")
    arguments = ["replay", world, write_path(WALK), other, "--radius", 25, "--device", device, "--no-trials"]
    assert as_json(*arguments, "--route")["late_frames"] <= as_json(*arguments)["late_frames"] > 0


def test_tune_finds_the_limits_of_a_recording(town):
    def play(budget):
        with Game(town, budget_bytes=budget) as game:
            game.record()
            game.join((-100, 0), 30, required_radius=10, layers={"terrain": None})
            game.walk(120, 40)
        return game.late_frames

    assert play(1 << 20) == 0
    tuned = library.tune(town, RECORDING, device=DEVICE)
    assert library.replay(town, RECORDING, device=DEVICE, speed=tuned.max_speed).late_frames == 0
    too_fast = tuned.json["worst_places_speed"]
    assert too_fast <= tuned.max_speed * 1.03
    assert library.replay(town, RECORDING, device=DEVICE, speed=too_fast, no_trials=True).late_frames > 0
    assert play(tuned.min_budget_bytes) == 0 < play(tuned.min_budget_bytes * 95 // 100)


@pytest.mark.parametrize("given", ["10KiB", "1MiB"])
def test_tune_finds_the_least_of_a_pool(world, given):
    arguments = [world, write_path(WALK), *with_costs({"video": given}, pool_costs={"video": "1KiB"})]
    arguments += ["--required", 15]
    least = as_json("tune", *arguments)["min_pool_bytes"]["video"]

    def late(size):
        return as_json("replay", *arguments, "--pool", f"video={size}", "--no-trials")["late_frames"]

    assert late(least) == 0 < late(least * 97 // 100)
