"""No use of the package reads freed memory or crashes. These tests mean most under AddressSanitizer."""

import gc
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from project import run
from worlds import Host, content, window

import owstream
from owstream import World

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or fork")

PRELUDE = """
import math, os, signal, sys, threading, time
from concurrent.futures import Future
from owstream import *
from worlds import Host, content, window
pack = sys.argv[1]
"""


def run_script(script, pack):
    process = run(sys.executable, "-c", PRELUDE + script, pack, timeout=200)
    assert process.stderr == ""
    return process.stdout


def test_events_and_views_outlive_their_chunks_and_their_world(pack):
    with World(pack, budget_bytes=4000, hysteresis_s=0) as world:
        observer = world.add_observer((0, 0), 15)
        kept = [(event, memoryview(event.data), np.frombuffer(event.data, np.uint8)) for event in observer.wait()]
        retained, first_read = world.retain((0, 0)), world.read((3, 3))
        for x in range(-190, 190, 40):
            observer.move(x, 100)
            observer.wait()
            world.read((4, 4))
    assert len(kept) == len(window((0, 0), 15))
    for event, view, array in kept:
        assert event.data == bytes(view) == array.tobytes() == content(event.key)
    assert (retained.data, first_read) == (content((0, 0)), content((3, 3)))
    retained.release()


def test_every_use_after_close_is_an_exception(pack):
    with World(pack) as world:
        observer = world.add_observer((0, 0), 15)
        listing = world.chunks()
        next(listing)
    calls = [world.update, world.stats, world.info, world.layers, world.verify, lambda: list(listing)]
    calls += [observer.wait, observer.info, observer.remove, observer.change, lambda: observer.move(1, 1)]
    calls += [
        lambda method=method: method((0, 0)) for method in (world.read, world.explain, world.retain, world.invalidate)
    ]
    for call in calls:
        with pytest.raises(owstream.ClosedError):
            call()
    assert world.close() == []


@pytest.mark.parametrize("in_a_cycle", [False, True])
def test_a_forgotten_world_is_freed_with_a_warning(pack, in_a_cycle):
    disposed = threading.Semaphore(0)

    class Game:
        def __init__(self):
            prepare = self.prepare if in_a_cycle else lambda *_: "mesh"
            self.world = World(pack, prepare=prepare, dispose=lambda *_: disposed.release())

        def prepare(self, *_):
            return "mesh"

    with pytest.warns(ResourceWarning, match="not closed"):
        loads = len(Game().world.add_observer((0, 0), 25).wait())
        gc.collect()
    assert loads > 0
    assert all(disposed.acquire(timeout=60) for _ in range(loads))


def test_an_observer_keeps_its_world_alive(pack):
    observer = World(pack).add_observer((5, 5), 1)
    gc.collect()
    assert [event.data for event in observer.wait()] == [content((0, 0))]
    with pytest.warns(ResourceWarning):
        del observer
        gc.collect()


def test_a_world_may_lose_its_last_reference_on_its_own_worker(pack):
    script = """
import gc
dropped, disposed = threading.Event(), threading.Event()
entered = threading.Event()
def prepare(*_):
    entered.set()
    dropped.wait()
    owner.clear()
    gc.collect()
    return "mesh"
owner = [World(pack, prepare=prepare, dispose=lambda *_: disposed.set())]
owner[0].add_observer((5, 5), 1)
while not entered.wait(0.001):
    owner[0].update()
dropped.set()
print(disposed.wait(60))
"""
    assert run_script(script, pack) == "True\n"


@pytest.mark.parametrize("ending", ["pass", "del world", "world.abandon()", "daemon.start()"])
def test_the_interpreter_exits_cleanly_while_workers_run_python(pack, ending):
    script = f"""
entered = threading.Event()
def prepare(*_):
    entered.set()
    time.sleep(0.02)
    return "mesh"
def drive():
    try:
        while True:
            world.update()
    except ClosedError:
        pass
daemon = threading.Thread(target=drive, daemon=True)
unfinished = PackWriter(pack + ".unfinished")
world = World(pack, prepare=prepare, opener=lambda path: open(path, "rb"))
world.add_layer("never", (100, 100), lambda key: Future(), max_chunk_bytes=1)
world.add_observer((0, 0), 30)
while not entered.wait(0.001):
    world.update()
{ending}
print("done")
"""
    assert run_script(script, pack) == "done\n"
    assert os.listdir(pack.parent) == [pack.name]


def test_threads_share_a_world_and_one_closes_it_under_the_others(pack):
    host = Host()
    world = World(pack, on_event=host, hysteresis_s=0)
    under_way = threading.Barrier(4, timeout=60)

    def walk(y):
        observer = world.add_observer((0, y), 15)
        with pytest.raises(owstream.ClosedError):
            for step in range(10**9):
                x = step * 7 % 200 - 100
                observer.move(x, y)
                observer.wait()
                assert world.read((3, y // 10)) == content((3, y // 10))
                assert all(world.explain(key).data == content(key) for key in window((x, y), 15))
                if step == 30:
                    under_way.wait()

    with ThreadPoolExecutor(3) as pool, world:
        walks = [pool.submit(walk, y) for y in (-20, 0, 100)]
        under_way.wait()
    for finished in walks:
        finished.result()
    assert host.resident == {}


@posix_only
@pytest.mark.parametrize("clock", ["None", "SimulatedClock()"])
def test_ctrl_c_ends_an_endless_wait_and_the_world_goes_on(pack, clock):
    script = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
answer = Future()
with World(clock={clock}) as world:
    world.add_layer("slow", (10, 10), lambda key: answer, max_chunk_bytes=5)
    observer = world.add_observer((5, 5), 1)
    try:
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        observer.wait(math.inf)
    except KeyboardInterrupt:
        answer.set_result(b"here")
    print([event.data for event in observer.wait() if event.kind == EventKind.LOAD])
"""
    assert run_script(script, pack) == "[b'here']\n"


@posix_only
def test_interrupts_at_random_moments_lose_no_event(pack):
    script = """
import gc, random
gc.disable()  # Python drops an interrupt that lands in a finaliser.
signal.signal(signal.SIGALRM, signal.default_int_handler)
rng, interrupts = random.Random(1), 0
for attempt in range(300):
    events, clock = [], SimulatedClock() if attempt % 4 < 2 else None
    world = World(pack, on_event=events.append, prepare=lambda *_: 1, opener=lambda path: open(path, "rb"), clock=clock)
    observer = world.add_observer((0, 0), 15)
    try:
        signal.setitimer(signal.ITIMER_REAL, 10 ** rng.uniform(-5, -2))
        observer.wait()
        if attempt % 2:
            world.close()
        for _ in range(10000):
            time.sleep(0.001)
    except KeyboardInterrupt:
        interrupts += 1
    if attempt % 2 == 0:
        observer.wait()
        assert all(world.explain(key).data == content(key) for key in window((0, 0), 15))
    world.close()
    host = Host()
    host.take(events)
    assert host.resident == {}
print(interrupts)
"""
    assert run_script(script, pack) == "300\n"


@posix_only
def test_a_forked_child_sees_the_world_closed_and_leaves_it_to_its_parent(pack):
    script = """
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
# AddressSanitizer's malloc is not safe across a fork: the child hangs if a worker was inside it.
with World(pack, workers=0 if "asan" in os.environ.get("LD_PRELOAD", "") else None) as world:
    observer = world.add_observer((5, 5), 1)
    if os.fork() == 0:
        sys.exit(0 if world.closed else 1)
    print(os.wait()[1], len(observer.wait()))
"""
    assert run_script(script, pack) == "0 1\n"


def test_the_traceback_of_a_refused_call_can_be_collected(pack):
    script = """
import gc
def refused(call):
    try:
        call()
    except Error as error:
        in_a_cycle = error
    return in_a_cycle.__class__.__name__
with World(pack) as world:
    tiles = world.tiles(world.add_tile_layer("tiles", (1, 1)))
    print(refused(lambda: world.write(Key(0, 0, layer=9), b"x")), end="")
    print(refused(lambda: world.write(Key(0, 0, layer=9), memoryview(b"x"))), end="")
    print(refused(lambda: tiles.copy((0, 0), (1, 1), 99, out=memoryview(bytearray(4)).cast("i"))))
    gc.collect()
"""
    assert run_script(script, pack) == "ArgumentError" * 3 + "\n"
