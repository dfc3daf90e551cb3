"""The `replacements` of sfdx-project.json, which change the text of files as they are deployed.

sfsim gives a project no environment variable, as one may hold a secret. Results name what needed one.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import regex

from sfsim.errors import InputError
from sfsim.project.patterns import file_patterns
from sfsim.project.source_files import SourceFile

_TIMEOUT_S = 5


@dataclass(frozen=True)
class Replacement:
    applies_to: Callable[[str], bool]  # takes a file's whole path
    old: str  # as the project writes it
    pattern: regex.Pattern[bytes]
    new: bytes | None  # None if it depends on the environment


def read_replacement(entry: Any, read_file: Callable[[str], bytes]) -> Replacement:
    """Parse an entry. Raises ValueError if it is malformed."""
    try:
        old = entry.get("stringToReplace") or entry["regexToReplace"]
        pattern = regex.compile((regex.escape(old) if "stringToReplace" in entry else old).encode())
        globs = file_patterns([f"**/{entry['glob']}"] if "filename" not in entry else [])
        endings = (entry["filename"].replace("\\", "/"),) if "filename" in entry else ()
        needs_environment = "replaceWithEnv" in entry or entry.get("replaceWhenEnv")
        new = None if needs_environment else read_file(entry["replaceWithFile"]).strip()
    except (AttributeError, KeyError, TypeError, regex.error) as error:
        raise ValueError from error
    return Replacement(lambda path: path.endswith(endings) or globs.match_file(path), old, pattern, new)


def with_replacements(file: SourceFile, path: str, replacements: Iterable[Replacement]) -> SourceFile:
    for each in replacements:
        if not each.applies_to(path):
            continue
        if each.new is not None:
            file = replace(file, read=partial(_replaced, file, each, each.new))
            continue
        with suppress(InputError):  # the reader reports it
            if _replaced(file, each, b"") != file.read():
                file = replace(file, unreplaced=(*file.unreplaced, each.old))
    return file


def _replaced(file: SourceFile, replacement: Replacement, new: bytes) -> bytes:
    try:
        return replacement.pattern.sub(lambda _: new, file.read(), timeout=_TIMEOUT_S)
    except TimeoutError:
        cause = f"the replacement of {replacement.old!r} takes too long"
        raise InputError(cause, file=file.path, fix="simplify its regexToReplace") from None
