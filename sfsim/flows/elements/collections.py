"""Collection Filter and Collection Sort."""

from typing import Any

from sfsim.errors import InputError, Unsupported
from sfsim.flows import paths
from sfsim.flows.conditions import conditions, orderable
from sfsim.flows.interview import Alone, Getter, Interview
from sfsim.flows.paths import Value
from sfsim.flows.references import Names
from sfsim.flows.values import BOOLEAN, copied
from sfsim.schema.flow_definitions import Part


def declare_result(names: Names, part: Part) -> None:
    names.declare_variable(
        part.text("name"), lambda: names.collection(part.required("collectionReference")).type
    )


def processor(names: Names, part: Part) -> Alone:
    kind, source = (
        part.required("collectionProcessorType"),
        names.collection(part.required("collectionReference")),
    )
    if kind == "FilterCollectionProcessor":
        return _filter(names, part, source)
    if kind == "SortCollectionProcessor":
        return _sort(names, part, source)
    raise Unsupported(f"sfsim lacks the {kind}")


def items_of(interview: Interview, source: Value) -> list[Any]:
    """An element that walks a whole collection pays for each item."""
    items: list[Any] = source.get(interview) or []
    txn = interview.session.txn
    txn.meter.spend_cpu(len(items) * txn.costs.flow_item_us)
    return items


def _filter(names: Names, part: Part, source: Value) -> Alone:
    key, current = part.text("name").lower(), part.required("assignNextValueToReference").lower()
    if names.is_declared(current) and not source.missing:
        declared = names.reference(current).type
        if declared.is_collection or declared.data is not source.type.data:
            raise InputError(f"{part.text('assignNextValueToReference')} cannot hold one of its items")
    by_formula = part.text("formula") and (
        part.text("conditionLogic").lower().startswith("formula") or not part.parts("conditions")
    )
    passes = names.formula(part.text("formula"), BOOLEAN).get if by_formula else conditions(names, part)

    def run(interview: Interview) -> None:
        kept = []
        for item in items_of(interview, source):
            interview[current] = item
            if passes(interview):
                kept.append(copied(item))
        interview[key] = kept

    return Alone(run)


def _sort(names: Names, part: Part, source: Value) -> Alone:
    """It changes the collection itself."""
    current, limit = f"{part.text('name').lower()} item", part.number("limit")
    names.declare(current, lambda: paths.variable(current, source.type.item))
    options: list[tuple[Getter, bool, bool]] = []
    for each in part.parts("sortOptions"):
        value = names.reference(".".join(filter(None, (current, each.text("sortField")))))
        order = each.text("sortOrder") == "Desc", each.flag("doesPutEmptyStringAndNullFirst")
        options.append((orderable(value, value.type), *order))

    def run(interview: Interview) -> None:
        items = items_of(interview, source)
        for read, is_descending, blanks_first in reversed(options):
            keyed = [(read(interview), interview[current]) for interview[current] in items]
            blanks = [item for key, item in keyed if key in (None, "")]
            filled = [pair for pair in keyed if pair[0] not in (None, "")]
            ordered = [item for _, item in sorted(filled, key=lambda pair: pair[0], reverse=is_descending)]
            items[:] = blanks + ordered if blanks_first else ordered + blanks
        if limit > 0:
            del items[limit:]

    return Alone(run)
