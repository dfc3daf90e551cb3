"""Whether a rule set can go on from its last pass, and look only at the records that have changed since."""

import re
from datetime import datetime
from hashlib import sha256

from sfsim.jobs.saleswings.objects import Status
from sfsim.jobs.saleswings.target import Target
from sfsim.packages import Field, FieldType, Record, SObjectType, Transaction

_QUOTED_TEXT = re.compile(r"'(?:\\.|[^'\\])*'")
_WORD = re.compile(r"\b[A-Za-z][\w.]*")
_TIMELESS_WORDS = ("AND", "OR", "NOT", "IN", "LIKE", "INCLUDES", "EXCLUDES", "NULL", "TRUE", "FALSE")


def basis(txn: Transaction, target: Target, rule_set: Record, rules: list[Record]) -> str | None:
    """A digest of the rules and settings that decide each value. None if a change could go unseen."""
    sobject = target.sobject
    words = [word for rule in rules for word in _WORD.findall(_QUOTED_TEXT.sub(" ", rule["Filter__c"]))]
    fields = [target.field, *filter(None, map(sobject.field, words))]
    reads_other_records = any("." in word or word.upper() == "SELECT" for word in words)
    if reads_other_records or not _stamps_every_change(sobject, fields):
        return None
    facts = {
        "org": txn.organization_id,
        "user": txn.user_id,
        "data loads": txn.restores,
        "object": sobject.name,
        "kind": rule_set["Kind__c"],
        "rules": [(rule["Id"], rule["Filter__c"], rule["Value__c"]) for rule in rules],
        "fields": [
            (field.name, field.type, field.length, field.scale, field.ignores_case) for field in fields
        ],
    }
    if not all(sobject.field(word) or word.upper() in _TIMELESS_WORDS for word in words):  # such as TODAY
        facts["day"] = txn.zone.key, txn.today
    return sha256(repr(facts).encode()).hexdigest()


def last_pass(txn: Transaction, rule_set: Record, basis: str | None) -> datetime | None:
    """When the rule set's last pass began, if it completed on the same basis."""
    logs = txn.query(
        "SELECT Status__c, Basis__c, CreatedDate FROM SWT_Rule_Set_Execution__c "
        "WHERE Rule_Set__c = :id ORDER BY Id DESC LIMIT 1",
        id=rule_set["Id"],
    )
    if basis and logs and logs[0]["Status__c"] == Status.COMPLETED and logs[0]["Basis__c"] == basis:
        began: datetime = logs[0]["CreatedDate"]
        return began
    return None


def _stamps_every_change(sobject: SObjectType, fields: list[Field]) -> bool:
    """Whether SystemModstamp moves whenever one of these fields changes."""
    if sobject.name == "User" or not sobject.field("SystemModstamp"):  # admin tools do not stamp users
        return False
    # A formula is worked out when it is read, and a lookup is cleared when its parent is deleted.
    return not any(field.calculated or field.type is FieldType.LOOKUP for field in fields)
