"""The syntax tree. `at` is an offset in the source. Names keep their letter case."""

from dataclasses import dataclass, field
from typing import Any

from sfsim.apex.syntax.source import CompileProblem


@dataclass(slots=True)
class Node:
    at: int


@dataclass(slots=True)
class TypeName(Node):
    name: str
    args: tuple["TypeName", ...] = ()

    def __str__(self) -> str:
        return f"{self.name}<{','.join(map(str, self.args))}>" if self.args else self.name


# Expressions


@dataclass(slots=True)
class Expr(Node):
    pass


@dataclass(slots=True)
class Literal(Expr):
    type: str
    value: Any


@dataclass(slots=True)
class Name(Expr):
    name: str


@dataclass(slots=True)
class This(Expr):
    is_super: bool


@dataclass(slots=True)
class Dot(Expr):
    target: Expr
    name: str
    safe: bool


@dataclass(slots=True)
class Call(Expr):
    target: Expr | None
    name: str
    args: list[Expr]
    safe: bool = False
    is_statement: bool = False  # True if its result is not used.


@dataclass(slots=True)
class ConstructorCall(Expr):
    is_super: bool
    args: list[Expr]


@dataclass(slots=True)
class Index(Expr):
    target: Expr
    index: Expr


@dataclass(slots=True)
class New(Expr):
    type: TypeName
    args: list[Expr]


@dataclass(slots=True)
class NewCollection(Expr):
    type: TypeName
    items: list[Expr]
    values: list[Expr]  # of a map, whose keys are the items


@dataclass(slots=True)
class Cast(Expr):
    type: TypeName
    operand: Expr


@dataclass(slots=True)
class InstanceOf(Expr):
    operand: Expr
    type: TypeName


@dataclass(slots=True)
class Unary(Expr):
    operator: str
    operand: Expr


@dataclass(slots=True)
class Step(Expr):
    """`++` or `--`."""

    operator: str  # "+" or "-"
    operand: Expr
    is_prefix: bool


@dataclass(slots=True)
class Binary(Expr):
    operator: str
    left: Expr
    right: Expr


@dataclass(slots=True)
class Ternary(Expr):
    test: Expr
    then: Expr
    otherwise: Expr


@dataclass(slots=True)
class Assign(Expr):
    operator: str  # empty for plain assignment
    target: Expr
    value: Expr


@dataclass(slots=True)
class ClassLiteral(Expr):
    type: TypeName


@dataclass(slots=True)
class Query(Expr):
    text: str  # with the binds' names in place of their expressions
    binds: dict[str, Expr]
    is_search: bool


# Statements


@dataclass(slots=True)
class Stmt(Node):
    pass


@dataclass(slots=True)
class Block(Stmt):
    statements: list[Stmt]


@dataclass(slots=True)
class Declarator(Node):
    name: str
    value: Expr | None


@dataclass(slots=True)
class Declare(Stmt):
    type: TypeName
    declarators: list[Declarator]
    is_final: bool = False


@dataclass(slots=True)
class Evaluate(Stmt):
    """An expression that is used as a statement."""

    expr: Expr
    in_loop_head: bool = False  # reported: any expression may stand there


def assignment(at: int, name: str, value: Expr) -> Stmt:
    return Evaluate(at, Assign(at, "", Name(at, name), value))


@dataclass(slots=True)
class If(Stmt):
    branches: list[tuple[Expr, Stmt]]
    otherwise: Stmt | None


@dataclass(slots=True)
class Loop(Stmt):
    """A while, do-while or three-part for loop."""

    setup: list[Stmt]
    test: Expr | None
    steps: list[Stmt]
    body: Stmt
    tests_last: bool = False


@dataclass(slots=True)
class ForEach(Stmt):
    type: TypeName
    name: str
    source: Expr
    body: Stmt


@dataclass(slots=True)
class When(Node):
    values: list[Expr]  # none for `when else` and for a type
    type: TypeName | None
    name: str
    body: Block


@dataclass(slots=True)
class Switch(Stmt):
    subject: Expr
    whens: list[When]


@dataclass(slots=True)
class Catch(Node):
    type: TypeName
    name: str
    body: Block


@dataclass(slots=True)
class Try(Stmt):
    body: Block
    catches: list[Catch]
    final: Block | None


@dataclass(slots=True)
class Throw(Stmt):
    value: Expr


@dataclass(slots=True)
class Return(Stmt):
    value: Expr | None


@dataclass(slots=True)
class Jump(Stmt):
    """`break` or `continue`."""

    is_break: bool


@dataclass(slots=True)
class Dml(Stmt):
    operation: str
    as_user: bool | None
    records: Expr
    key: str | None  # an upsert's field
    losers: Expr | None  # the records that a merge deletes


@dataclass(slots=True)
class RunAs(Stmt):
    call: Call
    body: Block


@dataclass(slots=True)
class Unreadable(Stmt):
    """Stands for all the statements of a method that has a syntax error."""

    problem: CompileProblem


# Declarations


@dataclass(slots=True)
class Modifiers:
    """All in lower case. A sharing keyword is one word, such as "with sharing"."""

    words: set[str] = field(default_factory=set)
    annotations: dict[str, dict[str, Any]] = field(default_factory=dict)

    def has(self, modifier: str) -> bool:
        """Whether it has this keyword or, for a name that starts with @, this annotation."""
        return modifier[1:] in self.annotations if modifier[0] == "@" else modifier in self.words

    def is_on(self, annotation: str, option: str) -> bool:
        return str(self.annotations.get(annotation, {}).get(option)).lower() == "true"


@dataclass(slots=True)
class Member(Node):
    name: str
    modifiers: Modifiers


@dataclass(slots=True)
class Accessor(Node):
    modifiers: Modifiers
    body: Block | None


@dataclass(slots=True)
class Variable(Member):
    """A field or, with accessors, a property."""

    type: TypeName
    value: Expr | None = None
    accessors: dict[str, Accessor] = field(default_factory=dict)  # "get" and "set"


@dataclass(slots=True)
class Parameter(Node):
    type: TypeName
    name: str


@dataclass(slots=True)
class Method(Member):
    returns: TypeName | None  # None for a constructor
    parameters: list[Parameter]
    body: Block | None


@dataclass(slots=True)
class Initializer(Member):
    body: Block


@dataclass(slots=True)
class Class(Member):
    kind: str  # class, interface, enum, trigger or anonymous
    extends: list[TypeName] = field(default_factory=list)
    implements: list[TypeName] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    constants: list[str] = field(default_factory=list)  # of an enum
    script: Block | None = None  # of a trigger or an anonymous block
    sobject: TypeName | None = None
    events: list[str] = field(default_factory=list)
    # On a file's top class: the syntax errors inside its methods.
    syntax_errors: list[CompileProblem] = field(default_factory=list)
