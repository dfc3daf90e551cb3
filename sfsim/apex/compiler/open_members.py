"""Expressions whose type is an OpenMember. Each use is noted for sfsim.apex.inference, and none ever runs."""

from collections.abc import Sequence

from sfsim.apex.compiler import emit
from sfsim.apex.compiler.body import Body, Typed
from sfsim.apex.inference import dynamic
from sfsim.apex.inference.draft import Draft
from sfsim.apex.inference.members import APEX_TYPES, OpenMember, is_custom
from sfsim.apex.inference.queries import Value, note_comparison
from sfsim.apex.syntax import nodes
from sfsim.apex.types import (
    BOOLEAN,
    DATE,
    DATETIME,
    DECIMAL,
    ID,
    INTEGER,
    LIST,
    NUMBERS,
    SOBJECT,
    STRING,
    UNKNOWN,
    Type,
)
from sfsim.schema.fields import FieldType

_COMPARES_ITS_ARGUMENTS = ("assertequals", "assertnotequals", "areequal", "arenotequal")
_COMPARISONS = ("==", "!=", "===", "!==", "<", "<=", ">", ">=")
_DAYS = (FieldType.DATE, FieldType.DATETIME)


def typed(member: OpenMember) -> Typed:
    return Typed(member.type, emit.constant(None), store=lambda value: value)


def named(body: Body, of: Type, name: str) -> OpenMember | None:
    """The member that follows a dot, if it is open."""
    if isinstance(of.info, OpenMember):
        return of.info.member(name) if of.info.is_relationship or not is_custom(of.info.name) else None
    sobject = body.program.schema.get(of.info.name) if body.program.draft and of.is_a(SOBJECT) else None
    return body.program.draft.member(sobject, name) if body.program.draft and sobject else None


def compared(left: Typed, right: Typed) -> None:
    note_comparison(Value(left.type, left.ids_of), Value(right.type, right.ids_of))


def operated(symbol: str, left: Typed, right: Typed) -> Type:
    """The type of the result."""
    if symbol in _COMPARISONS:
        compared(left, right)
        return BOOLEAN
    if symbol == "+" and {left.type, right.type} & {STRING, ID}:  # anything can be joined to text
        return STRING
    return _calculated(symbol, left.type, right.type)


def _calculated(symbol: str, left: Type, right: Type) -> Type:
    """A sum has the type of its open operand, so that the uses of the sum count for that too."""
    members = [each for each in (left.info, right.info) if isinstance(each, OpenMember)]
    if symbol in ("&", "|", "^"):
        for member in members:
            member.must_be(FieldType.CHECKBOX)
        return members[0].type
    if symbol not in ("+", "-") or left in (DATE, DATETIME):
        for member in members:
            member.must_be(FieldType.NUMBER)
        return left if left in (DATE, DATETIME) else DECIMAL
    for member in members:
        may_be_day = member is left.info
        member.must_be(
            FieldType.NUMBER, *(_DAYS if may_be_day else ()), *([FieldType.TEXT] * (symbol == "+"))
        )
        if left in NUMBERS or right in NUMBERS:
            member.preferred.add(FieldType.NUMBER)
    if len(members) == 2:
        members[0].resembles(members[1].type)
    return members[0].type


def called(member: OpenMember, name: str, args: Sequence[Typed]) -> Type:
    """The type that a method of it gives."""
    key = name.lower()
    if member.is_relationship:
        is_element = key == "get" and [each.type for each in args] == [INTEGER]
        member.is_list |= is_element or (key in LIST.info.methods and key not in SOBJECT.info.methods)
        return member.type if is_element else UNKNOWN
    overloads = {kind: of.info.methods[key] for kind, of in APEX_TYPES.items() if key in of.info.methods}
    if not overloads or any(key in info.methods for info in SOBJECT.info.ancestors):  # as equals and addError
        return UNKNOWN
    member.must_be(*overloads)
    parameters = [each.parameters for methods in overloads.values() for each in methods]
    if fitting := [each for each in parameters if len(each) == len(args)]:
        passed(name, args, fitting)
    returns = {kind: methods[0].returns for kind, methods in overloads.items()}
    if len(set(returns.values())) == 1:
        return next(iter(returns.values()))
    return member.type if all(of is APEX_TYPES[kind] for kind, of in returns.items()) else UNKNOWN


def joined(body: Body, operands: Sequence[nodes.Expr]) -> None:
    """A string, or several that are joined, may be dynamic SOQL."""
    draft, first = _draft_for_strings(body), _text_of(operands[0])
    if draft is None or first is None or not dynamic.may_be_soql(first):
        return

    def variable(name: str) -> Value | None:
        local = body.local(name)
        return Value(local.type) if local else None

    pieces = [_text_of(each) for each in operands]
    body.queried_object = dynamic.note_soql(
        draft, pieces, body.owner.file.package, body.queried_object, variable
    )


def named_by_string(body: Body, node: nodes.Call, of: Type, args: Sequence[Typed]) -> None:
    """As in `account.put('Score__c', 5)`."""
    draft, name = _draft_for_strings(body), _text_of(node.args[0]) if node.args else None
    if draft is None or name is None or node.name.lower() not in ("get", "put"):
        return
    sobject, name = draft.schema.get(of.info.name), body.owner.api_name(name)
    if sobject and not draft.may_be_optional(name, sobject) and (member := draft.member(sobject, name)):
        for value in args[1:]:
            member.assigned(value.type)


def _draft_for_strings(body: Body) -> Draft | None:
    """Tests name what does not exist on purpose, to see it fail."""
    return body.program.draft if body.program.draft and not body.owner.is_test else None


def _text_of(node: nodes.Expr) -> str | None:
    return node.value if isinstance(node, nodes.Literal) and isinstance(node.value, str) else None


def passed(name: str, args: Sequence[Typed], overloads: Sequence[Sequence[Type]]) -> None:
    """`overloads` has the parameters of each method of that name that can take these arguments."""
    for position, argument in enumerate(args):
        if isinstance(argument.type.info, OpenMember):
            argument.type.info.read_as(parameters[position] for parameters in overloads)
            if name.lower() in _COMPARES_ITS_ARGUMENTS and position < 2:
                argument.type.info.resembles(args[1 - position].type)
                argument.type.info.objects.update(args[1 - position].ids_of)
