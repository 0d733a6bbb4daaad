"""The DLL and the command stand alone, and suit a Windows console."""

import contextlib
import os
import pty
import re
import subprocess

import pytest
from c_api import read_api
from project import run

SYSTEM_DLLS = {"advapi32", "bcrypt", "crypt32", "kernel32", "msvcrt", "mswsock", "shell32", "user32", "ws2_32"}


def tables(file):
    """The DLLs that a file imports, and the names that it exports."""
    text = run("x86_64-w64-mingw32-objdump", "-p", file).stdout
    names = text.partition("[Ordinal/Name Pointer] Table\n")[2].partition("\n\n")[0]
    return set(re.findall(r"dll name: (\S+)\.dll", text.lower())), set(re.findall(r"(\S+)$", names, re.MULTILINE))


@pytest.mark.parametrize("file", ["src/owstream.dll", "tools/cli/owstream.exe"])
def test_only_windows_itself_is_needed(windows, file):
    assert {"kernel32"} <= tables(windows.folder / file)[0] <= SYSTEM_DLLS


def test_the_dll_exports_the_c_api_alone(windows):
    assert tables(windows.folder / "src/owstream.dll")[1] == {function.name for function in read_api().functions}


def test_a_program_that_links_the_static_library_exports_nothing(windows):
    assert tables(windows.folder / "tools/cli/owstream.exe")[1] == set()


def test_paths_may_have_a_drive_and_backslashes(windows):
    os.mkdir("sub")
    world = "Z:" + os.path.abspath("sub/wörld").replace("/", "\\")
    windows.owstream("generate", "terrain", "--cells", "4x4", "--slice", 2, "-o", world + "\\")
    windows.run("tests/platforms/traveller", world, world + ".save", 1, "sub\\slot.save")
    windows.owstream("verify", world + "\\index.ows", "--save", ".\\sub\\slot.save")
    assert sorted(os.listdir("sub")) == ["slot.save", "wörld", "wörld.save"]


@pytest.mark.parametrize("world", ["world.ows", "größe-мир.ows"], ids=["output", "error"])
def test_a_console_shows_names_outside_ascii(windows, world):
    windows.owstream("generate", "terrain", "--cells", "1x1", "--name", "größe-мир", "-o", "world.ows")
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(
        windows.command("tools/cli/owstream", "info", world), stdin=terminal, stdout=terminal, stderr=terminal
    ):
        os.close(terminal)
        with contextlib.suppress(OSError):  # How a terminal ends.
            while part := os.read(screen, 4096):
                shown += part
    os.close(screen)
    assert "größe-мир" in shown.decode()


def test_a_reader_that_leaves_ends_the_command_quietly(windows):
    windows.owstream("generate", "terrain", "--cells", "8x8", "-o", "world.ows")
    command = windows.command("tools/cli/owstream", "dump", "world.ows")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as dump:
        assert dump.stdout.readline().startswith(b"{")
        dump.stdout.close()
        assert (dump.stderr.read(), dump.wait()) == (b"", 141)
