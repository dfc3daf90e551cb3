"""sfsim data load, sfsim data generate"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from sfsim.cli.command import command
from sfsim.cli.progress import progress
from sfsim.cli.workspace import Workspace
from sfsim.report.document import Report

app = typer.Typer(name="data", help="Fill the org, from your exports or from a recipe.")


@app.command()
@command
def load(
    workspace: Workspace,
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            help="A CSV, JSON or .xlsx file, a dataset, a pasted Setup page, a log, a folder or a zip.",
        ),
    ],
    sobject: Annotated[
        str | None,
        typer.Option("--object", metavar="NAME", help="Where the file's name and Ids do not tell."),
    ] = None,
    dates: Annotated[
        str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read a date such as 03/04/2026.")
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="point|comma", help="The decimal mark in a number such as 1,250.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of files that are not UTF-8, such as cp1252.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Of times that have no offset.")
    ] = None,
    mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A dataset's mapping file, if it is not beside it.")
    ] = None,
    triggers: Annotated[bool, typer.Option("--triggers", help="Fire triggers, as an import would.")] = False,
) -> Report:
    """Restore exported records, with their Ids, or the real org's schedules and job history."""
    from sfsim.report.data import load_report, with_triggers

    org = workspace.edit()
    options = {"dates": dates, "decimal": decimal, "encoding": encoding, "timezone": timezone}
    with progress(f"Reading {path}") as show:
        rows = partial(show, "Loading rows")
        report = load_report(
            org.load(path, sobject, mapping=mapping, triggers=triggers, progress=rows, **options), org
        )
    return with_triggers(report, org) if triggers else report


@app.command()
@command
def generate(
    workspace: Workspace,
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A shipped one, such as interest-manager, or a YAML file.")
    ],
    scale: Annotated[float, typer.Option(metavar="N", help="Multiply the recipe's counts.")] = 1,
) -> Report:
    """Add made-up records."""
    from sfsim.report.data import generate_report

    org = workspace.edit()
    with progress(f"Generating {recipe}"):
        return generate_report(org.generate(recipe, scale))
