"""Making a seed's copies differ in a value that they share, such as their owner.

A job may query or save once for each owner, postal code or date. Copies that are all alike would hide that.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import cycle

from sfsim.check.copies import Copier
from sfsim.check.row_maker import RowMaker
from sfsim.check.runs import Run
from sfsim.check.seeds import Seed
from sfsim.schema.fields import DATE_TYPES, Field, FieldType
from sfsim.schema.namespaces import local_name
from sfsim.schema.objects import ObjectKind, SObjectType

DIFFERENT = "different"  # This word starts the name of such a volume.
_VARIED_TYPES = (FieldType.TEXT, FieldType.EMAIL, FieldType.PHONE, FieldType.URL, *DATE_TYPES)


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
            can_vary = "User" in field.reference_to or (field.createable and field.type in _VARIED_TYPES)
            if can_vary and not names.isdisjoint(words):
                # Copies of an address differ, but share its domain.
                values = {str(row.get(field.name)).rpartition("@")[2] for row in table.scan()}
                found += [SharedValue(sobject, field)] if 2 * len(values) <= len(table) else []
    found.sort(key=lambda each: not (each.field and each.field.reference_to))
    return [SharedValue(store.schema["User"], None), *found] if _users_found(run) else found


def varied(run: Run, shared: Sequence[SharedValue], count: int) -> Seed:
    """The run's seed, with `count` different values in each of these fields."""
    fork, user_id = run.seed.org.fork(), run.seed.launch.user_id
    store, maker = fork.database.store, RowMaker(fork.database, user_id, {})
    users = [next(iter(_users_found(run)), user_id)]
    if any(each.field is None or each.field.reference_to for each in shared):
        copier = Copier(store, users)
        users += [copier.copy()[users[0]] for _ in range(count - 1)]
    for each in shared:
        if not (field := each.field):
            continue
        table = store.table(each.sobject.name)
        keys = sorted(table)
        if field.reference_to:
            values = users
        elif field.type in DATE_TYPES:
            first = table[keys[0]].get(field.name) or maker.sample(each.sobject, field)
            values = [first - timedelta(days) for days in range(count)]
        else:
            values = [maker.sample(each.sobject, field).replace("@", f"@{n}.") for n in range(count)]
        for key, value in zip(keys, cycle(values)):
            table.change(key, **{field.name: value})
    store.commit()
    return replace(run.seed, org=fork)


def _users_found(run: Run) -> list[str]:
    """The users that were found by queries which may find any number of them."""
    queries = (each for each in run.queries.by_text.values() if each.plan.sobject.name == "User")
    return [key for each in queries if each.limit != 1 for key in each.ids]
