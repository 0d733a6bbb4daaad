"""Edits a save of format 2 as docs/save-format.md describes it, and repairs its checksums."""

import sqlite3
import struct
from contextlib import closing

from forgery import checksum

MOST_UNCOMPRESSED_BYTES = 256


def fields(*values):
    """A number takes seven bits a byte. Bytes follow their length."""
    packed = b""
    for value in values:
        number = value if isinstance(value, int) else len(value)
        while number >= 128:
            packed += bytes([number & 127 | 128])
            number >>= 7
        packed += bytes([number]) + (b"" if isinstance(value, int) else value)
    return packed


def take_number(data):
    """Returns the first number, and what follows it."""
    length = next(at for at, byte in enumerate(data, 1) if byte < 128)
    return sum((byte & 127) << 7 * at for at, byte in enumerate(data[:length])), data[length:]


def take_bytes(data):
    length, rest = take_number(data)
    return rest[:length], rest[length:]


def numbers_in(data):
    numbers = []
    while data:
        number, data = take_number(data)
        numbers.append(number)
    return numbers


def record_of(data, seed_key):
    return struct.pack("<Q", checksum(data, checksum(seed_key))) + data


def forge_entry(path, kind, change):
    """Gives `change` the key and the value of the first entry of this kind, and stores the two that it returns."""
    with closing(sqlite3.connect(path)) as database, database:
        old_key, row = database.execute("SELECT * FROM index_a WHERE key >= ? ORDER BY key", [kind]).fetchone()
        frame, row = take_number(row)
        size, record = take_number(row)
        assert old_key.startswith(kind) and size <= MOST_UNCOMPRESSED_BYTES
        key, value = change(old_key, record[8:])
        seed_key = struct.pack("<QIHBB", checksum(key, frame), len(value), 0, 255, 255)
        row = fields(frame, len(value)) + record_of(value, seed_key)
        for table in ("index_a", "index_b"):
            database.execute(f"UPDATE {table} SET key = ?, value = ? WHERE key = ?", [key, row, old_key])


def with_number(place, number, *, after_name=False):
    """A change to one number of an entry."""

    def change(key, value):
        name, rest = take_bytes(value) if after_name else (None, value)
        numbers = numbers_in(rest)
        numbers[place] = number
        return key, (fields(name) if after_name else b"") + fields(*numbers)

    return change
