"""One record on its way through a DML statement."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from sfsim.database.access.permissions import Access
from sfsim.errors import RowError
from sfsim.records.record import Record
from sfsim.records.rule_headers import NO_HEADERS, RuleHeaders
from sfsim.store.table import Row

ROWS_PER_PIECE = 200
ENTITY_IS_DELETED = RowError("ENTITY_IS_DELETED", "entity is deleted")
NO_ACCESS = RowError("INSUFFICIENT_ACCESS_OR_READONLY", "insufficient access rights on object id")


class Operation(StrEnum):
    INSERT = "Insert"
    UPDATE = "Update"
    UPSERT = "Upsert"
    DELETE = "Delete"
    UNDELETE = "Undelete"
    # These have no entry in order.STAGES.
    MERGE = "Merge"
    CONVERT_LEAD = "ConvertLead"
    LOCK = "Lock"
    UNLOCK = "Unlock"


@dataclass(frozen=True, slots=True)
class Options:
    all_or_none: bool = True
    access: Access | None = None  # None means that of the running code
    external_id: str | None = None  # what an upsert matches on, if not the Id
    truncate: bool = False  # cut text that is too long, instead of failing
    kept: Sequence[Row] = ()  # for each record: read-only values, such as the Id, that a data load keeps
    by_client: bool = False  # True over the API, which can save some objects that Apex cannot
    headers: RuleHeaders = NO_HEADERS


class SaveResult(NamedTuple):
    id: str | None
    errors: tuple[RowError, ...] = ()
    created: bool = False

    @property
    def success(self) -> bool:
        return not self.errors


@dataclass(slots=True)
class Change:
    index: int
    record: Record  # as the caller gave it
    id: str | None
    old: Row = field(default_factory=dict)  # empty on insert
    new: Row = field(default_factory=dict)  # empty on delete
    errors: tuple[RowError, ...] = ()
    # Values that the platform itself writes, which skip the checks on a caller's values.
    imposed: Row | None = None
    retried: bool = False  # it passed an earlier attempt of a partial save
    original: Row | None = None  # in a second pass: what triggers see as the old record

    def fail(self, error: RowError) -> None:
        self.errors += (error,)

    def fail_if(self, error: RowError | None) -> None:
        if error:
            self.fail(error)


def missing_fields(*names: str) -> RowError | None:
    message = f"Required fields are missing: [{', '.join(names)}]"
    return RowError("REQUIRED_FIELD_MISSING", message, names) if names else None


def delete_refusal(row: Row, cause: str, obstacles: Sequence[Row]) -> RowError:
    attempt = f"Your attempt to delete {_display_name(row)} could not be completed"
    names = ", ".join(map(_display_name, obstacles))
    return RowError("DELETE_FAILED", f"{attempt} because {cause}.: {names}")


def _display_name(row: Row) -> str:
    return str(row.get("Name") or row.get("CaseNumber") or row["Id"])


def without_errors(changes: list[Change]) -> list[Change]:
    return [change for change in changes if not change.errors]
