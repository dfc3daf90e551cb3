"""sfsim query"""

import sys
from dataclasses import replace
from typing import Annotated

import typer

from sfsim.cli.command import command
from sfsim.cli.options import User
from sfsim.cli.workspace import Workspace
from sfsim.report.document import Report

app = typer.Typer()


@app.command()
@command
def query(
    workspace: Workspace,
    soql: Annotated[str, typer.Argument(metavar="SOQL", help="The query, in double quotes.")],
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV that `data load` can read back.")] = False,
    user: User = None,
) -> Report:
    """Run a SOQL query or a SOSL search."""
    from sfsim.database.unknowns.disclosure import Disclosure
    from sfsim.report.caveats import disclosure_lines
    from sfsim.report.records import records_report, search_report
    from sfsim.report.terminal import write_text
    from sfsim.soql.sosl import is_search

    org = workspace.read()
    if is_search(soql):
        report = search_report(org.search(soql, user=user), as_csv=csv)
    else:
        report = records_report(org.select(soql, user=user), as_csv=csv)
    reached = Disclosure().plus(org.database.store.reached.since())
    if not reached.left_out:
        return report
    write_text(sys.stderr, disclosure_lines(reached))  # a script may be reading the output
    return replace(report, data={**report.data, **reached.as_data()})
