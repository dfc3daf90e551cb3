"""The options and arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_ORG = Path("org.duckdb")
OrgPath = Annotated[Path, typer.Option(metavar="FILE", envvar="SFSIM_ORG", help="The org file.")]
Packages = Annotated[
    list[Path] | None,
    typer.Option(
        "--package",
        metavar="NAME|FILE",
        envvar="SFSIM_PACKAGES",
        help="A package: an installed one's name, or a Python file, which is run. May be repeated.",
    ),
]
Projects = Annotated[
    list[str] | None,
    typer.Option(
        "--project",
        metavar="[NAMESPACE=]DIR",
        help="An SFDX project or source folder; with NAMESPACE=, an installed package. May be repeated.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result, or the error, as JSON.")]
User = Annotated[
    str | None,
    typer.Option("--as", metavar="USER", help="Run as this user (username, name or Id), not as the admin."),
]
Arguments = Annotated[
    list[str] | None,
    typer.Argument(metavar="ARG", help="For its constructor. Put -- before any that start with -."),
]
SetSettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="An org setting, such as person_accounts=true."),
]
LeaveOut = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="A flow or rule to go on without, '*' for all, or a package's calls: 'SBQQ.*'. May be repeated.",
    ),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Refuse a project with any error or gap, as a real deployment would.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace files that exist already.")]
WorkerCount = Annotated[
    int | None,
    typer.Option(
        "--workers",
        metavar="N",
        min=1,
        envvar="SFSIM_WORKERS",
        help="Use at most this many processes. Default: every core, for a long run.",
    ),
]
ClusterAddress = Annotated[
    str | None,
    typer.Option(
        "--cluster", metavar="ADDRESS", help="Send the runs, and the org's data, to a Dask cluster."
    ),
]
