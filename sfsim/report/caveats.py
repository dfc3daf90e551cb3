"""Reasons why a result may say less than it seems to."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sfsim.analysis.causes import causes
from sfsim.analysis.jobs import apex_jobs
from sfsim.analysis.suspects import suspects
from sfsim.apex.stored_files import APEX_FILES
from sfsim.database.unknowns.disclosure import Disclosure, assumption_warning
from sfsim.org import Org
from sfsim.report.document import Line, Report, Tone
from sfsim.schema.unknowns import Unknown, caveat
from sfsim.words import some_of


def disclosure_lines(disclosure: Disclosure) -> list[Line]:
    return [Line(sentence, Tone.WARNING) for sentence in disclosure.sentences()]


def with_disclosure(
    report: Report, disclosure: Disclosure, suspected: Iterable[Unknown], caveats: Iterable[str] = ()
) -> Report:
    """Appends what was assumed or left out. A failure that an assumption may explain also says so first."""
    disclosure = disclosure.plus(map(caveat, caveats))
    first = None if report.ok else assumption_warning(dict.fromkeys(suspected))
    last = disclosure_lines(disclosure)
    return replace(
        report,
        data={**report.data, **disclosure.as_data()},
        parts=chain(
            [Line(first, Tone.WARNING), ""] if first else [], report.parts, ["", *last] if last else []
        ),
    )


def with_runs_disclosed(report: Report, org: Org) -> Report:
    """Adds the disclosure for all the code that a command ran in this org."""
    suspected = suspects(org.database, causes(org.trace.transactions))
    return with_disclosure(report, Disclosure.of_runs(org.database.store), suspected)


def not_deployed(org: Org) -> Iterator[str]:
    """Warns of Apex that was deployed from the current folder, and has been edited since."""
    rows = org.database.store.state(APEX_FILES).scan()
    if names := sorted(row["name"] for row in rows if _differs(Path(row["file"]), row["text"])):
        yield f"This ran the org's {some_of(names)}, not your edited source. Deploy the project again."


def _differs(file: Path, text: str) -> bool:
    with suppress(OSError):
        return file.is_file() and file.read_text("utf-8-sig", "replace").splitlines() != text.splitlines()
    return False


def ran_before(org: Org, class_name: str) -> Iterator[str]:
    if any(job.class_name == class_name and job.chunks_done > job.failures for job in apex_jobs(org)):
        yield (
            f"{class_name} has already run in this org. If that left it less to do, the size may be too "
            "large: start again with `sfsim init --force` or `sfsim pull --force`, and tune first. Loading "
            "over this org does not undo the job's work."
        )
