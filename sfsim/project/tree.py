"""Finding the source files of an SFDX project or of a plain folder."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import Any

from pathspec import GitIgnoreSpec

from sfsim.decoding import invalid_json, unicode_text
from sfsim.errors import InputError
from sfsim.project.patterns import file_patterns
from sfsim.project.replacements import Replacement, read_replacement, with_replacements
from sfsim.project.source_files import SourceFile, SourceTree

PROJECT_FILE = "sfdx-project.json"
SCRATCH_ORG = PurePosixPath("config/project-scratch-def.json")
FILE_MB_MAX = 30
FILES_MAX = 200_000
_API_VERSION = re.compile(r"(\d{1,3})(\.0)?", re.ASCII)


def holds_nothing(folder: str) -> InputError:
    fix = "name the folder that holds sfdx-project.json, or a source folder such as force-app"
    return InputError("this folder holds no Apex and no metadata", file=folder, fix=fix)


def api_version(text: object) -> int | None:
    match = _API_VERSION.fullmatch(str(text))
    return int(match[1]) if match else None


def source_tree(folder: Path) -> SourceTree:
    """Find a folder's files. A subfolder of a project has its namespace, API version and .forceignore."""
    folder = folder.resolve()
    root = next((each for each in (folder, *folder.parents) if (each / PROJECT_FILE).is_file()), folder)
    packages = [folder / "src"] if (folder / "src/package.xml").is_file() else []
    namespace, version = "", None
    dependent: list[Path] = []
    builds: list[str] = []
    needs: list[str] = []
    replacements: list[Replacement] = []
    if (root / PROJECT_FILE).is_file():
        project = _ProjectFile(_source_file(root / PROJECT_FILE, folder))
        packages, namespace, version = project.packages(root), project.namespace(), project.api_version()
        replacements = project.replacements(root, folder)
        builds, needed = project.package_names(), list(project.other_packages())
        dependent, needs = list(compress(packages, needed)), [name for names in needed for name in names]
    tops = [each for each in packages if folder == root or each.is_relative_to(folder)] or [folder]
    absent = [_relative(top, root) for top in tops if not top.is_dir()]
    if len(absent) == len(tops):
        raise project.error(f"the package folder {absent[0]} does not exist", tops[0].name)
    walk = _Walk(root, folder, tops, version)
    for number, top in enumerate(tops):
        if top.is_dir():
            walk.add(top, number, has_dependencies=any(map(top.is_relative_to, dependent)))
    if replacements:
        paths = (os.path.normpath(folder / file.path).replace(os.sep, "/") for file in walk.files)
        walk.files = [with_replacements(*pair, replacements) for pair in zip(walk.files, paths, strict=True)]
    if (root / SCRATCH_ORG).is_file() and _is_within(os.path.realpath(root / SCRATCH_ORG), [root]):
        walk.files.append(_source_file(root / SCRATCH_ORG, folder))  # it names the org's features
    is_unpackaged = folder != root and not any(top.is_relative_to(each) for top in tops for each in packages)
    return SourceTree(
        folder.name, walk.files, namespace, absent, walk.unread_folders, root, is_unpackaged, builds, needs
    )


class _Walk:
    def __init__(self, root: Path, folder: Path, tops: Sequence[Path], api_version: int | None) -> None:
        self._api_version = api_version
        self.files: list[SourceFile] = []
        self.unread_folders: list[InputError] = []
        self._bounds = (root, *tops)  # sfdx-project.json may name a package folder beside the project's own
        self._root = root
        self._folder = folder
        self._ignored = _ignored(root, folder)
        self._seen: set[str] = set()  # a symbolic link can lead back, or into another package folder

    def add(self, top: Path, package: int, *, has_dependencies: bool) -> None:
        for parent, folders, names in os.walk(top, onerror=self._note_unread, followlinks=True):
            real = os.path.realpath(parent)
            is_outside = not _is_within(real, self._bounds)
            if is_outside:
                self.unread_folders.append(_link_refusal(_relative(parent, self._folder)))
            if is_outside or real in self._seen:
                folders.clear()
                continue
            self._seen.add(real)
            folders[:] = self._sources(parent, folders, "/")
            here, shown_parent = Path(parent), PurePosixPath(_relative(parent, self._folder))
            for name in self._sources(parent, names, ""):
                read = partial(_read, here / name, shown := shown_parent / name, self._bounds)
                self.files.append(SourceFile(shown, read, package, has_dependencies, self._api_version))
            if len(self.files) > FILES_MAX:
                cause = f"there are more than {FILES_MAX:,} files"
                raise InputError(cause, file=self._folder, fix="name a source folder")

    def _note_unread(self, error: OSError) -> None:
        cause = f"this folder cannot be read: {error.strerror}"
        self.unread_folders.append(InputError(cause, file=_relative(error.filename, self._folder)))

    def _sources(self, parent: str, names: list[str], slash: str) -> list[str]:
        names = [name for name in sorted(names) if not name.startswith(".") and name != "node_modules"]
        if not (self._ignored and Path(parent).is_relative_to(self._root)):
            return names
        prefix = f"{_relative(parent, self._root)}/".removeprefix("./")
        return [name for name in names if not self._ignored.match_file(f"{prefix}{name}{slash}".lower())]


class _ProjectFile:
    def __init__(self, file: SourceFile) -> None:
        self._path, self._text = file.path, unicode_text(file.path, file.read())
        try:
            values = json.loads(self._text or "{}")
        except json.JSONDecodeError as error:
            raise invalid_json(file.path, error, "check its brackets, quotes and commas") from None
        except (RecursionError, ValueError):
            raise self.error("this JSON is nested too deeply, or holds too long a number") from None
        self._values: dict[str, Any] = values if isinstance(values, dict) else {}
        if self._values:  # Some editors write this file only for its API version.
            self._values.setdefault("packageDirectories", [{"path": "."}])

    def error(self, cause: str, near: str = "", fix: str | None = None) -> InputError:
        line = self._text.count("\n", 0, max(self._text.find(near), 0)) + 1
        return InputError(cause, file=self._path, line=line, fix=fix)

    def packages(self, root: Path) -> list[Path]:
        entries = self._values.get("packageDirectories")
        paths = (
            [e.get("path") if isinstance(e, dict) else None for e in entries] if type(entries) is list else []
        )
        names = [path.replace("\\", "/") for path in paths if isinstance(path, str) and path.isprintable()]
        if not paths or len(names) < len(paths):
            cause = "packageDirectories must list folders, each with a path"
            raise self.error(
                cause, "packageDirectories", 'write "packageDirectories": [{"path": "force-app"}]'
            )
        return [Path(os.path.normpath(root / name)) for name in names]

    def package_names(self) -> list[str]:
        return [str(entry["package"]) for entry in self._values["packageDirectories"] if "package" in entry]

    def other_packages(self) -> Iterator[list[str]]:
        """Yield the outside packages that each package folder needs.

        Dependencies are written Package@version.
        """
        own = self.package_names()
        for needs in (entry.get("dependencies") for entry in self._values["packageDirectories"]):
            names = [e.get("package") for e in needs if isinstance(e, dict)] if type(needs) is list else []
            yield [name for each in names if (name := str(each).partition("@")[0]) not in own]

    def replacements(self, root: Path, folder: Path) -> list[Replacement]:
        def read_file(name: str) -> bytes:
            if not _is_within(os.path.realpath(root / name), [root]):
                raise self.error(f"{name} is outside the project, so it is not read", name, "copy it in")
            return _source_file(Path(os.path.realpath(root / name)), folder).read()

        try:
            return [read_replacement(entry, read_file) for entry in self._values.get("replacements") or ()]
        except (TypeError, ValueError):
            fix = "give each a filename or glob, a stringToReplace or regexToReplace, and what to put there"
            raise self.error("these replacements cannot be read", '"replacements"', fix) from None

    def namespace(self) -> str:
        name = self._values.get("namespace") or ""
        if not isinstance(name, str) or not re.fullmatch(r"([A-Za-z]\w*)?", name, re.ASCII):
            raise self.error(f"{name!r} is not a namespace", '"namespace"')
        return name

    def api_version(self) -> int | None:
        given = self._values.get("sourceApiVersion")
        if given and api_version(given) is None:
            raise self.error(f"{given!r} is not an API version", "sourceApiVersion", 'write it as "62.0"')
        return api_version(given)


def _ignored(root: Path, folder: Path) -> GitIgnoreSpec | None:
    """Read .forceignore, in lower case, because the sf CLI matches it case-insensitively."""
    if not (root / ".forceignore").is_file():
        return None
    file = _source_file(root / ".forceignore", folder)
    lines = unicode_text(file.path, file.read()).replace("\\", "/").lower().splitlines()
    try:
        return file_patterns(lines)
    except (ValueError, re.error) as error:
        raise InputError(str(error), file=file.path) from None


def _is_within(real_path: str, folders: Sequence[Path]) -> bool:
    return any(map(Path(real_path).is_relative_to, folders))


def _link_refusal(shown: str | PurePosixPath) -> InputError:
    fix = "copy it into the project, or add it to .forceignore"
    return InputError("this is a link that leads out of the project, so it is not read", file=shown, fix=fix)


def _relative(path: str | Path, folder: Path) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _source_file(path: Path, folder: Path) -> SourceFile:
    shown = PurePosixPath(_relative(path, folder))
    return SourceFile(shown, partial(_read, path, shown, [path.parent]))


def _read(path: Path, shown: PurePosixPath, bounds: Sequence[Path]) -> bytes:
    """Read a file. A symbolic link may lead only into the folders in `bounds`."""
    try:
        if path.is_symlink() and not _is_within(os.path.realpath(path), bounds):
            raise _link_refusal(shown)
        if not path.is_file():
            raise InputError("this is not a regular file", file=shown)
        if path.stat().st_size > FILE_MB_MAX * 2**20:
            cause = f"this file is larger than {FILE_MB_MAX} MB"
            raise InputError(cause, file=shown, fix="add it to .forceignore")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"this file cannot be read: {error.strerror}", file=shown) from None
