"""Working out a record's formula fields in memory."""

from dataclasses import dataclass

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import null_pointer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.database.calculated.formulas import Formulas
from sfsim.formulas.terms import Values
from sfsim.limits.table import Limit
from sfsim.records.record import Record


@dataclass(frozen=True)
class Recalculation:
    record: Record


declare("System.Formula")
declare("System.FormulaRecalcResult", python=Recalculation)
apex("SObject FormulaRecalcResult.getSObject()")(lambda result: result.record)
apex("Boolean FormulaRecalcResult.isSuccess()")(lambda result: True)  # a formula that fails gives null


class _Watched(Formulas):
    """Records whether a formula has read another record."""

    has_crossed = False

    def find(self, record_id: str | None) -> Values:
        self.has_crossed |= bool(record_id)
        return super().find(record_id)


def _recalculate(rt: Runtime, record: Record, *, across_objects: bool) -> bool:
    """Fields that a saved record lacks are read from the database.

    Returns whether anything had to be read.
    """
    sobject, saved = record.sobject, rt.db.find_row(dict.get(record, "Id") or "") or {}
    row = {"Id": None, **saved, **record}
    has_read = bool(sobject.formula_fields and saved.keys() - record.keys())
    rt.spend(len(sobject.formula_fields) * rt.program.costs.formula_function_us)
    for field in sobject.formula_fields:
        formulas = _Watched(rt.db.store, rt.user, rt.db.clock.stamp)
        value = formulas.values(sobject, field, [row])[0]
        has_read |= formulas.has_crossed
        if across_objects or not formulas.has_crossed:
            dict.__setitem__(record, field.name, value)
    return has_read


@apex("static List<FormulaRecalcResult> Formula.recalculateFormulas(List<SObject>)")
def recalculate_all(rt: Runtime, records: list[Record | None]) -> list[Recalculation]:
    """Assumed: all that has to be read costs one query."""
    present = [null_pointer() if record is None else record for record in records]
    if sum(_recalculate(rt, record, across_objects=True) for record in present):
        rt.txn.meter.charge(Limit.QUERIES)
    return list(map(Recalculation, present))


@apex("void SObject.recalculateFormulas()")
def recalculate(rt: Runtime, record: Record) -> None:
    rt.txn.meter.charge(Limit.QUERIES)
    _recalculate(rt, record, across_objects=False)
