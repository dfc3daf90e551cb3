"""Writing a batch: straight into the store, or through the save path with its triggers."""

from collections.abc import Callable

from sfsim.data.load.batch import Batch
from sfsim.data.load.summary import LoadedFile
from sfsim.database.behaviour import behaviour_of
from sfsim.database.database import Database
from sfsim.database.dml import Operation, Options, save
from sfsim.database.dml.change import ROWS_PER_PIECE
from sfsim.database.dml.checks import unknown_stages
from sfsim.database.rows import assign
from sfsim.database.transaction import Transaction
from sfsim.errors import DmlException, PlatformError
from sfsim.records.record import Record
from sfsim.schema.fields import FieldType
from sfsim.schema.objects import ObjectKind
from sfsim.schema.unknowns import caveat
from sfsim.store.table import Row
from sfsim.words import counted


def assign_ids(db: Database, batch: Batch) -> None:
    """Rows without an Id get one. A custom setting takes the place of the row with its owner or name."""
    sobject, ids = db.schema[batch.object], batch.values["Id"]
    if sobject.kind in (ObjectKind.HIERARCHY_SETTING, ObjectKind.LIST_SETTING):
        _match_settings(db, batch, "SetupOwnerId" if "SetupOwnerId" in sobject.by_name else "Name")
    if None in ids:
        if sobject.kind is ObjectKind.DATA and (earlier := len(db.store.table(sobject.name))):
            added = counted(ids.count(None), "row")
            batch.sheet.note(f"added {added} without an Id beside the {earlier:,} that the org had.")
        ids[:] = [record_id or db.store.sequences.new_id(sobject.key_prefix) for record_id in ids]


def _match_settings(db: Database, batch: Batch, key: str) -> None:
    ids, table = batch.values["Id"], db.store.table(batch.object)
    if key == "SetupOwnerId" and key not in batch.keys:
        if key not in batch.values and not all(each in table for each in ids):
            if len(ids) > 1:
                raise batch.sheet.error("nothing says to whom each setting applies", f"export {key} too")
            batch.values[key] = [None]
        org_id = db.organization["Id"]  # the org-wide row of an export names the org that it came from
        owners = batch.values.get(key, [])
        owners[:] = [org_id if not owner or owner[:3] == org_id[:3] else owner for owner in owners]
    for number, value in enumerate(batch.values.get(key, ())):
        for row in table.where(key, value, folded=key == "Name") if value else ():
            ids[number] = ids[number] or row["Id"]
            if ids[number] != row["Id"]:
                table.remove(row["Id"])
                table.put(ids[number], row | {"Id": ids[number]})


class BatchWriter:
    def __init__(self, db: Database, batch: Batch, advance: Callable[[int], None]) -> None:
        self._db = db
        self._batch = batch
        self._advance = advance
        self._sobject = sobject = db.schema[batch.object]
        self._writer = db.writer(sobject, db.admin_id)
        self._live, self._bin = db.store.table(sobject.name), db.store.bin(sobject.name)
        self._derives = bool(behaviour_of(sobject).derivations)
        # The platform never leaves these empty, so an empty cell only says that the file does not know.
        always_set = ("OwnerId", *self._writer.created)
        self._nulls: Row = dict.fromkeys(name for name in batch.values if name not in always_set)
        defaults = self._writer.defaults | self._writer.created
        self._left_out = {name: value for name, value in defaults.items() if name not in batch.values}
        self._owner_id = defaults.get("OwnerId")

    def write(self, *, triggers: bool) -> LoadedFile:
        ids, size = self._batch.values["Id"], ROWS_PER_PIECE
        added = 0
        for start in range(0, len(ids), size):
            piece = self._batch.rows(start, size)
            added += self._save(piece, start) if triggers else self._restore(piece)
            self._advance(len(piece))
        if "IsClosed" not in self._batch.values:
            for text in unknown_stages(self._sobject, lambda name: self._batch.values.get(name, ())):
                self._db.store.reached.add(caveat(text))
        if deleted := sum(self._batch.values.get("IsDeleted", ())):
            self._batch.sheet.note(f"{counted(deleted, 'row')} with IsDeleted went to the Recycle Bin.")
        return LoadedFile(self._batch.sheet.file, self._sobject.name, added, len(ids) - added)

    def _restore(self, piece: list[Row]) -> int:
        """Gives the number of new rows, as `_save` does."""
        live, binned, added = self._live, self._bin or (), len(piece)  # An empty tuple is quicker to ask.
        for given in piece:
            record_id = given["Id"]
            if record_id in live or record_id in binned:
                row = self._changed(given)
                added -= 1
            else:
                row = given | self._left_out
                if self._owner_id and "OwnerId" not in row:
                    row["OwnerId"] = self._owner_id
                self._writer.complete_new(row)
                if self._derives:
                    row |= given
            (self._bin if row.get("IsDeleted") else self._live).put(record_id, row)
        return added

    def _changed(self, given: Row) -> Row:
        """Take the row with this Id out of its table, and give it as the file has it."""
        table = self._live if given["Id"] in self._live else self._bin
        old = table[given["Id"]]
        table.remove(given["Id"])
        row = old | ({"IsDeleted": False} if "IsDeleted" in old else {})
        assign(row, self._nulls | given)
        return self._writer.complete_changed(row, old) | given

    def _save(self, piece: list[Row], first: int) -> int:
        """As Data Loader would, except that Ids, audit fields and missing parents are kept."""
        numbers = {given["Id"]: number for number, given in enumerate(piece, first)}  # a repeat counts once
        inserts, updates, deleted = [], [], []
        for given in {given["Id"]: given for given in piece}.values():
            if given.get("IsDeleted") or given["Id"] in self._bin:
                deleted.append(given)
            elif given["Id"] in self._live:
                updates.append(given)
            else:
                inserts.append(given)
        added = self._restore(deleted) + len(inserts)
        for operation, rows in ((Operation.INSERT, inserts), (Operation.UPDATE, updates)):
            try:
                self._run(operation, rows)
            except PlatformError as error:
                index = error.rows[0].index if isinstance(error, DmlException) and error.rows else 0
                place = f"{self._batch.sheet.file}:{self._batch.sheet.places[numbers[rows[index]['Id']]]}"
                error.fix = f"nothing was loaded; see the row at {place}, or load without --triggers"
                raise
        return added

    def _run(self, operation: Operation, rows: list[Row]) -> None:
        records, kept = [], []
        for given in rows:
            past = {k: v for k, v in given.items() if self._is_kept(operation, k, v)}
            values = {k: v for k, v in (self._nulls | given).items() if k not in past}
            if operation is Operation.UPDATE:
                values["Id"] = given["Id"]
            records.append(Record(self._sobject, values))
            kept.append(past)
        if records:
            with Transaction(self._db, self._db.admin_id).running() as txn:
                save(txn, operation, records, Options(kept=kept, by_client=True))

    def _is_kept(self, operation: Operation, name: str, value: str) -> bool:
        """Whether a value has to pass the save path by, because no caller could set it."""
        field = self._sobject.by_name[name]
        if not (field.createable if operation is Operation.INSERT else field.updateable):
            return True
        return field.type is FieldType.LOOKUP and not field.required and self._db.find_row(value) is None
