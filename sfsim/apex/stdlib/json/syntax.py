"""Parsing JSON into plain values, with Salesforce's error messages."""

import json
import re
from decimal import Decimal
from typing import Any, NoReturn

from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.json.members import CHARACTER_US, json_error

SPACE = re.compile(r"[ \t\r\n]*")
A_VALUE = "expected a valid value (number, String, array, object, 'true', 'false' or 'null')"
A_NAME = "was expecting double-quote to start field name"
A_COLON = "was expecting a colon to separate field name and value"
A_COMMA = "was expecting comma to separate entries"
_EXPECTED = {
    "Expecting value": A_VALUE,
    "Expecting property name enclosed in double quotes": A_NAME,
    "Expecting ':' delimiter": A_COLON,
    "Expecting ',' delimiter": A_COMMA,
}


def _no_constant(word: str) -> NoReturn:
    raise json_error(f"Non-standard token '{word}'")


_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=_no_constant)


def unexpected(text: str, at: int, expected: str) -> ApexError:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at) + 1
    if at >= len(text):
        return json_error(f"Unexpected end-of-input: {expected} at input location [{line},{column}]")
    character = f"'{text[at]}' (code {ord(text[at])})"
    return json_error(f"Unexpected character ({character}): {expected} at input location [{line},{column}]")


def value_at(rt: Runtime, text: str, start: int) -> tuple[Any, int]:
    """The value that starts at `start`, and where it ends. Like Salesforce, it ignores whatever follows."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated"):
            raise unexpected(text, len(text), "was expecting closing quote for a string value") from None
        raise unexpected(text, error.pos, _EXPECTED.get(error.msg, error.msg.removesuffix(" at"))) from None
    except (ValueError, ArithmeticError):
        raise json_error("Malformed numeric value") from None
    rt.spend((end - start) * CHARACTER_US)
    rt.allocate(end - start)
    return value, end


def skip_space(text: str, at: int) -> int:
    space = SPACE.match(text, at)
    return space.end() if space else at


def parse(rt: Runtime, text: str) -> Any:
    start = skip_space(text, 0)
    if start == len(text):
        raise json_error("No content to map to Object due to end of input")
    return value_at(rt, text, start)[0]
