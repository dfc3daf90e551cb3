"""The state of compiling one method, and what compiling an expression gives."""

import ast
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import singledispatch

from sfsim.apex import conversions
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler import emit
from sfsim.apex.compiler.declarations import faults_of_variable
from sfsim.apex.inference.members import OpenMember
from sfsim.apex.program import program_of
from sfsim.apex.runtime import casts, data, frames, operators
from sfsim.apex.runtime.exceptions import null_pointer
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import Problem
from sfsim.apex.types import (
    BOOLEAN,
    ID,
    NULL,
    OBJECT,
    SOBJECT,
    UNKNOWN,
    VOID,
    Kind,
    Method,
    PackagedClass,
    Type,
)
from sfsim.errors import Unsupported
from sfsim.schema.unknowns import Unknown

_ONE_ROW = 150  # how loosely a query fits where one record is wanted
_UNKNOWN_WORK = "code that sfsim cannot run"  # It may hold a query or a save.
_HAS_OWN_LINE = (nodes.Call, nodes.Dot, nodes.Index, nodes.New, nodes.Query)


class Gap(Exception):
    """What sfsim cannot run. The expression becomes one that raises Unsupported when it is reached."""

    def __init__(self, feature: str | Unsupported, *evaluated: ast.expr, of: Type | None = None) -> None:
        """`of` is the type that lacks the feature."""
        if isinstance(feature, Unsupported):
            self.stop = feature
        elif of and of.info.missing_ancestor:
            self.stop = of.info.missing_ancestor.stop()
        elif of and isinstance(of.info, PackagedClass):
            self.stop = Unsupported(
                f"the package's model has no {feature}", fix="declare it there with @apex"
            )
        else:
            self.stop = Unsupported(f"{feature} is valid Apex that sfsim does not run")
        self.evaluated = evaluated  # these run first, since the gap may have begun in one of them


@dataclass(slots=True)
class Typed:
    type: Type
    code: ast.expr
    never_null: bool = False
    is_rows: bool = False  # a query's result, which may also stand for its one record
    is_parent: bool = False  # a record's parent: a null one reads as having null fields
    query: tuple[ast.expr, ...] = ()  # of an inline query: the runtime, its text and its binds
    loop_rows: ast.expr | None = None  # the rows as a for loop reads them, where that differs
    guards: tuple[ast.expr, ...] = ()  # from `?.`: if one holds, the whole chain is null
    store: Callable[[ast.expr], ast.expr] | None = None  # assigns a value, and gives it
    ids_of: tuple[str, ...] = ()  # of an Id or a lookup that is read from a record: the object that it names


@dataclass(slots=True)
class Qualifier:
    """A type or a namespace before a dot."""

    written: str
    type: Type | None


@dataclass(slots=True)
class Compiled(nodes.Expr):
    """Stands in the tree for what has been compiled already."""

    result: Typed | Qualifier


@dataclass(frozen=True, slots=True)
class ClassReference:
    """The linker puts the Python class in its place."""

    info: UserClass


@dataclass(frozen=True, slots=True)
class _Local:
    python_name: str
    type: Type
    is_final: bool


@singledispatch
def translate(node: nodes.Expr, body: "Body") -> Typed | Qualifier:
    assert isinstance(node, Compiled), node
    return node.result


class Body:
    def __init__(self, owner: UserClass, *, is_static: bool, method: Method | None = None) -> None:
        self.owner = owner
        self.program = program_of(owner)
        self.source = owner.file.source
        self.is_static = is_static
        self.method = method
        self.constants: dict[str, object] = {}
        self.steps = 0.0  # of the statement that is being compiled
        self.loops: list[bool] = []  # for each open loop, whether it has a `continue`
        self.fault: Problem | None = None  # the first problem of the statement that is being compiled
        self.assumed: dict[Unknown, None] = {}  # the assumptions that this statement rests on
        self.queried_object = ""  # of the last dynamic query that was begun in this method
        self.declared: set[str] = set()  # the local variables so far, those whose scope has ended too
        self.work: list[tuple[int, str]] = []  # the offset and kind of each query, save, callout and enqueue
        self.calls: list[tuple[int, Method]] = []  # the same for the calls of users' methods
        self._names: dict[object, str] = {}
        self._locals: ChainMap[str, _Local] = ChainMap()  # one map for each open scope, innermost first
        self._temporaries = 0

    def problem(self, node: nodes.Node, cause: str, fix: str | None = None) -> Problem:
        return self.source.problem(node.at, cause, fix)

    def report(self, problem: Problem) -> None:
        """The statement that is being compiled will stop the run that reaches it."""
        self.owner.problems.append(problem)
        self.fault = self.fault or problem

    def refuse(self, node: nodes.Node, cause: str, fix: str | None = None) -> None:
        """Report a problem after which the rest of the statement can still be checked."""
        self.report(self.problem(node, cause, fix))

    def resolve(self, name: nodes.TypeName) -> Type:
        return self.program.resolve(name, self.owner)

    def resolve_or_report(self, name: nodes.TypeName) -> Type:
        """For the type of a variable, which must be declared even so, or each use of it would be an error."""
        try:
            return self.resolve(name)
        except Problem as problem:
            self.report(problem)
            return UNKNOWN

    # Variables

    @contextmanager
    def scope(self) -> Iterator[None]:
        self._locals.maps.insert(0, {})
        try:
            yield
        finally:
            del self._locals.maps[0]

    def declare(self, node: nodes.Node, name: str, of: Type, *, is_final: bool = False) -> str:
        is_taken = self._find_local(name.lower()) is not None
        if is_taken and not self._may_hide(name.lower()):
            self.refuse(node, f"Duplicate variable: {name}")
        self.declared.add(name)
        for cause in faults_of_variable(name, of):
            self.refuse(node, cause)
        python_name = emit.local(name + frames.HIDING if is_taken else name)
        self._locals[name.lower()] = _Local(python_name, of, is_final)
        return python_name

    def _find_local(self, key: str) -> _Local | None:
        """Every name in a method is looked for here, and a ChainMap's own search is several times slower."""
        for scope in self._locals.maps:
            if key in scope:
                return scope[key]
        return None

    def _may_hide(self, key: str) -> bool:
        """Reported: a script's outermost variables are fields, so a nested block may use their names."""
        nested = self._locals.maps[:-2]  # inside those of the parameters and of the outermost block
        is_script = self.owner.tree.script is not None and self.method is None
        return is_script and bool(nested) and not any(key in scope for scope in nested)

    def local(self, name: str) -> Typed | None:
        if (found := self._find_local(name.lower())) is None:
            return None
        local = found.python_name

        def store(value: ast.expr) -> ast.expr:
            checked = self.call(operators.once, emit.name(local), value) if found.is_final else value
            return emit.bind(local, checked)

        return Typed(found.type, emit.name(local), store=store)

    def local_names(self) -> list[str]:
        return list(self._locals)

    def temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def twice(self, code: ast.expr) -> tuple[ast.expr, ast.expr]:
        """Code for a first use, which evaluates it, and for later uses."""
        if isinstance(code, ast.Name | ast.Constant):
            return code, code
        temporary = self.temporary()
        return emit.bind(temporary, code), emit.name(temporary)

    # Reaching the runtime

    def refer(self, value: object) -> ast.expr:
        if value is None or type(value) in (bool, int, float, str):
            return emit.constant(value)
        return self._constant(id(value), value)

    def _constant(self, key: object, value: object) -> ast.expr:
        if (name := self._names.get(key)) is None:
            name = self._names[key] = f"c{len(self._names)}"
            self.constants[name] = value
        return emit.name(name)

    def call(self, function: Callable[..., object], *args: ast.expr) -> ast.expr:
        return emit.call(self._constant(id(function), function), *args)

    def python_class(self, info: UserClass) -> ast.expr:
        return self._constant((ClassReference, id(info)), ClassReference(info))

    def statics(self, info: UserClass) -> ast.expr:
        return emit.item(emit.attribute(emit.runtime(), "statics"), self.python_class(info))

    def not_null(self, value: Typed, fail: Callable[[], object] = null_pointer) -> ast.expr:
        if value.never_null:
            return value.code
        first, again = self.twice(value.code)
        return ast.IfExp(emit.is_null(first), self.call(fail), again)

    def gap(self, node: nodes.Node, gap: Gap) -> ast.expr:
        stop = gap.stop
        self.work.append((node.at, _UNKNOWN_WORK))
        parts = stop.cause, stop.fix, stop.file or self.source.file, stop.line or self.source.line(node.at)
        return emit.sequence(*gap.evaluated, self.call(operators.unsupported, *map(emit.constant, parts)))

    def reaching_assumed(self) -> list[ast.stmt]:
        """Code that notes those assumptions for the run's result."""
        return [ast.Expr(emit.call_runtime("reach", self.refer(each))) for each in self.assumed]

    # Expressions

    def link(self, node: nodes.Expr) -> Typed | Qualifier:
        """A link of a chain such as `a?.b.c()`: it may be a type, and its guards are still open."""
        try:
            result = translate(node, self)
        except Gap as gap:
            result = Typed(UNKNOWN, self.gap(node, gap))
        if isinstance(node, _HAS_OWN_LINE) and isinstance(result, Typed):
            emit.on_line(result.code, self.source.line(node.at))
        return result

    def typed(self, node: nodes.Expr) -> Typed:
        result = self.link(node)
        if isinstance(result, Qualifier):
            if result.type and result.type.kind is Kind.UNKNOWN:
                return Typed(UNKNOWN, self.gap(node, Gap(result.written, of=result.type)))
            raise self.problem(node, f"Variable does not exist: {result.written}")
        return result

    def value(self, node: nodes.Expr) -> Typed:
        result = self.typed(node)
        if not result.guards:
            return result
        code = ast.IfExp(emit.any_of(list(result.guards)), emit.constant(None), result.code)
        return Typed(result.type, code, is_rows=result.is_rows, ids_of=result.ids_of)

    def value_as(self, node: nodes.Expr, wanted: Type) -> ast.expr:
        return self.convert(node, self.value(node), wanted).code

    def condition(self, node: nodes.Expr) -> ast.expr:
        value = self.value(node)
        if isinstance(value.type.info, OpenMember):
            value.type.info.read_as([BOOLEAN])
        if value.type is not BOOLEAN and value.type.kind is not Kind.UNKNOWN:
            raise self.problem(node, f"Condition expression must be of type Boolean: {value.type}")
        return self.not_null(value)

    def convert(self, node: nodes.Node, value: Typed, wanted: Type, *, is_argument: bool = False) -> Typed:
        """As an assignment does. A list of sObjects is not checked when it is passed as a narrower one."""
        if value.type == wanted and wanted is not VOID:
            return value
        if isinstance(wanted.info, OpenMember):
            wanted.info.assigned(value.type)
            wanted.info.objects.update(value.ids_of)
        elif isinstance(value.type.info, OpenMember) and not is_argument:  # `lookup` notes the arguments
            value.type.info.read_as([wanted])
        if value.is_rows and wanted.is_a(SOBJECT):
            value = self.one_row(value)
            if value.type is SOBJECT:
                return Typed(wanted, self.call(casts.cast, value.code, self.refer(wanted)))
        if not conversions.assignable(value.type, wanted):
            raise self.problem(node, f"Illegal assignment from {value.type} to {wanted}")
        if value.type is not NULL and (converter := casts.CONVERTERS.get(wanted)):
            if isinstance(value.code, ast.Constant) and wanted is not ID:
                return Typed(wanted, self.refer(converter(value.code.value)), value.never_null)
            return Typed(wanted, self.call(converter, value.code), value.never_null)
        if value.type is ID and wanted is OBJECT:
            return Typed(wanted, self.call(casts.held_id, value.code), value.never_null)
        narrows = SOBJECT in value.type.args and wanted.args and wanted.args[-1].info.parent is SOBJECT
        if narrows and not is_argument:
            return Typed(wanted, self.call(casts.cast, value.code, self.refer(wanted)))
        return Typed(wanted, value.code, value.never_null)

    def element(self, of: Type, code: ast.expr) -> ast.expr:
        """What is read from a collection. A List<Decimal> may really be a List<Integer>."""
        if of not in casts.WIDE_TYPES:
            return code
        first, again = self.twice(code)
        is_exact = emit.compare(self.call(type, first), ast.Is(), self.refer(casts.WIDE_TYPES[of]))
        return ast.IfExp(is_exact, again, self.call(casts.CONVERTERS[of], again))

    def query_result(self, of: Type, fetched: ast.expr) -> Typed:
        whole, paged = (self.call(taker, emit.runtime(), fetched) for taker in (data.held, data.Paged))
        return Typed(of, whole, never_null=True, is_rows=True, loop_rows=paged)

    def one_row(self, rows: Typed) -> Typed:
        element = rows.type.args[0]
        return Typed(element, self.call(data.single, rows.code), guards=rows.guards)


def fit(value: Typed, wanted: Type) -> int | None:
    """How loosely an argument fits a parameter, or None if it does not."""
    if value.is_rows and wanted.is_a(SOBJECT) and conversions.castable(value.type.args[0], wanted):
        return _ONE_ROW
    return conversions.distance(value.type, wanted)
