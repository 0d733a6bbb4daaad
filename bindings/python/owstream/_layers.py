"""How layers come on screen: uploads, far proxies and world states."""

from collections.abc import Iterable, Mapping

from ._catalog import CatalogMethods, LayerState
from ._ffi import ffi, lib
from ._values import KeyLike, c_key, fill, new_struct, not_a_string


class LayerMethods(CatalogMethods):
    """The part of World that decides when a delivered chunk is shown."""

    def set_rules(self, layer: str | int, *, uploads: bool = False, stands_for: Iterable[str | int] = ()) -> None:
        """Gives a layer, or ASSET_LAYER, its rules: once, before the first observer. It then has SHOW and HIDE events.

        With `uploads`, a chunk is not usable after its load until `set_usable`. `stands_for` names the layers for which
        this one is the far proxy. Its cells must be 1, 2, 4, 8 or 16 times theirs.
        """
        numbers = [self.layer(fine).number for fine in not_a_string("stands_for", stands_for)]
        fine_layers = ffi.new("uint32_t[]", numbers)
        rules = new_struct("ows_layer_rules", stands_for=fine_layers, stands_for_count=len(numbers))
        rules.flags = lib.OWS_RULES_UPLOADS if uploads else 0
        with self._connection.locked():
            self._connection.call(lib.ows_layer_set_rules, self._layer_number(layer), rules)
            self._connection.has_uploads |= uploads
            self._connection.events.expect_swaps(of_entities=bool(numbers))

    def set_usable(self, key: KeyLike) -> None:
        """Says that a delivered chunk or asset has been uploaded. Shows, readiness and its users wait for this."""
        self._connection.call(lib.ows_chunk_set_usable, c_key(key))

    def switch_layers(self, states: Mapping[str, LayerState]) -> int:
        """Changes the states of layers for the whole world, in one update, once those that come on are usable.

        Returns the `handle` of the SWITCHED event that follows. The states are saved.
        """
        structs = ffi.new("ows_layer_state[]", len(states))
        for struct, (layer, state) in zip(structs, states.items(), strict=True):
            fill(struct, layer=self._layer_number(layer), state=state)
        with self._connection.locked():
            ticket = self._connection.call_for_number(lib.ows_layer_switch, structs, len(structs))
            self._connection.events.switches.add(ticket)
            self._connection.events.expect_swaps(of_entities=True)
        return ticket
