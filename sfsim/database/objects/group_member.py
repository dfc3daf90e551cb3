"""Inserting a member again gives the row that is there."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.dml.change import Change
from sfsim.database.objects._common import take_id_of_twin
from sfsim.database.transaction import Transaction


def _before_store(txn: Transaction, change: Change) -> None:
    take_id_of_twin(txn.db.store, "GroupMember", change.new, "UserOrGroupId", "GroupId")


BEHAVIOUR = Behaviour(before_store=_before_store)
