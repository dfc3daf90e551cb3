"""JSON as the API reads and writes it."""

import json
import re
from base64 import b64encode
from datetime import date, datetime, time
from decimal import Decimal
from itertools import accumulate
from typing import Any, NoReturn

from sfsim.api.errors import bad_json

DEPTH_MAX = 64  # of JSON and of XML
MARKS_MAX = 3_000_000  # commas and brackets of JSON, each of which can cost a hundred bytes to read
_NOT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++', re.DOTALL)
_EXACT = "\ud800"  # Marks a number that `json` would round. No stored text contains this character.
_EXACT_NUMBER = re.compile(r'"\\ud800(-?\d+(?:\.\d+)?)"')


def read_json(body: bytes) -> Any:
    """Numbers with a fraction come as Decimal."""
    if not body.strip():
        raise bad_json("The HTTP entity body is required, but this request has no entity body.")
    if sum(map(body.count, b",[]{}")) > MARKS_MAX:
        raise bad_json(f"The JSON has more than {MARKS_MAX} commas and brackets")
    if body.count(b"{") + body.count(b"[") > DEPTH_MAX and _depth(body) > DEPTH_MAX:
        raise bad_json(f"The JSON is nested more than {DEPTH_MAX} levels deep")
    try:
        return json.loads(body.decode("utf-8-sig"), parse_float=Decimal, parse_constant=_no_constant)
    except (ValueError, ArithmeticError) as error:
        raise bad_json(f"The body is not valid JSON: {error}") from None


def _depth(body: bytes) -> int:
    steps = (1 if bracket in b"[{" else -1 for bracket in _NOT_BRACKETS.sub(b"", body))
    return max(accumulate(steps), default=0)


def _no_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")


def write_json(data: object) -> bytes:
    """Takes fields' values as records hold them."""
    return _EXACT_NUMBER.sub(r"\1", json.dumps(data, default=_plain, separators=(",", ":"))).encode()


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        number = float(value)
        return number if Decimal(repr(number)) == value else f"{_EXACT}{value:f}"
    return as_text(value)


def as_text(value: object) -> str:
    """A date, datetime, time or blob, as the API spells it."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(timespec="milliseconds") + "+0000"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, time):
        return value.isoformat("milliseconds") + "Z"
    if isinstance(value, bytes):
        return b64encode(value).decode()
    raise TypeError(f"the API has no spelling for a {type(value).__name__}")
