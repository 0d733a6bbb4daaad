"""However a world ends, its changes are saved or the program is told."""

import gc
import os
import sys

import pytest
from project import run

import owstream
from owstream import SaveWarning, World

PRELUDE = """
import gc, math, resource, signal, sys, threading, time
import owstream
from owstream import *
pack, save = sys.argv[1:]
def fill_the_disk(full=True):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    resource.setrlimit(resource.RLIMIT_FSIZE, (0 if full else hard, hard))
def edited(**options):
    world = World(pack, save=save, commit_interval_s=math.inf, **options)
    world.write_record("player", b"alive")
    return world
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="limits the size of files")


def run_script(script, pack, save, status=0):
    return run(sys.executable, "-c", PRELUDE + script, pack, save, status=status, timeout=200)


def player_in(pack, save):
    with World(pack, save=save) as world:
        try:
            return world.read_record("player")
        except owstream.AbsentError:
            return None


def test_an_exception_in_the_block_still_saves(pack, save):
    with pytest.raises(ZeroDivisionError), World(pack, save=save) as world:
        world.write_record("player", b"alive")
        raise ZeroDivisionError
    assert player_in(pack, save) == b"alive"


def test_abandon_quits_without_saving_and_the_save_opens_again_at_once(pack, save, clock):
    with World(pack, save=save, clock=clock) as world:
        world.write_record("player", b"alive")
        world.flush()
        world.write_record("player", b"dead")
        world.abandon()
    assert player_in(pack, save) == b"alive"


def test_a_collected_world_saves_what_was_written_and_what_was_marked(pack, save, clock):
    class Game:
        def __init__(self):
            self.world = World(pack, save=save, on_marked=self.on_marked, clock=clock)
            self.world.add_observer((5, 5), 1).wait()
            self.world.write_record("player", b"alive")
            self.world.mark((0, 0))

        def on_marked(self, keys):
            self.world.write(keys[0], b"dug")

    with pytest.warns(ResourceWarning):
        Game()
        gc.collect()
    with World(pack, save=save) as world:
        assert (world.read_record("player"), world.read((0, 0))) == (b"alive", b"dug")


def test_a_collected_world_warns_of_the_evicts_that_it_did_not_deliver(pack, save):
    with pytest.warns(SaveWarning, match="last evicts"):
        World(pack, save=save, on_event=print).write_record("player", b"alive")
        gc.collect()
    assert player_in(pack, save) == b"alive"


def test_a_failing_on_marked_fails_the_close_and_can_be_put_right(pack, save, clock):
    mine = {}
    world = World(pack, save=save, on_marked=lambda keys: world.write(keys[0], mine["chunk"]), clock=clock)
    with pytest.raises(owstream.StateError, match="on_marked") as caught, world:
        world.add_observer((5, 5), 1).wait()
        world.mark((0, 0))
    assert isinstance(caught.value.__cause__, KeyError)
    mine["chunk"] = b"dug"
    world.close()
    with World(pack, save=save) as world:
        assert world.read((0, 0)) == b"dug"


@posix_only
@pytest.mark.parametrize(
    "script",
    [
        "world = edited()",
        "edited()",
        "world = edited(workers=0)",
        """
world = edited(on_event=lambda event: event.kind == EventKind.EVICT and world.write_record("player", b"alive"))
world.write_record("player", b"stale")
world.add_observer((5, 5), 1).wait()
""",
    ],
    ids=["left open", "collected", "no workers", "written in an evict"],
)
def test_exit_saves(pack, save, script):
    assert run_script(script, pack, save).stderr == ""
    assert player_in(pack, save) == b"alive"


@posix_only
@pytest.mark.parametrize("remedy", ["world.close()", "world.snapshot(save + '.slot'); world.abandon()"])
def test_a_full_disk_fails_the_close_and_nothing_is_lost(pack, save, remedy):
    script = f"""
try:
    with edited() as world:
        fill_the_disk()
except UnavailableError:
    print(world.closed)
fill_the_disk(False)
{remedy}
"""
    process = run_script(script, pack, save)
    assert (process.stdout, process.stderr) == ("False\n", "")
    assert player_in(pack, f"{save}.slot" if "slot" in remedy else save) == b"alive"


@posix_only
@pytest.mark.parametrize(
    "ending", ["pass", "del world", "with world: sys.exit(0)"], ids=["exit", "collection", "exception"]
)
def test_a_full_disk_is_a_warning_where_it_cannot_be_an_exception(pack, save, ending):
    stderr = run_script(f"world = edited()\nfill_the_disk()\n{ending}", pack, save).stderr
    assert f"SaveWarning: The last changes may not be in {save}" in stderr
    assert "Traceback" not in stderr
    assert player_in(pack, save) is None


@posix_only
@pytest.mark.parametrize("ending", ["pass", "del world"])
def test_a_callback_that_never_returns_holds_up_neither_the_save_nor_exit(pack, save, ending):
    script = f"""
owstream._connection.SAVE_TIMEOUT_S, owstream._connection.RELEASE_TIMEOUT_S = 5, 0.1
entered = threading.Event()
world = edited(workers=2, prepare=lambda *_: entered.set() or threading.Event().wait())
world.add_observer((5, 5), 1)
while not entered.wait(0.001):
    world.update()
{ending}
"""
    assert "Traceback" not in run_script(script, pack, save).stderr
    assert player_in(pack, save) == b"alive"
