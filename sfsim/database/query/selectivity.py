"""Whether Salesforce would answer a query from one of its indexes. In a trigger, a large object needs that.

The figures are from "Best Practices for Deployments with Large Data Volumes" and the vendor's help articles.
These are the platform's indexes, which have nothing to do with those that make sfsim fast.
"""

from typing import NamedTuple

from sqlglot import exp

from sfsim.database.query.fast_path import Parameters
from sfsim.database.query.indexes import Key, candidates
from sfsim.database.query.prepared import Prepared
from sfsim.database.query.reading import VisibleRows
from sfsim.database.query.scanning import Scanner
from sfsim.errors import QueryException
from sfsim.schema.fields import ID_TYPES, TEXT_TYPES
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.soql.plan import Path, Term, conjuncts
from sfsim.store.states import ORG
from sfsim.store.store import Store

LARGE_ROWS = 200_000
SORTED_LIMIT = 100_000  # with a smaller LIMIT, an index can give the rows in order, whatever the filter
_MILLION = 1_000_000
_STANDARD_FIELDS = ("Name", "CreatedDate", "SystemModstamp", "LastModifiedDate")


class _Index(NamedTuple):
    """A filter can use it for this share of the first million rows, and for half that share of the rest."""

    percent: int
    most: int

    def threshold(self, size: int) -> int:
        return min((size + min(size, _MILLION)) * self.percent // 200, self.most)


_STANDARD, _CUSTOM = _Index(30, _MILLION), _Index(10, 333_333)


def is_large(store: Store, sobject: SObjectType) -> bool:
    return sobject.kind is ObjectKind.DATA and _size(store, sobject) > LARGE_ROWS


def non_selective(sobject: SObjectType) -> QueryException:
    return QueryException(
        f"Non-selective query against large object type (more than {LARGE_ROWS} rows). Consider an indexed "
        "filter or contact salesforce.com about custom indexing.\n"
        "Even if a field is indexed a filter might still not be selective when:\n"
        "1. The filter value includes null (for instance binding with a list that contains null)\n"
        "2. Data skew exists whereby the number of matching rows is very large (for instance, filtering for "
        "a particular foreign key value that occurs many times)",
        fix=f"if a field has a custom index, say so: sfsim settings custom_indexes={sobject.name}.FIELD",
    )


class Optimizer:
    """Decides whether a query is selective. Like Salesforce's, it counts deleted rows and ignores sharing."""

    def __init__(
        self, query: Prepared, visible: VisibleRows, scanner: Scanner, parameters: Parameters
    ) -> None:
        self._query = query
        self._visible = visible.unshared(all_rows=True)
        self._scanner = scanner
        self._parameters = parameters
        self._size = _size(visible.store, query.plan.sobject)
        names = visible.store.state(ORG)["settings"].get("custom_indexes", ())
        self._custom = {name.lower() for name in names}

    def is_selective(self, link: Key | None) -> bool:
        """Whether the query is selective. `link` ties a child subquery to its parents."""
        if link and self._finds_few(link, _STANDARD.threshold(self._size)):
            return True
        return (not link and self._is_sorted_by_index()) or self._is_selective(self._query.plan.where)

    def _is_sorted_by_index(self) -> bool:
        plan = self._query.plan
        if not (plan.order_by and plan.limit) or self._parameters[plan.limit] >= SORTED_LIMIT:
            return False
        term = plan.order_by[0].term
        field = term.path.field
        has_no_nulls = field.required or field.name in ("Id", *_STANDARD_FIELDS)
        return has_no_nulls and not term.path.lookups and self._threshold(term) > 0

    def _is_selective(self, condition: exp.Expr | None) -> bool:
        if isinstance(condition, exp.Or):
            return self._is_selective(condition.this) and self._is_selective(condition.expression)
        tests = conjuncts(condition)
        filters = self._indexed_filters(tests)
        keys = {name: path for path, name in self._query.keys}
        for group, most in filters:  # the usual case, which takes no scan
            name = group[0].expression.name
            if name in keys and self._finds_few((keys[name], self._parameters[name] - {None}), most):
                return True
        if any(self._is_selective(test) for test in tests if isinstance(test, exp.Or)):
            return True
        # Two indexes can be combined if each finds at most twice its threshold.
        counted = [(group, most, self._matches(group)) for group, most in filters]
        if any(count <= most for _, most, count in counted):
            return True
        near = [(group, most) for group, most, count in counted if count <= 2 * most]
        together = [test for group, _ in near for test in group]
        return len(near) > 1 and self._matches(together) <= min(most for _, most in near)

    def _indexed_filters(self, tests: list[exp.Expr]) -> list[tuple[list[exp.Expr], int]]:
        """For each indexed field, the tests that can use its index, and how many rows those may leave."""
        terms = self._query.plan.terms
        not_null = {
            test.this.this.name: test
            for test in tests
            if isinstance(test, exp.Not) and isinstance(test.this, exp.In)
            if None in (self._parameters[test.this.expression.name] or ())
        }
        groups: dict[str, list[exp.Expr]] = {}
        for test in tests:
            if isinstance(test, exp.Not | exp.Or) or not self._threshold(terms[name := test.this.name]):
                continue
            if self._uses_index(test, terms[name].path, name in not_null):
                groups.setdefault(name, []).append(test)
        for name in groups.keys() & not_null.keys():
            groups[name].append(not_null[name])
        return [(group, self._threshold(terms[name])) for name, group in groups.items()]

    def _uses_index(self, test: exp.Expr, path: Path, excludes_null: bool) -> bool:
        value, field = self._parameters[test.expression.name], path.field
        dependencies = self._query.part([test]).dependencies
        if value is None or dependencies.reads_time or not dependencies.are_known:
            return False
        if isinstance(test, exp.In):
            return None not in value or excludes_null or path.name == "Id"
        if isinstance(test, exp.Like):
            return all(start and not start.startswith(".") for start, *_ in value)  # no leading wildcard
        if field.name == "LastModifiedDate":  # it uses SystemModstamp's index, whose value is never earlier
            return isinstance(test, exp.GT | exp.GTE)
        return field.type not in TEXT_TYPES

    def _threshold(self, term: Term) -> int:
        """Return the most rows for which a term's index is used, or 0. A small parent counts as indexed."""
        path = term.path
        sobject, field = path.objects[-1], path.field
        if term.function:
            return 0
        if field.external_id or field.unique or f"{sobject.name}.{field.name}".lower() in self._custom:
            return _CUSTOM.threshold(self._size)
        is_standard = field.type in ID_TYPES or field.name in _STANDARD_FIELDS or sobject.is_key(field)
        is_scanned = path.lookups and not is_large(self._visible.store, sobject)
        return _STANDARD.threshold(self._size) if is_standard or is_scanned else 0

    def _finds_few(self, key: Key, most: int) -> bool:
        rows = candidates(self._visible, [key], most)
        return rows is not None and len(rows) <= most

    def _matches(self, tests: list[exp.Expr]) -> int:
        return self._scanner.matches(self._query, tests, self._visible)


def _size(store: Store, sobject: SObjectType) -> int:
    return len(store.table(sobject.name)) + len(store.bin(sobject.name))
