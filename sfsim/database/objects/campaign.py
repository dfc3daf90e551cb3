"""A new campaign gets the member statuses Sent and Responded. Its statistics are kept current."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.objects._campaign_statistics import count_loaded, follow_campaigns
from sfsim.database.objects._common import inserted
from sfsim.database.objects.campaign_member_status import FIRST_STATUSES, STATUS
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    follow_campaigns(txn, row_changes)
    for campaign in inserted(row_changes):
        for status in FIRST_STATUSES:
            txn.db.writer(STATUS, txn.user_id).add(CampaignId=campaign["Id"], **status)


BEHAVIOUR = Behaviour(follow=_follow, after_load=count_loaded)
