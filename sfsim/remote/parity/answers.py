"""What an org answered to a probe, and whether two answers agree."""

import json
import re
from dataclasses import dataclass
from enum import StrEnum

from sfsim.remote.parity.probes import Entry, Probe

UNCATCHABLE = ("System.LimitException", "System.AssertException", "System.FinalException")
_STATUS_CODE = re.compile(r"\b[A-Z]+(?:_[A-Z]+)+(?=, )")
_QUERY_EXCERPT = re.compile(r"\A.*\nERROR at Row:\d+:Column:\d+\n", re.DOTALL)
_ACCESS_EXCEPTIONS = ("System.SecurityException", "System.NoAccessException")
_ACCESS_ERROR = re.compile(r"INSUFFICIENT_ACCESS|DML operation \w+ not allowed on|fields being inaccessible")


@dataclass(frozen=True)
class Failure:
    kind: str  # an exception's type, or the API's error code
    message: str

    @property
    def codes(self) -> list[str]:
        """The status codes, which identify the failure in any language."""
        return _STATUS_CODE.findall(self.message) if "." in self.kind else [self.kind]

    @property
    def is_for_access(self) -> bool:
        """Whether it comes from the user's permissions, and so says nothing about the platform."""
        return self.kind in _ACCESS_EXCEPTIONS or bool(_ACCESS_ERROR.search(f"{self.kind}: {self.message}"))


@dataclass(frozen=True)
class Answer:
    lines: tuple[str, ...] = ()  # each logged value or record, as JSON
    failure: Failure | None = None
    obstacle: str | None = None  # why there is no answer

    @property
    def shown(self) -> list[str]:
        return [*self.lines, *([f"! {self.failure.kind}: {self.failure.message}"] if self.failure else ())]

    def meets(self, entry: Entry) -> bool:
        """Whether this is the answer that the probe expects, if it expects one."""
        if entry.expect:
            expected, shown = entry.expect.strip(), " | ".join(self.shown)
            return fits(expected.replace('"', ""), shown.replace('"', ""), re.DOTALL)
        if entry.output is not None:
            texts = [*map(json.loads, self.lines), *self.shown[len(self.lines) :]]
            expected = entry.output.rstrip("\n")
            if self.failure and self.failure.kind in UNCATCHABLE:  # what was logged before it is lost
                expected = expected.rpartition("\n")[2]
            return fits(expected, "\n".join(texts).rstrip("\n"))
        return entry.rows is None or self.failure is None


def fits(expected: str, text: str, flags: int = 0) -> bool:
    """In what is expected, ... stands for any text within a line."""
    return bool(re.fullmatch(".*".join(map(re.escape, expected.split("..."))), text, flags))


class Verdict(StrEnum):
    AGREES = "agrees"
    DIFFERS = "differs"
    NOT_RUN = "not_run"


@dataclass(frozen=True)
class Comparison:
    name: str
    verdict: Verdict
    local: Answer
    other: Answer
    note: str | None = None
    evidence: str | None = None
    claim: str | None = None
    source: str | None = None


def compare(probe: Probe, local: Answer, other: Answer, *, in_english: bool) -> Comparison:
    verdict, note = judge(local, other, in_english=in_english)
    entry = probe.entry
    if verdict is Verdict.AGREES and not local.meets(entry):
        expected = " | ".join((entry.expect or entry.output or "no error").strip().splitlines())
        verdict, note = Verdict.NOT_RUN, f"both answer alike, but the probe expects {expected}"
    elif verdict is Verdict.AGREES and not (entry.expect or entry.rows is not None or local.shown):
        verdict, note = Verdict.NOT_RUN, "it logs nothing in either org; log its result with System.debug"
    return Comparison(probe.name, verdict, local, other, note, entry.evidence, entry.claim, entry.source)


def judge(local: Answer, other: Answer, *, in_english: bool) -> tuple[Verdict, str | None]:
    for where, answer in (("in sfsim", local), ("in the other org", other)):
        if answer.obstacle:
            return Verdict.NOT_RUN, f"{where}: {answer.obstacle}"
    if local == other:
        return Verdict.AGREES, None
    ours, theirs = local.failure, other.failure
    if theirs and theirs.is_for_access and not (ours and ours.is_for_access):
        return Verdict.NOT_RUN, f"in the other org, the user lacks access: {theirs.message}"
    if local.lines != other.lines or not (ours and theirs):
        return Verdict.DIFFERS, None
    if (ours.kind, ours.codes) != (theirs.kind, theirs.codes):
        return Verdict.DIFFERS, None
    if _QUERY_EXCERPT.sub("", ours.message) == _QUERY_EXCERPT.sub("", theirs.message):
        return Verdict.AGREES, "but for the part of the query that the error quotes"
    if in_english:
        return Verdict.DIFFERS, "only in the error's message"
    if ours.codes:
        return Verdict.AGREES, "by the error's code, as the message may be translated"
    return Verdict.NOT_RUN, "the error has no code, and may be translated; set the user's language to English"
