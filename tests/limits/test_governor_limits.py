"""Figures are documented (Apex Developer Guide) and texts reported, unless a test says otherwise."""

import re
from contextlib import suppress

import pytest
from support import NOW, add_accounts, org_with, trigger_on

from sfsim import Org, PlatformError
from sfsim.packages import Batchable, Field, Limit, Package, Queueable, Schedulable, custom_setting


def queries(txn, count, soql="SELECT Id FROM Account"):
    for _ in range(count):
        txn.query(soql)


def statements(txn, count):
    for _ in range(count):
        txn.insert(txn.new("Account", Name="x"))


def rows(txn, count):
    txn.insert([txn.new("Account", Name="x") for _ in range(count)])


def subqueries(txn, count):
    children = ", ".join(f"(SELECT Id FROM {name})" for name in ("Contacts", "Cases", "Tasks", "Events"))
    queries(txn, count // 4, f"SELECT {children} FROM Account")
    queries(txn, count % 4, "SELECT (SELECT Id FROM Contacts) FROM Account")


def synchronously(work, **settings):
    org = org_with(**settings)
    with suppress(PlatformError), org.transaction() as txn:
        work(txn)
    return org.trace.transactions[-1]


def in_a_chunk(work, **settings):
    class Job(Batchable):
        def start(self, txn):
            return [1]

        def execute(self, txn, scope):
            work(txn)

    org = org_with(Job, **settings)
    org.run_batch("Job")
    return next(trace for trace in org.trace.transactions if trace.origin.chunk)


def on_schedule(work, **settings):
    class Job(Schedulable):
        def on_schedule(self, txn):
            work(txn)

    org = org_with(Job, **settings)
    org.schedule("Job", "0 30 12 * * ?", "Job")
    org.advance("1h")
    return org.trace.transactions[-1]


def queued(work, **settings):
    class Job(Queueable):
        def run(self, txn):
            work(txn)

    org = org_with(Job, **settings)
    with org.transaction() as txn:
        txn.enqueue(Job())
    org.advance("1m")
    return org.trace.transactions[-1]


def cpu(txn, ms):
    txn.cpu(ms)


def heap(txn, size):
    txn.hold(size - txn.used(Limit.HEAP_BYTES))


@pytest.mark.parametrize(
    ("run", "use", "maximum", "message", "release"),
    [
        (synchronously, queries, 100, "Too many SOQL queries: 101", 68),
        (in_a_chunk, queries, 200, "Too many SOQL queries: 201", 68),
        (on_schedule, queries, 100, "Too many SOQL queries: 101", 68),
        (queued, queries, 200, "Too many SOQL queries: 201", 68),
        (on_schedule, cpu, 10_000, "Apex CPU time limit exceeded", 68),
        (queued, cpu, 60_000, "Apex CPU time limit exceeded", 68),
        (synchronously, subqueries, 300, "Too many aggregate queries: 301", 68),  # the text is assumed
        (in_a_chunk, subqueries, 600, "Too many aggregate queries: 601", 68),
        (synchronously, statements, 150, "Too many DML statements: 151", 68),
        (in_a_chunk, statements, 150, "Too many DML statements: 151", 68),
        (synchronously, rows, 10_000, "Too many DML rows: 10001", 68),
        (in_a_chunk, rows, 10_000, "Too many DML rows: 10001", 68),
        (synchronously, cpu, 10_000, "Apex CPU time limit exceeded", 68),
        (in_a_chunk, cpu, 60_000, "Apex CPU time limit exceeded", 68),
        (synchronously, heap, 6_000_000, "Apex heap size too large: 6000001", 67),
        (in_a_chunk, heap, 12_000_000, "Apex heap size too large: 12000001", 67),
        (synchronously, heap, 10_000_000, "Apex heap size too large: 10000001", 68),  # reported
        (in_a_chunk, heap, 25_000_000, "Apex heap size too large: 25000001", 68),
    ],
)
def test_a_limit_can_be_reached_but_not_passed(run, use, maximum, message, release):
    assert run(lambda txn: use(txn, maximum), release=release).failure is None
    failure = run(lambda txn: use(txn, maximum + 1), release=release).failure
    assert str(failure) == f"System.LimitException: {message}"


def test_the_message_shows_the_limit_plus_one_and_a_failing_statement_adds_no_rows():
    assert synchronously(lambda txn: rows(txn, 20_000)).failure.message == "Too many DML rows: 10001"
    usage = synchronously(lambda txn: statements(txn, 200)).usage
    assert (usage.used(Limit.DML_STATEMENTS), usage.used(Limit.DML_ROWS)) == (151, 150)


def test_query_rows_and_locator_rows():
    org = org_with()
    add_accounts(org, 1000)
    for call, count, message in (
        ("query", 50, "query rows: 50001"),
        ("locator", 10, "query locator rows: 10001"),
    ):
        with pytest.raises(PlatformError, match=f"^Too many {message}$"), org.transaction() as txn:
            for _ in range(count):
                getattr(txn, call)("SELECT Id FROM Account")
            txn.debug("reached")
            getattr(txn, call)("SELECT Id FROM Account LIMIT 1")
        assert org.trace.transactions[-1].debug == ["reached"]


@pytest.mark.parametrize(
    ("evidence", "work", "expected"),
    [
        ("documented", lambda txn: txn.query("SELECT Id FROM Contact"), (1, 3, 0)),
        ("assumed", lambda txn: txn.query("SELECT Account.Name FROM Contact"), (1, 3, 0)),
        ("documented", lambda txn: txn.query("SELECT (SELECT Id FROM Contacts) FROM Account"), (1, 4, 0)),
        ("documented", lambda txn: txn.count("SELECT COUNT() FROM Contact"), (1, 1, 0)),
        ("documented", lambda txn: txn.query("SELECT COUNT(Id) FROM Contact GROUP BY AccountId"), (1, 1, 0)),
        ("documented", lambda txn: txn.query("SELECT MAX(LastName) FROM Contact"), (1, 3, 0)),
        ("documented", lambda txn: txn.setting("Knobs__c"), (0, 0, 0)),
        ("reported", lambda txn: txn.insert([]), (0, 0, 0)),
        ("documented", lambda txn: txn.rollback(txn.savepoint()), (0, 0, 2)),
    ],
)
def test_what_counts(evidence, work, expected):
    org = org_with(objects=[custom_setting("Knobs__c", [Field("On__c", "checkbox")])])
    org.insert("Contact", [{"LastName": "x", "AccountId": add_accounts(org, 1)[0]}] * 3)
    with org.transaction() as txn:
        work(txn)
        assert tuple(map(txn.used, (Limit.QUERIES, Limit.QUERY_ROWS, Limit.DML_STATEMENTS))) == expected


@pytest.mark.parametrize("run", [synchronously, in_a_chunk])
@pytest.mark.parametrize("afterwards", [lambda txn: None, lambda txn: 1 / 0, lambda txn: rows(txn, 1)])
def test_a_bare_except_does_not_save_a_transaction(run, afterwards):
    def work(txn):
        with suppress(BaseException):
            statements(txn, 151)
        afterwards(txn)

    assert run(work).failure.message == "Too many DML statements: 151"


@pytest.mark.parametrize("swallows", [True, False])
def test_a_limit_in_a_trigger_rolls_back_even_a_partial_save(swallows):
    """Assumed."""

    @trigger_on("Contact", "after insert")
    def greedy(txn, context):
        with suppress(*[BaseException] * swallows):
            queries(txn, 101)
        context.new[0].add_error("No.")

    org = org_with(greedy)
    with pytest.raises(PlatformError, match=r"^Too many SOQL queries: 101$"), org.transaction() as txn:
        rows(txn, 1)
        txn.insert([txn.new("Contact", LastName=name) for name in "ab"], all_or_none=False)
    assert org.query("SELECT COUNT() FROM Account") == 0
    assert org.trace.transactions[-1].usage.used(Limit.QUERIES) == 101


def org_of_packages(count, work, certified=True):
    def package(n):
        trigger = trigger_on("Contact", "before insert")(lambda txn, context: work(txn))
        return Package(f"p{n:02}", classes=[trigger], namespace=f"ns{n:02}", certified=certified)

    return Org(now=NOW, packages=[package(n) for n in range(count)])


def add_contact(org, queries_before=0):
    with org.transaction() as txn:
        queries(txn, queries_before)
        txn.insert(txn.new("Contact", LastName="x"))


def test_a_certified_package_has_its_own_counters_but_shares_cpu():
    add_contact(org_of_packages(2, lambda txn: queries(txn, 100)), queries_before=100)
    with pytest.raises(PlatformError, match=r"^ns00:Too many SOQL queries: 101$"):
        add_contact(org_of_packages(1, lambda txn: queries(txn, 101)))
    with pytest.raises(PlatformError, match=r"^Too many SOQL queries: 101$"):
        add_contact(org_of_packages(2, lambda txn: queries(txn, 51), certified=False))
    with pytest.raises(PlatformError, match=r"^Apex CPU time limit exceeded$"):
        add_contact(org_of_packages(2, lambda txn: txn.cpu(5_001)))


def test_all_namespaces_together_get_eleven_allowances():
    org = org_of_packages(11, lambda txn: queries(txn, 100))
    add_contact(org)
    with pytest.raises(PlatformError, match=r"^Too many SOQL queries: 1101$"):
        add_contact(org, queries_before=1)


def test_usage_is_told_by_place():
    def work(txn):
        txn.query("SELECT Id FROM Contact")
        queries(txn, 100)

    trace = synchronously(work)
    (top, most), (other, least) = trace.usage.places(Limit.QUERIES)
    assert (top, most, least) == (("queries", queries.__code__.co_firstlineno + 2), 100, 1)
    assert other[0].endswith("work")
    assert (trace.usage.breached, trace.failure.stack) == (Limit.QUERIES, f"queries, line {top[1]}")


def test_costs_can_be_calibrated_and_waiting_is_not_cpu():
    trace = synchronously(lambda txn: queries(txn, 10), costs={"query_us": 2_000, "query_wait_us": 5_000})
    assert (trace.usage.used(Limit.CPU_MS), trace.duration_ms) == (20, 70)


def test_the_debug_log_has_the_platforms_block():
    """Reported."""
    org = org_of_packages(1, lambda txn: queries(txn, 101))
    with suppress(PlatformError):
        add_contact(org, queries_before=2)
    log = org.debug_log()
    lines = re.sub(r"(?m)^12:00:0\d\.\d{1,3} \(\d+\)\|", "|", log).splitlines()
    start = lines.index("|CUMULATIVE_LIMIT_USAGE")
    assert [re.sub(r"time: \d+", "time: n", line) for line in lines[start + 1 : start + 18]] == [
        "|LIMIT_USAGE_FOR_NS|(default)|",
        "  Number of SOQL queries: 2 out of 100",
        "  Number of query rows: 0 out of 50000",
        "  Number of SOSL queries: 0 out of 20",
        "  Number of DML statements: 1 out of 150",
        "  Number of Publish Immediate DML: 0 out of 150",
        "  Number of DML rows: 1 out of 10000",
        "  Maximum CPU time: n out of 10000",
        "  Maximum heap size: 0 out of 10000000",
        "  Number of callouts: 0 out of 100",
        "  Number of Email Invocations: 0 out of 10",
        "  Number of future calls: 0 out of 50",
        "  Number of queueable jobs added to the queue: 0 out of 50",
        "  Number of Mobile Apex push calls: 0 out of 10",
        "",
        "|LIMIT_USAGE_FOR_NS|ns00|",
        "  Number of SOQL queries: 101 out of 100 ******* CLOSE TO LIMIT",
    ]
    error = "System.LimitException: ns00:Too many SOQL queries: 101"
    assert lines[2:4] == [
        f"|EXCEPTION_THROWN|[{queries.__code__.co_firstlineno + 2}]|{error}",
        f"|FATAL_ERROR|{error}",
    ]
    assert (lines[-3], lines[-1]) == ("|CUMULATIVE_LIMIT_USAGE_END", "|EXECUTION_FINISHED")


@pytest.mark.parametrize(("cpu_ms", "fails"), [(4_000, False), (6_000, True)])
def test_cpu_after_the_last_wait_counts_as_elapsed_time(cpu_ms, fails):
    def work(txn):
        queries(txn, 1)
        txn.cpu(cpu_ms)

    trace = synchronously(work, costs={"query_wait_us": 595_000_000})
    assert trace.usage.breached is (Limit.ELAPSED_MS if fails else None)


@pytest.mark.parametrize(("select", "failed"), [("locator", 2), ("query", 0)])
def test_a_batch_locator_lasts_two_days(select, failed):  # how a later chunk fails is assumed
    class Job(Batchable):
        def start(self, txn):
            return getattr(txn, select)("SELECT Id FROM Account")

        def execute(self, txn, scope):
            pass

    org = org_with(Job, costs={"dispatch_ms": 20 * 3_600_000})
    add_accounts(org, 4)
    assert org.run_batch("Job", size=1).failed_chunks == failed
