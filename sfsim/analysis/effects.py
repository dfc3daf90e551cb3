"""What a run of a job wrote, sent and called, in terms that do not depend on the batch size.

Counts do depend on it: a job may save a parent, log a line or call out once for each chunk. So an effect is
something that was done for one of the org's own records, such as a new Task for this Account. A new record,
an email or a request is for the records that it names, by Id or by a value that only that record has.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from sfsim.database.code import Entry
from sfsim.database.observers import CodeUnit, Observer
from sfsim.database.transaction import Transaction
from sfsim.limits.table import Context
from sfsim.org import Org
from sfsim.records.record import Record
from sfsim.schema.objects import AUDIT_FIELDS, ObjectKind
from sfsim.store.store import Mark
from sfsim.store.table import Row
from sfsim.trace import TransactionTrace

_WORD = re.compile(r"\w[\w.@+-]*\w")
_WORD_LENGTH_MIN = 5  # A shorter one, such as a count, could be taken for a record's value by chance.
_ID_LENGTHS = (15, 18)
_AUDIT_NAMES = frozenset(field.name for field in AUDIT_FIELDS)
# How many links to follow between new records, in search of one of the org's existing records.
_LINKS_FOLLOWED = 3


class Effect(NamedTuple):
    what: str  # such as "a new Task"
    record_id: str


class JobWatcher(Observer):
    """Records what is committed by jobs that start from now on, including their triggers and events."""

    def __init__(self, org: Org) -> None:
        self._earlier_jobs = {job_id for job_id, _ in org.scheduler.pending_jobs()}
        self._open: list[Mark] = []
        self._writing: list[str] = []
        self._sending: list[tuple[str, str]] = []
        self.written: dict[str, None] = {}  # Ids, in order
        self.sent: list[tuple[str, str]] = []  # The kind of each message, and its text.

    def _is_watched(self, txn: Transaction, code: CodeUnit) -> bool:
        is_entry = isinstance(code.cause, Entry) or txn.origin.context is Context.EVENT
        return is_entry and txn.origin.job_id not in self._earlier_jobs

    def entered(self, txn: Transaction, code: CodeUnit) -> None:
        if self._is_watched(txn, code):
            self._open.append(txn.db.store.mark())

    def left(self, txn: Transaction, code: CodeUnit) -> None:
        if self._is_watched(txn, code):
            self._writing += txn.db.store.written_since(self._open.pop())

    def saving(self, txn: Transaction, operation: str, records: Sequence[Record]) -> None:
        events = (each for each in records if self._open and each.sobject.kind is ObjectKind.EVENT)
        self._sending += ((f"the event {each.sobject.name}", _text(each.values())) for each in events)

    def calling_out(self, txn: Transaction, request: str) -> None:
        if self._open:
            self._sending.append(("a callout", request))

    def ended(self, txn: Transaction, trace: TransactionTrace) -> None:
        if not trace.failure:
            self.written.update(dict.fromkeys(self._writing))
            self.sent += self._sending
        self._writing, self._sending = [], []


def effects(before: Org, after: Org, watcher: JobWatcher, chunk_ids: Sequence[str]) -> set[Effect]:
    """The effects of running the job over `chunk_ids`. `after` is the fork of `before` in which it ran."""
    names = _RecordNames(before, chunk_ids)
    old: dict[str, tuple[Row, Row | None]] = {}
    new: dict[str, Row] = {}
    for key in watcher.written:
        if _is_data(before, key):
            row = after.database.find_row(key)
            if earlier := before.database.find_row(key):
                old[key] = earlier, row
            elif row:
                new[key] = row
    found = {Effect("a save", key) for key in old.keys() & set(chunk_ids)}
    for key, (earlier, row) in old.items():
        found.update(Effect(what, key) for what in _changes(before, key, earlier, row))
    for key, subjects in _subjects_of_new(names, new, old).items():
        what = f"a new {_object_name(before, key)}"
        filled = (name for name, value in new[key].items() if value is not None and value is not False)
        whats = [what, *(f"{what} with {name}" for name in filled)]
        found.update(Effect(each, subject) for subject in subjects for each in whats)
    for what, text in (*watcher.sent, *_messages(before, after)):
        found.update(Effect(what, subject) for subject in names.named_in([text]))
    return found


def _is_data(org: Org, record_id: str) -> bool:
    sobject = org.database.schema.of_id(record_id)
    return sobject is not None and sobject.kind is ObjectKind.DATA


def _object_name(org: Org, record_id: str) -> str:
    sobject = org.database.schema.of_id(record_id)
    return sobject.name if sobject else "record"


def _changes(org: Org, key: str, earlier: Row, row: Row | None) -> Iterator[str]:
    if row is None:
        yield "a deletion"
        return
    for name in {*earlier, *row} - _AUDIT_NAMES:
        # A field that holds the present time changes only if the run takes long enough.
        was_now = isinstance(was := earlier.get(name), datetime) and was == org.database.clock.stamp
        if row.get(name) != was and not was_now:
            yield f"a change to {_object_name(org, key)}.{name}"


def _messages(before: Org, after: Org) -> Iterator[tuple[str, str]]:
    for email in after.outbox[len(before.outbox) :]:
        yield "an email", _text([*email.to, *email.cc, *email.bcc, email.subject, email.text, email.html])
    for note in after.notifications[len(before.notifications) :]:
        yield "a notification", _text([*note.recipients, note.title, note.body, note.target])


def _text(values: Iterable[object]) -> str:
    return "\n".join(value for value in values if isinstance(value, str))


def _words(values: Iterable[object]) -> set[str]:
    texts = [value for value in values if isinstance(value, str)]
    words = {*texts, *(word for text in texts for word in _WORD.findall(text))}
    return {word for word in words if len(word) >= _WORD_LENGTH_MIN}


class _RecordNames:
    """Tells which of the org's records some text refers to."""

    def __init__(self, org: Org, chunk_ids: Sequence[str]) -> None:
        self._org = org
        words = {key: _words([key[:15], *(org.database.find_row(key) or {}).values()]) for key in chunk_ids}
        users = Counter(word for own in words.values() for word in own)
        self._by_word = {word: key for key, own in words.items() for word in own if users[word] == 1}

    def named_in(self, values: Iterable[object]) -> set[str]:
        words = _words(values)
        ids = (word for word in words if len(word) in _ID_LENGTHS and _is_data(self._org, word))
        return {
            *filter(self._org.database.find_row, ids),
            *(self._by_word[w] for w in words & self._by_word.keys()),
        }


def _subjects_of_new(
    names: _RecordNames, new: dict[str, Row], old: dict[str, tuple[Row, Row | None]]
) -> dict[str, set[str]]:
    """For each new record, the existing records that it refers to, or that now look it up."""
    subjects = {key: names.named_in(row.values()) for key, row in new.items()}
    for key, (_, row) in old.items():
        for target in new.keys() & _words((row or {}).values()):
            subjects[target].add(key)
    links = [(key, target) for key, row in new.items() for target in new.keys() & _words(row.values())]
    for _ in range(_LINKS_FOLLOWED):
        known = {key for key, found in subjects.items() if found}
        for one, other in (*links, *(link[::-1] for link in links)):
            if one in known and other not in known:
                subjects[other] |= subjects[one]
    return subjects
