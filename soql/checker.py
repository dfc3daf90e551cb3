"""Checks a parsed query against a schema, by Salesforce's rules, and makes its plan."""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from sfsim.schema.catalog import Schema
from sfsim.schema.fields import ID_TYPES, TEXT_TYPES, Field, FieldType
from sfsim.schema.objects import ACTIVITIES, ObjectKind, SObjectType
from sfsim.schema.standard.unmaintained import caveats_of
from sfsim.schema.unknowns import Unknown, caveat
from sfsim.soql.conditions import Conditions
from sfsim.soql.names import Context, Names, targets
from sfsim.soql.operands import row_count
from sfsim.soql.parser import Query, joined, offset_of, parse
from sfsim.soql.plan import AGGREGATES, CheckOptions, Order, Path, Plan, ResultKind, Shape, Statement, Term
from sfsim.soql.selection import Selection, select_aggregates
from sfsim.soql.source import INVALID_FIELD, INVALID_OPERATOR, MALFORMED_QUERY, QueryText
from sfsim.soql.terms import UNSORTABLE, check_grouped, check_term, is_call, is_groupable

# Not modelled, but a query for the current session can be answered when there is none.
SESSIONS = "AuthSession"
MAX_OFFSET = 2_000
MAX_LIMIT = 2**31 - 1
MAX_SUBQUERIES = 20
MAX_CHILD_LEVELS = 5  # including the root
MAX_SEMI_JOINS = 2
MAX_SUBTOTAL_FIELDS = 3
MAX_ORDER_FIELDS = 32
_COLLATED_TYPES = TEXT_TYPES - {FieldType.PICKLIST}
_APEX = CheckOptions()


def check(text: str, schema: Schema, options: CheckOptions = _APEX) -> Statement:
    """Parse and check a query. Raises SoqlError or Unsupported."""
    source = QueryText(text)
    return check_query(source, parse(source), schema, options)


def check_query(source: QueryText, query: Query, schema: Schema, options: CheckOptions) -> Statement:
    context = Context(source, schema, options, query.mode, query.all_rows)
    root = _Select(context, query, _object_of(context, query))
    root.check_root()
    fields = [use.field for use in context.uses.values() if use.field]
    reads_long_text = any(field.type is FieldType.LONG_TEXT for field in fields)
    return Statement(
        source,
        root.plan,
        dict(_child_columns(root.plan, "")),
        tuple(context.bind_names.values()),
        context.parameters,
        tuple(context.uses.values()),
        query.mode,
        query.all_rows,
        query.for_update,
        context.subqueries,
        root.plan.sobject.kind is ObjectKind.METADATA and not reads_long_text,
        context.selects_all_fields,
        tuple(_unknowns(context)),
    )


def _unknowns(context: Context) -> Iterator[Unknown]:
    uses = context.uses.values()
    if not context.selects_all_fields:
        yield from map(caveat, caveats_of(use.field for use in uses if use.field))
    for use in uses:
        named = ("", use.field.name) if use.field else ("",)
        yield from (
            each for each in use.sobject.unknowns if "query" in each.operations and each.field in named
        )


def _child_columns(plan: Plan, prefix: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    for name, item in plan.shape.items.items():
        if isinstance(item, Plan):
            yield prefix + name, item.columns
            yield from _child_columns(item, f"{prefix}{name}.")


def _object_of(context: Context, query: Query) -> SObjectType:
    at = offset_of(query.sources[0])
    sobject = context.sobject(query.sources[0].unalias().name, at)
    if not (sobject.modelled or (sobject.name == SESSIONS and _is_for_current(query.where))):
        raise context.source.unsupported(at, f"A query on the object {sobject.name}", sobject.way_to_model)
    return sobject


def _is_for_current(condition: exp.Expr | None) -> bool:
    if isinstance(condition, exp.And):
        return _is_for_current(condition.this) or _is_for_current(condition.expression)
    if not isinstance(condition, exp.EQ):
        return False
    return condition.this.name.lower() == "iscurrent" and condition.expression.this is True


def result_kind(query: Query) -> ResultKind:
    calls = [item.unalias() for item in query.selected if isinstance(item, exp.Expr)]
    first = query.selected[0]
    if len(query.selected) == 1 and calls and is_call(first, "COUNT") and not calls[0].expressions:
        return ResultKind.COUNT
    calls += [inner for call in calls if is_call(call, "FORMAT") for inner in call.expressions]
    if query.group_by or any(is_call(call, *AGGREGATES) for call in calls):
        return ResultKind.AGGREGATE
    return ResultKind.RECORDS


class _Select:
    def __init__(
        self, context: Context, query: Query, sobject: SObjectType, link: Field | None = None
    ) -> None:
        self._context = context
        self._query = query
        self._names = Names(context, sobject)
        self.plan = Plan(sobject, Shape(sobject), result_kind(query), link)
        self._conditions = Conditions(self._names, self.plan)
        first, *parents = query.sources
        context.use(sobject, None, offset_of(first), is_selected=True)
        self._names.add_alias(first.alias)
        for parent in parents:
            self._names.add_alias(parent.alias, parent.unalias())

    def check_root(self) -> None:
        query, plan = self._query, self.plan
        if plan.kind is ResultKind.COUNT:
            self._refuse(query.order_by, "COUNT() and ORDER BY may not be used together")
            self._refuse(query.group_by, "COUNT() cannot be used with GROUP BY; use COUNT(Id)")
        elif plan.kind is ResultKind.AGGREGATE:
            message = "Non-grouped query that uses overall aggregate functions cannot also use LIMIT"
            self._refuse(query.limit and not query.group_by, message)
            self._grouping()
            plan.columns = select_aggregates(self._names, query, plan)
        else:
            self._selection(level=1)
        if query.for_update:
            self._refuse(
                query.order_by, "Explicit ORDER BY not allowed when locking rows (Id order is implied)"
            )
            self._refuse(query.all_rows, "ALL ROWS cannot be used with FOR UPDATE")
            self._refuse(
                plan.kind is not ResultKind.RECORDS, "FOR UPDATE cannot be used with aggregate functions"
            )
        self._filter(takes_semi_joins=True)
        self._order_and_window()

    def _refuse(self, condition: object, message: str, code: str = MALFORMED_QUERY) -> None:
        if condition:
            raise self._context.source.reject(self._query.at, message, code)

    def _selection(self, level: int) -> None:
        selection = Selection(self._names, self.plan.shape)
        self.plan.columns = selection.select(self._query, partial(self._subquery, level + 1))

    def _subquery(self, level: int, query: Query) -> Plan:
        context, node = self._context, query.sources[0].unalias()
        child = context.child(self.plan.sobject, self._names.unqualified(node), offset_of(node))
        inner = _Select(context, query, child.sobject, child.field)
        context.subqueries += 1
        inner._refuse(
            context.subqueries > MAX_SUBQUERIES, f"A query can have at most {MAX_SUBQUERIES} subqueries"
        )
        inner._refuse(
            level > MAX_CHILD_LEVELS, f"Subqueries can be nested at most {MAX_CHILD_LEVELS} levels deep"
        )
        inner._refuse(
            inner.plan.kind is not ResultKind.RECORDS, "only root queries support aggregate expressions"
        )
        inner._refuse(query.scope, "USING SCOPE is not allowed in a subquery")
        inner._refuse(
            query.mode and query.mode != context.mode, f"WITH {query.mode} belongs on the outer query"
        )
        has_one_parent = isinstance(self._query.limit, exp.Literal) and int(self._query.limit.name) == 1
        inner._refuse(
            query.offset and not has_one_parent, "OFFSET in a subquery needs LIMIT 1 on the parent query"
        )
        inner._selection(level)
        inner._filter(takes_semi_joins=True)
        inner._order_and_window()
        return inner.plan

    def _semi_join(self, left: Term, query: Query) -> Plan:
        context, outer = self._context, self.plan.sobject
        inner = _Select(context, query, _object_of(context, query))
        sobject, refuse = inner.plan.sobject, inner._refuse
        context.semi_joins += 1
        refuse(
            context.semi_joins > MAX_SEMI_JOINS, f"Maximum {MAX_SEMI_JOINS} semi join sub-selects are allowed"
        )
        refuse(
            left.path.lookups or left.result.type not in ID_TYPES,
            f"The left operand '{left.name}' of a semi join must be an Id or a lookup, with no relationship",
            INVALID_OPERATOR,
        )
        refuse(sobject is outer, "The inner and outer selects should not be on the same object type")
        refuse(
            sobject.name in (*ACTIVITIES, "Note", "Attachment"),
            f"Entity '{sobject.name}' is not supported for semi join inner selects",
        )
        refuse(
            query.group_by or query.order_by or query.limit or query.offset,
            "A semi join sub-select cannot have GROUP BY, ORDER BY, LIMIT or OFFSET",
        )
        refuse(query.mode and query.mode != context.mode, f"WITH {query.mode} belongs on the outer query")
        selected = query.selected[0]
        refuse(
            len(query.selected) > 1 or not isinstance(selected, exp.Column),
            "A semi join must select one field",
        )
        assert isinstance(selected, exp.Column)
        path = inner._names.path(selected)
        refuse(
            path.lookups,
            f"The inner select field '{path.name}' cannot have more than one level of relationships",
        )
        refuse(
            targets(context.schema, outer, left.result).isdisjoint(
                targets(context.schema, sobject, path.field)
            ),
            f"The selected field '{path.name}' in the subquery and the left operand field in the where "
            f"expression in the outer query '{left.name}' should point to the same object type",
            INVALID_FIELD,
        )
        inner.plan.link = path.field
        inner._filter(takes_semi_joins=False)
        return inner.plan

    def _filter(self, takes_semi_joins: bool) -> None:
        where = self._query.where
        semi_join = self._semi_join if takes_semi_joins else None
        conditions = [self._conditions.where(where, semi_join)] if where else []
        conditions += self._implied_conditions()
        self.plan.where = joined(exp.And, conditions) if conditions else None

    def _implied_conditions(self) -> Iterator[exp.Expr]:
        sobject, scope = self.plan.sobject, self._query.scope
        if sobject.name in ACTIVITIES and not self._context.all_rows:
            archived = Term(Path.own(sobject, sobject.by_name["IsArchived"]))
            yield self._conditions.test(exp.In, archived, lambda inputs: {False})
        if scope is None or scope.name.lower() == "everything":
            return
        if scope.name.lower() != "mine" or "OwnerId" not in sobject.by_name:
            raise self._context.source.unsupported(offset_of(scope), f"USING SCOPE {scope.name}")
        owner = Term(Path.own(sobject, sobject.by_name["OwnerId"]))
        yield self._conditions.test(exp.In, owner, lambda inputs: {inputs.user_id})

    def _grouping(self) -> None:
        query, plan = self._query, self.plan
        for node in query.group_by:
            term = check_term(self._names, node)
            field = term.path.field
            grouped = field if field.formula else term.result
            if term.is_aggregate or term.path.conversions or not is_groupable(grouped):
                message = f"field '{field.name}' can not be grouped in a query call"
                raise self._context.source.reject(offset_of(node), message, INVALID_FIELD)
            is_repeat = any(term.name == each.name for each in plan.group_by)
            if query.subtotals or not is_repeat:
                plan.group_by.append(term)
        plan.subtotals = query.subtotals
        too_many = query.subtotals and len(query.group_by) > MAX_SUBTOTAL_FIELDS
        self._refuse(too_many, f"{query.subtotals} takes at most {MAX_SUBTOTAL_FIELDS} fields")
        plan.having = query.having and self._conditions.having(query.having)

    def _order_and_window(self) -> None:
        context, query, plan = self._context, self._query, self.plan
        self._refuse(
            len(query.order_by) > MAX_ORDER_FIELDS, f"ORDER BY takes at most {MAX_ORDER_FIELDS} fields"
        )
        plan.order_by = [self._order(ordered) for ordered in query.order_by]
        if query.limit:
            plan.limit = context.parameter(row_count(context, query.limit, "limit", MAX_LIMIT))
        if query.offset:
            plan.offset = context.parameter(row_count(context, query.offset, "offset", MAX_OFFSET))

    def _order(self, ordered: exp.Ordered) -> Order:
        source, at = self._context.source, offset_of(ordered.this)
        term = check_term(self._names, ordered.this)
        if term.result.type in UNSORTABLE or is_call(ordered.this, "TOLABEL"):
            raise source.reject(
                at, f"field '{term.path.field.name}' can not be sorted in a query call", INVALID_FIELD
            )
        if self.plan.kind is ResultKind.AGGREGATE:
            check_grouped(self._names, self.plan, term, at, "Ordered field")
        elif term.function and not term.distance:
            raise source.reject(at, f"Ordered field must be grouped or aggregated: {term.path.field.name}")
        if not term.function:
            term = Term(term.path.comparable())
        # NULLS LAST has no effect on a lookup.
        nulls_first = ordered.args["nulls_first"] or term.result.type is FieldType.LOOKUP
        is_collated = term.result.type in _COLLATED_TYPES and not self._context.options.in_english
        return Order(term, ordered.args["desc"], nulls_first, is_collated)
