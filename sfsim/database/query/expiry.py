"""How long a row's answer to a test on a NOW() formula stays valid.

Most rows give the same answer all day. The others are retested, more often as their change comes nearer.
`sfsim.formulas.timing` explains why two moments are enough to know about all the time between them.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from heapq import heappop, heappush
from typing import Any

from sqlglot import exp

from sfsim.database.calculated.formulas import Formulas
from sfsim.database.query.dependencies import formula_at
from sfsim.database.query.fast_path import Parameters
from sfsim.database.query.prepared import Prepared
from sfsim.database.query.reading import VisibleRows
from sfsim.schema.fields import TEXT_TYPES
from sfsim.store.table import Row

_STEPS = [timedelta(seconds=8**power) for power in range(1, 6)]  # from 8 seconds to 9 hours


class Expiry:
    def __init__(self) -> None:
        self._heap: list[tuple[datetime, list[str]]] = []  # the last moment at which these rows' answers hold
        self._latest = datetime.min.replace(tzinfo=UTC)

    def copy(self) -> "Expiry":
        copy = Expiry()
        copy._heap, copy._latest = self._heap.copy(), self._latest
        return copy

    def take_expired(self, now: datetime) -> set[str] | None:
        """Return the Ids of the rows to retest, or None for all if a test run has set the clock back."""
        if now < self._latest:
            self._heap, self._latest = [], now
            return None
        expired: set[str] = set()
        while self._heap and self._heap[0][0] < now:
            expired.update(heappop(self._heap)[1])
        return expired

    def add(self, test: Prepared, rows: Sequence[Row], visible: VisibleRows, parameters: Parameters) -> None:
        """These rows have just been tested. Note those whose answers may change before the day ends."""

        def states(rows: Sequence[Row], moment: datetime) -> list[object]:
            return _states(test, rows, visible, parameters, moment)

        def changing(pairs: list[tuple[Row, object]], moment: datetime) -> list[bool]:
            later = states([row for row, _ in pairs], moment)
            return [state != then for (_, state), then in zip(pairs, later, strict=True)]

        now = holds_until = self._latest = visible.clock.stamp
        day_ends = datetime.combine(visible.today, time(23, 59, 59, fold=1), visible.user.zone).astimezone(
            UTC
        )
        pairs = list(zip(rows, states(rows, now), strict=True))
        pairs = [pair for pair, changes in zip(pairs, changing(pairs, day_ends), strict=True) if changes]
        for moment in (*(now + step for step in _STEPS if now + step < day_ends), day_ends):
            verdicts = list(zip(pairs, changing(pairs, moment), strict=True))
            if ids := [row["Id"] for (row, _), changes in verdicts if changes]:
                heappush(self._heap, (holds_until, ids))
            pairs, holds_until = [pair for pair, changes in verdicts if not changes], moment


class _Checkpoints(Formulas):
    noted: list[object]

    def checkpoint(self, value: object) -> None:
        self.noted.append(value)


def _states(
    test: Prepared, rows: Sequence[Row], visible: VisibleRows, parameters: Parameters, moment: datetime
) -> list[Any]:
    """Return a state for each row that is equal at two moments only if its answer holds between them."""
    states: list[list[object]] = [[] for _ in rows]
    formulas = _Checkpoints(visible.store, visible.user, moment)
    assert test.plan.where
    for column in test.plan.where.find_all(exp.Column) if rows else ():
        assert column.parent
        path, wanted = test.plan.terms[column.name].path, parameters[column.parent.expression.name]
        if not ((formula := formula_at(path, visible.store.schema)) and formula.reads_time):
            continue
        holders = rows
        for lookup in path.lookups:
            holders = visible.parents(lookup, holders)
        # For a continuous value, such as an age, all that matters is which side of each bound it is on.
        is_compared_as_is = not path.conversions and path.field.type not in TEXT_TYPES
        bounds = (
            sorted((wanted if isinstance(wanted, set) else {wanted}) - {None}) if is_compared_as_is else []
        )
        for state, holder in zip(states, holders, strict=True):
            formulas.noted = state
            [value] = formulas.values(path.objects[-1], path.field, [holder])
            if is_compared_as_is and value is not None:
                value = bisect_left(bounds, value), bisect_right(bounds, value)
            state.append(value)
    return states
