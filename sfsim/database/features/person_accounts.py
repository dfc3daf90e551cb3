"""Person accounts: an account with a person record type, and a contact that mirrors it.

The account holds the values. Its contact is written after it, and fires no trigger.
"""

from collections.abc import Sequence
from functools import partial

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Change, Operation, missing_fields
from sfsim.database.dml.save import Save
from sfsim.database.rows import RowChange, RowWriter, assign
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.records.record import Record
from sfsim.schema.catalog import Schema
from sfsim.schema.feature_fields import twin_name
from sfsim.schema.features import CURRENCY
from sfsim.schema.objects import SObjectType
from sfsim.store.store import Store
from sfsim.store.table import Row

_NAME_PARTS = ("FirstName", "MiddleName", "LastName", "Suffix")
_PERSONAL = ("Salutation", *_NAME_PARTS)
_SHARED = ("Phone", "Fax", "Description", "OwnerId", CURRENCY)  # these serve a business account too
_PERSON_CONTACT = RowError("INVALID_PERSON_ACCOUNT_OPERATION", "cannot reference person contact")
_OTHER_FIELDS = RowError(
    "INVALID_FIELD_FOR_INSERT_UPDATE",
    "Cannot specify any additional fields when marrying or separating a Person-Account",
)


def set_up(db: Database) -> None:
    """Salesforce makes this record type when the feature is switched on."""
    if not person_record_types(db.store):
        db.writer("RecordType", db.admin_id).add(
            Name="Person Account",
            DeveloperName="PersonAccount",
            SobjectType="Account",
            IsActive=True,
            IsPersonType=True,
        )


def behaviour(sobject: SObjectType) -> Behaviour:
    return {"Account": _ACCOUNT, "Contact": _CONTACT}.get(sobject.name, Behaviour())


def person_record_types(store: Store) -> list[str]:
    rows = store.table("RecordType").where("SobjectType", "Account")
    return [row["Id"] for row in rows if row.get("IsPersonType") and row.get("IsActive")]


def account_names(schema: Schema) -> dict[str, str]:
    """Map each contact field to the account field that holds its value in a person account."""
    stored = {field.name for field in schema["Account"].stored_fields}
    names = {}
    for field in schema["Contact"].stored_fields:
        name = field.name
        twin = name if name in _PERSONAL + _SHARED else twin_name(name) if field.custom else f"Person{name}"
        if twin in stored:
            names[name] = twin
    return names


def _is_person_type(store: Store, record_type_id: str | None) -> bool:
    return bool(store.table("RecordType").get(record_type_id, {}).get("IsPersonType"))


def _is_assumed_type(store: Store, record_type_id: str | None) -> bool:
    """Whether the record type is only assumed, in which case it could be a person or a business type."""
    unknowns = store.schema["RecordType"].unknowns
    return bool(record_type_id) and any(each.record_id == record_type_id for each in unknowns)


def _has_persons_name(row: Row) -> bool:
    return "Name" not in row and ("LastName" in row or "FirstName" in row)


def _kind_and_name(row: Row, old: Row, store: Store) -> Row:
    is_new_person = not old and ("LastName" in row or _is_person_type(store, row.get("RecordTypeId")))
    if not (row.get("IsPersonAccount") or is_new_person):
        return {}
    name = " ".join(filter(None, map(row.get, _NAME_PARTS)))
    if not name:  # a recipe or an export may give only the whole name
        return {"IsPersonAccount": True, "LastName": row.get("Name")}
    return {"IsPersonAccount": True, "Name": name}


def _decide_if_person(save: Save) -> None:
    """Decide if each account is a person: by its record type or, if it has none, by having a last name."""
    names = account_names(save.store.schema)
    personal = [name for name in names.values() if name not in _SHARED]
    for change in save.passing:
        row = change.new
        if not change.old:
            _choose_record_type(save.store, change)
            type_id = row.get("RecordTypeId")
            may_be_either = _is_assumed_type(save.store, type_id)
            row["IsPersonAccount"] = (
                _has_persons_name(row) if may_be_either else _is_person_type(save.store, type_id)
            )
        barred = ("Name", "ParentId") if row.get("IsPersonAccount") else personal
        if given := tuple(name for name in barred if row.get(name) and row[name] != change.old.get(name)):
            message = f"Account: bad field names on insert/update call: {', '.join(given)}"
            change.fail(RowError("INVALID_FIELD_FOR_INSERT_UPDATE", message, given))
        elif row.get("IsPersonAccount") and not change.old:
            defaults = save.txn.db.writer("Contact", save.txn.user_id).defaults
            given_names = (change.imposed or change.record).keys()
            row |= {
                names[k]: v
                for k, v in defaults.items()
                if names.get(k) in personal and names[k] not in given_names
            }


def _choose_record_type(store: Store, change: Change) -> None:
    row = change.new
    if dict.get(change.imposed or change.record, "RecordTypeId"):
        return
    is_person = _has_persons_name(row)
    if is_person != _is_person_type(store, row.get("RecordTypeId")):
        assign(row, {"RecordTypeId": next(iter(person_record_types(store)), None) if is_person else None})


def _check_names(save: Save) -> None:
    schema = save.store.schema
    names = account_names(schema)
    of_a_person = [names[each.name] for each in schema["Contact"].required_fields if each.name in names]
    for change in save.passing:
        needed = of_a_person if change.new.get("IsPersonAccount") else ["Name"]
        absent = (name for name in needed if name not in change.new)
        change.fail_if(missing_fields(*(name for name in absent if not change.old or name in change.old)))


def _refuse_person_as_parent(lookup: str, db: Database, row: Row, old: Row) -> RowError | None:
    if row.get(lookup) != old.get(lookup) and db.store.find(row.get(lookup)).get("IsPersonAccount"):
        return RowError("INVALID_CROSS_REFERENCE_KEY", "Can not select a person account", (lookup,))
    return None


def _name_contact(txn: Transaction, change: Change) -> None:
    if change.new.get("IsPersonAccount") and "PersonContactId" not in change.new:
        change.new["PersonContactId"] = txn.db.store.sequences.new_id(txn.db.schema["Contact"].key_prefix)


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    if people := [new for _, new in row_changes if new.get("IsPersonAccount")]:
        writer, names = txn.db.writer("Contact", txn.user_id), account_names(txn.db.schema)
        for account in people:
            _mirror(txn.db.store, writer, names, account)


def _mirror(store: Store, writer: RowWriter, names: dict[str, str], account: Row) -> None:
    contacts, contact_id = store.table("Contact"), account["PersonContactId"]
    old = contacts.get(contact_id, {})
    row = old | {"Id": contact_id, "AccountId": account["Id"], "IsPersonAccount": True}
    if not old:
        row = {key: value for key, value in writer.defaults.items() if key != "RecordTypeId"} | row
    assign(row, {name: account.get(twin) for name, twin in names.items()})
    contacts.put(contact_id, writer.complete_changed(row, old) if old else writer.complete_new(row))


def _add_missing_contacts(db: Database) -> None:
    accounts, contacts = db.store.table("Account"), db.store.table("Contact")
    writer, names = db.writer("Contact", db.admin_id), account_names(db.schema)
    for account in accounts.where("IsPersonAccount", True):
        if "PersonContactId" not in account:
            own = (row["Id"] for row in contacts.where("AccountId", account["Id"]))
            contact_id = next(own, None) or db.store.sequences.new_id(db.schema["Contact"].key_prefix)
            account = accounts.change(account["Id"], PersonContactId=contact_id)
        contact = contacts.get(account["PersonContactId"])
        if contact is None:
            _mirror(db.store, writer, names, account)
        else:  # each export may have columns that the other lacks
            lacking = {
                twin: contact[name]
                for name, twin in names.items()
                if contact.get(name) and not account.get(twin)
            }
            _mirror_loaded(db.store, names, accounts.change(account["Id"], **lacking) if lacking else account)


def _mirror_loaded(store: Store, names: dict[str, str], account: Row) -> None:
    contacts = store.table("Contact")
    contact = contacts[account["PersonContactId"]]
    row = contact | {name: account[twin] for name, twin in names.items() if twin in account}
    if (row := row | {"IsPersonAccount": True}) != contact:
        contacts.put(row["Id"], row)


def _switch_kinds(save: Save) -> None:
    """Convert between person and business accounts. Documented: this fires no trigger and no rule."""
    if save.operation is not Operation.UPDATE:
        return
    switching = [change for change in save.passing if _switches_kind(save.store, change)]
    save.take_out(switching)
    for change in switching:
        row = change.old | {"RecordTypeId": change.record["RecordTypeId"]}
        if any(
            row.get(name) != value for name, value in change.record.items() if name in save.sobject.by_name
        ):
            change.fail(_OTHER_FIELDS)
        elif row.get("IsPersonAccount"):
            _make_business(save.store, row)
        else:
            change.fail_if(_make_person(save.store, row))
        if not change.errors:
            change.new = save.writer.complete_changed(row, change.old)
            save.store.table("Account").put(row["Id"], change.new)


def _switches_kind(store: Store, change: Change) -> bool:
    given = dict.get(change.record, "RecordTypeId")
    if not given or given == change.old.get("RecordTypeId") or _is_assumed_type(store, given):
        return False
    return _is_person_type(store, given) != bool(change.old.get("IsPersonAccount"))


def _make_business(store: Store, account: Row) -> None:
    store.table("Contact").change(account["PersonContactId"], IsPersonAccount=False)
    personal = (name for name in account_names(store.schema).values() if name not in _SHARED)
    blanks = {name: store.schema["Account"].by_name[name].blank for name in personal}
    assign(account, blanks | {"IsPersonAccount": False, "PersonContactId": None})


def _make_person(store: Store, account: Row) -> RowError | None:
    contacts = store.table("Contact").where("AccountId", account["Id"])
    agree = len(contacts) == 1 and all(
        account.get(name) == contacts[0].get(name) for name in ("OwnerId", CURRENCY)
    )
    if not agree or "ParentId" in account:
        message = "account must have exactly one contact, with the same owner and currency, and no parent"
        return RowError("INVALID_PERSON_ACCOUNT_OPERATION", message)
    contact = store.table("Contact").change(contacts[0]["Id"], IsPersonAccount=True)
    account |= {twin: contact[name] for name, twin in account_names(store.schema).items() if name in contact}
    account |= {"IsPersonAccount": True, "PersonContactId": contact["Id"]}
    return None


def _save_accounts_instead(save: Save) -> None:
    """Turn an update of a person's contact into an update of the account, which fires Account triggers."""
    from sfsim.database.dml.order import STAGES  # imported late, since its stages call this module

    people = [change for change in save.passing if change.old.get("IsPersonAccount")]
    save.take_out(people)
    if save.operation is Operation.DELETE:
        for change in people:
            change.fail(_PERSON_CONTACT)
    elif people:
        account, names = save.store.schema["Account"], account_names(save.store.schema)
        pairs = [(change, _change_of_account(account, names, change)) for change in people]
        changes = [of_account for change, of_account in pairs if not change.errors]
        Save(save.txn, account, Operation.UPDATE, changes, save.options).run(STAGES[Operation.UPDATE])
        contacts = save.store.table("Contact")
        for change, of_account in pairs:
            change.errors += of_account.errors
            if not change.errors and change.id in contacts:
                summaries = {k: v for k, v in (change.imposed or {}).items() if k not in names}
                change.new = dict(contacts[change.id])
                assign(change.new, summaries)
                contacts.put(change.old["Id"], change.new)


def _change_of_account(account: SObjectType, names: dict[str, str], change: Change) -> Change:
    if dict.get(change.record, "AccountId", change.old["AccountId"]) != change.old["AccountId"]:
        change.fail(_PERSON_CONTACT)
    values = {names[name]: value for name, value in change.record.items() if name in names}
    imposed = {names[name]: value for name, value in (change.imposed or {}).items() if name in names}
    return Change(change.index, Record(account, values), change.old["AccountId"], imposed=imposed or None)


_ACCOUNT = Behaviour(
    derivations=[(("RecordTypeId", *_NAME_PARTS), _kind_and_name)],
    divert=_switch_kinds,
    before_triggers=_decide_if_person,
    before_checks=_check_names,
    rules=[partial(_refuse_person_as_parent, "ParentId")],
    before_store=_name_contact,
    follow=_follow,
    after_load=_add_missing_contacts,
)
_CONTACT = Behaviour(divert=_save_accounts_instead, rules=[partial(_refuse_person_as_parent, "AccountId")])
