"""Lookups: the order of objects, parents that are named by a key, and parents that were not exported."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from sfsim.data.load.batch import Batch
from sfsim.data.load.tallies import looked_up, tally
from sfsim.data.load.users import UserCompleter
from sfsim.data.wording import quoted
from sfsim.database.database import Database
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field
from sfsim.schema.objects import ObjectKind
from sfsim.schema.values import fold
from sfsim.words import counted


def parents_first(schema: Schema, batches: list[Batch]) -> list[Batch]:
    """Users and setup objects, then each object after those that it looks up, as far as cycles allow."""
    seen: set[str] = set()
    ordered = [each for batch in batches for each in _after_its_parents(schema, batch.object, batches, seen)]
    return sorted(ordered, key=lambda batch: not is_setup(schema, batch))


def _after_its_parents(schema: Schema, name: str, batches: list[Batch], seen: set[str]) -> Iterator[Batch]:
    if name not in seen:
        seen.add(name)
        own = [batch for batch in batches if batch.object == name]
        for lookup in schema[name].lookups:
            if any(lookup.name in batch.values or lookup.name in batch.keys for batch in own):
                for parent in lookup.reference_to:
                    yield from _after_its_parents(schema, parent, batches, seen)
        yield from own


def is_setup(schema: Schema, batch: Batch) -> bool:
    return schema[batch.object].kind in (ObjectKind.SETUP, ObjectKind.SYSTEM)


def resolve_keys(db: Database, batch: Batch, unwritten: list[Batch], people: UserCompleter) -> None:
    """Fill the lookups that the file gives by a parent's name or external Id."""
    for lookup in batch.keys:
        _resolve(db, batch, lookup, unwritten, people)


def _resolve(db: Database, batch: Batch, lookup: str, unwritten: list[Batch], people: UserCompleter) -> None:
    (key, values), parent, sheet = batch.keys[lookup], batch.layout.parents[lookup], batch.sheet
    ids_with = _finder(db, batch, parent.parent, key, unwritten)
    lost, example = 0, None

    def find(value: Any, rows: int, first: int) -> str | None:
        nonlocal lost, example
        found, cells = ids_with(value), parent.column.cells
        if len(found) > 1 and parent.parent != "Profile":  # a built-in profile and its exported namesake
            problem = f"is the {key.name} of {len(found)} {parent.parent} records"
            raise sheet.cell_error(parent.column, cells[first], problem, f"export {lookup} too")
        if found:
            return min(found)
        if parent.parent in ("User", "RecordType"):
            return _stand_in(db, batch, parent.parent, key, cells[first], people)
        if key.external_id:
            fix = f"load the {parent.parent} file first, or in the same folder"
            raise sheet.cell_error(
                parent.column, cells[first], f"is the {key.name} of no {parent.parent}", fix
            )
        lost, example = lost + rows, example if lost else value
        return None

    batch.values[lookup] = looked_up(values, find)
    if not key.external_id:
        sheet.note(f"found {lookup} by the {key.name} in {quoted(parent.column.header)}.")
    if lost:
        sheet.note(
            f"{lookup} stays empty in {counted(lost, 'row')}: "
            f"no {parent.parent} has their {key.name}, such as {quoted(str(example))}."
        )


def _finder(
    db: Database, child: Batch, parent: str, key: Field, unwritten: list[Batch]
) -> Callable[[Any], list[str]]:
    """Returns a function that finds parents by value, among the org's rows and those still to be written."""

    def folded(value: Any) -> Hashable:
        return fold(value) if key.ignores_case else value

    coming: dict[str, Any] = {}
    for batch in unwritten:
        if batch.object == parent and key.name in batch.values:
            coming.update(zip(batch.values["Id"], batch.values[key.name], strict=True))
    by_value: dict[Hashable, list[str]] = {}
    for record_id, value in coming.items():
        if value is not None:
            by_value.setdefault(folded(value), []).append(record_id)
    table = db.store.table(parent)
    stored = table.finder(key.name, folded=key.ignores_case)

    def find(value: Any) -> list[str]:
        ids = [each for each in stored(value) if each not in coming]
        if parent == "RecordType":
            ids = [each for each in ids if table[each].get("SobjectType") == child.object]
        return ids + by_value.get(folded(value), [])

    return find


def _stand_in(db: Database, child: Batch, parent: str, key: Field, name: str, people: UserCompleter) -> str:
    """Creates a missing user or record type from its name."""
    if parent == "User":
        return people.add_named(key.name, name)
    child.sheet.note(f"added the record type {quoted(name)} to {child.object}.")
    values = {"Name": name, "DeveloperName": name.replace(" ", "_"), "SobjectType": child.object}
    return str(db.writer(parent, db.admin_id).add(**values)["Id"])


def note_missing_parents(db: Database, batch: Batch) -> None:
    for lookup in db.schema[batch.object].lookups:
        if lookup.name not in batch.values:
            continue
        rows = parents = 0
        example, check_case = "", None
        for record_id, uses in _missing(db, lookup, batch.values[lookup.name]):
            check_case = check_case or _letter_case_check(db, batch, lookup)
            check_case(record_id)
            rows, parents, example = rows + uses, parents + 1, example or record_id
        if rows:
            batch.sheet.note(
                f"{lookup.name} in {counted(rows, 'row')} points at {counted(parents, 'parent')} not in this "
                f"org, such as {example}; {lookup.relationship} reads as null there."
            )


def _missing(db: Database, lookup: Field, ids: Sequence[str | None]) -> Iterator[tuple[str, int]]:
    """The Ids that no row has, each with the number of its uses."""
    large = [name for name in lookup.reference_to if db.store.table(name).overlay is not None]
    for record_id, uses, _ in tally(ids, (db.store.as_base(db.schema[name], []) for name in large)):
        if not (db.find_row(record_id) or db.find_row(record_id, deleted=True)):
            yield record_id, uses


def _letter_case_check(db: Database, batch: Batch, lookup: Field) -> Callable[[str], None]:
    """Detects 15-character Ids whose letter case was changed, which cannot be repaired."""
    column = batch.layout.fields[lookup.name]

    def loaded() -> Iterator[str]:
        return (each[:15] for name in lookup.reference_to for each in db.store.table(name))

    is_short = all(len(text) == 15 for text in column.texts)
    is_suspect = is_short and (_has_one_case(column.texts) or _has_one_case(loaded()))
    folded = {each.lower(): each for each in loaded()} if is_suspect else {}

    def check(record_id: str) -> None:
        text = record_id[:15]
        twin = folded.get(text.lower(), text)
        if text[:-2] != twin[:-2]:  # neighbouring Ids differ in the case of their last letters anyway
            problem = f"differs from the loaded Id {twin} only in letter case, which has been changed in one"
            raise batch.sheet.cell_error(column, text, problem, "export both files again")

    return check


def _has_one_case(texts: Iterable[str]) -> bool:
    has_upper = has_lower = False
    for text in texts:
        has_upper, has_lower = has_upper or text != text.lower(), has_lower or text != text.upper()
        if has_upper and has_lower:
            break
    return has_upper != has_lower
