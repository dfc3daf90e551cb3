"""The HTTP session under the client: where it may go, how long it waits, and what it tries again."""

import re
from ipaddress import ip_address
from typing import Any
from urllib.parse import SplitResult, urlsplit

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception, retry_if_result, wait_chain, wait_fixed

from sfsim.errors import InputError

TIMEOUT_S = (15.0, 150.0)  # to connect, and to wait for an answer: the org gives a query 120 seconds
BACKOFF_S = (0.1, 0.5, 2.0, 8.0, 20.0)
_FIRST_CONTACT_WAIT_S = 1  # an address that has never answered is more likely wrong than busy
_TRANSIENT_STATUSES = (429, 502, 503, 504)
_TRANSIENT_ERRORS = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)
_TOKEN_PATH = "/services/oauth2/token"
# What the browser shows in Lightning and in Setup. The API is not served there.
_BROWSER_DOMAIN = re.compile(r"\.(lightning\.force|my\.salesforce-setup)\.com$")


def checked_address(url: str) -> SplitResult:
    """Parses the org's address, without its path. Errors do not quote it, as it can hold a session Id."""
    fix = "write it as https://acme.my.salesforce.com"
    try:
        parts = urlsplit(url.strip() if "://" in url else f"https://{url.strip()}")
        host, port = parts.hostname, parts.port
    except ValueError:
        raise InputError("the org's address cannot be read", fix=fix) from None
    if not host or not re.fullmatch(r"\w[\w.-]*", host) or parts.username is not None:
        raise InputError("the org's address has to be a host's name, with or without a port", fix=fix)
    if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(host)):
        raise InputError("the org's address has to start with https://, unless it is this machine", fix=fix)
    host = _BROWSER_DOMAIN.sub(".my.salesforce.com", host)
    return SplitResult(parts.scheme, f"{host}:{port}" if port else host, "", "", "")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_transient_error(error: BaseException) -> bool:
    return isinstance(error, _TRANSIENT_ERRORS) and not isinstance(error, requests.exceptions.SSLError)


def _is_transient_answer(response: requests.Response) -> bool:
    return response.status_code in _TRANSIENT_STATUSES


class Transport(requests.Session):
    def __init__(self, address: SplitResult) -> None:
        super().__init__()
        self._address = address
        self._has_answered = False
        self.max_redirects = 0  # a redirect could take a secret elsewhere
        self.auth = lambda request: request  # Otherwise an entry in .netrc would replace the token.

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        parts = self._aimed(urlsplit(str(request.url)))
        request.url = parts.geturl()
        options["timeout"] = options.get("timeout") or TIMEOUT_S
        if _is_loopback(parts.hostname or ""):
            options["proxies"] = {}
        only_reads = request.method == "GET" and "executeanonymous" not in parts.path.lower()
        retrying = Retrying(
            retry=retry_if_exception(_is_transient_error) | retry_if_result(_is_transient_answer),
            wait=wait_chain(*map(wait_fixed, BACKOFF_S)),
            stop=lambda tried: not only_reads or self._has_tried_enough(tried),
            # The caller gets the last answer or error, not tenacity's own.
            retry_error_callback=lambda tried: tried.outcome and tried.outcome.result(),
        )
        return retrying(self._send_once, request, **options)

    def _send_once(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        response = super().send(request, **options)
        self._has_answered = True
        return response

    def _has_tried_enough(self, tried: RetryCallState) -> bool:
        is_unreachable = not self._has_answered and tried.upcoming_sleep > _FIRST_CONTACT_WAIT_S
        return is_unreachable or tried.attempt_number > len(BACKOFF_S)

    def _aimed(self, parts: SplitResult) -> SplitResult:
        """Corrects the URL. simple-salesforce always uses https, and sends logins to salesforce.com."""
        if parts.path == _TOKEN_PATH or parts.netloc == self._address.netloc:
            return parts._replace(scheme=self._address.scheme, netloc=self._address.netloc)
        return parts
