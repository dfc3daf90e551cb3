"""Callouts. They follow the platform's rules and are answered by mocks: nothing reaches the network."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from sfsim.database.database import Database
from sfsim.database.observers import Work, WorkKind
from sfsim.database.transaction import Transaction
from sfsim.errors import CalloutException, Unsupported
from sfsim.limits.table import Context, Limit
from sfsim.store.states import CALLOUT_MOCKS, MockRow

UNCOMMITTED_WORK = "You have uncommitted work pending. Please commit or rollback before calling out"


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int = 200
    body: str = ""
    duration_ms: int = 200

    def as_row(self) -> MockRow:
        return {"status": self.status, "body": self.body, "duration_ms": self.duration_ms}


def mock(db: Database, url: str, response: HttpResponse) -> None:
    """Answer every URL that starts like this. The longest match wins."""
    db.store.state(CALLOUT_MOCKS).put(url, response.as_row())


def mocked_response(db: Database, url: str) -> HttpResponse:
    mocks = db.store.state(CALLOUT_MOCKS)
    matches = [start for start in mocks if url.startswith(start)]
    if not matches and (address := _resolved(db, url)):
        matches = [start for start in mocks if address.startswith(start)]
    if not matches:
        raise Unsupported(
            f"a callout to {url} has no mock",
            fix="give it one: `sfsim mock URL --body TEXT`, or org.mock_callout",
        )
    return HttpResponse(**mocks[max(matches, key=len)])


def _resolved(db: Database, url: str) -> str | None:
    """The address behind callout:Name/path, if the org has that named credential."""
    if not (match := re.fullmatch(r"callout:(?:\w+?__)?(\w+)(.*)", url, re.IGNORECASE | re.DOTALL)):
        return None
    named = db.store.table("NamedCredential").where("DeveloperName", match[1], folded=True)
    return next((row["Endpoint"].rstrip("/") + match[2] for row in named if row.get("Endpoint")), None)


def call_out(txn: Transaction, respond: Callable[[], HttpResponse], request: str = "") -> HttpResponse:
    _check_allowed(txn)
    for observer in txn.db.observers if request else ():
        observer.calling_out(txn, request)
    with txn.doing(lambda: Work(WorkKind.CALLOUT)):
        txn.meter.charge(Limit.CALLOUTS)
        response = respond()
        txn.release_locks()
        txn.meter.wait_for_callout(response.duration_ms)
    return response


def _check_allowed(txn: Transaction) -> None:
    if txn.trigger_stack:
        raise CalloutException("Callout from triggers are currently not supported.")
    if txn.origin.context is Context.SCHEDULED:
        raise CalloutException("Callout from scheduled Apex not supported.")
    # Salesforce gives a queueable this message too.
    if not txn.allows_callouts and not txn.origin.context.is_batch:
        raise CalloutException(
            "Callout not allowed from this future method. Please enable callout by annotating the future "
            "method. eg: @Future(callout=true)"
        )
    if not txn.allows_callouts:  # Salesforce reports this as a limit of zero callouts
        txn.meter.forbid(Limit.CALLOUTS)
    if txn.savepoints:
        raise CalloutException("All active Savepoints must be released before making callouts.")
    if txn.has_uncommitted_work:
        raise CalloutException(UNCOMMITTED_WORK)
