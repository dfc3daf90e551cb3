"""Values as text: what String.valueOf, concatenation and System.debug show."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from math import isfinite, isnan
from operator import itemgetter
from typing import Any

from sfsim.apex.runtime.exceptions import ExceptionValue
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.utf16 import joined
from sfsim.apex.runtime.values import TO_STRING, ApexMap, ApexSet, BoxedId, Collection, Instance, Long
from sfsim.records.record import Record

_ELEMENTS_SHOWN = 10


def double_text(number: float) -> str:
    """Format a Double as Java does."""
    if not isfinite(number):
        return "NaN" if isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    digits, _, exponent = f"{Decimal(repr(number)).normalize():E}".partition("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"


_SCALARS: dict[type, Callable[[Any], str]] = {
    type(None): lambda _: "null",
    str: str,
    BoxedId: str,
    bool: lambda flag: "true" if flag else "false",
    int: str,
    Long: str,
    float: double_text,
    Decimal: lambda number: str(number if number else abs(number)),
    bytes: lambda blob: f"Blob[{len(blob)}]",
    date: lambda day: f"{day.isoformat()} 00:00:00",
    datetime: lambda moment: moment.replace(tzinfo=None).isoformat(" ", "seconds"),
    time: lambda moment: f"{moment.isoformat('milliseconds')}Z",
}


def text_of(rt: Runtime, value: Any, shown: set[int] | None = None) -> str:
    """The text of any value. A library object supplies its own through `str()`."""
    if scalar := _SCALARS.get(type(value)):
        return scalar(value)
    if override := getattr(value, TO_STRING, None):
        return text_of(rt, override(rt))
    return plain_text(rt, value, shown)


def plain_text(rt: Runtime, value: Any, shown: set[int] | None = None) -> str:
    """The text of a value, ignoring its own toString.

    `shown` has the objects and collections already printed.
    """
    shown = set() if shown is None else shown
    if id(value) in shown:
        return "(already output)"
    if isinstance(value, Instance | Collection):
        shown.add(id(value))
    rt.spend(1)

    def pairs(items: Iterable[tuple[Any, Any]]) -> Iterable[str]:
        return (f"{text_of(rt, key, shown)}={text_of(rt, item, shown)}" for key, item in items)

    if isinstance(value, Record):
        fields = (pair for pair in value.populated().items() if not isinstance(pair[1], Record | list))
        return f"{value.sobject.name}:{{{', '.join(pairs(fields))}}}"
    if isinstance(value, list):
        return f"({_first_few(text_of(rt, item, shown) for item in value)})"
    if isinstance(value, ApexSet):
        return f"{{{_first_few(text_of(rt, item, shown) for item in _in_order(value))}}}"
    if isinstance(value, ApexMap):
        return f"{{{_first_few(pairs(_in_order(value.items(), itemgetter(0))))}}}"
    if type(value) is dict:  # an address or a location
        parts = (f"get{key[0].upper()}{key[1:]}={text_of(rt, item)};" for key, item in sorted(value.items()))
        return f"System.{'Address' if 'city' in value else 'Location'}[{''.join(parts)}]"
    if isinstance(value, ExceptionValue) and value.library_type:
        if str(value.type) == "System.IllegalArgumentException":  # reported: it shows as a user's does
            return f"IllegalArgumentException:[]: {value.message}"
        return f"{value.type}: {value.message}"
    if isinstance(value, Instance):
        text = f"{value.info.name.rpartition('.')[2]}:[{', '.join(pairs(_named_fields(value)))}]"
        return f"{text}: {value.message}" if isinstance(value, ExceptionValue) else text
    return _SCALARS.get(type(value), str)(value)


def _first_few(parts: Iterable[str]) -> str:
    first = list(islice(parts, _ELEMENTS_SHOWN + 1))
    return ", ".join([*first[:_ELEMENTS_SHOWN], "..."] if len(first) > _ELEMENTS_SHOWN else first)


def _named_fields(instance: Instance) -> list[tuple[str, Any]]:
    """An instance's fields, sorted by name. An inherited field has its class's name as a prefix."""
    named = {
        variable.name if ancestor is instance.info else variable.attribute: getattr(
            instance, variable.attribute
        )
        for ancestor in instance.info.ancestors
        for variable in ancestor.variables.values()
        if not variable.is_static
    }
    return sorted(named.items())


def _in_order(entries: Iterable[Any], key_of: Callable[[Any], Any] = lambda key: key) -> list[Any]:
    """Salesforce prints sets and maps in sorted order, if their keys can be sorted."""
    listed = list(entries)
    kinds = {type(key_of(entry)) for entry in listed}
    return sorted(listed, key=key_of) if len(kinds) == 1 and kinds.issubset(_SCALARS) else listed


def concatenate(rt: Runtime, *values: Any) -> str:
    parts = [value if type(value) is str else text_of(rt, value) for value in values]
    length = sum(map(len, parts))
    rt.steps_left -= length * rt.program.costs.character_steps
    rt.allocate_longer(parts[0], length)
    return joined("".join(parts))
