"""Name and IsEmailBounced are derived. A contact's activities and cases follow its changes."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.objects._activities import move_activities
from sfsim.database.objects._people import BOUNCE, FULL_NAME, end_bounces, has_bounced
from sfsim.database.objects.account_contact_relation import add_direct_relations, save_direct_relations
from sfsim.database.objects.case import show_contact
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row


def _bounce(row: Row, old: Row, store: Store) -> Row:
    return {"IsEmailBounced": has_bounced(row)}


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    move_activities(txn, row_changes, "WhoId")
    end_bounces("Contact", txn, row_changes, IsEmailBounced=False)
    cases = txn.db.store.table("Case")
    for contact in (new for old, new in row_changes if old and new) if len(cases) else ():
        for case in cases.where("ContactId", contact["Id"]):
            show_contact(txn.db.store, case)


BEHAVIOUR = Behaviour(
    derivations=[FULL_NAME, (BOUNCE, _bounce)],
    follow=_follow,
    after_store=save_direct_relations,
    after_load=add_direct_relations,
)
