"""An export of the org's currencies takes the place of the one that it started with."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.configuration.currencies import USER_CURRENCY
from sfsim.database.database import Database
from sfsim.database.features.multi_currency import CURRENCY_FIELDS, relabel


def _adopt_corporate_currency(db: Database) -> None:
    table, former = db.store.table("CurrencyType"), db.organization.get(USER_CURRENCY)
    corporate = {row["IsoCode"]: row["Id"] for row in table.scan() if row.get("IsCorporate")}
    if not (code := next((each for each in corporate if each != former), None)):
        return
    if former in corporate:  # the export lacks it, so it was only ever sfsim's stand-in
        table.remove(corporate[former])
        relabel(db.store, former, code)
    db.store.table("Organization").change(db.organization["Id"], **{USER_CURRENCY: code})
    db.store.table("User").change(db.admin_id, **dict.fromkeys(CURRENCY_FIELDS, code))


BEHAVIOUR = Behaviour(identity=lambda row: row.get("IsoCode"), after_load=_adopt_corporate_currency)
