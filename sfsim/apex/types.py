"""Apex's types and their members, whether they come from the library, the schema or users' classes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cache, cached_property
from hashlib import blake2s
from typing import Any

from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.source import CompileProblem
from sfsim.errors import Unsupported
from sfsim.schema.fields import DECIMAL_TYPES, ID_TYPES, TEXT_TYPES, Field, FieldType

INIT = "<init>"  # the name of a constructor
_ATTRIBUTE_LENGTH_MAX = 100


class TypeKind(Enum):
    PRIMITIVE = auto()
    CLASS = auto()
    INTERFACE = auto()
    ENUM = auto()
    SOBJECT = auto()
    VARIABLE = auto()  # in a library signature: T, K, V, Self or Triggered
    UNKNOWN = auto()  # valid on the platform, but sfsim lacks it. Its only value is null.


class JobWorkKind(StrEnum):
    """What `sfsim check` must see a job do, wherever its code can do it, before the job passes."""

    QUERY = "query"
    SAVE = "save"
    CALLOUT = "callout"
    ENQUEUE = "enqueue"


class TypeInfo:
    """A type without its type arguments, such as List. It holds the members, keyed by lower-case name."""

    is_virtual = False  # a library class that users' classes may extend
    sobject = ""  # For a token, a describe or their `fields`: the object whose fields may follow a dot.
    is_also_object = False  # a library class of static methods, such as Site, that has an sObject's name

    def __init__(self, name: str, kind: TypeKind) -> None:
        self.name = name
        self.kind = kind
        self.parameters: tuple[str, ...] = ()
        self.constants: dict[str, EnumValue] = {}
        self.type = Type(self)

    def __repr__(self) -> str:
        return self.name

    @property
    def qualified_name(self) -> str:
        """The name that Apex code sees, as from Type.getName()."""
        return self.name

    @cached_property
    def parent(self) -> "Type | None":
        return None

    @cached_property
    def interfaces(self) -> "tuple[Type, ...]":
        return ()

    @cached_property
    def variables(self) -> "dict[str, Variable]":
        """By name in lower case. A static one that shares its name with an instance's is `static name`."""
        return {}

    def variable(self, name: str, *, static: bool) -> "Variable | None":
        """The variable of this name. If there are two, `static` chooses between them."""
        key = name.lower()
        return (self.variables.get(f"static {key}") if static else None) or self.variables.get(key)

    @cached_property
    def methods(self) -> "dict[str, list[Method]]":
        return {}

    @cached_property
    def constructors(self) -> "list[Method]":
        return []

    @cached_property
    def ancestors(self) -> "dict[TypeInfo, int]":
        """This type and all that it inherits from, each with its distance, the nearest first."""
        return {ancestor.info: distance for distance, ancestor in enumerate(self.type.lineage())}

    @cached_property
    def missing_ancestor(self) -> "MissingClass | None":
        """The nearest ancestor that the org lacks, which may be this type itself."""
        return next((each for each in self.ancestors if isinstance(each, MissingClass)), None)

    def name_constants(self, names: list[str]) -> None:
        self.constants = {name.lower(): EnumValue(self.type, name, n) for n, name in enumerate(names)}


class PackagedClass(TypeInfo):
    """A class of a Python package. It is a model, so the real class may have members that it lacks."""


class MissingClass(TypeInfo):
    """A class whose code sfsim does not have: the org lacks it, or its file cannot be read."""

    def __init__(self, name: str, problem: CompileProblem | None = None) -> None:
        super().__init__(name, TypeKind.UNKNOWN)
        self.problem = problem  # why its file cannot be read

    def as_unsupported(self) -> Unsupported:
        if self.problem:
            return self.problem.as_unsupported()
        fix = "add it to the project or, if it belongs to a managed package, model that package"
        return Unsupported(f"{self.name} is not in this org", fix=fix)


@dataclass(frozen=True, slots=True)
class Type:
    """A type with its type arguments, such as List<Account>.

    It is also the run-time value of a System.Type.
    """

    info: TypeInfo
    args: "tuple[Type, ...]" = ()

    def __str__(self) -> str:
        name = self.info.qualified_name
        return f"{name}<{','.join(map(str, self.args))}>" if self.args else name

    @property
    def kind(self) -> TypeKind:
        return self.info.kind

    @property
    def bindings(self) -> "dict[str, Type]":
        return dict(zip(self.info.parameters, self.args, strict=False))

    def bound(self, bindings: "Mapping[str, Type]") -> "Type":
        if self.args:
            return Type(self.info, tuple(argument.bound(bindings) for argument in self.args))
        return bindings.get(self.info.name, OBJECT) if self.info.kind is TypeKind.VARIABLE else self

    def lineage(self) -> "Iterator[Type]":
        """This type, then its superclasses, then their interfaces, and last Object."""
        found, seen = [self], {self.info, OBJECT.info}

        def add(parents: "list[Type]", child: Type) -> None:
            for parent in parents:
                if parent.info not in seen:
                    seen.add(parent.info)
                    found.append(parent.bound(child.bindings) if parent.args else parent)

        for each in found:
            add([each.info.parent] if each.info.parent else [], each)
        for each in found:
            add(list(each.info.interfaces), each)
        return iter(found if self.info is OBJECT.info else [*found, OBJECT])

    def is_a(self, other: "Type") -> bool:
        """Whether this type is or inherits from the other. Type arguments are ignored."""
        return other.info in self.info.ancestors


Signature = tuple[str, tuple[Type, ...]]  # a method's name in lower case, and its parameters


@dataclass(frozen=True, eq=False)
class EnumValue:
    type: Type
    name: str
    ordinal: int

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False)
class Method:
    """A method or constructor.

    A library method has a `function`, unless it is abstract. A user's has a `declaration`.
    """

    owner: TypeInfo
    name: str
    parameters: tuple[Type, ...]
    returns: Type
    is_static: bool = False
    slot: str = ""  # the attribute that holds its compiled code, or an override of it
    declaration: nodes.Method | None = None
    function: Callable[..., Any] | None = None
    # For each parameter, whether it accepts null. Otherwise a null throws before the function runs.
    nullable: tuple[bool, ...] = ()
    receiver_is_argument: bool = False  # A null receiver throws "Argument cannot be null".
    takes: tuple[str, ...] = ()  # which of `rt` and `owner` come before the function's arguments
    cpu_us: float = 1
    work: JobWorkKind | None = None  # set if it queries, saves, calls out or enqueues
    gives_rows: bool = False  # Like a query, its result may be assigned to one record.
    takes_query: bool = False  # An inline query as its first argument is passed without being run.
    overridable: bool = False  # If the receiver's class overrides it, the override is called.

    def __str__(self) -> str:
        return f"{self.returns} {self.name}({', '.join(map(str, self.parameters))})"

    @property
    def signature(self) -> Signature:
        return self.name.lower(), self.parameters

    def has(self, modifier: str) -> bool:
        return self.declaration is not None and self.declaration.modifiers.has(modifier)


@dataclass(eq=False)
class Variable:
    """A field or a property. Without accessors it is a plain attribute of the instance or its statics."""

    owner: TypeInfo
    name: str
    type: Type
    is_static: bool = False
    getter: Method | None = None
    setter: Method | None = None
    declaration: nodes.Variable | None = field(default=None, repr=False)

    @property
    def attribute(self) -> str:
        return attribute_name(f"{self.owner.name}.{self.name}")


def attribute_name(text: str) -> str:
    """Shorten a long attribute name.

    CPython 3.11 keeps stale cache entries for long names, and can then call a function that has been freed.
    """
    if len(text) <= _ATTRIBUTE_LENGTH_MAX:
        return text
    return f"{text[: _ATTRIBUTE_LENGTH_MAX - 17]}.{blake2s(text.encode(), digest_size=8).hexdigest()}"


def type_key(name: str) -> str:
    return name.lower().removeprefix("system.")


@cache
def _library_info(key: str) -> TypeInfo:
    return TypeInfo(key, TypeKind.UNKNOWN)


def library_type(name: str) -> Type:
    """The library type of this name.

    It works before the type is declared, so that modules can load in any order.
    """
    info = _library_info(type_key(name))
    if info.name == type_key(name) and info.kind is TypeKind.UNKNOWN:
        info.name = name
    return info.type


@cache
def sobject_type(name: str) -> Type:
    """The type of an object. `name` must be spelled as in the schema."""
    info = TypeInfo(name, TypeKind.SOBJECT)
    info.parent = SOBJECT
    return info.type


def list_of(element: Type) -> Type:
    return Type(LIST.info, (element,))


def set_of(element: Type) -> Type:
    return Type(SET.info, (element,))


def map_of(key: Type, value: Type) -> Type:
    return Type(MAP.info, (key, value))


OBJECT = library_type("Object")
VOID = library_type("void")
BLOB = library_type("Blob")
BOOLEAN = library_type("Boolean")
DATE = library_type("Date")
DATETIME = library_type("Datetime")
DECIMAL = library_type("Decimal")
DOUBLE = library_type("Double")
ID = library_type("Id")
INTEGER = library_type("Integer")
LONG = library_type("Long")
STRING = library_type("String")
TIME = library_type("Time")
LIST = library_type("List")
SET = library_type("Set")
MAP = library_type("Map")
ITERABLE = library_type("Iterable")
SOBJECT = library_type("SObject")
EXCEPTION = library_type("Exception")
TYPE = library_type("Type")
# The base of every enum. Enum and Class are reserved words, so no code can name them.
ENUM = library_type("Enum")
CLASS = library_type("Class")  # the base of every user's class
NULL = TypeInfo("NULL", TypeKind.PRIMITIVE).type
UNKNOWN = TypeInfo("an unsupported value", TypeKind.UNKNOWN).type
AGGREGATE_RESULT = sobject_type("AggregateResult")
NAME = sobject_type("Name")  # a parent that may be of several types
NUMBERS = (INTEGER, LONG, DOUBLE, DECIMAL)  # each widens to those after it


_FIELD_TYPES = {
    **dict.fromkeys(TEXT_TYPES, STRING),
    **dict.fromkeys(DECIMAL_TYPES, DECIMAL),
    **dict.fromkeys(ID_TYPES, ID),
    FieldType.CHECKBOX: BOOLEAN,
    FieldType.INTEGER: INTEGER,
    FieldType.DATE: DATE,
    FieldType.DATETIME: DATETIME,
    FieldType.TIME: TIME,
    FieldType.BASE64: BLOB,
    FieldType.ADDRESS: library_type("Address"),
    FieldType.LOCATION: library_type("Location"),
}


def field_type(field: Field) -> Type:
    if field.id_list:
        return list_of(STRING)
    return OBJECT if field.any_type else _FIELD_TYPES[field.type]
