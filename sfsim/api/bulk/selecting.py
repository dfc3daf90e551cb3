"""The SOQL that a Bulk query may have."""

import re
from collections.abc import Iterator

from sfsim.api.errors import ApiError
from sfsim.api.routing import Call
from sfsim.database import api_calls
from sfsim.database.query import QueryResult
from sfsim.schema.fields import COMPOUND_TYPES, Field, FieldType
from sfsim.soql.plan import Parent, ResultKind, Shape

QUERIES = ("query", "queryAll")
_UNBOUNDED = re.compile(r"\bFIELDS\s*\(\s*(ALL|CUSTOM)\s*\)", re.IGNORECASE)


def select(call: Call, operation: str, soql: str, *, as_csv: bool) -> QueryResult:
    statement = api_calls.statement(call.db, call.user_id, soql)
    plan = statement.plan
    refusals = list(_refusals(plan.shape, as_csv))
    if plan.kind is not ResultKind.RECORDS:
        refusals.append("Aggregate Relationships not supported in Bulk Query")
    if plan.offset:
        refusals.append("OFFSET is not supported in Bulk Query")
    if statement.selects_all_fields and _UNBOUNDED.search(soql):
        refusals.append(
            "The SOQL FIELDS function is not supported with an unbounded set of fields in this API."
        )
    if refusals:
        raise ApiError("API_ERROR", refusals[-1])
    return api_calls.query(
        call.db, call.user_id, f"{soql}\nALL ROWS" if operation == "queryAll" else soql, {}
    )


def _refusals(shape: Shape, as_csv: bool) -> Iterator[str]:
    """Errors for selected items that the results cannot hold. All texts are reported, except TYPEOF's."""
    for item in shape.items.values():
        if isinstance(item, Parent):
            if item.by_type and as_csv:
                yield "TYPEOF is not supported in Bulk Query"
            yield from _refusals(item.shape, as_csv)
        elif not isinstance(item, Field):
            if as_csv:
                yield "Aggregate Relationships not supported in Bulk V2 Query with CSV content type"
        elif item.type in COMPOUND_TYPES:
            yield "Selecting compound data not supported in Bulk Query"
        elif item.type is FieldType.BASE64:
            yield "Blob field not supported in Bulk Query"
