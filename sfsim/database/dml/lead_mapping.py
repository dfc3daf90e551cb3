"""What a converted lead gives its account, contact and opportunity."""

from datetime import date, timedelta
from typing import TypedDict

from sfsim.database.features.person_accounts import account_names
from sfsim.database.unknowns.reaching import reach
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import assumed
from sfsim.schema.values import coerce
from sfsim.store.states import StateTable
from sfsim.store.store import Store
from sfsim.store.table import Row


class LeadMapping(TypedDict):
    fields: dict[str, str]  # maps a target field to the lead field that fills it


LEAD_MAPPINGS = StateTable[LeadMapping]("lead mappings")  # by target object, from LeadConvertSettings

_ADDRESS = "Street City State StateCode PostalCode Country CountryCode Latitude Longitude GeocodeAccuracy"
_SAME_NAME = {
    "Account": "AnnualRevenue CurrencyIsoCode Fax Industry NumberOfEmployees Phone Rating Website",
    "Contact": """CurrencyIsoCode Description DoNotCall Email Fax FirstName GenderIdentity HasOptedOutOfEmail
        HasOptedOutOfFax IndividualId LastName LeadSource MiddleName MobilePhone Phone Pronouns Salutation
        Suffix Title""",
    "Opportunity": "CurrencyIsoCode LeadSource",
}
_RENAMED = {
    "Account": {"Name": "Company", "AccountSource": "LeadSource"}
    | {f"Billing{part}": part for part in _ADDRESS.split()},
    "Contact": {f"Mailing{part}": part for part in _ADDRESS.split()},
    "Opportunity": {},
}
_NO_CUSTOM_MAPPING = assumed(
    "lead field mapping",
    "LeadConvertSettings",
    "no custom field of a lead is copied",
    "retrieve LeadConvertSettings into the project",
)


def field_mapping(store: Store, target: SObjectType) -> dict[str, str]:
    """Map each target field to the lead field that fills it. Fields that the org lacks are left out."""
    lead, custom = store.schema["Lead"], store.state(LEAD_MAPPINGS)
    names = {name: name for name in _SAME_NAME[target.name].split()} | _RENAMED[target.name]
    if target.name in custom:
        names |= custom[target.name]["fields"]
    elif not len(custom) and any(field.custom for field in lead.fields):
        reach(store, _NO_CUSTOM_MAPPING)
    pairs = ((target.field(name), lead.field(source)) for name, source in names.items())
    return {field.name: source.name for field, source in pairs if field and source}


def person_mapping(store: Store) -> dict[str, str]:
    """Map a lead to a person account, which gets a contact's fields and has no Name of its own."""
    twins, of_contact = account_names(store.schema), field_mapping(store, store.schema["Contact"])
    mapping = field_mapping(store, store.schema["Account"])
    del mapping["Name"]
    return mapping | {twins[name]: source for name, source in of_contact.items() if name in twins}


def mapped_values(target: SObjectType, mapping: dict[str, str], lead: Row) -> Row:
    """Return the mapped values. Blanks are left out, so that the target's defaults apply."""
    values = {name: lead[source] for name, source in mapping.items() if lead.get(source) is not None}
    return {name: coerce(target.by_name[name], value) for name, value in values.items()}


def first_stage(opportunity: SObjectType, record_type: str | None) -> str | None:
    """Reported: a new opportunity starts at the first stage of its sales process."""
    offered = opportunity.values_by_record_type.get((record_type or "").lower(), ())
    stages = opportunity.by_name["StageName"].picklist
    allowed = next((each.values for each in offered if each.field == "StageName"), stages)
    return next((stage for stage in stages if stage in allowed), None)


def end_of_fiscal_quarter(store: Store, today: date) -> date:
    """Reported: this is a new opportunity's close date."""
    months_left = 3 - (today.month - store.organization["FiscalYearStartMonth"]) % 3
    year, month = divmod(today.year * 12 + today.month - 1 + months_left, 12)
    return date(year, month + 1, 1) - timedelta(days=1)
