"""SOSL, inline and through the Search class. A test finds only the records that it has fixed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.data import bind_value, held
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.stdlib.database.queries import as_user, variable
from sfsim.apex.testing.running import is_testing, running_test
from sfsim.apex.types import SOBJECT, list_of, sobject_type
from sfsim.errors import Unsupported
from sfsim.limits.table import Limit
from sfsim.records.record import Record

RESULTS = list_of(list_of(SOBJECT))


@dataclass
class FixedResults:
    ids: list[str] = field(default_factory=list)


@dataclass
class SearchResult:
    record: Record


@dataclass
class SearchResults:
    by_object: dict[str, list[SearchResult]]  # by the name in lower case


declare("System.Search")
declare("Search.SearchResult", python=SearchResult)
declare("Search.SearchResults", python=SearchResults)


@apex("static void Test.setFixedSearchResults(List<Id>)")
def fix_results(rt: Runtime, ids: list[str]) -> None:
    running_test(rt, "Test.setFixedSearchResults")
    rt.state(FixedResults).ids = list(ids)


def search(rt: Runtime, text: str, binds: Mapping[str, Any], user_mode: bool | None = None) -> ApexList:
    """A list of records for each object that the search returns."""
    txn = rt.txn
    values = {name: bind_value(value) for name, value in binds.items()}
    fixed_ids = rt.state(FixedResults).ids if is_testing(rt) else None
    results = rt.db.queries.search(text, values, txn.caller(rt.access(user_mode)), fixed_ids)
    rows = sum(len(result.records) for result in results)
    for observer in rt.db.observers:
        observer.searched(txn, text, rows)
    txn.meter.charge(Limit.SOSL_QUERIES)
    txn.spend_on_query(rows)
    lists = (ApexList(list_of(sobject_type(result.sobject.name)), result.records) for result in results)
    return ApexList(RESULTS, [held(rt, records) for records in lists])


@apex("static List<List<SObject>> Search.query(String)")
@apex("static List<List<SObject>> Search.query(String, AccessLevel)")
def search_text(rt: Runtime, text: str, *options: object) -> ApexList:
    names = rt.db.queries.checked_search(text, rt.txn.caller()).bind_names
    return search(rt, text, {name: variable(rt, name) for name in names}, as_user(options))


@apex("static Search.SearchResults Search.find(String)")
@apex("static Search.SearchResults Search.find(String, AccessLevel)")
def find(rt: Runtime, text: str, *options: object) -> SearchResults:
    lists = filter(None, search_text(rt, text, *options))
    return SearchResults({each[0].sobject.name.lower(): list(map(SearchResult, each)) for each in lists})


@apex("List<Search.SearchResult> Search.SearchResults.get(String)")
def results_of(results: SearchResults, sobject: str) -> list[SearchResult]:
    return list(results.by_object.get(sobject.lower(), ()))


@apex("SObject Search.SearchResult.getSObject()")
def record_of(result: SearchResult) -> Record:
    return result.record


@apex("String Search.SearchResult.getSnippet()", "String Search.SearchResult.getSnippet(String)")
def snippet(result: SearchResult, *field_name: str) -> str:
    raise Unsupported("sfsim makes no snippets of search results")
