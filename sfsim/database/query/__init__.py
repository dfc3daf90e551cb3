"""Running SOQL. The engine meters nothing: it says what a query used, and the transaction charges that."""

from sfsim.database.query.engine import Caller, QueryEngine, QueryResult

__all__ = ["Caller", "QueryEngine", "QueryResult"]
