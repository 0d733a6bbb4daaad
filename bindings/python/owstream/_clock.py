"""Virtual time, for tests that neither sleep nor vary."""

import math

from ._errors import ArgumentError


class SimulatedClock:
    """Give it to a World, and the world runs with no threads, on this clock alone.

    Each read of a file and each answer of a source takes `latency_s`. With none, one update loads all that is wanted.
    Time passes only when you call `advance`, give World.update your own time, or wait for an observer, which steps the
    clock one frame at a time. So each frame needs one of the first two, or no read will ever end.
    """

    def __init__(self, *, fps: float = 60.0, latency_s: float = 0.0) -> None:
        if not (0 < fps < math.inf and 0 <= latency_s < math.inf):
            raise ArgumentError("fps must be more than 0 and latency_s 0 or more, and both finite.")
        self.fps = fps
        self._latency_s = latency_s
        self._now_s = 0.0

    @property
    def latency_s(self) -> float:
        return self._latency_s

    @property
    def now_s(self) -> float:
        """Seconds since the clock was made."""
        return self._now_s

    def advance(self, seconds: float | None = None) -> None:
        """Moves time on by `seconds`, or by one frame."""
        step_s = 1 / self.fps if seconds is None else seconds
        if not 0 <= step_s < math.inf:
            raise ArgumentError(f"A clock cannot advance by {step_s} seconds.")
        self._now_s += step_s

    def has_reached(self, time_s: float) -> bool:
        """Allows for the rounding in a sum of frames."""
        return self._now_s >= time_s - 1e-9
