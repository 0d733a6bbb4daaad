"""Lets the library read its packs through Python file objects."""

import contextlib
import itertools
import os
import threading
from collections.abc import Callable
from typing import IO, Any

from ._errors import AbsentError, UnavailableError
from ._ffi import ffi, lib
from ._hooks import Hooks
from ._requests import Requests
from ._values import new_struct

Opener = Callable[[str], IO[bytes]]


def open_from_disk(path: str) -> IO[bytes]:
    if os.path.isdir(path):
        raise IsADirectoryError(path)
    return open(path, "rb", buffering=0)


class FileReader:
    """An `ows_file_reader` over a function that opens a seekable binary file."""

    def __init__(self, opener: Opener, hooks: Hooks, requests: Requests) -> None:
        self._opener = opener
        self._files: dict[int, tuple[IO[bytes], threading.Lock]] = {}
        self._numbers = itertools.count(1)
        self.struct = new_struct(
            "ows_file_reader",
            open=hooks.wrap(
                "ows_status(void *, const char *, uint64_t *, uint64_t *)",
                self._open,
                lambda *_: lib.OWS_ERROR_UNAVAILABLE,
            ),
            read=requests.callback(self._read),
            close=hooks.wrap("void(void *, uint64_t)", self._close),
        )

    def _open(self, path: Any, out_file: Any, out_size: Any) -> Any:
        try:
            file = self._opener(ffi.string(path).decode("utf-8", "surrogateescape"))
        # Archives such as ZipFile raise KeyError for a name that they lack.
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError, KeyError, AbsentError):
            return lib.OWS_ERROR_ABSENT
        except UnavailableError:
            return lib.OWS_ERROR_UNAVAILABLE
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(file.close)
            file.seek(0, os.SEEK_END)
            out_size[0] = file.tell()
            on_failure.pop_all()
        out_file[0] = next(self._numbers)
        self._files[out_file[0]] = (file, threading.Lock())
        return lib.OWS_OK

    def _read(self, request: Any) -> bytes:
        file, lock = self._files[request.file]
        parts, missing = [], request.size
        with lock:
            file.seek(request.offset)
            while missing > 0 and (part := file.read(missing)):
                parts.append(part)
                missing -= len(part)
        return b"".join(parts)

    def _close(self, number: int) -> None:
        file, lock = self._files.pop(number)
        with lock:
            file.close()
