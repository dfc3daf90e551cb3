"""Runs the shipped probes in sfsim alone. docs/reference/parity.md has their format."""

import re
from datetime import date, datetime, time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from support import NOW, write_files

from sfsim import Org, PlatformError, Unsupported
from sfsim.apex.syntax.source import CompileError
from sfsim.apex.testing.results import Outcome
from sfsim.database.observers import Observer
from sfsim.remote.parity.probes import shipped_probes
from sfsim.remote.parity.running import add_project

PROBES = shipped_probes()
FILES = {probe.name.partition("/")[0]: probe.file for probe in PROBES}
APEX = [probe for probe in PROBES if probe.entry.output is not None]
QUERIES = [probe for probe in PROBES if probe.entry.query]

_STEP = re.compile(r"^-- (next|test|advance \w+)\n", re.MULTILINE)


def topic_of(probe):
    return probe.name.partition("/")[0]


def new_org(topic, **settings):
    """The org that a file of probes describes."""
    file = FILES[topic]
    org = Org(**{"now": NOW} | file.org | settings)
    if any(probe.needs_project for probe in PROBES if probe.file is file):
        add_project(org)
    _deploy(org, file.files)
    return org


org_of = cache(new_org)


def _deploy(org, files):
    if files:
        with TemporaryDirectory() as folder:
            org.deploy(write_files(Path(folder), files))


def output(org, probe):
    """The debug lines of all the probe's transactions, and after those of one that failed, its error."""
    first, *rest = _STEP.split(probe.entry.apex + "\n")
    lines = []
    for step, apex in [("next", first), *zip(rest[::2], rest[1::2], strict=True)]:
        if step.startswith("advance"):
            lines += _observed(org, org.advance, step.split()[1])
        if step == "test":
            lines += _in_test(org, apex)
        elif apex.strip():
            lines += _observed(org, org.execute, probe.file.setup + apex)
    return "\n".join(lines).rstrip("\n")


def _observed(org, action, argument):
    before, errors = len(org.trace.transactions), []
    try:
        action(argument)
    except CompileError as error:
        errors = [f"! compile: {problem.cause}" for problem in error.problems]
    except Unsupported as error:
        errors = [f"! unsupported: {error.cause}"]
    except PlatformError as error:
        errors = [f"! {error.apex_type}: {error}"]
    traces = list(org.trace.transactions)[before:]
    for trace in traces:
        yield from trace.debug
        if trace.failure and not (errors and trace is traces[-1]):
            yield f"! {trace.failure}"
    yield from errors


class _DebugLines(Observer):
    def __init__(self):
        self.lines = []

    def ended(self, txn, trace):
        self.lines += trace.debug


def _in_test(org, apex):
    _deploy(org, {"Probe.cls": f"@IsTest class Probe {{ @IsTest static void run() {{ {apex} }} }}"})
    [result] = org.run_tests(["Probe"], observer=(logged := _DebugLines()))
    return logged.lines + [f"! {result.message}"] * (result.outcome is not Outcome.PASSED)


@cache
def org_with_records(topic, fast_path):
    """Also the Id of each record that the file's setup makes, by its name."""
    org = new_org(topic, fast_path=fast_path)
    org.execute(FILES[topic].setup)
    ids = {}
    for sobject, name in (("Account", "Name"), ("Contact", "LastName")):
        ids |= {row[name]: row["Id"] for row in org.query(f"SELECT Id, {name} FROM {sobject} ALL ROWS")}
    return org, ids


def rows(org, ids, query):
    """In the query, :Acme stands for the Id of the record of that name. In the rows, @Acme does."""
    query = re.sub(r":(\w+)", lambda bind: f"'{ids[bind[1]]}'" if bind[1] in ids else bind[0], query)
    labels = {key: f"@{name}" for name, key in ids.items()}
    if query.startswith("FIND"):
        return [[each.sobject.name, *row] for each in org.search(query) for row in _table(each, labels)]
    return _table(org.select(query), labels)


def _table(result, labels):
    if result.count is not None:
        return [[str(result.count)]]
    return [[_cell(_at(record, column), labels) for column in result.columns] for record in result.records]


def _at(record, path):
    for name in path.split("."):
        record = None if record is None else record[name]
    return record


def _cell(value, labels):
    if isinstance(value, list):
        return "[" + ", ".join(_cell(child, labels) for child in value) + "]"
    if isinstance(value, dict):
        return "/".join(_cell(each, labels) for key, each in value.items() if not key.endswith("Id"))
    if isinstance(value, date | datetime | time):
        return value.isoformat().replace("+00:00", "Z")
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    return labels.get(value, str(value))
