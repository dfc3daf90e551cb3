"""Create Records, Update Records and Delete Records."""

from collections.abc import Callable, Sequence
from functools import partial

from sfsim.database.dml.change import Operation
from sfsim.database.dml.foreign_ids import assume_record
from sfsim.errors import InputError, Unsupported
from sfsim.flows import paths, statements
from sfsim.flows.conditions import record_filters
from sfsim.flows.elements.searching import Filter, RecordSearch
from sfsim.flows.interview import (
    BulkElement,
    Element,
    Faults,
    FlowSession,
    Getter,
    Interview,
    PerInterviewElement,
)
from sfsim.flows.paths import Expression
from sfsim.flows.references import FlowNames
from sfsim.flows.values import TEXT, DataType, Fault, FlowRecord, FlowType, as_list, type_of_field
from sfsim.records.record import Record
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.flow_definitions import Part, Trigger
from sfsim.schema.ids import to_id
from sfsim.schema.objects import SObjectType
from sfsim.store.table import Row

_Batch = Callable[[Interview], list[Record]]


def _assignments(names: FlowNames, sobject: SObjectType, part: Part) -> Callable[[Interview], Row]:
    getters = []
    for each in part.parts("inputAssignments"):
        value = names.value(each.part("value"))
        field = names.shapes.field(sobject, each.required("field"), value.type)
        get = names.converted(value, type_of_field(field))
        is_fixed_id = field.type is FieldType.LOOKUP and to_id(each.part("value").text("stringValue"))
        getters.append((field.name, partial(_existing_id, field, get) if is_fixed_id else get))
    return lambda interview: {name: get(interview) for name, get in getters}


def _existing_id(lookup: Field, get: Getter, interview: Interview) -> str:
    """Stop the run if a hard-coded Id is not in this org, and cannot be assumed.

    The real org has that record, so failing the flow would be wrong.
    """
    record_id: str = get(interview)
    store = interview.session.store
    if not (store.find(record_id) or assume_record(store, lookup, record_id)):
        cause = f"the flow {interview.flow.name} names the record {record_id}, which this org lacks"
        raise Unsupported(cause, file=interview.flow.stored.get("file"), fix="load or pull that record")
    return record_id


def _batches(
    interviews: Sequence[Interview], batch: _Batch
) -> tuple[dict[int, list[Record]], dict[int, Fault]]:
    batches, faults = {}, {}
    for index, interview in enumerate(interviews):
        try:
            batches[index] = batch(interview)
        except Fault as fault:
            faults[index] = fault
    return batches, faults


def _record_variable(names: FlowNames, part: Part) -> Expression:
    value = names.reference(part.required("inputReference"))
    if value.type.data is not DataType.RECORD and not value.missing:
        raise InputError(f"{part.text('inputReference')} is no record, and no collection of records")
    return value


def _records(value: Expression, interview: Interview) -> list[FlowRecord]:
    return [each for each in as_list(value.get(interview)) if each is not None]


def _to_save(record: FlowRecord, values: Row) -> Record:
    """The record to save, without any related records that Apex attached to it."""
    fields = record.sobject.by_name
    return Record(record.sobject, {name: value for name, value in values.items() if name in fields})


def declare_id(names: FlowNames, part: Part) -> None:
    def id_type() -> FlowType:
        sobject = names.shapes.sobject(part.required("object"))
        return FlowType(DataType.TEXT, sobject=sobject, field=sobject.field("Id"))

    if part.text("storeOutputAutomatically").lower() == "true":
        names.declare_variable(part.text("name"), id_type)


def create_records(names: FlowNames, part: Part) -> BulkElement:
    return _create_from_variable(names, part) if part.text("inputReference") else _create_one(names, part)


def _create_one(names: FlowNames, part: Part) -> BulkElement:
    sobject, key = names.shapes.sobject(part.required("object")), part.text("name").lower()
    values, target = _assignments(names, sobject, part), part.text("assignRecordIdToReference")
    put_id = names.setter(target, TEXT) if target else None
    search = RecordSearch(names, sobject, part) if part.parts("filters") else None

    def run(session: FlowSession, interviews: Sequence[Interview]) -> Faults:
        matches = iter(search.run(session, interviews) if search else ())

        def batch(interview: Interview) -> list[Record]:
            if isinstance(rows := next(matches, []), Fault):
                raise rows
            if not rows:
                return [Record(sobject, values(interview))]
            return [Record(sobject, values(interview) | {"Id": row["Id"]}) for row in _to_update(part, rows)]

        batches, faults = _batches(interviews, batch)
        changed = {
            index: records for index, records in batches.items() if records and "Id" in records[0] and search
        }
        faults |= statements.save(
            session, Operation.INSERT, {i: r for i, r in batches.items() if i not in changed}
        )
        faults |= statements.save(session, Operation.UPDATE, changed)
        for index, records in batches.items():
            interviews[index][key] = new_id = (
                dict.get(records[0], "Id") if records and index not in faults else None
            )
            if put_id:
                put_id(interviews[index], new_id)
        return faults

    return BulkElement(run)


def _to_update(part: Part, matches: list[Row]) -> list[Row]:
    """Which of the existing matches to update, when Create Records checks for matching records."""
    choice = part.text("operationMultMatchingRecords" if len(matches) > 1 else "operationOneMatchingRecord")
    if choice == "UpdateLatestRecord":
        return [max(matches, key=lambda row: (row.get("LastModifiedDate", 0), row["Id"]))]
    return matches if choice.startswith("Update") else []


def _create_from_variable(names: FlowNames, part: Part) -> BulkElement:
    if part.parts("filters"):
        raise Unsupported("sfsim cannot check for matching records while it creates them from a variable")
    held, is_upsert = _record_variable(names, part), part.flag("doesUpsert")
    operation = Operation.UPSERT if is_upsert else Operation.INSERT
    external_id = part.text("upsertExternalIdField") or part.text("upsertStandardIdField") or None
    if external_id and held.type.sobject:
        external_id = names.shapes.field(held.type.sobject, external_id).name
    keeps_good_rows = is_upsert and not part.flag("doesUpsertAllOrNone", default=True)

    def run(session: FlowSession, interviews: Sequence[Interview]) -> Faults:
        batches, faults = _batches(interviews, lambda i: [_to_save(r, r.fields) for r in _records(held, i)])
        faults |= statements.save(
            session, operation, batches, external_id=external_id, keeps_good_rows=keeps_good_rows
        )
        for index, saved in batches.items():
            for record, result in zip(_records(held, interviews[index]), saved, strict=True):
                if new_id := dict.get(result, "Id"):
                    record.assigned["Id"] = new_id
        return faults

    return BulkElement(run)


def update_records(names: FlowNames, part: Part) -> Element:
    if search := _search(names, part):
        return _by_search(Operation.UPDATE, search, _assignments(names, search.sobject, part))
    held, name = _record_variable(names, part), part.text("inputReference")
    sets_fields = bool(part.parts("inputAssignments") and held.type.sobject)
    values = _assignments(names, held.type.sobject, part) if held.type.sobject else None
    passes = record_filters(names, part, name)

    def batch(interview: Interview) -> list[Record]:
        batch = []
        for record in _records(held, interview) if passes(interview) else ():
            changes = values(interview) if values and sets_fields else record.assigned
            record.assigned.update(changes)
            batch.append(_to_save(record, changes | {"Id": record.get("Id")}))
        return batch

    def assign(interview: Interview) -> None:
        if values and passes(interview) and (record := held.get(interview)) is not None:
            record.assigned.update(values(interview))

    if names.flow.trigger is Trigger.BEFORE_SAVE and name.lower() == names.flow.record:
        return PerInterviewElement(assign)  # the save that started the flow writes the values
    return _by_variable(Operation.UPDATE, batch)


def delete_records(names: FlowNames, part: Part) -> BulkElement:
    if search := _search(names, part):
        return _by_search(Operation.DELETE, search, lambda interview: {})
    held = _record_variable(names, part)
    return _by_variable(
        Operation.DELETE, lambda i: [_to_save(r, {"Id": r.get("Id")}) for r in _records(held, i)]
    )


def _search(names: FlowNames, part: Part) -> RecordSearch | None:
    """For an element that finds its records by filters or through a relationship, as in $Record.Contacts."""
    shapes = names.shapes
    if not (reference := part.text("inputReference")):
        return RecordSearch(names, shapes.sobject(part.required("object")), part)
    path, _, last = reference.rpartition(".")
    if not path or names.is_declared(reference):
        return None
    holder = names.reference(path)
    if holder.type.data is not DataType.RECORD or (sobject := holder.type.sobject) is None:
        return None
    if parent := paths.parent_of(shapes, holder, last):
        related, key = parent.type.sobject, paths.field_of(shapes, parent, "Id")
        assert related
        return RecordSearch(names, related, part, Filter(related.by_name["Id"], "EqualTo", key.get))
    if child := shapes.schema.child(sobject, last, shapes.package):
        key = paths.field_of(shapes, holder, "Id")
        return RecordSearch(names, child.sobject, part, Filter(child.field, "EqualTo", key.get))
    shapes.note_missing(sobject, last)
    raise shapes.missing_errors[-1]


def _by_variable(operation: Operation, batch: _Batch) -> BulkElement:
    def run(session: FlowSession, interviews: Sequence[Interview]) -> Faults:
        batches, faults = _batches(interviews, batch)
        return faults | statements.save(session, operation, batches)

    return BulkElement(run)


def _by_search(operation: Operation, search: RecordSearch, values: Callable[[Interview], Row]) -> BulkElement:
    def run(session: FlowSession, interviews: Sequence[Interview]) -> Faults:
        answers = iter(search.run(session, interviews))

        def batch(interview: Interview) -> list[Record]:
            if isinstance(rows := next(answers), Fault):
                raise rows
            changes = values(interview) if rows else {}
            return [Record(search.sobject, changes | {"Id": row["Id"]}) for row in rows]

        batches, faults = _batches(interviews, batch)
        return faults | statements.save(session, operation, batches)

    return BulkElement(run)
