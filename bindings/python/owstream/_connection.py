"""The end of a world's life: closed, abandoned, collected, or left open at exit."""

import _thread
import math
import os
import time
import warnings
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from ._errors import PollFirst, SaveWarning, TimedOutError, check
from ._events import Event
from ._ffi import ffi, lib
from ._frames import Frames, next_slice
from ._values import FilePath

# How long a world that was not closed may take to save, and how long exit then waits for its running callbacks.
SAVE_TIMEOUT_S = 30.0
RELEASE_TIMEOUT_S = 10.0
_TICK_S = 0.005

# The worlds that the library has let go of. This runs no bytecode, so Python cannot exit in the middle of it.
_released: set[Any] = set()
_on_released = ffi.callback("void(void *)", _released.add)


def _name_of(save: FilePath) -> str:
    """What warnings call a save. Any part of a database's URL may be a password."""
    address = os.fsdecode(save)
    return "the database" if address.startswith(("postgresql://", "postgres://")) else os.path.abspath(address)


class Connection(Frames):
    """One C world. However it ends, what was written is saved, or the caller is told, unless they abandon it."""

    save: str | None = None
    _abandoned = False
    # From regions.setup: the numbers of its layers, and the bits of those and of its components.
    region_layers: Mapping[str, int] = MappingProxyType({})
    region_bits: Mapping[str, int] = MappingProxyType({})

    @property
    def closed(self) -> bool:
        return self._abandoned or super().closed

    def claim_save(self, save: FilePath) -> None:
        self.save = _name_of(save)
        self.wait_for_leaving(save)

    @classmethod
    def wait_for_leaving(cls, save: FilePath) -> None:
        """Waits for a world that still has this save open, but is being freed in the background."""
        path = _name_of(save)
        for other in list(cls.leaving):
            if isinstance(other, Connection) and other.save == path:
                other._wait_until_gone()

    def close(self, timeout_s: float) -> list[Event]:
        """Hold the lock."""
        if self._abandoned:
            return []
        deadline = time.monotonic() + timeout_s
        with self.hooks.as_cause():
            while not self.closed:
                self._close_step(deadline, timeout_s)
        self._release()
        return self.finish_call()

    def abandon(self) -> None:
        if not self.closed:
            with self.visits.alone(for_good=True):
                self._abandoned = True
            self._leave()

    def warn_unsaved(self, error: BaseException, advice: str = "") -> None:
        cause = f" {error.__cause__!r}" if error.__cause__ else ""
        warnings.warn(f"The last changes may not be in {self.save}: {error}{cause}{advice}", SaveWarning, stacklevel=3)

    def discard(self) -> None:
        """At exit, on the main thread, where `on_event` can still have its last evicts and write in them."""
        self.visits.turn_out(RELEASE_TIMEOUT_S)
        try:
            if self.save and not self.closed:
                self.close(SAVE_TIMEOUT_S)
        except Exception as error:
            self.warn_unsaved(error)
        finally:
            self._free(RELEASE_TIMEOUT_S)

    def at_exit(self) -> bool:
        finished = self._wait_until_gone() if self in self.leaving else super().at_exit()
        if not finished and self.save and not self.closed:
            self.warn_unsaved(TimeoutError("Another thread was still using the world at exit."))
        return finished

    def __del__(self) -> None:
        if self.closed:
            return
        if self.exiting:
            # A later exit handler opened it, so it has no workers, unless another thread is stuck in it.
            if self._lock.acquire(blocking=False):
                self.discard()
            return
        self._leave()
        if self.save and self._on_event:
            message = f"The world of {self.save} was not closed, so on_event could not write in its last evicts."
            warnings.warn(message, SaveWarning, stacklevel=1)
        else:
            warnings.warn("An owstream.World was not closed.", ResourceWarning, stacklevel=1)

    def _close_step(self, deadline: float, timeout_s: float) -> None:
        events = self.events
        events.copy_polled()
        self._deliver_despite_failures(lambda: bool(events.waiting))
        self.requests.cancel_all()
        try:
            check(self._invoke_last(lib.ows_world_close, next_slice(deadline), self._error), self._error)
        except PollFirst:
            self._deliver_despite_failures(self._has_event)
            while events.poll(self.call):
                pass
        except TimedOutError:
            if time.monotonic() >= deadline:
                message = f"The world did not close in {timeout_s} s: a read, a commit or a callback is still running."
                raise TimedOutError(f"{message} Close it again, or abandon it.") from None

    def _release(self) -> None:
        self.hooks.release()
        self.prepared.dispose_returned(self.hooks, everything=True)

    def _leave(self) -> None:
        """Frees the world on another thread, since this one may be a worker that the world has to wait for."""
        self.leaving.add(self)
        # Unlike threading.Thread, this takes no lock, so it is safe wherever the collector runs.
        _thread.start_new_thread(self._save_and_free, ())

    def _save_and_free(self) -> None:
        try:
            if self.save and not self.closed:
                with self.hooks.as_cause():
                    self.call(lib.ows_world_flush, SAVE_TIMEOUT_S, ffi.NULL)
        except Exception as error:
            self.warn_unsaved(error)
        finally:
            self._free(math.inf)
            self.leaving.discard(self)

    def _free(self, timeout_s: float) -> None:
        deadline, token = time.monotonic() + timeout_s, ffi.cast("void *", id(self))
        with self._lock:
            self._abandoned = True
            if not self._cell[0]:
                return
            if not self.visits.turn_out(timeout_s):
                self.hooks.keep_for_ever()
                return
            check(self._invoke_last(lib.ows_world_abandon, _on_released, token, self._error), self._error)
        while token not in _released:
            if time.monotonic() >= deadline:
                self.hooks.keep_for_ever()  # The library may yet call them.
                return
            self.requests.cancel_all()
            time.sleep(_TICK_S)
        _released.remove(token)
        self._release()

    def _wait_until_gone(self) -> bool:
        deadline = time.monotonic() + RELEASE_TIMEOUT_S + (SAVE_TIMEOUT_S if self.save and not self.closed else 0)
        while self in self.leaving and time.monotonic() < deadline:
            time.sleep(_TICK_S)
        return self not in self.leaving
