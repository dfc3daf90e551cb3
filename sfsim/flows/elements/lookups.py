"""The Get Records element."""

from collections.abc import Callable, Sequence

from sfsim.errors import Unsupported
from sfsim.flows.elements.searching import RecordSearch
from sfsim.flows.interview import BulkElement, Faults, FlowSession, Interview
from sfsim.flows.paths import field_reader, record_type
from sfsim.flows.references import FlowNames
from sfsim.flows.values import NUMBER, Fault, FlowRecord, FlowType, type_of_field
from sfsim.schema.flow_definitions import Part
from sfsim.schema.objects import SObjectType
from sfsim.store.table import Row

_Keep = Callable[[Interview, list[Row]], None]


def _result_type(names: FlowNames, part: Part) -> FlowType:
    of = record_type(names.shapes.sobject(part.required("object")))
    return of if part.flag("getFirstRecordOnly") else of.collection


def _is_automatic(part: Part) -> bool:
    return not (part.text("outputReference") or part.parts("outputAssignments"))


def declare_result(names: FlowNames, part: Part) -> None:
    if _is_automatic(part):
        names.declare_variable(part.text("name"), lambda: _result_type(names, part))


def get_records(names: FlowNames, part: Part) -> BulkElement:
    if part.parts("relatedRecords"):
        raise Unsupported("sfsim cannot get related records in the same element")
    sobject = names.shapes.sobject(part.required("object"))
    search = RecordSearch(names, sobject, part)
    keep, wants_all = (
        _into_fields(names, sobject, part)
        if part.parts("outputAssignments")
        else _whole(names, sobject, part)
    )
    keeps_misses = _is_automatic(part) or part.flag("assignNullValuesIfNoRecordsFound")
    given = (
        part.part("limit")
        if isinstance(part.data.get("limit"), dict)
        else Part({"numberValue": part.text("limit")})
    )
    limit = names.converted(names.value(given), NUMBER)

    def run(session: FlowSession, interviews: Sequence[Interview]) -> Faults:
        limits = [max(int(limit(each) or 0), 0) if wants_all else 1 for each in interviews]
        faults = {}
        for index, found in enumerate(search.run(session, interviews, limits)):
            try:
                if isinstance(found, Fault):
                    raise found
                if found or keeps_misses:
                    keep(interviews[index], found)
            except Fault as fault:
                faults[index] = fault
        return faults

    return BulkElement(run)


def _whole(names: FlowNames, sobject: SObjectType, part: Part) -> tuple[_Keep, bool]:
    """For an element that stores whole records.

    Returns the function that stores them, and whether it wants all or only the first.
    """
    target = names.reference(part.text("outputReference") or part.text("name"))
    put, wants_all = target.put, target.type.is_collection
    if put is None:
        raise Unsupported(f"sfsim cannot assign to {part.text('outputReference')}")
    chosen = [names.shapes.field(sobject, name) for name in part.texts("queriedFields")]
    # A formula field is worked out from the whole row when it is read.
    kept = ["Id", *(each.name for each in chosen)] if chosen and all(f.is_stored for f in chosen) else []
    if _is_automatic(part):  # Salesforce then fetches every field that the flow uses.
        kept = []

    def keep(interview: Interview, rows: list[Row]) -> None:
        records = [
            FlowRecord(sobject, {name: row[name] for name in kept if name in row} if kept else row)
            for row in rows
        ]
        put(interview, None if not records else records if wants_all else records[0])

    return keep, wants_all


def _into_fields(names: FlowNames, sobject: SObjectType, part: Part) -> tuple[_Keep, bool]:
    found = f"{part.text('name').lower()} found"
    copies = []
    for each in part.parts("outputAssignments"):
        target = each.required("assignToReference")
        field = names.shapes.field(sobject, each.required("field"), names.reference(target).type)
        read = field_reader(sobject, field, lambda interview: interview[found])
        copies.append((read, names.setter(target, type_of_field(field))))

    def keep(interview: Interview, rows: list[Row]) -> None:
        interview[found] = FlowRecord(sobject, rows[0]) if rows else None
        for read, put in copies:
            put(interview, read(interview))

    return keep, False
