"""Adding the fields that files have and the org lacks, each with the type that its values show."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from sfsim.data.load import plain
from sfsim.data.load.cells import NO_ID, prefixes_in
from sfsim.data.load.dates import has_time, is_date
from sfsim.data.load.headers import SheetLayout
from sfsim.data.load.names import bare, is_custom
from sfsim.data.load.numbers import readings
from sfsim.data.load.sheet import Column
from sfsim.release.objects import DIGITS_MAX, apply_objects
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.ids import to_id
from sfsim.store.store import Store

_FLAG_NAME = re.compile(r"^(?:(?:Is|Has|Can|May|DoNot|Permissions)[A-Z_]|IS_|HAS_)|Enabled$")
_CODE_NAME = re.compile(
    r"zip|postal|postcode|phone|mobile|fax|(?:code|key|sku|iban)$|(?:\b|_)id$", re.IGNORECASE
)
_NOT_A_QUANTITY = re.compile(r"\+|0\d|\d{16}|\d+E\d+$|.*\d \d")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.(\d+))?", re.ASCII)
_TEXT_MAX = Field("Text", FieldType.TEXT).length
_LONG_TEXT_MAX = 131_072
_SCALE_MAX = 6  # a field keeps more decimals than its scale


def add_fields(store: Store, layouts: list[SheetLayout]) -> None:
    """All files of an object decide a field's type together."""
    columns: dict[tuple[str, str], list[Column]] = {}
    for layout in layouts:
        for name, column in layout.new_fields.items():
            columns.setdefault((layout.object, name.lower()), []).append(column)
    for layout in layouts:
        sobject = store.schema[layout.object]
        is_data_export = (
            "IsDeleted" in layout.fields and next(iter(layout.fields["IsDeleted"].texts), "") == "0"
        )
        added = [
            _inferred(store.schema, name, columns[layout.object, name.lower()], is_data_export)
            for name in layout.new_fields
            if not sobject.field(name)
        ]
        if added:
            sobject = sobject.with_fields(replace(field, inferred=True) for field in added)
            apply_objects(store, [sobject])
            layout.sheet.note(f"added to {sobject.name}: {', '.join(map(_described, added))}.")
        spellings = {name.lower(): name for name in sobject.by_name}
        layout.fields |= {spellings[name.lower()]: column for name, column in layout.new_fields.items()}


def link_waiting_fields(store: Store, notes: list[str]) -> None:
    """A column of Ids that came before its parent's object becomes a lookup once that is known."""
    for sobject in store.schema.own:
        for field in sobject.fields:
            if field.type is FieldType.ID and field.inferred:
                rows = store.table(sobject.name).scan()
                if parents := _parents(
                    store.schema, (row[field.name][:3] for row in rows if field.name in row)
                ):
                    lookup = replace(field, type=FieldType.LOOKUP, reference_to=parents)
                    apply_objects(store, [store.schema[sobject.name].with_fields([lookup])])
                    notes.append(f"{sobject.name}.{field.name} now looks up {' or '.join(parents)}.")


def _described(field: Field) -> str:
    kind = f"lookup to {' or '.join(field.reference_to)}" if field.reference_to else field.type
    return f"{field.name} ({kind})"


def _inferred(schema: Schema, name: str, columns: list[Column], is_data_export: bool) -> Field:
    def texts(form: plain.Plain) -> Iterator[str]:
        return chain.from_iterable(column.sample(form).texts for column in columns)

    label = "" if columns[0].header.lower() == name.lower() else columns[0].header
    field = Field(name, FieldType.TEXT, label)
    if not any(column.texts for column in columns):
        return field
    if not any(column.is_text for column in columns):
        # Data Export writes a custom number as 1.0 and true as 1, but also a standard count as 1.
        may_be_flag = (is_data_export and is_custom(name)) or bool(_FLAG_NAME.search(bare(name)))
        digits_are_flags = may_be_flag and not any("" in c.cells for c in columns)
        if all(
            text.lower() in ("true", "false") or (digits_are_flags and text in ("0", "1"))
            for text in texts(plain.NONE)
        ):
            return Field(name, FieldType.CHECKBOX, label)
        if not _CODE_NAME.search(bare(name)) and (scale := _scale(texts(plain.DECIMAL))) is not None:
            is_percent = any(text.endswith("%") for text in texts(plain.DECIMAL))
            kind = FieldType.PERCENT if is_percent else FieldType.NUMBER
            return Field(name, kind, label, scale=scale)
    if all(map(_is_id, texts(plain.ID))):
        parents = _parents(schema, {prefix for column in columns for prefix in prefixes_in(column)})
        return Field(name, FieldType.LOOKUP if parents else FieldType.ID, label, reference_to=parents)
    if all(map(is_date, texts(plain.DATE))):
        has_times = any(has_time(text) and not text.endswith(" 00:00:00") for text in texts(plain.DATE))
        return Field(name, FieldType.DATETIME if has_times else FieldType.DATE, label)
    longest = max(map(len, texts(plain.BY_LENGTH)))
    return (
        Field(name, FieldType.LONG_TEXT, label, max(longest, _LONG_TEXT_MAX))
        if longest > _TEXT_MAX
        else field
    )


def _is_id(text: str) -> bool:
    # Any 15 letters and digits have an Id's shape, but a real one also has a run of zeros.
    return bool(to_id(text)) and (text.startswith(NO_ID) or ("00" in text[3:] and not text.isdigit()))


def _parents(schema: Schema, prefixes: Iterable[str]) -> tuple[str, ...]:
    """The objects with these key prefixes. Empty if any prefix is unknown."""
    names = set()
    for prefix in prefixes:
        if (owner := schema.of_id(prefix)) is None:
            return ()
        names.add(owner.name)
    return tuple(sorted(names))


def _scale(texts: Iterable[str]) -> int | None:
    """The most decimal places, or None unless all are numbers. Leading zeros mean that it is a code."""
    scale = 0
    for text in texts:
        if digits := _PLAIN_NUMBER.fullmatch(text):
            decimals = len(digits[1] or "")
        elif not _NOT_A_QUANTITY.match(text) and text[0] != "(" and (found := readings(text)):
            if re.search("[A-Z]{3}", text) or any(
                number.adjusted() >= DIGITS_MAX for number in found.values()
            ):
                return None
            decimals = min(max(-int(number.as_tuple().exponent), 0) for number in found.values())
        else:
            return None
        scale = max(scale, decimals)
    return min(scale, _SCALE_MAX)
