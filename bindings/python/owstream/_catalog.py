"""What a world holds: its layers and spaces, by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ._connection import Connection
from ._ffi import copy_bytes, lib, text
from ._values import (
    BytesLike,
    Key,
    OpenEnum,
    Vector,
    c_string,
    fill,
    from_c_key,
    from_struct,
    new_struct,
    positive,
    vector,
)

ASSET_LAYER: int = lib.OWS_ASSET_LAYER  # The layer of every asset's key.


class LayerState(OpenEnum):
    """What a layer is for the whole world."""

    ON = lib.OWS_LAYER_ON
    PRELOADED = lib.OWS_LAYER_PRELOADED  # Delivered, but neither required nor shown.
    OFF = lib.OWS_LAYER_OFF


@dataclass(frozen=True)
class WorldInfo:
    name: str
    metadata: bytes
    layer_count: int
    space_count: int
    asset_count: int
    seed: int
    pool_count: int = 0


@dataclass(frozen=True)
class Layer:
    number: int  # As in Key.layer.
    name: str
    cell_size: Vector
    format: str
    metadata: bytes
    lod_count: int
    # The box round the packs' cells, inclusive. Without any, min exceeds max.
    min_cell: tuple[int, int, int]
    max_cell: tuple[int, int, int]
    by_bounds: bool = False
    state: LayerState = LayerState.ON  # A switch that is under way does not count.


@dataclass(frozen=True)
class Space:
    number: int  # As in Key.space.
    name: str
    # The box round the packs' cells, in world units.
    min: Vector
    max: Vector


class CatalogMethods:
    """The part of World that names things."""

    _connection: Connection

    def info(self) -> WorldInfo:
        info = new_struct("ows_world_info")
        with self._connection.locked():
            self._connection.call(lib.ows_world_get_info, info)
            metadata = copy_bytes(info.metadata, info.metadata_size)
            return from_struct(WorldInfo, info, name=text(info.name), metadata=metadata)

    def layers(self) -> list[Layer]:
        return [self.layer(number) for number in range(self.info().layer_count)]

    def spaces(self) -> list[Space]:
        return [self.space(number) for number in range(self.info().space_count)]

    def layer(self, layer: str | int) -> Layer:
        """Describes a layer, given its name or its number."""
        number, info = self._layer_number(layer), new_struct("ows_layer_info")
        with self._connection.locked():
            self._connection.call(lib.ows_layer_get_info, number, info)
            return from_struct(
                Layer,
                info,
                number=number,
                name=text(info.name),
                format=text(info.format),
                metadata=copy_bytes(info.metadata, info.metadata_size),
                cell_size=tuple(info.cell_size),
                min_cell=tuple(info.min_cell),
                max_cell=tuple(info.max_cell),
                by_bounds=bool(info.flags & lib.OWS_LAYER_BY_BOUNDS),
                state=LayerState(info.state),
            )

    def space(self, space: str | int) -> Space:
        """Describes a space, given its name or its number."""
        number, info = self._space_number(space), new_struct("ows_space_info")
        with self._connection.locked():
            self._connection.call(lib.ows_space_get_info, number, info)
            return from_struct(
                Space, info, number=number, name=text(info.name), min=tuple(info.min), max=tuple(info.max)
            )

    def key(self, x: int, y: int, z: int = 0, *, layer: str | int = 0, space: str | int = 0, lod: int = 0) -> Key:
        """Makes a key, with its layer and space given by name."""
        return Key(x, y, z, self._layer_number(layer), self._space_number(space), lod)

    def add_layer(
        self,
        name: str,
        cell_size: Iterable[float],
        source: Callable[[Key], BytesLike | None] | None = None,
        *,
        max_chunk_bytes: int = 0,
        lod_count: int | None = None,
    ) -> int:
        """Adds a layer, or gives a source to a pack's layer, before the first observer. Returns its number.

        `source` runs on a worker for each chunk that no pack has. It returns at most `max_chunk_bytes` bytes, None
        where there is no chunk, or a concurrent.futures.Future of either. It may raise UnavailableError, to be asked
        again later, or CorruptError. `lod_count` is how many levels of detail it has.
        """
        c_name = c_string(name)
        desc = new_struct(
            "ows_layer_desc", name=c_name, cell_size=vector("cell_size", cell_size), max_chunk_bytes=max_chunk_bytes
        )
        fill(desc, lod_count=positive("lod_count", lod_count))
        if source is not None:
            fetch = source
            desc.source = self._connection.requests.callback(lambda request: fetch(from_c_key(request.key)))
        return self._connection.call_for_number(lib.ows_layer_add, desc)

    def add_space(self, name: str) -> int:
        """Adds a space, or finds the one of that name. Returns its number."""
        return self._connection.call_for_number(lib.ows_space_add, c_string(name))

    def _layer_number(self, layer: str | int) -> int:
        return (
            self._connection.call_for_number(lib.ows_layer_find, c_string(layer)) if isinstance(layer, str) else layer
        )

    def _space_number(self, space: str | int) -> int:
        return (
            self._connection.call_for_number(lib.ows_space_find, c_string(space)) if isinstance(space, str) else space
        )
