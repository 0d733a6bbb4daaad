"""Heightmaps that this suite encodes come back sample for sample."""

import gzip
import itertools
import random
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
from cli import as_json, cat, json_lines, owstream, real_files, refusal

ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6


def grid(width, height, least, most):
    generator = random.Random(width)
    return [[generator.randint(least, most) for _ in range(width)] for _ in range(height)]


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(rows, depth=16, colour=GREY, interlaced=False, size=None):
    opaque = 2**depth - 1

    def pixel(value):
        forms = {GREY: [value], RGB: [value] * 3, PALETTE: [255 - value], GREY_ALPHA: [value, opaque]}
        return b"".join(part.to_bytes(depth // 8, "big") for part in forms.get(colour, [value] * 3 + [opaque]))

    passes = ADAM7 if interlaced else [(0, 0, 1, 1)]
    lines = [row[x::dx] for x, y, dx, dy in passes for row in rows[y::dy]]
    data = b"".join(b"\0" + b"".join(map(pixel, line)) for line in lines if line)
    header = struct.pack(">IIBBBBB", *(size or (len(rows[0]), len(rows))), depth, colour, 0, 0, interlaced)
    chunks = [(b"IHDR", header), (b"gAMA", struct.pack(">I", 45455))]
    if colour == PALETTE:
        chunks.append((b"PLTE", bytes(255 - index for index in range(256) for _ in range(3))))
    chunks += [(b"IDAT", zlib.compress(data)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks)


def raw(rows, code):
    return b"".join(struct.pack(code, value) for row in rows for value in row)


def dumped(source, *options):
    owstream("pack", source, "-o", "out.ows", *options)
    lines = json_lines(owstream("dump", "out.ows").stdout)
    samples = {(line["x"], line["y"]): line["value"] for line in lines if line["type"] == "height"}
    width, height = (1 + max(place[axis] for place in samples) for axis in (0, 1))
    assert len(lines) == width * height
    return [[samples[x, y] for x in range(width)] for y in range(height)]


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


def test_a_changed_byte_in_a_zip_is_found():
    write_hgt("a.zip", b"\x01\x02" * 900, zipfile.ZIP_STORED)
    Path("a.zip").write_bytes(Path("a.zip").read_bytes().replace(b"\x01\x02" * 9, b"\x01\x03" * 9, 1))
    assert "checksum" in refusal("pack", "a.zip", "-o", "out.ows")


def coloured_png():
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 1, 8, RGB, 0, 0, 0))
    data = png_chunk(b"IDAT", zlib.compress(bytes([0, 5, 5, 5, 5, 5, 6])))
    return b"\x89PNG\r\n\x1a\n" + header + data + png_chunk(b"IEND", b"")


BAD_INPUTS = {
    "colour": ("a.png", coloured_png(), [], "colour, first at column 1, row 0"),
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
}


@pytest.mark.parametrize("case", BAD_INPUTS)
def test_bad_input_leaves_the_old_output(case, tmp_path):
    name, content, options, message = BAD_INPUTS[case]
    Path(name).write_bytes(content)
    Path("out.ows").write_bytes(b"old")
    assert message in refusal("pack", name, "-o", "out.ows", *options)
    assert Path("out.ows").read_bytes() == b"old"
    assert {file.name for file in tmp_path.iterdir()} == {name, "out.ows"}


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
