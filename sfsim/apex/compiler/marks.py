"""What the compiler adds for coverage: code that marks lines, and the work on them, as run.

A program is compiled without marks until an observer asks for them. They take no steps from the meter.
"""

import ast
from collections.abc import Iterable

from sfsim.apex.compiler import emit
from sfsim.apex.compiler.body import Body
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.lines import condition_lines, expression_lines, statement_lines
from sfsim.apex.types import WorkKind

LINE = ""  # in a mark, in place of a kind of work

# These do nothing with an empty list, so they are marked by the observer, when they have records to save.
SAVES_OF_LISTS = frozenset({"insert", "update", "upsert", "delete", "undelete"})


def _marking(body: Body, lines: Iterable[int], kind: str = LINE) -> list[ast.expr]:
    marks = tuple((body.owner.mark_name, line, str(kind)) for line in sorted(lines))
    update = emit.attribute(emit.attribute(emit.runtime(), "marks"), "update")
    return [emit.call(update, emit.constant(marks))] if marks else []


def statement(body: Body, node: nodes.Stmt) -> list[ast.stmt]:
    if not body.program.has_marks:
        return []
    return [ast.Expr(each) for each in _marking(body, statement_lines(body.source, node))]


def heading(body: Body, node: nodes.Node) -> list[ast.stmt]:
    if not body.program.has_marks:
        return []
    return [ast.Expr(each) for each in _marking(body, [body.source.line(node.at)])]


def condition(body: Body, node: nodes.Expr) -> ast.expr:
    """Compiles the condition of an `if`."""
    marking = _marking(body, condition_lines(body.source, node)) if body.program.has_marks else []
    return emit.sequence(*marking, body.condition(node))


def arm(body: Body, node: nodes.Expr, code: ast.expr) -> ast.expr:
    """Of a ternary."""
    marking = _marking(body, expression_lines(body.source, node)) if body.program.has_marks else []
    return emit.sequence(*marking, code)


def work(body: Body, node: nodes.Node, kind: WorkKind, code: ast.expr, name: str = "") -> ast.expr:
    """Notes that the code does such work. `name` is that of its method or DML statement."""
    body.work.append((node.at, kind))
    if not body.program.has_marks or name.lower() in SAVES_OF_LISTS:
        return code
    return emit.sequence(*_marking(body, [body.source.line(node.at)], kind), code)
