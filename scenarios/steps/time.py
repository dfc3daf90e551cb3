"""Steps that move the clock, and that make things go wrong as it moves."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import zip_longest
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from sfsim.clock import MINUTE_MS, duration_ms, moment_ms
from sfsim.errors import InputError
from sfsim.scenarios.stage import Checked, Place, Stage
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


@collecting_rarely()  # between the stops too
def _advance(stage: Stage, end_ms: int) -> None:
    """The clock stops wherever records arrive."""
    start_ms = stage.now_ms

    def show(*_: int) -> None:
        stage.play.progress(
            "minutes", (stage.now_ms - start_ms) // MINUTE_MS, (end_ms - start_ms) // MINUTE_MS
        )

    while (arrival_ms := stage.next_arrival_ms()) is not None and arrival_ms < end_ms:
        stage.org.advance(timedelta(milliseconds=max(arrival_ms - stage.now_ms, 0)))
        stage.insert_arrivals()
        show()
    stage.org.advance(timedelta(milliseconds=end_ms - stage.now_ms), show)


def _not_past(time: str, stage: Stage) -> int:
    at_ms = moment_ms(time, stage.org.zone)
    if at_ms < stage.now_ms:
        raise InputError(f"{time} is in the org's past at this step", fix="give a later time, or set org.now")
    return at_ms


class Advance(Step):
    """Move the clock by this much, and run all that falls due."""

    advance: Duration

    def check(self, stage: Stage, at: Place) -> None:
        stage.skip_to(stage.now_ms + duration_ms(self.advance))

    def run(self, stage: Stage, at: Place) -> str:
        _advance(stage, stage.now_ms + duration_ms(self.advance))
        return f"advance {self.advance}"


class AdvanceTo(Step):
    """Move the clock to this time, and run all that falls due."""

    advance_to: Time

    def check(self, stage: Stage, at: Place) -> None:
        stage.skip_to(_not_past(self.advance_to, stage))

    def run(self, stage: Stage, at: Place) -> str:
        _advance(stage, _not_past(self.advance_to, stage))
        return f"advance to {self.advance_to}"


class Fault(Step):
    """Make something go wrong: now, `at` a time, or at random about `every` so long."""

    fault: FaultKind
    parameters: Mapping[str, Scalar] = Field({}, alias="with")
    records: Name | None = None
    at: Time | None = None
    lasting: Duration | None = Field(None, alias="for")
    every: Duration | None = None

    def check(self, stage: Stage, at: Place) -> None:
        parameters: dict[str, Any] = dict(self.parameters)
        for key in sorted(parameters.keys() & {"at", "duration", "every", "ids"}):
            raise at.below("with", key).error(
                f"{key} does not go under with", "use at, for, every or records"
            )
        if self.at:
            with at.blamed("at"):
                _not_past(self.at, stage)
        # The fault checks itself, with stand-ins for what earlier steps have yet to bring.
        if self.records:
            with at.blamed("records"):
                stage.check_query(self.records)
            parameters |= {"object": "User", "rate": 1}
        if stage.may_have_more_fields and "object" in parameters:
            parameters["object"] = "User"
        if stage.may_have_more_users and "user" in parameters:
            parameters["user"] = stage.org.database.admin_id
        stage.org.inject(self.fault, self.at, self.lasting, self.every, **parameters)

    def run(self, stage: Stage, at: Place) -> str:
        parameters: dict[str, Any] = dict(self.parameters)
        if self.records:
            result = stage.org.select(self.records)
            if not result.records or result.is_aggregate:
                raise at.below("records").error("this query selects no records", "select the Id of some")
            parameters |= {"object": result.sobject.name, "ids": [record["Id"] for record in result.records]}
        stage.org.inject(self.fault, self.at, self.lasting, self.every, **parameters)
        key = str(stage.org.database.store.sequences.counters["fault"])
        stage.play.closing.append(lambda: self._unless_it_struck(stage, at, key))
        given = {**self.parameters, "at": self.at, "for": self.lasting, "every": self.every}
        return ", ".join([f"fault {self.fault}", *(f"{name} {text}" for name, text in given.items() if text)])

    def _unless_it_struck(self, stage: Stage, at: Place, key: str) -> Checked | None:
        """A job that was never hit has not been shown to recover."""
        notes = stage.org.trace.notes
        began = [(a, b) for a, b in zip_longest(notes, notes[1:]) if a and a.kind is NoteKind.FAULT]
        first = next((note for note, _ in began if note.subject == key), None)
        actual = "the scenario ended before it began"
        for note, following in began:
            if first and (note is first or (self.every and note.text == first.text)):
                if not following or following.kind is not NoteKind.FAULT_MISSED:
                    return None
                actual = following.text
        return stage.unmet(at, f"fault {self.fault}", "it strikes", actual)
