"""Reads Salesforce's debug logs, to find a safe batch size for a job whose code is hidden.

Start at `read_log`, which turns a file into `LoggedTransaction`s. These hold counts, times and the names of
code and metadata, but no record values (see `redaction`), so anything made from them can be shown or stored.
`jobs` and `runs` group them, and `sizing` recommends a size.

`debug_log` goes the other way: it writes sfsim's own transactions in the platform's format.
"""

from sfsim.logs.reader import NotALog, read_log
from sfsim.logs.text import LOG_BYTES_MAX, is_log
from sfsim.logs.transaction import (
    Automation,
    JobStep,
    LogGap,
    LoggedFailure,
    LoggedTransaction,
    Statement,
    StatementKind,
)

__all__ = [
    "LOG_BYTES_MAX",
    "Automation",
    "JobStep",
    "LogGap",
    "LoggedFailure",
    "LoggedTransaction",
    "NotALog",
    "Statement",
    "StatementKind",
    "is_log",
    "read_log",
]
