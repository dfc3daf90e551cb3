"""Record Ids: the 15- and 18-character forms, and an org's own sequence."""

from collections.abc import Iterable
from functools import cache, lru_cache

BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
MASTER_RECORD_TYPE = "012000000000000AAA"  # stands for no record type
USER_DOMAIN = "sfsim.example"  # of the org's own address, and of the usernames that it makes up
_SUFFIX_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"
_CASE_BITS = bytes(ord("1") if chr(code).isupper() else ord("0") for code in range(256))
_SUFFIX_OF_BITS = {f"{n:05b}"[::-1].encode(): letter for n, letter in enumerate(_SUFFIX_LETTERS)}
_INSTANCE = "Sim"  # in the place where a real Id names its instance
OWN_MARK = f"{_INSTANCE}0"  # follows the key prefix in the Ids of an org's own sequences
_DIGITS = 9


def _suffix(record_id: str) -> str:
    return _suffix_of_cases(record_id.encode().translate(_CASE_BITS)[:15])


@cache  # there are 32,768 at most, and the Ids of one org have few
def _suffix_of_cases(bits: bytes) -> str:
    return _SUFFIX_OF_BITS[bits[:5]] + _SUFFIX_OF_BITS[bits[5:10]] + _SUFFIX_OF_BITS[bits[10:]]


def to_id(text: str) -> str | None:
    """Return the 18-character form, or None if the text is not an Id or its case was altered."""
    length = len(text)
    if not ((length == 18 or length == 15) and text.isascii() and text.isalnum()):
        return None
    if length == 15:
        return text + _suffix(text)
    return text if text.endswith(_suffix(text)) else None


def code_id(text: str) -> str | None:
    """Return an Id as Apex accepts it. Reported: any 18 letters and digits pass, since tests make them up.

    A real Id whose case was altered is still refused, because it would silently match nothing. One that ends
    in AAA counts as made up, since people give their fake Ids that ending.
    """
    if found := to_id(text):
        return found
    if not (len(text) == 18 and text.isascii() and text.isalnum()):
        return None
    return text if text.endswith("AAA") or not restore_case(text) else None


def restore_case(text: str) -> str | None:
    """Repair an 18-character Id that was upper-cased or lower-cased. Its suffix records the original case."""
    if len(text) != 18 or not text.isascii() or not (text.isupper() or text.islower()):
        return None
    suffix = text[15:].upper()
    blocks = [_SUFFIX_LETTERS.find(letter) for letter in suffix]
    letters = (c.upper() if blocks[i // 5] >> i % 5 & 1 else c.lower() for i, c in enumerate(text[:15]))
    return to_id("".join(letters) + suffix)


@lru_cache(maxsize=128)  # every new org asks for the same first blocks
def _block_of_ids(prefix: str, block: int) -> list[str]:
    """The 62 Ids that differ only in their last digit."""
    digits = "".join(BASE62[block // 62**power % 62] for power in reversed(range(_DIGITS - 1)))
    head = prefix + _INSTANCE + digits
    suffixes = (_suffix(head + "a"), _suffix(head + "A"))
    return [head + last + suffixes[last.isupper()] for last in BASE62]


class Sequences:
    """An org's counters, for Ids and auto-numbers. As in Salesforce, a rollback does not reset them."""

    def __init__(self, counters: dict[str, int] | None = None) -> None:
        self.counters = dict(counters or {})
        self._blocks: dict[str, tuple[int, list[str]]] = {}

    def next(self, name: str) -> int:
        self.counters[name] = number = self.counters.get(name, 0) + 1
        return number

    def new_id(self, prefix: str) -> str:
        block, last = divmod(self.next(prefix), 62)
        cached = self._blocks.get(prefix)
        if cached is None or cached[0] != block:
            cached = self._blocks[prefix] = (block, _block_of_ids(prefix, block))
        return cached[1][last]

    def skip_past(self, ids: Iterable[str]) -> None:
        """Move the counters past Ids that were loaded from another sfsim org."""
        highest: dict[str, str] = {}
        for record_id in ids:
            if record_id.startswith(OWN_MARK, 3) and record_id > highest.get(record_id[:3], ""):
                highest[record_id[:3]] = record_id
        for prefix, record_id in highest.items():
            number = sum(BASE62.index(digit) * 62**power for power, digit in enumerate(record_id[14:5:-1]))
            self.counters[prefix] = max(number, self.counters.get(prefix, 0))


def is_made_up(text: str) -> bool:
    """Whether sfsim generated this Id, so that no real org has it."""
    return text[3:6] == _INSTANCE and to_id(text) is not None


def derived_id(prefix: str, source_id: str) -> str:
    """Make an Id for a row that is derived from another.

    The z in its seventh place avoids all counted Ids.
    """
    short = f"{prefix}{source_id[3:6]}z{source_id[7:15]}"
    return short + _suffix(short)
