"""Compiling statements, and counting the steps that they cost."""

import ast
import sys
from dataclasses import replace
from functools import singledispatch

from sfsim.apex import conversions
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler import emit, marks
from sfsim.apex.compiler.body import MethodBody, NotSupported, Qualifier, TypedCode
from sfsim.apex.compiler.reachability import always_exits
from sfsim.apex.compiler.waiting import only_waits
from sfsim.apex.inference.members import MissingMember
from sfsim.apex.runtime import casts, data, operators
from sfsim.apex.runtime.exceptions import ThrownException, null_pointer, runs_finally
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import CompileProblem
from sfsim.apex.types import (
    EXCEPTION,
    ID,
    INIT,
    INTEGER,
    ITERABLE,
    LIST,
    LONG,
    SET,
    SOBJECT,
    STRING,
    UNKNOWN,
    VOID,
    JobWorkKind,
    Type,
    TypeInfo,
    TypeKind,
    library_type,
    list_of,
)
from sfsim.database.dml.change import Operation

_UNREACHABLE_REFUSED_FROM = 42  # reported
_SETS_GUARDED_FROM = 62  # before this API version, a loop over a set may change it
Code = list[ast.stmt]
Branch = tuple[int, ast.expr, Code]
_SYSTEM = library_type("System")
_MERGED_TYPES = (SOBJECT, ID, list_of(SOBJECT), list_of(ID))
_STRAIGHT = (nodes.Declare, nodes.Evaluate, nodes.Dml)  # These do not branch.
_STATEMENT_EXPRESSIONS = (nodes.Assign, nodes.Step, nodes.Call, nodes.New, nodes.NewCollection, nodes.Query)


def compile_block(body: MethodBody, statements: list[nodes.Stmt], steps: float = 0) -> Code:
    """Compile a block.

    Each run of statements without a branch is charged in one subtraction. `steps` is an extra cost for the
    first run.
    """
    code: Code = []
    run: Code = []
    outer_steps = body.steps
    with body.scope():
        for position, statement in enumerate(statements, 1):
            if position > 1 and always_exits(statements[position - 2]):
                _refuse_unreachable(body, statement)
            body.steps = 1
            run += _compile_noting_problems(body, statement)
            steps += body.steps
            if not isinstance(statement, _STRAIGHT) or position == len(statements):
                code += [emit.change_runtime("steps_left", ast.Sub(), steps), *run]
                run, steps = [], 0
    body.steps = outer_steps
    return code or ([emit.change_runtime("steps_left", ast.Sub(), steps)] if steps else [])


def _refuse_unreachable(body: MethodBody, statement: nodes.Stmt) -> None:
    is_empty = isinstance(statement, nodes.Block) and not statement.statements
    if not is_empty and body.owner.file.api_version >= _UNREACHABLE_REFUSED_FROM:
        body.refuse(statement, "Unreachable statement")


def _nested(body: MethodBody, statement: nodes.Stmt, steps: float = 0) -> Code:
    return compile_block(
        body, statement.statements if isinstance(statement, nodes.Block) else [statement], steps
    )


def _compile_noting_problems(body: MethodBody, node: nodes.Stmt) -> Code:
    """Compile one statement. If it has a problem, it becomes a statement that stops the run."""
    outer = body.first_problem, body.assumed
    body.first_problem, body.assumed = None, {}
    code: Code = []
    try:
        code = _compile(node, body)
    except CompileProblem as problem:
        body.report(problem)
    except RecursionError:
        body.report(body.problem(node, "this statement is nested too deeply", "split it into several"))
    except NotSupported as gap:
        code = [ast.Expr(body.gap(node, gap))]
    if body.first_problem:
        code = [raise_problem(body, node, body.first_problem)]
    code = [*marks.statement(body, node), *body.note_assumptions(), *code]
    body.first_problem, body.assumed = outer
    line = body.source.line(node.at)
    return [each if hasattr(each, "lineno") else emit.on_line(each, line) for each in code]


def raise_problem(body: MethodBody, node: nodes.Node, problem: CompileProblem) -> ast.stmt:
    return ast.Expr(body.gap(node, NotSupported(problem.as_unsupported())))


@singledispatch
def _compile(node: nodes.Stmt, body: MethodBody) -> Code:
    return _nested(body, node)


@_compile.register
def _unreadable(node: nodes.Unreadable, body: MethodBody) -> Code:
    return [raise_problem(body, node, node.problem)]


@_compile.register
def _declare(node: nodes.Declare, body: MethodBody) -> Code:
    of = body.resolve_or_report(node.type)
    code: Code = []
    for each in node.declarators:
        value = emit.constant(None)
        try:
            value = body.value_as(each.value, of) if each.value else value
        except CompileProblem as problem:
            # Declare the variable anyway, or each use of it would be reported too.
            body.report(problem)
        code.append(emit.assign(body.declare(each, each.name, of, is_final=node.is_final), value))
    return code


@_compile.register
def _evaluate(node: nodes.Evaluate, body: MethodBody) -> Code:
    expr = replace(node.expr, is_prefix=True) if isinstance(node.expr, nodes.Step) else node.expr
    if isinstance(expr, nodes.Call):
        expr = replace(expr, is_statement=True)
    code = body.value(expr).code
    if not (node.in_loop_head or isinstance(expr, _STATEMENT_EXPRESSIONS)):
        body.refuse(node, "Expression cannot be a statement.")
    return [ast.Expr(code)]


@_compile.register
def _if(node: nodes.If, body: MethodBody) -> Code:
    branches = [
        (body.source.line(test.at), marks.condition(body, test), _nested(body, then))
        for test, then in node.branches
    ]
    return emit.first_of(branches, _nested(body, node.otherwise) if node.otherwise else [], body.temporary())


def _end_loop() -> ast.stmt:
    return ast.Expr(emit.call_runtime("end_loop"))


def _loop_body(body: MethodBody, statement: nodes.Stmt, steps: float) -> tuple[Code, bool]:
    """Returns the code, and whether the loop has a `continue`."""
    body.loops.append(False)
    code = [emit.tick_if_due(), *_nested(body, statement, steps)]
    return code, body.loops.pop()


@_compile.register
def _loop(node: nodes.Loop, body: MethodBody) -> Code:
    with body.scope():
        code = [each for statement in node.setup for each in _compile_noting_problems(body, statement)]
        setup_steps, body.steps = body.steps, 1
        leave = [emit.when(emit.negate(body.condition(node.test)), [ast.Break()])] if node.test else []
        step = [each for statement in node.steps for each in _compile_noting_problems(body, statement)]
        inner, continues = _loop_body(body, node.body, body.steps)
        if only_waits(node):
            inner.insert(0, ast.Expr(emit.call_runtime("spend_rest_of_millisecond")))
        body.steps = setup_steps
    before, between = ([], leave) if node.tests_last else (leave, step)
    if continues and between:  # Python's `continue` would skip the update or the final test.
        again = body.temporary()
        code.append(emit.assign(again, emit.constant(False)))
        rounds = [
            emit.when(emit.name(again), between),
            emit.assign(again, emit.constant(True)),
            *before,
            *inner,
        ]
    else:
        rounds = [*before, *inner, *between]
    return [*code, ast.While(emit.constant(True), rounds, []), _end_loop()]


@_compile.register
def _for_each(node: nodes.ForEach, body: MethodBody) -> Code:
    wanted = body.resolve_or_report(node.type)
    element, source = _elements(body, node, wanted)
    with body.scope():
        name = body.declare(node, node.name, wanted)
        taken = emit.name(name)
        value = TypedCode(element, body.element(element, taken))
        if element is SOBJECT and wanted.kind is TypeKind.SOBJECT:
            checked = body.call(casts.cast, value.code, body.constant_for(wanted))
        else:
            checked = body.convert(node, value, wanted).code
        conversion = [] if checked is taken else [emit.assign(name, checked)]
        return [
            ast.For(emit.target(name), source, conversion + _loop_body(body, node.body, 1)[0], []),
            _end_loop(),
        ]


def _elements(body: MethodBody, node: nodes.ForEach, wanted: Type) -> tuple[Type, ast.expr]:
    source = body.value(node.source)
    rows = source.loop_rows or source.code
    if isinstance(source.type.info, MissingMember):
        source.type.info.resembles(wanted if wanted.info is LIST.info else list_of(wanted))
    if source.is_rows and wanted.info is LIST.info:
        return source.type, body.call(data.chunks, rows)
    if source.query and source.is_rows:
        return source.type.args[0], rows
    iterable = next((each for each in source.type.lineage() if each.info is ITERABLE.info), None)
    if iterable is None and not conversions.has_unknown_ancestor(source.type):
        raise body.problem(node.source, f"Loop must iterate over collection: {source.type}")
    element = iterable.args[0] if iterable and iterable.args else UNKNOWN
    if source.type.info is SET.info and body.owner.file.api_version < _SETS_GUARDED_FROM:
        return element, body.call(tuple, body.not_null(source, null_pointer))
    return element, body.call(operators.elements, emit.runtime(), rows)


@_compile.register
def _jump(node: nodes.Jump, body: MethodBody) -> Code:
    if not body.loops:
        raise body.problem(node, f"{'Break' if node.is_break else 'Continue'} statement must be in a loop")
    body.loops[-1] |= not node.is_break
    return [ast.Break() if node.is_break else ast.Continue()]


@_compile.register
def _return(node: nodes.Return, body: MethodBody) -> Code:
    is_constructor = body.method is not None and body.method.name == INIT
    returns = VOID if body.method is None or is_constructor else body.method.returns
    if node.value is None and returns is not VOID:
        raise body.problem(node, f"Missing return value of type {returns}")
    if node.value is None:
        return [ast.Return(emit.this() if is_constructor else None)]
    if returns is VOID:
        raise body.problem(node, "Void method must not return a value")
    return [ast.Return(body.value_as(node.value, returns))]


@_compile.register
def _throw(node: nodes.Throw, body: MethodBody) -> Code:
    exception = body.convert(node.value, body.value(node.value), EXCEPTION)
    return [ast.Raise(body.call(ThrownException, body.not_null(exception)), None)]


@_compile.register
def _try(node: nodes.Try, body: MethodBody) -> Code:
    code = emit.filled(_nested(body, node.body))
    if node.catches:
        raised, exception = body.temporary(), body.temporary()
        earlier_types: set[TypeInfo] = set()
        handlers = [_catch(body, each, exception, earlier_types) for each in node.catches]
        chain = emit.first_of(handlers, [ast.Raise(None, None)], body.temporary())
        read = emit.assign(exception, emit.call_runtime("catch", emit.name(raised)))
        code = [
            ast.Try(code, [ast.ExceptHandler(body.constant_for(Exception), raised, [read, *chain])], [], [])
        ]
    if node.final:
        earlier = body.temporary()
        final = emit.when(body.call(runs_finally, emit.name(earlier)), _nested(body, node.final))
        code = [emit.assign(earlier, body.call(sys.exception)), ast.Try(code, [], [], [final])]
    return code


def _catch(body: MethodBody, node: nodes.Catch, exception: str, earlier: set[TypeInfo]) -> Branch:
    # The platform lets code catch a private exception of another class, though nothing else may name it.
    caught = body.program.find(node.type.name, body.owner)
    if not (caught and isinstance(caught.info, UserClass)) or caught.info.is_hidden_from(
        body.owner.file.package
    ):
        caught = body.resolve_or_report(node.type)
    if not conversions.assignable(caught, EXCEPTION) and not conversions.has_unknown_ancestor(caught):
        body.report(body.problem(node, f"Catch block variable must be of type exception: {caught}"))
    if caught is not UNKNOWN and not earlier.isdisjoint(caught.info.ancestors):
        body.refuse(node, f"Exception type already caught: {caught}", "catch it before its parent")
    earlier.add(caught.info)
    with body.scope():
        take = emit.assign(
            body.declare(node, node.name, caught), emit.call_runtime("handle", emit.name(exception))
        )
        test = body.call(casts.is_instance, emit.name(exception), body.constant_for(caught))
        return body.source.line(node.at), test, [*marks.heading(body, node), take, *_nested(body, node.body)]


@_compile.register
def _switch(node: nodes.Switch, body: MethodBody) -> Code:
    subject, held = body.value(node.subject), body.temporary()
    subject = body.one_row(subject) if subject.is_rows else subject
    of = subject.type
    if (
        of not in (INTEGER, LONG, STRING, ID)
        and of.kind not in (TypeKind.ENUM, TypeKind.UNKNOWN)
        and not of.is_a(SOBJECT)
    ):
        raise body.problem(node.subject, f"{of} is not a valid switch expression type")
    *cases, last = node.whens
    otherwise = None if last.values or last.type else last
    seen: set[object] = set()
    branches = [_when(body, when, held, of, seen) for when in (cases if otherwise else node.whens)]
    rest = _nested(body, otherwise.body) if otherwise else []
    return [emit.assign(held, subject.code), *emit.first_of(branches, rest, body.temporary())]


def _when(body: MethodBody, node: nodes.When, held: str, of: Type, seen: set[object]) -> Branch:
    line = body.source.line(node.at)
    if node.type:
        matched = body.resolve(node.type)
        if not (of.is_a(SOBJECT) or of.kind is TypeKind.UNKNOWN):
            body.refuse(node, f"{of} cannot be a 'when type variable' block")
        with body.scope():
            take = emit.assign(body.declare(node, node.name, matched), emit.name(held))
            test = body.call(casts.is_instance, emit.name(held), body.constant_for(matched))
            return line, test, [*marks.heading(body, node), take, *_nested(body, node.body)]
    if not node.values:
        raise body.problem(node, "'when else' must be the last when block")
    for value in node.values:
        if isinstance(value, nodes.Literal | nodes.Name):
            key = value.value if isinstance(value, nodes.Literal) else value.name.lower()
            if key in seen:
                raise body.problem(
                    value, f"{key} occurs as more than one when branch for this switch statement"
                )
            seen.add(key)
    tests = [emit.compare(emit.name(held), ast.Eq(), _case(body, value, of)) for value in node.values]
    return line, emit.any_of(tests), [*marks.heading(body, node), *_nested(body, node.body)]


def _case(body: MethodBody, node: nodes.Expr, of: Type) -> ast.expr:
    if isinstance(node, nodes.Literal):
        return body.value_as(node, of)
    constant = of.info.constants.get(node.name.lower()) if isinstance(node, nodes.Name | nodes.Dot) else None
    if constant is None and of.kind is not TypeKind.UNKNOWN:
        raise body.problem(node, f"A when value must be a literal or a constant of {of}")
    if isinstance(node, nodes.Dot):
        body.refuse(node, "Enum value used in 'when expression' should be unqualified")
    return body.constant_for(constant or UNKNOWN)


@_compile.register
def _dml(node: nodes.Dml, body: MethodBody) -> Code:
    records = body.value(node.records)
    if not any(conversions.assignable(records.type, wanted) for wanted in (SOBJECT, list_of(SOBJECT))):
        raise body.problem(node, f"DML requires SObject or SObject list type: {records.type}")
    if node.losers:
        losers, as_user = body.value(node.losers), emit.constant(node.as_user)
        if not conversions.assignable(records.type, SOBJECT):
            raise body.problem(node, f"Merge requires a concrete SObject type: {records.type}")
        if not any(conversions.assignable(losers.type, wanted) for wanted in _MERGED_TYPES):
            raise body.problem(node, f"Invalid merge duplicates type: {losers.type}")
        merge = body.call(data.run_merge, emit.runtime(), records.code, losers.code, as_user)
        return [ast.Expr(marks.work(body, node, JobWorkKind.SAVE, merge, of=records.type))]
    if node.key and body.program.draft:
        body.program.draft.keys.add(body.owner.api_name(node.key).lower())
    operation = body.constant_for(Operation[node.operation.upper()])
    key = emit.constant(node.key and body.owner.api_name(node.key))
    save = body.call(data.run_dml, emit.runtime(), operation, records.code, emit.constant(node.as_user), key)
    return [ast.Expr(marks.work(body, node, JobWorkKind.SAVE, save, node.operation, records.type))]


@_compile.register
def _run_as(node: nodes.RunAs, body: MethodBody) -> Code:
    target = node.call.target and body.chain_link(node.call.target)
    if not (isinstance(target, Qualifier) and target.type is _SYSTEM):
        raise body.problem(node, "Only System.runAs is followed by a block")
    return [ast.With([ast.withitem(body.value(node.call).code)], emit.filled(_nested(body, node.body)))]
