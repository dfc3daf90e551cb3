"""Method calls."""

from dataclasses import replace

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler import emit, lookup, members, missing_members, records
from sfsim.apex.compiler.body import AlreadyCompiled, MethodBody, Qualifier, TypedCode, translate
from sfsim.apex.compiler.invocation import invoke
from sfsim.apex.inference.members import MissingMember
from sfsim.apex.runtime.missing_calls import skip_or_stop
from sfsim.apex.syntax import nodes
from sfsim.apex.types import SOBJECT, UNKNOWN, MissingClass, Type, TypeKind


@translate.register
def _call(node: nodes.Call, body: MethodBody) -> TypedCode | Qualifier:
    node = _with_field_as_argument(body, node)
    args = [body.value(argument) for argument in node.args]
    if body.program.draft and node.name.lower() == "upsert" and len(node.args) > 1:
        body.program.draft.keys.add(body.owner.api_name(getattr(node.args[1], "name", "")).lower())
    if node.target is None:
        return _call_unqualified(body, node, args)

    def reach(left: TypedCode | Qualifier) -> TypedCode:
        if isinstance(left, TypedCode):
            is_for_row = left.is_rows and not lookup.find_methods(body, left.type, node.name, static=False)
            left = body.one_row(left) if is_for_row else left
            return _call_on(body, node, left.type, left, args)
        if left.type is None:
            raise body.problem(node, f"Variable does not exist: {left.written}")
        if node.is_statement and isinstance(left.type.info, MissingClass) and not left.type.info.problem:
            return _call_missing(body, node, left.type.info, args)
        return _call_on(body, node, left.type, None, args)

    return members.through_target(body, node.target, node, reach)


def _call_missing(
    body: MethodBody, node: nodes.Call, owner: MissingClass, args: list[TypedCode]
) -> TypedCode:
    """A call into a class that the org lacks.

    Its arguments are evaluated even if it is skipped, because they may have side effects.
    """
    call = body.call(skip_or_stop, emit.runtime(), body.constant_for(owner), emit.constant(node.name))
    return TypedCode(UNKNOWN, emit.sequence(*(each.code for each in args), call))


def _call_on(
    body: MethodBody, node: nodes.Call, of: Type, receiver: TypedCode | None, args: list[TypedCode]
) -> TypedCode:
    if isinstance(of.info, MissingMember):
        return TypedCode(missing_members.called(of.info, node.name, args), emit.constant(None))
    if receiver and of.kind is TypeKind.SOBJECT:
        missing_members.named_by_string(body, node, of, args)
    chosen = lookup.choose(
        body, node, lookup.find_methods(body, of, node.name, static=receiver is None), args
    )
    if chosen is None and receiver is None and isinstance(of.info, UserClass) and of.info.outer:
        # Reported: `Inner.method()` also finds a static method of the outer class.
        return _call_on(body, node, of.info.outer.type, None, args)
    if chosen is None:
        raise lookup.no_method(body, node, of, node.name, args, *([receiver.code] if receiver else []))
    is_super = isinstance(node.target, nodes.This) and node.target.is_super
    if is_super and chosen.method.has("abstract"):
        raise body.problem(node, f"Abstract method cannot be called: {chosen.method}")
    return invoke(body, node, chosen, of, receiver, args, is_super=is_super)


def _call_unqualified(body: MethodBody, node: nodes.Call, args: list[TypedCode]) -> TypedCode:
    for scope in body.owner.scopes:
        static = None if scope is body.owner and not body.is_static else True
        if chosen := lookup.choose(
            body, node, lookup.find_methods(body, scope.type, node.name, static=static), args
        ):
            receiver = (
                None if chosen.method.is_static else TypedCode(scope.type, emit.this(), never_null=True)
            )
            return invoke(body, node, chosen, scope.type, receiver, args)
    if needs_instance := lookup.choose(
        body, node, lookup.find_methods(body, body.owner.type, node.name, static=False), args
    ):
        cause = f"Non static method cannot be referenced from a static context: {needs_instance.method}"
        raise body.problem(node, cause)
    raise lookup.no_method(body, node, body.owner.type, node.name, args)


def _with_field_as_argument(body: MethodBody, node: nodes.Call) -> nodes.Call:
    """Rewrite `record.Field.addError(text)` as `record.addError('Field', text)`."""
    field = node.target
    if node.name.lower() == "adderror" and isinstance(field, nodes.Dot):
        record = body.chain_link(field.target)
        if isinstance(record, TypedCode) and record.type.is_a(SOBJECT):
            found = records.field(body, record.type, field.name)
            if found and not found[1].is_a(SOBJECT):
                name = nodes.Literal(field.at, "String", found[0])
                return nodes.Call(
                    node.at, AlreadyCompiled(field.at, record), node.name, [name, *node.args], field.safe
                )
        return replace(node, target=replace(field, target=AlreadyCompiled(field.at, record)))
    return node
