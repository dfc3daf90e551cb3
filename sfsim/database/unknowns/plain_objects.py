"""Standard objects that sfsim keeps as plain records, although the platform may do more with them."""

from sfsim.database.row_behaviour import has_behaviour
from sfsim.database.unknowns.reaching import reach
from sfsim.schema.objects import ObjectKind, SObjectType, once_per_object
from sfsim.schema.unknowns import assumed
from sfsim.store.store import Store

EMPTY_OBJECT = "empty object"  # the kind of assumption
_SAVE_FIX = "check in a sandbox what Salesforce itself fills in or refuses when these are saved"
_QUERY_FIX = "if the real org has any, add an export of them with `sfsim data load`"


def is_plain(store: Store, sobject: SObjectType) -> bool:
    return _lacks_behaviour(sobject) and store.schema.companion(sobject.name) is None


@once_per_object
def _lacks_behaviour(sobject: SObjectType) -> bool:
    return not (sobject.custom or sobject.behaviour_known) and not has_behaviour(sobject)


def note_save(store: Store, sobject: SObjectType) -> None:
    reach(store, assumed("plain object", sobject.name, fix=_SAVE_FIX))


def note_query(store: Store, sobject: SObjectType) -> None:
    """Note an empty system object as an assumption, because a real org may well have rows in it."""
    if sobject.kind is ObjectKind.SYSTEM and is_plain(store, sobject) and not len(store.table(sobject.name)):
        reach(store, assumed(EMPTY_OBJECT, sobject.name, fix=_QUERY_FIX))
