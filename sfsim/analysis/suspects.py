"""Which of a run's assumptions may have caused its errors.

Any may have, unless there is a reason why it cannot. One job can break another through the records that it
saves, or fails to save, so it does not matter which job reached an assumption.
"""

from collections.abc import Sequence

from sfsim.analysis.causes import Cause
from sfsim.database.database import Database
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.errors import FailureKind
from sfsim.schema.assumptions import OBJECT
from sfsim.schema.unknowns import Unknown

# These kinds of assumption only let a step through. If one is wrong, the real org fails at that step.
_PERMISSIONS = ("right", "remote site setting", "named credential", "selectivity")
# A value that the code itself put in a field cannot give these, whatever the real field is like.
_ERRORS_OF_LOGIC = ("System.MathException", "System.ListException")


def suspects(db: Database, errors: Sequence[Cause], since_ms: int = 0) -> list[Unknown]:
    """The assumptions since then that may have caused one of these errors. With no errors, all of them."""
    assumed = Disclosure.of_runs(db.store, since_ms).assumed
    own = [cause for cause in errors if not (cause.is_replayed or db.faults.gave(cause.error))]
    return [each for each in assumed if not errors or any(_may_cause(db, each, cause) for cause in own)]


def _may_cause(db: Database, assumption: Unknown, cause: Cause) -> bool:
    reached, first = db.store.reached, cause.transactions[0]
    if reached.first_ms.get(assumption, 0) > first.end_ms:
        return False
    kind = FailureKind.of_type(cause.error_type)
    if assumption.kind in _PERMISSIONS:
        return kind is FailureKind.ASSERTION  # It may be asserting that the step was refused.
    if assumption in reached.only_saved and assumption.field:
        return kind is not FailureKind.LIMIT and cause.error_type not in _ERRORS_OF_LOGIC
    if assumption in reached.only_saved and assumption.kind == OBJECT:
        return kind is not FailureKind.LIMIT  # The real object's triggers could only use more.
    return True
