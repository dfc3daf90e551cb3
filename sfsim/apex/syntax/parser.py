"""A parser for whole files: classes, triggers and anonymous blocks."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath

from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.nodes import Member, Modifiers
from sfsim.apex.syntax.source import ApexSource, CompileError, CompileProblem
from sfsim.apex.syntax.statements import GaveUp, StatementParser

_MODIFIERS = frozenset(
    [
        "abstract",
        "final",
        "global",
        "override",
        "private",
        "protected",
        "public",
        "static",
        "testmethod",
        "transient",
        "virtual",
        "webservice",
    ]
)
_TYPE_KINDS = ("class", "interface", "enum")


def parse_file(source: ApexSource) -> nodes.Class:
    """A class, interface, enum or trigger.

    A syntax error inside a method costs only that method. Any other raises CompileError, because a class that
    had lost a member could still run, and call another overload in its place.
    """
    tree = _parse(source, _Parser.file)
    suffix = "trigger" if tree.kind == "trigger" else "cls"
    if PurePath(source.file).name.lower() != f"{tree.name}.{suffix}".lower():
        cause = f"the {tree.kind} {tree.name} is in a file of another name"
        misnamed = source.problem(tree.at, cause, f"call the file {tree.name}.{suffix}")
        raise CompileError([misnamed, *tree.syntax_errors])
    return tree


def parse_anonymous(source: ApexSource) -> nodes.Class:
    tree = _parse(source, _Parser.anonymous)
    if tree.syntax_errors:
        raise CompileError(tree.syntax_errors)
    return tree


def _parse(source: ApexSource, rule: Callable[["_Parser"], nodes.Class]) -> nodes.Class:
    problems: list[CompileProblem] = []
    in_methods: list[CompileProblem] = []
    try:
        parser = _Parser(source)
        problems, in_methods = parser.problems, parser.in_methods
        with suppress(GaveUp):
            tree = rule(parser)
            if parser.word:
                raise parser.unexpected("the end of the file")
    except CompileProblem as problem:
        problems.append(problem)
    if len(problems) > len(in_methods):
        raise CompileError(problems)
    tree.syntax_errors = problems
    return tree


def _shared(owner: nodes.Class, statement: nodes.Stmt, used: set[str]) -> list[nodes.Stmt]:
    """Methods in a trigger or anonymous block can see its outermost variables.

    Turn each variable that they use into a static field.
    """
    if not isinstance(statement, nodes.Declare) or used.isdisjoint(
        each.name.lower() for each in statement.declarators
    ):
        return [statement]
    declared = statement.declarators
    owner.members += [nodes.Variable(v.at, v.name, Modifiers({"static"}), statement.type) for v in declared]
    return [nodes.assignment(each.at, each.name, each.value) for each in declared if each.value]


class _Parser(StatementParser):
    def __init__(self, source: ApexSource) -> None:
        super().__init__(source)
        self.in_methods: list[CompileProblem] = []  # the problems that break only the method that has them

    def file(self) -> nodes.Class:
        if self.word == "trigger":
            return self._trigger()
        modifiers = self._modifiers()
        if self.word not in _TYPE_KINDS:
            raise self.unexpected("'class', 'interface', 'enum' or 'trigger'")
        declared = self._type(modifiers)
        while self.accept(";"):
            pass
        return declared

    def anonymous(self) -> nodes.Class:
        return self._script(nodes.Class(0, "AnonymousBlock", Modifiers(), "anonymous"), "")

    def _trigger(self) -> nodes.Class:
        self.take()
        trigger = nodes.Class(self.at, self.name(), Modifiers(), "trigger")
        self.expect("on")
        trigger.sobject = self.type_name()
        self.expect("(")
        while not trigger.events or self.accept(","):
            if self.word not in ("before", "after"):
                raise self.unexpected("'before' or 'after'")
            trigger.events.append(f"{self.take()} {self.take()}".lower())
        self.expect(")")
        self.expect("{")
        self._script(trigger, "}")
        self.take()
        return trigger

    def _script(self, owner: nodes.Class, end: str) -> nodes.Class:
        """Statements, among which classes, methods and static variables may be declared."""
        owner.script = script = nodes.Block(self.at, [])
        used_by_members: set[str] = set()

        def item() -> None:
            start = self.position
            modifiers = self._modifiers()
            is_type, after_modifiers = self.word in _TYPE_KINDS, self.position
            is_member = is_type or "static" in modifiers.words
            if is_member or (not self.at_switch() and self._at_method_or_property()):
                self.seek(start)
                owner.members += self._members(owner)
                used_by_members.update(() if is_type else self.words[start : self.position])
            else:
                self.seek(after_modifiers)
                script.statements.append(statement := self.statement())
                if isinstance(statement, nodes.Declare):
                    statement.is_final = "final" in modifiers.words

        self.each_until(end, item)
        script.statements = [
            each for statement in script.statements for each in _shared(owner, statement, used_by_members)
        ]
        return owner

    def _at_method_or_property(self) -> bool:
        """Whether a method or property starts here. This moves the cursor, so the caller must seek back."""
        return bool(self.try_type_name()) and self.at_name() and self.peek() in ("(", "{")

    def _modifiers(self) -> Modifiers:
        modifiers = Modifiers()
        while True:
            if self.word in _MODIFIERS:
                modifiers.words.add(self.take().lower())
            elif self.word in ("with", "without", "inherited") and self.peek() == "sharing":
                modifiers.words.add(f"{self.take()} {self.take()}".lower())
            elif self.word == "@":
                modifiers.annotations |= self.annotations()
            else:
                return modifiers

    def _type(self, modifiers: Modifiers) -> nodes.Class:
        self.descend()
        kind = self.take().lower()
        declared = nodes.Class(self.at, self.name(), modifiers, kind)
        for word, types in (("extends", declared.extends), ("implements", declared.implements)):
            while self.accept("," if types else word):
                types.append(self.type_name())
        self.expect("{")
        if kind == "enum":
            while self.word != "}" and (not declared.constants or self.accept(",")):
                declared.constants.append(self.name())
        else:
            self.each_until("}", lambda: declared.members.extend(self._members(declared)))
        self.expect("}")
        self.depth -= 1
        return declared

    def _members(self, owner: nodes.Class) -> list[Member]:
        if self.accept(";"):
            return []
        modifiers = self._modifiers()
        if self.word in _TYPE_KINDS:
            return [self._type(modifiers)]
        if self.word == "{":
            return [nodes.Initializer(self.at, "", modifiers, self._body())]
        if owner.script:  # a trigger or an anonymous block has no instance
            modifiers.words.add("static")
        declared = self.type_name()
        if self.word == "(":
            if declared.name.rpartition(".")[2].lower() != owner.name.lower():
                raise self.source.problem(
                    declared.at, f"Invalid constructor name: {declared}", "add a return type"
                )
            return [self._method(declared.at, owner.name, modifiers, None)]
        if self.peek() == "(":
            return [self._method(self.at, self.name(), modifiers, declared)]
        if self.peek() == "{":
            return [nodes.Variable(self.at, self.name(), modifiers, declared, None, self._accessors())]
        declarators = self.declarators()
        self.expect(";")
        return [nodes.Variable(each.at, each.name, modifiers, declared, each.value) for each in declarators]

    def _method(self, at: int, name: str, modifiers: Modifiers, returns: nodes.TypeName | None) -> Member:
        self.expect("(")
        parameters: list[nodes.Parameter] = []
        while not self.accept(")"):
            if parameters and not self.accept(","):
                raise self.unexpected("')'")
            self._modifiers()
            parameters.append(nodes.Parameter(self.at, self.type_name(), self.name()))
        return nodes.Method(
            at, name, modifiers, returns, parameters, None if self.accept(";") else self._body()
        )

    def _body(self) -> nodes.Block:
        earlier = len(self.problems)
        block = self.block()
        if found := self.problems[earlier:]:
            self.in_methods += found
            block.statements = [nodes.Unreadable(block.at, found[0])]
        return block

    def _accessors(self) -> dict[str, nodes.Accessor]:
        self.expect("{")
        accessors: dict[str, nodes.Accessor] = {}
        while not (accessors and self.accept("}")):
            modifiers = self._modifiers()
            if self.word not in ("get", "set"):
                raise self.unexpected("'get' or 'set'")
            at, kind = self.at, self.take().lower()
            accessors[kind] = nodes.Accessor(at, modifiers, None if self.accept(";") else self._body())
        return accessors
