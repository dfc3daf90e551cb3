"""Math."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from functools import partial

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.operators import divide_by_zero, to_decimal, wrap_integer, wrap_long
from sfsim.apex.stdlib.decimals import rounded
from sfsim.apex.stdlib.numbers import round_double
from sfsim.apex.stdlib.randomness import generator

declare("System.Math")

apex("static Double Math.E")(lambda: math.e)
apex("static Double Math.PI")(lambda: math.pi)
apex("static Double Math.random()")(lambda rt: generator(rt).random())
apex("static Integer Math.abs(Integer)")(lambda number: wrap_integer(abs(number)))
apex("static Long Math.abs(Long)")(lambda number: wrap_long(abs(number)))
apex("static Double Math.abs(Double)")(math.fabs)
apex("static Decimal Math.signum(Decimal)")(lambda number: number.compare(0))
apex("static Double Math.signum(Double)")(
    lambda number: 1.0 if number > 0 else -1.0 if number < 0 else number
)


@apex("static Integer Math.mod(Integer, Integer)", "static Long Math.mod(Long, Long)")
def mod(number: int, divisor: int) -> int:
    """The result has the sign of `number`."""
    if number >= 0 and divisor > 0:
        return number % divisor
    if not divisor:
        divide_by_zero()
    return -(-number % abs(divisor)) if number < 0 else number % -divisor


def _declare_extreme(name: str, pick: Callable[[float, float], float]) -> None:
    apex(*(f"static {kind} Math.{name}({kind}, {kind})" for kind in ("Integer", "Long", "Decimal")))(pick)
    apex(f"static Double Math.{name}(Double, Double)")(lambda a, b: b if math.isnan(b) else pick(a, b))


_declare_extreme("max", max)
_declare_extreme("min", min)


def _whole_double(to_whole: Callable[[float], int], number: float) -> float:
    return math.copysign(to_whole(number), number) if math.isfinite(number) else number


_WHOLES: dict[str, tuple[Callable[[float], int], str]] = {
    "ceil": (math.ceil, ROUND_CEILING),
    "floor": (math.floor, ROUND_FLOOR),
    "rint": (round, ROUND_HALF_EVEN),
}
for _name, (_to_whole, _rounding) in _WHOLES.items():
    apex(f"static Double Math.{_name}(Double)")(partial(_whole_double, _to_whole))
    apex(f"static Decimal Math.{_name}(Decimal)")(partial(rounded, scale=0, rounding=_rounding))


@apex("static Integer Math.round(Double)", "static Integer Math.round(Decimal)")
def round_to_integer(number: float | Decimal) -> int:
    whole = int(
        round_double(number) or 0 if isinstance(number, float) else rounded(number, 0, ROUND_HALF_EVEN)
    )
    if whole != wrap_integer(whole):
        raise ApexError("System.MathException", f"Integer overflow: {whole}")
    return whole


@apex("static Double Math.pow(Double, Double)")
def power(base: float, exponent: float) -> float:
    infinity = math.copysign(math.inf, base if exponent % 2 == 1 else 1)
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return infinity
    except ValueError:
        return math.nan if base else infinity


def _as_in_java(function: Callable[..., float], *numbers: float) -> float:
    """Where Python raises, Java answers with an infinity or NaN."""
    try:
        return function(*numbers)
    except OverflowError:
        return math.copysign(math.inf, numbers[0] if function is math.sinh else 1)
    except ValueError:
        return -math.inf if numbers[0] == 0 else math.nan


def _through_double(function: Callable[..., float], *numbers: Decimal) -> Decimal | None:
    return to_decimal(_as_in_java(function, *map(float, numbers)))


def _cbrt(number: float) -> float:
    """C's cube root is not exact even for perfect cubes."""
    root = math.cbrt(number)
    return float(round(root)) if math.isfinite(root) and round(root) ** 3 == number else root


_CALLS: dict[str, Callable[..., object]] = {"Double": _as_in_java, "Decimal": _through_double}
_FUNCTIONS = "acos asin atan atan2 cbrt cos cosh exp log log10 sin sinh sqrt tan tanh"
for _name in _FUNCTIONS.split():
    for _kind, _call in _CALLS.items():
        _parameters = f"{_kind}, {_kind}" if _name == "atan2" else _kind
        _function = _cbrt if _name == "cbrt" else getattr(math, _name)
        apex(f"static {_kind} Math.{_name}({_parameters})")(partial(_call, _function))
