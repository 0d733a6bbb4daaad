"""Drives one C world: frames, delivery and the end of its life."""

import _thread
import contextlib
import math
import time
import warnings
from collections.abc import Callable

from ._clock import SimulatedClock
from ._errors import Error, PollFirst, TimedOutError
from ._events import Event, EventQueue, PreparedObjects
from ._ffi import ffi, lib
from ._handle import Handle
from ._requests import Requests

# Python handles Ctrl-C only between C calls, so none blocks for longer than this.
_SLICE_S = 0.05
# Ends a simulated frame in which the callbacks keep asking for more.
_MAX_ROUNDS = 1000


def next_slice(deadline: float) -> float:
    """A time-out for the C API, where 0 would mean 30 seconds."""
    left_s = deadline - time.monotonic()
    return min(left_s, _SLICE_S) if left_s > 0 else float(lib.OWS_NONE)


class Connection(Handle):
    """The library is always polled, and `on_event` is called from Python, where its exceptions need no detour."""

    def __init__(
        self, on_event: Callable[[Event], object] | None, prepared: PreparedObjects, clock: SimulatedClock | None
    ) -> None:
        super().__init__("world")
        self.clock = clock
        self.prepared = prepared
        self.requests = Requests(self.hooks, clock)
        self.events = EventQueue(prepared)
        self._on_event = on_event
        self._abandoned = False

    @property
    def closed(self) -> bool:
        return self._abandoned or super().closed

    def update(self, time_s: float, budget_s: float = math.inf) -> bool:
        """Updates, delivers, and tells whether there were any events. Hold the lock."""
        deadline = time.monotonic() + budget_s
        self.events.copy_polled()
        self.call(lib.ows_world_update, time_s)
        return self._deliver(deadline)

    def wait(self, observer: int, timeout_s: float) -> None:
        """Waits until there are events, the observer is ready, or the time is up. Hold the lock."""
        self.events.copy_polled()
        with contextlib.suppress(PollFirst, TimedOutError):
            self.call(lib.ows_observer_wait, observer, timeout_s)
        self._deliver(math.inf)

    def simulate_frame(self, clock: SimulatedClock) -> None:
        """Does everything that can happen without time passing. Hold the lock."""
        for _ in range(_MAX_ROUNDS):
            self.requests.complete_due()
            had_events = self.update(clock.now_s)
            if not self.run_jobs() and not had_events:
                return

    def run_jobs(self) -> bool:
        return self.call_for_number(lib.ows_world_run_jobs, 0) > 0

    def finish_call(self) -> list[Event]:
        """Raises what a callback raised, and the events wait; or else hands them over."""
        self.hooks.raise_failure()
        return self.events.take()

    def close(self, timeout_s: float) -> list[Event]:
        deadline = time.monotonic() + timeout_s
        with self.outermost("close the world"):
            while not self.closed:
                try:
                    self._close_step(deadline)
                except PollFirst:
                    self._deliver_despite_failures()
                except TimedOutError:
                    if time.monotonic() >= deadline:
                        message = f"The world did not close in {timeout_s} s: a read or a callback is still running."
                        raise TimedOutError(f"{message} Close it again, or abandon it.") from None
            if self._abandoned:
                return []
            self._deliver_despite_failures()
            self._release()
            return self.finish_call()

    def abandon(self) -> None:
        """Frees the world on another thread, since this one may be a worker that the world has to wait for."""
        if not self.closed:
            self._abandoned = True
            self.leaving.add(self)
            # Unlike threading.Thread, this takes no lock, so it is safe wherever the collector runs.
            _thread.start_new_thread(self.discard, ())

    def discard(self) -> None:
        with self._lock:
            self._abandoned = True
            while self._cell[0]:
                try:
                    self._close_step(math.inf)
                except PollFirst:
                    while self.events.poll(lambda *arguments: self._check(self._invoke(*arguments))):
                        self.events.waiting.clear()
                except TimedOutError:
                    pass
                except Error:
                    # The library may yet call back, so the callbacks stay for ever.
                    self.hooks.keep_for_ever()
                    self._invoke_last(lib.ows_world_abandon, ffi.NULL, ffi.NULL)
            self._release()
            self.leaving.discard(self)

    def __del__(self) -> None:
        if not self.closed and not self.exiting:
            self.abandon()
            warnings.warn("An owstream.World was not closed.", ResourceWarning, stacklevel=1)

    def _close_step(self, deadline: float) -> None:
        self.events.copy_polled()
        self.requests.cancel_all()
        self._check(self._invoke_last(lib.ows_world_close, next_slice(deadline), self._error))

    def _release(self) -> None:
        self.hooks.release()
        self.prepared.dispose_returned(self.hooks, everything=True)

    def _deliver(self, deadline: float) -> bool:
        waiting = self.events.waiting
        # An object is disposed of only when the caller has had its last event.
        if not waiting:
            self.prepared.dispose_returned(self.hooks)
        had_events = False
        if self._on_event is None:
            while self.events.poll(self.call):
                had_events = True
            return had_events
        # One at a time, so that the library counts as delivered only what the callback has seen.
        while waiting or self.events.poll(self.call, 1):
            had_events = True
            self.events.hand_next_to(self._on_event)
            if time.monotonic() >= deadline:
                break
        return had_events

    def _deliver_despite_failures(self) -> None:
        while not self.closed and self.events.poll(self.call):
            pass
        while self._on_event is not None and self.events.waiting:
            try:
                self.events.hand_next_to(self._on_event)
            except Exception as error:
                self.hooks.note_failure(error)
