"""The one formula evaluator, for formula fields, defaults, validation rules and automation."""

from sfsim.formulas.compiler import Formula, automation_formula, default_of, formula_of, rule_of
from sfsim.formulas.terms import EvaluationError, FormulaContext, Route, Scope

__all__ = [
    "EvaluationError",
    "Formula",
    "FormulaContext",
    "Route",
    "Scope",
    "automation_formula",
    "default_of",
    "formula_of",
    "rule_of",
]
