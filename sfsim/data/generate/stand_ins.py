"""Values for the fields that a row needs and its recipe leaves out."""

from sfsim.data.generate.recipe import ValueSpec
from sfsim.database.database import Database
from sfsim.schema.fields import TEXT_TYPES, Field, FieldType
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.standard import standard_schema
from sfsim.setup.new_org import STANDARD_USER, user_values

_BY_TYPE = {
    FieldType.EMAIL: ValueSpec(one_of=["user{n}@example.com"]),
    FieldType.PHONE: ValueSpec(one_of=["555-{n:4}"]),
    FieldType.URL: ValueSpec(one_of=["https://example.com/{n}"]),
    FieldType.DATE: ValueSpec(between=["-365d", "today"]),
    FieldType.DATETIME: ValueSpec(between=["-365d", "now"]),
    FieldType.TIME: ValueSpec(one_of=["09:00"]),
}
_ROOM_FOR_NUMBER = 8


def stand_ins(db: Database, sobject: SObjectType) -> dict[str, ValueSpec]:
    if sobject.kind is ObjectKind.HIERARCHY_SETTING:
        return _required(db, sobject) | {"SetupOwnerId": ValueSpec(lookup="Organization")}
    if sobject.name == "User":
        return _required(db, sobject) | _user(db)
    return _required(db, sobject)


def _required(db: Database, sobject: SObjectType) -> dict[str, ValueSpec]:
    defaults = db.writer(sobject, db.admin_id).defaults
    plain = standard_schema().get(sobject.name) if db.schema.features else None  # which requires Account.Name
    required = (*sobject.required_fields, *(plain.required_fields if plain else ()))
    needed = [field for field in required if field.createable and field.name not in defaults]
    return {field.name: _stand_in(field, sobject.label) for field in needed}


def _user(db: Database) -> dict[str, ValueSpec]:
    values = user_values("u{n}@example.com", "", db.organization["TimeZoneSidKey"])
    profile = ValueSpec(lookup="Profile", where={"Name": STANDARD_USER})
    return {name: ValueSpec(one_of=[value]) for name, value in values.items()} | {"ProfileId": profile}


def _stand_in(field: Field, noun: str) -> ValueSpec:
    if field.type is FieldType.LOOKUP:
        return ValueSpec(lookup=field.reference_to[0])
    if field.picklist:
        return ValueSpec(one_of=list(field.picklist))
    if field.type in _BY_TYPE:
        return _BY_TYPE[field.type]
    if field.type in TEXT_TYPES and field.length > _ROOM_FOR_NUMBER:
        return ValueSpec(one_of=[noun[: field.length - _ROOM_FOR_NUMBER] + " {n}"])
    if field.unique or field.type is FieldType.BASE64:
        return ValueSpec(one_of=["{n}"])
    if field.type in TEXT_TYPES:
        return ValueSpec(one_of=[noun[: field.length]])
    return ValueSpec(between=["0", str(min(10 ** (field.precision - field.scale) - 1, 100))])
