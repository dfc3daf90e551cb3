"""JSONGenerator."""

from typing import Any

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.json.members import json_error
from sfsim.apex.stdlib.json.writing import Writer, line_break, quoted

_WRITES = {
    "Blob": ["Blob"],
    "Boolean": ["Boolean"],
    "Date": ["Date"],
    "DateTime": ["Datetime"],
    "Id": ["Id"],
    "Number": ["Decimal", "Double", "Integer", "Long"],
    "Object": ["Object"],
    "String": ["String"],
    "Time": ["Time"],
}


class Generator:
    def __init__(self, pretty: bool) -> None:
        self.pretty = pretty
        self.parts: list[str] = []
        # The closing bracket of each open array or object. The first entry is the top level.
        self.ends = [""]
        self.is_empty = True  # whether the innermost array or object is still empty
        self.has_name = False  # whether a field name is waiting for its value
        self.is_closed = False

    @property
    def depth(self) -> int:
        return self.ends.count("}")

    def write(self, text: str) -> None:
        if self.is_closed:
            raise json_error("JSONGenerator is closed")
        self.parts.append(text)

    def write_name(self, name: str) -> None:
        if self.ends[-1] != "}" or self.has_name:
            raise json_error("Can not write a field name, expecting a value")
        before, colon = (line_break(self.depth), " : ") if self.pretty else ("", ":")
        self.write(f"{'' if self.is_empty else ','}{before}{quoted(name)}{colon}")
        self.has_name, self.is_empty = True, False

    def write_value(self, text: str) -> None:
        if self.ends[-1] == "}" and not self.has_name:
            raise json_error("Can not write a value, expecting field name")
        if self.ends[-1] == "]":
            self.write(("" if self.is_empty else ",") + (" " if self.pretty else ""))
        elif not self.ends[-1] and not self.is_empty:
            self.write(" ")
        self.write(text)
        self.has_name = self.is_empty = False

    def start(self, opening: str, end: str) -> None:
        self.write_value(opening)
        self.ends.append(end)
        self.is_empty = True

    def end(self, end: str) -> None:
        if self.ends[-1] != end:
            actual = {"": "ROOT", "]": "ARRAY", "}": "OBJECT"}[self.ends[-1]]
            raise json_error(f"Current context not an {'ARRAY' if end == ']' else 'object'} but {actual}")
        self.ends.pop()
        space = " " if end == "]" or self.is_empty else line_break(self.depth)
        self.write(space + end if self.pretty else end)
        self.has_name = self.is_empty = False

    def close(self) -> None:
        while self.ends[-1]:
            self.end(self.ends[-1])
        self.is_closed = True


declare("System.JSONGenerator", python=Generator)
apex("static JSONGenerator JSON.createGenerator(Boolean)")(Generator)
apex("void JSONGenerator.writeFieldName(String)")(Generator.write_name)
apex("void JSONGenerator.writeStartObject()")(lambda generator: generator.start("{", "}"))
apex("void JSONGenerator.writeStartArray()")(lambda generator: generator.start("[", "]"))
apex("void JSONGenerator.writeEndObject()")(lambda generator: generator.end("}"))
apex("void JSONGenerator.writeEndArray()")(lambda generator: generator.end("]"))
apex("void JSONGenerator.close()")(Generator.close)
apex("Boolean JSONGenerator.isClosed()")(lambda generator: generator.is_closed)


def _signatures(form: str) -> list[str]:
    return [form.format(name, of) for name, kinds in _WRITES.items() for of in kinds]


@apex("void JSONGenerator.writeNull()", *_signatures("void JSONGenerator.write{}({})"))
def write(rt: Runtime, generator: Generator, value: Any = None) -> None:
    generator.write_value(Writer(rt, pretty=generator.pretty).text(value, generator.depth))


@apex(
    "void JSONGenerator.writeNullField(String)", *_signatures("void JSONGenerator.write{}Field(String, {})")
)
def write_field(rt: Runtime, generator: Generator, name: str, value: Any = None) -> None:
    generator.write_name(name)
    write(rt, generator, value)


@apex("String JSONGenerator.getAsString()")
def get_as_string(generator: Generator) -> str:
    generator.close()
    return "".join(generator.parts)
