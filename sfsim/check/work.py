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

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.marks import LINE
from sfsim.apex.program import program_of, trigger_key
from sfsim.apex.syntax import nodes
from sfsim.apex.types import INIT, SOBJECT, JobWorkKind, Type, TypeKind
from sfsim.check.call_graph import CallGraph, Routine, Step
from sfsim.check.results import Location
from sfsim.database.observers import LineMark
from sfsim.iterables import grouped, reachable
from sfsim.schema.objects import CONFIGURATION_KINDS

ANY_LINE = 0
_LOGGER = re.compile(r"Logger|Logging|(Log|LOG)s?_?(Service|Utils?|Utility|Helper|Handler|Manager)?$")


@dataclass(frozen=True)
class JobWork:
    location: Location
    mark: LineMark  # The coverage mark which shows that it ran. Its line may be ANY_LINE.


class WorkFinder:
    def __init__(self, job: UserClass, *, is_scheduled: bool) -> None:
        """Unless `is_scheduled`, a Schedulable's method only starts the job, and is no part of it."""
        self._program, self._graph = program_of(job), CallGraph(job)
        self.own = self._graph.own
        self._entries = [
            each for each in self._graph.entries() if is_scheduled or "schedulablecontext" not in each[1]
        ]
        # A job that is about logs, as one that deletes old ones is, has its real work in such classes.
        self._has_loggers = not re.search("Log|LOG", job.name)

    def required(self, marks: Collection[LineMark]) -> set[JobWork]:
        """`marks` are those of the runs so far. They show which triggers, loops and overrides are in use."""
        ran = self.files_named({name for name, _, _ in marks})
        self._graph.use(ran)
        steps = self._steps_from(self._entries)
        begun = [each for top in ran for each in self._in_loops_begun(top, marks)]
        looped = [each for each in steps if self._is_in_loop(each)]
        repeated = self._steps_from(
            self._targets([*looped, *(step for step, is_per_record in begun if is_per_record)])
        )
        repeated += [*looped, *(step for step, _ in begun)]
        return set(self._work_among([*steps, *repeated], repeated))

    def files_named(self, mark_names: Iterable[str]) -> list[UserClass]:
        parts = (name.partition(" ") for name in sorted(mark_names))
        keys = (trigger_key(name) if kind == "trigger" else name.lower() for kind, _, name in parts)
        tops = map(self._program.top_level, keys)
        return [top for top in tops if isinstance(top, UserClass) and not top.is_test]

    def _work_among(self, steps: list[Step], repeated: list[Step]) -> Iterator[JobWork]:
        by_file = grouped((each for each in steps if not each.called), lambda step: step.top)
        libraries = {
            top
            for top, work in by_file.items()
            if top not in self.own and all(map(self._suits_any_object, work))
        }
        for top, work in by_file.items():
            yield from (_as_work(each, ANY_LINE if top in libraries else each.location.line) for each in work)
        savers = {top for top in libraries if any(each.kind == JobWorkKind.SAVE for each in by_file[top])}
        calls = [each for each in steps if each.called and each.top not in libraries]
        working = self._leading_to_work(target for step in calls for target in self._graph.targets(step))
        in_repeats = set(repeated)
        for step in calls:
            assert step.called
            # A logger that saves each message at once can exceed a limit, if a loop calls it.
            targets = self._graph.targets(step) if self._is_in_loop(step) else self._targets([step])
            # A unit of work is handed records in one call, and saves them in another.
            hands_records = SOBJECT in map(_element, step.called.parameters)
            if step.location.line in self._graph.file(step.top).marked_lines and any(
                (target in working and (step in in_repeats or target[0].top in libraries))
                or (hands_records and target[0].top in savers)
                for target in targets
            ):
                yield _as_work(step, step.location.line)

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

    def _in_loops_begun(self, top: UserClass, marks: Collection[LineMark]) -> Iterator[tuple[Step, bool]]:
        """The steps in each loop that a run began, and whether that loop goes over records."""

        def has_run(node: nodes.Node | None) -> bool:
            return node is None or (top.mark_name, top.file.source.line(node.at), LINE) in marks

        file = self._graph.file(top)
        entered = [
            each
            for each in file.routines
            if each not in file.methods or has_run(file.methods[each].declaration)
        ]
        for loop, inside in () if self._is_logger(top) else file.loops:
            name = loop.type.name if isinstance(loop, nodes.ForEach) else ""
            sobject = self._program.schema.get(top.api_name(name)) if name else None
            if has_run(loop) and not (sobject and sobject.kind in CONFIGURATION_KINDS):
                is_per_record = sobject is not None or name.lower() == "sobject"
                yield from ((each, is_per_record) for each in self._graph.steps(entered) if each.at in inside)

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


def _as_work(step: Step, line: int) -> JobWork:
    return JobWork(step.location, (step.top.mark_name, line, step.kind))


def _element(of: Type) -> Type:
    return of.args[-1] if of.args else of
