"""Rebuilding the exception that ended one transaction, so that a finalizer or a test can hold it."""

import re

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.link import python_class
from sfsim.apex.runtime.exceptions import ExceptionValue
from sfsim.apex.runtime.runtime import Runtime, new_exception
from sfsim.apex.types import EXCEPTION
from sfsim.trace import Failure


def exception_of(rt: Runtime, failure: Failure) -> ExceptionValue:
    of = rt.program.find(failure.apex_type) or EXCEPTION
    exception = python_class(of.info)(rt) if isinstance(of.info, UserClass) else new_exception(rt, of)
    assert isinstance(exception, ExceptionValue)
    exception.message, exception.stack = failure.message, failure.stack
    if line := re.search(r"line (\d+)", failure.stack):
        exception.line = int(line[1])
    return exception
