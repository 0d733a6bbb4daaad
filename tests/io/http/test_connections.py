"""Connections that go silent, responses that drip, and name look-ups that hang."""

import ctypes
import os
import shlex
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from games import Game, chunk
from project import run
from relay import Relay
from servers import PLAIN_ENVIRONMENT, Reply, age, certificate, wait_until

HERE = Path(__file__).parent
ONE_CELL = {"position": (75, 75), "radius": 1}


def test_a_silent_http_2_connection_is_replaced(nginx, versions, tmp_path):
    Path("world.ows").write_bytes(versions[0])
    own = certificate("own", "IP:127.0.0.1")
    server = nginx(age(tmp_path), tls=own)
    with Relay(server.port) as relay:
        with Game(f"https://127.0.0.1:{relay.port}/world.ows", ca_file=own[0], timeout_s=0.5) as game:
            game.reach((0, 0))
            relay.change_network()
            game.reach((70, 70))
        assert relay.used_while_silent
    assert {request["protocol"] for request in server.take_log()} == {"HTTP/2.0"}


def test_after_one_silent_http_1_connection_the_idle_ones_are_not_tried(server):
    with Relay(server.port) as relay, Game(f"http://127.0.0.1:{relay.port}/world.ows", timeout_s=0.5) as game:
        # No answer comes until three connections are open.
        enough = threading.Event()
        server.fault = lambda asked, reply: (enough.wait(), reply)[1]
        for corner in (-55, 5, 55):
            game.world.add_observer((corner, -55), radius=1)
        game.play_until(lambda: len(relay.clients) >= 3)
        enough.set()
        game.play_until(lambda: len(game.resident) == 3)
        relay.change_network()
        game.reach(**ONE_CELL)
        assert len(relay.used_while_silent) <= 1


def test_the_first_retry_after_an_outage_brings_all_that_was_missing(server):
    def comes_at_once(game):
        """The game's clock stands still but for one step, so each chunk is tried again only once."""
        server.fault = lambda asked, reply: Reply(403, {})
        cells = [(x, y) for x in (-55, 55) for y in (-55, 55)]
        for cell in cells:
            game.world.add_observer(cell, radius=1)
        wait_until(lambda: game.world.update(0) or len(game.failures) == len(cells))
        server.fault = lambda asked, reply: (time.sleep(0.05), reply)[1]
        time.sleep(1.1)  # A server that has failed is left alone for a second.
        wait_until(lambda: game.world.update(100) or (game.resident and game.world.stats().loading_chunks == 0))
        return len(game.resident) == len(cells)

    def attempt():
        server.mend()
        with Game(server.url) as game:
            return comes_at_once(game)

    # On a busy machine the first answer may come too late for the reads that wait for it.
    assert any(attempt() for _ in range(5))


def test_a_response_that_drips_times_out(server):
    with Game(server.url, timeout_s=0.3) as game:
        server.fault = lambda asked, reply: reply._replace(drip=(1, 0.05))
        assert f'"{server.url}": the request timed out' in game.first_failure((70, 70))
        server.mend()
        game.read_in_the_end((7, 7))


def test_a_slow_response_may_take_longer_than_the_time_out(server):
    with Game(server.url, timeout_s=0.3) as game:
        server.fault = lambda asked, reply: reply._replace(drip=(100, 0.02))
        game.reach(**ONE_CELL)


def test_a_request_that_is_doing_well_outlives_the_connections_that_are_replaced(server):
    held, replaced = threading.Event(), threading.Event()

    def hold(reply):
        held.set()
        replaced.wait()
        return reply

    with Game(server.url) as game:
        server.take_ranges()
        server.fail_next(1, hold)
        game.world.add_observer(**ONE_CELL)
        game.play_until(held.is_set)
        server.fail_next(1, lambda reply: reply._replace(sent=1))
        assert game.world.read((-7, -7)) == chunk((-7, -7))
        replaced.set()
        game.play_until(lambda: game.resident)
    first, *later = server.take_ranges()
    assert first not in later


@pytest.fixture(scope="module")
def look_up_mock(tmp_path_factory):
    """A folder with the resolver's mock, and with libcurl's over the real one."""
    real = ctypes.CDLL("libcurl.so.4")
    real.curl_version.restype = ctypes.c_char_p
    if b"c-ares" in real.curl_version():
        pytest.skip("this libcurl does not use getaddrinfo, so it would ask a real resolver")
    path = next(line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libcurl" in line)
    folder = tmp_path_factory.mktemp("look-up")
    build = [*shlex.split(os.environ["CC"]), "-shared", "-fPIC", "-Wl,--no-as-needed"]
    # Linking with an empty library of that name makes the mock load the real one by its path.
    run(*build, "-xc", os.devnull, f"-Wl,-soname,{path}", "-o", folder / "empty.so", env=PLAIN_ENVIRONMENT)
    inputs = [HERE / "libcurl_mock.c", folder / "empty.so", "-ldl"]
    run(*build, *inputs, "-Wl,-soname,libcurl.so.4", "-o", folder / "libcurl.so.4", env=PLAIN_ENVIRONMENT)
    run(*build, HERE / "look_up_mock.c", "-ldl", "-o", folder / "resolver.so", env=PLAIN_ENVIRONMENT)
    return folder


def test_a_name_look_up_that_hangs_holds_up_nothing(server, look_up_mock):
    url = f"http://world.invalid:{server.port}/world.ows"
    # Preloading libcurl too would start its libraries before AddressSanitizer, which then hangs.
    preload = f"{os.environ.get('LD_PRELOAD', '')} {look_up_mock / 'resolver.so'}"

    def play(libcurl):
        Path(libcurl).mkdir()
        environment = {**os.environ, "LD_PRELOAD": preload, "MOCK_LIBCURL": libcurl, "LSAN_OPTIONS": "detect_leaks=0"}
        environment["LD_LIBRARY_PATH"] = str(look_up_mock)
        return run(sys.executable, HERE / "look_up_game.py", url, cwd=libcurl, env=environment, timeout=300).stdout

    with ThreadPoolExecutor() as pool:
        for failure in pool.map(play, ["as it is", "before 7.87", "from 8.20"]):
            assert f'"{url}": the request timed out while the server\'s name was looked up' in failure
