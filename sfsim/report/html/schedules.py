"""Each schedule's firings, and what became of the schedules that a refresh lost."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sfsim.analysis.checks.check import grouped
from sfsim.analysis.checks.schedules import lost_schedules
from sfsim.limits.table import Context
from sfsim.report.document import Table
from sfsim.report.html.stretch import Stretch
from sfsim.trace import TransactionTrace
from sfsim.words import counted, some_of

_NAMES_MAX = 100  # an org's slots; a class with more has taken a new name for each run
Firings = Mapping[str, Sequence[TransactionTrace]]  # by the schedule's name


def schedules_table(stretch: Stretch) -> Table | None:
    behind = grouped(_scheduled(stretch), lambda trace: trace.origin.schedule)
    missed = Counter(each.schedule for each in stretch.missed)
    classes = {name: tuple(dict.fromkeys(t.origin.class_name for t in own)) for name, own in behind.items()}
    classes |= {name: () for name in missed if name not in classes}
    fired, rows = _firings(stretch), []
    for started, alike in grouped(classes, classes.__getitem__).items():
        for names in [alike] if len(alike) > _NAMES_MAX else [[name] for name in alike]:
            times = sorted(trace.start_ms for name in names for trace in fired.get(name, ()))
            title = f"{counted(len(names), 'schedule')}, such as {names[0]}" if names[1:] else names[0]
            span = map(stretch.moment, (times[0], times[-1])) if times else ("", "")
            rows.append(
                (title, f"{len(times):,}", f"{sum(missed[n] for n in names):,}", *span, some_of(started))
            )
    return (
        Table(("Schedule", "Fired", "Missed", "First", "Last", "Classes that it ran"), rows, (1, 2))
        if rows
        else None
    )


def lost_table(stretch: Stretch) -> Table | None:
    if not (sandbox := stretch.org.sandbox) or stretch.start_ms > sandbox.refreshed_ms:
        return None
    lost, fired = [*sandbox.lost_schedules, *sandbox.lost_chains], _firings(stretch)
    lacking, names = lost_schedules(stretch.org), {each["name"] for each in lost}
    renamed = [own[0] for name, own in fired.items() if name not in names]
    rows = []
    for each in lost:
        first = next(iter(fired.get(each["name"], ())), None)
        if first is None and each not in lacking:
            first = next((trace for trace in renamed if trace.origin.class_name == each["class"]), None)
            renamed = [trace for trace in renamed if trace is not first]
        again = (
            stretch.moment(first.start_ms) if first else "No: it is missing" if each in lacking else "Not yet"
        )
        if first and first.origin.schedule != each["name"]:
            again += f", as {first.origin.schedule}"
        rows.append((each["name"], again, each["class"], each["expression"]))
    return Table(("Schedule", "Fired again", "Class", "Cron"), rows) if rows else None


def _scheduled(stretch: Stretch) -> list[TransactionTrace]:
    traces = (trace for own in stretch.jobs.values() for trace in own if trace.origin.schedule)
    return sorted(traces, key=lambda trace: trace.start_ms)


def _firings(stretch: Stretch) -> Firings:
    firings = (trace for trace in _scheduled(stretch) if trace.origin.context is Context.SCHEDULED)
    return grouped(firings, lambda trace: trace.origin.schedule)
