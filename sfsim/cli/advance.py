"""sfsim advance"""

from typing import Annotated

import typer

from sfsim.cli.command import command
from sfsim.cli.progress import progress
from sfsim.cli.report import ReportFile, with_page
from sfsim.cli.workspace import Workspace
from sfsim.report.document import Report

app = typer.Typer()


@app.command()
@command
def advance(
    workspace: Workspace,
    words: Annotated[list[str], typer.Argument(metavar="DURATION", help="Such as 90m, 12h, 7d or 1 week.")],
    report: ReportFile = None,
) -> Report:
    """Move the org's clock, and run all that falls due."""
    from sfsim.analysis.period import period
    from sfsim.clock import MINUTE_MS
    from sfsim.database.unknowns.disclosure import Disclosure
    from sfsim.report.caveats import not_deployed, with_disclosure
    from sfsim.report.period import period_report, verdict

    org, duration = workspace.edit(), " ".join(words)
    start = org.now
    with progress(f"Advancing {duration}") as show:
        org.advance(duration, lambda done, total: show("Minutes", done // MINUTE_MS, total // MINUTE_MS))
    ran = period(org, start)
    caveats = list(not_deployed(org)) if ran.classes else []
    result = with_disclosure(
        period_report(ran), Disclosure.of_runs(org.database.store), ran.suspects, caveats
    )
    if report:
        from sfsim.report.html.content import OrgRun, Rehearsal

        run = OrgRun(workspace.path.name, org, ran.findings, start)
        rehearsal = Rehearsal(f"Advance by {duration}", verdict(ran), [run], caveats=caveats)
        return with_page(report, result, rehearsal)
    return result
