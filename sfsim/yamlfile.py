"""Reading a user's YAML file into a pydantic model, with the line and column of every value.

Every value except null stays text until the model gives it a type, so `no`, `01:00` and `007` stay as typed.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError
from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from sfsim.decoding import unicode_text
from sfsim.errors import InputError, SeveralErrors, did_you_mean

MAX_BYTES = 1_000_000
MAX_DEPTH = 50
MAX_VALUES = 100_000  # counted with every alias expanded
_CHARACTERS_A_VALUE = 1_000  # a long text counts as several values, again for each alias of it

KeyPath = Sequence[str | int | None]  # the keys and list positions that lead to a value
Model = TypeVar("Model", bound=BaseModel)

_NULLS = ("", "~", "null", "Null", "NULL")
_MERGE_KEY = "<<"
_NO_BREAK_SPACE = "\xa0"
_QUOTE = "put text in quotes if it starts with one of * & ! % @ > { [ or holds ': '"
_EXPECTED = {
    "string_type": "text",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "keys with values",
    "model_type": "keys with values",
}


def unknown_key(key: object, known: Collection[str]) -> PydanticCustomError:
    """Return the error that a validator raises for an unknown key. It is reported at the key's line."""
    fix = did_you_mean(str(key), known) or f"the keys here are {', '.join(known)}"
    return PydanticCustomError("unknown_key", "unknown key", {"key": key, "fix": fix})


def listed(given: Any) -> Any:
    """A validator that lets one value stand for a list of one."""
    return given if isinstance(given, list) else [given]


class Section(BaseModel):
    """The base of every model that is read from a file. It refuses keys that it does not know.

    A key with nothing after it counts as left out.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in known:
                raise unknown_key(key, known)
        return {key: value for key, value in given.items() if value is not None}


class _Node(NamedTuple):
    """A YAML value with its position, which is that of its key if it has one."""

    value: Any
    line: int
    column: int
    children: dict[Any, "_Node"]
    size: int = 1
    depth: int = 1
    text_line: int = 0  # where a text begins, which may be below its key
    is_folded: bool = False  # a text of several lines, which YAML has joined

    def find(self, path: KeyPath) -> tuple["_Node", list[Any]]:
        """Follow the path, skipping steps that name union members. Return the node and the steps taken."""
        node, steps = self, []
        for step in path:
            if step in node.children:
                node = node.children[step]
                steps.append(step)
        return node, steps


@dataclass(frozen=True)
class Document(Generic[Model]):
    file: Path
    value: Model
    _root: _Node

    def line(self, path: KeyPath) -> int:
        return self._root.find(path)[0].line

    def text_line(self, path: KeyPath) -> int:
        return self._root.find(path)[0].text_line

    def is_folded(self, path: KeyPath) -> bool:
        return self._root.find(path)[0].is_folded

    def error(self, path: KeyPath, cause: str, fix: str | None = None) -> InputError:
        """Return an InputError that points at the value at this path."""
        return _error(self.file, self._root.find(path)[0], cause, fix)


def read_yaml(path: str | PathLike[str], model: type[Model], content: bytes | None = None) -> Document[Model]:
    """`content` is for a file that has been read already, such as one in a zip."""
    file = Path(path)
    root = _parse(file, _read(file) if content is None else content)
    try:
        return Document(file, model.model_validate(root.value), root)
    except ValidationError as error:
        raise SeveralErrors(_all_problems(file, root, model, error)) from None


def _all_problems(
    file: Path, root: _Node, model: type[BaseModel], error: ValidationError
) -> list[InputError]:
    """Collect every problem. An unknown key hides its section's other errors, so drop it and check again."""
    problems: list[InputError] = []
    misspelt: list[_Node] = []  # sections with an unknown key, whose missing keys need no second error
    for _ in range(SeveralErrors.SHOWN):
        known = len(misspelt)
        for details in _meant(root, error.errors()):
            node = root.find(details["loc"])[0]
            if details["type"] == "unknown_key":
                misspelt.append(node)
                node.value.pop(details["ctx"]["key"], None)
            elif any(node.value is each.value for each in misspelt):
                continue
            problems.append(_explained(file, root, details))
        if len(misspelt) == known:
            break
        try:
            model.model_validate(root.value)
            break
        except ValidationError as later:
            error = later
    return problems


def _meant(root: _Node, errors: Sequence[ErrorDetails]) -> list[ErrorDetails]:
    """Keep the deepest of a union's errors, because it is about the member that the user meant."""
    paths = [tuple(root.find(details["loc"])[1]) for details in errors]
    above_others = {path[:length] for path in paths for length in range(len(path))}
    first_at: dict[object, ErrorDetails] = {}
    for path, details in zip(paths, errors, strict=True):
        if details["type"] == "missing":
            first_at.setdefault((path, details["loc"][-1]), details)
        elif path not in above_others:
            first_at.setdefault(path, details)
    return list(first_at.values())


def _error(file: Path, node: _Node, cause: str, fix: str | None) -> InputError:
    return InputError(cause, file=file, line=node.line, column=node.column, fix=fix)


def _explained(file: Path, root: _Node, details: ErrorDetails) -> InputError:
    kind, path, context = details["type"], details["loc"], details.get("ctx", {})
    node, steps = root.find(path)
    name = next((step for step in reversed(steps) if isinstance(step, str)), "the file")
    if kind == "unknown_key":
        key = context["key"]
        return _error(file, node.children.get(key, node), f"unknown key {key!r}", context["fix"])
    if kind == "missing" and isinstance(path[-1], str):
        return _error(file, node, f"{path[-1]} is missing here", f"add '{path[-1]}:' with a value")
    if wanted := next((text for prefix, text in _EXPECTED.items() if kind.startswith(prefix)), None):
        given = details["input"]
        shown = {dict: _EXPECTED["dict_type"], list: "a list", type(None): "nothing"}.get(type(given))
        fix = _QUOTE if kind == "string_type" and given is not None else None
        return _error(file, node, f"{name} takes {wanted}, but has {shown or repr(given)}", fix)
    refusal = context.get("error")
    if refusal and isinstance(own := refusal.__cause__, InputError):
        return _error(file, node, own.cause, own.fix)
    return _error(file, node, f"{name}: {refusal or details['msg']}", None)


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", file=file) from None


def _parse(file: Path, content: bytes) -> _Node:
    if len(content) > MAX_BYTES:
        raise InputError(f"this file is larger than {MAX_BYTES:,} bytes", file=file, fix="split it")
    text = unicode_text(file, content)
    try:
        return _Builder(file, YAML(typ="safe", pure=True).parse(text)).document()
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        cause = f"this is not YAML: it has the control character U+{error.character:04X}"
        raise InputError(cause, file=file, line=line, fix="remove it") from None
    except MarkedYAMLError as error:
        mark = error.problem_mark
        cause = f"this is not YAML: {error.problem}"
        fix = f"indent with spaces, the same for the keys of one level; {_QUOTE}"
        lines = (mark.buffer or "").splitlines()[: mark.line + 1]
        if pasted := [number for number, line in enumerate(lines, 1) if _NO_BREAK_SPACE in line]:
            fix = f"line {pasted[-1]} has a no-break space, which is no space to YAML: type it again"
        raise InputError(cause, file=file, line=mark.line + 1, column=mark.column + 1, fix=fix) from None
    except (AssertionError, OverflowError, ValueError):  # the parser raises these instead of a YAML error
        raise InputError("this is not YAML: it has a bad \\u escape or %YAML line", file=file) from None


def _scalar(event: Any) -> str | None:
    if not event.style and event.value in _NULLS:
        return None
    text: str = event.value
    return text.encode("utf-16", "surrogatepass").decode("utf-16")  # joins the halves of "\ud83d\ude00"


class _Builder:
    """Makes nodes from the parser's events. An alias shares its anchor's node, so nothing is copied."""

    def __init__(self, file: Path, parsed: Iterator[Any]) -> None:
        self._file = file
        self._events = parsed
        self._anchors: dict[str, _Node] = {}
        self._values = 0

    def document(self) -> _Node:
        roots = [
            self._node(next(self._events), 1)
            for event in self._events
            if isinstance(event, events.DocumentStartEvent)
        ]
        filled = [root for root in roots if root.value is not None]
        if not filled:
            raise InputError("this file is empty", file=self._file)
        if len(filled) > 1:
            raise _error(self._file, filled[1], "a second document starts here", "remove the --- above it")
        return filled[0]

    def _node(self, event: Any, level: int) -> _Node:
        node = _Node(None, event.start_mark.line + 1, event.start_mark.column + 1, {})
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise _error(self._file, node, f"*{event.anchor} names no anchor above it", _QUOTE)
            node = self._anchors[event.anchor]._replace(line=node.line, column=node.column)
        elif event.tag is not None:
            raise _error(self._file, node, f"the tag {event.tag} has no meaning here", _QUOTE)
        elif isinstance(event, events.ScalarEvent):
            node = node._replace(
                value=_scalar(event),
                size=1 + len(event.value) // _CHARACTERS_A_VALUE,
                text_line=node.line + (event.style in ("|", ">")),
                is_folded=event.style != "|" and event.end_mark.line > event.start_mark.line,
            )
        elif level <= MAX_DEPTH:
            node = self._collection(node, event, level)
        if level + node.depth - 1 > MAX_DEPTH:
            raise _error(self._file, node, f"this is nested more than {MAX_DEPTH} deep", None)
        self._values += node.size if isinstance(event, events.AliasEvent) else 1
        if self._values > MAX_VALUES:
            raise _error(
                self._file, node, f"the file holds more than {MAX_VALUES:,} values, with aliases", None
            )
        if event.anchor and not isinstance(event, events.AliasEvent):
            self._anchors[event.anchor] = node
        return node

    def _collection(self, start: _Node, event: Any, level: int) -> _Node:
        items = []
        while not isinstance(following := next(self._events), events.CollectionEndEvent):
            items.append(self._node(following, level + 1))
        size = 1 + sum(item.size for item in items)
        node = start._replace(size=size, depth=1 + max((item.depth for item in items), default=0))
        if isinstance(event, events.SequenceStartEvent):
            return node._replace(value=[item.value for item in items], children=dict(enumerate(items)))
        children = self._keyed(items[::2], items[1::2])
        return node._replace(value={key: child.value for key, child in children.items()}, children=children)

    def _keyed(self, keys: list[_Node], values: list[_Node]) -> dict[Any, _Node]:
        own: dict[Any, _Node] = {}
        for key, value in zip(keys, values, strict=True):
            if isinstance(key.value, dict | list):
                raise _error(self._file, key, "a key must be plain text", _QUOTE)
            if key.value in own:
                cause = f"the key {key.value!r} is given twice, first on line {own[key.value].line}"
                raise _error(self._file, key, cause, "keep one, or start a new list item with '- '")
            own[key.value] = value._replace(line=key.line, column=key.column)
        if merged := own.pop(_MERGE_KEY, None):
            sources = list(merged.children.values()) if isinstance(merged.value, list) else [merged]
            if not all(isinstance(source.value, dict) for source in sources):
                raise _error(self._file, merged, f"{_MERGE_KEY} takes keys with values", None)
            return {
                key: child for source in reversed(sources) for key, child in source.children.items()
            } | own
        return own
