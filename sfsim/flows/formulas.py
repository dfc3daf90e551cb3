"""A flow's formulas, on the evaluator that fields and validation rules use."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice, product
from typing import Any, cast

from sfsim.errors import InputError, Unsupported
from sfsim.flows.interview import Interview
from sfsim.flows.paths import Expression
from sfsim.flows.shapes import FlowSchema, MissingName
from sfsim.flows.values import (
    ANY,
    BOOLEAN,
    DATE,
    DATETIME,
    NUMBER,
    TEXT,
    DataType,
    Fault,
    FlowType,
    converter,
)
from sfsim.formulas import EvaluationError, Formula, Scope
from sfsim.formulas.compiler import expression_of
from sfsim.formulas.syntax import Call, Chain, Name, Tree, parse
from sfsim.formulas.terms import Term, ValueKind
from sfsim.schema.assumptions import way_to_supply
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import FieldType
from sfsim.schema.flow_definitions import Trigger

_TEXT_OR_MERGE_FIELD = re.compile(
    r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|/\*.*?\*/|\{!([^{}]*)\}""", re.DOTALL
)
_ABOUT_THE_SAVE = re.compile(r"\b(ISNEW|ISCHANGED|PRIORVALUE)\b", re.IGNORECASE)
_KINDS = {kind.value: kind for kind in ValueKind}
_PLAINEST_FIRST = (TEXT, NUMBER, BOOLEAN, DATE, DATETIME)
_TRIALS_MAX = 700
_HUNDRED = Decimal(100)


def compile_formula(
    expression: str,
    result: FlowType,
    resolve: Callable[[str], Expression],
    shapes: FlowSchema,
    trigger: Trigger,
) -> Expression:
    """Compile a formula, which is evaluated again at each use. `resolve` compiles the names in it."""
    text = _TEXT_OR_MERGE_FIELD.sub(
        lambda found: found[0] if found[1] is None else f" {found[1]} ", expression
    )
    compiled = _compiled(text, result, resolve, shapes, trigger)
    convert, needs_prior = converter(result), bool(_ABOUT_THE_SAVE.search(text))
    is_flag = result.data is DataType.BOOLEAN

    def get(interview: Interview) -> Any:
        session = interview.session
        session.txn.meter.spend_cpu(compiled.functions * session.txn.costs.formula_function_us)
        try:
            value = compiled(
                Scope(session.world, interview, interview.before_the_save() if needs_prior else None)
            )
        except EvaluationError as error:
            raise Fault(f"The formula {expression.strip()} failed: {error}") from None
        return bool(value) if is_flag else convert(value, session.zone)

    return Expression(result, get)


def _compiled(
    text: str, result: FlowType, resolve: Callable[[str], Expression], shapes: FlowSchema, trigger: Trigger
) -> Formula:
    used = {name: resolve(name) for name in _names_in(parse(text))}
    is_process = trigger is Trigger.PROCESS
    terms = {name: _term(value, has_short_ids=is_process) for name, value in used.items()}
    if missing := {name: value.missing for name, value in used.items() if value.missing}:
        if text.strip() in missing:
            missing[text.strip()].hint(result)
        _find_types(shapes.schema, text, terms, missing)
        raise shapes.missing_errors[0]
    try:
        return expression_of(shapes.schema, text, terms.__getitem__)
    except InputError as error:
        fields = (value.type.field for value in used.values())
        if guessed := next((each for each in fields if each and each.inferred), None):
            raise wrong_guess(error.cause, guessed.name) from None
        raise


def _names_in(tree: Tree) -> Iterator[str]:
    if isinstance(tree, Name):
        yield tree.text
    for each in (
        tree.arguments if isinstance(tree, Call) else tree.operands if isinstance(tree, Chain) else ()
    ):
        yield from _names_in(each)


def _find_types(schema: Schema, text: str, terms: dict[str, Term], missing: dict[str, MissingName]) -> None:
    """Infer the types of missing fields: try combinations, simplest first, until the formula compiles."""
    alike = ([each] * len(missing) for each in _PLAINEST_FIRST)
    for types in islice(chain(alike, product(_PLAINEST_FIRST, repeat=len(missing))), _TRIALS_MAX):
        found = {
            name: Term(ValueKind(of.data), lambda scope: None)
            for name, of in zip(missing, types, strict=True)
        }
        with suppress(InputError):
            expression_of(schema, text, (terms | found).__getitem__)
            for each, of in zip(missing.values(), types, strict=True):
                each.hint(ANY if of is TEXT else of)  # Text is the default, so it needs no hint.
            return


def wrong_guess(cause: str, field: str) -> Unsupported:
    """A type error on a field whose type sfsim assumed.

    It is Unsupported, because the project may well be right.
    """
    return Unsupported(f"{cause}, but the type of {field} is assumed", fix=way_to_supply("fields"))


def _term(value: Expression, *, has_short_ids: bool) -> Term:
    """Present a value as formulas see it: empty text is blank, 50% is 0.5, and in a process an Id has 15
    characters.
    """
    get, field = value.get, value.type.field
    if value.type.is_collection or value.type.data not in _KINDS:  # only ISBLANK makes sense of these
        return Term(ValueKind.TEXT, lambda scope: "set" if get(cast(Interview, scope.row)) else None)
    is_percent = field is not None and field.type is FieldType.PERCENT
    is_short_id = value.type.is_id and has_short_ids
    blank = False if value.type.data is DataType.BOOLEAN else None

    def run(scope: Scope) -> Any:
        found = get(cast(Interview, scope.row))
        if found is None or found == "":
            return blank
        return found / _HUNDRED if is_percent else found[:15] if is_short_id else found

    return Term(_KINDS[value.type.data], run, field.type if field else None)
