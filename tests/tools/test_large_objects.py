"""The commands on worlds with pools, layer states, and entities that stream by bounds."""

import pytest
from cli import as_json, cat, json_lines, owstream
from saved_games import binding


def thing(number, x, y, reach=0, distance=0):
    return binding.Entity((x, y, 0), id=number, bounds_max=(reach, 0, 0), distance=distance)


def places(*arguments):
    """The cell, level, distance and position of each entity."""
    rows = json_lines(owstream("dump", *arguments, "--layer", "things").stdout)
    return {row["id"]: (row["cell"][:2], row.get("lod"), row.get("distance"), row["position"][:2]) for row in rows}


@pytest.fixture(autouse=True)
def valley(in_scratch_folder):
    with binding.PackWriter("world.ows") as pack:
        pack.add_entity_layer("things", (10, 10), by_bounds=True)
        ruins = pack.add_layer("ruins", (10, 10, 0), state=binding.LayerState.OFF)
        pack.add_chunk(binding.Key(9, 9, layer=ruins), b"", costs={"video": 100, "audio": 1})
        pack.add_entities((-5, 0), [thing(1, -45, 5), thing(2, -44, 6, 30), thing(3, -43, 7, distance=5000)])


def test_info_names_layers_by_bounds_states_and_pools():
    info = as_json("info", "world.ows")
    layers = [(layer["by_bounds"], layer["state"], layer["lods"], layer["coarse_chunks"]) for layer in info["layers"]]
    assert (layers, info["pools"]) == ([(True, "on", 10, 2), (False, "off", 1, 0)], ["audio", "video"])
    text = owstream("info", "world.ows").stdout
    assert all(text.count(part) == 1 for part in ("by bounds", "starts     off", 'Pool "video"'))


def test_cat_reads_a_coarse_cell():
    assert cat("world.ows", (-2, 0), "--layer", "things", "--lod", 2) != b""


def test_verify_names_an_entity_in_two_cells():
    with binding.PackWriter("patch.ows") as pack:
        pack.add_entity_layer("things", (10, 10), by_bounds=True)
        pack.add_entities((3, 0), [thing(2, 35, 5)])
    owstream("verify", "world.ows")
    (line,) = owstream("verify", "world.ows", "--patch", "patch.ows", status=1).stdout.splitlines()
    assert all(part in line for part in ("Entity 2 ", "(3, 0, 0)", "patch.ows", "(-2, 0, 0)", "level 2", "world.ows"))


def test_dump_shows_the_level_and_the_distance_unless_they_are_zero():
    assert places("world.ows") == {
        1: ([-5, 0], None, None, [-45, 5]),
        2: ([-2, 0], 2, None, [-44, 6]),
        3: ([-1, 0], 9, 5000, [-43, 7]),
    }


def test_an_export_keeps_the_flag_the_state_and_the_distance():
    with binding.World("world.ows", save="game.save") as world:
        world.add_observer((-45, 5), 20).wait()
        world.entities.move([2, 3], [(85, 45, 0), (15, 15, 0)])
    assert as_json("save", "export", "game.save", "-o", "map.ows", "--world", "world.ows")["entities"] == 3
    played = places("world.ows", "--save", "game.save")
    assert (played[2], played[3]) == (([2, 1], 2, None, [85, 45]), ([0, 0], 9, 5000, [15, 15]))
    assert places("map.ows") == played
    layers = as_json("info", "map.ows")["layers"]
    assert [(layer["by_bounds"], layer["state"]) for layer in layers] == [(True, "on"), (False, "off")]
