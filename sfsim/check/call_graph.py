"""What each routine does and calls, starting from a job's class. A routine is compiled when it is reached."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.routines import field_initializers, routines
from sfsim.apex.program import Program, program_of
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.lines import is_call_of, walk
from sfsim.apex.syntax.rare_code import ADDING, filling_caches, outside_normal_runs
from sfsim.apex.types import INIT, Method, Type
from sfsim.check.results import Location

Routine = tuple[UserClass, str]  # A class, and the slot of one of its functions.
_ENTRIES = ("start", "execute", "finish")


@dataclass(frozen=True, eq=False)
class Step:
    """A query, save, callout or enqueue in a routine, or else a call."""

    routine: Routine
    at: int
    location: Location
    kind: str  # That of its coverage mark. A call's is the slot of its method.
    given: Type | None  # The type of what a save or a library method is given.
    called: Method | None

    @property
    def top(self) -> UserClass:
        return self.routine[0].top


class CodeFile:
    """One class or trigger. The sets hold the offsets of its nodes."""

    def __init__(self, top: UserClass) -> None:
        self._top = top
        owners = top.with_inner_classes()
        self.routines = {(owner, slot): translate for owner in owners for slot, translate in routines(owner)}
        self.methods = {(owner, each.slot): each for owner in owners for each in owner.bodies()}
        self._steps: dict[Routine, list[Step]] = {}

    def steps(self, routine: Routine) -> list[Step]:
        if routine not in self._steps:
            code, source = self.routines[routine](), self._top.file.source

            def step(at: int, kind: str, given: Type | None, called: Method | None) -> Step:
                location = Location(source.file, source.line(at), code.routine.name)
                return Step(routine, at, location, kind, given, called)

            self._steps[routine] = [step(at, kind, given, None) for at, kind, given in code.work]
            self._steps[routine] += [step(at, method.slot, None, method) for at, method in code.calls]
        return self._steps[routine]

    @cached_property
    def loops(self) -> list[tuple[nodes.Loop | nodes.ForEach, set[int]]]:
        found = (each for each in self._nodes if isinstance(each, nodes.Loop | nodes.ForEach))
        return [(loop, {each.at for each in walk(loop.body)}) for loop in found]

    @cached_property
    def in_loops(self) -> set[int]:
        return set[int]().union(*(inside for _, inside in self.loops))

    def routines_with(self, node: nodes.Node) -> list[Routine]:
        """The last method that starts before the node, and the routines that are no methods."""
        before = {
            tree.at: key
            for key, each in self.methods.items()
            if (tree := each.declaration) and tree.at < node.at
        }
        return [*([before[max(before)]] if before else []), *(self.routines.keys() - self.methods.keys())]

    def uses_of_gathered(self, loop: nodes.Loop | nodes.ForEach) -> set[int]:
        """The later loops and calls that are given a collection to which this loop adds."""
        adding = (
            each for each in walk(loop.body) if isinstance(each, nodes.Call) and each.name.lower() in ADDING
        )
        names = {each.target.name.lower() for each in adding if isinstance(each.target, nodes.Name)}
        offsets: set[int] = set()
        for node in self._nodes if names else ():
            given = node.args if isinstance(node, nodes.Call) else []
            if isinstance(node, nodes.ForEach):
                given = [node.source]
            if node.at > loop.at and any(not names.isdisjoint(_names_in(each)) for each in given):
                offsets.update(each.at for each in walk(node))
        return offsets

    @cached_property
    def _nodes(self) -> list[nodes.Node]:
        return list(walk(self._top.tree))

    @cached_property
    def unusual(self) -> set[int]:
        return outside_normal_runs(self._top.tree)

    @cached_property
    def cached(self) -> set[int]:
        return filling_caches(self._top.tree)


@lru_cache(maxsize=1)
def _files_of(program: Program) -> dict[UserClass, CodeFile]:
    """An org's jobs mostly run the same triggers, so they share what is known of each file."""
    return {}


class CallGraph:
    def __init__(self, job: UserClass) -> None:
        self._job = job
        self._lineage = [each for each in job.ancestors if isinstance(each, UserClass)]
        self.own = list(dict.fromkeys(each.top for each in self._lineage))
        self._files = _files_of(program_of(job))
        # A call of a virtual method can lead to an override in any of these classes.
        self._in_use: dict[UserClass, None] = {}
        self.use(self.own)
        self._overridden = {
            (above, method.slot)
            for owner in self._lineage
            for above in self._lineage
            if above is not owner and above in owner.ancestors
            for method in owner.bodies()
        }

    def use(self, tops: Iterable[UserClass]) -> None:
        self._in_use.update(dict.fromkeys(each for top in tops for each in top.with_inner_classes()))

    def file(self, top: UserClass) -> CodeFile:
        if top not in self._files:
            self._files[top] = CodeFile(top)
        return self._files[top]

    def steps(self, routines: Iterable[Routine]) -> Iterator[Step]:
        """Their steps, without those that a normal run need not reach."""
        for routine in routines:
            file = self.file(routine[0].top)
            for step in file.steps(routine):
                if step.at not in file.unusual and (step.top in self.own or step.at not in file.cached):
                    yield step

    def targets(self, step: Step) -> list[Routine]:
        """The routines that a call may run. A method that the job overrides runs only through `super`."""
        method = step.called
        if not (method and isinstance(owner := method.owner, UserClass)):
            return []
        owners = dict.fromkeys([owner, *(each for each in self._in_use if owner in each.ancestors)])
        found = [
            (each, method.slot) for each in owners if (each, method.slot) in self.file(each.top).routines
        ]
        if method.name == INIT:
            fields = {slot for slots in field_initializers(owner) for slot in slots}
            found += (each for each in self.file(owner.top).routines if each[1] in fields)
        return [each for each in found if each not in self._overridden or step.routine[1] == method.slot]

    def entries(self) -> Iterator[Routine]:
        """The job's routines that the platform, or another class that the job uses, may call."""
        is_called_back = _is_called_back(self._job)
        for routine in self._own_routines:
            method = self.file(routine[0].top).methods.get(routine)
            if routine[0] not in self._lineage or routine in self._overridden:
                continue
            if method is None:
                yield routine
            elif method.name != INIT:  # Only one of a job's constructors runs, and a test may have run it.
                is_open = any(map(method.has, ("public", "global", "protected")))
                is_entry = not method.is_static and method.name.lower() in _ENTRIES
                if is_entry or (is_called_back and is_open and routine in self._never_called):
                    yield routine

    @property
    def _own_routines(self) -> list[Routine]:
        return [routine for top in self.own for routine in self.file(top).routines]

    @cached_property
    def _never_called(self) -> list[Routine]:
        """The routines in the job's own files that no code there calls."""
        owners = {each for top in self.own for each in top.with_inner_classes()}
        steps = (step for each in self._own_routines for step in self.file(each[0].top).steps(each))
        called = {step.called.slot for step in steps if step.called and step.called.owner in owners}
        return [each for each in self._own_routines if each[1] not in called]


def _is_called_back(job: UserClass) -> bool:
    """Whether other code may call the job: it passes `this` on, or a class that it uses names it."""
    if any(map(_passes_this, walk(job.tree))):
        return True
    used = (program_of(job).top_level(name.lower()) for name in job.references)
    return any(
        job.top.tree.name.lower() in _names_in(each.tree) for each in used if isinstance(each, UserClass)
    )


def _passes_this(node: nodes.Node) -> bool:
    if is_call_of(node, "database", "executebatch") or is_call_of(node, "system", "enqueuejob"):
        return False
    return isinstance(node, nodes.Call | nodes.New) and any(isinstance(arg, nodes.This) for arg in node.args)


def _names_in(tree: nodes.Node) -> set[str]:
    return {node.name.lower() for node in walk(tree) if isinstance(node, nodes.Name | nodes.TypeName)}
