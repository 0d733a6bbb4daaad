"""A million entities that all go to coarse cells, within the cap on memory."""

from array import array

from capped import owstream, raised_by

from owstream import Entity, PackWriter
from owstream._entity import c_entities
from owstream._ffi import ffi, lib
from owstream._values import c_key

CELLS = 2000
IN_A_CELL = 500


def write_towers():
    """Their bytes alone are more than the cap."""
    structs, _kept = c_entities([Entity((0, 0, 0), "tower", bytes(256), bounds_max=(15, 0, 0))] * IN_A_CELL, 0)
    words, step = memoryview(ffi.buffer(structs)), ffi.sizeof("ows_entity") // 8
    with PackWriter("world.ows", compression=1, threads=1) as pack:
        pack.add_entity_layer("things", (10, 10), by_bounds=True)
        for x in range(CELLS):
            words.cast("Q")[::step] = array("Q", range(1 + x * IN_A_CELL, 1 + (x + 1) * IN_A_CELL))
            words.cast("d")[ffi.offsetof("ows_entity", "position") // 8 :: step] = array("d", [10 * x] * IN_A_CELL)
            pack._handle.call_blocking(lib.ows_pack_add_entities, c_key((x, 0)), structs, IN_A_CELL)


def test_a_million_large_entities_are_packed_and_verified():
    assert raised_by(write_towers) == ""
    assert "is sound: 3,000 chunks" in owstream("verify", "world.ows")
