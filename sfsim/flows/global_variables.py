"""$Flow, $User, $Setup and the other variables that every flow has."""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from sfsim.errors import Unsupported
from sfsim.flows.interview import FAULT_MESSAGE, Interview
from sfsim.flows.paths import Expression, constant, record_type, variable
from sfsim.flows.shapes import FlowSchema
from sfsim.flows.values import ANY, BOOLEAN, DATE, DATETIME, TEXT, DataType, FlowRecord, FlowType
from sfsim.formulas import FormulaContext, Scope
from sfsim.formulas.references import resolve
from sfsim.formulas.terms import Term, ValueKind, Values
from sfsim.schema.objects import ObjectKind, SObjectType

_GUID = "$flow.interviewguid"
_ROWS: dict[str, tuple[str, Callable[[FormulaContext], Values]]] = {
    "$user": ("User", lambda world: world.user),
    "$profile": ("Profile", lambda world: world.find(world.user.get("ProfileId"))),
    "$userrole": ("UserRole", lambda world: world.find(world.user.get("UserRoleId"))),
    "$organization": ("Organization", lambda world: world.organization),
}


def _now(interview: Interview) -> datetime:
    return interview.session.world.now


def _guid(interview: Interview) -> str:
    outermost = interview.outermost
    if _GUID not in outermost:
        outermost[_GUID] = UUID(int=interview.session.txn.db.random("interview").getrandbits(128)).hex
    return str(outermost[_GUID])


_WHOLE = {
    "$flow.currentdate": Expression(DATE, lambda each: _now(each).astimezone(each.session.zone).date()),
    "$flow.currentdatetime": Expression(DATETIME, _now),
    "$flow.interviewstarttime": Expression(DATETIME, _now),
    "$flow.currentrecord": variable("$flow.currentrecord", TEXT),
    _GUID: Expression(TEXT, _guid),
    FAULT_MESSAGE: variable(FAULT_MESSAGE, TEXT),
    "$globalconstant.true": constant(BOOLEAN, True),
    "$globalconstant.false": constant(BOOLEAN, False),
    "$globalconstant.emptystring": constant(TEXT, ""),
    "$globalconstant.null": constant(ANY, None),
}


def global_variable(shapes: FlowSchema, steps: list[str]) -> tuple[Expression, list[str]]:
    """The global variable that a dotted name starts with, and the parts of the name that follow it."""
    first, name = steps[0].lower(), ".".join(steps)
    if name.lower() in _WHOLE:
        return _WHOLE[name.lower()], []
    if first in _ROWS and not name.lower().startswith("$user.uitheme"):
        return _record(shapes.sobject(_ROWS[first][0]), _ROWS[first][1]), steps[1:]
    if first == "$setup" and steps[2:]:
        setting = shapes.sobject(steps[1], ObjectKind.HIERARCHY_SETTING)
        return _record(setting, lambda world: world.setting(setting)), steps[2:]
    if first == "$custommetadata" and steps[3:]:
        kind = shapes.sobject(steps[1])
        return _record(kind, lambda world: world.metadata(kind, steps[2])), steps[3:]
    if first in ("$label", "$permission", "$api", "$system", "$user"):
        term = resolve(shapes.schema, shapes.schema["User"], name)  # as in any other formula
        if isinstance(term, Term) and term.kind is not ValueKind.ANY:
            return Expression(
                FlowType(DataType(term.kind)), lambda each: term.run(Scope(each.session.world, {}))
            ), []
    raise Unsupported(f"sfsim lacks {name}")


def _record(sobject: SObjectType, find: Callable[[FormulaContext], Values]) -> Expression:
    def get(interview: Interview) -> FlowRecord:
        row = find(interview.session.world)
        return FlowRecord(sobject, row if isinstance(row, dict) else dict(row))

    return Expression(record_type(sobject), get)
