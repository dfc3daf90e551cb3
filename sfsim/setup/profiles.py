"""User licences, and the standard profiles that have them."""

from typing import NamedTuple

SALESFORCE = "Salesforce"


class Licence(NamedTuple):
    key: str | None  # LicenseDefinitionKey, where it is known
    user_type: str
    profiles: tuple[str, ...]  # the standard ones


LICENCES = {
    SALESFORCE: Licence("SFDC", "Standard", ()),  # it has all those that are not named below
    "Guest": Licence("PID_Guest", "Guest", ("Standard Guest",)),
    "Chatter Free": Licence("CSN_User", "CsnOnly", ("Chatter Free User", "Chatter Moderator User")),
    "Chatter External": Licence("CSN_External_User", "CsnOnly", ("Chatter External User",)),
    "Salesforce Platform": Licence("AUL", "Standard", ("Standard Platform User",)),
    "Identity": Licence(None, "Standard", ("Identity User",)),
    "Salesforce Integration": Licence(None, "Standard", ("Minimum Access - API Only Integrations",)),
    "Analytics Cloud Integration User": Licence(
        None, "Standard", ("Analytics Cloud Integration User", "Analytics Cloud Security User")
    ),
    "Customer Community": Licence("PID_Customer_Community", "CspLitePortal", ("Customer Community User",)),
    "Customer Community Login": Licence(
        "PID_Customer_Community_Login", "CspLitePortal", ("Customer Community Login User",)
    ),
    "Customer Community Plus": Licence(None, "PowerCustomerSuccess", ("Customer Community Plus User",)),
    "Customer Community Plus Login": Licence(
        None, "PowerCustomerSuccess", ("Customer Community Plus Login User",)
    ),
    "Partner Community": Licence("PID_Partner_Community", "PowerPartner", ("Partner Community User",)),
    "Partner Community Login": Licence(
        "PID_Partner_Community_Login", "PowerPartner", ("Partner Community Login User",)
    ),
    "High Volume Customer Portal": Licence(
        "High_Volume_Customer_Portal_User", "CspLitePortal", ("High Volume Customer Portal User",)
    ),
}
# The standard profiles whose files have another name.
PROFILE_NAMES = {
    "Admin": "System Administrator",
    "Standard": "Standard User",
    "ReadOnly": "Read Only",
    "MarketingProfile": "Marketing User",
    "ContractManager": "Contract Manager",
    "SolutionManager": "Solution Manager",
    "StandardAul": "Standard Platform User",
    "Guest": "Standard Guest",
}


def licence_of(profile: str) -> str:
    return next((name for name, licence in LICENCES.items() if profile in licence.profiles), SALESFORCE)


def user_type_of(licence: str) -> str:
    """Return a licence's user type. For one that is not listed, it is guessed from words in the name."""
    if licence in LICENCES:
        return LICENCES[licence].user_type
    return next((user_type for word, user_type in _USER_TYPES.items() if word in licence), "Standard")


_USER_TYPES = {
    "Guest": "Guest",
    "Partner": "PowerPartner",
    "Customer Portal Manager": "PowerCustomerSuccess",
    "External Apps": "CspLitePortal",
    "External Identity": "CspLitePortal",
    "Authenticated Website": "CspLitePortal",
}
