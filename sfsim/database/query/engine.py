"""The query engine, through which every SOQL query and SOSL search runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from sfsim.clock import Clock
from sfsim.database.access.permissions import Access, RunningUser
from sfsim.database.query.copies import Copies
from sfsim.database.query.execution import Execution, Inputs
from sfsim.database.query.hidden import HiddenTally
from sfsim.database.query.object_rules import ObjectRules
from sfsim.database.query.permissions import denied_uses, note_assumed_access, refuse_denied
from sfsim.database.query.prepared import Prepared
from sfsim.database.query.reading import VisibleRows
from sfsim.database.query.repeats import Repeats
from sfsim.database.query.searching import Finder, share_limit
from sfsim.database.unknowns.plain_objects import note_query
from sfsim.database.unknowns.reaching import reach, reach_rows
from sfsim.database.unknowns.unpulled import note_unpulled
from sfsim.errors import Unsupported
from sfsim.records.record import Record
from sfsim.schema.catalog import Schema
from sfsim.schema.objects import SObjectType
from sfsim.soql import CheckOptions, ResultKind, SoqlError, Statement, check
from sfsim.soql.checker import SESSIONS
from sfsim.soql.search_terms import parse_terms
from sfsim.soql.sosl import FOUND, MAX_MATCHES, Search, check_search
from sfsim.store.store import Store

_CACHED_QUERIES = 2_048
GROUPS_PER_PAGE = 2_000
CANNOT_PAGE = (
    "Aggregate query does not support queryMore(), use LIMIT to restrict the results to a single batch"
)


@dataclass(slots=True)  # not frozen, which takes three times as long to make
class Caller:
    """Who runs a query, and under which rules. The query's own WITH clause overrides `access`."""

    user: RunningUser
    access: Access
    in_apex: bool = True  # False for the API's rules, which allow FIELDS(ALL)
    fast_path: bool = True
    sessionless: bool = False  # documented for tests, and reported for jobs
    in_trigger: bool = False  # in a trigger, a query on a large object must be selective
    is_code: bool = False  # whether a class, a trigger or a script runs it, and not an API client
    hidden: dict[str, HiddenTally] = field(default_factory=dict)  # by object; queries add to it


@dataclass(slots=True)
class QueryResult:
    sobject: SObjectType  # the one after FROM
    columns: tuple[str, ...]  # what was selected, as paths such as "Owner.Name", aliases or "expr0"
    child_columns: Mapping[str, tuple[str, ...]]  # the same for subqueries, by paths such as "Contacts.Cases"
    records: list[Record]
    count: int | None  # the answer of COUNT(), which has no records
    rows_used: int  # how many rows count toward the query-row limit
    subqueries_used: int
    is_free: bool  # custom metadata does not count toward the query limit
    for_update: bool
    is_aggregate: bool


class QueryEngine:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._copies = Copies(store)
        self._repeats = Repeats(store)
        self._object_rules = ObjectRules(store)
        self._finder = Finder(store)

    def close(self) -> None:
        self._copies.duckdb.close()

    def run(self, text: str, binds: Mapping[str, object], caller: Caller) -> QueryResult:
        statement, query, visible = self._admit(text, caller)
        return self._run(statement, query, binds, visible, caller)

    def search(
        self, text: str, binds: Mapping[str, object], caller: Caller, fixed_ids: Sequence[str] | None = None
    ) -> list[QueryResult]:
        """Run SOSL, and return a result for each object.

        With `fixed_ids`, as in a test, exactly those match.
        """
        search, queries = _prepare_search(text, self._store.schema, _options(caller))
        visible = VisibleRows(self._store, self._clock, caller.user, False, False, caller.hidden)
        inputs = Inputs(binds, visible, caller.in_apex)
        terms = parse_terms(search.terms(inputs))
        reader = caller.user if _in_user_mode(search.mode, caller) else None
        if not queries:
            search, queries = _prepare_search(
                text, visible.store.schema, _options(caller), self._finder.objects(caller.user)
            )
        results = []
        for returning, query in zip(search.returning, queries, strict=True):
            statement = returning.statement
            visible = self._permit(statement, caller)
            if fixed_ids is None:
                ids: Sequence[str] = self._finder.find(statement.sobject, terms, search.group, reader)
            else:
                ids = fixed_ids
            results.append(self._run(statement, query, {**binds, FOUND: ids}, visible, caller))
            del results[-1].records[returning.most :]
        share_limit([each.records for each in results], search.limit(inputs) if search.limit else MAX_MATCHES)
        return results

    def checked_search(self, text: str, caller: Caller) -> Search:
        return _prepare_search(text, self._store.schema, _options(caller))[0]

    def _run(
        self,
        statement: Statement,
        query: Prepared,
        binds: Mapping[str, object],
        visible: VisibleRows,
        caller: Caller,
    ) -> QueryResult:
        execution = self._start(statement, query, binds, visible, caller)
        kind, count = query.plan.kind, None
        if kind is ResultKind.RECORDS:
            records = execution.records(query, execution.rows(query))
            if query.plan.sobject.unknowns:
                reach_rows(self._store, query.plan.sobject, (record.get("Id") for record in records))
        elif kind is ResultKind.COUNT:
            records, count = [], execution.count(query)
        else:
            records = execution.aggregates(query)
            if len(records) > GROUPS_PER_PAGE and not caller.in_apex:
                raise _cannot_page(statement)
        return QueryResult(
            query.plan.sobject,
            query.plan.columns,
            statement.child_columns,
            records,
            count,
            execution.rows_used,
            statement.subqueries,
            statement.is_free,
            statement.for_update,
            kind is ResultKind.AGGREGATE,
        )

    def statement(self, text: str, caller: Caller) -> Statement:
        """The checked query, without running it."""
        return self._admit(text, caller)[0]

    def locate(self, text: str, binds: Mapping[str, object], caller: Caller) -> Sequence[str] | list[Record]:
        """Return a locator's items: the matching Ids in order or, with child subqueries, the records."""
        statement, query, visible = self._admit(text, caller)
        if statement.kind is not ResultKind.RECORDS:
            raise _cannot_page(statement)
        if statement.for_update:
            message = (
                "Locking is implied for each batch execution and therefore FOR UPDATE should not be specified"
            )
            raise statement.source.reject(0, message, fix="query the scope again in execute, with FOR UPDATE")
        execution = self._start(statement, query, binds, visible, caller)
        if query.children:
            return execution.records(query, execution.rows(query))
        return execution.ids(query)

    def fetch(self, text: str, ids: Sequence[str], caller: Caller) -> list[Record]:
        """Read the selected fields of a locator's rows as they are now. Rows deleted since are left out."""
        statement, query, visible = self._admit(text, caller)
        return query.project(list(filter(None, visible.rows(statement.sobject, ids))), visible)

    def _admit(self, text: str, caller: Caller) -> tuple[Statement, Prepared, VisibleRows]:
        """Check the query, and the caller's permission to run it."""
        schema, options = self._store.schema, _options(caller)
        statement, query = _prepare(text, schema, options)
        if statement.selects_all_fields and _checks_permissions(statement, caller):
            denied = denied_uses(statement, caller.user)
            hidden = frozenset((use.sobject.name, use.field.name) for use in denied if use.field)
            statement, query = _prepare(text, schema, options._replace(hidden_fields=hidden))
        return statement, query, self._permit(statement, caller)

    def _permit(self, statement: Statement, caller: Caller) -> VisibleRows:
        sobject = statement.plan.sobject
        if sobject.name == SESSIONS and not caller.sessionless:
            raise Unsupported("sfsim cannot query the current session, outside a job or a test")
        for unknown in statement.unknowns:
            reach(self._store, unknown)
        note_query(self._store, sobject)
        note_unpulled(self._store, statement.uses)
        in_user_mode = _in_user_mode(statement.mode, caller)
        if _checks_permissions(statement, caller):
            refuse_denied(statement, caller.user, in_user_mode)
            if caller.is_code:
                note_assumed_access(statement, caller.user)
        sharing = caller.access.sharing or in_user_mode
        visible = VisibleRows(
            self._store, self._clock, caller.user, sharing, statement.all_rows, caller.hidden
        )
        self._object_rules.apply(statement, visible)
        return visible

    def _start(
        self,
        statement: Statement,
        query: Prepared,
        binds: Mapping[str, object],
        visible: VisibleRows,
        caller: Caller,
    ) -> Execution:
        inputs = Inputs(binds, visible, caller.in_apex)
        execution = Execution(
            statement, inputs, visible, self._copies, self._repeats, caller.fast_path, caller.in_trigger
        )
        execution.check_selective(query)
        return execution


@lru_cache(maxsize=_CACHED_QUERIES)
def _prepare(text: str, schema: Schema, options: CheckOptions) -> tuple[Statement, Prepared]:
    """A Schema never changes, so all the orgs and forks that share one can share its plans."""
    statement = check(text, schema, options)
    return statement, Prepared(statement.plan, schema)


@lru_cache(maxsize=_CACHED_QUERIES)
def _prepare_search(
    text: str, schema: Schema, options: CheckOptions, every_object: tuple[str, ...] = ()
) -> tuple[Search, list[Prepared]]:
    search = check_search(text, schema, options, every_object)
    return search, [Prepared(each.statement.plan, schema) for each in search.returning]


def _options(caller: Caller) -> CheckOptions:
    return _options_for(caller.in_apex, caller.user.locale, caller.access.package)


@cache
def _options_for(in_apex: bool, locale: str, package: str) -> CheckOptions:
    return CheckOptions(in_apex, locale.startswith("en"), package=package)


def _in_user_mode(mode: str, caller: Caller) -> bool:
    return mode == "USER_MODE" or (caller.access.permissions and mode != "SYSTEM_MODE")


def _checks_permissions(statement: Statement, caller: Caller) -> bool:
    return statement.mode == "SECURITY_ENFORCED" or _in_user_mode(statement.mode, caller)


def _cannot_page(statement: Statement) -> SoqlError:
    return statement.source.reject(0, CANNOT_PAGE, "EXCEEDED_ID_LIMIT")
