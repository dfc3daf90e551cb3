"""In the org file, a profile's permissions and a user's preferences share one column.

DuckDB takes about 0.1 ms to write or read each column. With a column for each of these checkboxes, every
command would take a fifth of a second longer.
"""

from collections.abc import Collection

from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.store.row import Row

_COLUMN = Field("sfsim flags", FieldType.LONG_TEXT)  # the names of those that are set, separated by spaces


def columns_of(sobject: SObjectType) -> list[Field]:
    fields = [field for field in sobject.stored_fields if not field.is_flag]
    return fields if len(fields) == len(sobject.stored_fields) else [*fields, _COLUMN]


def has_flags(sobject: SObjectType) -> bool:
    return bool(_flag_names(sobject))


def packed(sobject: SObjectType, rows: Collection[Row]) -> Collection[Row]:
    if not (names := _flag_names(sobject)):
        return rows
    return [row | {_COLUMN.name: " ".join(filter(row.get, names))} for row in rows]


def unpacked(sobject: SObjectType, rows: dict[str, Row]) -> dict[str, Row]:
    """Turn the flags column of newly read rows back into checkboxes, in place."""
    if unset := dict.fromkeys(_flag_names(sobject), False):
        for row in rows.values():
            row.update(unset)
            row.update(dict.fromkeys(unset.keys() & row.pop(_COLUMN.name, "").split(), True))
    return rows


def _flag_names(sobject: SObjectType) -> list[str]:
    return [field.name for field in sobject.stored_fields if field.is_flag]
