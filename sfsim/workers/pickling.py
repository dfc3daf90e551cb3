"""Pickling for what goes between processes, including what the standard pickler gets wrong."""

import io
import pickle
import weakref
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from sfsim.org import Org

TEMP_PREFIX = "sfsim-workers-"


def dumps(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Pickle would call an exception's constructor with its message, which most of ours do not take.
        if isinstance(value, BaseException) and type(value).__module__.startswith("sfsim."):
            return _exception, (type(value), value.args), vars(value)
        if isinstance(value, Org):
            return _org, (_file_of(value),)
        return NotImplemented


def _exception(kind: type[BaseException], args: tuple[object, ...]) -> BaseException:
    return kind.__new__(kind, *args)


def _file_of(org: Org) -> bytes:
    with TemporaryDirectory(prefix=TEMP_PREFIX) as folder:
        org.save(path := Path(folder, "org.duckdb"))
        return path.read_bytes()


def _org(content: bytes) -> Org:
    """An org in a result. It has the installed packages' code, but not that of packages from files."""
    path = Path(mkdtemp(prefix=TEMP_PREFIX), "org.duckdb")
    try:
        path.write_bytes(content)
        org = Org.open(path)
    except BaseException:
        rmtree(path.parent, ignore_errors=True)
        raise
    weakref.finalize(org, rmtree, path.parent, ignore_errors=True)
    return org
