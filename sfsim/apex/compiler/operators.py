"""Operators, casts and conditional expressions."""

import ast
from dataclasses import replace

from sfsim.apex import conversions
from sfsim.apex.compiler import emit, marks, missing_members
from sfsim.apex.compiler.body import MethodBody, NotSupported, TypedCode, translate
from sfsim.apex.inference.members import MissingMember
from sfsim.apex.runtime import casts, data
from sfsim.apex.runtime import operators as runtime
from sfsim.apex.runtime.text import concatenate
from sfsim.apex.syntax import nodes
from sfsim.apex.types import (
    BOOLEAN,
    DATE,
    DATETIME,
    DECIMAL,
    DOUBLE,
    ID,
    INTEGER,
    LIST,
    LONG,
    NULL,
    NUMBERS,
    SOBJECT,
    STRING,
    TIME,
    UNKNOWN,
    VOID,
    Type,
    TypeKind,
    library_type,
)

_ARITHMETIC = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult}
_BITWISE = {"&": ast.BitAnd, "|": ast.BitOr, "^": ast.BitXor}
_LOGICAL = {"&&": ast.And, "||": ast.Or}
_ORDER = {"<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE}
_TOKEN = library_type("Schema.SObjectType")  # Each object's token has a subtype of this.
_TEXT, _DAYS, _WHOLE = (STRING, ID), (DATE, DATETIME), (INTEGER, LONG)


@translate.register
def _binary(node: nodes.Binary, body: MethodBody) -> TypedCode:
    """A long chain of operators is a deep tree, so it is compiled in a loop and not by recursion."""
    is_logical = node.operator in _LOGICAL
    chain = [node]
    while isinstance(inner := chain[-1].left, nodes.Binary) and (
        inner.operator == node.operator if is_logical else inner.operator not in _LOGICAL
    ):
        chain.append(inner)
    chain.reverse()
    if is_logical:
        tests = [body.condition(each) for each in (chain[0].left, *(link.right for link in chain))]
        return TypedCode(BOOLEAN, ast.BoolOp(_LOGICAL[node.operator](), tests), never_null=True)
    left = body.value(chain[0].left)
    if node.operator == "+":
        missing_members.joined(body, [chain[0].left, *(link.right for link in chain)])
    earlier: list[ast.expr] = []
    for position, link in enumerate(chain, 1):
        if position % emit.NESTED_MAX == 0:
            first, again = body.evaluate_once(left.code)
            earlier.append(first)
            left = TypedCode(left.type, again, left.never_null)
        right = body.value(link.right)
        if link.operator == "??":
            left = _first_not_null(body, link, left, right)
        else:
            left = operate(body, link, link.operator, left, right)
    return replace(left, code=emit.sequence(*earlier, left.code))


def operate(body: MethodBody, node: nodes.Node, symbol: str, left: TypedCode, right: TypedCode) -> TypedCode:
    result: TypedCode | None
    is_null_test = symbol in ("==", "!=") and NULL in (left.type, right.type)
    if VOID in (left.type, right.type) and not is_null_test:  # Released code compares a void call with null.
        result = None
    elif isinstance(left.type.info, MissingMember) or isinstance(right.type.info, MissingMember):
        result = TypedCode(missing_members.operated(symbol, left, right), emit.constant(None))
    elif symbol in ("==", "!=", "===", "!=="):
        same = (_equality if len(symbol) == 2 else _identity)(body, node, left, right)
        result = TypedCode(BOOLEAN, same if symbol[0] == "=" else emit.negate(same), never_null=True)
    elif symbol == "+" and (left.type in _TEXT or right.type in _TEXT):
        result = _concatenation(body, left, right)
    elif TypeKind.UNKNOWN in (left.type.kind, right.type.kind):
        gap = NotSupported(f"{left.type} {symbol} {right.type}", left.code, right.code)
        result = TypedCode(UNKNOWN, body.gap(node, gap))
    elif symbol in _ORDER:
        result = _ordering(body, node, symbol, left, right)
    else:
        result = _calculation(body, node, symbol, left, right)
    if result is None:
        raise body.problem(node, f"The operator {symbol} does not take {left.type} and {right.type}")
    return result


def _concatenation(body: MethodBody, left: TypedCode, right: TypedCode) -> TypedCode:
    """`a + b + c` becomes one call with three arguments."""
    match left.code:
        case ast.Call(ast.Name(name), leading) if body.constants.get(name) is concatenate:
            pass
        case _:
            leading = [emit.runtime(), left.code]
    body.steps += 1
    return TypedCode(STRING, body.call(concatenate, *leading, right.code), never_null=True)


def _widest(left: Type, right: Type) -> Type | None:
    """The type in which two numbers, two dates or two times are compared or combined."""
    kinds = [each for each in (left, right) if each is not NULL]
    for family in (NUMBERS, _DAYS, (TIME,)):
        if kinds and all(each in family for each in kinds):
            return max(kinds, key=family.index)
    return None


def _equality(body: MethodBody, node: nodes.Node, left: TypedCode, right: TypedCode) -> ast.expr:
    if NULL in (left.type, right.type):
        return emit.is_null(right.code if left.type is NULL else left.code)
    if shared := _widest(left.type, right.type):
        return emit.compare(
            body.convert(node, left, shared).code, ast.Eq(), body.convert(node, right, shared).code
        )
    if left.type is right.type and (left.type in (BOOLEAN, ID) or left.type.kind is TypeKind.ENUM):
        return emit.compare(left.code, ast.Eq(), right.code)
    if left.type in _TEXT and right.type in _TEXT:
        return body.call(
            runtime.same_text if left.type is right.type else runtime.same_id, left.code, right.code
        )
    are_tokens = left.type.is_a(_TOKEN) and right.type.is_a(_TOKEN)
    if not (are_tokens or conversions.castable(left.type, right.type)):
        cause = f"Comparison arguments must be compatible types: {left.type}, {right.type}"
        body.refuse(node, cause)
    return body.call(runtime.equal, left.code, right.code)


def _identity(body: MethodBody, node: nodes.Node, left: TypedCode, right: TypedCode) -> ast.expr:
    if all(of.kind is TypeKind.PRIMITIVE and of is not NULL for of in (left.type, right.type)):
        body.refuse(node, f"Exact equality operator only allowed for reference types: {left.type}")
    return body.call(runtime.identical, left.code, right.code)


def _ordering(
    body: MethodBody, node: nodes.Node, symbol: str, left: TypedCode, right: TypedCode
) -> TypedCode | None:
    if ID in (left.type, right.type) and left.type in _TEXT and right.type in _TEXT:
        ids = [body.convert(node, side, ID).code for side in (left, right)]
        return TypedCode(BOOLEAN, body.call(runtime.ID_COMPARISONS[symbol], *ids), True)
    if {left.type, right.type} <= {*_TEXT, NULL}:
        return TypedCode(BOOLEAN, body.call(runtime.TEXT_COMPARISONS[symbol], left.code, right.code), True)
    shared = _widest(left.type, right.type)
    if shared is None:
        return None
    left, right = body.convert(node, left, shared), body.convert(node, right, shared)
    if not all(isinstance(side.code, ast.Name | ast.Constant) for side in (left, right)):
        return TypedCode(BOOLEAN, body.call(runtime.COMPARISONS[symbol], left.code, right.code), True)
    tests = [emit.negate(emit.is_null(side.code)) for side in (left, right) if not side.never_null]
    compared = emit.compare(left.code, _ORDER[symbol](), right.code)
    return TypedCode(BOOLEAN, ast.BoolOp(ast.And(), [*tests, compared]) if tests else compared, True)


def _calculation(
    body: MethodBody, node: nodes.Node, symbol: str, left: TypedCode, right: TypedCode
) -> TypedCode | None:
    if left.type is BOOLEAN and right.type is BOOLEAN and symbol in _BITWISE:
        return TypedCode(BOOLEAN, ast.BinOp(left.code, _BITWISE[symbol](), right.code), True)
    if (
        symbol in ("+", "-")
        and left.type in _DAYS
        and right.type in (_WHOLE if left.type is DATE else NUMBERS)
    ):
        days = body.not_null(right) if symbol == "+" else ast.UnaryOp(ast.USub(), right.code)
        return TypedCode(left.type, body.call(runtime.add_days, body.not_null(left), days), True)
    if symbol in ("+", "-") and left.type is TIME and right.type in _WHOLE:
        raise NotSupported(f"Time {symbol} {right.type}", left.code, right.code)
    shared = _widest(left.type, right.type)
    if shared is None or shared not in NUMBERS:
        return None
    if symbol not in (*_ARITHMETIC, "/"):
        return _bitwise(body, symbol, left, right, shared) if shared in _WHOLE else None
    if shared is not LONG:
        left, right = body.convert(node, left, shared), body.convert(node, right, shared)
    if shared is DECIMAL:
        body.steps += body.program.costs.decimal_steps
        code = body.call(runtime.DECIMAL_OPERATIONS[symbol], body.not_null(left), body.not_null(right))
    elif symbol == "/":
        divide = runtime.double_quotient if shared is DOUBLE else runtime.whole_quotient
        code = body.call(divide, body.not_null(left), body.not_null(right))
    else:
        code = ast.BinOp(left.code, _ARITHMETIC[symbol](), right.code)
    return _wrapped(body, shared, code)


def _bitwise(body: MethodBody, symbol: str, left: TypedCode, right: TypedCode, shared: Type) -> TypedCode:
    if symbol in _BITWISE:
        return _wrapped(body, shared, ast.BinOp(left.code, _BITWISE[symbol](), right.code))
    bits = emit.constant(64 if left.type is LONG else 32)
    code = body.call(runtime.shift, emit.constant(symbol), body.not_null(left), body.not_null(right), bits)
    return _wrapped(body, left.type, code)


def _wrapped(body: MethodBody, of: Type, code: ast.expr) -> TypedCode:
    """Make an Integer or Long overflow as it does in Java."""
    if of is LONG:
        code = body.call(runtime.wrap_long, code)
    elif of is INTEGER:
        first, again = body.evaluate_once(code)
        bounds = [first, emit.constant(runtime.INTEGER_MAX)]
        fits = ast.Compare(emit.constant(runtime.INTEGER_MIN), [ast.LtE(), ast.LtE()], bounds)
        code = ast.IfExp(fits, again, body.call(runtime.wrap_integer, again))
    return TypedCode(of, code, never_null=True)


@translate.register
def _unary(node: nodes.Unary, body: MethodBody) -> TypedCode:
    if node.operator == "!":
        return TypedCode(BOOLEAN, emit.negate(body.condition(node.operand)), never_null=True)
    operand = body.value(node.operand)
    if isinstance(operand.type.info, MissingMember) and node.operator == "-":
        operand.type.info.compared_with(DECIMAL)
    if operand.type.kind is TypeKind.UNKNOWN or (node.operator == "+" and operand.type not in NUMBERS):
        return operand
    if operand.type not in (_WHOLE if node.operator == "~" else NUMBERS):
        raise body.problem(node, f"The operator {node.operator} does not take {operand.type}")
    if node.operator == "-" and operand.type is DECIMAL:
        return TypedCode(DECIMAL, body.call(runtime.EXACT.minus, body.not_null(operand)), never_null=True)
    if node.operator == "+":
        return TypedCode(operand.type, operand.code)
    return _wrapped(
        body, operand.type, ast.UnaryOp(ast.USub() if node.operator == "-" else ast.Invert(), operand.code)
    )


def _either(
    body: MethodBody, node: nodes.Node, left: TypedCode, right: TypedCode
) -> tuple[TypedCode, TypedCode]:
    if member := next((side for side in (left, right) if isinstance(side.type.info, MissingMember)), None):
        missing_members.compared(left, right)
        return member, member
    if left.is_rows != right.is_rows and (left.type.is_a(SOBJECT) or right.type.is_a(SOBJECT)):
        left, right = (body.one_row(side) if side.is_rows else side for side in (left, right))
    shared = conversions.common_type(left.type, right.type)
    if shared is None:
        raise body.problem(node, f"Incompatible types in a conditional expression: {left.type}, {right.type}")
    return body.convert(node, left, shared), body.convert(node, right, shared)


@translate.register
def _ternary(node: nodes.Ternary, body: MethodBody) -> TypedCode:
    test = body.condition(node.test)
    arms = body.value(node.then), body.value(node.otherwise)
    then, otherwise = _either(body, node, *arms)
    # Reported: a query may stand for its one record here too, if the other arm is a query or null.
    is_rows = then.type.info is LIST.info and all(arm.is_rows or arm.type is NULL for arm in arms)
    code = ast.IfExp(
        test, marks.arm(body, node.then, then.code), marks.arm(body, node.otherwise, otherwise.code)
    )
    return TypedCode(then.type, code, then.never_null and otherwise.never_null, is_rows)


def _first_not_null(body: MethodBody, node: nodes.Node, left: TypedCode, right: TypedCode) -> TypedCode:
    if left.is_rows and (right.type.is_a(SOBJECT) or right.type is NULL):  # a query without rows is null here
        first, again = body.evaluate_once(left.code)
        left = TypedCode(
            left.type.args[0], ast.IfExp(first, body.call(data.single, again), emit.constant(None))
        )
    left, right = _either(body, node, left, right)
    first, again = body.evaluate_once(left.code)
    return TypedCode(left.type, ast.IfExp(emit.is_null(first), right.code, again), right.never_null)


@translate.register
def _cast(node: nodes.Cast, body: MethodBody) -> TypedCode:
    wanted, value = body.resolve(node.type), body.value(node.operand)
    if isinstance(value.type.info, MissingMember):
        value.type.info.compared_with(wanted)
        return TypedCode(wanted, value.code)
    if value.is_rows and wanted.is_a(SOBJECT):
        value = body.one_row(value)
    if value.type in NUMBERS and wanted in NUMBERS:
        return TypedCode(wanted, body.call(casts.CONVERTERS[wanted], value.code), value.never_null)
    if conversions.assignable(value.type, wanted) and wanted.kind is not TypeKind.UNKNOWN:
        return replace(body.convert(node, value, wanted), store=None)
    if not conversions.castable(value.type, wanted):
        raise body.problem(
            node, f"Incompatible types since an instance of {value.type} is never an instance of {wanted}"
        )
    return TypedCode(
        wanted, body.call(casts.cast, value.code, body.constant_for(wanted)), is_parent=value.is_parent
    )


def _static_answer(given: Type, wanted: Type) -> bool | None:
    """The result of `instanceof`, if the declared type already decides it. Salesforce refuses such a test."""
    if given is NULL or not (conversions.is_known(given) and conversions.is_known(wanted)):
        return None
    if given.is_a(wanted) and not wanted.args:  # reported: a list may be tested for its own type
        return True
    return None if conversions.castable(given, wanted) else False


@translate.register
def _instance_of(node: nodes.InstanceOf, body: MethodBody) -> TypedCode:
    value, wanted = body.value(node.operand), body.resolve(node.type)
    if (answer := _static_answer(value.type, wanted)) is not None:
        verdict, how = ("true", "always") if answer else ("false", "never")
        cause = f"an instance of {value.type} is {how} an instance of {wanted}"
        body.refuse(node, f"Operation instanceof is always {verdict} since {cause}")
    return TypedCode(
        BOOLEAN, body.call(casts.is_instance, value.code, body.constant_for(wanted)), never_null=True
    )
