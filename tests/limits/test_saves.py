"""Saves that pass a limit of docs/save-format.md, with sound checksums."""

import sqlite3
import struct
from contextlib import closing

import pytest
from capped import MIB, owstream
from forgery import checksum

from owstream import Entity, PackWriter, World

CHUNKS = "UPDATE chunks SET checksum = E(key, size, asset_count, base_stack, base_content)"
WORLD = "UPDATE world SET checksum = E(name, next_row_id, layers, spaces, chunks, cell_rows, records)"

CASES = {
    "chunk": ("256 MiB", f"UPDATE chunks SET size = {256 * MIB + 1}; {CHUNKS}"),
    "chunk's needs": ("65,535 assets", f"UPDATE chunks SET asset_count = 65536; {CHUNKS}"),
    "entity": ("256 MiB", f"UPDATE cell_rows SET size = {256 * MIB + 1}, checksum = E(cell, id, {256 * MIB + 1})"),
    "layers": ("255 layers", f"UPDATE world SET layers = 256; {WORLD}"),
    "spaces": ("65,535 spaces", f"UPDATE world SET spaces = 65536; {WORLD}"),
    "count that lies": ("1 of its 1099511627776", f"UPDATE world SET chunks = {2**40}; {WORLD}"),
    "layer's name": ("1024 bytes", "UPDATE layers SET name = hex(zeroblob(513))"),
    "space's name": ("1024 bytes", "UPDATE spaces SET name = hex(zeroblob(513))"),
    "record's name": ("2048 bytes", "UPDATE records SET name = hex(zeroblob(1025)) WHERE name = 'player'"),
}


def entry_checksum(name, *numbers):
    seed = checksum(name.encode() if isinstance(name, str) else name)
    return (checksum(struct.pack(f"<{len(numbers)}q", *numbers), seed) + 2**63) % 2**64 - 2**63


@pytest.mark.parametrize("case", CASES)
def test_a_save_past_a_limit_is_refused(case):
    limit, sql = CASES[case]
    with PackWriter("world.ows") as pack:
        pack.add_layer("ground", (8, 8))
        pack.add_entity_layer("things", (8, 8))
    with World("world.ows", save="game.save", workers=0) as world:
        world.write((0, 0), b"sand")
        world.write_record("player", b"new")
        world.entities.spawn("things", [Entity((0, 0, 0))])
    with closing(sqlite3.connect("game.save")) as database:
        database.create_function("E", -1, entry_checksum)
        database.executescript(sql)
    message = owstream("verify", "world.ows", "--save", "game.save", status=1)
    assert "game.save" in message
    assert limit in message


def test_verify_decodes_saved_tiles():
    with PackWriter("world.ows") as pack:
        pack.add_tile_layer("ground", (1, 1), (2, 2))
        pack.add_tiles("ground", [[1, 2], [3, 4]])
    with World("world.ows", save="game.save") as world:
        world.add_observer((1, 1), 0).wait()
        world.tiles("ground")[0, 0] = 9
    with closing(sqlite3.connect("game.save")) as database, database:
        ((record,),) = database.execute("SELECT record FROM chunk_bytes")
        other_grid = b"\3" + record[9:]
        forged = struct.pack("<Q", checksum(other_grid, checksum(bytes(16)))) + other_grid
        database.execute("UPDATE chunk_bytes SET record = ?", [forged])
    message = owstream("verify", "world.ows", "--save", "game.save", status=1)
    assert '"game.save": chunk (0, 0, 0) of layer "ground" is corrupt: it does not hold tiles' in message
