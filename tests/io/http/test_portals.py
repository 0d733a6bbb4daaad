"""Networks and proxies that want a login, and answer in the server's place until they have it."""

from pathlib import Path

import pytest
from games import Game, chunk, files_of
from servers import Reply, age, certificate

import owstream

FAR = (70, 70)
PAGE = b"<html>" + b"Log in to use this network. " * 1000


def as_a_file(asked):
    """The page is served as any file would be, with its ranges."""
    first, last = map(int, asked.headers.get("range", "bytes=0-99").removeprefix("bytes=").split("-"))
    body = PAGE[first : last + 1]
    if not body:
        return Reply(416, {"Content-Range": f"bytes */{len(PAGE)}"})
    return Reply(206, {"Content-Range": f"bytes {first}-{first + len(body) - 1}/{len(PAGE)}"}, body)


PORTALS = {
    "page": lambda asked: Reply(200, {"Content-Type": "text/html"}, PAGE),
    "short page": lambda asked: Reply(200, {"Accept-Ranges": "bytes"}, PAGE[:40]),
    "file": as_a_file,
    "redirect": lambda asked: Reply(200, {}, PAGE) if asked.target == "/login" else Reply(302, {"Location": "/login"}),
    "407": lambda asked: Reply(407, {"Proxy-Authenticate": "Basic"}),
    "511": lambda asked: Reply(511, {}, PAGE[:40]),
}


@pytest.fixture
def host(mock, versions, sliced):
    return mock({"/world.ows": versions[0], **files_of(sliced[0], "/folder")})


@pytest.mark.parametrize("name", ["world.ows", "folder"])
@pytest.mark.parametrize("portal", PORTALS)
def test_behind_a_portal_a_warm_cache_plays_and_after_the_login_the_rest_comes(host, portal, name):
    url = f"http://{host.host}/{name}"
    with Game(url, cache="cache") as game:
        game.reach((0, 0))
    host.fault = lambda asked, reply: PORTALS[portal](asked)
    with Game(url, cache="cache") as game:
        game.reach((0, 0))
        assert game.failures == []
        with pytest.raises(owstream.UnavailableError, match=f'"{url}.*wants a login'):
            game.world.read((7, 7))
        host.mend()
        assert game.world.read((7, 7)) == chunk((7, 7))


@pytest.mark.parametrize("portal", ["page", "file", "redirect"])
def test_a_connection_that_a_portal_has_taken_is_not_used_after_the_login(server, portal):
    taken = set()

    def take(asked, reply):
        taken.add(asked.connection)
        return PORTALS[portal](asked)

    with Game(server.url) as game:
        server.fault = take
        with pytest.raises(owstream.UnavailableError, match="wants a login"):
            game.world.read((7, 7))
        server.fault = lambda asked, reply: PORTALS[portal](asked) if asked.connection in taken else reply
        assert game.world.read((7, 7)) == chunk((7, 7))


def test_a_portal_in_mid_game_leaves_no_chunk_of_a_slice_corrupt(host):
    with Game(f"http://{host.host}/folder/") as game:
        host.fault = lambda asked, reply: as_a_file(asked)
        game.world.add_observer((75, 75), radius=1)
        game.play_until(lambda: game.failures)
        assert "wants a login" in game.failures[0]
        host.mend()
        game.play_until(lambda: game.resident)


def test_without_a_cache_a_portal_is_named(server):
    server.fault = lambda asked, reply: PORTALS["page"](asked)
    with pytest.raises(owstream.UnavailableError, match=f'"{server.url}": a web page came in place of the file'):
        owstream.World(server.url)


def test_a_proxy_that_refuses_a_tunnel_is_named_and_leaves_a_warm_cache_working(
    nginx, mock, versions, tmp_path, monkeypatch
):
    Path("world.ows").write_bytes(versions[0])
    own = certificate("own", "IP:127.0.0.1")
    url = f"{nginx(age(tmp_path), tls=own).url}/world.ows"
    with Game(url, cache="cache", ca_file=own[0]) as game:
        game.reach((0, 0))
    proxy = mock(b"")
    proxy.fault = lambda asked, reply: PORTALS["407"](asked)
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("https_proxy", f"http://me:SECRET@{proxy.host}")
    with Game(url, cache="cache", ca_file=own[0]) as game:
        game.reach((0, 0))
        failure = game.first_failure(FAR)
    assert "the proxy answered 407" in failure
    assert "SECRET" not in failure
