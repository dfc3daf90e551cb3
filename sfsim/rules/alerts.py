"""Email alerts, and the other emails that rules send. They go to the outbox."""

from collections.abc import Sequence

from sfsim.database.calculated.rule_criteria import field_reader
from sfsim.database.dml.validating import formulas_of
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.rule_gaps import evaluating, is_left_out
from sfsim.errors import Unsupported
from sfsim.messaging import outbox
from sfsim.messaging.merge_fields import MergeFields
from sfsim.messaging.outbox import Tally
from sfsim.rules.named_rows import setup_row
from sfsim.rules.people import addresses, people
from sfsim.schema.assumptions import way_to_supply
from sfsim.schema.rule_fields import FieldPath
from sfsim.schema.rules import Definition, RuleKind
from sfsim.schema.unknowns import always_left_out
from sfsim.store.table import Row


def send_alert(txn: Transaction, name: str, row: Row) -> None:
    """Send the alert with this name, such as Case.Welcome, about a record. Raises Unsupported without one."""
    owner, _, own_name = name.partition(".")
    sobject = txn.db.schema.get(owner)
    alert = sobject.definition(RuleKind.ALERT, own_name) if sobject else None
    if alert is None:
        raise Unsupported(f"this org has no email alert {name}", fix=way_to_supply("workflow file"))
    send(txn, alert, row)


def send(txn: Transaction, alert: Definition, row: Row) -> None:
    if is_left_out(txn.db.store, alert):
        return
    metadata = alert.metadata
    with evaluating(txn.db.store, alert):
        to = [address for each in metadata.get("recipients", ()) for address in _to(txn, alert, row, each)]
        sender = (
            metadata.get("senderAddress") if metadata.get("senderType") == "OrgWideEmailAddress" else None
        )
        send_template(txn, metadata.get("template", ""), row, to, metadata.get("ccEmails", ()), sender)


def _to(txn: Transaction, alert: Definition, row: Row, recipient: dict[str, str]) -> list[str]:
    sobject, kind = txn.db.schema[alert.sobject], recipient.get("type", "")
    name = recipient.get("field") or recipient.get("recipient", "")
    if kind == "email":
        address = field_reader(FieldPath(sobject, name))(formulas_of(txn), row)
        return [address] if address else []
    return addresses(txn.db.store, people(txn, sobject, row, kind, name))


def send_template(
    txn: Transaction,
    template_name: str,
    row: Row,
    to: Sequence[str],
    cc: Sequence[str] = (),
    sender: str | None = None,
) -> None:
    """Send an email from a template.

    If there is no recipient, or the org sends only system email, nothing is sent and nothing fails.
    """
    to = list(dict.fromkeys(to))
    if not ((to or cc) and txn.db.settings.email_deliverability):
        return
    txn.meter.spend_cpu(txn.costs.alert_us)
    if not take_allowance(txn, len(to) + len(cc)):
        return
    template = setup_row(txn, "EmailTemplate", template_name)
    if template.get("TemplateType") == "visualforce":
        txn.reach(always_left_out("body of the Visualforce email template", template["DeveloperName"]))
    content = MergeFields(txn, row.get("ContactId"), row["Id"]).fill_template(template)
    sender = sender or txn.db.user(txn.user_id).row.get("Email", "")
    outbox.send(txn.db, outbox.Email(txn.now_ms, sender, to, list(cc), [], *content, []))


def take_allowance(txn: Transaction, recipients: int) -> bool:
    """Count recipients against the daily allowance. Returns False if it is used up."""
    if not outbox.has_room(txn.db, Tally.ALERTS, recipients):
        allowed = outbox.daily_allowance(txn.db, Tally.ALERTS)
        txn.caveat(f"Email alerts were dropped, as the day's {allowed:,} recipients were used up.")
        return False
    outbox.count_recipients(txn.db, Tally.ALERTS, recipients)
    return True
