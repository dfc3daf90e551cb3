"""The part of a standard object's behaviour that needs no transaction, and the lookup of its module.

Queries and RowWriter use this part. sfsim.database.behaviour adds the hooks that a save calls.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache, partial, reduce
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from sfsim.database.demand import RowRequest
from sfsim.database.features import module_of
from sfsim.database.restrictions import ObjectQuery, RowTest
from sfsim.schema.catalog import Schema
from sfsim.schema.objects import ObjectKind, SObjectType, once_per_object
from sfsim.store.store import Store
from sfsim.store.table import Row

# Takes the new row and the old one (empty on insert), and gives values. None clears a field.
Derivation = Callable[[Row, Row, Store], Row]
Derivations = Sequence[tuple[tuple[str, ...], Derivation]]


@dataclass(frozen=True)
class View:
    """Rows that queries see beside an object's stored ones. sfsim.database.query.views keeps them current."""

    source: Callable[[Schema, SObjectType], str]  # the object from whose rows they are made
    rows: Callable[[Store, SObjectType, Row], Sequence[Row]]  # those that one row of the source gives
    # Whether a stored row concerns only the source row that its first lookup names, rather than all of them.
    is_per_parent: bool = False


@dataclass(frozen=True)
class RowBehaviour:
    # Fields that follow from others, each with the fields whose change makes it run. They apply after the
    # before triggers, and also to rows that are loaded or generated.
    derivations: Derivations = ()

    # Raises if the platform refuses the query. Otherwise it may give a test for the rows that the query sees.
    restrict_query: Callable[[ObjectQuery], RowTest | None] | None = None
    view: View | None = None
    stored_as: str = ""  # if the view shows another object's rows: that object, from which they are deleted
    rows_on_demand: Callable[[RowRequest], Iterable[Row]] | None = (
        None  # queries see these, and no stored ones
    )

    extra_kb: Callable[[Row], int] | None = None  # the data storage that a row takes beyond its row_kb
    file_size_field: str = ""  # the field that holds how many bytes of file storage a row takes


@once_per_object
def row_behaviour_of(sobject: SObjectType) -> RowBehaviour:
    own = _load("_Share" if sobject.kind is ObjectKind.SHARE else sobject.shared_behaviour or sobject.name)
    added = (module_of(feature).behaviour(sobject) for feature in sobject.features)
    return reduce(_combined, [*added, own])


def _combined(first: RowBehaviour, second: RowBehaviour) -> RowBehaviour:
    """Combine two behaviours. A hook that both have is called for each, so it must return nothing."""
    parts: dict[str, Any] = {}
    for name in (each.name for each in fields(second)):
        one, other = getattr(first, name), getattr(second, name)
        if one and other:
            parts[name] = partial(_call_both, one, other) if callable(one) else (*one, *other)
        else:
            parts[name] = one or other
    return type(second)(**parts)


def _call_both(first: Callable[..., None], second: Callable[..., None], *arguments: object) -> None:
    first(*arguments)
    second(*arguments)


def module_name(object_name: str) -> str:
    return "sfsim.database.objects." + re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", object_name).lower()


@cache
def _load(object_name: str) -> RowBehaviour:
    if "__" in object_name or not find_spec(module := module_name(object_name)):
        module = module_name("_Plain")
    behaviour: RowBehaviour = import_module(module).BEHAVIOUR
    return behaviour


def has_behaviour(sobject: SObjectType) -> bool:
    return row_behaviour_of(sobject) != _load("_Plain")
