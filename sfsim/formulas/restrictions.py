"""Formulas that could be evaluated but that Salesforce refuses, following its open formula engine."""

from collections.abc import Iterator, Sequence

from sfsim.errors import InputError
from sfsim.formulas.terms import Term, ValueKind
from sfsim.schema.fields import FieldType

_OF_BLANKS = ("ISBLANK", "ISNULL", "BLANKVALUE", "NULLVALUE")
_OF_CHANGES = ("ISCHANGED", "PRIORVALUE")
_OF_PICKLISTS = ("ISPICKVAL", "INCLUDES", "PICKLISTCOUNT", "TEXT", "CASE", *_OF_BLANKS, *_OF_CHANGES)
_NOT_OF_BOOLEANS = ("CASE", "<", "<=", ">", ">=", *_OF_BLANKS)


def refused_operands(operation: str, operands: Sequence[Term], line: int) -> Iterator[InputError]:
    # Source from a real org compares a picklist with NULL.
    is_null_test = operation in ("=", "<>") and any(term.kind is ValueKind.ANY for term in operands)
    for place, term in enumerate(() if is_null_test else operands):
        if term.is_picklist and term.lookups is not None and (place or operation not in _OF_PICKLISTS):
            fix = "use ISPICKVAL, INCLUDES or TEXT"
            yield InputError(f"{operation} cannot take a picklist", line=line, fix=fix)
        if term.kind is ValueKind.BOOLEAN and operation in _NOT_OF_BOOLEANS:
            yield InputError(f"{operation} cannot take a {ValueKind.BOOLEAN}", line=line, fix="use IF")
        if operation in _OF_CHANGES and term.lookups != () and term.kind is not ValueKind.ANY:
            yield InputError(f"{operation} takes a field of the record itself", line=line)


def refused_outside_rules(name: str, term: Term, line: int) -> Iterator[InputError]:
    # Source from a real org shows that formulas can use some of the standard fields that hold long text.
    if term.field_type is FieldType.LONG_TEXT and name.lower().endswith(("__c", "description")):
        yield InputError(f"{name} is a long text area, which only a validation rule can use", line=line)
