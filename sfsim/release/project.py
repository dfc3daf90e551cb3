"""Deploying an SFDX project or a source folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from zlib import crc32

from sfsim.apex.classes import ApexFile
from sfsim.apex.code import ApexCode
from sfsim.apex.sources import NewFile, install_sources
from sfsim.apex.stored_files import FileRow, unit_of
from sfsim.apex.syntax.source import ApexSource
from sfsim.apex.syntax.tokens import without_comments
from sfsim.database.access.permissions import DEPLOYED_FIELDS, SYSTEM_MODE
from sfsim.database.calculated.recalculation import refresh_summaries
from sfsim.database.database import Database
from sfsim.database.features.countries import COUNTRIES
from sfsim.errors import InputError, raise_all
from sfsim.project.combining import combined_tree
from sfsim.project.folders import ProjectFolder
from sfsim.project.project import CodeFile, Project
from sfsim.project.reader import read_project
from sfsim.project.source_files import SourceTree
from sfsim.release.assumed_rows import assume_rows
from sfsim.release.business_hours import put_business_hours
from sfsim.release.calculations import check_calculations
from sfsim.release.class_rows import register
from sfsim.release.deployment import PROJECT_OF_FILE, Contents, Deployment
from sfsim.release.errors import Refuse, keep_errors, new_errors
from sfsim.release.flows import put_flows, schedule_flows
from sfsim.release.hidden_packages import called_packages, note_hidden_packages
from sfsim.release.named_rows import rows_named_in
from sfsim.release.objects import apply_objects, switch_on
from sfsim.release.prerequisites import note_prerequisites
from sfsim.release.setup_rows import put_rows
from sfsim.scheduler.events import restart_subscribers
from sfsim.schema.catalog import Schema
from sfsim.schema.replaced import without_replaced


def folders_deployment(apex: ApexCode, folders: Sequence[ProjectFolder], refuse: Refuse) -> Deployment:
    """Make a deployment of these folders.

    An org with no code of its own yet takes the project's namespace.
    """
    namespace = apex.scheduler.db.schema.namespace
    is_new = not namespace and all("package" in row for row in apex.files.scan())
    return project_deployment(apex, combined_tree(folders, None if is_new else namespace), refuse)


def project_deployment(apex: ApexCode, tree: SourceTree, refuse: Refuse) -> Deployment:
    db = apex.scheduler.db
    tree = replace(tree, namespace=db.schema.namespace or tree.namespace)
    project = read_project(tree, _with_namespace(db.schema, tree.namespace))
    files = [_new_file(file, db.settings.release) for file in project.code]
    classes = frozenset(file.name for file in files if not file.is_trigger)
    code = {"class": len(classes), "trigger": len(files) - len(classes)}
    counts = {noun: count for noun, count in code.items() if count} | project.counts
    notes = [*project.notes, *_staying(apex, project, files)]
    contents = Contents(counts, project.passed_over, notes, project.unknowns)
    unchanged = frozenset(file.name for file in files if not file.is_trigger and _is_in_org(apex, file))
    pairs = zip(files, project.code, strict=True)
    dependencies = frozenset(new.name for new, file in pairs if file.source.is_dependency)
    if refuse is Refuse.ALL:
        raise_all(project.problems.found + project.problems.missing)
    apply = partial(_apply, apex, project, files, tree, refuse)
    return Deployment(project.name, classes, apply, contents, unchanged, dependencies)


def _with_namespace(schema: Schema, namespace: str) -> Schema:
    return schema if schema.namespace == namespace else schema.with_namespace(namespace)


def _is_in_org(apex: ApexCode, new: NewFile) -> bool:
    row = apex.files.get(new.key)
    return row is not None and (row["text"], row["api_version"]) == (
        new.file.source.text,
        new.file.api_version,
    )


def _new_file(file: CodeFile, release: int) -> NewFile:
    source = ApexSource(file.path, file.text)
    apex_file = ApexFile(
        source, file.api_version or release, file.source.has_dependencies, file.source.namespace
    )
    return NewFile(apex_file, file.active)


def _staying(apex: ApexCode, project: Project, files: list[NewFile]) -> Iterator[str]:
    earlier = apex.scheduler.db.store.state(PROJECT_OF_FILE).where("project", project.name)
    if gone := {row["name"] for row in earlier} - {file.name for file in files}:
        yield (
            f"No longer in the project, but still in the org, as in Salesforce: {', '.join(sorted(gone))}. "
            "`sfsim init` makes an org without them."
        )


def _apply(apex: ApexCode, project: Project, files: list[NewFile], tree: SourceTree, refuse: Refuse) -> None:
    db = apex.scheduler.db
    for file in files:
        other = None if file.is_trigger else apex.packages.find(file.name)
        if other and other.unit.namespace == file.file.package:
            raise InputError(
                f"a package in this org has a class {file.name} already", file=file.file.source.file
            )
    with db.store.atomic():
        _set_namespace(db, project.namespace)
        _put_features(db, project)
        before, problems = db.schema, project.problems
        triggers = [file.name for file in files if file.is_trigger]
        apply_objects(db.store, project.objects.values(), project.places)
        _note_deployed_fields(db, project)
        project.rows += rows_named_in(project)
        put_rows(db, project)
        put_business_hours(db, project)
        namespaces = {project.namespace, *(file.namespace for file in tree.files)} - {""}
        db.store.schema = without_replaced(
            db.schema, [*triggers, *(f"{project.namespace}.{name}" for name in triggers)]
        )
        # Apex comes before formulas, because it shows better what type a missing field has.
        installed = install_sources(apex.machine, files, namespaces, strict=refuse is Refuse.ALL)
        apply_objects(db.store, installed.objects)
        assume_rows(db, project.rows)  # the record types of objects that only Apex names
        in_org = installed.errors + check_calculations(db.store, project)
        if project.flows or project.flow_tests:
            problems.found += put_flows(db.store, project, apex.types_for_flows())
            schedule_flows(apex.scheduler, project.flows.values())
        if refuse is not Refuse.NOTHING:
            missing = problems.found + problems.missing if refuse is Refuse.ALL else []
            raise_all(new_errors(db.store, problems.found + in_org) + missing)
        keep_errors(db.store, project.name, {file.path.name for file in tree.files}, problems.found, in_org)
        project.unknowns += installed.unknowns
        note_hidden_packages(apex, [*project.packages, *called_packages(installed.unknowns)], tree.builds)
        note_prerequisites(db.store, tree.prerequisites)
        refresh_summaries(db, before)
        for new, code in zip(files, project.code, strict=True):
            owner = code.source.project or project.name
            db.store.state(PROJECT_OF_FILE).put(new.key, {"name": new.name, "project": owner})
        for row in apex.files.scan():  # a new class can change what an older one's names mean
            _register(db, row)
        restart_subscribers(db.store, triggers)


def _note_deployed_fields(db: Database, project: Project) -> None:
    deployed = db.store.state(DEPLOYED_FIELDS)
    for sobject in project.objects.values():
        for name in (f"{sobject.name}.{field.name}" for field in sobject.fields if field.custom):
            if name in project.places:
                deployed.put(name.lower(), {})


def _put_features(db: Database, project: Project) -> None:
    if project.countries:
        countries = db.store.state(COUNTRIES)
        for code in countries.keys() - project.countries.keys():
            countries.remove(code)
        for code, country in project.countries.items():
            countries.put(code, country)
    switch_on(db, project.features)


def _set_namespace(db: Database, namespace: str) -> None:
    if namespace != db.schema.namespace:
        db.store.schema = db.schema.with_namespace(namespace)
        db.store.table("Organization").change(db.organization["Id"], NamespacePrefix=namespace)


def _register(db: Database, row: FileRow) -> None:
    unit = unit_of(row["name"], row.get("package", ""), SYSTEM_MODE, row["references"])
    values = {
        "NamespacePrefix": unit.namespace or db.schema.namespace,
        "Body": row["text"],
        "ApiVersion": Decimal(f"{row['api_version']}.0"),
        "BodyCrc": Decimal(crc32(row["text"].encode())),
        "LengthWithoutComments": len(without_comments(row["text"])),
    }
    if "sobject" in row:
        status = "Active" if row["active"] else "Inactive"
        values |= {f"Usage{event.title().replace(' ', '')}": True for event in row["events"]}
        register(db, "ApexTrigger", unit, **values, TableEnumOrId=row["sobject"], Status=status)
    else:
        register(db, "ApexClass", unit, **values)
