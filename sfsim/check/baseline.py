"""A committed record of today's verdicts, so that only a new or worsened job fails the build."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from sfsim.check.results import JobCheck, Verdict
from sfsim.decoding import invalid_json, unicode_text
from sfsim.errors import InputError
from sfsim.files import check_replaceable, replace_file

_KEY, _FORMAT = "sfsim_baseline", 1
_WRITE_IT = "write it with --update-baseline"
_BYTES_MAX = 10_000_000
_OVER_A_LIMIT = (Verdict.FAILS, Verdict.LOW_HEADROOM)


@dataclass(frozen=True)
class Recorded:
    """One job in the baseline. It omits lines and usage, so that unrelated edits do not change the file."""

    name: str
    verdict: Verdict
    safe_size: int | None = None  # Only for a job that fails or lacks headroom.

    @classmethod
    def of(cls, job: JobCheck) -> "Recorded":
        return cls(job.name, job.verdict, job.recommended if job.verdict in _OVER_A_LIMIT else None)

    def __str__(self) -> str:
        return f"{self.verdict} (safe size {self.safe_size:,})" if self.safe_size else str(self.verdict)


class Change(StrEnum):
    NEW = "new"
    WORSE = "worse"
    SAME = "same"
    BETTER = "better"


@dataclass(frozen=True)
class Compared:
    job: JobCheck
    change: Change = Change.NEW  # Without a baseline, every job is new.
    before: Recorded | None = None

    @property
    def fails_build(self) -> bool:
        return self.change in (Change.NEW, Change.WORSE) and self.job.verdict is not Verdict.PASSES


def compare(jobs: Sequence[JobCheck], baseline: Iterable[Recorded]) -> list[Compared]:
    recorded = {each.name.lower(): each for each in baseline}
    pairs = ((job, recorded.get(job.name.lower())) for job in jobs)
    return [Compared(job, _change(before, Recorded.of(job)), before) for job, before in pairs]


def not_among(jobs: Sequence[JobCheck], baseline: Iterable[Recorded]) -> list[Recorded]:
    names = {job.name.lower() for job in jobs}
    return [each for each in baseline if each.name.lower() not in names]


def _change(before: Recorded | None, now: Recorded) -> Change:
    if before is None:
        return Change.NEW
    if now.verdict is Verdict.NOT_RUN:  # The job may be failing unseen, so this is never an improvement.
        return Change.SAME if before.verdict in (Verdict.FAILS, Verdict.NOT_RUN) else Change.WORSE
    old, new = ((each.verdict.rank, each.safe_size or 0) for each in (before, now))
    return Change.SAME if new == old else Change.WORSE if new < old else Change.BETTER


def check_baseline_path(path: Path) -> None:
    check_replaceable(path, "a baseline of sfsim check", f'"{_KEY}"'.encode())


def write_baseline(path: Path, baseline: Iterable[Recorded]) -> None:
    """Each job has one line, so that a change is easy to review and to merge."""
    check_baseline_path(path)
    lines = []
    for each in sorted(baseline, key=lambda each: each.name.lower()):
        size = {"safe_size": each.safe_size} if each.safe_size else {}
        lines.append(f"    {json.dumps(each.name)}: {json.dumps({'verdict': each.verdict, **size})}")
    jobs = ",\n".join(lines)
    replace_file(path, [f'{{\n  "{_KEY}": {_FORMAT},\n  "jobs": {{\n{jobs}\n  }}\n}}\n'.encode()])


def read_baseline(path: Path) -> list[Recorded]:
    if not path.is_file():
        raise InputError("there is no baseline here", file=path, fix=_WRITE_IT)
    if path.stat().st_size > _BYTES_MAX:
        raise InputError(
            f"a baseline may have at most {_BYTES_MAX:,} bytes", file=path, fix="name another file"
        )
    try:
        content = json.loads(unicode_text(path, path.read_bytes()))
    except json.JSONDecodeError as error:
        raise invalid_json(path, error, f"mend it, or {_WRITE_IT}") from None
    except (ValueError, RecursionError):  # The JSON has too long a number, or is nested too deeply.
        content = None
    if not (isinstance(content, dict) and _KEY in content and isinstance(content.get("jobs"), dict)):
        raise InputError("this is not a baseline of sfsim check", file=path, fix="name another file")
    if content[_KEY] != _FORMAT:
        raise InputError("another version of sfsim wrote this baseline", file=path, fix=_WRITE_IT)
    return [_recorded(path, name, entry) for name, entry in content["jobs"].items()]


def _recorded(path: Path, name: str, entry: object) -> Recorded:
    verdict, size = (
        (entry.get("verdict"), entry.get("safe_size")) if isinstance(entry, dict) else (None, None)
    )
    if verdict not in list(Verdict) or not (size is None or type(size) is int):
        cause = f"{name} needs a verdict ({', '.join(Verdict)}), and its safe_size must be a whole number"
        raise InputError(cause, file=path, fix=f"mend it, or {_WRITE_IT}")
    return Recorded(name, Verdict(str(verdict)), size)
