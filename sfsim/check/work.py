"""The work that a job must be seen to do before it passes: its queries, saves, callouts and enqueues.

Work counts wherever it is written, so the search follows the job's calls into any class. A call that is
made for each record counts too, if it leads to work. Most code in triggers has nothing to do with the job,
so there the search starts only from the loops that a run began.

Error handling and test-only branches never count. In other classes, neither do caches, loggers and custom
metadata. And no job uses all of a library such as a unit of work, so one save or query there is enough.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse
from typing import NamedTuple

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.marks import LINE
from sfsim.apex.program import program_of, trigger_key
from sfsim.apex.syntax import nodes
from sfsim.apex.types import INIT, SOBJECT, JobWorkKind, Type, TypeKind, list_of
from sfsim.check.call_graph import CallGraph, Routine, Step
from sfsim.check.results import Location
from sfsim.database.observers import LineMark
from sfsim.iterables import grouped, reachable
from sfsim.schema.objects import CONFIGURATION_KINDS

ANY_LINE = 0
_LOGGER = re.compile(r"Logg(er|ing)|(Log|LOG|Error|ERR)s?_?(Service|Utils?|Utility|Helper|Handler|Manager)?$")


@dataclass(frozen=True)
class JobWork:
    location: Location
    mark: LineMark  # The coverage mark which shows that it ran. Its line may be ANY_LINE.
    is_repeated: bool = False  # It is in a loop, or a loop calls it.


class _Loop(NamedTuple):
    is_over_records: bool
    steps: list[Step]
    uses_of_gathered: list[Step]


class WorkFinder:
    def __init__(self, job: UserClass, *, is_scheduled: bool) -> None:
        """Unless `is_scheduled`, a Schedulable's method only starts the job, and is no part of it."""
        self._program, self._graph = program_of(job), CallGraph(job)
        self.own = self._graph.own
        self._entries = [
            each for each in self._graph.entries() if is_scheduled or "schedulablecontext" not in each[1]
        ]
        # A job that is about logs, as one that deletes old ones is, has its real work in such classes.
        self._has_loggers = not re.search("Log|LOG|Error|ERR", job.name)

    def required(self, marks: Collection[LineMark]) -> set[JobWork]:
        """`marks` are those of the runs so far. They show which triggers, loops and overrides are in use."""
        loops = list(self._loops_begun(marks))
        steps = self._steps_from(self._entries)
        in_loops = [step for each in loops for step in each.steps]
        for_each_record = (
            step for each in loops for step in each.steps if each.is_over_records or _takes_a_record(step)
        )
        looped = [*filter(self._is_in_loop, steps), *filterfalse(_runs_a_handler, for_each_record)]
        repeated = {*in_loops, *looped, *self._steps_from(self._targets(looped))}
        return set(self._work_among({*steps, *repeated}, repeated))

    def worth_trying(self, marks: Collection[LineMark]) -> set[JobWork]:
        """The work in loops over records that a trigger has picked out. It may rightly pick none of them."""
        uses = [step for each in self._loops_begun(marks) for step in each.uses_of_gathered]
        looped = [each for each in (*uses, *self._steps_from(self._targets(uses))) if self._is_in_loop(each)]
        return set(self._work_among(set(looped), set(looped)))

    def files_named(self, mark_names: Iterable[str]) -> list[UserClass]:
        parts = (name.partition(" ") for name in sorted(set(mark_names)))
        keys = (trigger_key(name) if kind == "trigger" else name.lower() for kind, _, name in parts)
        tops = map(self._program.top_level, keys)
        return [top for top in tops if isinstance(top, UserClass) and not top.is_test]

    def _work_among(self, steps: set[Step], repeated: set[Step]) -> Iterator[JobWork]:
        by_file = grouped((each for each in steps if not each.called), lambda step: step.top)
        libraries = {
            top
            for top, work in by_file.items()
            if top not in self.own and all(map(self._suits_any_object, work))
        }
        savers = {top for top in libraries if any(each.kind == JobWorkKind.SAVE for each in by_file[top])}
        calls = [each for each in steps if each.called and each.top not in libraries]
        working = self._leading_to_work(target for step in calls for target in self._graph.targets(step))

        def counts(call: Step) -> bool:
            assert call.called
            if not (targets := self._graph.targets(call)):  # No class that implements it has been seen.
                return call in repeated
            # A logger that saves each message at once can exceed a limit, if a loop calls it.
            return any(
                (target in working and (call in repeated or target[0].top in savers))
                # A unit of work is handed records in one call, and saves them in another.
                or (target[0].top in savers and SOBJECT in map(_element, call.called.parameters))
                for target in (targets if self._is_in_loop(call) else self._targets([call]))
            )

        for step in (*(each for each in steps if not each.called), *filter(counts, calls)):
            line = ANY_LINE if step.top in libraries else step.location.line
            yield JobWork(step.location, (step.top.mark_name, line, step.kind), step in repeated)

    def _steps_from(self, starts: Iterable[Routine]) -> list[Step]:
        """The steps of these routines, and of all that they call."""

        def called_by(routine: Routine) -> list[Routine]:
            steps = list(self._graph.steps([routine]))
            made = (each.called.owner for each in steps if each.called and each.called.name == INIT)
            self._graph.use(each.top for each in made if isinstance(each, UserClass))
            return self._targets(steps)

        found = list(starts)
        # A class that is constructed on the way adds overrides to the calls that were followed before.
        while len(more := reachable(found, called_by)) > len(set(found)):
            found = more
        return list(self._graph.steps(more))

    def _targets(self, steps: Iterable[Step]) -> list[Routine]:
        """What these steps call, except for loggers."""
        return [
            target
            for step in steps
            for target in self._graph.targets(step)
            if self._is_logger(step.top) or not self._is_logger(target[0].top)
        ]

    def _leading_to_work(self, starts: Iterable[Routine]) -> set[Routine]:
        steps = self._steps_from(starts)
        calls = ((target, step.routine) for step in steps for target in self._targets([step]))
        callers = grouped(calls, lambda call: call[0])
        working = (step.routine for step in steps if not step.called)
        return set(reachable(working, lambda routine: (caller for _, caller in callers.get(routine, ()))))

    def _loops_begun(self, marks: Collection[LineMark]) -> Iterator[_Loop]:
        ran = self.files_named(name for name, _, _ in marks)
        self._graph.use(ran)
        for top in filterfalse(self._is_logger, ran):
            file = self._graph.file(top)
            for loop, inside in file.loops:
                name = loop.type.name if isinstance(loop, nodes.ForEach) else ""
                sobject = self._program.schema.get(top.api_name(name)) if name else None
                has_begun = (top.mark_name, top.file.source.line(loop.at), LINE) in marks
                if has_begun and not (sobject and sobject.kind in CONFIGURATION_KINDS):
                    steps = list(self._graph.steps(file.routines_with(loop)))
                    is_over_records = sobject is not None or name.lower() in ("sobject", "id")
                    uses = file.uses_of_gathered(loop) if is_over_records else set()
                    yield _Loop(
                        is_over_records,
                        [each for each in steps if each.at in inside],
                        [each for each in steps if each.at in uses],
                    )

    def _is_logger(self, top: UserClass) -> bool:
        return self._has_loggers and top not in self.own and bool(_LOGGER.search(top.name))

    def _is_in_loop(self, step: Step) -> bool:
        return step.at in self._graph.file(step.top).in_loops

    def _suits_any_object(self, step: Step) -> bool:
        """Whether it is like a dynamic query, or a save of a List<SObject>."""
        if step.given is None or self._is_in_loop(step):
            return False
        of = _element(step.given)
        return of is SOBJECT or not (of.kind is TypeKind.SOBJECT or isinstance(of.info, UserClass))


def _takes_a_record(step: Step) -> bool:
    return step.called is not None and any(each.is_a(SOBJECT) for each in step.called.parameters)


def _runs_a_handler(step: Step) -> bool:
    """A trigger framework loops over the records that name its handlers, and gives each a List<SObject>."""
    return step.called is not None and list_of(SOBJECT) in step.called.parameters


def _element(of: Type) -> Type:
    return of.args[-1] if of.args else of
