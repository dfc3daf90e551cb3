"""The package's objects and fields."""

from enum import StrEnum

from sfsim.packages import Field, FieldType, SObjectType, custom_object, custom_setting

INTERVAL_MINUTES = 15
EXECUTIONS_KEPT = 50


class Status(StrEnum):
    """A log's status. Only the engine's log goes through the phases; the others stay STARTED."""

    QUEUED = "QUEUED"
    PROCESS = "PROCESS"
    APPLY = "APPLY"
    SWEEP = "SWEEP"
    CLEAN = "CLEAN"
    STARTED = "STARTED"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"


PHASES = (Status.QUEUED, Status.PROCESS, Status.APPLY, Status.SWEEP, Status.CLEAN)


def _choice(name: str, *values: str) -> Field:
    """The first value is the default."""
    texts = tuple(map(str, values))
    return Field(name, FieldType.PICKLIST, picklist=texts, default=texts[0], restricted=True, required=True)


def _lookup(name: str, parent: SObjectType, *, master_detail: bool = False) -> Field:
    return Field(name, FieldType.LOOKUP, reference_to=(parent.name,), master_detail=master_detail)


def _outcome(*under_way: Status) -> list[Field]:
    status = _choice("Status__c", *under_way, Status.COMPLETED, Status.FAILED)
    return [status, Field("Error__c", FieldType.LONG_TEXT)]


LEAD_FIELDS = [Field("SWT_Score__c", FieldType.NUMBER)]

RULE_SET = custom_object(
    "SWT_Rule_Set__c",
    [
        Field("Target__c", FieldType.TEXT, required=True, unique=True),  # such as Lead.Rating
        _choice("Kind__c", "Value", "Points"),
        _choice("Status__c", "Active", "Inactive", "Deleted"),
    ],
)

RULE = custom_object(
    "SWT_Rule__c",
    [
        _lookup("Rule_Set__c", RULE_SET, master_detail=True),
        Field("Filter__c", FieldType.LONG_TEXT, required=True),
        Field("Value__c", FieldType.TEXT, required=True),
        Field("Priority__c", FieldType.INTEGER),
        _choice("Status__c", "Active", "Inactive", "Invalid", "Deleted"),
    ],
)

BACKUP = custom_object(
    "SWT_Backup__c",
    [
        Field("Target__c", FieldType.TEXT, required=True),
        Field("Record_Id__c", FieldType.TEXT, length=18, required=True),
        Field("Original_Value__c", FieldType.TEXT),
        Field("Value__c", FieldType.TEXT),
        _choice("State__c", "Pending", "Applied", "Out of Scope"),
    ],
)

ENGINE_LOG = custom_object("SWT_Rule_Engine_Execution__c", _outcome(*PHASES), auto_number="E-{00000000}")

RULE_SET_LOG = custom_object(
    "SWT_Rule_Set_Execution__c",
    [
        _lookup("Engine_Execution__c", ENGINE_LOG, master_detail=True),
        _lookup("Rule_Set__c", RULE_SET),
        Field("Basis__c", FieldType.TEXT),
        *_outcome(Status.STARTED),
    ],
)

RULE_LOG = custom_object(
    "SWT_Rule_Execution__c",
    [
        _lookup("Rule_Set_Execution__c", RULE_SET_LOG, master_detail=True),
        _lookup("Rule__c", RULE),
        *_outcome(Status.STARTED),
    ],
)

SETTINGS = custom_setting(
    "SW_Toolbox__c",
    [
        Field("Engine_On__c", FieldType.CHECKBOX),
        Field("Rule_Engine_Batch_Minutes_Interval__c", FieldType.INTEGER, default=INTERVAL_MINUTES),
        Field("Apex_Jobs_Number_Threshold__c", FieldType.INTEGER, default=EXECUTIONS_KEPT),
    ],
)

OBJECTS = [RULE_SET, RULE, BACKUP, ENGINE_LOG, RULE_SET_LOG, RULE_LOG, SETTINGS]
