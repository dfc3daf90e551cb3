"""Checks WHERE and HAVING, and reduces them to the few kinds of test that a Plan holds."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

from sfsim.schema.fields import ID_TYPES, TEXT_TYPES, Field, FieldType
from sfsim.soql.dates import Period
from sfsim.soql.keys import Form, includes_pattern, key_function, like_pattern
from sfsim.soql.names import Names
from sfsim.soql.operands import bound, corporate_amount, literal
from sfsim.soql.parser import Money, Query, joined, offset_of
from sfsim.soql.plan import Inputs, Parameter, Plan, Term
from sfsim.soql.source import INVALID_FIELD, INVALID_OPERATOR
from sfsim.soql.terms import UNFILTERABLE, check_grouped, check_term

MAX_DEPTH = 64  # of the balanced tree, since later steps recurse over it
SemiJoinChecker = Callable[[Term, Query], Plan]


class Conditions:
    def __init__(self, names: Names, plan: Plan) -> None:
        self._names = names
        self._context = names.context
        self._source = names.context.source
        self._plan = plan

    def where(self, node: exp.Expr, semi_join: SemiJoinChecker | None) -> exp.Expr:
        return self._condition(node, semi_join, in_having=False)

    def having(self, node: exp.Expr) -> exp.Expr:
        return self._condition(node, None, in_having=True)

    def test(self, kind: type[exp.Expr], term: Term, value: Parameter) -> exp.Expr:
        self._plan.terms[term.name] = term
        return kind(
            this=exp.column(term.name), expression=exp.Placeholder(this=self._context.parameter(value))
        )

    def _condition(self, node: exp.Expr, semi_join: SemiJoinChecker | None, in_having: bool) -> exp.Expr:
        if node.depth > MAX_DEPTH:
            raise self._source.unsupported(0, f"A condition over {MAX_DEPTH} operators deep")
        if isinstance(node, exp.Not):
            return exp.Not(this=self._condition(node.this, None, in_having))
        if isinstance(node, exp.And | exp.Or):
            semi_join = semi_join if isinstance(node, exp.And) else None
            sides = [self._condition(side, semi_join, in_having) for side in (node.this, node.expression)]
            return joined(type(node), sides)
        term = self._term(node.this, in_having)
        term = self._in_currency(node, term)
        if term.distance and not isinstance(node, exp.LT | exp.GT):
            raise self._source.reject(
                offset_of(node.this), "DISTANCE() supports only < and >", INVALID_OPERATOR
            )
        if isinstance(node.expression, exp.Subquery):
            test = self._semi_join(node, term, semi_join)
        elif isinstance(node, exp.EQ | exp.NEQ | exp.In):
            test = self._membership(node, term)
        elif isinstance(node, exp.Like | exp.ArrayOverlaps):
            test = self._pattern(node, term)
        else:
            test = self._ordering(node, term)
        return exp.Not(this=test) if isinstance(node, exp.NEQ) or node.args.get("negate") else test

    def _term(self, node: exp.Expr, in_having: bool) -> Term:
        term, at = check_term(self._names, node), offset_of(node)
        field = term.path.field
        if field.type in UNFILTERABLE:
            raise self._source.reject(
                at, f"field '{field.name}' can not be filtered in a query call", INVALID_FIELD
            )
        if in_having:
            check_grouped(self._names, self._plan, term, at)
        elif term.is_aggregate:
            raise self._source.reject(
                at, f"Aggregate expressions are not allowed in WHERE: {term.name}", fix="use HAVING"
            )
        return term

    def _in_currency(self, node: exp.Expr, term: Term) -> Term:
        """Amounts are converted only if they are compared with one that names its currency."""
        right = node.expression
        items = right.expressions if isinstance(right, exp.Tuple) else [right]
        amounts = [item for item in items if isinstance(item, Money)]
        if not amounts or term.result.type is not FieldType.CURRENCY:
            return term
        at = offset_of(amounts[0])
        if not term.path.has_currency:
            feature = "An amount with a currency code, in an org without multiple currencies,"
            raise self._source.unsupported(at, feature, "if the real org has them, set multi_currency=true")
        if term.is_aggregate:
            raise self._source.reject(
                at, "An aggregate cannot be compared with an amount that has a currency code"
            )
        if len(amounts) < len(items):
            raise self._source.reject(at, "Amounts with and without a currency code cannot be mixed in IN")
        return Term(term.path.comparable())

    def _semi_join(self, node: exp.Expr, term: Term, check: SemiJoinChecker | None) -> exp.Expr:
        if check is None or not isinstance(node, exp.In):
            message = (
                "Semi join sub-selects are only allowed at the top level WHERE expressions "
                "and not in nested WHERE expressions."
            )
            raise self._source.reject(offset_of(node), message)
        inner = check(term, node.expression.this)
        test = self.test(exp.In, term, lambda inputs: None)  # unknown until the inner query has run
        self._plan.semi_joins[test.expression.name] = (term.path.field, inner)
        return test

    def _membership(self, node: exp.Expr, term: Term) -> exp.Expr:
        right, field = node.expression, term.result
        items = right.expressions if isinstance(right, exp.Tuple) else [right]
        periods = [item for item in items if isinstance(item, exp.Var)]
        tests = [self._within(term, self._period(item, term)) for item in periods]
        if plain := [item for item in items if not isinstance(item, exp.Var)]:
            key = key_function(field, Form.MATCH)
            null = False if field.type is FieldType.CHECKBOX else None

            def keys(values: list[Any]) -> set[Any]:
                return {
                    null if value is None or value == "" else key(value) if key else value for value in values
                }

            tests.append(self.test(exp.In, term, self._operand(node, plain, field, keys)))
        return joined(exp.Or, tests)

    def _pattern(self, node: exp.Expr, term: Term) -> exp.Expr:
        right, field = node.expression, term.result
        is_like = isinstance(node, exp.Like)
        if field.type not in TEXT_TYPES or is_like == (field.type is FieldType.MULTI_PICKLIST):
            raise self._invalid_operator(node, field)
        key = key_function(field, Form.MATCH) or str

        def patterns(texts: list[Any]) -> list[tuple[str, ...]]:
            return sorted(
                {like_pattern(key(text)) if is_like else includes_pattern(text) for text in texts if text}
            )

        items = right.expressions if isinstance(right, exp.Tuple) else [right]
        return self.test(exp.Like, term, self._operand(node, items, field, patterns))

    def _ordering(self, node: exp.Expr, term: Term) -> exp.Expr:
        right, field = node.expression, term.result
        is_null = isinstance(right, exp.Null) and field.type not in TEXT_TYPES | ID_TYPES
        if is_null or field.type in (FieldType.CHECKBOX, FieldType.MULTI_PICKLIST):
            raise self._invalid_operator(node, field)
        if isinstance(right, exp.Var):
            period = self._period(right, term)
            edge = period.first if isinstance(node, exp.LT | exp.GTE) else period.stop
            return self._edge(
                exp.LT if isinstance(node, exp.LT | exp.LTE) else exp.GTE, term, period.unit, edge
            )
        key, is_text = key_function(field, Form.MATCH), field.type in TEXT_TYPES | ID_TYPES

        def only(values: list[Any]) -> Any:
            # Null counts as empty text, which sorts first.
            if is_text and not values[0]:
                return None if isinstance(node, exp.GTE) else ""
            return key(values[0]) if key else values[0]

        return self.test(type(node), term, self._operand(node, [right], field, only))

    def _operand(
        self, node: exp.Expr, items: Sequence[exp.Expr], field: Field, finish: Callable[[list[Any]], Any]
    ) -> Parameter:
        """Turn the literals and binds on the right of a comparison into one parameter."""
        many = not isinstance(node, exp.LT | exp.LTE | exp.GT | exp.GTE)
        one = not (isinstance(node, exp.In) and isinstance(node.expression, exp.Placeholder))
        binds, literals = [], []
        for item in items:
            if isinstance(item, exp.Placeholder):
                binds.append(bound(self._context, item, field, one=one, many=many))
            elif isinstance(item, Money) and field.type is FieldType.CURRENCY:
                binds.append(corporate_amount(self._source, item))
            else:
                literals.append(literal(self._source, item, field, is_pattern=isinstance(node, exp.Like)))
        if not binds:
            constant = finish(literals)
            return lambda inputs: constant

        def value(inputs: Inputs) -> Any:
            values = literals.copy()
            for bind in binds:
                values += bind(inputs)
            return finish(values)

        return value

    def _period(self, node: exp.Expr, term: Term) -> Period:
        period: Period = literal(self._source, node, term.result)
        # The guide allows no date function here, but deployed code often has DAY_ONLY(CreatedDate) = TODAY.
        if term.function not in ("", "DAY_ONLY") and not term.is_aggregate:
            message = f"A date function cannot be compared with a date literal: {node.name}"
            raise self._source.reject(offset_of(node), message, INVALID_FIELD)
        return period

    def _within(self, term: Term, period: Period) -> exp.Expr:
        start = self._edge(exp.GTE, term, period.unit, period.first)
        return exp.And(this=start, expression=self._edge(exp.LT, term, period.unit, period.stop))

    def _edge(self, kind: type[exp.Expr], term: Term, unit: str, offset: int) -> exp.Expr:
        if term.result.type is FieldType.DATE:
            return self.test(kind, term, lambda inputs: inputs.calendar().first_day(unit, offset))
        return self.test(kind, term, lambda inputs: inputs.calendar().first_moment(unit, offset))

    def _invalid_operator(self, node: exp.Expr, field: Field) -> Exception:
        kind = "id" if field.type in ID_TYPES else field.type
        return self._source.reject(
            offset_of(node.this), f"invalid operator on {kind} field", INVALID_OPERATOR
        )
