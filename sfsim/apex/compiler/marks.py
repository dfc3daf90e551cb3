"""Coverage marks: code that records which lines, queries, saves, callouts and enqueues have run.

A program is compiled without marks until an observer asks for them. They are not charged as CPU time.
"""

import ast
from collections.abc import Iterable

from sfsim.apex.compiler import emit
from sfsim.apex.compiler.body import MethodBody
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.lines import condition_lines, expression_lines, statement_lines
from sfsim.apex.types import JobWorkKind, Method, Type

LINE = ""  # the kind of a mark that says only that its line ran

# These do nothing when their list is empty. So the coverage observer marks them, and only when they have
# records to save.
SAVES_OF_LISTS = frozenset({"insert", "update", "upsert", "delete", "undelete"})


def _marking(body: MethodBody, lines: Iterable[int], kind: str = LINE) -> list[ast.expr]:
    marks = tuple((body.owner.mark_name, line, str(kind)) for line in sorted(lines))
    update = emit.attribute(emit.attribute(emit.runtime(), "marks"), "update")
    return [emit.call(update, emit.constant(marks))] if marks else []


def statement(body: MethodBody, node: nodes.Stmt) -> list[ast.stmt]:
    if not body.program.has_marks:
        return []
    return [ast.Expr(each) for each in _marking(body, statement_lines(body.source, node))]


def heading(body: MethodBody, node: nodes.Node) -> list[ast.stmt]:
    if not body.program.has_marks:
        return []
    return [ast.Expr(each) for each in _marking(body, [body.source.line(node.at)])]


def condition(body: MethodBody, node: nodes.Expr) -> ast.expr:
    """Compiles the condition of an `if`."""
    marking = _marking(body, condition_lines(body.source, node)) if body.program.has_marks else []
    return emit.sequence(*marking, body.condition(node))


def arm(body: MethodBody, node: nodes.Expr, code: ast.expr) -> ast.expr:
    """Mark one branch of a ternary."""
    marking = _marking(body, expression_lines(body.source, node)) if body.program.has_marks else []
    return emit.sequence(*marking, code)


def call(body: MethodBody, node: nodes.Node, method: Method, code: ast.expr) -> ast.expr:
    """Record that `code` calls a user's method. Its line may run without it, as in `if (x) save();`."""
    body.calls.append((node.at, method))
    marking = _marking(body, [body.source.line(node.at)], method.slot) if body.program.has_marks else []
    return emit.sequence(*marking, code)


def work(
    body: MethodBody,
    node: nodes.Node,
    kind: JobWorkKind,
    code: ast.expr,
    name: str = "",
    of: Type | None = None,
) -> ast.expr:
    """Record that `code` queries, saves, calls out or enqueues.

    `name` is its library method or DML statement, and `of` the type of what that is given.
    """
    body.work.append((node.at, kind, of))
    if not body.program.has_marks or name.lower() in SAVES_OF_LISTS:
        return code
    return emit.sequence(*_marking(body, [body.source.line(node.at)], kind), code)
