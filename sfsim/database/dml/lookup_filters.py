"""Required lookup filters."""

from typing import Any, cast

from sfsim.database.calculated.formulas import Formulas
from sfsim.database.dml.change import without_errors
from sfsim.database.dml.save import Save, only_for
from sfsim.database.dml.validating import formulas_of
from sfsim.errors import RowError, Unsupported
from sfsim.formulas.terms import Values
from sfsim.schema.assumptions import assumption_of, way_to_supply
from sfsim.schema.catalog import Schema
from sfsim.schema.criteria import SOURCE, holds, wanted_values
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.filter_logic import combined
from sfsim.schema.objects import SObjectType
from sfsim.schema.parts import Criterion, LookupFilter
from sfsim.store.table import Row

_Record = tuple[SObjectType, Values]
_MESSAGE = "Value does not exist or does not match filter criteria."


@only_for(lambda sobject: sobject.lookup_filters)
def check_filters(save: Save) -> None:
    """Check each filter whose lookup has changed, or that reads another changed field of the record."""
    txn, sobject, changes = save.txn, save.sobject, save.changes
    formulas = formulas_of(txn)
    # Reported: a parent that is saved with its child counts with its new values.
    together = {change.id: change.new for change in without_errors(changes) if change.id}
    for each in sobject.lookup_filters:
        paths = [path for criterion in each.criteria for path in (criterion.field, criterion.value_field)]
        first_steps = (path.split(".")[1] for path in paths if path.startswith(SOURCE))
        own = filter(None, (sobject.field(name) or sobject.parent(name) for name in first_steps))
        watched = [each.name, *(field.name for field in own)]
        target = txn.db.schema[sobject.by_name[each.name].reference_to[0]]
        for change in without_errors(changes):
            row, old = change.new, change.old
            parent = together.get(row.get(each.name, "")) or formulas.find(row.get(each.name))
            is_asked = parent and any(row.get(name) != old.get(name) for name in watched)
            if not is_asked:
                continue
            row = save.writer.preview(row, old)  # A filter sees derived fields, such as a case's account.
            if not _Pair(txn.db.schema, formulas, (sobject, row), (target, parent)).passes(each):
                message = each.message or _MESSAGE
                change.fail(RowError("FIELD_FILTER_VALIDATION_EXCEPTION", message, (each.name,)))


class _Pair:
    """A record, and the one that its lookup points at."""

    def __init__(self, schema: Schema, formulas: Formulas, own: _Record, parent: _Record) -> None:
        self._schema = schema
        self._formulas = formulas
        self._own = own
        self._parent = parent

    def passes(self, rule: LookupFilter) -> bool:
        return combined(rule.logic, tuple(map(self._holds, rule.criteria)))

    def _holds(self, criterion: Criterion) -> bool:
        field, value = self._read(criterion.field)
        if criterion.value_field:
            return holds(criterion, value, [self._read(criterion.value_field)[1]])
        wanted = wanted_values(criterion, field)
        if field.name == "RecordTypeId":  # a filter names a record type by its label
            record_type = self._formulas.find(value)
            developer_name = record_type.get("DeveloperName")
            value = developer_name if developer_name in wanted else record_type.get("Name")
        return holds(criterion, value, wanted)

    def _read(self, path: str) -> tuple[Field, Any]:
        """Read a path that starts with $Source, $User, $Profile, $UserRole or the parent's object."""
        start, *steps = path.split(".")
        sobject, row = self._start(start.lower())
        for relationship in steps[:-1]:
            lookup = sobject.parent(relationship)
            if lookup is None or lookup.type is not FieldType.LOOKUP:
                raise _lacking(path)
            row = self._formulas.find(row.get(lookup.name))
            sobject = (row and self._schema.of_id(row["Id"])) or self._schema[lookup.reference_to[0]]
        field = (sobject.field(steps[-1]) or sobject.parent(steps[-1])) if steps else None
        if field is None:
            raise _lacking(path)
        if assumed := assumption_of(sobject, field):
            self._formulas.reach(assumed)
        if field.formula:
            return field, self._formulas.values(sobject, field, [cast(Row, row)])[0]
        return field, row.get(field.name, field.blank)

    def _start(self, name: str) -> _Record:
        user = self._formulas.user
        if name == "$user":
            return self._schema["User"], user
        if name in ("$profile", "$userrole"):
            sobject = self._schema[name.removeprefix("$")]
            return sobject, self._formulas.find(user.get(f"{sobject.name}Id"))
        return self._own if f"{name}." == SOURCE.lower() else self._parent


def _lacking(path: str) -> Unsupported:
    return Unsupported(
        f"a lookup filter names {path}, which this org does not have", fix=way_to_supply("field")
    )
