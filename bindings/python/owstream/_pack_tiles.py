"""Cuts arrays and stacks of tiles into a pack's chunks."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ._errors import ArgumentError
from ._tile import TILE_EMPTY, Array, Edit, Point, Stacks, id_and_flag_planes, numpy, stack_edits


class TileChunk(NamedTuple):
    cell: tuple[int, ...]
    ids: Array | None
    flags: Array | None
    edits: list[Edit]


def cut_into_chunks(
    sides: Point, corner: Point, ids: Array | None, flags: Array | None, stacks: Stacks
) -> Iterator[TileChunk]:
    """Gives each chunk in which `ids` has a tile, or which `stacks` names."""
    edits: defaultdict[tuple[int, ...], list[Edit]] = defaultdict(list)
    for edit in stack_edits(stacks, replace=False):
        edits[tuple(at // side for at, side in zip(edit[0], sides, strict=True))].append(edit)
    if ids is not None:
        id_plane, flag_plane = id_and_flag_planes(ids, flags)
        axes = map(_cuts, sides, corner, id_plane.shape[::-1])
        for cuts in itertools.product(*axes):
            cell, in_plane, in_chunk = zip(*cuts, strict=True)
            chunk_ids = _part(id_plane, in_plane, in_chunk, sides)
            if (chunk_ids != TILE_EMPTY).any():
                chunk_flags = None if flag_plane is None else _part(flag_plane, in_plane, in_chunk, sides)
                yield TileChunk(cell, chunk_ids, chunk_flags, edits.pop(cell, []))
    elif flags is not None:
        raise ArgumentError("flags go with ids. In stacks, give each Tile its own.")
    for cell, rest in edits.items():
        yield TileChunk(cell, None, None, rest)


def _cuts(side: int, first: int, count: int) -> Iterator[tuple[int, slice, slice]]:
    """Along one axis: each cell, and what it shares with the plane, as a slice of the plane and of the chunk."""
    for cell in range(first // side, (first + count - 1) // side + 1):
        start, end = max(cell * side, first), min((cell + 1) * side, first + count)
        yield cell, slice(start - first, end - first), slice(start - cell * side, end - cell * side)


def _part(plane: Array, in_plane: tuple[slice, ...], in_chunk: tuple[slice, ...], sides: Point) -> Array:
    part = numpy().full(sides[::-1], TILE_EMPTY, "int32")
    part[in_chunk[::-1]] = plane[in_plane[::-1]]
    return part
