"""What each kind of event in a debug log adds to its transaction."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from sfsim.limits.meter import DEFAULT_NAMESPACE
from sfsim.limits.table import FLOW_LOG_LABELS, Limit
from sfsim.logs.redaction import failure_of, printable, queried_object, query_shape
from sfsim.logs.transaction import Automation, JobStep, LogGap, LoggedTransaction, Statement, StatementKind

_DEPTH_MAX = 200  # Deeper nesting happens only when the log has lost end events.
_BLOCK_LIMITS = {limit.value.log_label: limit for limit in Limit}
_FLOW_LIMITS = {label: limit for limit, label in FLOW_LOG_LABELS.items()}
_FLOW_STATEMENTS = {
    "FlowRecordLookup": (StatementKind.QUERY, "Get Records"),
    "FlowRecordCreate": (StatementKind.SAVE, "Create Records"),
    "FlowRecordUpdate": (StatementKind.SAVE, "Update Records"),
    "FlowRecordDelete": (StatementKind.SAVE, "Delete Records"),
}
_STEPS = {
    "start(Database.BatchableContext": JobStep.START,
    "execute(Database.BatchableContext": JobStep.CHUNK,
    "finish(Database.BatchableContext": JobStep.FINISH,
    "execute(System.QueueableContext": JobStep.QUEUEABLE,
    "execute(System.SchedulableContext": JobStep.SCHEDULED,
}

_LINE_NUMBER = re.compile(r"\[(\d{1,7})\]")
_ROWS = re.compile(r"\|Rows:(\d{1,12})")
_QUERY = re.compile(r"[^|]*\|Aggregations:(\d{1,4})\|")
_SAVE = re.compile(r"\|Op:(\w{1,40})\|Type:(\w{1,120})", re.ASCII)
_NAME = re.compile(r"\w{1,120}", re.ASCII)
_CLASS = re.compile(r"\[EXTERNAL\]\|01p\w{12,15}\|([\w.]{1,200})(\(?)", re.ASCII)
_TRIGGER = re.compile(r"\|([\w.]{1,200}) on (\w{1,120}) trigger event ", re.ASCII)
_OTHER_UNIT = re.compile(r"[A-Za-z_.]{1,60}(?=[: ]|$)")
_BLOCK_LINE = re.compile(r"^[ \t]*+([A-Za-z ]{1,60}): (\d{1,15}) out of (\d{1,15})", re.MULTILINE)
_FLOW_USE = re.compile(r"(\d{1,12}) ([A-Za-z ]{1,60}), total ")
_STACK_LINE = re.compile(r"^Class\.([\w.]{1,200})\.(start|execute|finish): line", re.MULTILINE | re.ASCII)
_SCOPE = re.compile(r'\[\d+\]\|\w+\|"List of size (\d{1,9}) too large to display"')


class Event(NamedTuple):
    ns: int
    fields: str


@dataclass(slots=True)
class _Frame:
    """A code unit, a save or a flow that has begun and not ended."""

    kind: str
    own_namespace: str
    namespace: str  # That of the code which is running in it now.
    automation: Automation | None
    # The counts when its latest flow element began.
    counted_before: dict[Limit, int] = field(default_factory=dict)


def step_of(signature: str) -> JobStep:
    return next((step for start, step in _STEPS.items() if start in signature), JobStep.UNKNOWN)


class TransactionReader:
    """Fills in one `LoggedTransaction`. `HANDLERS`, below, maps each log event to a method."""

    def __init__(self, transaction: LoggedTransaction) -> None:
        self.transaction = transaction
        self._frames = [_Frame("execution", "", "", None)]
        self._statements: dict[tuple[object, ...], Statement] = {}
        self._automation: dict[tuple[str, str], Automation] = {}
        self._counts: dict[str, Counter[Limit]] = {}  # Usage as counted from the events, by namespace.
        self._counted = Counter[Limit]()  # The same counts, for all namespaces together.
        self._query: Statement | None = None  # The query whose end event comes next.
        self._callout_ns: int | None = None
        self._charged_ns = transaction.start_ns
        self._class = ""  # The job's class, as its code unit names it.
        self._outermost = ""  # the name of the code unit that holds all the others
        self._context_line: str | None = None
        self._awaits_scope = False
        self._has_totals = self._has_ended = False

    def close(self) -> None:
        transaction = self.transaction
        transaction.statements = list(self._statements.values())
        transaction.automation = list(self._automation.values())
        if not self._has_ended:
            transaction.gaps.add(LogGap.NO_END)
            self._has_totals = False
        if not self._has_totals:
            transaction.gaps.add(LogGap.NO_TOTALS)
        elif not transaction.gaps and any(map(self._is_unexplained, (Limit.QUERIES, Limit.DML_STATEMENTS))):
            transaction.gaps.add(LogGap.UNEXPLAINED)
        for namespace, counts in self._counts.items():
            for limit, used in counts.items():
                # Events also count queries that are free, so a closing limit block is preferred.
                if not (self._has_totals and limit in transaction.maxima):
                    self._at_least(namespace, limit, used)

    def _is_unexplained(self, limit: Limit) -> bool:
        return sum(counts.get(limit, 0) for counts in self.transaction.counts.values()) > self._counted[limit]

    def skip(self) -> None:
        self.transaction.gaps.add(LogGap.SKIPPED)
        self._has_totals, self._query, self._callout_ns = False, None, None
        del self._frames[2:]

    def execution_finished(self, event: Event) -> None:
        self._has_ended = True

    def unit_started(self, event: Event) -> None:
        transaction, is_outermost = self.transaction, len(self._frames) == 1
        namespace, automation = "", None
        if trigger := _TRIGGER.search(event.fields[:500]):
            namespace = trigger[1].rpartition(".")[0]
            automation = self._automation_named("trigger", f"{trigger[1]} on {trigger[2]}")
            automation.runs += 1
        if is_outermost:  # A trigger can run inside itself, so its name would not identify its end.
            self._outermost = "" if trigger else _unit_name(event.fields.rpartition("|")[2])
        if is_outermost and not transaction.name:
            self._name_after(event.fields)
        self._push("unit", event, namespace, automation)
        self._has_ended = False

    def _name_after(self, fields: str) -> None:
        transaction = self.transaction
        if found := _CLASS.match(fields):
            self._class = transaction.name = found[1]
            if found[2]:  # A job's code unit has no parameter list.
                transaction.step = JobStep.OTHER
        elif LogGap.NO_BEGINNING not in transaction.gaps:
            trigger, other = _TRIGGER.search(fields[:500]), _OTHER_UNIT.match(fields.rpartition("|")[2])
            transaction.name = (
                f"{trigger[1]} on {trigger[2]}" if trigger else other[0] if other else "other code"
            )
            transaction.step = JobStep.OTHER

    def unit_finished(self, event: Event) -> None:
        name, gaps = _unit_name(event.fields.partition("|")[0]), self.transaction.gaps
        if name and name == self._outermost:
            del self._frames[2:]  # A fatal error or skipped lines left these without end events.
        elif len(self._frames) > 2 or self._class:
            self._has_totals = False  # The last limit block was a trigger's, and not the final one.
            if len(self._frames) == 2 and LogGap.SKIPPED in gaps:
                return  # It ends a unit whose beginning was skipped.
            if len(self._frames) == 2:
                gaps.add(LogGap.MIXED)
        self._pop("unit", event)
        self._has_ended = bool(self._class) and name == self._class

    def method_entered(self, event: Event) -> None:
        self.method_left(event)
        if self.transaction.step is JobStep.UNKNOWN and len(self._frames) == 2 and self._class:
            owner, _, signature = event.fields.rpartition("|")[2].partition("(")
            name, _, method = owner.rpartition(".")
            if name == self._class:
                self.transaction.step = step_of(f"{method}({signature}")

    def method_left(self, event: Event) -> None:
        """Only the org's own code logs its methods, so control has returned from any package."""
        frame = self._frames[-1]
        frame.namespace = frame.own_namespace

    def package_entered(self, event: Event) -> None:
        frame = self._frames[-1]
        if frame.namespace != event.fields and (name := _NAME.match(event.fields)):
            frame.namespace = name[0]
            if frame.kind == "save":  # a package's triggers have no code units
                self._charge_time(event)
                frame.automation = self._automation_named("package", name[0])

    def variable_declared(self, event: Event) -> None:
        """Finds execute's scope parameter: a List that follows a BatchableContext on the same line."""
        if self.transaction.records is None and len(self._frames) == 2:
            line = event.fields.partition("|")[0]
            self._awaits_scope = line == self._context_line and "|List<" in event.fields
            self._context_line = line if "|Database.BatchableContext" in event.fields else None

    def variable_assigned(self, event: Event) -> None:
        if self._awaits_scope and self.transaction.step in (JobStep.UNKNOWN, JobStep.CHUNK):
            if found := _SCOPE.match(event.fields):
                self.transaction.step, self.transaction.records = JobStep.CHUNK, int(found[1])
            self._awaits_scope = False

    def query_began(self, event: Event) -> None:
        found = _QUERY.match(event.fields)
        shape = query_shape(event.fields[found.end() :]) if found else ""
        self._query = self._statement(StatementKind.QUERY, shape, event)
        self._count(Limit.QUERIES, 1)
        self._count(Limit.SUBQUERIES, int(found[1]) if found else 0)

    def query_ended(self, event: Event) -> None:
        if self._query:
            rows = _rows(event)
            self._query.rows += rows
            if self._query.kind is StatementKind.QUERY:
                self.transaction.last_query_rows = rows
                self._count(Limit.QUERY_ROWS, rows)
            self._query = None

    def search_began(self, event: Event) -> None:
        self._query = self._statement(StatementKind.SEARCH, "FIND ?", event)
        self._count(Limit.SOSL_QUERIES, 1)

    def save_began(self, event: Event) -> None:
        found = _SAVE.search(event.fields)
        operation, sobject = found.groups() if found else ("Save", "SObject")
        statement = self._statement(StatementKind.SAVE, f"{operation} {sobject}", event)
        statement.sobject = "" if sobject == "SObject" else sobject
        statement.rows += _rows(event)
        self._count(Limit.DML_STATEMENTS, 1)
        self._count(Limit.DML_ROWS, _rows(event))
        self._push("save", event, "", self._frames[-1].automation)

    def save_ended(self, event: Event) -> None:
        self._has_totals = False
        self._pop("save", event)

    def savepoint_used(self, event: Event) -> None:
        self._has_totals = False
        self._count(Limit.DML_STATEMENTS, 1)

    def callout_began(self, event: Event) -> None:
        self._statement(StatementKind.CALLOUT, "Callout", event)
        self._count(Limit.CALLOUTS, 1)
        self._callout_ns = event.ns

    def callout_ended(self, event: Event) -> None:
        if self._callout_ns is not None:
            waited_ms = max(event.ns - self._callout_ns, 0) // 1_000_000
            self._counts.setdefault(DEFAULT_NAMESPACE, Counter())[Limit.CALLOUT_MS] += waited_ms
            self._callout_ns = None

    def interviews_began(self, event: Event) -> None:
        self._push("flow", event, "", None)

    def interview_began(self, event: Event) -> None:
        if (frame := self._frames[-1]).kind == "flow":
            label = event.fields.partition("|")[2]
            if frame.automation is None:
                frame.automation = self._automation_named("flow", printable(label) or "(no label)")
            frame.automation.runs += 1

    def interviews_ended(self, event: Event) -> None:
        self._has_totals = False
        self._pop("flow", event)

    def element_began(self, event: Event) -> None:
        self._frames[-1].counted_before = dict(self._counted)

    def element_used(self, event: Event) -> None:
        """Count a flow element's usage. The logged figure includes its triggers', which is taken off."""
        if (found := _FLOW_USE.match(event.fields)) and (limit := _FLOW_LIMITS.get(found[2])):
            frame = self._frames[-1]
            inner = self._counted[limit] - frame.counted_before.get(limit, 0)
            self._count(limit, max(int(found[1]) - inner, 0))
            frame.counted_before[limit] = self._counted[limit]

    def element_ended(self, event: Event) -> None:
        element_type, name, records, *_ = *event.fields.split("|", 3), "", ""
        if element_type in _FLOW_STATEMENTS and _NAME.fullmatch(name):
            kind, label = _FLOW_STATEMENTS[element_type]
            statement = self._statement(kind, f"{label} {name}", event)
            statement.is_flow_element = True
            statement.rows += int(records) if re.fullmatch("[0-9]{1,9}", records) else 0

    def block_read(self, event: Event) -> None:
        """Reads a limit block. Totals can fall after a partial save, so the highest value is kept."""
        name = _NAME.match(event.fields)
        has_read = False
        for label, used, maximum in _BLOCK_LINE.findall(event.fields):
            if limit := _BLOCK_LIMITS.get(label):
                self._at_least(name[0] if name else DEFAULT_NAMESPACE, limit, int(used))
                self.transaction.maxima[limit] = int(maximum)
                has_read |= limit is Limit.HEAP_BYTES
        self._has_totals = has_read  # This holds until more work is logged.

    def exception_thrown(self, event: Event) -> None:
        self.transaction.thrown[failure_of(event.fields.partition("|")[2])] += 1

    def fatal_error(self, event: Event) -> None:
        """Records the failure, even one in a trigger whose caller went on, because that save was lost."""
        transaction, failure = self.transaction, failure_of(event.fields)
        if transaction.failure is None or (failure.is_limit and not transaction.failure.is_limit):
            transaction.failure = failure
        if stack := _STACK_LINE.findall(event.fields):
            name, method = stack[-1]
            transaction.name = transaction.name or name
            if transaction.step is JobStep.UNKNOWN and name == transaction.name and method != "execute":
                transaction.step = JobStep(method)

    def _statement(self, kind: StatementKind, text: str, event: Event) -> Statement:
        frame, line = self._frames[-1], _LINE_NUMBER.match(event.fields)
        place = (
            int(line[1]) if line else 0,
            frame.namespace,
            frame.automation.name if frame.automation else "",
        )
        if (statement := self._statements.get((text, *place))) is None:
            sobject = queried_object(text) if kind is StatementKind.QUERY else ""
            statement = self._statements[text, *place] = Statement(kind, text, sobject, *place)
        statement.times += 1
        self._has_totals = False
        return statement

    def _count(self, limit: Limit, amount: int) -> None:
        if amount:
            frame = self._frames[-1]
            self._counts.setdefault(frame.namespace, Counter())[limit] += amount
            self._counted[limit] += amount
            if frame.automation:
                frame.automation.counts[limit] += amount

    def _at_least(self, namespace: str, limit: Limit, used: int) -> None:
        counts = self.transaction.counts.setdefault(namespace, {})
        counts[limit] = max(counts.get(limit, 0), used)

    def _automation_named(self, kind: str, name: str) -> Automation:
        if (kind, name) not in self._automation:
            self._automation[kind, name] = Automation(kind, name)
        return self._automation[kind, name]

    def _push(self, kind: str, event: Event, namespace: str, automation: Automation | None) -> None:
        self._charge_time(event)
        self._has_totals = False
        if len(self._frames) < _DEPTH_MAX:
            self._frames.append(_Frame(kind, namespace, namespace, automation))

    def _pop(self, kind: str, event: Event) -> None:
        """Closes the innermost frame of this kind, and any inside it that an exception left open."""
        self._charge_time(event)
        for depth in range(len(self._frames) - 1, 0, -1):
            if self._frames[depth].kind == kind:
                del self._frames[depth:]
                return

    def _charge_time(self, event: Event) -> None:
        """Give the time since the last change of frame to the trigger or flow that was running."""
        if automation := self._frames[-1].automation:
            automation.elapsed_ns += max(event.ns - self._charged_ns, 0)
        self._charged_ns = event.ns


HANDLERS: dict[str, Callable[[TransactionReader, Event], None]] = {
    "ENTERING_MANAGED_PKG": TransactionReader.package_entered,
    "METHOD_ENTRY": TransactionReader.method_entered,
    "METHOD_EXIT": TransactionReader.method_left,
    "VARIABLE_SCOPE_BEGIN": TransactionReader.variable_declared,
    "VARIABLE_ASSIGNMENT": TransactionReader.variable_assigned,
    "EXECUTION_FINISHED": TransactionReader.execution_finished,
    "CODE_UNIT_STARTED": TransactionReader.unit_started,
    "CODE_UNIT_FINISHED": TransactionReader.unit_finished,
    "SOQL_EXECUTE_BEGIN": TransactionReader.query_began,
    "SOQL_EXECUTE_END": TransactionReader.query_ended,
    "SOSL_EXECUTE_BEGIN": TransactionReader.search_began,
    "SOSL_EXECUTE_END": TransactionReader.query_ended,
    "DML_BEGIN": TransactionReader.save_began,
    "DML_END": TransactionReader.save_ended,
    "SAVEPOINT_SET": TransactionReader.savepoint_used,
    "SAVEPOINT_ROLLBACK": TransactionReader.savepoint_used,
    "SAVEPOINT_RELEASE": TransactionReader.savepoint_used,
    "CALLOUT_REQUEST": TransactionReader.callout_began,
    "CALLOUT_RESPONSE": TransactionReader.callout_ended,
    "FLOW_START_INTERVIEWS_BEGIN": TransactionReader.interviews_began,
    "FLOW_START_INTERVIEW_BEGIN": TransactionReader.interview_began,
    "FLOW_START_INTERVIEWS_END": TransactionReader.interviews_ended,
    "FLOW_ELEMENT_BEGIN": TransactionReader.element_began,
    "FLOW_ELEMENT_LIMIT_USAGE": TransactionReader.element_used,
    "FLOW_BULK_ELEMENT_BEGIN": TransactionReader.element_began,
    "FLOW_BULK_ELEMENT_LIMIT_USAGE": TransactionReader.element_used,
    "FLOW_BULK_ELEMENT_END": TransactionReader.element_ended,
    "LIMIT_USAGE_FOR_NS": TransactionReader.block_read,
    "EXCEPTION_THROWN": TransactionReader.exception_thrown,
    "FATAL_ERROR": TransactionReader.fatal_error,
}


def _rows(event: Event) -> int:
    found = _ROWS.search(event.fields)
    return int(found[1]) if found else 0


def _unit_name(text: str) -> str:
    return text.partition("(")[0].strip()
