"""The mocks that answer a test's callouts from static resources."""

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import null_pointer
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.web.messages import HttpRequest, HttpResponse, set_header, setter
from sfsim.database.configuration.components import component_row


class ResourceMock(HttpResponse):
    """Holds the status and the headers to answer with."""

    resource: str | None = None

    def resource_for(self, request: HttpRequest) -> str | None:
        return self.resource


class MultiResourceMock(ResourceMock):
    def __init__(self) -> None:
        super().__init__()
        self.resources: dict[str | None, str] = {}

    def resource_for(self, request: HttpRequest) -> str | None:
        return self.resources.get(request.endpoint)


@apex("HttpResponse HttpCalloutMock.respond(HttpRequest)", overridable=True)
def respond(rt: Runtime, mock: ResourceMock, request: HttpRequest) -> HttpResponse:
    name = mock.resource_for(request)
    row = component_row(rt.db.store, "StaticResource", "Name", name or "", running_package())
    if row is None:  # reported
        null_pointer()
    response = HttpResponse()
    response.status, response.status_code = mock.status, mock.status_code
    response.headers, response.body = dict(mock.headers), row.get("Body") or b""
    return response


for _name, _python in (
    ("StaticResourceCalloutMock", ResourceMock),
    ("MultiStaticResourceCalloutMock", MultiResourceMock),
):
    declare(f"System.{_name}", python=_python, implements=["HttpCalloutMock"])
    apex(f"new {_name}()")(_python)
    apex(f"void {_name}.setHeader(String, String)")(set_header)
    apex(f"void {_name}.setStatus(String)")(setter("status"))
    apex(f"void {_name}.setStatusCode(Integer)")(setter("status_code"))
apex("void StaticResourceCalloutMock.setStaticResource(String)")(setter("resource"))


@apex("void MultiStaticResourceCalloutMock.setStaticResource(String, String)")
def set_resource_for(mock: MultiResourceMock, endpoint: str, name: str) -> None:
    mock.resources[endpoint] = name
