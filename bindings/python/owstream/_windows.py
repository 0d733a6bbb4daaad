"""What an observer wants of each layer."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import IntEnum
from typing import Any

from ._catalog import CatalogMethods
from ._errors import ArgumentError
from ._ffi import ffi, lib
from ._values import Vector, c_string, fill, new_struct, positive, vector, zero_allowed


class Shape(IntEnum):
    SPHERE = lib.OWS_SHAPE_SPHERE
    BOX = lib.OWS_SHAPE_BOX


@dataclass(frozen=True)
class LayerWindow:
    """An observer's window in one layer. With no `radius`, the first three default to the observer's own."""

    radius: float | None = None
    required_radius: float | None = None
    lod_count: int | None = None
    _: KW_ONLY
    priority: int = 0  # Added to the observer's.
    # How far it reaches along each axis. The required part and the levels keep that shape.
    axis_radii: Sequence[float] | None = None
    lod_radii: Sequence[float] = ()  # How far each level reaches, from level 1. The rest double.
    # The lowest and the highest ground on the layer's unsliced axis. The distance from it then counts.
    ground: tuple[float, float] | None = None


# For each layer, by name: a radius, (radius, required radius), (radius, required radius, lod_count), a LayerWindow, or
# None for nothing of that layer.
LayerRadii = Mapping[str, float | tuple[float, float | None] | tuple[float, float | None, int] | LayerWindow | None]


def _c_shape(layer: int, window: LayerWindow) -> dict[str, Any]:
    """The fields of an `ows_window_shape`."""
    lod_radii = [positive("Each of lod_radii", radius) for radius in window.lod_radii]
    if len(lod_radii) >= lib.OWS_MAX_LODS:
        raise ArgumentError(f"lod_radii has at most {lib.OWS_MAX_LODS - 1} numbers, not {len(lod_radii)}.")
    shape: dict[str, Any] = {"layer": layer, "lod_radii": lod_radii}
    if window.axis_radii is not None:
        shape["axis_radii"] = vector("axis_radii", window.axis_radii)
        for radius in window.axis_radii:
            positive("Each of axis_radii", radius)
    if window.ground is not None:
        if len(window.ground) != 2:
            raise ArgumentError(f"ground needs two numbers, not {len(window.ground)}.")
        shape.update(flags=lib.OWS_WINDOW_HEIGHT, ground=tuple(window.ground))
    return shape


@dataclass(frozen=True)
class Windows:
    """All of an observer's description but its place."""

    radius: float
    required_radius: float | None
    shape: Shape
    priority: int
    layers: LayerRadii
    lod_count: int | None
    listed_only: bool
    name: str

    def describe(self, world: CatalogMethods, position: Vector, space: int) -> tuple[Any, Any]:
        """Returns an `ows_observer_desc`, and the arrays that it points to."""
        layers, shaped = ffi.new("ows_layer_radius[]", len(self.layers)), []
        for entry, name in zip(layers, self.layers, strict=True):
            fill(entry, layer=world._layer_number(name))
            window = self._window_in(name)
            if window is None:
                entry.flags = lib.OWS_LAYER_SKIP
                continue
            fill(entry, radius=window.radius, required_radius=zero_allowed("required_radius", window.required_radius))
            fill(entry, lod_count=positive("lod_count", window.lod_count), priority=window.priority)
            if window.axis_radii is not None or len(window.lod_radii) or window.ground is not None:
                shaped.append(_c_shape(entry.layer, window))
        shapes = ffi.new("ows_window_shape[]", shaped)
        desc = new_struct("ows_observer_desc", position=position, space=space, layers=layers, layer_count=len(layers))
        fill(desc, radius=self.radius, shape=self.shape, priority=self.priority, shapes=shapes, shape_count=len(shapes))
        fill(desc, lod_count=positive("lod_count", self.lod_count))
        fill(desc, flags=lib.OWS_OBSERVER_LISTED_ONLY if self.listed_only else 0)
        if desc.lod_count or any(entry.lod_count for entry in layers):
            world._connection.events.expect_swaps(of_entities=False)
        c_name = c_string(self.name)
        fill(desc, required_radius=zero_allowed("required_radius", self.required_radius), name=c_name)
        return desc, (layers, shapes, c_name)

    def _window_in(self, layer: str) -> LayerWindow | None:
        given = self.layers[layer]
        if given is None:
            return None
        if not isinstance(given, LayerWindow):
            return LayerWindow(*given) if isinstance(given, tuple) else LayerWindow(given)
        if given.radius is not None:
            return given
        required = self.required_radius if given.required_radius is None else given.required_radius
        lod_count = self.lod_count if given.lod_count is None else given.lod_count
        return replace(given, radius=self.radius, required_radius=required, lod_count=lod_count)
