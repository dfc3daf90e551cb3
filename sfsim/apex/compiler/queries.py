"""Inline SOQL. It is checked with the class, and runs through the same path as any other query."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass

from sfsim import soql
from sfsim.apex.classes import USER_MODE_FROM
from sfsim.apex.compiler import emit, marks
from sfsim.apex.compiler.body import MethodBody, NotSupported, TypedCode, translate
from sfsim.apex.inference.members import unsettled_member
from sfsim.apex.inference.queries import Operand, QueryUses
from sfsim.apex.runtime import data, searches
from sfsim.apex.syntax import nodes
from sfsim.apex.types import AGGREGATE_RESULT, INTEGER, JobWorkKind, Type, TypeKind, list_of, sobject_type
from sfsim.errors import Unsupported
from sfsim.schema.namespaces import with_full_names
from sfsim.schema.objects import SObjectType
from sfsim.soql.checker import result_kind
from sfsim.soql.parser import parse
from sfsim.soql.sosl import check_search, queries_in
from sfsim.soql.source import QueryText

_MAY_BE_ASSUMED = re.compile("__|recordtype", re.IGNORECASE)
_CUSTOM_NAME = re.compile(r"'(\w+__\w+)'")  # as the checker's messages quote it


@dataclass(frozen=True, slots=True)
class CheckedQuery:
    type: Type
    arguments: tuple[ast.expr, ...]  # the runtime, the text and the binds


def check_query(body: MethodBody, node: nodes.Query) -> CheckedQuery:
    values = {name: body.value(bind) for name, bind in node.binds.items()}
    binds = ast.Dict([emit.constant(name) for name in values], [each.code for each in values.values()])
    arguments = emit.runtime(), emit.constant(node.text), binds
    try:
        statement = (_search if node.is_search else _statement)(body, node.text, values)
    except Unsupported as gap:
        raise NotSupported(Unsupported(gap.cause, fix=gap.fix)) from None
    except soql.SoqlError as error:
        custom = _CUSTOM_NAME.search(str(error).partition(".")[0])
        if custom and body.owner.file.has_dependencies and not body.program.draft:
            raise NotSupported(unsettled_member(custom[1])) from None
        raise body.problem(node, str(error), error.fix) from None
    if isinstance(statement, Type):
        return CheckedQuery(statement, arguments)
    if statement.mode == "SECURITY_ENFORCED" and body.owner.file.api_version >= USER_MODE_FROM:
        raise body.problem(node, "WITH SECURITY_ENFORCED is no longer supported", "use WITH USER_MODE")
    return CheckedQuery(_result_type(statement.kind, statement.sobject), arguments)


def _statement(body: MethodBody, text: str, binds: Mapping[str, TypedCode]) -> soql.Statement | Type:
    """Check a query.

    One that names missing fields cannot be checked yet, so only its result type is returned.
    """
    draft, text = body.program.draft, with_full_names(text, body.owner.file.package)
    if draft and (
        _MAY_BE_ASSUMED.search(text) or any(each.type.kind is TypeKind.UNKNOWN for each in binds.values())
    ):
        query = parse(QueryText(text))
        uses = QueryUses(draft, {name: Operand(each.type, each.ids_of) for name, each in binds.items()})
        if (sobject := uses.note(query)) and uses.has_missing_members:
            uses.check_other_names()
            return _result_type(result_kind(query), sobject)
    return soql.check(text, body.program.schema)


def _search(body: MethodBody, text: str, binds: Mapping[str, TypedCode]) -> Type:
    draft, text = body.program.draft, with_full_names(text, body.owner.file.package)
    if draft:
        uses = QueryUses(draft, {name: Operand(each.type, each.ids_of) for name, each in binds.items()})
        for query in queries_in(text):
            uses.note(query)
        if uses.has_missing_members:
            uses.check_other_names()
            return searches.RESULTS
    check_search(text, body.program.schema)
    return searches.RESULTS


def _result_type(kind: soql.ResultKind, sobject: SObjectType) -> Type:
    if kind is soql.ResultKind.COUNT:
        return INTEGER
    return list_of(sobject_type(sobject.name) if kind is soql.ResultKind.RECORDS else AGGREGATE_RESULT)


@translate.register
def _query(node: nodes.Query, body: MethodBody) -> TypedCode:
    query = check_query(body, node)
    fetched = body.call(searches.search if node.is_search else data.query_rows, *query.arguments)
    fetched = marks.work(body, node, JobWorkKind.QUERY, fetched)
    if node.is_search or query.type is INTEGER:
        return TypedCode(query.type, fetched, never_null=True)
    rows = body.query_result(query.type, fetched)
    rows.query = query.arguments
    return rows
