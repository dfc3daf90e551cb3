"""The state of compiling one method, and the result of compiling one expression."""

import ast
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import singledispatch

from sfsim.apex import conversions
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler import emit
from sfsim.apex.compiler.declarations import errors_in_variable
from sfsim.apex.inference.members import MissingMember
from sfsim.apex.program import program_of
from sfsim.apex.runtime import casts, data, frames, operators
from sfsim.apex.runtime.exceptions import null_pointer
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import CompileProblem, NotDeployable
from sfsim.apex.types import (
    BOOLEAN,
    ID,
    NULL,
    OBJECT,
    SOBJECT,
    UNKNOWN,
    VOID,
    Method,
    PackagedClass,
    Type,
    TypeKind,
)
from sfsim.errors import Unsupported
from sfsim.schema.unknowns import Unknown

_ONE_ROW = 150  # The conversion cost of passing a query where one record is wanted.
_UNKNOWN_WORK = "code that sfsim cannot run"  # Such code may contain a query or a save.
_HAS_OWN_LINE = (nodes.Call, nodes.Dot, nodes.Index, nodes.New, nodes.Query)


class NotSupported(Exception):
    """Raised while compiling valid Apex that sfsim cannot run.

    The expression is replaced by one that raises Unsupported when it is reached.
    """

    def __init__(self, feature: str | Unsupported, *evaluated: ast.expr, of: Type | None = None) -> None:
        """`of` is the type that lacks the feature, which decides how the error is worded."""
        if isinstance(feature, Unsupported):
            self.stop = feature
        elif of and of.info.missing_ancestor:
            self.stop = of.info.missing_ancestor.as_unsupported()
        elif of and isinstance(of.info, PackagedClass):
            self.stop = Unsupported(
                f"the package's model has no {feature}", fix="declare it there with @apex"
            )
        else:
            self.stop = Unsupported(f"{feature} is valid Apex that sfsim does not run")
        self.evaluated = evaluated  # Operands to evaluate first, because one of them may be the real cause.


@dataclass(slots=True)
class TypedCode:
    """A compiled expression: its Apex type, its Python code, and facts that the code around it needs."""

    type: Type
    code: ast.expr
    never_null: bool = False
    is_rows: bool = False  # It is a query's result, which Apex also accepts as one record.
    is_parent: bool = False  # It is a record's parent, whose fields read as null if it is null.
    query: tuple[ast.expr, ...] = ()  # for an inline query: the runtime, the text and the binds
    loop_rows: ast.expr | None = None  # the code that a for loop uses, if it reads the rows in pages
    # The null tests of `?.` so far; if one is true, the whole chain is null.
    guards: tuple[ast.expr, ...] = ()
    # Makes the code that assigns to it, if it can be assigned.
    store: Callable[[ast.expr], ast.expr] | None = None
    ids_of: tuple[str, ...] = ()  # For an Id or lookup field, the objects whose Ids it can hold.
    assumption: Unknown | None = None  # set if it is an assumed field


@dataclass(slots=True)
class Qualifier:
    """A type or a namespace before a dot."""

    written: str
    type: Type | None


@dataclass(slots=True)
class AlreadyCompiled(nodes.Expr):
    """Takes the place of a subexpression in the syntax tree, so that it is not compiled twice."""

    result: TypedCode | Qualifier


@dataclass(frozen=True, slots=True)
class ClassReference:
    """A placeholder among a function's constants, which `link` replaces with the Python class."""

    info: UserClass


@dataclass(frozen=True, slots=True)
class _Local:
    python_name: str
    type: Type
    is_final: bool


@singledispatch
def translate(node: nodes.Expr, body: "MethodBody") -> TypedCode | Qualifier:
    """Compile one expression. The other modules of this package register a function for each kind of node."""
    assert isinstance(node, AlreadyCompiled), node
    return node.result


class MethodBody:
    """The state of compiling one method, constructor or initializer."""

    def __init__(self, owner: UserClass, *, is_static: bool, method: Method | None = None) -> None:
        self.owner = owner
        self.program = program_of(owner)
        self.source = owner.file.source
        self.is_static = is_static
        self.method = method
        self.constants: dict[str, object] = {}
        self.steps = 0.0  # the cost of the current statement so far
        self.loops: list[bool] = []  # for each open loop, whether it has a `continue`
        self.first_problem: CompileProblem | None = None  # in the current statement
        # The assumed fields that it uses, each with how often it reads them. A field that it only sets has 0.
        self.assumed: dict[Unknown, int] = {}
        self.queried_object = ""  # the object of the last dynamic query seen in this method
        self.declared: set[str] = set()  # all local variables so far, including those out of scope
        # Each query, save, callout and enqueue: its offset, its kind, and the type of what it is given.
        self.work: list[tuple[int, str, Type | None]] = []
        self.calls: list[tuple[int, Method]] = []  # the offset of each call of a user's method
        self._names: dict[object, str] = {}
        self._locals: ChainMap[str, _Local] = ChainMap()  # one map for each open scope, innermost first
        self._temporaries = 0

    def problem(self, node: nodes.Node, cause: str, fix: str | None = None) -> CompileProblem:
        return self.source.problem(node.at, cause, fix)

    def report(self, problem: CompileProblem) -> None:
        """Record a problem. The current statement will then stop any run that reaches it."""
        self.owner.problems.append(problem)
        self.first_problem = self.first_problem or problem

    def refuse(self, node: nodes.Node, cause: str, fix: str | None = None) -> None:
        """Report a problem after which the rest of the statement can still be checked."""
        self.report(self.problem(node, cause, fix))

    def resolve(self, name: nodes.TypeName) -> Type:
        return self.program.resolve(name, self.owner)

    def resolve_or_report(self, name: nodes.TypeName) -> Type:
        """Resolve a variable's type.

        A bad type does not raise, because the variable must still be declared: otherwise every use of it
        would be reported too.
        """
        try:
            return self.resolve(name)
        except CompileProblem as problem:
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
        for cause in errors_in_variable(name, of):
            self.refuse(node, cause)
        python_name = emit.local(name + frames.HIDING if is_taken else name)
        self._locals[name.lower()] = _Local(python_name, of, is_final)
        return python_name

    def _find_local(self, key: str) -> _Local | None:
        """A loop, since every name passes through here and a ChainMap is several times slower."""
        for scope in self._locals.maps:
            if key in scope:
                return scope[key]
        return None

    def _may_hide(self, key: str) -> bool:
        """Reported: the outermost variables of a trigger or anonymous block are fields, so a nested block may
        reuse their names.
        """
        nested = self._locals.maps[:-2]  # without the scopes of the parameters and the outermost block
        is_script = self.owner.tree.script is not None and self.method is None
        return is_script and bool(nested) and not any(key in scope for scope in nested)

    def local(self, name: str) -> TypedCode | None:
        if (found := self._find_local(name.lower())) is None:
            return None
        local = found.python_name

        def store(value: ast.expr) -> ast.expr:
            checked = self.call(operators.assign_final, emit.name(local), value) if found.is_final else value
            return emit.bind(local, checked)

        return TypedCode(found.type, emit.name(local), store=store)

    def local_names(self) -> list[str]:
        return list(self._locals)

    def temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def evaluate_once(self, code: ast.expr) -> tuple[ast.expr, ast.expr]:
        """Returns code that evaluates an expression, and code that reads its value again without doing so."""
        if isinstance(code, ast.Name | ast.Constant):
            return code, code
        temporary = self.temporary()
        return emit.bind(temporary, code), emit.name(temporary)

    # Calling into the runtime

    def constant_for(self, value: object) -> ast.expr:
        """Code that refers to a Python object.

        An object with no literal form becomes a global of the function.
        """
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

    def not_null(self, value: TypedCode, fail: Callable[[], object] = null_pointer) -> ast.expr:
        if value.never_null:
            return value.code
        first, again = self.evaluate_once(value.code)
        return ast.IfExp(emit.is_null(first), self.call(fail), again)

    def gap(self, node: nodes.Node, gap: NotSupported) -> ast.expr:
        """Code that raises Unsupported, with the file and line of `node`."""
        stop = gap.stop
        self.work.append((node.at, _UNKNOWN_WORK, None))
        parts = stop.cause, stop.fix, stop.file or self.source.file, stop.line or self.source.line(node.at)
        throw = operators.not_deployable if isinstance(stop, NotDeployable) else operators.unsupported
        return emit.sequence(*gap.evaluated, self.call(throw, *map(emit.constant, parts)))

    def note_assumptions(self) -> list[ast.stmt]:
        """Code that records the current statement's assumptions, so that the run's result lists them."""
        return [
            ast.Expr(emit.call_runtime("reach" if reads else "reach_by_setting", self.constant_for(each)))
            for each, reads in self.assumed.items()
        ]

    # Expressions

    def chain_link(self, node: nodes.Expr) -> TypedCode | Qualifier:
        """Compile one link of a chain such as `a?.b.c()`.

        The result may be a type name, and its `?.` tests are not yet applied.
        """
        try:
            result = translate(node, self)
        except NotSupported as gap:
            result = TypedCode(UNKNOWN, self.gap(node, gap))
        if isinstance(node, _HAS_OWN_LINE) and isinstance(result, TypedCode):
            emit.on_line(result.code, self.source.line(node.at))
        return result

    def typed(self, node: nodes.Expr) -> TypedCode:
        """Compile an expression that must be a value, leaving its `?.` tests for the caller to apply."""
        result = self.chain_link(node)
        if isinstance(result, Qualifier):
            if result.type and result.type.kind is TypeKind.UNKNOWN:
                return TypedCode(UNKNOWN, self.gap(node, NotSupported(result.written, of=result.type)))
            raise self.problem(node, f"Variable does not exist: {result.written}")
        return result

    def value(self, node: nodes.Expr) -> TypedCode:
        """Compile a whole expression."""
        result = self.typed(node)
        if not result.guards:
            return result
        code = ast.IfExp(emit.any_of(list(result.guards)), emit.constant(None), result.code)
        return TypedCode(result.type, code, is_rows=result.is_rows, ids_of=result.ids_of)

    def value_as(self, node: nodes.Expr, wanted: Type) -> ast.expr:
        return self.convert(node, self.value(node), wanted).code

    def condition(self, node: nodes.Expr) -> ast.expr:
        value = self.value(node)
        if isinstance(value.type.info, MissingMember):
            value.type.info.read_as([BOOLEAN])
        if value.type is not BOOLEAN and value.type.kind is not TypeKind.UNKNOWN:
            raise self.problem(node, f"Condition expression must be of type Boolean: {value.type}")
        return self.not_null(value)

    def convert(
        self, node: nodes.Node, value: TypedCode, wanted: Type, *, is_argument: bool = False
    ) -> TypedCode:
        """Convert a value as an assignment would, or raise a CompileProblem.

        A List<SObject> that is assigned to a List<Account> is checked when the code runs, unless it is an
        argument.
        """
        if value.type == wanted and wanted is not VOID:
            return value
        if isinstance(wanted.info, MissingMember):
            wanted.info.assigned(value.type)
            wanted.info.objects.update(value.ids_of)
        elif isinstance(value.type.info, MissingMember) and not is_argument:
            # `lookup` does this for arguments.
            value.type.info.read_as([wanted])
        if value.is_rows and wanted.is_a(SOBJECT):
            value = self.one_row(value)
            if value.type is SOBJECT:
                return TypedCode(wanted, self.call(casts.cast, value.code, self.constant_for(wanted)))
        if not conversions.assignable(value.type, wanted):
            raise self.problem(node, f"Illegal assignment from {value.type} to {wanted}")
        if value.type is not NULL and (converter := casts.CONVERTERS.get(wanted)):
            if isinstance(value.code, ast.Constant) and wanted is not ID:
                return TypedCode(wanted, self.constant_for(converter(value.code.value)), value.never_null)
            return TypedCode(wanted, self.call(converter, value.code), value.never_null)
        if value.type is ID and wanted is OBJECT:
            return TypedCode(wanted, self.call(casts.boxed_id, value.code), value.never_null)
        narrows = SOBJECT in value.type.args and wanted.args and wanted.args[-1].info.parent is SOBJECT
        if narrows and not is_argument:
            return TypedCode(wanted, self.call(casts.cast, value.code, self.constant_for(wanted)))
        return TypedCode(wanted, value.code, value.never_null)

    def element(self, of: Type, code: ast.expr) -> ast.expr:
        """Widen a value from a collection, since a List<Decimal> may really be a List<Integer>."""
        if of not in casts.WIDE_TYPES:
            return code
        first, again = self.evaluate_once(code)
        is_exact = emit.compare(self.call(type, first), ast.Is(), self.constant_for(casts.WIDE_TYPES[of]))
        return ast.IfExp(is_exact, again, self.call(casts.CONVERTERS[of], again))

    def query_result(self, of: Type, fetched: ast.expr) -> TypedCode:
        whole, paged = (
            self.call(taker, emit.runtime(), fetched) for taker in (data.hold_rows, data.PagedRows)
        )
        return TypedCode(of, whole, never_null=True, is_rows=True, loop_rows=paged)

    def one_row(self, rows: TypedCode) -> TypedCode:
        element = rows.type.args[0]
        return TypedCode(element, self.call(data.single, rows.code), guards=rows.guards)


def fit(value: TypedCode, wanted: Type) -> int | None:
    """The cost of converting an argument to a parameter's type, or None if it cannot be converted."""
    if value.is_rows and wanted.is_a(SOBJECT) and conversions.castable(value.type.args[0], wanted):
        return _ONE_ROW
    return conversions.distance(value.type, wanted)
