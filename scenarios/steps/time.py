"""Steps that move the clock, and that make things go wrong as it moves."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import zip_longest
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from sfsim.clock import MINUTE_MS, duration_ms, moment_ms
from sfsim.errors import InputError
from sfsim.scenarios.state import ExpectationResult, FilePlace, OrgState
from sfsim.scenarios.steps.step import Step
from sfsim.scenarios.values import Duration, Name, Scalar, Time, one_named
from sfsim.scheduler.faults import FAULTS
from sfsim.store.collector import collecting_rarely
from sfsim.trace import NoteKind

FaultKind = Annotated[
    str,
    PlainValidator(one_named("fault", {kind: kind for kind in FAULTS})),
    WithJsonSchema({"enum": list(FAULTS)}),
]


@collecting_rarely()  # This also covers the time between the stops.
def _advance(state: OrgState, end_ms: int) -> None:
    """Runs the clock, stopping to insert records whenever some arrive."""
    start_ms = state.now_ms

    def show(*_: int) -> None:
        state.session.progress(
            "minutes", (state.now_ms - start_ms) // MINUTE_MS, (end_ms - start_ms) // MINUTE_MS
        )

    while (arrival_ms := state.next_arrival_ms()) is not None and arrival_ms < end_ms:
        state.org.advance(timedelta(milliseconds=max(arrival_ms - state.now_ms, 0)))
        state.insert_arrivals()
        show()
    state.org.advance(timedelta(milliseconds=end_ms - state.now_ms), show)


def _not_past(time: str, state: OrgState) -> int:
    at_ms = moment_ms(time, state.org.zone)
    if at_ms < state.now_ms:
        raise InputError(f"{time} is in the org's past at this step", fix="give a later time, or set org.now")
    return at_ms


class Advance(Step):
    """Move the clock by this much, and run all that falls due."""

    advance: Duration

    def check(self, state: OrgState, at: FilePlace) -> None:
        state.skip_to(state.now_ms + duration_ms(self.advance))

    def run(self, state: OrgState, at: FilePlace) -> str:
        _advance(state, state.now_ms + duration_ms(self.advance))
        return f"advance {self.advance}"


class AdvanceTo(Step):
    """Move the clock to this time, and run all that falls due."""

    advance_to: Time

    def check(self, state: OrgState, at: FilePlace) -> None:
        state.skip_to(_not_past(self.advance_to, state))

    def run(self, state: OrgState, at: FilePlace) -> str:
        _advance(state, _not_past(self.advance_to, state))
        return f"advance to {self.advance_to}"


class Fault(Step):
    """Make something go wrong: now, `at` a time, or at random about `every` so long."""

    fault: FaultKind
    parameters: Mapping[str, Scalar] = Field({}, alias="with")
    records: Name | None = None
    at: Time | None = None
    lasting: Duration | None = Field(None, alias="for")
    every: Duration | None = None

    def check(self, state: OrgState, at: FilePlace) -> None:
        parameters: dict[str, Any] = dict(self.parameters)
        for key in sorted(parameters.keys() & {"at", "duration", "every", "ids"}):
            raise at.below("with", key).error(
                f"{key} does not go under with", "use at, for, every or records"
            )
        if self.at:
            with at.located("at"):
                _not_past(self.at, state)
        # The fault checks its own parameters, given stand-ins for what earlier steps will add.
        if self.records:
            with at.located("records"):
                state.check_query(self.records)
            parameters |= {"object": "User", "rate": 1}
        if state.may_have_more_fields and "object" in parameters:
            parameters["object"] = "User"
        if state.may_have_more_users and "user" in parameters:
            parameters["user"] = state.org.database.admin_id
        state.org.inject(self.fault, self.at, self.lasting, self.every, **parameters)

    def run(self, state: OrgState, at: FilePlace) -> str:
        parameters: dict[str, Any] = dict(self.parameters)
        if self.records:
            result = state.org.select(self.records)
            if not result.records or result.is_aggregate:
                raise at.below("records").error("this query selects no records", "select the Id of some")
            parameters |= {"object": result.sobject.name, "ids": [record["Id"] for record in result.records]}
        state.org.inject(self.fault, self.at, self.lasting, self.every, **parameters)
        key = str(state.org.database.store.sequences.counters["fault"])
        state.session.final_checks.append(lambda: self._unless_it_struck(state, at, key))
        given = {**self.parameters, "at": self.at, "for": self.lasting, "every": self.every}
        return ", ".join([f"fault {self.fault}", *(f"{name} {text}" for name, text in given.items() if text)])

    def _unless_it_struck(self, state: OrgState, at: FilePlace, key: str) -> ExpectationResult | None:
        """Fails the scenario if the fault never took effect, because no recovery has then been shown."""
        notes = state.org.trace.notes
        began = [(a, b) for a, b in zip_longest(notes, notes[1:]) if a and a.kind is NoteKind.FAULT]
        first = next((note for note, _ in began if note.subject == key), None)
        actual = "the scenario ended before it began"
        for note, following in began:
            if first and (note is first or (self.every and note.text == first.text)):
                if not following or following.kind is not NoteKind.FAULT_MISSED:
                    return None
                actual = following.text
        return state.unmet(at, f"fault {self.fault}", "it strikes", actual)
