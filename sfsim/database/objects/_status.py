"""What the status tables have in common: each shows the values of one picklist."""

from collections.abc import Callable, Sequence
from functools import partial

from sfsim.database.behaviour import Behaviour
from sfsim.database.row_behaviour import View
from sfsim.schema.ids import derived_id
from sfsim.schema.objects import SObjectType
from sfsim.schema.parts import Choice
from sfsim.store.store import Store
from sfsim.store.table import Row

# Takes a picklist value and its definition, if the project has one. Returns the table's own extra fields.
Meaning = Callable[[str, Choice | None], Row]


def status_table(sobject: str, picklist: str, meaning: Meaning) -> Behaviour:
    return Behaviour(
        view=View(lambda schema, table: "Organization", partial(_rows, sobject, picklist, meaning))
    )


def category_table(sobject: str) -> Behaviour:
    """Make a status table whose values each belong to a fixed category, such as Activated."""

    def meaning(value: str, choice: Choice | None) -> Row:
        category = choice.category if choice else ""
        return {"StatusCode": category or value.removesuffix(" Process").replace(" ", "")}

    return status_table(sobject, "Status", meaning)


def _rows(
    sobject: str, picklist: str, meaning: Meaning, store: Store, table: SObjectType, organization: Row
) -> Sequence[Row]:
    if len(store.table(table.name)):  # rows loaded from the real org are better than derived ones
        return []
    field, rows = store.schema[sobject].by_name[picklist], []
    common = {
        name: value
        for name, value in organization.items()
        if name.startswith(("Created", "LastMod", "System"))
    }
    inactive = [each.value for each in field.choices if not each.active and "IsActive" in table.by_name]
    for position, value in enumerate(dict.fromkeys([*field.picklist, *inactive]), 1):
        choice = field.choice(value)
        row = common | {
            "Id": derived_id(table.key_prefix, f"{organization['Id'][:6]}{position:09}"),
            "ApiName": value,
            "MasterLabel": choice.label if choice else value,
            "SortOrder": position,
            "IsDefault": value == field.default,
            "IsActive": value not in inactive,
        }
        row |= meaning(value, choice)
        rows.append({name: cell for name, cell in row.items() if cell is not None and name in table.by_name})
    return rows
