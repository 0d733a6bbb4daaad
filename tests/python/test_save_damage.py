"""Damage to a save costs one chunk, entity or record, which is named, and can be written, reverted or destroyed."""

import sqlite3
from contextlib import closing

import pytest
from saved import CHEST, HOME, SMITH, VILLAGE, all_things, brief, damage, damage_events, files_in
from worlds import Host, content

from owstream import AbsentError, CorruptError, Entity, EventKind, Key, SimulatedClock, World, saves
from owstream.saves import DamageKind

CHUNK, ENTITY, RECORD = (
    b"crater 1",
    b"sleeping",
    b"a long diary, which is too large for the index to hold two copies of it",
)
NEEDLES = {DamageKind.CHUNK: CHUNK, DamageKind.ENTITY: ENTITY, DamageKind.RECORD: RECORD}
COW = ("cow", (3, 3), b"moo")


@pytest.fixture
def played(village, save):
    with World(village, save=save) as world:
        for x in range(3):
            world.write((x, 0), b"crater %d" % x)
        world.entities.put("things", [Entity((2, 2), "smith", ENTITY, id=SMITH)])
        world.entities.spawn("things", [Entity((3, 3), "cow", b"moo")])
        world.write_record("diary", RECORD)
        world.write_record("player", b"short and kept twice")
    return save


def assert_the_rest_is_there(world):
    assert [world.read((x, 0)) for x in (0, 2)] == [b"crater 0", b"crater 2"]
    assert world.read_record("player") == b"short and kept twice"


@pytest.mark.parametrize(
    ("mend", "wanted"),
    [(lambda world: world.write((1, 0), b"new"), b"new"), (lambda world: world.revert((1, 0)), content((1, 0)))],
    ids=["write", "revert"],
)
def test_a_damaged_chunk_fails_alone_until_it_is_replaced(village, played, mend, wanted):
    damage(played, CHUNK)
    host = Host()
    with World(village, save=played, on_event=host, clock=SimulatedClock()) as world:
        world.add_observer((15, 5), 10)
        world.update()
        (failure,) = (event for event in host.events if event.kind == EventKind.FAIL)
        assert (failure.key, type(failure.error)) == (Key(1, 0), CorruptError)
        assert [host.resident[Key(x, 0)] for x in (0, 2)] == [b"crater 0", b"crater 2"]
        assert [found.key for found in world.verify()] == [Key(1, 0)]
        mend(world)
        world.update()
        assert host.resident[Key(1, 0)] == wanted
    assert saves.verify(played).damage == ()


ENTITY_MENDS = {
    "put": (lambda entities: entities.put("things", [Entity((4, 4), "smith", id=SMITH)]), [("smith", (4, 4), b"")]),
    "erase": (lambda entities: entities.erase([SMITH]), []),
    "revert": (lambda entities: entities.revert([SMITH]), [VILLAGE[1]]),
}


@pytest.mark.parametrize("mend", ENTITY_MENDS)
def test_a_damaged_entity_is_left_out_of_its_cell_until_it_is_replaced(village, played, mend):
    damage(played, ENTITY)
    change, smiths = ENTITY_MENDS[mend]
    with World(village, save=played, clock=SimulatedClock()) as world:
        (event,) = damage_events(world.add_observer((5, 5), 1).wait() + world.update())
        assert (event.key, event.handle, type(event.error)) == (HOME, SMITH, CorruptError)
        assert brief(world.entities) == [VILLAGE[0], COW]
        assert [found.key for found in world.verify()] == [HOME]
        change(world.entities)
        world.update()
        assert brief(world.entities) == [VILLAGE[0], COW, *smiths]
    assert saves.verify(played).damage == ()


def test_reading_a_cell_with_a_damaged_entity_needs_salvage(village, played):
    damage(played, ENTITY)
    with World(village, save=played) as world:
        for read in (lambda: world.entities.read_cell(HOME), lambda: world.entities.locate(SMITH)):
            with pytest.raises(CorruptError):
                read()
    with World(village, save=played, salvage=True) as world:
        assert brief(world.entities.read_cell(HOME)) == [VILLAGE[0], COW]
        assert [event.handle for event in damage_events(world.update())] == [SMITH]
        world.entities.revert_cell(HOME)
    with World(village, save=played) as world:
        assert all_things(world) == VILLAGE


def test_play_beside_a_damaged_entity_is_saved_and_does_not_hide_it(village, played):
    damage(played, ENTITY)
    with World(village, save=played) as world:
        world.add_observer((5, 5), 1).wait()
        world.entities.move([CHEST], [(7, 7)])
    assert [lost.entity for lost in saves.verify(played).damage] == [SMITH]
    with World(village, save=played, salvage=True) as world:
        assert brief(world.entities.read_cell(HOME)) == [("chest", (7, 7), b"gold"), COW]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_damaged_record_is_named_at_open_and_fails_alone(village, played, is_deleted):
    damage(played, RECORD)
    with World(village, save=played) as world:
        (event,) = damage_events(world.update())
        assert "diary" in str(event.error)
        with pytest.raises(CorruptError, match="diary"):
            world.read_record("diary")
        assert_the_rest_is_there(world)
        world.delete_record("diary") if is_deleted else world.write_record("diary", b"begun again")
    with World(village, save=played) as world:
        assert damage_events(world.update()) == []
        assert world.records() == (["player"] if is_deleted else ["diary", "player"])


@pytest.mark.parametrize("needle", [b"short and kept twice", b"village", b"things"])
def test_one_copy_of_a_small_record_or_of_the_index_is_enough(village, played, needle):
    damage(played, needle)
    with World(village, save=played) as world:
        assert_the_rest_is_there(world)
        assert len(all_things(world)) == 4
    saves.compact(played)
    assert saves.verify(played).damage == ()


def test_verify_and_repair_name_each_thing_and_leave_the_file_as_it_is(village, played, tmp_path):
    for needle in NEEDLES.values():
        damage(played, needle)
    before = files_in(tmp_path)
    chunk, entity, record = sorted(saves.verify(played).damage, key=lambda lost: lost.kind)
    assert (chunk.kind, chunk.space, chunk.layer, chunk.cell) == (DamageKind.CHUNK, "main", "ground", (1, 0, 0))
    assert (entity.kind, entity.layer, entity.cell, entity.entity) == (DamageKind.ENTITY, "things", (0, 0, 0), SMITH)
    assert (record.kind, record.record) == (DamageKind.RECORD, "diary")
    assert all("game.save" in lost.message for lost in (chunk, entity, record))
    with pytest.raises(CorruptError):
        saves.compact(played)
    planned = saves.repair(played, dry_run=True)
    assert files_in(tmp_path) == before

    repaired = saves.repair(played, tmp_path / "repaired.save")
    assert set(repaired.damage) == set(planned.damage) == {chunk, entity, record}
    assert (repaired.chunks, repaired.entities) == (planned.chunks, planned.entities) == (2, 1)
    assert played.read_bytes() == before[played.name]
    with World(village, save=tmp_path / "repaired.save") as world:
        assert world.verify() == []
        assert_the_rest_is_there(world)
        assert (world.read((1, 0)), all_things(world)) == (content((1, 0)), sorted([*VILLAGE, COW]))
        with pytest.raises(AbsentError):
            world.read_record("diary")


@pytest.mark.parametrize("kind", NEEDLES, ids=lambda kind: kind.name)
def test_a_snapshot_names_the_damage_that_it_meets_and_can_be_restored(village, played, tmp_path, kind):
    damage(played, NEEDLES[kind])
    with World(village, save=played) as world:
        world.update()
        world.snapshot(tmp_path / "backup.save")
        assert len(damage_events(world.update())) == 1
    with World(village, save=tmp_path / "restored.save", snapshot=tmp_path / "backup.save") as world:
        assert_the_rest_is_there(world)
    assert [lost.kind for lost in saves.verify(tmp_path / "restored.save").damage] == [kind]


@pytest.mark.parametrize("kind", NEEDLES, ids=lambda kind: kind.name)
def test_a_snapshot_that_was_damaged_later_replaces_a_save_only_with_salvage(village, played, tmp_path, kind):
    backup = tmp_path / "backup.save"
    with World(village, save=played) as world:
        world.snapshot(backup)
    damage(backup, NEEDLES[kind])
    before = files_in(tmp_path)
    with pytest.raises(CorruptError, match=r"backup\.save"):
        World(village, save=played, snapshot=backup)
    assert files_in(tmp_path) == before
    with World(village, save=played, snapshot=backup, salvage=True) as world:
        assert_the_rest_is_there(world)


@pytest.mark.parametrize("sql", ["ANALYZE", "VACUUM", "CREATE INDEX mine ON parts (length(value))"])
def test_the_usual_care_of_a_database_does_no_harm(village, played, sql):
    with closing(sqlite3.connect(played, isolation_level=None)) as database:
        database.execute(sql)
    assert saves.verify(played).damage == ()
    for visit in (b"first", b"second"):
        with World(village, save=played) as world:
            assert (damage_events(world.update()), world.verify()) == ([], [])
            assert_the_rest_is_there(world)
            world.write((1, 0), visit)
