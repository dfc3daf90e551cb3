"""Change Data Capture."""

from sfsim.apex.current_test import running_test
from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.holders import declare_value_class
from sfsim.scheduler.change_events import ChangeEventHeader

declare_value_class(
    "EventBus.ChangeEventHeader",
    ChangeEventHeader,
    """String entityName, String changeType, List<String> recordIds, List<String> changedFields,
    List<String> nulledFields, List<String> diffFields, String changeOrigin, String transactionKey,
    Integer sequenceNumber, Long commitTimestamp, Long commitNumber, String commitUser""",
    made_by_code=True,
)


@apex("static void Test.enableChangeDataCapture()")
def enable_change_data_capture(rt: Runtime) -> None:
    running_test(rt, "Test.enableChangeDataCapture")
    rt.scheduler.events.changes.are_enabled_in_test = True
