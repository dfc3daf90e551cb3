"""It gets its version's document, and public addresses that lead nowhere."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.objects._common import each_generated, give_id
from sfsim.schema.ids import USER_DOMAIN
from sfsim.store.table import Row


def _give_addresses(db: Database, row: Row) -> None:
    """Make up the public URLs. Code parses them, so they have the same shape as Salesforce's."""
    if "DistributionPublicUrl" in row:
        return
    own_id, org_id = give_id(db, "ContentDistribution", row)[:15], db.organization["Id"][:15]
    version_id, key = row["ContentVersionId"], f"/a/{own_id[3:]}/{own_id}"
    download = f"https://{USER_DOMAIN}/sfc/dist/version/download/?oid={org_id}&ids={version_id}&d={key}"
    row["DistributionPublicUrl"] = f"https://{USER_DOMAIN}/sfc/p/{org_id[3:]}{key}"
    row["ContentDownloadUrl"] = f"{download}&asPdf=false"
    row["ViewCount"] = 0
    if document_id := db.store.find(version_id).get("ContentDocumentId"):
        row["ContentDocumentId"] = document_id


BEHAVIOUR = Behaviour(
    before_store=lambda txn, change: _give_addresses(txn.db, change.new),
    complete_generated=each_generated(_give_addresses),
)
