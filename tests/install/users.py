"""Projects that use owstream, as their authors would write them. Each builds the minimal example and runs it."""

import json
import os
import shlex
import shutil
from pathlib import Path

from project import CC, ROOT, run
from worlds import check_minimal_example

MINIMAL = ROOT / "examples" / "minimal" / "minimal.c"
CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.16)
project(game C)
find_package(owstream 0.1 REQUIRED COMPONENTS static)
add_executable(shared minimal.c)
target_link_libraries(shared PRIVATE owstream::owstream)
add_executable(static minimal.c)
target_link_libraries(static PRIVATE owstream::static)
"""
MESON_BUILD = """
project('game', 'c', 'cpp', default_options: ['cpp_std=c++14'])
executable('shared', 'minimal.c', dependencies: dependency('owstream'))
executable('static', 'minimal.c', dependencies: dependency('owstream', static: true))
"""


def project(folder, files):
    """Writes a project's files beside a copy of the example."""
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    shutil.copy(MINIMAL, folder)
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
    query = ["pkg-config", f"--define-variable=prefix={installed['prefix']}", "--cflags", "--libs", "owstream"]
    search = {**os.environ, "PKG_CONFIG_PATH": str(installed["libdir"] / "pkgconfig")}
    shared = shlex.split(run(*query, env=search).stdout)
    static = shlex.split(run(*query, "--static", env=search).stdout)
    static[static.index("-lowstream")] = "-l:libowstream.a"
    for name, flags in {"shared": shared, "static": static}.items():
        run(*CC, "-std=c99", "minimal.c", "-o", name, *flags, cwd=project(folder, {}))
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
