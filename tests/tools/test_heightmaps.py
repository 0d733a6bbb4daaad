"""Heightmaps that this suite encodes come back sample for sample."""

import gzip
import itertools
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from cli import as_json, cat, owstream, real_files, refusal
from heightmaps import GREY, GREY_ALPHA, PALETTE, RGB, RGBA, png, raw
from terrains import assert_refused, dumped, dumped_rows, grid, hills, metadata, pack, write


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("depth", "colour"), [(8, GREY), (16, GREY), (8, GREY_ALPHA), (16, GREY_ALPHA), (16, RGB), (8, RGBA), (8, PALETTE)]
)
def test_every_grey_png(depth, colour, interlaced):
    rows = grid(21, 13, 0, 2**depth - 1)
    Path("map.PNG").write_bytes(png(rows, depth, colour, interlaced))
    assert dumped("map.PNG", "--cell-size", "8,5") == rows


@pytest.mark.parametrize(("width", "height", "cells"), [(1, 1, 1), (9, 9, 1), (10, 9, 2), (17, 17, 4), (1, 30, 4)])
def test_each_sample_once_at_any_size(width, height, cells):
    rows = grid(width, height, 0, 65535)
    Path("map.png").write_bytes(png(rows))
    assert dumped("map.png", "--cell-size", 8) == rows
    assert as_json("info", "out.ows")["chunks"] == cells


@pytest.mark.parametrize(("cell_size", "in_units"), [("4,3", [10, 7.5, 0]), ("4,0,3", [10, 0, 7.5])])
def test_chunks_share_their_edges_and_repeat_the_last_sample(cell_size, in_units):
    rows = grid(7, 6, 0, 65535)
    Path("map.png").write_bytes(png(rows))
    assert dumped("map.png", "--cell-size", cell_size, "--metres-per-sample", 2.5) == rows
    assert as_json("info", "out.ows")["layers"][0]["cell_size"] == in_units
    for x, y in [(0, 0), (1, 0), (0, 1), (1, 1)]:
        expected = [[rows[min(3 * y + j, 5)][min(4 * x + i, 6)] for i in range(5)] for j in range(4)]
        assert cat("out.ows", (x, y)) == raw(expected, "<H")


@pytest.mark.parametrize("cell_size", ["4,3", "4,0,3"])
def test_each_level_takes_every_other_sample_of_the_last(cell_size):
    rows = grid(19, 8, 0, 65535)
    Path("map.png").write_bytes(png(rows))
    assert dumped("map.png", "--cell-size", cell_size) == rows
    counts = {1: (3, 2), 2: (2, 1), 3: (1, 1)}
    info = as_json("info", "out.ows")
    assert (info["chunks"], info["coarse_chunks"], info["layers"][0]["lods"]) == (15, 9, 4)
    for lod, (columns, cell_rows) in counts.items():
        for x, y in itertools.product(range(columns), range(cell_rows)):
            expected = [
                [rows[min((3 * y + j) << lod, 7)][min((4 * x + i) << lod, 18)] for i in range(5)] for j in range(4)
            ]
            assert cat("out.ows", (x, y), "--lod", lod) == raw(expected, "<H")
    owstream("pack", "map.png", "-o", "out.ows", "--cell-size", cell_size, "--lods", 2)
    assert as_json("info", "out.ows")["coarse_chunks"] == 6


@pytest.mark.parametrize(
    ("name", "code", "least", "options"),
    [
        ("map.raw", "B", 0, []),
        ("map.r16", "<H", 0, []),
        ("map.bin", ">h", -200, ["--raw-type", "i16", "--byte-order", "big"]),
        ("map.raw", "<i", -70000, ["--raw-type", "i32"]),
        ("map.r32", "<f", -0.75, []),
    ],
)
def test_raw_samples(name, code, least, options):
    rows = [[least + value for value in row] for row in grid(11, 6, 0, 255)]
    Path(name).write_bytes(raw(rows, code))
    assert dumped(name, "--raw-size", "11x6", "--cell-size", 4, *options) == rows


def write_hgt(name, data, method=zipfile.ZIP_DEFLATED):
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", method) as archive:
            archive.writestr("__MACOSX/._N00E000.hgt", b"litter")
            archive.writestr("tiles/N00E000.HGT", data)
    else:
        Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)


@pytest.mark.parametrize("name", ["N00E000.hgt", "N00E000.hgt.zip", "N00E000.hgt.gz"])
def test_hgt_keeps_its_voids(name):
    rows = grid(31, 31, -400, 8000)
    rows[4][16] = -32768
    write_hgt(name, raw(rows, ">h"))
    rows[4][16] = None
    assert dumped(name, "--cell-size", 16) == rows
    assert as_json("info", "out.ows")["name"] == "N00E000"


@pytest.mark.parametrize("cuts", [[1001], [512, 1024, 1536], [0, 2048]], ids=["within a sample", "squares", "empty"])
def test_a_gzip_of_several_members(cuts):
    rows = grid(32, 32, -400, 8000)
    data = raw(rows, ">h")
    members = [gzip.compress(data[start:end]) for start, end in itertools.pairwise([0, *cuts, len(data)])]
    write({"höhe.hgt.gz": b"".join(members) + bytes(10)})
    assert dumped("höhe.hgt.gz", "--strict") == rows
    assert_refused({"a.hgt.gz": b"".join(members)[:-3]}, "a.hgt.gz", [], "a.hgt.gz is damaged: unexpected end")


@pytest.mark.parametrize("force_zip64", [False, True])
def test_a_zip_that_was_written_to_a_pipe_and_has_other_members(force_zip64):
    rows = grid(9, 9, -400, 8000)
    with Path("höhe.zip").open("wb") as file:
        pipe = SimpleNamespace(write=file.write, flush=file.flush)
        with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
            with archive.open("a.hgt", "w", force_zip64=force_zip64) as member:
                member.write(raw(rows, ">h"))
            archive.writestr("notes.txt", "a")
            archive.comment = b"A comment."
    assert 'left out "notes.txt"' in pack("höhe.zip")
    assert dumped_rows() == rows


@pytest.mark.parametrize(
    ("names", "method", "message"),
    [
        (["a.hgt", "b.hgt"], zipfile.ZIP_STORED, "with 2 .hgt files"),
        (["a.txt"], zipfile.ZIP_STORED, "with 0 .hgt files"),
        (["a.hgt"], zipfile.ZIP_BZIP2, "another method than deflate"),
    ],
)
def test_a_zip_that_must_be_unzipped_first(names, method, message):
    with zipfile.ZipFile("a.zip", "w", method) as archive:
        for name in names:
            archive.writestr(name, bytes(18))
    assert_refused({}, "a.zip", [], "a.zip", message)


def test_a_changed_byte_in_a_zip_is_found():
    write_hgt("a.zip", b"\x01\x02" * 900, zipfile.ZIP_STORED)
    Path("a.zip").write_bytes(Path("a.zip").read_bytes().replace(b"\x01\x02" * 9, b"\x01\x03" * 9, 1))
    assert "checksum" in refusal("pack", "a.zip", "-o", "out.ows")


RAW_MISREADINGS = {
    "big-endian": ("a.raw", ">H", 0, "--byte-order big"),
    "signed": ("a.raw", "<h", -12000, "--raw-type i16"),
    "both": ("a.r16", ">h", -12000, "--byte-order big --raw-type i16"),
    "big-endian floats": ("a.r32", ">f", 0.3, "--byte-order big"),
    "whole big-endian floats": ("a.r32", ">f", 0, "--byte-order big"),
}


@pytest.mark.parametrize("case", RAW_MISREADINGS)
def test_a_far_smoother_reading_of_raw_samples_is_named(case):
    name, code, shift, options = RAW_MISREADINGS[case]
    rows = [[value + shift for value in row] for row in hills(33, 33)]
    write({name: raw(rows, code)})
    assert f"smoother with {options} than" in pack(name, "--raw-size", 33)
    assert dumped(name, "--raw-size", 33, "--strict", *options.split()) == [pytest.approx(row) for row in rows]


@pytest.mark.parametrize(
    "change",
    [lambda v: v, lambda v: v + 21000, lambda v: v & 0xFF00, lambda v: v >> 8, lambda v: 7, lambda v: v * v % 65536],
    ids=["plain", "across 32768", "high byte", "low byte", "level", "noise"],
)
def test_raw_samples_that_are_read_rightly_get_no_warning(change):
    write({"a.raw": raw([[change(value) for value in row] for row in hills(33, 33)], "<H")})
    assert pack("a.raw", "--raw-size", 33) == ""


@pytest.mark.parametrize(
    ("option", "colours", "metres"),
    [
        ("--terrain-rgb", [(1, 134, 160), (0, 0, 0), (2, 224, 69)], [0, -10000, 8848.5]),
        ("--terrarium", [(128, 0, 0), (127, 255, 192), (162, 144, 128)], [0, -0.25, 8848.5]),
    ],
)
def test_colours_that_encode_heights(option, colours, metres):
    write({"a.png": png([colours], 8, RGB), "b.png": png([[*((*rgb, 255) for rgb in colours), (9, 9, 9, 0)]], 8, RGBA)})
    assert option in refusal("pack", "a.png", "-o", "out.ows")
    assert dumped("a.png", option) == [metres]
    assert dumped("b.png", option) == [[*metres, None]]


def test_a_plain_heightmap_records_no_scale_place_or_gap():
    write({"N42E001.hgt": bytes(18)})
    pack("N42E001.hgt")
    assert metadata() == {"type": "i16", "samples": [3, 3], "steps": [64, 64], "spacing": [1, 1], "void": -32768}


BAD_INPUTS = {
    "colour": ("a.png", png([[5, (5, 5, 6)]], 8, RGB), [], "colour, first at column 1, row 0"),
    "cut png": ("a.png", png(grid(90, 90, 0, 65535))[:9000], [], "cut short"),
    "absurd png": ("a.png", png([[1]], size=(900000, 900000)), [], "cannot hold"),
    "empty": ("a.png", b"", [], "empty"),
    "jpeg": ("a.png", b"\xff\xd8\xff\xe0JFIF", [], "none of the formats"),
    "cut hgt": ("a.hgt", bytes(1000), [], "not a square"),
    "cut zip": ("a.zip", b"PK\3\4" + bytes(100), [], "cut short"),
    "no raw size": ("a.raw", bytes(50), [], "5x5 at 16 bits"),
    "wrong raw size": ("a.r16", bytes(50), ["--raw-size", "6x6"], "take 72"),
    "four bytes": ("a.raw", bytes(100), ["--raw-size", "5x5"], "--raw-type"),
    "half a sample": ("a.png", png([[1]]), ["--cell-size", "2.5"], "whole number"),
    "three axes": ("a.png", png([[1]]), ["--cell-size", "2,2,2"], "two axes"),
    "foreign option": ("a.png", png([[1]]), ["--byte-order", "big"], "does not apply"),
    "impossible void": ("a.png", png([[1]]), ["--void", "-1"], "u16"),
    "grey as colours": ("a.png", png([[1]]), ["--terrain-rgb"], "red, green and blue"),
    "no scale": ("a.png", png([[1]]), ["--height-scale", "0"], "must not be 0"),
    "range upside down": ("a.png", png([[1]]), ["--height-range", "9,1"], "lowest height"),
    "range and scale": ("a.png", png([[1]]), ["--height-range", "1,9", "--height-scale", "2"], "without"),
    "exr": ("a b.EXR", b"\x76\x2f\x31\x01", [], 'oiiotool "a b.EXR" --ch 0 -d float -o "a b.tif"'),
    "bil": ("a.bil", bytes(50), [], "gdal_translate a.bil a.tif"),
}


@pytest.mark.parametrize("case", BAD_INPUTS)
def test_bad_input_leaves_the_old_output(case):
    name, content, options, message = BAD_INPUTS[case]
    assert_refused({name: content}, name, options, message)


@pytest.mark.parametrize(("file", "facts"), real_files("terrain"))
def test_real_heightmaps(file, facts):
    rows = dumped(file)
    values = [value for row in rows for value in row if value is not None]
    assert facts == {
        "width": len(rows[0]),
        "height": len(rows),
        "voids": len(rows) * len(rows[0]) - len(values),
        "min": min(values),
        "max": max(values),
        "sum": sum(values),
        "first": rows[0][0],
        "last": rows[-1][-1],
    }
