"""From a path to the sheets in it."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from sfsim.data.load.delimited import read_csv
from sfsim.data.load.files import (
    DATABASE_SUFFIXES,
    TEXT_SUFFIXES,
    WORKBOOK_SUFFIXES,
    FileFinder,
    is_mapping_name,
)
from sfsim.data.load.names import KnownHeaders
from sfsim.data.load.options import LoadOptions
from sfsim.data.load.sheet import Sheet, TooLarge, check_totals
from sfsim.data.load.source import InputFile
from sfsim.data.load.staging import MemoryBudget
from sfsim.data.load.tree import TreeReader, planned_files, read_json
from sfsim.data.wording import listed, quoted
from sfsim.database.database import Database
from sfsim.errors import InputError
from sfsim.project.problems import Problems
from sfsim.words import counted

if TYPE_CHECKING:
    from sfsim.data.history import HistoryLoad


def read_sheets(
    db: Database,
    path: Path,
    object: str | None,
    options: LoadOptions,
    notes: list[str],
    problems: Problems,
    history: "HistoryLoad",
) -> list[Sheet]:
    """The sheets that have rows and are not history. A file that cannot be read is added to `problems`."""
    reader = _Reader(db, object, options, notes, problems)
    reader.read(path, history)
    sheets = reader.sheets
    if not (reader.has_data or history.has_files or problems.found):
        fix = "give a .csv, .json or .xlsx file, a CumulusCI dataset, or a folder or zip of them"
        raise InputError(" ".join(["there is nothing to load here.", *notes]), file=path, fix=fix)
    full = [sheet for sheet in sheets if len(sheet)]
    if empty := sorted(
        {*reader.json_files, *(sheet.file for sheet in sheets)} - {each.file for each in full}
    ):
        names = [quoted(Path(name).name) for name in empty]
        notes.append(f"No rows in {counted(len(names), 'file')}: {listed(names)}.")
    return history.without_history(full)


class _Reader:
    def __init__(
        self, db: Database, object: str | None, options: LoadOptions, notes: list[str], problems: Problems
    ) -> None:
        self._db = db
        self._object = object
        self._options = options
        self._notes = notes
        self._problems = problems
        self._finder = FileFinder(notes)
        self._headers = KnownHeaders(db.schema)
        self._budget = MemoryBudget(db.store.scratch)
        self._rows = self._cells = 0
        self.sheets: list[Sheet] = []
        self.json_files: list[str] = []  # one without records gives no sheet

    @property
    def has_data(self) -> bool:
        return bool(self.json_files) or any(sheet.columns for sheet in self.sheets)

    def read(self, path: Path, history: "HistoryLoad") -> None:
        databases, mappings = [], []
        for source in self._finder.sources(path):
            if source.suffix in DATABASE_SUFFIXES:
                databases.append(source)
            elif is_mapping_name(source.name):
                mappings.append(source)
            elif history.takes_file(source):
                continue
            elif source.suffix in TEXT_SUFFIXES and source.name != str(path):
                self._finder.skip(source)
            else:
                self._add(self._sheets_in(source, path))
        if self._options.mapping and not databases:
            raise InputError("--mapping is for a CumulusCI dataset, but this holds none", file=path)
        if databases and (self._options.mapping or path.suffix.lower() in DATABASE_SUFFIXES):
            beside = [each for each in sorted(path.parent.glob("*")) if is_mapping_name(each.name)]
            files = [self._options.mapping] if self._options.mapping else beside
            mappings = [source for file in files for source in self._finder.sources(file)]
        for database in databases:
            self._add(self._dataset(database, mappings))
        if mappings and not databases:
            names = listed([quoted(PurePath(each.name).name) for each in mappings])
            self._notes.append(f"Skipped {names}: a mapping is loaded with its .sql or SQLite file.")

    def _add(self, sheets: Iterator[Sheet]) -> None:
        try:
            for sheet in sheets:
                self._rows += len(sheet)
                self._cells += len(sheet) * len(sheet.columns)
                check_totals(sheet.file, self._rows, self._cells)
                self.sheets.append(sheet)
        except TooLarge:
            raise
        except InputError as error:
            self._problems.found.append(error)

    def _sheets_in(self, source: InputFile, start: Path) -> Iterator[Sheet]:
        if source.suffix in WORKBOOK_SUFFIXES:
            from sfsim.data.load.workbook import read_workbook  # openpyxl is slow to import

            yield from read_workbook(source, self._headers, self._object, self._options.decimal, self._notes)
        elif source.suffix == ".json":
            yield from self._json(source, is_alone=source.name == str(start))
        else:
            is_field = self._headers.test_for(self._object or PurePath(source.name).stem)
            with source.reading(self._options.encoding) as stream:
                sheet = read_csv(source.name, stream, is_field, self._notes, self._budget)
            yield sheet

    def _json(self, source: InputFile, *, is_alone: bool) -> Iterator[Sheet]:
        document = read_json(source.name, source.text(self._options.encoding))
        planned = planned_files(source.name, document)
        if not is_alone and isinstance(document, dict) and not document.keys() & {"records", "result"}:
            self._notes.append(f"{source.name}: skipped, because it holds no list of records.")
        elif planned is None:
            self.json_files.append(source.name)
            yield from TreeReader(self._db.schema, source.name, self._notes).sheets(document)
        elif is_alone:  # in a folder, a plan's files are found anyway
            for name in planned:
                for each in self._finder.sources(Path(source.name).parent / name):
                    yield from self._json(each, is_alone=False)

    def _dataset(self, database: InputFile, mappings: list[InputFile]) -> Iterator[Sheet]:
        from sfsim.data.load.dataset import mapping_beside, read_dataset

        mapping = mappings[0] if self._options.mapping and mappings else mapping_beside(database, mappings)
        if mapping:
            yield from read_dataset(self._db, database, mapping, self._options.encoding, self._notes)
        else:
            self._notes.append(
                f"{database.name}: skipped, as no mapping.yml is beside it; --mapping names one."
            )
