"""A user's object and field permissions, read from the same rows as on the platform."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, TypedDict

from sfsim.clock import zone_named
from sfsim.database.configuration.components import component_row
from sfsim.schema.fields import Field
from sfsim.schema.objects import (
    ACTIVITIES,
    AUDIT_FIELDS,
    ID,
    IS_DELETED,
    ObjectAccess,
    ObjectKind,
    SObjectType,
)
from sfsim.schema.unknowns import assumed
from sfsim.store.states import Present, StateTable
from sfsim.store.store import Store
from sfsim.store.table import Row

ADMINISTRATOR = "System Administrator"
STANDARD_USER = "Standard User"
# A change to one of these can change who may do what.
SECURITY_OBJECTS = (
    "User",
    "UserRole",
    "Profile",
    "Group",
    "GroupMember",
    "PermissionSet",
    "PermissionSetAssignment",
    "ObjectPermissions",
    "FieldPermissions",
    "SetupEntityAccess",
)

_NEVER_HIDDEN = frozenset(
    ("Name", "FirstName", "LastName", "Salutation", "Subject", "OwnerId", "RecordTypeId", "IsClosed", "IsWon")
) | {field.name for field in (ID, IS_DELETED, *AUDIT_FIELDS)}
_HIDDEN_AT_FIRST = (  # hidden from every profile but the administrator's
    "DoNotCall",
    "Tradestyle",
    "DunsNumber",
    "NaicsCode",
    "NaicsDesc",
    "YearStarted",
    "Jigsaw",
    "CleanStatus",
)


@dataclass(frozen=True, slots=True)
class Access:
    """Which checks apply to a query or a DML statement, and in which namespace its names are looked up."""

    sharing: bool
    permissions: bool
    package: str = ""  # the namespace, if the running code belongs to an installed package


SYSTEM_MODE = Access(sharing=False, permissions=False)
WITH_SHARING = Access(sharing=True, permissions=False)
USER_MODE = Access(sharing=True, permissions=True)


class Permission(StrEnum):
    """The values are the fields of ObjectPermissions."""

    READ = "PermissionsRead"
    CREATE = "PermissionsCreate"
    EDIT = "PermissionsEdit"
    DELETE = "PermissionsDelete"
    VIEW_ALL = "PermissionsViewAllRecords"
    MODIFY_ALL = "PermissionsModifyAllRecords"


_EVERYDAY = (Permission.READ, Permission.CREATE, Permission.EDIT, Permission.DELETE)
_ON_PARENT = {Permission.CREATE: Permission.EDIT, Permission.DELETE: Permission.EDIT}
_PLATFORM_USER = "Standard Platform User"
_PLATFORM_OBJECTS = ("Account", "Contact", "Task", "Event", "Asset", "Document")
_READ_ONLY_OBJECTS = ("Pricebook2",)
# What each profile may do with the everyday standard objects. None of them grants a custom object.
STANDARD_PROFILES = {
    ADMINISTRATOR: tuple(Permission),
    STANDARD_USER: _EVERYDAY,
    "Read Only": (Permission.READ,),
    "Minimum Access - Salesforce": (),
    **dict.fromkeys(("Marketing User", "Contract Manager", "Solution Manager", _PLATFORM_USER), _EVERYDAY),
}


def standard_grants(profile: str, sobject: str) -> tuple[Permission, ...]:
    """What a profile of this name may do with an everyday standard object in a new org."""
    granted = STANDARD_PROFILES.get(profile, ())
    if profile == ADMINISTRATOR:
        return granted
    if profile == _PLATFORM_USER and sobject not in _PLATFORM_OBJECTS:
        return ()
    if sobject in _READ_ONLY_OBJECTS:
        return granted[:1]
    return tuple(each for each in granted if (sobject, each) != ("Case", Permission.DELETE))


class _DefaultType(TypedDict):
    id: str


DEFAULT_RECORD_TYPES = StateTable[_DefaultType]("default record types")  # by profile Id and object
# The custom fields that came from a project, as Object.Field in lower case. Deploying gives nobody access.
DEPLOYED_FIELDS = StateTable[Present]("deployed fields")

JOBS = "AsyncApexJob"
_GRANT_FIELDS = (
    "Modify All Data does not give it: grant it in the user's profile, or in a permission set that is "
    "assigned to them"
)
_GRANT_SETUP = "user mode needs View Setup and Configuration for that: grant it, or use system mode"


class RunningUser:
    """A user, with everything that their profile and permission sets grant.

    Rebuilt when any of those changes.
    """

    def __init__(self, store: Store, row: Row) -> None:
        self._store = store
        self._verdicts: dict[tuple[Permission, str], bool] = {}
        # A cache for other modules' results that depend on users, groups and roles.
        self.kept: dict[object, Any] = {}
        self.row = row
        self.id: str = row["Id"]
        self.is_active: bool = row["IsActive"]
        organization = store.organization  # supplies the values that an export left out
        self.zone = zone_named(row.get("TimeZoneSidKey") or organization["TimeZoneSidKey"])
        self.locale: str = row.get("LocaleSidKey") or organization["DefaultLocaleSidKey"]
        sets = store.table("PermissionSet")
        assignments = store.table("PermissionSetAssignment").where("AssigneeId", self.id)
        profile_id = row.get("ProfileId")
        # assumed: it has a standard user's rights
        if profile_id is None and row.get("UserType") == "AutomatedProcess":
            profile_id = next((p["Id"] for p in store.table("Profile").where("Name", STANDARD_USER)), None)
        self._profile_sets = sets.where("ProfileId", profile_id)
        assigned = [sets[key] for a in assignments if (key := a.get("PermissionSetId")) in sets]
        self._sets = self._profile_sets + [each for each in assigned if not each.get("IsOwnedByProfile")]
        self._profile_name: str = self._store.find(profile_id).get("Name", "")
        # An export can hold a profile without the permission set that stands for it.
        self._holders = [*self._sets, store.table("Profile").get(row.get("ProfileId", ""), {})]
        self.modifies_all_data = self.has_permission("ModifyAllData")
        self.views_all_data = self.modifies_all_data or self.has_permission("ViewAllData")
        self.hard_deletes_in_bulk = self.has_permission("BulkApiHardDelete")

    def has_permission(self, name: str) -> bool:
        """Whether the user has a system permission, such as ViewAllData."""
        return any(holder.get(f"Permissions{name}") for holder in self._holders)

    def may(self, permission: Permission, sobject: SObjectType) -> bool:
        key = (permission, sobject.name)
        if key not in self._verdicts:  # cached, because sharing asks once for every row
            self._verdicts[key] = self._is_granted(permission, sobject)
        return self._verdicts[key]

    def _is_granted(self, permission: Permission, sobject: SObjectType) -> bool:
        if self.modifies_all_data:
            return True
        if permission is Permission.VIEW_ALL and (
            self.views_all_data or self.may(Permission.MODIFY_ALL, sobject)
        ):
            return True
        if permission is Permission.READ and sobject.name == JOBS:
            return self.views_setup or self._may_view_setup_unseen
        if permission is Permission.READ and (self.views_all_data or sobject.kind is not ObjectKind.DATA):
            return True
        # Assumed to have the Access Activities permission.
        if permission is Permission.READ and sobject.name in ACTIVITIES:
            return True
        if sobject.kind is ObjectKind.SHARE or sobject.access is ObjectAccess.EVERYONE:
            return permission not in (Permission.VIEW_ALL, Permission.MODIFY_ALL)
        if (sobject.name.lower(), permission) in self._object_grants:
            return True
        if sobject.access is ObjectAccess.PARENT:
            return self.may(_ON_PARENT.get(permission, permission), self._parent_of(sobject))
        return permission in self._standard_grants(sobject)

    @property
    def views_setup(self) -> bool:
        return self.views_all_data or self.has_permission("ViewSetup")

    @property
    def _may_view_setup_unseen(self) -> bool:
        """Whether the user may have View Setup: they are internal, and their permissions are unknown."""
        profile = self._holders[-1]
        is_held = any(value is True for name, value in profile.items() if name.startswith("Permissions"))
        is_employee = profile.get("UserType", "Standard") == "Standard"
        return is_employee and not (is_held or self._profile_name.startswith("Minimum Access"))

    def note_use_of_jobs(self, use: str) -> None:
        """Documented: in user mode, reading or enqueuing jobs takes View Setup and Configuration."""
        if not self.views_setup:
            self._store.reached.add(assumed("right", f"to {use}", self.row["Username"], _GRANT_SETUP))

    def _parent_of(self, sobject: SObjectType) -> SObjectType:
        return self._store.schema[sobject.by_name[sobject.sharing_parent].reference_to[0]]

    def _standard_grants(self, sobject: SObjectType) -> tuple[Permission, ...]:
        """Return the standard profile's rights, unless it has an ObjectPermissions row for the object."""
        if sobject.access is not ObjectAccess.STANDARD_PROFILES or sobject.name in self._profile_rows:
            return ()
        return standard_grants(self._profile_name, sobject.name)

    def may_use_field(self, permission: Permission, sobject: SObjectType, field: Field) -> bool:
        """Whether the user may READ or EDIT the field. Assumed: a profile has its objects' standard fields.

        Modify All Data grants no field access. But an administrator usually has every field, through grants
        that the project does not hold, so they are given each one that their profile does not explicitly
        deny.
        """
        if field.required or sobject.kind is not ObjectKind.DATA:
            return True
        if self.modifies_all_data:
            withheld = self.withheld_fields
            return not withheld or (f"{sobject.name}.{field.name}".lower(), permission) not in withheld
        if field.name in _NEVER_HIDDEN or (sobject.access is ObjectAccess.EVERYONE and not field.custom):
            return True
        is_standard = not (field.custom or field.name in _HIDDEN_AT_FIRST)
        if is_standard and (sobject.custom or self.views_all_data or self._profile_reads(sobject)):
            return True
        compounds = (each.name for each in sobject.fields if field.name in each.components)
        names = (field.name, field.relationship, *compounds)
        return any((f"{sobject.name}.{name}".lower(), permission) in self._field_grants for name in names)

    def note_use_of_field(self, permission: Permission, sobject: SObjectType, field: Field) -> None:
        """Note an assumption if the user's access to this field rests on Modify All Data alone."""
        if not (field.custom and self.modifies_all_data) or field.required:
            return
        name = f"{sobject.name}.{field.name}"
        if sobject.kind is not ObjectKind.DATA or (name.lower(), permission) in self._field_grants:
            return
        if name.lower() in self._store.state(DEPLOYED_FIELDS) and self.may_use_field(
            permission, sobject, field
        ):
            self._store.reached.add(assumed("field access", name, fix=_GRANT_FIELDS))

    @cached_property
    def withheld_fields(self) -> set[tuple[str, Permission]]:
        """The field rights that the profile denies and no permission set in the org grants."""
        table, sets = self._store.table("FieldPermissions"), self._store.table("PermissionSet")
        rows = (row for each in self._profile_sets for row in table.where("ParentId", each["Id"]))
        rights = (Permission.READ, Permission.EDIT)
        refused = {
            (row.get("Field", "").lower(), each) for row in rows for each in rights if not row.get(each)
        }
        for row in table.scan() if refused else ():
            if not sets.get(row.get("ParentId", ""), {}).get("IsOwnedByProfile"):
                refused -= {(row.get("Field", "").lower(), each) for each in rights if row.get(each)}
        return refused

    def _profile_reads(self, sobject: SObjectType) -> bool:
        if row := self._profile_rows.get(sobject.name):
            return bool(row.get(Permission.READ))
        if sobject.access is ObjectAccess.PARENT:
            return self._profile_reads(self._parent_of(sobject))
        return Permission.READ in self._standard_grants(sobject)

    @cached_property
    def _profile_rows(self) -> dict[str, Row]:
        """The profile's ObjectPermissions, by object."""
        table = self._store.table("ObjectPermissions")
        rows = (row for each in self._profile_sets for row in table.where("ParentId", each["Id"]))
        return {row.get("SobjectType", ""): row for row in rows}

    def default_record_type(self, sobject: str) -> str | None:
        """Return the Id of the user's default record type. None means the master record type."""
        row = self._store.state(DEFAULT_RECORD_TYPES).get(f"{self.row.get('ProfileId')} {sobject}")
        return row["id"] if row else None

    def has_custom_permission(self, name: str, package: str = "") -> bool:
        granted = self._store.table("SetupEntityAccess")
        held = {
            row.get("SetupEntityId") for each in self._sets for row in granted.where("ParentId", each["Id"])
        }
        named = component_row(self._store, "CustomPermission", "DeveloperName", name, package)
        return named is not None and named["Id"] in held

    @cached_property
    def _object_grants(self) -> set[tuple[str, Permission]]:
        return self._grants("ObjectPermissions", "SobjectType")

    @cached_property
    def _field_grants(self) -> set[tuple[str, Permission]]:
        return self._grants("FieldPermissions", "Field")

    def _grants(self, sobject: str, subject: str) -> set[tuple[str, Permission]]:
        table = self._store.table(sobject)
        rows = [row for granted in self._sets for row in table.where("ParentId", granted["Id"])]
        return {(row.get(subject, "").lower(), each) for row in rows for each in Permission if row.get(each)}

    @cached_property
    def acts_for(self) -> frozenset[str]:
        """The Ids whose records and shares the user can access: their own, groups' and subordinates'."""
        store = self._store
        role = self.row.get("UserRoleId")
        lower_roles = roles_below(self._store, role) if role else []
        subordinates = {
            user["Id"] for r in lower_roles for user in store.table("User").where("UserRoleId", r)
        }
        groups = store.table("Group")
        inherited = {key for key in self._groups_of(subordinates) if groups[key]["DoesIncludeBosses"]}
        return frozenset({self.id} | self._groups_of({self.id}) | subordinates | inherited)

    def _groups_of(self, user_ids: set[str]) -> set[str]:
        users, groups = self._store.table("User"), self._store.table("Group")
        roles = {users[user_id].get("UserRoleId") for user_id in user_ids} - {None}
        found = {key for key, group in groups.items() if user_ids and self._covers(group, roles)}
        pending = [*user_ids, *found]
        while pending:
            for membership in self._store.table("GroupMember").where("UserOrGroupId", pending.pop()):
                if (key := membership.get("GroupId", "")) in groups and key not in found:
                    found.add(key)
                    pending.append(key)
        return found

    def _covers(self, group: Row, roles: set[object]) -> bool:
        """Whether a group takes its members from these roles, without GroupMember rows."""
        kind, role = group.get("Type"), group.get("RelatedId")
        if role and kind in ("RoleAndSubordinates", "RoleAndSubordinatesInternal"):
            return not roles.isdisjoint([role, *roles_below(self._store, role)])
        return kind == "Organization" or (kind == "Role" and role in roles)


def roles_below(store: Store, top: str) -> list[str]:
    found = [top]
    for role in found:
        children = store.table("UserRole").where("ParentRoleId", role)
        found += [child["Id"] for child in children if child["Id"] not in found]
    return found[1:]
