"""Sets fields of pack.h's structs on a PackWriter, as a C program does."""

from owstream._entity import c_entities
from owstream._ffi import ffi, lib
from owstream._values import c_key, c_string, new_struct


def add_layer(pack, name, cell_size, format="", **fields):
    c_name, c_format = c_string(name), c_string(format)
    desc = new_struct("ows_pack_layer_desc", name=c_name, cell_size=cell_size, format=c_format, **fields)
    return pack._handle.call_for_number(lib.ows_pack_add_layer, desc)


def add_layer_by_bounds(pack, name, cell_size):
    return add_layer(pack, name, cell_size, "owstream.entities", flags=lib.OWS_LAYER_BY_BOUNDS)


def add_entities(pack, cell, entities, distances):
    """`distances` is by id."""
    structs, _kept = c_entities(entities, 0)
    for struct in structs:
        struct.distance = distances.get(struct.id, 0)
    pack._handle.call_blocking(lib.ows_pack_add_entities, c_key(cell), structs, len(structs))


def add_costly_chunk(pack, key, costs):
    """`costs` is by the pool's name."""
    names = [c_string(name) for name in costs]
    array = ffi.new("ows_pool_cost[]", list(zip(names, costs.values(), strict=True)))
    pack._add(
        lib.ows_pack_add_chunk, "ows_pack_chunk_desc", b"", (), key=c_key(key)[0], costs=array, cost_count=len(array)
    )
