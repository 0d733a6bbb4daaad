"""Runs fuzz targets one after another, each for so many seconds of CPU time, going on from their corpora."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The longest input, and the largest allocation in MiB. A pack may state 32,768 times its size, a save may state
# 256 MiB, and a zstd frame in a map may ask for a window of 128 MiB.
TARGETS = {
    "pack": (16384, 520),
    "chunk": (1024, 64),
    "save": (2048, 260),
    "packets": (2048, 64),
    "recording": (10240, 64),
    "paths": (1024, 64),
    "importers": (4096, 130),
    "terrain": (4096, 130),
    "scenes": (4096, 130),
    "project": (2048, 130),
}
MEMORY = Path("/dev/shm")


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(folder: Path, name: str, seconds: float) -> bool:
    corpus, findings, log = folder / "corpus" / name, folder / "findings", folder / f"{name}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    longest, largest = TARGETS[name]
    options = [f"-max_len={longest}", f"-malloc_limit_mb={largest}", "-rss_limit_mb=2048", "-timeout=20"]
    options += [f"-dict={folder}/seeds/{name}.dict", f"-artifact_prefix={findings}/{name}-", "-print_final_stats=1"]
    with tempfile.TemporaryDirectory(dir=MEMORY if MEMORY.is_dir() else None) as scratch, log.open("w") as output:
        # A copy, so that the build can go on.
        program = shutil.copy(folder / f"fuzz-{name}", folder / f"running-{name}")
        settings = {
            "TMPDIR": scratch,
            "SQLITE_TMPDIR": scratch,
            "ASAN_OPTIONS": "malloc_context_size=0:quarantine_size_mb=32:detect_stack_use_after_return=0",
            "UBSAN_OPTIONS": "print_stacktrace=1",
        }
        command = [program, *options, corpus, folder / "seeds" / name]
        with subprocess.Popen(command, env=settings | dict(os.environ), stderr=output) as process:
            spent = 0.0
            while process.poll() is None:
                spent = cpu_seconds(process.pid)
                if spent >= seconds:
                    process.send_signal(signal.SIGUSR1)
                time.sleep(0.5)
    text = log.read_text(errors="replace")
    runs = ["0", *re.findall(r"number_of_executed_units: (\d+)", text)][-1]
    edges = ["0", *re.findall(r" cov: (\d+)", text)][-1]
    outcome = "no fault" if process.returncode == 0 else f"a FAULT: see {log}"
    print(f"{name}: {spent:.0f} s of CPU, {int(runs):,} inputs, {int(edges):,} edges, {outcome}", flush=True)
    return process.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser("tools/dev fuzz", description=__doc__)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Default: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=60, help="Default: 60")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}. Choose from: {', '.join(TARGETS)}")
    results = [fuzz(arguments.folder.resolve(), name, arguments.seconds) for name in arguments.names or TARGETS]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
