"""The disk cache: its bound, and what it serves after damage, crashes and without a network."""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cli import command, refusal
from games import KEYS, Game, chunk
from servers import Reply, wait_until
from worlds import window

import owstream


def cache_size():
    return sum(path.stat().st_size for path in Path("cache").iterdir())


def read_all(url, version=0, **http):
    with Game(url, version, cache="cache", **http) as game:
        assert all(game.world.read(key) == chunk(key, version) for key in KEYS)


def go_offline(server):
    server.fault = lambda asked, reply: Reply(503, {})


def test_another_way_through_the_same_chunks_needs_no_range(server):
    with Game(server.url, cache="cache") as game:
        for key in window((0, 0), 40):
            game.visit((key.x * 10 + 5, key.y * 10 + 5), radius=1)
    assert server.take_ranges()
    with Game(server.url, cache="cache") as game:
        game.visit(radius=40)
    assert server.take_ranges() == []


def test_the_cache_stays_where_it_was_when_the_working_folder_changes(server, monkeypatch):
    Path("elsewhere").mkdir()
    with monkeypatch.context() as away, Game(server.url, cache="cache") as game:
        away.chdir("elsewhere")
        game.visit(radius=40)
    assert server.take_ranges()
    with Game(server.url, cache="cache") as game:
        game.visit(radius=40)
    assert server.take_ranges() == []


def test_offline_every_cached_chunk_comes_though_its_neighbours_cannot(server):
    with Game(server.url, cache="cache") as game:
        game.visit(radius=15)
        seen = set(game.resident)
    go_offline(server)
    with Game(server.url, cache="cache") as game:
        observer = game.world.add_observer((0, 0), radius=60)
        game.play_until(lambda: game.resident >= seen and game.failures)
        assert "answered 503" in game.failures[0]
        assert len(server.take_ranges()) < 30
        server.fault = lambda asked, reply: reply
        observer.wait()


def test_a_refusal_is_not_being_offline(server):
    read_all(server.url)
    server.fault = lambda asked, reply: Reply(403, {})
    with pytest.raises(owstream.UnavailableError, match="answered 403"):
        read_all(server.url)


def test_a_new_version_is_found_at_the_next_opening(server, versions):
    read_all(server.url)
    server.content = versions[1]
    read_all(server.url, version=1)
    go_offline(server)
    read_all(server.url, version=1)


@pytest.mark.parametrize("limit", [64 << 10, 300_000, 2_200_000])
def test_worlds_that_share_a_cache_keep_to_its_bound(mock, versions, limit):
    servers = [mock(versions[number % 2]) for number in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda number: read_all(servers[number].url, number % 2, cache_bytes=limit), range(3)))
    assert limit * 0.9 < cache_size() <= limit


def test_a_full_cache_keeps_the_newest_chunks_and_what_opens_the_world(server):
    with Game(server.url, cache="cache", cache_bytes=300_000) as game:
        for position in [(-60, -60), (-60, 60), (60, -60), (0, 0), (60, 60)]:
            game.visit(position)
    go_offline(server)
    with Game(server.url, cache="cache", cache_bytes=300_000) as game:
        game.visit((60, 60))
        assert "answered 503" in game.first_failure((-60, -60))


def test_a_cache_may_be_resized_and_leaves_other_files_alone(server):
    read_all(server.url, cache_bytes=20 << 20)
    Path("cache/notes.txt").write_text("")
    first = len(server.take_ranges())
    read_all(server.url, cache_bytes=22 << 20)
    # About a seventh as many, but which blocks move depends on the server's port.
    assert len(server.take_ranges()) < first * 2 / 3
    read_all(server.url, cache_bytes=100_000)
    assert cache_size() <= 100_000
    assert Path("cache/notes.txt").exists()


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_cache_only_misses_and_mends_itself(server, seed):
    generator = random.Random(seed)
    read_all(server.url, cache_bytes=4 << 20)
    for path in sorted(Path("cache").iterdir()):
        content = bytearray(path.read_bytes())
        for end in (4096, len(content), len(content)):
            start, size = generator.randrange(end), generator.choice([1, 100, 9000])
            content[start : start + size] = generator.choice([bytes(size), b"\xff" * size, generator.randbytes(size)])
        path.write_bytes(content[: generator.choice([None, generator.randrange(len(content))])])
    server.take_ranges()
    read_all(server.url, cache_bytes=4 << 20)
    assert server.take_ranges()
    read_all(server.url, cache_bytes=4 << 20)
    assert server.take_ranges() == []


def test_a_killed_process_leaves_a_cache_that_works(server):
    for requests in (3, 5, 7):
        server.take_ranges()
        with subprocess.Popen(command("verify", server.url, "--cache", "cache", "--cache-size", "300000")) as process:
            wait_until(lambda: len(server.log) >= requests or process.poll() is not None)  # noqa: B023
            time.sleep(0.001)
            process.kill()
        assert 0 < cache_size() <= 300_000
    read_all(server.url, cache_bytes=300_000)


def test_bytes_damaged_on_the_way_do_not_stay_in_the_cache(server):
    with Game(server.url, cache="cache") as game:
        server.fault = lambda asked, reply: reply._replace(body=bytes(len(reply.body)))
        with pytest.raises(owstream.UnavailableError, match="what came is not the pack"):
            game.world.read((7, 7))
    server.mend()
    with Game(server.url, cache="cache") as game:
        assert game.world.read((7, 7)) == chunk((7, 7))


def test_a_cache_that_cannot_be_is_refused(server):
    Path("file").write_text("")
    assert 'Cannot create the folder "file"' in refusal("info", server.url, "--cache", "file/cache")
    assert "at least 64KiB" in refusal("info", server.url, "--cache", "cache", "--cache-size", "1KiB")
    assert "--cache" in refusal("info", server.url, "--cache-size", "1MiB")
