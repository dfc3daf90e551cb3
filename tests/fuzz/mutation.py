"""What the fuzzers share: awkward text, damage to valid input, and what counts as a clear error."""

import os
import re
from pathlib import Path

from sfsim import InputError, PlatformError, Unsupported

CLEAR_ERRORS = (InputError, PlatformError, Unsupported)
AWKWARD = [*"\x00\t\n\r '\"\\%_;:.,(){}[]<>$#?*/-\x85\xa0\u2028\ufeff²٣ß\u017fİ\u0131\u212aé😀\udc00\ud800"]
AWKWARD += ["\\u", "/*", "*/", "//", "{#", "0x", "1e999", "9" * 19, "9" * 5000, "0" * 5000 + "1"]
_TOKEN = re.compile(r"(?:'(?:[^'\\\n]|\\.)*'|\w+|\S)\s*")


def corpus_files(files):
    """Those of this name in the projects under the folder FUZZ_CORPUS, if that is set."""
    paths = sorted(Path(folder).rglob(files)) if (folder := os.environ.get("FUZZ_CORPUS")) else []
    return [path for path in paths if path.is_file()]


def corpus(files, pattern):
    """What the pattern finds in them."""
    texts = (path.read_text("utf-8", "replace") for path in corpus_files(files))
    return [found for text in texts for found in re.findall(pattern, text)]


def tokens(text):
    """Each with the space after it."""
    return _TOKEN.findall(text)


def mutated(chance, text, others):
    """The text with a few tokens dropped, repeated, swapped, or taken from one of the others."""
    parts = tokens(text) or [""]
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        at, donor = chance.randrange(len(parts) + 1), tokens(chance.choice(others)) or [""]
        start, span = chance.randrange(len(donor)), chance.choice([1, 1, 1, 2, 4, 9])
        here, inside = "".join(parts[at : at + 1]), chance.randrange(3)
        parts[at : at + 1] = chance.choice(
            [
                [],
                donor[start : start + span],
                [*donor[start : start + span], here],
                [chance.choice([each for each in donor if each[:1].isalpha() == here[:1].isalpha()] or [""])],
                parts[at : at + span] * chance.choice([2, 2, 3, 150]),
                [here[:inside] + chance.choice(AWKWARD) + here[inside:]],
                [here.swapcase()],
            ]
        )
    return "".join(parts)
