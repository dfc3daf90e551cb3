"""Checking a formula's names and types, and turning it into a function."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from sfsim.errors import InputError, Unsupported, did_you_mean
from sfsim.formulas import functions, timing
from sfsim.formulas.logic import FORMS, check_count
from sfsim.formulas.operators import binary
from sfsim.formulas.references import Reference, resolve
from sfsim.formulas.restrictions import refused_operands, refused_outside_rules
from sfsim.formulas.syntax import NESTING_MAX, Call, Chain, Literal, Name, Tree, parse, too_deep
from sfsim.formulas.terms import (
    ARITHMETIC,
    KINDS,
    EvaluationError,
    Missing,
    Route,
    Run,
    Scope,
    Term,
    ValueKind,
    common_kind,
    stopped_by,
    unsupported_term,
)
from sfsim.schema import assumptions
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import COMPOUND_TYPES, ID_TYPES, Field, FieldType, component_keys
from sfsim.schema.geography import Point
from sfsim.schema.objects import SObjectType
from sfsim.schema.parts import ValidationRule
from sfsim.schema.unknowns import Treatment, Unknown
from sfsim.schema.values import YEARS

# What a formula belongs to. These are also the kinds of the unknowns that stand for those with errors.
FORMULA, DEFAULT, RULE = "formula of", "default of", "validation rule"
TERMS_MAX = 20_000  # including those of the formula fields that it uses
_CACHED = 4_096
_ABOUT_THE_SAVE = ("ISNEW", "ISCLONE", "ISCHANGED", "PRIORVALUE")
_LITERAL_KINDS = {
    str: ValueKind.TEXT,
    Decimal: ValueKind.NUMBER,
    bool: ValueKind.BOOLEAN,
    type(None): ValueKind.ANY,
}
_OBJECT_FIELD = re.compile(r"\$ObjectType\.(\w+)\.Fields\.(\w+)", re.IGNORECASE)
_ZERO = Decimal(0)


@dataclass(frozen=True)
class Formula:
    title: str
    run: Run
    functions: int = 0  # how many functions it has, which decides its CPU cost
    routes: frozenset[Route] = frozenset()  # the paths to the fields that it reads
    constants: tuple["Formula", ...] = ()  # its terms that are the same for every record, such as TODAY()
    reads_time: bool = False  # whether it depends on the time of day
    missing: tuple[Missing, ...] = ()
    assumptions: tuple[Unknown, ...] = ()  # about the fields that it reads

    def __call__(self, scope: Scope) -> Any:
        for assumption in self.assumptions:
            scope.world.reach(assumption)
        try:
            with localcontext(ARITHMETIC):
                return self.run(scope)
        except ZeroDivisionError:
            raise EvaluationError("Division by zero") from None
        except (ArithmeticError, ValueError):
            raise EvaluationError("a value is out of range, or in the wrong form") from None
        except Unsupported as gap:
            if gap.file is not None:  # it already describes an error in the project
                raise
            raise Unsupported(f"{self.title} uses {gap.cause}, which sfsim lacks", fix=gap.fix) from None


@lru_cache(maxsize=_CACHED)
def formula_of(schema: Schema, sobject: str, field: str, allow_missing: bool = False) -> Formula:
    """Compile a formula field. The result gives values as the field would store them.

    Like the next two functions, it raises InputError for a bad formula, unless the object already holds that
    error as an Unknown. With `allow_missing`, a custom name that the org lacks is not an error.
    """
    own = schema[sobject].by_name[field]
    source = _Origin(schema[sobject], own.formula, own.blanks_as_zero, path=((sobject, field),))
    return _compiled(schema, FORMULA, source, own, allow_missing)


@lru_cache(maxsize=_CACHED)
def default_of(schema: Schema, sobject: str, field: str, allow_missing: bool = False) -> Formula:
    own = schema[sobject].by_name[field]
    return _compiled(schema, DEFAULT, _Origin(schema[sobject], own.default_formula), own, allow_missing)


@lru_cache(maxsize=_CACHED)
def rule_of(schema: Schema, sobject: str, rule: ValidationRule, allow_missing: bool = False) -> Formula:
    source = _Origin(schema[sobject], rule.formula, in_save=True)
    return _compiled(schema, RULE, source, Field(rule.name, FieldType.CHECKBOX), allow_missing)


@lru_cache(maxsize=_CACHED)
def automation_formula(
    schema: Schema, sobject: str, kind: str, result: Field, allow_missing: bool = False
) -> Formula:
    """Compile the formula of a rule or an action. `result` has its name, its text and its result type."""
    source = _Origin(schema[sobject], result.formula, in_save=True)
    return _compiled(schema, kind, source, result, allow_missing)


def expression_of(schema: Schema, text: str, term_of: Callable[[str], Term]) -> Formula:
    """Compile a formula that belongs to no object, as in a flow. `term_of` resolves its names."""
    compiler = _Compiler(schema, term_of)
    term = compiler.term(parse(text), _Origin(schema["User"], text, in_save=True), 0)
    return Formula("a formula", term.run, max(len(compiler.functions), 1))


@dataclass(frozen=True)
class _Origin:
    sobject: SObjectType
    text: str
    blanks_as_zero: bool = False
    in_save: bool = False
    path: tuple[tuple[str, str], ...] = ()  # the formula fields that lead here
    lookups: Route | None = ()  # the lookups that lead to its record; None if that is a global such as $User


def _compiled(schema: Schema, kind: str, source: _Origin, field: Field, allow_missing: bool) -> Formula:
    name = f"{source.sobject.name}.{field.name}"
    title = f"the {kind} {name}"
    # It is not known what Salesforce refuses in the formulas of automation.
    compiler = _Compiler(schema, is_restricted=kind in (FORMULA, DEFAULT, RULE))
    for each in source.sobject.unknowns:
        if (each.kind, each.name) == (kind, name) and each.detail:
            # A save reaches a broken rule or default only if the user has left it out.
            return Formula(title, (lambda scope: None) if kind in (DEFAULT, RULE) else stopped_by(each).run)
    try:
        run = timing.with_sign_checked(compiler.whole(source, field, 0)).run
        for missing in compiler.missing:
            if missing.error and not allow_missing:
                raise missing.error
    except InputError as error:
        raise within(title, error) from None
    return Formula(
        title,
        lambda scope: _field_value(field, run(scope)),
        max(len(compiler.functions), 1),
        frozenset(compiler.routes),
        tuple(Formula(title, constant.run) for constant in compiler.constants),
        "NOW" in compiler.functions or "TIMENOW" in compiler.functions,
        tuple(compiler.missing),
        tuple(dict.fromkeys(compiler.assumptions)),
    )


def within(title: str, error: InputError) -> InputError:
    return InputError(f"in {title}: {error.cause}", line=error.line or 1, fix=error.fix)


def _field_value(field: Field, value: Any) -> Any:
    if field.type is FieldType.CHECKBOX:
        return bool(value)
    if isinstance(value, Decimal):
        value = (value * 100 if field.type is FieldType.PERCENT else value).quantize(
            Decimal(1).scaleb(-field.scale)
        )
        if value.adjusted() >= field.precision:
            raise OverflowError
        return value + 0  # never minus zero
    if isinstance(value, str):
        return value[: field.length or None].strip() or None
    if getattr(value, "year", YEARS[0]) not in YEARS:
        raise OverflowError
    return value


class _Compiler:
    def __init__(
        self, schema: Schema, term_of: Callable[[str], Term] | None = None, *, is_restricted: bool = False
    ) -> None:
        self._is_restricted = is_restricted
        self._schema = schema
        self._term_of = term_of
        self._terms = 0
        self.functions: list[str] = []
        self.routes: set[Route] = set()
        self.constants: list[Term] = []
        self.missing: list[Missing] = []
        self.assumptions: list[Unknown] = []

    def whole(self, source: _Origin, field: Field, depth: int) -> Term:
        term = self.term(parse(source.text), source, depth)
        wanted = KINDS.get(field.type, ValueKind.ANY)
        if {term.kind, wanted} == {ValueKind.DATE, ValueKind.DATETIME}:  # reported: NOW() as a date's default
            term = replace(functions.call(f"{wanted.upper()}VALUE", [term]), is_monotonic=term.is_monotonic)
        self._refuse(refused_operands("the result", [term], 1))
        common_kind("the result", term, wanted=wanted)
        return term

    def _refuse(self, errors: Iterator[InputError]) -> None:
        if self._is_restricted and (error := next(errors, None)):
            raise error

    def term(self, tree: Tree, source: _Origin, depth: int) -> Term:
        self._terms += 1
        if depth > NESTING_MAX:
            raise too_deep(tree.line)
        try:
            if self._terms > TERMS_MAX:
                raise InputError(f"with the formulas that it uses, it has more than {TERMS_MAX:,} terms")
            match tree:
                case Literal(value=value):
                    constant = None if value == "" else value
                    return Term(_LITERAL_KINDS[type(value)], lambda scope: constant)
                case Name():
                    return self._name(tree, source, depth)
                case Call(function="VLOOKUP"):
                    return self._lookup_by_name(tree, source, depth)
                case Call():
                    arguments = [self.term(each, source, depth + 1) for each in tree.arguments]
                    arguments, is_monotonic = timing.timed_arguments(tree.function, arguments)
                    return replace(self._call(tree, arguments, source), is_monotonic=is_monotonic)
                case Chain():
                    operands = [self.term(each, source, depth + 1) for each in tree.operands]
                    for symbol, pair in zip(tree.symbols, pairwise(operands), strict=True):
                        self._refuse(refused_operands(symbol, pair, tree.line))
                    operands, is_monotonic = timing.timed_operands(tree.symbols, operands)
                    return replace(_chain(tree.symbols, operands), is_monotonic=is_monotonic)
        except InputError as error:
            error.line = error.line or tree.line
            raise

    def _name(self, name: Name, source: _Origin, depth: int) -> Term:
        if self._term_of:
            return self._term_of(name.text)
        found = resolve(self._schema, source.sobject, name.text)
        term = found if isinstance(found, Term) else self._field(found, source, depth)
        if isinstance(found, Term) or found.lookups is None:
            self.constants.append(term)
        if term.missing:
            self.missing.append(term.missing)
            if term.missing.error:
                term.missing.error.line = name.line if len(source.path) < 2 else None
        if not source.in_save:
            self._refuse(refused_outside_rules(name.text, term, name.line))
        return term

    def _field(self, reference: Reference, source: _Origin, depth: int) -> Term:
        field, holder, kind = reference.field, reference.holder, KINDS[reference.field.type]
        for each in reference.sobject.unknowns:
            if "query" in each.operations and each.field in ("", field.name):
                if each.treatment is Treatment.STOPS:
                    return stopped_by(each)
                if each.kind in (assumptions.FIELD, assumptions.OBJECT):
                    self.assumptions.append(each)
        lookups = None
        if source.lookups is not None and reference.lookups is not None:
            lookups = source.lookups + reference.lookups
            self.routes.update(
                (*lookups, (reference.sobject.name, name)) for name in field.components or (field.name,)
            )
        inner = self._inner_formula(reference, source, lookups, depth) if field.formula else None
        own = inner.run if inner else _stored(field)
        blank = _ZERO if kind is ValueKind.NUMBER and source.blanks_as_zero else field.blank

        def run(scope: Scope) -> Any:
            if holder:
                scope = Scope(scope.world, holder(scope))
            value = own(scope) if scope.row or not holder else None
            return blank if value is None else value

        return Term(kind, run, field.type, reference.lookups, is_monotonic=bool(inner and inner.is_monotonic))

    def _inner_formula(self, reference: Reference, outer: _Origin, lookups: Route | None, depth: int) -> Term:
        """Inline a formula field that another formula uses. Its result is not rounded."""
        sobject, field = reference.sobject, reference.field
        if (step := (sobject.name, field.name)) in outer.path:
            raise InputError(f"{sobject.name}.{field.name} depends on itself")
        source = _Origin(
            sobject, field.formula, field.blanks_as_zero, path=(*outer.path, step), lookups=lookups
        )
        try:
            return self.whole(source, field, depth + 1)
        except InputError as error:
            error.line = None  # so that the line of the field's name is used instead
            if not error.cause.startswith("through "):
                error.cause = f"through {field.name}: {error.cause}"
            raise

    def _lookup_by_name(self, call: Call, source: _Origin, depth: int) -> Term:
        """VLOOKUP($ObjectType.Zip__c.Fields.City__c, $ObjectType.Zip__c.Fields.Name, text)"""
        check_count(call.function, call.arguments, 3)
        self.functions.append(call.function)
        if not source.in_save:
            raise InputError("VLOOKUP can be used only in a validation rule")
        result, key = (_OBJECT_FIELD.fullmatch(getattr(each, "text", "")) for each in call.arguments[:2])
        if not (result and key and key[1].lower() == result[1].lower() and key[2].lower() == "name"):
            raise InputError(
                "VLOOKUP takes a field and the Name of one object, as $ObjectType.X__c.Fields.Name"
            )
        sobject, wanted = self._schema.get(result[1]), self.term(call.arguments[2], source, depth + 1)
        if sobject is None:
            return unsupported_term(f"the object {result[1]}")
        value = self._name(
            Name(call.line, result[2]), _Origin(sobject, "", in_save=True, lookups=None), depth
        )

        def run(scope: Scope) -> Any:
            name = wanted.run(scope)
            row = scope.world.named(sobject, str(name)) if name is not None else {}
            return value.run(Scope(scope.world, row)) if row else None

        return Term(value.kind, run)

    def _call(self, call: Call, arguments: list[Term], source: _Origin) -> Term:
        name = call.function
        self.functions.append(name)
        self._refuse(refused_operands(name, arguments, call.line))
        if name in FORMS:
            return FORMS[name](name, arguments)
        if name == "TODAY":
            self.constants.append(functions.call(name, arguments))
        if name == "TIMENOW":
            return timing.never_steady(functions.call(name, arguments))
        if name in functions.FUNCTIONS:
            return functions.call(name, arguments)
        if name in functions.LACKING:
            return unsupported_term(f"the function {name}")
        if name not in _ABOUT_THE_SAVE:
            known = [*FORMS, *functions.FUNCTIONS, *functions.LACKING, *_ABOUT_THE_SAVE]
            raise InputError(f"there is no function {name}", fix=did_you_mean(name, known))
        if not source.in_save:
            raise InputError(f"{name} can be used only in a validation rule")
        return _about_the_save(name, arguments)


def _stored(field: Field) -> Run:
    """Read a field as formulas see it: an Id has 15 characters, and 50% is 0.5."""
    name = field.name
    if field.type in ID_TYPES:
        return lambda scope: (value := scope.row.get(name)) and value[:15]
    if field.type in (FieldType.PERCENT, FieldType.INTEGER):
        unit = Decimal(100 if field.type is FieldType.PERCENT else 1)
        return lambda scope: None if (value := scope.row.get(name)) is None else value / unit
    if field.type in COMPOUND_TYPES:
        parts = {key: component for component, key in component_keys(field).items()}
        return partial(_point, parts.get("latitude", ""), parts.get("longitude", ""))
    return lambda scope: scope.row.get(name)


def _point(latitude: str, longitude: str, scope: Scope) -> Point | None:
    north, east = scope.row.get(latitude), scope.row.get(longitude)
    return None if north is None or east is None else (float(north), float(east))


def _about_the_save(name: str, arguments: list[Term]) -> Term:
    """Documented: on insert nothing has changed, and the prior value is the present one."""
    check_count(name, arguments, int(name in ("ISCHANGED", "PRIORVALUE")))
    if not arguments:
        return Term(ValueKind.BOOLEAN, lambda scope: name == "ISNEW" and not scope.old)
    (term,) = arguments

    def prior(scope: Scope) -> Any:
        return term.run(Scope(scope.world, scope.old or scope.row))

    if name == "PRIORVALUE":
        # It is no longer the field itself, so a picklist's prior value can be compared with text.
        return replace(term, run=prior, lookups=None)
    return Term(ValueKind.BOOLEAN, lambda scope: prior(scope) != term.run(scope))


def _chain(symbols: list[str], operands: list[Term]) -> Term:
    if connective := {"&&": "AND", "||": "OR"}.get(symbols[0]):
        return FORMS[connective](connective, operands)
    # Salesforce's guide and its open formula engine disagree on the order.
    if "^" in symbols and len(set(symbols)) > 1:
        return unsupported_term("^ beside * or / without parentheses", "put the power in parentheses")
    kind, first, steps = operands[0].kind, operands[0].run, []
    for symbol, operand in zip(symbols, operands[1:], strict=True):
        kind, apply = binary(kind, symbol, operand.kind)
        steps.append((apply, operand.run))

    def run(scope: Scope) -> Any:
        value = first(scope)
        for apply, operand in steps:
            value = apply(value, operand(scope))
        return value

    return Term(kind, run)
