"""Making a Python class for each Apex class.

Each method starts as a stub that compiles it on its first call.
"""

import ast
import warnings
from collections.abc import Callable
from typing import Any

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.body import ClassReference
from sfsim.apex.compiler.checking import check_outline
from sfsim.apex.compiler.inheritance import inherited_methods
from sfsim.apex.compiler.routines import (
    FIELD_INITIALIZER,
    FUNCTION_NAME,
    Translation,
    field_initializers,
    routines,
)
from sfsim.apex.program import Program
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.casts import cast
from sfsim.apex.runtime.exceptions import ExceptionValue
from sfsim.apex.runtime.values import Instance
from sfsim.apex.types import EXCEPTION, Method, TypeKind
from sfsim.errors import Unsupported

Function = Callable[..., Any]


def python_class(owner: UserClass) -> type[Instance]:
    if owner.linked is None:
        check_outline(owner)
        root = ExceptionValue if owner.type.is_a(EXCEPTION) else Instance
        members: dict[str, object] = {v.attribute: None for v in owner.variables.values() if not v.is_static}
        members |= {
            slot: _compiled_on_first_call(owner, slot, translate) for slot, translate in routines(owner)
        }
        members[FIELD_INITIALIZER] = _calling_each(field_initializers(owner)[0])
        for method, _, implementation in inherited_methods(owner):
            if implementation and implementation.slot != method.slot:
                members[method.slot] = _forwarding(implementation)
        base = python_class(owner.superclass) if owner.superclass else root
        owner.linked = owner.linked or type(owner.name, (base,), members | {"info": owner})
        if owner.outer:  # Dynamic SOQL may bind the outer class's statics.
            python_class(owner.outer)
    linked: type[Instance] = owner.linked
    return linked


def add_marks(program: Program) -> None:
    """Have all methods compiled again, with coverage marks.

    The Python classes stay, so existing instances still work.
    """
    if not program.has_marks:
        program.has_marks = True
        for owner in program.loaded_classes():
            for slot, translate in routines(owner) if owner.linked else ():
                setattr(owner.linked, slot, _compiled_on_first_call(owner, slot, translate))


def _calling_each(slots: list[str]) -> Function:
    def call(this: Instance, rt: object) -> None:
        for slot in slots:
            getattr(this, slot)(rt)

    return call


def _forwarding(implementation: Method) -> Function:
    """A method that passes an interface's call on to its implementation.

    A batch's `execute` may declare a List<Account>. It then fails if it is given other records, so such lists
    are cast.
    """
    slot, is_static = implementation.slot, implementation.is_static
    lists = [
        (n, of)
        for n, of in enumerate(implementation.parameters)
        if of.args and of.args[0].kind is TypeKind.SOBJECT
    ]

    def forward(this: Instance, rt: object, *args: object) -> object:
        for position, of in lists:
            cast(args[position], of)
        return getattr(type(this) if is_static else this, slot)(rt, *args)

    return forward


def _compiled_on_first_call(owner: UserClass, slot: str, translate: Callable[[], Translation]) -> Function:
    def first_call(*args: object) -> object:
        function = _load(owner, translate())
        setattr(python_class(owner), slot, function)
        return function(*args)

    return first_call


def _load(owner: UserClass, translation: Translation) -> Function:
    names: dict[str, Any] = {"__builtins__": {}, frames.ROUTINE: translation.routine}
    for name, value in translation.constants.items():
        names[name] = python_class(value.info) if isinstance(value, ClassReference) else value
    file = owner.file.source.file
    try:
        module = ast.fix_missing_locations(ast.Module([translation.function], []))
        # Python would warn about code like `'a' is None`.
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            exec(compile(module, f"<apex {owner.name}>", "exec"), names)
    except (SyntaxError, RecursionError, MemoryError) as error:
        cause = f"{translation.routine.name} is nested more deeply than sfsim can compile"
        raise Unsupported(cause, file=file, line=translation.function.lineno) from error
    function: Function = names[FUNCTION_NAME]
    return function
