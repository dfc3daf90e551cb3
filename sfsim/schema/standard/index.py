"""What is known of every standard object without reading its file.

`index.json` is made from the files in `objects/`, by `python -m sfsim.schema.standard`.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from sfsim.schema.objects import ObjectKind
from sfsim.schema.standard.definitions import FOLDER, read_definition, words_of

INDEX_FILE = files("sfsim.schema.standard") / "index.json"
# These stand in a lookup's targets for open-ended sets of objects.
CUSTOM_OBJECTS = "<custom>"
ANY_OBJECT = "<any>"


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    prefix: str
    label: str
    kind: str = ObjectKind.DATA
    industry: bool = False  # it belongs to an industry cloud
    features: list[str] = field(default_factory=list)  # the object exists only in an org with these
    companions: Mapping[str, str] = field(default_factory=dict)  # key prefixes, by the ending of the name
    lookups: list[str] = field(default_factory=list)  # each "field relationship targets features"


class Lookup(NamedTuple):
    sobject: str
    field: str
    child_relationship: str
    features: list[str]


@cache
def entries() -> dict[str, Entry]:
    """Return every standard object's entry, by its lower-case name."""
    stored = json.loads(INDEX_FILE.read_text(encoding="utf-8"))
    return {name.lower(): Entry(name, **facts) for name, facts in stored.items()}


@cache
def lookups_by_target() -> dict[str, list[Lookup]]:
    grouped: dict[str, list[Lookup]] = {}
    for entry in entries().values():
        for text in entry.lookups:
            name, relationship, targets, features = text.split(" ")
            needed = entry.features + (features.split(",") if features else [])
            for target in targets.split(","):
                grouped.setdefault(target, []).append(Lookup(entry.name, name, relationship, needed))
    return grouped


def index_text() -> str:
    """Return the index, with one line for each object so that changes to different objects merge cleanly."""
    names = sorted(path.name.removesuffix(".toml") for path in FOLDER.iterdir())
    lines = (f'"{name}": {json.dumps(_facts(name))}' for name in names)
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _facts(name: str) -> dict[str, Any]:
    definition: dict[str, Any] = {"label": words_of(name)} | read_definition(name)
    facts: dict[str, Any] = {
        key: definition[key]
        for key in ("prefix", "label", "kind", "industry", "features", "companions")
        if key in definition
    }
    fields = definition["fields"].items()
    lookups = [
        _lookup_text(*each)
        for each in fields
        if each[1]["type"] == "lookup" or "child_relationship" in each[1]
    ]
    return facts | {"lookups": lookups} if lookups else facts


def _lookup_text(name: str, definition: dict[str, Any]) -> str:
    targets = definition["reference_to"]
    if definition.get("to_any_object"):
        targets = [*targets, ANY_OBJECT]
    elif definition.get("to_custom_objects"):
        targets = [*targets, CUSTOM_OBJECTS]
    relationship, features = definition.get("child_relationship", ""), definition.get("features", ())
    return f"{name} {relationship} {','.join(targets)} {','.join(features)}"
