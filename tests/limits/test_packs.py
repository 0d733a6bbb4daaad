"""Packs that pass a limit of docs/pack-format.md, with sound checksums."""

import struct

import pytest
from capped import GIB, MIB, owstream
from forgery import Forgery

from owstream import PackWriter

# Fields of manifest.fbs.
NAME, METADATA, SPACES, LAYERS, GRIDS, ASSETS, ROOT, PORTALS, RECORDS, METADATA_BYTES = 1, 2, 3, 4, 5, 6, 8, 9, 10, 11
POOLS = 12
# Where a page has the bases of its columns.
STORED_BYTES, RAW_BYTES, ASSET_COUNT = 61, 65, 69


@pytest.fixture
def pack():
    with PackWriter("sound.ows", metadata=bytes(100)) as writer:
        writer.add_entity_layer("ground", (8, 8), by_bounds=True)
        writer.add_space("cave")
        writer.add_asset("bark", b"bark")
        writer.add_asset("tree", b"tree", assets=["bark"])
        writer.add_chunk((0, 0), b"", costs={"video": 1})
        writer.add_portal((0, 0), (0, 0), to_space=1)
        writer.add_record("player", b"new")
    return Forgery("sound.ows")


def too_long(route, count, item_bytes=1):
    return lambda pack: pack.set_vector(route, count, b"a" * (count * item_bytes))


CASES = {
    "manifest": ("more than 1 GiB", lambda pack: setattr(pack, "stated_manifest_bytes", GIB + 1)),
    "name": ("1,024 bytes", too_long([NAME], 1025)),
    "metadata": ("16 MiB", too_long([METADATA], 16 * MIB + 1)),
    "metadata unpacked": ("16 MiB", lambda pack: pack.set([METADATA_BYTES], "<I", 2**32 - 1)),
    "layer's metadata": ("16 MiB", too_long([LAYERS, [0], 3], 16 * MIB + 1)),
    "record": ("16 MiB", too_long([RECORDS, [0], 1], 16 * MIB + 1)),
    "dictionary": ("1 MiB", too_long([LAYERS, [0], 4], MIB + 1)),
    "cell size": ("1e12", lambda pack: pack.set([LAYERS, [0], 1], "<d", 2e12)),
    "layers": ("255 layers", lambda pack: pack.repeat_table([LAYERS], 256)),
    "spaces": ("65,535 spaces", lambda pack: pack.set([SPACES, [1], 0], "<H", 65535)),
    "levels of detail": ("16 levels", lambda pack: pack.set_within([GRIDS], 35, "<B", 16)),
    "levels by bounds": ("10 levels", lambda pack: pack.set_within([GRIDS], 35, "<B", 10)),
    "pools": ("4 pools", lambda pack: pack.repeat_table([POOLS], 5)),
    "assets": ("1,048,576 assets", lambda pack: pack.set([ASSETS, [1], 0], "<I", MIB)),
    "asset's needs": ("65,535", too_long([ASSETS, [1], 2], 65536, 4)),
    "asset": ("1 GiB", lambda pack: pack.set([ASSETS, [1], 7], "<I", GIB + 1)),
    "portals": ("1,048,576 portals", too_long([PORTALS], MIB + 1, 64)),
    "records": ("1,048,576 records", lambda pack: pack.repeat_table([RECORDS], MIB + 1)),
    "root": ("8 KiB", too_long([ROOT], 8193)),
    "index block": ("8 KiB", lambda pack: pack.set_within([ROOT], 25, "<I", 8193)),
    "index levels": ("8 levels", lambda pack: pack.set_within([ROOT], 0, "<B", 9)),
    "chunk": ("1 GiB", lambda pack: struct.pack_into("<II", pack.index, STORED_BYTES, GIB + 9, GIB + 1)),
    "chunk unpacked": ("impossible", lambda pack: struct.pack_into("<I", pack.index, RAW_BYTES, GIB)),
    "chunk's needs": ("65,535 assets", lambda pack: struct.pack_into("<H", pack.index, ASSET_COUNT, 65535)),
}


def test_the_forgery_itself_is_sound(pack):
    pack.set_vector([NAME], 1024, b"a" * 1024)
    pack.save("forged.ows")
    assert "is sound" in owstream("verify", "forged.ows")


@pytest.mark.parametrize("case", CASES)
def test_a_pack_past_a_limit_is_refused(pack, case):
    limit, edit = CASES[case]
    edit(pack)
    pack.save("forged.ows")
    message = owstream("verify", "forged.ows", status=1)
    assert "forged.ows" in message
    assert limit in message
