"""What goes wrong between sfsim and another org, as one clear error."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import requests
from simple_salesforce.exceptions import SalesforceAuthenticationFailed, SalesforceError

from sfsim.errors import InputError

_MESSAGE_MAX = 500
_TRY_AGAIN = "check the address and the network, and try again"
API_DISABLED = "API_DISABLED_FOR_ORG"
_SESSION_FIXES = {
    "INVALID_SESSION_ID": "log in again, or get a new token",
    "REQUEST_LIMIT_EXCEEDED": "wait: the org counts API requests over the last 24 hours",
    API_DISABLED: "use an org whose edition has the API, and a user with API Enabled",
    "API_CURRENTLY_DISABLED": "give the user the permission API Enabled",
}


class RemoteError(InputError):
    """The other org cannot be used: it is unreachable, or the login or session is invalid."""


class Refused(RemoteError):
    """The other org turned one request down. Others may still work."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class NoApi(RemoteError):
    """The org says that its API is off. It says the same of one resource that the user may not use."""


@contextmanager
def clear_errors() -> Iterator[None]:
    """Turns the client's exceptions into `RemoteError`s.

    Their own texts can quote secrets, so none is kept.
    """
    try:
        yield
    except SalesforceAuthenticationFailed as error:
        reason = "its answer is not a login's" if isinstance(error.code, int) else error.auth_message
        fix = "check the address, the username, and the app's key and secret"
        raise RemoteError(f"the org refused the login: {reason}", fix=fix) from None
    except SalesforceError as error:
        raise _answered(error.status, error.content) from None
    except requests.RequestException as error:
        raise _unanswered(error) from None


def _answered(status: int, content: object) -> RemoteError:
    first = content[0] if isinstance(content, list) and content else content
    details = first if isinstance(first, dict) else {}
    code = str(details.get("errorCode") or f"HTTP {status}")
    message = str(details.get("message") or "no reason given").strip()[-_MESSAGE_MAX:]
    if status == HTTPStatus.UNAUTHORIZED:
        return RemoteError(
            "the session has expired, or the token is wrong", fix=_SESSION_FIXES["INVALID_SESSION_ID"]
        )
    if code in _SESSION_FIXES:
        kind = NoApi if code == API_DISABLED else RemoteError
        return kind(f"{code}: {message}", fix=_SESSION_FIXES[code])
    if "errorCode" not in details or status == HTTPStatus.SERVICE_UNAVAILABLE:
        return RemoteError(f"the org is not answering as it should ({code}: {message})", fix=_TRY_AGAIN)
    return Refused(code, message)


def _unanswered(error: requests.RequestException) -> RemoteError:
    if isinstance(error, requests.exceptions.SSLError):
        fix = "check the address; to trust a certificate of your own, name its file in REQUESTS_CA_BUNDLE"
        return RemoteError("no trusted TLS connection could be made to the org", fix=fix)
    if isinstance(error, requests.Timeout):
        return RemoteError("the org did not answer in time", fix=_TRY_AGAIN)
    if isinstance(error, requests.TooManyRedirects | requests.JSONDecodeError):
        fix = "give the org's My Domain address, such as https://acme.my.salesforce.com"
        return RemoteError("this address does not answer as Salesforce's API does", fix=fix)
    return RemoteError("the connection to the org failed, or was dropped", fix=_TRY_AGAIN)
