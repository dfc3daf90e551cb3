"""A request to convert a lead, and the reasons for which it is refused before anything is saved.

Where no comment says that a text was reported, the rule is documented and its text is assumed.
"""

from dataclasses import dataclass

from sfsim.database.dml.change import ENTITY_IS_DELETED
from sfsim.database.objects.lead import ALREADY_CONVERTED, CONVERTED_STATUS
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError, Unsupported
from sfsim.schema.features import Feature
from sfsim.schema.unknowns import assumed
from sfsim.schema.values import fold
from sfsim.store.store import Store
from sfsim.store.table import Row

# These two were reported.
_OWNED_BY_QUEUE = RowError(
    "REQUIRED_FIELD_MISSING",
    "Converted objects can only be owned by users. If the lead is not owned by a user, you must specify a "
    "user for the Owner field.",
    ("OwnerId",),
)
_INACTIVE_OWNER = RowError("INACTIVE_OWNER_OR_USER", "Record owner cannot be an inactive user.")


@dataclass
class LeadConvert:
    lead_id: str | None = None
    converted_status: str | None = None
    owner_id: str | None = None
    account_id: str | None = None
    contact_id: str | None = None
    opportunity_id: str | None = None
    opportunity_name: str | None = None
    do_not_create_opportunity: bool = False
    overwrite_lead_source: bool = False
    send_notification_email: bool = False

    def existing_id(self, sobject: str) -> str | None:
        """Return the Id of the record that the lead is converted into, or None if a new one is needed."""
        ids = {"Account": self.account_id, "Contact": self.contact_id, "Opportunity": self.opportunity_id}
        return ids[sobject]


def becomes_person(store: Store, request: LeadConvert, lead: Row) -> bool:
    """Documented: a lead without a company becomes a person account."""
    if request.account_id:
        return bool(store.find(request.account_id).get("IsPersonAccount"))
    return "Company" not in lead


def refusal(txn: Transaction, request: LeadConvert, lead: Row) -> RowError | None:
    if lead.get("IsConverted"):
        return ALREADY_CONVERTED
    store = txn.db.store
    if becomes_person(store, request, lead) and Feature.PERSON_ACCOUNTS not in store.schema.features:
        fix = "load Lead.Company, or set person_accounts=true if the real org has them"
        raise Unsupported("this lead has no company to name its account after", fix=fix)
    return (
        _bad_status(txn, request.converted_status)
        or _bad_owner(store, request.owner_id or lead.get("OwnerId"))
        or _missing_target(store, request)
        or _contradiction(store, request)
    )


def converted_status(txn: Transaction, given: str | None) -> str | None:
    """Return the API value of the converted status with this value or label, or None."""
    field, loaded = txn.db.schema["Lead"].by_name["Status"], txn.db.store.table("LeadStatus").scan()
    defined = [(each.value, each.label, each.converted and each.active) for each in field.choices]
    defined += [(row.get("ApiName", ""), row.get("MasterLabel", ""), row["IsConverted"]) for row in loaded]
    statuses = defined or [(value, value, value == CONVERTED_STATUS) for value in field.picklist]
    for value, label, is_converted in statuses:
        if given and fold(given) in (fold(value), fold(label)):
            return (value or label) if is_converted else None
    if given and not defined:
        fix = "retrieve the standard value set LeadStatus into the project"
        txn.reach(assumed("lead status", given, "it is a converted status", fix))
        return given
    return None


def _bad_status(txn: Transaction, status: str | None) -> RowError | None:
    """Refuse a status that is not a converted one. The message is reported."""
    if converted_status(txn, status):
        return None
    return RowError("INVALID_STATUS", f"invalid convertedStatus: {status or 'null'}", ("Status",))


def _bad_owner(store: Store, owner_id: str | None) -> RowError | None:
    owner = store.table("User").get(owner_id)
    if owner is None:
        return _OWNED_BY_QUEUE
    return None if owner["IsActive"] else _INACTIVE_OWNER


def _missing_target(store: Store, request: LeadConvert) -> RowError | None:
    for name in ("Account", "Contact", "Opportunity"):
        if (key := request.existing_id(name)) and key not in store.table(name):
            unknown = RowError("INVALID_CROSS_REFERENCE_KEY", "invalid cross reference id")
            return ENTITY_IS_DELETED if key in store.bin(name) else unknown
    return None


def _contradiction(store: Store, request: LeadConvert) -> RowError | None:
    contact, opportunity = store.find(request.contact_id), store.find(request.opportunity_id)
    problems = {
        "No contact can be specified for a person account": contact.get("IsPersonAccount"),
        "Specified Contact must be parented by specified Account": contact
        and (not request.account_id or contact.get("AccountId") not in (None, request.account_id)),
        "Specified Opportunity must be parented by specified Account": opportunity
        and (not request.account_id or opportunity.get("AccountId") != request.account_id),
        "Specify either an opportunity or a name for a new one": opportunity and request.opportunity_name,
        "No opportunity can be specified if none is to be created": request.do_not_create_opportunity
        and (opportunity or request.opportunity_name),
    }
    message = next((message for message, holds in problems.items() if holds), None)
    return RowError("INVALID_FIELD_FOR_INSERT_UPDATE", message) if message else None
