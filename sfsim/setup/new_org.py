"""What a new org holds before anyone has used it."""

from functools import cache

from sfsim.clock import Clock
from sfsim.database.access.group_members import ALL_INTERNAL_USERS
from sfsim.database.access.permissions import ADMINISTRATOR as ADMINISTRATOR
from sfsim.database.access.permissions import STANDARD_PROFILES, standard_grants
from sfsim.database.access.permissions import STANDARD_USER as STANDARD_USER
from sfsim.database.configuration.price_books import ensure_standard_book
from sfsim.database.rows import RowWriter
from sfsim.schema.ids import USER_DOMAIN
from sfsim.schema.standard import standard_schema
from sfsim.settings import Settings
from sfsim.setup.opening_hours import default_hours
from sfsim.setup.profiles import LICENCES, licence_of
from sfsim.store.states import ORG, ORG_CLOCK, ORG_USERS
from sfsim.store.store import Store
from sfsim.store.table import Row

# Even an administrator must be given these.
WITHHELD_PERMISSIONS = (
    "PermissionsBulkApiHardDelete",
    "PermissionsQueryAllFiles",
    "PermissionsCreateAuditFields",
    "PermissionsAllowViewEditConvertedLeads",
)

# A new org has ObjectPermissions rows for these alone. For other objects, see ObjectAccess.
_GRANTED_OBJECTS = """Account Campaign CampaignMember CampaignMemberStatus Case CaseComment Contact Individual
    ContactPointAddress ContactPointEmail ContactPointPhone Event Lead Attachment Note Opportunity
    OpportunityContactRole Product2 Task"""


def user_values(name: str, profile_id: str, timezone: str) -> Row:
    """The required fields of a user, made up from a name or a username."""
    login = "".join(letter if letter.isalnum() else "." for letter in name.lower())
    username = name if "@" in name else f"{login}@{USER_DOMAIN}"
    return {
        "Username": username,
        "Email": username,
        "LastName": name.partition("@")[0],
        "Alias": username.partition("@")[0][:8],
        "ProfileId": profile_id,
        "TimeZoneSidKey": timezone,
        "LocaleSidKey": "en_US",
        "LanguageLocaleKey": "en_US",
        "EmailEncodingKey": "UTF-8",
    }


def new_store(now_ms: int, timezone: str, settings: Settings) -> Store:
    store = Store(standard_schema())
    admin_id = store.sequences.new_id("005")
    writers = {
        name: RowWriter(store, store.schema[name], admin_id, Clock(now_ms).stamp)
        for name in (
            "Organization",
            "UserLicense",
            "Profile",
            "PermissionSet",
            "PermissionSetAssignment",
            "ObjectPermissions",
            "User",
            "Group",
            "BusinessHours",
            "Pricebook2",
        )
    }
    with store.atomic():
        edition = f"{settings.edition} Edition"
        organization = writers["Organization"].add(
            Name="sfsim", OrganizationType=edition, InstanceName="SIM1", TimeZoneSidKey=timezone
        )
        profile_ids = _add_profiles(store, writers)
        writers["User"].add(Id=admin_id, **user_values("Admin", profile_ids[ADMINISTRATOR], timezone))
        (own_set,) = store.table("PermissionSet").where("ProfileId", profile_ids[ADMINISTRATOR])
        writers["PermissionSetAssignment"].add(AssigneeId=admin_id, PermissionSetId=own_set["Id"])
        automated = user_values("Automated Process", "", "GMT")
        automated |= {
            "Username": f"autoproc@{organization['Id'].lower()}",
            "Alias": "autoproc",
            "ProfileId": None,
        }
        automated_id = writers["User"].add(**automated, UserType="AutomatedProcess")["Id"]
        ensure_standard_book(store, writers["Pricebook2"])
        writers["Group"].add(**ALL_INTERNAL_USERS)
        writers["BusinessHours"].add(**default_hours(timezone))
        store.state(ORG_USERS).put("users", {"admin": admin_id, "automated_process": automated_id})
        store.state(ORG_CLOCK).put("clock", {"now_ms": now_ms})
        store.state(ORG).put("settings", settings.as_row())
    return store


@cache
def _powers(profile: str, sobject: str) -> dict[str, bool]:
    """The system permissions that a profile has."""
    if profile != ADMINISTRATOR:
        return {}
    names = (
        field.name for field in standard_schema()[sobject].fields if field.name.startswith("Permissions")
    )
    return dict.fromkeys(names, True) | dict.fromkeys(WITHHELD_PERMISSIONS, False)


def _add_profiles(store: Store, writers: dict[str, RowWriter]) -> dict[str, str]:
    """Add the standard profiles, and return their Ids by name. Only STANDARD_PROFILES grant anything."""
    licence_ids = {
        name: writers["UserLicense"].add(Name=name, MasterLabel=name, LicenseDefinitionKey=licence.key)["Id"]
        for name, licence in LICENCES.items()
    }
    profile_ids = {}
    for name in dict.fromkeys(
        [*STANDARD_PROFILES, *(n for each in LICENCES.values() for n in each.profiles)]
    ):
        licence = licence_of(name)
        profile_ids[name] = _add_profile(writers, name, licence_ids[licence])
        store.table("Profile").change(profile_ids[name], UserType=LICENCES[licence].user_type)
    return profile_ids


def _add_profile(writers: dict[str, RowWriter], name: str, licence_id: str) -> str:
    profile = writers["Profile"].add(Name=name, UserLicenseId=licence_id, **_powers(name, "Profile"))
    profile_id: str = profile["Id"]
    own_set = writers["PermissionSet"].add(
        Name=f"X{profile_id}",
        Label=profile_id[:15],
        IsOwnedByProfile=True,
        ProfileId=profile_id,
        **_powers(name, "PermissionSet"),
    )
    for sobject in _GRANTED_OBJECTS.split() if STANDARD_PROFILES.get(name) else ():
        if granted := standard_grants(name, sobject):
            rights = {permission.value: True for permission in granted}
            writers["ObjectPermissions"].add(ParentId=own_set["Id"], SobjectType=sobject, **rights)
    return profile_id
