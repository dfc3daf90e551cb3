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
    # The classes and namespaces that it names and the org lacks, in lower case.
    missing: NotRequired[list[str]]
    errors: NotRequired[list[str]]  # the messages of its errors when it was last checked
    is_broken: NotRequired[bool]  # it cannot run at all
    sobject: NotRequired[str]  # Only a trigger has `sobject` and `events`.
    events: NotRequired[list[str]]


APEX_FILES = StateTable[FileRow]("apex files")  # by the keys of Program.files
APEX_NAMESPACES = StateTable[Present]("apex namespaces")  # of the projects in the org, in lower case
STORED_VALUE = "#"  # The prefix of the names under which a job's collections and library values are stored.


def unit_of(name: str, package: str, access: Access, references: Iterable[str]) -> Unit:
    """Describe a class or trigger to the transaction.

    A package that was installed from source is not treated as certified, so it shares the org's limits.
    """
    local = name.partition(".")[2] if package else name
    return Unit(local, access, package, references=frozenset(references))
