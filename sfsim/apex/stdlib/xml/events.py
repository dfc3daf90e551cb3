"""Parsing XML into a list of events.

A DOCTYPE is refused, so the text cannot define entities or refer to files.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.strings.work import charge_for_making
from sfsim.errors import Unsupported

_SEPARATOR = "\x01"  # XML forbids this character, so it cannot occur in a name.
_US_PER_EVENT = 1  # assumed


class Name(NamedTuple):
    local: str
    namespace: str | None = None
    prefix: str | None = None

    def __str__(self) -> str:
        return f"{self.prefix}:{self.local}" if self.prefix else self.local


@dataclass
class Event:
    kind: str  # an XmlTag, or ERROR
    name: Name | None = None
    text: str | None = None
    attributes: list[tuple[Name, str]] = field(default_factory=list)
    namespaces: dict[str, str] = field(default_factory=dict)  # declared here, by prefix; "" is the default


def xml_error(message: str) -> NoReturn:
    raise ApexError("System.XmlException", message)


def _name(expanded: str) -> Name:
    first, *rest = expanded.split(_SEPARATOR)
    return Name(rest[0], first, *rest[1:]) if rest else Name(first)


class _Collector:
    def __init__(self, source: bytes) -> None:
        self.events = [Event("START_DOCUMENT")]
        self._source = source
        self._declared: dict[str, str] = {}
        self._run: list[str] = []  # expat breaks text at each line, and the platform only at each entity
        self.parser = parser = expat.ParserCreate("utf-8", _SEPARATOR)
        parser.namespace_prefixes = True
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartNamespaceDeclHandler = lambda prefix, uri: self._declared.update(
            {prefix or "": uri or ""}
        )
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda name: self.add(Event("END_ELEMENT", _name(name)))
        parser.CharacterDataHandler = self._characters
        parser.CommentHandler = lambda text: self.add(Event("COMMENT", text=text))
        parser.ProcessingInstructionHandler = lambda target, data: self.add(
            Event("PROCESSING_INSTRUCTION", Name(target), data)
        )

    def add(self, event: Event) -> None:
        if self._run:
            self.events.append(Event("CHARACTERS", text="".join(self._run)))
            self._run = []
        self.events.append(event)

    def _refuse_doctype(self, *_: object) -> NoReturn:
        raise Unsupported("XML with a DOCTYPE")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        named = [(_name(key), value) for key, value in attributes.items()]
        self.add(Event("START_ELEMENT", _name(name), None, named, self._declared))
        self._declared = {}

    def _characters(self, text: str) -> None:
        if len(text) == 1 and self._source.startswith(b"&", self.parser.CurrentByteIndex):
            self.add(Event("CHARACTERS", text=text))
        else:
            self._run.append(text)


def events_of(rt: Runtime, text: str) -> list[Event]:
    """Parse the text. The last event is END_DOCUMENT or an ERROR."""
    charge_for_making(rt, len(text))
    rt.spend(text.count("<") * _US_PER_EVENT)
    source = text.encode(errors="replace")
    collector = _Collector(source)
    try:
        collector.parser.Parse(source, True)
        collector.add(Event("END_DOCUMENT"))
    except expat.ExpatError as error:
        # Reported: text that the error cuts short is never given, so this skips the collector's pending text.
        collector.events.append(Event("ERROR", text=f"Failed to parse XML due to: {error}"))
    return collector.events
