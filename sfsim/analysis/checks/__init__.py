"""The kinds of finding. Each is one function under `@check`, in the module of its theme."""

from collections.abc import Mapping
from datetime import datetime
from types import MappingProxyType

from sfsim.analysis.checks import capacity, chains, collisions, errors, limits, schedules, unfinished, users
from sfsim.analysis.checks.check import Check, Window
from sfsim.analysis.finding import Finding, Severity
from sfsim.clock import moment_ms
from sfsim.org import Org

_THEMES = (errors, users, limits, schedules, collisions, chains, unfinished, capacity)
_CHECKS = tuple(each for theme in _THEMES for each in vars(theme).values() if isinstance(each, Check))

FINDING_KINDS: Mapping[str, str] = MappingProxyType({each.kind: each.description for each in _CHECKS})


def findings(org: Org, since: datetime | None = None) -> list[Finding]:
    """What stands out from `since`, or in the whole trace. Errors come first, and each sort by time."""
    window = Window(org, moment_ms(since, org.zone) if since else 0)
    found = [finding for each in _CHECKS for finding in each.findings(window)]
    return sorted(
        found, key=lambda finding: (finding.severity is not Severity.ERROR, finding.first.timestamp())
    )
