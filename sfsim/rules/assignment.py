"""Assignment and auto-response rules. They run only where the caller asks for them."""

from dataclasses import replace

from sfsim.database.dml.change import Change
from sfsim.database.dml.checks import bad_owner
from sfsim.database.dml.save import Save
from sfsim.database.dml.validating import formulas_of
from sfsim.database.dml.writing import drop_manual_shares
from sfsim.database.unknowns.reaching import way_to_leave_out
from sfsim.database.unknowns.rule_gaps import evaluating
from sfsim.errors import RowError, Unsupported
from sfsim.records.rule_headers import RuleHeaders
from sfsim.rules.alerts import send_template
from sfsim.rules.common import charged_to, first_entry, stored_rows
from sfsim.rules.named_rows import owner_named
from sfsim.rules.people import addresses
from sfsim.schema.assumptions import way_to_supply
from sfsim.schema.ids import to_id
from sfsim.schema.rules import Definition, Metadata, RuleKind
from sfsim.schema.unknowns import always_left_out, assumed
from sfsim.store.table import Row

ASSIGNED_OBJECTS = ("Case", "Lead")
_NO_SUCH_RULE = RowError("INVALID_CROSS_REFERENCE_KEY", "invalid cross reference id")


def run_rules(save: Save) -> None:
    asking = [each for each in save.changes if _asks_for_rules(save.headers_of(each))]
    outermost = {each.index for each in save.outermost()} if asking else ()
    for change, row in stored_rows(save, [each for each in asking if each.index in outermost]):
        headers = save.headers_of(change)
        if rule := _assignment_rule(save, change, headers):
            _assign(save, rule, change, row)
        if headers.auto_responds and not (change.old or change.errors):
            _respond(save, change, save.stored_row(change) or row)


def _asks_for_rules(headers: RuleHeaders) -> bool:
    return bool(headers.assigns or headers.assignment_rule_id or headers.auto_responds)


def _assignment_rule(save: Save, change: Change, headers: RuleHeaders) -> Definition | None:
    sobject = save.sobject
    if not headers.assignment_rule_id:
        return _active_rule(save, RuleKind.ASSIGNMENT_RULE) if headers.assigns else None
    listed = save.store.table("AssignmentRule").get(to_id(headers.assignment_rule_id))
    if listed is None or listed.get("SobjectType") != sobject.name:
        change.fail(_NO_SUCH_RULE)
        return None
    if rule := sobject.definition(RuleKind.ASSIGNMENT_RULE, listed.get("Name", "")):
        return rule
    cause = f"this org knows only the name of the assignment rule {sobject.name}.{listed.get('Name')}"
    raise Unsupported(cause, fix=way_to_supply("assignment rules"))


def _active_rule(save: Save, kind: RuleKind) -> Definition | None:
    """The object's active rule of this kind.

    If there is none and Apex asked for it, the real org probably has one, so the result lists an assumption.
    An API call shows nothing, because the API asks by default.
    """
    sobject = save.sobject
    defined = {each.title for each in sobject.definitions(kind)}
    kinds = kind.value, f"unreadable {kind}s"
    lacking = [each for each in sobject.unknowns if each.kind in kinds and each.title not in defined]
    for each in lacking:
        save.txn.reach(replace(each, fix=each.fix or way_to_leave_out(save.store, [each])))
    if not (defined or lacking or save.options.by_client):
        save.txn.reach(assumed(f"{kind}s of", sobject.name, "none is active", way_to_supply("rules")))
    return sobject.active_rule(kind)


def _assign(save: Save, rule: Definition, change: Change, row: Row) -> None:
    """Reported: changing the owner here fires no trigger."""
    txn, store, sobject = save.txn, save.store, save.sobject
    entry = first_entry(save, rule, formulas_of(txn), change, row)
    if entry is None:
        detail = "a record that meets no entry of the assignment rule keeps its owner"
        txn.reach(assumed("default owner of", sobject.name, detail))
        return
    if entry.get("team"):
        txn.reach(always_left_out("case teams of the assignment rule", rule.name))
    with charged_to(txn, rule), evaluating(store, rule):
        if entry.get("assignedTo"):
            owner_id = owner_named(txn, entry["assignedTo"], entry.get("assignedToType", ""))
            change.fail_if(bad_owner(store, sobject, owner_id))
            if owner_id != row.get("OwnerId") and not change.errors:
                save.written.rewrite(sobject, row, row | {"OwnerId": owner_id}, change)
                drop_manual_shares(store, sobject, row["Id"])
        _email_owner(save, entry, save.stored_row(change) or row)


def _email_owner(save: Save, entry: Metadata, row: Row) -> None:
    if template := entry.get("template"):
        send_template(save.txn, template, row, addresses(save.store, [save.store.find(row["OwnerId"])]))


def _respond(save: Save, change: Change, row: Row) -> None:
    rule = _active_rule(save, RuleKind.AUTO_RESPONSE_RULE)
    entry = rule and first_entry(save, rule, formulas_of(save.txn), change, row)
    address = row.get("Email") or row.get("ContactEmail") or row.get("SuppliedEmail")
    if rule and entry and address and entry.get("template"):
        with charged_to(save.txn, rule), evaluating(save.store, rule):
            send_template(save.txn, entry["template"], row, [address], sender=entry.get("senderEmail"))
