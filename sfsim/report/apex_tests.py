"""The results of Apex tests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from sfsim.apex.testing.results import Outcome, TestResult
from sfsim.database.unknowns.disclosure import Disclosure, assumption_warning
from sfsim.iterables import grouped
from sfsim.report.caveats import disclosure_lines
from sfsim.report.document import Line, Part, Report, Tone
from sfsim.report.junit import Case
from sfsim.store.store import Store

_EXAMPLES_SHOWN = 3
_STACK_LINES_SHOWN = 8


def tests_report(results: Sequence[TestResult], store: Store) -> Report:
    counts = Counter(result.outcome for result in results)
    disclosure = Disclosure.of(store, (each for result in results for each in result.reached))
    data = {
        "passed": counts[Outcome.PASSED],
        "failed": counts[Outcome.FAILED],
        "unsupported": counts[Outcome.UNSUPPORTED],
        "faults": counts[Outcome.FAULT],
        **disclosure.as_data(),
        "tests": [
            {
                "class": result.class_name,
                "method": result.method,
                "outcome": result.outcome,
                "message": result.message or None,
                "stack": result.stack or None,
                "assumed": [each.title for each in Disclosure(result.reached).assumed],
            }
            for result in results
        ],
    }
    parts = [*_failures(results), *_gaps(results), _summary(counts), *disclosure_lines(disclosure)]
    return Report(data, parts, ok=counts[Outcome.PASSED] == len(results))


def junit_case(result: TestResult) -> Case:
    """An unsupported test is reported as an error, because a skipped one would leave the build green."""
    if result.outcome is Outcome.PASSED:
        return Case(result.class_name, result.method)
    problem: Literal["failure", "error"] = "failure" if result.outcome is Outcome.FAILED else "error"
    return Case(result.class_name, result.method, problem, result.outcome, result.message, result.stack)


def _failures(results: Sequence[TestResult]) -> Iterator[Part]:
    for result in results:
        if result.outcome in (Outcome.FAILED, Outcome.FAULT):
            yield Line(f"{result.outcome.upper()} {result.name}", Tone.BAD, wrap=False)
            if result.outcome is Outcome.FAILED and (
                first := assumption_warning(Disclosure(result.reached).assumed)
            ):
                yield Line(first, Tone.WARNING, indent=2)
            yield Line(result.message, indent=2, wrap=False)
            yield from (
                Line(at, indent=4, wrap=False) for at in result.stack.splitlines()[:_STACK_LINES_SHOWN]
            )
            yield ""


def _gaps(results: Sequence[TestResult]) -> Iterator[Part]:
    unsupported = (result for result in results if result.outcome is Outcome.UNSUPPORTED)
    by_feature = grouped(unsupported, lambda result: result.message)
    for feature, tests in sorted(by_feature.items(), key=lambda group: -len(group[1])):
        yield Line(f"UNSUPPORTED ({len(tests):,}) {feature}", Tone.WARNING, wrap=False)
        for test in tests[:_EXAMPLES_SHOWN]:
            yield Line(f"{test.name}  {test.stack}".rstrip(), indent=2, wrap=False)
        if len(tests) > _EXAMPLES_SHOWN:
            yield Line(f"and {len(tests) - _EXAMPLES_SHOWN:,} more", indent=2)
        yield ""


def _summary(counts: Counter[Outcome]) -> Line:
    text = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in Outcome if outcome is not Outcome.FAULT)
    if counts[Outcome.FAULT]:
        return Line(f"{text}, {counts[Outcome.FAULT]:,} stopped by a fault in sfsim", Tone.BAD)
    if counts[Outcome.FAILED]:
        return Line(text, Tone.BAD)
    return Line(text, Tone.WARNING if counts[Outcome.UNSUPPORTED] else Tone.GOOD)
