"""Finding a safe batch size by running the job. docs/reference/batch-jobs.md states the rules."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from sfsim.analysis.causes import Cause, causes
from sfsim.analysis.peaks import Peak
from sfsim.analysis.scheduled_size import ScheduledSize, scheduled_size
from sfsim.analysis.trial import Outcome, Trial
from sfsim.analysis.trial_runner import StopAt, TrialProgress, TrialRunner
from sfsim.analysis.trials_ahead import TrialsAhead
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.errors import InputError
from sfsim.org import Org
from sfsim.scheduler.chunks import HEADROOM, SIZES, check_headroom
from sfsim.scheduler.waiting import BATCH_SIZE
from sfsim.workers import ONE_PROCESS, Workers

_SINGLES_MAX = 2_000  # The most records to run one at a time, in search of those to blame.
_NARROWING_SIZE = 25
_FEW = 10  # Records are suspected if at most one chunk in this many has trouble, or if chunks are this small.
_WITH_ERRORS = (Outcome.ERRORS, Outcome.SWALLOWED)


@dataclass(frozen=True)
class Blame:
    """Records that show a trial's trouble even when each has a chunk to itself."""

    record_ids: list[str]
    causes: list[Cause]
    tight: list[Peak]
    complete: bool  # False if there may be more
    is_general: bool  # Every record that was tried had trouble, so the job is at fault.
    builds_up: bool = False  # They exceed a limit only after other records have run, so none is to blame.


@dataclass(frozen=True)
class Tuning:
    """The result of `tune`."""

    trials: list[Trial]  # the largest size first
    headroom: float  # per cent
    allowance_left: int
    blame: Blame | None
    scheduled: ScheduledSize | None

    @property
    def proof(self) -> Trial | None:
        """The full run at the recommended size."""
        return next((trial for trial in self.trials if trial.outcome is Outcome.PASSED), None)

    @property
    def disclosure(self) -> Disclosure:
        return Disclosure().plus(each for trial in self.trials for each in trial.review.disclosure.unknowns)

    @property
    def recommended(self) -> int | None:
        return self.proof.size if self.proof else None

    @property
    def ok(self) -> bool:
        """A size passes, and the jobs that follow have run without errors, or are scheduled for later."""
        if (proof := self.proof) is None:
            return False
        is_stuck = any(job.job_type != "ScheduledApex" for job in proof.review.untried)
        return proof.review.ok and not (is_stuck or proof.obstacle)


def tune(
    org: Org,
    class_name: str,
    *args: object,
    headroom: float = HEADROOM,
    sizes: Iterable[int] | None = None,
    user: str | None = None,
    progress: TrialProgress | None = None,
    workers: Workers = ONE_PROCESS,
) -> Tuning:
    """Try sizes on forks, from the largest down, until one passes. Given `sizes`, try them all.

    `headroom` is the part of each limit, in per cent, that every chunk must leave unused.
    """
    check_headroom(headroom)
    largest = BATCH_SIZE if org.scheduler.scheduled_flow(class_name) else SIZES[-1]
    usual = (size for size in SIZES if size <= largest)
    candidates = sorted(set(usual if sizes is None else sizes), reverse=True)
    if not candidates or candidates[-1] < 1:
        raise InputError("a batch size is a whole number from 1 up", fix="give sizes such as 200,100,50")
    runner = TrialRunner(org, class_name, args, user, headroom, progress)
    with workers.on(org) as pool, closing(TrialsAhead(runner, pool, candidates)) as ahead:
        trials, blame = _search(runner, ahead, candidates, tries_all=sizes is not None)
    own_size = scheduled_size(org, class_name, args, user)
    return Tuning(trials, headroom, org.scheduler.allowance.remaining, blame, own_size)


def _search(
    runner: TrialRunner, ahead: TrialsAhead, candidates: list[int], tries_all: bool
) -> tuple[list[Trial], Blame | None]:
    trials: list[Trial] = []
    blame = None
    for size in candidates:
        # The first trial with errors runs to its end, to find all the records behind them. Later ones stop
        # early.
        seen = {each.outcome for each in trials}
        trial = ahead.trial(size, StopAt.LIMITS if seen.isdisjoint(_WITH_ERRORS) else StopAt.ANY_TROUBLE)
        if Outcome.PASSED in (*seen, trial.outcome):
            blame = None
        elif not blame and (size == candidates[-1] or _points_at_records(trial)):
            blame = _blame(runner, trial)
            # The chunks that did not run may have more.
            if blame and not (blame.is_general or trial.complete):
                trial = runner.trial(size)
                blame = _blame(runner, trial) or blame
        trials.append(trial)
        if not tries_all and (blame or not _smaller_may_help(trials)):
            break
    return trials, blame


def _smaller_may_help(trials: list[Trial]) -> bool:
    *larger, trial = trials
    # A smaller size is quicker only if a chunk's cost grows faster than its size.
    if trial.outcome is Outcome.OUTLASTS_LOCATOR:
        return all(trial.reached > each.reached for each in larger if each.outcome is trial.outcome)
    return bool(trial.troubled or trial.tight) or trial.outcome in (
        Outcome.ENQUEUED_FAILED,
        Outcome.SKIPS_RECORDS,
    )


def _points_at_records(trial: Trial) -> bool:
    is_rare = len(trial.troubled) * _FEW <= trial.review.run.chunks_done
    return trial.outcome in _WITH_ERRORS or is_rare or trial.size <= _FEW


def _blame(runner: TrialRunner, trial: Trial) -> Blame | None:
    """Runs the records of troubled chunks one at a time. If one still has trouble, no size can help it."""
    suspects, complete = trial.suspects, trial.complete
    if len(suspects) > _SINGLES_MAX:
        sample = suspects[: _SINGLES_MAX * _NARROWING_SIZE]
        complete &= len(sample) == len(suspects)
        suspects = runner.trial(_NARROWING_SIZE, only=sample).suspects
    if not suspects:
        return None
    alone = runner.trial(1, only=suspects[:_SINGLES_MAX])
    # A different kind of trouble may only be the result of running these records without the others.
    known = {cause.key for cause in trial.review.causes}
    same = [cause for cause in causes(alone.troubled) if cause.key in known]
    tight = [peak for peak in alone.tight if peak.limit in {each.limit for each in trial.tight}]
    if not (same or tight):
        return None
    if alone.outcome not in _WITH_ERRORS and not runner.trial(1, only=alone.suspects[:1]).troubled:
        return Blame([], same, tight, complete=True, is_general=True, builds_up=True)
    complete &= len(suspects) <= _SINGLES_MAX
    is_general = all(len(each.troubled) == each.review.run.chunks_done for each in (trial, alone))
    return Blame(alone.suspects, same, tight, complete, is_general and len(alone.suspects) > 1)
