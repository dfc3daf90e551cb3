"""List.sort.

Python makes its comparisons in the same order as Java, so an inconsistent compareTo gives the same result.
"""

from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from functools import cmp_to_key
from math import log2
from typing import Any

from sfsim.apex.registry import apex, library_slot
from sfsim.apex.runtime.exceptions import null_pointer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.storing import ELEMENT_US
from sfsim.apex.runtime.values import ApexList, BoxedId, Instance, Long, type_of
from sfsim.apex.stdlib.pages.messages import SelectOption
from sfsim.errors import ListException, Unsupported
from sfsim.records.record import Record

_COMPARE_TO = library_slot("Comparable", "compareTo", 1)
_COMPARE = library_slot("Comparator", "compare", 2)
_NUMBERS = {int, Long, float, Decimal}
_ORDERED = {str, bool, date, datetime, time, *_NUMBERS}
_RECORD_US = 2  # assumed: comparing two sObjects field by field


@apex("void List.sort()")
def sort(rt: Runtime, items: ApexList) -> None:
    """Nulls come first."""
    items.check_changeable()
    present = [item for item in items if item is not None]
    kinds = set(map(type, present))
    comparisons = len(present) * log2(len(present) or 1)
    rt.spend(comparisons * (_RECORD_US if Record in kinds else ELEMENT_US))
    if kinds <= _NUMBERS or kinds <= {str, BoxedId} or (len(kinds) == 1 and kinds <= _ORDERED):
        present.sort()
    elif kinds == {Record}:
        present.sort(key=_record_order(present))
    elif kinds == {SelectOption}:  # documented: "Default Sort Order for SelectOption"
        present.sort(key=lambda option: (option.value, option.label))
    elif all(hasattr(kind, _COMPARE_TO) for kind in kinds):
        present.sort(key=_by(lambda one, other: getattr(one, _COMPARE_TO)(rt, other)))
    elif any(issubclass(kind, Instance) and not hasattr(kind, _COMPARE_TO) for kind in kinds):
        raise ListException("One or more of the items in this list is not Comparable")
    else:
        names = sorted({str(type_of(item)) for item in present})
        raise Unsupported(f"sorting a list of {' and '.join(names)}")
    items[:] = [None] * (len(items) - len(present)) + present


@apex("void List.sort(Comparator<Object>)")
def sort_with(rt: Runtime, items: ApexList, comparator: Instance) -> None:
    items.check_changeable()
    compare = getattr(comparator, _COMPARE)
    items[:] = sorted(items, key=_by(lambda one, other: compare(rt, one, other)))


def _by(compare: Callable[[Any, Any], int | None]) -> Callable[[Any], Any]:
    def checked(one: Any, other: Any) -> int:
        order = compare(one, other)
        return null_pointer() if order is None else order

    return cmp_to_key(checked)


def _record_order(records: list[Record]) -> Callable[[Record], Any]:
    """Records sort by label, Name, standard fields and custom fields (each A to Z), and then Id."""
    names = sorted(
        {name for record in records for name, value in record.items() if type(value) in _ORDERED},
        key=lambda name: (name != "Name", name == "Id", name.endswith("__c"), name.lower()),
    )

    def key(record: Record) -> Any:
        values = (record.peek(name) for name in names)
        return record.sobject.label, record.sobject.name, [(value is not None, value) for value in values]

    return key
