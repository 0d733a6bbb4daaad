"""Assembles the Python package in the build folder: its sources, the shared library and the cffi declarations."""

import argparse
import shutil
from pathlib import Path

import cffi
from c_api import INCLUDE_DIR, read_api


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--declarations", type=Path, required=True, help="the module to write, in the package's folder")
    parser.add_argument("--depfile", type=Path, required=True)
    parser.add_argument("--library", type=Path, required=True, nargs=2, metavar=("BUILT", "COPY"))
    parser.add_argument("sources", type=Path, nargs="+")
    args = parser.parse_args()

    for source in args.sources:
        shutil.copyfile(source, args.declarations.with_name(source.name))
    built, copy = args.library
    # A new file, so that a process which has the old library loaded keeps running.
    copy.unlink(missing_ok=True)
    shutil.copy(built, copy)

    api = read_api()
    ffi = cffi.FFI()
    ffi.cdef(api.declarations)
    ffi.set_source("owstream._declarations", None)
    ffi.emit_python_code(str(args.declarations))
    with args.declarations.open("a", encoding="utf-8") as file:
        file.write(f"LIBRARY_NAME = {copy.name!r}\n")

    # The folder is listed too, because its time changes when a header is added.
    inputs = " ".join(path.as_posix().replace(" ", "\\ ") for path in [INCLUDE_DIR, *api.headers])
    args.depfile.write_text(f"{args.declarations.as_posix()}: {inputs}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
