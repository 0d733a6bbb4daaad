"""Each archive serves a game on a machine that has none of its third-party libraries."""

import os
import re
import shlex
from pathlib import Path

import heightmaps
from c_api import read_api
from gltf import Scene
from pages import samples
from project import ROOT, run
from shipped import COMPILERS, MINIMAL, check_minimal_output

API = {function.name for function in read_api().functions}


def test_the_minimal_example_builds_through_cmake_and_runs(archive, world, tmp_path):
    shared, static = archive.build(tmp_path, MINIMAL)
    assert any("owstream" in name for name in archive.needs(shared))
    assert not any("owstream" in name for name in archive.needs(static))
    for program in (shared, static):
        check_minimal_output(archive.run(program, world).stdout)


def test_the_minimal_example_builds_through_pkg_config(linux, world):
    (lines,) = (sample.splitlines() for sample in samples("docs/installing.md", "sh") if sample.startswith("cc "))
    Path("game.c").write_bytes(MINIMAL.read_bytes())
    search = f"PKG_CONFIG_LIBDIR={linux.folder}/lib/pkgconfig"
    for line in lines:
        command = shlex.join([COMPILERS[linux.platform], f"-Wl,-rpath,{linux.folder}/lib"]) + line.removeprefix("cc")
        run(*linux.machine.build, search, "sh", "-c", command)
        assert ("libowstream.so.1" in linux.needs("a.out")) == ("--static" not in line)
        check_minimal_output(linux.run("./a.out", world).stdout)


def test_saves_work_in_a_game_that_has_its_own_zstd_and_sqlite(archive, tmp_path):
    sources = ROOT / "tests/platforms/traveller.c", Path(__file__).with_name("own_libraries.c")
    shared, static = archive.build(tmp_path, *sources, link_options="-municode" if archive.is_windows else "")
    archive.run(archive.command, "generate", "terrain", "--cells", "2x2", "-o", "world.ows")
    # It checks the turns in the save, prints their number, and then prints it after each new turn.
    assert archive.run(shared, "world.ows", "game.save", 2).stdout.split() == ["0", "1", "2"]
    assert archive.run(static, "world.ows", "game.save", 1, "slot.save").stdout.split() == ["2", "3"]
    assert archive.run(shared, "world.ows", "slot.save", 0).stdout.split() == ["3"]


def test_the_library_and_the_command_need_the_system_alone(archive):
    archive.check_stands_alone(archive.library)
    archive.check_stands_alone(archive.command)


def test_the_library_exports_the_c_api_alone(archive):
    assert archive.exports(archive.library) == API


def test_the_static_library_defines_the_c_api_alone(linux):
    names = run("nm", "--extern-only", "--defined-only", "--format=just-symbols", linux.folder / "lib/libowstream.a")
    assert set(names.stdout.split()) == API


def test_the_command_packs_png_tiff_and_gltf(archive):
    rows = [[100 * y + x for x in range(33)] for y in range(33)]
    Path("heights.png").write_bytes(heightmaps.png(rows))
    Path("heights.tif").write_bytes(heightmaps.tiff(rows, deflated=True))
    scene = Scene()
    scene.node(mesh=scene.mesh("rock"), name="a rock", translation=[5, 0, 7])
    scene.write("scene.glb")
    dumps = {}
    for name in ("heights.png", "heights.tif", "scene.glb"):
        archive.run(archive.command, "pack", name, "-o", f"{name}.ows")
        dumps[name] = archive.run(archive.command, "dump", f"{name}.ows").stdout
    assert dumps["heights.tif"] == dumps["heights.png"] != ""
    assert "rock" in dumps["scene.glb"]


def test_it_has_every_header(archive):
    assert set(os.listdir(archive.folder / "include/owstream")) == set(os.listdir(ROOT / "include/owstream"))


def test_it_has_the_licence_of_all_that_is_inside(archive):
    texts = {file.stem: file.read_text() for file in (archive.folder / "share/owstream/licenses").iterdir()}
    inside = "owstream boost zstd xxhash flatbuffers sqlite curl gcc cli11 fmt nlohmann pugixml zlib png tiff tinygltf"
    inside += " minizip date rapidjson"
    for library in [*inside.split(), *(["mingw"] if archive.is_windows else ["openssl", "nghttp2"])]:
        assert any(library in name and "Copyright" in text for name, text in texts.items()), library
    assert {*re.findall(r"common-licenses/(Apache-2.0|GPL-3)\b", "".join(texts.values()))} <= set(texts)
