"""SOAP envelopes, in and out."""

import re
from collections.abc import Callable, Mapping
from typing import NoReturn
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.sax.saxutils import escape

from sfsim.api.errors import ApiError
from sfsim.api.routing import Call, Reply, Routes
from sfsim.api.wire import DEPTH_MAX, as_text
from sfsim.errors import Unsupported

XML = "text/xml; charset=utf-8"
ELEMENTS_MAX = 100_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENVELOPE = (
    '<?xml version="1.0" encoding="UTF-8"?>'
    '<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/" {namespace} '
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">{content}</soapenv:Envelope>'
)


def _bad_xml(message: str) -> ApiError:
    return ApiError("XML_PARSER_ERROR", message)


class _Builder(TreeBuilder):
    """Drops namespaces from tags, and refuses while parsing what would be too costly to build."""

    def __init__(self) -> None:
        super().__init__()
        self._depth = self._elements = 0

    def doctype(self, *_: object) -> NoReturn:
        raise _bad_xml("DOCTYPE is not allowed")

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self._depth += 1
        self._elements += 1
        if self._depth > DEPTH_MAX or self._elements > ELEMENTS_MAX:
            raise _bad_xml(f"The XML has more than {DEPTH_MAX} levels or {ELEMENTS_MAX} elements")
        return super().start(tag.rpartition("}")[2], attrs)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag.rpartition("}")[2])


def read_xml(body: bytes) -> Element:
    """Tags come without their namespaces."""
    parser = XMLParser(target=_Builder())
    try:
        parser.feed(body.lstrip())
        root: Element = parser.close()
    except (ParseError, LookupError, ValueError) as error:  # the last two for an encoding
        raise _bad_xml(f"The body is not well-formed XML: {error}") from None
    return root


def elements(values: Mapping[str, object]) -> str:
    """A mapping is nested elements, a list is its element repeated, and None is nil."""
    return "".join(_element(tag, value) for tag, value in values.items())


def _element(tag: str, value: object) -> str:
    if value is None:
        return f'<{tag} xsi:nil="true"/>'
    if isinstance(value, list):
        return "".join(_element(tag, each) for each in value)
    if isinstance(value, Mapping):
        content = elements(value)
    elif isinstance(value, str):
        content = escape(_NOT_XML.sub("\ufffd", value))
    else:
        content = (
            str(value).lower() if isinstance(value, int | float) else as_text(value).replace("+0000", "Z")
        )
    return f"<{tag}>{content}</{tag}>"


def envelope(namespace: str, body: Mapping[str, object], header: Mapping[str, object] | None = None) -> Reply:
    content = elements(({"soapenv:Header": header} if header else {}) | {"soapenv:Body": body})
    return Reply(
        _ENVELOPE.format(namespace=f'xmlns="{namespace}"', content=content).encode(), content_type=XML
    )


def fault(error: ApiError) -> Reply:
    """A SOAP fault, with the status that REST would give. The platform gives 500."""
    detail = {"sf:UnexpectedErrorFault": {"sf:exceptionCode": error.code, "sf:exceptionMessage": str(error)}}
    body = {"faultcode": f"sf:{error.code}", "faultstring": f"{error.code}: {error}", "detail": detail}
    content = elements({"soapenv:Body": {"soapenv:Fault": body}})
    text = _ENVELOPE.format(namespace='xmlns:sf="urn:fault.partner.soap.sforce.com"', content=content)
    return Reply(text.encode(), error.status, content_type=XML)


Operation = Callable[[Call, Element, Element], Reply]  # takes the envelope's Header, and its own element


def soap_api(letters: str, operations: Mapping[str, Operation]) -> Routes:
    """The routes under /services/Soap/<letter>. All operations but login need a session."""
    routes = Routes("/services/Soap", fault, needs_token=False)
    paths = [f"/{letter}/<version:version>{tail}" for letter in letters for tail in ("", "/<path:tail>")]

    @routes.on("POST", *paths)
    def operate(call: Call, tail: str = "") -> Reply:
        root = read_xml(call.body)
        header, operation = next(root.iterfind("Header"), Element("Header")), root.find("Body/*")
        if operation is None:
            raise _bad_xml("The envelope has no Body, or an empty one")
        if operation.tag != "login":
            token = header.findtext("SessionHeader/sessionId", "").strip()
            call.user_id = call.service.sessions.user_of(token)
            call.service.quota.spend()
        if operation.tag not in operations:
            raise Unsupported(f"sfsim does not serve the SOAP call {operation.tag}")
        return operations[operation.tag](call, header, operation)

    return routes
