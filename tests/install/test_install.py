"""What `meson install` leaves behind does the main job outside the checkout. Nothing here compiles the library."""

import configparser
import os
import re
import sys

import pytest
import users
from project import ROOT, built, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="written for Linux's linker and folders")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return users.install(built("OWSTREAM_BUILD"), tmp_path_factory.mktemp("destination"))


def test_every_header_is_installed(installed):
    assert set(os.listdir(installed["includedir"] / "owstream")) == set(os.listdir(ROOT / "include" / "owstream"))


def test_the_minimal_example_builds_through_pkg_config(installed, tmp_path):
    users.check_pkg_config(installed, tmp_path)


def test_the_minimal_example_builds_through_cmake(installed, tmp_path):
    users.check_cmake(installed, tmp_path)


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ("find_package(owstream 0.0.1 REQUIRED)\nfind_package(owstream 0...999 REQUIRED)", None),
        ("find_package(owstream 999 REQUIRED)", "compatible"),
        ("find_package(owstream 0...<0.1 REQUIRED)", "compatible"),
        ("find_package(owstream REQUIRED COMPONENTS sound)", "no component sound"),
        ("set(CMAKE_FIND_LIBRARY_SUFFIXES .none)\nfind_package(owstream REQUIRED OPTIONAL_COMPONENTS static)", None),
        ("set(CMAKE_FIND_LIBRARY_SUFFIXES .none)\nfind_package(owstream REQUIRED COMPONENTS static)", "zstd"),
    ],
)
def test_cmake_refuses_only_what_the_package_cannot_give(installed, tmp_path, lines, fault):
    # With no language, CMake does not know the folders of this machine's libraries.
    start = "cmake_minimum_required(VERSION 3.19)\nproject(game NONE)\n"
    start += f'set(CMAKE_PREFIX_PATH "{installed["libdir"]}/cmake")\n'
    assert (fault or "") in users.configure_cmake(installed, tmp_path, start + lines, status=int(bool(fault))).stderr


@pytest.mark.skipif("OWSTREAM_CLI" not in os.environ, reason="the owstream command was not built")
def test_the_installed_command_runs(installed, tmp_path):
    users.check_command(installed, tmp_path)


def configure_parent(folder, text, *options):
    """Sets up a project that has the checkout as a subproject."""
    users.project(folder, {"meson.build": text})
    (folder / "subprojects").mkdir()
    (folder / "subprojects" / "owstream").symlink_to(ROOT)
    run("meson", "setup", "build", "--force-fallback-for=owstream", "--wrap-mode=nodownload", *options, cwd=folder)
    return folder / "build"


def test_a_subproject_is_the_library_alone(tmp_path):
    build = configure_parent(tmp_path, users.MESON_BUILD)
    targets = [target for target in users.introspect(build, "targets") if target["type"] != "custom"]
    assert sorted((target["name"], target["type"]) for target in targets) == [
        ("owstream", "shared library"),
        ("owstream", "static library"),
        ("shared", "executable"),
        ("static", "executable"),
    ]


@pytest.mark.skipif("OWSTREAM_CLI" not in os.environ, reason="the owstream command was not built")
def test_a_parent_project_can_ask_for_the_command(tmp_path):
    step = "custom_target(output: 'a.ows', command: [find_program('owstream'), 'pack', 'map', '-o', '@OUTPUT@'])"
    build = configure_parent(tmp_path, users.MESON_BUILD + step, "-Dowstream:tools=enabled")
    assert "subprojects/owstream/tools/cli/owstream" in run("ninja", "-C", build, "-t", "query", "a.ows").stdout


def test_each_dependency_has_a_wrap_that_is_pinned():
    provided = {"threads", "tinygltf", "libpq"}  # These two are used only where they are installed.
    for file in (ROOT / "subprojects").glob("*.wrap"):
        wrap = configparser.ConfigParser()
        wrap.read(file)
        for part in ("source", "patch"):
            if url := wrap["wrap-file"].get(f"{part}_url"):
                assert url.startswith("https://")
                assert re.fullmatch("[0-9a-f]{64}", wrap["wrap-file"][f"{part}_hash"])
        provided |= {*wrap["provide"], wrap["provide"].get("dependency_names")}
    builds = [
        file for top in ("src", "tools") for file in (ROOT / top).rglob("meson.build") if "bench" not in file.parts
    ]
    wanted = {name.lower() for file in builds for name in re.findall(r"\bdependency\(\s*'(\w+)'", file.read_text())}
    assert "libzstd" in wanted
    assert wanted <= provided
