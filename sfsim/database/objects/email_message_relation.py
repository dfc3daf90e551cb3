"""It takes the address and the type of the person that it names. A first recipient is the task's WhoId."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.calculated.activities import follow_activities
from sfsim.database.dml.change import Change
from sfsim.database.objects._activities import activity_account
from sfsim.database.objects._common import inserted, twin
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row


def _person(row: Row, old: Row, store: Store) -> Row:
    sobject = store.schema.of_id(row.get("RelationId", ""))
    address = row.get("RelationAddress") or store.find(row.get("RelationId")).get("Email")
    return {"RelationObjectType": sobject and sobject.name, "RelationAddress": address}


def _replace_bare_address(txn: Transaction, change: Change) -> None:
    """Assumed: naming the person behind one of the email's addresses gives no second row."""
    store, row = txn.db.store, change.new
    named = row | _person(row, {}, store)
    bare = twin(store, "EmailMessageRelation", named, "EmailMessageId", "RelationType", "RelationAddress")
    if bare and not change.old and "RelationId" not in bare:
        row["Id"] = bare["Id"]


def name_on_task(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    store, tasks = txn.db.store, txn.db.store.table("Task")
    for relation in inserted(row_changes):
        task, kind = (
            tasks.get(store.find(relation["EmailMessageId"]).get("ActivityId")),
            relation.get("RelationObjectType"),
        )
        if task and "WhoId" not in task and (kind == "Contact" or (kind == "Lead" and "WhatId" not in task)):
            named = task | {"WhoId": relation["RelationId"]}
            named = tasks.change(task["Id"], WhoId=named["WhoId"], **activity_account(named, task, store))
            follow_activities(txn.db, txn.user_id, [(task, named)])


BEHAVIOUR = Behaviour(
    derivations=[(("RelationId",), _person)], before_store=_replace_bare_address, follow=name_on_task
)
