"""Which object a sheet holds. An object that the org lacks is added, and takes the key prefix of its Ids."""

import re
from dataclasses import replace

from sfsim.data.load.cells import id_in, prefixes_in
from sfsim.data.load.names import FieldNames, bare, is_custom, labelled, name_key
from sfsim.data.load.sheet import Column, Sheet
from sfsim.errors import InputError, did_you_mean
from sfsim.release.objects import apply_objects
from sfsim.schema.catalog import Schema
from sfsim.schema.custom_objects import custom_object
from sfsim.schema.objects import AUDIT_FIELDS, ID, IS_DELETED, ObjectKind, SObjectType
from sfsim.schema.shares import share_names, share_object
from sfsim.schema.standard import standard_schema
from sfsim.store.store import Store

_CUSTOM_NAME = re.compile(
    r"[A-Za-z][A-Za-z0-9_]*?__(?:c|mdt|share|history)(?![A-Za-z0-9]|\w*__c)", re.IGNORECASE
)
# A real org uses each of these for several objects: feeds, files and notes, and the status tables.
_SHARED_PREFIXES = ("0D5", "069", "01J")
_STANDARD_NAME = re.compile(r"[A-Z][A-Za-z0-9]+")


def identify(store: Store, sheet: Sheet) -> SObjectType:
    schema = store.schema
    if sheet.object:
        sobject = _existing(schema, sheet.object) or _asked_for(schema, sheet, sheet.object)
    else:
        sobject = _told_by_file(schema, sheet)
    if schema.get(sobject.name) is None:
        apply_objects(store, [sobject])
        if sobject.kind is ObjectKind.SHARE:
            sheet.note(
                f"added {sobject.name}, which takes effect once the org-wide default is Private or Read."
            )
        else:
            sheet.note(f"added the object {sobject.name}, which this org lacked.")
    if column := _id_column(sheet, sobject):
        _adopt_prefixes(store, sheet, column, sobject.name)
    return store.schema[sobject.name]


def adopt_parents_prefixes(store: Store, sheet: Sheet, name: str, columns: dict[str, Column]) -> None:
    """The Ids in a lookup show the key prefix of its parent."""
    for lookup in store.schema[name].lookups:
        if lookup.name in columns and not lookup.polymorphic:
            column = columns[lookup.name]
            try:
                _adopt_prefixes(store, sheet, column, lookup.reference_to[0])
            except InputError:
                if not sheet.is_export:
                    raise
                # The real org has held these Ids, so it is sfsim's idea of the lookup that is too narrow.
                sheet.note(f"kept Ids in {lookup.name} that are not of {lookup.reference_to[0]}.")


def _adopt_prefixes(store: Store, sheet: Sheet, column: Column, name: str) -> None:
    """Gives this object the key prefix of the column's Ids, or refuses them if it is another object's."""
    for prefix, text in prefixes_in(column).items():
        sobject, owner = store.schema[name], store.schema.of_id(prefix)
        if prefix in sobject.key_prefixes:  # it may be another's too: a note has the Id of its file
            continue
        # An export's own Ids outrank the catalogue, which has a few prefixes wrong.
        is_proof = sheet.is_export and column.header.lower() == "id" and sheet.names[0] == name
        is_recased = prefix.lower() == sobject.key_prefix.lower()
        if owner is None and ((is_proof and not is_recased) or not _has_real_prefix(name)):
            apply_objects(store, [replace(sobject, key_prefixes=(prefix, *sobject.key_prefixes))])
        elif not _may_be_shared(prefix, sobject):
            problem = f"is an Id of {owner.name if owner else 'another object'}, not of {sobject.name}"
            if is_recased:
                problem = f"has had its letter case changed: an Id of {name} starts with {sobject.key_prefix}"
            raise sheet.cell_error(column, text, problem, "check the column, the file's name and --object")


def _may_be_shared(prefix: str, sobject: SObjectType) -> bool:
    """Share, history and feed objects have one prefix for many objects."""
    is_free = prefix in _SHARED_PREFIXES or not standard_schema().of_id(prefix)
    return prefix[0].isdigit() and is_free and not _has_real_prefix(sobject.name)


def _has_real_prefix(name: str) -> bool:
    """A key prefix that the catalogue had to make up starts with a letter."""
    standard = standard_schema().get(name)
    return standard is not None and standard.key_prefix[0].isdigit()


def _id_column(sheet: Sheet, sobject: SObjectType) -> Column | None:
    names = FieldNames(sobject)
    return sheet.column("Id") or next(
        (each for each in sheet.columns if names.fields(each.header) == [ID]), None
    )


def _existing(schema: Schema, name: str) -> SObjectType | None:
    """By API name, with or without a namespace, or by label. A share object exists once it is needed."""
    if sobject := schema.get(name):
        return sobject
    shareable = (each for each in schema.own if each.kind is ObjectKind.DATA and "OwnerId" in each.by_name)
    if shared := next((each for each in shareable if share_names(each)[0].lower() == name.lower()), None):
        return share_object(shared)
    if is_custom(name):
        found = [each for each in schema.own if each.name.lower().endswith(f"__{name.lower()}")]
    else:
        found = [each for each in schema.everyday if name_key(name) in _spellings(each)]
        found = found or labelled(schema, name)
    return found[0] if len(found) == 1 else None


def _spellings(sobject: SObjectType) -> set[str]:
    name = bare(sobject.name)
    return set(map(name_key, (name, f"{name}s", sobject.label, sobject.plural_label)))


def _asked_for(schema: Schema, sheet: Sheet, name: str) -> SObjectType:
    fix = did_you_mean(name, schema.names)
    prefix = _prefix(sheet)
    is_in_json = sheet.separator is None
    if _CUSTOM_NAME.fullmatch(name):
        twin = schema.of_id(prefix) or _by_columns(schema, sheet)
        if not (twin and fix and twin.name in fix and _custom_columns_fit(sheet, twin)):  # else a slip
            return _new_object(name)
    elif _STANDARD_NAME.fullmatch(name) and (
        is_in_json or (prefix[:1].isdigit() and not schema.of_id(prefix))
    ):
        return _new_object(name)
    raise sheet.error(f"this org has no object named {name!r}", fix or "a custom object's name ends in __c")


def _told_by_file(schema: Schema, sheet: Sheet) -> SObjectType:
    telling = (name for name in sheet.names if _CUSTOM_NAME.search(name) or _existing(schema, name))
    stem, prefix = next(telling, " ".join(sheet.names)), _prefix(sheet)
    if sobject := standard_schema().of_id(prefix):
        if (named_as := _existing(schema, stem)) and named_as.name != sobject.name:
            if _may_be_shared(prefix, named_as) or prefix.lower() == named_as.key_prefix.lower():
                return named_as
            sheet.note(f"loaded as {sobject.name}, whose Ids it holds, despite its name.")
        return sobject
    is_standard = prefix[:1].isdigit()  # and one that sfsim does not have
    owner = None if is_standard else schema.of_id(prefix)
    if custom := _CUSTOM_NAME.search(stem):
        ending = (each for each in schema.own if custom[0].lower().endswith(f"_{each.name.lower()}"))
        return _existing(schema, custom[0]) or next(ending, owner) or _new_object(custom[0])
    if sobject := _existing(schema, stem) or owner:
        return sobject
    if is_standard and _STANDARD_NAME.fullmatch(stem):
        return _new_object(stem)
    likely, named = _by_columns(schema, sheet), _named_in(schema, stem)
    if likely and (likely in named or _has_own_ids(schema, sheet, likely)):
        return likely
    if len(named) == 1 and (likely is None or _known_headers(sheet, named[0]) == len(sheet.columns)):
        return named[0]
    example = likely or next(iter(named), schema["Account"])
    fix = f"name the file after its object, or load it alone with an option such as --object {example.name}"
    raise sheet.error("neither its name nor its Ids tell which object this file holds", fix)


def _prefix(sheet: Sheet) -> str:
    return _first_prefix(
        sheet.column("Id") or next((c for c in sheet.columns if name_key(c.header) == "recordid"), None)
    )


def _first_prefix(column: Column | None) -> str:
    first = next(filter(None, column.cells), "") if column else ""
    return (id_in(first) or "")[:3]


def _named_in(schema: Schema, stem: str) -> list[SObjectType]:
    """The objects that a name like "contacts 2027-01-04 (2)" mentions."""
    words = re.findall(r"[^\W\d_]+", stem.lower())
    phrases = {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
    return [sobject for sobject in schema.everyday if not phrases.isdisjoint(_spellings(sobject))]


def _known_headers(sheet: Sheet, sobject: SObjectType) -> int:
    names = FieldNames(sobject)
    return sum(bool(names.fields(c.header) or names.parent_name(c.header)) for c in sheet.columns)


def _by_columns(schema: Schema, sheet: Sheet) -> SObjectType | None:
    """The everyday object that has the most of the headers as fields, if there is just one."""
    scores = {
        each.name: (_known_headers(sheet, each), _has_own_ids(schema, sheet, each))
        for each in schema.everyday
    }
    best, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    return schema[best] if scores[best] > scores[second] else None


def _has_own_ids(schema: Schema, sheet: Sheet, sobject: SObjectType) -> bool:
    column = _id_column(sheet, sobject)
    prefix = _first_prefix(column)
    if not column or not prefix:
        return False
    if owner := schema.of_id(prefix):
        return owner is sobject and " " in column.header  # "Account ID" in a report, but not AccountId
    return sobject.custom and (name_key(column.header) != "id" or _custom_columns_fit(sheet, sobject))


def _custom_columns_fit(sheet: Sheet, sobject: SObjectType) -> bool:
    names = FieldNames(sobject)
    custom = [column.header for column in sheet.columns if is_custom(column.header)]
    return sum(bool(names.fields(header)) for header in custom) * 2 > len(custom)


def _new_object(name: str) -> SObjectType:
    if name.lower().endswith("__c"):
        return custom_object(f"{name[:-1]}c", ())
    if name.lower().endswith("__mdt"):
        return SObjectType(name, (ID,), kind=ObjectKind.METADATA)
    return SObjectType(name, (ID, IS_DELETED, *AUDIT_FIELDS))
