"""From source files to a Project."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sfsim.errors import InputError
from sfsim.project.automation import AUTOMATION_KINDS, read_automation
from sfsim.project.business_hours import read_business_hours
from sfsim.project.components import FEATURE_PARAMETERS, KINDS, META, Components
from sfsim.project.decomposed import recomposed
from sfsim.project.draft import Draft
from sfsim.project.features import read_features
from sfsim.project.fields import one_of
from sfsim.project.flows import read_flows
from sfsim.project.grants import read_grants
from sfsim.project.lead_conversion import read_lead_mappings
from sfsim.project.named_record_types import named_record_types
from sfsim.project.nodes import Node
from sfsim.project.objects import ObjectReader
from sfsim.project.problems import Problems
from sfsim.project.project import CodeFile, Project
from sfsim.project.rows import ProjectContext, row_readers
from sfsim.project.rules import read_rules
from sfsim.project.source_files import SourceFile, SourceTree
from sfsim.project.summaries import read_summaries
from sfsim.project.tree import api_version, holds_nothing
from sfsim.project.unreadable import forget_mended, stop_unreadable
from sfsim.project.value_sets import read_value_sets
from sfsim.schema.assumptions import with_unknowns
from sfsim.schema.catalog import Schema
from sfsim.schema.unknowns import EVERY_OBJECT, always_left_out
from sfsim.words import some_of

# What Salesforce retrieves in place of managed Apex: no text, or an outline whose methods do nothing.
_MANAGED_CODE = re.compile(r"\s*(\(hidden\)\s*$|/\*\s*This file is generated and isn't the actual source)")


def read_project(tree: SourceTree, schema: Schema) -> Project:
    """Read all that can be read, and put the errors in the project's `problems`.

    `schema` is the org's, which the project adds to.
    """
    project = Project(tree.name, tree.namespace)
    components = Components(recomposed(tree), [*KINDS, *row_readers()], project.problems)
    _read_code(components, project)
    read_features(components, project)
    for feature in sorted(project.features.keys() - schema.features):
        project.notes.append(f"The org has {feature.label}, as {project.features[feature]} shows.")
        schema = schema.with_features([feature])
    _read_definitions(components, Draft(schema, project))
    if tree.absent_packages:
        project.notes.append(f"These package folders do not exist: {', '.join(tree.absent_packages)}.")
    project.packages += [*tree.needs, *_installed_packages(components)]
    project.counts = components.counts | ({"flow": len(project.flows)} if project.flows else {})
    automation = {kind: len(components[kind]) for kind in AUTOMATION_KINDS if components[kind]}
    project.passed_over = components.passed_over | automation
    if not (project.code or project.counts or project.passed_over):
        project.problems.raise_any()
        raise holds_nothing(tree.name)
    return project


def _installed_packages(components: Components) -> Iterator[str]:
    yield from (each.name for each in components["installedPackage"])
    for meta in (*components["cls"], *components["trigger"]):
        yield from filter(None, (each.text("namespace") for each in meta.node.all("packageVersions")))


def _read_definitions(components: Components, draft: Draft) -> None:
    project = draft.project
    forget_mended(draft, components)
    ObjectReader(draft, components).read()
    read_value_sets(draft, components)
    read_summaries(draft, components)
    read_flows(draft, components)
    read_automation(draft, components)
    read_rules(draft, components)
    read_business_hours(components, project)
    for kind, read_rows in row_readers().items():
        for component in components[kind.suffix]:
            with components.reading(component):
                rows = list(read_rows(component, ProjectContext(components, draft)))
                project.rows += (
                    replace(row, namespace=row.namespace or component.node.namespace) for row in rows
                )
    for component in (
        *components["permissionset"],
        *components["mutingpermissionset"],
        *components["profile"],
    ):
        with components.reading(component):
            project.grants.append(read_grants(component))
    project.rows += named_record_types(components)
    project.labels = {each.node.component(each.name): each.node.text("value") for each in components["label"]}
    project.feature_parameters = {
        each.name: each.node.text("value") for kind in FEATURE_PARAMETERS for each in components[kind]
    }
    read_lead_mappings(components, project)
    stop_unreadable(draft, components)
    _note_unreplaced(draft, components)
    if draft.lacking:
        names = some_of(sorted(draft.lacking), 5)
        project.notes.append(f"sfsim has no {names}, so what the project adds there is passed over.")


def _note_unreplaced(draft: Draft, components: Components) -> None:
    texts = sorted({text for file in components.files.values() for text in file.unreplaced})
    if unknowns := [always_left_out("replacement of", text) for text in texts]:
        draft.put(with_unknowns(draft.known(EVERY_OBJECT)[0], unknowns))


def _read_code(components: Components, project: Project) -> None:
    metas = {str(each.path).lower(): each.node for each in components["cls"] + components["trigger"]}
    default = api_version(components.manifest.text("version")) if components.manifest else None
    last = {_identity(file): file.package for file in components.code}
    used = [file for file in components.code if file.package == last[_identity(file)]]
    if repeated := {file.path.stem for file in components.code if file.package != last[_identity(file)]}:
        names = ", ".join(sorted(repeated))
        project.notes.append(f"These are in several package folders, of which the last counts: {names}.")
    for file in used:
        meta = metas.get(f"{file.path}{META}".lower())
        code = _code_file(file, meta, file.api_version or default, project.problems)
        is_hidden = _MANAGED_CODE.match(code.text)
        if is_hidden and "__" in file.path.stem:
            project.packages.append(file.path.stem.partition("__")[0])
        elif not is_hidden or file.path.suffix.lower() != ".cls":  # A trigger must not vanish unnamed.
            project.code.append(code)


def _identity(file: SourceFile) -> tuple[str, str]:
    return file.namespace.lower(), file.path.name.lower()


def _code_file(file: SourceFile, meta: Node | None, version: int | None, problems: Problems) -> CodeFile:
    """A trigger counts as active unless its status says plainly that it is not."""
    status = "Active"
    with problems.noted():
        if meta and meta.text("status"):
            status = one_of(meta, "status", ("Active", "Inactive", "Deleted"))
        if meta and (given := meta.text("apiVersion")):
            if not api_version(given):
                raise meta.at("apiVersion").error(f"{given!r} is not an API version", "write it as 62.0")
            version = api_version(given)
    return CodeFile(str(file.path), _text(file, problems), version, status == "Active", file)


def _text(file: SourceFile, problems: Problems) -> str:
    """Decode as much of the file as possible.

    If it then does not compile, it stops the runs that reach it.
    """
    with problems.noted():
        return file.text()
    with suppress(InputError):
        return file.read().decode("utf-8-sig", errors="replace").replace("\0", "")
    return ""
