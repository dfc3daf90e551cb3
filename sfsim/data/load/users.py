"""Makes sure that a load leaves usable users, whichever users, profiles and permissions were exported."""

import re

from sfsim.clock import zone_named
from sfsim.data.load.batch import Batch
from sfsim.data.load.tallies import distinct
from sfsim.data.wording import listed, quoted
from sfsim.database.database import Database
from sfsim.errors import InputError
from sfsim.setup.new_org import STANDARD_USER, user_values
from sfsim.store.states import ASSUMED_RIGHTS
from sfsim.store.table import Row
from sfsim.words import counted

_POWERS = ("PermissionsViewAllData", "PermissionsModifyAllData")
_GRANTS = ("ObjectPermissions", "FieldPermissions")
_ZONE_IN_LABEL = re.compile(r".*\(([\w/+-]+)\)")  # "(GMT+01:00) Central European Time (Europe/Paris)"


class UserCompleter:
    """Completes loaded users, and adds stand-ins for the users and profiles that are missing."""

    def __init__(self, db: Database, notes: list[str]) -> None:
        self._db = db
        self._store = db.store
        self._notes = notes
        self._added: list[str] = []

    def complete_users(self, batch: Batch) -> None:
        """Fills in what a file's users lack for code to run as them. Their rows are written already."""
        table, filled = self._store.table("User"), dict[str, None]()
        for number, user_id in enumerate(batch.values["Id"]):
            if row := table.get(user_id):
                made_up = self._values(row.get("Username") or f"User {user_id}")
                missing = {name: value for name, value in made_up.items() if name not in row}
                zone = _ZONE_IN_LABEL.sub(r"\1", (missing | row)["TimeZoneSidKey"])
                try:
                    zone_named(zone)
                except InputError as error:
                    raise batch.sheet.error(
                        error.cause, error.fix, batch.layout.fields["TimeZoneSidKey"], number
                    ) from None
                name = {"Name": row.get("Name") or missing.get("LastName")}
                table.change(user_id, **missing | name | {"TimeZoneSidKey": zone})
                filled |= dict.fromkeys(missing)
        if filled:
            profile = f"; the profile is {STANDARD_USER}" if "ProfileId" in filled else ""
            batch.sheet.note(f"filled in {', '.join(filled)} for users without them{profile}.")

    def add_named(self, field: str, name: str) -> str:
        return self._add(self._values(name) | ({} if field == "Name" else {field: name}))

    def add_missing(self, batch: Batch) -> None:
        """Stand-ins for the users and profiles that a file points at."""
        for lookup in self._db.schema[batch.object].lookups:
            if "User" not in lookup.reference_to and "Profile" not in lookup.reference_to:
                continue
            for record_id in distinct(batch.values.get(lookup.name, ())):
                sobject = self._db.schema.of_id(record_id)
                if sobject is None or self._db.find_row(record_id):
                    continue
                if sobject.name == "User":
                    self._add(self._values(f"User {record_id}") | {"Id": record_id})
                elif sobject.name == "Profile":
                    self._db.writer("Profile", self._db.admin_id).add(
                        Id=record_id, Name=f"Profile {record_id}"
                    )

    def note_added(self) -> None:
        if self._added:
            self._notes.append(
                f"Added {counted(len(self._added), 'user')} that rows point at but that no file holds, "
                f"with the profile {STANDARD_USER}: {listed(self._added)}."
            )

    def _values(self, name: str) -> Row:
        return user_values(
            name, self._own_set(STANDARD_USER)["ProfileId"], self._db.organization["TimeZoneSidKey"]
        )

    def _add(self, values: Row) -> str:
        user_id: str = self._db.writer("User", self._db.admin_id).add(**values)["Id"]
        self._added.append(user_id if "Id" in values else quoted(values["LastName"]))
        return user_id

    def _own_set(self, profile_name: str) -> Row:
        """The permission set of the org's profile of this name or, failing that, of Standard User."""
        profiles, assumed = self._store.table("Profile"), self._store.state(ASSUMED_RIGHTS)
        return next(
            own_set
            for name in (profile_name, STANDARD_USER)
            for profile in reversed(profiles.where("Name", name, folded=True))
            for own_set in self._store.table("PermissionSet").where("ProfileId", profile["Id"])
            if profile["Id"] not in assumed
        )

    def settle_profiles(self, batches: list[Batch]) -> None:
        """A profile's rights are those of its permission set. Until that is loaded, they are assumed."""
        loaded = {each for batch in batches if batch.object == "Profile" for each in batch.values["Id"]}
        sets, assumed = self._store.table("PermissionSet"), self._store.state(ASSUMED_RIGHTS)
        given: dict[str, list[str]] = {}
        for profile_id, profile in sorted(self._store.table("Profile").items()):
            own = sets.where("ProfileId", profile_id)
            if profile_id in assumed and (len(own) > 1 or profile_id in loaded):
                self._remove_set(assumed[profile_id]["set"])
                assumed.remove(profile_id)
            if not sets.where("ProfileId", profile_id):
                model = self._own_set(profile.get("Name", ""))
                assumed.put(profile_id, {"set": self._copy_set(model, profile)})
                model_name = self._store.table("Profile")[model["ProfileId"]]["Name"]
                given.setdefault(model_name, []).append(quoted(profile.get("Name", profile_id)))
        for model_name, names in given.items():
            self._notes.append(
                f"Profiles whose permissions were not exported have those of {model_name}: {listed(names)}."
            )

    def _copy_set(self, model: Row, profile: Row) -> str:
        powers = {name: model[name] or profile[name] for name in _POWERS}
        names = {"Name": f"X{profile['Id']}", "Label": profile["Id"][:15]}
        set_id = self._copy("PermissionSet", model | powers | names | {"ProfileId": profile["Id"]})
        for name in _GRANTS:
            for grant in self._store.table(name).where("ParentId", model["Id"]):
                self._copy(name, grant | {"ParentId": set_id})
        return set_id

    def _copy(self, sobject: str, row: Row) -> str:
        return str(self._db.writer(sobject, self._db.admin_id).add(**row | {"Id": None})["Id"])

    def _remove_set(self, set_id: str) -> None:
        self._store.table("PermissionSet").remove(set_id)
        for table in map(self._store.table, _GRANTS):
            for grant in table.where("ParentId", set_id):
                table.remove(grant["Id"])
