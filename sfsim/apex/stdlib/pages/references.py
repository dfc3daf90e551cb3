"""PageReference, its cookies, and the current page."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from sfsim.apex.current_test import running_test
from sfsim.apex.finders import computed, finds
from sfsim.apex.program import Program
from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexMap
from sfsim.apex.stdlib.collections.caseless import CaselessMap
from sfsim.apex.stdlib.holders import ValueObject, declare_value_class
from sfsim.apex.stdlib.versions import is_before
from sfsim.apex.types import STRING, Type, Variable, map_of
from sfsim.errors import InvalidParameterValueException, Unsupported
from sfsim.records.record import Record

_TEXTS = map_of(STRING, STRING)
_REDIRECT_CODES = (301, 302, 303, 307)
_CONTENT_IS_A_CALLOUT_FROM = 34  # an API version


@dataclass(frozen=True)
class Cookie(ValueObject):
    name: str
    value: str | None
    path: str | None
    max_age: int | None
    secure: bool | None
    same_site: str | None = None
    http_only: bool | None = False
    domain: str | None = None


@dataclass(eq=False)
class PageReference:
    path: str
    anchor: str | None = None
    redirect: bool = False
    redirect_code: int | None = None
    parameters: ApexMap = field(default_factory=lambda: CaselessMap(_TEXTS))
    headers: ApexMap = field(default_factory=lambda: ApexMap(_TEXTS))
    cookies: ApexMap = field(default_factory=lambda: ApexMap(map_of(STRING, _COOKIE)))

    @property
    def url(self) -> str:
        given = [(str(name), value) for name, value in self.parameters.items() if value is not None]
        query = urlencode(sorted(given, key=lambda pair: pair[0].lower()))
        return self.path + (query and f"?{query}") + (f"#{self.anchor}" if self.anchor else "")

    def __str__(self) -> str:
        return f"System.PageReference[{self.url}]"


@dataclass
class _Request:
    page: PageReference = field(default_factory=lambda: PageReference(""))


declare("System.Page")
_COOKIE: Type = declare_value_class(
    "System.Cookie",
    Cookie,
    """String name, String value, String path, Integer maxAge, Boolean secure, String sameSite,
    Boolean httpOnly, String domain""",
)
_REFERENCE = declare_value_class(
    "System.PageReference",
    PageReference,
    """String anchor, Boolean redirect, Integer redirectCode, Map<String,String> parameters,
    Map<String,String> headers, Map<String,Cookie> cookies""",
)
apex("String PageReference.getUrl()")(lambda page: page.url)
for _more in ("", ", String?", ", String?, Boolean?"):
    apex(f"new Cookie(String, String?, String?, Integer?, Boolean?{_more})")(lambda *parts: Cookie(*parts))


@apex("new PageReference(String?)")
def new_reference(url: str | None) -> PageReference:
    if url is None:  # reported: the tests that Salesforce generates for a site assert this text
        raise ApexError("System.NullPointerException", "Argument 1 cannot be null")
    address, _, anchor = url.partition("#")
    path, _, query = address.partition("?")
    page = PageReference(path, anchor or None)
    page.parameters.update(parse_qsl(query, keep_blank_values=True, separator="&"))
    return page


@apex("new PageReference(SObject)")
def detail_page(record: Record) -> PageReference:
    return PageReference(f"/{dict.get(record, 'Id') or ''}")


@finds("Page", static=True)
def page_named(program: Program, of: Type, name: str) -> Variable:
    return computed(of, name, _REFERENCE, lambda: PageReference(f"/apex/{name.lower()}"), static=True)


@apex("PageReference PageReference.setRedirect(Boolean)")
def set_redirect(page: PageReference, redirect: bool) -> PageReference:
    page.redirect = redirect
    return page


@apex("PageReference PageReference.setRedirectCode(Integer)")
def set_redirect_code(page: PageReference, code: int) -> PageReference:
    if code not in _REDIRECT_CODES:
        raise InvalidParameterValueException(f"Invalid redirect code: {code}")  # The message is assumed.
    page.redirect_code = code
    return page


@apex("PageReference PageReference.setAnchor(String?)")
def set_anchor(page: PageReference, anchor: str | None) -> PageReference:
    page.anchor = anchor
    return page


@apex("void PageReference.setCookies(List<Cookie>)")
def set_cookies(page: PageReference, cookies: list[Cookie | None]) -> None:
    page.cookies.update({cookie.name: cookie for cookie in cookies if cookie})


@apex("Blob PageReference.getContent()", "Blob PageReference.getContentAsPDF()")
def get_content(rt: Runtime, page: PageReference) -> bytes:
    if rt.in_test and not is_before(_CONTENT_IS_A_CALLOUT_FROM):  # reported
        message = "Methods defined as TestMethod do not support getContent call"
        raise ApexError("System.VisualforceException", message)
    raise Unsupported(f"the content of {page.path} needs Visualforce, which sfsim does not render")


@apex("static PageReference ApexPages.currentPage()", "static PageReference System.currentPageReference()")
def current_page(rt: Runtime) -> PageReference | None:
    """There is a current page only in a test."""
    return rt.state(_Request).page if rt.in_test else None


@apex("static void Test.setCurrentPage(PageReference)")
@apex("static void Test.setCurrentPageReference(PageReference)")
def set_current_page(rt: Runtime, page: PageReference) -> None:
    running_test(rt, "Test.setCurrentPage")
    rt.state(_Request).page = page
