"""Which members of an object go into JSON and come out of it."""

from dataclasses import MISSING, fields, is_dataclass
from functools import cache

from sfsim.apex.classes import UserClass
from sfsim.apex.registry import PYTHON_TYPES
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.stdlib.holders import attribute_of
from sfsim.apex.types import Type, TypeInfo, Variable
from sfsim.errors import Unsupported

VALUE_US = 2  # assumed: reading or writing one value
CHARACTER_US = 0.01  # assumed
_NEVER_JSON = (
    "System.Type",
    "Schema.SObjectType",
    "Schema.SObjectField",
    "Object",
    "System.HttpRequest",
    "System.HttpResponse",
)


def json_error(message: str) -> ApexError:
    return ApexError("System.JSONException", message)


def check_access(info: UserClass, ability: str) -> None:
    """`ability` is a parameter of @JsonAccess. All of an org's code counts as one namespace and package."""
    if str(info.tree.modifiers.annotations.get("jsonaccess", {}).get(ability)).lower() == "never":
        raise json_error(f"Type cannot be {ability.removesuffix('able')}ed")  # The message is assumed.


def members(info: TypeInfo) -> list[Variable]:
    """The members in Salesforce's order: a superclass's first, and each class's from Z to A."""
    return [
        variable
        for ancestor in reversed(info.ancestors)
        for _, variable in sorted(ancestor.variables.items(), reverse=True)
        if not variable.is_static
        and not (variable.declaration and "transient" in variable.declaration.modifiers.words)
    ]


@cache
def plain_class(of: Type) -> type:
    """The dataclass of a library type that JSON can hold.

    Every property must be a dataclass field with a default.
    """
    if str(of) in _NEVER_JSON:
        raise json_error(f"Apex Type unsupported in JSON: {of}")
    python = next((python for python, declared in PYTHON_TYPES.items() if declared is of), object)
    optional = {
        each.name
        for each in (fields(python) if is_dataclass(python) else ())
        if each.default is not MISSING or each.default_factory is not MISSING
    }
    needed = {attribute_of(variable.name) for variable in members(of.info)}
    if not (is_dataclass(python) and needed and needed <= optional and len(optional) == len(fields(python))):
        raise Unsupported(f"{of} in JSON")
    return python
