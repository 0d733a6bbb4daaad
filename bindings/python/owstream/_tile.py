"""Tile, and the conversion of tiles, stacks and planes between Python and C."""

import importlib
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import Any, SupportsIndex

from ._errors import ArgumentError
from ._ffi import ffi, lib
from ._values import BytesLike, c_bytes, c_string, fill, new_struct, vector

# In a plane, in place of a value.
TILE_EMPTY: int = lib.OWS_TILE_EMPTY
TILE_NOT_LOADED: int = lib.OWS_TILE_NOT_LOADED


class TileFlag(IntFlag):
    WALKABLE = lib.OWS_TILE_WALKABLE
    SWIMMABLE = lib.OWS_TILE_SWIMMABLE
    FLYABLE = lib.OWS_TILE_FLYABLE
    JUMPABLE = lib.OWS_TILE_JUMPABLE
    TRANSFORMABLE = lib.OWS_TILE_TRANSFORMABLE
    FIRST_GAME_FLAG = lib.OWS_TILE_FIRST_GAME_FLAG  # This bit and those above it, up to bit 30, are yours.


class Flip(IntFlag):
    X = lib.OWS_FLIP_X
    Y = lib.OWS_FLIP_Y
    DIAGONAL = lib.OWS_FLIP_DIAGONAL
    HEX_120 = lib.OWS_FLIP_HEX_120


class Plane(IntEnum):
    """One field of the tiles at one depth of their stacks."""

    ID = lib.OWS_PLANE_ID
    FLAGS = lib.OWS_PLANE_FLAGS
    FLIPS = lib.OWS_PLANE_FLIPS
    DEPTH = lib.OWS_PLANE_DEPTH  # How many tiles the stack has.
    OFFSET_X = lib.OWS_PLANE_OFFSET_X
    OFFSET_Y = lib.OWS_PLANE_OFFSET_Y
    OFFSET_Z = lib.OWS_PLANE_OFFSET_Z


@dataclass(frozen=True, slots=True)
class Tile:
    id: int
    flags: int = 0  # Of TileFlag.
    flips: int = 0  # Of Flip.
    offset: tuple[int, ...] = (0, 0, 0)


# A NumPy array. As an argument, also whatever numpy.asarray makes one of.
Array = Any
# (x, y) or (x, y, z), in tiles.
TilePosition = Iterable[int]
Point = tuple[int, int, int]
# A Tile, or its id alone.
TileLike = Tile | int
# One tile, several from the bottom up, or None for an empty position.
StackLike = TileLike | Iterable[TileLike] | None
Stacks = Mapping[Any, StackLike] | Iterable[tuple[TilePosition, StackLike]]
# Where, which OWS_TILE_* kind, and with what.
Edit = tuple[Point, int, TileLike | None]


def numpy() -> Any:
    try:
        return importlib.import_module("numpy")
    except ImportError as error:
        raise ImportError("Arrays of tiles need NumPy. Install it with: pip install numpy", name="numpy") from error


def whole_numbers(name: str, values: Iterable[int], third: int = 0) -> Point:
    given = list(values)
    if len(given) not in (2, 3) or not all(hasattr(number, "__index__") for number in given):
        raise ArgumentError(f"{name} needs two or three whole numbers, not {tuple(given)}.")
    x, y, z = map(operator.index, [*given, third][:3])
    return x, y, z


def c_tile_layer(
    name: str, tile_size: Iterable[float], chunk_tiles: Iterable[int] | None, metadata: BytesLike = b""
) -> tuple[Any, list[Any]]:
    """Returns an `ows_tile_layer_desc` with every size filled in, and what it points to."""
    size = vector("tile_size", tile_size)
    defaults = [32 if side else 1 for side in size]
    sides = whole_numbers("chunk_tiles", defaults if chunk_tiles is None else chunk_tiles, defaults[2])
    if min(sides) < 1:
        raise ArgumentError(f"Each of chunk_tiles must be more than 0, not {min(sides)}.")
    c_name, c_metadata = c_string(name), c_bytes(metadata)
    desc = new_struct("ows_tile_layer_desc", name=c_name, tile_size=size, chunk_tiles=sides)
    return fill(desc, metadata=c_metadata, metadata_size=len(c_metadata)), [c_name, c_metadata]


def from_c_tile(tile: Any) -> Tile:
    return Tile(tile.id, tile.flags, tile.flips, tuple(tile.offset))


def stack_edits(stacks: Stacks, *, replace: bool) -> list[Edit]:
    """The edits that put these tiles in place of the stacks that are there, or on top of them."""
    edits: list[Edit] = []
    for position, stack in stacks.items() if isinstance(stacks, Mapping) else stacks:
        at = whole_numbers("A tile's position", position)
        if replace:
            edits.append((at, lib.OWS_TILE_CLEAR, None))
        if stack is not None:
            edits += [(at, lib.OWS_TILE_PUSH, tile) for tile in (stack if isinstance(stack, Iterable) else [stack])]
    return edits


def c_edits(edits: list[Edit]) -> Any:
    structs = ffi.new("ows_tile_edit[]", len(edits))
    for struct, ((x, y, z), kind, tile) in zip(structs, edits, strict=True):
        fill(struct, x=x, y=y, z=z, kind=kind)
        if isinstance(tile, Tile):
            offset = whole_numbers("A tile's offset", tile.offset)
            fill(struct.tile, id=tile.id, flags=tile.flags, flips=tile.flips, offset=offset)
        elif isinstance(tile, SupportsIndex):
            fill(struct.tile, id=operator.index(tile))
        elif kind == lib.OWS_TILE_PUSH:
            raise ArgumentError(f"A tile is a Tile or a whole number, not {tile!r}.")
    return structs


def id_and_flag_planes(ids: Array, flags: Array | None) -> tuple[Array, Array | None]:
    """Copies them as int32, indexed [z, y, x], so that no other thread changes them after the library's checks."""
    id_plane = _int32_copy("ids", ids)
    if id_plane.ndim not in (2, 3):
        raise ArgumentError(f"ids must be indexed [y, x] or [z, y, x], but its shape is {id_plane.shape}.")
    id_plane = id_plane[None] if id_plane.ndim == 2 else id_plane
    if flags is None:
        return id_plane, None
    np, flag_plane = numpy(), _int32_copy("flags", flags)
    try:
        return id_plane, np.ascontiguousarray(np.broadcast_to(flag_plane, id_plane.shape))
    except ValueError:
        raise ArgumentError(f"flags has the shape {flag_plane.shape}, and ids {np.shape(ids)}.") from None


def c_plane(plane: Array | None) -> Any:
    return ffi.NULL if plane is None else ffi.from_buffer("int32_t[]", plane)


def _int32_copy(name: str, values: Array) -> Array:
    np = numpy()
    given = np.asarray(values)
    if given.size and given.dtype.kind not in "iub":
        raise ArgumentError(f"{name} must hold whole numbers, not {given.dtype}.")
    if given.size and not np.can_cast(given.dtype, "int32") and (given.min() < -(2**31) or given.max() >= 2**31):
        raise ArgumentError(f"A value of {name} needs more than 31 bits.")
    return np.array(given, dtype="int32", order="C")
