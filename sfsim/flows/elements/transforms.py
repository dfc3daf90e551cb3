"""The Transform element: Map, Count, Sum and InnerJoin.

A name such as Orders[$EachItem].Total stands for each item of a collection in turn. Each of these is replaced
by a hidden variable, which holds the item while its part of the result is made.
"""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from sfsim.errors import InputError, Unsupported
from sfsim.flows.conditions import orderable
from sfsim.flows.elements.collections import items_of
from sfsim.flows.interview import Getter, Interview, PerInterviewElement
from sfsim.flows.paths import Expression, constant
from sfsim.flows.references import FlowNames, as_collection
from sfsim.flows.values import ANY, NUMBER, FlowType
from sfsim.schema.flow_definitions import Part

_EACH = "[$EachItem]"
_FIRST_COLLECTION = re.compile(r"(?<![\w$.\]])([\w$.]+)\[\$EachItem\]")
_Mapping = tuple[str, str]  # the field that it fills, if any, and its action as JSON
_Walk = Callable[[Interview], Iterator[None]]  # it sets the hidden variables to one item after another


def declare_result(names: FlowNames, part: Part) -> None:
    names.declare_variable(part.text("name"), lambda: names.type_of(part))


def transform(names: FlowNames, part: Part) -> PerInterviewElement:
    key, mappings, join = part.text("name").lower(), [], None
    for group in part.parts("transformValues"):
        for action in group.parts("transformValueActions"):
            if action.text("transformType") == "InnerJoin":
                join = group.text("transformValueName"), action
            else:
                text = json.dumps({**action.data, "outputFieldApiName": None})
                text = text.replace('"transformValueReference"', '"elementReference"')
                mappings.append((action.text("outputFieldApiName"), text))
    if join:
        for side in ("Left", "Right"):
            mappings = _replaced(mappings, f"{join[0]}{_EACH}.{side}Table", f"{key}__{side}")
        make = _for_each(_join(names, join[1], key), _one(names, mappings, names.type_of(part).item, key))
    else:
        make = _result(names, mappings, names.type_of(part), key)

    def run(interview: Interview) -> None:
        interview[key] = make(interview)

    return PerInterviewElement(run)


def _replaced(mappings: list[_Mapping], old: str, new: str) -> list[_Mapping]:
    return [(field, text.replace(old, new)) for field, text in mappings]


def _result(names: FlowNames, mappings: list[_Mapping], of: FlowType, prefix: str) -> Getter:
    """The names of its hidden variables start with `prefix`."""
    if not of.is_collection:
        return _one(names, mappings, of, prefix)
    sources = {name for _, text in mappings for name in _FIRST_COLLECTION.findall(text)}
    if len(sources) > 1:
        raise Unsupported("sfsim cannot make one collection out of several")
    if not sources:
        if not any(field for field, _ in mappings):
            return _one(names, mappings, of, prefix)  # a whole collection is copied
        only = _one(names, mappings, of.item, prefix)
        return lambda interview: [only(interview)]
    name, item = sources.pop(), f"{prefix}__item"
    walk = _items(names, names.collection(name), item)
    return _for_each(walk, _one(names, _replaced(mappings, name + _EACH, item), of.item, prefix))


def _for_each(walk: _Walk, make: Getter) -> Getter:
    return lambda interview: [make(interview) for _ in walk(interview)]


def _items(names: FlowNames, source: Expression, item: str) -> _Walk:
    names.declare_variable(item, lambda: source.type.item)

    def walk(interview: Interview) -> Iterator[None]:
        for each in items_of(interview, source):
            interview[item] = each
            yield None

    return walk


def _one(names: FlowNames, mappings: list[_Mapping], of: FlowType, prefix: str) -> Getter:
    made, steps = f"{prefix}__made", []
    names.declare_variable(made, lambda: of)
    nested: dict[str, list[_Mapping]] = {}
    for number, (field, text) in enumerate(mappings):
        collection, is_nested, inner = field.partition(_EACH)
        if is_nested:
            nested.setdefault(collection, []).append((inner.removeprefix("."), text))
        else:
            value = _value(names, Part(json.loads(text)), f"{prefix}__{number}")
            steps.append((value.get, names.setter(".".join(filter(None, (made, field))), value.type)))
    for number, (field, inner_mappings) in enumerate(nested.items()):
        name = f"{made}.{field}"
        member = names.reference(name).type
        steps.append((_result(names, inner_mappings, member, f"{made}{number}"), names.setter(name, member)))

    def make(interview: Interview) -> Any:
        for get, put in steps:
            put(interview, get(interview))
        return interview.pop(made, None)

    return make


def _value(names: FlowNames, action: Part, item: str) -> Expression:
    kind = action.required("transformType")
    if kind == "Map":
        return names.value(action.part("value"))
    given = {each.text("name"): each.part("value") for each in action.parts("inputParameters")}
    if kind not in ("Count", "Sum"):
        raise Unsupported(f"sfsim lacks the transform {kind}")
    source = as_collection(
        names.value(given.get("aggregationValues", action.part("value"))), "what it totals"
    )
    if kind == "Count":
        return Expression(NUMBER, lambda interview: Decimal(len(source.get(interview) or ())))
    walk, field = _items(names, source, item), given.get("aggregationField", Part(None)).text("stringValue")
    amounts = _for_each(walk, names.converted(names.reference(".".join(filter(None, (item, field)))), NUMBER))
    return Expression(NUMBER, lambda interview: sum(filter(None, amounts(interview)), Decimal(0)))


def _join(names: FlowNames, action: Part, prefix: str) -> _Walk:
    try:
        definition = Part(json.loads(action.part("inputParameters").part("value").text("complexValue")))
    except ValueError:
        raise InputError("the definition of its join is not JSON") from None

    def side(name: str) -> tuple[_Walk, Getter]:
        item = f"{prefix}__{name}"
        walk = _items(names, names.collection(definition.required(f"{name}ElementReference")), item)
        fields = [names.reference(f"{item}.{each}") for each in definition.texts(f"{name}JoinKeys")]
        keys = [orderable(each, each.type) for each in fields]
        return walk, lambda interview: tuple(key(interview) for key in keys)

    (lefts, left_key), (rights, right_key), right = side("left"), side("right"), f"{prefix}__right"

    def pairs(interview: Interview) -> Iterator[None]:
        by_key: dict[object, list[Any]] = {}
        for _ in rights(interview):
            by_key.setdefault(right_key(interview), []).append(interview[right])
        for _ in lefts(interview):
            key = left_key(interview)
            for match in items_of(interview, constant(ANY, None if None in key else by_key.get(key))):
                interview[right] = match
                yield None

    return pairs
