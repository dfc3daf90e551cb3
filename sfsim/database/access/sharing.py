"""Which records a user can see and change: org-wide defaults, ownership, the role hierarchy and shares."""

from collections.abc import Callable
from enum import IntEnum

from sfsim.database.access.permissions import Permission, RunningUser
from sfsim.database.access.sharing_rules import ACCOUNT_CHILDREN, is_shared
from sfsim.database.unknowns.reaching import reach, reach_on
from sfsim.schema.objects import ObjectKind, SharingModel, SObjectType
from sfsim.schema.shares import share_names
from sfsim.schema.unknowns import assumed
from sfsim.store.store import Store
from sfsim.store.table import Row


class Level(IntEnum):
    NONE = 0
    READ = 1
    EDIT = 2
    ALL = 3  # may also delete and share it


_DEFAULT_LEVELS = {SharingModel.READ: Level.READ, SharingModel.READ_WRITE: Level.EDIT}
_EXTERNAL_ACCESS = "no sharing set gives customers, partners or guests more records"


def visible_to(store: Store, user: RunningUser, sobject: SObjectType) -> Callable[[Row], bool] | None:
    """Return a test for the rows that the user can see, or None if they see them all."""
    if _floor(user, sobject) >= Level.READ:
        return None
    return lambda row: access_level(store, user, sobject, row) >= Level.READ


def default_level(sobject: SObjectType) -> Level:
    """Return the access that the org-wide default gives everyone."""
    return _DEFAULT_LEVELS.get(sobject.sharing, Level.NONE)


def access_level(
    store: Store, user: RunningUser, sobject: SObjectType, row: Row, needed: Level = Level.READ
) -> Level:
    """Return the user's access to the row. Sharing rules are evaluated only if it is below `needed`."""
    level = _known_level(store, user, sobject, row, needed)
    if level < needed < Level.ALL and sobject.unknowns:
        reach_on(store, sobject, needed.name.lower())
    if level < needed and _is_external(user):
        reach(store, assumed("external access to", sobject.name, _EXTERNAL_ACCESS))
    return level


def _is_external(user: RunningUser) -> bool:
    """Whether the user is a site's guest, a customer or a partner."""
    return user.row.get("UserType", "Standard") not in ("Standard", "AutomatedProcess")


def _as_customer(user: RunningUser, sobject: SObjectType, row: Row) -> Level:
    """Documented: a site's user reads their own account and its contacts, and edits their cases."""
    contact_id, account_id = user.row.get("ContactId"), user.row.get("AccountId")
    if contact_id and sobject.name == "Case" and row.get("ContactId") == contact_id:
        return Level.EDIT
    is_of_account = sobject.name == "Contact" and account_id and row.get("AccountId") == account_id
    return Level.READ if is_of_account or row["Id"] in (contact_id, account_id) else Level.NONE


def _known_level(store: Store, user: RunningUser, sobject: SObjectType, row: Row, needed: Level) -> Level:
    if sobject.kind is ObjectKind.SHARE:  # whoever sees a record sees its shares; its owner changes them
        level = _of_parent(store, user, row.get(sobject.lookups[0].name))
        return Level.READ if level is Level.EDIT else level
    level = _floor(user, sobject)
    if level is Level.ALL:
        return level
    level = max(level, _granted(store, user, sobject, row, needed))
    if _is_external(user):
        level = max(level, _as_customer(user, sobject, row))
    if level < needed < Level.ALL:
        level = _with_sharing_rules(store, user, sobject, row, level, needed)
    if level is Level.NONE and sobject.name == "Account" and _has_own_child(store, user, row):
        return Level.READ
    return level


def _with_sharing_rules(
    store: Store, user: RunningUser, sobject: SObjectType, row: Row, level: Level, needed: Level
) -> Level:
    if sobject.sharing is SharingModel.CONTROLLED_BY_PARENT:
        return level
    if needed is Level.EDIT and is_shared(store, user, sobject, row, ("Edit", "All")):
        return Level.EDIT
    if level is Level.NONE and is_shared(store, user, sobject, row, ("Read", "Edit", "All")):
        return Level.READ
    return level


def _floor(user: RunningUser, sobject: SObjectType) -> Level:
    if sobject.kind is ObjectKind.SHARE:
        return Level.ALL if user.modifies_all_data else Level.READ if user.views_all_data else Level.NONE
    if sobject.kind is not ObjectKind.DATA or user.may(Permission.MODIFY_ALL, sobject):
        return Level.ALL
    viewing = Level.READ if user.may(Permission.VIEW_ALL, sobject) else Level.NONE
    if _is_external(user) and "OwnerId" in sobject.by_name:
        is_guest = user.row["UserType"] == "Guest"
        return (
            viewing if is_guest else max(viewing, _DEFAULT_LEVELS.get(sobject.external_sharing, Level.NONE))
        )
    return max(viewing, default_level(sobject))


def _granted(
    store: Store, user: RunningUser, sobject: SObjectType, row: Row, needed: Level = Level.READ
) -> Level:
    if row.get("OwnerId") in user.acts_for:
        return Level.ALL
    if sobject.sharing is SharingModel.CONTROLLED_BY_PARENT:
        if row.get("IsPrivate"):
            return Level.NONE
        return _from_parent(store, user, sobject, row, min(needed, Level.EDIT))
    levels = _shared(store, user, sobject, row["Id"], share_names(sobject)[2])
    if sobject.name in ACCOUNT_CHILDREN and (account_id := row.get("AccountId")):
        levels += _shared(store, user, store.schema["Account"], account_id, f"{sobject.name}AccessLevel")
        levels.append(_as_account_owner(store, user, sobject, account_id))
    return max(levels, default=Level.NONE)


def _as_account_owner(store: Store, user: RunningUser, child: SObjectType, account_id: str) -> Level:
    """Documented: the role of an account's owner says what they may do with its children."""
    owner_id = store.find(account_id).get("OwnerId")
    role = store.find(store.find(owner_id).get("UserRoleId")) if owner_id in user.acts_for else {}
    return Level[role.get(f"{child.name}AccessForAccountOwner", "None").upper()]


def _shared(store: Store, user: RunningUser, sobject: SObjectType, record_id: str, field: str) -> list[Level]:
    name, record_field, _ = share_names(sobject)
    shares = store.table(name).where(record_field, record_id)
    return [Level[s.get(field, "None").upper()] for s in shares if s.get("UserOrGroupId") in user.acts_for]


def _from_parent(store: Store, user: RunningUser, sobject: SObjectType, row: Row, needed: Level) -> Level:
    """Return access through parents. A detail needs all its masters; an activity needs WhoId or WhatId."""
    if masters := [lookup.name for lookup in sobject.lookups if lookup.master_detail]:
        level = min(_of_parent(store, user, row.get(name), needed) for name in masters)
    else:
        level = max(
            _of_parent(store, user, row.get(name), needed) for name in (sobject.sharing_parent, "WhoId")
        )
    return Level.ALL if level is Level.EDIT else level  # whoever can edit the parent can delete its details


def _of_parent(store: Store, user: RunningUser, parent_id: str | None, needed: Level = Level.READ) -> Level:
    sobject = store.schema.of_id(parent_id) if parent_id else None
    if not parent_id or not sobject:
        return Level.NONE
    parent = store.table(sobject.name).get(parent_id) or store.bin(sobject.name).get(parent_id)
    # If the parent was not exported, only the org-wide default is known.
    return access_level(store, user, sobject, parent, needed) if parent else _floor(user, sobject)


def _has_own_child(store: Store, user: RunningUser, account: Row) -> bool:
    """Implicit sharing: access to a Contact, Opportunity or Case gives read access to its Account."""
    children = (store.schema[name] for name in ACCOUNT_CHILDREN)
    return any(
        _granted(store, user, child, row)
        or _with_sharing_rules(store, user, child, row, Level.NONE, Level.READ)
        for child in children
        if child.sharing is not SharingModel.CONTROLLED_BY_PARENT
        for row in store.table(child.name).where("AccountId", account["Id"])
    )
