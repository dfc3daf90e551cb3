"""Fields and functions, and what each type of field may be used for."""

from dataclasses import replace

from sqlglot import exp

from sfsim.errors import did_you_mean
from sfsim.schema.features import Feature
from sfsim.schema.fields import COMPOUND_TYPES, DECIMAL_TYPES, NUMBER_TYPES, Field, FieldType, component_keys
from sfsim.soql.names import Names
from sfsim.soql.operands import single_value
from sfsim.soql.parser import offset_of
from sfsim.soql.plan import AGGREGATES, Conversion, Distance, Path, Plan, Term
from sfsim.soql.source import INVALID_FIELD, MALFORMED_QUERY
from sfsim.soql.sql import DATE_FUNCTIONS

UNFILTERABLE = COMPOUND_TYPES | {FieldType.LONG_TEXT, FieldType.ENCRYPTED, FieldType.BASE64}
UNSORTABLE = UNFILTERABLE | {FieldType.MULTI_PICKLIST}
UNGROUPABLE = UNSORTABLE | DECIMAL_TYPES | {FieldType.DATETIME, FieldType.TIME}
_NO_AGGREGATES = UNSORTABLE | {FieldType.CHECKBOX, FieldType.TIME}
_FORMATTED = NUMBER_TYPES | {FieldType.DATE, FieldType.DATETIME, FieldType.TIME}
CONVERSIONS = {each.upper(): each for each in (Conversion.USER_CURRENCY, Conversion.LABEL, Conversion.FORMAT)}
_OF_AMOUNTS = ("SUM", "AVG", "MIN", "MAX")
_EARTH_RADIUS = {"km": 6371.0, "mi": 3958.761}
_LABELLED = (FieldType.PICKLIST, FieldType.MULTI_PICKLIST)


def check_term(names: Names, node: exp.Expr, *, is_selected: bool = False) -> Term:
    source, at = names.context.source, offset_of(node)
    if isinstance(node, exp.Column):
        return Term(names.path(node, is_selected=is_selected))
    function, argument = node.name, _argument(names, node)
    if function in CONVERSIONS:
        return _converted(names, node, is_selected)
    if function == "DISTANCE":
        return _distance(names, node, is_selected)
    in_user_zone = function in DATE_FUNCTIONS and is_call(argument, "CONVERTTIMEZONE")
    if in_user_zone:
        argument = _argument(names, argument)
    if function == "CONVERTTIMEZONE":
        raise source.reject(at, "convertTimezone() can only be used in a date function")
    if function not in (known := (*AGGREGATES, *DATE_FUNCTIONS)):
        raise source.reject(at, f"Invalid aggregate function: {function}", fix=did_you_mean(function, known))
    if not isinstance(argument, exp.Column):
        raise source.reject(offset_of(argument), f"Nested functions are not allowed in {function}()")
    term = Term(names.path(argument, is_selected=is_selected), function, in_user_zone)
    if not _takes(term):
        kind = "aggregate operator" if term.is_aggregate else "function"
        code = MALFORMED_QUERY if term.is_aggregate else INVALID_FIELD
        raise source.reject(at, f"field {term.path.field.name} does not support {kind} {function}", code)
    return replace(term, path=term.path.comparable()) if function in _OF_AMOUNTS else term


def _converted(names: Names, call: exp.Expr, is_selected: bool) -> Term:
    source, at, conversion = names.context.source, offset_of(call), CONVERSIONS[call.name]
    if conversion is not Conversion.LABEL and not is_selected:
        raise source.reject(at, f"{conversion}() can only be used in the SELECT clause")
    term = check_term(names, _argument(names, call), is_selected=is_selected)
    if conversion is Conversion.FORMAT and term.is_aggregate:
        return replace(term, is_formatted=True)
    may_be_nested = (Conversion.USER_CURRENCY,) if conversion is Conversion.FORMAT else ()
    if term.function or term.path.conversions not in ((), may_be_nested):
        raise source.reject(at, f"Nested functions are not allowed in {conversion}()")
    if conversion is Conversion.USER_CURRENCY and Feature.MULTI_CURRENCY not in names.context.schema.features:
        fix = "if the real org has them, set multi_currency=true"
        raise source.unsupported(at, "convertCurrency() in an org without multiple currencies", fix)
    if not _can_convert(term.path, conversion):
        message = f"field {term.path.field.name} does not support function {call.name}"
        raise source.reject(at, message, INVALID_FIELD)
    return Term(term.path.converted(conversion))


def _can_convert(path: Path, conversion: Conversion) -> bool:
    kind = path.field.type
    if conversion is Conversion.LABEL:
        return kind in _LABELLED or path.objects[-1].name in ("RecordType", "Profile", "UserRole")
    return kind in _FORMATTED if conversion is Conversion.FORMAT else kind is FieldType.CURRENCY


def _distance(names: Names, call: exp.Expr, is_selected: bool) -> Term:
    context, at = names.context, offset_of(call)
    if is_selected:
        raise context.source.unsupported(at, "DISTANCE() in SELECT")
    node, *point, unit = call.expressions
    place = names.path(node)
    by_key = {key: name for name, key in component_keys(place.field).items()}
    if "latitude" not in by_key:
        raise context.source.reject(
            at, f"field {place.field.name} does not support function DISTANCE", INVALID_FIELD
        )
    if not unit.is_string or unit.name not in _EARTH_RADIUS:
        raise context.source.reject(offset_of(unit), f"Invalid unit: {unit.name}", fix="use 'mi' or 'km'")
    latitude, longitude = (
        replace(place, field=place.objects[-1].by_name[by_key[key]]) for key in ("latitude", "longitude")
    )
    to_latitude, to_longitude = (
        context.parameter(single_value(context, each, latitude.field)) for each in point
    )
    distance = Distance(longitude, to_latitude, to_longitude, _EARTH_RADIUS[unit.name])
    return Term(latitude, "DISTANCE", distance=distance)


def is_groupable(field: Field) -> bool:
    if field.formula:  # Reported: of formulas, only checkboxes and dates can be grouped.
        return field.type in (FieldType.CHECKBOX, FieldType.DATE)
    return field.type not in UNGROUPABLE and not field.auto_number


def is_call(node: object, *functions: str) -> bool:
    return isinstance(node, exp.Anonymous) and node.name in functions


def check_grouped(names: Names, plan: Plan, term: Term, at: int, subject: str = "Field") -> None:
    """In an aggregate query, a term must have one value for each group."""
    grouped = [each.name for each in plan.group_by]
    if term.function == "GROUPING":
        if not plan.subtotals or term.path.name not in grouped:
            message = f"GROUPING({term.path.name}) needs the field in GROUP BY ROLLUP or GROUP BY CUBE"
            raise names.context.source.reject(at, message)
    elif term.is_aggregate:
        if term.path.name in grouped:
            raise names.context.source.reject(at, f"Grouped field should not be aggregated: {term.path.name}")
    elif term.name not in grouped and replace(term.path, conversions=()).name not in grouped:
        raise names.context.source.reject(
            at, f"{subject} must be grouped or aggregated: {term.path.field.name}"
        )


def _argument(names: Names, call: exp.Expr) -> exp.Expr:
    if not call.expressions:
        fix = "COUNT() stands alone in SELECT; elsewhere use COUNT(Id)" if call.name == "COUNT" else None
        raise names.context.source.reject(offset_of(call), "unexpected token: ')'", fix=fix)
    argument: exp.Expr = call.expressions[0]
    return argument


def _takes(term: Term) -> bool:
    kind = term.path.field.type
    if term.function in ("SUM", "AVG"):
        return kind in NUMBER_TYPES
    if term.function in ("MIN", "MAX") and term.path.field.name == "ActivityDate":  # reported
        return False
    if term.is_aggregate:
        return term.function == "GROUPING" or kind not in _NO_AGGREGATES
    needs_time = term.in_user_zone or term.function in ("DAY_ONLY", "HOUR_IN_DAY")
    return kind is FieldType.DATETIME or (kind is FieldType.DATE and not needs_time)
