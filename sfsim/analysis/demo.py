"""The runs behind `sfsim demo`."""

from dataclasses import dataclass

from sfsim.analysis.period import period
from sfsim.analysis.review import BatchReview, review
from sfsim.analysis.trial_runner import TrialProgress
from sfsim.analysis.tuning import Tuning, tune
from sfsim.org import Org
from sfsim.scheduler.chunks import DEFAULT_SIZE

PACKAGE = "interest-manager"
RECALC = "FPMRuleRecalcBatch"
CLEANUP = "FPMPreferenceSearchStorageBatchDelete"
RECIPES = ("interest-manager-soql", "interest-manager-cpu")
DAYS_KEPT = 7
SANDBOX = "uat"

_NOW = "2027-01-04T01:00:00Z"
_SIZES = (DEFAULT_SIZE, 100, 50)  # The default size, and the two that the vendor advises.
_CLEANUP_SIZE = 2_000  # The size that the vendor uses.
_CLEANER = "FPMPreferenceSearchStorageCleaner"
_NIGHTLY = (
    ("FPM Rule Research Recalc - Daily", "0 0 1 * * ?", RECALC),
    (f"{_CLEANER}_Daily", "0 0 2 * * ?", _CLEANER, str(DAYS_KEPT)),
    (f"{_CLEANER}_UICache", "0 0 3 * * ?", _CLEANER, "1", "%:%"),
)


@dataclass(frozen=True)
class Recalc:
    recipe: str
    rows: dict[str, int]
    tuning: Tuning


@dataclass(frozen=True)
class Refresh:
    sandbox: Org
    lost: int  # How many schedules the refresh lost.
    fired_without: int  # Firings in the sandbox's first night.
    fired_with: int  # Firings in the night after they were scheduled again.


@dataclass(frozen=True)
class Demo:
    recalcs: list[Recalc]
    cleanup: BatchReview
    logs_before: int
    logs_after: int
    production: Org
    refresh: Refresh


def run_demo(progress: TrialProgress) -> Demo:
    recalcs = []
    for recipe in RECIPES:
        org = Org(_NOW, packages=[PACKAGE])
        rows = org.generate(recipe).rows
        recalcs.append(Recalc(recipe, rows, tune(org, RECALC, sizes=_SIZES, progress=progress)))
    org = Org(_NOW, packages=[PACKAGE])
    logs = org.generate("search-logs").rows["FPM_Log__c"]
    cleanup = review(org, org.run_batch(CLEANUP, DAYS_KEPT, size=_CLEANUP_SIZE))
    return Demo(recalcs, cleanup, logs, org.query("SELECT COUNT() FROM FPM_Log__c"), org, _refresh(org))


def _refresh(production: Org) -> Refresh:
    _schedule_nightly(production)
    sandbox = production.refresh_sandbox(SANDBOX, "full")
    lost, fired_without = len(production.schedules()) - len(sandbox.schedules()), _firings_in_a_day(sandbox)
    _schedule_nightly(sandbox)
    return Refresh(sandbox, lost, fired_without, _firings_in_a_day(sandbox))


def _schedule_nightly(org: Org) -> None:
    for name, cron, class_name, *args in _NIGHTLY:
        org.schedule(name, cron, class_name, *args)


def _firings_in_a_day(org: Org) -> int:
    start = org.now
    org.advance("1d")
    return sum(runs.firings for runs in period(org, start).classes)
