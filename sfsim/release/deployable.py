"""Turning what a user names (a project folder, a package or a list of projects) into a Deployment."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from sfsim.apex.code import ApexCode
from sfsim.errors import InputError
from sfsim.packages.frozen_time import refuse_freezegun
from sfsim.packages.package import Package, PackageSpec, find_package, installed_package
from sfsim.project.folders import ProjectFolder, project_folder
from sfsim.release.deployment import Deployment
from sfsim.release.errors import Refuse
from sfsim.release.install import changed_classes, install

# A Python package, a project as [NAMESPACE=]DIR, or a list of projects.
Deployable = PackageSpec | Sequence[str | PathLike[str] | ProjectFolder]
_PARTS_OF_A_PROJECT = (".json", ".cls", ".trigger", ".xml", ".zip")


def deployment_of(apex: ApexCode, source: Deployable, refuse: Refuse = Refuse.NEW_ERRORS) -> Deployment:
    refuse_freezegun()  # The compiler may be imported now, and would keep freezegun's date classes.
    if not isinstance(source, Package | str | PathLike):
        from sfsim.release.project import folders_deployment  # loads the compiler

        folders = [each if isinstance(each, ProjectFolder) else project_folder(each) for each in source]
        if not folders:
            raise InputError("there is nothing to deploy", fix="name at least one project")
        return folders_deployment(apex, folders, refuse)
    if not isinstance(source, Package) and _is_project(source):
        return deployment_of(apex, [source], refuse)
    if not isinstance(source, Package) and Path(source).suffix.lower() in _PARTS_OF_A_PROJECT:
        raise InputError("only a whole folder can be deployed", file=source, fix="name the project's folder")
    db, code = apex.scheduler.db, apex.packages
    package = find_package(source)
    classes = changed_classes(db, code, package)
    unchanged = classes if code.packages.get(package.name) is package else frozenset()
    return Deployment(package.name, classes, partial(install, db, code, package), unchanged=unchanged)


def _is_project(source: str | PathLike[str]) -> bool:
    if Path(source).is_dir():
        return not installed_package(str(source))
    return "=" in str(source) and not Path(source).exists()
