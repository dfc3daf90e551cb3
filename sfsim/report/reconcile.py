"""An org's schedules against a schedule file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sfsim.report.document import Line, Part, Report, Tone
from sfsim.runbook.reconcile import Comparison, Match
from sfsim.words import counted

_DONE = {Match.MISSING: "scheduled", Match.EXTRA: "aborted", Match.CHANGED: "replaced"}


def diff_report(found: Sequence[Comparison], path: Path) -> Report:
    differing = [each for each in found if each.differs]

    def parts() -> Iterator[Part]:
        for each in found:
            if each.match is not Match.SAME:
                yield from _lines(each.match, each)
        if differing:
            counts = (f"{n} {match}" for match in _DONE if (n := len(_names(found, match))))
            yield Line(f"The org differs from {path}: {', '.join(counts)}.", Tone.BAD)
        else:
            yield _matches(found, path)

    return Report(
        {match.value: _names(found, match) for match in Match} | _details(found), parts(), not differing
    )


def apply_report(found: Sequence[Comparison], path: Path) -> Report:
    done = [each for each in found if each.differs and not each.left]
    undone = [each for each in found if each.differs and each.left]

    def parts() -> Iterator[Part]:
        for each in found:
            if each.match is not Match.SAME:
                yield from _lines("left" if each.left else _DONE[each.match], each)
        if undone:
            yield Line(f"The org still differs from {path} in {counted(len(undone), 'job')}.", Tone.BAD)
        else:
            yield _matches(found, path, "" if done else " There was nothing to change.")

    data = {verb: _names(done, match) for match, verb in _DONE.items()}
    return Report(data | {"same": _names(found, Match.SAME)} | _details(found), parts(), not undone)


def _names(found: Sequence[Comparison], match: Match) -> list[str]:
    return [each.name for each in found if each.match is match]


def _details(found: Sequence[Comparison]) -> dict[str, object]:
    changes = {
        each.name: {what: {"org": org, "file": file} for what, (org, file) in each.changes.items()}
        for each in found
        if each.changes
    }
    return {"changes": changes, "left": {each.name: each.left for each in found if each.left}}


def _lines(label: str, each: Comparison) -> Iterator[Line]:
    yield Line(f"{label:10} {each.name}", wrap=False)
    for what, (in_org, in_file) in each.changes.items():
        yield Line(f"{what}: {in_org} in the org, {in_file} in the file", indent=13, wrap=False)
    if each.left:
        yield Line(f"apply leaves it: {each.left}", indent=13)


def _matches(found: Sequence[Comparison], path: Path, remark: str = "") -> Line:
    wanted = [each for each in found if each.match not in (Match.EXTRA, Match.IGNORED)]
    return Line(f"The org matches {path} ({counted(len(wanted), 'job')}).{remark}", Tone.GOOD)
