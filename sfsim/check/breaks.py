"""Finds the volumes at which a job that works today will stop working.

One volume grows at a time: the job's records, the records in a chunk, the children of each record, or the
different values that the records have in one field.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from sfsim.analysis.state_growth import state_growth
from sfsim.check.actuals import with_actual_children, with_actual_records
from sfsim.check.blame import growing_lines, line_to_blame
from sfsim.check.jobs import apex_class
from sfsim.check.locations import location_of
from sfsim.check.projections import Measured, Projection, projections
from sfsim.check.results import BreakingPoint, JobKind, UsagePoint
from sfsim.check.runs import HEADROOM_PERCENT, Run, Runner
from sfsim.check.shared_values import SharedValue, shared_values, varied
from sfsim.check.volumes import Family, JobRecords
from sfsim.errors import LocatedError, PlatformError
from sfsim.limits.allowances import FLOW_INTERVIEWS_MAX
from sfsim.limits.table import BATCH_LOCATOR_ROWS_MAX, CURSOR_LIFE_MS, Limit
from sfsim.messaging.outbox import Tally, daily_allowance
from sfsim.scheduler.chunks import DEFAULT_SIZE, FETCH_SIZES
from sfsim.schema.objects import ObjectKind

RECORDS, CHUNK = "records", "records in a chunk"
_STEPS_MAX = 4
# A breaking point that needs more rows than this is projected, and not confirmed by a run.
_CONFIRMED_ROWS_MAX = 12_000
_FAMILIES_MAX = 4
_WORK_ON_VALUES = 2_000
_CHILDREN_MAX = 1_000_000
_POINT_SHARE_MIN = 0.01
_CHUNKS_FOR_STATE, _SIZE_FOR_STATE = 4, 5
# All code uses more CPU time and heap on more data. So these two limits are reported only if they are reached
# within this factor of the first breaking point.
_ESTIMATES_FACTOR_MAX = 10

_EMAILS = {Tally.SINGLE: "Daily emails", Tally.MASS: "Daily mass emails", Tally.ALERTS: "Daily email alerts"}

Measure = Callable[[int], Measured | None]


class BreakingPointSearch:
    """Starts from a run with full chunks that stayed within its limits.

    No further run is started once `Runner.work` has passed `work_max`.
    """

    def __init__(self, runner: Runner, records: JobRecords, full: Run, work_max: int) -> None:
        self._runner, self._records, self._full, self._work_max = runner, records, full, work_max
        self._org = full.seed.org
        self._is_real = "org" in full.seed.sources
        self.points: list[UsagePoint] = []

    def breaks(self) -> list[BreakingPoint]:
        searches = self._by_values, self._by_records, self._by_chunk, self._by_children, self._by_tables
        return _in_order([each for search in searches for each in search()])

    def breaks_by_size(self) -> list[BreakingPoint]:
        """Grows only what one transaction is given: a batch job's chunk, or another job's records."""
        return _in_order([*(self._by_chunk() if self._full.size else self._by_records())])

    def _by_records(self) -> Iterator[BreakingPoint]:
        full, records = self._full, self._records
        low, most = Measured(self._count(full), full), records.ceiling or BATCH_LOCATOR_ROWS_MAX
        doubled = self._measure_records(2 * low.count) if 0 < low.count <= _CONFIRMED_ROWS_MAX // 2 else None
        found: list[BreakingPoint] = []
        if doubled and doubled.count > low.count:
            found += self._search(RECORDS, low, doubled, self._measure_records, most, _rows_each(full))
        elif self._is_real and full.size and not full.has_locator and not records.ceiling:
            rows = full.own[0].usage.used(Limit.QUERY_ROWS)
            count = full.own[0].usage.maxima[Limit.QUERY_ROWS] * full.items // (rows or 1) + 1
            found += (
                [BreakingPoint(RECORDS, count, Limit.QUERY_ROWS.label, False)] if rows >= full.items else []
            )
        is_usable = doubled and not (doubled.run.error or doubled.run.breach)
        if by_state := list(self._by_state(doubled.run if doubled and is_usable else full)):
            found = [each for each in found if each.confirmed or each.limit != Limit.HEAP_BYTES.label]
        if doubled and is_usable:
            found += _by_emails(low, doubled)
        if full.size and records.can_grow:
            found += self._by_duration(full.size)
        for each in (*(each for each in found if each.count <= most), *map(self._with_ceiling, by_state)):
            yield with_actual_records(each, records.seed.org, full, records.count) if self._is_real else each

    def _by_state(self, run: Run) -> Iterator[BreakingPoint]:
        """The record counts at which a Stateful job's state becomes too large.

        There is one for each growing field, on the assumption that the faster-growing fields have been fixed.
        """
        if len(run.full_chunks) == 1 and run.chunks[0].kept and run.items > 1:
            # It takes several chunks to see growth, and small ones are the least likely to meet a limit.
            size = max(min(_SIZE_FOR_STATE, run.records_run // _CHUNKS_FOR_STATE), 1)
            run = self._runner.run(run.seed, size * _CHUNKS_FOR_STATE, size)
        # The chunks before a failure show the growth that the job meets once that failure is mended.
        if not (growth := state_growth(each for each in run.own if not each.failure)):
            return
        lines = growing_lines(apex_class(self._org, self._runner.job.name), run)
        total = remaining = sum(added for _, added in lines)
        for line, added in lines:
            count = growth.records + (growth.fails_at_records - growth.records) * total // remaining
            if count <= BATCH_LOCATOR_ROWS_MAX:
                yield BreakingPoint(RECORDS, count, f"Stateful: {growth.limit}", False, line)
            remaining -= added

    def _with_ceiling(self, found: BreakingPoint) -> BreakingPoint:
        ceiling = self._records.ceiling
        return replace(found, query_limit=ceiling) if ceiling and ceiling < found.count else found

    def _by_duration(self, size: int) -> Iterator[BreakingPoint]:
        full = self._full
        settings, chunk = full.seed.org.settings, full.full_chunks[0]
        if full.has_locator:
            chunks = CURSOR_LIFE_MS // (chunk.duration_ms + max(int(settings.cost_table.dispatch_ms), 1))
            yield BreakingPoint(
                RECORDS, (chunks + 1) * size + 1, "Query locator expires after two days", False
            )
        if self._runner.job.kind is JobKind.FLOW:
            interviews = min(settings.allowances.daily_flow_interviews, FLOW_INTERVIEWS_MAX)
            yield BreakingPoint(RECORDS, interviews + 1, "Daily flow interviews", False)
            return
        executions = 1 + chunk.usage.used(Limit.QUEUEABLE_JOBS)
        chunks = (settings.allowances.daily_async_executions - 2) // executions  # Start and finish count too.
        yield BreakingPoint(RECORDS, chunks * size + 1, "Daily async executions", False)

    def _by_chunk(self) -> Iterator[BreakingPoint]:
        full = self._full
        if not full.size or self._runner.job.kind is JobKind.FLOW or full.items < 2:
            return
        size = min(full.size, full.items)
        other = 2 if size == 1 else max(size // 10, 1)
        run = self._runner.run(full.seed, other, other)
        low, high = sorted([Measured(size, full), Measured(other, run)], key=lambda each: each.count)
        if not run.error:
            found = self._search(CHUNK, low, high, lambda count: None, FETCH_SIZES[-1], 1)
            yield from map(self._with_ceiling, found)

    def _by_children(self) -> Iterator[BreakingPoint]:
        full, schema = self._full, self._full.seed.org.database.schema
        families = [
            Family(self._runner, full.seed, child, lookup, parents)
            for (child, lookup), parents in self._first_chunk().queries.families.items()
            if schema[child].kind is ObjectKind.DATA and not schema[child].by_name[lookup].unique
        ]
        families = [each for each in families if each.parent and each.parent.kind is ObjectKind.DATA]
        for family in families[:_FAMILIES_MAX]:

            def measure(count: int, family: Family = family) -> Measured | None:
                seed = family.multiplied(count) if self._runner.work < self._work_max else None
                return Measured(count, self._runner.run(seed, full.size or 1)) if seed else None

            if high := measure(2 * family.count + 1):
                low = Measured(family.count, self._first_chunk())
                for found in self._search(family.what, low, high, measure, _CHILDREN_MAX, family.parents):
                    real = self._records.seed.org
                    yield with_actual_children(found, real, family) if self._is_real else found

    def _by_values(self) -> Iterator[BreakingPoint]:
        """Varies all the shared values at once, and halves that group for as long as that matters."""
        full, runner = self._full, self._runner
        if self._is_real or not runner.repeated_work_ran(full):
            return
        count, most = full.size or DEFAULT_SIZE, runner.work + _WORK_ON_VALUES
        groups = [shared_values(full, runner.texts(name for name, _, _ in full.marks))]
        while count > 1 and groups and groups[0] and runner.work < most:
            group = groups.pop(0)

            def measure(number: int, group: list[SharedValue] = group) -> Measured | None:
                with suppress(PlatformError, LocatedError):  # The org may not be able to hold such rows.
                    if number <= count:
                        return Measured(number, runner.run(varied(full, group, number), count))
                return None

            high = measure(count)
            more = _counted_use(high.run) - _counted_use(full) if high else 0
            if len(group) > 1 and (more or not high or high.run.breach or high.run.error):
                groups[:0] = group[: len(group) // 2], group[len(group) // 2 :]
            elif high and (more > 0 or high.run.breach):
                within_headroom = count * 100 // (100 - HEADROOM_PERCENT)
                if found := self._search(group[0].what, Measured(1, full), high, measure, within_headroom, 1):
                    yield from found
                    return

    def _by_tables(self) -> Iterator[BreakingPoint]:
        """The sizes at which tables that each chunk reads whole have too many rows for it."""
        full = self._full
        own = {
            self._org.database.schema.of_id(key) for each in full.chunks for key in each.origin.record_ids[:1]
        }
        for query in full.own_queries:
            if query.origin.chunk and query.reads_whole_table and query.plan.sobject not in own:
                usage, rows = full.full_chunks[0].usage, len(query.ids)
                room = usage.maxima[Limit.QUERY_ROWS] - usage.used(Limit.QUERY_ROWS)
                times = max(dict(usage.places(Limit.QUERIES)).get(query.place, 1), 1)
                yield BreakingPoint(
                    f"{query.plan.sobject.name} records that one query reads",
                    rows + room // times + 1,
                    Limit.QUERY_ROWS.label,
                    False,
                    location_of(self._org, query.place),
                    rows if self._is_real else None,
                )

    def _first_chunk(self) -> Run:
        if len(self._full.full_chunks) > 1:
            self._full = self._runner.run(self._full.seed, self._full.size or 1)
        return self._full

    def _count(self, run: Run) -> int:
        return run.items or JobRecords(self._runner, run).count

    def _measure_records(self, count: int) -> Measured | None:
        if not self._records.can_grow or (seed := self._records.multiplied(count)) is None:
            return None
        run = self._runner.run(seed, count)
        return Measured(count if run.breach and not run.items else self._count(run), run)

    def _search(
        self, what: str, low: Measured, high: Measured, measure: Measure, most: int, rows: int
    ) -> list[BreakingPoint]:
        """Projects from the last two runs, and tries to confirm the first breaking point with another run.

        `rows` is the cost, in rows, of one unit of the volume. It decides how large a run is affordable.
        """
        self.points += points_of(what, low)
        ahead: list[Projection] = []
        earlier: tuple[Measured, Measured] | None = None
        confirmed, was_projected = None, False
        for _ in range(_STEPS_MAX):
            self.points += points_of(what, high)
            if high.run.breach:
                passed, failed = (low, high) if was_projected else self._narrowed(what, low, high, measure)
                confirmed = self._confirmed(what, failed)
                if both := (low, passed) if passed is not low else earlier:
                    ahead = projections(*both, what == CHUNK, failed.run)
                break
            if high.run.error or high.count <= low.count:
                break
            earlier, ahead = (low, high), projections(low, high, what == CHUNK)
            if not ahead or ahead[0].count > most:
                break
            # A cost that grows faster than the volume shows only in a larger run.
            count, is_exact = ahead[0].count, not ahead[0].peak.limit.estimated
            affordable = _CONFIRMED_ROWS_MAX // rows
            step = count if count <= affordable and is_exact else min(count, affordable // 4)
            if (
                step < min(count, 2 * high.count)
                or self._runner.work > self._work_max
                or not (higher := measure(step))
            ):
                break
            low, high, was_projected = high, higher, step == count and is_exact
        return self._as_breaks(what, confirmed, [each for each in ahead if each.count <= most])

    def _as_breaks(
        self, what: str, confirmed: BreakingPoint | None, ahead: list[Projection]
    ) -> list[BreakingPoint]:
        """One breaking point for each limit and line. A confirmed one replaces a projected one."""
        found = [confirmed] if confirmed else []
        for each in ahead:
            limit, first = each.peak.limit, found[0].count if found else each.count
            location = line_to_blame(self._org, each.peak.transaction, limit, each.place)
            is_known = any((other.limit, other.location) == (limit.label, location) for other in found)
            if not is_known and not (limit.estimated and each.count > first * _ESTIMATES_FACTOR_MAX):
                found.append(BreakingPoint(what, max(each.count, first), limit.label, False, location))
        return found

    def _narrowed(
        self, what: str, low: Measured, high: Measured, measure: Measure
    ) -> tuple[Measured, Measured]:
        """Bisects to the last run that passes and the first that fails, to within 5%."""
        while high.count - low.count > max(1, low.count // 20) and self._runner.work < self._work_max:
            middle = measure((low.count + high.count) // 2)
            if middle is None or not low.count < middle.count < high.count:
                break
            self.points += points_of(what, middle)
            low, high = (low, middle) if middle.run.breach else (middle, high)
        return low, high

    def _confirmed(self, what: str, failed: Measured) -> BreakingPoint:
        trace = failed.run.breach
        assert trace
        assert trace.failure
        limit = trace.failure.limit
        label = limit.label if limit else trace.failure.message
        return BreakingPoint(what, failed.count, label, True, line_to_blame(self._org, trace, limit))


def points_of(what: str, measured: Measured) -> list[UsagePoint]:
    shown = (
        each for each in measured.run.peaks if each.share >= _POINT_SHARE_MIN or not each.limit.estimated
    )
    return [UsagePoint(what, measured.count, each.limit.label, each.used, each.maximum) for each in shown]


def _by_emails(low: Measured, high: Measured) -> Iterator[BreakingPoint]:
    """The record counts at which one run alone uses up a daily allowance of emails."""
    before, after = (each.run.records_run if each.run.size else each.count for each in (low, high))
    for tally, sent in high.run.emailed.items():
        if (added := sent - low.run.emailed[tally]) > 0 and after > before:
            room = daily_allowance(high.run.seed.org.database, tally) - sent
            yield BreakingPoint(RECORDS, after + room * (after - before) // added + 1, _EMAILS[tally], False)


def _counted_use(run: Run) -> int:
    return sum(each.used for each in run.peaks if not each.limit.estimated)


def _rows_each(run: Run) -> int:
    """The cost of one record, in rows. Running it through a batch job costs much more than creating it."""
    return 10 * max(1, 50 // run.size) if run.size else 2


def _in_order(breaks: list[BreakingPoint]) -> list[BreakingPoint]:
    return sorted(breaks, key=lambda each: (each.count, each.what))
