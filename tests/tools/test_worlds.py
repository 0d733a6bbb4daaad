"""Packing folders, generating worlds, and looking into the result."""

import random
from pathlib import Path

import pytest
from cli import as_json, cat, json_lines, owstream, refusal, write_files


def pack(files, *options, name="chunks"):
    return owstream("pack", write_files(Path(name), files), "-o", f"{name}.ows", *options)


@pytest.mark.parametrize("options", [[], ["--slice", 2], ["--compression", 0]])
def test_a_folder_comes_back_byte_for_byte(options):
    cells = {"cell_0_0.xml": (0, 0), "-3_4.bin": (-3, 4), "v1.2_007_-8.chunk.gz": (7, -8), "5_5": (5, 5)}
    files = {name: name.encode() * 40 for name in cells} | {"bäume/t_1_2.bin": b"tree", "bäume/t_1_3.bin": b""}
    assert pack(files, "--cell-size", "250,100", *options).stderr == ""
    for name, cell in cells.items():
        assert cat("chunks.ows", cell, "--layer", "chunks") == files[name]
    assert cat("chunks.ows", (1, 2), "--layer", "bäume") == b"tree"
    assert cat("chunks.ows", (1, 3), "--layer", "bäume") == b""

    info = as_json("info", "chunks.ows")
    assert (info["name"], info["chunks"], info["raw_bytes"]) == ("chunks", 6, sum(map(len, files.values())))
    assert info["bounds"] == {"min": [-750, -800, 0], "max": [2000, 600, 0]}
    assert {layer["name"]: layer["chunks"] for layer in info["layers"]} == {"chunks": 4, "bäume": 2}
    sizes = [line["size"] for line in json_lines(owstream("dump", "chunks.ows").stdout)]
    assert sorted(sizes) == sorted(map(len, files.values()))
    assert "6 chunks" in owstream("verify", "chunks.ows").stdout
    assert "--layer" in refusal("cat", "chunks.ows", "--cell", "0,0")
    assert "bäume" in refusal("cat", "chunks.ows", "--cell", "0,0", "--layer", "trees")
    refusal("cat", "chunks.ows", "--cell", "9,9", "--layer", "chunks")


@pytest.mark.parametrize(
    ("name", "cell_size", "cell"),
    [
        ("c_1_2_-3.bin", "32", (1, 2, -3)),
        ("c_1_2.bin", "64,0,64", (1, 0, 2)),
        ("c_1_0_2.bin", "64,0,64", (1, 0, 2)),
        ("level_9_1_2.bin", "64,64", (1, 2, 0)),
        ("2147483647_-2147483648.bin", "1,1", (2147483647, -2147483648, 0)),
    ],
)
def test_names_follow_the_sliced_axes(name, cell_size, cell):
    pack({name: b"here"}, "--cell-size", cell_size)
    assert cat("chunks.ows", cell) == b"here"


def test_nothing_is_left_out_in_silence():
    others = ["notes.txt", "cell_7.xml", "sub/readme.md", ".DS_Store", "._0_0.bin", "0_0.bin~"]
    warnings = pack(dict.fromkeys(["0_0.bin", *others], b"x"), "--cell-size", 8).stderr
    assert [name for name in others if name not in warnings] == []
    assert as_json("info", "chunks.ows")["chunks"] == 1


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a_1_2.bin", "b_01_2.dat"], "a_1_2.bin and b_01_2.dat are the same cell"),
        (["1_2.bin", "1_2_3.bin"], "must agree"),
        (["1_2_3.bin"], "hold 3 coordinates"),
        (["1_2147483648.bin"], "32 bits"),
        (["notes.txt"], "only notes.txt"),
        (["1_2.bin", "chunks/1_2.bin"], "--layer"),
    ],
)
def test_a_doubtful_folder_is_refused(names, message):
    write_files(Path("in"), dict.fromkeys(names, b"x"))
    assert message in refusal("pack", "in", "-o", "out.ows", "--cell-size", "8,8")
    assert not Path("out.ows").exists()


def test_later_patches_win():
    pack({"0_0": b"base", "1_0": b"base", "2_0": b"base"})
    pack({"1_0": b"first", "2_0": b"first"}, name="first")
    pack({"2_0": b"second", "3_0": b"second"}, name="second")
    patches = ["--patch", "first.ows", "--patch", "second.ows"]
    assert [cat("chunks.ows", (x, 0), *patches) for x in range(4)] == [b"base", b"first", b"second", b"second"]
    assert as_json("info", *patches, "chunks.ows")["chunks"] == 4


def test_damage_is_named_and_the_rest_survives():
    files = {f"{x}_7": random.Random(x).randbytes(500) for x in range(4)}
    pack(files)
    world = Path("chunks.ows")
    whole = world.read_bytes()
    world.write_bytes(whole.replace(files["2_7"], files["2_7"][::-1]))
    assert "2, 7" in owstream("verify", world, status=1).stdout
    assert owstream("cat", world, "--cell", "2,7", status=1).stdout == ""
    assert len(json_lines(owstream("dump", world, status=1).stdout)) == 3
    Path("walk.csv").write_text("t,x,y\n0,100,460\n1,110,460\n")
    replay = as_json("replay", world, "walk.csv", status=1)
    assert (replay["loads"], replay["failures"], replay["late_frames"]) == (3, 1, 61)

    world.write_bytes(whole[: len(whole) // 2])
    assert "chunks.ows" in owstream("verify", world, status=1).stderr


@pytest.mark.parametrize(
    ("kind", "cells", "chunks"), [("terrain", "5x3", 15), ("voxels", "2x2x3", 12), ("entities", "9x8", 72)]
)
def test_a_seed_decides_a_generated_world(kind, cells, chunks):
    for output, seed in [("a.ows", 7), ("b.ows", 7), ("c.ows", 8)]:
        owstream("generate", kind, "-o", output, "--cells", cells, "--seed", seed)
    assert Path("a.ows").read_bytes() == Path("b.ows").read_bytes()
    assert cat("a.ows", (1, 1, 0)) != cat("c.ows", (1, 1, 0))
    info = as_json("info", "a.ows")
    assert (info["name"], info["chunks"]) == (f"{kind}-{cells}-seed7", chunks)
    assert info["stored_bytes"] < info["raw_bytes"]
