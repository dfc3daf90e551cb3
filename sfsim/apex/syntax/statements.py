"""A parser for Apex statements. After an error it goes on with the next statement."""

from collections.abc import Callable
from typing import Any

from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.expressions import ExpressionParser
from sfsim.apex.syntax.nodes import Stmt
from sfsim.apex.syntax.source import ApexSource, CompileProblem
from sfsim.apex.syntax.tokens import TokenKind

FINALLY_NESTING_MAX = 5  # Python compiles a finally block again for each way into it
_PROBLEMS_MAX = 50
_DML = ("insert", "update", "upsert", "delete", "undelete", "merge")


class GaveUp(Exception):
    """Parsing stops here, because the file has ended or has too many errors."""


class StatementParser(ExpressionParser):
    def __init__(self, source: ApexSource) -> None:
        super().__init__(source)
        self.problems: list[CompileProblem] = []
        self._open_finals = 0
        self._keywords: dict[str, Callable[[int], Stmt]] = {
            "if": self._if,
            "while": self._while,
            "do": self._do,
            "for": self._for,
            "try": self._try,
            "throw": lambda at: self._ended(nodes.Throw(at, self.expression())),
            "return": lambda at: self._ended(
                nodes.Return(at, None if self.word == ";" else self.expression())
            ),
            "break": lambda at: self._ended(nodes.Jump(at, True)),
            "continue": lambda at: self._ended(nodes.Jump(at, False)),
            ";": lambda at: nodes.Block(at, []),
            **dict.fromkeys(_DML, self._dml),
        }

    def each_until(self, end: str, parse: Callable[[], object]) -> None:
        """Parse items up to the closing token. One that fails is noted and skipped."""
        while self.word != end:
            start, depth = self.position, self.depth
            try:
                parse()
            except CompileProblem as problem:
                self.problems.append(problem)
                self.depth = depth
                self._skip_item(start)
                if not self.word or len(self.problems) >= _PROBLEMS_MAX:
                    raise GaveUp from None

    def _skip_item(self, start: int) -> None:
        failed_at, braces = self.position, 0
        self.seek(start)
        while self.word and not (self.word == "}" and not braces and self.position > start):
            word = self.take()
            braces = max(braces + (word == "{") - (word == "}"), 0)
            is_over = word in (";", "}") and self.word not in (";", ")", ",", "else", "catch", "finally")
            if is_over and not braces and self.position >= failed_at:
                return

    def block(self) -> nodes.Block:
        block = nodes.Block(self.at, [])
        self.expect("{")
        self.each_until("}", lambda: block.statements.append(self.statement()))
        self.take()
        return block

    def statement(self) -> Stmt:
        self.descend()
        at = self.at
        statement: Stmt
        if self.annotations():  # Only a variable can have an annotation here, and it has no effect.
            if not (declaration := self._try_declaration()):
                raise self.unexpected("a variable")
            statement = self._ended(declaration)
        elif self.word == "{":
            statement = self.block()
        elif parse := self._keywords.get(self.word):
            self.take()
            statement = parse(at)
        elif self.at_switch():
            statement = self._switch(at)
        elif declaration := self._try_declaration():
            statement = self._ended(declaration)
        else:
            expr = self.expression()
            if self.word == "{" and isinstance(expr, nodes.Call) and expr.name.lower() == "runas":
                statement = nodes.RunAs(at, expr, self.block())
            else:
                statement = self._ended(nodes.Evaluate(at, expr))
        self.depth -= 1
        return statement

    def at_switch(self) -> bool:
        return self.word == "switch" and self.peek() == "on"

    def declarators(self) -> list[nodes.Declarator]:
        found: list[nodes.Declarator] = []
        while not found or self.accept(","):
            found.append(
                nodes.Declarator(self.at, self.name(), self.expression() if self.accept("=") else None)
            )
        return found

    def annotations(self) -> dict[str, dict[str, Any]]:
        found = {}
        while self.accept("@"):
            name = self.take().lower()
            found[name] = self._annotation_values() if self.accept("(") else {}
        return found

    def _annotation_values(self) -> dict[str, Any]:
        values = {}
        while not self.accept(")"):
            key = "value"
            if self.kind == TokenKind.WORD and self.peek() == "=":
                key, _ = self.take().lower(), self.take()
            value = self.expression()
            values[key] = value.value if isinstance(value, nodes.Literal) else None
            self.accept(",")
        return values

    def _ended(self, statement: Stmt) -> Stmt:
        self.expect(";")
        return statement

    def _try_variable_type(self) -> nodes.TypeName | None:
        start = self.position
        while self.word in ("final", "transient"):
            self.take()
        declared = self.try_type_name()
        if declared and self.at_name():
            return declared
        self.seek(start)
        return None

    def _try_declaration(self) -> Stmt | None:
        is_final, declared = self.word == "final", self._try_variable_type()
        return nodes.Declare(declared.at, declared, self.declarators(), is_final) if declared else None

    def _condition(self) -> nodes.Expr:
        self.expect("(")
        test = self.expression()
        self.expect(")")
        return test

    def _if(self, at: int) -> Stmt:
        branches = [(self._condition(), self.statement())]
        while self.accept("else"):
            if not self.accept("if"):
                return nodes.If(at, branches, self.statement())
            branches.append((self._condition(), self.statement()))
        return nodes.If(at, branches, None)

    def _while(self, at: int) -> Stmt:
        return nodes.Loop(at, [], self._condition(), [], self.statement())

    def _do(self, at: int) -> Stmt:
        body = self.statement()
        self.expect("while")
        return self._ended(nodes.Loop(at, [], self._condition(), [], body, tests_last=True))

    def _for(self, at: int) -> Stmt:
        self.expect("(")
        declared = self._try_variable_type()
        if declared and self.peek() == ":":
            name, _, source = self.take(), self.take(), self.expression()
            self.expect(")")
            return nodes.ForEach(at, declared, name, source, self.statement())
        setup: list[Stmt]
        setup = [nodes.Declare(at, declared, self.declarators())] if declared else self._evaluations(";")
        self.expect(";")
        test = None if self.word == ";" else self.expression()
        self.expect(";")
        steps = self._evaluations(")")
        self.expect(")")
        return nodes.Loop(at, setup, test, steps, self.statement())

    def _evaluations(self, end: str) -> list[Stmt]:
        found: list[Stmt] = []
        while self.word != end and (not found or self.accept(",")):
            found.append(nodes.Evaluate(self.at, self.expression(), in_loop_head=True))
        return found

    def _try(self, at: int) -> Stmt:
        statement = nodes.Try(at, self.block(), [], None)
        while self.accept("catch"):
            self.expect("(")
            self.accept("final")
            caught, name = self.type_name(), self.name()
            self.expect(")")
            statement.catches.append(nodes.Catch(caught.at, caught, name, self.block()))
        if self.accept("finally"):
            statement.final = self._final_block()
        elif not statement.catches:
            raise self.unexpected("'catch' or 'finally'")
        return statement

    def _final_block(self) -> nodes.Block:
        if self._open_finals == FINALLY_NESTING_MAX:
            raise self.source.problem(
                self.at, f"finally blocks are nested more than {FINALLY_NESTING_MAX} deep"
            )
        self._open_finals += 1
        try:
            return self.block()
        finally:
            self._open_finals -= 1

    def _switch(self, at: int) -> Stmt:
        self.seek(self.position + 2)
        statement = nodes.Switch(at, self.expression(), [])
        self.expect("{")
        while not (statement.whens and self.accept("}")):
            when_at = self.at
            self.expect("when")
            matched = self._try_variable_type()
            name = self.take() if matched else ""
            values = [] if matched or self.accept("else") else [self.expression()]
            while values and self.accept(","):
                values.append(self.expression())
            statement.whens.append(nodes.When(when_at, values, matched, name, self.block()))
        return statement

    def _dml(self, at: int) -> Stmt:
        operation, as_user = self.peek(-1), None
        if self.word == "as" and self.peek() in ("user", "system"):
            as_user = self.peek() == "user"
            self.seek(self.position + 2)
        records = self.expression()
        key = self.type_name().name.rpartition(".")[2] if operation == "upsert" and self.word != ";" else None
        losers = self.expression() if operation == "merge" else None
        return self._ended(nodes.Dml(at, operation, as_user, records, key, losers))
