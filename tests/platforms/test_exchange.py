"""Every platform writes the same worlds, and carries on the others' saves."""

import json
import math
import random
import re
import subprocess
from pathlib import Path

import pytest
from project import REAL_DATA
from servers import Mock

WORLD = "wörld 世界.ows"
SAVE = "partie sauvée игра.save"
TRAVELLER = "tests/platforms/traveller"


def contents(path):
    path = Path(path)
    return {file.name: file.read_bytes() for file in path.iterdir()} if path.is_dir() else path.read_bytes()


def same_world(native, foreign, *arguments):
    """Has both write a world, and the foreign one read the other's."""
    ours, theirs = "ours ☃", Path("theirs ☂").absolute()
    native.owstream(*arguments, "-o", ours)
    foreign.owstream(*arguments, "-o", theirs)
    assert contents(theirs) == contents(ours), arguments
    foreign.owstream("verify", ours)
    return ours


def test_generated_worlds_are_the_same_bytes(native, foreign):
    refusal = native.owstream("generate", "?", "--cells", "1x1", "-o", WORLD, status=2).stderr.decode()
    kinds = re.findall(r"\w+", refusal.partition("Choose from:")[2])
    assert {"entities", "terrain", "voxels"} <= set(kinds)
    for kind in set(kinds) - {"and", "or"}:
        same_world(native, foreign, "generate", kind, "--cells", "9x7", "--seed", "7")


def test_slices_are_the_same_bytes_and_replace_older_ones(native, foreign):
    for seed in (1, 2):
        world = same_world(native, foreign, "generate", "entities", "--cells", "20x20", "--slice", 8, "--seed", seed)
    assert foreign.owstream("dump", world).stdout == native.owstream("dump", world).stdout


def test_names_and_bytes_pass_through_unchanged(native, foreign):
    every_byte = b"\r\n\n\x1a" + bytes(range(256)) + random.Random(1).randbytes(100_000)
    Path("карта/地面").mkdir(parents=True)
    Path("карта/地面/ü_3_-4.bin").write_bytes(every_byte)
    world = same_world(native, foreign, "pack", "карта")
    assert foreign.owstream("cat", world, "--layer", "地面", "--cell", "3,-4").stdout == every_byte
    assert json.loads(foreign.owstream("info", world, "--json").stdout)["name"] == "карта"
    assert "нет 🌍.ows" in foreign.owstream("info", "нет 🌍.ows", status=2).stderr.decode()


@pytest.mark.parametrize("pattern", ["terrain/**/*.png", "terrain/**/*.hgt*", "tiled/mapeditor/**/desert.tmx"])
def test_real_files_are_packed_to_the_same_bytes(native, foreign, pattern):
    files = sorted(REAL_DATA.glob(pattern), key=lambda file: (file.stat().st_size, file))
    if not files:
        pytest.skip("../shared/data is absent.")
    same_world(native, foreign, "pack", files[0])


def test_a_replay_gives_the_same_events(native, foreign):
    native.owstream("generate", "terrain", "-o", WORLD, "--cells", "24x24")
    angles = [math.tau * step / 480 for step in range(481)]
    rows = [f"{step / 4},{1000 * math.sin(a):.3f},{600 * math.sin(2 * a):.3f}" for step, a in enumerate(angles)]
    path = "\n".join(["time,x,y", *rows]).encode()
    for build in (native, foreign):
        options = ["--fit", "--radius", 96, "--device", "hdd", "--events", f"{build.name} ☂.jsonl"]
        build.owstream("replay", WORLD, "-", *options, input=path)
    assert contents(f"{foreign.name} ☂.jsonl") == contents("native ☂.jsonl") != b""


def test_a_world_is_read_by_url_and_its_cache_serves_offline(native, foreign, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    native.owstream("generate", "entities", "-o", WORLD, "--cells", "20x20")
    expected = native.owstream("dump", WORLD).stdout
    server = Mock(contents(WORLD))
    arguments = ["dump", server.url, "--cache", "кэш/world", "--cache-size", "8MiB"]
    try:
        assert foreign.owstream(*arguments).stdout == expected
    finally:
        server.stop()
    assert foreign.owstream(*arguments, "--timeout", "1s").stdout == expected


def travel(build, save, turns, *slot):
    """The counts of turns that it reported."""
    return list(map(int, build.run(TRAVELLER, WORLD, save, turns, *slot).stdout.split()))


@pytest.mark.parametrize("starter", ["native", "foreign"])
def test_a_save_and_its_snapshots_go_back_and_forth(native, foreign, starter):
    first, second = (native, foreign) if starter == "native" else (foreign, native)
    first.owstream("generate", "terrain", "-o", WORLD, "--cells", "2x2")
    slot = Path("slot ①.save").absolute()
    assert travel(first, SAVE, 2, slot) == [0, 1, 2]
    assert travel(second, SAVE, 2, slot) == [2, 3, 4]
    assert travel(first, SAVE, 1) == [4, 5]
    assert travel(first, slot, 1) == [4, 5]
    dumps = [build.owstream("dump", WORLD, "--save", SAVE).stdout for build in (first, second)]
    assert dumps[0] == dumps[1]
    assert '"name":"turns ↻","size":4,"data":"05000000"' in dumps[0].decode()


def test_a_save_is_locked_in_play_and_recovered_anywhere_after_a_kill(native, foreign):
    native.owstream("generate", "terrain", "-o", WORLD, "--cells", "2x2")
    turns = 0
    for player, heir in [(foreign, native), (native, foreign), (foreign, foreign)]:
        with subprocess.Popen(player.command(TRAVELLER, WORLD, SAVE, 10**6), stdout=subprocess.PIPE) as game:
            try:
                reports = [int(game.stdout.readline()) for _ in range(20)]
                assert player.run(TRAVELLER, WORLD, SAVE, 0, status=1).stdout.strip() == b"locked"
            finally:
                game.kill()
            reports += map(int, game.stdout.read().split())
        assert reports[0] == turns
        [turns] = travel(heir, SAVE, 0)
        assert reports[-1] <= turns <= reports[-1] + 1
