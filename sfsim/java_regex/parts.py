"""The parts of a regular expression.

`before(then)` makes the step that matches a part and goes on to `then`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache, partial
from math import inf
from typing import TYPE_CHECKING

from sfsim.errors import Unsupported
from sfsim.java_regex.matching import Opened, Search, Spans, State, Step

if TYPE_CHECKING:
    import regex

# Java uses stack for each repetition of a variable group, and by default overflows at about this many.
ROUNDS_MAX = 2_000


@lru_cache(maxsize=4096)
def library_pattern(text: str) -> "regex.Pattern[str]":
    """The `regex` library knows Unicode's classes, and scans quickly. It is given nothing that backtracks."""
    import regex

    return regex.compile(f"(?-f){text}", regex.VERSION1)


class Part(ABC):
    shortest: int = 0
    longest: float = 0
    is_plain = True  # it can match in one way only

    @abstractmethod
    def before(self, then: Step | None) -> Step | None: ...

    def skip(self, search: Search, at: int) -> int:
        """Skip the positions where the part fails at once, counting the reads that Java would make."""
        return at


def _skip(text: str, reads: int, search: Search, at: int) -> int:
    found = library_pattern(text).search(search.text, at)
    end = found.start() if found else len(search.text)
    search.reads += (end - at) * reads
    return end


@dataclass
class Character(Part):
    text: str  # in the library's syntax
    is_wide: bool = False  # it may match a surrogate pair, so Java reads again to step back over it
    shortest = longest = 1

    def before(self, then: Step | None) -> Step:
        matches, known = library_pattern(self.text).match, dict[str, bool]()

        def step(search: Search, at: int, spans: Spans, opened: Opened) -> State | None:
            character = search.text[at : at + 1]
            search.reads += len(character)
            if character not in known:
                known[character] = matches(character) is not None
            return (then, at + 1, spans, opened) if known[character] else None

        return step

    def skip(self, search: Search, at: int) -> int:
        return _skip(self.text, 1, search, at)


@dataclass
class Boundary(Part):
    text: str  # in the library's syntax
    reads: int

    def before(self, then: Step | None) -> Step:
        matches = library_pattern(self.text).match

        def step(search: Search, at: int, spans: Spans, opened: Opened) -> State | None:
            search.reads += self.reads
            return (then, at, spans, opened) if matches(search.text, at) else None

        return step

    def skip(self, search: Search, at: int) -> int:
        return _skip(self.text, self.reads, search, at)


class LastEnd(Part):
    def before(self, then: Step | None) -> Step:
        return lambda search, at, spans, opened: (then, at, spans, opened) if at == search.last_end else None


@dataclass
class Reference(Part):
    group: int
    ignores_case: bool
    longest = inf

    def before(self, then: Step | None) -> Step:
        def step(search: Search, at: int, spans: Spans, opened: Opened) -> State | None:
            start, end = spans[self.group] if self.group < len(spans) else (-1, -1)
            if start < 0 or at + end - start > len(search.text):
                return None
            for offset in range(end - start):
                one, other = search.text[start + offset], search.text[at + offset]
                search.reads += 2
                if one != other and not (self.ignores_case and one.lower() == other.lower()):
                    return None
            return then, at + end - start, spans, opened

        return step


class Sequence(Part):
    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.shortest = sum(part.shortest for part in parts)
        self.longest = sum(part.longest for part in parts)
        self.is_plain = all(part.is_plain for part in parts)

    def before(self, then: Step | None) -> Step | None:
        for part in reversed(self.parts):
            then = part.before(then)
        return then

    def skip(self, search: Search, at: int) -> int:
        return self.parts[0].skip(search, at) if self.parts else at


class Choice(Part):
    is_plain = False

    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.shortest = min(part.shortest for part in parts)
        self.longest = max(part.longest for part in parts)

    def before(self, then: Step | None) -> Step | None:
        *earlier, last = [part.before(then) for part in self.parts]
        for step in reversed(earlier):
            last = partial(_either, step, last)
        return last


def _either(
    one: Step | None, other: Step | None, search: Search, at: int, spans: Spans, opened: Opened
) -> State:
    search.choices.append((other, at, spans, opened))
    return one, at, spans, opened


class _Wrapper(Part):
    def __init__(self, body: Part) -> None:
        self.body = body
        self.shortest, self.longest, self.is_plain = body.shortest, body.longest, body.is_plain

    def skip(self, search: Search, at: int) -> int:
        return self.body.skip(search, at)


class Group(_Wrapper):
    def __init__(self, body: Part, number: int) -> None:
        super().__init__(body)
        self.number = number

    def before(self, then: Step | None) -> Step:
        def close(search: Search, at: int, spans: Spans, opened: Opened) -> State:
            start, outer = opened
            return then, at, (*spans[: self.number], (start, at), *spans[self.number + 1 :]), outer

        inside = self.body.before(close)
        return lambda search, at, spans, opened: (inside, at, spans, (at, opened))


class Atomic(_Wrapper):
    def before(self, then: Step | None) -> Step:
        inside = self.body.before(None)

        def step(search: Search, at: int, spans: Spans, opened: Opened) -> State | None:
            end = search.run(inside, at, spans)
            return end and (then, *end, opened)

        return step


@dataclass
class Look(Part):
    body: Part
    behind: bool
    wanted: bool

    def before(self, then: Step | None) -> Step:
        def arrive(search: Search, at: int, spans: Spans, goal: Opened) -> State | None:
            return (None, at, spans, None) if at == goal else None

        inside = self.body.before(arrive if self.behind else None)

        def step(search: Search, at: int, spans: Spans, opened: Opened) -> State | None:
            ends = (search.run(inside, start, spans, at) for start in self._starts(at))
            end = next(filter(None, ends), None)
            return (then, at, end[1] if end else spans, opened) if bool(end) == self.wanted else None

        return step

    def _starts(self, at: int) -> range:
        if not self.behind:
            return range(at, at + 1)
        return range(at - self.body.shortest, int(max(at - self.body.longest, 0)) - 1, -1)


class Repeat(_Wrapper):
    # Whether it remembers where it failed, as Java's outermost repeats do without back references.
    remembers = False

    def __init__(self, body: Part, least: int, most: float, *, lazy: bool) -> None:
        super().__init__(body)
        self.least, self.most, self.lazy = least, most, lazy
        self.shortest = least * body.shortest
        self.longest = most * body.longest if most and body.longest else 0
        self.is_plain = body.is_plain and least == most

    def skip(self, search: Search, at: int) -> int:
        return self.body.skip(search, at) if self.least else at

    def before(self, then: Step | None) -> Step:
        if isinstance(self.body, Character) and not self.lazy:
            return self._run_of(self.body, then)

        def again(search: Search, at: int, spans: Spans, opened: Opened) -> State:
            (rounds, round_start), outer = opened
            leave = then, at, spans, outer
            if at == round_start or rounds == self.most:
                return leave
            if rounds > ROUNDS_MAX and not self.body.is_plain:
                raise Unsupported(
                    f"a regular expression that repeats a group more than {ROUNDS_MAX:,} times",
                    fix="that can overflow the platform's stack: repeat a class, as [ab]* for (a|b)*",
                )
            stay = inside, at, spans, ((rounds + 1, at), outer)
            if rounds < self.least:
                return stay
            if self.remembers and (again, at) in search.failed:
                return leave
            search.choices.append(stay if self.lazy else (give_up, *leave[1:]))
            return leave if self.lazy else stay

        def give_up(search: Search, at: int, spans: Spans, opened: Opened) -> State:
            if self.remembers:
                search.failed.add((again, at))
            return then, at, spans, opened

        inside = self.body.before(again)
        return lambda search, at, spans, opened: again(search, at, spans, ((0, -1), opened))

    def _run_of(self, character: Character, then: Step | None) -> Step:
        scan = library_pattern(f"{character.text}*+").match

        def give_back(search: Search, at: int, spans: Spans, opened: Opened) -> State:
            floor, outer = opened
            if at > floor:
                search.reads += character.is_wide
                search.choices.append((give_back, at - 1, spans, opened))
            return then, at, spans, outer

        def step(search: Search, at: int, spans: Spans, opened: Opened) -> State | None:
            limit = int(min(at + self.most, len(search.text)))
            end = run.end() if (run := scan(search.text, at, limit)) else at
            search.reads += end - at + (end < limit)
            floor = at + self.least
            return give_back(search, end, spans, (floor, opened)) if end >= floor else None

        return step
