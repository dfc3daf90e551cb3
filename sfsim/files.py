"""Writing a user's file without losing what is there."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from sfsim.errors import InputError

_HEAD_BYTES = 200
_ELSEWHERE = "name a file that you may write to, in a folder that exists and has room"


def check_replaceable(path: Path, what: str, mark: bytes) -> None:
    """Refuse an output path that cannot be written, or that holds a different kind of file.

    Call this before a long run, so that a slip such as `--report org.duckdb` destroys nothing. A file counts
    as an earlier output of the same kind only if it has `mark` near its start.
    """
    if path.is_dir() or (path.is_file() and path.stat().st_size and mark not in _head(path)):
        raise InputError(f"this exists, and is not {what}", file=path, fix="name another file")
    if not path.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(f"{what} cannot be written here", file=path, fix=_ELSEWHERE)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def replace_file(path: Path, pieces: Iterable[bytes]) -> None:
    """Replace the file atomically, so that a crash or a full disk leaves the old file whole."""
    if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
        with path.open("wb") as file:
            file.writelines(pieces)
        return
    try:
        _replace(path.resolve(), pieces)
    except OSError as error:
        raise InputError(f"this cannot be written: {error.strerror}", file=path, fix=_ELSEWHERE) from None


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    with TemporaryDirectory(prefix=".sfsim.", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
