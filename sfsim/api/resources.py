"""The versions, resources and limits that the org lists, and the answer to a path that it lacks."""

import re
from collections.abc import Iterable
from typing import Any

from sfsim.api.errors import ApiError, not_found
from sfsim.api.routing import Call, Routes
from sfsim.database.access.permissions import Permission
from sfsim.errors import Unsupported
from sfsim.schema.objects import ObjectKind

routes = Routes()
open_routes = Routes("", needs_token=False)
_OLDEST_VERSION = 31  # Summer '14
_SEASONS = ("Winter", "Spring", "Summer")
_SERVED = (
    "composite",
    "jobs",
    "limits",
    "parameterizedSearch",
    "query",
    "queryAll",
    "search",
    "sobjects",
    "tooling",
)
# Paths that a real org answers, if no route here does.
_REAL = re.compile(
    r"""/services/(apexrest|async|Soap|oauth2|wsdl)/.*|/cometd/.*|/services/data/v\d\d\.0/(
        actions|ai|analytics|appMenu|async-queries|chatter|commerce|compactLayouts|composite|connect|consent
        |dedupe|einstein|eclair|event|folders|graphql|jobs|knowledgeManagement|licensing|limits|listviews|match
        |metadata|named|parameterizedSearch|process|quickActions|recent|scheduling|search|smartdatadiscovery
        |support|tabs|theme|tooling|ui-api|wave|sobjects/[^/]+/[^/]+/[^/]+
    )(/.*)?""",
    re.VERBOSE,
)


@open_routes.on("GET", "/services/data")
def versions(call: Call) -> list[dict[str, str]]:
    return [
        {"label": _release_name(number), "url": f"/services/data/v{number}.0", "version": f"{number}.0"}
        for number in range(_OLDEST_VERSION, max(call.db.settings.release, _OLDEST_VERSION) + 1)
    ]


def _release_name(version: int) -> str:
    years, season = divmod(version - 29, 3)  # 29 is Winter '14
    return f"{_SEASONS[season]} '{14 + years}"


@routes.on("GET", "")
def resources(call: Call) -> dict[str, str]:
    return {name: f"{call.base}/{name}" for name in _SERVED}


def _require_view_setup(call: Call) -> None:
    """That this permission is needed is documented. The error is as users report it."""
    if not call.user.views_setup:
        raise ApiError("API_DISABLED_FOR_ORG", "limits resource is not enabled", 403)


@routes.on("GET", "/limits")
def limits(call: Call) -> dict[str, Any]:
    _require_view_setup(call)
    allowed, used = call.db.settings.allowances, call.service.scheduler.usage()
    figures = {
        "DailyApiRequests": (call.service.quota.allowed, call.service.quota.used),
        "DailyAsyncApexExecutions": (allowed.daily_async_executions, used.async_executions),
        "DataStorageMB": (allowed.data_storage_kb // 1024, used.storage_kb // 1024),
    }
    return {name: {"Max": most, "Remaining": most - taken} for name, (most, taken) in figures.items()}


@routes.on("GET", "/limits/recordCount")
def record_counts(call: Call) -> dict[str, Any]:
    _require_view_setup(call)
    names = {name.strip().lower() for name in call.args.get("sObjects", "").split(",")} - {""}
    counts = [
        {"count": len(table), "name": each.name}
        for each, table in call.db.store.objects_with_rows()
        if (each.name.lower() in names if names else each.kind is ObjectKind.DATA)
        and call.user.may(Permission.READ, each)
    ]
    return {"sObjects": counts}


@routes.on("GET", "/tooling/sobjects/SourceMember/describe")
def source_tracking(call: Call) -> None:
    """Refuses in the way that tells the sf CLI there is no source tracking. Any other answer stops it."""
    raise not_found()


def missing(call: Call, path: str) -> None:
    if _REAL.fullmatch(path):
        raise Unsupported(
            f"sfsim does not serve {call.method} {path}", fix="docs/reference/api.md lists what it serves"
        )
    raise not_found()


def wrong_method(call: Call, path: str, allowed: Iterable[str]) -> None:
    if path.endswith("/password"):
        missing(call, path)
    message = f"HTTP Method '{call.method}' not allowed. Allowed are {','.join(sorted(allowed))}"
    raise ApiError("METHOD_NOT_ALLOWED", message, 405)
