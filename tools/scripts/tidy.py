"""Runs clang-tidy, on all cores, on the translation units of a build that have changed since they last passed.

A pass is remembered under a hash of all that decides it: clang-tidy's version, its configuration and options, the
compiler's flags, and the name and bytes of every file that the unit reads. The checkout's own path is left out.

Until the cache has once covered a whole build, a unit that it lacks need not have changed. So such a run takes the most
recently changed units first, and stops starting others when its time is up. The next run goes on from there.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFIG = ROOT / ".clang-tidy"
TIDY = "clang-tidy-19"


@dataclass(frozen=True)
class Unit:
    path: Path
    key: str
    inputs: frozenset[Path]


def output_of(*command: str, folder: Path = ROOT) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def generate_headers(build: Path) -> None:
    """Builds the generated headers, and nothing else."""
    output_of("ninja", "build.ninja", folder=build)
    targets = output_of("ninja", "-t", "targets", "all", folder=build)
    if headers := re.findall(r"^(.+\.h(?:pp)?): CUSTOM_COMMAND", targets, re.MULTILINE):
        output_of("ninja", *headers, folder=build)


def tidy_command(build: Path, path: Path) -> list[str]:
    command = [TIDY, "--quiet", f"--config-file={CONFIG}", f"-p={build}", str(path)]
    if path.suffix != ".c":
        # The public headers are C99, and are checked as C along with the examples.
        command.append(r"--exclude-header-filter=include/owstream/|_generated\.h$")
    return command


def portable_hash(build: Path, content: bytes) -> str:
    return hashlib.sha256(content.replace(bytes(build), b"BUILD").replace(bytes(ROOT), b"ROOT")).hexdigest()


@cache
def file_hash(build: Path, path: Path) -> str:
    return portable_hash(build, path.read_bytes())


def files_read(build: Path, compile_command: str) -> set[Path]:
    """The source and every header, the system's too, as the preprocessor finds them now."""
    command = shlex.split(compile_command)
    for option in ("-MQ", "-MF", "-o"):
        place = command.index(option)
        del command[place : place + 2]
    rule = output_of(*(word for word in command if word not in ("-MD", "-c")), "-M", folder=build)
    return {(build / name).resolve() for name in shlex.split(rule.replace("\\\n", " "))[1:]}


def describe(build: Path, path: Path, compile_commands: list[str], version: str) -> Unit:
    inputs = {CONFIG}.union(*(files_read(build, command) for command in compile_commands))
    files = sorted(portable_hash(build, bytes(file)) + file_hash(build, file) for file in inputs)
    facts = "\n".join([version, *tidy_command(build, path), *compile_commands, *files])
    return Unit(path, portable_hash(build, facts.encode()), frozenset(inputs))


def read_units(build: Path) -> list[Unit]:
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        commands.setdefault(build / entry["file"], []).append(entry["command"])
    version = output_of(TIDY, "--version").strip().splitlines()[0]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda path: describe(build, path, commands[path], version), commands))


def file_ages() -> dict[Path, int]:
    """How many commits have followed each file's last change; 0 for work that is not committed or not pushed."""
    if not (ROOT / ".git").exists():
        return {}
    ages: dict[Path, int] = {}
    unpushed = 0
    if output_of("git", "remote"):
        unpushed = int(output_of("git", "rev-list", "--count", "HEAD", "--not", "--remotes"))
    commits = output_of("git", "log", "--name-only", "--format=%x00").split("\0")[1:]
    commits[0] += output_of("git", "diff", "--name-only", "HEAD")
    commits[0] += output_of("git", "ls-files", "--others", "--exclude-standard")
    for age, names in enumerate(commits):
        for name in filter(None, names.splitlines()):
            ages.setdefault(ROOT / name, 0 if age < unpushed else age)
    return ages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="the folder that remembers passes")
    parser.add_argument("--all", action="store_true", help="check every unit, whatever the cache says")
    parser.add_argument("--seconds", type=float, default=90, help="the time for filling a new cache")
    options = parser.parse_args()
    build = options.build.resolve()
    options.cache.mkdir(parents=True, exist_ok=True)
    filled = options.cache / "filled"

    generate_headers(build)
    units = read_units(build)
    ages = {} if options.all or filled.exists() else file_ages()
    deadline = time.monotonic() + options.seconds

    def age(unit: Unit) -> int:
        return min((ages[file] for file in unit.inputs if file in ages), default=0)

    def check(unit: Unit) -> str:
        passed = options.cache / unit.key
        if passed.exists() and not options.all:
            return "unchanged"
        if age(unit) > 0 and time.monotonic() >= deadline:
            return "left"
        result = subprocess.run(tidy_command(build, unit.path), check=False, capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
            passed.unlink(missing_ok=True)
            return "faulty"
        # A file that was edited meanwhile may not have been checked as it was hashed.
        if all(file_hash(build, file) == portable_hash(build, file.read_bytes()) for file in unit.inputs):
            passed.touch()
        return "clean"

    units.sort(key=lambda unit: (age(unit), -unit.path.stat().st_size))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = Counter(pool.map(check, units))
    print(
        f"clang-tidy: of {len(units)} translation units, {results['faulty']} have findings, {results['clean']} are "
        f"clean, and {results['unchanged']} have not changed since they passed"
    )
    if results["left"]:
        print(
            f"clang-tidy: the cache is new, and {results['left']} older units are NOT CHECKED. Run it again for them."
        )
    else:
        filled.touch()
    sys.exit(1 if results["faulty"] or not units else 0)


if __name__ == "__main__":
    main()
