"""search and parameterizedSearch."""

import re
from collections.abc import Mapping
from typing import Any

from sfsim.api.errors import ApiError
from sfsim.api.records import record_json, selection_of
from sfsim.api.routing import Call, Routes, json_list, json_object
from sfsim.database import api_calls
from sfsim.errors import Unsupported
from sfsim.soql.source import MALFORMED_QUERY, SoqlError

routes = Routes()
_MALFORMED_SEARCH = "MALFORMED_SEARCH"
_RESERVED = re.compile(r"\\.|([&|!{}\[\]^~:'+\\-])", re.DOTALL)
_NOT_RUN = ("dataCategories", "dataCategory", "division", "netWorkIds", "pricebookId")
_CLAUSES = {"where": "WHERE", "orderBy": "ORDER BY", "limit": "LIMIT", "offset": "OFFSET"}


@routes.on("GET", "/search")
def search(call: Call) -> dict[str, Any]:
    if not (text := call.args.get("q")):
        raise ApiError(_MALFORMED_SEARCH, "A search string has to be specified")
    return _answer(call, text)


@routes.on("GET", "/parameterizedSearch")
def search_by_arguments(call: Call) -> dict[str, Any]:
    arguments = call.args
    objects = [
        {"name": name} | {key: arguments.get(f"{name}.{key}") for key in ("fields", *_CLAUSES)}
        for name in call.all_args("sobject")
    ]
    return _answer(call, _sosl(arguments, objects))


@routes.on("POST", "/parameterizedSearch")
def search_by_body(call: Call) -> dict[str, Any]:
    body = call.json()
    objects = map(json_object, json_list(body, "sobjects")) if "sobjects" in body else ()
    return _answer(call, _sosl(body, list(objects)))


def _sosl(options: Mapping[str, Any], objects: list[dict[str, Any]]) -> str:
    for name in _NOT_RUN:
        if options.get(name):
            raise Unsupported(f"sfsim cannot search by {name}")
    if not isinstance(terms := options.get("q"), str):
        raise ApiError("MISSING_ARGUMENT", "The parameter q must be specified")
    if options.get("fields") and not objects:
        raise ApiError("INVALID_SEARCH", "At least one sobject must be specified with fields")
    escaped = _RESERVED.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], terms)
    clauses = [f"FIND {{{escaped}}} IN {options.get('in') or 'ALL'} FIELDS"]
    defaults = {"limit": options.get("defaultLimit"), "offset": options.get("offset")}
    defaults["fields"] = options.get("fields") or "Id"
    if objects:
        clauses.append("RETURNING " + ", ".join(_returning(each, defaults) for each in objects))
    if options.get("overallLimit") is not None:
        clauses.append(f"LIMIT {options['overallLimit']}")
    return " ".join(clauses)


def _returning(given: dict[str, Any], defaults: dict[str, Any]) -> str:
    options = defaults | {key: value for key, value in given.items() if value is not None}
    fields = options["fields"]
    selected = ", ".join(map(str, fields)) if isinstance(fields, list) else fields
    clauses = [f"{word} {options[key]}" for key, word in _CLAUSES.items() if options.get(key) is not None]
    return f"{options.get('name')}({selected} {' '.join(clauses)})"


def _answer(call: Call, text: str) -> dict[str, Any]:
    try:
        checked = call.db.queries.checked_search(text, api_calls.caller(call.db, call.user_id))
        if checked.mode == "SYSTEM_MODE" or checked.bind_names:
            raise checked.source.reject(0, "Bind variables and WITH SYSTEM_MODE only allowed in Apex code")
        results = api_calls.search(call.db, call.user_id, text, {})
    except SoqlError as error:
        if error.code == MALFORMED_QUERY:
            error.code = _MALFORMED_SEARCH
        raise
    found = [record_json(record, selection_of(each), call) for each in results for record in each.records]
    return {"searchRecords": found}
