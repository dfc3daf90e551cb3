"""Writing debug logs in the layout of real ones. An event is its text, or (milliseconds, text)."""

HEADER = "64.0 APEX_CODE,FINE;APEX_PROFILING,FINE;CALLOUT,INFO;DB,INFO;SYSTEM,NONE;WORKFLOW,FINER"
JOB = "acme.RecalcBatch"
METHODS = {
    "start": "Database.QueryLocator start(Database.BatchableContext)",
    "execute": "void execute(Database.BatchableContext, List<Account>)",
    "finish": "void finish(Database.BatchableContext)",
    "queueable": "void execute(System.QueueableContext)",
}
COUNTERS = {
    "queries": ("Number of SOQL queries", 200),
    "rows": ("Number of query rows", 50_000),
    "saves": ("Number of DML statements", 150),
    "saved": ("Number of DML rows", 10_000),
    "cpu": ("Maximum CPU time", 60_000),
    "heap": ("Maximum heap size", 12_000_000),
    "callouts": ("Number of callouts", 100),
    "jobs": ("Number of queueable jobs added to the queue", 1),
}
IN_PACKAGE = "ENTERING_MANAGED_PKG|acme"
CONTACTS = "SELECT Id FROM Contact WHERE AccountId = :tmpVar1"


def query(text=CONTACTS, rows=0, line=14, subqueries=0):
    begin = f"SOQL_EXECUTE_BEGIN|[{line}]|Aggregations:{subqueries}|{text}"
    return [begin, f"SOQL_EXECUTE_END|[{line}]|Rows:{rows}"]


def save(rows, *inside, sobject="Account"):
    return [f"DML_BEGIN|[30]|Op:Update|Type:{sobject}|Rows:{rows}", *inside, "DML_END|[30]"]


def trigger(*inside):
    unit = "Own on Account trigger event AfterUpdate|__sfdc_trigger/Own"
    return [f"CODE_UNIT_STARTED|[EXTERNAL]|01q000000000001|{unit}", *inside, f"CODE_UNIT_FINISHED|{unit}"]


def totals(**by_namespace):
    """Each namespace with its counters. `own` is the org's."""
    events = ["CUMULATIVE_LIMIT_USAGE"]
    for name, used in by_namespace.items():
        lines = [f"  {label}: {used.get(key, 0)} out of {most}" for key, (label, most) in COUNTERS.items()]
        events.append(
            "\n".join([f"LIMIT_USAGE_FOR_NS|{'(default)' if name == 'own' else name}|", *lines, ""])
        )
    return [*events, "CUMULATIVE_LIMIT_USAGE_END"]


def log(*events, method="execute", name=JOB, second=0, header=HEADER):
    unit = [f"CODE_UNIT_STARTED|[EXTERNAL]|01p000000000001|{name}", *events, f"CODE_UNIT_FINISHED|{name}"]
    entry = f"External entry point: global {METHODS.get(method)}: executed 1 time in 9 ms"
    profile = [f"CUMULATIVE_PROFILING|method invocations|\n{entry}"] if method else []
    lines, ns = [header], 0
    for event in ("EXECUTION_STARTED", *unit, "EXECUTION_FINISHED", *profile):
        wait_ms, text = event if isinstance(event, tuple) else (0, event)
        ns += wait_ms * 1_000_000 + 1_000
        lines.append(f"{2 + second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.7 ({ns})|{text}")
    return "\n".join([*lines, ""])


def chunk(records, each=1, fixed=0, *, events=(), cpu=900, heap=50_000, more=None, **options):
    """It runs `each` queries for each record and `fixed` others, and saves the records."""
    work = [IN_PACKAGE, *query("SELECT Id FROM acme__Rule__c", line=9) * fixed, *query() * (each * records)]
    used = {"queries": fixed + each * records, "saves": 1, "saved": records, **(more or {})}
    blocks = totals(own={"cpu": cpu, "heap": heap}, acme=used)
    return log(*work, *save(records), *events, *blocks, **options)


def dead_chunk(error="System.LimitException: acme:Too many SOQL queries: 201", **options):
    fatal = f"FATAL_ERROR|{error}\n\n(acme)"
    return log(IN_PACKAGE, *query() * 201, fatal, *totals(own={}, acme={"queries": 201}), **options)


def start(selected, **options):
    found = query("SELECT Id FROM Account", selected)
    return log(IN_PACKAGE, *found, *totals(acme={"queries": 1}), **{"method": "start"} | options)
