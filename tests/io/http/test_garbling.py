"""Bytes that are garbled on the way are fetched again, and those that are damaged on the server are corrupt."""

import itertools
import random

import pytest
from games import KEYS, Game, chunk, files_of
from worlds import CELL

import owstream
from owstream import EventKind


def zeroed(reply, start=0):
    return reply._replace(body=reply.body[:start].ljust(len(reply.body), b"\0"))


def write_large_head(path, edit=b""):
    """The world of a Game, with so many other cells that opening does not bring its whole manifest or its index."""
    with owstream.PackWriter(path, compression=0) as pack:
        pack.add_layer("ground", (CELL, CELL))
        for number in range(200):
            pack.add_asset(random.Random(number).randbytes(50).hex(), b"asset")
        for key in KEYS:
            pack.add_chunk(key, chunk(key) + edit * (key[:2] in [(7, 7), (-7, -7)]))
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory, versions, sliced):
    folder = tmp_path_factory.mktemp("garbling")
    old, new = write_large_head(folder / "old.ows", b"old"), write_large_head(folder / "new.ows")
    with owstream.World(old) as before, owstream.World(new) as after:
        before.diff(after, folder / "patch.ows")
    return {"/world.ows": versions[0], **files_of(folder, ""), **files_of(sliced[0], "/folder")}


@pytest.mark.parametrize(("spared", "has_cache"), [(0, False), (64, True)])
@pytest.mark.parametrize("names", [["world.ows"], ["folder/"], ["old.ows", "patch.ows"]], ids="+".join)
def test_whichever_response_is_garbled_the_game_never_hears_of_it(mock, files, names, spared, has_cache):
    server = mock(files)
    url, *patches = (f"http://{server.host}/{name}" for name in names)
    for nth in itertools.count():
        turns = itertools.count()
        server.fault = lambda asked, reply: zeroed(reply, spared) if next(turns) == nth else reply  # noqa: B023
        with Game(url, options={"patches": patches}, cache=f"cache-{nth}" if has_cache else None) as game:
            assert game.world.read((-7, -7)) == chunk((-7, -7))
            game.reach((75, 75), radius=6)
        assert game.failures == []
        if next(turns) <= nth:
            break
    assert nth >= 3


def test_chunks_come_by_themselves_when_the_garbling_ends(server):
    with Game(server.url, cache="cache") as game:
        server.fault = lambda asked, reply: zeroed(reply)
        observer = game.world.add_observer((75, 75), radius=1)
        game.play_until(lambda: game.failures)
        assert f'"{server.url}": what came is not the pack' in game.failures[0]
        server.mend()
        game.play_until(lambda: observer.ready)


def test_the_same_wrong_bytes_for_a_moment_do_not_make_a_chunk_corrupt(server):
    with Game(server.url) as game:
        turns = iter(range(3))
        server.fault = lambda asked, reply: zeroed(reply) if len(reply.body) > 64 and next(turns, 3) < 3 else reply
        game.reach((75, 75), radius=1)
    assert game.failures == []


def test_bytes_that_are_wrong_in_a_new_way_each_time_are_unavailable(server):
    with Game(server.url) as game:
        starts = itertools.count(64)
        server.fault = lambda asked, reply: zeroed(reply, next(starts))
        with pytest.raises(owstream.UnavailableError, match=f'"{server.url}": its bytes keep arriving garbled'):
            game.world.read((7, 7))
        server.mend()
        assert game.world.read((7, 7)) == chunk((7, 7))


def test_garbled_bytes_that_reached_the_disk_cache_unread_are_fetched_again(server):
    # Opening brings the first few chunks along.
    server.fail_next(1, lambda reply: zeroed(reply, len(reply.body) - 4000))
    owstream.World(server.url, http=owstream.Http(cache="cache")).close()
    assert len(server.take_ranges()) == 1
    with Game(server.url, cache="cache") as game:
        game.reach((0, 0), radius=150)
    assert game.failures == []
    assert "no-cache" in {asked.headers.get("cache-control") for asked in server.log}


def test_damage_on_the_server_is_corrupt_and_costs_that_chunk_alone(server):
    server.content = server.content.replace(chunk((7, 7)), bytes(3000))
    events = []
    with owstream.World(server.url, lookahead_s=0, on_event=events.append, http=owstream.Http(timeout_s=1)) as world:
        with pytest.raises(owstream.CorruptError):
            world.add_observer((75, 75), radius=6).wait()
        with pytest.raises(owstream.CorruptError, match=f'"{server.url}", byte'):
            world.read((7, 7))
    assert sum(event.kind == EventKind.LOAD for event in events) == 4
    assert [type(event.error) for event in events if event.kind == EventKind.FAIL] == [owstream.CorruptError]
