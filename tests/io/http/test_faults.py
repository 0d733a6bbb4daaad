"""Servers that fail, lie, redirect, or change the pack."""

import base64
import ctypes
import email.utils
import itertools
import os
import socket
import threading
import time

import pytest
from cli import owstream as command_line
from games import Game, chunk, write_version
from project import built, run
from servers import Reply, age, wait_until

import owstream

FAR = (70, 70)
PASSING = {
    "408": lambda reply: Reply(408, {}),
    "429": lambda reply: Reply(429, {}),
    "500": lambda reply: Reply(500, {}, b"page" * 10000),
    "503": lambda reply: Reply(503, {}, b"page"),
    "cut": lambda reply: reply._replace(sent=10),
    "short": lambda reply: reply._replace(body=reply.body[:10]),
}
LIES = {
    "ignores ranges": lambda reply: Reply(200, {}, reply.body * 3),
    "another range": lambda reply: reply._replace(headers={**reply.headers, "Content-Range": "bytes 1-2/3"}),
    "sent another": lambda reply: reply._replace(body=reply.body * 2),
    "than the one": lambda reply: reply._replace(headers={}),
    "compresses": lambda reply: reply._replace(headers={**reply.headers, "Content-Encoding": "gzip"}),
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_never_reaches_the_game(server, fault):
    server.fail_next(1, PASSING[fault])
    with Game(server.url) as game:
        server.fail_next(3, PASSING[fault])
        game.visit()
    assert game.failures == []


def test_a_stalled_request_is_tried_again(server):
    with Game(server.url, timeout_s=0.5) as game:
        server.fail_next(1, lambda reply: None)
        game.visit()
        # Several requests go out together, so any of them may be the one that stalls.
        game.play_until(lambda: len({request.headers["range"] for request in server.log}) < len(server.log))
    assert game.failures == []


def test_the_pauses_grow_and_retry_after_is_kept(server):
    with Game(server.url) as game:
        server.fail_next(4, PASSING["503"])
        assert game.world.read((5, 5)) == chunk((5, 5))
        pauses = [b.time_s - a.time_s for a, b in itertools.pairwise(server.log[1:6])]
        assert all(pause >= 0.07 * 2**number for number, pause in enumerate(pauses))
        server.fail_next(1, lambda reply: Reply(429, {"Retry-After": "1"}))
        assert game.world.read((-5, 5)) == chunk((-5, 5))
        assert server.log[-1].time_s - server.log[-2].time_s >= 1


def test_opening_waits_as_long_as_the_server_asks_within_the_time_out(server):
    server.fail_next(1, lambda reply: Reply(429, {"Retry-After": "4"}))
    owstream.World(server.url).close()
    server.fail_next(1, lambda reply: Reply(429, {"Retry-After": "100"}))
    with pytest.raises(owstream.UnavailableError, match="answered 429"):
        owstream.World(server.url)


def test_a_folder_on_a_server_without_ranges_is_refused_as_that(server):
    server.fault = lambda asked, reply: Reply(200, {}, server.content) if "index" in asked.target else Reply(404, {})
    with pytest.raises(owstream.UnsupportedError, match="ignores ranges"):
        owstream.World(server.url)


def test_a_long_outage_is_reported_and_outlived(server):
    with Game(server.url, timeout_s=0.3) as game:
        server.fault = lambda asked, reply: Reply(503, {})
        assert f'"{server.url}": the server answered 503' in game.first_failure(FAR)
        with pytest.raises(owstream.UnavailableError, match="answered 503"):
            game.world.verify()
        server.fault = lambda asked, reply: reply
        game.visit(FAR)


def test_many_reads_are_in_flight_without_a_worker_each(server):
    with Game(server.url, options={"workers": 1}) as game:
        server.fault = lambda asked, reply: None
        for corner in itertools.product((-90, -30, 30, 90), repeat=2):
            game.world.add_observer((corner[0] + 5, corner[1] + 5), radius=1)
        game.play_until(lambda: len(server.log) > 8)


@pytest.mark.parametrize("ending", ["close", "abandon"])
@pytest.mark.parametrize("workers", [0, 2])
def test_a_server_that_hangs_holds_up_neither_frames_nor_the_end(server, ending, workers):
    world = owstream.World(server.url, workers=workers, http=owstream.Http(timeout_s=3600))
    server.fault = lambda asked, reply: None
    world.add_observer(FAR, radius=25)
    wait_until(lambda: world.update() or len(server.log) > 1)
    getattr(world, ending)()
    assert world.closed


def test_a_save_does_not_wait_for_a_server_that_hangs(server):
    with owstream.World(server.url, save="game.save", http=owstream.Http(timeout_s=3600)) as world:
        server.fault = lambda asked, reply: None
        world.write((7, 7), b"a crater")
        world.flush()
    server.fault = lambda asked, reply: reply
    with owstream.World(server.url, save="game.save") as world:
        assert world.read((7, 7)) == b"a crater"


@pytest.mark.parametrize("lie", LIES)
def test_bytes_that_are_not_the_range_are_refused(server, lie):
    with Game(server.url) as game:
        server.fault = lambda asked, reply: LIES[lie](reply)
        assert lie in game.first_failure(FAR)
    with pytest.raises(owstream.UnsupportedError, match=lie):
        owstream.World(server.url)


def with_validators(server, validators):
    def fault(asked, reply):
        return reply._replace(headers={"Content-Range": reply.headers["Content-Range"], **validators()})

    server.fault = fault


def written_this_second():
    return {"ETag": '"same"', "Last-Modified": email.utils.formatdate(time.time() + 1000, usegmt=True)}


@pytest.mark.parametrize("cache", [None, "cache"])
@pytest.mark.parametrize("case", ["etag", "no validator", "too young", "longer"])
def test_a_replaced_pack_is_an_error_and_never_mixed(server, versions, case, cache):
    if case in ("no validator", "too young"):
        validators = written_this_second() if case == "too young" else {}
        with_validators(server, lambda: validators)
    with Game(server.url, cache=cache) as game:
        game.visit()
        server.content = versions[1] + b"\0" * (case == "longer")
        assert f'"{server.url}" has been replaced' in game.first_failure(FAR)
        with pytest.raises(owstream.MismatchError, match="has been replaced"):
            game.world.read((-8, 8))
    with Game(server.url, version=1, cache=cache) as game:
        game.visit()


def test_a_replaced_folder_of_slices_is_an_error(nginx, tmp_path):
    write_version(tmp_path / "world", 0, slice_cells=4)
    with Game(f"{nginx(age(tmp_path)).url}/world") as game:
        game.visit()
        write_version(tmp_path / "world", 1, slice_cells=4)
        assert 'index.ows" has been replaced' in game.first_failure(FAR)


def test_servers_that_tag_the_same_pack_differently_are_one(server):
    tags, lock = itertools.cycle(['"a"', '"b"', 'W/"c"']), threading.Lock()

    def next_tag():
        with lock:
            return {"ETag": next(tags)}

    with_validators(server, next_tag)
    with Game(server.url) as game:
        game.visit(radius=50)
    assert game.failures == []


def redirect(server, place):
    server.fault = lambda asked, reply: reply if "moved" in asked.target else Reply(302, {"Location": place})


@pytest.mark.parametrize("form", ["http://{}/moved", "//{}/moved"])
def test_credentials_do_not_follow_a_redirect_to_another_host(server, mock, versions, form):
    other = mock(versions[0])
    redirect(server, form.format(other.host))
    with Game(f"http://me:p%40ss@{server.host}/world.ows?sig=SECRET", headers={"X-Key": "SECRET"}) as game:
        game.visit()
    login = "Basic " + base64.b64encode(b"me:p@ss").decode()
    sent = {(asked.target, asked.headers["x-key"], asked.headers["authorization"]) for asked in server.log}
    assert sent == {("/world.ows?sig=SECRET", "SECRET", login)}
    assert {asked.target for asked in other.log} == {"/moved"}
    names = {name for asked in other.log for name in asked.headers}
    assert names == {"host", "user-agent", "accept", "accept-encoding", "range"}


def test_credentials_follow_a_redirect_within_the_host(server):
    redirect(server, "/moved")
    command_line("info", f"http://me:pass@{server.host}/world.ows", "--header", "X-Key: 1", "--header", "X-Other: 2")
    assert server.log[-1].target == "/moved"
    assert {"x-key", "x-other", "authorization"} <= set(server.log[-1].headers)


def test_a_redirect_leads_only_to_the_web_and_not_for_ever(server, tmp_path):
    redirect(server, write_version(tmp_path / "local.ows", 0).as_uri())
    with pytest.raises(owstream.UnavailableError, match="not an http or https URL"):
        owstream.World(server.url)
    redirect(server, "/again")
    with pytest.raises(owstream.UnavailableError, match="more than 10 times"):
        owstream.World(server.url)


@pytest.mark.parametrize("headers", [{"X": "SECRET\r\nY: 1"}, {"Range": "SECRET"}, {"X": "SECRET\0"}, ["X: SECRET"]])
def test_a_bad_header_is_refused_and_not_shown(server, headers):
    http = owstream.Http(headers=headers)
    with pytest.raises(owstream.ArgumentError) as refusal:
        owstream.World(server.url, http=http)
    assert "SECRET" not in f"{refusal.value} {http}"
    assert server.log == []


def test_on_a_simulated_clock_a_url_takes_the_clocks_latency(server):
    clock = owstream.SimulatedClock(latency_s=2)
    with Game(server.url, options={"clock": clock}) as game:
        game.visit()
    assert clock.now_s == pytest.approx(4, abs=0.1)  # The index, and then the chunks.


def test_a_fault_in_the_pack_does_not_show_the_signature(server, tmp_path):
    with owstream.PackWriter(tmp_path / "bad.ows") as pack:
        pack.add_layer("ground", (10, 10), format="a.custom.layer")
    # The writer would not make a tile layer with no grid, so it is renamed, and the checksums are mended.
    content = bytearray((tmp_path / "bad.ows").read_bytes().replace(b"a.custom.layer", b"owstream.tiles"))
    xxh3 = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_char_p, ctypes.c_size_t)(
        ("XXH3_64bits", ctypes.CDLL("libxxhash.so.0"))
    )
    for at, start, size in [(48, 64, int.from_bytes(content[12:16], "little")), (56, 0, 56)]:
        content[at : at + 8] = xxh3(bytes(content[start : start + size]), size).to_bytes(8, "little")
    server.content = bytes(content)
    with pytest.raises(owstream.CorruptError, match=f'of "{server.url}" has no grid'):
        owstream.World(f"{server.url}?sig=SECRET")


def test_a_generator_reads_its_input_from_the_server(server):
    made = {}
    with owstream.World(server.url) as world:
        copies = world.add_layer("copies", (10, 10))
        world.add_generator("copies", lambda scope, key, seed: scope.read(key[:2]), inputs={"ground": 0})
        server.fail_next(2, PASSING["503"])
        for event in world.add_observer((75, 75), radius=1).wait():
            made[event.key] = event.data
    assert made[owstream.Key(7, 7, layer=copies)] == chunk((7, 7))


def test_without_libcurl_only_urls_are_refused(tmp_path):
    if "libcurl" in run("ldd", built("OWSTREAM_CLI")).stdout:
        pytest.skip("this build links libcurl")
    for name in ("libcurl.so.4", "libcurl-gnutls.so.4", "libcurl-nss.so.4"):
        (tmp_path / name).write_text("not a library")
    without = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path)}
    command_line("generate", "terrain", "-o", tmp_path / "world.ows", "--cells", "1x1", env=without)
    command_line("info", tmp_path / "world.ows", env=without)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/world.ows"
        assert "needs libcurl.so.4" in command_line("info", url, env=without, status=2).stderr


def test_the_log_does_not_show_the_signature(server):
    lines = []
    with owstream.World(f"{server.url}?sig=SECRET", on_log=lambda _, text: lines.append(text)) as world:
        world.mount(f"{server.url}?other=SECRET")
    assert server.url in lines[0]
    assert any("mount" in line for line in lines)
    assert [line for line in lines if "SECRET" in line] == []
