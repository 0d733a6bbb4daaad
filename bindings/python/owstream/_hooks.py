"""Python functions that the library calls, on any thread."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterator
from types import TracebackType
from typing import Any

from ._errors import Error, StateError
from ._ffi import ffi

_MAX_KEPT_FAILURES = 16
_KEPT_CALLBACKS: list[Any] = []


class _ThreadState(threading.local):
    inside = False


class Hooks:
    """Keeps C callbacks alive, and carries their exceptions to the thread that calls the library."""

    def __init__(self) -> None:
        self._callbacks: list[Any] = []
        self._failures: deque[BaseException] = deque()
        self._thread = _ThreadState()

    def wrap(
        self,
        ctype: str,
        body: Callable[..., Any],
        fallback: Callable[..., Any] = lambda *_: None,
        *,
        may_call: bool = False,
    ) -> Any:
        """Makes a C callback. If `body` raises, `fallback` answers the library in its place.

        Both take the callback's arguments without the leading `user`. With `may_call`, `body` may call the library.
        """

        def enter(_user: Any, *arguments: Any) -> Any:
            was_inside = self._thread.inside
            try:
                self._thread.inside = not may_call
                return body(*arguments)
            finally:
                self._thread.inside = was_inside

        # Unlike a try block, this also sees a KeyboardInterrupt that strikes before the first line of `enter`.
        def on_error(_kind: Any, error: BaseException, traceback: TracebackType) -> Any:
            self.note_failure(error)
            return fallback(*traceback.tb_frame.f_locals["arguments"])

        callback = ffi.callback(ctype, enter, onerror=on_error)
        self._callbacks.append(callback)
        return callback

    def release(self, *callbacks: Any) -> None:
        """Lets go of these callbacks, or of all, once the library can no longer call them."""
        self._callbacks = [kept for kept in self._callbacks if callbacks and kept not in callbacks]

    def keep_for_ever(self) -> None:
        _KEPT_CALLBACKS.extend(self._callbacks)

    @contextlib.contextmanager
    def keeping_out(self) -> Iterator[None]:
        """Treats this thread as being inside a callback that may not call the library."""
        was_inside, self._thread.inside = self._thread.inside, True
        try:
            yield
        finally:
            self._thread.inside = was_inside

    def refuse_reentry(self) -> None:
        if self._thread.inside:
            raise StateError("Of the callbacks, only on_event, on_marked and dispose may call back into owstream.")

    def note_failure(self, error: BaseException) -> None:
        if not isinstance(error, Exception):
            self._failures.appendleft(error)  # Ctrl-C and sys.exit come first.
        elif len(self._failures) < _MAX_KEPT_FAILURES:
            self._failures.append(error)

    @contextlib.contextmanager
    def as_cause(self) -> Iterator[None]:
        """For saving, whose failure no callback's exception may hide: that becomes its cause."""
        try:
            yield
        except Error as error:
            try:
                self.raise_failure()
            except Exception as cause:
                raise error from cause
            raise

    def raise_failure(self) -> None:
        """Raises the first exception since the last call, with those that followed as its notes."""
        if not self._failures:
            return
        first, *others = (self._failures.popleft() for _ in range(len(self._failures)))
        notes = [f"Another callback raised {other!r}" for other in others if other is not first]
        if notes:
            vars(first).setdefault("__notes__", []).extend(dict.fromkeys(notes))
        raise first
