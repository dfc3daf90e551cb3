"""The steps that bring an org file of an earlier format up to today's. They run, in order, on opening.

The file itself changes only when the org is next saved. To change what is stored, raise `FORMAT_VERSION`
if the present format has been released, and add a step at the end of `MIGRATIONS`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sfsim.database.access.permissions import ADMINISTRATOR
from sfsim.database.calculated.recalculation import complete_loaded_rows, count_all_activities
from sfsim.database.configuration.price_books import ensure_standard_book
from sfsim.database.database import Database
from sfsim.database.objects.group import add_platform_groups
from sfsim.release.objects import switch_on
from sfsim.release.prefixing import add_prefixes
from sfsim.schema.features import features_shown_by
from sfsim.schema.flow_definitions import TRIGGERED_KINDS
from sfsim.schema.rules import RuleKind
from sfsim.setup.new_org import WITHHELD_PERMISSIONS
from sfsim.setup.opening_hours import default_hours
from sfsim.store.orgfile import SchemaData
from sfsim.store.states import ORG


@dataclass(frozen=True)
class Migration:
    to_format: int
    schema: Callable[[SchemaData], None] | None = None  # changes the header's JSON, before it is read
    rows: Callable[[Database], None] | None = None  # changes records and state, once they are open


def migrate_schema(stored_format: int, objects: SchemaData) -> None:
    for step in MIGRATIONS:
        if step.schema and step.to_format > stored_format:
            step.schema(objects)


def migrate_rows(stored_format: int, db: Database) -> None:
    with db.store.atomic():
        for step in MIGRATIONS:
            if step.rows and step.to_format > stored_format:
                step.rows(db)


def _count_activities(db: Database) -> None:
    """Fill in fields such as LastActivityDate, which 0.1 did not maintain.

    Later versions marked their files.
    """
    state = db.store.state(ORG)
    if "activities counted" in state:
        state.remove("activities counted")
    else:
        count_all_activities(db)


def _automations_to_unknowns(objects: SchemaData) -> None:
    for sobject in objects:
        sobject["unknowns"] = [
            each if each.get("operations") else each | {"treatment": "left out"}
            for each in sobject.pop("automations", ())
        ]


def _ask_for_automation_again(objects: SchemaData) -> None:
    """Version 0.3 kept only the names of flows and rules, and did not run change event triggers."""
    named_only = (*RuleKind, *TRIGGERED_KINDS)
    for sobject in objects:
        held = [each for each in sobject["unknowns"] if each["kind"] != "change event trigger"]
        fix = "deploy the project again, as this org file holds only its name"
        sobject["unknowns"] = [each | {"fix": fix} if each["kind"] in named_only else each for each in held]


def _give_new_permissions(db: Database) -> None:
    """Version 0.3 knew six system permissions. The administrator's profile has the others too."""
    for profile in db.store.table("Profile").where("Name", ADMINISTRATOR):
        own_sets = db.store.table("PermissionSet").where("ProfileId", profile["Id"])
        for name, row in [("Profile", profile), *(("PermissionSet", each) for each in own_sets)]:
            flags = (field.name for field in db.schema[name].fields if field.is_flag)
            given = (flag for flag in flags if flag not in WITHHELD_PERMISSIONS)
            db.store.table(name).change(row["Id"], **dict.fromkeys(given, True))


def _add_sales_figures(db: Database) -> None:
    """Version 0.3 had no standard price book, no totals of line items and no campaign statistics."""
    ensure_standard_book(db.store, db.writer("Pricebook2", db.admin_id))
    complete_loaded_rows(db)


def _add_hours_and_groups(db: Database) -> None:
    """Version 0.3 had no default business hours, and none of the platform's own groups."""
    if not db.store.table("BusinessHours").where("IsDefault", True):
        db.writer("BusinessHours", db.admin_id).add(**default_hours(db.organization["TimeZoneSidKey"]))
    add_platform_groups(db)


def _switch_on_features(db: Database) -> None:
    """Version 0.3 had only a setting for person accounts, and took a feature's fields for any others."""
    names = (field.name for sobject in db.schema.own for field in sobject.fields)
    switch_on(db, db.settings.features | features_shown_by(names))


MIGRATIONS = (
    Migration(2, rows=add_prefixes),
    Migration(2, rows=_count_activities),
    Migration(2, schema=_automations_to_unknowns),
    Migration(2, schema=_ask_for_automation_again),
    Migration(2, rows=_give_new_permissions),
    Migration(2, rows=_add_sales_figures),
    Migration(2, rows=_add_hours_and_groups),
    Migration(2, rows=_switch_on_features),
)
