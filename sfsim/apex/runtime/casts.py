"""Casts and `instanceof`, for values whose type is known only at run time."""

import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

from sfsim.apex import types
from sfsim.apex.conversions import assignable
from sfsim.apex.runtime import operators
from sfsim.apex.runtime.values import ApexList, ApexMap, BoxedId, Instance, Long, plain_value, type_of
from sfsim.apex.types import ID, NAME, OBJECT, SOBJECT, STRING, MissingClass, Type, TypeKind
from sfsim.errors import TypeException, Unsupported
from sfsim.records.record import Record
from sfsim.schema.ids import code_id
from sfsim.schema.standard import standard_schema

STUB_SUFFIX = "__sfdc_ApexStub"

# For each type, the function that converts an assignable value to it.
CONVERTERS: dict[Type, Callable[[Any], Any]] = {
    types.INTEGER: operators.to_integer,
    types.LONG: operators.to_long,
    types.DOUBLE: operators.to_double,
    types.DECIMAL: operators.to_decimal,
    types.DATETIME: operators.to_datetime,
    ID: operators.checked_id,
}
WIDE_TYPES = {types.LONG: Long, types.DOUBLE: float, types.DECIMAL: Decimal, types.DATETIME: datetime}


def boxed_id(record_id: str | None) -> BoxedId | None:
    return None if record_id is None else BoxedId(record_id)


def converted(value: Any, wanted: Type) -> Any:
    """Convert an assignable value to `wanted`, which must not be Object."""
    value, convert = plain_value(value), CONVERTERS.get(wanted)
    return convert(value) if convert else value


def is_instance(value: Any, wanted: Type) -> bool:
    if value is None:
        return False
    actual = type_of(value)
    if missing := actual.info.missing_ancestor:
        return _is_instance_of_partly_known(actual, wanted, missing)
    if wanted.kind is TypeKind.UNKNOWN:
        return False
    if actual is STRING and wanted is ID:
        return code_id(value) is not None
    if actual is NAME and wanted is not NAME and wanted.kind is TypeKind.SOBJECT:
        return _names(value, wanted)
    if not wanted.args:
        return assignable(actual, wanted) if actual.kind is TypeKind.PRIMITIVE else actual.is_a(wanted)
    # Reported: an Iterator<Object> of the user's own may be taken for an Iterator of anything.
    untyped = Type(wanted.info, (OBJECT,))
    return assignable(actual, wanted) or (isinstance(value, Instance) and untyped in actual.lineage())


def _is_instance_of_partly_known(actual: Type, wanted: Type, missing: MissingClass) -> bool:
    """`instanceof` for a class with a missing ancestor.

    That ancestor might extend any interface, so the run stops unless the answer is certain.
    """
    if actual.is_a(wanted) or wanted.kind not in (TypeKind.INTERFACE, TypeKind.UNKNOWN):
        return actual.is_a(wanted)
    raise missing.as_unsupported()


def _names(parent: Record, wanted: Type) -> bool:
    """Whether a polymorphic parent is of this type."""
    standard = standard_schema().of_id(dict.get(parent, "Id") or "")
    name = standard.name if standard else dict.get(parent, "Type")
    if name is None and "__" in wanted.info.name:
        raise Unsupported("the type of a custom parent that may be of several types", fix="select its Type")
    return bool(name == wanted.info.name)


def cast(value: Any, wanted: Type) -> Any:
    if value is None or wanted is OBJECT:
        return value
    if (
        (is_instance(value, wanted) and not _holds_other_records(value, wanted))
        or (wanted is ID and isinstance(value, str))
        or _holds_records(value, wanted)
    ):
        return converted(value, wanted)
    raise TypeException(f"Invalid conversion from runtime type {_shown(type_of(value))} to {_shown(wanted)}")


def _shown(of: Type) -> str:
    return re.sub(r"(?<=[<,])Object(?=[,>])", "ANY", str(of).removesuffix(STUB_SUFFIX))


def _holds_other_records(value: Any, wanted: Type) -> bool:
    """Reported: `instanceof` takes a List<SObject> for any list, so a cast checks the elements."""
    if not (isinstance(value, ApexList) and value.type.args[0] is SOBJECT and wanted.args):
        return False
    return not all(item is None or is_instance(item, wanted.args[0]) for item in value)


def _holds_records(value: Any, wanted: Type) -> bool:
    """A Map<Id, SObject> may be cast to a map of what it holds."""
    if not (isinstance(value, ApexMap) and value.type.info is wanted.info and value.type.args[1] is SOBJECT):
        return False
    fits = all(item is None or is_instance(item, wanted.args[1]) for item in value.values())
    return fits and value.type.args[0] == wanted.args[0] and wanted.args[1].kind is TypeKind.SOBJECT
