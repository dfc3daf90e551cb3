"""Calling a package's Python code, and turning its exceptions into the org's failures."""

import traceback
from collections.abc import Callable
from typing import Any

from sfsim.clock import from_ms
from sfsim.database import transaction
from sfsim.errors import InputError, PlatformError, Unsupported
from sfsim.limits.meter import place_text
from sfsim.packages.api import Doomed, Transaction
from sfsim.packages.frozen_time import FrozenTime
from sfsim.packages.interrupts import Interrupts
from sfsim.scheduler.scheduler import Scheduler


class PythonError(PlatformError):
    """An exception of the package's own code, which fails its transaction as an Apex exception would."""

    apex_type = "Python"


class PackageRunner:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._interrupts = Interrupts()
        self.time = FrozenTime(self._interrupts.watching)

    def run(self, cls: type, txn: transaction.Transaction, code: Callable[..., Any], *args: object) -> Any:
        """Call `code` with the package's view of the transaction, and then `args`."""
        if not cls.__module__.startswith("sfsim."):  # the shipped models ask the transaction for the time
            if not self.time.in_span:
                with self.time.span():
                    return self.run(cls, txn, code, *args)
            self.time.move_to(from_ms(txn.now_ms))
        try:
            result = code(Transaction(txn, self._scheduler, in_package=True), *args)
            return list(result) if hasattr(result, "__next__") else result
        except Doomed:
            pass  # the reason is raised below
        except PlatformError as error:
            error.stack = error.stack or _place(error, cls)
            raise
        except (Unsupported, InputError, KeyboardInterrupt, MemoryError) as error:
            txn.mark_failed(error)
        except (Exception, SystemExit) as error:
            failure = PythonError(f"{type(error).__name__}: {error}")
            failure.stack = _place(error, cls)
            raise failure from error
        finally:
            if self._interrupts.seen:
                txn.mark_failed(KeyboardInterrupt())
            txn.check_alive()
        return None


def _place(error: BaseException, cls: type) -> str:
    """The innermost line of the traceback that is in the class's own module."""
    frames = reversed(list(traceback.walk_tb(error.__traceback__)))
    own = (
        (f.f_code.co_qualname, line) for f, line in frames if f.f_globals.get("__name__") == cls.__module__
    )
    return place_text(next(own, (cls.__name__, 0)))
