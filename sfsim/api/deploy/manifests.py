"""What a zip's package.xml and destructiveChanges files ask for."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from sfsim.api.deploy.archive import MANIFEST
from sfsim.errors import InputError, SeveralErrors, Unsupported
from sfsim.project.components import META
from sfsim.project.nodes import Node
from sfsim.project.source_files import SourceFile

_APEX_PATHS = {"ApexClass": "classes/{}.cls", "ApexTrigger": "triggers/{}.trigger"}
_APEX_KINDS = {PurePosixPath(path).suffix: kind for kind, path in _APEX_PATHS.items()}


class Component(NamedTuple):
    kind: str
    name: str

    @property
    def is_apex(self) -> bool:
        return self.kind in _APEX_PATHS

    @property
    def file(self) -> str:
        return _APEX_PATHS.get(self.kind, MANIFEST).format(self.name)


def apex_component(path: str) -> Component | None:
    file = PurePosixPath(path.removesuffix(META))
    kind = _APEX_KINDS.get(file.suffix.lower())
    return Component(kind, file.stem) if kind and "staticresources" not in file.parts else None


class Manifests:
    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        self._files = files
        self._named = _members(files, MANIFEST)
        self.removed_before = _members(files, "destructiveChanges.xml", "destructiveChangesPre.xml")
        self.removed_after = _members(files, "destructiveChangesPost.xml")
        self.sources = [file for path, file in files.items() if "/" in path or path == MANIFEST]
        self._code = {
            path: each for path in files if not path.endswith(META) and (each := apex_component(path))
        }
        self.added = [*self._code.values(), *(c for c in self._named if not c.is_apex and c.name != "*")]
        self.removed = [*self.removed_before, *self.removed_after]

    def check(self) -> None:
        for each in self.removed:
            if not each.is_apex:
                raise Unsupported(f"sfsim removes only classes and triggers, not the {each.kind} {each.name}")
        if problems := list(self._mismatches()):
            raise SeveralErrors(problems)

    def _mismatches(self) -> Iterator[InputError]:
        """The first two error texts are reported by users."""
        named, present = (set(map(_folded, each)) for each in (self._named, self._code.values()))
        for each in self._named:
            if each.is_apex and each.name != "*" and _folded(each) not in present:
                cause = f"An object '{each.name}' of type {each.kind} was named in package.xml"
                yield InputError(f"{cause}, but was not found in zipped directory", file=each.file)
        for path, each in self._code.items():
            if named.isdisjoint([_folded(each), Component(each.kind, "*")]):
                yield InputError("Not in package.xml", file=path)
            elif path != each.file:
                yield InputError(f"This file belongs at {each.file}", file=path)
            elif path + META not in self._files:
                yield InputError(f"The metadata file {path}{META} is missing", file=path)

    def component_of(self, path: str) -> Component:
        """The component to which a problem in this file is attributed."""
        stem = PurePosixPath(path.removesuffix(META)).stem
        held = (
            each
            for each in self.added
            if not each.is_apex and stem in (each.name, each.name.partition(".")[0])
        )
        return apex_component(path) or next(held, Component("", path))


def _folded(component: Component) -> Component:
    return component._replace(name=component.name.lower())


def _members(files: Mapping[str, SourceFile], *paths: str) -> list[Component]:
    members = (
        Component(types.required("name"), member.value)
        for path in paths
        if path in files
        for types in Node.parse(files[path], "Package", "").all("types")
        for member in types.all("members")
    )
    return list(dict.fromkeys(members))
