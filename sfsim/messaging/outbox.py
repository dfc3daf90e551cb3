"""Emails. They commit with their transaction, and none leaves the machine."""

from dataclasses import dataclass
from typing import TypedDict

from sfsim.clock import DAY_MS
from sfsim.database.database import Database
from sfsim.store.states import StateTable


@dataclass(frozen=True)
class Email:
    sent_ms: int
    sender: str
    to: list[str]
    cc: list[str]
    bcc: list[str]
    subject: str | None
    text: str | None
    html: str | None
    attachments: list[str]  # their file names


class _EmailRow(TypedDict):
    sent_ms: int
    sender: str
    to: list[str]
    cc: list[str]
    bcc: list[str]
    subject: str | None
    text: str | None
    html: str | None
    attachments: list[str]


class _Recipients(TypedDict):
    day: int
    count: int


_OUTBOX = StateTable[_EmailRow]("outbox")
_RECIPIENTS = StateTable[_Recipients]("email recipients")


def send(db: Database, email: Email, outside_recipients: int, *, is_mass: bool = False) -> None:
    row = _EmailRow(
        sent_ms=email.sent_ms,
        sender=email.sender,
        to=[*email.to],
        cc=[*email.cc],
        bcc=[*email.bcc],
        subject=email.subject,
        text=email.text,
        html=email.html,
        attachments=[*email.attachments],
    )
    db.store.state(_OUTBOX).put(f"{db.store.sequences.next('email'):012}", row)
    count = recipients_today(db, is_mass=is_mass) + outside_recipients
    db.store.state(_RECIPIENTS).put(_tally_key(is_mass), {"day": db.clock.now_ms // DAY_MS, "count": count})


def sent(db: Database) -> list[Email]:
    return [Email(**row) for _, row in sorted(db.store.state(_OUTBOX).items())]


def recipients_today(db: Database, *, is_mass: bool = False) -> int:
    tally = db.store.state(_RECIPIENTS).get(_tally_key(is_mass))
    return tally["count"] if tally and tally["day"] == db.clock.now_ms // DAY_MS else 0


def has_room(db: Database, recipients: int, *, is_mass: bool = False) -> bool:
    allowances = db.settings.allowances
    allowed = allowances.daily_mass_email_recipients if is_mass else allowances.daily_email_recipients
    return recipients_today(db, is_mass=is_mass) + recipients <= allowed


def _tally_key(is_mass: bool) -> str:
    return "mass email today" if is_mass else "today"
