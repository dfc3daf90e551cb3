"""XmlStreamWriter, which like Java's checks little of what it is given."""

from html import escape

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.strings.work import charge_for_text
from sfsim.apex.stdlib.xml.events import Name, xml_error

_WRITE_US = 7  # reported


class Writer:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.open: list[Name] = []
        self.tag_end = ""  # what is needed to close a tag that may still get attributes

    def write(self, rt: Runtime, text: str, tag_end: str = "") -> None:
        self.parts.append(charge_for_text(rt, self.tag_end + text))
        self.tag_end = tag_end


declare("System.XmlStreamWriter", python=Writer)
apex("new XmlStreamWriter()")(Writer)
apex("String XmlStreamWriter.getXmlString()")(lambda rt, writer: charge_for_text(rt, "".join(writer.parts)))


@apex("void XmlStreamWriter.close()", "void XmlStreamWriter.setDefaultNamespace(String)")
def write_nothing(*_: object) -> None:
    """These methods have no effect on the text."""


@apex("void XmlStreamWriter.writeStartDocument(String?, String?)", cpu_us=_WRITE_US)
def start_document(rt: Runtime, writer: Writer, encoding: str | None, version: str | None) -> None:
    declared = f' encoding="{encoding}"' if encoding else ""
    writer.write(rt, f'<?xml version="{version or "1.0"}"{declared}?>')


@apex("void XmlStreamWriter.writeStartElement(String?, String, String?)", cpu_us=_WRITE_US)
def start_element(rt: Runtime, writer: Writer, prefix: str | None, local: str, namespace: str | None) -> None:
    writer.open.append(Name(local, namespace, prefix))
    writer.write(rt, f"<{writer.open[-1]}", ">")


@apex("void XmlStreamWriter.writeEmptyElement(String?, String, String?)", cpu_us=_WRITE_US)
def empty_element(rt: Runtime, writer: Writer, prefix: str | None, local: str, namespace: str | None) -> None:
    writer.write(rt, f"<{Name(local, namespace, prefix)}", "/>")


@apex("void XmlStreamWriter.writeEndElement()", cpu_us=_WRITE_US)
def end_element(rt: Runtime, writer: Writer) -> None:
    if not writer.open:
        xml_error("No element was found to write")
    writer.write(rt, f"</{writer.open.pop()}>")


@apex("void XmlStreamWriter.writeEndDocument()", cpu_us=_WRITE_US)
def end_document(rt: Runtime, writer: Writer) -> None:
    writer.write(rt, "")
    while writer.open:
        end_element(rt, writer)


def attribute_text(name: Name, value: str) -> str:
    return f' {name}="' + escape(value, quote=False).replace('"', "&quot;") + '"'


def namespace_name(prefix: str | None) -> Name:
    return Name(prefix, prefix="xmlns") if prefix else Name("xmlns")


def _add_attribute(rt: Runtime, writer: Writer, name: Name, value: str) -> None:
    if not writer.tag_end:
        xml_error("Attribute not associated with any element")
    writer.parts.append(charge_for_text(rt, attribute_text(name, value)))


@apex("void XmlStreamWriter.writeAttribute(String?, String?, String, String)", cpu_us=_WRITE_US)
def attribute(
    rt: Runtime, writer: Writer, prefix: str | None, namespace: str | None, local: str, value: str
) -> None:
    _add_attribute(rt, writer, Name(local, namespace, prefix), value)


@apex("void XmlStreamWriter.writeNamespace(String?, String)", cpu_us=_WRITE_US)
def write_namespace(rt: Runtime, writer: Writer, prefix: str | None, namespace: str) -> None:
    _add_attribute(rt, writer, namespace_name(prefix), namespace)


@apex("void XmlStreamWriter.writeDefaultNamespace(String)", cpu_us=_WRITE_US)
def default_namespace(rt: Runtime, writer: Writer, namespace: str) -> None:
    write_namespace(rt, writer, None, namespace)


@apex("void XmlStreamWriter.writeCharacters(String)", cpu_us=_WRITE_US)
def characters(rt: Runtime, writer: Writer, text: str) -> None:
    writer.write(rt, escape(text, quote=False))


def _declare_markup(signature: str, template: str) -> None:
    apex(f"void XmlStreamWriter.{signature}", cpu_us=_WRITE_US)(
        lambda rt, writer, *texts: writer.write(rt, template.format(*texts))
    )


_declare_markup("writeCData(String)", "<![CDATA[{}]]>")
_declare_markup("writeComment(String)", "<!--{}-->")
_declare_markup("writeProcessingInstruction(String, String)", "<?{} {}?>")
