"""Quick-loading, against what the host had when the snapshot was taken."""

import random

import pytest
from live import CELLS, MIDDLE, Stage, any_place, generate, plain, play_until, settle

import owstream
from owstream import Entity, EventKind, Key, LayerState, PackWriter, SimulatedClock, World


class Player:
    """Makes random changes, and keeps its stage in step with those that have no event."""

    def __init__(self, world, content, stage, seed):
        self.world, self.content, self.stage, self.rng = world, content, stage, random.Random(seed)

    def play(self):
        rng, world = self.rng, self.world
        key, data = Key(*rng.choice(CELLS)), rng.randbytes(6)
        active = [entity.id for entity in world.entities if entity.id in self.stage.entities]
        id = rng.choice(sorted(active)) if active else None
        match rng.randrange(10):
            case 0:
                world.write(key, data, assets=self.content.some_assets(rng))
            case 1:
                rng.choice([world.delete, world.revert])(key)
            case 2:
                world.entities.spawn("things", [Entity(any_place(rng), "new", data, self.content.some_assets(rng))])
            case 3 | 4 | 5 if id:
                self.stage.moved(id, any_place(rng))
                world.entities.move([id], [self.stage.entities[id].position])
            case 6 if id:
                world.entities.destroy([id])
            case 7:
                world.write_record(rng.choice("rst"), data)
            case 8:
                world.delete_record(rng.choice("rst"))
            case 9:
                world.start_flush()


def records_of(world):
    return {name: world.read_record(name) for name in world.records()}


@pytest.mark.parametrize("seed", range(40))
def test_a_restore_gives_back_the_snapshot_in_one_update(tmp_path, save, seed):
    content, stage = generate(seed), Stage()
    base = content.write(tmp_path / "base.ows")
    clock = None if seed % 5 == 0 else SimulatedClock(latency_s=0.05 * (seed % 3))
    prepare = (lambda _key, data: bytes(data)) if seed % 4 == 0 else None
    with World(base, save=save, clock=clock, prepare=prepare, commit_interval_s=0.05) as world:
        observer = world.add_observer(MIDDLE, radius=100)
        player, slots = Player(world, content, stage, seed), []
        settle(world, clock, stage, observer)
        for round in range(6):
            for _ in range(player.rng.choice([0, 1, 20])):
                player.play()
                settle(world, clock, stage, observer)
            if not slots or round % 2 == 0:
                world.snapshot(tmp_path / f"{round}.save")
                slots.append((tmp_path / f"{round}.save", stage.view(), records_of(world)))
                continue
            path, then, records = player.rng.choice(slots)
            now, plays_on = stage.view(), seed % 2 == 0
            ticket = world.restore(path)
            event, updates = play_until(world, clock, stage, EventKind.RESTORED, player.play if plays_on else tuple)
            assert (event.handle, event.error) == (ticket, None)
            if not plays_on:
                assert not any(updates[:-1])
                assert (stage.chunks, stage.entities) == (then[0], then[2])
                # A chunk may differ in its assets alone.
                assert {id for id in updates[-1] if isinstance(id, int)} == {
                    id for id in now[2].keys() | then[2].keys() if now[2].get(id) != then[2].get(id)
                }
            settle(world, clock, stage, observer)
            assert (stage.view(), records_of(world)) == (then, records)
            assert {entity.id: plain(entity) for entity in world.entities} == then[2]
    with World(base, save=save) as world:
        reopened = Stage()
        reopened.take(world.add_observer(MIDDLE, radius=100).wait())
        assert (reopened.view(), records_of(world)) == (then, records)


def outcome_of(world, observer, path):
    world.restore(path)
    events = observer.wait()
    return next(event.error for event in events if event.kind == EventKind.RESTORED), events


def test_a_restore_reaches_what_is_not_loaded_and_repeats_no_id(tmp_path, save):
    with World(save=save) as world:
        world.add_layer("ground", (10, 10, 0))
        world.add_entity_layer("things", (10, 10, 0))
        observer = world.add_observer((0, 0, 0), radius=5)
        world.write(Key(90, 0), b"then")
        [kept] = world.entities.spawn("things", [Entity((900, 0, 0))])
        world.snapshot(tmp_path / "quick.save")
        world.write(Key(90, 0), b"now")
        world.entities.erase([kept])
        [later] = world.entities.spawn("things", [Entity((900, 0, 0))])
        world.flush()
        observer.wait()
        assert [event.kind for event in outcome_of(world, observer, tmp_path / "quick.save")[1]] == [EventKind.RESTORED]
        assert world.read(Key(90, 0)) == b"then"
        assert [entity.id for entity in world.entities.read_cell(Key(90, 0, layer=1))] == [kept]
        assert world.entities.spawn("things", [Entity((0, 0, 0))])[0] > later


def test_a_restore_switches_the_layers_in_the_same_update(tmp_path, save):
    with PackWriter(tmp_path / "village.ows") as pack:
        for layer, state in enumerate([LayerState.ON, LayerState.OFF]):
            pack.add_entity_layer(["intact", "burnt"][layer], (10, 10, 0), state=state)
            pack.add_entities(Key(0, 0, layer=layer), [Entity((1, 1, 0), id=layer + 1)])
    clock, stage = SimulatedClock(latency_s=0.1), Stage()
    with World(tmp_path / "village.ows", save=save, clock=clock, hysteresis_s=0) as world:
        observer = world.add_observer((0, 0, 0), radius=5)
        world.snapshot(tmp_path / "quick.save")
        world.switch_layers({"intact": LayerState.OFF, "burnt": LayerState.ON})
        observer.wait()
        stage.entities[2] = plain(world.entities.find(2))
        world.restore(tmp_path / "quick.save")
        _, updates = play_until(world, clock, stage, EventKind.RESTORED)
        assert [told & {1, 2} for told in updates if told & {1, 2}] == [updates[-1] & {1, 2}] == [{1, 2}]
        assert set(stage.entities) == {1}
        assert [layer.state for layer in world.layers()] == [LayerState.ON, LayerState.OFF]


def test_a_restore_takes_back_a_marked_chunk(tmp_path, save):
    content = generate(0)
    key = Key(*next(iter(content.chunks)))
    with World(content.write(tmp_path / "base.ows"), save=save, on_marked=tuple, commit_interval_s=100) as world:
        observer = world.add_observer(MIDDLE, radius=100)
        observer.wait()
        world.snapshot(tmp_path / "quick.save")
        world.mark(key)
        _, events = outcome_of(world, observer, tmp_path / "quick.save")
        assert [(event.kind, event.key) for event in events[:-1]] == [(EventKind.CHANGE, key)]


def snapshot_of(path, data, **options):
    with World(**options) as world:
        world.add_layer("ground", (10, 10, 0))
        for x in range(20):
            world.write(Key(x, 0), data)
        world.snapshot(path)


@pytest.mark.parametrize(
    ("make", "error", "text"),
    [
        (lambda path: path, owstream.AbsentError, "quick.save"),
        (lambda path: path.write_bytes(b"not a save" * 500), owstream.CorruptError, "quick.save"),
        (lambda path: snapshot_of(path, b"x", seed=8), owstream.MismatchError, "another seed"),
        (lambda path: snapshot_of(path, bytes(10000)), owstream.BudgetError, "Open the world again"),
    ],
)
def test_a_restore_that_fails_says_why_and_changes_nothing(tmp_path, save, make, error, text):
    make(tmp_path / "quick.save")
    with World(save=save, seed=7, budget_bytes=100000) as world:
        world.add_layer("ground", (10, 10, 0))
        observer = world.add_observer((0, 0, 0), radius=5)
        world.write(Key(0, 0), b"mine")
        observer.wait()
        failure, events = outcome_of(world, observer, tmp_path / "quick.save")
        assert isinstance(failure, error)
        assert text in str(failure)
        assert (len(events), world.read(Key(0, 0))) == (1, b"mine")
