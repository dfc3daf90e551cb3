"""Apex's operators, where Python's own would give another answer."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import ROUND_HALF_EVEN, Context, Decimal, Inexact
from typing import Any, NoReturn

from sfsim.apex.registry import library_slot
from sfsim.apex.runtime.data import PagedRows
from sfsim.apex.runtime.exceptions import ApexError, null_pointer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, Collection, Instance, Long, type_of
from sfsim.apex.types import SOBJECT, Method, list_of
from sfsim.database.transaction import QueryLocator
from sfsim.errors import FinalException, ListException, Unsupported
from sfsim.scheduler.jobs import UnexpectedException
from sfsim.schema.ids import code_id
from sfsim.schema.values import fold

INTEGER_MIN, INTEGER_MAX = -(2**31), 2**31 - 1
_DIGITS_MAX = 4_000
EXACT = Context(prec=_DIGITS_MAX, Emax=_DIGITS_MAX, Emin=-_DIGITS_MAX, traps=[Inexact])
_QUOTIENT = Context(prec=33, rounding=ROUND_HALF_EVEN, Emax=_DIGITS_MAX, Emin=-_DIGITS_MAX)  # reported
_ITERATOR = library_slot("Iterable", "iterator", 0)
_HAS_NEXT, _NEXT = library_slot("Iterator", "hasNext", 0), library_slot("Iterator", "next", 0)


def wrap_integer(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def wrap_long(number: int) -> Long:
    return Long((number + 2**63) % 2**64 - 2**63)


def divide_by_zero() -> NoReturn:
    raise ApexError("System.MathException", "Divide by 0")


def whole_quotient(left: int, right: int) -> int:
    """Integer division, rounded toward zero."""
    if not right:
        divide_by_zero()
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def double_quotient(left: float, right: float) -> float:
    return left / right if right else divide_by_zero()


def decimal_quotient(left: Decimal, right: Decimal) -> Decimal:
    return _QUOTIENT.divide(left, right) if right else divide_by_zero()


def _exactly(operation: Callable[[Decimal, Decimal], Decimal]) -> Callable[[Decimal, Decimal], Decimal]:
    def exact(left: Decimal, right: Decimal) -> Decimal:
        try:
            return operation(left, right)
        except ArithmeticError:
            raise Unsupported(f"a Decimal of more than {EXACT.prec} digits") from None

    return exact


DECIMAL_OPERATIONS = {
    "+": _exactly(EXACT.add),
    "-": _exactly(EXACT.subtract),
    "*": _exactly(EXACT.multiply),
    "/": _exactly(decimal_quotient),
}


def shift(symbol: str, number: int, by: int, bits: int) -> int:
    by &= bits - 1
    return number << by if symbol == "<<" else (number % 2**bits if symbol == ">>>" else number) >> by


def add_days(moment: date, days: int | float | Decimal) -> date:
    try:
        return moment + timedelta(milliseconds=round(float(days) * 86_400_000))
    except (OverflowError, ValueError):
        raise Unsupported("a date outside the years 1 to 9999") from None


def to_integer(number: int | float | Decimal | None) -> int | None:
    if isinstance(number, float):  # Java clamps a Double to the range.
        return 0 if math.isnan(number) else int(max(INTEGER_MIN, min(INTEGER_MAX, number)))
    return None if number is None else wrap_integer(int(number))


def to_long(number: int | float | Decimal | None) -> Long | None:
    if isinstance(number, float):
        return Long(0 if math.isnan(number) else max(-(2**63), min(2**63 - 1, number)))
    return None if number is None else wrap_long(int(number))


def to_double(number: int | float | Decimal | None) -> float | None:
    return None if number is None else float(number)


def to_decimal(number: int | float | Decimal | None) -> Decimal | None:
    if isinstance(number, float) and not math.isfinite(number):
        raise ApexError("System.MathException", "Infinite or NaN")
    return None if number is None else Decimal(repr(number) if isinstance(number, float) else number)


def to_datetime(day: date | None) -> datetime | None:
    return (
        day
        if day is None or isinstance(day, datetime)
        else datetime(day.year, day.month, day.day, tzinfo=UTC)
    )


def checked_id(text: str | None) -> str | None:
    if text is None:
        return None
    if record_id := code_id(text):
        return record_id
    raise ApexError("System.StringException", f"Invalid id: {text}")


def same_text(left: str | None, right: str | None) -> bool:
    return left == right or (left is not None and right is not None and fold(left) == fold(right))


def same_id(left: str | None, right: str | None) -> bool:
    """Compare an Id with a String. It throws if the String is not a valid Id."""
    return checked_id(left) == checked_id(right)


def equal(left: Any, right: Any) -> bool:
    """`==` for values whose types are known only at run time."""
    if left is None or right is None:
        return left is right
    if isinstance(left, str):
        return isinstance(right, str) and same_text(left, right)
    if isinstance(left, bool) != isinstance(right, bool):
        return False
    if isinstance(left, float) != isinstance(right, float) and Decimal in (type(left), type(right)):
        return to_decimal(left) == to_decimal(right)
    if isinstance(left, date) and isinstance(right, date):
        return to_datetime(left) == to_datetime(right)
    if isinstance(left, Collection) and type_of(left).info is not type_of(right).info:
        return False
    return bool(left == right)


def identical(left: Any, right: Any) -> bool:
    """`===`. Reported: equal texts are one object. Assumed: equal whole numbers are too."""
    if isinstance(left, str):
        return isinstance(right, str) and left == right
    return left is right or (isinstance(left, int) and type(left) is type(right) and left == right)


def _null_is_false(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: left is not None and right is not None and compare(left, right)


def _null_is_least(compare: Callable[[Any, Any], bool], key: Callable[[str], str]) -> Callable[..., bool]:
    return lambda left, right: compare(*((text is not None, key(text or "")) for text in (left, right)))


_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS = {symbol: _null_is_false(compare) for symbol, compare in _ORDERS.items()}
TEXT_COMPARISONS = {symbol: _null_is_least(compare, fold) for symbol, compare in _ORDERS.items()}
ID_COMPARISONS = {symbol: _null_is_least(compare, str) for symbol, compare in _ORDERS.items()}


def checked_index(items: ApexList | None, index: int | None) -> int:
    if items is None or index is None:
        null_pointer()
    if not 0 <= index < len(items):
        raise ListException(f"List index out of bounds: {index}")
    return index


def get_element(items: ApexList, index: int) -> Any:
    return items[checked_index(items, index)]


def set_element(items: ApexList, index: int, value: Any) -> Any:
    checked_index(items, index)
    if items.read_only:
        items.check_changeable()
    items[index] = value
    return value


def set_attribute(holder: object, name: str, value: Any) -> Any:
    setattr(null_pointer() if holder is None else holder, name, value)
    return value


def assign_final(earlier: object, value: Any) -> Any:
    """Check that a final local variable is assigned only once."""
    if earlier is not None:
        raise FinalException("Final variable has already been initialized")
    return value


def elements(rt: Runtime, source: Any) -> Iterator[Any]:
    """The items of a for loop. A library object that can be iterated is a Python iterable."""
    if source is None:
        null_pointer()
    if isinstance(source, Instance):
        iterator = getattr(source, _ITERATOR)(rt)
        yield from _walk(rt, iterator) if isinstance(iterator, Instance) else elements(rt, iterator)
    elif isinstance(source, Collection):
        assert isinstance(source, Iterable)
        source.readers += 1
        try:
            yield from source
        finally:
            source.readers -= 1
    elif isinstance(source, QueryLocator):
        yield from PagedRows(rt, ApexList(list_of(SOBJECT), rt.txn.read_locator(source)))
    else:
        yield from source


def _walk(rt: Runtime, iterator: Instance) -> Iterator[Any]:
    while getattr(iterator, _HAS_NEXT)(rt):
        yield getattr(iterator, _NEXT)(rt)


def dispatch(rt: Runtime, method: Method, receiver: Any, *args: Any) -> Any:
    """Call a library method that the receiver's own class may implement or override."""
    if override := getattr(receiver, method.slot, None):
        return override(rt, *args)
    if method.function is None:
        raise Unsupported(f"{method.owner.name}.{method.name} on an object of the platform's own")
    return method.function(rt, receiver, *args) if method.takes else method.function(receiver, *args)


def unsupported(cause: str, fix: str | None, file: str, line: int) -> NoReturn:
    raise Unsupported(cause, file=file, line=line, fix=fix)


def not_deployable(cause: str, fix: str | None, file: str, line: int) -> NoReturn:
    raise UnexpectedException(f"{cause} ({file}:{line})", fix=fix)
