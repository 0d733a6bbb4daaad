"""The gathering, the flight and the pytest suite, against what the `owstream` command reads from the same files."""

import json
import os
import re
import struct
import subprocess
import sys

import pytest
from project import ROOT, built, run

pytestmark = pytest.mark.skipif("OWSTREAM_CLI" not in os.environ, reason="the tools are not built")


def dump(*arguments):
    return [json.loads(line) for line in run(built("OWSTREAM_CLI"), "dump", *arguments).stdout.splitlines()]


def test_the_gathering_keeps_every_entity_or_its_point_through_a_restart_and_a_kill(tmp_path):
    world, save, server = tmp_path / "world.ows", tmp_path / "world.save", built("OWSTREAM_GATHERING")
    run(built("OWSTREAM_CLI"), "generate", "entities", "-o", world, "--cells", "24x24")
    at_first = sum(line["type"] == "entity" for line in dump(world))

    def scores(ticks):
        return [int(score) for score in re.findall(r"200 players, score (\d+)", run(server, world, save, ticks).stdout)]

    def saved_score():
        lines = dump(world, "--save", save)
        points = [struct.unpack("<4dQ", bytes.fromhex(line["data"]))[4] for line in lines if line["type"] == "record"]
        assert len(points) == 200
        assert sum(points) + sum(line["type"] == "entity" for line in lines) == at_first
        return sum(points)

    began, ended = scores(30)
    assert began == 0 < ended == saved_score()
    assert scores(0) == [ended]

    with subprocess.Popen([server, world, save, "1000000"], stdout=subprocess.PIPE, text=True) as playing:
        try:
            assert any(int(re.search(r"(\d+) commits", line)[1]) >= 2 for line in playing.stdout)
        finally:
            playing.kill()
    after_the_kill = saved_score()
    assert scores(0) == [after_the_kill]
    assert after_the_kill > ended


def test_the_flight_has_the_true_ground_below_it_and_coarser_ground_ahead(tmp_path):
    world = tmp_path / "hills.ows"
    run(built("OWSTREAM_CLI"), "generate", "terrain", "-o", world, "--cells", "16x2")
    heights = {(line["x"], line["y"]): line["value"] / 256 for line in dump(world)}

    *seconds, last = run(built("OWSTREAM_FLIGHT"), world).stdout.splitlines()
    assert len(seconds) == 10
    coarse_in_view = 0
    for line in seconds:
        x, y, ground, level, shown, *in_view = map(float, re.findall(r"[\d.]+", line))
        step = 2 ** int(level)
        assert ground == pytest.approx(heights[x // step * step, y // step * step], abs=0.001)
        assert 0 < sum(in_view) <= shown
        coarse_in_view += sum(in_view[1:])
    assert coarse_in_view > 0
    assert last == "landed, 0 shown"


def test_the_pytest_suite_passes(tmp_path):
    command = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--basetemp", tmp_path / "suite"
    assert "8 passed" in run(*command, cwd=ROOT / "examples" / "pytest-suite").stdout
