"""Reading how the code outside tests starts a job: with what constructor call, and at what batch size."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sfsim.apex.classes import UserClass
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.lines import walk
from sfsim.apex.syntax.rare_code import unusual_branches
from sfsim.check.jobs import classes_naming
from sfsim.org import Org
from sfsim.scheduler.chunks import DEFAULT_SIZE

_SIZE_POSITIONS = {"executebatch": 1, "schedulebatch": 3}
_BRACKET_OR_TEXT = re.compile(r"'(?:\\.|[^'\\])*'|[()]")
_CONSTANTS_DEPTH_MAX = 5


@dataclass(frozen=True)
class Submission:
    size: int | None  # None if it is computed at run time.
    where: str


class Callers:
    """The code outside tests that refers to a job, including the job's own class."""

    def __init__(self, org: Org, job: UserClass) -> None:
        self._job = job
        tops = dict.fromkeys([job.top, *classes_naming(org, [job.top.name])])
        self.classes = [top for top in tops if not top.is_test]
        self._bodies = [(owner, _usual_nodes(body)) for top in self.classes for owner, body in _bodies(top)]

    def submissions(self) -> Iterator[Submission]:
        for owner, body in self._bodies:
            for call in body:
                if not isinstance(call, nodes.Call) or call.name.lower() not in _SIZE_POSITIONS:
                    continue
                if call.args and self._is_job(call.args[0], owner, body):
                    given = call.args[_SIZE_POSITIONS[call.name.lower()] :]
                    size = _constant(given[0], owner, body) if given else DEFAULT_SIZE
                    yield Submission(size, _where(owner, call))

    def constructor_calls(self) -> Iterator[tuple[str, str]]:
        """The Apex of each `new Job(...)` that has arguments, with its class and line."""
        for owner, body in self._bodies:
            for node in body:
                if isinstance(node, nodes.New) and node.args and self._names_job(node.type, owner):
                    yield f"new {self._job.name}{_arguments(owner, node)}", _where(owner, node)

    def _is_job(self, value: nodes.Expr, owner: UserClass, body: list[nodes.Node]) -> bool:
        if isinstance(value, nodes.Cast):
            return self._names_job(value.type, owner) or self._is_job(value.operand, owner, body)
        if isinstance(value, nodes.Call) and value.target:  # A builder's methods return the job.
            return self._is_job(value.target, owner, body)
        if isinstance(value, nodes.New):
            return self._names_job(value.type, owner)
        if isinstance(value, nodes.Name):
            given = _values_of(value.name, body)
            field = owner.variables.get(value.name.lower())
            if not given and field:
                return field.type.info is self._job
            declared = (each for each in body if isinstance(each, nodes.Declare))
            types = (
                d.type for d in declared for each in d.declarators if each.name.lower() == value.name.lower()
            )
            made = (each.type for each in given if isinstance(each, nodes.New))
            return any(self._names_job(each, owner) for each in (*types, *made))
        return isinstance(value, nodes.This) and owner is self._job

    def _names_job(self, name: nodes.TypeName, owner: UserClass) -> bool:
        found = owner.program.find(name.name, owner)
        return found is not None and found.info is self._job


def _bodies(owner: UserClass) -> Iterator[tuple[UserClass, nodes.Node]]:
    for member in owner.tree.members:
        is_test = member.modifiers.has("@istest") or member.modifiers.has("testmethod")
        if not (is_test or isinstance(member, nodes.Class)):
            yield owner, member
    if owner.tree.script:
        yield owner, owner.tree.script
    for inner in owner.inner.values():
        yield from _bodies(inner)


def _usual_nodes(body: nodes.Node) -> list[nodes.Node]:
    """The nodes of a body, without branches that only tests take, which often use another batch size."""
    found = list(walk(body))
    branches = (each for node in found if isinstance(node, nodes.If) for each in unusual_branches(node))
    unusual = {id(node) for branch in branches for node in walk(branch)}
    return [node for node in found if id(node) not in unusual]


def _where(owner: UserClass, node: nodes.Node) -> str:
    return f"{owner.name}, line {owner.file.source.line(node.at)}"


def _arguments(owner: UserClass, node: nodes.New) -> str:
    text, depth = owner.file.source.text, 0
    first = text.index("(", node.at)
    for match in _BRACKET_OR_TEXT.finditer(text, first):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if not depth:
            return text[first : match.end()]
    return "()"


def _values_of(name: str, body: list[nodes.Node]) -> list[nodes.Expr]:
    """All the values that a method assigns to a variable."""
    values: list[nodes.Expr] = []
    for node in body:
        if isinstance(node, nodes.Assign) and _last_name(node.target) == name.lower():
            values.append(node.value)
        elif isinstance(node, nodes.Declarator) and node.name.lower() == name.lower():
            values += [node.value] if node.value else []
    return values


def _last_name(value: nodes.Expr) -> str:
    return value.name.lower() if isinstance(value, nodes.Name | nodes.Dot | nodes.Call) else ""


def _constant(value: nodes.Expr, owner: UserClass, body: list[nodes.Node], depth: int = 0) -> int | None:
    """The largest constant that the expression can be outside a test. None if the source does not show it."""
    options: list[nodes.Expr] = []
    if isinstance(value, nodes.Literal):
        return value.value if type(value.value) is int and value.value > 0 else None
    if isinstance(value, nodes.Ternary):
        is_for_tests = _last_name(value.test) == "isrunningtest"
        options = [value.otherwise] if is_for_tests else [value.then, value.otherwise]
    elif isinstance(value, nodes.Name | nodes.Dot):
        if isinstance(value, nodes.Dot) and isinstance(value.target, nodes.Name):
            found = owner.program.find(value.target.name, owner)
            owner, body = found.info if found and isinstance(found.info, UserClass) else owner, []
        options = _values_of(value.name, body)
        field = next(filter(None, (each.variables.get(value.name.lower()) for each in owner.scopes)), None)
        if not options and field and field.declaration and field.declaration.value:
            options = [field.declaration.value]
    if depth > _CONSTANTS_DEPTH_MAX:
        return None
    return max(filter(None, (_constant(each, owner, body, depth + 1) for each in options)), default=None)
