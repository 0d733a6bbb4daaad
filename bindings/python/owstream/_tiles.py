"""Reading and editing a tile layer."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ._catalog import CatalogMethods
from ._errors import ArgumentError, NotLoadedError
from ._ffi import ffi, lib
from ._tile import (
    Array,
    Plane,
    Point,
    StackLike,
    Stacks,
    Tile,
    TileFlag,
    TilePosition,
    c_edits,
    c_plane,
    c_tile_layer,
    from_c_tile,
    id_and_flag_planes,
    numpy,
    stack_edits,
    whole_numbers,
)
from ._values import KeyLike, c_key, fill, new_struct, vector

_USUAL_DEPTH = 8


class TileFunctions(NamedTuple):
    """The C functions behind a Tiles. They take a world or a scope, and then the same arguments."""

    get: Any
    copy: Any
    set: Any
    fill: Any


class Tiles:
    """One tile layer in one space. Positions are (x, y) or (x, y, z), and arrays are indexed [y, x] or [z, y, x].

    Each edit is accepted or refused whole.
    """

    def __init__(self, call: Callable[..., None], functions: TileFunctions, layer: int, space: int) -> None:
        """`call(function, *arguments)` adds the first and the error argument, and raises for a failure."""
        self._call = call
        self._functions = functions
        self._layer = layer
        self._space = space

    # Without this, Python would iterate by asking for the positions 0, 1, 2 and so on.
    __iter__ = None

    def __getitem__(self, position: TilePosition) -> list[Tile]:
        """The stack there, bottom first. Raises NotLoadedError if its chunk is not resident."""
        at = whole_numbers("A tile's position", position)
        capacity, depth = _USUAL_DEPTH, ffi.new("uint32_t *")
        while True:
            stack = ffi.new("ows_tile[]", capacity)
            try:
                self._call(self._functions.get, self._space, self._layer, *at, stack, capacity, depth)
            except NotLoadedError:
                raise NotLoadedError(f"The chunk that holds the tile at {at} is not loaded.") from None
            if depth[0] <= capacity:
                return [from_c_tile(tile) for tile in stack[0 : depth[0]]]
            capacity = depth[0]

    def __setitem__(self, position: TilePosition, stack: StackLike) -> None:
        self.set([(position, stack)])

    def set(self, stacks: Stacks) -> None:
        """Replaces the stack at each position with a Tile or an id, a list of them, or None."""
        self._edit(c_edits(stack_edits(stacks, replace=True)))

    def push(self, stacks: Stacks) -> None:
        """As `set`, but on top of what is there."""
        self._edit(c_edits(stack_edits(stacks, replace=False)))

    def pop(self, positions: Iterable[TilePosition]) -> None:
        """Takes the top tile off each of these stacks, if it has one."""
        self._edit(c_edits([(whole_numbers("A tile's position", at), lib.OWS_TILE_POP, None) for at in positions]))

    def copy(
        self,
        corner: TilePosition,
        size: Iterable[int],
        plane: Plane = Plane.ID,
        depth: int = 0,
        *,
        out: Array | None = None,
    ) -> Array:
        """Copies a plane of a box, from its lowest corner, with TILE_EMPTY and TILE_NOT_LOADED in place of values.

        `out` is a contiguous buffer of 32-bit integers to use again, such as array.array("i"), which needs no NumPy.
        """
        box, shape = self._box(corner, size)
        values = numpy().empty(shape, "int32") if out is None else _checked_output(out, shape)
        with c_plane(values) as pointer:  # It lets go at once, for the reason given at c_bytes.
            self._call(self._functions.copy, box, plane, depth, pointer)
        return values

    def fill(self, corner: TilePosition, ids: Array, flags: Array | None = None) -> None:
        """Replaces each stack of a box with one tile, or none for TILE_EMPTY. TILE_NOT_LOADED leaves it as it is.

        `flags` is an array of the same shape, or one number for all.
        """
        id_plane, flag_plane = id_and_flag_planes(ids, flags)
        box, _ = self._box(corner, id_plane.shape[::-1])
        self._call(self._functions.fill, box, c_plane(id_plane), c_plane(flag_plane))

    def _edit(self, edits: Any) -> None:
        self._call(self._functions.set, self._space, self._layer, edits, len(edits))

    def _box(self, corner: TilePosition, size: Iterable[int]) -> tuple[Any, tuple[int, ...]]:
        """Returns an `ows_tile_box`, and the shape of its arrays."""
        given = list(size)
        sides = whole_numbers("size", given, 1)
        box = fill(ffi.new("ows_tile_box *"), space=self._space, layer=self._layer, size=sides)
        return fill(box, min=whole_numbers("corner", corner)), sides[: len(given)][::-1]


class TileLayer(Tiles):
    """What `World.tiles` gives."""

    def __init__(self, world: CatalogMethods, layer: int, space: int) -> None:
        functions = TileFunctions(lib.ows_tile_get, lib.ows_tile_copy, lib.ows_tile_set, lib.ows_tile_fill)
        super().__init__(world._connection.call, functions, layer, space)
        self._connection = world._connection
        desc = new_struct("ows_tile_layer_desc")
        self._call(lib.ows_tile_layer_get_desc, layer, desc)
        self.tile_size = vector("tile_size", desc.tile_size)
        self.chunk_tiles = whole_numbers("chunk_tiles", desc.chunk_tiles)

    def collisions(
        self, corner: TilePosition, size: Iterable[int], passable: int = TileFlag.WALKABLE, *, packed: bool = False
    ) -> Array:
        """True where a tile of the stack has none of the flags in `passable`, or the chunk is not resident.

        If `packed`, a position is one bit of a uint8, lowest first, and each row is padded to whole bytes.
        """
        np, (box, shape) = numpy(), self._box(corner, size)
        bits = np.empty((*shape[:-1], (shape[-1] + 7) // 8), "uint8")
        self._call(lib.ows_tile_copy_collisions, box, passable, ffi.from_buffer("uint8_t[]", bits))
        return bits if packed else np.unpackbits(bits, axis=-1, count=shape[-1], bitorder="little").view(bool)

    def read_cell(self, cell: KeyLike) -> dict[Point, list[Tile]]:
        """Reads the stacks of one chunk now, resident or not, by (x, y, z). It blocks on the disk."""
        key = fill(c_key(cell), layer=self._layer, space=self._space)
        pushes, count = ffi.new("const ows_tile_edit **"), ffi.new("uint32_t *")
        stacks: dict[Point, list[Tile]] = {}
        with self._connection.locked():
            self._connection.call_blocking(lib.ows_tile_read_cell, key, pushes, count)
            for index in range(count[0]):
                push = pushes[0][index]
                stacks.setdefault((push.x, push.y, push.z), []).append(from_c_tile(push.tile))
        return stacks


class TileMethods(CatalogMethods):
    """The part of World that has to do with tiles."""

    def add_tile_layer(self, name: str, tile_size: Iterable[float], chunk_tiles: Iterable[int] | None = None) -> int:
        """Adds a tile layer that no pack has, or finds it, before the first observer. Returns its number."""
        desc, _kept = c_tile_layer(name, tile_size, chunk_tiles)
        return self._connection.call_for_number(lib.ows_tile_layer_add, desc)

    def tiles(self, layer: str | int, space: str | int = 0) -> TileLayer:
        return TileLayer(self, self._layer_number(layer), self._space_number(space))


def _checked_output(out: Array, shape: tuple[int, ...]) -> Array:
    view = memoryview(out)
    is_int32 = view.itemsize == 4 and view.format.lstrip("@=<") in ("i", "l")
    if not is_int32 or view.readonly or not view.c_contiguous or view.shape not in (shape, (math.prod(shape),)):
        raise ArgumentError(f"out must be a writable, contiguous array of int32, of the shape {shape} or flat.")
    return out
