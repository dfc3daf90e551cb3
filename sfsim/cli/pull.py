"""sfsim pull"""

import re
from typing import Annotated

import typer

from sfsim.cli.command import command
from sfsim.cli.connection import Alias, Url, Username
from sfsim.cli.options import LeaveOut
from sfsim.cli.progress import progress
from sfsim.cli.workspace import Workspace
from sfsim.errors import InputError
from sfsim.report.document import Report

app = typer.Typer()


@app.command()
@command
def pull(
    workspace: Workspace,
    objects: Annotated[
        list[str] | None,
        typer.Argument(metavar="OBJECT", help="Whose records to take, with their parents. Default: all."),
    ] = None,
    alias: Alias = None,
    url: Url = None,
    username: Username = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OBJECT:FILTER", help='As in "Contact: CreatedDate = THIS_YEAR". May be repeated.'
        ),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Take N records of each object, and their parents.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the sample, and all else that is random.")] = 0,
    no_bulk: Annotated[
        bool, typer.Option("--no-bulk", help="Start no Bulk query: send only GET requests.")
    ] = False,
    leave_out: LeaveOut = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the org file if there is one.")] = False,
) -> Report:
    """Make an org file from a real org, which is only read."""
    from sfsim.remote import pull as remote
    from sfsim.remote.connection import connect
    from sfsim.report.pull import pull_report
    from sfsim.setup.leave_out import check_names

    filters = _filters(where or [])
    workspace.claim(replace=force)
    client = connect(alias, url, username)
    with client.session, progress("Pulling") as show:
        pulled = remote.pull(
            client,
            " ".join(objects or ()).replace(",", " ").split(),
            where=filters,
            sample=sample,
            seed=seed,
            packages=workspace.packages,
            bulk_from=None if no_bulk else remote.BULK_FROM,
            progress=show,
        )
    pulled.org.configure(leave_out=leave_out or ())
    try:
        check_names(pulled.org.database.store, leave_out or (), pulled.org.apex.missing_names)
    except InputError as error:  # A mistake in --leave-out is not worth losing the pull for.
        pulled.notes.append(f"--leave-out: {error}")
    workspace.keep(pulled.org)
    return pull_report(pulled, workspace.path)


def _filters(given: list[str]) -> dict[str, str]:
    """Parses --where. Several filters for one object are combined with AND."""
    filters: dict[str, list[str]] = {}
    for text in given:
        if not (found := re.fullmatch(r"\s*(\w+)\s*:\s*(?:WHERE\s)?(\S.*)", text, re.IGNORECASE | re.DOTALL)):
            raise InputError(
                f"--where cannot be {text!r}", fix="write it as --where \"Account: Type = 'Customer'\""
            )
        filters.setdefault(found[1].lower(), []).append(f"({found[2]})")
    return {name: " AND ".join(parts) for name, parts in filters.items()}
