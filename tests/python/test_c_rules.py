"""The rules at the top of owstream.h, for every function and struct that they cover."""

import math

import pytest
from c_api import read_api

import owstream
from owstream._errors import invoke
from owstream._ffi import ffi, lib, text
from owstream._values import new_struct

API = read_api()
WITH_STATUS = [function.name for function in API.functions if function.type.target.name == "ows_status"]
# Only the library fills these in.
GIVEN_OUT = {"ows_event", "ows_request", "ows_chunk_entry", "ows_space_info", "ows_observer_info"}
GIVEN_OUT |= {"ows_cell_entry", "ows_layer_stats", "ows_observer_entry", "ows_phase_times"}
GIVEN_OUT |= {"ows_saved_cell", "ows_save_damage", "ows_asset_info", "ows_world_info", "ows_pool_info"}
GIVEN_OUT |= {"ows_pack_info", "ows_pack_level"}


def test_every_failure_fills_the_error():
    assert len(WITH_STATUS) > 80
    for name in set(WITH_STATUS) - {"ows_world_close"}:
        function, error = getattr(lib, name), ffi.new("ows_error *")
        zeros = [ffi.cast(kind, 0) for kind in ffi.typeof(function).args[:-1]]
        assert function(*zeros, error) == error.status == lib.OWS_ERROR_ARGUMENT, name
        assert "must not be null" in text(error.message), name


def test_a_miss_fills_the_error():
    with owstream.World() as world:
        tiles = world.add_tile_layer("ground", (1, 1))
        world.add_entity_layer("things", (1, 1))
        with pytest.raises(owstream.AbsentError, match="No active entity"):
            world._connection.call(lib.ows_entity_find, 1, ffi.new("ows_entity *"))
        with pytest.raises(owstream.NotLoadedError, match="not resident"):
            world._connection.call(lib.ows_tile_get, 0, tiles, 0, 0, 0, ffi.NULL, 0, ffi.new("uint32_t *"))


@pytest.mark.parametrize("timeout_s", [-1, math.nan])
def test_a_time_out_is_not_negative(timeout_s):
    with owstream.World() as world, pytest.raises(owstream.ArgumentError, match="INFINITY"):
        world._connection.call(lib.ows_world_flush, timeout_s, ffi.NULL)


def test_a_reserved_field_that_is_not_zero_is_refused(tmp_path):
    with owstream.World() as world, owstream.PackWriter(tmp_path / "w.ows") as pack:
        layer = world.add_tile_layer("ground", (1, 1))
        observer = world.add_observer((0, 0), 1).handle
        call, add, out = world._connection.call, pack._handle.call, ffi.new("uint64_t *")
        error = ffi.new("ows_error *")

        def opening(**part):
            desc = new_struct("ows_world_desc", **part)
            invoke(lib.ows_world_open, error, desc, ffi.new("ows_world **"))

        def generating(inputs):
            generate = ffi.cast("ows_generate_fn", 1)
            desc = new_struct("ows_generator_desc", generate=generate, inputs=inputs, input_count=1)
            call(lib.ows_generator_add, desc)

        def editing(tile):
            call(lib.ows_tile_set, 0, layer, ffi.new("ows_tile_edit *", {"tile": tile[0]}), 1)

        def observing(layers):
            call(lib.ows_observer_add, new_struct("ows_observer_desc", layers=layers, layer_count=1), out)

        def shaping(shapes):
            call(lib.ows_observer_add, new_struct("ows_observer_desc", shapes=shapes, shape_count=1), out)

        uses = {
            "ows_save_task": lambda it: invoke(lib.ows_save_run, error, it, ffi.NULL),
            "ows_entity_write": lambda it: call(lib.ows_entity_apply, it, 1),
            "ows_allocator": lambda it: opening(allocator=it),
            "ows_file_reader": lambda it: opening(file_reader=it),
            "ows_portal": lambda it: call(lib.ows_portal_add, it, out),
            "ows_layer_desc": lambda it: call(lib.ows_layer_add, it, ffi.NULL),
            "ows_entity_layer_desc": lambda it: call(lib.ows_entity_layer_add, it, ffi.NULL),
            "ows_layer_radius": observing,
            "ows_window_shape": shaping,
            "ows_waypoint": lambda it: call(lib.ows_observer_set_route, observer, it, 1),
            "ows_write": lambda it: call(lib.ows_world_write, it, 1),
            "ows_entity": lambda it: call(lib.ows_entity_spawn, it, 1, out),
            "ows_tile": editing,
            "ows_tile_edit": lambda it: call(lib.ows_tile_set, 0, layer, it, 1),
            "ows_tile_box": lambda it: call(lib.ows_tile_fill, it, ffi.NULL, ffi.NULL),
            "ows_tile_layer_desc": lambda it: call(lib.ows_tile_layer_add, it, ffi.NULL),
            "ows_generator_input": generating,
            "ows_region_setup_desc": lambda it: call(lib.ows_region_setup, it),
            "ows_run_desc": lambda it: call(lib.ows_region_run, it, 0, ffi.NULL),
            "ows_pack_layer_desc": lambda it: add(lib.ows_pack_add_layer, it, ffi.NULL),
            "ows_pack_chunk_desc": lambda it: add(lib.ows_pack_add_chunk, it),
            "ows_pack_asset_desc": lambda it: add(lib.ows_pack_add_asset, it),
            "ows_pack_tiles_desc": lambda it: add(lib.ows_pack_add_tiles, it),
        }
        structs = [it for it in API.structs if any(field.name == "reserved" for field in it.fields)]
        assert {it.name for it in structs} - GIVEN_OUT == set(uses)

        for struct in (it for it in structs if it.name in uses):
            given = new_struct(struct.name) if struct.is_growable else ffi.new(f"{struct.name} *")
            if isinstance(given.reserved, int):
                given.reserved = 1
            else:
                given.reserved[len(given.reserved) - 1] = 1
            with pytest.raises(owstream.ArgumentError, match="reserved"):
                uses[struct.name](given)
        pack.discard()
