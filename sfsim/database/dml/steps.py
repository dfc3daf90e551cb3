"""The places in the order of execution at which flows and rules run."""

from enum import Enum, auto


class Step(Enum):
    """A place in the order of execution. `sfsim.database.dml.order` says where each is."""

    BEFORE_SAVE_FLOWS = auto()
    BEFORE_DELETE_FLOWS = auto()
    DUPLICATE_RULES = auto()
    DUPLICATE_REPORTS = auto()
    ASSIGNMENT_RULES = auto()
    WORKFLOW_RULES = auto()
    ESCALATION_RULES = auto()
    PROCESSES = auto()
    AFTER_SAVE_FLOWS = auto()
