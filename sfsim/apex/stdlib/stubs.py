"""Test.createStub: an object whose methods all go to a StubProvider."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.link import python_class
from sfsim.apex.registry import apex, declare_interface, library_slot
from sfsim.apex.runtime.casts import STUB_SUFFIX, cast
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import TO_STRING, ApexList, Instance
from sfsim.apex.types import OBJECT, STRING, TYPE, VOID, Method, Type, TypeInfo, TypeKind, list_of
from sfsim.errors import TypeException

declare_interface(
    "System.StubProvider",
    "Object StubProvider.handleMethodCall(Object, String, Type, List<Type>, List<String>, List<Object>)",
)
_HANDLE = library_slot("StubProvider", "handleMethodCall", 6)


@apex("static Object Test.createStub(Type, StubProvider)", cpu_us=100)  # assumed
def create_stub(rt: Runtime, of: Type, provider: Instance) -> Instance:
    """No constructor runs, so the stub's fields are null."""
    if not rt.in_test:
        raise TypeException("Test.createStub() can only be invoked from a test")
    if not isinstance(of.info, UserClass) or of.kind is TypeKind.ENUM:
        raise TypeException("Test.createStub() can only be called with classes in the current namespace")
    if refusal := _why_not_stubbed(of.info):
        raise TypeException(f"Test.createStub() cannot be called with {refusal}")  # The message is assumed.
    stub = stub_class(of.info)(rt)
    vars(stub)["provider"] = provider
    return stub


def _why_not_stubbed(info: UserClass) -> str | None:
    if info.kind is not TypeKind.CLASS:
        return None
    if info.outer:
        return "an inner class"
    declared = [each for each in info.constructors if each.declaration]
    return (
        "a class that has only private constructors"
        if declared and not any(map(_is_open, declared))
        else None
    )


def _is_open(method: Method) -> bool:
    return method.owner.kind is TypeKind.INTERFACE or any(map(method.has, ("public", "global", "protected")))


@lru_cache(maxsize=256)
def stub_class(stubbed: UserClass) -> type[Instance]:
    info = TypeInfo(f"{stubbed.name}{STUB_SUFFIX}", TypeKind.CLASS)
    info.parent = stubbed.type
    members = {}
    for method in reversed(list(_stubbed_methods(stubbed))):
        members[method.slot] = _handled(method)
        if method.name.lower() == "tostring" and not method.parameters:
            members[TO_STRING] = members[method.slot]
    return type(info.name, (python_class(stubbed),), {**members, "info": info})


def _stubbed_methods(stubbed: UserClass) -> Iterator[Method]:
    """The nearest first. Static and private methods, and properties, are not stubbed."""
    for owner in stubbed.ancestors:
        for overloads in owner.methods.values() if isinstance(owner, UserClass) else ():
            yield from (method for method in overloads if _is_open(method) and not method.is_static)


def _handled(method: Method) -> Callable[..., Any]:
    assert method.declaration
    names = [parameter.name for parameter in method.declaration.parameters]

    def call(stub: Any, rt: Runtime, *args: Any) -> Any:
        result = getattr(stub.provider, _HANDLE)(
            rt,
            stub,
            method.name,
            method.returns,
            ApexList(list_of(TYPE), method.parameters),
            ApexList(list_of(STRING), names),
            ApexList(list_of(OBJECT), args),
        )
        return None if method.returns is VOID else cast(result, method.returns)

    return call
