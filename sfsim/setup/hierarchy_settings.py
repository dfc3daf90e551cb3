"""Hierarchy custom settings, as code reads them."""

from sfsim.database.configuration.custom_settings import setting_values
from sfsim.database.database import Database
from sfsim.records.record import Record
from sfsim.schema.objects import SObjectType


def setting_for(db: Database, sobject: SObjectType, owner_id: str) -> Record:
    """A hierarchy setting as it applies to the org, a profile or a user. Each level overrides the one above.

    It has an Id only if the owner has a row of its own, so an upsert of it never changes a wider level.
    """
    merged = setting_values(db.store, sobject, owner_id) or db.writer(sobject, owner_id).defaults
    if merged.get("SetupOwnerId") != owner_id:
        merged = {name: value for name, value in merged.items() if sobject.by_name[name].custom}
    return Record(sobject, merged | {"SetupOwnerId": owner_id})
