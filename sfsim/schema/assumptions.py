"""Objects and fields that a project names, but does not define.

The object holds an Unknown for each, so that every run that saves or queries it lists the assumption. An
assumed field is also marked `inferred`, which lets a real definition of any type take its place later.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from sfsim.schema.custom_objects import custom_object, custom_setting, metadata_type, platform_event
from sfsim.schema.fields import Field
from sfsim.schema.ids import USER_DOMAIN
from sfsim.schema.namespaces import local_name
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.unknowns import Treatment, Unknown, assumed

OBJECT = "object"
FIELD = "field"
FIELD_USES = ("insert", "update", "publish", "query")
_OBJECT_USES = (*FIELD_USES, "delete", "undelete")
_SUFFIX_KINDS = {"mdt": ObjectKind.METADATA, "e": ObjectKind.EVENT}
_SHORTEST_MISTYPED = 5  # shorter names often differ by one letter on purpose, as Fee and Fen do


def way_to_supply(what: str) -> str:
    return f"retrieve the real {what} into the project"


def assumed_object(name: str, kind: ObjectKind | None = None) -> SObjectType:
    """Make an object with only system fields. Without `kind`, the name's suffix decides what it is."""
    kind = kind or _SUFFIX_KINDS.get(name.rpartition("__")[2].lower(), ObjectKind.DATA)
    if kind is ObjectKind.METADATA:
        sobject = metadata_type(name, ())
    elif kind is ObjectKind.EVENT:
        sobject = platform_event(name, ())
    elif kind is ObjectKind.DATA:
        sobject = custom_object(name, ())
    else:
        sobject = custom_setting(name, (), hierarchy=kind is ObjectKind.HIERARCHY_SETTING)
    detail = "" if kind is ObjectKind.DATA else kind.value
    unknown = Unknown(OBJECT, name, _OBJECT_USES, "", Treatment.ASSUMED, detail, way_to_supply("objects"))
    return replace(sobject, unknowns=(unknown,))


def with_assumed_fields(sobject: SObjectType, fields: Iterable[Field]) -> SObjectType:
    """Return a copy with these assumed fields, replacing any of the same names."""
    fields = [replace(field, inferred=True) for field in fields]
    unknowns = [assumption_about(sobject, field, FIELD, _shape(field), "fields") for field in fields]
    return with_unknowns(sobject.with_fields(fields), unknowns)


def assumption_about(sobject: SObjectType, field: Field, kind: str, detail: str, missing: str) -> Unknown:
    """Return an assumption that is reached by setting or querying the field. `missing` names the metadata."""
    name = f"{sobject.name}.{field.name}"
    return Unknown(kind, name, FIELD_USES, field.name, Treatment.ASSUMED, detail, way_to_supply(missing))


def with_unknowns(sobject: SObjectType, unknowns: Iterable[Unknown]) -> SObjectType:
    """Return a copy with these unknowns, replacing any of the same kind, name and field."""
    merged = {(each.title.lower(), each.field): each for each in (*sobject.unknowns, *unknowns)}
    return replace(sobject, unknowns=tuple(merged.values()))


def is_assumed(sobject: SObjectType, field: Field | None = None) -> bool:
    """Whether the object or field is assumed. A field that a load or a pull inferred is known to exist."""
    return (field is None or field.inferred) and assumption_of(sobject, field) is not None


def assumption_of(sobject: SObjectType, field: Field | None = None) -> Unknown | None:
    """Return the assumption about this field or, without one, about the object itself."""
    wanted = (FIELD, field.name) if field else (OBJECT, "")
    return next((each for each in sobject.unknowns if (each.kind, each.field) == wanted), None)


def likely_objects(relationship: str, *, is_list: bool = False) -> Iterator[str]:
    """The objects that a relationship may lead to: its whole name, then the name without leading words."""
    namespace, _, stem = relationship.rpartition("__")[0].rpartition("__")
    stems = [re.sub(r"(_?Id|_ID)?\d*$", "", stem)]
    if is_list:
        stems += [re.sub(plural, one, stems[0]) for plural, one in (("ies$", "y"), ("s$", ""), ("es$", ""))]
    for each in stems:
        for word in re.finditer(r"^|(?<=_)|(?<=[a-z])(?=[A-Z])", each):
            ending = each[word.start() :]
            yield from (f"{namespace}__{ending}__c", f"{ending}__c", ending.replace("_", ""))


def _shape(field: Field) -> str:
    return f"lookup to {' or '.join(field.reference_to)}" if field.reference_to else field.type.value


def likely_typo(name: str, known: Iterable[str], shortest: int = _SHORTEST_MISTYPED) -> str | None:
    """Return the known name that is one typing mistake away, if there is one.

    Names that differ in a digit, as Phone2__c and Phone3__c do, are usually two real things.
    """
    close = (each for each in known if _is_one_slip_apart(name.lower(), each.lower()))
    return next((each for each in close if len(_stem(each)) >= shortest), None)


def _stem(name: str) -> str:
    return local_name(name).rpartition("__")[0] or name


def mistyped_field(sobject: SObjectType, name: str) -> str | None:
    """The defined field or relationship of which this name is a likely typo."""
    defined = [each for each in sobject.fields if not is_assumed(sobject, each)]
    return likely_typo(name, (text for each in defined for text in (each.name, each.relationship)))


def _is_one_slip_apart(first: str, second: str) -> bool:
    """Whether one letter was added, dropped or changed, or two neighbours were swapped."""
    if abs(len(first) - len(second)) > 1 or first == second:
        return False
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    while first and second and first[-1] == second[-1]:
        first, second = first[:-1], second[:-1]
    if any(letter.isdigit() for letter in first + second):
        return False
    return max(len(first), len(second)) == 1 or (len(first) == 2 and first == second[::-1])


def assumed_standard_user(username: str) -> Unknown:
    return assumed("user", username, "active, a Standard User", "load an export of User")


def assumed_label(name: str) -> Unknown:
    return assumed("label", name, fix=way_to_supply("labels"))


def assumed_label_text(name: str) -> str:
    """A missing label's name serves as its text. Orgs often keep a job's recipients in a label."""
    return f"{name}@{USER_DOMAIN}" if re.search("mail|recipient", name, re.IGNORECASE) else name


def mistyped_label(name: str, labels: Collection[str]) -> str | None:
    """The label of which this name is a likely typo. `labels` has the org's names in lower case."""
    return None if name.lower() in labels else likely_typo(name, labels)
