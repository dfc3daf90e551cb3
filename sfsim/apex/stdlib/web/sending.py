"""Http.send. In a test the mock class answers it, and elsewhere the org's mocks do."""

import re
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from sfsim import callouts
from sfsim.apex.current_test import running_test
from sfsim.apex.registry import apex, declare, declare_interface, library_slot
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import type_of
from sfsim.apex.stdlib.web.messages import HttpRequest, HttpResponse, set_body
from sfsim.apex.stdlib.web.resource_mocks import respond
from sfsim.apex.types import JobWorkKind, Type
from sfsim.errors import CalloutException, TypeException
from sfsim.limits.table import Limit
from sfsim.schema.unknowns import Unknown, assumed

_BODY_BYTES_MAX = 6_000_000  # documented: Apex Developer Guide, "Static Apex Limits"
_RESPOND = library_slot("HttpCalloutMock", "respond", 1)
_METHODS = ("DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT", "TRACE")
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Http:
    def __str__(self) -> str:
        return "System.Http[]"


class _Mocks(dict[Type, Any]):
    """The test's mocks, by the interface that each was set for."""


declare("System.Http", python=Http)
apex("new Http()")(Http)
_HTTP_MOCK = declare_interface("System.HttpCalloutMock")


@apex("static void Test.setMock(Type, Object)")
def set_mock(rt: Runtime, interface: Type, mock: Any) -> None:
    running_test(rt, "Test.setMock")
    rt.state(_Mocks)[interface] = mock


@apex("HttpResponse Http.send(HttpRequest)", cpu_us=500, work=JobWorkKind.CALLOUT)  # assumed
def send(rt: Runtime, _: Http, request: HttpRequest) -> HttpResponse | None:
    _check_size(rt, len(request.body))
    response = _ask_mock_class(rt, request) if rt.in_test else ask_org(rt, request)
    for observer in rt.db.observers if response else ():
        assert response
        body = response.body.decode(errors="replace")
        observer.called_out(rt.txn, request.endpoint or "", response.status_code or 0, body)
    return response


def _check_size(rt: Runtime, size: int) -> None:
    """An asynchronous transaction may send and receive twice as much. The error message is assumed."""
    sync_heap, _ = Limit.HEAP_BYTES.value.figures(rt.db.settings.release)
    most = _BODY_BYTES_MAX * (1 if rt.txn.meter.maxima[Limit.HEAP_BYTES] == sync_heap else 2)
    if size > most:
        raise CalloutException(f"Exceeded max size limit of {most} with request size {size}")


def mock_for(rt: Runtime, interface: Type, kind: str) -> Any:
    """Charges a test's callout, and gives the mock that is to answer it."""
    mock = rt.state(_Mocks).get(interface)
    if mock is None:
        raise TypeException("Methods defined as TestMethod do not support Web service callouts")
    if not type_of(mock).is_a(interface):
        name = interface.info.name.removeprefix("System.")
        raise TypeException(f"Supplied mock for {kind} callouts must implement the {name} interface")
    callouts.call_out(rt.txn, lambda: callouts.HttpResponse(duration_ms=0))
    return mock


def _ask_mock_class(rt: Runtime, request: HttpRequest) -> HttpResponse | None:
    mock = mock_for(rt, _HTTP_MOCK, "HTTP")
    own_method = getattr(mock, _RESPOND, None)
    return own_method(rt, request) if own_method else respond(rt, mock, request)


def _permission_for(rt: Runtime, endpoint: str) -> Unknown | None:
    """What the real org needs before it allows a callout to this endpoint.

    None if sfsim can see that it has it.
    """
    if not (named := re.match(r"callout:(?:\w+?__)?(\w+)", endpoint, re.IGNORECASE)):
        site = "/".join(re.split("[/?#]", endpoint)[:3])
        return assumed("remote site setting", site, fix="check that the real org has an active one")
    if not rt.db.store.table("NamedCredential").where("DeveloperName", named[1], folded=True):
        return assumed("named credential", named[1], fix="retrieve it into the project")
    return None


def ask_org(rt: Runtime, request: HttpRequest) -> HttpResponse:
    timed_out = False

    def answer_of_org() -> callouts.HttpResponse:
        nonlocal timed_out
        if request.endpoint is None:
            raise CalloutException("Endpoint can not be null")
        if not request.endpoint.lower().startswith(("http://", "https://", "callout:")):
            raise CalloutException(f"no protocol: {request.endpoint}")
        if request.method not in _METHODS:
            raise CalloutException(f"Invalid HTTP method: {request.method or 'null'}")
        mocked = callouts.mocked_response(rt.db, request.endpoint)
        if needed := _permission_for(rt, request.endpoint):
            rt.txn.reach(needed)
        timed_out = mocked.duration_ms > request.timeout_ms
        return replace(mocked, duration_ms=min(mocked.duration_ms, request.timeout_ms))

    answer = callouts.call_out(
        rt.txn, answer_of_org, f"{request.endpoint}\n{request.body.decode(errors='replace')}"
    )
    if timed_out:
        raise CalloutException("Read timed out")
    _check_size(rt, len(answer.body.encode(errors="replace")))
    response = HttpResponse()
    response.status_code, response.status = answer.status, _PHRASES.get(answer.status, "")
    set_body(rt, response, answer.body)
    return response
