"""Tests of a game's streaming. On a simulated clock they need no sleep, and every run is the same.

Run them with `pytest` in this folder. The last needs the `owstream` command.
"""

import pytest
from game import BUDGET_BYTES, REACH, SIGHT, STAIRS, Game, build_world

import owstream


@pytest.fixture(scope="session")
def pack(tmp_path_factory):
    path = tmp_path_factory.mktemp("world") / "world.ows"
    build_world(path)
    return path


@pytest.fixture
def start(pack, tmp_path):
    """Starts the game on a disk with the given latency. All of one test's games share a save."""
    games = []

    def start_game(latency_s=0.0):
        games.append(Game(pack, tmp_path / "game.save", owstream.SimulatedClock(latency_s=latency_s)))
        return games[-1]

    yield start_game
    for game in games:
        game.world.close()
        assert game.ground == {}, "every load has its evict"


@pytest.mark.parametrize("latency_s", [0.0, 0.02, 0.25])
def test_a_sprint_always_has_ground(start, latency_s):
    game = start(latency_s)
    game.run_to(1000)
    assert game.frames_in_the_void == 0
    assert game.world.stats().peak_bytes <= BUDGET_BYTES


def test_a_cheat_outruns_a_slow_disk(start):
    game = start(latency_s=0.25)
    game.run_to(1500, speed=6000)
    assert game.frames_in_the_void > 0


def test_pacing_over_a_border_loads_nothing_twice(start):
    game = start()
    game.run_to(330)
    game.run_to(310)
    loads = game.world.stats().loads
    for _ in range(5):
        game.run_to(330)
        game.run_to(310)
    assert game.world.stats().loads == loads


def test_the_dungeon_needs_no_loading_screen(start):
    game = start(latency_s=0.25)
    game.run_to(STAIRS[0])
    game.go_downstairs()
    assert game.underfoot() == b"stone"


def test_a_hole_outlasts_leaving_and_a_restart(start):
    game = start()
    game.dig()
    game.run_to(600)
    assert owstream.Key(0, 0) not in game.ground
    game.run_to(16)
    assert game.underfoot() == b"hole"
    game.world.close()
    assert start().underfoot() == b"hole"


def test_a_recorded_run_is_never_late_on_a_hard_disk(start, pack, tmp_path):
    game = start()
    game.world.start_recording(tmp_path / "run.txt")
    game.run_to(600)
    game.world.close()
    result = owstream.replay(pack, tmp_path / "run.txt", radius=SIGHT, required=REACH, device="hdd")
    assert result.frames > 500
    assert result.late_frames == 0
