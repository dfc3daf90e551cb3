"""Compiling the fields, parents and children of an sObject."""

import ast
from functools import partial

from sfsim.apex.compiler import emit, missing_members
from sfsim.apex.compiler.body import MethodBody, NotSupported, TypedCode
from sfsim.apex.inference.queries import ids_in
from sfsim.apex.runtime import data
from sfsim.apex.syntax import nodes
from sfsim.apex.types import (
    BOOLEAN,
    ID,
    NAME,
    SOBJECT,
    Type,
    TypeKind,
    field_type,
    library_type,
    list_of,
    sobject_type,
)
from sfsim.database.access.audit_fields import SETTABLE
from sfsim.scheduler.change_events import HEADER
from sfsim.schema.assumptions import assumption_of
from sfsim.schema.fields import Field
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import Unknown
from sfsim.soql import names


def _sobject(body: MethodBody, of: Type) -> SObjectType | None:
    if of is NAME:
        return names.NAME
    return body.program.schema.get(of.info.name) if of.kind is TypeKind.SOBJECT else None


def field_names(body: MethodBody, of: Type) -> list[str]:
    sobject = _sobject(body, of)
    return list(sobject.by_name) if sobject else []


def field(body: MethodBody, of: Type, name: str) -> tuple[str, Type] | None:
    """Look up a field or parent relationship. Returns its name as the schema spells it, and its type."""
    sobject = _sobject(body, of)
    if sobject is None:  # a generic sObject, or an aggregate
        return ("Id", ID) if name.lower() == "id" else None
    name = body.owner.api_name(name)
    if missing_member := missing_members.named(body, of, name):
        return name, missing_member.type
    if found := sobject.field(name):
        _note_if_assumed(body, sobject, found)
        return found.name, field_type(found)
    if parent := sobject.parent(name):
        _note_if_assumed(body, sobject, parent)
        if not parent.reference_to:
            raise NotSupported(f"{of}.{parent.relationship}")
        return parent.relationship, NAME if parent.polymorphic else _parent_type(body, parent.reference_to[0])
    if sobject.name.endswith("ChangeEvent") and name.lower() == HEADER.lower():
        return HEADER, library_type(f"EventBus.{HEADER}")
    return None


def _note_if_assumed(body: MethodBody, sobject: SObjectType, field: Field) -> None:
    if field.inferred and (assumed := assumption_of(sobject, field)):
        body.assumed[assumed] = body.assumed.get(assumed, 0) + 1


def assumption(sobject: SObjectType | None, name: str) -> Unknown | None:
    found = sobject and sobject.field(name)
    return assumption_of(sobject, found) if sobject and found and found.inferred else None


def note_only_set(body: MethodBody, assumed: Unknown | None) -> None:
    """Looking a field up counted as a read of it. Take that back, for the target of a plain assignment."""
    if assumed and body.assumed.get(assumed):
        body.assumed[assumed] -= 1


def refuse_if_calculated(body: MethodBody, node: nodes.Node, sobject: SObjectType, name: str) -> None:
    """Refuse an assignment to a formula, roll-up or auto-number.

    Other read-only fields fail only when the code runs, because a permission can make them writeable.
    """
    found = sobject.field(name)
    if found and (found.formula or found.summary or found.auto_number):
        body.refuse(node, f"Field is not writeable: {sobject.name}.{name}")


def _set_field(body: MethodBody, node: nodes.Node, record: TypedCode, name: str, value: ast.expr) -> ast.expr:
    if sobject := _sobject(body, record.type):
        refuse_if_calculated(body, node, sobject, name)
    if name in SETTABLE:
        return body.call(data.set_audit_field, emit.runtime(), record.code, emit.constant(name), value)
    return body.call(data.set_field, record.code, emit.constant(name), value)


def _parent_type(body: MethodBody, name: str) -> Type:
    return body.program.sobject(name) or library_type(name)


def member(body: MethodBody, node: nodes.Dot, record: TypedCode) -> TypedCode | None:
    first, again = body.evaluate_once(record.code) if record.is_parent else (record.code, record.code)
    sobject = _sobject(body, record.type)
    if found := field(body, record.type, node.name):
        name, of = emit.constant(found[0]), found[1]
        result = TypedCode(of, emit.item(again, name), is_parent=of.is_a(SOBJECT))
        if of is ID and sobject and (read := sobject.field(found[0])):
            result.ids_of = ids_in(sobject, read)
        if of is BOOLEAN:  # reported: a null checkbox reads as false, but not through get()
            result.code = body.call(bool, result.code)
        result.store = partial(_set_field, body, node, record, found[0])
        result.assumption = assumption(sobject, found[0])
    elif sobject and (child := body.program.schema.child(sobject, body.owner.api_name(node.name))):
        _note_if_assumed(body, child.sobject, child.field)
        listed = list_of(sobject_type(child.sobject.name))
        result = TypedCode(listed, body.call(data.children, again, body.constant_for(child)), is_rows=True)
        if not record.is_parent:
            result.loop_rows = body.call(data.children, again, body.constant_for(child), emit.constant(True))
    else:
        return None
    if record.is_parent:
        result.code = ast.IfExp(
            emit.is_null(first), emit.constant(False if result.type is BOOLEAN else None), result.code
        )
    return result
