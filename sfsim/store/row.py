"""What a table holds."""

from typing import Any

# A row never changes once it is stored, and a null is an absent key. The rows of a large table are not
# dicts but `LazyRow`s, which act like them. So use `row.copy()` and `row.get(name)`: `dict(row)` and
# walking a row's keys fetch every column, and `dict.get(row, name)` fails.
Row = dict[str, Any]
