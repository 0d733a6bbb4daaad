"""Recordings that a crash has cut, or that were damaged or saved by another program."""

import subprocess
from pathlib import Path

import pytest
from cli import command, owstream, refusal
from recorded_games import RECORDING, Game, replayed


@pytest.fixture(scope="module")
def trace(world, tmp_path_factory):
    path = tmp_path_factory.mktemp("trace") / "game.trace"
    with Game(world, latency_s=0.02) as game:
        game.world.start_trace(path)
        game.join((15, 5), 4, name="héroïne")
        game.walk(6, 200)
    return path.read_bytes()


def test_a_cut_file_plays_its_whole_frames_or_is_refused(world, trace):
    second_frame = trace.index(b'#["frame"', trace.index(b'#["frame"') + 1)
    played = 0
    for size in [*range(0, second_frame, 11), *range(second_frame, len(trace), 173)]:
        Path(RECORDING).write_bytes(trace[:size])
        for arguments in (["replay", world, RECORDING, "--no-trials"], ["report", RECORDING]):
            process = subprocess.run(command(*arguments), capture_output=True, text=True, check=False)
            played += process.returncode == 0
            if process.returncode != 0:
                assert (process.returncode, size < second_frame) == (2, True), process.stderr
                assert RECORDING in process.stderr
                assert "newer" not in process.stderr
    assert played > 0


@pytest.mark.parametrize(
    "note",
    [
        '["frame",0',
        "[]",
        "[7]",
        '["frame","soon",0,0]',
        '["load",[9,0,0,0,0,0],10,0]',
        '["load",[0,0,0],10,0]',
        '["observer",1,{"layers":{"sea":{"radius":1}}}]',
        '["observer",1,{"radius":1e12}]',
        '["setup",2,{}]',
    ],
)
def test_a_damaged_note_is_refused_with_its_line(world, trace, note):
    lines = trace.decode().splitlines()
    Path(RECORDING).write_text("\n".join([*lines[:20], "#" + note, *lines[20:], ""]))
    assert f"{RECORDING}, line 21" in refusal("replay", world, RECORDING)


def figures(world):
    return {**replayed(world), "update_us": None}


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text + b'#["a later verb",{"of":[1]}]\n',
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.decode().encode("utf-16"),
    ],
    ids=["an unknown verb", "CRLF", "a byte order mark", "UTF-16"],
)
def test_a_harmless_change_gives_the_same_replay(world, trace, change):
    Path(RECORDING).write_bytes(trace)
    expected = figures(world)
    Path(RECORDING).write_bytes(change(trace))
    assert figures(world) == expected
    assert owstream("replay", world, RECORDING).stderr == ""


@pytest.mark.parametrize(("first_line", "options"), [(b"sep=,\n", []), (b"", ["--pace", 100])])
def test_a_set_up_is_never_left_out_silently(world, trace, first_line, options):
    Path(RECORDING).write_bytes(first_line + trace)
    assert "not its game's set-up" in owstream("replay", world, RECORDING, *options).stderr
