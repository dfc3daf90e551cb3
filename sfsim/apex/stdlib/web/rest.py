"""RestContext, RestRequest and RestResponse, which tests fill in before they call a REST class."""

from operator import attrgetter

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexMap
from sfsim.apex.stdlib.web.messages import setter
from sfsim.apex.types import STRING, map_of

_TEXTS = map_of(STRING, STRING)
_FORBIDDEN_HEADERS = ("cookie", "set-cookie", "set-cookie2", "content-length", "authorization")
_SETTABLE = {
    "RestRequest": {
        "httpMethod": "String",
        "remoteAddress": "String",
        "requestBody": "Blob",
        "requestURI": "String",
        "resourcePath": "String",
    },
    "RestResponse": {"responseBody": "Blob", "statusCode": "Integer"},
}


class RestMessage:
    """Its attributes have the names of the Apex properties."""

    def __init__(self) -> None:
        vars(self).update(dict.fromkeys(_SETTABLE[type(self).__name__]))
        self.headers = ApexMap(_TEXTS)

    def __str__(self) -> str:
        return type(self).__name__


class RestRequest(RestMessage):
    def __init__(self) -> None:
        super().__init__()
        self.params = ApexMap(_TEXTS)


class RestResponse(RestMessage):
    pass


class _Context(dict[str, RestMessage | None]):
    pass


def _declare_message(python: type[RestMessage], in_context: str) -> None:
    owner = python.__name__
    declare(f"System.{owner}", python=python)
    apex(f"new {owner}()")(python)
    apex(f"Map<String,String> {owner}.headers")(attrgetter("headers"))
    for name, of in _SETTABLE[owner].items():
        apex(f"{of} {owner}.{name}")(attrgetter(name))
        apex(f"set {of} {owner}.{name}")(setter(name))
    apex(f"static {owner} RestContext.{in_context}")(lambda rt: rt.state(_Context).get(in_context))

    @apex(f"static set {owner} RestContext.{in_context}")
    def put_in_context(rt: Runtime, message: RestMessage | None) -> None:
        rt.state(_Context)[in_context] = message


declare("System.RestContext")
_declare_message(RestRequest, "request")
_declare_message(RestResponse, "response")
apex("Map<String,String> RestRequest.params")(attrgetter("params"))


@apex("void RestRequest.addHeader(String, String?)", "void RestResponse.addHeader(String, String?)")
def add_header(message: RestMessage, name: str, value: str | None) -> None:
    if name.lower() in _FORBIDDEN_HEADERS:
        raise ApexError("System.InvalidHeaderException", f'Header name "{name}" is not allowed.')
    message.headers.check_changeable()
    message.headers[name] = value


@apex("void RestRequest.addParameter(String, String?)")
def add_parameter(request: RestRequest, name: str, value: str | None) -> None:
    request.params.check_changeable()
    request.params[name] = value
