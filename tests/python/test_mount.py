"""Mounting packs over a running world, against a model of what they hold."""

import random
import shutil

import pytest
from live import MIDDLE, Stage, generate, play_until, settle

import owstream
from owstream import Entity, EventKind, Key, PackWriter, Readiness, SimulatedClock, World


def expected_view(content):
    needed = {need for _, needs in content.chunks.values() for need in needs}
    needed |= {need for entity in content.entities.values() for need in entity.assets}
    for name in sorted(content.assets, reverse=True):
        needed |= set(content.assets[name][1]) if name in needed else set()
    chunks = {cell: data for cell, (data, _) in content.chunks.items()}
    return chunks, {name: content.assets[name][0] for name in needed}, content.entities


def differences(old, new):
    parts = [(old.chunks, new.chunks), (old.entities, new.entities)]
    differing = {key for a, b in parts for key in a.keys() | b.keys() if a.get(key) != b.get(key)}
    return differing | {name for name in expected_view(old)[1] if old.assets[name] != new.assets.get(name)}


@pytest.mark.parametrize("seed", range(30))
def test_a_mount_delivers_what_differs_in_one_update(tmp_path, seed):
    rng, content, stage = random.Random(seed), generate(seed), Stage()
    base = content.write(tmp_path / "base.ows")
    rewrites = seed % 2 == 0
    clock = None if seed % 5 == 0 else SimulatedClock(latency_s=0.05 * (seed % 3))
    with World(base, clock=clock, frame_budget_s=1e-9 if seed % 3 == 0 else 0.002) as world:
        observer = world.add_observer(MIDDLE, radius=100)
        settle(world, clock, stage, observer)
        for round in range(4):
            old, content = content, content.copy()
            for _ in range(rng.choice([0, 1, 5, 30])):
                content.change(rng)
            ticket = world.mount(content.write(base) if rewrites else content.write(tmp_path / f"{round}.ows", old))
            event, updates = play_until(world, clock, stage, EventKind.MOUNTED)
            assert (event.handle, event.error) == (ticket, None)
            assert not any(updates[:-1])
            # An asset that changes as its last user goes need not be told of.
            assert differences(old, content) - set(old.assets) <= updates[-1] <= differences(old, content)
            assert not settle(world, clock, stage, observer)
            assert stage.view() == expected_view(content)
            assert {name: world.read_record(name) for name in content.records} == content.records
            assert {cell: world.read(Key(*cell)) for cell in content.chunks} == stage.chunks


def test_the_world_stays_ready_through_a_mount(tmp_path):
    content, stage, clock = generate(1), Stage(), SimulatedClock(latency_s=0.1)
    base = content.write(tmp_path / "base.ows")
    with World(base, clock=clock) as world:
        observer = world.add_observer(MIDDLE, radius=100)
        settle(world, clock, stage, observer)
        world.mount(generate(2).write(base))
        readiness = set()
        play_until(world, clock, stage, EventKind.MOUNTED, lambda: readiness.add(observer.info().readiness))
        assert readiness == {Readiness.READY}
        # The new pack lacks some of the old one's assets.
        settle(world, clock, stage, observer)
        assert stage.view() == expected_view(generate(2))


@pytest.mark.parametrize("seed", range(10))
def test_a_mount_ends_right_while_an_observer_moves_under_a_short_budget(tmp_path, seed):
    rng, stage, clock = random.Random(seed), Stage(), SimulatedClock(latency_s=0.04)
    base = generate(seed).write(tmp_path / "base.ows")
    with World(base, clock=clock, budget_bytes=2500, hysteresis_s=0.1) as world:
        observer = world.add_observer(MIDDLE, radius=12)
        for content in (generate(seed + 100), generate(seed + 200)):
            world.mount(content.write(base))
            play_until(world, clock, stage, EventKind.MOUNTED, lambda: observer.move(rng.uniform(0, 50), 25))
        world.set_budget(1 << 20)
        observer.change(radius=100)
        settle(world, clock, stage, observer)
        assert stage.view() == expected_view(content)


def one_chunk(path, data, layer="ground", **options):
    with PackWriter(path, **options) as pack:
        pack.add_layer(layer, (10, 10, 0))
        pack.add_chunk(Key(0, 0), data)
    return path


def outcome_of(world, observer, path):
    world.mount(path)
    events = observer.wait()
    return next(event.error for event in events if event.kind == EventKind.MOUNTED), events


def test_a_saved_chunk_still_wins_and_the_game_is_told(tmp_path, save):
    base, patch = one_chunk(tmp_path / "base.ows", b"old"), one_chunk(tmp_path / "patch.ows", b"new")
    with World(base, save=save) as world:
        observer = world.add_observer((0, 0, 0), radius=5)
        observer.wait()
        world.write(Key(0, 0), b"mine")
        world.flush()
        observer.wait()
        _, events = outcome_of(world, observer, patch)
        assert [event.kind for event in events] == [EventKind.SAVED_OVER_CHANGED, EventKind.MOUNTED]
        # Written again, it lies over the new chunk.
        world.write(Key(0, 0), b"mine again")
    with World(base, patches=[patch], save=save) as world:
        assert world.update() == []
        assert world.read(Key(0, 0)) == b"mine again"


def test_a_mount_brings_the_first_assets_and_a_new_space(tmp_path):
    with PackWriter(tmp_path / "base.ows") as pack:
        pack.add_entity_layer("things", (10, 10, 0))
        pack.add_entities(Key(0, 0), [Entity((1, 1, 0), id=1)])
    with PackWriter(tmp_path / "patch.ows") as pack:
        pack.add_entity_layer("things", (10, 10, 0))
        pack.add_asset("bed", b"mesh")
        inn = pack.add_space("inn")
        pack.add_entities(Key(0, 0, space=inn), [Entity((1, 1, 0), assets=["bed"], space=inn, id=2)])
    with World(tmp_path / "base.ows") as world:
        world.add_space("mine")
        observer = world.add_observer((0, 0, 0), radius=5)
        assert outcome_of(world, observer, tmp_path / "patch.ows")[0] is None
        observer.teleport(0, 0, 0, space="inn")
        assert [event.name for event in observer.wait() if event.kind == EventKind.ASSET_LOAD] == ["bed"]
        assert world.entities.find(2).space == 2


@pytest.mark.parametrize(
    ("make", "error", "text"),
    [
        (lambda path: path, owstream.AbsentError, "patch.ows"),
        (lambda path: path.write_bytes(b"not a pack" * 50), owstream.CorruptError, "patch.ows"),
        (lambda path: one_chunk(path, b"x", layer="sky"), owstream.MismatchError, '"sky", which the world lacks'),
    ],
)
def test_a_mount_that_fails_says_why_and_changes_nothing(tmp_path, make, error, text):
    make(tmp_path / "patch.ows")
    with World(one_chunk(tmp_path / "base.ows", b"old")) as world:
        observer = world.add_observer((0, 0, 0), radius=5)
        observer.wait()
        failure, events = outcome_of(world, observer, tmp_path / "patch.ows")
        assert isinstance(failure, error)
        assert text in str(failure)
        assert len(events) == 1
        assert (world.read(Key(0, 0)), len(world.layers())) == (b"old", 1)


@pytest.mark.parametrize("how", ["renamed", "overwritten", "sliced"])
def test_invalidating_a_rewritten_pack_asks_for_a_mount(tmp_path, how):
    options = {"slice_cells": 4} if how == "sliced" else {}
    base = one_chunk(tmp_path / "base.ows", b"old", **options)
    with World(base) as world:
        observer = world.add_observer((0, 0, 0), radius=5)
        observer.wait()
        if how == "overwritten":
            shutil.copyfile(one_chunk(tmp_path / "next.ows", b"new"), base)
        else:
            one_chunk(base, b"new", **options)
        with pytest.raises(owstream.MismatchError, match="ows_world_mount"):
            world.invalidate(Key(0, 0), Key(0, 0))
        failure, events = outcome_of(world, observer, base)
        assert failure is None
        assert [(event.kind, event.data) for event in events[:-1]] == [(EventKind.CHANGE, b"new")]
        world.invalidate(Key(0, 0), Key(0, 0))


def test_a_mount_that_close_overtakes_is_cancelled(tmp_path):
    world = World(one_chunk(tmp_path / "base.ows", b"old"))
    world.mount(one_chunk(tmp_path / "patch.ows", b"new"))
    assert [type(event.error) for event in world.close()] == [owstream.CancelledError]
