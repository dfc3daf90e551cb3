"""A Pratt parser for Apex expressions."""

import re
from decimal import Decimal

from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.nodes import Expr
from sfsim.apex.syntax.tokens import TokenCursor, TokenKind

OPERANDS_MAX = 10_000
LINKS_MAX = 300  # of one chain of calls and dots
_LEVELS = (
    "??",
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== != <> === !==",
    "< > <= >= instanceof",
    "<< >> >>>",
    "+ -",
    "* /",
)
_POWER = {operator: power for power, level in enumerate(_LEVELS, 1) for operator in level.split()}
_ASSIGNMENTS = frozenset(["=", "+=", "-=", "*=", "/=", "&=", "|=", "^=", "<<=", ">>=", ">>>="])
_CONSTANTS = {"null": ("null", None), "true": ("Boolean", True), "false": ("Boolean", False)}
_NUMBER_TYPES = ("integer", "long", "double", "decimal")
_AFTER_A_BIND = frozenset(
    [
        "and",
        "or",
        "order",
        "group",
        "having",
        "limit",
        "offset",
        "for",
        "with",
        "all",
        "update",
        "using",
        "in",
        "returning",
    ]
)
_DATE_LITERAL = re.compile(r"(?:last|next)_n_\w+|n_\w+_ago")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = dict(zip("nrtbf'\"\\", "\n\r\t\b\f'\"\\", strict=True))
_ESCAPED_IN_BLOCK = _ESCAPED | {"s": " ", "\n": ""}


def _block_text(quoted: str) -> str:
    """A multiline string without the indentation that its lines share with its closing quotes."""
    *lines, last = re.split(r"\r\n?|\n", quoted[3:-3])[1:]
    margin = min(len(line) - len(line.lstrip()) for line in [*filter(str.strip, lines), last])
    return "\n".join(line[margin:].rstrip() for line in [*lines, last])


class ExpressionParser(TokenCursor):
    _in_query = False

    def expression(self) -> Expr:
        self.descend()
        left = self._binary(0)
        if self.word == "?":
            self.take()
            then = self.expression()
            self.expect(":")
            left = nodes.Ternary(left.at, left, then, self.expression())
        else:
            operator, width = self._operator()
            if operator in _ASSIGNMENTS:
                self.seek(self.position + width)
                left = nodes.Assign(left.at, operator[:-1], left, self.expression())
        self.depth -= 1
        return left

    def arguments(self) -> list[Expr]:
        self.expect("(")
        args: list[Expr] = []
        while self.word != ")":
            if args and not self.accept(","):
                raise self.unexpected("')'")
            args.append(self.expression())
        self.take()
        return args

    def _operator(self) -> tuple[str, int]:
        """The operator at the cursor, and how many tokens it spans."""
        operator, width = self.word, 1
        if operator not in ("<", ">"):
            return operator, width
        while operator in (">", ">>") and self.peek(width) in (">", ">=") and self.touches_next(width - 1):
            operator += self.peek(width)
            width += 1
        if operator in ("<", ">") and self.peek() == "=":  # the platform allows a space inside <= and >=
            return operator + "=", 2
        return operator, width

    def _binary(self, floor: int) -> Expr:
        left = self._unary()
        for _ in range(OPERANDS_MAX):
            operator, width = self._operator()
            power = _POWER.get(operator, 0)
            if power <= floor:
                return left
            at = self.at
            self.seek(self.position + width)
            if operator == "instanceof":
                left = nodes.InstanceOf(at, left, self.type_name())
            else:
                left = nodes.Binary(at, "!=" if operator == "<>" else operator, left, self._binary(power))
        raise self.source.problem(self.at, f"this expression has more than {OPERANDS_MAX:,} operands")

    def _unary(self) -> Expr:
        at, word = self.at, self.word
        if word == "-" and self.kinds[self.position + 1] == TokenKind.NUMBER:
            self.take()
            return self._postfix(self._number(at, "-"))
        cast = self._try_cast() if word == "(" else None
        if cast is None and word not in ("!", "-", "+", "~", "++", "--"):
            return self._postfix(self._primary())
        if cast is None:
            self.take()
        self.descend()
        operand = self._unary()
        self.depth -= 1
        if cast:
            return nodes.Cast(at, cast, operand)
        return nodes.Step(at, word[0], operand, True) if len(word) == 2 else nodes.Unary(at, word, operand)

    def _try_cast(self) -> nodes.TypeName | None:
        start = self.position
        self.take()
        cast = self.try_type_name()
        if cast and self.accept(")"):
            word = self.word
            if (
                self.kind in (TokenKind.NUMBER, TokenKind.STRING)
                or word in ("(", "!", "~")
                or self._at_query()
            ):
                return cast
            if (
                self.kind == TokenKind.WORD
                and word != "instanceof"
                and not (self._in_query and word in _AFTER_A_BIND)
            ):
                return cast
            if word in ("-", "+") and cast.name.lower() in _NUMBER_TYPES:
                return cast
        self.seek(start)
        return None

    def _postfix(self, node: Expr) -> Expr:
        for _ in range(LINKS_MAX + 1):
            word = self.word
            if word in (".", "?."):
                self.take()
                at = self.at
                if self.kind != TokenKind.WORD:
                    raise self.unexpected("a name")
                name = self.take()
                if self.word == "(":
                    node = nodes.Call(at, node, name, self.arguments(), word == "?.")
                elif name.lower() == "class":
                    node = nodes.ClassLiteral(node.at, nodes.TypeName(node.at, self._dotted(node)))
                else:
                    node = nodes.Dot(at, node, name, word == "?.")
            elif word == "[":
                at = self.at
                self.take()
                node = nodes.Index(at, node, self.expression())
                self.expect("]")
            elif word in ("++", "--"):
                node = nodes.Step(node.at, self.take()[0], node, False)
            else:
                return node
        raise self.source.problem(self.at, f"this chain has more than {LINKS_MAX} links")

    def _dotted(self, node: Expr) -> str:
        if isinstance(node, nodes.Dot):
            return f"{self._dotted(node.target)}.{node.name}"
        if isinstance(node, nodes.Name):
            return node.name
        raise self.source.problem(node.at, "expected a type before '.class'")

    def _primary(self) -> Expr:
        at, word, kind = self.at, self.word, self.kind
        if self.at_name():
            return self._named(at)
        if kind == TokenKind.STRING:
            return nodes.Literal(at, "String", self._unescaped(at, self.take()))
        if kind == TokenKind.NUMBER:
            return self._number(at, "")
        if word in _CONSTANTS:
            return nodes.Literal(at, *_CONSTANTS[self.take().lower()])
        if word in ("this", "super"):
            self.take()
            if self.word == "(":
                return nodes.ConstructorCall(at, word == "super", self.arguments())
            return nodes.This(at, word == "super")
        if self.accept("new"):
            return self._new(at)
        if self._at_query():
            return self._query(at)
        if not self.accept("("):
            raise self.unexpected("an expression")
        inner = self.expression()
        self.expect(")")
        return inner

    def _named(self, at: int) -> Expr:
        start = self.position
        if self.peek() in ("<", "[") or self.word == "system" or self.peek(3) == "[":
            literal = self.try_type_name()
            if literal and literal.args and self.word == "." and self.peek() == "class":
                self.seek(self.position + 2)
                return nodes.ClassLiteral(at, literal)
            self.seek(start)
        name = self.take()
        return nodes.Call(at, None, name, self.arguments()) if self.word == "(" else nodes.Name(at, name)

    def _number(self, at: int, sign: str) -> Expr:
        text = sign + self.take().lower()
        whole = text.removesuffix("l")
        if len(text) > 400 or re.search(r"e[+-]?\d{4}", text):
            raise self.source.problem(at, "this number is too large")
        if text.endswith("d") or ("e" in text and whole == text):
            return nodes.Literal(at, "Double", float(text.removesuffix("d")))
        if "." in text and whole == text:
            return nodes.Literal(at, "Decimal", Decimal(text))
        kind, bits = ("Integer", 31) if whole == text else ("Long", 63)
        if not whole.lstrip("-").isdigit() or not -(2**bits) <= int(whole) < 2**bits:
            fix = "end a Long with L" if kind == "Integer" else None
            raise self.source.problem(at, f"Illegal {kind.lower()}: {text}", fix)
        return nodes.Literal(at, kind, int(whole))

    def _unescaped(self, at: int, quoted: str) -> str:
        is_block = quoted.startswith("'''")
        text, escapes = (_block_text(quoted), _ESCAPED_IN_BLOCK) if is_block else (quoted[1:-1], _ESCAPED)

        def unescape(match: re.Match[str]) -> str:
            if len(match[1]) > 1:
                return chr(int(match[1][1:], 16))
            if match[1].lower() not in escapes:
                raise self.source.problem(
                    at, f"Illegal string literal: invalid escape {match[0]}", r"write \\"
                )
            return escapes[match[1].lower()]

        if "\\" not in text:
            return text
        text = _ESCAPE.sub(unescape, text)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped pairs

    def _new(self, at: int) -> Expr:
        created = self.type_name()
        if self.accept("["):
            size = self.expression()
            self.expect("]")
            return nodes.New(at, nodes.TypeName(created.at, "List", (created,)), [size])
        if not self.accept("{"):
            return nodes.New(at, created, self.arguments())
        literal = nodes.NewCollection(at, created, [], [])
        while self.word != "}":
            if literal.items and not self.accept(","):
                raise self.unexpected("'}'")
            literal.items.append(self.expression())
            if len(created.args) == 2:
                self.expect("=>")
                literal.values.append(self.expression())
        self.take()
        return literal

    def _at_query(self) -> bool:
        return self.word == "[" and self.peek() in ("select", "find")

    def _query(self, at: int) -> Expr:
        self.take()
        query = nodes.Query(at, "", {}, self.word == "find")
        outer, self._in_query = self._in_query, True
        parts: list[str] = []
        while self.word != "]":
            if self.word in ("", ";"):
                raise self.unexpected("']'")
            if self.word == ":" and not self._continues_literal():
                self.take()
                name = f"tmpVar{len(query.binds) + 1}"
                query.binds[name] = self.expression()
                parts.append(f":{name} ")
            else:
                gap = "" if self.touches_next() else " "
                parts.append(self.take() + gap)
        self.take()
        self._in_query = outer
        query.text = "".join(parts).strip()
        return query

    def _continues_literal(self) -> bool:
        """Whether this colon is in a literal, such as LAST_N_DAYS:7 or a time, and starts no bind."""
        before = self.peek(-1)
        in_time = (
            before[-1].isdigit()
            and self.touches_next(-1)
            and self.kinds[self.position + 1] == TokenKind.NUMBER
        )
        return in_time or bool(_DATE_LITERAL.fullmatch(before))
