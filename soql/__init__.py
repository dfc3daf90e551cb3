"""SOQL: text is parsed, checked against a schema into a plan, and translated to DuckDB SQL."""

from sfsim.soql.checker import check
from sfsim.soql.plan import CheckOptions, ResultKind, Statement
from sfsim.soql.source import SoqlError

__all__ = ["CheckOptions", "ResultKind", "SoqlError", "Statement", "check"]
