"""sfsim sandbox refresh"""

from pathlib import Path
from typing import Annotated

import typer

from sfsim.cli.command import command
from sfsim.cli.options import Force, User
from sfsim.cli.output import write_files
from sfsim.cli.progress import progress
from sfsim.cli.workspace import Workspace
from sfsim.errors import InputError
from sfsim.report.document import Report

app = typer.Typer(name="sandbox", help="Rehearse a sandbox refresh.")


@app.command()
@command
def refresh(
    workspace: Workspace,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The sandbox's: up to 10 letters and digits.")],
    kind: Annotated[
        str, typer.Option("--kind", metavar="KIND", help="developer, developer-pro, partial or full.")
    ] = "developer",
    template: Annotated[
        str,
        typer.Option(metavar="OBJECT,...", help="The objects whose records a partial or full copy takes."),
    ] = "",
    post_copy: Annotated[
        str | None, typer.Option(metavar="CLASS", help="A SandboxPostCopy class to run at the end.")
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="In place of NAME.duckdb.")] = None,
    plan: Annotated[
        bool, typer.Option("--plan", help="Change nothing; show the runbook for the real refresh.")
    ] = False,
    scripts: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the runbook and its post-copy class to this folder."),
    ] = None,
    force: Force = False,
    user: User = None,
) -> Report:
    """Copy the org to NAME.duckdb as a refresh would: without its schedules."""
    from sfsim.release.sandbox import check_name
    from sfsim.report.caveats import with_runs_disclosed
    from sfsim.report.sandbox import refresh_report

    check_name(name)
    if plan:
        if output or user:
            raise InputError(
                "a plan makes no sandbox, so it takes neither --output nor --as", fix="use --scripts DIR"
            )
        return _plan(workspace, name, kind, template, post_copy, scripts, force)
    if scripts:
        raise InputError("--scripts belongs to a plan", fix="add --plan")
    path = output or Path(f"{name}.duckdb")
    source = workspace.edit()  # it remembers the refresh
    if path.exists() and path.samefile(workspace.path):
        raise InputError("this is the org that is being copied", file=path, fix="name another with --output")
    # It is saved first, so that a kill cannot start the refresh interval without making the sandbox.
    target = workspace.other(path)
    target.claim(replace=force, option="--output")
    with progress(f"Copying to {path}"):
        sandbox = source.refresh_sandbox(name, kind, post_copy, template, user)
    target.keep(sandbox)
    report = refresh_report(source, workspace.path, sandbox, path)
    return with_runs_disclosed(report, sandbox) if post_copy else report


def _plan(
    workspace: Workspace,
    name: str,
    kind: str,
    template: str,
    post_copy: str | None,
    folder: Path | None,
    force: bool,
) -> Report:
    from sfsim.report.refresh_plan import RUNBOOK_FILE, refresh_plan_report, runbook_page

    org = workspace.read()
    with progress("Rehearsing the refresh"):
        plan = org.plan_refresh(name, kind, post_copy, template)
    if folder:
        texts = {RUNBOOK_FILE: runbook_page(plan, org)} | plan.files
        write_files({folder / path: text for path, text in texts.items()}, force=force, org=workspace.path)
    return refresh_plan_report(plan, org, folder)
