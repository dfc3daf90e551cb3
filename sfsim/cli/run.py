"""sfsim run"""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sfsim.cli.command import command
from sfsim.cli.junit import JUnitFile, write_junit
from sfsim.cli.progress import progress
from sfsim.cli.report import ReportFile, with_page
from sfsim.errors import InputError, SeveralErrors
from sfsim.report.document import Line, Report, Table
from sfsim.scenarios import library

if TYPE_CHECKING:
    from sfsim.scenarios.scenario import PreparedScenario
    from sfsim.workers import Workers

app = typer.Typer()


@app.command()
@command
def run(
    workers: "Workers",
    scenarios: Annotated[
        list[str] | None, typer.Argument(metavar="SCENARIO", help="YAML files, or shipped scenarios.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Run every shipped scenario.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="Show the shipped scenarios.")] = False,
    copy: Annotated[
        str | None, typer.Option(metavar="NAME", help="Copy a shipped scenario out, to start your own.")
    ] = None,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where --copy puts it. Default: here.")
    ] = None,
    junit: JUnitFile = None,
    report: ReportFile = None,
) -> Report:
    """Run scenario files, and check what they expect. It needs no org file, and changes none."""
    is_run = bool(scenarios or everything)
    if is_run + listing + bool(copy) != 1 or (to and not copy) or ((junit or report) and not is_run):
        fix = "give scenarios or --all, with --junit and --report; or --list; or --copy, with --to"
        raise InputError("say what to run, list or copy, and only one of them", fix=fix)
    if listing:
        return _list()
    if copy:
        return _copy(copy, to or Path())
    files = {name: path for given in scenarios or () for name, path in library.find(given).items()}
    return _run(files | (library.shipped() if everything else {}), workers, junit, report)


def _list() -> Report:
    from sfsim.scenarios.scenario import Scenario
    from sfsim.yamlfile import read_yaml

    titles = {name: read_yaml(path, Scenario).value.title for name, path in library.shipped().items()}
    advice = "`sfsim run NAME` runs one, and `sfsim run --copy NAME` copies it here."
    data = {"scenarios": [{"name": name, "title": title} for name, title in titles.items()]}
    return Report(data, [Table(("Scenario", "Shows"), list(titles.items())), "", advice])


def _copy(name: str, folder: Path) -> Report:
    written = [str(path) for path in library.copy_out(name, folder)]
    lines = [*(f"Wrote {path}" for path in written), f"Next: sfsim run {shlex.quote(written[0])}"]
    return Report({"files": written}, [Line(text, wrap=False) for text in lines])


def _run(files: Mapping[str, Path], workers: "Workers", junit: Path | None, page: Path | None) -> Report:
    from sfsim.scenarios.parallel import run_all
    from sfsim.scenarios.report import scenarios_report

    with progress("Checking") as show:
        summaries = run_all(_prepared(files), workers, show, for_page=bool(page))
    result = scenarios_report(summaries)
    if junit:
        write_junit(junit, (case for each in summaries for case in each.cases))
    return with_page(page, result, *filter(None, (each.rehearsal for each in summaries))) if page else result


def _prepared(files: Mapping[str, Path]) -> "list[PreparedScenario]":
    from sfsim.scenarios.scenario import prepare

    prepared, problems = [], []
    for name, path in files.items():
        try:
            prepared.append(prepare(name, path))
        except InputError as error:
            problems += error.problems if isinstance(error, SeveralErrors) else [error]
    if problems:
        raise SeveralErrors(problems)
    return prepared
