"""What the org keeps beside its records: labels, resources, and what custom metadata points at."""

from base64 import b64encode
from contextlib import suppress

from sfsim.database.access.permissions import DEFAULT_RECORD_TYPES
from sfsim.database.configuration.labels import LABELS, label_name
from sfsim.database.database import Database
from sfsim.project.fields import DEFINITIONS
from sfsim.remote.failures import Refused
from sfsim.remote.pull.gaps import QUERY, Gaps, left_out
from sfsim.remote.pull.objects import Catalog
from sfsim.remote.pull.org_reader import OrgReader
from sfsim.remote.pull.records import Records
from sfsim.schema.objects import ObjectKind
from sfsim.schema.unknowns import SAVES
from sfsim.words import some_of

_RESOURCE_BYTES_MAX = 200_000  # larger ones are nearly always for the browser


def add_labels(db: Database, source: OrgReader, gaps: Gaps) -> None:
    try:
        for row in source.tooling("SELECT Name,Value,NamespacePrefix FROM ExternalString"):
            name = label_name(db.store, row["Name"], row["NamespacePrefix"] or "")
            db.store.state(LABELS).put(name.lower(), {"value": row["Value"] or ""})
    except Refused as error:  # a run that uses one lists it as assumed
        gaps.listed.append(left_out("unread", "custom labels", error.cause))


def add_metadata_targets(db: Database, source: OrgReader, gaps: Gaps) -> None:
    """The objects and fields that custom metadata points at, as in `Object__r.QualifiedApiName`."""
    for sobject in db.schema.own:
        for field in sobject.fields if sobject.kind is ObjectKind.METADATA else ():
            if field.reference_to and (kind := field.reference_to[0]) in DEFINITIONS:
                names = [each.name for each in db.schema[kind].fields if each.name not in ("Id", "DurableId")]
                paths = ",".join(f"{field.relationship}.{name}" for name in names)
                try:
                    for row in source.query(f"SELECT {field.name},{paths} FROM {sobject.name}"):
                        key, found = row[field.name], row[field.relationship]
                        if found and not db.store.table(kind).where("DurableId", key):
                            db.writer(kind, db.admin_id).add(DurableId=key, **{n: found[n] for n in names})
                except Refused as error:
                    gap = left_out("unread", f"{sobject.name}.{field.relationship}", error.cause, QUERY)
                    gaps.add(gap, [sobject.name])


def add_resource_bodies(resources: Records, namespace: str, source: OrgReader, gaps: Gaps) -> None:
    """Each takes a request, so only the org's own small ones come."""
    missing = []
    for cells in resources.rows:
        row, body = dict(zip(resources.fields, cells, strict=True)), b""
        if (
            row.get("NamespacePrefix", "") == namespace
            and int(row.get("BodyLength") or 0) <= _RESOURCE_BYTES_MAX
        ):
            with suppress(Refused):
                body = source.content(f"sobjects/StaticResource/{row['Id']}/Body")
        cells.append(b64encode(body).decode())
        missing += [] if body else [row["Name"]]
    resources.fields.append("Body")
    if missing:
        why = f"large or packaged ones are empty here: {some_of(missing)}"
        gaps.add(left_out("unpulled", "static resources' contents", why, QUERY, "Body"), ["StaticResource"])


def add_record_type_defaults(db: Database, catalog: Catalog, user_id: str | None, gaps: Gaps) -> None:
    """A describe shows the default of the pulling user's profile alone."""
    profile_id = db.store.find(user_id).get("ProfileId")
    for name in sorted(
        {row["SobjectType"] for row in db.store.table("RecordType").scan()} & {*catalog.describes}
    ):
        for each in catalog.describes[name].get("recordTypeInfos", ()):
            if profile_id and each["defaultRecordTypeMapping"] and not each["master"]:
                db.store.state(DEFAULT_RECORD_TYPES).put(f"{profile_id} {name}", {"id": each["recordTypeId"]})
        why = (
            "each record type accepts all picklist values, and only the pulling user's profile has a default"
        )
        gaps.add(left_out("unread", f"{name} record type settings", why, SAVES), [name])


def note_other_schedules(source: OrgReader, gaps: Gaps) -> None:
    name = "schedules that are not Apex or flows"
    try:
        if count := source.count("CronJobDetail", "JobType NOT IN ('6','7','9')"):
            gaps.add(left_out("unpulled", name, f"{count:,}"))
    except Refused as error:
        gaps.add(left_out("unread", name, error.cause))


def note_user(db: Database, user_id: str | None, gaps: Gaps) -> None:
    name = "records that the pulling user cannot see"
    if user_id not in db.store.table("User"):
        gaps.add(left_out("unpulled", name, "if there are any: the pull could not tell who that is"))
    elif not (user := db.find_user(user_id)).views_all_data:
        gaps.add(left_out("unpulled", name, f"nothing shows that {user.row['Username']} has View All Data"))
