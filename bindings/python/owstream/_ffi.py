"""Loads the bundled library."""

from pathlib import Path
from typing import Any

from ._declarations import LIBRARY_NAME
from ._declarations import ffi as _ffi

ffi: Any = _ffi
lib: Any = ffi.dlopen(str(Path(__file__).with_name(LIBRARY_NAME)))


def text(pointer: Any) -> str:
    """Copies a C string, which may be null."""
    return str(ffi.string(pointer), "utf-8", "replace") if pointer else ""


def copy_bytes(pointer: Any, size: int) -> bytes:
    """Copies the library's bytes. Python code never sees a view of them, so it cannot outlive them."""
    return bytes(ffi.buffer(pointer, size)) if pointer else b""


VERSION = text(lib.ows_version())
