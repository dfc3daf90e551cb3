"""Setup rows that a project names, and that neither it nor the org has.

The row's object holds an Unknown with its Id, so that a run that reads the row lists the assumption.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from sfsim.database.database import Database
from sfsim.project.draft import RECORD_TYPE_ID
from sfsim.project.project import SetupRow
from sfsim.release.grants import put_profile
from sfsim.release.keyed_rows import find_row, upsert_row
from sfsim.rules.named_rows import add_standard_user
from sfsim.schema.assumptions import likely_typo, with_unknowns
from sfsim.schema.objects import ObjectKind
from sfsim.schema.unknowns import assumed
from sfsim.store.table import Row

_NAMES = ("DeveloperName", "Name")
_MASTER = "master"  # the record type that every object has, which has no row


def assume_rows(db: Database, rows: Iterable[SetupRow]) -> None:
    """Add those of these rows that are assumptions, unless the org has them."""
    for row in rows:
        if row.assumption is None or (row.sobject == "RecordType" and not _can_have(db, row)):
            continue
        if row.sobject == "RecordType":
            row = replace(row, key=row.key | {"SobjectType": db.schema[row.key["SobjectType"]].name})
        if not (find_row(db, row.sobject, row.key) or _is_known_otherwise(db, row)):
            _add(db, row)


def _can_have(db: Database, record_type: SetupRow) -> bool:
    if record_type.values.get("IsPersonType") and not db.schema["RecordType"].field("IsPersonType"):
        return False  # code for all kinds of org asks for it only if person accounts are on
    owner = db.schema.get(record_type.key["SobjectType"])
    return bool(owner and owner.kind is ObjectKind.DATA and record_type.values["Name"].lower() != _MASTER)


def _is_known_otherwise(db: Database, row: SetupRow) -> bool:
    """Whether the org has the row under its other name, or under one of which this is a likely typo."""
    if namesake := _namesake(db, row):
        if namesake["Id"] in _assumed_ids(db, row.sobject):  # now its other name is known too
            db.store.table(row.sobject).change(namesake["Id"], **row.key)
        return True
    assumed_ids = _assumed_ids(db, row.sobject)
    real = [each for each in _of_its_kind(db, row) if each["Id"] not in assumed_ids]
    return any(
        likely_typo(row.key[field], (each.get(field, "") for each in real))
        for field in _NAMES
        if field in row.key
    )


def _of_its_kind(db: Database, row: SetupRow) -> list[Row]:
    """List the rows that match the row's key, apart from its names."""
    wanted = {field: str(value).lower() for field, value in row.key.items() if field not in _NAMES}
    rows = db.store.table(row.sobject).scan()
    return [each for each in rows if all(str(each.get(f)).lower() == value for f, value in wanted.items())]


def _namesake(db: Database, row: SetupRow) -> Row | None:
    names = {field: name.lower() for field in _NAMES if (name := (row.values | row.key).get(field))}
    matching = (
        each
        for each in _of_its_kind(db, row)
        if any(each.get(f, "").lower() == name for f, name in names.items())
    )
    return next(matching, None)


def _add(db: Database, row: SetupRow) -> None:
    assert row.assumption
    if row.sobject == "Profile":
        row_id = put_profile(db, row.key["Name"], "", {})["ProfileId"]
    elif row.sobject == "User":
        row_id = add_standard_user(db, row.key["Username"])["Id"]
    else:
        row_id = upsert_row(db, row.sobject, row.key, row.values)["Id"]
    changed = [with_unknowns(db.schema[row.sobject], [replace(row.assumption, record_id=row_id)])]
    if row.sobject == "RecordType" and not (owner := db.schema[row.key["SobjectType"]]).field("RecordTypeId"):
        changed.append(owner.with_fields([RECORD_TYPE_ID]))
    db.store.schema = db.schema.with_objects(changed)


def assume_no_rights(db: Database, profile_set: Row) -> None:
    """Note an assumption if a profile lists no object rights. It may have been retrieved without objects."""
    profile = db.store.table("Profile")[profile_set["ProfileId"]]
    has_rights = db.store.table("ObjectPermissions").where("ParentId", profile_set["Id"])
    if not (has_rights or profile_set.get("PermissionsModifyAllData")):
        fix = "retrieve the profile together with its objects"
        unknown = assumed("object permissions of the profile", profile["Name"], "none", fix)
        changed = with_unknowns(db.schema["Profile"], [replace(unknown, record_id=profile["Id"])])
        db.store.schema = db.schema.with_objects([changed])


def _assumed_ids(db: Database, sobject: str) -> set[str]:
    return {each.record_id for each in db.schema[sobject].unknowns if each.record_id}


def rename_assumed(db: Database, real: SetupRow) -> None:
    """Give a row that was assumed by its label the real row's key, so that records still point at it."""
    assumed_ids = _assumed_ids(db, real.sobject)
    if assumed_ids and not find_row(db, real.sobject, real.key):
        untyped = replace(real, key={field: value for field, value in real.key.items() if field != "Type"})
        if (namesake := _namesake(db, untyped)) and namesake["Id"] in assumed_ids:
            db.store.table(real.sobject).change(namesake["Id"], **real.key)


def assume_no_longer(db: Database, real_ids: Collection[str]) -> None:
    schema = db.schema.without_unknowns(lambda each: each.record_id in real_ids)
    if schema is not db.schema:
        db.store.schema = schema
