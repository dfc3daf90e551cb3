"""A class that a user wrote, as a type. Its members and parents are resolved when they are first needed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import ApexSource, CompileProblem
from sfsim.apex.types import (
    CLASS,
    ENUM,
    EXCEPTION,
    INIT,
    STRING,
    UNKNOWN,
    VOID,
    Method,
    Signature,
    Type,
    TypeInfo,
    TypeKind,
    Variable,
    attribute_name,
)
from sfsim.errors import did_you_mean
from sfsim.schema.catalog import Schema
from sfsim.schema.namespaces import full_name

USER_MODE_FROM = 67  # from this API version, classes share and queries check permissions by default
_PRIVATE_STAYS_FROM = 61  # before this API version, a subclass overrides private methods too
ANCESTORS_MAX = 100
ONLY_GLOBAL = "outside its namespace, only what is global can be used"
_SUGGESTIONS_MAX = 50  # for each file, because every suggestion searches all known names
EXCEPTION_CONSTRUCTORS = ((), (STRING,), (EXCEPTION,), (STRING, EXCEPTION))
_KINDS = {"interface": TypeKind.INTERFACE, "enum": TypeKind.ENUM}
_OPEN_TO_ALL = frozenset({"global", "webservice"})
_OPEN = _OPEN_TO_ALL | {"public"}
_DISPATCHED = frozenset({"public", "global", "protected", "virtual", "abstract", "override"})
_SHARING = {"with sharing": True, "without sharing": False}


@dataclass(frozen=True)
class ApexFile:
    source: ApexSource
    api_version: float
    has_dependencies: bool = False  # True if it may name classes, objects and fields that the org lacks.
    package: str = ""  # The namespace of its installed package. Empty for the org's own code.

    def name_for(self, declared: str) -> str:
        """The name under which sfsim keeps the class or trigger. Only a package's has a namespace prefix."""
        return f"{self.package}.{declared}" if self.package else declared


class TypeResolver(Protocol):
    """What a class needs from its Program. Resolving a name there may in turn load another class."""

    schema: Schema
    parents_being_resolved: int

    def resolve(self, name: nodes.TypeName, scope: "UserClass") -> Type: ...

    def find(self, name: str, scope: "UserClass | None" = None) -> Type | None: ...


class UserClass(TypeInfo):
    """A class, interface or enum. Triggers and anonymous blocks are classes too, with only static members."""

    def __init__(
        self, program: TypeResolver, tree: nodes.Class, file: ApexFile, outer: "UserClass | None" = None
    ) -> None:
        is_nested = outer is not None and outer.tree.kind != "anonymous"
        name = f"{outer.name}.{tree.name}" if outer and is_nested else file.name_for(tree.name)
        super().__init__(name, _KINDS.get(tree.kind, TypeKind.CLASS))
        self.program = program
        self.tree: nodes.Class = tree
        self.file = file
        self.outer = outer
        self.top: UserClass = outer.top if outer else self
        # The classes whose members its code can name without a prefix.
        self.scopes = (self, outer) if outer else (self,)
        # The next three are shared by all the classes in one file.
        self.problems: list[CompileProblem] = outer.problems if outer else list(tree.syntax_errors)
        # The full names of the top-level classes that the file uses.
        self.references: set[str] = outer.references if outer else set()
        # The classes that the file names and the org lacks, each with the offset of its first use.
        self.missing: dict[str, int] = outer.missing if outer else {}
        # By the offset of the declaration that has the problem.
        self._problem_at: dict[int, CompileProblem] = {}
        self.is_outline_checked = False
        self.inner = {
            member.name.lower(): UserClass(program, member, file, self)
            for member in tree.members
            if isinstance(member, nodes.Class)
        }
        self.name_constants(tree.constants)
        self.linked: Any = None  # its Python class, once the linker has made it
        self.overload_cache: dict[object, Any] = {}  # The compiler's method lookups from this class.
        self._resolving_parent = False

    @property
    def namespace(self) -> str:
        return self.file.package or self.program.schema.namespace

    @property
    def qualified_name(self) -> str:
        is_whole = self.file.package or not self.namespace or self.top.tree.kind == "anonymous"
        return self.name if is_whole else f"{self.namespace}.{self.name}"

    @property
    def mark_name(self) -> str:
        """The name of its file in coverage marks.

        It includes the kind, because a trigger and a class may share a name.
        """
        return f"{self.top.tree.kind} {self.top.name}"

    def api_name(self, written: str) -> str:
        """The full name of an object, field or relationship, as this class's namespace resolves it."""
        return full_name(written, self.namespace)

    def has(self, modifier: str) -> bool:
        return self.tree.modifiers.has(modifier)

    def report(self, at: int, cause: str, fix: str | None = None, *, breaks_job_rule: bool = False) -> None:
        """Record a problem in the declaration that starts at offset `at`: the class's own, or a member's."""
        self.problems.append(problem := self.file.source.problem(at, cause, fix))
        problem.breaks_job_rule = breaks_job_rule
        self._problem_at.setdefault(at, problem)

    def problem_in(self, declaration: nodes.Node) -> CompileProblem | None:
        """The problem that stops a run which uses this member.

        One in the class's own declaration stops all its members.
        """
        return self._problem_at.get(self.tree.at) or self._problem_at.get(declaration.at)

    def can_access(self, owner: "UserClass", modifiers: nodes.Modifiers) -> bool:
        """Whether this class may use a member or inner type of `owner` that has these modifiers."""
        opening = _OPEN if owner.file.package == self.file.package else _OPEN_TO_ALL
        if (
            owner.top is self.top
            or owner.kind is TypeKind.INTERFACE
            or not opening.isdisjoint(modifiers.words)
        ):
            return True
        if modifiers.has("@testvisible") and self.is_test:
            return True
        return "protected" in modifiers.words and any(owner in each.ancestors for each in self.scopes)

    def check_access_to(self, at: int, of: Type) -> None:
        """Raise a CompileProblem if this class may not name the type."""
        info = of.info
        if not isinstance(info, UserClass):
            return
        if info.is_hidden_from(self.file.package):
            raise self.file.source.problem(at, f"Type is not visible: {info}", ONLY_GLOBAL)
        if info.outer and not self.can_access(info.outer, info.tree.modifiers):
            raise self.file.source.problem(at, f"Type is not visible: {info}")

    def is_hidden_from(self, package: str) -> bool:
        return self.file.package != package and not self.has("global")

    def suggestion(self, name: str, known: Iterable[str]) -> str | None:
        return did_you_mean(name, known) if len(self.problems) < _SUGGESTIONS_MAX else None

    def resolve(self, name: nodes.TypeName, member: nodes.Member | None = None) -> Type:
        """Resolve a type that a member's declaration names or, without `member`, the class's own.

        If there is no such type, this records the problem and returns UNKNOWN.
        """
        try:
            return self.program.resolve(name, self)
        except CompileProblem as problem:
            self.problems.append(problem)
            self._problem_at.setdefault((member or self.tree).at, problem)
            return UNKNOWN

    @property
    def superclass(self) -> "UserClass | None":
        """The parent class, if a user wrote that too.

        None while the parent's name is still being resolved.
        """
        parent = None if self._resolving_parent else self.parent
        return parent.info if parent and isinstance(parent.info, UserClass) else None

    @property
    def is_test(self) -> bool:
        return self.top.has("@istest")

    @property
    def checks_permissions(self) -> bool:
        return self.file.api_version >= USER_MODE_FROM or self.top.tree.kind == "anonymous"

    @cached_property
    def sharing(self) -> bool | None:
        """True for `with sharing`, False for `without sharing`, and None if it follows its caller."""
        if self.tree.script:
            return self.tree.kind == "anonymous"
        if declared := [shares for word, shares in _SHARING.items() if self.has(word)]:
            return declared[0]
        if self.has("inherited sharing"):
            return None
        if self.superclass and self.superclass.sharing is not None:
            return self.superclass.sharing
        return True if self.file.api_version >= USER_MODE_FROM else None

    @property
    def shares_as_entry_point(self) -> bool:
        """Whether sharing rules apply when the platform itself calls this class."""
        return self.has("inherited sharing") if self.sharing is None else self.sharing

    @cached_property
    def parent(self) -> Type | None:
        if self.kind is not TypeKind.CLASS:
            return ENUM if self.kind is TypeKind.ENUM else None
        if not self.tree.extends:
            return CLASS
        if self.program.parents_being_resolved > ANCESTORS_MAX:
            return self._too_many_ancestors()
        self._resolving_parent = True
        self.program.parents_being_resolved += 1
        try:
            parent = self.resolve(self.tree.extends[0])
            ancestor, count = parent.info, 1
            while isinstance(ancestor, UserClass) and not ancestor._resolving_parent and ancestor.superclass:
                ancestor, count = ancestor.superclass, count + 1
        finally:
            self._resolving_parent = False
            self.program.parents_being_resolved -= 1
        if ancestor is self or (isinstance(ancestor, UserClass) and ancestor._resolving_parent):
            self.report(self.tree.at, f"Circular class hierarchy: {self.name}")
            return CLASS
        return parent if count <= ANCESTORS_MAX else self._too_many_ancestors()

    def _too_many_ancestors(self) -> Type:
        self.report(self.tree.at, f"classes extend one another more than {ANCESTORS_MAX} deep")
        return CLASS

    @cached_property
    def interfaces(self) -> tuple[Type, ...]:
        return tuple(
            map(self.resolve, self.tree.extends if self.kind is TypeKind.INTERFACE else self.tree.implements)
        )

    @cached_property
    def variables(self) -> dict[str, Variable]:
        found: dict[str, Variable] = {}
        declared = [member for member in self.tree.members if isinstance(member, nodes.Variable)]
        of_instances = {each.name.lower() for each in declared if "static" not in each.modifiers.words}
        for member in declared:
            variable, key = self._variable(member), member.name.lower()
            # Reported: a static variable and an instance variable may have the same name.
            if variable.is_static and key in of_instances:
                key = f"static {key}"
            if key in found:
                self.report(member.at, f"Duplicate field: {member.name}")
            found[key] = variable
        return found

    def _variable(self, member: nodes.Variable) -> Variable:
        is_static = "static" in member.modifiers.words
        of = self.resolve(member.type, member)
        variable = Variable(self, member.name, of, is_static, declaration=member)
        for kind, accessor in member.accessors.items():
            if accessor.body:
                value = [nodes.Parameter(accessor.at, member.type, "value")] if kind == "set" else []
                name = f"__sfdc_{member.name}"  # as in the platform's stack traces
                tree = nodes.Method(accessor.at, name, member.modifiers, member.type, value, accessor.body)
                slot = attribute_name(f"{'static ' * is_static}{kind} {variable.attribute}")
                if value:
                    variable.setter = Method(self, name, (variable.type,), VOID, is_static, slot, tree)
                else:
                    variable.getter = Method(self, name, (), variable.type, is_static, slot, tree)
        return variable

    @cached_property
    def signatures(self) -> dict[Signature, Method]:
        """The methods and constructors that this class itself declares."""
        found: dict[Signature, Method] = {}
        for member in self.tree.members:
            if isinstance(member, nodes.Method):
                method = self._method(member)
                if (first := found.setdefault(method.signature, method)) is not method:
                    self._report_duplicate(member, method, first)
        return found

    def _report_duplicate(self, member: nodes.Method, method: Method, first: Method) -> None:
        if UNKNOWN not in method.parameters:  # An unknown parameter type has had its own error already.
            self.report(member.at, f"Method already defined: {method} in {self.name}")
            assert first.declaration
            self._problem_at[first.declaration.at] = self._problem_at[member.at]

    @cached_property
    def methods(self) -> dict[str, list[Method]]:
        found: dict[str, list[Method]] = {}
        for (name, _), method in self.signatures.items():
            if name != INIT:
                found.setdefault(name, []).append(method)
        return found

    @cached_property
    def constructors(self) -> list[Method]:
        declared = [method for method in self.signatures.values() if method.name == INIT]
        implicit = EXCEPTION_CONSTRUCTORS if self.type.is_a(EXCEPTION) else () if declared else ((),)
        return declared + [
            Method(self, INIT, parameters, self.type, slot=self._slot("new ", parameters))
            for parameters in implicit
            if self.kind is TypeKind.CLASS and (INIT, parameters) not in self.signatures
        ]

    def _method(self, member: nodes.Method) -> Method:
        # A bad parameter type in an override stops the whole class. Otherwise the override would never be
        # called, and the parent's method would silently run in its place.
        blamed = None if member.modifiers.has("override") else member
        parameters = tuple(self.resolve(parameter.type, blamed) for parameter in member.parameters)
        if not member.returns:
            return Method(self, INIT, parameters, self.type, False, self._slot("new ", parameters), member)
        words = member.modifiers.words
        is_private = self.kind is TypeKind.CLASS and words.isdisjoint(_DISPATCHED)
        if "static" in words or (is_private and self.file.api_version >= _PRIVATE_STAYS_FROM):
            slot = self._slot(f"{member.name} of ", parameters)
        else:
            slot = attribute_name(f"{member.name}({','.join(map(str, parameters))})".lower())
        returns = self.resolve(member.returns, member)
        return Method(self, member.name, parameters, returns, "static" in words, slot, member)

    def _slot(self, prefix: str, parameters: tuple[Type, ...]) -> str:
        """An attribute name that includes the class's name, so that no subclass can override the method."""
        return attribute_name(f"{prefix}{self.name}({','.join(map(str, parameters))})")

    def bodies(self) -> list[Method]:
        """The methods, property accessors and constructors that have code to compile."""
        accessors = [each for v in self.variables.values() for each in (v.getter, v.setter) if each]
        methods = [each for overloads in self.methods.values() for each in overloads]
        return [*(m for m in methods if m.declaration and m.declaration.body), *accessors, *self.constructors]

    def with_inner_classes(self) -> list["UserClass"]:
        return [self, *(each for inner in self.inner.values() for each in inner.with_inner_classes())]

    def initializers(self, *, static: bool) -> list[nodes.Variable | nodes.Initializer]:
        return self._initializers[static]

    @cached_property
    def _initializers(self) -> dict[bool, list[nodes.Variable | nodes.Initializer]]:
        found: dict[bool, list[nodes.Variable | nodes.Initializer]] = {True: [], False: []}
        for member in self.tree.members:
            if isinstance(member, nodes.Initializer) or (isinstance(member, nodes.Variable) and member.value):
                found["static" in member.modifiers.words].append(member)
        found[True].sort(key=lambda member: not _is_constant(member))
        return found


def _is_constant(member: nodes.Variable | nodes.Initializer) -> bool:
    """Reported: a final static with a literal value is set before all others, wherever it stands."""
    is_literal = isinstance(member, nodes.Variable) and isinstance(member.value, nodes.Literal)
    return is_literal and member.modifiers.has("final")
