"""What a player downloads does not depend on the size of the world."""

import pytest
from cli import as_json, command
from project import run
from replays import write_path
from servers import age

import owstream


@pytest.fixture(scope="module")
def million(tmp_path_factory):
    folder = tmp_path_factory.mktemp("million")
    run(*command("generate", "entities", "-o", folder / "world.ows", "--cells", "1000x1000"))
    return age(folder)


# The second is where the curve through the cells leaps furthest.
@pytest.mark.parametrize("cell", [(123, 877), (512, 512)])
@pytest.mark.parametrize("cache", [None, "cache"])
def test_opening_and_a_window_of_7_by_7_cells_take_under_256_kib(million, nginx, cell, cache):
    server = nginx(million)
    with owstream.World(f"{server.url}/world.ows", http=owstream.Http(cache=cache)) as world:
        position = [(at + 0.5) * 250 for at in cell]
        events = world.add_observer(position, radius=750, shape=owstream.Shape.BOX).wait()
        assert sum(event.kind == owstream.EventKind.LOAD for event in events) == 49
    log = server.take_log()
    total = sum(request["bytes"] + request["asked"] for request in log)
    print(f"\nCell {cell}, cache {cache}: {len(log)} requests, {total / 1024:.1f} KiB both ways, with headers.")
    assert total < 256 << 10


def test_info_fetches_under_256_kib(million, nginx):
    server = nginx(million)
    info = as_json("info", f"{server.url}/world.ows")
    assert info["chunks"] == 1_000_000
    assert info["packs"][0]["index_bytes"] > 4 << 20
    total = sum(request["bytes"] + request["asked"] for request in server.take_log())
    print(f"\n{total / 1024:.1f} KiB both ways, for an index of {info['packs'][0]['index_bytes']:,} bytes.")
    assert total < 256 << 10


def test_a_short_replay_fetches_under_256_kib_and_little_more_than_of_a_small_world(million, nginx):
    run(*command("generate", "entities", "-o", million / "small.ows", "--cells", "40x40"))
    server = nginx(age(million))
    path = write_path([(0, 5000, 5000), (2, 5500, 5200)])

    def fetched(name):
        assert as_json("replay", f"{server.url}/{name}", path, "--radius", 750, "--required", 250)["loads"] > 40
        return sum(request["bytes"] + request["asked"] for request in server.take_log())

    small, large = fetched("small.ows"), fetched("world.ows")
    print(f"\n{large / 1024:.1f} KiB both ways, and {small / 1024:.1f} KiB for 1,600 cells.")
    assert large < min(256 << 10, 2 * small)
