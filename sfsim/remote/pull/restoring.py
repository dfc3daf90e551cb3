"""Writes pulled records into a new org through the loader, replacing the rows that it started with."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sfsim.data.load.batch import Batch
from sfsim.data.load.namesakes import replacing_namesakes
from sfsim.data.load.restoring import Progress, Restorer
from sfsim.database.database import Database
from sfsim.errors import InputError
from sfsim.remote.pull.describes import UNKNOWN_FORMAT
from sfsim.remote.pull.gaps import Gaps, left_out
from sfsim.remote.pull.objects import ESSENTIAL, SETUP, SETUP_IF_ANY
from sfsim.remote.pull.odd_values import as_batch
from sfsim.remote.pull.records import Records
from sfsim.schema.auto_numbers import inferred_format
from sfsim.setup.new_org import STANDARD_USER
from sfsim.store.states import ORG_USERS

# Rows of a new org that belong to another of its rows, each with the lookup and its object.
_DEPENDENTS = {
    "PermissionSet": ("ProfileId", "Profile"),
    "ObjectPermissions": ("ParentId", "PermissionSet"),
    "PermissionSetAssignment": ("AssigneeId", "User"),
}
_IN_A_NEW_ORG = ("Organization", "User", "Profile", "UserLicense", *_DEPENDENTS)


def restore(
    db: Database, found: Mapping[str, Records], user_id: str | None, gaps: Gaps, progress: Progress
) -> tuple[dict[str, int], list[str]]:
    """Returns each object's record count, and the loader's notes. It empties the rows in `found`.

    `user_id` is the pulling user.
    """
    notes: list[str] = []
    store = db.store
    own = {name: set(store.table(name)) for name in _IN_A_NEW_ORG}
    for name in own.keys() & found.keys():
        own[name].difference_update(found[name].column("Id"))
    users = found["User"]
    pulled_users = users.column("Id")
    profiles = users.column("ProfileId") if "ProfileId" in users.fields else [""] * len(pulled_users)
    with store.atomic():
        Restorer(db, [as_batch(db, found["Organization"], [], gaps)], notes, None).run(triggers=False)
        _remove(db, "Organization", own["Organization"])
        batches = {
            name: as_batch(db, records, [] if name in (*SETUP, *SETUP_IF_ANY) else notes, gaps)
            for name, records in found.items()
            if records.rows
        }
        _write(db, batches, notes, gaps, progress)
        for key, profile_id in zip(pulled_users, profiles, strict=True):
            if not profile_id:  # A system user has no profile, but the loader gives it a default one.
                store.table("User").change(key, ProfileId=None)
        _choose_users(db, pulled_users, user_id)
        _drop_initial_rows(db, own, has_sets="PermissionSet" in found)
        _infer_formats(db, found)
    counts = {name: len(batch.sheet) for name, batch in batches.items()}
    return dict.fromkeys(found, 0) | counts | {"Organization": 1}, notes


def _write(db: Database, batches: dict[str, Batch], notes: list[str], gaps: Gaps, progress: Progress) -> None:
    """An object whose rows the loader refuses is taken out of `batches`, and the others start again."""
    while True:
        try:
            with db.store.atomic(), replacing_namesakes(db.store, []):  # such as the standard price book
                Restorer(db, list(batches.values()), notes, progress).run(triggers=False)
            return
        except InputError as error:
            if error.file not in batches or error.file in ESSENTIAL:
                raise
            del batches[error.file]
            gaps.add(left_out("unpulled", f"{error.file} records", f"sfsim cannot hold them: {error.cause}"))


def _remove(db: Database, name: str, keys: Iterable[str]) -> None:
    for key in list(keys):
        db.store.table(name).remove(key)


def _choose_users(db: Database, pulled: list[str], user_id: str | None) -> None:
    """The admin is the pulling user, or else the first with Modify All Data, or else sfsim's own."""
    users, state = db.store.table("User"), db.store.state(ORG_USERS)
    ordered = sorted(pulled, key=lambda key: (key != user_id, key))
    able = (
        key
        for key in ordered
        if users[key].get("UserType") == "Standard"
        and db.user(key).is_active
        and db.user(key).modifies_all_data
    )
    automated = (key for key in ordered if users[key].get("Alias") == "autoproc")
    state.change(
        "users", admin=next(able, db.admin_id), automated_process=next(automated, db.automated_process_id)
    )


def _drop_initial_rows(db: Database, own: Mapping[str, set[str]], *, has_sets: bool) -> None:
    """Removes the new org's own rows that nothing needs. The loader needs one Standard User profile."""
    table = db.store.table
    _remove(db, "User", own["User"] - {db.admin_id, db.automated_process_id})
    needed = {user.get("ProfileId") for user in table("User").scan()}
    standard = {row["Id"] for row in table("Profile").where("Name", STANDARD_USER)}
    if standard <= own["Profile"] or not has_sets:
        needed |= standard
    _remove(db, "Profile", own["Profile"] - needed)
    for name, (lookup, parent) in _DEPENDENTS.items():
        kept = own[parent] & table(parent).keys()
        _remove(db, name, (key for key in own[name] if table(name)[key][lookup] not in kept))
    licensed = {profile.get("UserLicenseId") for profile in table("Profile").scan()}
    _remove(db, "UserLicense", own["UserLicense"] - licensed)


def _infer_formats(db: Database, names: Iterable[str]) -> None:
    """A describe lacks an auto-number's format, so it follows from the highest value."""
    for name in names:
        for field in db.schema[name].auto_numbered_fields:
            values = (row.get(field.name) for row in db.store.table(name).scan())
            if field.auto_number == UNKNOWN_FORMAT and (pattern := inferred_format(values)):
                numbered = db.schema[name].with_fields([replace(field, auto_number=pattern)])
                db.store.schema = db.schema.with_objects([numbered])
