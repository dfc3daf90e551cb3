"""Literals, `new`, and constructors calling each other."""

import ast

from sfsim.apex import arguments, conversions
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler import emit, lookup, marks, missing_members, records
from sfsim.apex.compiler.body import MethodBody, NotSupported, TypedCode, translate
from sfsim.apex.compiler.invocation import converted, invoke
from sfsim.apex.compiler.lookup import Overload
from sfsim.apex.runtime import data, exceptions
from sfsim.apex.runtime.values import COLLECTIONS, Long
from sfsim.apex.syntax import nodes
from sfsim.apex.types import CLASS, EXCEPTION, INIT, LONG, MAP, NULL, TYPE, Type, TypeKind, library_type
from sfsim.database.access.audit_fields import SETTABLE
from sfsim.database.code import Interface

_SCHEDULABLE = library_type(Interface.SCHEDULABLE)


@translate.register
def _literal(node: nodes.Literal, body: MethodBody) -> TypedCode:
    missing_members.joined(body, [node])
    of = NULL if node.value is None else library_type(node.type)
    return TypedCode(
        of, body.constant_for(Long(node.value) if of is LONG else node.value), never_null=of is not NULL
    )


@translate.register
def _class_literal(node: nodes.ClassLiteral, body: MethodBody) -> TypedCode:
    sobject, _, last = node.type.name.rpartition(".")
    if last.lower() == "sobjecttype" and body.program.sobject(body.owner.api_name(sobject)):
        raise NotSupported(f"{node.type}.class")
    return TypedCode(TYPE, body.constant_for(body.resolve(node.type)), never_null=True)


@translate.register
def _collection(node: nodes.NewCollection, body: MethodBody) -> TypedCode:
    of = body.resolve(node.type)
    if of.info not in COLLECTIONS:
        raise body.problem(node, f"Only a List, Set or Map takes values in braces, not {of}")
    parts = [body.value_as(item, of.args[0]) for item in node.items]
    if of.info is MAP.info:
        parts = [
            emit.items([key, body.value_as(value, of.args[1])])
            for key, value in zip(parts, node.values, strict=True)
        ]
    body.steps += len(parts)
    return TypedCode(
        of, body.call(COLLECTIONS[of.info], body.constant_for(of), emit.items(parts)), never_null=True
    )


@translate.register
def _new(node: nodes.New, body: MethodBody) -> TypedCode:
    of = body.resolve(node.type)
    if of.kind is TypeKind.UNKNOWN:
        raise NotSupported(f"new {of}()", of=of)
    if of.kind is TypeKind.SOBJECT and body.program.schema.get(of.info.name):
        return _new_record(body, node, of)
    info = of.info
    if (
        of.kind is not TypeKind.CLASS
        or of is EXCEPTION
        or (isinstance(info, UserClass) and info.has("abstract"))
    ):
        raise body.problem(node, f"Type cannot be constructed: {of}")
    args = [body.value(argument) for argument in node.args]
    if isinstance(info, UserClass):
        instance = emit.call(body.python_class(info), emit.runtime())
        code = construct(body, node, of, instance, args)
        if of.is_a(_SCHEDULABLE) and isinstance(code, ast.Call):
            code = body.call(arguments.construct, code.func, *code.args)
        return TypedCode(of, code, never_null=True)
    made = invoke(body, node, _constructor(body, node, of, args), of, None, args)
    return TypedCode(of, made.code, never_null=True)


def _new_record(body: MethodBody, node: nodes.New, of: Type) -> TypedCode:
    sobject, values = body.program.schema[of.info.name], []
    named: set[str] = set()
    is_positional = bool(node.args) and not any(isinstance(each, nodes.Assign) for each in node.args)
    if is_positional and body.owner.file.has_dependencies and not sobject.custom and len(node.args) > 1:
        # Only a class takes positional arguments, so this must be a missing class that has the name of a
        # standard object.
        raise NotSupported(body.program.missing_class(f"the class {of}").as_unsupported())
    for argument in node.args:
        if not (isinstance(argument, nodes.Assign) and isinstance(argument.target, nodes.Name)):
            raise body.problem(
                argument, "Invalid constructor syntax, name=value pairs can only be used for SObjects"
            )
        found = records.field(body, of, argument.target.name)
        if found is None:
            raise lookup.no_variable(body, argument, of, argument.target.name, known=sobject.by_name)
        name, wanted = found
        if name in named:
            body.refuse(argument, f"Duplicate field initialization: {name}")
        named.add(name)
        records.note_only_set(body, records.assumption(sobject, name))
        records.refuse_if_calculated(body, argument, sobject, name)
        values += [emit.constant(name), body.value_as(argument.value, wanted)]
    body.steps += 1 + len(node.args)
    if SETTABLE.isdisjoint(named):
        made = body.call(data.new_record, body.constant_for(sobject), *values)
    else:
        made = body.call(data.new_audited_record, emit.runtime(), body.constant_for(sobject), *values)
    return TypedCode(of, made, never_null=True)


def _constructor(body: MethodBody, node: nodes.Node, of: Type, args: list[TypedCode]) -> Overload:
    chosen = lookup.choose(body, node, lookup.find_constructors(body, of), args)
    if chosen is None:
        raise lookup.no_method(body, node, of, INIT, args)
    return chosen


def construct(
    body: MethodBody, node: nodes.Node, of: Type, instance: ast.expr, args: list[TypedCode]
) -> ast.expr:
    """Code that runs a constructor of `of` and returns the instance.

    `of` is the instance's class or a superclass.
    """
    if (of is CLASS or of.info.is_virtual) and not args:
        return instance
    if conversions.has_unknown_ancestor(of) and not isinstance(of.info, UserClass):
        raise NotSupported(f"a class that extends {of}", of=of)
    chosen = _constructor(body, node, of, args)
    codes = converted(body, node, chosen, args)
    if isinstance(of.info, UserClass):
        instance = marks.call(body, node, chosen.method, instance)
        return emit.call(
            emit.attribute(body.python_class(of.info), chosen.method.slot), instance, emit.runtime(), *codes
        )
    return body.call(exceptions.initialize, instance, *codes)


@translate.register
def _misplaced_constructor_call(node: nodes.ConstructorCall, body: MethodBody) -> TypedCode:
    word = "super" if node.is_super else "this"
    raise body.problem(node, f"Call to '{word}()' must be the first statement in a constructor method")
