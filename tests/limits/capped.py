"""Runs the command, or a function, with little memory and little time."""

import os
import re
import resource
import traceback
from pathlib import Path

from project import built, run

MIB = 1 << 20
GIB = 1 << 30
CAP_BYTES = 192 * MIB
CAP_CPU_S = 10  # Only what hangs or grows quadratically gets there, even without optimisation.


def cap(used_bytes=0):
    resource.setrlimit(resource.RLIMIT_DATA, (used_bytes + CAP_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_CPU_S,) * 2)


def owstream(*arguments, status=0, **options):
    """All that it prints."""
    process = run(built("OWSTREAM_CLI"), *arguments, status=status, preexec_fn=cap, errors="replace", **options)
    return process.stdout + process.stderr


def raised_by(function):
    """The name and the text of the exception that it raises in a child process."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            cap(1024 * int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]))
            function()
        except BaseException as error:
            os.write(writing, "".join(traceback.format_exception_only(error)).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, encoding="utf-8") as pipe:
        text = pipe.read()
    assert os.waitpid(child, 0)[1] == 0
    return text


def write(name, content, size=None):
    """With `size`, the rest is a hole that takes no room on the disk."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    if size is not None:
        os.truncate(path, size)
    return name
