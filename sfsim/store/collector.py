"""Tuning Python's garbage collector, which walks every row and syntax tree although none is garbage."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 200_000
_MANY_BLOCKS = 1_000_000


def collect_rarely_from_now() -> None:
    gc.set_threshold(50_000, 20, 100)


def collect_if_large() -> None:
    """Free the garbage that refers to itself, if there is enough in memory for that to be worth the time."""
    if sys.getallocatedblocks() > _MANY_BLOCKS:
        gc.collect()


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Collect less often in the block. In a large org, full collections take as long as the jobs do."""
    thresholds = gc.get_threshold()
    collect_rarely_from_now()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the collector, for work that makes millions of objects and keeps them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            _age_new_objects()
            gc.enable()


def _age_new_objects() -> None:
    """Move new objects straight to the oldest generation. On their way there they would be walked twice."""
    if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()
