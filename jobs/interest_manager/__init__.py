"""A model of Interest Manager's batch jobs. docs/reference/vendor-models.md says which parts are assumed.

Names that the vendor's guide states keep their Apex spelling.
"""

from sfsim.jobs.interest_manager.context import FPMTransactionContext
from sfsim.jobs.interest_manager.eligibility import FPMResearchRuleValidationService
from sfsim.jobs.interest_manager.objects import ACCOUNT_FIELDS, OBJECTS
from sfsim.jobs.interest_manager.recalc import FPMRuleRecalcBatch
from sfsim.jobs.interest_manager.search_cleaner import FPMPreferenceSearchStorageCleaner
from sfsim.jobs.interest_manager.search_cleanup import FPMPreferenceSearchStorageBatchDelete
from sfsim.packages import Package

__all__ = [
    "PACKAGE",
    "FPMPreferenceSearchStorageBatchDelete",
    "FPMPreferenceSearchStorageCleaner",
    "FPMRuleRecalcBatch",
]

PACKAGE = Package(
    "interest-manager",
    objects=OBJECTS,
    fields={"Account": ACCOUNT_FIELDS},
    classes=[
        FPMPreferenceSearchStorageBatchDelete,
        FPMPreferenceSearchStorageCleaner,
        FPMResearchRuleValidationService,
        FPMRuleRecalcBatch,
        FPMTransactionContext,
    ],
)
