"""Prints docs/reference/apex-library.md, the list of what the library declares."""

from collections.abc import Iterator
from itertools import groupby

from sfsim.apex import stdlib  # noqa: F401  # declares the library
from sfsim.apex.registry import LIBRARY
from sfsim.apex.types import CLASS, ENUM, EXCEPTION, VOID, Kind, Method, Type, TypeInfo

_INTRODUCTION = """\
# The Apex library

These are the platform's types and members that sfsim runs. Any other, and some cases of these,
[end as unsupported](apex.md#what-sfsim-lacks) when reached. None has been checked on a real org.

`python -m sfsim.apex.reference > docs/reference/apex-library.md` writes this page.
"""
_TITLES = {CLASS.info: "Every class", ENUM.info: "Every enum"}


def page() -> str:
    infos = sorted(LIBRARY.values(), key=lambda info: (_namespace(info).lower(), _short(info.type).lower()))
    lines = [_INTRODUCTION]
    for namespace, group in groupby((info for info in infos if info is not VOID.info), _namespace):
        lines += _section(namespace, list(group))
    return "\n".join(lines)


def _section(namespace: str, infos: list[TypeInfo]) -> Iterator[str]:
    yield from (f"## {namespace}", "", "| Type | Members |", "|---|---|")
    bare = [info for info in infos if info.parent is EXCEPTION and not (info.methods or info.variables)]
    for info in infos:
        if info not in bare:
            members = ", ".join(f"`{member}`" for member in _members(info))
            yield f"| {_TITLES.get(info, _short(info.type))} | {members} |"
    if bare:
        yield f"| Exceptions | {', '.join(_short(info.type) for info in bare)} |"
    yield ""


def _namespace(info: TypeInfo) -> str:
    namespace, dot, _ = info.name.partition(".")
    return namespace if dot else "System"


def _short(of: Type) -> str:
    name = of.info.name.partition(".")[2] or of.info.name
    return f"{name}<{','.join(map(_short, of.args))}>" if of.args else name


def _members(info: TypeInfo) -> Iterator[str]:
    if info.kind is Kind.CLASS and info.parent and info.parent is not EXCEPTION:
        yield f"extends {_short(info.parent)}"
    yield from (constant.name for constant in info.constants.values())
    yield from sorted(variable.name for variable in info.variables.values())
    yield from sorted(_call("new", each) for each in info.constructors)
    yield from sorted(_call(each.name, each) for overloads in info.methods.values() for each in overloads)


def _call(name: str, method: Method) -> str:
    return f"{name}({', '.join(map(_short, method.parameters))})"


if __name__ == "__main__":
    print(page(), end="")
