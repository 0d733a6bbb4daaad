"""Runs programs on a machine that differs from this one, in a mount namespace of their own."""

import os
import re
import shlex
import shutil
import stat
from pathlib import Path

THIRD_PARTY = re.compile(r"(lib)?(boost|zstd|zdict|sqlite3|xxhash|curl)")
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")


def altered(scratch, top, removed, added=None):
    """The start of a command, for which the folder `top` lacks the paths `removed` and has the files `added`."""
    scratch.mkdir(parents=True)
    for path in removed:
        whiteout = scratch / Path(path).relative_to(top)
        whiteout.parent.mkdir(parents=True, exist_ok=True)
        os.mknod(whiteout, stat.S_IFCHR, os.makedev(0, 0))
    for path, source in (added or {}).items():
        copy = scratch / Path(path).relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    mount = shlex.join(["mount", "-t", "overlay", "overlay", "-o", f"ro,lowerdir={scratch}:{top}", top])
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{mount} && exec "$@"', "sh"]


class BareMachine:
    """Has no header and no library of Boost, zstd, SQLite, xxHash or libcurl, for any platform."""

    def __init__(self, scratch):
        patterns = ["include/*", "lib/*", "include/*-linux-gnu/*", "lib/*-linux-gnu/*", "lib/*-linux-gnu/cmake/*"]
        patterns += ["lib/*-linux-gnu/pkgconfig/*", "local/include/*", "local/lib/*", "*-*-*/include/*", "*-*-*/lib/*"]
        found = {path for pattern in patterns for path in Path("/usr").glob(pattern)}
        self.run = altered(scratch / "usr", "/usr", [path for path in found if THIRD_PARTY.match(path.name.lower())])

        # GCC and CMake themselves load these. The copies have no name that -l finds, and no tested program sees them.
        own = scratch / "for-build-tools"
        own.mkdir()
        for name in ("libzstd.so.1", "libcurl.so.4"):
            shutil.copy(LIBRARIES / name, own)
        self.build = [*self.run, "env", f"LD_LIBRARY_PATH={own}"]
