"""An org's Apex, as one of the org's sources of classes and triggers.

Loading the compiler and the library is slow, so they are imported only when some Apex is about to run.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from sfsim.apex.stored_files import APEX_FILES, APEX_NAMESPACES, STORED_VALUE
from sfsim.database.code import DeployedClass, DeployedTrigger, Storable
from sfsim.database.transaction import Transaction
from sfsim.errors import Unsupported
from sfsim.packages.deployed import PackageCode
from sfsim.scheduler.scheduler import Scheduler

if TYPE_CHECKING:
    from sfsim.apex.deployed import DeployedApex
    from sfsim.apex.invocable import Invocables
    from sfsim.apex.machine import Machine
    from sfsim.apex.program import Program
    from sfsim.flows.values import Arguments, Fault


class ApexCode:
    def __init__(self, scheduler: Scheduler, packages: PackageCode, parent: "ApexCode | None" = None) -> None:
        """A fork starts with what its `parent` has compiled."""
        self.scheduler = scheduler
        self.packages = packages
        self.files = scheduler.db.store.state(APEX_FILES)
        self.namespaces = scheduler.db.store.state(APEX_NAMESPACES)
        self._inherited: Program | None = parent._compiled() if parent else None

    def _compiled(self) -> "Program | None":
        return self.machine.compiled if "machine" in vars(self) else self._inherited

    @cached_property
    def machine(self) -> "Machine":
        from sfsim.apex.machine import Machine

        inherited, self._inherited = self._inherited, None
        return Machine(self.scheduler, self.packages, inherited)

    @cached_property
    def _deployed(self) -> "DeployedApex":
        from sfsim.apex.deployed import DeployedApex

        return DeployedApex(self.machine)

    def types_for_flows(self) -> "Invocables | None":
        if not len(self.files):
            return None
        from sfsim.apex.invocable import invocables_of

        return invocables_of(self.machine.program)

    def call_invocable(
        self, txn: Transaction, name: str, package: str, requests: "Sequence[Arguments]"
    ) -> "Sequence[Arguments | Fault]":
        from sfsim.apex.invocable import call_invocable

        return call_invocable(self.machine, txn, name, package, requests)

    def classes(self) -> Iterable[DeployedClass]:
        """All classes, except those that cannot be parsed or whose superclass the org lacks."""
        for _, row in sorted(self.files.items()):
            with suppress(Unsupported):
                if "sobject" not in row and (found := self._deployed.find(row["name"])):
                    yield found

    @property
    def missing_names(self) -> set[str]:
        """The classes and namespaces that the code names and the org lacks, in lower case."""
        return {name for row in self.files.scan() for name in row.get("missing", ())}

    def find(self, name: str) -> Storable | None:
        if name.startswith(STORED_VALUE):
            return self._deployed.stored_value(name)
        return self._deployed.find(name) if len(self.files) else None

    def class_of(self, instance: object) -> Storable | None:
        return self._deployed.class_of(instance) if "machine" in vars(self) else None

    def triggers(self, sobject: str) -> Sequence[DeployedTrigger]:
        rows = self.files.where("sobject", sobject) if len(self.files) else ()
        return [self._deployed.trigger(row) for row in rows if row["active"] and not row.get("is_broken")]
