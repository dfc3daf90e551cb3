"""Shorthand for building Python syntax trees."""

import ast
from typing import Any, TypeVar

from sfsim.apex.runtime import frames

Located = TypeVar("Located", ast.expr, ast.stmt)
RUNTIME = "rt"
NESTED_MAX = 25  # Longer chains are split, because Python limits how deeply code nests.
_LOAD, _STORE = ast.Load(), ast.Store()


def constant(value: Any) -> ast.expr:
    return ast.Constant(value)


def name(identifier: str) -> ast.expr:
    return ast.Name(identifier, _LOAD)


def target(identifier: str) -> ast.Name:
    return ast.Name(identifier, _STORE)


def local(apex_name: str) -> str:
    return frames.LOCAL_PREFIX + apex_name.lower()


def runtime() -> ast.expr:
    return name(RUNTIME)


def this() -> ast.expr:
    return name(frames.THIS)


def is_this(code: ast.expr) -> bool:
    return isinstance(code, ast.Name) and code.id == frames.THIS


def attribute(holder: ast.expr, attr: str) -> ast.expr:
    return ast.Attribute(holder, attr, _LOAD)


def item(holder: ast.expr, key: ast.expr) -> ast.expr:
    return ast.Subscript(holder, key, _LOAD)


def call(function: ast.expr, *args: ast.expr) -> ast.expr:
    return ast.Call(function, list(args), [])


def call_runtime(method: str, *args: ast.expr) -> ast.expr:
    return call(attribute(runtime(), method), *args)


def items(parts: list[ast.expr]) -> ast.expr:
    return ast.Tuple(parts, _LOAD)


def bind(identifier: str, value: ast.expr) -> ast.expr:
    return ast.NamedExpr(target(identifier), value)


def sequence(*parts: ast.expr) -> ast.expr:
    """An expression that evaluates all the parts in order, and has the value of the last."""
    return parts[0] if len(parts) == 1 else item(items(list(parts)), constant(-1))


def compare(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.expr:
    return ast.Compare(left, [operator], [right])


def is_null(value: ast.expr) -> ast.expr:
    return compare(value, ast.Is(), constant(None))


def negate(value: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), value)


def any_of(tests: list[ast.expr]) -> ast.expr:
    return tests[0] if len(tests) == 1 else ast.BoolOp(ast.Or(), tests)


def assign(identifier: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([target(identifier)], value)


def when(test: ast.expr, then: list[ast.stmt], otherwise: list[ast.stmt] | None = None) -> ast.stmt:
    return ast.If(test, filled(then), otherwise or [])


def first_of(
    branches: list[tuple[int, ast.expr, list[ast.stmt]]], otherwise: list[ast.stmt], flag: str
) -> list[ast.stmt]:
    """An if/else-if chain. Each branch is its line, its test and its code.

    Python nests each `elif` in the one before, so a long chain is split into groups. The variable `flag` says
    that no earlier group has matched.
    """
    runs: list[ast.stmt] = []
    for start in range(0, len(branches) or 1, NESTED_MAX):
        is_last = start + NESTED_MAX >= len(branches)
        code = otherwise if is_last else [assign(flag, constant(True))]
        for line, test, then in reversed(branches[start : start + NESTED_MAX]):
            code = [on_line(when(test, then, code), line)]
        if start or not is_last:
            code = [assign(flag, constant(False)), *code]
        runs += [when(name(flag), code)] if start else code
    return runs


def filled(statements: list[ast.stmt]) -> list[ast.stmt]:
    return statements or [ast.Pass()]


def change_runtime(attr: str, operator: ast.operator, amount: float) -> ast.stmt:
    return ast.AugAssign(ast.Attribute(runtime(), attr, _STORE), operator, constant(amount))


def tick_if_due() -> ast.stmt:
    return when(
        compare(attribute(runtime(), "steps_left"), ast.Lt(), constant(0)), [ast.Expr(call_runtime("tick"))]
    )


def on_line(node: Located, line: int) -> Located:
    node.lineno = node.end_lineno = line
    return node
