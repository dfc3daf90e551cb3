"""The org's Apex as it is stored: one row for each class or trigger."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

from sfsim.database.access.permissions import Access
from sfsim.database.code import Unit
from sfsim.store.states import Present, StateTable


class FileRow(TypedDict):
    """The source of a class or trigger, and what checking it found."""

    name: str  # as ApexFile.name_for gives it
    package: NotRequired[str]
    file: str
    text: str
    api_version: float
    has_dependencies: NotRequired[bool]
    references: list[str]
    active: bool
    missing: NotRequired[
        list[str]
    ]  # in lower case: the classes and namespaces that it names and the org lacks
    errors: NotRequired[list[str]]  # the causes of those that it had when it was last checked
    is_broken: NotRequired[bool]  # it cannot run at all
    sobject: NotRequired[str]  # this and the next are a trigger's
    events: NotRequired[list[str]]


APEX_FILES = StateTable[FileRow]("apex files")  # by the keys of Program.files
APEX_NAMESPACES = StateTable[Present]("apex namespaces")  # of the projects in the org, in lower case
STORED_VALUE = "#"  # starts the names under which a job's collections and other values are stored


def unit_of(name: str, package: str, access: Access, references: Iterable[str]) -> Unit:
    """A package that came as source is not taken for a certified one, so it shares the org's limits."""
    local = name.partition(".")[2] if package else name
    return Unit(local, access, package, references=frozenset(references))
