"""Assignment, compound assignment, and `++` and `--`."""

import ast
from collections.abc import Callable
from dataclasses import replace

from sfsim.apex.compiler import emit, records
from sfsim.apex.compiler.body import AlreadyCompiled, MethodBody, TypedCode, translate
from sfsim.apex.compiler.operators import operate
from sfsim.apex.syntax import nodes
from sfsim.apex.types import ID, INTEGER, STRING, UNKNOWN


def _store_of(body: MethodBody, node: nodes.Expr, place: TypedCode) -> Callable[[ast.expr], ast.expr]:
    if place.store:
        return place.store
    if place.type is UNKNOWN:
        return lambda _: place.code
    raise body.problem(node, "Expression cannot be assigned")


def _evaluated_once(body: MethodBody, node: nodes.Expr) -> tuple[list[ast.expr], TypedCode]:
    """For a target that is read and then written, as in `a[i()] += 1`.

    Returns code that evaluates the target's parts once, and the target that reuses them.
    """
    setup: list[ast.expr] = []

    def held(part: nodes.Expr) -> nodes.Expr:
        result = body.chain_link(part)
        if isinstance(result, TypedCode) and not result.guards:
            first, again = body.evaluate_once(result.code)
            setup.extend([first] if first is not again else [])
            result = replace(result, code=again)
        return AlreadyCompiled(part.at, result)

    if isinstance(node, nodes.Dot):
        node = replace(node, target=held(node.target))
    elif isinstance(node, nodes.Index):
        node = replace(node, target=held(node.target), index=held(node.index))
    return setup, body.typed(node)


@translate.register
def _assign(node: nodes.Assign, body: MethodBody) -> TypedCode:
    setup, place = _evaluated_once(body, node.target) if node.operator else ([], body.typed(node.target))
    store, value = _store_of(body, node.target, place), body.value(node.value)
    if node.operator:
        value = operate(body, node, node.operator, place, value)
    else:
        records.note_only_set(body, place.assumption)
    value = body.convert(node.value, value, place.type)
    return TypedCode(place.type, emit.sequence(*setup, store(value.code)), value.never_null)


@translate.register
def _step(node: nodes.Step, body: MethodBody) -> TypedCode:
    setup, place = _evaluated_once(body, node.operand)
    store, one = _store_of(body, node.operand, place), TypedCode(INTEGER, emit.constant(1), never_null=True)
    if place.type in (STRING, ID):
        body.refuse(node, f"The operator {node.operator * 2} does not take {place.type}")
    if node.is_prefix:
        return TypedCode(
            place.type,
            emit.sequence(*setup, store(operate(body, node, node.operator, place, one).code)),
            True,
        )
    before = body.temporary()
    after = operate(body, node, node.operator, replace(place, code=emit.bind(before, place.code)), one)
    return TypedCode(place.type, emit.sequence(*setup, store(after.code), emit.name(before)), never_null=True)
