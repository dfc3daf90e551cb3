"""A model of SalesWings Toolbox's rule engine. docs/reference/vendor-models.md says which parts are assumed.

A cycle is a chain of batch jobs: preparer, processor, applier, sweeper, cleaner.
"""

from sfsim.jobs.saleswings.applier import SwtJobApplier
from sfsim.jobs.saleswings.cleaner import SwtJobCleaner
from sfsim.jobs.saleswings.engine import SwtEngine
from sfsim.jobs.saleswings.objects import LEAD_FIELDS, OBJECTS
from sfsim.jobs.saleswings.preparer import SwtJobPreparer
from sfsim.jobs.saleswings.processor import SwtJobProcessor
from sfsim.jobs.saleswings.sweeper import SwtJobSweeper
from sfsim.jobs.saleswings.watcher import RuleEngineSchedulable
from sfsim.packages import Package

__all__ = ["PACKAGE", "SwtEngine"]

PACKAGE = Package(
    "saleswings",
    namespace="swt",
    certified=True,
    objects=OBJECTS,
    fields={"Lead": LEAD_FIELDS},
    classes=[
        RuleEngineSchedulable,
        SwtEngine,
        SwtJobApplier,
        SwtJobCleaner,
        SwtJobPreparer,
        SwtJobProcessor,
        SwtJobSweeper,
    ],
)
