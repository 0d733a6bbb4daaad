"""The threads and region locks that use a world beside its own calls, and keep it from being freed."""

import _thread
import contextlib
import itertools
import threading
import time
from collections.abc import Iterator
from typing import Any

from ._errors import ClosedError, LockedError, check
from ._ffi import ffi, lib


class ScopeCell:
    """A pointer to a scope, which is null once that has ended. Hold `lock` to use it."""

    def __init__(self, scope: Any = ffi.NULL) -> None:
        # The library writes a lock's straight into this, so no interrupt can come between locking and owning.
        self.pointer = ffi.new("ows_scope **", scope)
        self.lock: Any = threading.RLock()
        self.abandoned = False


class Visits:
    def __init__(self) -> None:
        self._door: Any = threading.RLock()
        self._count = 0
        self._locks: set[ScopeCell] = set()
        self._shut = False

    @contextlib.contextmanager
    def visit(self, world: Any, lock: ScopeCell | None = None) -> Iterator[Any]:
        """Gives the pointer that the cell `world` holds. `lock` is where the visitor will put a lock's scope."""
        with self._door:
            if self._shut or not world[0]:
                raise ClosedError("The world is closed.")
            self._count += 1
            self._locks.update([lock] if lock else [])
        try:
            yield world[0]
        finally:
            with self._door:
                self._count -= 1
                if lock and not lock.pointer[0]:
                    self._locks.discard(lock)

    @contextlib.contextmanager
    def alone(self, *, for_good: bool = False) -> Iterator[None]:
        """Keeps visitors out, or raises if there are any."""
        for lock in list(self._locks):
            if lock.abandoned:
                self.unlock(lock, lib.OWS_UNLOCK_DISCARD)
        with self._door:
            if self._count or self._locks:
                raise LockedError("A region is still locked. Unlock it, and then try again.")
            self._shut = self._shut or for_good
            yield

    def unlock(self, lock: ScopeCell, flags: int) -> None:
        statuses: list[int] = []
        error = ffi.new("ows_error *")
        with lock.lock:
            if not lock.pointer[0]:
                return
            try:
                # Ctrl-C strikes as a C call returns. Here C code stores the result first.
                statuses.extend(itertools.starmap(lib.ows_region_unlock, [(lock.pointer[0], flags, error)]))
            finally:
                if statuses == [lib.OWS_OK]:
                    lock.pointer[0] = ffi.NULL
                    self._locks.discard(lock)
        check(statuses[0], error)

    def abandon(self, lock: ScopeCell) -> None:
        """Discards a lock on another thread, since the collector may be running in the middle of the world's work."""
        lock.abandoned = True
        _thread.start_new_thread(self.unlock, (lock, lib.OWS_UNLOCK_DISCARD))

    def turn_out(self, timeout_s: float) -> bool:
        """Lets no more in, and discards every lock. False if a kernel is still running when the time is up."""
        deadline, self._shut = time.monotonic() + timeout_s, True
        while self._count or self._locks:
            if time.monotonic() >= deadline:
                return False
            for lock in list(self._locks):
                self.unlock(lock, lib.OWS_UNLOCK_DISCARD)
            time.sleep(0.001)
        return True

    def forget(self) -> None:
        """For a forked child, whose parent has the locks."""
        for lock in self._locks:
            lock.pointer[0], lock.lock = ffi.NULL, threading.RLock()
        self._door, self._count, self._locks = threading.RLock(), 0, set()
