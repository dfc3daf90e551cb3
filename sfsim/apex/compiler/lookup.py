"""Finding a type's members, choosing among overloads, and wording the error when nothing fits."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sfsim.apex import conversions, platform
from sfsim.apex.classes import EXCEPTION_CONSTRUCTORS, ONLY_GLOBAL, UserClass
from sfsim.apex.compiler import missing_members
from sfsim.apex.compiler.body import MethodBody, NotSupported, TypedCode, fit
from sfsim.apex.inference.members import is_custom, unsettled_member
from sfsim.apex.runtime.runtime import new_exception
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import CompileProblem
from sfsim.apex.types import (
    EXCEPTION,
    INIT,
    NULL,
    SOBJECT,
    UNKNOWN,
    Method,
    MissingClass,
    PackagedClass,
    Type,
    TypeKind,
    Variable,
)
from sfsim.errors import Unsupported, did_you_mean
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import likely_typo, way_to_supply


@dataclass(frozen=True, slots=True)
class Overload:
    """A method, with the receiver's type arguments filled in."""

    method: Method
    parameters: tuple[Type, ...]
    returns: Type


Overloads = dict[tuple[Type, ...], Overload]  # by their parameters


def is_visible(body: MethodBody, member: Method | Variable) -> bool:
    """Whether overload resolution should consider this member.

    Protected members and a package's public ones count, so that `refuse_if_protected` can name them in its
    error.
    """
    tree, owner = member.declaration, member.owner
    if tree is None or not isinstance(owner, UserClass):
        return True
    return body.owner.can_access(owner, tree.modifiers) or any(
        map(tree.modifiers.has, ("protected", "public"))
    )


def refuse_if_protected(body: MethodBody, node: nodes.Node, member: Method | Variable) -> None:
    tree, owner = member.declaration, member.owner
    if tree and isinstance(owner, UserClass) and not body.owner.can_access(owner, tree.modifiers):
        body.refuse(node, _not_visible(member), ONLY_GLOBAL if tree.modifiers.has("public") else None)


def stop_if_broken(member: Method | Variable) -> None:
    """Raise NotSupported if the member's declaration has an error.

    That error is reported once, at the declaration, and not at each use.
    """
    tree, owner = member.declaration, member.owner
    if tree and isinstance(owner, UserClass) and (fault := owner.problem_in(tree)):
        raise NotSupported(fault.as_unsupported())


def _not_visible(member: Method | Variable) -> str:
    if isinstance(member, Method):
        return f"Method is not visible: {member} in {member.owner}"
    return f"Variable is not visible: {member.attribute}"


def _bindings_for(body: MethodBody, ancestor: Type, receiver: Type) -> dict[str, Type]:
    fired_on = body.owner.top.tree.sobject
    return ancestor.bindings | {
        "Self": receiver,
        "Triggered": (body.program.find(fired_on.name, package=body.owner.file.package) or UNKNOWN)
        if fired_on
        else SOBJECT,
    }


def find_variable(of: Type, name: str, *, static: bool) -> Variable | None:
    return next(filter(None, (each.variable(name, static=static) for each in of.info.ancestors)), None)


def candidate(body: MethodBody, method: Method, ancestor: Type, receiver: Type) -> Overload:
    if isinstance(method.owner, UserClass):
        return Overload(method, method.parameters, method.returns)
    bindings = _bindings_for(body, ancestor, receiver)
    return Overload(
        method, tuple(each.bound(bindings) for each in method.parameters), method.returns.bound(bindings)
    )


def find_methods(body: MethodBody, of: Type, name: str, *, static: bool | None) -> Overloads:
    """The methods of this name, keeping only the nearest override of each.

    With `static` None, both static and instance methods.
    """

    def inherited() -> Iterator[tuple[Method, Type]]:
        for ancestor in of.lineage():
            for method in ancestor.info.methods.get(name.lower(), ()):
                if static is None or method.is_static == static:
                    yield method, ancestor

    return _cached_overloads(body, (of, name.lower(), static), of, inherited())


def find_constructors(body: MethodBody, of: Type) -> Overloads:
    def all_of_them() -> Iterator[tuple[Method, Type]]:
        yield from ((method, of) for method in of.info.constructors)
        if of.is_a(EXCEPTION) and not isinstance(of.info, UserClass):
            for each in EXCEPTION_CONSTRUCTORS:
                yield Method(of.info, INIT, each, of, True, function=new_exception, takes=("rt", "owner")), of

    return _cached_overloads(body, (of, INIT), of, all_of_them())


def _cached_overloads(
    body: MethodBody, key: object, receiver: Type, methods: Iterable[tuple[Method, Type]]
) -> Overloads:
    found: Overloads | None = body.owner.overload_cache.get(key)
    if found is None:
        found = body.owner.overload_cache[key] = {}
        for method, ancestor in methods:
            each = candidate(body, method, ancestor, receiver)
            found.setdefault(each.parameters, each)
    return found


def choose(
    body: MethodBody, node: nodes.Node, overloads: Overloads, args: Sequence[TypedCode]
) -> Overload | None:
    chosen = overloads.get(tuple(argument.type for argument in args))
    if not (chosen and is_visible(body, chosen.method)):
        chosen = _closest(body, node, overloads, args)
    if chosen:
        refuse_if_protected(body, node, chosen.method)
    return chosen


def _closest(
    body: MethodBody, node: nodes.Node, overloads: Overloads, args: Sequence[TypedCode]
) -> Overload | None:
    ranked: list[tuple[int, Overload]] = []
    for parameters, each in overloads.items():
        if len(parameters) == len(args):
            fits = [found for found in map(fit, args, parameters) if found is not None]
            if len(fits) == len(args):
                ranked.append((sum(fits), each))
    if not ranked:
        return None
    visible = [(rank, each) for rank, each in ranked if is_visible(body, each.method)]
    if not visible:
        raise body.problem(node, _not_visible(ranked[0][1].method))
    visible = [(rank, each) for rank, each in visible if not _needs_missing_class(each, args)] or visible
    if body.program.draft:
        missing_members.passed(visible[0][1].method.name, args, [each.parameters for _, each in visible])
    if len(visible) > 1 and visible[0][1].method.declaration:
        _require_types(args, [each for _, each in visible])
    best = min(rank for rank, _ in visible)
    tied = [each for rank, each in visible if rank == best]
    return tied[0] if len(tied) == 1 else _break_tie(body, node, tied, args)


def _needs_missing_class(overload: Overload, args: Sequence[TypedCode]) -> bool:
    """Whether the overload wants a class that the org lacks.

    A value whose ancestors are all known cannot be one.
    """
    return any(
        isinstance(wanted.info, MissingClass) and given.type is not NULL and conversions.is_known(given.type)
        for given, wanted in zip(args, overload.parameters, strict=True)
    )


def _require_types(args: Sequence[TypedCode], overloads: Sequence[Overload]) -> None:
    """Refuse to choose between overloads by an unknown type.

    It fits everything, so sfsim might run a different method than Salesforce would.
    """
    given = [each.type for each in args]
    for position, wanted in enumerate(zip(*(each.parameters for each in overloads), strict=True)):
        parts = [part for of in (given[position], *wanted) for part in (of, *of.args)]
        unknown = next((part for part in parts if part.kind is TypeKind.UNKNOWN), None)
        if unknown and len(set(wanted)) > 1:
            for each in overloads:
                stop_if_broken(each.method)
            evaluated = (each.code for each in args if each.type.kind is TypeKind.UNKNOWN)
            raise NotSupported(
                f"choosing an overload of {overloads[0].method.name} by {unknown}", *evaluated, of=unknown
            )


def _break_tie(
    body: MethodBody, node: nodes.Node, tied: list[Overload], args: Sequence[TypedCode]
) -> Overload:
    """Of overloads that fit equally well, as all do for null, choose the narrowest."""
    first = tied[0]
    if not all(conversions.is_known(each.type) for each in args):
        return (
            first if all(each.returns == first.returns for each in tied) else replace(first, returns=UNKNOWN)
        )
    for each in tied:
        if all(all(map(conversions.assignable, each.parameters, other.parameters)) for other in tied):
            return each
    # Sfsim's library differs a little from Salesforce's, so a tie there is no error.
    if first.method.declaration:
        body.refuse(node, f"Ambiguous method signature: {first.method}", "cast the arguments")
    return first


def _library_ancestors(of: Type) -> list[Type]:
    return [ancestor for ancestor in of.lineage() if not isinstance(ancestor.info, UserClass)]


def _may_have_more(of: Type, name: str, declared: Iterable[str]) -> bool:
    """Whether the real type may have this member, although sfsim does not know all its members."""
    if isinstance(of.info, PackagedClass):
        return not did_you_mean(name, declared)
    return any(platform.is_unlisted(each.info.name) for each in _library_ancestors(of))


def _lacks_variable(body: MethodBody, of: Type, name: str) -> bool:
    """Whether Salesforce has this variable, so that it is sfsim that lacks it and the code is not wrong."""
    program = body.program
    if _may_have_more(of, name, of.info.variables):
        return True
    if sobject := program.schema.get(of.info.name) if of.kind is TypeKind.SOBJECT else None:
        return unmodelled.has_member(sobject, body.owner.api_name(name))
    if of.info.name.startswith("Schema") and program.lacks_object(name):  # as in Schema.SObjectType.Note
        return True
    return any(platform.has_variable(each.info.name, name) for each in _library_ancestors(of))


def _lacks_custom_member(body: MethodBody, of: Type, name: str) -> Unsupported | None:
    """The error for a custom field or field set that the real org probably has.

    None if the name looks like a typo.
    """
    program = body.program
    sobject = program.schema.get(of.info.name if of.kind is TypeKind.SOBJECT else of.info.sobject)
    if sobject is None:
        return None
    if of.info.name.endswith("FieldSets"):
        if likely_typo(name, (each.name for each in sobject.field_sets)):
            return None
        return Unsupported(
            f"the field set {sobject.name}.{name} is not in this org", fix=way_to_supply("one")
        )
    if program.draft:
        is_lacking = program.draft.member(sobject, name) is not None
    else:
        is_lacking = is_custom(name) and not likely_typo(name, sobject.by_name)
    return unsettled_member(f"{sobject.name}.{name}") if is_lacking else None


def _lacks_overload(body: MethodBody, of: Type, name: str, args: Sequence[TypedCode]) -> bool:
    """Whether Salesforce has an overload that may take these arguments, and sfsim lacks it."""

    def may_fit(argument: TypedCode, written: str, owner: Type) -> bool:
        wanted = owner.bindings.get(written.upper()) or body.program.find(written)
        return wanted is None or fit(argument, wanted) is not None

    if _may_have_more(of, name, [*of.info.methods, *([INIT] if of.info.constructors else [])]):
        return True
    for owner in [of] if name == INIT else _library_ancestors(of):
        ours = owner.info.constructors if name == INIT else owner.info.methods.get(name.lower(), [])
        declared = [[each.info.name.rpartition(".")[2].lower() for each in m.parameters] for m in ours]
        for parameters in platform.overloads(owner.info.name, "new" if name == INIT else name):
            is_other = len(parameters) == len(args) and parameters not in declared
            if is_other and all(may_fit(*pair, owner) for pair in zip(args, parameters, strict=True)):
                return True
    return False


def no_variable(
    body: MethodBody, node: nodes.Node, of: Type, name: str, *evaluated: ast.expr, known: Iterable[str] = ()
) -> NotSupported | CompileProblem:
    """The error for an unknown variable: NotSupported if it may be valid, or else a CompileProblem."""
    if body.owner.file.has_dependencies and (stop := _lacks_custom_member(body, of, name)):
        return NotSupported(stop, *evaluated)
    if conversions.has_unknown_ancestor(of) or _lacks_variable(body, of, name):
        return NotSupported(f"{of}.{name}", *evaluated, of=of)
    names = [*known, *(v.name for ancestor in of.info.ancestors for v in ancestor.variables.values())]
    names += [constant.name for constant in of.info.constants.values()]
    return body.problem(node, f"Variable does not exist: {name}", body.owner.suggestion(name, names))


def no_method(
    body: MethodBody, node: nodes.Node, of: Type, name: str, args: Sequence[TypedCode], *evaluated: ast.expr
) -> NotSupported | CompileProblem:
    """The error for an unknown method: NotSupported if the code may be valid, or else a CompileProblem."""
    given = ", ".join(str(argument.type) for argument in args)
    if conversions.has_unknown_ancestor(of) or _lacks_overload(body, of, name, args):
        feature = f"new {of}({given})" if name == INIT else f"{of}.{name}({given})"
        return NotSupported(feature, *evaluated, *(each.code for each in args if each.type is UNKNOWN), of=of)
    if name == INIT:
        others = [f"new {of}({', '.join(map(str, each))})" for each in find_constructors(body, of)]
        cause = f"Constructor not defined: [{of}].<Constructor>({given})"
    else:
        methods = (each.method for each in find_methods(body, of, name, static=None).values())
        others = [f"static {each}" if each.is_static else str(each) for each in methods]
        cause = f"Method does not exist or incorrect signature: void {name}({given}) from the type {of}"
    names = (overloads[0].name for ancestor in of.info.ancestors for overloads in ancestor.methods.values())
    fix = f"it has {'; '.join(others[:4])}" if others else body.owner.suggestion(name, names)
    return body.problem(node, cause, fix)
