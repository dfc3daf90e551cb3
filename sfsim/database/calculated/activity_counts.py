"""For records with many activities: how many of those give each value, such as each date.

A job that removes such a record's activities, chunk by chunk, need not then read the rest in every chunk.
"""

from collections import Counter
from collections.abc import Callable
from datetime import date
from typing import Any

from sfsim.schema.objects import ACTIVITIES
from sfsim.store.store import Store
from sfsim.store.table import Row

Measure = Callable[[Row, date], Any]
_FOLLOWER = "activity counts"
_RECORDS_MAX = 1_000


class ActivityCounts:
    def __init__(self, store: Store) -> None:
        self._tables = [store.table(name) for name in ACTIVITIES]
        self._today = date.min
        self._links: set[str] = set()
        self._counts: dict[tuple[str, str], dict[Measure, Counter[Any]]] = {}  # by lookup and record Id

    def of(self, link: str, record_id: str, measure: Measure, today: date) -> Counter[Any]:
        """Count the values of `measure` among the activities whose `link` field holds this Id."""
        self._catch_up(today)
        self._links.add(link)
        counts = self._counts.setdefault((link, record_id), {})
        if measure not in counts:
            rows = (table[key] for table in self._tables for key in table.finder(link)(record_id))
            counts[measure] = Counter(measure(row, today) for row in rows)
        return counts[measure]

    def _catch_up(self, today: date) -> None:
        for table in self._tables:
            changes = table.changes(_FOLLOWER)
            if changes is None or today != self._today or len(self._counts) > _RECORDS_MAX:
                self._counts, self._today = {}, today
            for key, old in (changes or {}).items():
                self._count(old or {}, -1)
                self._count(table.get(key, {}), 1)

    def _count(self, activity: Row, change: int) -> None:
        for link in self._links:
            for measure, counts in self._counts.get((link, activity.get(link, "")), {}).items():
                counts[value := measure(activity, self._today)] += change
                if not counts[value]:
                    del counts[value]
