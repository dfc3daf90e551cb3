"""The plain spelling of each type of value: the one that DuckDB can convert without Python.

The rules for cells are only in `cells.py` and `new_fields.py`. In a large sheet, they see every text that is
not plain, but only the first plain text of each kind. So two plain texts may have the same kind only if no
rule treats them differently. A rule that tells them apart needs a new part in `Plain.kind`.
"""

from dataclasses import dataclass

from sfsim.schema.fields import DECIMAL_TYPES, ID_TYPES, TEXT_TYPES, Field, FieldType

TEXT = "$text"  # stands for the cell


@dataclass(frozen=True)
class Plain:
    """Each part is SQL about a cell."""

    test: str  # whether it is plain
    kind: str  # one or more values
    value: str = TEXT  # as text that DuckDB can cast to the field's type


def _matches(pattern: str) -> str:
    return f"regexp_full_match({TEXT}, '{pattern}')"


def _id_suffix() -> str:
    def letter(first: int) -> str:
        bits = (f"(ascii({TEXT}[{first + bit}]) BETWEEN 65 AND 90)::INT * {2**bit}" for bit in range(5))
        return f"'ABCDEFGHIJKLMNOPQRSTUVWXYZ012345'[1 + {' + '.join(bits)}]"

    return " || ".join(map(letter, (1, 6, 11)))


NONE = Plain("false", "0")
BY_PREFIX = Plain("true", f"left({TEXT}, 3)")
BY_LENGTH = Plain("true", f"length({TEXT})")

_SHAPED_LIKE_AN_ID = f"{_matches('[A-Za-z0-9]{15}(?:[A-Z0-5]{3})?')} AND {TEXT} NOT LIKE '000%'"
ID = Plain(
    f"CASE WHEN {_SHAPED_LIKE_AN_ID} THEN strlen({TEXT}) = 15 OR {TEXT}[16:] = {_id_suffix()} END",
    f"left({TEXT}, 3), strlen({TEXT}), contains({TEXT}[4:], '00'), {_matches('[0-9]+')}",
    f"CASE WHEN strlen({TEXT}) = 15 THEN {TEXT} || {_id_suffix()} ELSE {TEXT} END",
)

# 1.250 and 1,250 are left out, as they have two readings.
_ONE_READING = r"(?:0|[1-9]\d{0,16})(?:[.,](?:\d{1,2}|\d{4,18}))?|(?:0|[1-9]\d{3,16})[.,]\d{3}"
_DIGITS = (
    f"strlen({TEXT}), instr({TEXT}, '.'), instr({TEXT}, ','), {TEXT} ^@ '-', {TEXT} ^@ '0', {TEXT} ^@ '-0'"
)
DECIMAL = Plain(_matches(f"-?(?:{_ONE_READING})"), _DIGITS, f"replace({TEXT}, ',', '.')")
_WHOLE = Plain(_matches(r"-?(?:0|[1-9]\d{0,16})(?:\.0)?"), _DIGITS, f"split_part({TEXT}, '.', 1)")

_DAY = r"(?:1[7-9]|[23]\d)\d\d-\d\d-\d\d"
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?"
_IS_A_DAY = f"TRY_CAST(left({TEXT}, 10) AS DATE) IS NOT NULL"
_DATE_KIND = f"strlen({TEXT}), suffix({TEXT}, ' 00:00:00')"
DATE = Plain(
    _matches(rf"{_DAY}(?:[T ]{_TIME}(?:Z|\+0000)?)?") + f" AND {_IS_A_DAY}", _DATE_KIND, f"left({TEXT}, 10)"
)
_WITH_OFFSET, _IN_UTC = (
    Plain(
        _matches(f"{_DAY}[T ]{_TIME}{offset}") + f" AND {_IS_A_DAY}", _DATE_KIND, f"left({TEXT}, 19) || 'Z'"
    )
    for offset in (r"(?:Z|\+0000)", r"(?:Z|\+0000)?")
)
_EMAIL = _matches(r"[\w+.-]+@(?:[\w-]+\.)+[\w-]+")  # DuckDB's \w takes only ASCII.


def plain_form(field: Field, *, is_utc: bool) -> Plain:
    """`is_utc` says that a time without an offset is in UTC."""
    if field.type in ID_TYPES:
        return ID
    if field.type in DECIMAL_TYPES:
        return DECIMAL
    if field.type is FieldType.DATETIME:
        return _IN_UTC if is_utc else _WITH_OFFSET
    is_checked = field.type in (FieldType.PICKLIST, FieldType.MULTI_PICKLIST)
    if field.type not in TEXT_TYPES or is_checked or field.name.endswith("PostalCode"):
        return {FieldType.INTEGER: _WHOLE, FieldType.DATE: DATE}.get(field.type, NONE)
    excess = f"greatest(length({TEXT}), {field.length})"
    if field.type is FieldType.EMAIL:
        return Plain(_EMAIL, excess, f"lower({TEXT})")
    return Plain(f"NOT contains({TEXT}, 'E+')", excess)
