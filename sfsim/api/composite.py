"""Several requests in one: composite, whose parts share a transaction, and batch, whose parts do not."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from werkzeug.datastructures import Headers

from sfsim.api.errors import ApiError, bad_json
from sfsim.api.routing import REST, Call, Reply, Routes, json_flag, json_list, json_object, rest_refusal
from sfsim.api.wire import read_json, write_json
from sfsim.errors import Unsupported

routes = Routes(REST + "/composite")
_PARTS_MAX = 25
_QUERIES_MAX = 5  # sObject Collections requests count as queries too.
_QUERY = re.compile(r"/services/data/v\d\d\.0/+(query|queryAll|composite/+sobjects)\b")
_IN_COMPOSITE = re.compile(rf"{_QUERY.pattern}|/services/data/v\d\d\.0/+sobjects\b")
_IN_BATCH = re.compile(r"/services/data/v\d\d\.0/+(query|queryAll|sobjects|limits|search)\b")
_REFERENCE = re.compile(r"@\{([^{}]{1,300})\}")
_HALTED = "The transaction was rolled back since another operation in the same transaction failed."
_FILLED_MAX = 10_000_000  # characters that references may add to one part


def _parts(body: dict[str, Any], key: str, *required: str) -> list[dict[str, Any]]:
    parts = list(map(json_object, json_list(body, key)))
    if len(parts) > _PARTS_MAX:
        raise ApiError("LIMIT_EXCEEDED", f"The request can't contain more than {_PARTS_MAX} operations")
    for name in required:
        if not all(isinstance(part.get(name), str) for part in parts):
            raise bad_json(f"Each operation must have a {name}")
    return parts


def _send(call: Call, allowed: re.Pattern[str], method: str, url: str, body: object) -> Reply:
    if not allowed.match(url):
        raise Unsupported(f"sfsim does not serve {url.partition('?')[0]} as a part of another request")
    content = b"" if body is None else write_json(body)
    return call.dispatch(replace(call, method=method.upper(), target=url, headers=Headers(), body=content))


def _json_of(reply: Reply) -> Any:
    if isinstance(reply.data, bytes):
        raise Unsupported("sfsim does not serve a blob as a part of another request")
    return reply.data


@routes.on("POST", "")
def composite(call: Call) -> dict[str, Any]:
    body = call.json()
    parts = _parts(body, "compositeRequest", "method", "url", "referenceId")
    names, all_or_none = [part["referenceId"] for part in parts], json_flag(body, "allOrNone")
    if len(set(names)) < len(names):
        raise bad_json("Duplicate ReferenceId provided in the request")
    if sum(bool(_QUERY.match(part["url"])) for part in parts) > _QUERIES_MAX:
        message = f"The request can't contain more than {_QUERIES_MAX} query or collection operations"
        raise ApiError("LIMIT_EXCEEDED", message)
    replies: dict[str, Reply] = {}
    with call.transaction() as call.shared:
        start = call.shared.mark()
        for name, part in zip(names, parts, strict=True):
            replies[name] = reply = _follow(call, part, replies)
            if all_or_none and _has_failed(reply):
                call.shared.undo(start)
                replies = dict.fromkeys(names, _halted(_HALTED)) | {name: reply}
                break
    return {
        "compositeResponse": [
            {"body": _json_of(reply), "httpHeaders": reply.headers, "httpStatusCode": reply.status}
            | {"referenceId": name}
            for name, reply in replies.items()
        ]
    }


def _has_failed(reply: Reply) -> bool:
    """A collection answers 200 whatever became of its records."""
    results = reply.data if isinstance(reply.data, list) else ()
    return reply.status >= 300 or any(each and each.get("success") is False for each in results)


def _halted(message: str) -> Reply:
    return rest_refusal(ApiError("PROCESSING_HALTED", message))


def _follow(call: Call, part: dict[str, Any], earlier: dict[str, Reply]) -> Reply:
    references = _References(earlier)
    try:
        url = _REFERENCE.sub(lambda found: quote(references.text(found[1]), safe=""), _unbraced(part["url"]))
        body = references.filled(part.get("body"))
    except LookupError as error:
        return _halted(f"Invalid reference specified. No value for {error.args[0]} found")
    return _send(call, _IN_COMPOSITE, part["method"], url, body)


def _unbraced(url: str) -> str:
    """Unescapes references, which a client may have escaped along with the rest of a query."""
    return re.sub(r"(?i)(?:@|%40)%7B[\w.%]{1,300}?%7D", lambda found: unquote(found[0]), url)


class _References:
    """Fills in @{name.records[0].Id}. Raises LookupError for what the earlier replies lack."""

    def __init__(self, earlier: dict[str, Reply]) -> None:
        self._replies = {name: reply.data for name, reply in earlier.items() if reply.status < 300}
        self._room = _FILLED_MAX

    def filled(self, value: object) -> object:
        if isinstance(value, dict):
            return {name: self.filled(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self.filled, value))
        if not isinstance(value, str):
            return value
        whole = _REFERENCE.fullmatch(value)
        return self._value(whole[1]) if whole else _REFERENCE.sub(lambda found: self.text(found[1]), value)

    def text(self, path: str) -> str:
        value = self._value(path)
        return value if isinstance(value, str) else write_json(value).decode()

    def _value(self, path: str) -> object:
        value: Any = self._replies
        try:
            for key, index in re.findall(r"([^.\[\]]+)|\[([0-9]+)\]", path):
                value = value[key or int(index)]
        except (LookupError, TypeError):
            raise LookupError(path) from None
        if isinstance(value, dict | list | bytes):
            raise LookupError(path)
        written = write_json(value)
        self._room -= len(written)
        if self._room < 0:
            raise ApiError("LIMIT_EXCEEDED", f"References add more than {_FILLED_MAX} characters")
        return read_json(written)


@routes.on("POST", "/batch")
def batch(call: Call) -> dict[str, Any]:
    body = call.json()
    halts, has_errors, results = json_flag(body, "haltOnError"), False, []
    # Unsupported undoes the earlier parts, whose results the client would never get.
    with call.db.store.atomic():
        for part in _parts(body, "batchRequests", "method", "url"):
            if has_errors and halts:
                reply = rest_refusal(ApiError("BATCH_PROCESSING_HALTED", "Batch processing halted", 412))
            else:
                url = "/services/data/" + part["url"].lstrip("/").removeprefix("services/data/")
                reply = _send(call, _IN_BATCH, part["method"], url, part.get("richInput"))
            has_errors = has_errors or reply.status >= 400
            results.append({"statusCode": reply.status, "result": _json_of(reply)})
    return {"hasErrors": has_errors, "results": results}
