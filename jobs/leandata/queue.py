"""The queue of CC_Inserted_Object__c records, oldest first."""

from datetime import timedelta

from sfsim.packages import QueryLocator, Transaction

_DUE = (
    "SELECT Lead__c, Failures__c FROM CC_Inserted_Object__c "
    "WHERE Due_At__c <= :now ORDER BY Due_At__c, Name LIMIT :count"
)
_LONGEST_WAIT_MINUTES = 24 * 60


def has_work(txn: Transaction) -> bool:
    return bool(txn.query(_DUE, now=txn.now, count=1))


def first(txn: Transaction, count: int) -> QueryLocator:
    return txn.locator(_DUE, now=txn.now, count=count)


def put_off_first(txn: Transaction, count: int) -> None:
    """Postpones the first entries. The wait doubles with each failure, so none blocks the queue."""
    items = txn.query(_DUE, now=txn.now, count=count)
    for item in items:
        failures = item.get("Failures__c", 0) + 1
        wait = timedelta(minutes=min(2**failures, _LONGEST_WAIT_MINUTES))
        item.update(Failures__c=failures, Due_At__c=txn.now + wait)
    txn.update(items)
