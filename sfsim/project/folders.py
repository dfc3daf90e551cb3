"""A project as a user names it: [NAMESPACE=]DIR."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from sfsim.errors import InputError
from sfsim.schema.namespaces import NAMESPACE


@dataclass(frozen=True)
class ProjectFolder:
    path: Path
    namespace: str | None = None  # None leaves it to the project's own files
    is_dependency: bool = False  # it is only there for another project, so its tests do not run


def project_folder(
    given: str | PathLike[str], base: Path = Path(), *, is_dependency: bool = False
) -> ProjectFolder:
    """Parse the argument. A relative path starts at `base`, and an existing folder may have = in its name."""
    namespace, equals, path = str(given).partition("=")
    if not equals or (base / given).is_dir():
        folder = ProjectFolder(base / given, None, is_dependency)
    elif namespace and not NAMESPACE.fullmatch(namespace):
        fix = "a namespace has up to 15 letters, digits and single underscores, as in SBQQ=stubs"
        raise InputError(f"{str(given)!r} is neither a folder nor NAMESPACE=DIR", fix=fix)
    else:
        folder = ProjectFolder(base / Path(path).expanduser(), namespace, is_dependency)
    if not folder.path.is_dir():
        fix = "name the one that holds sfdx-project.json"
        raise InputError("this is not a folder", file=folder.path, fix=fix)
    return folder
