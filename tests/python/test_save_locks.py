"""An open save keeps every other process out, whatever its own process does with the file."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from project import run

from owstream import LockedError, World

# Prints the ways in that were open. Plain SQLite locks a file just as release 1.0.0 does.
RIVAL = """
import sqlite3, sys
from owstream import LockedError, World
pack, save = sys.argv[1:]
def replace():
    with World(pack) as world:
        world.snapshot(save)
def sqlite():
    sqlite3.connect(save, timeout=0).execute("BEGIN EXCLUSIVE").connection.close()
for name, way in {
    "save": lambda: World(pack, save=save).close(),
    "source": lambda: World(pack, snapshot=save).close(),
    "sqlite": sqlite,
    "target": replace,
}.items():
    try:
        way()
        print(name)
    except LockedError:
        pass
    except sqlite3.OperationalError as error:
        assert "locked" in str(error), error
"""
needs_fork = pytest.mark.skipif(os.name != "posix", reason="needs fork")


def ways_in(pack, save):
    return run(sys.executable, "-c", RIVAL, pack, save, timeout=100).stdout.split()


@pytest.mark.parametrize("has_committed", [False, True])
def test_a_game_that_copies_its_own_save_keeps_its_lock(pack, save, has_committed):
    with World(pack, save=save) as world:
        if has_committed:
            world.write_record("player", b"born")
            world.flush()
        shutil.copy(save, save.with_suffix(".backup"))
        assert ways_in(pack, save) == []
        world.write_record("player", b"alive")
    with World(pack, save=save) as world:
        assert world.read_record("player") == b"alive"
    assert ways_in(pack, save) == ["save", "source", "sqlite", "target"]


def test_a_refusal_in_the_same_process_leaves_the_lock(pack, save):
    with World(pack, save=save), World(pack) as other:
        for way in (lambda: World(pack, save=save), lambda: World(pack, snapshot=save), lambda: other.snapshot(save)):
            with pytest.raises(LockedError):
                way()
        assert ways_in(pack, save) == []


@pytest.mark.parametrize(
    ("sql", "ways"),
    [
        (["PRAGMA journal_mode = DELETE", "BEGIN EXCLUSIVE"], []),
        (["PRAGMA journal_mode = DELETE", "BEGIN"], ["source"]),
        # A save is in write-ahead mode, in which SQLite lets readers in unless it is told otherwise.
        (["PRAGMA locking_mode = EXCLUSIVE", "BEGIN EXCLUSIVE"], []),
        (["BEGIN EXCLUSIVE"], ["source"]),
        (["BEGIN"], ["source", "sqlite"]),
    ],
)
def test_a_lock_of_plain_sqlite_keeps_a_world_out(pack, save, sql, ways):
    World(pack, save=save).close()
    with closing(sqlite3.connect(save, isolation_level=None)) as database:
        for statement in sql:
            database.execute(statement)
        database.execute("PRAGMA user_version")
        assert ways_in(pack, save) == ways


@needs_fork
def test_a_forked_child_does_not_keep_a_closed_save_locked(pack, save):
    reading, writing = os.pipe()
    with World(pack, save=save):
        if (child := os.fork()) == 0:
            os.close(writing)
            os.read(reading, 1)
            os._exit(0)
    try:
        World(pack, save=save).close()
    finally:
        os.close(writing)
        os.close(reading)
        os.waitpid(child, 0)
