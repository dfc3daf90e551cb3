"""Reading a CumulusCI dataset: SQLite tables, and a mapping file that says which records they stand for."""

import re
from contextlib import suppress
from datetime import date, timedelta
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, RootModel

from sfsim.data.csv_text import spelled
from sfsim.data.load.names import FieldNames, name_key
from sfsim.data.load.sheet import Column, Sheet
from sfsim.data.load.source import InputFile
from sfsim.data.load.sqlite_file import Tables, open_tables
from sfsim.data.wording import quoted
from sfsim.database.database import Database
from sfsim.errors import InputError, did_you_mean
from sfsim.schema.fields import FieldType
from sfsim.schema.ids import to_id
from sfsim.words import counted, some_of
from sfsim.yamlfile import Document, KeyPath, Section, listed, read_yaml

_RECORD_TYPE = "RecordType.DeveloperName"
_OWN_TABLE = re.compile(r"^sqlite_|^cumulusci_|_rt_(?:target_)?mapping$|_sf_ids$")  # these hold no records
_UPSERTS = ("upsert", "etl_upsert", "smart_upsert")


def _by_own_name(given: Any) -> Any:
    """In a list of fields, each field's column has the field's name."""
    is_names = isinstance(given, list) and all(isinstance(name, str) for name in given)
    return {name: name for name in given} if is_names else given


class Lookup(Section):
    table: Annotated[list[str], BeforeValidator(listed)]
    key_field: str | None = None
    # These have no effect here: a load takes records in any order.
    after: Any = None
    value_field: Any = None
    join_field: Any = None


class Step(Section):
    sf_object: str
    table: str | None = None
    fields: Annotated[dict[str, str], BeforeValidator(_by_own_name)] = Field(default_factory=dict)
    lookups: dict[str, Lookup] = Field(default_factory=dict)
    static: dict[str, str] = Field(default_factory=dict)
    filters: tuple[str, ...] = ()
    record_type: str | None = None
    action: str = "insert"
    anchor_date: date | None = None
    # These have no effect here: they are for extracting, or say how to talk to Salesforce.
    api: Any = None
    batch_size: Any = None
    bulk_mode: Any = None
    oid_as_pk: Any = None
    select_options: Any = None
    soql_filter: Any = None
    update_key: Any = None


Mapping = RootModel[dict[str, Step]]


def mapping_beside(database: InputFile, mappings: list[InputFile]) -> InputFile | None:
    path = PurePath(database.name)
    beside = {
        PurePath(each.name).name: each for each in mappings if PurePath(each.name).parent == path.parent
    }
    for name in (f"{path.name.partition('.')[0]}.mapping.yml", "mapping.yml"):
        if name in beside:
            return beside[name]
    if len(beside) > 1:
        cause = f"its mapping could be {' or '.join(map(quoted, beside))}"
        raise InputError(cause, file=database.name, fix="say which with --mapping")
    return next(iter(beside.values()), None)


def read_dataset(
    db: Database, database: InputFile, mapping: InputFile, encoding: str | None, notes: list[str]
) -> list[Sheet]:
    document = read_yaml(mapping.name, Mapping, mapping.data)
    with open_tables(database, encoding) as tables:
        return _Dataset(db, database.name, tables, document, notes).sheets()


class _Dataset:
    """Each step becomes a sheet. Rows are linked by references, as in a tree export."""

    def __init__(
        self, db: Database, file: str, tables: Tables, mapping: Document[Mapping], notes: list[str]
    ) -> None:
        self._db = db
        self._file = file
        self._tables = tables
        self._mapping = mapping
        self._notes = notes
        self._references: dict[tuple[str, str], str] = {}  # by a table in lower case and a primary key
        self._inserted: set[str] = set()

    def sheets(self) -> list[Sheet]:
        steps = self._mapping.value.root
        sheets = [self._sheet(name, step) for name, step in steps.items()]
        for sheet, step in zip(sheets, steps.values(), strict=True):
            for name, lookup in step.lookups.items():
                self._link(sheet, name, lookup.table)
            if step.action.lower() == "update":
                self._link(sheet, "Id", [step.table or step.sf_object])
        self._note_unused_tables()
        return sheets

    def _note_unused_tables(self) -> None:
        used = {(step.table or step.sf_object).lower() for step in self._mapping.value.root.values()}
        [names] = self._tables.read("sqlite_master", ["name"], ["type = 'table'"])
        if unused := [
            quoted(name) for name in names if name.lower() not in used and not _OWN_TABLE.search(name)
        ]:
            self._notes.append(f"{self._file}: skipped tables that no step names: {some_of(unused)}.")

    def _sheet(self, name: str, step: Step) -> Sheet:
        self._check_action(name, step)
        table = step.table or step.sf_object
        known = self._tables.columns(table)
        if known is None:
            cause = f"{PurePath(self._file).name} has no table {quoted(table)}"
            raise self._mapping.error([name, "table"], cause, "use the mapping that belongs to this dataset")
        wanted = self._column_names(name, step, known)
        conditions = list(step.filters)
        if step.record_type and "record_type" in known:
            conditions.append("record_type = '{}'".format(step.record_type.replace("'", "''")))
        self._check_no_people(name, step, known, conditions)
        keys, *cells = self._tables.read(table, [known[0], *wanted.values()], conditions)
        columns = dict(zip(wanted, cells, strict=True))
        columns |= {field: [value] * len(keys) for field, value in step.static.items()}
        file, rows = f"{self._file}[{name}]", range(1, len(keys) + 1)
        sheet = Sheet(file, [Column(*each) for each in columns.items()], rows, self._notes, step.sf_object)
        sheet.decimal, sheet.references = "point", [f"@{file}#{row}" for row in rows]
        if step.action.lower() == "update":
            sheet.columns.append(Column("Id", keys))
        else:
            for key, reference in zip(keys, sheet.references, strict=True):
                self._references.setdefault((table.lower(), key), reference)
        self._name_record_types(sheet, step)
        self._fill_in(sheet, step)
        return sheet

    def _check_action(self, name: str, step: Step) -> None:
        """An upsert is an insert as long as there is nothing that it could match."""
        action, sobject = step.action.lower(), self._db.schema.get(step.sf_object)
        has_rows = step.sf_object.lower() in self._inserted or (
            sobject and len(self._db.store.table(sobject.name))
        )
        if action not in ("insert", "update") and (has_rows or action not in _UPSERTS):
            cause = f"sfsim does not match a dataset's rows with records that exist, as {quoted(action)} does"
            raise self._mapping.error([name, "action"], cause, "use insert, or leave this step out")
        self._inserted.add(step.sf_object.lower())

    def _check_no_people(self, name: str, step: Step, known: list[str], conditions: list[str]) -> None:
        if step.sf_object == "Contact" and "IsPersonAccount" in known:
            flags = self._tables.read(step.table or step.sf_object, ["IsPersonAccount"], conditions)[0]
            if "true" in map(str.lower, flags):
                fix = "each account gets a contact anyway, so add the filter lower(IsPersonAccount) != 'true'"
                raise self._mapping.error([name], "sfsim cannot load the contacts of person accounts", fix)

    def _column_names(self, name: str, step: Step, known: list[str]) -> dict[str, str]:
        """The table's column for each field. Records get new Ids, as they do in CumulusCI."""
        # Datasets from before 2020 have account_id for AccountId.
        spellings = {name_key(column): column for column in known} | {
            column.lower(): column for column in known
        }

        def find(path: KeyPath, *names: str) -> str:
            tries = (*map(str.lower, names), *map(name_key, names))
            if found := next(filter(None, map(spellings.get, tries)), None):
                return found
            cause = f"the table {quoted(step.table or step.sf_object)} has no column {quoted(names[0])}"
            raise self._mapping.error(path, cause, did_you_mean(names[0], known))

        wanted = {
            field: find([name, "fields", field], column)
            for field, column in step.fields.items()
            if field not in ("Id", "RecordType")
        }
        for field, lookup in step.lookups.items():
            names = [lookup.key_field, field] if lookup.key_field else [field]
            wanted[field] = find([name, "lookups", field], *names)
        return wanted

    def _name_record_types(self, sheet: Sheet, step: Step) -> None:
        """A dataset has the Ids of the org that it came from, and a table of their developer names."""
        column = sheet.column("RecordTypeId")
        if column and self._tables.columns(_types_table(step)):
            ids, names = self._tables.read(_types_table(step), ["record_type_id", "developer_name"], [])
            by_id = dict(zip(ids, names, strict=True))
            if unknown := [text for text in column.texts if text not in by_id]:
                sheet.note(
                    f"left RecordTypeId empty where the dataset has no name for it: {quoted(unknown[0])}."
                )
            column.header = _RECORD_TYPE
            column.replace({text: by_id.get(text, "") for text in column.texts})
        elif step.record_type and not column:
            sheet.columns.append(Column(_RECORD_TYPE, [step.record_type] * len(sheet)))

    def _fill_in(self, sheet: Sheet, step: Step) -> None:
        """CumulusCI inserts through the API, where an empty cell takes the field's default."""
        sobject = self._db.schema.get(step.sf_object)
        names = FieldNames(sobject) if sobject else None
        for column in sheet.columns:
            field = next(iter(names.fields(column.header)), None) if names else None
            if step.anchor_date and (field is None or field.type in (FieldType.DATE, FieldType.DATETIME)):
                shift = self._db.clock.now.astimezone(self._db.zone).date() - step.anchor_date
                column.replace({text: _shifted(text, shift) for text in column.texts})
            if field and field.default is not None and step.action.lower() != "update":
                column.replace({"": spelled(field.default)})

    def _link(self, sheet: Sheet, field: str, tables: list[str]) -> None:
        column = next(each for each in sheet.columns if each.header == field)
        references, lost = {}, []
        for key in column.texts:
            found = [each for table in tables if (each := self._references.get((table.lower(), key)))]
            if len(found) > 1:
                problem = f"is a key in more than one of {', '.join(tables)}"
                raise sheet.cell_error(column, key, problem, "extract the dataset again")
            references[key] = found[0] if found else key if to_id(key) else ""
            if not references[key]:
                lost.append(key)
        if lost and field == "Id":
            raise sheet.cell_error(column, lost[0], "is updated, but no step inserts it", "add such a step")
        if lost:
            rows = counted(sum(not references.get(key, True) for key in column.cells), "row")
            sheet.note(
                f"{field} stays empty in {rows}: no step loads their parent, such as {quoted(lost[0])}."
            )
        column.replace(references)


def _types_table(step: Step) -> str:
    return f"{step.sf_object}_rt_mapping"


def _shifted(text: str, shift: timedelta) -> str:
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?", text):
            return f"{date.fromisoformat(text[:10]) + shift}{text[10:]}"
    return text
