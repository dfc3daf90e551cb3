"""Apex's tokens, and a cursor over them."""

import re
from enum import IntEnum
from itertools import islice

from sfsim.apex.syntax.nodes import TypeName
from sfsim.apex.syntax.source import SOURCE_LENGTH_MAX, ApexSource, CompileProblem

NESTING_MAX = 100
TOKENS_MAX = 500_000  # a million characters of ordinary Apex have about 200,000
_LOOKAHEAD = 4
_OTHER_QUOTES = frozenset('"`\u2018\u2019\u201c\u201d')


class TokenKind(IntEnum):
    """Each value is the number of the matching group in `_TOKEN`."""

    WORD = 1
    NUMBER = 2
    STRING = 3
    BROKEN = 4
    SYMBOL = 5
    END = 6


_WORD = TokenKind.WORD.value  # A plain number is quicker to reach and to compare.
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_STRING = r"""'''[ \t]*[\r\n](?:[^'\\]|\\.|'(?!''))*+'''|(?!''')'(?:[^'\\\r\n]|\\.)*+'"""
_STRING_OR_COMMENT = re.compile(f"({_STRING})|{_COMMENT}", re.DOTALL)
# ">" always stands alone, since it also closes type arguments; the parser joins shifts.
_TOKEN = re.compile(
    rf"""(?:[\s\ufeff]+|{_COMMENT})*+
    (?:([^\W\d][\w$]*|\$[\w$]*)
      |((?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?[lLdD]?)
      |({_STRING})
      |(/\*|')
      |(===|!==|<<=|\?\.(?![0-9])|\?\?|=>|<>|<<|\+\+|--|&&|\|\||[-+*/&|^<>=!]=|.)
      |(\Z))""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = frozenset(
    [
        "abstract",
        "break",
        "catch",
        "class",
        "continue",
        "delete",
        "do",
        "else",
        "enum",
        "extends",
        "false",
        "final",
        "finally",
        "for",
        "global",
        "if",
        "implements",
        "insert",
        "instanceof",
        "interface",
        "merge",
        "new",
        "null",
        "override",
        "private",
        "protected",
        "public",
        "return",
        "static",
        "super",
        "testmethod",
        "this",
        "throw",
        "true",
        "try",
        "undelete",
        "update",
        "upsert",
        "virtual",
        "webservice",
        "while",
    ]
)


def without_comments(apex: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", apex)


def has_line_comment(apex: str) -> bool:
    return any(found[0].startswith("//") for found in _STRING_OR_COMMENT.finditer(apex))


class TokenCursor:
    """A position in a file's tokens.

    `word` is the current token in lower case. A string keeps its quotes, so it never equals a keyword.
    """

    def __init__(self, source: ApexSource) -> None:
        self.source = source
        if len(source.text) > SOURCE_LENGTH_MAX:
            raise source.problem(0, f"this source is longer than {SOURCE_LENGTH_MAX:,} characters")
        matches = list(islice(_TOKEN.finditer(source.text), TOKENS_MAX + 1))
        kinds = [match.lastindex or TokenKind.END for match in matches]
        self.kinds: list[int] = kinds + [TokenKind.END] * _LOOKAHEAD
        self.texts = [*map(re.Match.group, matches, kinds), *[""] * _LOOKAHEAD]
        self.offsets = [*map(re.Match.start, matches, kinds), *[len(source.text)] * _LOOKAHEAD]
        if TokenKind.BROKEN.value in kinds:
            position = kinds.index(TokenKind.BROKEN)
            what = "string" if self.texts[position] == "'" else "comment"
            raise source.problem(self.offsets[position], f"this {what} is never closed")
        if kinds[-1] != TokenKind.END:
            cause = f"this source has more than {TOKENS_MAX:,} words and symbols"
            raise source.problem(self.offsets[TOKENS_MAX], cause, "split it")
        self.words = list(map(str.lower, self.texts))
        self.depth = 0
        self.seek(0)

    def seek(self, position: int) -> None:
        self.position = position
        self.word = self.words[position]

    @property
    def at(self) -> int:
        return self.offsets[self.position]

    @property
    def kind(self) -> int:
        return self.kinds[self.position]

    def peek(self, ahead: int = 1) -> str:
        return self.words[self.position + ahead]

    def touches_next(self, ahead: int = 0) -> bool:
        index = self.position + ahead
        return self.offsets[index] + len(self.texts[index]) == self.offsets[index + 1]

    def take(self) -> str:
        position = self.position
        if not self.word:
            raise self.unexpected("more")
        self.position = position + 1
        self.word = self.words[position + 1]
        return self.texts[position]

    def accept(self, word: str) -> bool:
        if self.word != word:
            return False
        self.take()
        return True

    def expect(self, word: str) -> None:
        if self.word != word:
            raise self.unexpected(f"'{word}'")
        self.take()

    def at_name(self) -> bool:
        return self.kinds[self.position] == _WORD and self.word not in _KEYWORDS

    def name(self) -> str:
        if not self.at_name():
            raise self.unexpected("a name")
        return self.take()

    def unexpected(self, wanted: str) -> CompileProblem:
        found = f"'{self.texts[self.position][:40]}'" if self.word else "the end of the file"
        at = self.at
        if wanted == "';'" and self.position:  # Point at the end of the previous token, where it belongs.
            at = self.offsets[self.position - 1] + len(self.texts[self.position - 1])
        fix = "Apex strings take straight single quotes" if self.word in _OTHER_QUOTES else None
        return self.source.problem(at, f"expected {wanted} but found {found}", fix)

    def descend(self) -> None:
        """Count one more level of nesting. The caller subtracts it from `depth` when it is done."""
        self.depth += 1
        if self.depth > NESTING_MAX:
            raise self.source.problem(self.at, f"this is nested more than {NESTING_MAX} deep")

    def type_name(self) -> TypeName:
        if found := self.try_type_name():
            return found
        raise self.unexpected("a type")

    def try_type_name(self, depth: int = 0) -> TypeName | None:
        """Reads a type if one starts here. Otherwise the cursor stays where it was."""
        if not self.at_name() or depth > NESTING_MAX:
            return None
        start, at, parts = self.position, self.at, [self.take()]
        while self.word == "." and self.kinds[self.position + 1] == TokenKind.WORD and self.peek() != "class":
            self.take()
            parts.append(self.take())
        args: list[TypeName] = []
        if self.word == "<":
            while (not args or self.word == ",") and self.take():
                if (argument := self.try_type_name(depth + 1)) is None:
                    break
                args.append(argument)
            if argument is None or not self.accept(">"):
                self.seek(start)
                return None
        found = TypeName(at, ".".join(parts), tuple(args))
        while self.word == "[" and self.peek() == "]" and (depth := depth + 1) <= NESTING_MAX:
            self.seek(self.position + 2)
            found = TypeName(at, "List", (found,))
        return found
