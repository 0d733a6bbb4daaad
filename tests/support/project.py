"""Where things are, for the suites that pytest runs. `meson test` sets the environment."""

import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REAL_DATA = ROOT.parent / "shared" / "data"
CC = shlex.split(os.environ.get("CC", "cc"))
CXX = shlex.split(os.environ.get("CXX", "c++"))


def built(variable):
    """The path of something that the build made."""
    assert variable in os.environ, f"{variable} is not set. Run this suite with `tools/dev test` or `meson test`."
    return Path(os.environ[variable])


def run(*command, status=0, **options):
    """Runs a program, checks its exit status and returns the finished process."""
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert process.returncode == status, f"{command} gave {process.returncode}:\n{process.stdout}\n{process.stderr}"
    return process
