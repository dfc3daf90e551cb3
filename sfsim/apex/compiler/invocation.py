"""Generating a method call, once `lookup` has chosen the overload."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler import emit, marks
from sfsim.apex.compiler.body import MethodBody, NotSupported, TypedCode
from sfsim.apex.compiler.lookup import Overload, stop_if_broken
from sfsim.apex.runtime import casts, operators
from sfsim.apex.runtime.data import InlineQuery
from sfsim.apex.runtime.exceptions import null_argument, null_pointer
from sfsim.apex.runtime.futures import call_future
from sfsim.apex.runtime.values import COLLECTIONS, as_declared_type
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.lines import walk
from sfsim.apex.types import LONG, UNKNOWN, JobWorkKind, Type, TypeKind

_STEPS_COUNTED_AHEAD_MAX = 20  # A call that costs more is charged only if it is reached.


def converted(
    body: MethodBody, node: nodes.Node, chosen: Overload, args: Sequence[TypedCode]
) -> list[ast.expr]:
    values = [
        body.convert(node, *pair, is_argument=True) for pair in zip(args, chosen.parameters, strict=True)
    ]
    nullable = chosen.method.nullable if chosen.method.function else ()
    return [
        body.not_null(value, null_argument) if nullable and not nullable[position] else value.code
        for position, value in enumerate(values)
    ]


def invoke(
    body: MethodBody,
    node: nodes.Node,
    chosen: Overload,
    through: Type,
    receiver: TypedCode | None,
    args: Sequence[TypedCode],
    *,
    is_super: bool = False,
) -> TypedCode:
    method, codes = chosen.method, converted(body, node, chosen, args)
    if method.takes_query and args[0].query:
        codes[0] = body.call(InlineQuery, *args[0].query[1:])
        body.work.pop()  # The query does not run here, so the call is recorded in its place.
    first: list[ast.expr] = []
    if receiver and not (receiver.never_null or method.is_static) and _arguments_may_act(node):
        # As in Java, a call on null throws only after its arguments have been evaluated.
        named = [(body.temporary(), code) for code in (receiver.code, *codes)]
        first = [emit.bind(name, code) for name, code in named]
        target, *codes = (emit.name(name) for name, _ in named)
        receiver = TypedCode(receiver.type, target)
    if not isinstance(method.owner, UserClass):
        receiver = None if method.is_static else receiver
        result = _invoke_library(body, node, chosen, through, receiver, codes, is_super)
        code = result.code
        if method.work:
            code = marks.work(body, node, method.work, code, method.name, args[0].type if args else None)
        return replace(result, code=emit.sequence(*first, code))
    if UNKNOWN in method.parameters:  # With an unknown parameter type, no override could be matched to it.
        stop_if_broken(method)
    if method.has("@future"):
        code = body.call(call_future, emit.runtime(), body.constant_for(method), *codes)
        code = marks.work(body, node, JobWorkKind.ENQUEUE, code)
    elif method.is_static or receiver is None:
        code = emit.call(emit.attribute(body.python_class(method.owner), method.slot), emit.runtime(), *codes)
    elif is_super:
        function = emit.attribute(body.python_class(method.owner), method.slot)
        code = emit.call(function, receiver.code, emit.runtime(), *codes)
    else:
        code = emit.call(emit.attribute(receiver.code, method.slot), emit.runtime(), *codes)
    return TypedCode(chosen.returns, emit.sequence(*first, marks.call(body, node, method, code)))


def _arguments_may_act(call: nodes.Node) -> bool:
    parts = (
        (node for argument in call.args for node in walk(argument)) if isinstance(call, nodes.Call) else ()
    )
    return any(isinstance(node, nodes.Assign | nodes.Step | nodes.Call | nodes.New) for node in parts)


def _invoke_library(
    body: MethodBody,
    node: nodes.Node,
    chosen: Overload,
    through: Type,
    receiver: TypedCode | None,
    codes: list[ast.expr],
    is_super: bool,
) -> TypedCode:
    method = chosen.method
    if receiver:
        codes = [
            body.not_null(receiver, null_argument if method.receiver_is_argument else null_pointer),
            *codes,
        ]
    if method.overridable and not is_super:
        code = body.call(operators.dispatch, emit.runtime(), body.constant_for(method), *codes)
    elif method.function:
        leading = [emit.runtime() if name == "rt" else body.constant_for(through) for name in method.takes]
        code = body.call(method.function, *leading, *codes)
    else:
        raise NotSupported(f"{method.owner}.{method.name}")
    if method.returns.kind is TypeKind.VARIABLE and chosen.returns in casts.WIDE_TYPES:
        code = body.element(chosen.returns, code)
    elif chosen.returns is LONG or chosen.returns.info in COLLECTIONS:
        code = body.call(as_declared_type, code, body.constant_for(chosen.returns))
    if method.cpu_us <= _STEPS_COUNTED_AHEAD_MAX:
        body.steps += method.cpu_us
    else:
        code = emit.sequence(emit.call_runtime("spend", emit.constant(method.cpu_us)), code)
    return body.query_result(chosen.returns, code) if method.gives_rows else TypedCode(chosen.returns, code)
