"""What a run's queries asked for, and what they found."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from sfsim.database.observers import Observer
from sfsim.database.query import QueryResult
from sfsim.database.query.execution import Inputs
from sfsim.database.query.reading import VisibleRows
from sfsim.database.transaction import QueryLocator, Transaction
from sfsim.errors import PlatformError
from sfsim.limits.meter import Place
from sfsim.limits.table import Context
from sfsim.records.record import Record
from sfsim.schema.fields import FieldType
from sfsim.schema.objects import ObjectKind
from sfsim.schema.values import fold
from sfsim.soql.plan import Plan
from sfsim.trace import Origin

_QUOTED = re.compile(r"'((?:\\.|[^'\\])*)'")


@dataclass(eq=False)
class ObservedQuery:
    """All the executions of one query text."""

    text: str
    plan: Plan
    origin: Origin  # This and the next five fields are from its first execution.
    in_trigger: bool
    parameters: Mapping[str, Any]
    spellings: Mapping[str, str]  # Maps the upper-case text in `parameters` to the original.
    has_binds: bool
    place: Place
    is_empty: bool = True
    ids: dict[str, None] = field(default_factory=dict)
    childless: list[Plan] = field(default_factory=list)  # The subqueries that found no child for any record.

    @property
    def limit(self) -> int | None:
        return self.parameters[self.plan.limit] if self.plan.limit else None

    @property
    def reads_whole_table(self) -> bool:
        """Whether it finds more as its table grows, whichever records the job is working on."""
        plan = self.plan
        is_keyed = any(
            term.path.field.type in (FieldType.LOOKUP, FieldType.ID)
            for term in plan.terms.values()
            if plan.where
        )
        has_list = plan.where is not None and plan.where.find(exp.In) is not None
        return (
            self.is_of_data and bool(self.ids) and not (self.has_binds or self.limit or is_keyed or has_list)
        )

    @property
    def is_of_data(self) -> bool:
        return self.plan.sobject.kind is ObjectKind.DATA


class QueryObserver(Observer):
    """Collects a run's queries, callouts and reads of settings."""

    def __init__(self) -> None:
        self.by_text: dict[str, ObservedQuery] = {}
        # For each child object and lookup field, the parents whose children were queried.
        self.families: dict[tuple[str, str], set[str]] = {}
        self.urls: dict[str, None] = {}
        # Each setting and record name that was asked for, and whether only triggers asked.
        self.settings: dict[tuple[str, str], bool] = {}
        self.origin = Origin()  # That of the latest transaction.

    def entered(self, txn: Transaction, code: object) -> None:
        self.origin = txn.origin

    def called_out(self, txn: Transaction, url: str, status: int, body: str) -> None:
        self.urls[url] = None

    def read_settings(self, txn: Transaction, sobject: str, name: str) -> None:
        self.settings[sobject, name] = self.settings.get((sobject, name), True) and bool(txn.trigger_stack)

    def matched(
        self, txn: Transaction, soql: str, binds: Mapping[str, object], found: QueryResult | QueryLocator
    ) -> None:
        db, self.origin = txn.db, txn.origin
        try:
            statement = db.queries.statement(soql, txn.caller())
            inputs = Inputs(
                binds, VisibleRows(db.store, db.clock, db.user(txn.user_id), False, False, {}), True
            )
            parameters = {name: value(inputs) for name, value in statement.parameters.items()}
        except PlatformError:  # The query ran with other permissions, or never evaluated its binds.
            return
        plan = statement.plan
        if (query := self.by_text.get(soql)) is None:
            bound = (text for name in statement.bind_names for text in _texts(inputs.bind(name)))
            spellings = {fold(text): text for text in (*_QUOTED.findall(soql), *bound)}
            query = ObservedQuery(
                soql,
                plan,
                txn.origin,
                bool(txn.trigger_stack),
                parameters,
                spellings,
                bool(statement.bind_names),
                txn.meter.place,
            )
            query.childless = subqueries(plan)
            self.by_text[soql] = query
        items = found.items if isinstance(found, QueryLocator) else found.records
        if isinstance(found, QueryResult) and (found.is_aggregate or found.count is not None):
            query.is_empty &= not (found.count or any(any(each.values()) for each in found.records))
        else:
            ids = [each if isinstance(each, str) else dict.get(each, "Id", "") for each in items]
            query.ids.update(dict.fromkeys(filter(None, ids)))
            query.is_empty &= not items
            self._note_subqueries(query, [each for each in items if isinstance(each, Record)])
        if not isinstance(found, QueryLocator) and txn.origin.context is not Context.FLOW_START:
            self._note_filter(plan, parameters)

    def _note_subqueries(self, query: ObservedQuery, records: list[Record]) -> None:
        for key, child in query.plan.shape.items.items():
            if isinstance(child, Plan) and child.link:
                parents = self.families.setdefault((child.sobject.name, child.link.name), set())
                parents.update(dict.get(each, "Id", "") for each in records)
                if child in query.childless and any(dict.get(each, key) for each in records):
                    query.childless.remove(child)

    def _note_filter(self, plan: Plan, parameters: Mapping[str, Any]) -> None:
        for test in plan.where.find_all(exp.In) if plan.where else ():
            path = plan.terms[test.this.name].path
            if path.field.type is FieldType.LOOKUP and not test.find_ancestor(exp.Not):
                parents = self.families.setdefault((path.objects[-1].name, path.field.name), set())
                parents.update(filter(None, parameters[test.expression.name] or ()))


def subqueries(plan: Plan) -> list[Plan]:
    return [each for each in plan.shape.items.values() if isinstance(each, Plan)]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Collection):
        yield from (each for each in value if isinstance(each, str))
