"""A source file of a project, and a tree of them, wherever they came from."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from sfsim.decoding import unicode_text
from sfsim.errors import InputError

_AS_UTF8 = "save it as UTF-8, which is what Salesforce reads"


@dataclass(frozen=True)
class SourceFile:
    path: PurePosixPath  # as messages show it
    read: Callable[[], bytes]
    package: int = 0  # the position of its folder among the project's package folders
    has_dependencies: bool = False  # its package needs others that are not part of the project
    api_version: int | None = None  # its project's version, for code that states none
    namespace: str = ""  # of the installed package that it belongs to, if it is not the org's own
    project: str = ""  # its project's name, where that is not the tree's
    is_dependency: bool = False  # whether it belongs to a dependency, whose tests do not run
    unreplaced: tuple[str, ...] = ()  # texts in it that a deployment replaces with the environment's values

    def text(self) -> str:
        """Return the text of an Apex file, which Salesforce reads only as UTF-8."""
        data = self.read()
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
            raise InputError("this looks like UTF-16 text", file=self.path, fix=_AS_UTF8)
        return unicode_text(self.path, data, fix=lambda error: _AS_UTF8)


@dataclass(frozen=True)
class SourceTree:
    """Files in the source layout or the metadata layout, wherever they came from."""

    name: str
    files: Sequence[SourceFile]
    namespace: str = ""
    absent_packages: Sequence[str] = ()
    unread_folders: Sequence[InputError] = ()  # each error's `file` is the folder
    root: Path | None = None  # the folder that holds its sfdx-project.json, or else its own
    is_unpackaged: bool = False  # it is below that root, but outside the package folders
    builds: Sequence[str] = ()  # the names of the packages that its sfdx-project.json defines
    needs: Sequence[str] = ()  # the names of the packages that it depends on
    # For each of CumulusCI's unpackaged/pre folders in its repositories, whether it is among the files.
    prerequisites: Mapping[str, bool] = field(default_factory=dict)
