"""The game that tests/releases/1.0.0/write.c plays. Its files must be in the working folder."""

import struct

import pytest

from owstream import AbsentError, EventKind, Shape, World


def open_game(**options):
    world = World("world.ows", patches=["patch.ows"], **options)
    world.add_tile_layer("walls", (2, 2), (8, 8))
    world.add_entity_layer("drops", (16, 16))
    world.add_layer("wild", (256, 256))
    world.add_generator("wild", lambda *_: b"second growth", version=3, keep=True)
    return world


def check_game(world, **more_records):
    """Holds all that play changed against the world."""
    assert (world.verify(), world.info().seed) == ([], 42)
    events = world.add_observer((8, 8), 36, shape=Shape.BOX).wait()
    assert {event.kind for event in events}.isdisjoint(
        {EventKind.FAIL, EventKind.SAVE_DAMAGED, EventKind.SAVED_OVER_CHANGED}
    )
    records = {"motto": b"onward", "player": b"seasoned", **more_records}
    assert {name: world.read_record(name) for name in world.records()} == records

    samples = (3 * x * x + y * y + 7 * x * y for y in range(16, 33) for x in range(17))
    assert world.read(world.key(0, 1, layer="heights")) == struct.pack("<289H", *samples)
    assert (world.read((0, 1)), world.read_assets((0, 1))) == (b"saved", ("tree",))
    with pytest.raises(AbsentError):
        world.read((0, 2))
    assert len(world.outdated()) == 2
    wild = world.key(0, 0, layer="wild")
    assert (world.read(wild), [cell.generator_version for cell in world.saved_cells(wild, wild)]) == (
        b"first growth",
        [3],
    )

    ground, walls = world.tiles("ground"), world.tiles("walls")
    stacks = [ground[5, 6], ground[6, 6], walls[-1, 0], walls[0, 0]]
    assert [[tile.id for tile in stack] for stack in stacks] == [[], [6 * 37 + 6], [8], [9]]

    things = sorted(world.entities, key=lambda entity: entity.id)
    assert [entity.id for entity in things[:-1]] == [1, 2, 4]
    assert [(it.type, it.position[0]) for it in things] == [("oak", 1.1), ("oak", -20.3), ("stump", 4.1), ("oak", 9.1)]
    assert {(it.data, it.assets, it.bounds_max) for it in things} == {(b"rings", ("tree",), (0.25, 0.5, 3))}
