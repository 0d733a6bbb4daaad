"""`owstream save export`."""

import os
import random
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest
from cli import as_json, cat, command, json_lines, owstream
from saved_games import Game, binding, dumped

LOW_BITS = 2**62 - 1


def export(*options):
    return as_json("save", "export", "game.save", "-o", "map.ows", *options)


def with_pack_ids(state):
    return replace(state, entities={number & LOW_BITS: entity for number, entity in state.entities.items()})


@pytest.mark.parametrize("options", [[], ["--slice", "2", "--compression", "0"]])
def test_a_map_is_the_save_over_its_world(options):
    game = Game()
    game.play()
    state = game.play()
    result = export("--world", "world.ows", *options)
    assert (result["name"], result["entities"], result["records"]) == ("isle-export", len(state.entities), 1)
    assert dumped("map.ows") == with_pack_ids(state)
    cell = max(state.chunks, key=state.chunks.get)
    assert cat("map.ows", cell, "--layer", "ground") == cat(
        "world.ows", cell, "--layer", "ground", "--save", "game.save"
    )
    owstream("verify", "map.ows")


def test_without_a_pack_it_is_what_play_changed():
    game = Game()
    state = game.play()
    state.chunks = dict(state.chunks.items() - game.packed.chunks.items())
    state.entities = dict(state.entities.items() - game.packed.entities.items())
    process = owstream("save", "export", "game.save", "-o", "again.ows", "--name", "shared")
    assert (process.stdout.startswith("Wrote again.ows"), process.stderr) == (True, "")
    assert export("--name", "shared")["name"] == "shared"
    assert dumped("map.ows") == with_pack_ids(state)
    assert Path("map.ows").read_bytes() == Path("again.ows").read_bytes()


def test_tiles_levels_and_spaces_are_carried():
    with binding.World(save="game.save") as world:
        world.add_tile_layer("walls", (16, 16), (4, 8))
        land, cave = world.add_layer("land", (8, 0, 8), lod_count=3), world.add_space("cave")
        for lod in range(3):
            world.write(binding.Key(-1, 0, 2, land, cave, lod), bytes(lod))
        world.add_observer((0, 0), 100).wait()
        world.tiles("walls").set({(2, -3): [11, binding.Tile(12, flags=5)], (-1, 0): 7})
    result = export()
    assert (result["chunks"], result["coarse_chunks"]) == (3, 2)
    assert owstream("dump", "map.ows").stdout == owstream("dump", "--save", "game.save").stdout
    layers = {layer["name"]: layer for layer in as_json("info", "map.ows")["layers"]}
    assert (layers["walls"]["chunk_tiles"], layers["land"]["lods"]) == ([4, 8, 1], 3)


@pytest.fixture
def furnished():
    with binding.PackWriter("world.ows", metadata=b"rules") as pack:
        pack.add_layer("ground", (10, 10), format="mesh", metadata=b"v2")
        pack.add_entity_layer("things", (10, 10))
        pack.add_portal((1, 1), (2, 2), to_space=pack.add_space("cave"))
        for name in ("bark", "moss", "fur", "unused"):
            pack.add_asset(name, name.encode())
        pack.add_asset("oak", b"mesh", assets=["bark"])
        pack.add_asset("font", b"abc", resident=True)
        pack.add_chunk((0, 0), b"wood", assets=["oak"])
        pack.add_record("start", b"here")
    with binding.World("world.ows", save="game.save") as world:
        world.write((1, 0), b"bog", assets=["moss"])
        world.entities.spawn("things", [binding.Entity((1, 1, 0), "fox", assets=["fur"], bounds_max=(1, 2, 3))])


@pytest.mark.usefixtures("furnished")
def test_a_world_brings_its_assets_portals_and_metadata():
    assert export("--world", "world.ows")["missing_assets"] == []
    rows = json_lines(owstream("dump", "world.ows", "--save", "game.save").stdout)
    expected = [row | {"id": row["id"] & LOW_BITS} if "id" in row else row for row in rows]
    assert json_lines(owstream("dump", "map.ows").stdout) == expected
    assert as_json("info", "map.ows")["portals"] == as_json("info", "world.ows")["portals"]
    with binding.World("map.ows") as world:
        assert (world.info().metadata, world.layer("ground").metadata) == (b"rules", b"v2")


@pytest.mark.usefixtures("furnished")
def test_the_map_loads_the_assets_that_the_world_did():
    export("--world", "world.ows")
    with binding.World("map.ows") as world:
        events = world.add_observer((10, 5), 20).wait()
    loaded = {event.name for event in events if event.kind.name == "ASSET_LOAD"}
    assert loaded == {"font", "oak", "bark", "moss", "fur"}


@pytest.mark.usefixtures("furnished")
def test_assets_that_cannot_be_carried_are_named():
    warning = owstream("save", "export", "game.save", "-o", "map.ows").stderr
    assert all(word in warning for word in ("warning", '"fur"', '"moss"', "--world"))
    assert export()["missing_assets"] == ["fur", "moss"]
    assert [row["assets"] for row in json_lines(owstream("dump", "map.ows", "--layer", "things").stdout)] == [[]]


def test_an_id_that_is_taken_gives_way_to_the_authored_one():
    game = Game()
    with game.playing():
        first, second = game.spawn((1, 1, 0), b"first"), game.spawn((2, 2, 0), b"second")
    with binding.PackWriter("patch.ows", name="isle") as pack:
        pack.add_entity_layer("things", (10, 10))
        pack.add_entities((9, 9), [binding.Entity((95, 95, 0), data=b"authored", id=first & LOW_BITS)])
    assert export("--world", "world.ows", "--patch", "patch.ows")["renumbered_entities"] == 1
    ids = {data: number for number, (_, data) in dumped("map.ows").entities.items()}
    assert (ids[b"authored"], ids[b"second"]) == (first & LOW_BITS, second & LOW_BITS)
    with game.playing():
        game.spawn((0, 0, 0))
    export("--world", "world.ows", "--patch", "patch.ows")
    assert dumped("map.ows").entities[ids[b"first"]] == ((1, 1, 0), b"first")


@pytest.mark.parametrize("options", [[], ["--world", "world.ows"]])
def test_entities_off_the_map_are_kept(options):
    game = Game()
    with game.playing():
        for number, position in {1: (-500, 3, 0), 2: (-501, 4, 0), 3: (-500.5, 5, 0), 4: (1e14, 7, 8)}.items():
            game.move(number, position)
    result = export(*options)
    assert (result["off_map_entities"], result["fetched_entities"]) == (3, 1)
    entities = dumped("map.ows").entities
    assert [entities[number] for number in (1, 2, 3)] == [game.state.entities[number] for number in (1, 2, 3)]
    assert max(map(abs, entities[4][0])) < 30


def test_a_record_too_large_for_a_pack_is_named():
    with binding.World(save="game.save") as world:
        world.write_record("film", bytes(2**24 + 1))
        world.write_record("player", b"new")
    assert export()["dropped_records"] == ["film"]
    assert dumped("map.ows").records == {"player": b"new"}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits")
def test_a_large_save_is_spooled_compressed():
    import resource

    def content(x):
        noise = random.Random(x)
        return noise.randbytes(300) if x % 10 == 0 else noise.randbytes(64) * 4096

    with binding.World(save="game.save") as world:
        world.add_layer("ground", (1, 1))
        for x in range(1000):
            world.write((x, 0), content(x))
            if x % 50 == 0:
                world.flush()
    arguments = ["save", "export", "game.save", "-o", "map.ows"]
    owstream(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (80 * 2**20,) * 2))
    with binding.World("map.ows") as world:
        assert all(world.read((x, 0)) == content(x) for x in range(1000))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")
def test_a_slow_export_shows_progress_and_can_be_stopped():
    # At level 22, this one chunk takes a second or so, however many cores there are.
    with binding.World(save="game.save") as world:
        world.add_layer("ground", (1, 1))
        world.write((0, 0), bytes(random.Random(1).choices(b"abcd", k=3 * 2**19)))
    arguments = command("save", "export", "game.save", "-o", "map.ows", "--compression", 22)
    Path("map.ows").write_bytes(b"old")
    with subprocess.Popen(arguments) as process:
        time.sleep(0.1)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert sorted(path.name for path in Path().iterdir()) == ["game.save", "map.ows"]
    assert Path("map.ows").read_bytes() == b"old"

    terminal, its_other_end = os.openpty()
    with subprocess.Popen(arguments, stderr=its_other_end) as process:
        os.close(its_other_end)
        assert process.wait() == 0
        shown = os.read(terminal, 4096)
    os.close(terminal)
    assert b"Compressing [" in shown
