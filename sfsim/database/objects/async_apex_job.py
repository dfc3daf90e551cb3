"""sfsim keeps the runs of scheduled flows in this table too. Salesforce does not, so queries skip them."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.restrictions import ObjectQuery, RowTest

SCHEDULED_FLOW = "ScheduledFlow"  # the JobType of such a row, whose MethodName is the flow's name


def _only_apex(query: ObjectQuery) -> RowTest | None:
    if query.store.table("AsyncApexJob").index("JobType").find(SCHEDULED_FLOW):
        return lambda row: row["JobType"] != SCHEDULED_FLOW
    return None


BEHAVIOUR = Behaviour(restrict_query=_only_apex)
