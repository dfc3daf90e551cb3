"""`sfsim data load`: restores exported records, with their Ids.

Start at `load`. A file goes through these steps:

- `files` finds it, and `reading` turns it into `Sheet`s, whose cells are still text.
- `identify` decides each sheet's object, and `headers` the field of each column.
- `cells` converts the text, which gives a `Batch` of values.
- `restoring` writes the batches, parents first.

A large sheet takes the same steps, but its columns stay in DuckDB: see `staged` and `plain`.
"""

from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from sfsim.data.load.batch import Batch, converted
from sfsim.data.load.data_export import as_the_api_shows_them
from sfsim.data.load.headers import SheetLayout, lay_out
from sfsim.data.load.identify import adopt_parents_prefixes, identify
from sfsim.data.load.namesakes import replacing_namesakes
from sfsim.data.load.new_fields import add_fields, link_waiting_fields
from sfsim.data.load.options import LoadOptions
from sfsim.data.load.reading import read_sheets
from sfsim.data.load.restoring import Progress, Restorer
from sfsim.data.load.sheet import Sheet
from sfsim.data.load.summary import LoadedFile, LoadSummary
from sfsim.data.load.tree import link_references
from sfsim.database.calculated.recalculation import Written, refresh_summaries
from sfsim.database.database import Database
from sfsim.project.problems import Problems
from sfsim.release.objects import switch_on
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.features import Features, features_shown_by
from sfsim.schema.objects import ObjectKind
from sfsim.store.collector import collector_paused
from sfsim.store.store import Store

if TYPE_CHECKING:
    from sfsim.data.history import HistoryLoad

__all__ = ["LoadSummary", "LoadedFile", "load"]

# These are not loaded, because their rows would describe jobs, code or settings that the org does not have.
_WRITTEN_BY_THE_ORG = frozenset(
    [
        "ApexClass",
        "ApexEmailNotification",
        "ApexTrigger",
        "AsyncApexJob",
        "AuthSession",
        "CronJobDetail",
        "CronTrigger",
        "CustomPermission",
        "EntityDefinition",
        "FieldDefinition",
        "FlexQueueItem",
        "Organization",
        "PlatformCachePartition",
        "PlatformCachePartitionType",
        "StaticResource",
        "UserLicense",
        "UserRecordAccess",
    ]
)


def load(
    scheduler: Scheduler,
    path: Path,
    object: str | None = None,
    *,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    timezone: str | None = None,
    mapping: str | PathLike[str] | None = None,
    triggers: bool = False,
    progress: Progress | None = None,
) -> LoadSummary:
    """Loads a file, folder or zip, all or nothing. `progress` is called with counts of rows."""
    from sfsim.data.history import HistoryLoad  # Imported here, because it uses this package.

    options = LoadOptions(dates, decimal, encoding, timezone, Path(mapping) if mapping else None)
    notes: list[str] = []
    db, history = scheduler.db, HistoryLoad(scheduler, options, notes)
    # Triggers are users' code, which may well leave cycles behind.
    with nullcontext() if triggers else collector_paused(), db.store.atomic():
        written = Written(db.store)
        batches = _batches(db, path, object, options, notes, history)
        with replacing_namesakes(db.store, notes):
            files = Restorer(db, batches, notes, progress).run(triggers=triggers)
        del batches  # Otherwise the garbage collector would walk every cell when it resumes.
        refresh_summaries(db, written=written)
        return LoadSummary(files, notes, history.finish(is_alone=not files))


def _batches(
    db: Database,
    path: Path,
    object: str | None,
    options: LoadOptions,
    notes: list[str],
    history: "HistoryLoad",
) -> list[Batch]:
    """A file with an error is dropped and the others go on, so that one run reports all the errors."""
    problems = Problems()
    sheets = read_sheets(db, path, object, options, notes, problems, history)
    for sheet in sheets:
        sheet.object = sheet.object or object
        for feature in switch_on(db, _features_shown(sheet)):
            sheet.note(f"shows that the org has {feature.label}, which are now switched on.")
    sheets = as_the_api_shows_them(db.store, sheets)
    batches = []
    for layout in _layouts(db.store, sheets, notes, problems):
        with problems.noted():
            batches.append(converted(db, layout, options))
    problems.raise_any()
    return batches


def _features_shown(sheet: Sheet) -> Features:
    names = [column.header.rpartition(".")[2].replace(" ", "") for column in sheet.columns]
    return features_shown_by([*names, sheet.object or sheet.names[0]])


def _layouts(store: Store, sheets: list[Sheet], notes: list[str], problems: Problems) -> list[SheetLayout]:
    """Adds the objects and fields that the sheets need, whatever order they come in."""
    objects = {}
    # Shares come after their records.
    for sheet in sorted(sheets, key=lambda sheet: "__share" in sheet.file.lower()):
        with problems.noted():
            if name := _object_to_load(store, sheet):
                objects[sheet] = name
    linked = {sheet: name for sheet, name in objects.items() if sheet.references}
    if linked and problems.found:  # their references may point into a file that has dropped out
        objects = {sheet: name for sheet, name in objects.items() if sheet not in linked}
    else:
        link_references(store, linked)
    layouts = []
    for sheet, name in objects.items():
        with problems.noted():
            layouts.append(lay_out(store.schema, sheet, store.schema[name]))
    for layout in layouts:
        with problems.noted():
            adopt_parents_prefixes(store, layout.sheet, layout.object, layout.fields)
    add_fields(store, layouts)
    link_waiting_fields(store, notes)
    return layouts


def _object_to_load(store: Store, sheet: Sheet) -> str | None:
    sobject = identify(store, sheet)
    if sobject.kind is ObjectKind.EVENT or sobject.name in _WRITTEN_BY_THE_ORG:
        sheet.note(f"skipped, because the org keeps its own {sobject.name} rows.")
        return None
    if not sobject.modelled:
        store.schema = store.schema.with_objects([replace(sobject, modelled=True)])
        sheet.note(f"{sobject.name} is kept as plain rows, without the platform's own logic for it.")
    return sobject.name
