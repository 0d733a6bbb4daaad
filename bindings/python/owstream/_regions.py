"""Simulating a world on many threads, under locks on regions."""

import contextlib
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ._catalog import CatalogMethods
from ._connection import Connection
from ._errors import ArgumentError, LockedError, invoke
from ._ffi import ffi, lib
from ._hooks import Hooks
from ._scope import Scope, lend
from ._values import fill, new_struct, not_a_string, positive, vector
from ._visits import ScopeCell

# The names of layers and of your own components, or the mask itself.
Components = Iterable[str] | int


class Region(NamedTuple):
    """floor(position / region size), and 0 on an unsliced axis."""

    x: int
    y: int
    z: int = 0
    space: int = 0


class RegionLock(Scope):
    """A scope that holds regions. A `with` block unlocks it, and drops its edits after any exception."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(ScopeCell(), connection.region_layers)
        self._connection = connection

    def unlock(self) -> None:
        """Hands the edits to the world. After BudgetError it is still held: update the world, and unlock it again."""
        self._end(0)

    def discard(self) -> None:
        """Unlocks, and drops the edits."""
        self._end(lib.OWS_UNLOCK_DISCARD)

    def __enter__(self) -> "RegionLock":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                self.unlock()
        finally:
            self.discard()

    def __del__(self) -> None:
        if not self._cell.pointer[0] or self._connection.exiting:
            return
        warnings.warn("A region lock was not unlocked, so its edits are dropped.", ResourceWarning, stacklevel=1)
        self._connection.visits.abandon(self._cell)

    def _end(self, flags: int) -> None:
        self._connection.hooks.refuse_reentry()
        self._connection.visits.unlock(self._cell, flags)


class Regions:
    """`World.regions`. After `setup`, its methods are for any thread, and do not hold up the world's."""

    def __init__(self, world: CatalogMethods) -> None:
        self._world = world
        self._connection = world._connection

    def setup(
        self,
        layers: Iterable[str | int],
        *,
        components: Iterable[str] = (),
        size: Iterable[float] | None = None,
        threads: int | None = None,
    ) -> None:
        """Divides the world into regions, once. The layers, and then your own `components`, are the masks' bits."""
        known = [self._world.layer(layer) for layer in not_a_string("layers", layers)]
        names = [*(layer.name for layer in known), *not_a_string("components", components)]
        if len(names) > 64 or len(set(names)) < len(names):
            raise ArgumentError("The layers and components must be at most 64, with different names.")
        numbers = ffi.new("uint32_t[]", [layer.number for layer in known])
        desc = new_struct("ows_region_setup_desc", layers=numbers, layer_count=len(known))
        fill(desc, size=None if size is None else vector("size", size), threads=positive("threads", threads))
        self._connection.call(lib.ows_region_setup, desc)
        self._connection.region_layers = {layer.name: layer.number for layer in known}
        self._connection.region_bits = {name: 1 << bit for bit, name in enumerate(names)}

    def lock(
        self,
        regions: Iterable[tuple[int, ...]],
        *,
        reads: Components = 0,
        writes: Components = 0,
        timeout_s: float = 30.0,
    ) -> RegionLock:
        """Locks all the regions at once, or raises TimedOutError.

        It only tries, and raises LockedError, with a time-out of 0, and on a thread that holds a lock. Ctrl-C comes
        after the wait, which would otherwise lose its place in the queue.
        """
        listed = [Region(*region) for region in regions]
        c_regions = ffi.new("ows_region[]", len(listed))
        for struct, region in zip(c_regions, listed, strict=True):
            fill(struct, **region._asdict())
        desc = new_struct("ows_lock_desc", regions=c_regions, region_count=len(listed))
        fill(desc, reads=self._mask(reads), writes=self._mask(writes))
        held = RegionLock(self._connection)
        with self._visit(held._cell) as call:
            call(lib.ows_region_lock, desc, timeout_s, held._cell.pointer)
        return held

    def try_lock(
        self, regions: Iterable[tuple[int, ...]], *, reads: Components = 0, writes: Components = 0
    ) -> RegionLock | None:
        try:
            return self.lock(regions, reads=reads, writes=writes, timeout_s=0)
        except LockedError:
            return None

    def run(
        self,
        kernel: Callable[[Scope, Region], object],
        *,
        reads: Components = 0,
        writes: Components = 0,
        timeout_s: float = 30.0,
    ) -> int:
        """Runs `kernel(scope, region)` in parallel over the resident regions, and returns how many there were.

        Each may write its own region and read its neighbours. If one raises, so does this, and nothing changes.
        """
        layers, world_hooks = self._connection.region_layers, self._connection.hooks

        def take_turn(pointer: Any, at: Any) -> int:
            region = Region(at.x, at.y, at.z, at.space)
            with world_hooks.keeping_out():
                return lend(Scope(ScopeCell(pointer), layers, region.space), lambda scope: kernel(scope, region))

        # Its own, so that its exceptions come here and not out of update.
        hooks, count = Hooks(), ffi.new("uint32_t *")
        callback = hooks.wrap("ows_kernel_fn", take_turn, lambda *_: lib.OWS_ERROR_INTERNAL)
        desc = new_struct("ows_run_desc", kernel=callback, reads=self._mask(reads), writes=self._mask(writes))
        with self._visit() as call:
            try:
                call(lib.ows_region_run, desc, timeout_s, count)
            finally:
                hooks.raise_failure()
        return int(count[0])

    def _mask(self, components: Components) -> int:
        if isinstance(components, int):
            return components
        bits, names = self._connection.region_bits, set(not_a_string("A mask", components))
        if unknown := names - bits.keys():
            raise ArgumentError(
                f"{min(unknown)!r} is none of the layers and components of regions.setup: {list(bits)}."
            )
        return sum(bits[name] for name in names)

    @contextlib.contextmanager
    def _visit(self, lock: ScopeCell | None = None) -> Iterator[Callable[..., None]]:
        """Keeps the world from being freed, and gives a way to call it that leaves it free for other threads."""
        error = ffi.new("ows_error *")
        self._connection.hooks.refuse_reentry()
        with self._connection.visits.visit(self._connection._cell, lock) as world:
            yield lambda function, *arguments: invoke(function, error, world, *arguments)
