"""A rule's criteria: a formula, or items whose values are text as an administrator typed it in Setup."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from sfsim.clock import zone_named
from sfsim.database.calculated.formulas import Formulas
from sfsim.errors import InputError, Unsupported
from sfsim.formulas import Scope, automation_formula
from sfsim.schema.assumptions import assumption_of
from sfsim.schema.catalog import Schema
from sfsim.schema.criteria import NEGATIONS, OPERATIONS, holds, split_values, wanted_values
from sfsim.schema.features import CURRENCY
from sfsim.schema.fields import DATE_TYPES, DECIMAL_TYPES, ID_TYPES, TEXT_TYPES, Field, FieldType
from sfsim.schema.filter_logic import combined
from sfsim.schema.parts import Criterion
from sfsim.schema.rule_fields import FieldPath, condition_formula, conditions_in, field_path
from sfsim.schema.rules import Definition, Metadata, RuleKind
from sfsim.soql.dates import Calendar, Period, period_named
from sfsim.store.table import Row

_Test = Callable[[Formulas, Row], bool]
_COUNTED_PERIOD = re.compile(r"(LAST|NEXT) (\d{1,5}) ([A-Z ]+?)S?|(\d{1,5}) ([A-Z ]+?)S? AGO")
_AMOUNT = re.compile(r"([A-Z]{3}) ?(-?\d[\d,]*(?:\.\d+)?)")
_DATE_FORMATS = ("%m/%d/%Y", "%Y-%m-%d")  # Metadata is in US English.
_TIME_FORMATS = ("%m/%d/%Y %I:%M %p", "%m/%d/%Y, %I:%M %p", "%m/%d/%Y %H:%M")
# Setup shows these labels, where the API has other names.
_USER_TYPES = {
    "PowerPartner": "Partner",
    "PowerCustomerSuccess": "Customer Portal Manager",
    "CustomerSuccess": "Customer Portal User",
    "CspLitePortal": "High Volume Portal",
    "CsnOnly": "CSN Only",
}


@dataclass(frozen=True)
class Criteria:
    are_met: Callable[[Formulas, Row, Row], bool]  # takes the row and the old one, which is empty on insert
    size: int  # the number of its functions or items, which decides its CPU cost


@lru_cache(maxsize=4_096)
def criteria_of(schema: Schema, rule: Definition) -> tuple[Criteria, ...]:
    """Compile the criteria of each of the rule's entries, or of the rule.

    Raises InputError or Unsupported.
    """
    return tuple(_criteria(schema, rule, condition) for condition in conditions_in(rule))


def _criteria(schema: Schema, rule: Definition, condition: Metadata) -> Criteria:
    if condition.get("formula"):
        formula = automation_formula(schema, rule.sobject, rule.kind, condition_formula(rule, condition))
        return Criteria(lambda world, row, old: formula(Scope(world, row, old)), formula.functions)
    tests = [_item_test(schema, rule, item) for item in condition.get("criteriaItems", ())]
    if not (logic := condition.get("booleanFilter")):
        return Criteria(lambda world, row, old: all(test(world, row) for test in tests), len(tests))
    try:
        combined(logic, (True,) * len(tests))
    except ValueError:
        raise InputError(f"the filter logic {logic!r} does not fit its {len(tests)} criteria") from None
    return Criteria(
        lambda world, row, old: combined(logic, tuple(test(world, row) for test in tests)), len(tests)
    )


def field_reader(path: FieldPath) -> Callable[[Formulas, Row], Any]:
    """Return a function that reads the field, starting from the record that the rule runs on."""
    field, assumption = path.field, assumption_of(path.sobject, path.field)

    def read(world: Formulas, row: Row) -> Any:
        if assumption:
            world.reach(assumption)
        holder = world.user if path.is_of_user else world.find(row.get(path.lookup)) if path.lookup else row
        if field.formula:
            return world.values(path.sobject, field, [dict(holder)])[0]
        return holder.get(field.name, field.blank)

    return read


def _item_test(schema: Schema, rule: Definition, item: Metadata) -> _Test:
    sobject = schema[rule.sobject]
    criterion = Criterion(item.get("field", ""), item.get("operation", ""), item.get("value", ""))
    if criterion.operation not in OPERATIONS:
        raise Unsupported(f"sfsim lacks the criteria operation {criterion.operation!r}")
    path = field_path(schema, sobject, criterion.field)
    field, read = path.field, field_reader(path)
    if item.get("valueField"):
        other = field_path(schema, sobject, item["valueField"])
        if other.field.type is not field.type and criterion.operation not in ("equals", "notEqual"):
            raise Unsupported(f"sfsim cannot compare {criterion.field} with {item['valueField']}")
        read_other = field_reader(other)
        return lambda world, row: holds(criterion, read(world, row), [read_other(world, row)])
    if criterion.value and field.type in DATE_TYPES:
        return _date_test(criterion, read)
    if field.type in DECIMAL_TYPES and (amount := _AMOUNT.fullmatch(criterion.value)):
        return _amount_test(criterion, path, amount[1], Decimal(amount[2].replace(",", "")))
    if field.type in ID_TYPES or field.name == "UserType":
        return _name_test(criterion, read)
    if field.type is FieldType.MULTI_PICKLIST and criterion.operation in ("equals", "notEqual"):
        choices = [_in_order(each) for each in split_values(criterion.value)]
        return lambda world, row: holds(criterion, _in_order(read(world, row)), choices)
    wanted = _wanted(criterion, field)
    if rule.kind is RuleKind.SHARING_RULE and field.type in (FieldType.TEXT, FieldType.TEXT_AREA):
        # Documented: only sharing rules are case-sensitive.
        return lambda world, row: holds(criterion, read(world, row), wanted, ignore_case=False)
    return lambda world, row: holds(criterion, read(world, row), wanted)


def _in_order(choices: str | None) -> str | None:
    return choices and ";".join(sorted(each.strip().lower() for each in choices.split(";")))


def _wanted(criterion: Criterion, field: Field) -> list[Any]:
    if field.type in TEXT_TYPES:
        return split_values(criterion.value)
    if field.type is FieldType.CHECKBOX and not criterion.value:
        return [False]
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", criterion.value):  # These commas separate thousands.
        criterion = replace(criterion, value=criterion.value.replace(",", ""))
    return wanted_values(replace(criterion, value=criterion.value.removesuffix("%")), field)


def _amount_test(criterion: Criterion, path: FieldPath, code: str, amount: Decimal) -> _Test:
    """Compare with an amount that names its currency, as in USD 5,000."""
    read = field_reader(FieldPath(path.sobject, path.name))

    def test(world: Formulas, row: Row) -> bool:
        holder = world.find(row.get(path.lookup)) if path.lookup else row
        converted = world.in_currency_of({CURRENCY: code}, path.sobject, holder)
        return holds(criterion, read(world, dict(converted)), [amount])

    return test


def _name_test(criterion: Criterion, read: Callable[[Formulas, Row], Any]) -> _Test:
    """A lookup, such as an owner or a record type, is given by the name of its record, or by its Id."""
    wanted = split_values(criterion.value)
    quantifier = all if criterion.operation in NEGATIONS else any

    def test(world: Formulas, row: Row) -> bool:
        if not (value := read(world, row)):
            return holds(criterion, None, wanted)
        if value in _USER_TYPES:
            names = [value, _USER_TYPES[value]]
        elif criterion.operation in ("equals", "notEqual"):
            target = world.find(value)
            names = [value, value[:15], *map(target.get, ("Name", "DeveloperName", "Username"))]
        else:
            names = [world.find(value).get("Name") or value]
        return quantifier(holds(criterion, name, wanted) for name in names if name)

    return test


def _date_test(criterion: Criterion, read: Callable[[Formulas, Row], Any]) -> _Test:
    """Each value stands for a range: a day, a period such as LAST 7 DAYS, or a minute."""
    operation = criterion.operation
    whole = _moment(criterion.value, _TIME_FORMATS)
    wanted = [whole] if whole else [_day_or_period(text or "") for text in split_values(criterion.value)]

    def test(world: Formulas, row: Row) -> bool:
        if (value := read(world, row)) is None:
            return operation == "notEqual"
        sides = [_side_of(world, value, each) for each in wanted]
        return all(sides) if operation == "notEqual" else any(holds(criterion, side, [0]) for side in sides)

    return test


def _day_or_period(text: str) -> date | Period:
    if moment := _moment(text, _DATE_FORMATS):
        return moment.date()
    literal = " ".join(text.upper().split())
    if counted := _COUNTED_PERIOD.fullmatch(literal):
        direction, count, unit = counted[1], counted[2] or counted[4], counted[3] or counted[5]
        literal = f"{direction} N {unit}S:{count}" if direction else f"N {unit}S AGO:{count}"
    if period := period_named(literal.replace(" ", "_")):
        return period
    raise Unsupported(f"sfsim cannot read the date {text!r} in a rule's criteria")


def _moment(text: str, formats: tuple[str, ...]) -> datetime | None:
    for each in formats:
        try:
            return datetime.strptime(text, each)
        except ValueError:
            continue
    return None


def _side_of(world: Formulas, value: date, wanted: date | Period) -> int:
    """-1 if the value lies before the range, 0 if within it, and 1 if after it."""
    if isinstance(value, datetime):
        local = value.astimezone(world.zone).replace(second=0, microsecond=0, tzinfo=None)
        value = local if isinstance(wanted, datetime) else local.date()
    elif isinstance(wanted, datetime):
        wanted = wanted.date()
    if not isinstance(wanted, Period):
        return (value > wanted) - (value < wanted)
    org = world.organization
    locale = world.user.get("LocaleSidKey") or org["DefaultLocaleSidKey"]
    calendar = Calendar(
        world.now, zone_named(str(world.zone)), locale, org.get("FiscalYearStartMonth", 1), False
    )
    first, stop = (calendar.first_day(wanted.unit, offset) for offset in (wanted.first, wanted.stop))
    return (value >= stop) - (value < first)
