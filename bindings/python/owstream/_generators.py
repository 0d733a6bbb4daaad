"""Generators, which make the chunks that neither a pack nor the save has."""

from collections.abc import Callable, Mapping
from typing import Any

from ._catalog import CatalogMethods
from ._errors import CorruptError, UnavailableError
from ._ffi import ffi, lib
from ._reading import Progress, progress_callback
from ._scope import Scope, lend
from ._values import BytesLike, Key, KeyLike, c_key, fill, from_c_key, new_struct, positive
from ._visits import ScopeCell


def _explain(scope: Scope, error: Exception) -> None:
    """Gives the library an exception's text, under the status that the generator is about to return."""
    is_answer = isinstance(error, CorruptError | UnavailableError)
    status = lib.OWS_ERROR_CORRUPT if isinstance(error, CorruptError) else lib.OWS_ERROR_UNAVAILABLE
    reason = str(error) if is_answer else f"{type(error).__name__}: {error}"
    with scope._cell.lock:
        lib.ows_scope_fail(scope._cell.pointer[0], status, reason.encode("utf-8", "backslashreplace"), ffi.NULL)


class GeneratorMethods(CatalogMethods):
    """The part of World that generates."""

    def add_generator(
        self,
        layer: str | int,
        generate: Callable[[Scope, Key, int], BytesLike | None],
        *,
        inputs: Mapping[Any, int] | None = None,
        version: int = 0,
        max_chunk_bytes: int | None = None,
        keep: bool = False,
        upgrade: bool = False,
        entity_keys: bool = False,
    ) -> None:
        """Gives a layer a generator, before the first observer.

        `generate(scope, key, seed)` runs on workers. It returns the chunk's bytes, or fills tiles or spawns entities
        through the scope; with neither, the chunk is absent. It may raise as a source does, and the FAIL event then has
        the exception's text. `inputs` maps each layer that it reads to how many cells beyond its own. With `keep`, what
        it makes is saved. A save of another `version` raises MismatchError, unless `upgrade` takes it over. With
        `entity_keys`, the `id` of each entity that it spawns is a key, from 1 and unique in the cell, which gives the
        same id in every version.
        """
        names = {known.name: known.number for known in self.layers()}

        def make(scope: Scope, key: Key, seed: int) -> None:
            try:
                data = generate(scope, key, seed)
                if data is not None:
                    scope.write(key, data)
            except Exception as error:
                _explain(scope, error)
                raise

        def run(pointer: Any, key_pointer: Any, seed: int) -> int:
            key = from_c_key(key_pointer)
            try:
                return lend(Scope(ScopeCell(pointer), names, key.space), lambda scope: make(scope, key, seed))
            except (CorruptError, UnavailableError) as answer:
                return int(answer.status)

        reaches = dict(inputs or {})
        c_inputs = ffi.new("ows_generator_input[]", len(reaches))
        for struct, (name, reach) in zip(c_inputs, reaches.items(), strict=True):
            fill(struct, layer=self._layer_number(name), reach=reach)
        desc = new_struct(
            "ows_generator_desc",
            layer=self._layer_number(layer),
            generate=self._connection.hooks.wrap("ows_generate_fn", run, lambda *_: lib.OWS_ERROR_UNAVAILABLE),
            max_chunk_bytes=positive("max_chunk_bytes", max_chunk_bytes),
            version=version,
            inputs=c_inputs,
            input_count=len(c_inputs),
            flags=(lib.OWS_GENERATOR_KEEP if keep else 0)
            | (lib.OWS_GENERATOR_UPGRADE if upgrade else 0)
            | (lib.OWS_GENERATOR_ENTITY_KEYS if entity_keys else 0),
        )
        self._connection.call(lib.ows_generator_add, desc)

    def generate(self, min: KeyLike, max: KeyLike, on_progress: Progress | None = None) -> None:
        """Generates and saves the cells from `min` to `max` inclusive that neither a pack nor the save has.

        It needs no observer, and returns when they are committed. `on_progress` takes done and total. An exception
        stops the work, and what is done stays done.
        """
        connection = self._connection
        with connection.outermost("generate"):
            connection.events.copy_polled()
            callback = progress_callback(connection, on_progress)
            try:
                connection.call_blocking(lib.ows_generator_fill, c_key(min), c_key(max), callback, ffi.NULL)
            finally:
                connection.hooks.release(callback)
