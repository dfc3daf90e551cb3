"""What a command supplies for the page. All of its text is plain, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sfsim.analysis.finding import Finding
from sfsim.analysis.tuning import Tuning
from sfsim.org import Org
from sfsim.report.document import Line, Part


@dataclass(frozen=True)
class ExpectationRow:
    """An expectation, and how it came out."""

    text: str
    passed: bool
    place: str = ""  # such as nightly.yaml:14
    expected: str = ""
    actual: str = ""


@dataclass(frozen=True)
class OrgRun:
    """An org's trace, from `since` or from its beginning, to the org's present time."""

    name: str
    org: Org
    findings: Sequence[Finding]
    since: datetime | None = None


@dataclass(frozen=True)
class Rehearsal:
    """One scenario, or what one command did."""

    title: str
    verdict: Line  # its tone is GOOD, WARNING or BAD
    orgs: Sequence[OrgRun] = ()
    checks: Sequence[ExpectationRow] = ()
    description: str = ""
    details: Sequence[Part] = ()  # lines and tables to show after the findings, such as the steps
    tunings: Sequence[Tuning] = ()
    caveats: Sequence[str] = ()  # In addition to those in its orgs' traces.
    name: str = ""  # A scenario's name, as `sfsim run` takes it.
