"""Makes `datetime.now()` in users' own Python follow the org's clock."""

import datetime as datetime_module
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import UTC, date, datetime
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import MappingProxyType, ModuleType
from typing import Any

import duckdb

# These keep the real types and clock: the org has its own, and progress bars and servers need the real one.
_LIBRARIES = ["duckdb", "_duckdb", "apscheduler", "rich.", "filelock", "pydantic", "sqlglot", "cheroot"]
_LIBRARIES += ["loky.", "psutil", "dask.", "distributed.", "tornado."]
# freezegun gives time.time() the real time if one of its last five callers is left alone. These call jobs.
_CALLERS = ("sfsim.packages.runner", "sfsim.packages.deployed")
_REAL_TYPES = MappingProxyType({"date": date, "datetime": datetime})  # freezegun does not look in here


def _left_alone() -> list[str]:
    own = (name for name in list(sys.modules) if name.startswith("sfsim."))
    return _LIBRARIES + [name for name in own if not any(caller.startswith(name) for caller in _CALLERS)]


@cache
def _show_duckdb_the_real_types() -> None:
    """DuckDB keeps, for the life of the process, the date types that it first converts."""
    moment = datetime(2000, 1, 1, tzinfo=UTC)
    duckdb.connect().execute("SELECT ?::TIMESTAMPTZ, ?::DATE", [moment, moment.date()]).fetchall()


def _is_frozen() -> bool:
    return datetime_module.date is not _REAL_TYPES["date"]


class _RealTypesLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        names = vars(datetime_module)
        before = {name: names[name] for name in _REAL_TYPES}
        names.update(_REAL_TYPES)
        try:
            super().exec_module(module)
        finally:
            names.update(before)


class _RealTypesFinder:
    """A module that is first imported while time is frozen would keep the fake types in its tables."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (_is_frozen() and name.startswith(("sfsim.", *_LIBRARIES))):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = _RealTypesLoader(name, spec.loader.path)
        return spec


sys.meta_path.insert(0, _RealTypesFinder())  # for good: a user's own freezegun may be on at any time


def _take_back_the_real_types() -> None:
    """A user's own freezegun has not been told to leave sfsim alone."""
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("sfsim."):
            names = vars(module)
            for name, real in _REAL_TYPES.items():
                if names.get(name) is getattr(datetime_module, name):
                    names[name] = real


def _freeze(moment: datetime) -> AbstractContextManager[Any]:
    from freezegun import freeze_time

    _show_duckdb_the_real_types()
    return freeze_time(moment, ignore=_left_alone(), real_asyncio=True)  # A Dask worker runs on asyncio.


class FrozenTime:
    """Starting freezegun takes milliseconds, and moving it a microsecond: so once for a whole advance."""

    def __init__(self, meanwhile: Callable[[], AbstractContextManager[None]]) -> None:
        self._meanwhile = meanwhile  # entered for as long as time is frozen
        self._stack: ExitStack | None = None
        self._clock: Any = None
        self._followers: list[Callable[[], None]] = []

    @property
    def in_span(self) -> bool:
        return self._stack is not None

    @contextmanager
    def span(self) -> Iterator[None]:
        """Time stays frozen from the first use of `move_to` to the end of the outermost span."""
        if self.in_span:
            yield
            return
        if _is_frozen() and not self._followers:
            _take_back_the_real_types()
        try:
            with ExitStack() as self._stack:
                yield
        finally:
            self._stack = self._clock = None
            for catch_up in self._followers:
                catch_up()

    @contextmanager
    def following(self, now: Callable[[], datetime]) -> Iterator[None]:
        """Time is frozen at `now()` for the whole block. The org's clock moves only within a span."""
        with _freeze(now()) as clock:
            _take_back_the_real_types()
            self._followers.append(lambda: clock.move_to(now()))
            try:
                yield
            finally:
                self._followers.pop()

    def move_to(self, moment: datetime) -> None:
        """`moment` is in UTC."""
        assert self._stack is not None
        if self._clock is None:
            self._stack.enter_context(self._meanwhile())
            self._clock = self._stack.enter_context(_freeze(moment))
        self._clock.time_to_freeze = moment.replace(tzinfo=None)
