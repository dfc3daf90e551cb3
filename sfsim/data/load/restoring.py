"""Writes converted batches into the org, in an order in which each row's parents are there first."""

from collections.abc import Callable

from sfsim.data.load.batch import Batch, check_required, check_unique
from sfsim.data.load.parents import is_setup, note_missing_parents, parents_first, resolve_keys
from sfsim.data.load.summary import LoadedFile
from sfsim.data.load.tallies import own_ids
from sfsim.data.load.users import UserCompleter
from sfsim.data.load.writing import BatchWriter, assign_ids
from sfsim.database.database import Database
from sfsim.project.problems import Problems
from sfsim.schema.auto_numbers import highest_number
from sfsim.schema.fields import ID_TYPES

Progress = Callable[[int, int], None]


class Restorer:
    def __init__(
        self, db: Database, batches: list[Batch], notes: list[str], progress: Progress | None
    ) -> None:
        self._db = db
        self._batches = parents_first(db.schema, batches)
        self._people = UserCompleter(db, notes)
        self._progress = progress
        self._done = 0
        self._total = sum(len(batch.sheet) for batch in batches)

    def run(self, *, triggers: bool) -> list[LoadedFile]:
        db, batches = self._db, self._batches
        self._assign_ids()
        self._continue_auto_numbers()
        files = self._write_all([batch for batch in batches if is_setup(db.schema, batch)], triggers=False)
        for batch in batches:
            self._people.add_missing(batch)
        self._people.settle_profiles(batches)
        files += self._write_all(batches[len(files) :], triggers=triggers)
        self._people.note_added()
        for batch in batches:
            note_missing_parents(db, batch)
        return files

    def _assign_ids(self) -> None:
        for batch in self._batches:
            for name, values in batch.values.items():
                if self._db.schema[batch.object].by_name[name].type in ID_TYPES:
                    self._db.store.sequences.skip_past(own_ids(values))
        for batch in self._batches:
            assign_ids(self._db, batch)

    def _continue_auto_numbers(self) -> None:
        """Moves auto-numbers on, so that a new record does not repeat a loaded one."""
        counters = self._db.store.sequences.counters
        for batch in self._batches:
            for field in self._db.schema[batch.object].auto_numbered_fields:
                if highest := highest_number(field.auto_number, batch.values.get(field.name, ())):
                    name = f"{batch.object}.{field.name}"
                    counters[name] = max(highest, counters.get(name, 0))

    def _write_all(self, batches: list[Batch], *, triggers: bool) -> list[LoadedFile]:
        problems, files = Problems(), []
        for batch in batches:
            with problems.noted():
                files.append(self._write(batch, triggers=triggers))
            if triggers:  # the next file's triggers would run on incomplete data
                problems.raise_any()
        problems.raise_any()
        return files

    def _write(self, batch: Batch, *, triggers: bool) -> LoadedFile:
        db = self._db
        resolve_keys(db, batch, self._batches[self._batches.index(batch) :], self._people)
        loaded = BatchWriter(db, batch, self._advance).write(triggers=triggers)
        if batch.object == "User":
            self._people.complete_users(batch)
        check_required(db, batch)
        check_unique(db, batch)
        return loaded

    def _advance(self, rows: int) -> None:
        self._done += rows
        if self._progress:
            self._progress(self._done, self._total)
