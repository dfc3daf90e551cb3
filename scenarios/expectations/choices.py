"""Refuses misspelt picklist values. A query for one finds nothing, so `count: 0` would always hold."""

from collections.abc import Iterator

from sqlglot import exp

from sfsim.data.load.names import is_near_miss
from sfsim.errors import InputError, did_you_mean
from sfsim.schema.objects import ObjectKind
from sfsim.soql.parser import parse
from sfsim.soql.plan import Path, Plan
from sfsim.soql.source import QueryText


def refuse_misspelt_choices(query: str, plan: Plan) -> None:
    paths = {term.path.name.lower(): term.path for term in plan.terms.values()}
    for name, text in _equalities(query):
        if (path := paths.get(name.lower())) and _is_misspelt(text.lower(), path):
            choices = path.field.picklist
            fix = did_you_mean(text, choices) or f"use one of {', '.join(choices)}."
            raise InputError(f"{text!r} is no value of {path.name}", fix=f"{fix} LIKE takes any text")


def _equalities(query: str) -> Iterator[tuple[str, str]]:
    """Each field that is tested with = or IN, with each of its texts."""
    where = parse(QueryText(query)).where
    for test in where.find_all(exp.EQ, exp.In) if where else ():
        for literal in test.find_all(exp.Literal):
            yield test.this.name, literal.name


def _is_misspelt(text: str, path: Path) -> bool:
    """Data can hold old values that the picklist lacks, so only a near miss counts, except in system rows."""
    choices = [choice.lower() for choice in path.field.picklist]
    if not (text and choices) or text in choices:
        return False
    is_closed = path.field.restricted and path.objects[-1].kind is ObjectKind.SYSTEM
    return is_closed or any(is_near_miss(text, choice) for choice in choices)
