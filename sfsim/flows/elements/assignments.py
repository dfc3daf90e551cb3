"""The Assignment element, and its operators."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Any

from sfsim.errors import InputError, Unsupported
from sfsim.flows.conditions import comparison_key
from sfsim.flows.formulas import wrong_guess
from sfsim.flows.interview import Interview, PerInterviewElement
from sfsim.flows.paths import Expression
from sfsim.flows.references import FlowNames, as_collection, checked_text
from sfsim.flows.values import NUMBER, TEXT, DataType, Fault, as_list
from sfsim.formulas.terms import ARITHMETIC
from sfsim.schema.flow_definitions import Part

Run = Callable[[Interview], None]
_ZERO = Decimal(0)


def assignment(names: FlowNames, part: Part) -> PerInterviewElement:
    items = [_item(names, each) for each in part.parts("assignmentItems")]

    def run(interview: Interview) -> None:
        for item in items:
            item(interview)

    return PerInterviewElement(run)


def _item(names: FlowNames, part: Part) -> Run:
    name, operator = part.required("assignToReference"), part.required("operator")
    target, value = names.reference(name), names.value(part.part("value"))
    put, get = names.setter(name, NUMBER if operator == "AssignCount" else value.type), value.get
    if operator == "Assign":
        value.hint_type(target.type)
        return lambda interview: put(interview, get(interview))
    if operator == "AssignCount":
        items = as_collection(value, "what it counts").get
        return lambda interview: put(interview, Decimal(len(items(interview) or ())))
    if target.type.is_collection:
        return _on_collection(names, operator, target, value)
    if target.missing:
        return lambda interview: None  # The missing field makes the element stop the run anyway.
    combine = _operation(operator, target)
    operand = names.converted(value, TEXT if target.type.data is DataType.TEXT else NUMBER)

    def run(interview: Interview) -> None:
        try:
            result = combine(target.get(interview), operand(interview))
        except ArithmeticError:
            raise Fault(f"The value of {name} is out of range.") from None
        put(interview, checked_text(interview, result) if isinstance(result, str) else result)

    return run


def _operation(operator: str, target: Expression) -> Callable[[Any, Any], Any]:
    data, sign = target.type.data, -1 if operator == "Subtract" else 1
    if data is DataType.TEXT and operator == "AddItem":
        return lambda text, item: "; ".join(filter(None, (text, item)))
    if data is DataType.TEXT and operator == "Add":
        return lambda text, more: (text or "") + (more or "")
    if data is DataType.NUMBER and operator in ("Add", "Subtract"):
        return lambda number, more: ARITHMETIC.add(number or _ZERO, sign * (more or _ZERO))
    if data in (DataType.DATE, DataType.DATETIME) and operator in ("Add", "Subtract"):
        return lambda day, days: day and day + timedelta(sign * int(days or 0))
    cause, field = f"the operator {operator} cannot be used on a {data}", target.type.field
    raise wrong_guess(cause, field.name) if field and field.inferred else InputError(cause)


def _on_collection(names: FlowNames, operator: str, target: Expression, value: Expression) -> Run:
    put, key = target.put, comparison_key(target.type.item)
    assert put
    if operator == "RemovePosition":
        operand = names.converted(value, NUMBER)
    else:
        operand = names.converted(value, target.type if value.type.is_collection else target.type.item)
    if operator not in ("Add", "AddAtStart", "RemovePosition", *_REMOVALS):
        raise Unsupported(f"sfsim lacks the operator {operator} for collections")

    def run(interview: Interview) -> None:
        items, given, txn = target.get(interview), operand(interview), interview.session.txn
        if items is None:
            put(interview, items := [])
        others = as_list(given) if value.type.is_collection else [given]
        if operator == "Add":
            items += others
        elif operator == "AddAtStart":
            items[:0] = others
        elif operator == "RemovePosition":
            if given and 1 <= given <= len(items):
                del items[int(given) - 1]
        else:
            keys, wanted = ([key(each, interview.session.zone) for each in some] for some in (items, others))
            items[:] = _REMOVALS[operator](items, _matches(keys, wanted))
        if value.type.is_collection:  # so that a collection which doubles in a loop ends on a limit
            txn.meter.spend_cpu(len(others) * txn.costs.query_row_us)

    return run


def _matches(keys: list[Any], wanted: list[Any]) -> list[bool]:
    try:
        among = set(wanted)
        return [each in among for each in keys]
    except TypeError:  # Apex-defined values have no hash
        return [each in wanted for each in keys]


def _around_first(
    keep: Callable[[list[Any], int], list[Any]],
) -> Callable[[list[Any], list[bool]], list[Any]]:
    return lambda items, matches: keep(items, matches.index(True)) if True in matches else items


# Each takes the items, and whether each of them matches the value.
_REMOVALS: dict[str, Callable[[list[Any], list[bool]], list[Any]]] = {
    "RemoveFirst": _around_first(lambda items, at: items[:at] + items[at + 1 :]),
    "RemoveBeforeFirst": _around_first(lambda items, at: items[at:]),
    "RemoveAfterFirst": _around_first(lambda items, at: items[: at + 1]),
    "RemoveAll": lambda items, matches: [each for each, hit in zip(items, matches, strict=True) if not hit],
    "RemoveUncommon": lambda items, matches: [each for each, hit in zip(items, matches, strict=True) if hit],
}
