"""The one standard book cannot be deleted. A book that line items use is archived instead."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.configuration.price_books import (
    STANDARD_NAME,
    UNSEEN_BOOKS,
    ensure_standard_book,
    standard_book_id,
)
from sfsim.database.database import Database
from sfsim.database.dml.save import Save
from sfsim.database.objects._archiving import archive_if_used, hide_archived
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.store.table import Row


def _before_delete(save: Save) -> None:
    for change in save.passing:
        if change.old.get("IsStandard"):  # The message is assumed.
            change.fail(RowError("DELETE_FAILED", "The standard price book cannot be deleted."))
    archive_if_used(save, lambda book: save.store.table("PricebookEntry").where("Pricebook2Id", book["Id"]))


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    """Reported: a test's queries find the standard book once the test has updated it."""
    unseen = txn.db.store.state(UNSEEN_BOOKS)
    for _, book in row_changes:
        if book.get("Id") in unseen:
            unseen.remove(book["Id"])


def _identity(row: Row) -> str | None:
    """Recognize the standard book by its flag or its name, since an export may lack IsStandard."""
    return STANDARD_NAME if row.get("IsStandard") or row.get("Name") == STANDARD_NAME else None


def _after_load(db: Database) -> None:
    """An export may lack the column IsStandard, or give a custom book the Id that the standard one had."""
    books = db.store.table("Pricebook2")
    for book in books.where("Name", STANDARD_NAME)[:1] if standard_book_id(db.store) is None else ():
        books.change(book["Id"], IsStandard=True)
    ensure_standard_book(db.store, db.writer("Pricebook2", db.admin_id))


BEHAVIOUR = Behaviour(
    before_delete=_before_delete,
    follow=_follow,
    after_load=_after_load,
    identity=_identity,
    restrict_query=hide_archived,
)
