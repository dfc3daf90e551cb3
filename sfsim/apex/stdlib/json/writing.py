"""JSON.serialize and serializePretty, with the platform's order of members and its layout."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import Decimal
from json.encoder import encode_basestring
from math import isfinite
from typing import Any

from sfsim.apex.classes import UserClass
from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import ExceptionValue
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.text import double_text, text_of
from sfsim.apex.runtime.values import ApexSet, BoxedId, Instance, type_of
from sfsim.apex.stdlib.holders import attribute_of
from sfsim.apex.stdlib.identifiers import Uuid
from sfsim.apex.stdlib.json.members import (
    CHARACTER_US,
    VALUE_US,
    check_access,
    json_error,
    members,
    plain_class,
)
from sfsim.apex.stdlib.versions import is_before
from sfsim.apex.types import EnumValue
from sfsim.errors import Unsupported
from sfsim.records.record import Record

_EXCEPTIONS_REFUSED_FROM = 63  # an API version
_CONTROL = re.compile(r"\\(?:u00[0-9a-f]{2}|.)")

declare("System.JSON")


def quoted(text: str) -> str:
    written: str = encode_basestring(text)
    if "\\u" not in written:
        return written
    return _CONTROL.sub(lambda escape: escape[0][:2] + escape[0][2:].upper(), written)


def _moment(moment: datetime, zone: str) -> str:
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + zone


_AS_TEXT: dict[type, Callable[[Any], str]] = {
    str: str,
    BoxedId: str,
    EnumValue: str,
    Uuid: str,
    bytes: lambda blob: b64encode(blob).decode(),
    date: date.isoformat,
    datetime: lambda moment: _moment(moment, "Z"),
    time: lambda moment: f"{moment.isoformat('milliseconds')}Z",
}


def line_break(depth: int) -> str:
    return "\n" + "  " * depth


class Writer:
    def __init__(self, rt: Runtime, *, pretty: bool, without_nulls: bool = False) -> None:
        self._rt = rt
        self._pretty = pretty
        self._without_nulls = without_nulls
        self._open: set[int] = set()

    def text(self, value: Any, depth: int = 0) -> str:
        """`depth` counts the objects around it. Arrays do not indent."""
        rt = self._rt
        rt.spend(VALUE_US)
        if as_text := _AS_TEXT.get(type(value)):
            written = quoted(as_text(value))
            rt.spend(len(written) * CHARACTER_US)
            rt.allocate(len(written))
            return written
        if isinstance(value, float) and not isfinite(value):
            return quoted(double_text(value))
        if value is None or isinstance(value, int | float | Decimal):
            return text_of(rt, value)
        if id(value) in self._open:
            raise json_error("Cycle detected")
        self._open.add(id(value))
        if isinstance(value, list | tuple | ApexSet):
            written = self._array(reversed(list(value)) if isinstance(value, ApexSet) else value, depth)
        else:
            written = self._object(self._entries(value), depth)
        self._open.discard(id(value))
        # Shared objects can make the text far larger than the heap.
        rt.allocate(len(written) if len(written) > 100_000 else 0)
        return written

    def _array(self, items: Iterable[Any], depth: int) -> str:
        parts = [self.text(item, depth) for item in items]
        if self._pretty:
            return f"[ {', '.join(parts)} ]" if parts else "[ ]"
        return f"[{','.join(parts)}]"

    def _object(self, entries: Iterable[tuple[str, Any]], depth: int) -> str:
        before, colon = (line_break(depth + 1), " : ") if self._pretty else ("", ":")
        parts = [f"{before}{quoted(name)}{colon}{self.text(value, depth + 1)}" for name, value in entries]
        end = (line_break(depth) if parts else " ") if self._pretty else ""
        return f"{{{','.join(parts)}{end}}}"

    def _entries(self, value: Any) -> Iterable[tuple[str, Any]]:
        if isinstance(value, Record):
            return self._fields(value)
        if type(value) is dict:  # an address, or a wrapper made here
            return value.items()
        if isinstance(value, dict):
            return [(self._key(key), item) for key, item in reversed(value.items())]
        entries = self._members(value)
        return [entry for entry in entries if entry[1] is not None] if self._without_nulls else entries

    def _key(self, key: Any) -> str:
        if key is None:
            raise json_error("Null key for a Map not allowed in JSON (use a converting NullKeySerializer?)")
        as_text = _AS_TEXT.get(type(key))
        return as_text(key) if as_text else text_of(self._rt, key)

    def _members(self, value: Any) -> list[tuple[str, Any]]:
        of = type_of(value)
        if isinstance(value, ExceptionValue):
            if is_before(_EXCEPTIONS_REFUSED_FROM):
                raise Unsupported(f"an exception in JSON, before API version {_EXCEPTIONS_REFUSED_FROM}")
            raise json_error(f"Type unsupported in JSON: {of}")
        if isinstance(value, Instance) and isinstance(of.info, UserClass):
            check_access(of.info, "serializable")
            return [
                (v.name, getattr(value, v.getter.slot)(self._rt) if v.getter else getattr(value, v.attribute))
                for v in members(of.info)
            ]
        plain_class(of)
        return [(v.name, getattr(value, attribute_of(v.name))) for v in members(of.info)]

    def _fields(self, record: Record) -> list[tuple[str, Any]]:
        attributes = {"type": record.sobject.name}
        if (record_id := dict.get(record, "Id")) and record.sobject.fields:
            holder = self._rt.db.schema.of_id(record_id) if record.sobject.name == "Name" else None
            root = f"/services/data/v{self._rt.db.settings.release}.0/sobjects"
            attributes["url"] = f"{root}/{(holder or record.sobject).name}/{record_id}"
        fields = [(name, _as_in_a_record(record, name, value)) for name, value in record.populated().items()]
        return [("attributes", attributes), *fields]


def _as_in_a_record(record: Record, name: str, value: Any) -> Any:
    if record.holds_children(name):
        return {"totalSize": len(value), "done": True, "records": value}
    return _moment(value, "+0000") if isinstance(value, datetime) else value


@apex("static String JSON.serialize(Object)", "static String JSON.serialize(Object, Boolean)", cpu_us=10)
def serialize(rt: Runtime, value: Any, without_nulls: bool = False) -> str:
    return Writer(rt, pretty=False, without_nulls=without_nulls).text(value)


@apex(
    "static String JSON.serializePretty(Object)",
    "static String JSON.serializePretty(Object, Boolean)",
    cpu_us=10,
)
def serialize_pretty(rt: Runtime, value: Any, without_nulls: bool = False) -> str:
    return Writer(rt, pretty=True, without_nulls=without_nulls).text(value)
