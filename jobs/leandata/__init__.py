"""A model of LeanData's routing jobs. docs/reference/vendor-models.md says which parts are assumed."""

from sfsim.jobs.leandata.coda import BEACON_MOCK, LeanDataBeaconSync, LeanDataCODA
from sfsim.jobs.leandata.continuous_batch import LeanDataContinuousBatch
from sfsim.jobs.leandata.installer import LeanDataJobs
from sfsim.jobs.leandata.monitor import LeanDataSchedulingMonitor
from sfsim.jobs.leandata.objects import LEAD_FIELDS, OBJECTS
from sfsim.jobs.leandata.router import LeanDataRouter
from sfsim.jobs.leandata.scheduler import LeanDataCCScheduler
from sfsim.jobs.leandata.trigger import LeanDataLeadTrigger
from sfsim.packages import Package

__all__ = ["PACKAGE", "LeanDataJobs"]

PACKAGE = Package(
    "leandata",
    namespace="LeanData",
    certified=True,
    objects=OBJECTS,
    fields={"Lead": LEAD_FIELDS},
    classes=[
        LeanDataBeaconSync,
        LeanDataCCScheduler,
        LeanDataCODA,
        LeanDataContinuousBatch,
        LeanDataJobs,
        LeanDataLeadTrigger,
        LeanDataRouter,
        LeanDataSchedulingMonitor,
    ],
    callouts=BEACON_MOCK,
)
