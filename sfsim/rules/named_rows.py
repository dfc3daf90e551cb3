"""Finding the users, queues, groups, roles, record types and templates that rules name."""

from sfsim.database.access.permissions import STANDARD_USER
from sfsim.database.configuration.components import component_row
from sfsim.database.database import Database
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.reaching import reach_rows
from sfsim.errors import Unsupported
from sfsim.schema.assumptions import assumed_standard_user
from sfsim.setup.new_org import user_values
from sfsim.store.table import Row


def user_named(txn: Transaction, username: str) -> Row:
    """Find a user.

    No project contains users, so one that the org lacks is created and listed as an assumption.
    """
    store = txn.db.store
    if users := store.table("User").where("Username", username, folded=True):
        return users[0]
    txn.reach(assumed_standard_user(username))
    return add_standard_user(txn.db, username)


def add_standard_user(db: Database, username: str) -> Row:
    profiles = db.store.table("Profile").where("Name", STANDARD_USER)
    profile_id = profiles[0]["Id"] if profiles else db.user(db.admin_id).row["ProfileId"]
    return db.writer("User", db.admin_id).add(**user_values(username, profile_id, db.zone.key))


def setup_row(txn: Transaction, sobject: str, name: str, **wanted: str) -> Row:
    """Find a queue, group, role, record type or template by its developer name.

    A folder prefix is ignored.
    """
    store, name = txn.db.store, name.rpartition("/")[2]
    if wanted:
        rows = store.table(sobject).where("DeveloperName", name.rpartition("__")[2], folded=True)
        found = next((row for row in rows if wanted.items() <= row.items()), None)
    else:
        found = component_row(store, sobject, "DeveloperName", name, "")
    if found is None:
        raise Unsupported(f"this org has no {sobject} named {name}", fix="deploy it, or load it")
    reach_rows(store, store.schema[sobject], [found["Id"]])
    return found


def owner_named(txn: Transaction, name: str, kind: str) -> str:
    """The Id of a user or, if `kind` says so, a queue."""
    row = setup_row(txn, "Group", name, Type="Queue") if kind == "Queue" else user_named(txn, name)
    return str(row["Id"])
