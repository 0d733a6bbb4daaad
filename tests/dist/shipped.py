"""What `tools/dev dist` made, and how a user of each platform builds and runs a program."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from machines import BareMachine
from pages import samples
from project import ROOT, built, run

PLATFORMS = os.environ.get("OWSTREAM_PLATFORMS", "").split()
LINUX = [platform for platform in PLATFORMS if platform.startswith("linux-")]
NATIVE = "linux-x86_64"
COMPILERS = {
    NATIVE: "gcc",
    "linux-aarch64": "aarch64-linux-gnu-gcc",
    "windows-x86_64": "x86_64-w64-mingw32-gcc-posix",
}
EMULATORS = {NATIVE: [], "linux-aarch64": ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]}
C_RUNTIME = {"libc.so.6", "libm.so.6", "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"}
WINDOWS = {"advapi32", "bcrypt", "crypt32", "kernel32", "msvcrt", "mswsock", "shell32", "user32", "ws2_32"}
MINIMAL = ROOT / "examples/minimal/minimal.c"
CELL, HALF = 64, 12


def made(pattern):
    (path,) = built("OWSTREAM_DIST").glob(pattern)
    return path


@dataclass
class Archive:
    platform: str
    folder: Path
    machine: BareMachine

    @property
    def is_windows(self):
        return self.platform.startswith("windows-")

    @property
    def library(self):
        return self.folder / ("bin/owstream.dll" if self.is_windows else "lib/libowstream.so")

    @property
    def command(self):
        return self.program(self.folder / "bin/owstream")

    @property
    def addon(self):
        return self.folder / "share/owstream/godot/addons/owstream"

    def program(self, path):
        return path.with_suffix(".exe") if self.is_windows else path

    def run(self, *command, before=(), env=None, **options):
        """`before` starts the command line, around the bare machine."""
        env = {**os.environ, "WINEPATH": str(self.folder / "bin"), **(env or {})}
        # A Windows program cannot load this machine's libraries, so it needs none hidden.
        start = ["wine"] if self.is_windows else [*self.machine.run, *EMULATORS[self.platform]]
        return run(*before, *start, *command, env=env, timeout=300, **options)

    def build(self, folder, *sources, link_options=""):
        """Builds the programs `shared` and `static` with the CMake lines of the manual, and returns them."""
        lines = ["cmake_minimum_required(VERSION 3.16)", "project(game C)", f"add_link_options({link_options})"]
        for kind, sample in zip(("shared", "static"), samples("docs/installing.md", "cmake"), strict=True):
            lines += [f"add_executable({kind} {' '.join(path.name for path in sources)})", sample.replace("game", kind)]
        for path in sources:
            (folder / path.name).write_bytes(path.read_bytes())
        (folder / "CMakeLists.txt").write_text("\n".join(lines))

        options = [f"-DCMAKE_PREFIX_PATH={self.folder}", f"-DCMAKE_C_COMPILER={COMPILERS[self.platform]}"]
        if self.is_windows:
            options += ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_EXE_LINKER_FLAGS=-static"]
        run(*self.machine.build, "cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", *options)
        run(*self.machine.build, "cmake", "--build", folder / "build")
        return [self.program(folder / "build" / kind) for kind in ("shared", "static")]

    def needs(self, binary):
        """The names of the libraries that a binary loads."""
        if self.is_windows:
            return set(
                re.findall(r"dll name: (\S+)\.dll", run("x86_64-w64-mingw32-objdump", "-p", binary).stdout.lower())
            )
        return set(re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", binary).stdout))

    def check_stands_alone(self, binary):
        assert set() < self.needs(binary) <= (WINDOWS if self.is_windows else C_RUNTIME)

    def exports(self, binary):
        if self.is_windows:
            text = run("x86_64-w64-mingw32-objdump", "-p", binary).stdout
            table = text.partition("[Ordinal/Name Pointer] Table\n")[2].partition("\n\n")[0]
            return set(re.findall(r"(\S+)$", table, re.MULTILINE))
        return set(run("nm", "--dynamic", "--defined-only", "--format=just-symbols", binary).stdout.split())


def window(radius):
    """The cells of the tests' world that are within `radius` of the origin."""
    gaps = {cell: max(cell, -cell - 1) * CELL for cell in range(-HALF, HALF)}
    return {(x, y) for x in gaps for y in gaps if math.hypot(gaps[x], gaps[y]) <= radius}


def content(x, y):
    """It repeats, so that it is stored compressed."""
    return f"chunk {x} {y};".encode() * 100


def check_minimal_output(output):
    """The example waits for a window of radius 200 at the origin, and then walks on without waiting."""
    loads = [tuple(map(int, found)) for found in re.findall(r"load (\S+),(\S+),0: (\d+) bytes", output)]
    evicts = [tuple(map(int, found)) for found in re.findall(r"evict (\S+),(\S+),0", output)]
    first = {(x, y, len(content(x, y))) for x, y in window(200)}
    assert set(loads[: len(first)]) == first
    assert sorted(load[:2] for load in loads) == sorted(evicts)
