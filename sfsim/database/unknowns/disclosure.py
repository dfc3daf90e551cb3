"""What a result has to tell its reader: what was assumed, and what was left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sfsim.database.unknowns.reaching import can_be_left_out, held_unknowns, stops
from sfsim.schema.unknowns import CAVEAT, REPLAYED_JOB, Treatment, Unknown
from sfsim.store.store import Store
from sfsim.words import some_of

_NAMES_SHOWN = 5
_LEFT_OUT_SHOWN = 20


@dataclass(frozen=True)
class Disclosure:
    unknowns: tuple[Unknown, ...] = ()

    @classmethod
    def of_runs(cls, store: Store, since_ms: int = 0) -> "Disclosure":
        """Disclose what the org's runs have reached since `since_ms`."""
        return cls.of(store, store.reached.since(since_ms))

    @classmethod
    def of(cls, store: Store, reached: Iterable[Unknown]) -> "Disclosure":
        """Disclose these unknowns, and those that are left out of every run in the org."""
        always = (each for each in store.schema["Organization"].unknowns if not each.operations)
        return cls().plus([*reached, *always])

    @classmethod
    def of_org(cls, store: Store) -> "Disclosure":
        """Disclose what the org would leave out, whether or not a run has reached it."""
        return cls().plus(each for each in can_be_left_out(store) if not stops(store, each))

    def plus(self, more: Iterable[Unknown]) -> "Disclosure":
        """Add more unknowns. Several objects can hold the same one, so each title counts once."""
        return Disclosure(tuple({each.title: each for each in (*self.unknowns, *more)}.values()))

    @property
    def assumed(self) -> list[Unknown]:
        return [each for each in self.unknowns if each.treatment is Treatment.ASSUMED and each.kind != CAVEAT]

    @property
    def left_out(self) -> list[str]:
        return sorted(each.title for each in self.unknowns if each.treatment is not Treatment.ASSUMED)

    @property
    def caveats(self) -> list[str]:
        return [each.name for each in self.unknowns if each.kind == CAVEAT]

    def as_data(self) -> dict[str, Any]:
        return {"assumed": assumed_data(self.assumed), "left_out": self.left_out, "caveats": self.caveats}

    def sentences(self) -> Iterator[str]:
        replayed = {each.title: each.name for each in self.unknowns if each.kind == REPLAYED_JOB}
        if replayed:
            yield (
                f"Replayed from history: {some_of(sorted(replayed.values()), _NAMES_SHOWN)}. Replayed jobs "
                "run no logic and change no records, so this does not show that they work."
            )
        if titles := [title for title in self.left_out if title not in replayed]:
            yield f"Left out, so the real org does more than this shows: {some_of(titles, _LEFT_OUT_SHOWN)}."
        yield from assumed_sentences(self.assumed)
        yield from (f"Caveat: {text}" for text in self.caveats)


def would_stop(store: Store) -> list[str]:
    """List the titles of the unknowns that would stop a run which reached them."""
    return sorted({each.title for each in held_unknowns(store) if stops(store, each)})


def assumed_data(assumed: Iterable[Unknown]) -> list[dict[str, str]]:
    return [
        {"kind": each.kind, "name": each.name, "detail": each.detail, "fix": each.fix} for each in assumed
    ]


def assumed_sentences(assumed: Iterable[Unknown]) -> Iterator[str]:
    """Yield one sentence for each kind of assumption, as a partial project can lack hundreds of fields."""
    groups: dict[tuple[str, str], list[str]] = {}
    for each in assumed:
        name = f"{each.name} ({each.detail})" if each.detail else each.name
        groups.setdefault((each.kind, each.fix), []).append(name)
    for (kind, fix), names in groups.items():
        advice = f" {fix[0].upper()}{fix[1:]}." if fix else ""
        yield f"Assumed {kind}: {some_of(names, _NAMES_SHOWN)}.{advice}"


def assumption_warning(assumed: Iterable[Unknown]) -> str | None:
    """Return the warning that goes before a failure, if the run relied on assumptions."""
    titles = [each.title for each in assumed]
    return f"This failure may come from what sfsim assumed: {some_of(titles)}." if titles else None
