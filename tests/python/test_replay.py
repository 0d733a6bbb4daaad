"""Replays, through the owstream command."""

import json
import os
import shutil

import pytest
from project import run
from worlds import window

import owstream

needs_command = pytest.mark.skipif("OWSTREAM_CLI" not in os.environ, reason="the owstream command was not built")
SLOW = "latency=2s,bandwidth=1MiB,depth=4"


@pytest.fixture
def walk(tmp_path):
    path = tmp_path / "a walk.csv"
    path.write_text("t,x,y\n0,-95,5\n5,95,5\n")
    return path


@needs_command
def test_a_replay_has_the_numbers_of_the_command(pack, walk):
    result = owstream.replay(pack, walk, radius=25, required=10, device=SLOW, budget="1MiB", offset=(-3, 0.5))
    options = ["--radius=25", "--required=10", "--device", SLOW, "--budget=1MiB", "--offset=-3,0.5", "--json"]
    printed = json.loads(run(os.environ["OWSTREAM_CLI"], "replay", pack, walk, *options).stdout)
    for name in ("frames", "late_frames", "loads", "evictions", "reads", "read_bytes", "peak_bytes", "first_window_ms"):
        assert getattr(result, name) == result.json[name] == printed[name]
    assert (result.budget_bytes, result.warnings) == (2**20, ())
    assert result.update_us.p50 <= result.update_us.p99 <= result.update_us.max


@needs_command
def test_files_may_look_like_options(pack, walk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(walk, "--walk.csv")
    result = owstream.replay(pack, "--walk.csv", radius=12, patch=[pack, pack], fit=False, events="-log")
    assert result.loads == len(set().union(*(window((x, 5), 12) for x in range(-95, 96))))
    assert (tmp_path / "-log").exists()


@needs_command
def test_failures_and_doubts_reach_the_caller(pack, walk):
    with pytest.raises(owstream.CommandError, match="max-late"):
        owstream.replay(pack, walk, device=SLOW, max_late=0)
    with pytest.raises(owstream.CommandError, match=r"missing\.csv"):
        owstream.replay(pack, "missing.csv")
    with pytest.raises(owstream.CommandError, match="--radios"):
        owstream.replay(pack, walk, radios=3)
    assert owstream.replay(pack, walk, offset=(1e6, 0)).warnings


def test_a_missing_command_is_explained(pack, walk, monkeypatch):
    monkeypatch.setenv("OWSTREAM_CLI", str(walk))
    with pytest.raises(owstream.AbsentError, match="not a program"):
        owstream.replay(pack, walk)
    monkeypatch.delenv("OWSTREAM_CLI")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: [])
    with pytest.raises(owstream.AbsentError, match="on the PATH"):
        owstream.replay(pack, walk)


@needs_command
def test_the_tuned_budget_has_no_late_frame(pack, walk):
    tuned = owstream.tune(pack, walk, radius=40, required=10)
    assert tuned.max_speed >= 1
    assert owstream.replay(pack, walk, radius=40, required=10, budget=tuned.min_budget_bytes).late_frames == 0
    assert tuned.min_budget_bytes <= owstream.replay(pack, walk, radius=40, required=10).peak_bytes
