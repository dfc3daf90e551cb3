"""Dom.Document."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.strings.work import charge_for_text
from sfsim.apex.stdlib.web.messages import Message, get_body, set_body
from sfsim.apex.stdlib.xml.events import Event, Name, events_of, xml_error
from sfsim.apex.stdlib.xml.nodes import Node, add_element
from sfsim.apex.stdlib.xml.writer import attribute_text, namespace_name

_DEPTH_MAX = 50


class Document:
    root: Node | None = None

    def __str__(self) -> str:
        return "Document:[]"


declare("Dom.Document", python=Document)
apex("new Dom.Document()")(Document)
apex("Dom.XmlNode Dom.Document.getRootElement()")(attrgetter("root"))


@apex("Dom.XmlNode Dom.Document.createRootElement(String, String?, String?)")
def create_root(document: Document, local: str, namespace: str | None, prefix: str | None) -> Node:
    if document.root:
        xml_error("Root element already created")
    document.root = add_element(None, local, namespace, prefix)
    return document.root


def _element(event: Event) -> Node:
    node = Node("ELEMENT", event.name)
    node.namespaces = event.namespaces
    node.attributes = {(name.local, name.namespace): value for name, value in event.attributes}
    return node


def _with_whole_texts(events: list[Event]) -> Iterator[Event]:
    for kind, run in groupby(events, attrgetter("kind")):
        if kind == "CHARACTERS":
            yield Event("TEXT", text="".join(each.text or "" for each in run))
        else:
            yield from run


@apex("void Dom.Document.load(String)")
def load(rt: Runtime, document: Document, text: str) -> None:
    """Reported: unlike XML's rule, white space may come before the declaration."""
    root, path = None, list[Node]()
    for event in _with_whole_texts(events_of(rt, text.lstrip(" \t\r\n"))):
        match event.kind:
            case "ERROR":
                xml_error(event.text or "")
            case "START_ELEMENT" if len(path) == _DEPTH_MAX:
                xml_error(f"Failed to parse XML due to: it is nested more than {_DEPTH_MAX} nodes deep")
            case "START_ELEMENT":
                path.append(path[-1].add(_element(event)) if path else _element(event))
            case "END_ELEMENT":
                root = path.pop()
            case "TEXT" | "COMMENT" if path:
                path[-1].add(Node(event.kind, text=event.text or ""))
    document.root = root


def _markup(node: Node) -> Iterator[str]:
    if node.kind == "COMMENT":
        yield f"<!--{node.text}-->"
    elif node.kind == "TEXT":
        yield node.text.replace("&", "&amp;").replace("<", "&lt;").replace("]]>", "]]&gt;")
    else:
        yield f"<{node.name}"
        for (key, namespace), value in node.attributes.items():
            yield attribute_text(Name(key, namespace, namespace and node.bind(namespace)), value)
        for prefix, uri in node.namespaces.items():
            yield attribute_text(namespace_name(prefix), uri)
        yield ">" if node.children else " />"
        for child in node.children:
            yield from _markup(child)
        yield f"</{node.name}>" if node.children else ""


@apex("String Dom.Document.toXmlString()")
def to_xml_string(rt: Runtime, document: Document) -> str:
    parts = list(_markup(document.root)) if document.root else []
    rt.spend(len(parts))
    return charge_for_text(rt, '<?xml version="1.0" encoding="UTF-8"?>' + "".join(parts))


@apex("Dom.Document HttpRequest.getBodyDocument()", "Dom.Document HttpResponse.getBodyDocument()")
def get_body_document(rt: Runtime, message: Message) -> Document:
    document = Document()
    load(rt, document, get_body(rt, message))
    return document


@apex("void HttpRequest.setBodyDocument(Dom.Document)")
def set_body_document(rt: Runtime, request: Message, document: Document) -> None:
    set_body(rt, request, to_xml_string(rt, document))
