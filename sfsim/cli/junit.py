"""The --junit option."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sfsim.errors import InputError
from sfsim.files import check_replaceable, replace_file

if TYPE_CHECKING:
    from sfsim.report.junit import Case


def write_junit(path: Path, cases: "Iterable[Case]") -> None:
    from sfsim.report.junit import junit_xml

    replace_file(path, [junit_xml(list(cases)).encode()])


def _claim(context: typer.Context, path: Path | None) -> Path | None:
    """Replaces the file at once, so that after an error CI does not read an earlier run's results."""
    if path:
        from sfsim.report.junit import Case

        if path.suffix.lower() != ".xml":
            raise InputError("a JUnit file's name ends in .xml", file=path)
        path.parent.mkdir(parents=True, exist_ok=True)
        check_replaceable(path, "a JUnit file", b"<testsuite")
        advice = "see the command's own output"
        write_junit(path, [Case(context.command_path, "ends", "error", "unfinished", advice)])
    return path


JUnitFile = Annotated[
    Path | None,
    typer.Option("--junit", metavar="FILE.xml", callback=_claim, help="Also write the results as JUnit XML."),
]
