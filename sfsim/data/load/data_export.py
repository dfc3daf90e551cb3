"""Data Export writes the platform's own tables, which differ in a few ways from what the API shows."""

import re
from collections.abc import Iterable

from sfsim.data.load.cells import FLAGS, NO_ID, prefixes_in
from sfsim.data.load.sheet import Column, Sheet
from sfsim.data.wording import listed
from sfsim.database.configuration.currencies import USER_CURRENCY, Currencies
from sfsim.schema.features import CURRENCY
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.standard import standard_schema
from sfsim.store.store import Store
from sfsim.words import counted

_FIRST_CURRENCY = "000"  # on records from before the org had several currencies


def as_the_api_shows_them(store: Store, sheets: list[Sheet]) -> list[Sheet]:
    exports = [
        (sheet, store.schema.get(sheet.object or sheet.names[0])) for sheet in sheets if sheet.is_export
    ]
    by_object = {sobject.name: sheet for sheet, sobject in exports if sobject}
    for sheet, sobject in exports:
        if sobject and not sobject.custom:
            _keep_own_rows(store, sheet, sobject, by_object)
        if sobject and sobject.kind is ObjectKind.SETUP:
            _keep_complete_rows(sheet, sobject)
        if sobject and sobject.name == "RecordType":
            _add_developer_names(store, sheet)
    _name_first_currency(store, sheets)
    return [sheet for sheet in sheets if len(sheet)]


def _keep_own_rows(store: Store, sheet: Sheet, sobject: SObjectType, files: dict[str, Sheet]) -> None:
    """Some objects share a table, as roles and territories do. The file of each holds the rows of both."""
    prefixes, standard = prefixes_in(_ids(sheet)), standard_schema().get(sobject.name)
    has_own_rows = standard is not None and standard.key_prefix in prefixes
    for prefix, sample in prefixes.items():
        owner = store.schema.of_id(prefix)
        if prefix in sobject.key_prefixes:
            continue
        if has_own_rows or (owner and owner.name in files and sample in _ids(files[owner.name]).cells):
            whose = (
                f"{owner.name}, which come from {owner.name}.csv" if owner else f"another object ({prefix})"
            )
            _leave_out(sheet, (text.startswith(prefix) for text in _ids(sheet).cells), f"with Ids of {whose}")


def _keep_complete_rows(sheet: Sheet, sobject: SObjectType) -> None:
    """The tables of setup objects also hold rows that link nothing, such as a user without a territory."""
    for lookup in sobject.lookups:
        if lookup.required and (column := sheet.column(lookup.name)):
            empty = (not text or text.startswith(NO_ID) for text in column.cells)
            _leave_out(sheet, empty, f"without {lookup.name}")


def _leave_out(sheet: Sheet, unwanted: Iterable[bool], which: str) -> None:
    if any(flags := bytes(unwanted)):
        sheet.note(f"left out {counted(sum(flags), 'row')} {which}.")
        sheet.keep_rows(not flag for flag in flags)


def _ids(sheet: Sheet) -> Column:
    return sheet.column("Id") or Column("Id", [])


def _add_developer_names(store: Store, sheet: Sheet) -> None:
    """The file has only labels, but code and a project's own record types go by developer name."""
    labels, objects = sheet.column("Name"), sheet.column("SobjectType")
    if not (labels and objects) or sheet.column("DeveloperName"):
        return
    sheet.bring_into_memory()
    rows = store.table("RecordType").scan()
    known = {(row.get("SobjectType"), row.get("Name")): row.get("DeveloperName") for row in rows}
    names, assumed = [], []
    for sobject, label in zip(objects.cells, labels.cells, strict=True):
        if not (name := known.get((sobject, label))):
            name = "_".join(re.findall(r"[A-Za-z0-9]+", label))
            assumed.append(name)
        names.append(name)
    sheet.columns.append(Column("DeveloperName", names))
    if assumed:
        sheet.note(
            f"has no developer names, so these are made from the labels, as Setup does: {listed(assumed)}."
        )


def _name_first_currency(store: Store, sheets: list[Sheet]) -> None:
    columns = [
        (sheet, column)
        for sheet in sheets
        for column in map(sheet.column, (CURRENCY, USER_CURRENCY))
        if column and _FIRST_CURRENCY in column.texts
    ]
    if columns:
        code = _corporate_currency(sheets) or Currencies(store).corporate
        for _, column in columns:
            column.replace({_FIRST_CURRENCY: code})
        names = listed(dict.fromkeys(sheet.names[0] for sheet, _ in columns))
        sheets[0].notes.append(
            f"Took the currency {_FIRST_CURRENCY} for the corporate one, {code}, in {names}."
        )


def _corporate_currency(sheets: list[Sheet]) -> str | None:
    for sheet in sheets:
        codes, flags = sheet.column("IsoCode"), sheet.column("IsCorporate")
        if codes and flags:
            rows = zip(codes.cells, flags.cells, strict=True)
            return next((code for code, flag in rows if FLAGS.get(flag.lower())), None)
    return None
