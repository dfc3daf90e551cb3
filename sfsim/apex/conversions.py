"""Which types convert to which, and at what cost. Overload resolution picks the lowest total cost."""

from sfsim.apex.types import (
    DATE,
    DATETIME,
    DECIMAL,
    DOUBLE,
    ID,
    ITERABLE,
    LIST,
    MAP,
    NAME,
    NULL,
    NUMBERS,
    OBJECT,
    SET,
    SOBJECT,
    STRING,
    VOID,
    Type,
    TypeKind,
)

_TO_OBJECT = 100
_CHECKED = 200  # Such a conversion can fail at run time, so it is the last choice.
_IMPLICIT = {
    **{(low, high): rank for n, low in enumerate(NUMBERS) for rank, high in enumerate(NUMBERS[n + 1 :], 1)},
    (DECIMAL, DOUBLE): 4,
    (ID, STRING): 1,
    (STRING, ID): 50,
    (DATE, DATETIME): 1,
}


def distance(given: Type, wanted: Type) -> int | None:
    """The cost of a conversion: 0 for the same type, more for a looser fit, and None if it is not allowed."""
    if given == wanted:
        return 0
    if given is VOID:
        return None
    if given is NULL or given.kind is TypeKind.UNKNOWN or wanted.kind is TypeKind.UNKNOWN:
        return 0 if given is NULL else 1
    if wanted is OBJECT:
        return _TO_OBJECT
    if given.kind is TypeKind.PRIMITIVE:
        return _IMPLICIT.get((given, wanted))
    if NAME in (given, wanted) and given.kind is wanted.kind is TypeKind.SOBJECT:
        return _CHECKED
    steps = given.info.ancestors.get(wanted.info)
    if steps is None:
        return 1 if has_unknown_ancestor(given) and wanted.kind is TypeKind.INTERFACE else None
    if not wanted.args:
        return steps
    inherited = next(ancestor for ancestor in given.lineage() if ancestor.info is wanted.info)
    arguments = _argument_distance(given, inherited, wanted)
    return None if arguments is None else steps + arguments


def _argument_distance(of: Type, given: Type, wanted: Type) -> int | None:
    """The cost of converting the type arguments.

    `given` is the ancestor of `of` that has the generic type of `wanted`.
    """
    total = 0
    for position, (has, wants) in enumerate(zip(given.args, wanted.args, strict=False)):
        fit = distance(has, wants)
        is_key = given.info is SET.info or (given.info is MAP.info and position == 0)
        if fit is None and not is_key and has is SOBJECT and wants.kind is TypeKind.SOBJECT:
            fit = _CHECKED if given.info in (LIST.info, ITERABLE.info) else None
        # Reported: a Set<String> is not even an Iterable<Id>.
        if of.info is SET.info and (has, wants) == (STRING, ID):
            return None
        if fit is None and has is OBJECT and of.info is ITERABLE.info:
            fit = _CHECKED
        if fit is None or (is_key and fit and TypeKind.UNKNOWN not in (has.kind, wants.kind)):
            return None
        total += fit
    return total


def has_unknown_ancestor(of: Type) -> bool:
    return any(ancestor.kind is TypeKind.UNKNOWN for ancestor in of.info.ancestors)


def is_known(of: Type) -> bool:
    """Whether sfsim knows all the ancestors of this type and of its type arguments."""
    return not has_unknown_ancestor(of) and all(map(is_known, of.args))


def assignable(given: Type, wanted: Type) -> bool:
    return distance(given, wanted) is not None


def castable(given: Type, wanted: Type) -> bool:
    """Whether a value of the one type could turn out to be of the other."""
    if assignable(given, wanted) or assignable(wanted, given):
        return given is not VOID
    if given.info is wanted.info:
        return all(map(castable, given.args, wanted.args))
    kinds = {given.kind, wanted.kind}
    return TypeKind.INTERFACE in kinds and kinds <= {TypeKind.INTERFACE, TypeKind.CLASS}


def common_type(left: Type, right: Type) -> Type | None:
    """The type of `test ? left : right`."""
    if left is NULL or right is NULL:
        return right if left is NULL else left
    forward, back = distance(left, right), distance(right, left)
    if forward is not None and (back is None or forward <= back):
        return right
    if back is not None:
        return left
    if TypeKind.PRIMITIVE in (left.kind, right.kind):
        return None
    return next((ancestor for ancestor in left.lineage() if assignable(right, ancestor)), None)
