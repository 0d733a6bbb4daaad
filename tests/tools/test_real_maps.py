"""Real maps, worlds and projects give the counts and sums that were taken from their files."""

import re
from pathlib import Path

import pytest
from cli import as_json, owstream, real_files
from maps import imported, metadata, write
from project import REAL_DATA

MANA_WORLD = REAL_DATA / "tiled" / "manaworld" / "maps" / "1.world"


def total(rows, field):
    return sum(row[field] for row in rows)


def check(found, facts):
    assert found == {name: facts[name] for name in found}


@pytest.mark.parametrize(("path", "facts"), real_files("tiled_map"))
def test_a_tiled_map(path, facts):
    world = imported(path)
    _, layers = metadata()
    found = {
        "tiles": len(world.tiles),
        "gid_sum": total(world.tiles, "id"),
        "x_sum": total(world.tiles, "x"),
        "y_sum": total(world.tiles, "y"),
        "flipped": sum(tile["flips"] != 0 for tile in world.tiles),
        "objects": len({entity["id"] for entity in world.entities}),
        "tile_layers": sum(layer["kind"] == "tiles" for layer in layers.values()),
        "orientation": metadata()[0]["maps"][0]["orientation"],
    }
    check(found, facts)


@pytest.mark.parametrize(("path", "facts"), real_files("tiled_world"))
def test_a_tiled_world(path, facts):
    world = imported(path)
    maps = metadata()[0]["maps"]
    found = {
        "maps": len(maps) + world.warnings.count("and is left out"),
        "origin_x_sum": sum(each["position"][0] for each in maps),
        "origin_y_sum": sum(each["position"][1] for each in maps),
        "tiles": len(world.tiles),
        "objects": len({entity["id"] for entity in world.entities}),
    }
    check(found, facts)


@pytest.mark.parametrize(("path", "facts"), real_files("ldtk"))
def test_an_ldtk_project(path, facts):
    world = imported(path)
    about, _ = metadata()
    found = {
        "worlds": len(about["worlds"]),
        "layout": "+".join(each["worldLayout"] for each in about["worlds"]),
        "levels": len(about["maps"]),
        "tiles": len(world.tiles),
        "tile_id_sum": total(world.tiles, "id"),
        "flipped": sum(tile["flips"] != 0 for tile in world.tiles),
        "intgrid_cells": len(world.values),
        "entities": len({entity["id"] for entity in world.entities}),
    }
    check(found, facts)


@pytest.mark.real
@pytest.mark.skipif(not MANA_WORLD.exists(), reason=f"{MANA_WORLD} is absent")
def test_the_mana_world_streams_through_a_window_of_50_by_50_tiles_and_keeps_an_edit():
    binding = pytest.importorskip("owstream")
    owstream("pack", MANA_WORLD, "-o", "mana.ows")
    planes = [
        re.findall(r'<layer .*width="(\d+)" height="(\d+)"', f.read_text()) for f in MANA_WORLD.parent.glob("*.tmx")
    ]
    plane_bytes = sum(2 * int(width) * int(height) for layers in planes for width, height in layers)
    assert Path("mana.ows").stat().st_size <= plane_bytes / 10
    # A generated path from its east to its west, in pixels, at about 25 tiles a second.
    stops = [(2240, 5000), (2240, 2240), (-5000, 3000), (-8800, 3000), (-11800, 3000), (-15400, 3000), (-15400, 6000)]
    write("walk.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in stops))
    window = ("--shape", "box", "--radius", 25 * 32, "--budget", "1MiB")
    played = as_json("replay", "mana.ows", "walk.csv", "--pace", 800, *window, "--max-late", 0)
    assert played["late_frames"] == 0 < played["evictions"] < played["loads"]

    def visit(change):
        with binding.World("mana.ows", save="mana.save") as world:
            world.add_observer((-155 * 32, 100 * 32), 25 * 32, shape=binding.Shape.BOX).wait()
            ground = world.tiles("Ground1")
            if change:
                ground[-155, 100] = binding.Tile(4242, flips=binding.Flip.X)
            return ground.copy((-180, 75), (50, 50)), ground[-155, 100]

    before, _ = visit(change=False)
    visit(change=True)
    after, stack = visit(change=False)
    assert before.min() > 0
    assert stack == [binding.Tile(4242, flips=binding.Flip.X)]
    assert [tuple(at) for at in zip(*(before != after).nonzero(), strict=True)] == [(25, 25)]
