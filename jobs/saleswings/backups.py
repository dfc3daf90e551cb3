"""Backup records: one for each field of a record that the engine writes, with its original value."""

from collections import defaultdict
from collections.abc import Mapping

from sfsim.jobs.saleswings.objects import BACKUP
from sfsim.jobs.saleswings.target import Target
from sfsim.packages import Record, Transaction

SELECT = "SELECT Target__c, Record_Id__c, Original_Value__c, Value__c, State__c FROM SWT_Backup__c"


def note(txn: Transaction, target: Target, records: list[Record], values: Mapping[str, object]) -> None:
    """Record what these records' field should hold. One without a value is out of scope."""
    name = f"{target.sobject.name}.{target.field.name}"
    ids = [record["Id"] for record in records]
    found = txn.query(f"{SELECT} WHERE Record_Id__c IN :ids AND Target__c = :name", ids=ids, name=name)
    backups = {backup["Record_Id__c"]: backup for backup in found}
    changed = []
    for record in records:
        backup, value = backups.get(record["Id"]), values.get(record["Id"])
        present = record[target.field.name]
        if backup is None and value is None:
            continue
        if backup is None:
            backup = txn.new(
                BACKUP.name, Target__c=name, Record_Id__c=record["Id"], Original_Value__c=_text(present)
            )
        state = _state(value, present)
        if (backup["State__c"], backup["Value__c"]) != (state, _text(value)):
            backup.update(State__c=state, Value__c=_text(value))
            changed.append(backup)
    txn.upsert(changed)


def write_out(txn: Transaction, backups: list[Record], column: str) -> list[Record]:
    """Copies one column of the backups to their records, and returns the backups that are finished.

    A record that fails to save does not block the others, and is tried again in the next cycle.
    """
    by_target = defaultdict(list)
    for backup in backups:
        by_target[backup["Target__c"]].append(backup)
    refused: set[str] = set()
    for name, group in by_target.items():
        target = Target.named(txn, name)
        editable = target.editable(txn, [backup["Record_Id__c"] for backup in group])
        group = [backup for backup in group if backup["Record_Id__c"] in editable]
        updates = [target.edit(txn, backup["Record_Id__c"], backup[column]) for backup in group]
        results = txn.update(updates, all_or_none=False)
        refused.update(backup["Id"] for backup, result in zip(group, results, strict=True) if result.errors)
    return [backup for backup in backups if backup["Id"] not in refused]


def _state(value: object, present: object) -> str:
    if value is None:
        return "Out of Scope"
    return "Applied" if value == present else "Pending"


def _text(value: object) -> str | None:
    return None if value is None else str(value)
