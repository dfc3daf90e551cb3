"""Escaping Strings for other languages, and the reverse."""

import re
from collections.abc import Mapping
from html.entities import codepoint2name

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.utf16 import joined, units
from sfsim.apex.stdlib.strings.characters import SPACES
from sfsim.apex.stdlib.strings.work import charge_for_text
from sfsim.errors import StringException

_CONTROLS = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_LETTERS = {control: letter for letter, control in _CONTROLS.items()}
_JAVA_ESCAPE = re.compile(
    r"\\(?:u+\+?(?P<hex>.{0,4})|(?P<octal>[0-3][0-7]{2}|[0-7]{1,2})|(?P<other>.?))", re.S
)
_UNICODE_ESCAPE = re.compile(r"\\u+\+?(?P<hex>.{0,4})", re.S)
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|\w+);")
_TAG = re.compile(r"<[a-zA-Z/!?][^<>]*>")

_HTML4 = {code: f"&{name};" for code, name in codepoint2name.items()}
_HTML3 = {code: entity for code, entity in _HTML4.items() if code < 0x100}
_XML = {code: entity for code, entity in _HTML4.items() if code < 0x80} | {ord("'"): "&apos;"}


@apex("static String String.escapeSingleQuotes(String?)")
def escape_single_quotes(rt: Runtime, text: str | None) -> str | None:
    return text and charge_for_text(rt, text.replace("\\", "\\\\").replace("'", "\\'"))


def _as_unicode_escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04X}"


def _with_backslashes(rt: Runtime, text: str, marks: str) -> str:
    text = re.sub(f"[{marks}\\\\\b\t\n\f\r]", lambda found: "\\" + _LETTERS.get(found[0], found[0]), text)
    return charge_for_text(rt, re.sub("[^ -\x7f]", _as_unicode_escape, units(text)))


apex("String String.escapeJava()")(lambda rt, text: _with_backslashes(rt, text, '"'))
apex("String String.escapeEcmaScript()")(lambda rt, text: _with_backslashes(rt, text, "\"'/"))


@apex("String String.escapeUnicode()")
def escape_unicode(rt: Runtime, text: str) -> str:
    return charge_for_text(rt, re.sub("[^\0-\x7f]", _as_unicode_escape, units(text)))


def _unescaped(escape: re.Match[str]) -> str:
    if (digits := escape["hex"]) is None:
        return (
            chr(int(escape["octal"], 8))
            if escape["octal"]
            else _CONTROLS.get(escape["other"], escape["other"])
        )
    if not re.fullmatch("[0-9a-fA-F]{4}", digits):
        raise StringException(f"Unable to parse unicode value: {digits}")
    return chr(int(digits, 16))


@apex("String String.unescapeJava()", "String String.unescapeEcmaScript()")
def unescape_java(rt: Runtime, text: str) -> str:
    return charge_for_text(rt, joined(_JAVA_ESCAPE.sub(_unescaped, text)))


@apex("String String.unescapeUnicode()")
def unescape_unicode(rt: Runtime, text: str) -> str:
    return charge_for_text(rt, joined(_UNICODE_ESCAPE.sub(_unescaped, text)))


@apex("String String.escapeCsv()")
def escape_csv(rt: Runtime, text: str) -> str:
    return charge_for_text(rt, '"' + text.replace('"', '""') + '"') if _NEEDS_QUOTES.search(text) else text


@apex("String String.unescapeCsv()")
def unescape_csv(rt: Runtime, text: str) -> str:
    is_quoted = text[:1] == text[-1:] == '"' and _NEEDS_QUOTES.search(text[1:-1])
    return charge_for_text(rt, text[1:-1].replace('""', '"')) if is_quoted else text


def _without_entities(text: str, characters: Mapping[str, str]) -> str:
    def character(entity: re.Match[str]) -> str:
        if not entity.lastindex:
            return characters.get(entity[0], entity[0])
        code = int(entity[1]) if entity[1] else int(entity[2], 16)
        return chr(code) if code < 0x110000 else entity[0]

    return joined(_ENTITY.sub(character, text))


def _characters(entities: Mapping[int, str]) -> dict[str, str]:
    return {entity: chr(code) for code, entity in entities.items()}


def _declare_entities(language: str, entities: Mapping[int, str]) -> None:
    characters = _characters(entities)
    entities = {ord("'"): "&#39;", **entities}
    apex(f"String String.escape{language}()")(lambda rt, text: charge_for_text(rt, text.translate(entities)))
    apex(f"String String.unescape{language}()")(
        lambda rt, text: charge_for_text(rt, _without_entities(text, characters))
    )


_declare_entities("Html3", _HTML3)
_declare_entities("Html4", _HTML4)
_declare_entities("Xml", _XML)


@apex("String String.stripHtmlTags()", cpu_us=10)  # assumed
def strip_html_tags(rt: Runtime, text: str) -> str:
    """The platform's rules for spacing are not documented. A tag that starts a line gives a space here."""
    text = _TAG.sub(lambda tag: " " if re.match(r"</?(br|p|div|li|tr|td|h\d)\b", tag[0], re.I) else "", text)
    return charge_for_text(rt, _without_entities(SPACES.sub(" ", text).strip(" "), _characters(_HTML4)))
