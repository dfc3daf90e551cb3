"""From the bytes of a file to the text of the debug logs in it."""

import json
import re
from collections.abc import Iterator

import webencodings

from sfsim.decoding import invalid_json
from sfsim.errors import InputError

LOG_BYTES_MAX = 250_000_000  # `sf apex get log` prints up to 25 logs at once, but few are near their 20 MB
# Windows' line ends, the byte order marks of files that were joined, and the spaces of a copied web page.
_RESPELLED = {"\r\n": "\n", "\r": "\n", "\ufeff": "", "\xa0": " "}
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_EVENT = re.compile(r"\d\d:\d\d:\d\d\.\d{1,3} \(\d{1,18}\)\|")
_JSON_START = re.compile(r'\s*(?:\{|\[\s*["{])')
_HEADER = re.compile(r"\d\d\.\d APEX_CODE,")
_JSON_LOG = re.compile(r'\A\s*\{\s*"status": ?\d,\s*"result":[^\0]{0,2000}?"\d\d\.\d APEX_CODE,')


def is_log(data: bytes) -> bool:
    """Whether a file is a debug log, and not an export that quotes one further down."""
    head = _decoded(data[:4_000]).lstrip()
    return any(pattern.match(head) for pattern in (_HEADER, _EVENT, _JSON_LOG))


def log_text(file: str, data: bytes) -> str:
    """The text of the logs. It starts with a line feed, so that a pattern can find every line by one."""
    if len(data) > LOG_BYTES_MAX:
        cause = f"a file of debug logs can have at most {LOG_BYTES_MAX:,} bytes"
        raise InputError(cause, file=file, fix="save each log by itself: sf apex get log --output-dir DIR")
    text = _decoded(data)
    if _JSON_START.match(text):
        text = "\n".join(each for each in _strings(_parsed(file, text)) if _EVENT.search(each))
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    for odd, plain in _RESPELLED.items():
        text = text.replace(odd, plain)
    return "\n" + text


def _decoded(data: bytes) -> str:
    """Only ASCII and labels are read from a log, so bytes in another encoding do no harm."""
    text: str = webencodings.decode(data, "utf-8", "replace")[0]
    return text


def _parsed(file: str, text: str) -> object:
    fix = "take it again, with: sf apex get log --number 25 > job.log"
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise invalid_json(file, error, fix) from None
    except (RecursionError, ValueError):
        raise InputError("this JSON is not what `sf apex get log` prints", file=file, fix=fix) from None


def _strings(value: object) -> Iterator[str]:
    """All strings in the JSON, because versions of the Salesforce CLI put the logs under different keys."""
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case list(items):
                waiting += reversed(items)
            case dict(members):
                waiting += reversed(members.values())
