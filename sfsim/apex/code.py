"""An org's Apex, as one of its code sources. An org that has none loads nothing else of this package."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NotRequired, TypedDict

from sfsim.database.access.permissions import Access
from sfsim.database.code import DeployedClass, DeployedTrigger, Storable, Unit
from sfsim.errors import Unsupported
from sfsim.packages.deployed import PackageCode
from sfsim.scheduler.scheduler import Scheduler
from sfsim.store.states import Present, StateTable

if TYPE_CHECKING:
    from sfsim.apex.invocable import Invocables
    from sfsim.apex.machine import Machine
    from sfsim.apex.program import Program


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


class ApexCode:
    def __init__(self, scheduler: Scheduler, packages: PackageCode, parent: "ApexCode | None" = None) -> None:
        """A fork starts with what its `parent` has compiled."""
        self.scheduler = scheduler
        self.packages = packages
        self.files = scheduler.db.store.state(APEX_FILES)
        self.namespaces = scheduler.db.store.state(APEX_NAMESPACES)
        self.compiled: Program | None = parent.compiled if parent else None

    @cached_property
    def machine(self) -> "Machine":
        from sfsim.apex.machine import Machine

        return Machine(self)

    def types_for_flows(self) -> "Invocables | None":
        if not len(self.files):
            return None
        from sfsim.apex.invocable import invocables_of

        return invocables_of(self.machine.program)

    def classes(self) -> Iterable[DeployedClass]:
        """Without those that cannot be read, or whose superclass the org lacks."""
        for _, row in sorted(self.files.items()):
            with suppress(Unsupported):
                if "sobject" not in row and (found := self.machine.find(row["name"])):
                    yield found

    @property
    def missing_names(self) -> set[str]:
        """In lower case: the classes and namespaces that the code names and the org lacks."""
        return {name for row in self.files.scan() for name in row.get("missing", ())}

    def find(self, name: str) -> Storable | None:
        if name.startswith(STORED_VALUE):
            return self.machine.stored_value(name)
        return self.machine.find(name) if len(self.files) else None

    def class_of(self, instance: object) -> Storable | None:
        return self.machine.class_of(instance) if "machine" in vars(self) else None

    def triggers(self, sobject: str) -> Sequence[DeployedTrigger]:
        rows = self.files.where("sobject", sobject) if len(self.files) else ()
        return [self.machine.trigger(row) for row in rows if row["active"] and not row.get("is_broken")]


def unit_of(name: str, package: str, access: Access, references: Iterable[str]) -> Unit:
    """A package that came as source is not taken for a certified one, so it shares the org's limits."""
    local = name.partition(".")[2] if package else name
    return Unit(local, access, package, references=frozenset(references))
