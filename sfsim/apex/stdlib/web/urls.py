"""Url, which takes a text apart as java.net.URL does."""

import re
from dataclasses import dataclass
from operator import attrgetter
from urllib.parse import urljoin

from sfsim.apex.registry import apex, declare
from sfsim.errors import StringException
from sfsim.schema.ids import USER_DOMAIN

_DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21, "file": -1, "jar": -1, "mailto": -1}
_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.DOTALL)
_AUTHORITY = re.compile(r"(?:([^@]*)@)?(\[[^\]]*\]|[^:]*)(?::([0-9]{0,9}))?")


@dataclass(frozen=True)
class Url:
    protocol: str
    authority: str | None
    user_info: str | None
    host: str
    port: int
    path: str
    query: str | None
    ref: str | None

    def __str__(self) -> str:
        return f"Url:[delegate={external_form(self)}]"


declare("System.Url", python=Url)
for _name in ("Protocol", "Authority", "Host", "Path", "Query", "Ref"):
    apex(f"String Url.get{_name}()")(attrgetter(_name.lower()))
apex("String Url.getUserInfo()")(attrgetter("user_info"))
apex("Integer Url.getPort()")(attrgetter("port"))


@apex("new Url(String)", cpu_us=5)  # assumed
def parse(text: str) -> Url:
    parts = _URL.fullmatch(text.strip())
    if not parts:
        raise StringException(f"no protocol: {text}")
    protocol, authority, path, query, ref = parts.groups()
    if protocol.lower() not in _DEFAULT_PORTS:
        raise StringException(f"unknown protocol: {protocol.lower()}")
    place = _AUTHORITY.fullmatch(authority or "")
    if not place:
        raise StringException(f"Invalid authority: {authority}")
    return Url(protocol.lower(), authority, place[1], place[2], int(place[3] or -1), path, query, ref)


@apex("new Url(Url, String)")
def resolve(context: Url, text: str) -> Url:
    try:
        return parse(urljoin(external_form(context), text))
    except ValueError:
        raise StringException(f"Invalid authority: {text}") from None


@apex("new Url(String, String, Integer, String)")
def from_parts(protocol: str, host: str, port: int, file: str) -> Url:
    authority = host if port == -1 else f"{host}:{port}"
    return parse(f"{protocol}://{authority}{'/' if file[:1] not in '/?#' else ''}{file}")


apex("new Url(String, String, String)")(lambda protocol, host, file: from_parts(protocol, host, -1, file))


@apex("static Url Url.getOrgDomainUrl()", "static Url Url.getSalesforceBaseUrl()")
def org_domain_url() -> Url:
    return parse(f"https://{USER_DOMAIN}")


@apex("static Url Url.getCurrentRequestUrl()")
def current_request_url() -> Url:
    """Assumed: a job serves no request, so it gets a path under the org's address."""
    return parse(f"https://{USER_DOMAIN}/apex")


declare("System.DomainCreator")
apex("static String DomainCreator.getOrgMyDomainHostname()")(lambda: USER_DOMAIN)
for _name, _host in {"Lightning": "lightning", "Content": "file", "Setup": "setup"}.items():
    apex(f"static String DomainCreator.get{_name}Hostname()")(lambda host=_host: f"{host}.{USER_DOMAIN}")


@apex("static String DomainCreator.getVisualforceHostname(String?)")
def visualforce_hostname(package: str | None) -> str:
    return f"{(package or 'c').lower()}.vf.{USER_DOMAIN}"


@apex("Integer Url.getDefaultPort()")
def default_port(url: Url) -> int:
    return _DEFAULT_PORTS[url.protocol]


@apex("String Url.getFile()")
def get_file(url: Url) -> str:
    return url.path if url.query is None else f"{url.path}?{url.query}"


@apex("String Url.toExternalForm()")
def external_form(url: Url) -> str:
    authority = f"//{url.authority}" if url.authority else ""
    return f"{url.protocol}:{authority}{get_file(url)}" + ("" if url.ref is None else f"#{url.ref}")


@apex("Boolean Url.sameFile(Url)")
def same_file(url: Url, other: Url) -> bool:
    def resource(of: Url) -> tuple[object, ...]:
        return of.protocol, of.host.lower(), default_port(of) if of.port < 0 else of.port, get_file(of)

    return resource(url) == resource(other)
