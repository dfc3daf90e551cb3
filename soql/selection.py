"""Checks the SELECT list."""

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp

from sfsim.schema.fields import Field
from sfsim.schema.objects import SObjectType
from sfsim.soql.names import NAME, Names, targets
from sfsim.soql.parser import Query, TypeOfClause, offset_of
from sfsim.soql.plan import Parent, Path, Plan, Shape
from sfsim.soql.source import INVALID_FIELD, INVALID_TYPE
from sfsim.soql.terms import CONVERSIONS, check_grouped, check_term, is_call

MAX_ROWS_WITH_ALL_FIELDS = 200


def select_aggregates(names: Names, query: Query, plan: Plan) -> tuple[str, ...]:
    source = names.context.source
    unnamed, keys = 0, set()
    for item in query.selected:
        if not isinstance(item, exp.Expr) or is_call(item, "FIELDS"):
            raise source.reject(query.at, "An aggregate query cannot select a subquery, TYPEOF or FIELDS()")
        term, at = check_term(names, item.unalias(), is_selected=True), offset_of(item)
        check_grouped(names, plan, term, at)
        key = item.alias or (f"expr{unnamed}" if term.function else term.path.field.name)
        unnamed += bool(term.function and not item.alias)
        if key.lower() in keys:
            raise source.reject(at, f"duplicate alias: {key}")
        keys.add(key.lower())
        plan.outputs[key] = term
    return tuple(plan.outputs)


class Selection:
    """Builds the shape of a query's records."""

    def __init__(self, names: Names, shape: Shape) -> None:
        self._names = names
        self._context = names.context
        self._source = names.context.source
        self._shape = shape
        self._columns: dict[str, None] = {}

    def select(self, query: Query, subquery: Callable[[Query], Plan]) -> tuple[str, ...]:
        """Check the selected items, and return their column names."""
        for item in query.selected:
            if isinstance(item, Query):
                self._children(subquery(item), item.at)
            elif isinstance(item, TypeOfClause):
                self._type_of(item, query)
            elif is_call(item, "FIELDS"):
                self._all_fields(item, query)
            else:
                self._field(item)
        if not self._columns:
            message = "'FIELDS(...)' expansion function must result in at least one field being selected."
            raise self._source.reject(query.at, message)
        _complete(self._shape)
        return tuple(self._columns)

    def _field(self, item: exp.Expr) -> None:
        at = offset_of(item)
        if item.alias and not is_call(item.this, *CONVERSIONS):
            raise self._source.reject(at, "only aggregate expressions use field aliasing")
        term = check_term(self._names, item.unalias(), is_selected=True)
        if term.function:
            raise self._source.reject(at, f"Field must be grouped or aggregated: {term.path.field.name}")
        self._add(term.path, at, item.alias)

    def _add(self, path: Path, at: int, alias: str = "") -> None:
        key = alias or path.field.name
        self._column(".".join([*(lookup.relationship for lookup in path.lookups), key]), at)
        own = replace(path, objects=path.objects[-1:], lookups=())
        self._holder(path, at).items[key] = own if path.conversions else path.field

    def _column(self, name: str, at: int) -> None:
        if name in self._columns:
            raise self._source.reject(at, f"duplicate field selected: {name}", INVALID_FIELD)
        self._columns[name] = None

    def _holder(self, path: Path, at: int) -> Shape:
        """The shape of the record that holds the path's field."""
        shape = self._shape
        for lookup, sobject in zip(path.lookups, path.objects[1:], strict=True):
            parent = shape.items.setdefault(lookup.relationship, Parent(lookup, Shape(sobject)))
            if not isinstance(parent, Parent) or parent.by_type:
                raise self._used_twice(lookup, at)
            shape = parent.shape
        return shape

    def _children(self, plan: Plan, at: int) -> None:
        assert plan.link
        name = plan.link.child_relationship
        if name in self._columns:
            raise self._source.reject(at, f"Cannot follow the same aggregate relationship twice: {name}")
        self._columns[name] = None
        self._shape.items[name] = plan
        plan.shape.items.setdefault(plan.link.name, plan.link)

    def _type_of(self, clause: TypeOfClause, query: Query) -> None:
        at = offset_of(clause.relationship)
        if any(isinstance(item, exp.Expr) and item.find(exp.Anonymous) for item in query.selected):
            raise self._source.reject(at, "TYPEOF cannot be used with functions in the SELECT clause")
        path = self._names.relationship(clause.relationship)
        lookup, holder = path.field, self._holder(path, at)
        if not lookup.polymorphic:
            raise self._source.reject(
                at, f"TYPEOF operand '{lookup.relationship}' is not a polymorphic relationship"
            )
        if lookup.relationship in holder.items:
            raise self._used_twice(lookup, at)
        parent = Parent(lookup, self._branch(NAME, clause.otherwise) if clause.otherwise else Shape(NAME))
        types = targets(self._context.schema, holder.sobject, lookup)
        for name, fields in clause.branches:
            sobject = self._context.sobject(name.name, offset_of(name))
            if sobject.name not in types or sobject.name in parent.by_type:
                message = f"WHEN {sobject.name} is repeated, or is not a type of '{lookup.relationship}'"
                raise self._source.reject(offset_of(name), message, INVALID_TYPE)
            self._context.use(sobject, None, offset_of(name), is_selected=True)
            parent.by_type[sobject.name] = self._branch(sobject, fields)
        holder.items[lookup.relationship] = parent
        self._column(path.name.removesuffix(lookup.name) + lookup.relationship, at)

    def _branch(self, sobject: SObjectType, fields: list[exp.Column]) -> Shape:
        branch = Selection(Names(self._context, sobject), Shape(sobject))
        for field in fields:
            branch._field(field)
        _complete(branch._shape)
        return branch._shape

    def _all_fields(self, call: exp.Expr, query: Query) -> None:
        at, sobject = offset_of(call), self._shape.sobject
        group = call.expressions[0].name.upper() if call.expressions else ""
        if group not in ("ALL", "CUSTOM", "STANDARD"):
            raise self._source.reject(at, "FIELDS() takes ALL, CUSTOM or STANDARD")
        if group != "STANDARD" and self._context.options.in_apex:
            raise self._source.reject(
                at, "The SOQL FIELDS function is not supported with an unbounded set of fields in this API."
            )
        if group != "STANDARD" and not _is_bounded(query):
            raise self._source.reject(
                at, f"The SOQL FIELDS function must have a LIMIT of at most {MAX_ROWS_WITH_ALL_FIELDS}"
            )
        self._context.selects_all_fields = True
        for field in sobject.fields:
            is_wanted = group == "ALL" or field.custom == (group == "CUSTOM")
            if is_wanted and (sobject.name, field.name) not in self._context.options.hidden_fields:
                self._context.use(sobject, field, at, is_selected=True)
                self._add(Path.own(sobject, field), at)

    def _used_twice(self, lookup: Field, at: int) -> Exception:
        message = f"'{lookup.relationship}' cannot be used in TYPEOF and elsewhere in the SELECT clause"
        return self._source.reject(at, message)


def _complete(shape: Shape) -> None:
    """Add the fields that every record gets implicitly: its Id, and the lookups of the selected parents."""
    for parent in [item for item in shape.items.values() if isinstance(item, Parent)]:
        shape.items.setdefault(parent.lookup.name, parent.lookup)
        if not parent.by_type:
            _complete(parent.shape)
    shape.items.setdefault("Id", shape.sobject.by_name["Id"])


def _is_bounded(query: Query) -> bool:
    if isinstance(query.limit, exp.Literal) and int(query.limit.name) <= MAX_ROWS_WITH_ALL_FIELDS:
        return True
    return query.where is not None and _most_ids(query.where) <= MAX_ROWS_WITH_ALL_FIELDS


def _most_ids(condition: exp.Expr) -> float:
    """How many rows a filter can match, judging by the Ids that it names."""
    if isinstance(condition, exp.And | exp.Or):
        sides = _most_ids(condition.this), _most_ids(condition.expression)
        return min(sides) if isinstance(condition, exp.And) else sum(sides)
    if isinstance(condition, exp.EQ | exp.In) and condition.this.name.lower() == "id":
        right = condition.expression
        if not condition.args.get("negate") and not isinstance(right, exp.Subquery):
            return len(right.expressions) or 1
    return float("inf")
