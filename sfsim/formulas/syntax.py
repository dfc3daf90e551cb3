"""A formula's text as a tree."""

import re
from dataclasses import dataclass
from decimal import Decimal

from sfsim.errors import InputError

LENGTH_MAX = 20_000  # the platform takes 3,900 characters
NESTING_MAX = 100
_TOKEN = re.compile(
    r"""(?P<skip>\s+|/\*.*?\*/)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?)
    |(?P<text>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
    |(?P<name>\$?[A-Za-z_][A-Za-z0-9_]*(?:[.:][A-Za-z_][A-Za-z0-9_]*)*)
    |(?P<symbol>&&|\|\||==|!=|<>|<=|>=|/(?!\*)|[-+*^&=<>!(),])""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {"==": "=", "!=": "<>"}
_LEVELS = ("||", "&&", "= <>", "< > <= >=", "+ - &", "* / ^")
_LEVEL_OF = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
_WORDS = {"true": True, "false": False, "null": None}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\"}


@dataclass(frozen=True)
class Literal:
    line: int
    value: str | Decimal | bool | None


@dataclass(frozen=True)
class Name:
    line: int
    text: str


@dataclass(frozen=True)
class Call:
    line: int
    function: str  # in upper case. A leading minus sign is the function "-"
    arguments: list["Tree"]


@dataclass(frozen=True)
class Chain:
    """Operators of one level, which apply from left to right."""

    line: int
    symbols: list[str]
    operands: list["Tree"]


Tree = Literal | Name | Call | Chain


def too_deep(line: int) -> InputError:
    return InputError(f"it is nested more than {NESTING_MAX} levels deep", line=line)


def parse(text: str) -> Tree:
    """Raises an InputError whose line is that within the formula."""
    if len(text) > LENGTH_MAX:
        raise InputError(f"it is longer than {LENGTH_MAX:,} characters", line=1)
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    parser.expect("")
    return tree


class _Parser:
    def __init__(self, text: str) -> None:
        self._source = text
        self._at, self._line = 0, 1
        self._kind = self._text = ""
        self._advance()

    def _advance(self) -> str:
        passed = self._text
        self._kind = self._text = ""
        while self._at < len(self._source) and not self._kind:
            match = _TOKEN.match(self._source, self._at)
            if match is None:
                letter = self._source[self._at]
                unclosed = {'"': "a text", "'": "a text", "/": "a comment"}.get(letter)
                cause = f"{unclosed} is not closed" if unclosed else f"{letter!r} has no meaning here"
                raise InputError(cause, line=self._line)
            self._at = match.end()
            self._line += match[0].count("\n")
            if match.lastgroup != "skip":
                self._kind, self._text = str(match.lastgroup), _SPELLINGS.get(match[0], match[0])
        return passed

    def _unexpected(self, wanted: str) -> InputError:
        found = repr(self._text[:40]) if self._text else "the end"
        return InputError(f"expected {wanted}, but found {found}", line=self._line)

    def expect(self, symbol: str) -> None:
        if self._text != symbol:
            raise self._unexpected(repr(symbol) if symbol else "an operator")
        self._advance()

    def expression(self, lowest: int, depth: int) -> Tree:
        tree = self._operand(depth)
        while (level := _LEVEL_OF.get(self._text, -1)) >= lowest:
            tree = Chain(self._line, [], [tree])
            while _LEVEL_OF.get(self._text) == level:
                tree.symbols.append(self._advance())
                tree.operands.append(self.expression(level + 1, depth + 1))
        return tree

    def _operand(self, depth: int) -> Tree:
        kind, text, line = self._kind, self._text, self._line
        if depth > NESTING_MAX:
            raise too_deep(line)
        if kind in ("", "symbol") and text not in ("(", "-", "+", "!"):
            raise self._unexpected("a value")
        self._advance()
        if kind == "number":
            return Literal(line, Decimal(text))
        if kind == "text":
            return Literal(line, re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[0]), text[1:-1]))
        if text == "(":
            tree = self.expression(0, depth + 1)
            self.expect(")")
            return tree
        if kind == "symbol" or text.upper() == "NOT":
            operand = self._operand(depth + 1)
            return operand if text == "+" else Call(line, "-" if text == "-" else "NOT", [operand])
        if self._text == "(":
            return Call(line, text.upper(), self._arguments(depth + 1))
        return Literal(line, _WORDS[text.lower()]) if text.lower() in _WORDS else Name(line, text)

    def _arguments(self, depth: int) -> list[Tree]:
        self.expect("(")
        arguments = [] if self._text == ")" else [self.expression(0, depth)]
        while self._text == ",":
            self._advance()
            arguments.append(self.expression(0, depth))
        self.expect(")")
        return arguments
