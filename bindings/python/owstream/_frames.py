"""Drives one C world's frames, and delivers its events."""

import math
import time
from collections.abc import Callable

from ._clock import SimulatedClock
from ._errors import PollFirst, TimedOutError, UploadFirst
from ._events import Event, EventKind, EventQueue, PreparedObjects
from ._ffi import lib
from ._handle import Handle
from ._requests import Requests
from ._values import c_key, new_struct

# Python handles Ctrl-C only between C calls, so no wait blocks for longer than this.
_SLICE_S = 0.05
# Ends a simulated frame in which the callbacks keep asking for more.
_MAX_ROUNDS = 1000


def next_slice(deadline: float) -> float:
    return max(0.0, min(deadline - time.monotonic(), _SLICE_S))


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
        self.has_uploads = False
        self.time_offset_s = 0.0  # From the caller's time to the one that the library is given.

    def update(self, time_s: float, budget_s: float = math.inf) -> bool:
        """Updates, delivers, and tells whether there were any events. Hold the lock."""
        self._catch_up()
        self.call(lib.ows_world_update, time_s)
        return self._deliver(time.monotonic() + budget_s)

    def wait(self, observer: int, timeout_s: float) -> bool:
        """Waits for events, readiness or the time-out, and tells whether uploads must come first. Hold the lock."""
        self._catch_up()
        needs_uploads = False
        try:
            self.call(lib.ows_observer_wait, observer, timeout_s)
        except (PollFirst, UploadFirst, TimedOutError) as stop:
            needs_uploads = isinstance(stop, UploadFirst)
        self._deliver(math.inf)
        return needs_uploads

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
        return self.events.take() if self._on_event is None else []

    def holds_back_required(self) -> bool:
        """Tells whether the library counts as delivered a required chunk that `on_event` has not had. Hold the lock."""
        if self._on_event is None or not self.events.waiting or self.events.waiting[0].kind != EventKind.LOAD:
            return False
        info = new_struct("ows_chunk_info")
        self.call(lib.ows_chunk_get_info, c_key(self.events.waiting[0].key), info)
        return bool(info.required_by)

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
        try:
            while self._has_event():
                had_events = True
                self.events.hand_next_to(self._on_event)
                if time.monotonic() >= deadline:
                    break
            else:
                return had_events
        except Exception:
            self._deliver_despite_failures(self._swap_goes_on)
            raise
        self._deliver_despite_failures(self._swap_goes_on)
        return True

    def _has_event(self) -> bool:
        return bool(self.events.waiting) or self.events.poll(self.call, 1)

    def _swap_goes_on(self) -> bool:
        """Shows and hides come in one update with the load before them and the evict after them.

        Only the next event tells that a swap has ended. If that is a load, which may start another, it is held back.
        Nothing tells where the events of a mount or a restore begin, so all are delivered while one is under way.
        """
        if self.events.live_changes:
            return self._has_event()
        return self.events.in_swap and self._has_event() and self.events.waiting[0].kind != EventKind.LOAD

    def _deliver_despite_failures(self, goes_on: Callable[[], bool]) -> None:
        while self._on_event is not None and goes_on():
            try:
                self.events.hand_next_to(self._on_event)
            except Exception as error:
                self.hooks.note_failure(error)
