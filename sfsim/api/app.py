"""The WSGI application: it finds a request's route, checks its token, and gives it a turn at the org."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import unquote_plus
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.datastructures import EnvironHeaders
from werkzeug.exceptions import MethodNotAllowed, NotFound
from werkzeug.http import http_date
from werkzeug.routing import BaseConverter, Map, MapAdapter, Rule
from werkzeug.wsgi import get_content_length

from sfsim.api import (
    anonymous,
    clock,
    collections,
    composite,
    describes,
    login,
    queries,
    resources,
    searches,
    sobjects,
    tree,
    views,
)
from sfsim.api.bulk import batches, ingest
from sfsim.api.bulk import query as bulk_query
from sfsim.api.deploy import operations as deploy
from sfsim.api.errors import REFUSALS, ApiError, as_api_error
from sfsim.api.routing import Call, Reply, Routes
from sfsim.api.service import Service
from sfsim.errors import Unsupported

_GROUPS = (
    anonymous.routes,
    anonymous.soap_routes,
    batches.routes,
    bulk_query.routes,
    clock.routes,
    collections.routes,
    composite.routes,
    deploy.routes,
    describes.routes,
    ingest.routes,
    login.routes,
    login.soap_routes,
    login.token_routes,
    queries.routes,
    resources.open_routes,
    resources.routes,
    searches.routes,
    sobjects.routes,
    tree.routes,
    views.routes,
)
URL_MAX = 16_384
_PIECE = 256 * 1024
_CUT_SHORT = "The request's body was cut short"
_SLASHES = re.compile("//+")


class _Version(BaseConverter):
    regex = r"[1-9][0-9]\.0"


class _Route(NamedTuple):
    group: Routes
    handler: Callable[..., object]
    variables: dict[str, Any]
    version: str | None = None


@cache
def _router() -> MapAdapter:
    rules = [
        Rule(path, methods=methods.split(), endpoint=(group, handler))
        for group in _GROUPS
        for methods, path, handler in group.handlers
    ]
    return Map(rules, converters={"version": _Version}, merge_slashes=False).bind("sfsim")


@lru_cache(maxsize=256)
def _match(method: str, given: str) -> _Route:
    """Finds the route. Doubled and trailing slashes are ignored, because clients send them."""
    path = _SLASHES.sub("/", given).rstrip("/")
    try:
        (group, handler), found = _router().match(path or "/", method)
    except MethodNotAllowed as error:
        variables = {"path": path, "allowed": error.valid_methods}
        return _Route(resources.routes, resources.wrong_method, variables)
    except NotFound:
        return _Route(resources.routes, resources.missing, {"path": path})
    decoded = {name: unquote_plus(value) for name, value in found.items() if name != "version"}
    return _Route(group, handler, decoded, found.get("version"))


def _route(call: Call) -> _Route:
    if call.method == "POST" and "_HttpMethod=" in call.target:  # for clients that cannot send PATCH
        call.method = call.args.get("_HttpMethod", call.method)
    route = _match(call.method, call.target.partition("?")[0])
    call.version = route.version or call.version
    return route


def _answer(call: Call, route: _Route) -> Reply:
    answer = route.handler(call, **route.variables)
    return answer if isinstance(answer, Reply) else Reply(answer)


def _dispatch(call: Call) -> Reply:
    """`Unsupported` is not caught here: it fails the whole request, and not just one part."""
    route = _route(call)
    try:
        return _answer(call, route)
    except REFUSALS as error:
        if isinstance(error, Unsupported):
            raise
        return route.group.refusal(as_api_error(error))


class App:
    """It routes on REQUEST_URI, in which an external Id's slash is still escaped."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        reply = self._reply(environ)
        body = reply.body
        headers = [("Content-Type", reply.content_type), ("Content-Length", str(len(body)))] if body else []
        headers.append(("Date", _http_date(self._service.db.clock.now_ms // 1000)))
        start_response(
            f"{reply.status} {HTTPStatus(reply.status).phrase}", [*headers, *reply.headers.items()]
        )
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    def _reply(self, environ: WSGIEnvironment) -> Reply:
        origin = f"{environ['wsgi.url_scheme']}://{environ.get('HTTP_HOST')}"
        method, target = environ["REQUEST_METHOD"], environ["REQUEST_URI"]
        call = Call(self._service, method, target, EnvironHeaders(environ), origin, _dispatch)
        route = _route(call)
        try:
            if len(target) > URL_MAX:
                raise ApiError("URI_TOO_LONG", f"The URI is longer than {URL_MAX} bytes", 414)
            if route.group.needs_token:
                with self._service.lock:
                    call.user_id = self._service.sessions.user_of(_token(environ))
            call.body = _body(environ, route.group.body_max)  # a slow sender must not hold the lock
            with self._service.turn():
                return self._counted(call, route)
        except REFUSALS as error:
            return route.group.refusal(as_api_error(error))
        except Exception as error:
            logging.getLogger(__name__).exception("a fault in sfsim, in %s", route.handler.__name__)
            return route.group.refusal(ApiError("SFSIM_FAULT", f"A fault in sfsim: {error!r}", 500))

    def _counted(self, call: Call, route: _Route) -> Reply:
        if not (route.group.needs_token and route.group.prefix.startswith("/services")):
            return _answer(call, route)
        usage = self._service.quota.spend()
        reply = _answer(call, route)
        reply.headers = {**reply.headers, "Sforce-Limit-Info": usage}
        return reply


@lru_cache(maxsize=1)
def _http_date(seconds: int) -> str:
    """The Date header. It has the org's time, which is how a client learns that."""
    return http_date(seconds)


def _token(environ: WSGIEnvironment) -> str:
    scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(
        token.strip() if scheme.lower() in ("bearer", "oauth") else environ.get("HTTP_X_SFDC_SESSION", "")
    )


def _body(environ: WSGIEnvironment, most: int) -> bytes:
    if environ.get("HTTP_CONTENT_ENCODING", "identity") != "identity":
        raise Unsupported("sfsim reads no compressed request", fix="send it without Content-Encoding")
    length = get_content_length(environ)  # none if it comes in chunks
    body = b"".join(pieces_of_body(environ, most)) if length is None or 0 < length <= most else b""
    if (length or len(body)) > most:
        raise ApiError("EXCEEDED_MAX_SIZE_REQUEST", f"The request is larger than {most} bytes", 413)
    if len(body) < (length or 0):
        raise ApiError("INVALID_REQUEST", _CUT_SHORT)
    return body


def pieces_of_body(environ: WSGIEnvironment, most: int) -> Iterator[bytes]:
    """Yields the unread body, and stops after more than `most` bytes."""
    try:
        while most >= 0 and (piece := environ["wsgi.input"].read(_PIECE)):
            most -= len(piece)
            yield piece
    except (OSError, ValueError):
        raise ApiError("INVALID_REQUEST", _CUT_SHORT) from None
