"""Injected faults that make the saves of some rows fail."""

from collections.abc import Callable
from random import Random
from typing import TypedDict

from sfsim.errors import RowError
from sfsim.store.states import StateTable
from sfsim.store.store import Store


class _Fault(TypedDict):
    object: str
    ids: dict[str, int]  # used as a set, which JSON lacks
    rate: float
    code: str
    message: str


_FAULTS = StateTable[_Fault]("row faults")


class RowFaults:
    def __init__(self, store: Store, random: Callable[[str], Random]) -> None:
        self._active = store.state(_FAULTS)
        self._random = random
        self._given: set[tuple[str, str]] = set()  # the code and message of each error that a fault has given

    def begin(self, key: str, sobject: str, ids: list[str], rate: float, error: RowError) -> None:
        """From now on, fail the saves of these rows, and the fraction `rate` of the others'."""
        fault = _Fault(
            object=sobject, ids=dict.fromkeys(ids, 1), rate=rate, code=error.code, message=error.message
        )
        self._active.put(key, fault)

    def end(self, key: str) -> None:
        self._active.remove(key)

    def gave(self, error: str) -> bool:
        """Whether this text is an injected error, as a save's result or a DmlException words it."""
        return any(error == f"{code}: {text}" or f"{code}, {text}: [" in error for code, text in self._given)

    def for_object(self, sobject: str) -> Callable[[str | None], RowError | None] | None:
        """Return what gives the injected error for a record Id, or None if the object has no fault."""
        faults = self._active.where("object", sobject) if len(self._active) else []
        if not faults:
            return None
        random = self._random("row faults")

        def hits(fault: _Fault, record_id: str | None) -> bool:
            if is_hit := record_id in fault["ids"] or random.random() < fault["rate"]:
                self._given.add((fault["code"], fault["message"]))
            return is_hit

        return lambda key: next((RowError(f["code"], f["message"]) for f in faults if hits(f, key)), None)
