"""Compiling whole functions: methods, constructors, initializers, and the bodies of triggers and anonymous
blocks. "Routine" means any of these.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler import emit, marks
from sfsim.apex.compiler.body import MethodBody, NotSupported, TypedCode
from sfsim.apex.compiler.creation import construct
from sfsim.apex.compiler.reachability import may_fall_through
from sfsim.apex.compiler.statements import Code, compile_block, raise_problem
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.exceptions import too_deep
from sfsim.apex.runtime.runtime import STATIC_INITIALIZER
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import CompileProblem
from sfsim.apex.types import CLASS, INIT, VOID, Method, Type, attribute_name
from sfsim.limits.table import STACK_DEPTH_MAX

SCRIPT = "<script>"
FIELD_INITIALIZER = "<fields>"
FUNCTION_NAME = "routine"


@dataclass(frozen=True, slots=True)
class Translation:
    routine: frames.Routine
    function: ast.stmt
    constants: dict[str, object]
    work: list[tuple[int, str, Type | None]]  # `work` and `calls` are explained in MethodBody.
    calls: list[tuple[int, Method]]


def routines(owner: UserClass) -> Iterator[tuple[str, Callable[[], Translation]]]:
    """Each routine of a class: the attribute that will hold it, and a function that compiles it.

    Problems are recorded on the class.
    """
    for method in owner.bodies():
        yield method.slot, partial(_constructor if method.name == INIT else _method, owner, method)
    if owner.initializers(static=True):
        yield STATIC_INITIALIZER, partial(_initializer, owner, static=True)
    if owner.initializers(static=False):
        yield _fields_slot(owner), partial(_initializer, owner, static=False)
    if owner.tree.script:
        yield SCRIPT, partial(_script, owner, owner.tree.script)


def _fields_slot(owner: UserClass) -> str:
    return attribute_name(f"fields of {owner.name}")


def field_initializers(owner: UserClass) -> tuple[list[str], list[str]]:
    """The slots that set a new instance's fields: those that run before any constructor, and those after.

    Reported: unlike Java's, a subclass's fields are set before its parent's constructor runs. But a subclass
    that declares no constructor has its fields set afterwards.
    """
    early: list[str] = []
    late: list[str] = []
    each: UserClass | None = owner
    is_late = True
    while each:
        is_late = is_late and bool(each.superclass) and not any(c.declaration for c in each.constructors)
        if each.initializers(static=False):
            (late if is_late else early).insert(0, _fields_slot(each))
        each = each.superclass
    return early, late


def _parameters(body: MethodBody, method: Method) -> list[str]:
    if method.declaration is None:
        return [body.declare(body.owner.tree, f"argument {n}", of) for n, of in enumerate(method.parameters)]
    declared = zip(method.declaration.parameters, method.parameters, strict=True)
    return [body.declare(each, each.name, of) for each, of in declared]


def _initializing(body: MethodBody) -> Code:
    """Code that initializes the class's statics, for the start of a static method or constructor."""
    code: Code = [ast.Expr(emit.call_runtime("enter_test_class"))] if body.owner.is_test else []
    owner: UserClass | None = body.owner
    while owner and not owner.initializers(static=True):
        owner = owner.superclass
    return [*code, ast.Expr(body.statics(body.owner))] if owner else code


def _method(owner: UserClass, method: Method) -> Translation:
    tree = method.declaration
    assert tree and tree.body
    body = MethodBody(owner, is_static=method.is_static, method=method)
    parameters = _parameters(body, method)
    if method.returns is not VOID and may_fall_through(tree.body):
        body.refuse(tree, f"Missing return statement required return type: {method.returns}")
    code = compile_block(body, tree.body.statements, body.program.costs.call_steps)
    return _function(
        body, tree, method.name, parameters, [*(_initializing(body) if method.is_static else ()), *code]
    )


def _constructor(owner: UserClass, method: Method) -> Translation:
    body = MethodBody(owner, is_static=False, method=method)
    parameters, tree = _parameters(body, method), method.declaration
    statements = list(tree.body.statements) if tree and tree.body else []
    first = statements[0].expr if statements and isinstance(statements[0], nodes.Evaluate) else None
    chained = first if isinstance(first, nodes.ConstructorCall) else None
    node: nodes.Node = chained or tree or owner.tree
    code = _initializing(body)
    try:
        if chained:
            args = [body.value(argument) for argument in chained.args]
        else:  # An exception's implicit constructors pass their arguments to the parent's.
            implicit = () if tree else zip(method.parameters, parameters, strict=True)
            args = [TypedCode(of, emit.name(name)) for of, name in implicit]
        to_parent = chained is None or chained.is_super
        call = construct(body, node, (owner.parent or CLASS) if to_parent else owner.type, emit.this(), args)
        code.append(emit.on_line(ast.Expr(call), body.source.line(node.at)))
        if to_parent and not owner.superclass:
            code.append(_call_on_this(FIELD_INITIALIZER))
        if late := field_initializers(owner)[1]:
            is_own = emit.compare(body.call(type, emit.this()), ast.Is(), body.python_class(owner))
            code.append(emit.when(is_own, [_call_on_this(slot) for slot in late]))
    except CompileProblem as problem:
        body.report(problem)
    except NotSupported as gap:
        code.append(ast.Expr(body.gap(node, gap)))
    code = [*body.note_assumptions(), *code]
    code += compile_block(body, statements[1:] if chained else statements, body.program.costs.call_steps)
    return _function(body, tree or owner.tree, method.name, parameters, [*code, ast.Return(emit.this())])


def _call_on_this(slot: str) -> ast.stmt:
    return ast.Expr(emit.call(emit.attribute(emit.this(), slot), emit.runtime()))


def _initializer(owner: UserClass, *, static: bool) -> Translation:
    statements: list[nodes.Stmt] = []
    for member in owner.initializers(static=static):
        if isinstance(member, nodes.Initializer):
            statements.append(member.body)
        elif member.value:
            statements.append(nodes.assignment(member.at, member.name, member.value))
    body = MethodBody(owner, is_static=static)
    code = compile_block(body, statements)
    return _function(body, owner.tree, "" if static else INIT, [], code)


def _script(owner: UserClass, script: nodes.Block) -> Translation:
    body = MethodBody(owner, is_static=True)
    return _function(body, script, "", [], [*_initializing(body), *compile_block(body, script.statements)])


def _function(
    body: MethodBody, node: nodes.Node, name: str, parameters: list[str], code: Code
) -> Translation:
    owner = body.owner
    if fault := owner.problem_in(node) or body.first_problem:
        code = [raise_problem(body, node, fault)]
    if isinstance(node, nodes.Method):
        code = [*marks.heading(body, node), *code]
    depth = emit.attribute(emit.runtime(), "depth")
    statements = [
        emit.when(
            emit.compare(depth, ast.GtE(), emit.constant(STACK_DEPTH_MAX)), [ast.Expr(body.call(too_deep))]
        ),
        emit.tick_if_due(),
        emit.change_runtime("depth", ast.Add(), 1),
        ast.Try(emit.filled(code), [], [], [emit.change_runtime("depth", ast.Sub(), 1)]),
    ]
    names = [*(() if body.is_static else (frames.THIS,)), emit.RUNTIME, *parameters]
    arguments = ast.arguments([], [ast.arg(each) for each in names], None, [], [], None, [])
    function: ast.stmt = ast.FunctionDef(
        name=FUNCTION_NAME, args=arguments, body=statements, decorator_list=[]
    )
    full_name = f"{owner.name}.{name}" if name else owner.name
    prefix = {"anonymous": "", "trigger": "Trigger."}.get(owner.tree.kind, "Class.")
    routine = frames.Routine(owner, full_name, prefix + owner.qualified_name + full_name[len(owner.name) :])
    function = emit.on_line(function, body.source.line(node.at))
    return Translation(routine, function, body.constants, body.work, body.calls)
