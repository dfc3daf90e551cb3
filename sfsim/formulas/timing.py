"""How a formula with NOW() changes during a day, so that a query can tell for how long a result holds.

A term is monotonic if it can only rise, or only fall, as time passes: `NOW() - CreatedDate`, or that `> 30`.
Where such a term feeds anything else, such as the test of an IF, it becomes a checkpoint: the formula reports
its value to the FormulaContext. If a record's checkpoints are equal at two moments, they were constant in
between, and so the formula's result moved in one direction at most.
"""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sfsim.formulas.terms import Scope, Term, ValueKind

# The result of each of these is monotonic if its first argument is.
_FOLLOW_FIRST = (
    *("-", "CEILING", "FLOOR", "MCEILING", "MFLOOR", "ROUND", "TRUNC"),
    *("DATEVALUE", "DATETIMEVALUE", "UNIXTIMESTAMP"),
)
_ONE_WAY_OPERATORS = frozenset(("+", "-", "*", "/", "<", ">", "<=", ">="))


def timed_arguments(function: str, arguments: Sequence[Term]) -> tuple[list[Term], bool]:
    """Return the arguments with checkpoints added, and whether the call is monotonic."""
    count = len(arguments)
    followed: Sequence[int] = ()
    if function in _FOLLOW_FIRST:
        followed = [0]
    elif function == "IF":
        followed = [1, 2]
    elif function == "CASE":
        followed = [*range(2, count, 2), count - 1]
    elif function in ("BLANKVALUE", "NULLVALUE"):
        followed = [0, 1]
    elif function in ("MAX", "MIN") and sum(each.is_monotonic for each in arguments) == 1:
        followed = range(count)
    timed = [each if at in followed else _checkpoint(each) for at, each in enumerate(arguments)]
    return timed, function == "NOW" or any(each.is_monotonic for each in timed)


def timed_operands(symbols: Sequence[str], operands: Sequence[Term]) -> tuple[list[Term], bool]:
    """Like `timed_arguments`, for a chain of operators."""
    moving = [at for at, each in enumerate(operands) if each.is_monotonic]
    if len(moving) == 1 and _ONE_WAY_OPERATORS.issuperset(symbols):
        is_divisor = moving[0] > 0 and symbols[moving[0] - 1] == "/"
        wraps_at_midnight = any(each.kind is ValueKind.TIME for each in operands)
        if not (is_divisor or wraps_at_midnight):
            return list(operands), True
    return [_checkpoint(each) for each in operands], False


def never_steady(term: Term) -> Term:
    """Make the current time a checkpoint. This is for TIMENOW(), which starts again at midnight."""

    def run(scope: Scope) -> Any:
        scope.world.checkpoint(scope.world.now)
        return term.run(scope)

    return replace(term, run=run)


def with_sign_checked(term: Term) -> Term:
    """Make the sign a checkpoint. An overflow reads as blank, which can happen on both sides of zero."""

    def run(scope: Scope) -> Any:
        value = term.run(scope)
        scope.world.checkpoint(isinstance(value, Decimal) and value > 0)
        return value

    return replace(term, run=run) if term.is_monotonic else term


def _checkpoint(term: Term) -> Term:
    def run(scope: Scope) -> Any:
        value = term.run(scope)
        scope.world.checkpoint(value)
        return value

    return replace(term, run=run, is_monotonic=False) if term.is_monotonic else term
