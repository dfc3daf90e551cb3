"""What a record carries into a save: its errors and its options."""

from sfsim.apex.registry import apex
from sfsim.apex.runtime.exceptions import ExceptionValue
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.database.results import Error
from sfsim.apex.stdlib.describes.tokens import FieldToken
from sfsim.apex.stdlib.sobjects.fields import field_of
from sfsim.records.record import Record


def _also_escaped(*parameters: str) -> list[str]:
    """The signatures with and without `escape`, which affects only how a page shows the message."""
    return [f"void SObject.addError({each}{escape})" for each in parameters for escape in ("", ", Boolean")]


@apex(*_also_escaped("String?", "Exception"))
def add_error(rt: Runtime, record: Record, error: str | ExceptionValue | None, _escape: bool = True) -> None:
    add_field_error(rt, record, None, error)


@apex(*_also_escaped("String?, String?", "Schema.SObjectField?, String?", "String, Exception"))
def add_field_error(
    rt: Runtime,
    record: Record,
    key: str | FieldToken | None,
    error: str | ExceptionValue | None,
    _escape: bool = True,
) -> None:
    message = (error.message if isinstance(error, ExceptionValue) else error) or ""
    field = field_of(rt, record, key).name if key else None
    if rt.txn.trigger_stack:
        record.add_error(message, field)
    else:  # Any record accepts an error, which is how tests check a handler without saving.
        record.note_error(message, field)


@apex("Boolean SObject.hasErrors()")
def has_errors(record: Record) -> bool:
    return bool(record.errors)


@apex("List<Database.Error> SObject.getErrors()")
def get_errors(record: Record) -> list[Error]:
    return list(map(Error.of, record.errors))


@apex("Database.DMLOptions SObject.getOptions()")
def get_options(record: Record) -> object:
    return getattr(record, "options", None)


@apex("void SObject.setOptions(Database.DMLOptions?)")
def set_options(record: Record, options: object) -> None:
    record.options = options


@apex("String SObject.getQuickActionName()")
def get_quick_action_name(_: Record) -> None:
    """No quick action runs in sfsim, so none made the record."""
