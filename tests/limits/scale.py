"""Runs each job at its usual size and at ten times that, and prints how CPU time and peak memory grow."""

import argparse
import multiprocessing
import os
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from project import built, run
from scale_api import CALLS
from scale_commands import COMMANDS

FACTOR = 10
# Sorting, and data that outgrows the processor's caches, cost a little more than ten times. Quadratic work costs 100.
MOST_TIME_GROWTH = 17
MOST_MEMORY_GROWTH = 11

# A child's peak starts at its parent's size, so the command is started by a Python that has loaded nothing.
LAUNCH = """import os, sys
actions = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=actions), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)"""


def measure_here(name: str, size: int) -> tuple[float, float]:
    """Seconds of CPU time, and MiB."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if name in COMMANDS:
            arguments = COMMANDS[name][2](size)
            seconds, kib = run(sys.executable, "-IS", "-c", LAUNCH, built("OWSTREAM_CLI"), *arguments).stdout.split()
            return float(seconds), int(kib) / 1024
        work = CALLS[name][2](size)
        start = time.process_time()
        work()
        (kib,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return time.process_time() - start, int(kib) / 1024


def measure(name: str, size: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(measure_here, name, size).result()


def main() -> None:
    parser = argparse.ArgumentParser("tools/dev scale", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="Only the jobs that have one of these in their name")
    words = parser.parse_args().words or [""]
    jobs = {name: job for name, job in (COMMANDS | CALLS).items() if any(word in name for word in words)}
    if not jobs:
        parser.error(f"no job has such a name. Choose from: {', '.join(COMMANDS | CALLS)}")
    print(f"{'job':22}{'usual size':>20}{'CPU s':>8}{'at 10x':>8}{'growth':>8}{'MiB':>8}{'at 10x':>8}{'growth':>8}")
    failed = False
    for name, (size, unit, _) in jobs.items():
        (seconds, mib), (more_seconds, more_mib) = measure(name, size), measure(name, FACTOR * size)
        too_fast = more_seconds > MOST_TIME_GROWTH * seconds or more_mib > MOST_MEMORY_GROWTH * mib
        failed |= too_fast
        print(
            f"{name:22}{size:>10,} {unit:9}{seconds:8.3f}{more_seconds:8.3f}{more_seconds / seconds:8.1f}"
            f"{mib:8.0f}{more_mib:8.0f}{more_mib / mib:8.1f}{'  faster than the job' * too_fast}",
            flush=True,
        )
    sys.exit(failed)


if __name__ == "__main__":
    main()
