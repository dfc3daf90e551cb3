"""Reading Salesforce's debug logs, and what they say about a job whose code is hidden.

`read_log` turns a file into `LoggedTransaction`s. These hold counts, times and the names of code and
metadata. No value from a record gets into them, so whatever is made from them can be shown or stored.
"""

from sfsim.logs.reader import NoLog, read_log
from sfsim.logs.text import LOG_BYTES_MAX, is_log
from sfsim.logs.transaction import (
    Automation,
    Gap,
    LoggedFailure,
    LoggedTransaction,
    Statement,
    StatementKind,
    Step,
)

__all__ = [
    "LOG_BYTES_MAX",
    "Automation",
    "Gap",
    "LoggedFailure",
    "LoggedTransaction",
    "NoLog",
    "Statement",
    "StatementKind",
    "Step",
    "is_log",
    "read_log",
]
