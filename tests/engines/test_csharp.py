"""bindings/csharp under Mono, and under .NET where that is installed. The cases are in csharp/."""

import itertools
import json
import re
import shutil
import time
from pathlib import Path

import pytest
from bindings import WALK_INPUT, check_walk, check_walk_by_url, describe_island, layout_in_c, write_town
from c_api import read_api
from csharp_declarations import render
from pages import samples
from project import built, run
from runtimes import BINDING, MCS, RUNTIMES, Dotnet, Mono
from worlds import content

import owstream
from owstream import World

pytestmark = pytest.mark.skipif(not shutil.which("mcs"), reason="Mono's compiler is not installed")
CASES = Path(__file__).with_name("csharp")
NAMES = [name for path in sorted(CASES.glob("*.cs")) for name in re.findall(r"void Test(\w+)\(", path.read_text())]


@pytest.fixture(scope="module", params=RUNTIMES, ids=lambda kind: kind.command)
def runtime(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("csharp"))


@pytest.fixture(scope="module")
def cases(runtime):
    program = runtime.build("Cases", CASES.glob("*.cs"))
    return lambda *arguments, **options: runtime.run(program, *arguments, **options)


def test_sizes_offsets_and_constants_are_those_of_c(cases, runtime):
    assert sorted(cases("Layout", runtime.library).splitlines()) == layout_in_c(read_api())


def test_a_header_to_come_needs_no_work(cases, future_api, tmp_path):
    (tmp_path / "Native.cs").write_text(render(future_api))
    run(*MCS, "-unsafe", "-target:library", "-out:Future.dll", "Native.cs", BINDING / "WorldHandle.cs", cwd=tmp_path)
    assert sorted(cases("Layout", tmp_path / "Future.dll").splitlines()) == layout_in_c(future_api)


def test_a_walk_holds_the_chunks_of_each_window(cases, island):
    check_walk(cases("Walk", island, input=WALK_INPUT))


def test_a_walk_by_url(cases, server):
    check_walk_by_url(server, lambda url: cases("Walk", url, input=WALK_INPUT))


@pytest.fixture(scope="module")
def manual(runtime, tmp_path_factory):
    """One program with all the samples. Its first argument names the class whose Main it runs."""
    game, meadow, loading, opening, _ = samples("docs/csharp.md", "csharp")
    folder, head = tmp_path_factory.mktemp("manual"), "using System; using System.IO; using Owstream;"
    texts = {
        "Game": game,
        "Meadow": meadow,
        "Godot": f"{head} partial class InGodot {{ {opening}\n#if NET\n{loading}#endif\n}}",
    }
    for name, text in texts.items():
        (folder / f"{name}.cs").write_text(text.replace("void Main(", "void Play("))
    program = runtime.build("Manual", [*folder.glob("*.cs"), *(CASES / "manual").glob("*.cs")])
    return lambda *arguments, **options: runtime.run(program, *arguments, **options)


def test_the_manuals_game_runs(manual, island, tmp_path):
    output = manual("Game", island, cwd=tmp_path)
    assert output.count("load (") == output.count("evict (") > 50
    assert "EntitiesAppear chêne at (5, 6, 0)" in output


def test_the_manuals_meadow_is_generated_grown_and_mown(manual, tmp_path):
    assert manual("Meadow", cwd=tmp_path).split() == ["8", "0"]


def test_the_manuals_godot_code_streams_a_pack_that_is_no_file(manual, runtime, island, tmp_path):
    shutil.copy(built("OWSTREAM_LIBRARY"), tmp_path / "libowstream.so")
    output = manual("InGodot", island, cwd=tmp_path, finds_library=isinstance(runtime, Mono))
    assert bytes.fromhex(output.replace("-", "")) == content((3, 4))
    assert (tmp_path / "game.save").exists()


def test_the_manuals_raw_call_builds(tmp_path):
    raw = samples("docs/csharp.md", "csharp")[-1]
    (tmp_path / "Raw.cs").write_text(f"using Owstream; using Owstream.Native; static class Raw {{ {raw} }}")
    run(*MCS, "-unsafe", "-target:library", "-out:Raw.dll", "Raw.cs", *BINDING.glob("*.cs"), cwd=tmp_path)
    assert (tmp_path / "Raw.dll").exists()


def test_the_library_is_found_even_by_a_dotnet_assembly_in_memory(cases, runtime):
    output = cases("LoadFromMemory", built("OWSTREAM_LIBRARY").parent, finds_library=isinstance(runtime, Mono))
    assert output.split() == (["DllNotFoundException"] if isinstance(runtime, Dotnet) else []) + [owstream.__version__]


@pytest.mark.parametrize("name", NAMES)
def test_case(cases, island, tmp_path, name):
    cases(f"Test{name}", island, cwd=tmp_path)


def test_a_world_that_is_collected_saves_what_it_was_given(cases, island, tmp_path):
    cases("Forget", island, cwd=tmp_path)
    with World(island, save=tmp_path / "game.save") as world:
        assert world.read_record("hero") == b"forgotten"


def test_exit_does_not_wait_for_a_busy_generator_and_mono_still_saves(cases, runtime, tmp_path):
    start_s = time.monotonic()
    cases("ExitWithAWorldOpen", tmp_path / "game.save")
    assert time.monotonic() - start_s < 25
    with World(save=tmp_path / "game.save") as world:
        assert ("hero" in world.records()) == isinstance(runtime, Mono)


def test_a_pack_is_the_same_as_pythons_byte_for_byte(cases, tmp_path):
    cases("WriteTown", tmp_path / "town.ows")
    assert (tmp_path / "town.ows").read_bytes() == write_town(tmp_path / "python.ows").read_bytes()


def test_a_world_reads_as_it_does_in_python(cases, island):
    assert cases("Describe", island).splitlines() == list(describe_island(island))


def test_generators_make_chunks_tiles_and_entities_from_the_seed_and_their_neighbours(cases, tmp_path):
    cases("Generate", tmp_path / "game.save")
    with World(save=tmp_path / "game.save") as world:
        world.add_saved_layers()
        assert {
            cell.generator_version for cell in world.saved_cells() if cell.key.layer == world.layer("sums").number
        } == {3}
        for x, y in itertools.product(range(1, 5), repeat=2):
            assert int(world.read(world.key(x, y, layer="sums"))) == sum(
                5 * at + y + 7 for at in {x - 1, x, x + 1} - {y}
            )
            (fir,) = world.entities.read_cell(world.key(x, y, layer="trees"))
            assert (fir.type, fir.position) == ("fir", (10 * x + 1, 10 * y, 0))
            stacks = world.tiles("floor").read_cell((x, y))
            assert [stacks[2 * x + i % 2, 2 * y + i // 2, 0][0].id for i in range(4)] == [x, y, 8, 9]


def test_no_assembly_has_the_name_of_the_native_library():
    """Windows and Unity do not tell Owstream.dll from owstream.dll."""
    (definition,) = BINDING.glob("*.asmdef")
    assert json.loads(definition.read_text())["name"].lower() != "owstream"
