"""Which lines count for code coverage, by the rules in the Apex Developer Guide.

Comments, blank lines, lone brackets and calls of System.debug do not count. Each line of a statement that
holds an expression does, except that constants are folded away. The guide is silent on the rest, where this
follows what users see: a method's heading, a `catch` and a `when` count, and a bare declaration does not.
"""

from collections.abc import Iterator
from dataclasses import fields

from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import ApexSource

# These are counted separately from the statement or method that contains them.
_PARTS = (nodes.Stmt, nodes.Catch, nodes.When)
_NOT_EXECUTED = (nodes.Block, nodes.Try)
_NO_LINE_OF_ITS_OWN = (nodes.Literal, nodes.Binary, nodes.Ternary)


def children(node: nodes.Node) -> Iterator[nodes.Node]:
    values: list[object] = [getattr(node, each.name) for each in fields(node)]
    while values:
        value = values.pop()
        if isinstance(value, nodes.Node):
            yield value
        elif isinstance(value, list | tuple | dict):
            values += value.values() if isinstance(value, dict) else value


def walk(root: nodes.Node) -> Iterator[nodes.Node]:
    """Yield the node and all its descendants.

    It does not recurse, because a long chain of operators is a deep tree.
    """
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += children(node)


def is_call_of(node: nodes.Node, owner: str, method: str) -> bool:
    """Whether the node is a call of `owner.method`. Give both names in lower case."""
    if not isinstance(node, nodes.Call) or node.name.lower() != method:
        return False
    return isinstance(node.target, nodes.Name | nodes.Dot) and node.target.name.lower() == owner


def expression_lines(source: ApexSource, expression: nodes.Node) -> set[int]:
    """The lines of an expression, without the two branches of a ternary, since only one of those runs."""
    lines: set[int] = set()
    waiting = [expression]
    while waiting:
        node = waiting.pop()
        if isinstance(node, nodes.Expr) and not isinstance(node, _NO_LINE_OF_ITS_OWN):
            lines.add(source.line(node.at))
        if isinstance(node, nodes.Ternary):
            waiting.append(node.test)
        elif not isinstance(node, nodes.Query):
            waiting += (each for each in children(node) if not isinstance(each, _PARTS))
    return lines


def statement_lines(source: ApexSource, node: nodes.Stmt) -> set[int]:
    """The lines that count as run once the statement starts.

    The conditions of an `if` are counted separately.
    """
    if isinstance(node, (*_NOT_EXECUTED, nodes.If)) or _is_debug(node):
        return set()
    if isinstance(node, nodes.Declare) and not any(each.value for each in node.declarators):
        return set()
    return {source.line(node.at), *expression_lines(source, node)}


def condition_lines(source: ApexSource, test: nodes.Expr) -> set[int]:
    return expression_lines(source, test) or {source.line(test.at)}


def _is_debug(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Evaluate) and is_call_of(node.expr, "system", "debug")


def executable_lines(source: ApexSource, tree: nodes.Class) -> set[int]:
    lines: set[int] = set()
    waiting: list[nodes.Node] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, nodes.If):
            lines.update(*(condition_lines(source, test) for test, _ in node.branches))
        elif isinstance(node, nodes.Stmt):
            lines |= statement_lines(source, node)
        elif isinstance(node, nodes.Ternary):
            lines |= expression_lines(source, node.then) | expression_lines(source, node.otherwise)
        elif isinstance(node, nodes.Variable) and node.value:
            lines |= statement_lines(source, nodes.assignment(node.at, node.name, node.value))
        elif _has_counted_heading(node):
            lines.add(source.line(node.at))
        if not (_is_debug(node) or isinstance(node, nodes.Query)):
            waiting += children(node)
    return lines


def _has_counted_heading(node: nodes.Node) -> bool:
    if isinstance(node, nodes.When):
        return bool(node.values or node.type)
    if isinstance(node, nodes.Method | nodes.Accessor):
        return node.body is not None
    return isinstance(node, nodes.Catch)
