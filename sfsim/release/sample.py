"""The records that a sandbox template copies."""

from collections.abc import Collection, Iterator
from itertools import zip_longest
from random import Random

from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.store.store import Store


def with_required_parents(store: Store, objects: Collection[SObjectType]) -> list[SObjectType]:
    """Add the objects that these need as required parents, as a sandbox template does."""
    found = list(objects)
    for sobject in found:
        for field in sobject.lookups:
            names = field.reference_to if field.required else ()
            if field.polymorphic:  # it may point at a hundred objects, most of which have no records
                names = tuple(name for name in names if len(store.table(name)))
            for parent in map(store.schema.__getitem__, names):
                if parent.kind is ObjectKind.DATA and parent not in found:
                    found.append(parent)
    return found


def sample(store: Store, objects: list[SObjectType], most: int, random: Random) -> dict[str, set[str]]:
    """Pick up to `most` Ids of each object. A record is taken with all its parents, or not at all."""
    chosen: dict[str, set[str]] = {sobject.name: set() for sobject in objects}
    parents = {name for each in objects for f in each.lookups for name in f.reference_to if name != each.name}
    # Children first, or randomly chosen parents would leave no room for theirs.
    for is_parent in (False, True):
        names = sorted(name for name in chosen if (name in parents) == is_parent)
        shuffled = [random.sample(sorted(store.table(name)), len(store.table(name))) for name in names]
        for turn in zip_longest(*shuffled):
            for name, record_id in zip(names, turn, strict=True):
                if record_id and len(chosen[name]) < most:
                    _take(store, chosen, name, record_id, most)
    return chosen


def _take(store: Store, chosen: dict[str, set[str]], name: str, record_id: str, most: int) -> None:
    added: list[tuple[str, str]] = []
    family = [(name, record_id)]
    for member_name, member_id in family:
        if member_id in chosen[member_name]:
            continue
        if len(chosen[member_name]) == most:
            for added_name, added_id in added:
                chosen[added_name].remove(added_id)
            return
        chosen[member_name].add(member_id)
        added.append((member_name, member_id))
        family += _parents(store, member_name, member_id, chosen)


def _parents(store: Store, name: str, record_id: str, among: Collection[str]) -> Iterator[tuple[str, str]]:
    row = store.table(name)[record_id]
    for field in store.schema[name].lookups:
        for target in field.reference_to:
            if target in among and row.get(field.name) in store.table(target):
                yield target, row[field.name]
