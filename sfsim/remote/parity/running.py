"""Asking both orgs each probe."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sfsim.api.errors import GAP
from sfsim.errors import Unsupported
from sfsim.org import Org
from sfsim.remote.failures import Refused, RemoteError
from sfsim.remote.parity.answers import Answer, Comparison, Failure, compare
from sfsim.remote.parity.committing import TAG, run_committing
from sfsim.remote.parity.normalising import IdNormaliser, canonical, without_current_time
from sfsim.remote.parity.parity_org import BlockResult, CannotRun, OrgFacts, ParityOrg, check_length
from sfsim.remote.parity.probes import PROJECT, Probe
from sfsim.remote.pull.org_reader import Show

Ask = Callable[[Probe], Answer]

_OUTAGES_MAX = 3  # After this many failed requests in a row, no more are sent.
_CIRCUMSTANCES = re.compile(
    rf"STORAGE_LIMIT_EXCEEDED|UNABLE_TO_LOCK_ROW|QUERY_TIMEOUT|UNKNOWN_EXCEPTION|SFSIM_INPUT_ERROR|{GAP}"
    r"|AsyncApexExecutions Limit exceeded"
)


@dataclass
class ProbeRunner:
    """Runs probes in one org, and returns their normalised answers."""

    side: ParityOrg
    ids: IdNormaliser
    _outages: int = 0

    def __call__(self, probe: Probe) -> Answer:
        if self._outages >= _OUTAGES_MAX:
            return Answer(obstacle=f"not sent, after {_OUTAGES_MAX} requests in a row had failed")
        outages, self._outages = self._outages, 0
        try:
            answer = self._query(probe) if probe.is_api_query else self._block(probe)
        except (CannotRun, Refused, Unsupported) as error:
            return Answer(obstacle=error.cause)
        except RemoteError as error:
            self._outages = outages + 1
            return Answer(obstacle=error.cause)
        if answer.failure and _CIRCUMSTANCES.search(answer.shown[-1]):
            return Answer(obstacle=answer.shown[-1].removeprefix("! "))
        return answer

    def _query(self, probe: Probe) -> Answer:
        """A query creates no rows, so its Ids and times are real data, and are not normalised."""
        check_length(probe.code)
        try:
            page = self.side.source.get("query", q=probe.code)
        except Refused as error:
            if not probe.entry.expect:  # If both orgs refuse a mistyped query, that proves nothing.
                raise
            return Answer(failure=Failure(error.code, error.cause.removeprefix(f"{error.code}: ")))
        lines = [canonical(record) for record in page["records"]]
        if not page["done"] or any('"done": false' in line for line in lines):
            raise CannotRun("it gives more than one page of records; add a filter, or ORDER BY and LIMIT")
        return Answer((f"totalSize {page['totalSize']}", *_in_order(lines, probe.code)))

    def _block(self, probe: Probe) -> Answer:
        if probe.entry.commit:
            return self._normalised(*run_committing(self.side, probe.entry.commit, probe.code))
        answer = self._normalised(self.side.observe(probe.code), TAG, probe.entry.output or "")
        if probe.entry.query:
            return replace(answer, lines=_in_order(answer.lines, probe.entry.query))
        return answer

    def _normalised(self, logged: BlockResult, tag: str, expected: str = "") -> Answer:
        texts = [*map(canonical, logged.values), logged.failure.message if logged.failure else ""]
        if span := logged.span:
            texts = [without_current_time(text, span) for text in texts]
        *lines, message = self.ids.numbered((text.replace(tag, TAG) for text in texts), expected)
        return Answer(tuple(lines), Failure(logged.failure.kind, message) if logged.failure else None)


def _in_order(records: Sequence[str], query: str) -> tuple[str, ...]:
    """Without ORDER BY, an org may give the records in any order."""
    return tuple(records if re.search(r"\border\s+by\b", query, re.IGNORECASE) else sorted(records))


def add_project(org: Org) -> None:
    """Deploys the probe project and assigns its permission set, as the user does in the other org."""
    org.deploy(PROJECT)
    (permissions,) = org.query("SELECT Id FROM PermissionSet WHERE Name = 'Flow_Probes'")
    assignment = {"AssigneeId": org.database.admin_id, "PermissionSetId": permissions["Id"]}
    org.insert("PermissionSetAssignment", [assignment])


def local_runner(facts: OrgFacts, copy: Org | None, probes: Sequence[Probe] = ()) -> ProbeRunner:
    """Runs probes in sfsim: in a copy of the other org if there is one, or else in a new org like it."""
    org = copy or facts.new_org()
    if any(probe.needs_project for probe in probes):
        add_project(org)
    return ProbeRunner(ParityOrg.of(org), IdNormaliser(org, is_copy=copy is not None))


def run(probes: Sequence[Probe], local: Ask, other: Ask, facts: OrgFacts, show: Show) -> list[Comparison]:
    comparisons = []
    for done, probe in enumerate(probes):
        show(probe.name, done, len(probes))
        ours = local(probe)
        theirs = Answer(obstacle="not sent") if ours.obstacle else other(probe)
        comparisons.append(compare(probe, ours, theirs, in_english=facts.in_english))
    return comparisons
