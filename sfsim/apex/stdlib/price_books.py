"""The standard price book in a test."""

from sfsim.apex.current_test import running_test
from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.database.configuration.price_books import standard_book_id


@apex("static Id Test.getStandardPricebookId()")
def get_standard_pricebook_id(rt: Runtime) -> str | None:
    running_test(rt, "Test.getStandardPricebookId")
    return standard_book_id(rt.db.store)
