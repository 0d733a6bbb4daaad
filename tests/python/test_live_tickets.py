"""How the package hands over mounts and restores."""

import pytest
from worlds import CELL, Host, content, window

import owstream
from owstream import EventKind, PackWriter, World

NEAR = window((5, 5), 25)


@pytest.fixture
def patch(tmp_path):
    with PackWriter(tmp_path / "patch.ows") as pack:
        pack.add_layer("ground", (CELL, CELL))
        for key in NEAR:
            pack.add_chunk(key, b"snow")
    return tmp_path / "patch.ows"


def test_a_wait_covers_a_mount_and_a_restore(pack, patch, clock, save, tmp_path):
    host = Host()
    with World(pack, save=save, clock=clock) as world:
        player = world.add_observer((5, 5), 25)
        host.take(player.wait())
        world.snapshot(tmp_path / "quick.save")
        world.write((0, 0), b"a crater")
        host.take(player.wait())
        for start, path, kind, bytes_of in [
            (world.restore, tmp_path / "quick.save", EventKind.RESTORED, content),
            (world.mount, patch, EventKind.MOUNTED, lambda _: b"snow"),
        ]:
            ticket = start(path)
            host.take(player.wait())
            assert [(event.handle, event.error) for event in host.events if event.kind == kind] == [(ticket, None)]
            assert host.resident == {key: bytes_of(key) for key in NEAR}


def test_a_failure_comes_as_an_event(pack, clock, save, tmp_path):
    with World(pack, save=save, clock=clock) as world:
        player = world.add_observer((5, 5), 1)
        player.wait()
        for start, kind in [(world.mount, EventKind.MOUNTED), (world.restore, EventKind.RESTORED)]:
            ticket = start(tmp_path / "missing")
            (event,) = player.wait()
            assert (event.kind, event.handle, type(event.error)) == (kind, ticket, owstream.AbsentError)


def test_a_mount_is_one_update_whatever_the_frame_budget(pack, patch):
    host = Host()
    with World(pack, on_event=host, frame_budget_s=1e-9, workers=0) as world:
        world.add_observer((5, 5), 25).wait()
        world.mount(patch)
        for _ in range(1000):
            world.update()
            assert list(host.resident.values()).count(b"snow") in (0, len(NEAR))
        assert set(host.resident.values()) == {b"snow"}


def test_an_entity_that_a_restore_changes_disappears_as_replaced(clock, save, tmp_path):
    with World(save=save, clock=clock) as world:
        world.add_entity_layer("things", (CELL, CELL))
        (wolf,) = world.entities.spawn("things", [owstream.Entity((5, 5), data=b"wild")])
        player = world.add_observer((5, 5), 1)
        player.wait()
        world.snapshot(tmp_path / "quick.save")
        world.entities.edit([owstream.Entity((5, 5), data=b"tame", id=wolf)])
        world.restore(tmp_path / "quick.save")
        seen = [(entity.data, entity.replaced) for event in player.wait() for entity in event.entities]
        assert seen == [(b"tame", True), (b"wild", False)]
