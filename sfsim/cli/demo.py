"""sfsim demo"""

import shlex
import shutil
from importlib.resources import as_file, files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated

import typer

from sfsim.cli.check import CHECK_TIME
from sfsim.cli.command import command
from sfsim.cli.progress import progress, trial_progress
from sfsim.cli.report import ReportFile
from sfsim.errors import InputError
from sfsim.report.document import Line, Report
from sfsim.report.html.file import check_page_path

app = typer.Typer()

_PAGE = Path("sfsim-demo.html")


@app.command()
@command
def demo(
    report: ReportFile = None,
    sample: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only write a sample SFDX project to this new folder.")
    ] = None,
) -> Report:
    """See jobs checked, a job tuned, and a refresh lose its schedules. Writes sfsim-demo.html."""
    from sfsim.analysis.demo import run_demo
    from sfsim.check import check
    from sfsim.org import Org
    from sfsim.report.demo import demo_rehearsals, demo_report
    from sfsim.report.html.page import write_page

    if sample:
        if report:
            raise InputError("--sample runs nothing, so it has no report", fix="drop one of the two")
        return _write_sample(sample)
    with progress("Making orgs") as show:
        runs = run_demo(trial_progress(show))
        org = Org(CHECK_TIME)
        with as_file(_sample()) as project:
            org.deploy(project)
        jobs = check(org, progress=show)
    path = report or _PAGE
    try:
        check_page_path(path)
    except InputError as error:  # Only the default name is affected, and the demo is still worth running.
        return demo_report(runs, jobs, f"Did not write {path}: {error.cause}. Name another with --report.")
    result = demo_report(runs, jobs, f"Wrote {path}: open it in a browser to see all this as charts.")
    write_page(path, result, demo_rehearsals(runs, jobs))
    return result


def _sample() -> Traversable:
    return files("sfsim.scenarios") / "projects" / "renewals"


def _write_sample(folder: Path) -> Report:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("this exists already, and is not an empty folder", file=folder, fix="name a new one")
    with as_file(_sample()) as project:
        shutil.copytree(project, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    steps = (
        f"cd {shlex.quote(str(folder))}",
        "sfsim check",
        "sfsim init --project .",
        "sfsim data generate recipe.yaml",
        "sfsim batch tune RenewalBatch",
    )
    lines = [Line(step, indent=2, wrap=False) for step in steps]
    return Report(
        {"folder": str(folder)},
        ["Wrote a project with six jobs, of which one fails on a limit. Next:", *lines],
    )
