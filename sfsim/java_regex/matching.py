"""Running a regular expression by backtracking, and counting what Java's matcher would read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sfsim.errors import LimitException, Unsupported

READS_MAX = 1_000_000  # documented: Apex Developer Guide, "Using Patterns and Matchers"
_IDLE_RETRIES_MAX = 100_000  # allowed in addition to a few for each character and each read

Spans = tuple[tuple[int, int], ...]  # by group; (-1, -1) for one that took no part
Opened = Any  # a linked list of what the open groups and repeats remember, innermost first
# A step matches its part at a position in the text. It returns the next state, or None to backtrack.
Step = Callable[["Search", int, Spans, Opened], "State | None"]
State = tuple[Step | None, int, Spans, Opened]  # a state with no step is a complete match


@dataclass(frozen=True, slots=True)
class Regex:
    first: Step | None
    first_of_whole: Step | None  # for a match that must end where the text does
    groups: int
    names: Mapping[str, int]
    shortest: int
    skip: Callable[["Search", int], int]  # finds the next position at which a match may start
    reads_to_move: int  # one, where Java looks for a surrogate pair before it tries the next place


class Search:
    """Matching against one text. `reads` adds up over all the attempts on it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.reads = 0
        self.last_end = 0  # where \G matches
        self.choices: list[State] = []  # the states to backtrack to
        self.failed: set[tuple[Step, int]] = set()  # the repeats and positions that are known not to match
        self._retries = 0

    def match(self, regex: Regex, *, whole: bool) -> Spans | None:
        """Match at the start of the text."""
        self.failed.clear()
        found = self._attempt(regex, regex.first_of_whole if whole else regex.first, 0)
        self._check()
        return found

    def find(self, regex: Regex, start: int) -> Spans | None:
        self.failed.clear()
        found, last_start = None, len(self.text) - regex.shortest
        while found is None and start <= last_start:
            at = regex.skip(self, start)
            self.reads += (at - start) * regex.reads_to_move
            if at <= last_start and not (found := self._attempt(regex, regex.first, at)):
                self.reads += regex.reads_to_move
            start = at + 1
            self._check()
        return found

    def _attempt(self, regex: Regex, first: Step | None, start: int) -> Spans | None:
        end = self.run(first, start, ((-1, -1),) * (regex.groups + 1))
        return end and ((start, end[0]), *end[1][1:])

    def run(
        self, step: Step | None, at: int, spans: Spans, opened: Opened = None
    ) -> tuple[int, Spans] | None:
        """Return the first way to get through the steps, and discard the remaining choices."""
        choices, floor = self.choices, len(self.choices)
        while step:
            if (state := step(self, at, spans, opened)) is None:
                if len(choices) == floor:
                    return None
                self._retries += 1
                self._check()
                state = choices.pop()
            step, at, spans, opened = state
        del choices[floor:]
        return at, spans

    def _check(self) -> None:
        if self.reads > READS_MAX:
            raise LimitException("Regex too complicated")
        if self._retries > 4 * (self.reads + len(self.text)) + _IDLE_RETRIES_MAX:
            raise Unsupported("a regular expression that backtracks for so long without reading its text")
