"""Messaging.sendEmail."""

from typing import Any

from sfsim.apex.registry import apex
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.exceptions import ApexError, null_argument
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.database.results import EmailException, Error
from sfsim.apex.stdlib.messaging.activities import save_email
from sfsim.apex.stdlib.messaging.mass import send_mass_email
from sfsim.apex.stdlib.messaging.messages import MassEmail, Refused, SendEmailError, SendEmailResult
from sfsim.apex.stdlib.messaging.templates import fill_in, find_active_template
from sfsim.apex.types import JobWorkKind
from sfsim.database.objects._people import has_bounced
from sfsim.errors import FailedRow
from sfsim.limits.table import Limit
from sfsim.messaging import outbox
from sfsim.messaging.outbox import Tally
from sfsim.schema.ids import to_id
from sfsim.schema.unknowns import assumed
from sfsim.schema.values import BadValue, stored

# Documented: Apex Reference Guide, "SingleEmailMessage Methods".
_ADDRESS_BYTES_MAX = 4_000  # in each of To, Cc and Bcc
_ATTACHED_MB_MAX = 10
_NEARLY_ALL = 0.8
# The objects whose rows can be attached by Id, each with its fields for the name and the size.
_STORED_FILES = {
    "Attachment": ("Name", "BodyLength"),
    "ContentVersion": ("PathOnClient", "ContentSize"),
    "Document": ("Name", "BodyLength"),
}
_SEND_US = 15_000  # Reported: this is the cost of a workflow email.


@apex(
    "static List<Messaging.SendEmailResult> Messaging.sendEmail(List<Messaging.Email>)", work=JobWorkKind.SAVE
)
@apex(
    "static List<Messaging.SendEmailResult> Messaging.sendEmail(List<Messaging.Email>, Boolean)",
    work=JobWorkKind.SAVE,
)
def send_email(rt: Runtime, messages: list[Any], all_or_none: bool = True) -> list[SendEmailResult]:
    if not messages:
        return []
    txn, results = rt.txn, []
    txn.meter.spend_cpu(_SEND_US)
    start = txn.mark()
    for index, message in enumerate(messages):
        before = txn.mark()
        try:
            (send_mass_email if isinstance(message, MassEmail) else _send)(rt, message or null_argument())
            results.append(SendEmailResult(success=True))
        except Refused as refused:
            failure = EmailException.of("SendEmail", [FailedRow(index, None, (refused.error,))])
            txn.undo(start if all_or_none else before)
            if all_or_none:
                raise failure from None
            # Reports mention it, because few jobs check the results.
            rt.note_swallowed_error(failure, frames.stack_trace(frames.stack_lines()))
            target_id = getattr(message, "target_object_id", None)
            error = SendEmailError(**vars(Error.of(refused.error)), target_object_id=target_id)
            results.append(SendEmailResult(errors=[error]))
    txn.meter.charge(Limit.EMAILS)  # reported: a call that throws is not counted
    allowed = rt.db.settings.allowances.daily_email_recipients
    if outbox.recipients_today(rt.db, Tally.SINGLE) > allowed * _NEARLY_ALL:
        txn.caveat(f"More than {_NEARLY_ALL:.0%} of the day's {allowed:,} email recipients are used up.")
    return results


def _send(rt: Runtime, message: Any) -> None:
    """The messages are as users report them. Those about sizes and opting out are assumed."""
    target = message.target_object_id
    to_user = bool(target) and target in rt.db.store.table("User")
    _merge(rt, message)
    targets = [target] if target and message.treat_target_object_as_recipient is not False else []
    to, cc, bcc = (
        _addresses(rt, given or [], message.opt_out_policy)
        for given in ([*targets, *(message.to_addresses or ())], message.cc_addresses, message.bcc_addresses)
    )
    outside = len(to) + len(cc) + len(bcc) - (len(targets) if to_user else 0)
    if any(has_bounced(rt.db.store.find(each)) for each in targets):
        raise Refused(
            "EMAIL_ADDRESS_BOUNCED", "The target object email address is currently marked as bounced."
        )
    _check(rt, message, to_user, [*to, *cc, *bcc], outside)
    content = message.subject, message.plain_text_body, message.html_body, _attached_files(rt, message)
    email = outbox.Email(rt.txn.now_ms, _sender(rt, message), to, cc, bcc, *content)
    outbox.send(rt.db, email)
    outbox.count_recipients(rt.db, Tally.SINGLE, outside)
    if message.save_as_activity or (target and message.save_as_activity is None):
        save_email(rt, message, email)


def _merge(rt: Runtime, message: Any) -> None:
    if message.template_id:
        if not message.target_object_id:
            raise Refused("REQUIRED_FIELD_MISSING", "Missing targetObjectId with template")
        fill_in(rt, message, find_active_template(rt, message.template_id))
    elif message.treat_bodies_as_template:
        own = {"Subject": message.subject, "Body": message.plain_text_body, "HtmlValue": message.html_body}
        fill_in(rt, message, own)


def _sender(rt: Runtime, message: Any) -> str:
    if not (address_id := message.org_wide_email_address_id):
        return str(rt.user.row["Email"])
    store = rt.db.store
    address = store.table("OrgWideEmailAddress").get(address_id, {})
    allowed = store.table("SetupEntityAccess").where("SetupEntityId", address_id)
    profiles = {store.find(each.get("ParentId")).get("ProfileId") for each in allowed} - {None}
    if not (address.get("IsAllowAllProfiles") or rt.user.row.get("ProfileId") in profiles):
        if profiles or not address:
            raise Refused(
                "INSUFFICIENT_ACCESS_OR_READONLY", "Not profiled to access this Org-wide Email Address"
            )
        detail, fix = "the user's profile may use it", "load its SetupEntityAccess rows"
        rt.txn.reach(assumed("org-wide email address", address["Address"], detail, fix))
    if not address.get("IsVerified"):
        raise Refused(
            "UNVERIFIED_SENDER_ADDRESS", "Organization-Wide Email Address has not be verified for use."
        )
    return str(address["Address"])


def _attached_files(rt: Runtime, message: Any) -> list[str]:
    """The names of the attachments."""
    files = [(each.file_name, len(each.body or b"")) for each in message.file_attachments or () if each]
    for given in message.entity_attachments or ():
        sobject, row = rt.db.schema.of_id(given or ""), rt.db.store.find(to_id(given or ""))
        if not (sobject and row and sobject.name in _STORED_FILES):
            raise Refused("INVALID_ID_FIELD", f"Invalid attachment Id: {given}")
        name, size = _STORED_FILES[sobject.name]
        files.append((row.get(name, ""), row.get(size, 0)))
    if sum(size for _, size in files) > _ATTACHED_MB_MAX * 2**20:
        raise Refused("LIMIT_EXCEEDED", f"The attachments are larger than {_ATTACHED_MB_MAX} MB.")
    return [name for name, _ in files]


def _check(rt: Runtime, message: Any, to_user: bool, recipients: list[str], outside: int) -> None:
    if not rt.db.settings.email_deliverability:
        raise Refused(
            "NO_MASS_MAIL_PERMISSION", "Single email is not enabled for your organization or profile."
        )
    if not recipients:
        raise Refused("REQUIRED_FIELD_MISSING", "Add a recipient to send an email.")
    if message.plain_text_body is None and message.html_body is None and not message.template_id:
        raise Refused("REQUIRED_FIELD_MISSING", "Either a plain text body or html body must be supplied.")
    if to_user and message.save_as_activity is not False:
        raise Refused(
            "INVALID_SAVE_AS_ACTIVITY_FLAG", "saveAsActivity must be false when sending mail to users."
        )
    if to_user and message.what_id:
        raise Refused("INVALID_ID_FIELD", "WhatId is not available for sending emails to UserIds.")
    if len(recipients) > outbox.RECIPIENTS_MAX:
        raise Refused("LIMIT_EXCEEDED", f"Too many recipients: the limit is {outbox.RECIPIENTS_MAX}.")
    if not outbox.has_room(rt.db, Tally.SINGLE, outside):
        raise Refused("SINGLE_EMAIL_LIMIT_EXCEEDED", "Email limit exceeded.")


def _addresses(rt: Runtime, given: list[str | None], opt_out_policy: str | None) -> list[str]:
    """Only a recipient who is given by Id can have opted out."""
    if sum(len((each or "").encode(errors="replace")) for each in given) > _ADDRESS_BYTES_MAX:
        raise Refused("LIMIT_EXCEEDED", f"A list of addresses is longer than {_ADDRESS_BYTES_MAX} bytes.")
    policy = (opt_out_policy or "SEND").upper()
    willing = [each for each in given if not rt.db.store.find(to_id(each or "")).get("HasOptedOutOfEmail")]
    if policy == "REJECT" and willing != given:
        raise Refused("OPTED_OUT_OF_MASS_MAIL", "A recipient has opted out of email.")
    return [_address(rt, each) for each in (willing if policy == "FILTER" else given)]


def _address(rt: Runtime, given: str | None) -> str:
    """An email address, or the address of the user, contact or lead with this Id."""
    address = rt.db.store.find(to_id(given or "")).get("Email", given)
    try:
        if checked := stored(rt.db.schema["User"].by_name["Email"], address):
            return str(checked)
    except BadValue:
        pass
    raise Refused("INVALID_EMAIL_ADDRESS", f"Email address is invalid: {given or 'null'}")


@apex("static void Messaging.reserveSingleEmailCapacity(Integer)")
def reserve_single_capacity(rt: Runtime, count: int) -> None:
    _reserve(rt, Tally.SINGLE, count)


@apex("static void Messaging.reserveMassEmailCapacity(Integer)")
def reserve_mass_capacity(rt: Runtime, count: int) -> None:
    _reserve(rt, Tally.MASS, count)


def _reserve(rt: Runtime, tally: Tally, count: int) -> None:
    """Reported: reservations add up within a transaction."""
    if not rt.db.settings.email_deliverability:
        raise ApexError("System.NoAccessException", "The organization is not permitted to send email")
    reserved = rt.txn.statics.get((_reserve, tally), 0) + count
    if not outbox.has_room(rt.db, tally, reserved):
        raise ApexError(
            "System.HandledException", "The daily limit for the org would be exceeded by this request"
        )
    rt.txn.statics[(_reserve, tally)] = reserved
