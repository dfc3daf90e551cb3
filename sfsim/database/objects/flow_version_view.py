"""Has one version of each flow, which counts as its first: a project holds no others."""

from collections.abc import Iterator
from decimal import Decimal

from sfsim.database.behaviour import Behaviour
from sfsim.database.demand import RowRequest
from sfsim.database.objects.flow_definition_view import flow_definitions
from sfsim.store.table import Row


def _rows(demand: RowRequest) -> Iterator[Row]:
    for flow in flow_definitions(demand):
        api_version = Decimal(f"{flow['ApiVersion']}.0") if "ApiVersion" in flow else None
        yield {
            **{name: flow.get(name) for name in ("Label", "Description", "ProcessType")},
            **dict.fromkeys(("Id", "DurableId"), flow["LatestVersionId"]),
            **dict.fromkeys(("ApiVersion", "ApiVersionRuntime"), api_version),
            "FlowDefinitionViewId": flow["DurableId"],
            "Status": "Active" if flow.get("IsActive") else "Draft",
            "VersionNumber": 1,
        }


BEHAVIOUR = Behaviour(rows_on_demand=_rows)
