#!/usr/bin/env python3
"""Writes the module-definition file that makes the DLL export the public functions, and nothing else.

Marking them `dllexport` would make every program that links the static library export them too.
Usage: windows_exports.py HEADER-FOLDER OUTPUT DEPFILE. It needs only the standard library, as any build runs it.
"""

import re
import sys
from pathlib import Path


def main() -> None:
    folder, output, depfile = map(Path, sys.argv[1:])
    headers = sorted(folder.glob("*.h"))
    text = "".join(header.read_text(encoding="utf-8") for header in headers)
    names = re.findall(r"^OWS_API\b[^(;]*\b(ows_\w+)\s*\(", text, re.MULTILINE)
    output.write_text("EXPORTS\n" + "".join(f"    {name}\n" for name in names), encoding="utf-8")
    target, *sources = (path.as_posix().replace(" ", "\\ ") for path in (output, folder, *headers))
    depfile.write_text(f"{target}: {' '.join(sources)}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
