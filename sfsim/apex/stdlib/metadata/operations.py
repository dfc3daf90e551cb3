"""Metadata.Operations: deploying and retrieving custom metadata records from Apex."""

from dataclasses import dataclass
from typing import Any

from sfsim.apex.registry import apex, declare, declare_interface, library_slot
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import Instance, plain_value
from sfsim.apex.stdlib.metadata.components import (
    ENUMS,
    CustomMetadata,
    CustomMetadataValue,
    DeployContainer,
    DeployDetails,
    DeployMessage,
    DeployResult,
)
from sfsim.apex.types import EnumValue
from sfsim.errors import AsyncException, Unsupported
from sfsim.scheduler.metadata_deployments import MetadataDeployResult, MetadataRecord
from sfsim.schema.fields import Field
from sfsim.setup.metadata_records import RecordResult, metadata_type, record_named
from sfsim.store.table import Row

_HANDLE_RESULT = library_slot("Metadata.DeployCallback", "handleResult", 2)


@dataclass(frozen=True)
class CallbackContext:
    job_id: str | None = None


declare("Metadata.Operations")
declare("Metadata.DeployCallbackContext", python=CallbackContext, is_virtual=True)
declare_interface(
    "Metadata.DeployCallback",
    "void Metadata.DeployCallback.handleResult(Metadata.DeployResult?, Metadata.DeployCallbackContext?)",
)
apex("new Metadata.DeployCallbackContext()")(lambda: CallbackContext())


@apex("Id Metadata.DeployCallbackContext.getCallbackJobId()", overridable=True)
def get_callback_job_id(context: CallbackContext | Instance) -> str | None:
    return context.job_id if isinstance(context, CallbackContext) else None


@apex("static Id Metadata.Operations.enqueueDeployment(Metadata.DeployContainer, Metadata.DeployCallback?)")
def enqueue_deployment(rt: Runtime, container: DeployContainer, callback: Instance | None) -> str:
    if rt.in_test:
        raise AsyncException("Metadata cannot be deployed from within a test")  # reported
    records = [_as_record(component) for component in container.metadata]
    return rt.scheduler.metadata_deployments.enqueue(rt.txn, records, callback)


def _as_record(component: Any) -> MetadataRecord:
    if not isinstance(component, CustomMetadata):
        raise Unsupported("a deployment from Apex of anything but custom metadata records")
    record: Any = component
    values = {each.field or "": plain_value(each.value) for each in record.values or () if each}
    return record.full_name or "", record.label, values


def call_back(rt: Runtime, callback: Instance, outcome: MetadataDeployResult) -> None:
    failures = [_message(each) for each in outcome.records if each.problem]
    successes = [_message(each) for each in outcome.records if not each.problem]
    details = DeployDetails()
    details.component_failures.extend(failures)
    details.component_successes.extend(successes)
    result = DeployResult(
        id=outcome.id,
        check_only=False,
        created_by=rt.user.id,
        completed_date=rt.db.clock.stamp,
        details=details,
        done=True,
        number_component_errors=len(failures),
        number_components_deployed=len(successes),
        number_components_total=len(outcome.records),
        rollback_on_error=True,
        status=ENUMS["DeployStatus"]["succeeded" if outcome.succeeded else "failed"],
        success=outcome.succeeded,
    )
    getattr(callback, _HANDLE_RESULT)(rt, result, CallbackContext(rt.txn.origin.job_id))


def _message(record: RecordResult) -> object:
    return DeployMessage(
        changed=record.is_changed,
        component_type="CustomMetadata",
        created=record.is_new,
        deleted=False,
        full_name=record.full_name,
        id=record.id,
        problem=record.problem,
        problem_type=ENUMS["DeployProblemType"]["error"] if record.problem else None,
        success=not record.problem,
    )


@apex("static List<Metadata.Metadata> Metadata.Operations.retrieve(Metadata.MetadataType, List<String>)")
def retrieve(rt: Runtime, kind: EnumValue, full_names: list[str | None]) -> list[object]:
    """Names that the org lacks are left out."""
    if kind.name != "CustomMetadata":
        raise Unsupported(f"retrieving a {kind} from Apex")
    found = []
    for full_name in filter(None, full_names):
        sobject, name = metadata_type(rt.db, full_name)
        if sobject and (row := record_named(rt.db, sobject.name, name)):
            record = CustomMetadata(full_name=full_name, label=row.get("MasterLabel"), protected_x=False)
            record.values.extend(_value(rt, each, row) for each in sobject.fields if each.custom)
            found.append(record)
    rt.hold(found)
    return found


def _value(rt: Runtime, field: Field, row: Row) -> object:
    """A relationship holds the name of the record that it points at."""
    value = row.get(field.name)
    parent = rt.db.store.find(value) if value and field.reference_to else {}
    return CustomMetadataValue(field=field.name, value=parent.get("DeveloperName", value))
