"""The limits that some standard objects put on queries: required filters, or rows that stay hidden."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlglot import exp

from sfsim.database.access.permissions import RunningUser
from sfsim.soql import SoqlError
from sfsim.soql.plan import Plan, Statement
from sfsim.store.store import Store
from sfsim.store.table import Row

RowTest = Callable[[Row], bool]


@dataclass(slots=True)
class ObjectQuery:
    """A SELECT that reads an object directly: the statement's own, or one of its semi-joins."""

    statement: Statement
    plan: Plan
    store: Store
    user: RunningUser
    with_sharing: bool

    def filters_on(self, *fields: str) -> bool:
        """Whether every row that matches has to pass an `=` or an IN on one of these fields."""
        return self._narrows(self.plan.where, fields)

    def _narrows(self, test: exp.Expr | None, fields: tuple[str, ...]) -> bool:
        if isinstance(test, exp.And | exp.Or):
            combine = any if isinstance(test, exp.And) else all
            return combine(self._narrows(side, fields) for side in (test.this, test.expression))
        return isinstance(test, exp.In) and self.plan.terms[test.this.name].name in fields

    def refusal(self, restriction: str, fix: str | None = None) -> SoqlError:
        return self.statement.source.reject(0, f"Implementation restriction: {restriction}", fix=fix)
