"""Pickling for what goes between processes, including what the standard pickler gets wrong."""

import io
import pickle
import weakref
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any

from sfsim.org import Org
from sfsim.trace import Trace
from sfsim.workers.packed_org import PackedOrg
from sfsim.workers.processes import TEMP_PREFIX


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
            return _unpacked, (PackedOrg.of(value), value.trace)
        return NotImplemented


def _exception(kind: type[BaseException], args: tuple[object, ...]) -> BaseException:
    return kind.__new__(kind, *args)


def _unpacked(packed: PackedOrg, trace: Trace) -> Org:
    """The org file does not keep the trace, and reports need it."""
    folder = mkdtemp(prefix=TEMP_PREFIX)
    try:
        org = Org.open(*packed.unpack(Path(folder)))
    except BaseException:
        rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(org.database, rmtree, folder, ignore_errors=True)
    trace.reached.now_ms = org.trace.reached.now_ms
    org.database.trace, org.database.store.reached = trace, trace.reached
    return org
