"""Salesforce's rules for names, modifiers and annotations.

The messages are its compiler's, or close to them.
"""

import re
from collections.abc import Iterator

from sfsim.apex import platform
from sfsim.apex.classes import EXCEPTION_CONSTRUCTORS, UserClass
from sfsim.apex.syntax import nodes
from sfsim.apex.types import EXCEPTION, INIT, LIST, MAP, SET, VOID, Method, Type, TypeKind, library_type

_SCOPE_REQUIRED_FROM = 65  # From this API version, abstract and override methods need an access modifier.
_ONE_SCOPE_FROM = 22  # Reported: classes of older API versions say `global public`.
_TESTS_APART_FROM = 28  # from this API version, a test needs a test class
_ONE_SETUP_FROM = 39  # before this API version, a class may have several test setup methods
_AURA_OVERLOADS_REFUSED_FROM = 55
_PARAMETERS_MAX = 32
_CLASS_NAME_LENGTH_MAX = 40

_SCOPES = ("private", "protected", "public", "global")
_SHARING = ("with sharing", "without sharing", "inherited sharing")
_ALLOWED = {
    "classes": {"private", "public", "global", "virtual", "abstract", *_SHARING},
    "interfaces": {"private", "public", "global", "virtual"},
    "enums": {"private", "public", "global"},
    "constructors": {*_SCOPES},
    "methods": {*_SCOPES, "static", "virtual", "abstract", "override", "testmethod", "webservice"},
    "interface methods": set(),
    "fields": {*_SCOPES, "static", "final", "transient", "webservice"},
}
_CLASHES = [("static", word) for word in ("virtual", "abstract", "override", "protected")]
_HTTP = ("@httpdelete", "@httpget", "@httppatch", "@httppost", "@httpput")
_TESTS = ("@istest", "testmethod", "@testsetup")
_STATIC_ONLY = (*_HTTP, *_TESTS, "@invocablemethod", "@remoteaction", "webservice")
_ONE_TO_A_CLASS = (*_HTTP, "@invocablemethod", "@testsetup")
_BAD_CHARACTER = re.compile(r"__|_$|[^\w ]", re.ASCII)  # Names that the compiler makes up contain spaces.


def errors_in_variable(name: str, of: Type) -> Iterator[str]:
    """The errors in the declaration of a field, a parameter or a local variable."""
    if platform.is_reserved(name):
        yield f"Identifier name is reserved: {name}"
    if of is VOID:
        yield "Variables cannot be of type void"
    yield from _errors_in_name(name)


def check_declarations(owner: UserClass) -> None:
    for variable in owner.variables.values():
        assert variable.declaration
        for cause in errors_in_variable(variable.name, variable.type):
            owner.report(variable.declaration.at, cause)
    _check_job_rules(owner)
    if owner.top.tree.script:  # The rules below do not apply inside a trigger or anonymous block.
        return
    _check_member(owner, owner.tree)
    for member in owner.tree.members:
        if isinstance(member, nodes.Method | nodes.Variable):
            _check_member(owner, member)
    for cause in _errors_in_class(owner):
        owner.report(owner.tree.at, cause)
    for method in owner.signatures.values():
        assert method.declaration
        for cause in (*_errors_in_method(owner, method), *_errors_in_entry_point(owner, method)):
            owner.report(method.declaration.at, cause)


def _check_job_rules(owner: UserClass) -> None:
    # Reported: an inner class may not implement Batchable, but it may extend a top-level class that does.
    for interface in owner.interfaces if owner.outer and owner.kind is TypeKind.CLASS else ():
        if interface.info is library_type("Database.Batchable").info:
            owner.report(
                owner.tree.at, f"Only top-level classes can implement {interface}", breaks_job_rule=True
            )
    for method in owner.signatures.values():
        assert method.declaration
        for parameter in method.parameters if method.has("@future") else ():
            if not _is_primitive_or_collection(parameter):
                cause = f"Future methods do not support parameter type of {parameter}"
                owner.report(method.declaration.at, cause, breaks_job_rule=True)


def is_private(member: nodes.Member) -> bool:
    return member.modifiers.words.isdisjoint(("protected", "public", "global"))


def _errors_in_name(name: str) -> list[str]:
    return [f"Invalid character in identifier: {name}"] if _BAD_CHARACTER.search(name) else []


def _kind_of(owner: UserClass, member: nodes.Member) -> str:
    if isinstance(member, nodes.Class):
        return "classes" if member.kind == "class" else f"{member.kind}s"
    if not isinstance(member, nodes.Method):
        return "fields"
    if not member.returns:
        return "constructors"
    return "interface methods" if owner.kind is TypeKind.INTERFACE else "methods"


def _check_member(owner: UserClass, member: nodes.Member) -> None:
    words, kind = member.modifiers.words, _kind_of(owner, member)
    causes = [] if kind == "fields" else _errors_in_name(member.name)
    causes += [f"{word} is not allowed on {kind}" for word in sorted(words - _ALLOWED[kind])]
    causes += [
        f"{one} {kind} cannot be {other}" for one, other in _CLASHES if one in words and other in words
    ]
    causes += [
        f"Annotation does not exist: {name}"
        for name in member.modifiers.annotations
        if platform.mistyped_annotation(name)
    ]
    if len(words.intersection(_SCOPES)) > 1 and owner.file.api_version >= _ONE_SCOPE_FROM:
        causes.append("Declarations can only have one scope")
    if len(words.intersection(_SHARING)) > 1:
        causes.append("Declarations can only have one sharing keyword")
    if not words.isdisjoint(("global", "webservice")) and not owner.top.has("global"):
        causes.append(f"Defining type for global {kind} must be declared as global")
    for cause in causes:
        owner.report(member.at, cause)


def _errors_in_class(owner: UserClass) -> Iterator[str]:
    if not owner.outer and is_private(owner.tree) and not owner.is_test:
        yield "Top-level type must have public or global visibility"
    if not owner.outer and len(owner.name) > _CLASS_NAME_LENGTH_MAX:
        yield f"Identifier name is too long: {owner.name}"
    if owner.has("@istest") and (
        owner.outer or owner.kind is not TypeKind.CLASS or owner.type.is_a(EXCEPTION)
    ):
        yield "Only top-level non-exception class types can be marked as tests"
    if owner.kind is TypeKind.INTERFACE and (owner.variables or owner.tree.implements):
        yield "An interface has only methods, and can only extend another"
    methods = owner.signatures.values()
    for mark in _ONE_TO_A_CLASS:
        is_allowed = mark == "@testsetup" and owner.file.api_version < _ONE_SETUP_FROM
        if sum(method.has(mark) for method in methods) > 1 and not is_allowed:
            yield f"Only one method per type can be defined with: {mark}"
    declared = [owner.tree, *filter(None, (method.declaration for method in methods))]
    if any(each.modifiers.is_on("istest", "seealldata") for each in declared):
        if any(method.has("@testsetup") for method in methods):
            yield "A test class with a test setup method cannot use @isTest(SeeAllData=true)"
        if owner.tree.modifiers.is_on("istest", "isparallel"):
            yield "A test class with @isTest(IsParallel=true) cannot use @isTest(SeeAllData=true)"
    for overloads in owner.methods.values():
        is_overloaded = sum(method.has("@auraenabled") for method in overloads) > 1
        if is_overloaded and owner.file.api_version >= _AURA_OVERLOADS_REFUSED_FROM:
            yield f"Overload of AuraEnabled method: {overloads[0].name} overload is not permitted"


def _errors_in_method(owner: UserClass, method: Method) -> Iterator[str]:
    assert method.declaration
    if len(method.parameters) > _PARAMETERS_MAX:
        yield f"Invalid number of parameters exceeds: {_PARAMETERS_MAX}"
    if method.name == INIT and owner.type.is_a(EXCEPTION) and method.parameters in EXCEPTION_CONSTRUCTORS:
        yield f"System exception constructor already defined: {method}"
    for word in filter(method.has, ("abstract", "override")):
        if is_private(method.declaration) and owner.file.api_version >= _SCOPE_REQUIRED_FROM:
            yield f"{word.title()} methods require at least one of the following: global, public, protected"
    is_final = not (owner.has("virtual") or owner.has("abstract"))
    if method.has("protected") and is_final and method.name != INIT and not method.has("override"):
        yield "New protected methods cannot be defined in non-virtual classes"


def _errors_in_entry_point(owner: UserClass, method: Method) -> Iterator[str]:
    """The errors in a method that the platform calls, such as a test or an invocable method."""
    for mark in () if method.is_static else filter(method.has, _STATIC_ONLY):
        yield f"{mark} methods must be declared as static"
    if any(map(method.has, _TESTS)):
        if method.parameters:
            yield "Test methods must have no arguments"
        if not owner.has("@istest") and owner.file.api_version >= _TESTS_APART_FROM:
            yield "Defining type for test methods must be declared as IsTest"
    if method.has("@invocablemethod"):
        if [each.info for each in method.parameters] not in ([], [LIST.info]):
            yield "InvocableMethod methods take one List, or nothing"
        if method.returns.info not in (VOID.info, LIST.info):
            yield f"InvocableMethod methods do not support return type of {method.returns}"


def _is_primitive_or_collection(of: Type) -> bool:
    """Whether the type is a primitive or a collection of primitives."""
    parts = of.args if of.info in (LIST.info, SET.info, MAP.info) else (of,)
    return all(each.kind in (TypeKind.PRIMITIVE, TypeKind.UNKNOWN) for each in parts)
