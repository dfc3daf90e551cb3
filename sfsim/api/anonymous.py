"""executeAnonymous: over REST, and over SOAP with the debug log."""

import re
from typing import Any
from xml.etree.ElementTree import Element

from sfsim.apex.syntax.source import CompileError
from sfsim.api.routing import Call, Reply, Routes
from sfsim.api.soap import envelope, soap_api
from sfsim.errors import PlatformError
from sfsim.logs.debug_log import LEVELS, debug_log, recording
from sfsim.trace import TransactionTrace

routes = Routes()
_NAMESPACE = "http://soap.sforce.com/2006/08/apex"


def _execute(call: Call, code: str) -> tuple[dict[str, Any], TransactionTrace | None]:
    """A failure is part of the answer. Code that does not compile has no transaction."""
    result = {"line": -1, "column": -1, "compiled": True, "success": False, "compileProblem": None}
    result |= {"exceptionStackTrace": None, "exceptionMessage": None}
    try:
        trace = call.service.apex.machine.execute(call.user_id, code, "anonymous")
    except CompileError as error:
        place = {"line": error.line, "column": error.column}
        return result | place | {"compiled": False, "compileProblem": error.cause}, None
    except PlatformError as error:
        line = re.search(r"line (\d+)", error.stack)
        thrown = {"exceptionStackTrace": error.stack, "exceptionMessage": f"{error.apex_type}: {error}"}
        thrown_at = {"line": int(line[1]), "column": 1} if line else {}
        return result | thrown_at | thrown, call.db.trace.transactions[-1]
    return result | {"success": True}, trace


@routes.on("GET", "/tooling/executeAnonymous")
def execute_over_rest(call: Call) -> dict[str, Any]:
    return _execute(call, call.required("anonymousBody"))[0]


def execute_over_soap(call: Call, header: Element, operation: Element) -> Reply:
    code = operation.findtext("*", "")  # clients call it apexcode or String
    if header.find("DebuggingHeader") is None:
        return envelope(_NAMESPACE, _soap_body(_execute(call, code)[0]))
    lines = [f"{call.version} {LEVELS}", *(f"Execute Anonymous: {line}" for line in code.splitlines())]
    with recording(call.db):
        result, trace = _execute(call, code)
        log = "\n".join([*lines, debug_log(call.db, trace, call.user.zone), ""]) if trace else ""
    return envelope(_NAMESPACE, _soap_body(result), {"DebuggingInfo": {"debugLog": log}})


def _soap_body(result: dict[str, Any]) -> dict[str, Any]:
    return {"executeAnonymousResponse": {"result": dict(sorted(result.items()))}}


soap_routes = soap_api("s", {"executeAnonymous": execute_over_soap})
