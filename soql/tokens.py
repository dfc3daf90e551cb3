"""A cursor over a query's tokens."""

import re
from typing import ClassVar

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from sfsim.soql.source import QueryText, SoqlError

MAX_LENGTH = 100_000
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


class _SoqlTokenizer(Tokenizer):
    # Words stay plain: Group, Order and Case are objects, so only their place makes them keywords.
    KEYWORDS: ClassVar = {"!=": TokenType.NEQ, "<>": TokenType.NEQ, "<=": TokenType.LTE, ">=": TokenType.GTE}
    STRING_ESCAPES: ClassVar = ["\\"]
    IDENTIFIERS: ClassVar = []
    COMMENTS: ClassVar = []


class Tokens:
    def __init__(self, source: QueryText, start: int = 0) -> None:
        self.source = source
        tokens = _tokenize(source, start)
        self._starts = [token.start for token in tokens]
        self._texts = [source.text[token.start : token.end + 1] for token in tokens]
        self._words = tuple(map(str.upper, self._texts))
        self._index = 0

    @property
    def at(self) -> int:
        """The offset of the next token."""
        return self._starts[self._index] if self.peek() else len(self.source.text)

    def peek(self, ahead: int = 0) -> str:
        """Return an upcoming token as written, or "" past the end."""
        index = self._index + ahead
        return self._texts[index] if index < len(self._texts) else ""

    def take(self) -> str:
        text = self.peek()
        self._index += 1
        return text

    def sees(self, *words: str) -> bool:
        return self._words[self._index : self._index + len(words)] == words

    def sees_name(self) -> bool:
        return bool(_NAME.fullmatch(self.peek()))

    def accept(self, *words: str) -> bool:
        if found := self.sees(*words):
            self._index += len(words)
        return found

    def accept_one(self, *choices: str) -> str:
        return self.take().upper() if self.peek().upper() in choices else ""

    def accept_pattern(self, pattern: re.Pattern[str]) -> str:
        """Take a literal that SQL reads as several tokens, such as a date."""
        match = pattern.match(self.source.text, self.at)
        if not match:
            return ""
        while self.at < match.end():
            self._index += 1
        return match[0]

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.unexpected(f"{word} is expected here")

    def name(self) -> str:
        if not self.sees_name():
            raise self.unexpected("a name is expected here")
        return self.take()

    def unexpected(self, fix: str | None = None) -> SoqlError:
        return self.source.reject(self.at, f"unexpected token: '{self.peek() or '<EOF>'}'", fix=fix)


def _tokenize(source: QueryText, first: int) -> list[Token]:
    text = " " * first + source.text[first:]
    if len(text) > MAX_LENGTH:
        message = f"SOQL statements can not be longer than {MAX_LENGTH} characters"
        raise source.reject(MAX_LENGTH, message, fix="pass long lists as binds")
    tokenizer = _SoqlTokenizer()
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError:
        tokens = tokenizer.tokens
    # Text that no token covers is an unclosed string, or a template comment, which sqlglot always skips.
    starts = [*(token.start for token in tokens), len(text)]
    for end, start in zip([0, *(token.end + 1 for token in tokens)], starts, strict=True):
        if skipped := text[end:start].lstrip():
            at = start - len(skipped)
            if skipped[0] == "'":
                raise source.reject(at, "mismatched character '<EOF>' expecting '''", fix="close the quote")
            raise source.reject(at, f"unexpected token: '{skipped[0]}'")
    return tokens
