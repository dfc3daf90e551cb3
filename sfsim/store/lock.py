"""One writer at a time for an org file, and a folder beside the file for what that writer makes meanwhile."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import rmtree

from sfsim.errors import InputError

_WAIT_S = 5
_HOLDER = "holder"  # on Windows, others cannot read a held lock file


def scratch_of(org_file: Path) -> Path:
    """Return the folder that exists while the org is locked.

    The next lock clears what a killed writer left.
    """
    path = org_file.resolve()
    return path.with_name(f".{path.name}.sfsim")


@contextmanager
def locked(org_file: Path, holder: str = "a Python program") -> Iterator[None]:
    """Lock an org file for writing. The lock is reentrant within a thread."""
    from filelock import FileLock, Timeout

    if org_file.is_dir():
        raise InputError("this is a folder", file=org_file, fix="name a file, such as org.duckdb")
    lock = FileLock(f"{org_file.resolve()}.lock", is_singleton=True)
    if lock.is_locked:
        yield
        return
    scratch = scratch_of(org_file)
    if not scratch.parent.is_dir():
        raise InputError("there is no such folder", file=org_file.parent, fix="make it first")
    with ExitStack() as cleanup:
        try:
            cleanup.enter_context(lock.acquire(timeout=_WAIT_S))
            cleanup.callback(_remove, scratch, Path(lock.lock_file))
            rmtree(scratch, ignore_errors=True)
            scratch.mkdir(mode=0o700)
            (scratch / _HOLDER).write_text(f"{holder}, process {os.getpid()}")
        except Timeout:
            cause = f"this org is being changed by {_holder(scratch)}"
            raise InputError(cause, file=org_file, fix="try again when that has ended") from None
        except OSError as error:
            cause = f"cannot write in this org's folder: {error.strerror}"
            raise InputError(cause, file=org_file, fix="put that right, or use another folder") from error
        yield


def _holder(scratch: Path) -> str:
    try:
        return (scratch / _HOLDER).read_text(errors="replace")
    except OSError:
        return "another program"


def _remove(scratch: Path, lock_file: Path) -> None:
    """Clean up. This is safe while the lock is held, as filelock retries if it locks an unlinked file."""
    rmtree(scratch, ignore_errors=True)
    with suppress(OSError):  # on Windows, filelock removes it
        lock_file.unlink()
