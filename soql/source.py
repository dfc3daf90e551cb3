"""A query's text, and the errors that point into it."""

from dataclasses import dataclass

from sfsim.errors import QueryException, Unsupported

MALFORMED_QUERY = "MALFORMED_QUERY"
INVALID_FIELD = "INVALID_FIELD"
INVALID_TYPE = "INVALID_TYPE"
INVALID_OPERATOR = "INVALID_QUERY_FILTER_OPERATOR"
OUT_OF_RANGE = "NUMBER_OUTSIDE_VALID_RANGE"
_EXCERPT_REACH = 40


@dataclass(frozen=True, slots=True)
class QueryText:
    text: str

    def position(self, at: int) -> tuple[int, int]:
        """The row and column of an offset, both from 1."""
        return self.text.count("\n", 0, at) + 1, at - self.text.rfind("\n", 0, at)

    def reject(
        self, at: int, message: str, code: str = MALFORMED_QUERY, fix: str | None = None
    ) -> "SoqlError":
        return SoqlError(message, code=code, fix=fix, source=self, at=at)

    def unsupported(self, at: int, feature: str, fix: str | None = None) -> Unsupported:
        row, column = self.position(at)
        cause = f"{feature} is valid SOQL that sfsim does not run"
        return Unsupported(cause, file="query", line=row, column=column, fix=fix)


class SoqlError(QueryException):
    """Salesforce would refuse this query."""

    def __init__(self, message: str, *, code: str, fix: str | None, source: QueryText, at: int) -> None:
        super().__init__(message, code=code, fix=fix)
        self.query = source.text
        self.inaccessible: dict[str, list[str]] = {}  # in user mode: by object, the fields that were denied
        self.row, self.column = source.position(at)

    def api_message(self) -> str:
        """The message as the REST API words it: an excerpt, a caret, the position and the text."""
        line = self.query.split("\n")[self.row - 1]
        start = max(self.column - 1 - _EXCERPT_REACH, 0)
        excerpt = "".join(c if c.isprintable() else " " for c in line[start : self.column + _EXCERPT_REACH])
        caret = " " * (self.column - 1 - start) + "^"
        return f"\n{excerpt}\n{caret}\nERROR at Row:{self.row}:Column:{self.column}\n{self}"
