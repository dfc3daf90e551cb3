"""The classes of Python packages, as Apex sees them."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from sfsim.apex.registry import PYTHON_TYPES, add_member, declared_type, parse_type
from sfsim.apex.runtime.casts import cast
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, ApexMap, ApexSet, as_declared_type, plain_value
from sfsim.apex.types import SOBJECT, VOID, PackagedClass, Type, TypeInfo, TypeKind, sobject_type
from sfsim.database.code import Interface
from sfsim.errors import InputError
from sfsim.packages.apex_api import declarations
from sfsim.packages.api import PackageClass, Trigger, interfaces_of
from sfsim.packages.deployed import PythonClass
from sfsim.packages.package import Package

_SIGNATURE = re.compile(
    r"new ?(?P<made>\(.*\))|(?P<static>static )?(?P<type>[\w.]+(?:<.+?>+)?) (?P<name>\w+)(?P<takes>\(.*\))?"
)


def packaged_types(packages: tuple[Package, ...]) -> Mapping[str, TypeInfo]:
    """The packages' classes by lower-case name, with and without the namespace.

    The same packages always give the same objects, so that compiled code stays valid.
    """
    found: dict[str, TypeInfo] = {}
    for package in sorted(packages, key=lambda each: each.name):
        for name, info in _types_of(package).items():
            found.setdefault(name, info)
            found[info.name.lower()] = info
    return found


@cache
def _info_of(cls: type[PackageClass], namespace: str) -> PackagedClass:
    info = PackagedClass(f"{namespace}.{cls.__name__}".removeprefix("."), TypeKind.CLASS)
    info.interfaces = tuple(
        Type(declared_type(each).info, (SOBJECT,) if each is Interface.BATCHABLE else ())
        for each in sorted(interfaces_of(cls))
    )
    PYTHON_TYPES[cls] = info.type
    return info


@cache
def _types_of(package: Package) -> dict[str, TypeInfo]:
    classes = [cls for cls in package.classes if not issubclass(cls, Trigger)]
    infos: dict[str, TypeInfo] = {cls.__name__.lower(): _info_of(cls, package.namespace) for cls in classes}

    def resolve(name: str) -> Type:
        if name.lower() in infos:
            return infos[name.lower()].type
        found = sobject_type(name) if "__" in name else declared_type(name)
        if found.kind is TypeKind.UNKNOWN:
            raise InputError(f"package {package.name}: Apex has no type {name!r}")
        return found

    for cls in classes:
        info = infos[cls.__name__.lower()]
        info.methods, info.variables, info.constructors = {}, {}, []
        implicit = [("__init__", "new()")] if cls.__init__ is object.__init__ else []
        for member, signature in dict.fromkeys([*implicit, *declarations(cls)]):
            _declare(cls, info, member, signature, resolve)
    return infos


def _declare(
    cls: type, info: TypeInfo, member: str | None, signature: str, resolve: Callable[[str], Type]
) -> None:
    parts = _SIGNATURE.fullmatch(signature)
    kind = "attribute" if member is None else "made" if member == "__init__" else "takes"
    if parts is None or kind != ("made" if parts["made"] else "takes" if parts["takes"] else "attribute"):
        raise InputError(
            f"{cls.__name__}: {signature!r} is not a signature for what it decorates",
            fix='write "new(Integer)" on __init__, "void stop()" on a method, "String NAME" on the class',
        )
    returns = info.type if parts["made"] else parse_type(parts["type"].replace(" ", ""), resolve)

    def call(rt: Runtime, *args: Any) -> Any:
        target, *values = (cls, *args) if parts["made"] or parts["static"] else args
        if member is None:
            return _to_apex(getattr(target, parts["name"]), returns)
        deployed, txn, values = rt.db.code[info.name], rt.txn, list(map(_to_python, values))
        assert isinstance(deployed, PythonClass)
        with txn.inside(deployed.unit):
            if parts["made"]:
                return deployed.run(txn, lambda _: cls(*values))
            result = deployed.run(txn, lambda calls: getattr(target, member)(calls, *values))
        return None if returns is VOID else _to_apex(result, returns)

    if parts["made"]:
        add_member(f"new {cls.__name__}{parts['made']}", call, resolve)
    else:
        whole = f"{parts['static'] or ''}{parts['type']} {cls.__name__}.{parts['name']}{parts['takes'] or ''}"
        add_member(whole, call, resolve)


def _to_python(value: Any) -> Any:
    """Convert an Apex value for a package.

    Collections are copied, so the package cannot change the caller's.
    """
    if isinstance(value, ApexMap):
        return {_to_python(key): _to_python(item) for key, item in value.items()}
    if isinstance(value, ApexList | ApexSet):
        return (list if isinstance(value, ApexList) else set)(map(_to_python, value))
    return plain_value(value)


def _to_apex(value: Any, declared: Type) -> Any:
    return cast(
        as_declared_type(sorted(value, key=repr) if isinstance(value, set) else value, declared), declared
    )
