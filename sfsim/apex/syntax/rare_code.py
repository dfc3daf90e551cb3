"""Finding the code that a run need not reach: error handling, test-only branches and caches."""

from collections.abc import Iterator
from itertools import dropwhile

from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.lines import is_call_of, walk

ADDING = ("add", "addall", "put")
_NAMING = (nodes.Name, nodes.Dot, nodes.Declarator, nodes.Variable, nodes.Parameter, nodes.ForEach)


def outside_normal_runs(tree: nodes.Class) -> set[int]:
    """The offsets of the code that runs only after an error, or only in a test."""
    everything = list(walk(tree))
    offsets = _unusual(everything)
    adding = (each for each in everything if isinstance(each, nodes.Call) and each.name.lower() in ADDING)
    names = {_name_of(each.target) for each in adding if each.at in offsets} - {""}
    return offsets.union(*(_uses_of_error_list(everything, name) for name in names))


def _unusual(everything: list[nodes.Node], empty: str = "") -> set[int]:
    parts: list[nodes.Stmt] = [each.body for each in everything if isinstance(each, nodes.Catch)]
    for node in everything:
        if isinstance(node, nodes.If):
            parts += unusual_branches(node, empty)
            parts += (then for _, then in node.branches if isinstance(_last(then), nodes.Throw))
        elif isinstance(node, nodes.Block):
            parts += list(dropwhile(lambda each: not _always_leaves(each, empty), node.statements))[1:]
        elif empty and isinstance(node, nodes.ForEach):
            source: nodes.Expr | None = node.source
            if isinstance(source, nodes.Call) and source.name.lower() in ("keyset", "values"):
                source = source.target
            if _name_of(source) == empty:
                parts.append(node)
    return {each.at for part in parts for each in walk(part)}


def _always_leaves(node: nodes.Stmt, empty: str) -> bool:
    """Whether a normal run skips the rest of the block, as after `if (result.isSuccess()) continue;`."""
    if not (isinstance(node, nodes.If) and _value_in_normal_run(node.branches[0][0], empty)):
        return False
    return isinstance(_last(node.branches[0][1]), nodes.Jump | nodes.Return)


def _last(node: nodes.Stmt) -> nodes.Stmt:
    return node.statements[-1] if isinstance(node, nodes.Block) and node.statements else node


def _uses_of_error_list(everything: list[nodes.Node], name: str) -> set[int]:
    """The offsets of the code that saves or reports a collection, if only error handling can fill it.

    Outside error handling, such a collection may only be made empty, asked for its size, and saved.
    """
    offsets, harmless = _unusual(everything, name), set[int]()
    for node in everything:
        match node:
            case nodes.Dml(records=used) if _name_of(used) == name:
                offsets.add(node.at)
                harmless.add(id(used))
            case nodes.Call(target=used) if node.name.lower() in ("isempty", "size"):
                harmless.add(id(used))
            case nodes.Binary(left=used, right=nodes.Literal(value=None)):
                harmless.add(id(used))
            case nodes.Declarator(value=value) | nodes.Variable(value=value):
                is_empty = (isinstance(value, nodes.New) and not value.args) or (
                    isinstance(value, nodes.NewCollection) and not value.items
                )
                # Other classes can fill a static collection before the job looks at it.
                if is_empty and not (isinstance(node, nodes.Variable) and node.modifiers.has("static")):
                    harmless.add(id(node))
    named = [each for each in everything if _name_of(each) == name]
    if any(isinstance(each, nodes.Dot) and not isinstance(each.target, nodes.This) for each in named):
        return set()  # Another object has a member of this name.
    is_declared = any(isinstance(each, nodes.Declarator | nodes.Variable) for each in named)
    return (
        offsets
        if is_declared and all(each.at in offsets or id(each) in harmless for each in named)
        else set()
    )


def _name_of(node: nodes.Node | None) -> str:
    return node.name.lower() if isinstance(node, _NAMING) else ""


def unusual_branches(node: nodes.If, empty: str = "") -> list[nodes.Stmt]:
    """The branches that run only in a test, after a save has failed, or if the collection `empty` is not."""
    branches: list[nodes.Stmt] = []
    is_settled = False
    for test, then in node.branches:
        if is_settled or _value_in_normal_run(test, empty) is False:
            branches.append(then)
        is_settled = is_settled or _value_in_normal_run(test, empty) is True
    return [*branches, node.otherwise] if is_settled and node.otherwise else branches


def _value_in_normal_run(test: nodes.Expr, empty: str) -> bool | None:
    """The value of a condition outside a test, when all saves succeed. None if that does not decide it."""
    if isinstance(test, nodes.Unary) and test.operator == "!":
        value = _value_in_normal_run(test.operand, empty)
        return None if value is None else not value
    if is_call_of(test, "test", "isrunningtest"):
        return False
    if isinstance(test, nodes.Call) and test.target and test.name.lower() == "issuccess":
        return True
    match test:
        case nodes.Call(target=held) if empty and _name_of(held) == empty and test.name.lower() == "isempty":
            return True
        case nodes.Binary(operator=">" | "!=" | "==", left=count, right=nodes.Literal(value=0)):
            is_size = (
                isinstance(count, nodes.Call)
                and count.name.lower() == "size"
                and empty
                and _name_of(count.target) == empty
            )
            return test.operator == "==" if is_size or _name_of(count) == "numberoferrors" else None
        case nodes.Binary(operator="==" | "!=", right=nodes.Dot(target=enum) as result) if (
            _name_of(enum) == "parentjobresult"
        ):
            return (_name_of(result) == "success") == (test.operator == "==")
        case nodes.Binary(operator="&&", left=left, right=right):
            return False if False in (_value_in_normal_run(each, empty) for each in (left, right)) else None
        case nodes.Binary(operator="||", left=left, right=right):
            return (
                False if all(_value_in_normal_run(each, empty) is False for each in (left, right)) else None
            )
    return None


def filling_caches(tree: nodes.Class) -> set[int]:
    """The offsets of code like `if (cache == null) { cache = ...; }`, and of queries of custom metadata."""
    everything, offsets = list(walk(tree)), set[int]()
    statics = {
        _name_of(each)
        for each in everything
        if isinstance(each, nodes.Variable) and each.modifiers.has("static")
    }
    for node in everything:
        if isinstance(node, nodes.Loop | nodes.ForEach):
            offsets.update(*(inside for _, inside in _run_once(node.body)))
        elif isinstance(node, nodes.Method | nodes.Accessor) and node.body:
            # There may be an instance for each record, so an instance's cache can be filled many times.
            offsets.update(*(inside for name, inside in _run_once(node.body) if name in statics))
        elif isinstance(node, nodes.Query) and "__mdt" in node.text.lower():
            offsets.add(node.at)
    return offsets


def _run_once(body: nodes.Stmt) -> Iterator[tuple[str, set[int]]]:
    """Each variable that is set only in a branch which tests it for null, with that branch's offsets."""
    everything = list(walk(body))
    for node in everything:
        for test, then in node.branches if isinstance(node, nodes.If) else ():
            match test:
                case nodes.Binary(operator="==", left=cache, right=nodes.Literal(value=None)):
                    name, inside = _name_of(cache), {each.at for each in walk(then)}
                    setting = {each.at for each in everything if name and _name_set_by(each) == name}
                    if setting and setting <= inside:
                        yield name, inside


def _name_set_by(node: nodes.Node) -> str:
    match node:
        case nodes.Assign(target=nodes.Name() | nodes.Dot(target=nodes.This()) as target):
            return _name_of(target)
    return _name_of(node) if isinstance(node, nodes.Declarator) else ""
