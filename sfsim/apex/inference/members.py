"""A field or relationship that the org lacks, and what its uses say about it."""

import re
from collections.abc import Iterable

from sfsim.apex import types
from sfsim.apex.conversions import assignable
from sfsim.apex.types import LIST, NAME, OBJECT, SOBJECT, Type, TypeInfo, TypeKind
from sfsim.errors import Unsupported
from sfsim.schema.assumptions import way_to_supply
from sfsim.schema.fields import FieldType

# The types that an assumed field can have, simplest first.
APEX_TYPES = {
    FieldType.TEXT: types.STRING,
    FieldType.NUMBER: types.DECIMAL,
    FieldType.DATE: types.DATE,
    FieldType.DATETIME: types.DATETIME,
    FieldType.ID: types.ID,
    FieldType.CHECKBOX: types.BOOLEAN,
    FieldType.TIME: types.TIME,
}
_CUSTOM_MEMBER = re.compile(r"[a-z]\w*__(?:p?c|p?r|s)", re.IGNORECASE | re.ASCII)


def is_custom(name: str) -> bool:
    return bool(_CUSTOM_MEMBER.fullmatch(name))


def unsettled_member(name: str) -> Unsupported:
    cause = f"{name} is not in this org, and the code's uses of it do not settle what it is"
    return Unsupported(cause, fix=way_to_supply("field"))


class MissingMember(TypeInfo):
    """A field or relationship that the org lacks.

    It serves as the type of the expressions that name it, and collects what each use implies.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name, TypeKind.UNKNOWN)
        self.is_relationship = name.lower().endswith(("__r", "__pr"))
        self.allowed = set(APEX_TYPES)
        self.preferred: set[FieldType] = set()  # the types that some use asks for exactly
        self.objects: set[str] = set()  # the objects that a lookup or relationship points to
        self.alike: list[MissingMember] = []  # those that it is assigned to or from, or compared with
        self.members: dict[str, MissingMember] = {}  # for a relationship, what is read through it
        self.is_set = False
        self.takes_text = False  # A String is assigned to it, so it may hold more than Ids.
        self.is_picklist = False
        self.is_list = False  # a relationship to children, or a multi-select picklist

    def member(self, name: str) -> "MissingMember":
        return self.members.setdefault(name.lower(), MissingMember(name))

    def must_be(self, *kinds: FieldType) -> None:
        self.allowed.intersection_update(kinds)

    def read_as(self, wanted: Iterable[Type]) -> None:
        """Record that its value is assigned to one of these types. An overloaded method gives several."""
        wanted = set(wanted)
        if not any(each is OBJECT or each.kind is TypeKind.UNKNOWN for each in wanted):
            self.must_be(*(k for k, of in APEX_TYPES.items() if any(assignable(of, each) for each in wanted)))
        if len(wanted) == 1:
            self.resembles(*wanted)
        elif self.is_relationship and len({each.args for each in wanted}) == 1:
            # addAll takes a List or a Set of the same records, and children are a List.
            for each in wanted:
                self.resembles(each)

    def assigned(self, given: Type) -> None:
        self.is_set = True
        self.takes_text |= given is types.STRING
        if given is not OBJECT:  # An Object, as passed to `put`, implies nothing.
            self.must_be(*(kind for kind, of in APEX_TYPES.items() if assignable(given, of)))
        self.resembles(given)

    def compared_with(self, other: Type) -> None:
        self.must_be(*(k for k, of in APEX_TYPES.items() if assignable(other, of) or assignable(of, other)))
        self.resembles(other)

    def resembles(self, other: Type) -> None:
        """Record that it is probably of this type, without ruling out any other."""
        if isinstance(other.info, MissingMember):
            self.alike.append(other.info)
            other.info.alike.append(self)
        elif other.info is LIST.info and self.is_relationship:
            self.is_list = True
            self.resembles(other.args[0])
        elif other.kind is TypeKind.SOBJECT and other not in (NAME, SOBJECT):
            self.objects.add(other.info.name)
        elif other in types.NUMBERS:
            self.preferred.add(FieldType.NUMBER)
        else:
            self.preferred.update(kind for kind, of in APEX_TYPES.items() if of is other)

    def absorb(self, other: "MissingMember") -> None:
        """Merge in the uses of `other`, which is this member as reached through a relationship."""
        self.allowed &= other.allowed
        self.preferred |= other.preferred
        self.objects |= other.objects
        self.is_set |= other.is_set
        self.takes_text |= other.takes_text
        self.is_picklist |= other.is_picklist
        self.is_list |= other.is_list
        for neighbour in other.alike:
            neighbour.alike = [self if each is other else each for each in neighbour.alike]
        self.alike += [self if each is other else each for each in other.alike]
        for each in other.members.values():
            self.member(each.name).absorb(each)
