"""Names, and what follows a dot: variables, properties, sObject fields, types and namespaces."""

import ast
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from sfsim.apex import conversions
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler import emit, lookup, missing_members, records
from sfsim.apex.compiler.body import MethodBody, NotSupported, Qualifier, TypedCode, translate
from sfsim.apex.compiler.invocation import invoke
from sfsim.apex.finders import FINDERS
from sfsim.apex.inference.members import MissingMember
from sfsim.apex.runtime import operators
from sfsim.apex.runtime.storing import stored
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import CompileProblem
from sfsim.apex.types import (
    INIT,
    INTEGER,
    LIST,
    SOBJECT,
    UNKNOWN,
    Method,
    MissingClass,
    Type,
    TypeKind,
    Variable,
    library_type,
)
from sfsim.schema.assumptions import mistyped_label
from sfsim.schema.namespaces import full_name

_SETTER_REQUIRED_FROM = 42  # before this API version, a class may set its property that has no setter
_LABEL = library_type("Label")
Reach = Callable[[TypedCode | Qualifier], TypedCode | Qualifier]


@translate.register
def _this(node: nodes.This, body: MethodBody) -> TypedCode:
    if body.is_static:
        raise body.problem(
            node, f"{'Super' if node.is_super else 'This'} cannot be referenced in a static context"
        )
    parent = body.owner.parent if node.is_super else None
    return TypedCode(parent or body.owner.type, emit.this(), never_null=True)


@translate.register
def _name(node: nodes.Name, body: MethodBody) -> TypedCode | Qualifier:
    return _named(node, body, is_before_dot=False)


def _named(node: nodes.Name, body: MethodBody, *, is_before_dot: bool) -> TypedCode | Qualifier:
    if local := body.local(node.name):
        return local
    hidden = None
    for scope in body.owner.scopes:
        has_instance = scope is body.owner and not body.is_static
        if variable := lookup.find_variable(scope.type, node.name, static=not has_instance):
            if (variable.is_static or has_instance) and lookup.is_visible(body, variable):
                return _variable(body, node, variable, scope.type, TypedCode(scope.type, emit.this(), True))
            hidden = variable
    if qualifier := _qualifier(body, node.name):
        return qualifier
    # An unknown ancestor may have a visible variable of that name.
    if hidden and not conversions.has_unknown_ancestor(body.owner.type):
        raise body.problem(node, f"Variable is not visible, or needs an instance: {hidden.attribute}")
    for scope in body.owner.scopes:
        if conversions.has_unknown_ancestor(scope.type) and not (is_before_dot and node.name[0].isupper()):
            raise NotSupported(f"{scope}.{node.name}", of=scope.type)
    if is_before_dot and (missing := _missing_class(body, node.name, node)):
        return missing
    known = chain(body.local_names(), body.program.type_names(body.owner))
    raise lookup.no_variable(body, node, body.owner.type, node.name, known=known)


def _qualifier(body: MethodBody, written: str) -> Qualifier | None:
    found = body.program.find(written, body.owner)
    return Qualifier(written, found) if found or body.program.is_namespace(written) else None


def through_target(
    body: MethodBody, target: nodes.Expr, node: nodes.Dot | nodes.Call, reach: Reach
) -> TypedCode | Qualifier:
    """Compile the expression before a dot, and pass it to `reach`, which compiles what follows the dot."""
    left = _before_dot(body, target)
    if isinstance(left, Qualifier):
        return reach(left)
    guards = left.guards
    if node.safe:
        # Before a field, `?.` treats a query without rows as null.
        for_row = node.name.lower() not in LIST.info.methods
        first, again = body.evaluate_once(left.code)
        guards += (emit.negate(first) if left.is_rows and for_row else emit.is_null(first),)
        left = TypedCode(left.type, again, never_null=True, is_rows=left.is_rows)
    try:
        result = reach(left)
    except NotSupported as gap:
        # It is caught here because the code that it evaluates first may need the `?.` tests.
        result = TypedCode(UNKNOWN, body.gap(node, gap))
    except CompileProblem:
        # A variable can have the name of a type, so try the type. Only a local variable hides the type's
        # methods.
        qualifier = _qualifier(body, target.name) if isinstance(target, nodes.Name) else None
        if qualifier is None or not _reaches(reach, qualifier):
            raise
        if isinstance(node, nodes.Call) and body.local(qualifier.written):
            raise
        return reach(qualifier)
    return replace(result, guards=guards, store=None) if guards and isinstance(result, TypedCode) else result


def _before_dot(body: MethodBody, node: nodes.Expr) -> TypedCode | Qualifier:
    """Compile the expression before a dot.

    It may be a class that the org lacks, such as the `Logger` of `Logger.save()` or the `a.B` of
    `a.B.save()`.
    """
    try:
        return (
            _named(node, body, is_before_dot=True) if isinstance(node, nodes.Name) else body.chain_link(node)
        )
    except NotSupported as gap:
        return TypedCode(UNKNOWN, body.gap(node, gap))
    except CompileProblem:
        if not (isinstance(node, nodes.Dot) and isinstance(node.target, nodes.Name)):
            raise
        if missing := _missing_class(body, f"{node.target.name}.{node.name}", node):
            return missing
        raise


def _missing_class(body: MethodBody, written: str, node: nodes.Node) -> Qualifier | None:
    scopes = [info for scope in body.owner.scopes for info in scope.ancestors]
    variables = [*body.declared, *(name for info in scopes for name in info.variables)]
    found = body.program.missing_class_named(nodes.TypeName(node.at, written), body.owner, variables)
    return Qualifier(written, found) if found else None


def _reaches(reach: Reach, qualifier: Qualifier) -> bool:
    try:
        reach(qualifier)
    except CompileProblem:
        return False
    return True


@translate.register
def _dot(node: nodes.Dot, body: MethodBody) -> TypedCode | Qualifier:
    def reach(left: TypedCode | Qualifier) -> TypedCode | Qualifier:
        return _static_member(body, node, left) if isinstance(left, Qualifier) else _member(body, node, left)

    try:
        return through_target(body, node.target, node, reach)
    except CompileProblem:
        if not (isinstance(node.target, nodes.Dot) and _is_label(node.target.target)):
            raise
    # This is a label with its namespace, as in Label.npsp.Saved.
    return body.chain_link(replace(node, target=node.target.target, name=f"{node.target.name}.{node.name}"))


def _is_label(node: nodes.Expr) -> bool:
    if isinstance(node, nodes.Dot):
        return (
            isinstance(node.target, nodes.Name)
            and f"{node.target.name}.{node.name}".lower() == "system.label"
        )
    return isinstance(node, nodes.Name) and node.name.lower() == "label"


def _static_member(body: MethodBody, node: nodes.Dot, left: Qualifier) -> TypedCode | Qualifier:
    of = left.type
    if of and (constant := of.info.constants.get(node.name.lower())):
        return TypedCode(of, body.constant_for(constant), never_null=True)
    if (
        of is _LABEL
        and body.program.draft
        and (meant := mistyped_label(node.name, body.program.draft.labels))
    ):
        raise body.problem(node, f"External string does not exist: {node.name}", f"did you mean {meant}?")
    if of and (variable := _find(body, node, of, static=True)):
        return _variable(body, node, variable, of, None)
    if of and isinstance(of.info, MissingClass):
        written = f"{left.written}.{node.name}"
        return Qualifier(written, body.program.missing_class(written, of.info.problem).type)
    if nested := _qualifier(body, f"{left.written}.{node.name}"):
        if nested.type:
            body.owner.check_access_to(node.at, nested.type)
        return nested
    if of and of.info.is_also_object and (sobject := _qualifier(body, f"Schema.{left.written}")):
        return _static_member(body, node, sobject)  # as in Site.Name, the token of a field
    if of is None:
        written = f"{left.written}.{node.name}"
        fix = body.owner.suggestion(written, body.program.type_names(body.owner))
        raise body.problem(node, f"Variable does not exist: {written}", fix)
    raise lookup.no_variable(body, node, of, node.name, known=records.field_names(body, of))


def _member(body: MethodBody, node: nodes.Dot, left: TypedCode) -> TypedCode:
    if left.is_rows:
        left = body.one_row(left)
    if left.type.kind is TypeKind.UNKNOWN and (member := missing_members.named(body, left.type, node.name)):
        return missing_members.typed(member)
    if left.type.is_a(SOBJECT) and (field := records.member(body, node, left)):
        return field
    if variable := _find(body, node, left.type, static=False):
        # Reported: `holder.record.Name` is null for a null record, though `record.Name` throws.
        return replace(
            _variable(body, node, variable, left.type, left), is_parent=variable.type.is_a(SOBJECT)
        )
    raise lookup.no_variable(
        body, node, left.type, node.name, left.code, known=records.field_names(body, left.type)
    )


def _find(body: MethodBody, node: nodes.Dot, of: Type, *, static: bool) -> Variable | None:
    variable = lookup.find_variable(of, node.name, static=static)
    if variable and variable.is_static == static:
        if not lookup.is_visible(body, variable):
            raise body.problem(node, f"Variable is not visible: {variable.attribute}")
        lookup.refuse_if_protected(body, node, variable)
        return variable
    name = full_name(node.name, body.owner.file.package)
    finders = (FINDERS[ancestor, static] for ancestor in of.info.ancestors if (ancestor, static) in FINDERS)
    return next(filter(None, (finder(body.program, of, name) for finder in finders)), None)


def _variable(
    body: MethodBody, node: nodes.Node, variable: Variable, through: Type, receiver: TypedCode | None
) -> TypedCode:
    owner = variable.owner
    receiver = None if variable.is_static else receiver

    def access(accessor: Method, *args: TypedCode) -> TypedCode:
        return invoke(body, node, lookup.candidate(body, accessor, through, through), through, receiver, args)

    def set_through(setter: Method) -> Callable[[ast.expr], ast.expr]:
        def store(value: ast.expr) -> ast.expr:
            first, again = body.evaluate_once(value)
            return emit.sequence(access(setter, TypedCode(variable.type, first)).code, again)

        return store

    lookup.stop_if_broken(variable)
    if not isinstance(owner, UserClass):
        result = access(variable.getter) if variable.getter else TypedCode(variable.type, emit.constant(None))
        return replace(result, store=set_through(variable.setter) if variable.setter else None)
    holder = receiver.code if receiver else body.statics(owner)
    in_accessor = body.method is not None and body.method in (variable.getter, variable.setter)
    # An accessor reads its own object's field directly.
    inside = in_accessor and (receiver is None or emit.is_this(receiver.code))
    result = TypedCode(variable.type, emit.attribute(holder, variable.attribute))
    if variable.getter and not inside:
        result = access(variable.getter)

    def set_directly(value: ast.expr) -> ast.expr:
        return body.call(operators.set_attribute, holder, emit.constant(variable.attribute), value)

    def store(value: ast.expr) -> ast.expr:
        _check_assignment(body, node, variable)
        return (set_through(variable.setter) if variable.setter and not inside else set_directly)(value)

    result.store = store
    return result


def _check_assignment(body: MethodBody, node: nodes.Node, variable: Variable) -> None:
    tree, owner = variable.declaration, variable.owner
    assert tree and isinstance(owner, UserClass)
    if tree.accessors:
        if not _may_set(body, owner, tree):
            body.refuse(node, f"Variable is not visible: {variable.attribute}")
    elif tree.modifiers.has("final"):
        in_constructor = body.method is not None and body.method.name == INIT and not variable.is_static
        if not (in_constructor or (body.method is None and owner.top is body.owner.top)):
            cause = "Final members can only be assigned in their declaration, init blocks, or a constructor"
            body.refuse(node, f"{cause}: {variable.name}")


def _may_set(body: MethodBody, owner: UserClass, tree: nodes.Variable) -> bool:
    setter = tree.accessors.get("set")
    if setter is None and tree.modifiers.has("@testvisible") and body.owner.is_test:  # reported
        return True
    if setter is None:
        return owner.top is body.owner.top and owner.file.api_version < _SETTER_REQUIRED_FROM
    if not setter.modifiers.words:
        return True
    annotations = tree.modifiers.annotations | setter.modifiers.annotations
    return body.owner.can_access(owner, nodes.Modifiers(setter.modifiers.words, annotations))


@translate.register
def _index(node: nodes.Index, body: MethodBody) -> TypedCode:
    items = body.typed(node.target)
    if isinstance(items.type.info, MissingMember):  # the relationship stands for its children too
        items.type.info.is_list = True
        body.value_as(node.index, INTEGER)
        return missing_members.typed(items.type.info)
    if items.type.info is not LIST.info and items.type.kind is not TypeKind.UNKNOWN:
        raise body.problem(node, f"Expression must be a list type: {items.type}")
    index = body.value_as(node.index, INTEGER)
    element = items.type.args[0] if items.type.args else UNKNOWN
    read = body.element(element, body.call(operators.get_element, items.code, index))
    result = TypedCode(element, read, guards=items.guards)
    if not items.guards:
        first, again = body.evaluate_once(items.code)
        result.store = lambda value: body.call(
            operators.set_element, first, index, body.call(stored, value, emit.attribute(again, "type"))
        )
    return result
