"""Sharing rules. They are evaluated when a user would otherwise lack access, so no share rows are stored."""

from collections.abc import Iterator
from dataclasses import dataclass

from sfsim.clock import from_ms
from sfsim.database.access.group_members import internal_users, users_in_group, users_in_role
from sfsim.database.access.permissions import RunningUser
from sfsim.database.calculated.formulas import Formulas
from sfsim.database.calculated.rule_criteria import criteria_of
from sfsim.database.unknowns.reaching import reach_rows
from sfsim.database.unknowns.rule_gaps import evaluating, is_left_out
from sfsim.errors import InputError, Unsupported
from sfsim.schema.objects import SObjectType
from sfsim.schema.rules import Definition, Metadata, RuleKind
from sfsim.store.store import Store
from sfsim.store.table import Row

ACCOUNT_CHILDREN = ("Contact", "Opportunity", "Case")
_USER_TYPES = {
    "allPartnerUsers": ("PowerPartner",),
    "allCustomerPortalUsers": ("CustomerSuccess", "PowerCustomerSuccess"),
}
_WITHOUT_ROLES = ("Guest", "CspLitePortal", "AutomatedProcess")


@dataclass(frozen=True)
class _Users:
    """The users that a rule's sharedTo or sharedFrom names."""

    ids: frozenset[str]
    includes_bosses: bool = True
    named: Row | None = None  # the group or role, which may be only assumed


def is_shared(
    store: Store, user: RunningUser, sobject: SObjectType, row: Row, levels: tuple[str, ...]
) -> bool:
    """Whether a rule gives the user one of these access levels, such as Edit, to the record."""
    for rule, shared in _rules_giving(store, sobject, row, levels):
        with evaluating(store, rule):
            if _applies(store, user, rule, shared) and not is_left_out(store, rule):
                return True
    return False


def _rules_giving(
    store: Store, sobject: SObjectType, row: Row, levels: tuple[str, ...]
) -> Iterator[tuple[Definition, Row]]:
    """Yield each rule with the record that it tests. An account's rule also shares the account's children."""
    for rule in sobject.definitions(RuleKind.SHARING_RULE):
        if rule.metadata.get("accessLevel") in levels:
            yield rule, row
    if sobject.name in ACCOUNT_CHILDREN:
        for rule in store.schema["Account"].definitions(RuleKind.SHARING_RULE):
            level = rule.metadata.get("accountSettings", {}).get(f"{sobject.name.lower()}AccessLevel")
            if level in levels and (account := store.find(row.get("AccountId"))):
                yield rule, account


def _applies(store: Store, user: RunningUser, rule: Definition, row: Row) -> bool:
    # Documented: guests get records only from guest user sharing rules.
    if (user.row.get("UserType") == "Guest") != ("guestUser" in rule.metadata.get("sharedTo", {})):
        return False
    recipients = _users(store, user, rule, "sharedTo")
    is_recipient = not recipients.ids.isdisjoint(user.acts_for if recipients.includes_bosses else [user.id])
    if not (is_recipient or recipients.named):
        return False
    if "sharedFrom" in rule.metadata:
        owners = _users(store, user, rule, "sharedFrom")
        if is_recipient:
            _reach_assumption(store, owners)
        is_covered = row.get("OwnerId") in owners.ids
    else:
        is_covered = _meets_criteria(store, user, rule, row)
    if is_covered:
        _reach_assumption(store, recipients)
    return is_recipient and is_covered


def _meets_criteria(store: Store, user: RunningUser, rule: Definition, row: Row) -> bool:
    if not rule.metadata.get("criteriaItems"):
        raise InputError("it has neither <criteriaItems> nor <sharedFrom>")
    is_for_all = rule.metadata.get("includeRecordsOwnedByAll", True)
    if not is_for_all and store.find(row.get("OwnerId")).get("UserType") in _WITHOUT_ROLES:
        return False
    world = Formulas(store, user, from_ms(store.reached.now_ms()))
    return criteria_of(store.schema, rule)[0].are_met(world, row, {})


def _reach_assumption(store: Store, users: _Users) -> None:
    if users.named and (sobject := store.schema.of_id(users.named["Id"])):
        reach_rows(store, sobject, [users.named["Id"]])


def _users(store: Store, user: RunningUser, rule: Definition, side: str) -> _Users:
    """Return one side's users. They are cached on the RunningUser, which is rebuilt when groups change."""
    if (rule, side) not in user.kept:
        user.kept[rule, side] = _find_users(store, rule.metadata.get(side, {}))
    users: _Users = user.kept[rule, side]
    return users


def _find_users(store: Store, named: Metadata) -> _Users:
    if len(named) != 1:
        raise InputError("<sharedTo> and <sharedFrom> must each name one group, role or kind of user")
    ((kind, name),) = named.items()
    users = store.table("User")
    if kind == "allInternalUsers":
        return _Users(_ids(internal_users(store)))
    if kind in _USER_TYPES:
        return _Users(_ids([user for each in _USER_TYPES[kind] for user in users.where("UserType", each)]))
    if kind == "guestUser":
        return _Users(_ids(users.where("CommunityNickname", name, folded=True)), includes_bosses=False)
    if kind.startswith(("role", "portalRole")):
        role = _row_named(store, "UserRole", name)
        found = users_in_role(store, role["Id"], with_subordinates="Subordinates" in kind)
        return _Users(_ids(found), named=_if_assumed(store, "UserRole", role))
    if kind in ("group", "groups", "queue"):
        group = _row_named(store, "Group", name, "Queue" if kind == "queue" else "Regular")
        ids = _ids([group, *users_in_group(store, group)])
        return _Users(ids, group.get("DoesIncludeBosses", True), _if_assumed(store, "Group", group))
    raise Unsupported(f"sfsim lacks sharing with or from <{kind}>")


def _ids(rows: list[Row]) -> frozenset[str]:
    return frozenset(row["Id"] for row in rows)


def _row_named(store: Store, sobject: str, name: str, group_type: str | None = None) -> Row:
    for row in store.table(sobject).where("DeveloperName", name.rpartition("__")[2], folded=True):
        if row.get("Type") == group_type:
            return row
    raise Unsupported(f"this org has no {sobject} named {name}", fix="deploy it, or load it")


def _if_assumed(store: Store, sobject: str, row: Row) -> Row | None:
    return row if any(each.record_id == row["Id"] for each in store.schema[sobject].unknowns) else None
