"""bindings/csharp under Mono. The cases are in csharp/."""

import os
import re
import shutil
from pathlib import Path

import pytest
from bindings import WALK_INPUT, check_walk, check_walk_by_url, layout_in_c
from c_api import read_api
from csharp_declarations import render
from pages import samples
from project import ROOT, built, run

from owstream import World

pytestmark = pytest.mark.skipif(not shutil.which("mcs"), reason="Mono's compiler is not installed")
BINDING, CASES = ROOT / "bindings" / "csharp", Path(__file__).with_name("csharp")
NAMES = [name for path in sorted(CASES.glob("*.cs")) for name in re.findall(r"void Test(\w+)\(", path.read_text())]
MCS = ["mcs", "-langversion:7.2", "-warnaserror", "-optimize"]


def mono(program, *arguments, **options):
    env = {**os.environ, "LD_LIBRARY_PATH": str(built("OWSTREAM_LIBRARY").parent), "LC_ALL": "C.UTF-8"}
    return run("mono", program, *arguments, env=env, timeout=120, **options).stdout


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("csharp") / "Owstream.dll"
    run(*MCS, "-unsafe", "-target:library", f"-out:{path}", *BINDING.glob("*.cs"))
    return path


@pytest.fixture(scope="module")
def cases(library):
    """Without -unsafe, which a game does not need."""
    path = library.with_name("Cases.exe")
    run(*MCS, f"-reference:{library}", f"-out:{path}", *CASES.glob("*.cs"))
    return path


def test_sizes_offsets_and_constants_are_those_of_c(cases, library):
    assert sorted(mono(cases, "Layout", library).splitlines()) == layout_in_c(read_api())


def test_a_header_to_come_needs_no_work(cases, future_api, tmp_path):
    (tmp_path / "Native.cs").write_text(render(future_api))
    run(*MCS, "-unsafe", "-target:library", "-out:Future.dll", "Native.cs", BINDING / "WorldHandle.cs", cwd=tmp_path)
    assert sorted(mono(cases, "Layout", tmp_path / "Future.dll").splitlines()) == layout_in_c(future_api)


def test_a_walk_holds_the_chunks_of_each_window(cases, island):
    check_walk(mono(cases, "Walk", island, input=WALK_INPUT))


def test_a_walk_by_url(cases, server):
    check_walk_by_url(server, lambda url: mono(cases, "Walk", url, input=WALK_INPUT))


def test_the_manuals_game_runs(library, island, tmp_path):
    game, raw = samples("docs/csharp.md", "csharp")
    (tmp_path / "Game.cs").write_text(game)
    (tmp_path / "Raw.cs").write_text(f"using Owstream; using Owstream.Native; static class Raw {{ {raw} }}")
    run(*MCS, "-unsafe", "-target:library", f"-reference:{library}", tmp_path / "Raw.cs")
    run(*MCS, f"-reference:{library}", f"-out:{library.with_name('Game.exe')}", tmp_path / "Game.cs")
    output = mono(library.with_name("Game.exe"), island, cwd=tmp_path)
    assert output.count("load (") == output.count("evict (") > 50
    assert "EntitiesAppear chêne at (5, 6, 0)" in output


@pytest.mark.parametrize("name", NAMES)
def test_case(cases, island, tmp_path, name):
    mono(cases, f"Test{name}", island, cwd=tmp_path)


def test_a_world_that_is_collected_saves_what_it_was_given(cases, island, tmp_path):
    mono(cases, "Forget", island, cwd=tmp_path)
    with World(island, save=tmp_path / "game.save") as world:
        assert world.read_record("hero") == b"forgotten"
