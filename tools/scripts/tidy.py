"""Runs clang-tidy on every translation unit of a unity build, the largest first, on all cores."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parents[2] / ".clang-tidy"


def generate_headers(build: Path) -> None:
    """Builds the generated headers, and nothing else."""
    ninja = ["ninja", "-C", str(build)]
    subprocess.run([*ninja, "build.ninja"], check=True, stdout=subprocess.DEVNULL)
    targets = subprocess.run([*ninja, "-t", "targets", "all"], check=True, capture_output=True, text=True).stdout
    if headers := re.findall(r"^(.+\.h(?:pp)?): CUSTOM_COMMAND", targets, re.MULTILINE):
        subprocess.run([*ninja, *headers], check=True, stdout=subprocess.DEVNULL)


def check(build: Path, unit: Path) -> bool:
    command = ["clang-tidy-19", "--quiet", f"--config-file={CONFIG}", f"-p={build}", str(unit)]
    if unit.suffix != ".c":
        # The public headers are C99, and are checked as C along with the examples.
        command.append(r"--exclude-header-filter=include/owstream/|_generated\.h$")
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    generate_headers(build)
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    units = sorted({build / str(entry["file"]) for entry in entries}, key=os.path.getsize, reverse=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda unit: check(build, unit), units))
    print(f"clang-tidy: {results.count(False)} of {len(results)} translation units have findings")
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
