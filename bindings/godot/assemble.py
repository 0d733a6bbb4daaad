#!/usr/bin/env python3
"""assemble.py LIBRARY FOLDER: makes FOLDER/owstream, the whole add-on, for copying into a Godot project."""

import shutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> None:
    library, addon = Path(sys.argv[1]), Path(sys.argv[2]) / "owstream"
    shutil.rmtree(addon, ignore_errors=True)
    shutil.copytree(HERE / "addons" / "owstream", addon)
    shutil.copy(HERE.parents[1] / "LICENSE", addon)
    (addon / "bin").mkdir(exist_ok=True)
    shutil.copy(library, addon / "bin")


if __name__ == "__main__":
    main()
