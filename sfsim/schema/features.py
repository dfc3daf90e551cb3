"""The org features that bring objects and fields of their own. sfsim.database.features says what they do."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import TypedDict


class Feature(StrEnum):
    """The values are the names of the org settings that switch them on."""

    PERSON_ACCOUNTS = "person_accounts"
    MULTI_CURRENCY = "multi_currency"
    STATE_COUNTRY_CODES = "state_country_codes"
    CONTACTS_TO_MULTIPLE_ACCOUNTS = "contacts_to_multiple_accounts"

    @property
    def label(self) -> str:
        return _LABELS[self]


class Country(TypedDict):
    """A value of the country picklist."""

    name: str
    states: dict[str, str]  # their names by their codes


Features = frozenset[Feature]
CURRENCY = "CurrencyIsoCode"
PERSON_ACCOUNT = "PersonAccount"  # not an object: metadata uses this name for Account's person-only parts
_LABELS = {
    Feature.PERSON_ACCOUNTS: "person accounts",
    Feature.MULTI_CURRENCY: "multiple currencies",
    Feature.STATE_COUNTRY_CODES: "state and country picklists",
    Feature.CONTACTS_TO_MULTIPLE_ACCOUNTS: "contacts to multiple accounts",
}
# The names of fields and objects that only an org with the feature has, as regular expressions.
OWN_NAMES = {
    Feature.PERSON_ACCOUNTS: (
        r"\w+__pc|IsPersonAccount|IsPersonType|Person(?:Contact(?:Id)?|Email|Birthdate|(?:Mobile|Home)Phone"
        r"|(?:Mailing|Other)(?:Street|City|State|PostalCode|Country)(?:Code)?|HasOptedOutOfEmail)"
    ),
    Feature.MULTI_CURRENCY: r"(?:Default)?CurrencyIsoCode|CurrencyType|DatedConversionRate",
    Feature.STATE_COUNTRY_CODES: r"(?:Person)?(?:Billing|Shipping|Mailing|Other)(?:State|Country)Code",
    Feature.CONTACTS_TO_MULTIPLE_ACCOUNTS: "AccountContactRelations?",
}
_PATTERNS = {feature: re.compile(names, re.IGNORECASE) for feature, names in OWN_NAMES.items()}


def features_shown_by(api_names: Iterable[str]) -> Features:
    """Return the features that an org must have, if it has these fields or objects."""
    names = list(api_names)
    return frozenset(feature for feature, pattern in _PATTERNS.items() if any(map(pattern.fullmatch, names)))
