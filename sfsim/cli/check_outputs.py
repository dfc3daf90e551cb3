"""The files that `sfsim check` reads and writes, besides the project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sfsim.cli.junit import write_junit
from sfsim.errors import InputError
from sfsim.files import check_replaceable, replace_file
from sfsim.report.document import Line, Part, Report

if TYPE_CHECKING:
    from sfsim.check.baseline import Recorded
    from sfsim.check.results import JobCheck
    from sfsim.org import Org


def _claim_sarif(path: Path | None) -> Path | None:
    """Replaces the file at once, so that after an error CI does not read an earlier run's results."""
    if path:
        from sfsim.report.check_ci import SARIF_MARK, sarif_text

        path.parent.mkdir(parents=True, exist_ok=True)
        check_replaceable(path, "a SARIF file", SARIF_MARK.encode())
        replace_file(path, [sarif_text(None, Path()).encode()])
    return path


SarifFile = Annotated[
    Path | None,
    typer.Option("--sarif", metavar="FILE", callback=_claim_sarif, help="Also write the results as SARIF."),
]
BaselineFile = Annotated[
    Path | None,
    typer.Option("--baseline", metavar="FILE", help="Fail only for a job that is new, or worse than here."),
]
UpdateBaseline = Annotated[
    bool, typer.Option("--update-baseline", help="Record these verdicts in the baseline, and succeed.")
]
KeepFolder = Annotated[
    Path | None,
    typer.Option("--keep", metavar="DIR", help="Write each job's org, and the commands that run it again."),
]


@dataclass
class Outputs:
    project: Path | None  # None if the classes are those of the org file
    org_file: Path | None
    packages: Sequence[str]
    has_all_jobs: bool  # Otherwise a job that is not among the results has not vanished.
    baseline: Path | None
    update_baseline: bool
    keep: Path | None
    sarif: Path | None
    junit: Path | None
    page: Path | None

    def __post_init__(self) -> None:
        """Checks all the paths now, so that a mistake is found before the long run."""
        from sfsim.check.baseline import check_baseline_path, read_baseline
        from sfsim.check.kept_orgs import check_keep_folder

        if self.update_baseline and not self.baseline:
            raise InputError("--update-baseline needs a file", fix="add --baseline sfsim-baseline.json")
        self._recorded: list[Recorded] = []
        if self.baseline:
            if self.update_baseline:
                check_baseline_path(self.baseline)
            if not self.update_baseline or (self.baseline.exists() and not self.has_all_jobs):
                self._recorded = read_baseline(self.baseline)
        if self.keep:
            check_keep_folder(self.keep, self.org_file)

    def write(self, report: Report, jobs: "Sequence[JobCheck]", org: "Org") -> Report:
        """Writes the files. Returns the report with the baseline's result, and a line for each file."""
        from sfsim.check.baseline import Recorded, compare, not_among, write_baseline
        from sfsim.check.kept_orgs import COMMANDS_FILE, keep
        from sfsim.report.check_ci import against_baseline, baseline_parts, check_case, sarif_text

        # The folder comes first, since the other files may be going into it.
        commands = keep(self.keep, jobs, self.packages) if self.keep else {}
        recorded, others = self._recorded, not_among(jobs, self._recorded)
        if self.baseline and self.update_baseline:
            recorded = [*others, *map(Recorded.of, jobs)]
            write_baseline(self.baseline, recorded)
        compared, vanished = compare(jobs, recorded), others if self.has_all_jobs else []
        if self.baseline:
            report = against_baseline(report, compared, vanished)
        if self.sarif:
            text = sarif_text(compared, self.project or Path(), has_baseline=bool(self.baseline))
            replace_file(self.sarif, [text.encode()])
        if self.junit:
            write_junit(self.junit, map(check_case, compared))
        if self.page:
            from sfsim.report.html.check import write_check_page

            sources = {row["file"]: row["text"] for row in org.apex.files.scan()}
            changes = list(baseline_parts(compared, vanished)) if self.baseline else []
            name = (self.project or self.org_file or Path()).resolve().name
            write_check_page(self.page, name, jobs, sources, baseline=changes, commands=commands)
        written = self.update_baseline and self.baseline, self.keep and self.keep / COMMANDS_FILE, self.page
        lines: list[Part] = [Line(f"Wrote {path}", wrap=False) for path in written if path]
        data = {**report.data, "kept": commands} if self.keep else report.data
        return replace(report, data=data, parts=[*report.parts, *lines])
