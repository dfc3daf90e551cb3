"""A column of a large sheet. Its cells stay in DuckDB, and Python sees only the texts that it has to."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any

from sfsim.data.load.plain import NONE, TEXT, Plain
from sfsim.data.load.sheet import Column
from sfsim.data.load.staged import CELL, Staged, cast, literal, staged, translated
from sfsim.schema.fields import TEXT_TYPES, Field

FEW_TEXTS = 1_000  # that are kept in a list
_CASES_MAX = 20  # of a CASE expression, which tries them one by one. More are joined in.


class _Texts(Sequence[str]):
    """In the file's order, each text that is not plain, and the first of each kind that is.

    Many questions are settled by the first text, so the others are not looked for until they are needed.
    """

    def __init__(self, cells: Staged, plain: Plain, first: Callable[[], list[str]]) -> None:
        self._cells = cells
        self._plain = plain
        self._first = first

    @cached_property
    def found(self) -> Staged | dict[str, bool]:
        """If they are few, each with whether it is plain."""
        table = self._cells.table
        test, kind = (sql.replace(TEXT, "text") for sql in (self._plain.test, self._plain.kind))
        cells = f"SELECT {self._cells.sql} AS text, rowid AS place FROM {table.name}"
        select = (
            "SELECT coalesce(odd, arg_min(text, place)) AS text, odd IS NULL AS is_plain FROM ("
            " SELECT *, CASE WHEN NOT is_plain THEN text END AS odd,"
            f" CASE WHEN is_plain THEN hash({kind}) END AS kind"
            f" FROM (SELECT *, coalesce({test}, false) AS is_plain FROM ({cells}) WHERE text IS NOT NULL)"
            ") GROUP BY odd, kind ORDER BY min(place)"
        )
        few = min(FEW_TEXTS, table.rows_at_once)
        found = table.fetch(f"{select} LIMIT {few + 1}")
        return dict(found) if len(found) <= few else table.another(select).column("text", CELL)

    def __bool__(self) -> bool:
        return bool(self._first())

    def __len__(self) -> int:
        return len(self.found)

    def __iter__(self) -> Iterator[str]:
        if "found" in self.__dict__:
            yield from self.found
        elif first := self._first():
            yield from first
            yield from islice(self.found, 1, None)

    def __getitem__(self, at: Any) -> Any:
        return (list(self.found) if isinstance(self.found, dict) else self.found)[at]


def _first_text(cells: Staged) -> list[str]:
    """In a list, which is empty if the column is."""
    sql = f"SELECT {cells.sql} FROM {cells.table.name} WHERE ({cells.sql}) IS NOT NULL LIMIT 1"
    return [text for (text,) in cells.table.fetch(sql)]


class StagedColumn(Column):
    cells: Staged
    texts: _Texts

    def __init__(self, header: str, cells: Staged, is_text: bool = False) -> None:
        super().__init__(header, cells, is_text)
        self._take(cells)

    def _take(self, cells: Staged) -> None:
        self._first = cache(partial(_first_text, cells))
        self.cells, self.texts = cells, _Texts(cells, NONE, self._first)
        self._samples = {NONE: self.texts}
        self._plain, self._field = NONE, CELL

    def sample(self, plain: Plain, field: Field | None = None) -> Column:
        view = copy(self)
        view.texts = self._samples.setdefault(plain, _Texts(self.cells, plain, self._first))
        view._plain, view._field = plain, field or CELL
        return view

    def replace(self, replacements: dict[str, str]) -> None:
        if replacements:
            self._take(self.cells.with_sql(self._cases(replacements, self.cells.sql)))

    def mapped(self, convert: Callable[[str], str], is_text: bool) -> Column:
        cells = self.spread(self.converted(lambda text: convert(text) or None))
        assert isinstance(cells, Staged)
        return StagedColumn(self.header, cells, is_text)

    def converted(self, convert: Callable[[str], Any]) -> Sequence[Any]:
        if isinstance(self.texts.found, dict):
            return super().converted(convert)
        return staged(self.cells.table, self._field, map(convert, self.texts))

    def spread(self, values: Sequence[Any], null: Any = None) -> Sequence[Any]:
        cells, field, found = self.cells, self._field, self.texts.found
        if values is self.texts:
            return cells.with_sql(cells.sql, field)
        is_as_written = self._plain is NONE and field.type in TEXT_TYPES
        has_usual = is_as_written or self._plain is not NONE
        usual = cast(self._plain.value.replace(TEXT, f"({cells.sql})") if has_usual else "NULL", field)
        if isinstance(found, dict):
            odd = {
                text: value
                for (text, is_plain), value in zip(found.items(), values, strict=True)
                if not (is_plain or (is_as_written and value == text))
            }
            if len(odd) <= _CASES_MAX:
                return self._with_null(cells.with_sql(self._cases(odd, usual), field), null)
            found, values = staged(cells.table, CELL, odd), list(odd.values())
        if not isinstance(values, Staged):
            values = staged(cells.table, field, values)
        return self._with_null(translated(cells, found, values, usual), null)

    def _cases(self, values: dict[str, Any], otherwise: str) -> str:
        cases = (f"WHEN {literal(text, CELL)} THEN {literal(values[text], self._field)}" for text in values)
        return f"CASE {self.cells.sql} {' '.join(cases)} ELSE {otherwise} END" if values else otherwise

    def _with_null(self, values: Staged, null: Any) -> Staged:
        return (
            values
            if null is None
            else values.with_sql(f"coalesce({values.sql}, {literal(null, self._field)})")
        )
