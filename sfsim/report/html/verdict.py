"""How the page judges a rehearsal: as its command does, or worse."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.report.document import Line, Tone
from sfsim.report.html.content import Rehearsal
from sfsim.report.tuning import tuning_report
from sfsim.schema.unknowns import caveat


class Grade(Enum):
    """The worst first."""

    FAILED = Tone.BAD, "Failed"
    FINDINGS = Tone.WARNING, "Passed, with findings"
    CAVEATS = Tone.WARNING, "Passed, with caveats"
    PASSED = Tone.GOOD, "Passed"

    def __init__(self, tone: Tone, word: str) -> None:
        self.tone, self.word = tone, word


@dataclass(frozen=True)
class PageVerdict:
    grade: Grade
    text: str
    caveats: Sequence[str] = ()


def verdicts(rehearsals: Sequence[Rehearsal], *, ok: bool) -> list[PageVerdict]:
    """Grades each rehearsal. If the command failed and none of them did, they are all marked as failed."""
    own = [_own(rehearsal) for rehearsal in rehearsals]
    if ok or overall(own).grade is Grade.FAILED:
        return own
    why = "but the command did not succeed: see below."
    return [replace(each, grade=Grade.FAILED, text=f"{each.text.removesuffix('.')}, {why}") for each in own]


def overall(of: Sequence[PageVerdict]) -> PageVerdict:
    grades = [verdict.grade for verdict in of]
    failed = grades.count(Grade.FAILED)
    worst = min(grades, key=list(Grade).index, default=Grade.FAILED)
    return PageVerdict(worst, f"{failed:,} of {len(grades):,} failed." if failed else "None failed.")


def _own(rehearsal: Rehearsal) -> PageVerdict:
    tone, caveats = rehearsal.verdict.tone, list(dict.fromkeys(_caveats(rehearsal)))
    applies = {
        Grade.FAILED: tone is Tone.BAD or not all(check.passed for check in rehearsal.checks),
        Grade.FINDINGS: any(run.findings for run in rehearsal.orgs),
        Grade.CAVEATS: tone is not Tone.GOOD or bool(caveats),
    }
    grade = next((grade for grade in applies if applies[grade]), Grade.PASSED)
    text = re.sub("(?i)^(passed|failed): ", "", rehearsal.verdict.text)  # The grade already says this.
    return PageVerdict(grade, text[:1].upper() + text[1:], caveats)


def _caveats(rehearsal: Rehearsal) -> Iterator[str]:
    disclosure = Disclosure().plus(map(caveat, rehearsal.caveats))
    for run in rehearsal.orgs:
        disclosure = disclosure.plus(Disclosure.of_runs(run.org.database.store).unknowns)
    for tuning in rehearsal.tunings:
        disclosure = disclosure.plus(tuning.disclosure.unknowns)
    yield from disclosure.sentences()
    for tuning in rehearsal.tunings:
        lines = (part for part in tuning_report(tuning).parts if isinstance(part, Line))
        yield from (line.text for line in lines if line.tone is Tone.WARNING)
