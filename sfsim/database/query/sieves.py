"""Parts of a filter that DuckDB's copy can answer, where it cannot answer the whole query.

Python then tests only the rows that pass them, for sharing and all else.
"""

from sqlglot import exp

from sfsim.database.query.fast_path import Parameters, conjuncts, passes_null
from sfsim.database.query.prepared import Prepared
from sfsim.database.query.reading import VisibleRows


def own_tests(query: Prepared) -> list[exp.Expr]:
    return [test for test in conjuncts(query.plan.where) if query.part([test]).reads_own_rows_only]


def sieve_tests(query: Prepared, visible: VisibleRows, parameters: Parameters) -> list[exp.Expr]:
    """The copy knows no sharing, so a test that may hold just because a parent is hidden is left out."""

    def fails_without_parent(node: exp.Expr, is_negated: bool) -> bool:
        if isinstance(node, exp.Not):
            return fails_without_parent(node.this, not is_negated)
        if isinstance(node, exp.And | exp.Or):
            return fails_without_parent(node.this, is_negated) and fails_without_parent(
                node.expression, is_negated
            )
        path = query.plan.terms[node.this.name].path
        return not path.lookups or passes_null(node, path, parameters) == is_negated

    parts = [(test, query.part([test]).dependencies) for test in conjuncts(query.plan.where)]
    return [
        test
        for test, dependencies in parts
        if dependencies.can_be_copied(visible)
        or (dependencies.are_known and fails_without_parent(test, False))
    ]
