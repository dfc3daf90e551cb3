"""Save, the state that all the stages of a save share. sfsim.database.dml.order lists the stages."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from sfsim.database.dml.change import Change, Operation, Options
from sfsim.database.dml.row_changes import RowChanges
from sfsim.database.dml.steps import Step
from sfsim.database.transaction import Transaction
from sfsim.records.rule_headers import NO_HEADERS, RuleHeaders
from sfsim.schema.objects import SObjectType
from sfsim.store.table import Row

Stage = Callable[["Save"], object]
Cascaded = dict[str, set[str]]  # by object: the Ids that a delete cascades to


class OnlyFor:
    """A stage that only objects which pass a test need. Most objects' saves leave most of these out."""

    def __init__(self, test: Callable[[SObjectType], object], stage: Stage) -> None:
        self.test = test
        self.stage = stage

    def __call__(self, save: "Save") -> None:
        if self.test(save.sobject):
            self.stage(save)


def only_for(test: Callable[[SObjectType], object]) -> Callable[[Stage], Stage]:
    return partial(OnlyFor, test)


class Automation:
    """Where flows and rules, which are higher layers, register their stages. Get it with `db.part`."""

    def __init__(self) -> None:
        # Each returns its stages for a save. Every save calls them all, so they must be quick when they have
        # none.
        self.sources: list[Callable[[Save], Mapping[Step, Stage]]] = []
        self.open_saves: list[Save] = []  # those that have begun and not ended, the outermost first
        # Called with the Id of each deleted row, also in a cascade.
        self.on_delete: list[Callable[[str], None]] = []

    def stages_for(self, save: "Save") -> dict[Step, Stage]:
        """Collect the stages for this save. No two sources may supply the same step."""
        stages: dict[Step, Stage] = {}
        for source in self.sources:
            stages.update(source(save))
        return stages


class Save:
    """Up to 200 records of one object, on their way through an insert, update, delete or undelete.

    A stage fails single records with `change.fail`. Later stages skip those, and the statement then decides
    whether the others stay saved.
    """

    def __init__(
        self,
        txn: Transaction,
        sobject: SObjectType,
        operation: Operation,
        changes: list[Change],
        options: Options,
        cascaded: Cascaded | None = None,
    ) -> None:
        self.txn = txn
        self.store = txn.db.store
        self.sobject = sobject
        self.operation = operation
        self.changes = changes
        self.options = options
        self.cascaded = {} if cascaded is None else cascaded  # The pieces of a statement share it.
        self.triggers = txn.db.code.triggers_on(sobject.name)
        self.writer = txn.db.writer(sobject, txn.user_id)
        # A data load already has the real org's derived values and rows, so side effects would double them.
        self.has_effects = not options.kept
        self.written = RowChanges(txn, has_effects=self.has_effects)

    @property
    def passing(self) -> list[Change]:
        """The records that have not failed so far."""
        return [change for change in self.changes if not change.errors]

    def outermost(self) -> list[Change]:
        """The passing records, except those for which this is a recursive save.

        A save is recursive for a record whose earlier save has not ended, as when its after trigger updates
        it. Flows, processes and workflow, assignment and escalation rules skip such a record.
        """
        outer_ids = {
            change.new.get("Id")
            for outer in self.txn.db.part(Automation).open_saves
            if outer is not self and outer.sobject.name == self.sobject.name
            for change in outer.changes
        }
        return [each for each in self.passing if not (each.old and each.old["Id"] in outer_ids)]

    def stored_row(self, change: Change) -> Row | None:
        """Return a written record as it is now, after any recursive saves, or None if one deleted it."""
        return self.store.table(self.sobject.name).get(change.new["Id"])

    def headers_of(self, change: Change) -> RuleHeaders:
        """Return the statement's rule headers or, if it has none, the record's own."""
        return change.record.headers if self.options.headers is NO_HEADERS else self.options.headers

    def take_out(self, changes: Sequence[Change]) -> None:
        """Remove these changes from the save, so that later stages do not see them."""
        taken = set(map(id, changes))
        self.changes = [each for each in self.changes if id(each) not in taken]

    def run(self, stages: Sequence[Stage | Step]) -> None:
        automation = self.txn.db.part(Automation)
        supplied = automation.stages_for(self)
        automation.open_saves.append(self)
        try:
            for stage in stages:
                if callable(stage):
                    stage(self)
                elif supplied and stage in supplied:
                    supplied[stage](self)
        finally:
            automation.open_saves.pop()
