"""Finding records by an element's filters, for many interviews in what counts as one query.

The query's text holds only names from the schema. Every value is bound, so a user's text stays text.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from sfsim.database.behaviour import behaviour_of
from sfsim.errors import PlatformError, Unsupported
from sfsim.flows.conditions import by_logic
from sfsim.flows.interview import FlowSession, Getter, Interview
from sfsim.flows.references import FlowNames
from sfsim.flows.values import BOOLEAN, TEXT, DataType, Fault, as_text, type_of_field
from sfsim.limits.table import Limit
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.flow_definitions import Part
from sfsim.schema.objects import SObjectType
from sfsim.schema.values import fold
from sfsim.store.table import Row

_SYMBOLS = {
    "EqualTo": "=",
    "NotEqualTo": "!=",
    "GreaterThan": ">",
    "GreaterThanOrEqualTo": ">=",
    "LessThan": "<",
    "LessThanOrEqualTo": "<=",
    "In": "IN",
    "NotIn": "NOT IN",
}
_PATTERNS = {"StartsWith": "{}%", "EndsWith": "%{}", "Contains": "%{}%"}
_WILDCARD = re.compile(r"[\\%_]")
_BIND = re.compile(r":value(\d+)")
_SEVERAL = object()  # Stands for an equality's values when those of several interviews are queried at once.
_Values = tuple[Any, ...]  # one for each filter


@dataclass(frozen=True)
class Filter:
    field: Field
    operator: str
    get: Getter

    def soql(self, bind: str, value: Any) -> str:
        name = self.field.name
        if value is _SEVERAL:
            return f"{name} IN :{bind}"
        if self.operator == "IsNull":
            return f"{name} {'!=' if value is False else '='} null"
        if self.operator == "Contains" and self.field.type is FieldType.MULTI_PICKLIST:
            return f"{name} INCLUDES (:{bind})"
        return f"{name} {_SYMBOLS.get(self.operator, 'LIKE')} :{bind}"

    def bound(self, value: Any) -> Any:
        if self.operator in _PATTERNS and self.field.type is not FieldType.MULTI_PICKLIST:
            return _PATTERNS[self.operator].format(_WILDCARD.sub(r"\\\g<0>", value or ""))
        return list(value) if isinstance(value, tuple) else value

    def key(self, value: Any) -> Any:
        return fold(value) if isinstance(value, str) and self.field.ignores_case else value


def _filter(names: FlowNames, sobject: SObjectType, part: Part) -> Filter:
    operator, value = part.required("operator"), names.value(part.part("value"))
    if operator == "IsNull":
        return Filter(
            names.shapes.field(sobject, part.required("field")), operator, names.converted(value, BOOLEAN)
        )
    if operator not in (*_SYMBOLS, *_PATTERNS):
        raise Unsupported(f"sfsim lacks the filter operator {operator}")
    field = names.shapes.field(sobject, part.required("field"), value.type.item)
    of = type_of_field(field)
    if operator in _PATTERNS or of.data is DataType.ANY:  # The query refuses a field such as an address.
        of = TEXT
    if operator in ("In", "NotIn"):
        items = names.converted(value, of.collection)
        return Filter(field, operator, lambda interview: tuple(items(interview) or ()))
    return Filter(field, operator, names.converted(value, of))


class RecordSearch:
    def __init__(
        self, names: FlowNames, sobject: SObjectType, part: Part, link: Filter | None = None
    ) -> None:
        """`link` limits the search to records related to one that the interview holds.

        If its value is null, nothing is found.
        """
        self.sobject = sobject
        self._filters = [_filter(names, sobject, each) for each in part.parts("filters")]
        logic = part.text("filterLogic") if self._filters else ""
        self._where = by_logic(logic, [f"{{{at}}}" for at in range(len(self._filters))], _joined)
        needs_all = logic.lower() in ("", "and") or (len(self._filters) == 1 and logic.lower() == "or")
        self._has_link = link is not None
        if link:
            self._where = _joined("AND", [*filter(None, [self._where]), f"{{{len(self._filters)}}}"])
            self._filters.append(link)
        # The equality filters. One query can serve interviews that differ only in these, and its rows are
        # then shared out by them.
        self._equalities = [
            at
            for at, each in enumerate(self._filters)
            if (needs_all or each is link) and each.operator == "EqualTo"
            if each.field.type not in (FieldType.MULTI_PICKLIST, FieldType.CHECKBOX)
        ]
        self._order = ""
        if name := part.text("sortField"):
            direction = "DESC NULLS LAST" if part.text("sortOrder") == "Desc" else "ASC"
            self._order = f" ORDER BY {names.shapes.field(sobject, name).name} {direction}"
        self._is_stored = behaviour_of(sobject).rows_on_demand is None

    def run(
        self, session: FlowSession, interviews: Sequence[Interview], limits: Sequence[int] = ()
    ) -> list[list[Row] | Fault]:
        """The rows for each interview. `limits` has the most rows that each wants, or 0 for all."""
        wanted: list[tuple[_Values, int] | Fault] = []
        for index, interview in enumerate(interviews):
            try:
                wanted.append(
                    (tuple([each.get(interview) for each in self._filters]), limits[index] if limits else 0)
                )
            except Fault as fault:
                wanted.append(fault)
        distinct = dict.fromkeys(each for each in wanted if not isinstance(each, Fault))
        found: dict[tuple[_Values, int], list[Row]] = {}
        text = ""
        for (shared, limit), group in self._grouped(distinct).items():
            text, answers = self._query(session, shared, group, limit)
            found.update(((values, limit), rows) for values, rows in zip(group, answers, strict=True))
        self._charge(session, text, sum(map(len, found.values())))
        return [each if isinstance(each, Fault) else found.get(each, []) for each in wanted]

    def select(self, interview: Interview) -> tuple[list[str], str]:
        """The records that a scheduled flow runs for: their Ids, and the query as text.

        It counts toward no limit.
        """
        values = tuple(each.get(interview) for each in self._filters)
        text, (rows,) = self._query(interview.session, values, [values], 0)
        shown = [f"'{each}'" if isinstance(each, str) else as_text(each, UTC) or "null" for each in values]
        return sorted(row["Id"] for row in rows), _BIND.sub(lambda bind: shown[int(bind[1])], text)

    def _grouped(self, wanted: Iterable[tuple[_Values, int]]) -> dict[tuple[_Values, int], list[_Values]]:
        """Group the searches that differ only in their equality values. One query answers a group."""
        groups: dict[tuple[_Values, int], list[_Values]] = {}
        for values, limit in wanted:
            if self._has_link and values[-1] is None:
                continue
            shared = list(values)
            for at in self._equalities:
                if shared[at] is not None:
                    shared[at] = _SEVERAL
            groups.setdefault((tuple(shared), limit), []).append(values)
        return groups

    def _query(
        self, session: FlowSession, shared: _Values, group: list[_Values], limit: int
    ) -> tuple[str, list[list[Row]]]:
        filters, txn = self._filters, session.txn
        shared = group[0] if len(group) == 1 else shared
        varying = [at for at, value in enumerate(shared) if value is _SEVERAL]
        binds = {f"value{at}": each.bound(shared[at]) for at, each in enumerate(filters)}
        binds |= {f"value{at}": list(dict.fromkeys(values[at] for values in group)) for at in varying}
        selected = ["Id"] if self._is_stored else [each.name for each in self.sobject.stored_fields]
        selected = list(dict.fromkeys([*selected, *(filters[at].field.name for at in varying)]))
        where = self._where.format(*(each.soql(f"value{at}", shared[at]) for at, each in enumerate(filters)))
        text = f"SELECT {', '.join(selected)} FROM {self.sobject.name}"
        text += (f" WHERE {where}" if where else "") + self._order
        if limit and not varying:
            text += f" LIMIT {limit}"
        try:
            result = txn.db.queries.run(text, binds, txn.caller())
        except PlatformError as error:
            if error.kind.is_fatal:
                raise
            raise Fault(f"This error occurred when the flow tried to look up records: {error}") from None
        for observer in txn.db.observers:
            observer.matched(txn, text, binds, result)
        table, dealt = session.store.table(self.sobject.name), dict[_Values, list[Row]]()
        for record in result.records:
            key = tuple([filters[at].key(record[filters[at].field.name]) for at in varying])
            dealt.setdefault(key, []).append(table.get(record["Id"]) or dict(record))
        keys = (tuple([filters[at].key(values[at]) for at in varying]) for values in group)
        return text, [dealt.get(key, [])[: limit or None] for key in keys]

    def _charge(self, session: FlowSession, text: str, rows: int) -> None:
        """Charge one query. Unlike in Apex, a query of custom metadata counts too."""
        txn = session.txn
        for observer in txn.db.observers:
            observer.queried(txn, text or f"SELECT Id FROM {self.sobject.name}", rows)
        txn.meter.charge(Limit.QUERIES)
        txn.meter.charge(Limit.QUERY_ROWS, rows)
        txn.spend_on_query(rows)


def _joined(word: str, terms: list[str]) -> str:
    if word == "NOT":
        return f"(NOT {terms[0]})"
    return f"({f' {word} '.join(terms)})" if len(terms) > 1 else "".join(terms)
