"""Turning the bytes of a user's file into text."""

import codecs
from collections.abc import Callable
from json import JSONDecodeError
from os import PathLike

import webencodings

from sfsim.errors import InputError

_MARKDOWN_FENCE = "```"
_HEAD_LENGTH = 100


def unicode_text(
    file: str | PathLike[str],
    data: bytes,
    encoding: str = "utf-8",
    fix: Callable[[UnicodeDecodeError], str] = lambda error: "save it as UTF-8",
) -> str:
    """Decode the bytes, keeping line ends. A UTF-8 or UTF-16 byte order mark overrides `encoding`."""
    text: str
    try:
        text, _ = webencodings.decode(
            data, webencodings.Encoding(encoding, codecs.lookup(encoding)), "strict"
        )
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
        line = (before.count(b"\n") or before.count(b"\r")) + 1
        raise undecodable(file, data, encoding, error, line, fix(error)) from None
    except UnicodeError:
        raise InputError(f"this is not {encoding} text", file=file, fix="save it as UTF-8") from None
    check_start(file, text)
    return text


def undecodable(
    file: str | PathLike[str], head: bytes, encoding: str, error: UnicodeDecodeError, line: int, fix: str
) -> InputError:
    if b"\0" in head[:_HEAD_LENGTH] and not error.encoding.startswith("utf-16"):
        return _not_text(file)
    name = error.encoding.upper() if error.encoding.startswith("utf") else encoding
    return InputError(f"this line is not {name} text", file=file, line=line, fix=fix)


def check_start(file: str | PathLike[str], text: str) -> None:
    if "\0" in text[:8]:  # later in a file, a NUL does not mean that it is binary
        raise _not_text(file)
    if text.startswith(_MARKDOWN_FENCE):
        remedy = f"remove the lines of {_MARKDOWN_FENCE} that were copied with it"
        raise InputError("this starts with a Markdown code fence", file=file, line=1, fix=remedy)


def _not_text(file: str | PathLike[str]) -> InputError:
    cause = "this is not a text file, or it is UTF-16 without a byte order mark"
    return InputError(cause, file=file, fix="save it as text, in UTF-8")


def invalid_json(file: str | PathLike[str], error: JSONDecodeError, fix: str) -> InputError:
    """Explain the common JSON mistakes, which Python's message does not name. `fix` is for any other."""
    before, after, cause = error.doc[: error.pos].rstrip(), error.doc[error.pos :], error.msg
    if after.startswith(("//", "/*", "#")):
        cause, fix = "it has a comment", "remove the comment"
    elif "trailing comma" in cause or (before.endswith(",") and after.startswith(("]", "}"))):
        cause, fix = "a comma stands before a closing bracket", "remove the comma"
    elif cause == "Extra data" and after.startswith("{"):
        cause, fix = "a second object starts here", "keep one; records go in one list, with commas between"
    elif after and not before:
        cause, fix = "it starts with other text", "remove what stands before the first bracket"
    cause = f"this is not valid JSON: {cause}"
    return InputError(cause, file=file, line=error.lineno, column=error.colno, fix=fix)
