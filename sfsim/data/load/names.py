"""The names by which files call an object's fields: API names, labels, and the headers of reports."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType

_NOT_A_LETTER = re.compile(r"[\W_]+")
_SUFFIX = re.compile(r"__(?:c|r|mdt)\Z", re.IGNORECASE)
_NEAR_MISS_LETTERS_MIN = 4
_ACTIVITY_LABELS = {"Date": "ActivityDate", "Assigned": "OwnerId"}
_REPORT_LABELS = {  # where a report's header is not the field's label
    "Contact": {"Mobile": "MobilePhone"},
    "Lead": {
        "Mobile": "MobilePhone",
        "No. of Employees": "NumberOfEmployees",
        "Company / Account": "Company",
        "Create Date": "CreatedDate",
    },
    "Case": {"Date/Time Opened": "CreatedDate", "Date/Time Closed": "ClosedDate"},
    "Task": _ACTIVITY_LABELS,
    "Event": _ACTIVITY_LABELS,
}


def name_key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return _NOT_A_LETTER.sub("", name).lower()


def is_custom(name: str) -> bool:
    return bool(_SUFFIX.search(name))


def bare(name: str) -> str:
    """An API name without its namespace and suffix."""
    return _SUFFIX.sub("", name).rpartition("__")[2]


class FieldNames:
    def __init__(self, sobject: SObjectType) -> None:
        self._sobject = sobject

    def fields(self, header: str) -> list[Field]:
        """The fields that a header can mean. Only a label can mean several."""
        if field := self._sobject.field(header):
            return [field]
        if is_custom(header):  # Status__c is not Status, but a namespace may have been added or dropped
            custom = (field for field in self._sobject.fields if field.custom)
            return [f for f in custom if _same_but_for_namespace(f.name, header)]
        names = self._with_report_labels
        owners = (
            name_key(self._sobject.label),
            name_key(bare(self._sobject.name)),
        )  # as in "Rule: Created Date"
        wanted = name_key(header)
        tries = (wanted, *(wanted.removeprefix(owner * n) for n in (1, 2) for owner in owners))
        return next((names[each] for each in tries if each in names), [])

    def parent_name(self, header: str) -> list[Field]:
        """The lookups whose parent's name a report shows under this header, such as "Account Name"."""
        wanted = name_key(header)
        if wanted.endswith("name") and not is_custom(header):
            named = self.fields(wanted.removesuffix("name").removesuffix("full"))
            return [field for field in named if field.type is FieldType.LOOKUP]
        return []

    def near_miss(self, header: str) -> list[Field]:
        """The fields whose name is one typo away."""
        wanted = name_key(bare(header))
        near = [name for name in self._by_key if is_near_miss(wanted, name)]
        return [f for name in near for f in self._by_key[name] if f.custom or not is_custom(header)]

    @cached_property
    def _by_key(self) -> dict[str, list[Field]]:
        names: dict[str, list[Field]] = {}
        for rank in self._ranks():
            found: dict[str, list[Field]] = {}
            for name, field in rank:
                found.setdefault(name_key(name), []).append(field)
            names = found | names
        return names

    @cached_property
    def _with_report_labels(self) -> dict[str, list[Field]]:
        in_reports = _REPORT_LABELS.get(self._sobject.name, {})
        return {
            name_key(label): [self._sobject.by_name[name]] for label, name in in_reports.items()
        } | self._by_key

    def is_report_label(self, header: str) -> bool:
        return name_key(header) in self._with_report_labels and name_key(header) not in self._by_key

    def _ranks(self) -> Iterator[list[tuple[str, Field]]]:
        """Names with their fields. An earlier list wins over a later one."""
        fields, lookups = self._sobject.fields, self._sobject.lookups
        yield [(field.label, field) for field in fields if field.createable and " " in field.label]
        yield [(field.name, field) for field in fields]
        yield [(field.label, field) for field in fields]
        yield [(bare(field.name), field) for field in fields if field.custom]
        yield [(field.relationship, field) for field in lookups]
        yield [(field.label.removesuffix(" ID"), field) for field in lookups]
        yield [(f"{bare(field.name)} ID", field) for field in lookups if field.custom]


def _same_but_for_namespace(name: str, other: str) -> bool:
    return name_key(bare(name)) == name_key(bare(other)) and min(name.count("__"), other.count("__")) == 1


def is_near_miss(name: str, other: str) -> bool:
    """Whether one letter was added, dropped, changed or swapped. Address1 is no typo for Address2."""
    if len(name) < _NEAR_MISS_LETTERS_MIN or abs(len(name) - len(other)) > 1:
        return False
    if re.findall(r"\d", name) != re.findall(r"\d", other):
        return False
    while name and name[:1] == other[:1]:
        name, other = name[1:], other[1:]
    is_swap = name[:2] == other[1::-1] and name[2:] == other[2:]
    return is_swap or name[1:] in (other, other[1:]) or name == other[1:]


class KnownHeaders:
    """Tells a header from a title or a record, before the file's object is known."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._keys = _field_keys(schema.everyday)

    def test_for(self, *object_names: str) -> Callable[[str], bool]:
        """A test for the fields of the everyday objects, and of the objects with these names."""
        keys = self._keys | _field_keys(
            each for name in object_names for each in labelled(self._schema, name)
        )
        return lambda text: name_key(text) in keys or (is_custom(text) and text.isidentifier())


def labelled(schema: Schema, name: str) -> list[SObjectType]:
    """The standard objects that have this name or label, in the singular or the plural."""
    wanted = name_key(name)
    return schema.labelled(lambda text: wanted.removesuffix("s") == name_key(text).removesuffix("s"))


def _field_keys(objects: Iterable[SObjectType]) -> set[str]:
    return {name_key(name) for each in objects for field in each.fields for name in (field.name, field.label)}
