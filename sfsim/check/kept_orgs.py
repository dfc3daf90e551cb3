"""`--keep`: for each job, an org file in which it waits to run, and the commands that run it."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from sfsim.check.results import JobCheck
from sfsim.errors import InputError
from sfsim.files import check_replaceable, replace_file
from sfsim.store.saving import replaceable

COMMANDS_FILE = "commands.txt"
_MARK = "# Kept by sfsim check."
_HEADING = f"{_MARK} Run these in this folder. A run changes its org, so each works on a copy."
_COPY = "trial-run.duckdb"  # No job's file has a hyphen in its name.
_KEPT_FILE = re.compile(r"^cp ([\w.]+\.duckdb) ", re.MULTILINE)


def check_keep_folder(folder: Path, org_file: Path | None) -> None:
    """Refuses a folder unless it is new, empty or from an earlier `--keep`, so that no user file is lost."""
    index = folder / COMMANDS_FILE
    if folder.exists() and not (folder.is_dir() and (index.is_file() or not any(folder.iterdir()))):
        cause = "this exists, and is not a folder that sfsim check kept"
        raise InputError(cause, file=folder, fix="name a new or empty folder")
    if org_file and org_file.resolve().parent == folder.resolve():
        raise InputError("this folder holds the org file", file=folder, fix="name another folder")
    if folder.exists():
        check_replaceable(index, "a list of commands that sfsim check kept", _MARK.encode())


def keep(folder: Path, jobs: Sequence[JobCheck], packages: Sequence[str]) -> dict[str, list[str]]:
    """Writes the orgs in place of those of an earlier check. Returns the commands that run each job."""
    index = folder / COMMANDS_FILE
    listed = _KEPT_FILE.findall(index.read_text("utf-8", "replace")) if index.is_file() else []
    kept = [(job, job.reproduction, _file_name(job)) for job in jobs if job.reproduction]
    for name in {name for _, _, name in kept}.difference(listed):
        if (folder / name).exists():
            raise InputError("sfsim check did not write this file", file=folder / name, fix="move it away")
    for path in (folder / name for name in listed):
        if replaceable(path):
            path.unlink()
    options = [word for each in packages for word in ("--package", _package(each))]
    commands = {
        job.name: [
            f"cp {name} {_COPY}",
            shlex.join(["sfsim", "advance", reproduction.advance, "--org", _COPY, *options]),
        ]
        for job, reproduction, name in kept
    }
    lines = [_HEADING]
    for job in jobs:
        summary = " ".join(f"{job.name}: {job.verdict}. {job.error or ''}".split())
        lines += ["", f"# {summary}", *commands.get(job.name, ["# It never started, so it has no org."])]
    folder.mkdir(parents=True, exist_ok=True)
    # The list comes first, so that after an interruption the next check still knows these files as its own.
    replace_file(index, [("\n".join(lines) + "\n").encode(errors="backslashreplace")])
    for _, reproduction, name in kept:
        reproduction.org.save(folder / name)
    return commands


def _file_name(job: JobCheck) -> str:
    return re.sub(r"[^\w.]", "_", job.name).lstrip(".") + ".duckdb"


def _package(given: str) -> str:
    return str(Path(given).resolve()) if Path(given).is_file() else given
