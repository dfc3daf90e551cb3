"""Parsing Java's syntax into parts. Classes and boundaries are translated for the `regex` library."""

import re
from math import inf
from typing import NoReturn

from sfsim.errors import StringException, Unsupported
from sfsim.java_regex import parts
from sfsim.java_regex.matching import Regex
from sfsim.java_regex.parts import Part

_TOKEN = re.compile(
    r"""\\Q(?P<quoted>.*?)(?:\\E|\Z)
    | \\[pP](?P<property>\{[^}]*\}|\w)
    | \\(?:x\{(?P<wide>[0-9a-fA-F]{1,6})\}|x(?P<byte>[0-9a-fA-F]{2})|u(?P<unit>[0-9a-fA-F]{4}))
    | \\0(?P<octal>[0-3][0-7]{2}|[0-7]{1,2})
    | \\c(?P<control>.)
    | \\k<(?P<name>\w+)>
    | \\(?P<escaped>.)
    | .""",
    re.VERBOSE | re.DOTALL,
)
_GROUP = re.compile(
    r"""\?(?: (?P<on>[idmsuxU]*)(?:-(?P<off>[idmsuxU]*))?(?P<end>[:)])
    | (?P<behind><?)(?P<look>[=!]) | (?P<atomic>>) | <(?P<name>[a-zA-Z][a-zA-Z0-9]*)>)""",
    re.VERBOSE,
)
_COUNT = re.compile(r"([0-9]{1,9})(,([0-9]{0,9}))?\}")
_COMMENTS = re.compile(r"(?:[ \t-\r]|#.*)*")
_REPEATS = {"*": (0, inf), "+": (1, inf), "?": (0, 1)}

_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "a": "\a", "e": "\x1b"}
_ASCII_CLASSES = {"d": "0-9", "w": "a-zA-Z0-9_", "s": r" \t-\r"}
_SPACE_CLASSES = {"h": r" \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000", "v": r"\n-\r\x85\u2028\u2029"}
_POSIX = {
    "Lower": "a-z",
    "Upper": "A-Z",
    "ASCII": r"\x00-\x7f",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "Punct": r"!-/:-@\[-`{-~",
    "Graph": "!-~",
    "Print": " -~",
    "Blank": r" \t",
    "Cntrl": r"\x00-\x1f\x7f",
    "XDigit": "0-9a-fA-F",
    "Space": _ASCII_CLASSES["s"],
}
_LINE_ENDS = r"\n\r\x85\u2028\u2029"
_NOT_WITHIN_CRLF = r"(?!(?<=\r)\n)"
_BEYOND_16_BITS = re.compile(r"\[\^|\\[pP]|\\U(?!0000)|[\U00010000-\U0010ffff]")  # in a respelled class
_END = parts.Boundary(r"\Z", reads=0)
_FEED_AFTER_RETURN = parts.Sequence([parts.Boundary(r"(?<=\r)", reads=0), parts.Character(r"\n")])
_LINE_BREAK = parts.Sequence(
    [parts.Character(f"[{_SPACE_CLASSES['v']}]"), parts.Repeat(_FEED_AFTER_RETURN, 0, 1, lazy=False)]
)
_FIXED = {
    r"\A": parts.Boundary(r"\A", reads=0),
    r"\z": _END,
    r"\b": parts.Boundary(r"\b", reads=2),
    r"\B": parts.Boundary(r"\B", reads=2),
    r"\G": parts.LastEnd(),
    r"\R": _LINE_BREAK,
}


class Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._at = 0
        self._flags = ""
        self._groups = 0
        self._names: dict[str, int] = {}
        self._outermost: list[parts.Repeat] = []  # the greedy, unbounded repeats that are not inside another
        self._unbounded = 0  # counts references and variable repeats, which a look-behind may not contain
        self._refers = self._is_wide = False

    def regex(self) -> Regex:
        whole = self._choice()
        if self._skip(")"):
            self._fail("Unmatched closing ')'")
        for repeat in self._outermost:
            repeat.remembers = not self._refers
        firsts = whole.before(None), whole.before(_END.before(None))
        moves_by_pairs = self._is_wide and not self._source.startswith(("^", r"\A"))
        return Regex(*firsts, self._groups, self._names, whole.shortest, whole.skip, int(moves_by_pairs))

    def _fail(self, cause: str) -> NoReturn:
        raise StringException(f"Invalid regex: {cause} near index {self._at - 1}\n{self._source}")

    def _has(self, flags: str) -> bool:
        return any(flag in self._flags for flag in flags)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._source, self._at)
        self._at = found.end() if found else self._at
        return found

    def _skip(self, text: str) -> bool:
        found = self._source.startswith(text, self._at)
        self._at += len(text) if found else 0
        return found

    def _peek(self) -> str:
        if self._has("x"):
            self._take(_COMMENTS)
        return self._source[self._at : self._at + 1]

    def _next(self) -> re.Match[str] | None:
        return self._take(_TOKEN) if self._peek() else None

    def _choice(self) -> Part:
        choices = [self._sequence()]
        while self._skip("|"):
            choices.append(self._sequence())
        return parts.Choice(choices) if len(choices) > 1 else choices[0]

    def _sequence(self) -> Part:
        found: list[Part] = []
        while self._peek() not in ("|", ")") and (token := self._next()):
            outside = len(self._outermost)
            if new := self._parts(token):
                found += [*new[:-1], self._repeated(new[-1], outside)]
        return found[0] if len(found) == 1 else parts.Sequence(found)

    def _parts(self, token: re.Match[str]) -> list[Part]:
        """Parse one token. Quoted text gives several parts, and a change of flags none."""
        match token[0]:
            case "(":
                return self._group()
            case "[":
                return [self._character(self._set())]
            case "{":  # Java repeats nothing here
                self._at -= 1
                return [parts.Sequence([])]
            case "*" | "+" | "?":
                self._fail(f"Dangling meta character '{token[0]}'")
            case ".":
                ends = r"\n" if self._has("d") else _LINE_ENDS
                return [parts.Character("(?s:.)" if self._has("s") else f"[^{ends}]", is_wide=True)]
            case "^" | "$" | r"\Z":
                by_lines = self._has("m") and token[0] != r"\Z"
                return [parts.Boundary(self._line_boundary(token[0]), reads=int(by_lines))]
            case r"\X":
                raise Unsupported(r"\X in a regular expression")
        if token[0] in _FIXED:
            return [_FIXED[token[0]]]
        if token["name"] or (token["escaped"] and token["escaped"] in "123456789"):
            self._refers, self._unbounded = True, self._unbounded + 1
            return [parts.Reference(self._group_meant(token), self._has("i"))]
        if named := self._class(token):
            return [self._character(named)]
        return [self._literal(character) for character in self._characters(token)]

    def _repeated(self, part: Part, outside: int) -> Part:
        """`outside` is how many outermost repeats came before the part."""
        symbol = self._peek()
        if symbol not in _REPEATS and symbol != "{":
            return part
        self._at += 1
        least, most = _REPEATS.get(symbol) or self._count()
        del self._outermost[outside:]
        if part is _LINE_BREAK:  # when it is repeated, it cannot give back the second half of a CRLF
            part = parts.Atomic(part)
        if self._peek() == "+" and self._skip("+"):
            return parts.Atomic(parts.Repeat(_possessed(part), least, most, lazy=False))
        repeat = parts.Repeat(part, least, most, lazy=self._skip("?"))
        if not part.is_plain and (least, most) != (0, 1):
            self._unbounded += 1
            self._outermost += [repeat] if most == inf and not repeat.lazy else []
        return repeat

    def _count(self) -> tuple[int, float]:
        count = self._take(_COUNT) or self._fail("Illegal repetition")
        least = int(count[1])
        most = int(count[3]) if count[3] else inf if count[2] else least
        return (least, most) if least <= most else self._fail("Illegal repetition range")

    def _group(self) -> list[Part]:
        outer_flags, kind = self._flags, self._take(_GROUP)
        if not kind and self._skip("?"):
            self._fail("Unknown inline modifier")
        if kind and kind["end"]:
            self._flags = "".join(set(self._flags + kind["on"]) - set(kind["off"] or ""))
            if kind["end"] == ")":
                return []
        if not kind or kind["name"]:
            number = self._new_group(kind["name"] if kind else None)
            return [parts.Group(self._body(outer_flags), number)]
        if kind["look"]:
            return [self._look(behind=bool(kind["behind"]), wanted=kind["look"] == "=")]
        body = self._body(outer_flags)
        return [parts.Atomic(body) if kind["atomic"] else body]

    def _body(self, outer_flags: str) -> Part:
        body = self._choice()
        self._flags = outer_flags
        return body if self._skip(")") else self._fail("Unclosed group")

    def _new_group(self, name: str | None) -> int:
        self._groups += 1
        if name and self._names.setdefault(name, self._groups) != self._groups:
            self._fail(f"Named capturing group <{name}> is already defined")
        return self._groups

    def _look(self, *, behind: bool, wanted: bool) -> Part:
        unbounded, outside = self._unbounded, len(self._outermost)
        body = self._body(self._flags)
        if behind and self._unbounded > unbounded:
            self._fail("Look-behind group does not have an obvious maximum length")
        self._unbounded = unbounded
        if behind:
            del self._outermost[outside:]
        return parts.Look(body, behind, wanted)

    def _group_meant(self, token: re.Match[str]) -> int:
        if name := token["name"]:
            return self._names.get(name) or self._fail(f"named capturing group <{name}> does not exist")
        digits, following = token["escaped"], self._source[self._at : self._at + 1]
        if following.isdecimal() and int(digits + following) <= self._groups:
            self._at += 1
            digits += following
        return int(digits)

    def _line_boundary(self, symbol: str) -> str:
        ends, whole = (r"\n", "") if self._has("d") else (_LINE_ENDS, _NOT_WITHIN_CRLF)
        if symbol == "^":
            return rf"(?:(?<![^{ends}]){whole}(?!\Z))" if self._has("m") else r"\A"
        if symbol == "$" and self._has("m"):
            return f"(?:(?![^{ends}]){whole})"
        return r"(?=\n?\Z)" if self._has("d") else rf"(?:(?=(?:\r\n|[{ends}])?\Z){whole})"

    def _set(self) -> str:
        """Parse a character class, starting after its opening bracket."""
        opening = "[^" if self._skip("^") else "["
        members: list[str] = []
        starts_range = False
        while (token := self._next() or self._fail("Unclosed character class"))[0] != "]" or not members:
            could_start, starts_range = starts_range, False
            if token[0] == "[":
                members.append(self._set())
            elif token[0] == "&" and self._skip("&"):
                members.append("&&")
            elif token[0] == "-" and could_start and not self._source.startswith(("]", "["), self._at):
                members.append("-")
            elif named := self._class(token):
                members.append(named)
            else:
                starts_range = members[-1:] != ["-"]
                members.append("".join(map(self._member, self._characters(token))))
        return f"{opening}{''.join(members)}]"

    def _class(self, token: re.Match[str]) -> str | None:
        """A class of characters that has a name, such as \\d."""
        letter, name = (token["escaped"] or "").lower(), (token["property"] or "").strip("{}")
        members = _SPACE_CLASSES.get(letter) or _ASCII_CLASSES.get(letter) or _POSIX.get(name)
        if name.startswith("java"):
            raise Unsupported(f"{token[0]} in a regular expression")
        if members and (letter in _SPACE_CLASSES or not self._has("U")):
            return f"[{'^' if token[0][1].isupper() else ''}{members}]"
        return token[0] if members or name else None

    def _characters(self, token: re.Match[str]) -> str:
        if token["quoted"] is not None:
            return token["quoted"]
        if digits := token["wide"] or token["byte"] or token["unit"]:
            code = int(digits, 16)
            if 0xD800 <= code < 0xDC00 and (low := self._take(re.compile(r"\\u(d[c-f][0-9a-f]{2})", re.I))):
                code = 0x10000 + (code - 0xD800 << 10) + int(low[1], 16) - 0xDC00
            return chr(code) if code < 0x110000 else self._fail("Hexadecimal codepoint is too big")
        if token["octal"] or token["control"]:
            return chr(int(token["octal"], 8) if token["octal"] else ord(token["control"]) ^ 64)
        character = _CONTROLS.get(token["escaped"], token[0][-1])
        if token[0] == "\\" or (token["escaped"] and character.isascii() and character.isalnum()):
            self._fail("Illegal/unsupported escape sequence")
        return character

    def _keeps_case(self, character: str) -> bool:
        """Without the flag u, Java ignores the case of ASCII letters only."""
        has_case = not character.isascii() and character.swapcase() != character
        return has_case and self._has("i") and not self._has("uU")

    def _literal(self, character: str) -> Part:
        if self._keeps_case(character):
            return parts.Character(character)
        return self._character(self._member(character))

    def _character(self, text: str) -> Part:
        import regex

        is_wide = bool(_BEYOND_16_BITS.search(text))
        self._is_wide |= is_wide
        text = f"(?i:{text})" if self._has("i") else text
        try:
            parts.library_pattern(text)
        except regex.error as error:
            self._fail(str(error).partition(" at position")[0])
        return parts.Character(text, is_wide)

    def _member(self, character: str) -> str:
        if self._keeps_case(character):
            raise Unsupported(f"{character} in a character class under (?i) without (?u)")
        return character if character.isalnum() else f"\\U{ord(character):08x}"


def _possessed(part: Part) -> Part:
    """A possessive repeat does not go back into any of its rounds."""
    return part if part.is_plain else parts.Atomic(part)
