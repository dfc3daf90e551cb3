"""The share object that goes with an object, such as AccountShare."""

from sfsim.schema.fields import Field, FieldType, OnDelete
from sfsim.schema.objects import AUDIT_FIELDS, ID, IS_DELETED, ObjectKind, SObjectType

# The oldest share objects name their fields after the object, as in AccountShare.AccountId.
_NAMED_IN_SHARES = frozenset(
    [
        "Account",
        "Asset",
        "Campaign",
        "Case",
        "Contact",
        "EngagementInteraction",
        "Individual",
        "Lead",
        "Opportunity",
        "Order",
    ]
)


def share_names(shared: SObjectType) -> tuple[str, str, str]:
    """Return the name of an object's share object, and of its fields for the record and the access level."""
    if shared.custom:
        return f"{shared.name.removesuffix('c')}Share", "ParentId", "AccessLevel"
    if shared.name in _NAMED_IN_SHARES:
        return f"{shared.name}Share", f"{shared.name}Id", f"{shared.name}AccessLevel"
    return f"{shared.name}Share", "ParentId", "AccessLevel"


def share_object(shared: SObjectType) -> SObjectType:
    name, record_field, level_field = share_names(shared)
    levels = ("Read", "Edit", "All")
    record = Field(
        record_field,
        FieldType.LOOKUP,
        required=True,
        reference_to=(shared.name,),
        child_relationship="Shares",
        on_delete=OnDelete.CASCADE,
        updateable=False,
    )
    holder = Field(
        "UserOrGroupId",
        FieldType.LOOKUP,
        required=True,
        reference_to=("User", "Group"),
        on_delete=OnDelete.CASCADE,
        updateable=False,
    )
    level = Field(level_field, FieldType.PICKLIST, required=True, picklist=levels, restricted=True)
    cause = Field("RowCause", FieldType.PICKLIST, default="Manual", picklist=("Owner", "Manual", "Rule"))
    child_levels = [
        Field(f"{child}AccessLevel", FieldType.PICKLIST, picklist=("None", "Read", "Edit"), restricted=True)
        for child in ("Opportunity", "Case", "Contact")
        if shared.name == "Account"
    ]
    fields = (ID, record, holder, level, *child_levels, cause, IS_DELETED, *AUDIT_FIELDS[2:4])
    return SObjectType(name, fields, kind=ObjectKind.SHARE)
