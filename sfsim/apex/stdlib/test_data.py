"""Test.loadData, which inserts the rows of a CSV static resource."""

import csv
from io import StringIO

from sfsim.apex.current_test import running_test
from sfsim.apex.registry import apex
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.stdlib.describes.tokens import ObjectToken
from sfsim.apex.types import list_of, sobject_type
from sfsim.database.configuration.components import component_row
from sfsim.database.dml.change import Operation, Options
from sfsim.database.dml.statement import save
from sfsim.errors import StringException, Unsupported
from sfsim.records.record import Record
from sfsim.schema.fields import ID_TYPES, Field, FieldType
from sfsim.schema.ids import code_id
from sfsim.schema.objects import SObjectType


class _LoadedIds(dict[str, str]):
    """Reported: a file's Id column may hold any keys, by which the lookups of later files name its rows."""


@apex("static List<SObject> Test.loadData(Schema.SObjectType, String)")
def load_data(rt: Runtime, token: ObjectToken, resource: str) -> ApexList:
    running_test(rt, "Test.loadData")
    sobject, loaded = token.definition(rt), rt.state(_LoadedIds)
    header, *lines = _lines_of(rt, resource)
    fields = [_field(rt, sobject, name) for name in header]
    records, keys = ApexList(list_of(sobject_type(sobject.name))), []
    for number, line in enumerate(lines, start=1):
        if len(line) > len(fields):
            raise StringException(f"CSV Parse error: row {number} has more values than the header")
        cells = {field: text for field, text in zip(fields, line, strict=False) if text}
        keys.append(next((text for field, text in cells.items() if field.name == "Id"), None))
        values = {
            field.name: _value(field, text, loaded) for field, text in cells.items() if field.createable
        }
        records.append(Record.of(sobject, values))
    save(rt.txn, Operation.INSERT, records, Options(access=rt.access()))
    loaded.update((key, record["Id"]) for key, record in zip(keys, records, strict=True) if key)
    rt.hold(records)
    return records


def _lines_of(rt: Runtime, resource: str) -> list[list[str]]:
    row = component_row(rt.db.store, "StaticResource", "Name", resource, running_package())
    if row is None:
        raise Unsupported(f"this org has no static resource named {resource}", fix="add it to the project")
    text = (row.get("Body") or b"").decode("utf-8-sig", errors="replace")
    try:
        lines = [line for line in csv.reader(StringIO(text, newline="")) if any(line)]
    except csv.Error as error:
        raise StringException(f"CSV Parse error: {error}") from None
    if not lines:
        raise StringException(f"CSV Parse error: {resource} has no header")  # The message is assumed.
    return lines


def _field(rt: Runtime, sobject: SObjectType, header: str) -> Field:
    if field := sobject.field(header.strip(), running_package()):
        return field
    raise StringException(f"Unknown field: {header}")  # reported


def _value(field: Field, text: str, loaded: _LoadedIds) -> object:
    """Only some values need converting, because a record parses numbers and ISO dates itself."""
    if field.type is FieldType.CHECKBOX:
        return text.strip().lower() in ("true", "1")
    if field.type is FieldType.BASE64:
        return text.encode()
    if field.type not in ID_TYPES:
        return text
    if found := loaded.get(text) or code_id(text):
        return found
    raise Unsupported(
        f"Test.loadData gives {field.name} the key {text}, which no earlier file has as an Id",
        fix="load the parents from a file of their own first",
    )
