"""Looking into a save and looking after it, with no world and no pack.

A save is a file, or a postgresql:// URL. `info`, `verify`, `repair` and `copy` also work on one that a world has open.
The others raise LockedError then; they change the save whole or not at all, and leave it in the newest format.
`on_progress` takes done and total, and an exception in it stops the work. With `dry_run`, a function gives the same
report and writes nothing.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ._connection import Connection
from ._errors import ArgumentError, CorruptError, invoke
from ._ffi import ffi, lib, text
from ._handle import Handle
from ._reading import Progress, progress_callback
from ._values import FilePath, OpenEnum, c_path, c_string, fill, from_struct, new_struct, vector

__all__ = ["Damage", "DamageKind", "Report", "compact", "copy", "info", "repair", "restore", "revert", "verify"]

# The least corner and the greatest, in the world's units. Corners of two numbers leave z unbounded.
Corners = Iterable[Iterable[float]]
_ANY_Z = (-math.inf, math.inf)


class DamageKind(OpenEnum):
    CHUNK = lib.OWS_DAMAGED_CHUNK
    ENTITY = lib.OWS_DAMAGED_ENTITY
    RECORD = lib.OWS_DAMAGED_RECORD
    OTHER = lib.OWS_DAMAGED_OTHER


@dataclass(frozen=True)
class Damage:
    """One damaged thing. Fields that do not apply to its kind are empty or 0."""

    kind: DamageKind
    message: str
    # Where a chunk or an entity lies.
    space: str
    layer: str
    cell: tuple[int, int, int]
    lod: int
    entity: int  # Its id.
    record: str  # Its name.


@dataclass(frozen=True)
class Report:
    """The save as the call leaves it, or the new one that it makes. The fields are those of `ows_save_report`."""

    world: str
    format: int
    frame: int
    written_s: int
    file_bytes: int
    free_bytes: int
    chunks: int
    entities: int
    records: int
    changed_chunks: int
    changed_entities: int
    damage: tuple[Damage, ...]


def info(save: FilePath) -> Report:
    """Describes a save without reading all of it. Its `damage` tells only of lost frames."""
    return _run(lib.OWS_SAVE_TASK_INFO, save)


def verify(save: FilePath, *, on_progress: Progress | None = None) -> Report:
    """Reads all of a save, and lists what is damaged in `damage`. Raises CorruptError if it cannot be read at all."""
    return _run(lib.OWS_SAVE_TASK_VERIFY, save, on_progress)


def repair(
    save: FilePath, output: FilePath | None = None, *, dry_run: bool = False, on_progress: Progress | None = None
) -> Report:
    """Writes all that is sound to the new save `output`, and lists the rest in `damage`. A dry run needs no output."""
    c_output = None if output is None else c_path(output)
    return _run(lib.OWS_SAVE_TASK_REPAIR, save, on_progress, dry_run, output=c_output)


def copy(save: FilePath, output: FilePath, *, dry_run: bool = False, on_progress: Progress | None = None) -> Report:
    """Replaces the save `output` with one frame of `save`. What is damaged stays so, and is listed in `damage`."""
    return _run(lib.OWS_SAVE_TASK_COPY, save, on_progress, dry_run, output=c_path(output))


def compact(save: FilePath, *, dry_run: bool = False, on_progress: Progress | None = None) -> Report:
    """Rewrites a save with no free space. Raises CorruptError for a damaged one."""
    return _run(lib.OWS_SAVE_TASK_COMPACT, save, on_progress, dry_run)


def revert(
    save: FilePath,
    *,
    box: Corners | None = None,
    layer: str | None = None,
    space: str | None = None,
    before_s: float | None = None,
    dry_run: bool = False,
    on_progress: Progress | None = None,
) -> Report:
    """Forgets the cells that meet every condition given, so that the packs and the generators show there again.

    `box` is two corners, and chooses the cells that overlap it. `before_s` is a time as `time.time` gives it, and
    chooses those last written before that second. With no condition, every cell is chosen.
    """
    if before_s is not None and not 1 <= before_s < math.inf:
        raise ArgumentError(f"before_s must be a time after the start of 1970, not {before_s}.")
    whole_s = None if before_s is None else math.floor(before_s)
    return _run(lib.OWS_SAVE_TASK_REVERT, save, on_progress, dry_run, before_s=whole_s, **_choice(box, layer, space))


def restore(
    save: FilePath,
    backup: FilePath,
    *,
    box: Corners | None = None,
    layer: str | None = None,
    space: str | None = None,
    dry_run: bool = False,
    on_progress: Progress | None = None,
) -> Report:
    """Makes cells, chosen as for `revert`, as they are in `backup`: a snapshot or a save of the same world.

    Each entity that lies there, in either file, becomes as it was, so none is doubled.
    """
    choice = _choice(box, layer, space)
    return _run(lib.OWS_SAVE_TASK_RESTORE, save, on_progress, dry_run, backup=c_path(backup), **choice)


class _Task(Handle):
    """Owns no pointer. As a Handle, it makes exit stop a task on a daemon thread, and wait for it."""

    def __init__(self) -> None:
        super().__init__("save_task")

    def discard(self) -> None:
        pass

    def run(self, task: Any, report: Any) -> None:
        with self.locked():
            try:
                invoke(lib.ows_save_run, self._error, task, report)
            finally:
                self.hooks.release()
                self.hooks.raise_failure()


def _run(
    kind: int, save: FilePath, on_progress: Progress | None = None, dry_run: bool = False, **fields: Any
) -> Report:
    runner, c_save, report = _Task(), c_path(save), new_struct("ows_save_report")
    found: list[Damage] = []

    def note(damage: Any) -> None:
        found.append(_from_c_damage(damage))

    task = new_struct("ows_save_task", kind=kind, save=c_save, flags=lib.OWS_SAVE_TASK_DRY_RUN if dry_run else 0)
    fill(task, on_damage=runner.hooks.wrap("void(void *, const ows_save_damage *)", note))
    fill(task, on_progress=progress_callback(runner, on_progress), **fields)
    Connection.wait_for_leaving(save)
    try:
        runner.run(task, report)
    except CorruptError:
        # The report is filled only if all of the save was read.
        if kind != lib.OWS_SAVE_TASK_VERIFY or not report.damaged:
            raise
    return from_struct(Report, report, world=text(report.world), damage=tuple(found))


def _choice(box: Corners | None, layer: str | None, space: str | None) -> dict[str, Any]:
    return {
        "box": None if box is None else _c_box(box),
        "layer": None if layer is None else c_string(layer),
        "space": None if space is None else c_string(space),
    }


def _c_box(box: Corners) -> Any:
    corners = [list(corner) if isinstance(corner, Iterable) else [] for corner in box]
    if len(corners) != 2:
        raise ArgumentError("box must be two corners, such as ((0, 0), (100, 100)).")
    low, high = ([*corner, z] if len(corner) == 2 else corner for corner, z in zip(corners, _ANY_Z, strict=True))
    return ffi.new("double[]", [*vector("A corner of box", low), *vector("A corner of box", high)])


def _from_c_damage(damage: Any) -> Damage:
    names = {name: text(getattr(damage, name)) for name in ("message", "space", "layer", "record")}
    return from_struct(Damage, damage, kind=DamageKind(damage.kind), cell=tuple(damage.cell), **names)
