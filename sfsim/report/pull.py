"""What a pull took, and what it could not get."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path

from sfsim.analysis.history import history_findings
from sfsim.database.unknowns.disclosure import Disclosure, would_stop
from sfsim.remote.pull import Pulled
from sfsim.report.caveats import disclosure_lines
from sfsim.report.document import Line, Part, Report, Table, Tone
from sfsim.report.findings import findings_data
from sfsim.report.history import history_verdict
from sfsim.schema.objects import ObjectKind
from sfsim.schema.unknowns import Treatment
from sfsim.words import counted, moment

_SHOWN = 25
_HEADINGS = {
    Treatment.STOPS: "Missing, or not run here. A run that reaches one stops as unsupported:",
    Treatment.LEFT_OUT: "Not taken. A run that reaches one goes on, and its result names it as left out:",
    Treatment.ASSUMED: "Assumed. A run that reaches one goes on, and its result says so:",
}


def pull_report(pulled: Pulled, path: Path) -> Report:
    org = pulled.org
    findings = history_findings(org)
    data = {
        "org": str(path),
        "now": org.now,
        "objects": pulled.objects,
        "apex": pulled.apex,
        "schedules": len(org.schedules()),
        "requests": pulled.requests,
        "gaps": [
            {"effect": gap.treatment, "kind": gap.kind, "name": gap.name, "reason": gap.detail}
            for gap in pulled.gaps
        ],
        "not_run": would_stop(org.database.store),
        "left_out": Disclosure.of_org(org.database.store).left_out,
        "notes": pulled.notes,
        "history": pulled.history and asdict(pulled.history),
        "findings": findings_data(findings),
    }
    history = ["", *history_verdict(pulled.history, findings)] if pulled.history else []
    return Report(data, chain(_parts(pulled, path), history))


def _parts(pulled: Pulled, path: Path) -> Iterator[Part]:
    org, db = pulled.org, pulled.org.database
    requests = counted(pulled.requests, "API request")
    yield Line(f"Pulled {db.organization['Name']} into {path}, with {requests}.", Tone.GOOD)
    own = (ObjectKind.SETUP, ObjectKind.SYSTEM)
    rows = [
        (n, f"{count:,}")
        for n, count in sorted(pulled.objects.items())
        if count and db.schema[n].kind not in own
    ]
    yield Table(("Object", "Records"), rows, numeric=[1]) if rows else "No records."
    rules = sum(len(each.validation_rules) for each in db.schema.own)
    others = {"user": pulled.objects["User"], "Apex file": pulled.apex, "validation rule": rules}
    others["schedule"] = len(org.schedules())
    yield f"Also {', '.join(counted(count, noun) for noun, count in others.items())}."
    admin = db.find_user(None).row["Username"]
    yield f"The clock stands at {moment(org.now.astimezone(org.zone))}. Commands run as {admin}."
    yield from (Line(note, Tone.WARNING) for note in pulled.notes)
    for treatment, heading in _HEADINGS.items():
        if gaps := [gap for gap in pulled.gaps if gap.treatment is treatment]:
            yield from ("", Line(heading, Tone.WARNING))
            for gap in gaps[:_SHOWN]:
                yield Line(gap.title + (f": {gap.detail}" if gap.detail else ""), indent=2)
            if gaps[_SHOWN:]:
                yield Line(f"and {len(gaps) - _SHOWN:,} more, which --json lists", indent=2)
    if org.settings.leave_out:
        yield ""
        yield from disclosure_lines(Disclosure.of_org(db.store))
