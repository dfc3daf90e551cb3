"""Checking a whole class, as a deployment does."""

from collections import Counter

from sfsim.apex import conversions
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.declarations import check_declarations, is_private
from sfsim.apex.compiler.inheritance import implementations, inherited_methods
from sfsim.apex.compiler.routines import routines
from sfsim.apex.syntax import nodes
from sfsim.apex.types import CLASS, EXCEPTION, UNKNOWN, VOID, Method, Type, TypeKind
from sfsim.database.code import TriggerEvent
from sfsim.schema.objects import ObjectKind

_PUBLIC = 2


def check(top: UserClass) -> None:
    """Compile a whole file for its errors.

    Afterwards its `problems`, `references` and `missing` are complete.
    """
    for owner in top.with_inner_classes():
        check_outline(owner)
        for _, translate in routines(owner):
            translate()


def check_outline(owner: UserClass) -> None:
    """Check everything but the method bodies. Afterwards `problem_in` knows which members cannot run."""
    if owner.is_outline_checked:
        return
    owner.is_outline_checked = True
    if owner.tree.sobject:
        _check_trigger(owner, owner.tree.sobject)
    _check_parents(owner)
    _check_members(owner)
    for overloads in owner.methods.values():
        for method in overloads:
            _check_method(owner, method)
    check_declarations(owner)


def _check_trigger(owner: UserClass, written: nodes.TypeName) -> None:
    tree, of = owner.tree, owner.resolve(written)
    if of.kind not in (TypeKind.SOBJECT, TypeKind.UNKNOWN):
        owner.report(tree.at, f"Invalid SObject type: {written}")
    for event, count in Counter(tree.events).items():
        if event not in list(TriggerEvent):
            owner.report(tree.at, f"Invalid trigger event: {event}", f"use {', '.join(TriggerEvent)}")
        elif count > 1:
            owner.report(tree.at, f"Duplicate Trigger Usage: {event}")
    sobject = owner.program.schema.get(of.info.name)
    if sobject and sobject.kind is ObjectKind.EVENT and set(tree.events) != {TriggerEvent.AFTER_INSERT}:
        owner.report(tree.at, f"Platform Event SObjects only supports after insert: {of}")


def _check_parents(owner: UserClass) -> None:
    at, parent = owner.tree.at, owner.superclass
    for interface in owner.interfaces:
        if interface.kind not in (TypeKind.INTERFACE, TypeKind.UNKNOWN):
            owner.report(at, f"Invalid interface: {interface}")
    if owner.kind is not TypeKind.CLASS:
        return
    if len(owner.tree.extends) > 1:
        owner.report(at, f"{owner} can extend only one class")
    is_exception, is_known = owner.type.is_a(EXCEPTION), not conversions.has_unknown_ancestor(owner.type)
    if parent:
        is_extendable = parent.has("virtual") or parent.has("abstract") or parent.top.tree.kind == "anonymous"
    else:
        is_virtual = owner.parent is CLASS or (owner.parent is not None and owner.parent.info.is_virtual)
        is_extendable = is_virtual or is_exception or not is_known
    if not is_extendable:
        owner.report(at, f"Non-virtual and non-abstract type cannot be extended: {owner.parent}")
    is_named_so = owner.name.lower().endswith("exception")
    if is_known and is_exception and not is_named_so:
        owner.report(at, f"Classes extending Exception must have a name ending in Exception: {owner}")
    elif is_known and is_named_so and not is_exception:
        owner.report(at, f"Exception class must extend another Exception class: {owner}")
    for method, ancestor, implementation in inherited_methods(owner):
        if implementation:
            _check_implementation(owner, method, ancestor, implementation)
        elif not (owner.has("abstract") or _is_provided(owner, method)):
            owner.report(at, f"Class {owner.name} must implement the method: {method} of {method.owner}")


def _check_implementation(owner: UserClass, method: Method, ancestor: Type, implementation: Method) -> None:
    """Check the visibility and return type of a method that implements an interface method."""
    tree = implementation.declaration
    if ancestor.kind is not TypeKind.INTERFACE or implementation.owner is not owner or not tree:
        return
    interface = ancestor.info
    is_open = not isinstance(interface, UserClass) or not is_private(interface.tree)
    if is_open and _scope_rank(implementation) < _PUBLIC:
        cause = "Overriding implementations of global or public interface methods must be global or public"
        owner.report(tree.at, f"{owner}: {cause}: {implementation}")
    _check_returns(owner, tree.at, implementation, method.returns.bound(ancestor.bindings))


def _check_returns(owner: UserClass, at: int, method: Method, wanted: Type) -> None:
    given = method.returns
    pairs = [(given, wanted), *zip(given.args, wanted.args, strict=False)]
    if given != wanted and not all(conversions.castable(*pair) for pair in pairs):
        owner.report(at, f"Method return types clash: {given} vs {wanted} from the type {owner}")


def _check_members(owner: UserClass) -> None:
    tree = owner.tree
    types = [member for member in tree.members if isinstance(member, nodes.Class)]
    for member in types:
        if owner.inner[member.name.lower()].tree is not member or member.name.lower() == tree.name.lower():
            owner.report(member.at, f"Type name already in use: {member.name}")
    if len(owner.constants) < len(tree.constants):
        owner.report(tree.at, f"Duplicate enum value in {owner}")
    if owner.outer is None or owner.outer.tree.script:
        return
    for member in types:
        owner.report(member.at, "Inner types are not allowed to have inner types")
    for each in tree.members:
        if "static" in each.modifiers.words and isinstance(each, nodes.Method | nodes.Variable):
            kind = "methods" if isinstance(each, nodes.Method) else "fields"
            owner.report(each.at, f"static can only be used on {kind} of a top level type")
        elif "static" in each.modifiers.words and isinstance(each, nodes.Initializer):
            owner.report(each.at, "Inner types are not allowed to have static blocks")


def _check_override(owner: UserClass, method: Method, tree: nodes.Method) -> None:
    inherited = (each for each in implementations(owner, method.signature) if each.owner is not owner)
    parent = next((each for each in inherited if not each.is_static and _scope_rank(each)), None)
    if method.is_static or UNKNOWN in method.parameters or parent is None:
        return
    if not (parent.has("virtual") or parent.has("abstract") or owner.top.tree.script):
        owner.report(tree.at, f"Non-virtual and non-abstract methods cannot be overridden: {method}")
    elif not method.has("override"):
        owner.report(tree.at, f"Method must use the override keyword: {method}")
    if _scope_rank(method) < _scope_rank(parent):
        owner.report(tree.at, f"Cannot reduce the visibility of method: {method}")
    _check_returns(owner, tree.at, method, parent.returns)


def _scope_rank(method: Method) -> int:
    """Orders visibility, with 0 for private.

    Public and global rank the same, because one may override the other.
    """
    return _PUBLIC if method.has("public") or method.has("global") else int(method.has("protected"))


def _is_provided(owner: UserClass, method: Method) -> bool:
    """Whether a library class that this class extends has a method of that name."""
    classes = [
        info
        for info in owner.ancestors
        if info.kind is not TypeKind.INTERFACE and not isinstance(info, UserClass)
    ]
    return any(method.name.lower() in info.methods for info in classes)


def _check_method(owner: UserClass, method: Method) -> None:
    tree = method.declaration
    assert tree
    if (tree.body is None) != (method.has("abstract") or owner.kind is TypeKind.INTERFACE):
        owner.report(tree.at, f"Method must {'not ' if tree.body else ''}have a body: {method}")
    if method.has("@future") and not (method.is_static and method.returns is VOID):
        owner.report(tree.at, "Future methods must be static and return void")
    _check_override(owner, method, tree)
    is_known = all(map(conversions.is_known, (owner.type, *method.parameters)))
    if method.has("override") and is_known and not _overrides(owner, method):
        owner.report(tree.at, f"@Override specified for non-overriding method: {method}")
    is_to_string = (
        method.signature == ("tostring", ()) and owner.kind is TypeKind.CLASS and not method.is_static
    )
    if is_to_string and not method.has("override"):
        owner.report(tree.at, f"Method must use the override keyword: {method}")


def _overrides(owner: UserClass, method: Method) -> bool:
    """Whether some ancestor has this method. Type arguments are ignored."""
    if any(each is not method for each in implementations(owner, method.signature)):
        return True
    wanted = [each.info for each in method.parameters]
    return any(
        [parameter.info for parameter in each.parameters] == wanted
        for info in owner.ancestors
        if info is not owner
        for each in info.methods.get(method.name.lower(), ())
    )
