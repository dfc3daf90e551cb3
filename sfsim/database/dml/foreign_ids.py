"""Hard-coded Ids in Apex and flows, which name records that the real org has and the local one lacks."""

from sfsim.schema.fields import Field
from sfsim.schema.ids import is_made_up
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.unknowns import assumed
from sfsim.store.store import Store

# Code often names these by Id. An Id of another standard object is more often invented, to force an error.
_OFTEN_HARD_CODED = ("User", "Group", "RecordType", "Folder")
_FIX = "load an export of such records with `sfsim data load`"


def assume_record(store: Store, lookup: Field, record_id: str) -> bool:
    """Whether a record that the org lacks is taken to exist. If so, the run's result lists it."""
    if store.schema.namespace:  # a package is made for many orgs, so an Id in its code cannot be a real one
        return False
    # Fake Ids in tests have zeros there.
    names_a_server = record_id[3:6] != "000" and not is_made_up(record_id)
    target = _target(store, lookup, record_id) if names_a_server else None
    # Once the real org's rows are here, an Id that is not among them is really missing.
    if target is None or not all(map(is_made_up, store.table(target.name))):
        return False
    store.reached.add(assumed("record", record_id[:15], f"a {target.name} with no values", _FIX))
    return True


def _target(store: Store, lookup: Field, record_id: str) -> SObjectType | None:
    if known := store.schema.of_id(record_id):
        return known if known.name in _OFTEN_HARD_CODED and store.schema.points_at(lookup, known) else None
    if lookup.polymorphic or not record_id.startswith("a"):  # the key prefixes of custom objects start so
        return None
    target = store.schema[lookup.reference_to[0]]
    return target if target.custom and target.kind is ObjectKind.DATA else None
