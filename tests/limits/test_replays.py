"""Recordings and files of observers that pass a limit of docs/recordings.md or docs/replay.md."""

import json

import pytest
from capped import MIB, owstream, write

START = '# owstream recording 1\ntime,observer,space,x,y,z,teleport\n0,1,"main",0,0,0,0\n'
WALK = "t,x,y\n0,0,0\n"


@pytest.fixture(autouse=True)
def world():
    owstream("generate", "terrain", "--cells", "1x1", "-o", "world.ows")


@pytest.mark.parametrize("command", [["replay", "world.ows"], ["report"]])
@pytest.mark.parametrize(
    ("note", "limit"),
    [(lambda: f'["a","{"a" * 16 * MIB}"]', "16 MiB"), (lambda: "[" * 100000 + "]" * 100000, "64 deep")],
    ids=["long", "deep"],
)
def test_a_note_past_a_limit_is_refused(command, note, limit):
    message = owstream(*command, write("game.csv", f'{START}#{note()}\n#["setup"]\n'), status=2)
    assert "game.csv, line 4" in message
    assert limit in message


@pytest.mark.parametrize("command", [["replay", "world.ows"], ["report"]])
def test_a_recording_that_is_too_large_is_not_read(command):
    assert "512 MiB" in owstream(*command, write("game.csv", START, 512 * MIB + 1), status=2)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: write("set.json", "{}", 16 * MIB + 1), "16 MiB"),
        (lambda: write("set.json", "[" * 100000 + "]" * 100000), "16 deep"),
        (lambda: write("set.json", json.dumps({"observers": [{"radius": 1}] * 65536})), "65,535"),
    ],
    ids=["large", "deep", "crowded"],
)
def test_a_file_of_observers_past_a_limit_is_refused(make, limit):
    message = owstream("replay", "world.ows", write("walk.csv", WALK), "--observers", make(), status=2)
    assert "set.json" in message
    assert limit in message
