"""What each column of a sheet is: a field, a key of a parent, a new field, or nothing to load."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import eq
from typing import Any

from sfsim.data.load.cells import id_in
from sfsim.data.load.names import FieldNames, is_custom
from sfsim.data.load.sheet import BadCell, Column, Sheet
from sfsim.data.load.tree import json_cell
from sfsim.data.wording import listed, quoted
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import COMPOUND_TYPES, Field, FieldType, component_keys
from sfsim.schema.objects import ID, SObjectType

_PATH = re.compile(
    r"(?:(?P<type>\w+):(?=\w+\.))?(?P<relationship>[A-Za-z][\w ]*)(?:\.|:\s*)(?P<rest>\w[\w. ]*)"
)
_API_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_RESULT_COLUMNS = ("_", "attributes", "sf__created", "sf__error")
_RESULT_TEXT = re.compile(r"Item (?:Created|Updated|Deleted)|Extracted record")
_CELLS_KEPT = 100_000  # of JSON, once it is parsed
_KEY_TYPES = (FieldType.TEXT, FieldType.NUMBER, FieldType.EMAIL)
_NAMING_FIELDS = ("Username", "DeveloperName", "CaseNumber", "Name", "Email", "Alias")


@dataclass(frozen=True)
class ParentKey:
    """A column that names each row's parent by one of the parent's fields."""

    column: Column
    parent: str
    key: str


@dataclass
class SheetLayout:
    """Which field or parent key each column of a sheet holds."""

    sheet: Sheet
    object: str
    fields: dict[str, Column] = field(default_factory=dict)
    new_fields: dict[str, Column] = field(default_factory=dict)
    parents: dict[str, ParentKey] = field(default_factory=dict)  # by the lookup that they fill


def lay_out(schema: Schema, sheet: Sheet, sobject: SObjectType) -> SheetLayout:
    return _Matcher(schema, sheet, sobject).layout()


class _Matcher:
    def __init__(self, schema: Schema, sheet: Sheet, sobject: SObjectType) -> None:
        self._schema = schema
        self._sheet = sheet
        self._sobject = sobject
        self._names = FieldNames(sobject)
        self._layout = SheetLayout(sheet, sobject.name)
        self._keys: list[tuple[Field, ParentKey]] = []
        self._ignored: dict[str, list[str]] = {}
        self._exact = {field.name for column in sheet.columns if (field := sobject.field(column.header))}

    def layout(self) -> SheetLayout:
        unknown = [column for column in self._sheet.columns if not self._place(column)]
        if self._sheet.separator is None:  # JSON has a null in place of an empty list of children
            unknown = [column for column in unknown if column.texts or column.header.endswith("__c")]
        self._choose_keys()
        if not self._sheet.is_export:
            self._check_spelling(unknown)
        if len(unknown) == len(self._sheet.columns) and not any(is_custom(c.header) for c in unknown):
            cause = f"the first row names no field of {self._sobject.name}"
            raise self._sheet.error(cause, "add a header row of field names, such as Id,Name")
        for column in unknown:
            self._add(column)
        for reason, headers in self._ignored.items():
            self._sheet.note(f"ignored {listed(headers)}: {reason}.")
        return self._layout

    def _ignore(self, column: Column, reason: str) -> None:
        self._ignored.setdefault(reason, []).append(quoted(column.header))

    def _place(self, column: Column) -> bool:
        header = "Id" if column.header.lower() == "sf__id" else column.header
        if _is_added_by_a_tool(column):
            self._ignore(column, "added by the exporting tool")
        elif self._is_unknown_api_name(header):
            return False
        elif found := self._names.fields(header):
            if header.isalnum() and all(field.custom and field.name in self._exact for field in found):
                return False  # a standard field beside its custom namesake
            if header.lower() == "recordid" and found == [ID] and ID.name in self._exact:
                return False  # a field that points at another record, and not the label of Id
            if self._names.is_report_label(header) and found[0].name in self._exact:
                return False  # no report, since it has API names
            self._take(column, self._only(column, found))
        elif found := self._names.parent_name(header):
            self._offer_key(column, self._only(column, found), "Name")
        elif path := _PATH.fullmatch(header):
            return self._follow(column, path)
        elif self._schema.child(self._sobject, header) and {text[0] for text in column.texts} == {"["}:
            self._ignore(column, "children come from their own file")
        else:
            return False
        return True

    def _is_unknown_api_name(self, header: str) -> bool:
        """An export has API names, so a header that only resembles a field's name is another field."""
        is_standard_name = self._sheet.is_export and header.isalnum()
        return is_standard_name and not (
            self._sobject.field(header) or self._schema.child(self._sobject, header)
        )

    def _only(self, column: Column, fields: list[Field]) -> Field:
        fields = [field for field in fields if field.name not in self._exact] or fields[:1]
        if len(fields) > 1:
            cause = f"this header could mean {' or '.join(field.name for field in fields)}"
            raise self._sheet.error(cause, "use the field's API name as the header", column)
        return fields[0]

    def _take(self, column: Column, field: Field) -> None:
        is_id_column = self._sobject.field(column.header) or column.header.lower().endswith("id")
        if field.type in COMPOUND_TYPES:
            self._take_parts(column, field)
        elif field.formula:
            self._ignore(column, "a formula, which is worked out when read")
        elif field.type is FieldType.LOOKUP and not is_id_column and not any(map(id_in, column.texts[:20])):
            self._offer_key(column, field, "Name")
        else:
            self._put(self._layout.fields, field.name, column)

    def _take_parts(self, column: Column, field: Field) -> None:
        """An address or a location, which query results hold as JSON."""
        if not column.texts or not self._exact.isdisjoint(field.components):
            self._ignore(column, "made up of other fields")
            return
        keys, read = component_keys(field), lru_cache(_CELLS_KEPT)(_parts_in)
        filled, textual = set[str](), set[str]()

        def note_parts(text: str) -> None:
            filled.update(part for part, value in read(text).items() if value)
            textual.update(part for part, value in read(text).items() if type(value) is str)

        def cell(part: str, text: str) -> str:
            return json_cell(read(text).get(part))

        self._sheet.converted(column, note_parts)
        for name, part in keys.items():
            self._put(self._layout.fields, name, column.mapped(partial(cell, part), part in textual))
        if others := filled - {*keys.values()}:
            self._sheet.note(
                f"ignored {listed(list(map(quoted, sorted(others))))} in {quoted(column.header)}."
            )

    def _take_part(self, column: Column, field: Field, part: str) -> None:
        name = next(
            (name for name, key in component_keys(field).items() if key.lower() == part.lower()), None
        )
        if name is None:
            self._ignore(column, f"not a part of {field.name} in this org")
        elif name in self._exact:
            self._ignore(column, "the same as another column")
        else:
            self._put(self._layout.fields, name, column)

    def _put(self, columns: dict[str, Column], name: str, column: Column) -> None:
        earlier = next((other for known, other in columns.items() if known.lower() == name.lower()), None)
        if earlier is None:
            columns[name] = column
        elif all(map(eq, _comparable(earlier), _comparable(column))):
            self._ignore(column, "the same as another column")
        else:
            cause = f"the columns {quoted(earlier.header)} and {quoted(column.header)} both hold {name}"
            raise self._sheet.error(cause, "remove or rename one of them", column)

    def _follow(self, column: Column, path: re.Match[str]) -> bool:
        """A header such as Account.Name, Parent__r:Key__c, Lead:Who.Email or "Account Name: Account ID"."""
        relationship, rest = path["relationship"], path["rest"]
        labelled = self._names.fields(relationship) or self._names.parent_name(relationship)
        named = self._sobject.parent(relationship) or next(iter(labelled), None)
        if named and named.type in COMPOUND_TYPES and " " not in column.header:
            self._take_part(column, named, rest)
        elif named is None or named.type is not FieldType.LOOKUP:
            if " " in column.header:
                return False
            self._ignore(column, f"not a field of {self._sobject.name} itself")
        elif self._is_parents_id(named, rest):
            if named.name in self._exact:
                self._ignore(column, "the same as another column")
            else:
                self._put(self._layout.fields, named.name, column)
        else:
            self._offer_key(column, named, rest, path["type"])
        return True

    def _is_parents_id(self, lookup: Field, name: str) -> bool:
        parents = filter(None, map(self._schema.get, lookup.reference_to))
        return name.lower() == "id" or any(FieldNames(parent).fields(name) == [ID] for parent in parents)

    def _offer_key(self, column: Column, lookup: Field, name: str, parent: str | None = None) -> None:
        targets = ("User",) if "User" in lookup.reference_to else lookup.reference_to
        if parent or len(targets) == 1:
            sobject = self._schema.get(parent or targets[0])
            if sobject is None:
                raise self._sheet.error(f"this org has no object named {parent!r}", None, column)
            self._keys.append((lookup, ParentKey(column, sobject.name, name)))
        else:
            example = f"{targets[0]}:{lookup.relationship}.Name"
            self._ignore(column, f"it does not name the parent's object, as {example} does")

    def _choose_keys(self) -> None:
        """A lookup is filled from its own column or, without one, from the most reliable parent key."""
        for lookup, offer in sorted(
            self._keys, key=lambda each: (not each[1].column.texts, self._doubt(each[1]) or 0)
        ):
            if lookup.name in self._layout.fields or lookup.name in self._layout.parents:
                self._ignore(offer.column, "the parent's own fields come from the parent's file")
            elif self._doubt(offer) is None:
                self._ignore(offer.column, f"it does not identify the parent, so {lookup.name} stays empty")
            else:
                self._layout.parents[lookup.name] = offer

    def _doubt(self, offer: ParentKey) -> int | None:
        """Ranks a parent key, lowest best. None if it is no key. A custom field may be an external Id."""
        field = next(iter(FieldNames(self._schema[offer.parent]).fields(offer.key)), None)
        if field and (field.external_id or field.unique):
            return 0
        if field and field.name in _NAMING_FIELDS:
            return 1 + _NAMING_FIELDS.index(field.name)
        may_be_key = field.custom and field.type in _KEY_TYPES if field else is_custom(offer.key)
        return 1 + len(_NAMING_FIELDS) if may_be_key and "." not in offer.key else None

    def _check_spelling(self, unknown: list[Column]) -> None:
        for column in unknown:
            for near in self._names.near_miss(column.header):
                if near.name not in self._layout.fields and near.name not in self._layout.parents:
                    fix = (
                        f"did you mean {near.name}? Then rename the column. "
                        f"If this is another field, add a column {near.name} too"
                    )
                    raise self._sheet.error(f"{self._sobject.name} has no such field", fix, column)

    def _add(self, column: Column) -> None:
        name = _api_name(column.header)
        if name is None:
            cause = f"the column with {quoted(next(iter(column.texts), ''))} has no field name as its header"
            raise self._sheet.error(
                cause, "give it a header, or remove it", column if column.header else None
            )
        if taken := self._sobject.field(name):
            self._put(self._layout.fields, taken.name, column)
        else:
            self._put(self._layout.new_fields, name, column)


def _parts_in(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(parts := json.loads(text, parse_float=str), dict | None):
            return parts or {}
    raise BadCell("does not show its parts", "export each part as a column, such as BillingCity")


def _comparable(column: Column) -> Iterator[str]:
    """A report can show an Id in both of its lengths."""
    return (id_in(text) or text for text in column.cells)


def _is_added_by_a_tool(column: Column) -> bool:
    header = column.header.lower()
    if header in ("", "#", "unnamed: 0"):  # row numbers
        return all(map(str.isdigit, column.texts))
    if header == "status":
        return bool(column.texts) and all(map(_RESULT_TEXT.fullmatch, column.texts))
    return header in _RESULT_COLUMNS or header.startswith("attributes.")


def _api_name(header: str) -> str | None:
    """The header itself, or the name that Setup gives a custom field with this label."""
    if _API_NAME.fullmatch(header):
        return f"{header[:-1]}c" if header.endswith("__C") else header
    plain = unicodedata.normalize("NFKD", header).encode("ascii", "ignore").decode()
    name = "_".join(re.findall(r"[A-Za-z0-9]+", plain))[:80]
    return f"{'X' if name[0].isdigit() else ''}{name}__c" if name else None
