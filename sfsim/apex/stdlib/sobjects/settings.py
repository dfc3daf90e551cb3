"""Custom settings, custom metadata and labels. They come from a cache, and cost no query."""

from sfsim.apex.finders import computed, finds
from sfsim.apex.program import Program
from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.operators import checked_id
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.versions import is_before
from sfsim.apex.types import STRING, Type, Variable
from sfsim.database.configuration.custom_settings import setting_values
from sfsim.database.configuration.labels import LABELS, custom_label, label_name
from sfsim.database.unknowns.reaching import reach_on
from sfsim.errors import InputError, InvalidParameterValueException, Unsupported
from sfsim.records.record import Record
from sfsim.schema.assumptions import assumed_label, assumed_label_text, mistyped_label
from sfsim.schema.ids import to_id
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.setup.hierarchy_settings import setting_for
from sfsim.store.table import Row

_CACHED_US = 20  # assumed
_CACHED_LENGTH = 255  # of any text in custom metadata that was not queried
_NEVER_NULL_FROM = 22  # from this API version, a hierarchy without data gives an empty record
_NAMED_BY = {ObjectKind.LIST_SETTING: "Name", ObjectKind.METADATA: "DeveloperName"}
_HIERARCHY = ObjectKind.HIERARCHY_SETTING
_SETTINGS = (_HIERARCHY, ObjectKind.LIST_SETTING)  # reported: each kind has the methods of the other too

declare("System.Label")


def _definition(
    rt: Runtime, owner: Type, method: str, *kinds: ObjectKind, key: str | None = None
) -> SObjectType:
    sobject = rt.db.schema.get(owner.info.name)
    if sobject is None or sobject.kind not in kinds:
        cause = f"Method does not exist or incorrect signature: {method} from the type {owner}"
        raise InputError(cause, fix=f"only a {' or a '.join(kinds)} has it")
    if sobject.unknowns:
        reach_on(rt.db.store, sobject, "query")
    for observer in rt.db.observers:
        observer.read_settings(rt.txn, sobject.name, key if key and sobject.kind is not _HIERARCHY else "")
    return sobject


def _cached(sobject: SObjectType, row: Row) -> Record:
    if sobject.kind is ObjectKind.METADATA:
        row = {
            name: value[:_CACHED_LENGTH] if isinstance(value, str) else value for name, value in row.items()
        }
    return Record(sobject, row)


def _first(rt: Runtime, sobject: SObjectType, field: str, value: str | None) -> Record | None:
    is_id = field.endswith("Id")
    rows = rt.db.store.table(sobject.name).where(field, value, folded=not is_id) if value else []
    return _cached(sobject, rows[0]) if rows else None


def _merged(rt: Runtime, sobject: SObjectType, owner_id: str) -> Record | None:
    if sobject.kind is not _HIERARCHY:  # assumed: a list has no levels, so none of its rows applies
        return Record(sobject)
    if is_before(_NEVER_NULL_FROM) and not setting_values(rt.db.store, sobject, owner_id):
        return None
    return setting_for(rt.db, sobject, owner_id)


@apex("static Map<String,Self> SObject.getAll()", cpu_us=_CACHED_US)
def get_all(rt: Runtime, owner: Type) -> dict[str, Record]:
    sobject = _definition(rt, owner, "getAll()", ObjectKind.METADATA, *_SETTINGS)
    rows = sorted(rt.db.store.table(sobject.name).items())
    rt.spend(len(rows))
    named_by = _NAMED_BY.get(sobject.kind, "Name")
    records = {row.get(named_by) or row["Id"]: _cached(sobject, row) for _, row in rows}
    rt.hold(records)
    return records


@apex("static Self SObject.getInstance()", cpu_us=_CACHED_US)
def get_own_instance(rt: Runtime, owner: Type) -> Record | None:
    return _merged(rt, _definition(rt, owner, "getInstance()", *_SETTINGS), rt.user.id)


@apex("static Self SObject.getOrgDefaults()", cpu_us=_CACHED_US)
def get_org_defaults(rt: Runtime, owner: Type) -> Record | None:
    sobject = _definition(rt, owner, "getOrgDefaults()", *_SETTINGS)
    return _merged(rt, sobject, rt.db.organization["Id"])


@apex("static Self SObject.getInstance(String?)", cpu_us=_CACHED_US)
def get_instance(rt: Runtime, owner: Type, key: str | None) -> Record | None:
    sobject = _definition(rt, owner, "getInstance(String)", _HIERARCHY, *_NAMED_BY, key=key)
    if sobject.kind is _HIERARCHY:
        # Reported: a null is accepted. Assumed: it stands for the running user.
        return _merged(rt, sobject, _setup_owner(rt, key or rt.user.id))
    by_name = _first(rt, sobject, _NAMED_BY[sobject.kind], key)
    if by_name is not None or key is None or sobject.kind is not ObjectKind.METADATA:
        return by_name
    return _first(rt, sobject, "QualifiedApiName", key) or _first(rt, sobject, "Id", to_id(key))


@apex("static Self SObject.getValues(String?)", cpu_us=_CACHED_US)
def get_values(rt: Runtime, owner: Type, key: str | None) -> Record | None:
    sobject = _definition(rt, owner, "getValues(String)", *_SETTINGS, key=key)
    if sobject.kind is _HIERARCHY:
        return _first(rt, sobject, "SetupOwnerId", key and _setup_owner(rt, key))
    return _first(rt, sobject, "Name", key)


def _setup_owner(rt: Runtime, key: str) -> str:
    owner_id = checked_id(key) or ""
    holder = rt.db.schema.of_id(owner_id)
    if holder is None or holder.name not in ("Organization", "Profile", "User"):
        raise InvalidParameterValueException(f"Invalid SetupOwner for Custom Settings: {owner_id}")
    return owner_id


@finds("Label", static=True)
def label_named(program: Program, of: Type, name: str) -> Variable:
    def read(rt: Runtime) -> str:
        labels = rt.db.store.state(LABELS)
        if meant := mistyped_label(label_name(rt.db.store, name, running_package()), labels):
            raise Unsupported(f"this org has no custom label named {name}", fix=f"did you mean {meant}?")
        return get_label(rt, None, name)

    return computed(of, name, STRING, read, static=True)


@apex("static String Label.get(String?, String)")
def get_label(rt: Runtime, namespace: str | None, name: str) -> str:
    full_name = label_name(rt.db.store, name, namespace or running_package())
    text = custom_label(rt.db.store, full_name)
    if text is None:
        rt.reach(assumed_label(full_name))
    return assumed_label_text(full_name) if text is None else text
