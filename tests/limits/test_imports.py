"""Input to `pack` that passes a limit of the docs, or that could take far more than its size."""

import base64
import gzip
import json
import struct
import zlib
from pathlib import Path

import pytest
from capped import GIB, MIB, owstream, write

ENTITY = "<entity><position><x>1</x><y>1</y></position>{}</entity>"
LAYER = '<layer name="{}"><data encoding="csv">1</data></layer>'


def tmx(content, **own):
    own = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8} | own
    attributes = " ".join(f'{key}="{value}"' for key, value in own.items())
    return f'<map {attributes}><tileset firstgid="1" tilewidth="8" tileheight="8"/>{content}</map>'


def packed(compression, data):
    text = base64.b64encode(data).decode()
    return f'<layer><data encoding="base64" compression="{compression}">{text}</data></layer>'


def zstd_run(window_bits, blocks):
    """A frame of zeroes, 128 KiB for each block of four bytes."""
    return b"\x28\xb5\x2f\xfd\0" + bytes([window_bits - 10 << 3]) + b"\2\0\x10\0" * blocks


def png(width, height, padding=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 16, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(9)) + bytes(padding))


def world(pattern):
    return json.dumps({"patterns": [{"regexp": pattern}]})


def ldtk(count=1, **layer):
    layer = {"__identifier": "L", "__type": "IntGrid", "__gridSize": 8, "__cWid": 1, "__cHei": 1} | layer
    return json.dumps({"defs": {}, "levels": [{"identifier": "A", "pxWid": 8, "layerInstances": [layer]}] * count})


def big_property():
    return f'<properties><property name="p" value="{"a" * 16 * MIB}"/></properties>'


# The file that is given and named, the limit, and the file's content. A number is the size of a hole after it.
REFUSED = {
    "map file": ("a.tmx", "limit of 1 GiB", lambda: (tmx(""), GIB + 1)),
    "LDtk file": ("a.ldtk", "limit of 1 GiB", lambda: (ldtk(), GIB + 1)),
    "XML nesting": ("a.tmx", "128 deep", lambda: tmx("<group>" * 50000 + "</group>" * 50000)),
    "JSON nesting": ("a.tmj", "256 deep", lambda: '{"layers":' + "[" * 50000),
    "streamed JSON nesting": ("a.ldtk", "256 deep", lambda: '{"gridTiles":' + "[" * 50000),
    "layer": ("a.tmx", "268,435,456", lambda: tmx(LAYER.format("a"), width=16385, height=16384)),
    "LDtk layer": ("a.ldtk", "and 1 values", lambda: ldtk(__cWid=2**31 - 1, __cHei=2**31 - 1, intGridCsv=[1])),
    "zlib bomb": ("a.tmx", "more tiles than 1 x 1", lambda: tmx(packed("zlib", zlib.compress(bytes(MIB))))),
    "zstd bomb": ("a.tmx", "more tiles than 1 x 1", lambda: tmx(packed("zstd", zstd_run(17, 100000)))),
    "zstd window": ("a.tmx", "128 MiB", lambda: tmx(packed("zstd", zstd_run(30, 1)))),
    "tile size": ("a.tmx", "16384", lambda: tmx("", tilewidth=16385)),
    "tile's column": ("a.tmx", "2,000,000,000", lambda: tmx(LAYER.format('a" x="2000000001'))),
    "layers": ("a.tmx", "255", lambda: tmx("".join(LAYER.format(n) for n in range(256)))),
    "map's metadata": ("a.tmx", "16 MiB", lambda: tmx(big_property())),
    "object's data": ("a.tmx", "16 MiB", lambda: tmx(f"<objectgroup><object>{big_property()}</object></objectgroup>")),
    "name": ("a.tmx", "1000 bytes", lambda: tmx(LAYER.format("a" * 1001))),
    "pattern": ("a.world", "256 bytes", lambda: world("(a)(b)" + "c" * 251)),
    "pattern's steps": ("a" * 40 + ".world", "1,000,000 steps", lambda: world("(a*)*(a*)*b")),
    "pattern's empty steps": ("a.world", "1,000,000 steps", lambda: world("$" + "(?:|)" * 48 + "(b)(b)")),
    "pattern's repeats": ("a.world", "count in braces", lambda: world("(?:(?:|){200}){100}(b)(b)")),
    "OWMAN file": ("cell_0_0.xml", "limit of 256 MiB", lambda: (ENTITY, 256 * MIB + 1)),
    "OWMAN nesting": ("cell_0_0.xml", "deeper than 64", lambda: ENTITY.format("<a>" * 9999 + "</a>" * 9999)),
    "OWMAN entities": ("cell_0_0.xml", "524,287", lambda: "<entity/>" * 524288),
    "PNG side": ("a.png", "1,000,000", lambda: png(1000001, 1, 2000)),
    "PNG that lies": ("a.png", "cannot hold", lambda: png(1000000, 1000000)),
    "gzip that lies": ("a.hgt.gz", "damaged", lambda: gzip.compress(bytes(8))[:-4] + struct.pack("<I", 2 * 46340**2)),
    "gzip bomb": ("a.hgt.gz", "damaged", lambda: gzip.compress(bytes(MIB))[:-4] + struct.pack("<I", 8)),
}

# What is given to `pack`, the file that is too large, and the limit.
BESIDE = {
    "chunk": ("chunks", "chunks/0_0.bin", GIB + 1, "1 GiB"),
    "manifest": ("chunks", "chunks.manifest.json", 256 * MIB + 1, "256 MiB"),
    "asset": ("chunks", "chunks/a.png", GIB + 1, "1 GiB"),
    "picture": ("a.tmx", "a.png", GIB + 1, "1 GiB"),
    "list of cells": ("game", "game/world_file.txt", 256 * MIB + 1, "256 MiB"),
}

IMAGE = '<imagelayer><image><data encoding="base64">AAEC</data></image></imagelayer>'
READ = {
    "byte-order marks": ("a.tmx", lambda: "\ufeff" * MIB + tmx("")),
    "embedded pictures": ("a.tmx", lambda: tmx(IMAGE * 12000)),
    "levels of one name": ("a.ldtk", lambda: ldtk(12000, intGridCsv=[0])),
}


def refusal(source, *options):
    message = owstream("pack", source, "-o", "out.ows", *options, status=2)
    assert not [*Path().glob("out.ows"), *Path().glob(".owstream*")]
    return message


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_past_a_limit_is_refused(case):
    name, limit, make = REFUSED[case]
    content = make()
    message = refusal(write(name, *content) if isinstance(content, tuple) else write(name, content))
    assert name in message
    assert limit in message


@pytest.mark.parametrize("case", BESIDE)
def test_a_file_beside_the_input_that_is_too_large_is_not_read(case):
    source, name, size, limit = BESIDE[case]
    write("chunks/1_1.bin", "a")
    write("chunks/a.png", "a")
    write("chunks.manifest.json", '{"assets": {"a": "chunks/a.png"}}')
    write("a.tmx", tmx('<imagelayer><image source="a.png"/></imagelayer>'))
    write("game/cell_0_0.xml", ENTITY.format(""))
    write(name, "", size)
    message = refusal(source)
    assert name in message
    assert limit in message


@pytest.mark.parametrize(
    ("manifest", "limit"),
    [("[" * 50000, "16 deep"), (json.dumps({"spaces": ["a"] * 65535}), "65,535 spaces")],
    ids=["nesting", "spaces"],
)
def test_a_manifest_past_a_limit_is_refused(manifest, limit):
    write("chunks/0_0.bin", "a")
    name, message = write("chunks.manifest.json", manifest), refusal("chunks")
    assert name in message
    assert limit in message


@pytest.mark.parametrize(
    ("names", "limit"),
    [(["a/" * 17], "16 folders deep"), ([f"{n}/" for n in range(256)], "at most 255")],
    ids=["nesting", "layers"],
)
def test_a_folder_past_a_limit_is_refused(names, limit):
    for name in names:
        write(f"chunks/{name}0_0.bin", "a")
    message = refusal("chunks")
    assert "chunks" in message
    assert limit in message


def test_a_row_of_cells_that_is_too_large_is_refused():
    message = refusal(write("a.r8", "", 20 * MIB), "--raw-size", f"{20 * MIB}x1")
    assert "a.r8" in message
    assert "limit is 1 GiB" in message


def test_a_generated_world_that_is_too_large_does_not_start():
    assert "a billion" in owstream("generate", "terrain", "--cells", "40000x40000", "-o", "out.ows", status=2)


@pytest.mark.parametrize("case", READ)
def test_an_odd_file_costs_no_more_than_its_size(case):
    name, make = READ[case]
    owstream("pack", write(name, make()), "-o", "out.ows")
