"""Writes small maps as Tiled saves them, and reads imported worlds back."""

import base64
import gzip
import json
import struct
import zlib
from pathlib import Path
from types import SimpleNamespace

import pytest
from cli import json_lines, owstream

FLIP_X, FLIP_Y, FLIP_DIAGONAL, HEX_120 = 1 << 31, 1 << 30, 1 << 29, 1 << 28
SHEET = '<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16" tilecount="64" columns="8"/>'


def write(name, content):
    """Text, bytes, or anything else as JSON."""
    if not isinstance(content, (str, bytes)):
        content = json.dumps(content, indent=1)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def attributes(values):
    return " ".join(f'{key}="{value}"' for key, value in values.items())


def tmx(*parts, **own):
    own = {"orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16} | own
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', f"<map {attributes(own)}>", *parts, "</map>\n"])


def csv_layer(name, rows, **own):
    own = {"name": name, "width": len(rows[0]), "height": len(rows)} | own
    text = ",\n".join(",".join(map(str, row)) for row in rows)
    return f'<layer {attributes(own)}><data encoding="csv">\n{text}\n</data></layer>'


def zstd_stored(data):
    """A zstd frame of one raw block."""
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + struct.pack("<I", len(data) << 3 | 1)[:3] + data


def packed_gids(gids, compression):
    compress = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd_stored}[compression]
    return base64.b64encode(compress(struct.pack(f"<{len(gids)}I", *gids))).decode()


def imported(source, *options):
    """Packs it as out.ows, and gives its warnings and the rows of its dump."""
    warnings = owstream("pack", source, "-o", "out.ows", *options).stderr
    rows = {"tile": [], "intgrid": [], "entity": [], "asset": []}
    for row in json_lines(owstream("dump", "out.ows").stdout):
        rows[row["type"]].append(row)
    return SimpleNamespace(
        warnings=warnings, tiles=rows["tile"], values=rows["intgrid"], entities=rows["entity"], assets=rows["asset"]
    )


def fields(rows, *names):
    return sorted(tuple(row[name] for name in names) for row in rows)


def metadata(path="out.ows"):
    """The world's, and each layer's by name in the pack's order."""
    with pytest.importorskip("owstream").World(path) as world:
        return json.loads(world.info().metadata), {each.name: json.loads(each.metadata) for each in world.layers()}
