"""HttpRequest and HttpResponse.

They are not dataclasses, so that no job can store them: Salesforce cannot either.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.hashing import hash_code
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.encoding import blob_of
from sfsim.apex.stdlib.strings.work import charge_for_text
from sfsim.errors import CalloutException
from sfsim.limits.table import CALLOUT_TIME_MAX_MS

_HEADER_KB_MAX = 100


class Message:
    def __init__(self) -> None:
        self.body = b""
        self.headers: dict[str, str] = {}


class HttpRequest(Message):
    endpoint: str | None = None
    method: str | None = None
    compressed = False
    timeout_ms = 10_000

    def __str__(self) -> str:
        return f"System.HttpRequest[Endpoint={self.endpoint or 'null'}, Method={self.method or 'null'}]"


class HttpResponse(Message):
    status: str | None = None
    status_code = 0

    def __str__(self) -> str:
        return f"System.HttpResponse[Status={self.status or 'null'}, StatusCode={self.status_code}]"


def setter(attribute: str) -> Callable[[object, Any], None]:
    return lambda holder, value: setattr(holder, attribute, value)


for _python in (HttpRequest, HttpResponse):
    declare(f"System.{_python.__name__}", python=_python)
    apex(f"new {_python.__name__}()")(_python)

for _owner, _name, _type, _attribute in (
    ("HttpRequest", "Endpoint", "String", "endpoint"),
    ("HttpRequest", "Method", "String", "method"),
    ("HttpRequest", "Compressed", "Boolean", "compressed"),
    ("HttpRequest", "BodyAsBlob", "Blob", "body"),
    ("HttpResponse", "BodyAsBlob", "Blob", "body"),
    ("HttpResponse", "Status", "String", "status"),
    ("HttpResponse", "StatusCode", "Integer", "status_code"),
):
    apex(f"{_type} {_owner}.get{_name}()")(attrgetter(_attribute))
    apex(f"void {_owner}.set{_name}({_type})")(setter(_attribute))


@apex("String HttpRequest.getBody()", "String HttpResponse.getBody()")
def get_body(rt: Runtime, message: Message) -> str:
    return charge_for_text(rt, message.body.decode(errors="replace"))


@apex("void HttpRequest.setBody(String)", "void HttpResponse.setBody(String)")
def set_body(rt: Runtime, message: Message, body: str) -> None:
    message.body = blob_of(rt, body)


@apex("String HttpRequest.getHeader(String)", "String HttpResponse.getHeader(String)")
def get_header(message: Message, name: str) -> str | None:
    return message.headers.get(name)


@apex("void HttpRequest.setHeader(String, String)", "void HttpResponse.setHeader(String, String)")
def set_header(message: Message, name: str, value: str) -> None:
    if isinstance(message, HttpRequest) and len(value) > _HEADER_KB_MAX * 1024:  # The message is assumed.
        raise CalloutException(f"A header is limited to {_HEADER_KB_MAX} KB")
    message.headers[name] = value


@apex("List<String> HttpResponse.getHeaderKeys()")
def get_header_keys(rt: Runtime, response: HttpResponse) -> list[str]:
    """In the order of Java's HashMap, which tests that run on the platform rely on."""
    buckets = 16
    while len(response.headers) > buckets * 3 // 4:
        buckets *= 2

    def bucket(name: str) -> int:
        code = hash_code(rt, name) % 2**32
        return (code ^ code >> 16) % buckets

    return sorted(response.headers, key=bucket)


@apex("void HttpRequest.setTimeout(Integer)")
def set_timeout(request: HttpRequest, timeout_ms: int) -> None:
    if not 1 <= timeout_ms <= CALLOUT_TIME_MAX_MS:
        raise CalloutException(f"Timeout must be between 1 and {CALLOUT_TIME_MAX_MS}")
    request.timeout_ms = timeout_ms


@apex("void HttpRequest.setClientCertificateName(String)")
def set_client_certificate_name(request: HttpRequest, name: str) -> None:
    """It does nothing, because no mock asks for a certificate."""
