"""JSONParser. It reads one token at a time, so a syntax error is thrown only when it is reached."""

from decimal import Decimal
from functools import partial
from typing import Any

from sfsim.apex.registry import apex, declare, declare_enum, parse_type
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.json import syntax
from sfsim.apex.stdlib.json.members import VALUE_US, json_error
from sfsim.apex.stdlib.json.reading import Reader
from sfsim.apex.stdlib.json.scalars import as_text, scalar
from sfsim.apex.types import BOOLEAN, NUMBERS, EnumValue, Type

_TOKEN = declare_enum(
    "System.JSONToken",
    """NOT_AVAILABLE START_OBJECT END_OBJECT START_ARRAY END_ARRAY FIELD_NAME VALUE_EMBEDDED_OBJECT
    VALUE_STRING VALUE_NUMBER_INT VALUE_NUMBER_FLOAT VALUE_TRUE VALUE_FALSE VALUE_NULL""",
)
_STARTS = {"{": ("START_OBJECT", "}"), "[": ("START_ARRAY", "]")}
_ENDS = {"}": "END_OBJECT", "]": "END_ARRAY"}
_VALUES = {str: "VALUE_STRING", int: "VALUE_NUMBER_INT", Decimal: "VALUE_NUMBER_FLOAT"}


class Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.token: str | None = None
        self.cleared: str | None = None
        self.value: Any = None
        self.start = self.end = 0  # the current token's offsets
        # The closing bracket of each open array or object. The first entry is the top level.
        self.ends = [""]
        self.names: list[str | None] = [None]  # the latest field name at each level
        self._last = ""

    def advance(self, rt: Runtime) -> str | None:
        rt.spend(VALUE_US)
        self.start = syntax.skip_space(self.text, self.end)
        if self.start == len(self.text) and not self.ends[-1]:
            self.token = None
        else:
            self.token = self._last = self._read(rt)
        return self.token

    def _read(self, rt: Runtime) -> str:
        closer, is_named = self.ends[-1], self._last == "FIELD_NAME"
        if closer and not is_named and self._next_character() == closer:
            self.names.pop()
            self.value, self.end = self.ends.pop(), self.start + 1
            return _ENDS[closer]
        if is_named:
            self._pass(":", syntax.A_COLON)
        elif closer and not self._last.startswith("START"):
            self._pass(",", syntax.A_COMMA)
        if closer == "}" and not is_named:
            if self._next_character() != '"':
                raise syntax.unexpected(self.text, self.start, syntax.A_NAME)
            self.value, self.end = syntax.value_at(rt, self.text, self.start)
            self.names[-1] = self.value
            return "FIELD_NAME"
        return self._read_value(rt)

    def _read_value(self, rt: Runtime) -> str:
        if opened := _STARTS.get(self._next_character()):
            self.value, self.end = self._next_character(), self.start + 1
            self.ends.append(opened[1])
            self.names.append(None)
            return opened[0]
        self.value, self.end = syntax.value_at(rt, self.text, self.start)
        return _VALUES.get(type(self.value)) or f"VALUE_{_text(self.value).upper()}"

    def _next_character(self) -> str:
        return self.text[self.start : self.start + 1]

    def _pass(self, separator: str, expected: str) -> None:
        if self._next_character() != separator:
            raise syntax.unexpected(self.text, self.start, expected)
        self.start = syntax.skip_space(self.text, self.start + 1)

    @property
    def is_at_start(self) -> bool:
        return self.token in ("START_OBJECT", "START_ARRAY")


def _text(value: Any) -> str:
    return "null" if value is None else as_text(value)


def _constant(token: str | None) -> EnumValue | None:
    return _TOKEN.info.constants[token.lower()] if token else None


declare("System.JSONParser", python=Parser)
apex("static JSONParser JSON.createParser(String)")(Parser)
apex("JSONToken JSONParser.nextToken()")(lambda rt, parser: _constant(parser.advance(rt)))
apex("JSONToken JSONParser.getCurrentToken()")(lambda parser: _constant(parser.token))
apex("JSONToken JSONParser.getLastClearedToken()")(lambda parser: _constant(parser.cleared))
apex("Boolean JSONParser.hasCurrentToken()")(lambda parser: parser.token is not None)


@apex("JSONToken JSONParser.nextValue()")
def next_value(rt: Runtime, parser: Parser) -> EnumValue | None:
    return _constant(parser.advance(rt) if parser.advance(rt) == "FIELD_NAME" else parser.token)


@apex("void JSONParser.clearCurrentToken()")
def clear_current_token(parser: Parser) -> None:
    parser.cleared, parser.token = parser.token or parser.cleared, None


@apex("String JSONParser.getCurrentName()")
def get_current_name(parser: Parser) -> str | None:
    return parser.names[-2 if parser.is_at_start else -1]


@apex("String JSONParser.getText()")
def get_text(parser: Parser) -> str | None:
    if parser.token is None:
        return None
    return parser.value if isinstance(parser.value, str) else parser.text[parser.start : parser.end]


@apex("void JSONParser.skipChildren()")
def skip_children(rt: Runtime, parser: Parser) -> None:
    depth = len(parser.ends)
    if parser.is_at_start:
        while len(parser.ends) >= depth:
            parser.advance(rt)


def _get_value(of: Type, parser: Parser) -> Any:
    token = parser.token or "null"
    if of in NUMBERS and not token.startswith("VALUE_NUMBER"):
        raise json_error(f"Current token ({token}) not numeric, can not use numeric value accessors")
    if of is BOOLEAN and not isinstance(parser.value, bool):
        raise json_error(f"Current token ({token}) not of boolean type")
    return None if parser.token in (None, "VALUE_NULL") else scalar(parser.value, of)


for _name in ("Blob", "Boolean", "Date", "Datetime", "Decimal", "Double", "Id", "Integer", "Long", "Time"):
    apex(f"{_name} JSONParser.get{_name}Value()")(partial(_get_value, parse_type(_name)))


@apex("Object JSONParser.readValueAs(Type)", cpu_us=10)
def read_value_as(rt: Runtime, parser: Parser, of: Type, strict: bool = False) -> Any:
    if parser.token in (None, "FIELD_NAME") and parser.advance(rt) is None:
        raise json_error("No content to map to Object due to end of input")
    value, _ = syntax.value_at(rt, parser.text, parser.start)
    skip_children(rt, parser)
    return Reader(rt, strict=strict).value(value, of)


@apex("Object JSONParser.readValueAsStrict(Type)", cpu_us=10)
def read_value_as_strict(rt: Runtime, parser: Parser, of: Type) -> Any:
    return read_value_as(rt, parser, of, strict=True)
