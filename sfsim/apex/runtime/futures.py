"""Calls of @future methods."""

from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.types import Method
from sfsim.scheduler.futures import FutureMethod


def parameter_text(method: Method) -> str:
    return ", ".join(map(str, method.parameters))


def call_future(rt: Runtime, method: Method, *args: object) -> None:
    assert method.declaration
    callout = method.declaration.modifiers.is_on("future", "callout")
    future = FutureMethod(method.owner.name, method.name, parameter_text(method), callout)
    rt.scheduler.futures.call(rt.txn, future, args)
