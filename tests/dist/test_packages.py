"""The wheel, the NuGet package and the Unity package each open a world, on the bare machine."""

import json
import os
import platform
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from project import built, run
from shipped import NATIVE, content, made, window

GAME_CS = Path(__file__).with_name("Game.cs")
GAME_PY = """
import pathlib, sys
import owstream

assert pathlib.Path(owstream.__file__).is_relative_to(sys.prefix)
with owstream.World(sys.argv[1], save="game.save") as world:
    for event in world.add_observer((0, 0), 100).wait():
        print(event.data.decode())
    try:
        runs = world.read_record("runs")[0] + 1
    except owstream.AbsentError:
        runs = 1
    world.write_record("runs", bytes([runs]))
pathlib.Path("walk.csv").write_text("t,x,y\\n0,5,5\\n1,95,5\\n")
assert owstream.replay(sys.argv[1], "walk.csv", radius=100).loads > 0
print(runs)
"""
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework></PropertyGroup>
  <ItemGroup><PackageReference Include="Owstream" Version="*" /></ItemGroup>
</Project>"""
SOURCES = '<configuration><packageSources><clear /><add key="dist" value="{}" /></packageSources></configuration>'
RUNTIMES = {"linux-x86_64": "linux-x64", "linux-aarch64": "linux-arm64", "windows-x86_64": "win-x64"}


def check_game(*command, **options):
    for runs in ("1", "2"):
        *chunks, last = run(*command, timeout=120, **options).stdout.splitlines()
        assert sorted(chunks) == sorted(content(*cell).decode() for cell in window(100))
        assert last == runs


def wheel_of(archive):
    return made("*-win_amd64.whl" if archive.is_windows else f"*_{archive.platform.removeprefix('linux-')}.whl")


def test_the_wheel_installs_with_no_compiler_and_opens_a_world(native, world):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    python, empty = Path("venv/bin/python").absolute(), ["env", "--ignore-environment", "PATH="]
    run(*empty, python, "-m", "pip", "install", "--no-index", "--no-cache-dir", wheel_of(native))
    check_game(*native.machine.run, *empty, python, "-c", GAME_PY, world)


def test_each_wheel_carries_its_archive_s_library_and_command(archive):
    with zipfile.ZipFile(wheel_of(archive)) as wheel:
        name = re.search(r"LIBRARY_NAME = '(.*)'", wheel.read("owstream/_declarations.py").decode())[1]
        assert wheel.read(f"owstream/{name}") == archive.library.read_bytes()
        (command,) = (name for name in wheel.namelist() if name.endswith(f".data/scripts/{archive.command.name}"))
        assert wheel.read(command) == archive.command.read_bytes()


@pytest.mark.skipif(platform.libc_ver()[1] != "2.36", reason="the manual gives the figure for a build on Debian 12")
def test_glibc_2_35_is_enough(linux):
    binaries = [linux.library, linux.command, *linux.addon.rglob("*.so")]
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", run("readelf", "--version-info", *binaries).stdout))) == 35
    assert "manylinux_2_35_" in wheel_of(linux).name


def test_the_nuget_package_opens_a_world(native, world, tmp_path):
    shutil.copy(GAME_CS, ".")
    Path("Game.csproj").write_text(PROJECT)
    Path("nuget.config").write_text(SOURCES.format(built("OWSTREAM_DIST")))
    env = {**os.environ, "NUGET_PACKAGES": str(tmp_path / ".packages")}
    run(*native.machine.run, "dotnet", "build", "--disable-build-servers", "-p:NuGetAudit=false", "-o", "out", env=env)
    check_game(*native.machine.run, "dotnet", "out/Game.dll", world)


def test_the_nuget_package_carries_each_archive_s_library(archive):
    with zipfile.ZipFile(made("Owstream.*.nupkg")) as package:
        native = f"runtimes/{RUNTIMES[archive.platform]}/native/{archive.library.name}"
        assert package.read(native) == archive.library.read_bytes()
        assert "lib/netstandard2.1/Owstream.Managed.dll" in package.namelist()
        assert "licenses/libzstd.txt" in package.namelist()


def test_the_unity_package_s_sources_and_plugin_open_a_world_under_mono(native, world):
    package = made("org.owstream.owstream")
    run("mcs", "-unsafe", "-langversion:7.2", "-out:Game.exe", GAME_CS, *package.glob("Runtime/*.cs"))
    check_game(*native.machine.run, "env", f"LD_LIBRARY_PATH={package}/Plugins/{NATIVE}", "mono", "Game.exe", world)


@pytest.mark.usefixtures("native")
def test_each_asset_of_the_unity_package_has_a_guid_of_its_own():
    package = made("org.owstream.owstream")
    assets = [
        path for path in package.rglob("*") if path.suffix != ".meta" and "~" not in str(path.relative_to(package))
    ]
    guids = {re.search(r"^guid: ([0-9a-f]{32})$", Path(f"{path}.meta").read_text(), re.MULTILINE)[1] for path in assets}
    assert len(guids) == len(assets)
    assert len(list(package.glob("Runtime/*.asmdef"))) == 1
    assert json.loads((package / "package.json").read_text())["name"] == package.name
