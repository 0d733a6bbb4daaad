"""One exception class for each status of the C API."""

from typing import Any, ClassVar

from ._ffi import lib, text


class Error(Exception):
    """Any failure that owstream reports."""

    status: ClassVar[int] = lib.OWS_ERROR_INTERNAL


class ArgumentError(Error, ValueError):
    """NaN, or a value past a limit."""

    status = lib.OWS_ERROR_ARGUMENT


class StaleHandleError(Error):
    """The observer was removed, or the retained chunk released."""

    status = lib.OWS_ERROR_STALE_HANDLE


class StateError(Error):
    """The call is not allowed now, such as update inside a callback."""

    status = lib.OWS_ERROR_STATE


class ClosedError(StateError):
    """The world or the pack writer is closed."""


class AbsentError(Error, LookupError):
    """There is no such file, name or chunk."""

    status = lib.OWS_ERROR_ABSENT


class CorruptError(Error):
    """The data is damaged. Trying again will not help."""

    status = lib.OWS_ERROR_CORRUPT


class UnavailableError(Error):
    """A read or a write failed. Trying again may help."""

    status = lib.OWS_ERROR_UNAVAILABLE


class UnsupportedError(Error):
    """The file needs a newer or fuller build of the library."""

    status = lib.OWS_ERROR_UNSUPPORTED


class MismatchError(Error):
    """Files that do not belong together."""

    status = lib.OWS_ERROR_MISMATCH


class BudgetError(Error):
    """It does not fit in the memory budget, or in a pool."""

    status = lib.OWS_ERROR_BUDGET


class TimedOutError(Error, TimeoutError):
    """The time-out passed. The call may be made again."""

    status = lib.OWS_ERROR_TIMEOUT


class CancelledError(Error):
    """The work was stopped."""

    status = lib.OWS_ERROR_CANCELLED


class NoMemoryError(Error, MemoryError):
    """An allocation failed."""

    status = lib.OWS_ERROR_NO_MEMORY


class InternalError(Error):
    """A fault in the library."""

    status = lib.OWS_ERROR_INTERNAL


class LockedError(Error):
    """Another world or program has the save open, or a lock holds the region."""

    status = lib.OWS_ERROR_LOCKED


class NotLoadedError(Error, LookupError):
    """The chunk is not resident, so what it holds is unknown."""

    status = lib.OWS_ERROR_NOT_LOADED


class CommandError(Error):
    """The `owstream` command failed, or its check did."""


class SaveWarning(RuntimeWarning):
    """Changes may have been lost, at a moment when no exception could say so."""


class PollFirst(Error):
    """Events must be fetched before a wait or a close goes on. It never leaves this package."""

    status = lib.OWS_POLL_FIRST


class UploadFirst(Error):
    """Uploads must be finished before a wait goes on. It never leaves this package."""

    status = lib.OWS_UPLOAD_FIRST


_BY_STATUS = {kind.status: kind for kind in Error.__subclasses__() if "status" in vars(kind)}


def error_for(status: int, message: str = "") -> Error:
    return _BY_STATUS.get(status, InternalError)(message or text(lib.ows_status_text(status)))


def check(status: int, error: Any) -> None:
    """Raises what a call has left in its `ows_error`."""
    if status not in (lib.OWS_OK, lib.OWS_STARTED):
        raise error_for(status, text(error.message))


def invoke(function: Any, error: Any, *arguments: Any) -> None:
    """Calls a C function with the arguments and then `error`, and raises if it fails."""
    try:
        status = function(*arguments, error)
    except OverflowError as overflow:
        raise ArgumentError(f"An argument is out of range: {overflow}.") from None
    check(status, error)
