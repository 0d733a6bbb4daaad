"""Pools: budgets by name for the game's own memory, such as video memory."""

from dataclasses import dataclass

from ._catalog import CatalogMethods
from ._errors import AbsentError
from ._ffi import lib, text
from ._values import KeyLike, c_key, c_string, from_struct, new_struct


@dataclass(frozen=True)
class Pool:
    number: int  # Its place in ChunkInfo.pool_bytes.
    name: str
    budget_bytes: int | None  # None for no limit.
    used_bytes: int  # By what is delivered, or on its way.
    peak_bytes: int
    required_bytes: int = 0  # What required chunks and needed assets cost, whether they fit or not.


class PoolMethods(CatalogMethods):
    """The part of World that concerns pools."""

    def set_pool(self, name: str, budget_bytes: int) -> int:
        """Sets a pool's budget, adds the pool if no pack names it, and returns its number.

        Nothing is delivered unless its cost fits. After a cut, the next updates give up what no longer fits.
        """
        return self._connection.call_for_number(lib.ows_pool_set, c_string(name), budget_bytes)

    def pools(self) -> list[Pool]:
        return [self.pool(number) for number in range(self.info().pool_count)]

    def pool(self, pool: str | int) -> Pool:
        """Describes a pool, given its name or its number."""
        number, info = self._pool_number(pool), new_struct("ows_pool_info")
        with self._connection.locked():
            self._connection.call(lib.ows_pool_get_info, number, info)
            return from_struct(Pool, info, number=number, name=text(info.name), budget_bytes=info.budget_bytes or None)

    def set_pool_cost(self, key: KeyLike, pool: str | int, cost_bytes: int) -> None:
        """Declares a delivered chunk's or asset's cost in a pool, for one whose pack states none.

        Raises BudgetError if it does not fit: put off the upload, and call again once updates have made room.
        """
        self._connection.call(lib.ows_chunk_set_pool_cost, c_key(key), self._pool_number(pool), cost_bytes)

    def _pool_number(self, pool: str | int) -> int:
        if not isinstance(pool, str):
            return pool
        for known in self.pools():
            if known.name == pool:
                return known.number
        raise AbsentError(f"The world has no pool {pool!r}. Add it with set_pool.")
