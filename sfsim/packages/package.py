"""A package's declaration, and how one is found."""

import sys
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from itertools import count
from os import PathLike
from pathlib import Path
from weakref import WeakKeyDictionary

from sfsim.callouts import HttpResponse
from sfsim.errors import InputError, did_you_mean
from sfsim.packages.api import PackageClass
from sfsim.schema.fields import Field
from sfsim.schema.objects import SObjectType

ENTRY_POINT_GROUP = "sfsim.packages"


@dataclass(frozen=True, eq=False)
class Package:
    name: str
    objects: Sequence[SObjectType] = ()
    # Fields to add to objects that it does not own.
    fields: Mapping[str, Sequence[Field]] = field(default_factory=dict)
    classes: Sequence[type[PackageClass]] = ()  # jobs, triggers, and whatever a job keeps
    callouts: Mapping[str, HttpResponse] = field(default_factory=dict)  # mocks, by the start of the URL
    namespace: str = ""
    certified: bool = False  # its namespace then has limits of its own


PackageSpec = Package | str | PathLike[str]

_LOADS = count()
_FILES: "WeakKeyDictionary[Package, Path]" = WeakKeyDictionary()


def file_of(package: Package) -> Path | None:
    """The Python file that `find_package` ran to get it."""
    return _FILES.get(package)


def installed_package(name: str) -> Package | None:
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        if entry.name.lower() == name.lower():
            try:
                package = entry.load()
            except Exception as error:
                raise InputError(f"package {entry.name} ({entry.value}) does not load: {error}") from error
            if not isinstance(package, Package):
                raise InputError(f"the entry point {entry.name} ({entry.value}) is not a Package")
            return package
    return None


def find_package(spec: PackageSpec) -> Package:
    """A Package, the name of an installed one, or the path of a Python file that sets PACKAGE."""
    if isinstance(spec, Package):
        return spec
    if Path(spec).suffix.lower() == ".py":
        return _from_file(Path(spec))
    if package := installed_package(str(spec)):
        return package
    names = sorted(entry_points(group=ENTRY_POINT_GROUP).names)
    fix = did_you_mean(str(spec), names) or f"give a .py file, or one of {', '.join(names)}"
    raise InputError(f"there is no package named {str(spec)!r}", fix=fix)


def _from_file(path: Path) -> Package:
    if not path.is_file():
        raise InputError("there is no such file", file=path)
    # Each load keeps its own place in sys.modules, where dataclasses and type hints look their module up.
    spec = spec_from_file_location(f"_sfsim_package_{next(_LOADS)}_{path.stem}", path.resolve())
    if spec is None or spec.loader is None:
        raise InputError("this is not a Python file", file=path)
    sys.modules[spec.name] = module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except SyntaxError as error:
        fix = "save it as UTF-8" if "null bytes" in error.msg else None
        raise InputError(error.msg, file=error.filename or path, line=error.lineno, fix=fix) from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in reversed(frames) if frame.filename == spec.origin), None)
        raise InputError(f"{type(error).__name__}: {error}", file=path, line=line) from error
    package = getattr(module, "PACKAGE", None)
    if not isinstance(package, Package):
        raise InputError(
            "this file sets no PACKAGE", file=path, fix='add PACKAGE = Package("name", classes=[...])'
        )
    _FILES[package] = path.resolve()
    return package
