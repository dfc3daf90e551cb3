"""Setup rows that a project names, but may not define. Each is added only if the org has no such row."""

import re

from sfsim.project.problems import Place
from sfsim.project.project import SetupRow, Values
from sfsim.schema.assumptions import assumed_standard_user, way_to_supply
from sfsim.schema.features import PERSON_ACCOUNT
from sfsim.schema.ids import USER_DOMAIN
from sfsim.schema.unknowns import assumed


def assumed_record_type(key: Values, place: Place) -> SetupRow:
    names = _both_names(key)
    if key["SobjectType"] == PERSON_ACCOUNT:
        key, names = key | {"SobjectType": "Account"}, names | {"IsPersonType": True}
    title = f"{key['SobjectType']}.{names['DeveloperName']}"
    values = names | {"IsPersonType": True} if title.lower() == "account.personaccount" else names
    return _row("RecordType", key, values, place, "record type", title)


def assumed_group(key: Values, place: Place) -> SetupRow:
    """Assume a group. If its type is unknown it is a queue, which can do all that a public group can."""
    names = _both_names(key) | {"Type": key.get("Type", "Queue")}
    kind = "queue" if names["Type"].lower() == "queue" else "group"
    return _row("Group", key, names, place, kind, names["DeveloperName"], "no members")


def assumed_role(key: Values, place: Place) -> SetupRow:
    names = _both_names(key)
    return _row("UserRole", key, names, place, "role", names["DeveloperName"], "no parent")


def assumed_profile(key: Values, place: Place) -> SetupRow:
    return _row("Profile", key, {}, place, "profile", key["Name"], "Salesforce licence, no permissions")


def assumed_permission_set(key: Values, place: Place) -> SetupRow:
    values = {"Label": key["Name"].replace("_", " "), "IsCustom": True, "Type": "Regular"}
    return _row("PermissionSet", key, values, place, "permission set", key["Name"], "no permissions")


def assumed_permission_set_group(key: Values, place: Place) -> SetupRow:
    name = key["DeveloperName"]
    values = {"MasterLabel": name.replace("_", " ")}
    return _row("PermissionSetGroup", key, values, place, "permission set group", name, "no permissions")


def assumed_notification_type(key: Values, place: Place) -> SetupRow:
    name = key["DeveloperName"]
    values = dict.fromkeys(("MasterLabel", "CustomNotifTypeName"), name.replace("_", " ")) | {"Desktop": True}
    return _row("CustomNotificationType", key, values, place, "notification type", name)


def assumed_email_template(key: Values, place: Place) -> SetupRow:
    names = _both_names(key)
    texts = dict.fromkeys(("Subject", "Body"), names["Name"])
    values = names | texts | {"TemplateType": "text", "IsActive": True}
    return _row(
        "EmailTemplate", key, values, place, "email template", names["DeveloperName"], "its name as text"
    )


def assumed_sender(key: Values, place: Place) -> SetupRow:
    """Assume an org-wide address. These are data, so no project can define one."""
    name = key.get("Address") or key["DisplayName"]
    values = {
        "Address": f"sender@{USER_DOMAIN}",
        "DisplayName": name,
        "IsAllowAllProfiles": True,
        "IsVerified": True,
    }
    unknown = assumed("org-wide email address", name, fix="load an export of OrgWideEmailAddress")
    return SetupRow("OrgWideEmailAddress", key, values | key, place, assumption=unknown)


def assumed_folder(key: Values, place: Place) -> SetupRow:
    names = _both_names(key)
    values = names | {"Type": "Document", "AccessType": "Public"}
    return _row("Folder", key, values, place, "folder", names["DeveloperName"], "for documents")


def assumed_user(key: Values, place: Place) -> SetupRow:
    return SetupRow("User", key, {}, place, assumption=assumed_standard_user(key["Username"]))


def _both_names(key: Values) -> Values:
    """Derive a missing label or developer name from the other, the way Setup would with underscores."""
    label = key.get("Name") or key["DeveloperName"].replace("_", " ")
    return {"Name": label, "DeveloperName": key.get("DeveloperName") or re.sub(r"\W+", "_", label).strip("_")}


def _row(
    sobject: str, key: Values, values: Values, place: Place, kind: str, name: str, detail: str = ""
) -> SetupRow:
    return SetupRow(
        sobject, key, values, place, assumption=assumed(kind, name, detail, way_to_supply(f"{kind}s"))
    )
