"""The standard matching rules, written in the form of custom ones. No project contains their definitions."""

import re

from sfsim.schema.rules import Metadata

IGNORE_BLANKS = "IgnoreBlanks"  # Only standard rules have this: a blank on either side matches anything.

_PERSON_METHODS = ("FirstName", "LastName", "Exact", "Phone", "Title", "CompanyName", "Street", "City", "Zip")
_PERSON_FIELDS = {
    "Contact": "FirstName LastName Email Phone Title AccountId MailingStreet MailingCity MailingPostalCode",
    "Lead": "FirstName LastName Email Phone Title Company Street City PostalCode",
    "PersonAccount": (
        "FirstName LastName PersonEmail Phone PersonTitle ParentId "
        "BillingStreet BillingCity BillingPostalCode"
    ),
}
# Item 10 is the first name again, which may be blank where the emails agree.
_PERSON_LOGIC = "(10 AND 2 AND 3) OR (1 AND 2 AND (4 OR (5 AND 6) OR (7 AND (5 OR 8 OR 9))))"
_ACCOUNT_ITEMS = {
    "Name": "CompanyName",
    "BillingStreet": "Street",
    "BillingCity": "City",
    "BillingState": "Exact",
    "BillingPostalCode": "Zip",
    "Phone": "Phone",
    "Website": "Website",
}
# Documented: the rule finds nothing without a city or a postcode, since its keys hold one of them.
_ACCOUNT_LOGIC = "(1 AND (5 OR (3 AND (2 OR 4 OR 6)))) OR (7 AND (2 OR 6) AND (3 OR 5))"


def standard_rule(name: str) -> Metadata | None:
    found = re.fullmatch(r"Standard_(Account|Contact|Lead|PersonAccount)_Match_Rule_v\d+_\d+", name)
    if found is None:
        return None
    if found[1] == "Account":
        return {"matchingRuleItems": _items(_ACCOUNT_ITEMS), "booleanFilter": _ACCOUNT_LOGIC}
    items = _items(dict(zip(_PERSON_FIELDS[found[1]].split(), _PERSON_METHODS, strict=True)))
    items.append(items[0] | {"blankValueBehavior": IGNORE_BLANKS})
    return {"matchingRuleItems": items, "booleanFilter": _PERSON_LOGIC}


def _items(methods: dict[str, str]) -> list[Metadata]:
    return [{"fieldName": field, "matchingMethod": method} for field, method in methods.items()]


def standard_mapping(source: str, target: str) -> dict[str, str]:
    """For each field of the target object, the equivalent field of the source object."""
    if source in _PERSON_FIELDS and target in _PERSON_FIELDS:
        return dict(zip(_PERSON_FIELDS[target].split(), _PERSON_FIELDS[source].split(), strict=True))
    return {}
