"""bindings/lua under LuaJIT. The cases are in lua/."""

import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from bindings import WALK_INPUT, check_walk, check_walk_by_url, describe_island, layout_in_c, write_town
from c_api import read_api
from engine_declarations import render_lua
from pages import samples
from project import ROOT, built, run

from owstream import World

pytestmark = pytest.mark.skipif(not shutil.which("luajit"), reason="LuaJIT is not installed")
BINDING, FOLDER = ROOT / "bindings" / "lua", Path(__file__).with_name("lua")
CASES, TOOLS = FOLDER / "cases.lua", FOLDER / "tools.lua"
FILES = {
    name: path
    for path in sorted(FOLDER.glob("*.lua"))
    for name in re.findall(r"^function cases\.test_(\w+)", path.read_text(encoding="utf-8"), re.MULTILINE)
}
LOVE_ENDING = """
function love.errorhandler(problem) print(problem) os.exit(1) end
function love.update() world:write({ record = "hero", data = "new" }) love.event.quit() end
"""
LOVE_WITHOUT_A_SCREEN = """function love.conf(settings)
    for name in pairs(settings.modules) do settings.modules[name] = name == "event" end
end"""


def luajit(*arguments, library=None, **options):
    env = {**os.environ, "LUA_PATH": f"{BINDING}/?.lua;{FOLDER}/?.lua"}
    env["OWSTREAM_LIBRARY"] = str(library or built("OWSTREAM_LIBRARY"))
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
    _, game = samples("docs/lua.md", "lua")
    assert "entities_appear\tchêne\t5\t6" in luajit("-", island, input=game, cwd=tmp_path).stdout


@pytest.mark.skipif(not shutil.which("love"), reason="LÖVE is not installed")
def test_the_manuals_love_file_finds_the_library_and_saves_at_its_first_launch(island, tmp_path):
    main, _ = samples("docs/lua.md", "lua")
    with zipfile.ZipFile(tmp_path / "game.love", "w") as game:
        for path in BINDING.rglob("*.lua"):
            game.write(path, path.relative_to(BINDING))
        game.writestr("main.lua", f"{main}\n{LOVE_ENDING}")
        game.writestr("conf.lua", LOVE_WITHOUT_A_SCREEN)
    shutil.copy(island, tmp_path / "world.ows")
    shutil.copy(built("OWSTREAM_LIBRARY"), tmp_path / "libowstream.so")
    (home := tmp_path / "home").mkdir()
    run("love", tmp_path / "game.love", cwd=home, env={"PATH": os.environ["PATH"], "HOME": str(home)}, timeout=60)
    (save,) = home.rglob("game.save")
    with World(island, save=save) as world:
        assert world.read_record("hero") == b"new"


@pytest.mark.parametrize("name", FILES)
def test_case(island, tmp_path, name):
    luajit(FILES[name], f"test_{name}", island, cwd=tmp_path)


@pytest.mark.parametrize("ending", ["collect", "exit"])
def test_a_world_that_is_never_closed_saves_what_it_was_given(island, tmp_path, ending):
    luajit(CASES, "forget", island, ending, cwd=tmp_path)
    with World(island, save=tmp_path / "game.save") as world:
        assert world.read_record("hero") == b"forgotten"


def test_a_world_that_is_open_at_exit_asks_for_its_marked_chunks(island, tmp_path):
    luajit(FOLDER / "callbacks.lua", "leave_marked", island, cwd=tmp_path)
    with World(island, save=tmp_path / "game.save") as world:
        assert world.read((0, 0)) == b"at exit"


def test_a_pack_is_the_same_as_pythons_byte_for_byte(tmp_path):
    luajit(TOOLS, "write_town", tmp_path / "town.ows")
    assert (tmp_path / "town.ows").read_bytes() == write_town(tmp_path / "python.ows").read_bytes()


def test_a_world_reads_as_it_does_in_python(island):
    assert luajit(TOOLS, "describe", island).stdout.splitlines() == list(describe_island(island))


def test_a_missing_library_says_what_to_do(tmp_path):
    assert "set OWSTREAM_LIBRARY" in luajit("-lowstream", library=tmp_path / "none.so", status=1).stderr
