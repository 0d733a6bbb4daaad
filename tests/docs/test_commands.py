"""The manual's command lines.

`owstream` is run, on small files of the names given. Other programs would install or build, so here their arguments
are held against the project's files, and tests/install runs the ways of installing.
"""

import json
import os
import re
import shlex
import shutil
import struct
import zlib

import pytest
from pages import pages_with, read, samples
from project import ROOT, built, run

COMMANDS = ["generate", "pack", "diff", "info", "verify", "cat", "dump", "path", "replay", "tune", "save"]
COMMANDS += [f"save {task}" for task in ("info", "verify", "repair", "compact", "revert", "restore", "export")]
TMX = """<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
<tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="1" columns="1"/>
<layer name="ground" width="1" height="1"><data encoding="csv">1</data></layer></map>"""
# To keep the runs short, and off the network.
SMALLER = [(r"(?<=--cells )[\dx]+", "2x2"), (r"(?<=--raw-size )[\dx]+", "3x3"), (r"https?://\S+", "world.ows")]


def grey_png(side):
    header, rows = struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0), zlib.compress(bytes(side * (side + 1)))
    parts = [b"IHDR" + header, b"IDAT" + rows, b"IEND"]
    chunks = (struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in parts)
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    files = {"alps.png": grey_png(33), "island.r16": bytes(18), "overworld.tmx": TMX, "valley/valley.tmx": TMX}
    files |= {"walk.csv": "t,x,y\n0,5,5\n0.5,9,9\n", "log.txt": "0 5 0 5\n1 9 0 9\n"}
    write(folder, files | dict.fromkeys(["chunks/props/0_0.bin", "chunks/props/3_-4.bin", "my-game/0_0.bin"], "bytes"))
    run(built("OWSTREAM_CLI"), "pack", "chunks", "-o", "world.ows", cwd=folder)
    for name in ("game.save", "monday.save"):
        run(built("OWSTREAM_CLI"), "replay", "world.ows", "walk.csv", "--save", name, cwd=folder)
    for name in ("fixes.ows", "alps.ows"):
        shutil.copy(folder / "world.ows", folder / name)
    return folder


@pytest.fixture
def folder(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "inputs")


def shell(line, folder):
    path = f"{built('OWSTREAM_CLI').parent}{os.pathsep}{os.environ['PATH']}"
    # `head` would end the command early, with a signal.
    line = line.replace("| head", "| cat")
    return run("bash", "-o", "pipefail", "-c", line, cwd=folder, env={**os.environ, "PATH": path}).stdout


def check_dev(arguments):
    scripts = "".join(map(read, ["tools/dev", *ROOT.glob("tools/scripts/*.sh")]))
    assert f"\ncommand_{arguments[0].replace('-', '_')}()" in scripts


def check_meson(arguments):
    assert arguments[0] in ("setup", "test", "install", "compile")
    for name in re.findall(r"-D(\w+)=", " ".join(arguments)):
        assert f"option('{name}'" in read("meson_options.txt")


def check_apt(arguments):
    assert arguments[:2] == ["apt-get", "install"]
    assert set(arguments[2:]) <= {*re.findall(r"[\w+.-]+", read("tools/scripts/packages.sh"))}


def check_pip(arguments):
    assert arguments[0] in ("install", "wheel")
    for version in re.findall(r"owstream-([\d.]+)\.tar", " ".join(arguments)):
        assert f"version: '{version}'" in read("meson.build")


def check_paths(arguments):
    assert all((ROOT / word).exists() for word in arguments if word.startswith(("examples/", "tools/", "tests/")))


def check_example(program, arguments):
    name = program.rpartition("/")[2]
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "examples" / name).glob("*.c*"))
    assert source
    assert all(f'"{word}"' in source for word in arguments if word.startswith("--"))


CHECKS = {"dev": check_dev, "meson": check_meson, "sudo": check_apt, "pip": check_pip}
CHECKS |= dict.fromkeys(["python3", "love", "cc", "godot"], check_paths)


def check_line(line, folder):
    words = [word for word in shlex.split(line, comments=True) if not re.match(r"[A-Z_]+=", word)]
    if not words:
        return
    name = words[0].rpartition("/")[2]
    if name == "owstream":
        for pattern, smaller in SMALLER:
            line = re.sub(pattern, smaller, line)
        shell(line.replace(words[0], name, 1), folder)
    elif "/examples/" in words[0]:
        check_example(words[0], words[1:])
    else:
        assert name in CHECKS, f"No check is known for: {line}"
        CHECKS[name](words[1:])


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_command_lines_hold(page, folder):
    for line in "".join(samples(page, "sh")).replace("\\\n", "").splitlines():
        check_line(line, folder)


@pytest.mark.parametrize("line", ["owstream info world.ows --frob", "tools/dev frob", "meson setup -Dfrob=1", "frob"])
def test_a_wrong_line_is_noticed(line, folder):
    with pytest.raises(AssertionError):
        check_line(line, folder)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_examples_in_the_help_run(command, folder):
    lines = re.findall(r"^  (owstream .*)", shell(f"owstream {command} --help", folder), re.MULTILINE)
    assert lines
    for line in lines:
        check_line(line, shutil.copytree(folder, folder.with_name("run"), dirs_exist_ok=True) if command else folder)


@pytest.mark.parametrize("page", pages_with("console"))
def test_a_session_prints_what_it_shows(page, folder):
    for sample in samples(page, "console"):
        command, _, shown = sample.partition("\n")
        assert shell(command.removeprefix("$ "), folder) == shown


@pytest.mark.parametrize("page", pages_with("csv"))
def test_a_path_is_read(page):
    for sample in samples(page, "csv"):
        assert json.loads(run(built("OWSTREAM_CLI"), "path", "-", "--json", input=sample).stdout)["playable"]


def test_the_manifest_packs(tmp_path):
    (manifest,) = (sample for sample in samples("docs/command-line.md", "json") if '"assets"' in sample)
    files = [*re.findall(r"art/[\w.]+", manifest), "world/trees/3_-4.bin", "world/cellar/0_0.bin"]
    write(tmp_path, {"world.manifest.json": manifest, **dict.fromkeys(files, "bytes")})
    info = json.loads(
        shell("owstream pack world -o w.ows --cell-size 64 --strict >&2 && owstream info w.ows --json", tmp_path)
    )
    assert (info["assets"], len(info["spaces"]), len(info["portals"])) == (3, 2, 1)
