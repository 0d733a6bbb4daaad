"""Edits a pack as docs/pack-format.md describes it, and repairs its checksums."""

import ctypes
import ctypes.util
import struct
from pathlib import Path

import pytest


def checksum(data, seed=0):
    name = ctypes.util.find_library("xxhash") or pytest.skip("xxHash is not installed as a shared library")
    function = ctypes.CDLL(name).XXH3_64bits_withSeed
    function.argtypes, function.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64
    return function(bytes(data), len(data), seed % 2**64)


def sealed(data, seed=0):
    return bytearray(data) + struct.pack("<Q", checksum(data, seed))


class Forgery:
    """A place in the manifest is reached by a route: a table's field by its number, or a vector's item as [number]."""

    def __init__(self, path):
        data = Path(path).read_bytes()
        manifest_bytes, self.features, _, index_bytes, self.content_id = struct.unpack_from("<I4Q", data, 12)
        index_at = 64 + manifest_bytes
        self.manifest = bytearray(data[64:index_at])
        self.index = bytearray(data[index_at : index_at + index_bytes])
        self.records = data[index_at + index_bytes :]
        self.stated_manifest_bytes = None

    def follow(self, at):
        return at + struct.unpack_from("<I", self.manifest, at)[0]

    def find(self, *route):
        at = 0
        for step in route:
            at = self.follow(at)
            if isinstance(step, list):
                at += 4 + 4 * step[0]
                continue
            vtable = at - struct.unpack_from("<i", self.manifest, at)[0]
            (offset,) = struct.unpack_from("<H", self.manifest, vtable + 4 + 2 * step)
            assert offset != 0, "The pack leaves that field out."
            at += offset
        return at

    def set(self, route, form, value):
        struct.pack_into(form, self.manifest, self.find(*route), value)

    def set_within(self, route, offset, form, value):
        """In the bytes of a vector."""
        struct.pack_into(form, self.manifest, self.follow(self.find(*route)) + 4 + offset, value)

    def set_vector(self, route, count, content):
        self.manifest += bytes(-(len(self.manifest) + 4) % 8)
        self.set(route, "<I", len(self.manifest) - self.find(*route))
        self.manifest += struct.pack("<I", count) + content + b"\0"

    def repeat_table(self, route, count):
        """Offsets only lead forwards, so the items lead into a copy of the manifest that follows them."""
        table, copy = self.follow(self.find(*route, [0])), bytes(self.manifest)
        padded = (4 * count + 8) // 8 * 8
        offsets = struct.pack(f"<{count}I", *range(padded + table, padded + table - 4 * count, -4))
        self.set_vector(route, count, offsets.ljust(padded, b"\0") + copy)

    def save(self, path):
        """The index must be one page."""
        at = self.follow(self.find(8)) + 4
        end = at + struct.unpack_from("<I", self.manifest, at - 4)[0]
        self.manifest[at:end] = sealed(self.manifest[at : end - 8], self.content_id + len(self.index))
        rest = self.manifest + sealed(self.index[:-8], self.content_id) + self.records
        sizes = (self.stated_manifest_bytes or len(self.manifest), self.features, 64 + len(rest), len(self.index))
        header = b"\x89OWS\r\n\x1a\n" + struct.pack("<II5Q", 1, *sizes, self.content_id, checksum(self.manifest))
        Path(path).write_bytes(sealed(header) + rest)
