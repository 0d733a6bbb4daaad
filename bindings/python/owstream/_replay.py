"""Runs the `owstream` command's replays, for tests."""

import dataclasses
import importlib.metadata
import json
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ._errors import AbsentError, CommandError
from ._values import FilePath

T = TypeVar("T")
# True is a flag, and False or None leaves the option out. A sequence is X,Y,Z, or several of `patch` or `header`.
# A mapping is NAME=VALUE, once for each.
Option = bool | float | FilePath | Sequence[float | FilePath] | Mapping[str, float | str] | None


class UpdateTimes(NamedTuple):
    """Of one update, in microseconds."""

    p50: float
    p99: float
    max: float


@dataclass(frozen=True)
class ReplayResult:
    frames: int
    late_frames: int  # After their update, an observer lacked a required chunk.
    loads: int
    evictions: int
    reads: int
    read_bytes: int
    wasted_bytes: int
    peak_bytes: int
    budget_bytes: int
    first_window_ms: float
    update_us: UpdateTimes
    warnings: tuple[str, ...]  # The command's, such as that the path lies outside the world.
    json: Mapping[str, Any] = field(repr=False)  # All that the command printed.


@dataclass(frozen=True)
class TuneResult:
    # Each is None if no value is without late frames.
    min_budget_bytes: int | None
    max_speed: float | None
    warnings: tuple[str, ...]
    json: Mapping[str, Any] = field(repr=False)  # All that the command printed, the worst places too.

    @property
    def min_pool_bytes(self) -> Mapping[str, int | None]:
        """For each pool that has a budget."""
        return dict(self.json["min_pool_bytes"])


def replay(
    world: FilePath | None,
    *paths: FilePath,
    radius: float | None = None,
    required: float | None = None,
    device: str | None = None,
    budget: int | str | None = None,
    **options: Option,
) -> ReplayResult:
    """Plays a recorded game, or paths, on a world, and counts the late frames. A game with no pack has the world None.

    Each keyword is an option of `owstream replay`: `no_prefetch=True` is --no-prefetch. If the command fails, or with
    `max_late` finds too many late frames, this raises CommandError.
    """
    options.update(radius=radius, required=required, device=device, budget=budget)
    printed, warnings = _run("replay", [world or "none", *paths], options)
    times = UpdateTimes(*(printed["update_us"][name] for name in UpdateTimes._fields))
    return _result(ReplayResult, printed, warnings=warnings, update_us=times)


def tune(
    world: FilePath | None,
    *paths: FilePath,
    radius: float | None = None,
    required: float | None = None,
    device: str | None = None,
    **options: Option,
) -> TuneResult:
    """Finds the smallest budget and the highest speed with no late frame. Keywords are options of `owstream tune`."""
    options.update(radius=radius, required=required, device=device)
    printed, warnings = _run("tune", [world or "none", *paths], options)
    return _result(TuneResult, printed, warnings=warnings)


def _result(kind: type[T], printed: dict[str, Any], **converted: Any) -> T:
    values = {**printed, **converted, "json": printed}
    return kind(**{entry.name: values[entry.name] for entry in dataclasses.fields(kind)})


def _find_command() -> str:
    if chosen := os.environ.get("OWSTREAM_CLI"):
        if found := shutil.which(chosen):
            return found
        raise AbsentError(f"OWSTREAM_CLI is {chosen}, which is not a program.")
    # pip installs it among the environment's scripts, which need not be on the PATH.
    for package in importlib.metadata.distributions(name="owstream"):
        for file in package.files or ():
            if file.name in ("owstream", "owstream.exe") and os.path.isfile(path := str(file.locate())):
                return path
    if found := shutil.which("owstream"):
        return found
    raise AbsentError(
        "The owstream command was not found. Put it on the PATH, name it in OWSTREAM_CLI, or install this package "
        "again with the command's dependencies present."
    )


def _arguments(name: str, value: Option) -> list[str]:
    option = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [option] if value else []
    if isinstance(value, Mapping):
        return [f"{option}={key}={one}" for key, one in value.items()]
    values = value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
    texts = [os.fspath(one) if isinstance(one, os.PathLike) else str(one) for one in values]
    return [f"{option}={text}" for text in (texts if name in ("patch", "header") else [",".join(texts)])]


def _run(action: str, files: list[FilePath], options: Mapping[str, Option]) -> tuple[dict[str, Any], tuple[str, ...]]:
    names = [os.fspath(file) for file in files]
    names = [os.path.join(os.curdir, name) if name.startswith("-") else name for name in names]
    settings = [argument for name, value in options.items() for argument in _arguments(name, value)]
    command = [_find_command(), action, *names, "--json", *settings]
    process = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if process.returncode != 0:
        raise CommandError(process.stderr.strip() or f"{command[0]} ended with status {process.returncode}.")
    try:
        return json.loads(process.stdout), tuple(process.stderr.splitlines())
    except ValueError:
        raise CommandError(f"{command[0]} printed no JSON. Is it the owstream command?") from None
