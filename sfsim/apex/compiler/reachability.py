"""Whether the code after a statement can be reached."""

from sfsim.apex.syntax import nodes


def always_exits(node: nodes.Stmt | None) -> bool:
    match node:
        case nodes.Block(statements=[*_, last]):
            return always_exits(last)
        case nodes.If():
            return always_exits(node.otherwise) and all(always_exits(then) for _, then in node.branches)
    return isinstance(node, nodes.Return | nodes.Throw)


def may_fall_through(node: nodes.Stmt | None) -> bool:
    """Whether the code after this statement may run.

    If in doubt it says no, so that valid code is never refused for a missing return.
    """
    match node:
        case nodes.Return() | nodes.Throw() | nodes.Unreadable():
            return False
        case nodes.Block():
            return all(map(may_fall_through, node.statements))
        case nodes.If():
            return may_fall_through(node.otherwise) or any(
                may_fall_through(then) for _, then in node.branches
            )
        case nodes.Switch():
            last = node.whens[-1]
            return bool(last.values or last.type) or any(may_fall_through(when.body) for when in node.whens)
        case nodes.Try():
            return may_fall_through(node.final) and any(
                may_fall_through(part) for part in (node.body, *(c.body for c in node.catches))
            )
        case nodes.RunAs():
            return may_fall_through(node.body)
        case nodes.Loop():
            return not (node.test is None or isinstance(node.test, nodes.Literal) or node.tests_last)
    return True
