"""Single flipped bits in a closed save, against a model. OWSTREAM_FLIPS sets their number; `-s` shows the figures."""

import math
import os
import random
import shutil
from collections import Counter
from dataclasses import replace

from saved import THINGS, flip_bit
from worlds import CELL, square

from owstream import (
    AbsentError,
    CorruptError,
    Entity,
    EventKind,
    Key,
    PackWriter,
    SimulatedClock,
    UnsupportedError,
    World,
    saves,
)

FLIPS = int(os.environ.get("OWSTREAM_FLIPS", "75"))
CHUNKS = square(22)
CELLS = [key._replace(layer=THINGS) for key in square(8)]
RECORDS = [f"player {number}" for number in range(100)]
TOLD = "an error"


def somewhere_in(cell, rng):
    return (CELL * (cell.x + rng.random()), CELL * (cell.y + rng.random()), 0)


def write_pack(path, rng):
    """Whatever the save loses shows the pack's in its place. Returns the authored entities."""
    authored = []
    with PackWriter(path) as pack:
        pack.add_layer("ground", (CELL, CELL))
        for key in CHUNKS:
            pack.add_chunk(key, b"untouched")
        pack.add_entity_layer("things", (CELL, CELL))
        for cell in CELLS:
            ids = range(len(authored) + 1, len(authored) + 5)
            authored += [Entity(somewhere_in(cell, rng), "tree", rng.randbytes(8), id=id) for id in ids]
            pack.add_entities(cell, authored[-4:])
    return authored


def play(world, authored, rng):
    """Returns the model: what each chunk, entity and record must read as, with None for one that is gone."""
    model = {}
    for key in CHUNKS:
        # The longer ones are compressed.
        model[key] = None if rng.random() < 0.05 else rng.randbytes(rng.randrange(1, 100)) * rng.choice([1, 1, 1, 9])
        world.delete(key) if model[key] is None else world.write(key, model[key])
    world.flush()
    for name in RECORDS:
        model[name] = rng.randbytes(rng.randrange(200))
        world.write_record(name, model[name])

    world.add_observer((0, 0), 12 * CELL).wait()
    rng.shuffle(authored)
    destroyed = [entity.id for entity in authored[:300]]
    moved = [replace(entity, position=somewhere_in(rng.choice(CELLS), rng)) for entity in authored[300:]]
    spawned = [Entity(somewhere_in(rng.choice(CELLS), rng), "cow", rng.randbytes(30)) for _ in range(1000)]
    world.entities.destroy(destroyed)
    world.entities.move([entity.id for entity in moved], [entity.position for entity in moved])
    ids = [entity.id for entity in moved] + world.entities.spawn("things", spawned)
    model |= {id: [(it.position, it.type, it.data)] for id, it in zip(ids, moved + spawned, strict=True)}
    return model | dict.fromkeys(destroyed)


def attempt(read, name):
    try:
        return read(name)
    except AbsentError:
        return None
    except CorruptError:
        return TOLD


def read_records(world):
    return {name: attempt(world.read_record, name) for name in {*RECORDS, *world.records()}}


def stream_all(world, model):
    """As read_all, but as a game does. An entity is also TOLD if an event names it."""
    found = dict.fromkeys(CHUNKS) | read_records(world)
    failed = set()
    world.add_observer((0, 0), 32 * CELL)
    for event in world.update():
        if event.kind == EventKind.SAVE_DAMAGED and event.handle:
            found[event.handle] = TOLD
        elif event.kind == EventKind.FAIL and event.key.layer == THINGS:
            failed.add(event.key[:2])
        elif event.kind in (EventKind.LOAD, EventKind.FAIL) and event.key.layer != THINGS:
            found[event.key] = TOLD if event.error else event.data
        note_entities(found, event.entities)
    return with_missing(found, model, failed)


def read_all(world, model):
    """An entity is listed each time that it is found, and is TOLD if it is missing where a cell has failed."""
    found = {key: attempt(world.read, key) for key in CHUNKS} | read_records(world)
    failed = set()
    for cell in CELLS:
        if (entities := attempt(world.entities.read_cell, cell)) == TOLD:
            failed.add(cell[:2])
        else:
            note_entities(found, entities or [])
    return with_missing(found, model, failed)


def note_entities(found, entities):
    for entity in entities:
        found.setdefault(entity.id, []).append((entity.position, entity.type, entity.data))


def with_missing(found, model, failed):
    for id in model.keys() - found.keys():
        cell = model[id] and tuple(at // CELL for at in model[id][0][0][:2])
        found[id] = TOLD if cell in failed else None
    return found


def differences(pack, save, model, read=read_all):
    with World(pack, save=save, clock=SimulatedClock()) as world:
        return {name: value for name, value in read(world, model).items() if value != model.get(name)}


def is_named(name, damage):
    return any(
        lost.kind == saves.DamageKind.OTHER
        or name in (lost.record, lost.entity)
        or (lost.kind == saves.DamageKind.CHUNK and name == Key(*lost.cell))
        for lost in damage
    )


def check_flip(pack, save, repaired, model, read):
    """Returns what the flip did to play, and how many things a repair could not get back."""
    try:
        report = saves.repair(save, repaired)
    except (CorruptError, UnsupportedError):
        lost = model
    else:
        lost = differences(pack, repaired, model)
        assert TOLD not in lost.values()
        assert [name for name in lost if not is_named(name, report.damage)] == []
    try:
        wrong = differences(pack, save, model, read)
    except (CorruptError, UnsupportedError):
        return "refused", len(lost)
    assert {name: value for name, value in wrong.items() if value != TOLD} == {}
    return "told" if wrong else "harmless", len(lost)


def test_no_flipped_bit_gives_wrong_data_and_a_repair_gets_nearly_all_back(tmp_path):
    rng = random.Random(1)
    pack, sound, save, repaired = (tmp_path / name for name in ("world.ows", "sound", "flipped", "repaired"))
    authored = write_pack(pack, rng)
    with World(pack, save=sound, clock=SimulatedClock()) as world:
        model = play(world, authored, rng)
    assert differences(pack, sound, model) == differences(pack, sound, model, stream_all) == {}

    outcomes, losses = Counter(), Counter()
    for bit in rng.sample(range(8 * sound.stat().st_size), FLIPS):
        flip_bit(shutil.copy(sound, save), bit)
        try:
            outcome, lost = check_flip(pack, save, repaired, model, rng.choice([read_all, stream_all]))
        except Exception as failure:
            raise AssertionError(f"With bit {bit % 8} of byte {bit // 8} flipped in {sound}.") from failure
        outcomes[outcome] += 1
        losses[lost] += 1

    print(f"{FLIPS} flips in {sound.stat().st_size} bytes that hold {len(model)} things: {dict(outcomes)}")
    print(f"Things lost after a repair, and how often: {sorted(losses.items())}")
    assert outcomes["told"] > 0
    assert sum(times for lost, times in losses.items() if lost > len(model) / 100) <= math.ceil(FLIPS / 100)
