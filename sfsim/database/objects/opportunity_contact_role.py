"""An opportunity has one primary role, whose contact is its ContactId."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    roles, opportunities = txn.db.store.table("OpportunityContactRole"), txn.db.store.table("Opportunity")
    # Reported: primary roles that are inserted together all stay primary. NPSP has a job to clear them up.
    inserted = {new["Id"] for old, new in row_changes if not old and new.get("IsPrimary")}
    for old, new in row_changes:
        key = (old or new).get("OpportunityId")
        if key not in opportunities or not (old.get("IsPrimary") or new.get("IsPrimary")):
            continue
        for role in roles.where("OpportunityId", key) if new.get("IsPrimary") else ():
            if role["IsPrimary"] != (role["Id"] == new["Id"] or role["Id"] in inserted):
                roles.change(role["Id"], IsPrimary=not role["IsPrimary"])
        primary = (role.get("ContactId") for role in roles.where("OpportunityId", key) if role["IsPrimary"])
        opportunities.change(str(key), ContactId=next(primary, None))


BEHAVIOUR = Behaviour(follow=_follow)
