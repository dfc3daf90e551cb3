"""The --report option."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sfsim.errors import InputError
from sfsim.report.document import Line, Report
from sfsim.report.html.file import check_page_path, mark_outdated

if TYPE_CHECKING:
    from sfsim.report.html.content import Rehearsal


def with_page(path: Path, result: Report, *rehearsals: "Rehearsal") -> Report:
    """Write the page, and give the result with a line that says so."""
    from sfsim.report.html.page import write_page

    write_page(path, result, rehearsals)
    return replace(result, parts=chain(result.parts, [Line(f"Wrote {path}", wrap=False)]))


def _claim(context: typer.Context, path: Path | None) -> Path | None:
    if path:
        check_page_path(path)
        context.with_resource(_outdated_on_error(path))
    return path


@contextmanager
def _outdated_on_error(path: Path) -> Iterator[None]:
    """On an error, marks an earlier page as outdated, so that it is not taken for this run's."""
    try:
        yield
    except BaseException:
        with suppress(InputError, OSError):  # The original error is the one to report.
            mark_outdated(path)
        raise


ReportFile = Annotated[
    Path | None,
    typer.Option("--report", metavar="FILE.html", callback=_claim, help="Also write a web page with charts."),
]
