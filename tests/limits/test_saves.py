"""Saves that pass a limit of docs/save-format.md, with sound checksums."""

import shutil
import sqlite3
import struct
from contextlib import closing

import pytest
from capped import MIB, owstream
from forgery import checksum
from project import ROOT
from save_forgery import fields, forge_entry, record_of, take_bytes, with_number

from owstream import Entity, PackWriter, World

CHUNKS = "UPDATE chunks SET checksum = E(key, size, asset_count, base_stack, base_content)"
WORLD = "UPDATE world SET checksum = E(name, next_row_id, layers, spaces, chunks, cell_rows, records)"

FORMAT_1_CASES = {
    "chunk": ("256 MiB", f"UPDATE chunks SET size = {256 * MIB + 1}; {CHUNKS}"),
    "chunk's needs": ("65,535 assets", f"UPDATE chunks SET asset_count = 65536; {CHUNKS}"),
    "entity": ("256 MiB", f"UPDATE cell_rows SET size = {256 * MIB + 1}, checksum = E(cell, id, {256 * MIB + 1})"),
    "layers": ("255 layers", f"UPDATE world SET layers = 256; {WORLD}"),
    "spaces": ("65,535 spaces", f"UPDATE world SET spaces = 65536; {WORLD}"),
    "count that lies": ("of its 1099511627776", f"UPDATE world SET chunks = {2**40}; {WORLD}"),
    "layer's name": ("1024 bytes", "UPDATE layers SET name = hex(zeroblob(513))"),
    "space's name": ("1024 bytes", "UPDATE spaces SET name = hex(zeroblob(513))"),
    "record's name": ("2048 bytes", "UPDATE records SET name = hex(zeroblob(1025)) WHERE name = 'player'"),
}
LONG_NAME = b"n" * 1025


def with_long_name(key, value):
    return key, fields(LONG_NAME) + take_bytes(value)[1]


# The limit, the kind of entry, and the change to it.
FORMAT_2_CASES = {
    "chunk": ("256 MiB", b"b", with_number(6, 256 * MIB + 1)),
    "chunk's needs": ("65,535 assets", b"b", with_number(7, 65536)),
    "entity": ("256 MiB", b"e", with_number(2, 256 * MIB + 1)),
    "record": ("256 MiB", b"r", lambda key, _: (key, fields(1, 256 * MIB + 1))),
    "layers": ("255 layers", b"h", with_number(5, 256, after_name=True)),
    "spaces": ("65,535 spaces", b"h", with_number(6, 65536, after_name=True)),
    "count that lies": ("1 of its 1099511627776", b"h", with_number(7, 2**40, after_name=True)),
    "world's name": ("1024 bytes", b"h", with_long_name),
    "layer's name": ("1024 bytes", b"l", with_long_name),
    "space's name": ("1024 bytes", b"s", lambda key, _: (key, LONG_NAME)),
    "record's name": ("2048 bytes", b"r", lambda _, value: (b"r" + b"n" * 2049, value)),
}


def entry_checksum(name, *numbers):
    seed = checksum(name.encode() if isinstance(name, str) else name)
    return (checksum(struct.pack(f"<{len(numbers)}q", *numbers), seed) + 2**63) % 2**64 - 2**63


def assert_refused(limit):
    message = owstream("verify", "world.ows", "--save", "game.save", status=1)
    assert "game.save" in message
    assert limit in message


@pytest.mark.parametrize("case", FORMAT_1_CASES)
def test_a_save_of_format_1_past_a_limit_is_refused(case):
    limit, sql = FORMAT_1_CASES[case]
    for name in ("world.ows", "game.save"):
        shutil.copy(ROOT / "tests" / "releases" / "1.0.0" / "files" / name, name)
    with closing(sqlite3.connect("game.save")) as database:
        database.create_function("E", -1, entry_checksum)
        database.executescript(sql)
    assert_refused(limit)


def write_save():
    with PackWriter("world.ows") as pack:
        pack.add_layer("ground", (8, 8))
        pack.add_entity_layer("things", (8, 8))
    with World("world.ows", save="game.save", workers=0) as world:
        world.write((0, 0), b"sand")
        world.write_record("player", b"new")
        world.entities.spawn("things", [Entity((0, 0, 0))])


@pytest.mark.parametrize("case", FORMAT_2_CASES)
def test_a_save_of_format_2_past_a_limit_is_refused(case):
    limit, kind, change = FORMAT_2_CASES[case]
    write_save()
    forge_entry("game.save", kind, change)
    assert_refused(limit)


def test_a_forgery_within_the_limits_is_accepted():
    write_save()
    forge_entry("game.save", b"r", lambda key, _: (key, fields(0, b"forged")))
    with World("world.ows", save="game.save") as world:
        assert (world.verify(), world.read_record("player")) == ([], b"forged")


def test_verify_decodes_saved_tiles():
    with PackWriter("world.ows") as pack:
        pack.add_tile_layer("ground", (1, 1), (2, 2))
        pack.add_tiles("ground", [[1, 2], [3, 4]])
    with World("world.ows", save="game.save") as world:
        world.add_observer((1, 1), 0).wait()
        world.tiles("ground")[0, 0] = 9
    with closing(sqlite3.connect("game.save")) as database, database:
        ((record,),) = database.execute("SELECT value FROM parts")
        database.execute("UPDATE parts SET value = ?", [record_of(b"\3" + record[9:], bytes(16))])
    message = owstream("verify", "world.ows", "--save", "game.save", status=1)
    assert '"game.save": chunk (0, 0, 0) of layer "ground" is corrupt: it does not hold tiles' in message
