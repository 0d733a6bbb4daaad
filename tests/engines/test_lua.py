"""bindings/lua under LuaJIT. The cases are in lua/."""

import os
import re
import shutil
from pathlib import Path

import pytest
from bindings import WALK_INPUT, check_walk, check_walk_by_url, layout_in_c
from c_api import read_api
from engine_declarations import render_lua
from pages import samples
from project import ROOT, built, run

from owstream import World

pytestmark = pytest.mark.skipif(not shutil.which("luajit"), reason="LuaJIT is not installed")
BINDING, CASES = ROOT / "bindings" / "lua", Path(__file__).with_name("lua") / "cases.lua"
NAMES = re.findall(r"^function cases\.test_(\w+)", CASES.read_text(encoding="utf-8"), re.MULTILINE)


def luajit(*arguments, library=None, **options):
    env = {**os.environ, "LUA_PATH": f"{BINDING}/?.lua", "OWSTREAM_LIBRARY": str(library or built("OWSTREAM_LIBRARY"))}
    return run("luajit", *arguments, env=env, timeout=120, **options)


def layout_in_lua(api, declarations):
    lines = ['local ffi = require("ffi")', f"ffi.cdef((function() {declarations} end)())"]
    lines += [f'print("{name} " .. ffi.C.{name})' for name in api.constants]
    for struct in api.structs:
        lines.append(f'print("{struct.name} " .. ffi.sizeof("{struct.name}"))')
        for field in struct.fields:
            offset, size = f'ffi.offsetof("{struct.name}", "{field.name}")', f'ffi.sizeof("{field.type.text}")'
            lines.append(f'print("{struct.name}.{field.name} " .. {offset} .. " " .. {size})')
    return sorted(luajit("-", input="\n".join(lines)).stdout.splitlines())


def test_sizes_offsets_and_constants_are_those_of_c():
    api = read_api()
    assert layout_in_lua(api, (BINDING / "owstream" / "declarations.lua").read_text()) == layout_in_c(api)


def test_a_header_to_come_needs_no_work(future_api):
    assert layout_in_lua(future_api, render_lua(future_api)) == layout_in_c(future_api)


def test_a_walk_holds_the_chunks_of_each_window(island):
    check_walk(luajit(CASES, "walk", island, input=WALK_INPUT).stdout)


def test_a_walk_by_url(server):
    check_walk_by_url(server, lambda url: luajit(CASES, "walk", url, input=WALK_INPUT).stdout)


def test_the_manuals_game_runs(island, tmp_path):
    (game,) = samples("docs/lua.md", "lua")
    assert "entities_appear\tchêne\t5\t6" in luajit("-", island, input=game, cwd=tmp_path).stdout


@pytest.mark.parametrize("name", NAMES)
def test_case(island, tmp_path, name):
    luajit(CASES, f"test_{name}", island, cwd=tmp_path)


@pytest.mark.parametrize("ending", ["collect", "exit"])
def test_a_world_that_is_never_closed_saves_what_it_was_given(island, tmp_path, ending):
    luajit(CASES, "forget", island, ending, cwd=tmp_path)
    with World(island, save=tmp_path / "game.save") as world:
        assert world.read_record("hero") == b"forgotten"


def test_a_missing_library_says_what_to_do(tmp_path):
    assert "set OWSTREAM_LIBRARY" in luajit("-lowstream", library=tmp_path / "none.so", status=1).stderr
