"""What RFC 9110 lets a server do with a range and with validators."""

import email.utils
import itertools
import time

import pytest
from games import KEYS, Game, chunk, files_of
from servers import Reply

import owstream

FAR = (70, 70)


@pytest.mark.parametrize(("headers", "count"), [({}, 1), ({"Accept-Ranges": "bytes"}, 2)])
def test_the_whole_file_for_a_range_is_asked_for_again(server, headers, count):
    server.fail_next(count, lambda reply: Reply(200, headers, server.content))
    with Game(server.url) as game:
        server.fail_next(count, lambda reply: Reply(200, headers, server.content))
        assert game.world.read((7, 7)) == chunk((7, 7))


def in_parts(reply, most=5000):
    if reply.status != 206:
        return reply
    span, size = reply.headers["Content-Range"].split("/")
    first, body = int(span.removeprefix("bytes ").partition("-")[0]), reply.body[:most]
    return Reply(206, {**reply.headers, "Content-Range": f"bytes {first}-{first + len(body) - 1}/{size}"}, body)


def without_size(reply):
    if reply.status != 206:
        return reply
    span = reply.headers["Content-Range"].partition("/")[0]
    return reply._replace(headers={**reply.headers, "Content-Range": f"{span}/*"})


@pytest.mark.parametrize("habit", [in_parts, without_size])
@pytest.mark.parametrize("name", ["world.ows", "folder/"])
def test_a_range_may_come_in_parts_or_without_the_size_of_the_file(mock, versions, sliced, habit, name):
    server = mock({"/world.ows": versions[0], **files_of(sliced[0], "/folder")})
    server.fault = lambda asked, reply: habit(reply)
    for is_cached in (False, True):
        with Game(f"http://{server.host}/{name}", cache="cache") as game:
            game.reach(FAR)
            assert game.world.read(KEYS[0]) == chunk(KEYS[0])
        assert game.failures == []
        assert (server.take_ranges() == []) == is_cached


def test_parts_of_two_versions_are_not_joined(server, versions):
    def change_after_the_first_part(reply):
        server.content = versions[1]
        return in_parts(reply, 1000)

    with Game(server.url) as game:
        server.fail_next(1, change_after_the_first_part)
        with pytest.raises(owstream.MismatchError, match="has been replaced"):
            game.world.read((7, 7))
        first, _, again, _ = server.take_ranges()[-4:]
        assert again == first


def with_new_dates(server, etag, start_s):
    """Each answer has another Last-Modified, as when servers have had their copies at different times."""
    dates = (email.utils.formatdate(start_s + number, usegmt=True) for number in itertools.count())
    server.fault = lambda asked, reply: reply._replace(
        headers={**reply.headers, "ETag": etag, "Last-Modified": next(dates)}
    )


@pytest.mark.parametrize(("age_s", "checks"), [(3600, 0), (-3600, 1)])
def test_a_strong_etag_is_one_version_whatever_its_date(server, age_s, checks):
    with_new_dates(server, '"one"', time.time() - age_s)
    with Game(server.url) as game:
        assert all(game.world.read((x, 7)) == chunk((x, 7)) for x in (-8, 0, 8))
    assert server.take_ranges().count("bytes=0-63") == checks


def test_a_weak_etag_with_a_new_date_is_not_trusted(server, versions):
    with_new_dates(server, 'W/"one"', time.time() - 3600)
    with Game(server.url) as game:
        server.content = versions[1]
        with pytest.raises(owstream.MismatchError, match="has been replaced"):
            game.world.read((7, 7))


@pytest.mark.parametrize("status", [400, 401, 403, 410])
def test_an_expired_signature_gets_a_hint_whatever_its_status(server, status):
    hint = rf'"{server.url}": the server answered {status}.*a signed URL has (not )?expired'
    with Game(f"{server.url}?sig=SECRET") as game:
        server.fault = lambda asked, reply: Reply(status, {}, b"<Code>ExpiredToken</Code> SECRET")
        with pytest.raises(owstream.UnavailableError, match=hint) as in_play:
            game.world.read((7, 7))
    with pytest.raises(owstream.Error, match=hint) as at_opening:
        owstream.World(f"{server.url}?sig=SECRET")
    assert "SECRET" not in f"{in_play.value} {at_opening.value}"
