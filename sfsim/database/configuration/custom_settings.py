"""Reading custom settings, which come from a cache and cost no query."""

from sfsim.schema.objects import SObjectType
from sfsim.store.store import Store
from sfsim.store.table import Row


def setting_values(store: Store, sobject: SObjectType, owner_id: str) -> Row:
    """Merge a hierarchy setting's org, profile and user levels. The result is empty if none has a row."""
    user = store.table("User").get(owner_id, {})
    merged: Row = {}
    for level in dict.fromkeys(filter(None, (store.organization["Id"], user.get("ProfileId"), owner_id))):
        for row in store.table(sobject.name).where("SetupOwnerId", level):
            merged |= row
    return merged
