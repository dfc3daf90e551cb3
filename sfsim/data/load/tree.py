"""Reading JSON: the tree files and plans of `sf data export tree`, and query results."""

import json
import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sfsim.data.csv_text import spelled
from sfsim.data.load.files import inner_path
from sfsim.data.load.sheet import Column, Sheet, check_size
from sfsim.data.wording import quoted
from sfsim.decoding import invalid_json
from sfsim.errors import InputError
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import TEXT_TYPES
from sfsim.schema.ids import to_id
from sfsim.store.store import Store

DEPTH_MAX = 20  # of records within records; the platform nests five
LENGTH_MAX = 200_000_000  # characters. Parsed, JSON takes ten times the memory
_REFERENCE = re.compile(r"@\w+Ref\d+")


class _Number(str):
    """A JSON number, with all its digits."""


def read_json(file: str, text: str) -> Any:
    if len(text) > LENGTH_MAX:
        cause = f"a JSON file can have at most {LENGTH_MAX:,} characters"
        raise InputError(cause, file=file, fix="export it as CSV")
    if not text or text.isspace():
        raise InputError("this file is empty", file=file, fix="export it again")
    try:
        return json.loads(text, parse_int=_Number, parse_float=_Number, parse_constant=_Number)
    except json.JSONDecodeError as error:
        raise invalid_json(file, error, "export it again") from None
    except RecursionError:
        raise _too_deep(file) from None


def _too_deep(file: str) -> InputError:
    return InputError(f"records are nested more than {DEPTH_MAX} deep", file=file)


def planned_files(file: str, document: Any) -> list[str] | None:
    """The files that a plan lists, or None if this is no plan."""
    if not isinstance(document, list) or not document:
        return None
    if not all(isinstance(step, dict) and isinstance(step.get("files"), list) for step in document):
        return None
    return list(dict.fromkeys(inner_path(str(name), file) for step in document for name in step["files"]))


@dataclass
class _Records:
    rows: list[dict[str, Any]] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    references: list[str] = field(default_factory=list)


class TreeReader:
    """Flattens one file into a sheet for each object."""

    def __init__(self, schema: Schema, file: str, notes: list[str]) -> None:
        self._schema = schema
        self._file = file
        self._notes = notes
        self._by_object: dict[str | None, _Records] = {}
        self._count = 0

    def sheets(self, document: Any) -> Iterator[Sheet]:
        if isinstance(document, dict):
            document = document.get("result", document)
        records = document.get("records") if isinstance(document, dict) else document
        self._walk(records, None, 1)
        if isinstance(document, dict) and document.get("done") is False:
            self._notes.append(f"{self._file}: the query had more records than this file holds.")
        for name, found in self._by_object.items():
            headers = dict.fromkeys(header for row in found.rows for header in row)
            check_size(self._file, len(found.rows), len(headers))
            columns = [_json_column(header, [row.get(header) for row in found.rows]) for header in headers]
            yield Sheet(self._file, columns, found.places, self._notes, name, references=found.references)

    def _walk(self, records: Any, parent: tuple[str | None, str, str] | None, depth: int) -> None:
        if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
            fix = 'give the output of `sf data export tree`, or {"records": [{...}]}'
            raise InputError("this JSON holds no list of records", file=self._file, fix=fix)
        check_size(self._file, self._count + len(records), 1)
        for record in records:
            self._count += 1
            attributes = record.get("attributes")
            attributes = attributes if isinstance(attributes, dict) else {}
            name = str(attributes["type"]) if attributes.get("type") else None
            reference = f"@{attributes.get('referenceId') or f'{self._file}#{self._count}'}"
            row: dict[str, Any] = {}
            found = self._by_object.setdefault(name, _Records())
            found.rows.append(row)
            found.places.append(self._count)
            found.references.append(reference)
            for header, value in self._flattened(record, depth):
                if isinstance(value, dict):
                    self._walk(value["records"], (name, header, reference), depth + 1)
                else:
                    row[header] = value
            if parent:
                row[self._lookup(name, *parent[:2])] = parent[2]

    def _flattened(self, record: dict[str, Any], depth: int) -> Iterator[tuple[str, Any]]:
        """Values by header, with a parent's under a dotted one. Only lists of children stay dicts."""
        if depth > DEPTH_MAX:
            raise _too_deep(self._file)
        for header, value in record.items():
            if isinstance(value, list):
                raise InputError(f"record {self._count}: {quoted(header)} holds a list", file=self._file)
            if header == "attributes":
                continue
            if isinstance(value, dict) and "records" not in value:
                yield from ((f"{header}.{inner}", each) for inner, each in self._flattened(value, depth + 1))
            else:
                yield header, value

    def _lookup(self, child_name: str | None, parent_name: str | None, relationship: str) -> str:
        """The field by which nested records point at the record that holds them."""
        if not child_name or not parent_name:
            raise InputError(
                f"the records in {quoted(relationship)} have no attributes.type", file=self._file
            )
        parent, child = self._schema.get(parent_name), self._schema.get(child_name)
        if parent and (known := self._schema.child(parent, relationship)):
            return known.field.name
        lookups = [
            f.name for f in (child.lookups if child else ()) if parent_name in f.reference_to and f.custom
        ]
        if len(lookups) > 1:
            cause = f"{quoted(relationship)} could go through {' or '.join(lookups)}"
            raise InputError(cause, file=self._file, fix="export with --plan, which names the field")
        invented = (
            f"{parent_name.removesuffix('__c')}__c" if relationship.endswith("__r") else f"{parent_name}Id"
        )
        return lookups[0] if lookups else invented


def _json_column(header: str, values: list[Any]) -> Column:
    is_text = any(type(value) is str for value in values)
    return Column(json_cell(header), list(map(json_cell, values)), is_text)


def json_cell(value: str | bool | None) -> str:
    # JSON can spell half of a surrogate pair, which no file can hold.
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else spelled(value)


def link_references(store: Store, sheets: dict[Sheet, str]) -> None:
    """Give the records of tree files their Ids, and put those in place of references such as @AccountRef1."""
    ids_by_file: dict[str, dict[str, str]] = {}
    for sheet, name in sheets.items():
        column = sheet.column("Id")
        if column is None:
            sheet.columns.append(column := Column("Id", [""] * len(sheet)))
        store.sequences.skip_past(filter(None, map(to_id, column.texts)))
        ids = [text or store.sequences.new_id(store.schema[name].key_prefix) for text in column.cells]
        sheet.columns[sheet.columns.index(column)] = Column("Id", ids)
        named = ids_by_file.setdefault(sheet.file, {})
        for row, (reference, record_id) in enumerate(zip(sheet.references, ids, strict=True)):
            if named.setdefault(reference, record_id) != record_id:
                raise sheet.error(
                    f"{quoted(reference)} names two records", "make each referenceId unique", row=row
                )
    for sheet, name in sheets.items():
        others = [named for file, named in ids_by_file.items() if file != sheet.file]
        for column in sheet.columns:
            field = store.schema[name].field(column.header)
            if field is None or field.type not in TEXT_TYPES:
                _link(sheet, column, ids_by_file[sheet.file], others)


def _link(sheet: Sheet, column: Column, own: dict[str, str], others: list[dict[str, str]]) -> None:
    ids = ChainMap(own, *others)
    references = [
        text for text in column.texts if text[0] == "@" and (text in ids or _REFERENCE.fullmatch(text))
    ]
    for text in references:
        if text not in ids:
            raise sheet.cell_error(
                column, text, "is in none of the loaded files", "load the plan, or the whole folder"
            )
        if text not in own and sum(text in named for named in others) > 1:
            raise sheet.cell_error(
                column, text, "is in several files", "load each export on its own, by its plan"
            )
    column.replace({text: ids[text] for text in references})
