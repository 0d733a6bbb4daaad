"""Redirects are remembered, and followed anew when their targets fail."""

import email.utils
import time

import pytest
from games import Game, chunk, files_of
from servers import Reply

import owstream

FAR = (70, 70)


def redirect(server, target_of, status=302):
    """`target_of(target)` gives a location, a reply, or None to serve the file."""

    def fault(asked, reply):
        found = target_of(asked.target)
        return Reply(status, {"Location": found}) if isinstance(found, str) else found or reply

    server.fault = fault


def times_asked(server, part):
    return sum(part in asked.target for asked in server.log)


@pytest.fixture
def store(mock, versions, sliced):
    files = {"/v0.ows": versions[0], "/v1.ows": versions[1]}
    server = mock({**files, **files_of(sliced[0], "/v0"), **files_of(sliced[1], "/v1")})
    server.url = f"http://{server.host}/latest.ows"
    return server


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_followed_once(store, status):
    redirect(store, {"/latest.ows": "/v0.ows"}.get, status)
    with Game(store.url) as game:
        game.reach(FAR)
    assert times_asked(store, "latest") == 1 < times_asked(store, "v0")


@pytest.mark.parametrize("form", ["/v{}.ows", "/v{}/index.ows", "/v{}/"])
def test_a_player_keeps_their_version_when_latest_moves_on(store, form):
    redirect(store, {"/latest.ows": form.format(0)}.get)
    with Game(store.url, cache="cache") as game:
        store.log.clear()
        game.reach((0, 0))
        redirect(store, {"/latest.ows": form.format(1)}.get)
        game.reach(FAR)
    assert game.failures == []
    assert times_asked(store, "/v0") == len(store.log)
    with Game(store.url, version=1, cache="cache") as game:
        game.reach(FAR)


@pytest.mark.parametrize("target", ["/v0/index.ows", "/v0/"])
def test_a_world_that_opened_offline_finds_its_slices_when_the_network_is_back(store, target):
    redirect(store, {"/latest.ows": target}.get)
    with Game(store.url, cache="cache") as game:
        game.reach((0, 0))
    store.fault = lambda asked, reply: Reply(407, {})
    with Game(store.url, cache="cache") as game:
        game.reach((0, 0))
        redirect(store, {"/latest.ows": target}.get)
        assert game.world.read((7, 7)) == chunk((7, 7))


@pytest.mark.parametrize("target", ["/v0.ows", "/v0/index.ows"])
def test_a_target_whose_signature_has_expired_is_asked_for_anew(store, target):
    def sign(signature):
        expired = Reply(400, {})
        redirect(store, lambda at: f"{target}?{signature}" if "latest" in at else None if signature in at else expired)

    sign("sig=first")
    with Game(store.url) as game:
        game.reach((0, 0))
        sign("sig=second")
        assert all(game.world.read((x, 7)) == chunk((x, 7)) for x in (-8, 0, 8))
    assert times_asked(store, "latest") == 2


def test_a_mirror_that_has_gone_is_left_for_another(store, mock, versions):
    gone, other = mock(versions[0]), mock(versions[0])
    redirect(store, lambda target: gone.url)
    with Game(store.url, timeout_s=0.2) as game:
        gone.fault = lambda asked, reply: Reply(503, {})
        redirect(store, lambda target: other.url)
        game.reach(FAR)
    assert other.log


def test_slices_may_each_have_a_redirect_of_their_own(mock, store):
    def sign(target):
        return f"/v0/{target.rpartition('/')[2]}?for={target.rpartition('/')[2]}"

    gateway = mock({})
    redirect(gateway, lambda target: f"http://{store.host}{sign(target)}")
    redirect(store, lambda target: None if target == sign(target.partition("?")[0]) else Reply(403, {}))
    with Game(f"http://{gateway.host}/world/") as game:
        assert all(game.world.read(key) == chunk(key) for key in [(0, 0), (3, 3), (-8, 7), (8, 7)])
    # Only the first slice is sought beside the index, and no file is asked for twice.
    assert sum("slice" in asked.target and "for=index" in asked.target for asked in store.log) == 1
    assert len({asked.target for asked in gateway.log}) == len(gateway.log) == 4


def test_slices_beside_a_target_on_another_host_get_no_credentials(mock, store):
    gateway = mock({})
    redirect(gateway, lambda target: f"http://{store.host}/v0/index.ows")
    with Game(f"http://me:SECRET@{gateway.host}/latest.ows?sig=SECRET", headers={"X-Key": "SECRET"}) as game:
        game.reach(FAR)
    assert times_asked(store, "slice") > 0
    assert [asked for asked in store.log if "SECRET" in str(asked) or "authorization" in asked.headers] == []


def test_an_etag_counts_only_at_the_url_that_gave_it(store):
    tags = {"ETag": '"size and time"', "Last-Modified": email.utils.formatdate(time.time() - 3600, usegmt=True)}

    def publish(name):
        def fault(asked, reply):
            if asked.target != name:
                return Reply(302, {"Location": name}) if "latest" in asked.target else Reply(404, {})
            is_held = asked.headers.get("if-none-match") == tags["ETag"]
            return Reply(304, tags) if is_held else reply._replace(headers={**reply.headers, **tags})

        store.fault = fault

    publish("/v0.ows")
    with Game(store.url, cache="cache") as game:
        game.reach((0, 0))
        publish("/v1.ows")
        with pytest.raises(owstream.MismatchError, match="has been replaced"):
            game.world.read((7, 7))
    for version in (1, 0):
        publish(f"/v{version}.ows")
        with Game(store.url, version, cache="cache") as game:
            game.reach((0, 0))
