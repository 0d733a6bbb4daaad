"""Sources, file readers, prepare and dispose, and what becomes of their exceptions."""

import io
import threading
import zipfile
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pytest
from worlds import CELL, Host, content, window

import owstream
from owstream import EventKind, Key, SimulatedClock, World


class Boom(Exception):
    pass


def sourced(source, **options):
    world = World(**options)
    world.add_layer("ground", (CELL, CELL), source, max_chunk_bytes=100)
    return world


def wait_through_booms(observer, host):
    """Returns how many exceptions came out on the way."""
    try:
        host.take(observer.wait())
    except Boom:
        return 1 + wait_through_booms(observer, host)
    return 0


def test_a_source_gives_arrays_and_leaves_holes(clock):
    def source(key):
        return None if key.x == 0 else np.frombuffer(content(key), np.uint16)

    host = Host()
    with sourced(source, on_event=host, clock=clock) as world:
        world.add_observer((0, 0), 25).wait()
        assert host.holds(key for key in window((0, 0), 25) if key.x != 0)


def test_a_source_may_answer_later_from_another_thread():
    host = Host()
    with ThreadPoolExecutor(3) as pool, sourced(lambda key: pool.submit(content, key), on_event=host) as world:
        world.add_observer((0, 0), 60).wait()
        assert host.holds(window((0, 0), 60))


def test_an_answer_that_never_comes_does_not_hold_up_close_and_a_late_one_is_dropped(clock):
    future, host = Future(), Host()
    with sourced(lambda _: future, on_event=host, clock=clock) as world, pytest.raises(owstream.TimedOutError):
        world.add_observer((0, 0), 25).wait(0.1)
    assert world.closed
    future.set_result(b"late")
    assert host.events == []


def test_unavailable_is_retried_and_corrupt_is_final(clock):
    asked = Counter()

    def source(key):
        asked[key] += 1
        if key.x == 1:
            raise owstream.CorruptError
        if asked[key] < 3:
            raise owstream.UnavailableError
        return content(key)

    host = Host()
    with sourced(source, on_event=host, clock=clock) as world:
        with pytest.raises(owstream.CorruptError):
            world.add_observer((10, 5), 1).wait()
        assert host.holds([Key(0, 0)])
    assert asked == {Key(0, 0): 3, Key(1, 0): 1}
    failures = {(event.key.x, type(event.error)) for event in host.events if event.kind == EventKind.FAIL}
    assert failures == {(0, owstream.UnavailableError), (1, owstream.CorruptError)}


@pytest.mark.parametrize(
    ("answer", "error"), [(bytes(101), owstream.ArgumentError), ("text", TypeError), (7, TypeError)]
)
def test_a_wrong_answer_is_an_exception(answer, error):
    with sourced(lambda _: answer, clock=SimulatedClock()) as world:
        world.add_observer((5, 5), 1)
        with pytest.raises(error):
            world.update()


def test_invalidate_brings_resident_chunks_again():
    version, host = [b"old"], Host()
    with sourced(lambda _: version[0], on_event=host, clock=SimulatedClock()) as world:
        world.add_observer((15, 5), 6, shape=owstream.Shape.BOX).wait()
        version[0] = b"new"
        world.invalidate((0, 0), (1, 0))
        world.invalidate((2, 1))
        world.update()
        assert {key[:2] for key, data in host.resident.items() if data == b"new"} == {(0, 0), (1, 0), (2, 1)}


def test_a_world_streams_from_inside_an_archive(pack, tmp_path, clock):
    with zipfile.ZipFile(tmp_path / "game.zip", "w") as archive:
        archive.write(pack, "data/world.ows")
    opened, host = [], Host()
    with zipfile.ZipFile(tmp_path / "game.zip") as archive:

        def opener(path):
            opened.append(archive.open(path))
            return opened[-1]

        with World("data/world.ows", opener=opener, on_event=host, clock=clock) as world:
            world.add_observer((0, 0), 45).wait()
            assert host.holds(window((0, 0), 45))
        with pytest.raises(owstream.AbsentError, match=r"other\.ows"):
            World("other.ows", opener=opener, clock=clock)
    assert opened
    assert all(file.closed for file in opened)


def test_an_exception_in_a_file_reader_reaches_the_caller(pack, clock):
    faults = [Boom()]

    class Flaky(io.BytesIO):
        def read(self, size):
            if faults:
                raise faults.pop()
            return super().read(min(size, 1000))

    with pytest.raises(Boom):
        World(pack, opener=lambda _: Flaky(pack.read_bytes()), clock=clock)
    host = Host()
    with World(pack, opener=lambda _: Flaky(pack.read_bytes()), clock=clock) as world:
        faults.append(Boom())
        assert wait_through_booms(world.add_observer((0, 0), 25), host) == 1
        assert host.holds(window((0, 0), 25))


@pytest.mark.parametrize("iterate", [False, True])
def test_each_prepared_object_comes_with_its_events_and_is_disposed_of_once(pack, clock, iterate):
    made, disposed, host = [], Counter(), Host()

    def prepare(key, data):
        made.append({"key": key, "data": data})
        return made[-1]

    def on_event(event):
        assert event.prepared == {"key": event.key, "data": content(event.key)}
        assert world.closed or id(event.prepared) not in disposed
        host(event)

    def dispose(key, mesh):
        assert mesh["key"] == key
        disposed[id(mesh)] += 1

    options = {"on_event": None if iterate else on_event, "hysteresis_s": 0, "lookahead_s": 0, "clock": clock}
    with World(pack, prepare=prepare, dispose=dispose, **options) as world:
        observer = world.add_observer((0, 0), 25)
        for step in range(-150, 150, 10):
            observer.move(step, 0)
            for event in world.update() if step % 40 else observer.wait():
                on_event(event)
        assert disposed
        for event in world.close():
            on_event(event)
    assert host.resident == {}
    assert disposed == {id(mesh): 1 for mesh in made}


@pytest.mark.parametrize("error", [Boom, owstream.TimedOutError, KeyboardInterrupt])
def test_an_exception_in_on_event_reaches_the_caller_and_loses_no_event(pack, clock, error):
    host = Host()

    def on_event(event):
        host(event)
        if event.kind == EventKind.LOAD:
            raise error(event.key)

    with World(pack, on_event=on_event, clock=clock) as world:
        observer = world.add_observer((0, 0), 25)
        raised = set()
        for _ in window((0, 0), 25):
            with pytest.raises(error) as caught:
                observer.wait()
            raised.add(caught.value.args[0])
        assert observer.ready
        assert raised == window((0, 0), 25)
        assert host.holds(raised)


@pytest.mark.parametrize("iterate", [False, True])
@pytest.mark.parametrize("where", ["source", "prepare"])
def test_an_exception_on_a_worker_reaches_update_and_loses_no_event(clock, where, iterate):
    armed, host = {Key(1, 1): Boom()}, Host()

    def hook(name, key, result):
        if name == where and key in armed:
            raise armed.pop(key)
        return result

    options = {"on_event": None if iterate else host, "prepare": lambda key, _: hook("prepare", key, "mesh")}
    with sourced(lambda key: hook("source", key, content(key)), clock=clock, **options) as world:
        observer = world.add_observer((0, 0), 25)
        with pytest.raises(Boom):
            while True:
                host.take(world.update())
        host.take(observer.wait())
        assert host.holds(window((0, 0), 25))


def test_exceptions_that_come_together_are_all_named():
    def source(key):
        raise Boom(key.x)

    with sourced(source, clock=SimulatedClock()) as world:
        world.add_observer((10, 5), 1)
        with pytest.raises(Boom) as caught:
            world.update()
    assert caught.value.__notes__ == [f"Another callback raised Boom({1 - caught.value.args[0]})"]


@pytest.mark.parametrize("where", ["on_event", "dispose"])
def test_close_delivers_everything_and_closes_before_it_raises(pack, clock, where):
    host, disposed = Host(), set()

    def on_event(event):
        host(event)
        if where == "on_event" and event.kind == EventKind.EVICT:
            raise Boom

    def dispose(key, _):
        disposed.add(key)
        if where == "dispose":
            raise Boom

    world = World(pack, on_event=on_event, prepare=lambda *_: "mesh", dispose=dispose, clock=clock)
    world.add_observer((0, 0), 25).wait()
    with pytest.raises(Boom):
        world.close()
    assert world.closed
    assert host.resident == {}
    assert disposed == window((0, 0), 25)


def test_on_event_may_use_the_world_but_not_drive_or_end_it(pack, clock):
    def on_event(event):
        for refused in (world.update, world.close, world.abandon, observer.wait):
            with pytest.raises(owstream.StateError, match="inside a callback"):
                refused()
        if event.kind == EventKind.LOAD:
            world.set_cost(event.key, 7)

    with World(pack, on_event=on_event, clock=clock) as world:
        observer = world.add_observer((0, 0), 25)
        observer.wait()
        assert world.stats().host_bytes == 7 * len(window((0, 0), 25))


@pytest.mark.parametrize("method", ["close", "update", "stats"])
def test_a_worker_callback_may_not_call_the_world(pack, clock, method):
    with World(pack, prepare=lambda *_: getattr(world, method)(), clock=clock) as world:
        with pytest.raises(owstream.StateError, match="only on_event"):
            world.add_observer((5, 5), 1).wait()
        assert not world.closed


def test_a_stuck_callback_times_close_out_and_the_world_can_then_be_abandoned(pack):
    entered, proceed, disposed = threading.Event(), threading.Event(), threading.Event()

    def prepare(*_):
        entered.set()
        return proceed.wait()

    world = World(pack, prepare=prepare, dispose=lambda *_: disposed.set())
    world.add_observer((5, 5), 1)
    while not entered.wait(0.001):
        world.update()
    try:
        with pytest.raises(owstream.TimedOutError):
            world.close(0.1)
        assert not world.closed
        world.abandon()
        assert world.close() == []
        with pytest.raises(owstream.ClosedError):
            world.update()
    finally:
        proceed.set()
    assert disposed.wait(60)
