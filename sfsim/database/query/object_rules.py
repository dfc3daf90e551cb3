"""Applies to a query what the behaviour of its objects asks for: views and restrictions."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from sfsim.database.query.reading import VisibleRows
from sfsim.database.query.views import ViewTable
from sfsim.database.restrictions import ObjectQuery, RowTest
from sfsim.database.row_behaviour import View, row_behaviour_of
from sfsim.schema.objects import SObjectType
from sfsim.soql.plan import Plan, Statement
from sfsim.store.store import Store

_Restricted = list[tuple[Plan, Callable[[ObjectQuery], RowTest | None]]]


class ObjectRules:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._views: dict[str, ViewTable] = {}

    def apply(self, statement: Statement, visible: VisibleRows) -> None:
        views, restricted = _rules_of(statement)
        for sobject, view in views:
            if sobject.name not in self._views:
                self._views[sobject.name] = ViewTable(self._store)
            visible.views[sobject.name] = self._views[sobject.name].current(sobject, view)
        for plan, restrict in restricted:
            if test := restrict(ObjectQuery(statement, plan, self._store, visible.user, visible.sharing)):
                visible.restrictions[plan.sobject.name] = test


@lru_cache(maxsize=2_048)
def _rules_of(statement: Statement) -> tuple[list[tuple[SObjectType, View]], _Restricted]:
    objects = {use.sobject.name: use.sobject for use in statement.uses}.values()
    views = [(each, view) for each in objects if (view := row_behaviour_of(each).view)]
    plans = [statement.plan, *_semi_joins_of(statement.plan)]
    return views, [(plan, rule) for plan in plans if (rule := row_behaviour_of(plan.sobject).restrict_query)]


def _semi_joins_of(plan: Plan) -> Iterator[Plan]:
    """Yield the plan's semi-joins, including those of its child subqueries."""
    yield from (inner for _, inner in plan.semi_joins.values())
    for item in plan.shape.items.values():
        if isinstance(item, Plan):
            yield from _semi_joins_of(item)
