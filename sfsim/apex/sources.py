"""Deploying Apex: checking new source files against an org, and storing them in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from sfsim.apex import triggers
from sfsim.apex.classes import ApexFile, UserClass
from sfsim.apex.compiler.checking import check
from sfsim.apex.inference.draft import DraftSchema
from sfsim.apex.inference.fields import infer_schema
from sfsim.apex.machine import Machine
from sfsim.apex.program import Program, trigger_key
from sfsim.apex.stored_files import FileRow
from sfsim.apex.syntax.salvage import trigger_events
from sfsim.apex.syntax.source import CompileError
from sfsim.database.configuration.labels import LABELS
from sfsim.errors import InputError
from sfsim.schema.assumptions import is_assumed
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import Unknown
from sfsim.store.collector import collector_paused
from sfsim.store.store import Store

MISSING_CLASS = "missing class or package"


@dataclass(frozen=True)
class NewFile:
    """A .cls or .trigger file. The file's name is the name of its class or trigger."""

    file: ApexFile
    active: bool = True

    @property
    def name(self) -> str:
        return self.file.name_for(PurePath(self.file.source.file).stem)

    @property
    def is_trigger(self) -> bool:
        return PurePath(self.file.source.file).suffix.lower() == ".trigger"

    @property
    def key(self) -> str:
        return trigger_key(self.name) if self.is_trigger else self.name.lower()


@dataclass(frozen=True)
class Installed:
    """What checking found, in all the Apex that the org now has."""

    # The objects that gain assumed fields or broken triggers. The caller must apply them.
    objects: list[SObjectType]
    errors: list[InputError]  # mistakes in the code itself, such as typos
    unknowns: list[Unknown]  # what the code names, and the org lacks


def install_sources(
    machine: Machine, new: Sequence[NewFile], namespaces: Iterable[str] = (), *, strict: bool = True
) -> Installed:
    """Check them with all the Apex that the org has, under its present schema, and keep them.

    With `strict`, this raises CompileError as a real deployment would, and then changes nothing. Without it,
    code that has an error, or names a class that the org lacks, goes in and stops the runs that reach it,
    and the objects and fields that it names are assumed.
    """
    store = machine.db.store
    with collector_paused(), store.atomic():
        for namespace in namespaces:
            machine.namespaces.put(namespace.lower(), {})
        files, errors = _by_key(new, strict)
        program = machine.program_of({**machine.program.files, **files})
        if strict and (errors := errors + [each for key in files for each in program.syntax_errors(key)]):
            raise CompileError(errors)
        active = {key: row["active"] for key, row in machine.files.items()} | {n.key: n.active for n in new}
        draft = _draft_of(program, store)
        refused: list[InputError] = []
        errors_by_key = {}
        for key, file in program.files.items():
            known = [] if key in files else machine.files[key].get("errors", [])
            program.draft = draft if file.has_dependencies and not (strict and key in files) else None
            found = errors_by_key[key] = _errors_of(program, key)
            refused += (each for each in found if each.cause not in known)
            errors += found
        if strict and refused:
            raise CompileError(refused)
        for key, found in errors_by_key.items():
            machine.files.put(key, _row(program, key, active[key], found))
        shapes = infer_schema(draft)
        schema = program.schema.with_objects(shapes.objects)
        schema = triggers.with_broken_triggers(schema, program, machine.files)
        machine.compiled = machine.program_of(program.files)
        machine.compiled.reuse_syntax_trees(program)
    changed = [each for each in schema.own if each is not store.schema.get(each.name)]
    return Installed(changed, errors, [*_missing_classes(program), *shapes.unsettled])


def _draft_of(program: Program, store: Store) -> DraftSchema:
    draft = program.new_draft(frozenset(store.state(LABELS)))
    for sobject in list(program.schema.own):
        if is_assumed(sobject) and not len(store.table(sobject.name)):
            draft.reshape(sobject)
    return draft


def _by_key(new: Sequence[NewFile], strict: bool) -> tuple[dict[str, ApexFile], list[InputError]]:
    """The files by their keys.

    Of two files with one name the later is kept, and it is an error if they differ.
    """
    files: dict[str, ApexFile] = {}
    errors: list[InputError] = []
    for each in new:
        other, source = files.get(each.key), each.file.source
        if other and (strict or other.source.text != source.text):
            errors.append(source.problem(0, f"{each.name} is also in {other.source.file}", "delete one"))
        files[each.key] = each.file if strict else replace(each.file, has_dependencies=True)
    return files, errors


def _errors_of(program: Program, key: str) -> list[InputError]:
    top = program.top_level(key)
    if not isinstance(top, UserClass):
        return list(program.syntax_errors(key))
    check(top)
    return list({str(each): each for each in top.problems}.values())


def _row(program: Program, key: str, active: bool, errors: list[InputError]) -> FileRow:
    top, file = program.top_level(key), program.files[key]
    assert top
    row: FileRow = {
        "name": top.name,
        "file": file.source.file,
        "text": file.source.text,
        "api_version": file.api_version,
        "has_dependencies": file.has_dependencies,
        "references": sorted(top.references) if isinstance(top, UserClass) else [],
        "active": active,
    }
    if file.package:
        row["package"] = file.package
    if errors:
        row["errors"] = [each.cause for each in errors]
    if isinstance(top, UserClass) and top.missing:
        row["missing"] = sorted({name.lower() for name in top.missing})
    is_trigger = key == trigger_key(top.name)
    if not isinstance(top, UserClass) or (is_trigger and top.problems):
        row["is_broken"] = True
    if is_trigger and row.get("is_broken"):
        sobject = triggers.intended_object(program.schema, file.source, file.package)
        row["sobject"], row["events"] = sobject.name if sobject else "", trigger_events(file.source)
    elif isinstance(top, UserClass) and top.tree.sobject:
        row["sobject"] = str(program.find(top.tree.sobject.name, package=file.package) or top.tree.sobject)
        row["events"] = top.tree.events
    return row


def _missing_classes(program: Program) -> list[Unknown]:
    """Each class that the org lacks, with the first place that names it."""
    found: dict[str, Unknown] = {}
    fix = "add it to the project, or give its package's source with --project"
    for top in map(program.top_level, program.files):
        for name, at in top.missing.items() if isinstance(top, UserClass) else ():
            assert isinstance(top, UserClass)
            source = top.file.source
            unknown = Unknown(MISSING_CLASS, name, fix=fix, file=source.file, line=source.line(at))
            found.setdefault(name.lower(), unknown)
    return list(found.values())
