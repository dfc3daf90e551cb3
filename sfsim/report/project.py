"""What a deployment took from a project, and what it did not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from sfsim.database.unknowns.disclosure import Disclosure, assumed_data
from sfsim.database.unknowns.reaching import held_unknowns, stops
from sfsim.errors import InputError
from sfsim.release.deployment import Contents
from sfsim.release.errors import project_errors
from sfsim.report.document import Line, Part, Report, Tone
from sfsim.report.junit import Case
from sfsim.schema.unknowns import Unknown
from sfsim.store.store import Store
from sfsim.words import counted, some_of

_ERRORS_SHOWN = 5
_KINDS_SHOWN = 6
_NAMED_UP_TO = 3  # More than this many are counted by kind.


def with_contents(report: Report, contents: Contents | None, store: Store) -> Report:
    """The summary goes before the report's advice on what to do next, if it has any."""
    if contents is None:
        return report
    unknowns = Disclosure().plus([*held_unknowns(store), *contents.unknowns])
    stopping = [each for each in unknowns.unknowns if stops(store, each)]
    errors, left_out = project_errors(store), Disclosure.of_org(store)
    data = {
        "project": {"counts": contents.counts, "passed_over": contents.passed_over, "notes": contents.notes},
        "errors": _error_data(errors),
        "assumed": assumed_data(unknowns.assumed),
        "not_run": sorted(each.title for each in stopping),
        "left_out": left_out.left_out,
    }
    summary = [
        *_contents(contents),
        *_unknowns(unknowns.assumed, stopping, left_out.unknowns),
        *_errors(errors),
    ]
    parts = list(report.parts)
    at = parts.index("") if "" in parts else len(parts)
    return replace(report, data={**report.data, **data}, parts=[*parts[:at], *summary, *parts[at:]])


def with_errors(report: Report, errors: Sequence[InputError]) -> Report:
    data = {**report.data, "errors": _error_data(errors)}
    return replace(report, data=data, parts=[*report.parts, *_errors(errors)], ok=report.ok and not errors)


def error_case(error: InputError) -> Case:
    """A project error as a JUnit case, so that a build which reads only that file also fails."""
    return Case(error.file or "project", "deployment", "error", "project error", str(error))


def _contents(contents: Contents) -> Iterator[Part]:
    yield f"From the project: {_counts(contents.counts) or 'nothing'}."
    commonest_first = sorted(contents.passed_over.items(), key=lambda pair: -pair[1])
    if kinds := [f"{kind} ({count:,})" for kind, count in commonest_first]:
        yield f"Passed over: {some_of(kinds, _KINDS_SHOWN)}."
    yield from (Line(note, Tone.WARNING) for note in contents.notes)


def _unknowns(
    assumed: Sequence[Unknown], stopping: Sequence[Unknown], left_out: Sequence[Unknown]
) -> Iterator[Part]:
    if assumed:
        yield Line(f"Assumed, until you retrieve them into the project: {_briefly(assumed)}.", Tone.WARNING)
    if stopping:
        yield Line(f"sfsim does not run: {_briefly(stopping)}.", Tone.WARNING)
        yield "A run that would set one off stops as unsupported, and says how to go on."
    if left_out:
        yield Line(
            f"Left out, so the real org does more than this shows: {_briefly(left_out)}.", Tone.WARNING
        )
    if max(map(len, (assumed, stopping, left_out))) > _NAMED_UP_TO:
        yield "Each result names those that it met, and --json names them all."


def _briefly(unknowns: Sequence[Unknown]) -> str:
    if len(unknowns) <= _NAMED_UP_TO:
        return ", ".join(sorted(each.title for each in unknowns))
    titles = {each.kind: each.title for each in unknowns}
    counts = Counter(each.kind for each in unknowns).most_common()
    kinds = [
        f"{kind.removesuffix(' of')} ({count:,})" if count > 1 else titles[kind] for kind, count in counts
    ]
    return some_of(kinds, _KINDS_SHOWN)


def _errors(errors: Sequence[InputError]) -> Iterator[Part]:
    if not errors:
        return
    heading = f"The project has {counted(len(errors), 'error')}. A run that reaches code with one stops."
    yield Line(heading, Tone.BAD)
    for error in errors[:_ERRORS_SHOWN]:
        yield from (Line(text, indent=2, wrap=False) for text in str(error).splitlines())
    if len(errors) > _ERRORS_SHOWN:
        yield Line(f"and {len(errors) - _ERRORS_SHOWN:,} more, which --json lists", indent=2)


def _error_data(errors: Iterable[InputError]) -> list[dict[str, object]]:
    return [{"file": e.file, "line": e.line, "message": e.cause, "fix": e.fix} for e in errors]


def _counts(counts: Mapping[str, int]) -> str:
    numbers = list(counts.items())
    shown = ", ".join(counted(number, noun) for noun, number in numbers[:_KINDS_SHOWN])
    others = sum(number for _, number in numbers[_KINDS_SHOWN:])
    return f"{shown} and {counted(others, 'other component')}" if others else shown
