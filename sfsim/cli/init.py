"""sfsim init"""

from datetime import UTC, datetime
from typing import Annotated

import typer

from sfsim.cli.command import command
from sfsim.cli.options import LeaveOut, Projects, Strict
from sfsim.cli.workspace import Workspace
from sfsim.errors import InputError
from sfsim.report.document import Report
from sfsim.typed_times import parse_moment

app = typer.Typer()


@app.command()
@command
def init(
    workspace: Workspace,
    projects: Projects = None,
    now: Annotated[
        str | None, typer.Option(metavar="TIME", help="The org's time, as 2027-01-04T09:00. Default: now.")
    ] = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Such as America/New_York.")] = "UTC",
    seed: Annotated[int | None, typer.Option(metavar="N", help="For all that is random.")] = None,
    edition: Annotated[
        str | None, typer.Option(metavar="NAME", help="Developer, Enterprise (the default) or Unlimited.")
    ] = None,
    licences: Annotated[
        int | None,
        typer.Option("--licences", "--licenses", metavar="N", help="They set the org-wide allowances."),
    ] = None,
    release: Annotated[
        int | None, typer.Option(metavar="API", help="The release, by API version. Default: the latest.")
    ] = None,
    storage_used_mb: Annotated[
        int | None, typer.Option(metavar="N", help="Storage taken by data that you do not load.")
    ] = None,
    async_used: Annotated[
        int | None, typer.Option(metavar="N", help="Async executions that other jobs take each day.")
    ] = None,
    cost: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=NUMBER|FILE", help="A figure of the cost table, or a cost profile. May be repeated."
        ),
    ] = None,
    leave_out: LeaveOut = None,
    strict: Strict = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the org file if there is one.")] = False,
) -> Report:
    """Make a new org file."""
    from sfsim.clock import typed_zone
    from sfsim.project.folders import project_folder
    from sfsim.report.org import new_org_report
    from sfsim.report.project import with_contents
    from sfsim.setup.leave_out import check_names

    start = parse_moment(now, typed_zone(timezone), datetime.now(UTC).replace(microsecond=0)) if now else None
    folders = [project_folder(each) for each in projects or ()]
    settings = {
        "seed": seed,
        "edition": edition,
        "licences": licences,
        "release": release,
        "storage_used_mb": storage_used_mb,
        "async_used": async_used,
        "leave_out": leave_out,
        "costs": {name: figure for text in cost or () for name, figure in _costs(text).items()},
    }
    given = {name: value for name, value in settings.items() if value is not None}
    org = workspace.create(replace=force, now=start, timezone=timezone, **given)
    contents = org.deploy(folders, strict=strict, accept_errors=not strict).contents if folders else None
    check_names(org.database.store, leave_out or (), org.apex.missing_names)
    report = new_org_report(org, workspace.path, workspace.packages)
    return with_contents(report, contents, org.database.store)


def _costs(text: str) -> dict[str, float]:
    from sfsim.limits.profile import read_costs

    if text.lower().endswith((".yaml", ".yml")):
        return read_costs(text)
    name, _, figure = text.partition("=")
    if not figure.strip().replace(".", "", 1).isdecimal():
        raise InputError(
            f"--cost cannot be {text!r}", fix="write it as --cost query_us=5000, or name a .yaml profile"
        )
    return {name.strip(): float(figure)}
