"""Counting the records that sharing kept from a transaction's queries, for the `hidden-rows` finding."""

from collections.abc import Collection

_IDS_KEPT = 50_000


class HiddenTally:
    """The count for one object. It is exact while the Ids are known and few, and otherwise a lower bound."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._largest_count = 0

    def add(self, ids: Collection[str], count: int) -> None:
        """Add what one query missed. If `ids` are only examples, `count` is the full number."""
        if len(self._ids) < _IDS_KEPT:
            self._ids.update(ids)
        self._largest_count = max(self._largest_count, count)

    @property
    def count(self) -> int:
        return max(len(self._ids), self._largest_count)

    @property
    def example_id(self) -> str:
        return min(self._ids)
