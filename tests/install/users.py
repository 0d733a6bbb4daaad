"""Projects that use owstream, as docs/installing.md shows them. Each builds the minimal example and runs it."""

import json
import os
import shlex
import shutil
from pathlib import Path

from pages import samples
from project import CC, ROOT, run
from worlds import check_minimal_example

MINIMAL = ROOT / "examples" / "minimal" / "minimal.c"
(SHARED_CMAKE, STATIC_CMAKE), (MESON,) = (samples("docs/installing.md", language) for language in ("cmake", "meson"))
(WRAP,) = samples("docs/installing.md", "ini")
(CC_LINES,) = (sample.splitlines() for sample in samples("docs/installing.md", "sh") if sample.startswith("cc "))
CMAKE_LISTS = f"""
cmake_minimum_required(VERSION 3.16)
project(game C)
add_executable(shared game.c)
{SHARED_CMAKE.replace("game", "shared")}
add_executable(static game.c)
{STATIC_CMAKE.replace("game", "static")}
"""
MESON_BUILD = f"""
project('game', 'c', 'cpp', default_options: ['cpp_std=c++14'])
{MESON.replace("'game'", "'shared'")}
{MESON.replace("'game'", "'static'").replace("'owstream'", "'owstream', static: true")}
"""


def project(folder, files):
    """Writes a project's files beside a copy of the example."""
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    shutil.copy(MINIMAL, folder / "game.c")
    return folder


def introspect(build, what):
    return json.loads((build / "meson-info" / f"intro-{what}.json").read_text())


def install(build, destination):
    """Returns the installed folders, by the names of Meson's options. They are not where the build expects them."""
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", destination)
    options = {option["name"]: option["value"] for option in introspect(build, "buildoptions")}
    return {
        name: destination / Path(options["prefix"], options[name]).relative_to("/")
        for name in ("prefix", "bindir", "libdir", "includedir")
    }


def needed_libraries(binary):
    return run("readelf", "--dynamic", binary).stdout


def check_programs(folder, env=None):
    """Runs the programs `shared` and `static`, and sees that they are."""
    assert "libowstream.so" in needed_libraries(folder / "shared")
    assert "libowstream.so" not in needed_libraries(folder / "static")
    check_minimal_example(folder / "shared", folder, env=env or {})
    check_minimal_example(folder / "static", folder, env={})


def check_pkg_config(installed, folder):
    prefix = installed["prefix"]
    search = {**os.environ, "PKG_CONFIG_PATH": str(installed["libdir"] / "pkgconfig")}
    moved = f"pkg-config {shlex.quote(f'--define-variable=prefix={prefix}')}"
    for name, line in zip(("shared", "static"), CC_LINES, strict=True):
        command = shlex.join([*CC, "-std=c99", "-o", name]) + line.removeprefix("cc").replace("pkg-config", moved)
        run("sh", "-c", command, cwd=project(folder, {}), env=search)
    check_programs(folder, {"LD_LIBRARY_PATH": str(installed["libdir"])})


def configure_cmake(installed, folder, text, **options):
    project(folder, {"CMakeLists.txt": text})
    prefix = f"-DCMAKE_PREFIX_PATH={installed['prefix']}"
    return run("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", prefix, **options)


def check_cmake(installed, folder):
    configure_cmake(installed, folder, CMAKE_LISTS)
    run("cmake", "--build", folder / "build")
    check_programs(folder / "build")


def check_command(installed, folder):
    command, world = installed["bindir"] / "owstream", folder / "generated.ows"
    run(command, "generate", "terrain", "-o", world, "--cells", "3x2", env={})
    assert json.loads(run(command, "info", world, "--json", env={}).stdout)["chunks"] == 6
