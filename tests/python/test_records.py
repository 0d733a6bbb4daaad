"""Named records in packs, patches and saves, against a dictionary."""

import random

import pytest

import owstream
from owstream import PackWriter, World

LONGEST = "é" * 512
NAMES = ["a", "b", "owstream", "p", "z", LONGEST]


def write_pack(path, records, **options):
    """None deletes a record."""
    with PackWriter(path, **options) as pack:
        pack.add_layer("ground", (10, 10))
        pack.add_chunk((0, 0), b"ground")
        for name, data in records.items():
            if data is None:
                pack.delete_record(name)
            else:
                pack.add_record(name, data)
    return path


def records_of(world):
    names = world.records()
    assert names == sorted(set(names))
    for name in set(NAMES) - set(names):
        with pytest.raises(owstream.AbsentError):
            world.read_record(name)
    return {name: world.read_record(name) for name in names}


@pytest.mark.parametrize("slice_cells", [None, 4])
def test_a_pack_gives_its_records_and_their_order_does_not_change_it(tmp_path, slice_cells):
    records = {f"quest {number}": bytes(number % 5) for number in range(1500)}
    forward = write_pack(tmp_path / "forward", records, slice_cells=slice_cells)
    backward = write_pack(tmp_path / "backward", dict(reversed(records.items())), slice_cells=slice_cells)
    with World(forward) as world:
        assert records_of(world) == records
        assert world.verify() == []
    main = "index.ows" if slice_cells else ""
    assert (forward / main).read_bytes() == (backward / main).read_bytes()


def test_a_patch_overrides_and_deletes_by_name(tmp_path):
    base = write_pack(tmp_path / "base.ows", {"a": b"1", "b": b"2", "p": b"3"})
    first = write_pack(tmp_path / "first.ows", {"a": None, "b": None, "p": b"", "never": None})
    second = write_pack(tmp_path / "second.ows", {"b": b"back", "z": b"new"})
    with World(base, patches=[first, second]) as world:
        assert records_of(world) == {"b": b"back", "p": b"", "z": b"new"}


def test_random_writes_and_deletions_last_through_reopening_and_snapshots(tmp_path, save):
    rng, records = random.Random(3), {"a": b"1", "p": b"", LONGEST: b"3"}
    pack = write_pack(tmp_path / "world.ows", records)
    for _ in range(12):
        with World(pack, save=save) as world:
            assert records_of(world) == records
            with world.batch() as batch:
                for name in rng.choices(NAMES, k=3):
                    if rng.random() < 0.6:
                        batch.delete_record(name)
                        records.pop(name, None)
                    else:
                        records[name] = rng.randbytes(rng.randrange(3))
                        batch.write_record(name, records[name])
            assert records_of(world) == records
            world.snapshot(tmp_path / "quick.save")
        with World(pack, snapshot=tmp_path / "quick.save") as world:
            assert records_of(world) == records


def test_a_later_patch_changes_only_what_the_game_has_left_alone(tmp_path, save):
    base = write_pack(tmp_path / "base.ows", {"a": b"old", "b": b"old", "p": b"old", LONGEST: b"old"})
    with World(base, save=save) as world:
        world.write_record("a", b"mine")
        for name in ("b", "z", LONGEST):
            world.delete_record(name)
    patch = write_pack(tmp_path / "patch.ows", {"a": None, "b": b"new", "p": b"new", "z": b"new"})
    with World(base, patches=[patch], save=save) as world:
        assert records_of(world) == {"a": b"mine", "p": b"new", "z": b"new"}


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("a", 0, "already has"), ("owstream.mine", 0, "library's"), ("", 0, "name"), ("b", 2**24 + 1, "desc.data")],
)
def test_a_refused_record_leaves_the_pack_as_it_was(tmp_path, name, size, cause):
    with PackWriter(tmp_path / "world.ows") as pack:
        pack.add_record("a", b"1")
        with pytest.raises(owstream.ArgumentError, match=cause):
            pack.add_record(name, bytes(size))
    with World(tmp_path / "world.ows") as world:
        assert records_of(world) == {"a": b"1"}
