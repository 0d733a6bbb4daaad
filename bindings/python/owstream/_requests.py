"""Answers the library's requests to chunk sources and file readers, each exactly once."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from ._clock import SimulatedClock
from ._errors import AbsentError, ArgumentError, CorruptError, UnavailableError
from ._ffi import ffi, lib
from ._hooks import Hooks


class _Request(NamedTuple):
    world: Any
    max_bytes: int
    blocking: bool


class Requests:
    """The open requests. The library keeps a world alive while it has one, so any thread may answer it."""

    def __init__(self, hooks: Hooks, clock: SimulatedClock | None) -> None:
        self._hooks = hooks
        self._clock = clock
        self._lock = threading.RLock()
        self._open: dict[int, _Request] = {}
        self._serving: set[int] = set()
        self._delayed: deque[tuple[float, int, int, bytes]] = deque()

    def callback(self, fetch: Callable[[Any], Any]) -> Any:
        """Makes an `ows_request_fn`. `fetch` returns bytes, None for absent, or a future of either."""

        def serve(request: Any) -> None:
            try:
                self._serving.add(request.id)
                self._answer(self._note(request), lambda: fetch(request))
            finally:
                self._serving.discard(request.id)

        def give_up(request: Any) -> None:
            self._complete(self._note(request), lib.OWS_ERROR_UNAVAILABLE)

        return self._hooks.wrap("ows_request_fn", serve, give_up)

    def complete_due(self) -> None:
        """Hands over the answers whose simulated latency has passed."""
        while self._clock and self._delayed and self._clock.has_reached(self._delayed[0][0]):
            self._complete(*self._delayed[0][1:])
            self._delayed.popleft()

    def cancel_all(self) -> None:
        """Fails the requests that wait for a future or for latency, for a close. Late answers are dropped."""
        for number in list(self._open):
            if number not in self._serving:
                self._complete(number, lib.OWS_ERROR_UNAVAILABLE)

    def _note(self, request: Any) -> int:
        self._open[request.id] = _Request(request.world, request.size, bool(request.flags & lib.OWS_REQUEST_BLOCKING))
        return int(request.id)

    def _answer(self, number: int, get: Callable[[], Any]) -> None:
        request = self._open.get(number)
        if request is None:
            return
        status, data = lib.OWS_ERROR_ABSENT, b""
        try:
            result = get()
            if isinstance(result, Future):
                result.add_done_callback(lambda future: self._answer(number, future.result))
                return
            if result is not None:
                status, data = lib.OWS_OK, _checked_bytes(result, request.max_bytes)
        except (AbsentError, CorruptError, UnavailableError) as answer:
            status = answer.status
        except BaseException as error:
            self._hooks.note_failure(error)
            status = lib.OWS_ERROR_UNAVAILABLE

        if self._clock and self._clock.latency_s > 0 and not request.blocking:
            self._delayed.append((self._clock.now_s + self._clock.latency_s, number, status, data))
        else:
            self._complete(number, status, data)

    def _complete(self, number: int, status: int, data: bytes = b"") -> None:
        with self._lock:
            if number in self._open:
                try:
                    lib.ows_request_complete(self._open[number].world, number, status, data, len(data), ffi.NULL)
                finally:
                    del self._open[number]


def _checked_bytes(result: Any, max_bytes: int) -> bytes:
    data = result if isinstance(result, bytes) else memoryview(result).tobytes()
    if len(data) > max_bytes:
        raise ArgumentError(f"A source gave {len(data)} bytes, but its layer's max_chunk_bytes is {max_bytes}.")
    return data
