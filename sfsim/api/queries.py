"""query, queryAll and their pages."""

import re
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from sfsim.api.errors import ApiError
from sfsim.api.records import Selection, record_json, selection_of
from sfsim.api.routing import Call, Routes
from sfsim.api.views import TOOLING_VIEWS, view_engine
from sfsim.database import api_calls
from sfsim.database.access.permissions import SYSTEM_MODE
from sfsim.database.query import Caller, QueryResult
from sfsim.errors import Unsupported
from sfsim.limits.table import CURSOR_LIFE_MS
from sfsim.records.record import Record
from sfsim.schema.ids import Sequences
from sfsim.schema.objects import ObjectKind
from sfsim.soql.parser import parse
from sfsim.soql.source import INVALID_FIELD, QueryText, SoqlError

routes = Routes()
CURSORS_MAX = 100
_CURSOR_ROWS_MAX = 2_000_000  # For all cursors together, except the latest.
_ALSO_IN_TOOLING = (
    "apexclass",
    "apexcomponent",
    "apexpage",
    "apextrigger",
    "asyncapexjob",
    "entitydefinition",
    "entityparticle",
    "fielddefinition",
    "profile",
    "staticresource",
    "user",
)
_NOT_IN_TOOLING = ("duplicaterule", "flowdefinitionview")
_PAGE_MIN, _PAGE_MAX = 200, 2_000


@dataclass(frozen=True)
class _Cursor:
    user_id: str
    opened_ms: int
    records: list[Record]
    selection: Selection
    page_size: int


@dataclass
class _Cursors:
    """The open cursors by Id, the most recently read last."""

    open: dict[str, _Cursor] = field(default_factory=dict)
    ids: Sequences = field(default_factory=Sequences)

    def keep(self, cursor_id: str | None, cursor: _Cursor) -> str:
        cursor_id = cursor_id or self.ids.new_id("01g")
        self.open.pop(cursor_id, None)
        self.open[cursor_id] = cursor
        rows = sum(len(each.records) for each in self.open.values()) - len(cursor.records)
        while len(self.open) > CURSORS_MAX or rows > _CURSOR_ROWS_MAX:
            rows -= len(self.open.pop(next(iter(self.open))).records)
        return cursor_id


@routes.on("GET", "/query")
def query(call: Call, deleted_too: bool = False) -> dict[str, Any]:
    text = _text(call)
    if api_calls.statement(call.db, call.user_id, text).sobject.name == "AsyncApexJob" and not call.shared:
        call.service.pace.poll(text)
    return _answer(
        call, api_calls.query(call.db, call.user_id, f"{text}\nALL ROWS" if deleted_too else text, {})
    )


@routes.on("GET", "/queryAll")
def query_all(call: Call) -> dict[str, Any]:
    return query(call, deleted_too=True)


@routes.on("GET", "/tooling/query")
def tooling_query(call: Call) -> dict[str, Any]:
    text = _text(call)
    name = _object_of(text)
    sobject = call.db.schema.get(name)
    wants_metadata = name.lower() == "entitydefinition" and re.search(r"(?i)\b(Metadata|FullName)\b", text)
    if name.lower() in TOOLING_VIEWS or wants_metadata:
        page = _answer(call, _from_views(call, text))
    elif name.lower() in _ALSO_IN_TOOLING:
        page = query(call)
    elif name.lower() in _NOT_IN_TOOLING or (sobject and sobject.kind is ObjectKind.DATA):
        raise ApiError("INVALID_TYPE", f"sObject type '{name}' is not supported.")
    else:
        raise Unsupported(f"sfsim's Tooling API has no {name}", fix="docs/reference/api.md lists its objects")
    if "records" not in page:
        return page
    return {"size": len(page["records"]), "queryLocator": None, "entityTypeName": name} | page


def _text(call: Call) -> str:
    if "explain" in call.args:
        raise Unsupported("sfsim has no query plans")
    if not (text := call.args.get("q")):
        raise ApiError("MALFORMED_QUERY", "A query string has to be specified")
    return text


def _object_of(text: str) -> str:
    return parse(QueryText(text)).sources[0].name


def _from_views(call: Call, text: str) -> QueryResult:
    try:
        result = view_engine(call.db).run(text, {}, Caller(call.user, SYSTEM_MODE, in_apex=False))
    except SoqlError as error:
        if error.code == INVALID_FIELD:  # sfsim's Tooling objects have only some of the real fields.
            raise Unsupported(f"sfsim has only some fields of {_object_of(text)}: {error}") from None
        raise
    if len(result.records) > 1 and {"Metadata", "FullName"} & set(result.columns):
        message = (
            "When retrieving results with Metadata or FullName fields, the query qualifications must "
            f"specify no more than one row for retrieval. Result size: {len(result.records)}"
        )
        raise ApiError("MALFORMED_QUERY", message)
    return result


def _answer(call: Call, result: QueryResult) -> dict[str, Any]:
    if call.flag("columns"):
        return _columns(result, _text(call))
    if result.count is not None:
        return {"totalSize": result.count, "done": True, "records": []}
    asked = re.search(r"batchSize\s*=\s*([0-9]{1,9})", call.headers.get("Sforce-Query-Options", ""))
    size = min(max(int(asked[1]), _PAGE_MIN), _PAGE_MAX) if asked and not result.is_aggregate else _PAGE_MAX
    cursor = _Cursor(call.user_id, call.db.clock.now_ms, result.records, selection_of(result), size)
    return _page(call, None, cursor, 0)


@routes.on("GET", "/query/<locator>", "/queryAll/<locator>", "/tooling/query/<locator>")
def query_more(call: Call, locator: str) -> dict[str, Any]:
    found = re.fullmatch(r"(\w+)-(\d{1,9})", locator)
    cursor = call.service.part(_Cursors).open.get(found[1]) if found else None
    if (
        not (found and cursor)
        or cursor.user_id != call.user_id
        or call.db.clock.now_ms > cursor.opened_ms + CURSOR_LIFE_MS
        or int(found[2]) >= len(cursor.records)
    ):
        raise ApiError("INVALID_QUERY_LOCATOR", "invalid query locator")
    return _page(call, found[1], cursor, int(found[2]))


def _page(call: Call, cursor_id: str | None, cursor: _Cursor, start: int) -> dict[str, Any]:
    """Children count toward a page's size, and stay with their parent."""
    records, room, base = [], cursor.page_size, call.base
    for record in cursor.records[start : start + room]:
        records.append(record_json(record, cursor.selection, call))
        room -= 1 + sum([len(value) for value in record.values() if type(value) is list])
        if room <= 0:
            break
    end, total = start + len(records), len(cursor.records)
    page: dict[str, Any] = {"totalSize": total, "done": end == total}
    if end < total:
        page["nextRecordsUrl"] = f"{base}/query/{call.service.part(_Cursors).keep(cursor_id, cursor)}-{end}"
    return page | {"records": records}


def _columns(result: QueryResult, text: str) -> dict[str, Any]:
    """What the sf CLI lays its table out by. It takes exprN for the Nth column that is marked `aggregate`."""
    aggregates = set(result.child_columns)
    if result.is_aggregate:
        selected = zip(result.columns, parse(QueryText(text)).selected, strict=True)
        aggregates = {name for name, item in selected if isinstance(item, exp.Expr) and item.find(exp.Func)}

    def described(selection: Selection, prefix: str) -> list[dict[str, Any]]:
        return [
            {
                "aggregate": prefix + name in aggregates,
                "columnName": name,
                "displayName": name,
                "joinColumns": described(inner, f"{prefix}{name}."),
            }
            for name, inner in selection.items()
        ]

    return {"columnMetadata": described(selection_of(result), ""), "entityName": result.sobject.name}
