"""Whole commands on orgs that are too large for memory. DuckDB writes their exports."""

import subprocess
import sys
from pathlib import Path

from harness import NOW, Cost, command, timed

FIELDS, FORMULAS = 200, 15
_CHILDREN_PER_PARENT = 1
_XML = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<{0} xmlns="http://soap.sforce.com/2006/04/metadata">{1}</{0}>\n'
)
_NUMBER = "<precision>16</precision><scale>2</scale>"
# The fields take turns. Each kind has its metadata, and SQL that makes a value of a random number n.
_KINDS = (
    ("Text", "<type>Text</type><length>80</length>", "'text ' || (n % 1000000)"),
    ("Amount", f"<type>Number</type>{_NUMBER}", "(n % 1000000 / 100)::DECIMAL(16, 2)"),
    ("Day", "<type>Date</type>", "DATE '2020-01-01' + (n % 2500)::INT"),
    ("Code", "<type>Text</type><length>20</length>", "'code ' || (n % 7)"),
    (
        "Time",
        "<type>DateTime</type>",
        "strftime(TIMESTAMP '2020-01-01' + to_seconds(n % 200000000), '%xT%X.000Z')",
    ),
)
_FORMULAS = (
    ("Number", "Amount{a}__c * 1.2 + Amount{b}__c"),
    ("Text", "IF(ISBLANK(Text{t}__c), Name, LEFT(Text{t}__c, 5)) &amp; Owner:User.LastName"),
    ("Number", "TODAY() - Day{d}__c"),
)
_BATCH = """\
public class {name} implements Database.Batchable<SObject> {{
    public Database.QueryLocator start(Database.BatchableContext context) {{
        return Database.getQueryLocator([{query}]);
    }}
    public void execute(Database.BatchableContext context, List<{object}> scope) {{
        {work}
        update scope;
    }}
    public void finish(Database.BatchableContext context) {{}}
}}
"""
_TOUCH = "for (Wide__c each : scope) { each.Amount1__c = (each.Amount1__c ?? 0) + 1; }"
_TRIGGER = """\
trigger OnWide on Wide__c (before update, after update) {
    for (Wide__c each : Trigger.new) {
        if (Trigger.isBefore && each.Amount1__c != Trigger.oldMap.get(each.Id).Amount1__c) {
            each.Code3__c = each.Formula0__c > 100 ? 'high' : 'low';
        }
    }
}
"""
_SUM_UP = """\
Map<Id, Parent__c> byId = new Map<Id, Parent__c>(scope);
        for (Child__c each : [SELECT Parent__c, Amount__c FROM Child__c WHERE Parent__c IN :scope]) {
            Parent__c parent = byId.get(each.Parent__c);
            parent.Total__c = (parent.Total__c ?? 0) + each.Amount__c;
        }"""


def load(rows: int) -> Cost:
    export, org = _wide_export(rows), _new_org(f"wide-{rows}")
    return command("data", "load", export, "--object", "Wide__c", *org, shows=f"{rows:,}")


def load_in_duckdb(rows: int) -> Cost:
    export = _wide_export(rows)
    return timed(
        lambda: _duckdb(f"ATTACH 'plain-{rows}.duckdb' AS plain; CREATE TABLE plain.wide AS FROM '{export}'")
    )


def count(rows: int) -> Cost:
    return command("query", "SELECT COUNT() FROM Wide__c", *_wide_org(rows), shows=str(rows))


def count_in_duckdb(rows: int) -> Cost:
    file = _wide_org(rows)[1]
    return timed(lambda: _duckdb(f"ATTACH '{file}' AS org (READ_ONLY); SELECT count(*) FROM org.Wide__c"))


def first(rows: int) -> Cost:
    return command(
        "query", "SELECT Name, Text0__c, Formula0__c FROM Wide__c LIMIT 1", *_wide_org(rows), shows="Row 0"
    )


def batch(rows: int) -> Cost:
    return command("batch", "run", "Touch", *_wide_org(rows), shows=_all_chunks(rows))


def children(parents: int) -> Cost:
    """The children lie in no order, so each chunk's are scattered over their whole table."""
    folder, org = Path(f"narrow-{parents}"), _new_org(f"narrow-{parents}")
    folder.mkdir()
    _export(
        folder / "Parent__c.csv",
        f"SELECT {_id('a01', 'i')} Id, 'Row ' || i AS Name FROM range({parents}) r(i)",
    )
    lookup = _id("a01", f"hash(i) % {parents}")
    columns = f"{_id('a02', 'i')} Id, 'Row ' || i AS Name, {lookup} Parent__c, i % 100 Amount__c"
    _export(folder / "Child__c.csv", f"SELECT {columns} FROM range({parents * _CHILDREN_PER_PARENT}) r(i)")
    command("data", "load", folder, *org)
    return command("batch", "run", "SumUp", *org, shows=_all_chunks(parents))


def _all_chunks(rows: int) -> str:
    return f"{rows // 200:,} of {rows // 200:,}"


def _wide_org(rows: int) -> tuple[str, str]:
    if not Path(f"wide-{rows}.duckdb").exists():
        load(rows)
    return "--org", f"wide-{rows}.duckdb"


def _wide_export(rows: int) -> Path:
    if not (path := Path(f"wide-{rows}.csv")).exists():
        columns = [f"{_id('a00', 'i')} Id", "'Row ' || i AS Name"]
        for number in range(FIELDS):
            name, _, sql = _KINDS[number % len(_KINDS)]
            value = sql.replace("(n %", f"(hash(i, {number}) %")
            columns.append(f"CASE WHEN hash(i + 1, {number}) % 1000 < 500 THEN {value} END {name}{number}__c")
        _export(path, f"SELECT {', '.join(columns)} FROM range({rows}) r(i)")
    return path


def _id(prefix: str, number: str) -> str:
    return f"'{prefix}5g' || lpad(({number})::TEXT, 10, '0') || 'AAA'"


def _export(path: Path, sql: str) -> None:
    _duckdb(f"COPY ({sql}) TO '{path}' (FORCE_QUOTE *)")


def _duckdb(sql: str) -> None:
    """In a process of its own: a command that this process starts would inherit its peak memory."""
    program = "import duckdb, sys; duckdb.execute('SET enable_progress_bar = false; ' + sys.argv[1])"
    subprocess.run([sys.executable, "-c", program, sql], check=True)


def _new_org(name: str) -> tuple[str, str]:
    org = "--org", f"{name}.duckdb"
    command("init", "--force", "--now", NOW, "--project", _project(), *org)
    command("settings", "storage_limit_mb=100000", *org)
    return org


def _project() -> Path:
    fields = {f"{kind[0]}{n}": kind[1] for n in range(FIELDS) for kind in [_KINDS[n % len(_KINDS)]]}
    for n in range(FORMULAS):
        kind, formula = _FORMULAS[n % len(_FORMULAS)]
        text = formula.format(t=5 * n, a=5 * n + 1, d=5 * n + 2, b=5 * n + 6)
        fields[f"Formula{n}"] = f"<type>{kind}</type><formula>{text}</formula>{_NUMBER * (kind == 'Number')}"
    lookup = (
        "<type>Lookup</type><referenceTo>Parent__c</referenceTo><relationshipName>Children</relationshipName>"
    )
    files = {
        "objects/Wide__c.object": _object(fields),
        "objects/Parent__c.object": _object({"Total": _KINDS[1][1]}),
        "objects/Child__c.object": _object({"Parent": lookup, "Amount": _KINDS[1][1]}),
        "classes/Touch.cls": _BATCH.format(
            name="Touch", object="Wide__c", query="SELECT Amount1__c FROM Wide__c", work=_TOUCH
        ),
        "classes/SumUp.cls": _BATCH.format(
            name="SumUp", object="Parent__c", query="SELECT Total__c FROM Parent__c", work=_SUM_UP
        ),
        "triggers/OnWide.trigger": _TRIGGER,
    }
    for name, text in files.items():
        (path := Path("large", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return Path("large")


def _object(fields: dict[str, str]) -> str:
    parts = (
        f"<fields><fullName>{name}__c</fullName><label>{name}</label>{rest}</fields>"
        for name, rest in fields.items()
    )
    head = "<label>Row</label><nameField><type>Text</type></nameField><sharingModel>ReadWrite</sharingModel>"
    return _XML.format("CustomObject", head + "".join(parts))
