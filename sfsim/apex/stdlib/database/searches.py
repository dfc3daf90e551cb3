"""The Search class, for SOSL that is given as text."""

from dataclasses import dataclass

from sfsim.apex.current_test import running_test
from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.searches import FixedResults, search
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.stdlib.database.queries import as_user, variable
from sfsim.apex.types import JobWorkKind
from sfsim.errors import Unsupported
from sfsim.records.record import Record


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


@apex("static List<List<SObject>> Search.query(String)", work=JobWorkKind.QUERY)
@apex("static List<List<SObject>> Search.query(String, AccessLevel)", work=JobWorkKind.QUERY)
def search_text(rt: Runtime, text: str, *options: object) -> ApexList:
    names = rt.db.queries.checked_search(text, rt.txn.caller()).bind_names
    return search(rt, text, {name: variable(rt, name) for name in names}, as_user(options))


@apex("static Search.SearchResults Search.find(String)", work=JobWorkKind.QUERY)
@apex("static Search.SearchResults Search.find(String, AccessLevel)", work=JobWorkKind.QUERY)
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
