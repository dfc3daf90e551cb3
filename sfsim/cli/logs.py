"""sfsim logs"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sfsim.cli.batch import Headroom, headroom_percent
from sfsim.cli.command import command
from sfsim.errors import InputError
from sfsim.report.document import Report
from sfsim.scheduler.chunks import HEADROOM
from sfsim.words import counted, some_of

if TYPE_CHECKING:
    from sfsim.logs import LoggedTransaction

app = typer.Typer()

_SUFFIXES = (".log", ".txt", ".json", ".zip", "")


@app.command("logs")
@command
def read_logs(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Debug logs: files, folders, zips, or - for standard input."),
    ],
    sizes: Annotated[
        list[int] | None,
        typer.Option(
            "--size", min=1, metavar="N", help="The batch size of the run: once for all paths, or for each."
        ),
    ] = None,
    headroom: Headroom = str(HEADROOM),
) -> Report:
    """Find a safe batch size from a real org's debug logs. It needs neither the job's code nor an org."""
    from sfsim.logs.jobs import GivenLogs, logged_jobs
    from sfsim.report.logs import logs_report

    percent, notes = headroom_percent(headroom), list[str]()
    given = [
        GivenLogs(path, size, list(_transactions(path, notes)))
        for path, size in zip(paths, _size_for_each(paths, sizes or []), strict=True)
    ]
    return logs_report(logged_jobs(given), percent, notes)


def _size_for_each(paths: list[str], sizes: list[int]) -> list[int | None]:
    if len(sizes) not in (0, 1, len(paths)):
        cause = f"there are {counted(len(sizes), 'size')} for {counted(len(paths), 'path')}"
        raise InputError(cause, fix="give one --size for all paths, or one for each, in the same order")
    return [*sizes] if len(sizes) == len(paths) else [sizes[0] if sizes else None] * len(paths)


def _transactions(path: str, notes: list[str]) -> Iterator["LoggedTransaction"]:
    """A file that the user named must be a log. A folder or zip needs to hold only one."""
    from sfsim.data.load.files import FileFinder
    from sfsim.data.load.source import InputFile
    from sfsim.logs import LOG_BYTES_MAX, NotALog, read_log

    if path == "-":
        sources = iter([InputFile("stdin", sys.stdin.buffer.read(LOG_BYTES_MAX + 1))])
    else:
        sources = FileFinder(notes, _SUFFIXES, LOG_BYTES_MAX).sources(Path(path))
    refused, has_log = list[InputError](), False
    for source in sources:
        try:
            yield from read_log(source.name, source.data)
            has_log = True
        except NotALog as error:
            refused.append(error)
    if not has_log:
        fix = "give files that were downloaded from Setup, Debug Logs, or by `sf apex get log`"
        raise refused[0] if refused else InputError("there is no debug log in this", file=path, fix=fix)
    if refused:
        names = some_of([error.file for error in refused])
        notes.append(f"Skipped {counted(len(refused), 'file')} with no transaction: {names}.")
