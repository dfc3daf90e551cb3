"""Triggers that cannot run.

Each is recorded on its object as an Unknown, so that a save either stops or reports it as left out.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sfsim.apex.classes import UserClass
from sfsim.apex.program import Program
from sfsim.apex.stored_files import FileRow
from sfsim.apex.syntax.salvage import words_before_events
from sfsim.apex.syntax.source import ApexSource, CompileProblem
from sfsim.database.unknowns.reaching import reach, stops
from sfsim.schema.assumptions import likely_typo
from sfsim.schema.catalog import Schema
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.unknowns import DML_OPERATIONS, Unknown, always_left_out
from sfsim.store.store import Store
from sfsim.store.table import Table

APEX_TRIGGER = "Apex trigger"


def intended_object(schema: Schema, trigger: ApexSource, package: str) -> SObjectType | None:
    """The object of a trigger whose heading may have an error."""
    words = words_before_events(trigger)
    if named := next(filter(None, (schema.get(word, package) for word in words)), None):
        return named
    meant = likely_typo(words[0], schema.names) if words else None
    return schema[meant] if meant else None


def is_left_out(store: Store, sobject: SObjectType, trigger: str) -> bool:
    """Whether the setting leave_out names this trigger. If so, the run's result will list it."""
    for each in sobject.unknowns:
        if (each.kind, each.name) == (APEX_TRIGGER, trigger) and not stops(store, each):
            reach(store, each)
            return True
    return False


def with_broken_triggers(schema: Schema, program: Program, files: Table[FileRow]) -> Schema:
    """The schema, with each object's Unknowns for triggers replaced by up-to-date ones."""
    by_object: dict[str, list[Unknown]] = {}
    for key, row in files.items():
        if "sobject" not in row or not row["active"]:
            continue
        sobject = schema.get(row["sobject"])
        if row.get("is_broken") and sobject:
            by_object.setdefault(sobject.name, []).append(_broken(row, sobject, _problem(program, key)))
        elif row.get("is_broken"):  # Its object is unknown, so it cannot stop a save. Every result lists it.
            by_object.setdefault("Organization", []).append(always_left_out(APEX_TRIGGER, row["name"]))
        elif row.get("missing") and sobject:
            # It runs until a line needs the missing class, unless it is left out.
            by_object.setdefault(sobject.name, []).append(Unknown(APEX_TRIGGER, row["name"]))
    return _with_unknowns(schema, by_object)


def _problem(program: Program, key: str) -> CompileProblem:
    top = program.top_level(key)
    problem = top.problems[0] if isinstance(top, UserClass) else top and top.problem
    assert problem
    return problem


def _broken(row: FileRow, sobject: SObjectType, problem: CompileProblem) -> Unknown:
    """The Unknown for a trigger that does not compile.

    If its events cannot be read, it stops every kind of save.
    """
    operations = tuple(dict.fromkeys(event.split()[-1] for event in row["events"])) or DML_OPERATIONS
    return Unknown(
        APEX_TRIGGER,
        row["name"],
        ("publish",) if sobject.kind is ObjectKind.EVENT else operations,
        detail=f"it does not compile: {problem.cause}",
        fix=problem.fix or "correct it",
        file=row["file"],
        line=problem.line or 0,
    )


def _with_unknowns(schema: Schema, by_object: Mapping[str, Iterable[Unknown]]) -> Schema:
    holders = [each.name for each in schema.own if any(held.kind == APEX_TRIGGER for held in each.unknowns)]
    changed = []
    for name in dict.fromkeys([*holders, *by_object]):
        sobject = schema[name]
        others = [each for each in sobject.unknowns if each.kind != APEX_TRIGGER]
        if (unknowns := (*others, *by_object.get(name, ()))) != sobject.unknowns:
            changed.append(replace(sobject, unknowns=unknowns))
    return schema.with_objects(changed)
