"""Lists the project's duplicate rules, and the active ones that a pull found."""

from collections.abc import Iterator

from sfsim.database.behaviour import Behaviour
from sfsim.database.demand import RowRequest, made_id
from sfsim.store.table import Row


def _rows(demand: RowRequest) -> Iterator[Row]:
    stored = demand.store.table("DuplicateRule").scan()
    yield from stored
    known = {row.get("DeveloperName") for row in stored}
    for sobject in demand.store.schema.own:
        for rule in sobject.unknowns:
            name = rule.name.rpartition(".")[2]
            if rule.kind == "duplicate rule" and name not in known:
                names = {"DeveloperName": name, "MasterLabel": name, "SobjectType": sobject.name}
                yield names | {"Id": made_id("0Bm", rule.name), "IsActive": True}


BEHAVIOUR = Behaviour(rows_on_demand=_rows)
