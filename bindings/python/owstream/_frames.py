"""Drives one C world's frames, and delivers its events."""

import contextlib
import math
import time
from collections.abc import Callable

from ._clock import SimulatedClock
from ._errors import PollFirst, TimedOutError
from ._events import Event, EventKind, EventQueue, PreparedObjects
from ._ffi import lib
from ._handle import Handle
from ._requests import Requests

# Python handles Ctrl-C only between C calls, so no wait blocks for longer than this.
_SLICE_S = 0.05
# Ends a simulated frame in which the callbacks keep asking for more.
_MAX_ROUNDS = 1000


def next_slice(deadline: float) -> float:
    """A time-out for the C API, where 0 would mean 30 seconds."""
    left_s = deadline - time.monotonic()
    return min(left_s, _SLICE_S) if left_s > 0 else float(lib.OWS_NONE)


class Frames(Handle):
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

    def update(self, time_s: float, budget_s: float = math.inf) -> bool:
        """Updates, delivers, and tells whether there were any events. Hold the lock."""
        deadline = time.monotonic() + budget_s
        self._catch_up()
        self.call(lib.ows_world_update, time_s)
        return self._deliver(deadline)

    def wait(self, observer: int, timeout_s: float) -> None:
        """Waits until there are events, the observer is ready, or the time is up. Hold the lock."""
        self._catch_up()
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

    def _catch_up(self) -> None:
        """Ctrl-C may have come between a poll and its delivery, and the library's next step ends that event."""
        self.events.copy_polled()
        waiting = self.events.waiting
        while self._on_event is not None and waiting and waiting[0].kind != EventKind.LOAD:
            self.events.hand_next_to(self._on_event)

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

    def _deliver_despite_failures(self, goes_on: Callable[[], bool]) -> None:
        while self._on_event is not None and goes_on():
            try:
                self.events.hand_next_to(self._on_event)
            except Exception as error:
                self.hooks.note_failure(error)
