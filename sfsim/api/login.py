"""SOAP login, the OAuth grants and userinfo. Each accepts only the server's secret."""

from typing import Any
from urllib.parse import parse_qsl
from xml.etree.ElementTree import Element

import jwt
from werkzeug.datastructures import Authorization

from sfsim.api.errors import ApiError
from sfsim.api.routing import Call, Reply, Routes
from sfsim.api.soap import envelope, soap_api
from sfsim.errors import Unsupported
from sfsim.store.table import Row

_NAMESPACE = "urn:partner.soap.sforce.com"
_NO_SOAP_LOGIN_FROM = 65  # the API version
_JWT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_FORM_MAX = 100_000


def _oauth_refusal(error: ApiError) -> Reply:
    return Reply({"error": error.code, "error_description": str(error)}, error.status)


token_routes = Routes("/services/oauth2", _oauth_refusal, needs_token=False, body_max=_FORM_MAX)
routes = Routes("")


def _user(call: Call, secret: str, username: str | None) -> Row | None:
    """Without a username it is the administrator."""
    if not call.service.sessions.is_secret(secret):
        return None
    users = call.db.store.table("User")
    found = [users[call.db.admin_id]] if username is None else users.where("Username", username, folded=True)
    return found[0] if found and found[0]["IsActive"] else None


def soap_login(call: Call, _header: Element, operation: Element) -> Reply:
    if float(call.version) >= _NO_SOAP_LOGIN_FROM:
        message = f"The SOAP Login operation is not available in the API version specified ({call.version})"
        raise ApiError("INVALID_OPERATION", message)
    user = _user(call, operation.findtext("password", ""), operation.findtext("username", ""))
    if user is None:
        raise ApiError(
            "INVALID_LOGIN", "Invalid username, password, security token; or user locked out.", 401
        )
    organization = call.db.organization
    endpoint = f"{call.version}/{organization['Id'][:15]}"
    result = {
        "metadataServerUrl": f"{call.origin}/services/Soap/m/{endpoint}",
        "passwordExpired": False,
        "sandbox": organization["IsSandbox"],
        "serverUrl": f"{call.origin}/services/Soap/u/{endpoint}",
        "sessionId": call.service.sessions.token(user["Id"]),
        "userId": user["Id"],
        "userInfo": {
            "organizationId": organization["Id"],
            "organizationName": organization["Name"],
            "userFullName": user["Name"],
            "userId": user["Id"],
            "userName": user["Username"],
        },
    }
    return envelope(_NAMESPACE, {"loginResponse": {"result": result}})


soap_routes = soap_api("uc", {"login": soap_login})


@token_routes.on("POST", "/token")
def token(call: Call) -> Reply:
    form = call.args | dict(parse_qsl(call.body.decode(errors="replace")))
    user = _user(call, *_credentials(call, form))
    if user is None:
        raise ApiError("invalid_grant", "authentication failure")
    granted = {
        "access_token": call.service.sessions.token(user["Id"]),
        "instance_url": call.origin,
        "id": _identity_url(call, user["Id"]),
        "token_type": "Bearer",
        "issued_at": str(call.db.clock.now_ms),
    }
    return Reply(granted, headers={"Cache-Control": "no-store"})


def _credentials(call: Call, form: dict[str, str]) -> tuple[str, str | None]:
    """The value to compare with the secret, and the username."""
    grant = form.get("grant_type")
    if grant == "password":
        return form.get("password", ""), form.get("username", "")
    if grant == "client_credentials":
        header = call.headers.get("Authorization", "")
        # Werkzeug raises on other text.
        basic = Authorization.from_header(header) if header.isascii() else None
        return form.get("client_secret") or (basic and basic.password) or "", None
    if grant == "refresh_token":
        return form.get("refresh_token", ""), None
    if grant == _JWT:
        try:  # the org has no certificate to check a signature with, so the consumer key is the secret
            claims = jwt.decode(form.get("assertion", ""), options={"verify_signature": False})
        except (jwt.InvalidTokenError, RecursionError):
            raise ApiError("invalid_grant", "invalid assertion") from None
        return str(claims.get("iss")), str(claims.get("sub"))
    if grant in ("authorization_code", "device"):
        raise Unsupported(f"sfsim has no login page, and so no {grant} grant")
    raise ApiError("unsupported_grant_type", "grant type not supported")


def _identity_url(call: Call, user_id: str) -> str:
    return f"{call.origin}/id/{call.db.organization['Id']}/{user_id}"


@routes.on("GET POST", "/services/oauth2/userinfo", "/id/<organization>/<user>")
def userinfo(call: Call, **_: str) -> dict[str, Any]:
    user = call.user
    return {
        "sub": _identity_url(call, user.id),
        "user_id": user.id,
        "organization_id": call.db.organization["Id"],
        "preferred_username": user.row["Username"],
        "username": user.row["Username"],
        "name": user.row["Name"],
        "email": user.row.get("Email"),
        "zoneinfo": user.zone.key,
        "locale": user.locale,
        "active": True,
    }
