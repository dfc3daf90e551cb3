"""sfsim check"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sfsim.cli.check_outputs import BaselineFile, KeepFolder, Outputs, SarifFile, UpdateBaseline
from sfsim.cli.command import command
from sfsim.cli.conditions import change_settings
from sfsim.cli.junit import JUnitFile
from sfsim.cli.options import LeaveOut, Packages, Projects, SetSettings
from sfsim.cli.progress import progress
from sfsim.cli.report import ReportFile
from sfsim.errors import InputError
from sfsim.report.document import Report

if TYPE_CHECKING:
    from sfsim.workers import Workers

app = typer.Typer()

# Jobs behave differently on weekends and at a month's end. A fixed Wednesday keeps the verdicts the same.
CHECK_TIME = "2026-06-17T10:00:00"


@app.command("check")
@command
def check_jobs(
    workers: "Workers",
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", help="An SFDX project or a source folder. With --org, it is optional."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option("--job", metavar="NAME", help="Check only this job. May be repeated.")
    ] = None,
    projects: Projects = None,
    org_file: Annotated[
        Path | None,
        typer.Option("--org", metavar="FILE", help="Use a copy of this org's data, schedules and mocks."),
    ] = None,
    packages: Packages = None,
    leave_out: LeaveOut = None,
    settings: SetSettings = None,
    baseline: BaselineFile = None,
    update_baseline: UpdateBaseline = False,
    keep: KeepFolder = None,
    sarif: SarifFile = None,
    junit: JUnitFile = None,
    report: ReportFile = None,
) -> Report:
    """Find which jobs will break, and at what volume. It needs no data, and changes no org."""
    from sfsim.check import check
    from sfsim.org import Org
    from sfsim.project.folders import project_folder
    from sfsim.release.deployable import deployment_of
    from sfsim.release.errors import Refuse
    from sfsim.report.check import check_report
    from sfsim.setup.leave_out import check_names
    from sfsim.store.collector import collect_if_large

    if folder and not (folder.is_dir() or "=" in str(folder)):
        raise InputError("this is not a folder", file=folder, fix="name a project; choose jobs with --job")
    folders = [project_folder(folder or Path())] if folder or not org_file else []
    outputs = Outputs(
        project=folders[0].path if folders else None,
        org_file=org_file,
        packages=[str(each) for each in packages or ()],
        has_all_jobs=not only,
        baseline=baseline,
        update_baseline=update_baseline,
        keep=keep,
        sarif=sarif,
        junit=junit,
        page=report,
    )
    folders += [project_folder(each, is_dependency=True) for each in projects or ()]
    org = Org.open(org_file, packages or ()) if org_file else Org(CHECK_TIME, packages=packages or ())
    change_settings(org, settings or ())
    org.configure(leave_out=[*org.settings.leave_out, *(leave_out or ())])
    with progress("Deploying") as show:
        classes = None
        if folders:
            deployment = deployment_of(org.apex, folders, Refuse.NOTHING)
            deployment.apply()
            classes = (deployment.classes - deployment.dependencies) if folder or not org_file else None
            del deployment  # What was read from the project takes ten times its files' size.
            collect_if_large()
        check_names(org.database.store, leave_out or (), org.apex.missing_names)
        jobs = check(
            org,
            only or (),
            classes=classes,
            has_real_data=bool(org_file),
            keep=bool(keep),
            progress=show,
            workers=workers,
        )
    return outputs.write(check_report(jobs), jobs, org)
