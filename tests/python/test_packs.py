"""Writing packs, and reading them whole."""

import os

import numpy as np
import pytest
from worlds import content, square, write_world

import owstream
from owstream import Key, PackWriter, World


def test_all_that_was_written_is_listed_read_and_verified(pack):
    progress = []
    with World(pack) as world:
        entries = list(world.chunks())
        assert sorted(entry.key for entry in entries) == square(20)
        assert all(world.read(entry.key) == content(entry.key) and entry.size == 100 for entry in entries)
        assert world.verify(lambda done, total: progress.append((done, total))) == []
        with pytest.raises(owstream.AbsentError):
            world.read((99, 99))
    assert 0 < progress[-1][0] <= progress[-1][1]


def test_arrays_are_written_in_row_order_whatever_their_strides(tmp_path):
    heights = np.arange(64 * 64, dtype=np.uint16).reshape(64, 64)
    arrays = [heights, heights[:8, :8], heights.T, heights[:0]]
    with PackWriter(tmp_path / "höhe.ows") as writer:
        writer.add_layer("heights", (8, 8), element_bytes=2, row_elements=8, metadata=b"metres")
        writer.add_asset("grass", b"pixels", resident=True)
        for x, array in enumerate(arrays):
            writer.add_chunk((x, 0), array, assets=["grass"])
    with World(tmp_path / "höhe.ows") as world:
        assert [world.read((x, 0)) for x in range(4)] == [array.tobytes() for array in arrays]
        assert (world.layer("heights").metadata, world.info().asset_count) == (b"metres", 1)


def test_a_patch_overrides_and_deletes(pack, tmp_path):
    with PackWriter(tmp_path / "patch.ows") as writer:
        writer.add_layer("ground", (10, 10))
        writer.add_chunk((0, 0), b"patched")
        writer.delete_chunk((1, 0))
    with World(pack, patches=[tmp_path / "patch.ows"]) as world:
        loaded = {event.key: event.data for event in world.add_observer((5, 5), 5).wait()}
    assert loaded == {Key(0, 0): b"patched"} | {Key(*cell): content(cell) for cell in [(-1, 0), (0, 1), (0, -1)]}


def test_damage_is_named_by_verify_read_and_wait(tmp_path):
    path = write_world(tmp_path / "world.ows", square(3), compression=0)
    path.write_bytes(path.read_bytes().replace(content((1, 2)), bytes(100)))
    with World(path) as world:
        assert [damage.key for damage in world.verify()] == [Key(1, 2)]
        with pytest.raises(owstream.CorruptError, match=r"world\.ows"):
            world.read((1, 2))
        with pytest.raises(owstream.CorruptError):
            world.add_observer((15, 25), 1).wait()
        assert [(event.key, type(event.error)) for event in world.update()] == [(Key(1, 2), owstream.CorruptError)]


def test_a_file_that_is_no_pack_is_refused_by_name(tmp_path):
    (tmp_path / "notes.txt").write_text("not a pack" * 50)
    with pytest.raises(owstream.Error, match=r"notes\.txt"):
        World(tmp_path / "notes.txt")


def divide_by_zero(*_):
    return 1 / 0


@pytest.mark.parametrize(
    ("fault", "on_progress", "error"),
    [
        (divide_by_zero, None, ZeroDivisionError),
        (lambda _: None, divide_by_zero, ZeroDivisionError),
        (lambda writer: writer.add_chunk((0, 0), b"again"), None, owstream.ArgumentError),
        (lambda writer: writer.add_chunk((1, 0), "text"), None, TypeError),
        (lambda writer: writer.add_chunk((1, 0), b"", assets="grass"), None, owstream.ArgumentError),
    ],
)
def test_a_failed_pack_leaves_the_old_one(tmp_path, fault, on_progress, error):
    path = write_world(tmp_path / "world.ows", square(2))
    before = path.read_bytes()
    with pytest.raises(error), PackWriter(path, on_progress=on_progress) as writer:
        writer.add_layer("ground", (10, 10))
        writer.add_chunk((0, 0), b"new")
        fault(writer)
    assert (os.listdir(tmp_path), path.read_bytes()) == (["world.ows"], before)
    for call in (writer.finish, lambda: writer.add_space("cave")):
        with pytest.raises(owstream.ClosedError):
            call()


def test_progress_cannot_free_what_is_calling_it(pack, tmp_path):
    with (
        pytest.raises(owstream.StateError),
        PackWriter(tmp_path / "w.ows", on_progress=lambda *_: writer.discard()) as writer,
    ):
        writer.add_layer("ground", (10, 10))
        writer.add_chunk((0, 0), b"new")
    with World(pack) as world, pytest.raises(owstream.StateError):
        world.verify(lambda *_: world.close())


def test_a_pack_takes_spaces_by_name(tmp_path):
    with owstream.PackWriter(tmp_path / "w.ows") as pack:
        pack.add_tile_layer("ground", (1, 1))
        cellar = pack.add_space("cellar")
        pack.add_tiles("ground", stacks={(0, 0): 7}, space="cellar")
        pack.add_portal((0, 0), (1, 1), from_space="cellar", to_space="main")
        with pytest.raises(owstream.AbsentError, match="attic"):
            pack.add_portal((0, 0), (1, 1), to_space="attic")
    with owstream.World(tmp_path / "w.ows") as world:
        assert [(portal.from_space, portal.to_space) for portal in world.portals()] == [(cellar, 0)]
        assert [entry.key.space for entry in world.chunks()] == [cellar]
