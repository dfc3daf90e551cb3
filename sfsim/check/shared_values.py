"""Making a seed's copies differ in a value that they share, such as their owner.

A job may query or save once for each owner, postal code or date. Copies that are all alike would hide that.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from itertools import cycle
from typing import Any

from sfsim.check.copies import Copier
from sfsim.check.filters import RowSpec
from sfsim.check.row_maker import RowMaker
from sfsim.check.runs import Run
from sfsim.check.seeds import Seed
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import DATE_TYPES, NUMBER_TYPES, Field, FieldType
from sfsim.schema.namespaces import local_name
from sfsim.schema.objects import ObjectKind, SObjectType

DIFFERENT = "different"  # This word starts the name of such a volume.
_TEXTS = (FieldType.TEXT, FieldType.TEXT_AREA, FieldType.LONG_TEXT, FieldType.EMAIL, FieldType.URL)
_VARIED_TYPES = (*_TEXTS, *DATE_TYPES, FieldType.INTEGER, FieldType.NUMBER)


@dataclass(frozen=True)
class SharedValue:
    sobject: SObjectType
    field: Field | None  # None stands for the users themselves, which are not copied along with data.

    @property
    def what(self) -> str:
        return (
            f"{DIFFERENT} values of {self.sobject.name}.{self.field.name}"
            if self.field
            else f"{DIFFERENT} users"
        )


def shared_values(run: Run, texts: Sequence[str]) -> list[SharedValue]:
    """The fields that this source code names, and in which the run's records are alike. Users come first."""
    store, found = run.seed.org.database.store, []
    words = {word for text in texts for word in re.findall(r"\w+", text.lower())}
    for sobject, table in store.objects_with_rows():
        for field in sobject.stored_fields if sobject.kind is ObjectKind.DATA and len(table) > 1 else ():
            names = {
                each.lower()
                for name in (field.name, field.relationship or "")
                for each in (name, local_name(name))
            }
            if not names.isdisjoint(words) and _can_vary(store.schema, field):
                # Copies of an address differ, but share its domain.
                values = {str(row.get(field.name)).rpartition("@")[2] for row in table.scan()}
                found += [SharedValue(sobject, field)] if 2 * len(values) <= len(table) else []
    found.sort(key=lambda each: not (each.field and "User" in each.field.reference_to))
    return [SharedValue(store.schema["User"], None), *found] if _users_found(run) else found


def varied(run: Run, shared: Sequence[SharedValue], count: int) -> Seed:
    """The run's seed, with `count` different values in each of these fields."""
    fork, user_id = run.seed.org.fork(), run.seed.launch.user_id
    store, maker = fork.database.store, RowMaker(fork.database, user_id, {})

    @cache
    def with_copies(record_id: str) -> list[str]:
        copier = Copier(store, [record_id])
        return [record_id, *(copier.copy()[record_id] for _ in range(count - 1))]

    for each in shared:
        if not (field := each.field):
            with_copies(_users_found(run)[0])
            continue
        table = store.table(each.sobject.name)
        keys, values = sorted(table), list[Any]()
        first = table[keys[0]].get(field.name) or maker.sample(each.sobject, field)
        if field.type is FieldType.LOOKUP:
            first = first or maker.make(RowSpec(store.schema[field.reference_to[0]]))
            values = with_copies(first) if store.find(first) else [first]
        elif field.type in DATE_TYPES:
            values = [first - timedelta(days) for days in range(count)]
        elif field.type in NUMBER_TYPES:
            values = [first + number for number in range(count)]
        else:
            values = [maker.sample(each.sobject, field).replace("@", f"@{n}.") for n in range(count)]
        for key, value in zip(keys, cycle(values)):
            table.change(key, **{field.name: value})
    store.commit()
    return replace(run.seed, org=fork)


def _can_vary(schema: Schema, field: Field) -> bool:
    if field.type is not FieldType.LOOKUP:
        return field.createable and field.type in _VARIED_TYPES
    parent = schema.get(field.reference_to[0]) if field.reference_to else None
    return "User" in field.reference_to or bool(parent and parent.modelled and parent.kind is ObjectKind.DATA)


def _users_found(run: Run) -> list[str]:
    """The users that were found by queries which may find any number of them."""
    queries = (each for each in run.queries.by_text.values() if each.plan.sobject.name == "User")
    return [key for each in queries if each.limit != 1 for key in each.ids]
