"""Writes, flushes and snapshots, against a dictionary."""

import math
import random

import numpy as np
import pytest
from worlds import Host, content, square, window, write_world

import owstream
from owstream import EventKind, Key, SimulatedClock, World


def test_random_writes_come_back_from_the_save(pack, save, clock):
    rng, chunks, records = random.Random(1), {key: content(key) for key in square(2)}, {}
    for _ in range(4):
        host = Host()
        with World(pack, save=save, on_event=host, clock=clock) as world:
            observer = world.add_observer((0, 0), 19, shape=owstream.Shape.BOX)
            observer.wait()
            assert host.resident == chunks
            assert {name: world.read_record(name) for name in records} == records
            for name in set("abc") - set(records):
                with pytest.raises(owstream.AbsentError):
                    world.read_record(name)
            for _ in range(10):
                with world.batch() as batch:
                    writer = rng.choice([world, batch])
                    key, other, name, data = *rng.sample(square(2), 2), rng.choice("abc"), rng.randbytes(9)
                    writer.write(key, data)
                    chunks[key] = data
                    if rng.random() < 0.5:
                        writer.delete(other)
                        writer.delete_record(name)
                        chunks.pop(other, None)
                        records.pop(name, None)
                    else:
                        writer.revert(other)
                        writer.write_record(name, data)
                        chunks[other], records[name] = content(other), data
                world.update()


def test_a_batch_is_whole_or_nothing_and_copies_its_data(pack):
    with World(pack, budget_bytes=1000, clock=SimulatedClock()) as world:
        with pytest.raises(ZeroDivisionError), world.batch() as batch:
            batch.write((0, 0), b"never")
            raise ZeroDivisionError
        array = np.zeros(2000, np.uint8)
        with pytest.raises(owstream.BudgetError), world.batch() as batch:
            batch.write((0, 0), b"small")
            batch.write((1, 0), array)
            array[:] = 1
        assert world.read((0, 0)) == content((0, 0))
        world.set_budget(100_000)
        batch.apply()
        assert (world.read((0, 0)), world.read((1, 0))) == (b"small", bytes(2000))
        with pytest.raises(owstream.ClosedError):
            batch.write((0, 0), b"too late")


def test_an_evict_callback_writes_while_walking_and_at_close(pack, save, clock):
    written = {}

    def on_event(event):
        if event.kind == EventKind.EVICT:
            written[event.key] = event.data + b"!"
            world.write(event.key, written[event.key])

    with World(pack, save=save, on_event=on_event, hysteresis_s=0, frame_budget_s=1e-9, clock=clock) as world:
        observer = world.add_observer((0, 0), 15)
        for x in (0, 100, 0):
            observer.teleport(x, 0)
            observer.wait()
    assert set(written) == window((0, 0), 15) | window((100, 0), 15)
    with World(pack, save=save) as world:
        assert {key: world.read(key) for key in written} == written


def test_marked_chunks_are_asked_for_before_a_commit_a_flush_and_a_close(pack, save):
    clock, mine, asked = SimulatedClock(), {}, []

    def on_marked(keys):
        asked.append(sorted(keys))
        for key in keys:
            world.write(key, mine[key])

    def edit(*keys):
        for key in keys:
            mine[key] = b"edit %d" % len(asked)
            world.mark(key)

    with World(pack, save=save, on_marked=on_marked, commit_interval_s=5, clock=clock) as world:
        world.add_observer((0, 0), 15).wait()
        edit(Key(0, 0), Key(1, 0))
        for seconds, commits in ((4, 0), (2, 1)):
            clock.advance(seconds)
            world.update()
            assert world.stats().commits == commits
        edit(Key(0, 1))
        world.flush()
        edit(Key(0, 0))
    assert asked == [[Key(0, 0), Key(1, 0)], [Key(0, 1)], [Key(0, 0)]]
    with World(pack, save=save) as world:
        assert {key: world.read(key) for key in mine} == mine


def test_background_flushes_and_snapshots_end_in_events(pack, save, tmp_path, clock):
    with World(pack, save=save, commit_interval_s=math.inf, clock=clock) as world:
        world.write((0, 0), b"first")
        assert world.stats().unsaved_bytes > 0
        tickets = [world.start_flush(), world.start_snapshot(tmp_path / "slot"), world.start_snapshot(tmp_path / "a/b")]
        ended = {}
        while len(ended) < 3:
            ended |= {event.handle: event.error for event in world.update() if event.kind == EventKind.SAVED}
        assert [ended[ticket] is None for ticket in tickets] == [True, True, False]
        assert world.stats().unsaved_bytes == 0
        world.write((0, 0), b"second")
    with World(pack, save=save, snapshot=tmp_path / "slot") as world:
        assert world.read((0, 0)) == b"first"


def test_a_locked_or_foreign_save_is_refused_and_a_patch_under_it_is_reported(pack, save, tmp_path):
    with World(pack, save=save) as world:
        world.write((0, 0), b"mine")
        with pytest.raises(owstream.LockedError):
            World(pack, save=save)
    with pytest.raises(owstream.MismatchError, match="elsewhere"):
        World(write_world(tmp_path / "other.ows", square(1), name="elsewhere"), save=save)
    with owstream.PackWriter(tmp_path / "patch.ows") as patch:
        patch.add_layer("ground", (10, 10))
        patch.add_chunk((0, 0), b"patched")
    with World(pack, patches=[tmp_path / "patch.ows"], save=save) as world:
        assert [(event.kind, event.key) for event in world.update()] == [(EventKind.SAVED_OVER_CHANGED, Key(0, 0))]
