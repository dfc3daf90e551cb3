"""Fitting the cost table to another org.

A benchmark's time is a straight line in the one cost that it is for, once those before it are fitted.
sfsim's times at two values give the line, and the other org's time gives the point on it.
"""

from dataclasses import dataclass
from statistics import median

from sfsim.limits.costs import Costs
from sfsim.org import Org
from sfsim.remote.parity.parity_org import OrgFacts, ParityOrg
from sfsim.remote.parity.running import add_project
from sfsim.remote.pull.org_reader import Show

_ROUNDS = 5
_SETUP = """Integer same(Integer n) { return n; }
List<Account> made(Integer size) {
List<Account> rows = new List<Account>();
for (Integer i = 0; i < size; i++) rows.add(new Account(Name = 'Benchmark ' + i));
return rows;
}
Integer total = 0; Decimal amount = 1.5; Decimal step = 0.25;
List<Account> one = made(1); List<Account> many = made(200); List<Account> found;"""
_STORED = "insert one; insert many; found = [SELECT Name FROM Account WHERE Id IN :one];"
_TIMED = """{{ Integer cpu = Limits.getCpuTime(); Long start = System.currentTimeMillis();
{}
cpu = Limits.getCpuTime() - cpu;
System.debug(cpu); System.debug(System.currentTimeMillis() - start - cpu); }}"""


@dataclass(frozen=True)
class _Benchmark:
    costs: tuple[str, ...]  # The cost's name for CPU time and, if there is one, for waiting.
    times: int
    work: str
    less: str = ""  # Baseline code, whose time is subtracted.
    setup: str = ""


_ADD = "total = total + 1;"
_QUERY = "found = [SELECT Name FROM Account WHERE Id IN :{}];"
_BENCHMARKS = (
    _Benchmark(("statement_us",), 100_000, _ADD),
    _Benchmark(("call_steps",), 50_000, "total = same(i);", "total = i;"),
    _Benchmark(("decimal_steps",), 50_000, "amount = amount + step;", _ADD),
    _Benchmark(
        ("query_row_us", "query_row_wait_us"), 40, _QUERY.format("many"), _QUERY.format("one"), _STORED
    ),
    _Benchmark(("query_us", "query_wait_us"), 80, _QUERY.format("one"), setup=_STORED),
    _Benchmark(("dml_row_us", "dml_row_wait_us"), 2, "insert made(200);", "insert made(1);", "insert one;"),
    _Benchmark(("dml_us", "dml_wait_us"), 50, "insert made(1);", setup="insert one;"),
)
# The flow Flow_Probe_Timing chooses its work by the record's name. No flow starts for "nothing".
_PROBES = """List<Flow_Probe__c> probes(String name, Integer size) {
List<Flow_Probe__c> rows = new List<Flow_Probe__c>();
for (Integer i = 0; i < size; i++) rows.add(new Flow_Probe__c(Name = name));
return rows;
}
insert probes('item', 100); insert probes('time warm-up', 1);"""
_FLOW_BENCHMARKS = tuple(
    _Benchmark((cost,), 2, f"insert probes('{name}', {size});", f"insert probes('{less}', {size});", _PROBES)
    for cost, name, less, size in (
        ("flow_element_us", "time elements", "time start", 200),
        ("flow_interview_us", "time start", "nothing", 200),
        ("flow_loop_element_us", "time items loop", "time items", 10),
        ("flow_item_us", "time items filter", "time items", 20),
    )
)


@dataclass(frozen=True)
class Fit:
    name: str
    default: float
    value: float | None  # None if the timings give no figure above zero
    spread_ms: tuple[int, int]  # the least and the most that the benchmark took


def calibrate(other: ParityOrg, facts: OrgFacts, show: Show, *, with_flows: bool = False) -> list[Fit]:
    fits: list[Fit] = []
    org = facts.new_org()
    benchmarks = (*_BENCHMARKS, *_FLOW_BENCHMARKS) if with_flows else _BENCHMARKS
    if with_flows:
        add_project(org)
    for done, benchmark in enumerate(benchmarks):
        show(f"Timing {benchmark.costs[0]}", done, len(benchmarks))
        rounds = [_times_ms(other, benchmark, org) for _ in range(_ROUNDS)]
        defaults: dict[str, float] = {name: getattr(Costs(), name) for name in benchmark.costs}
        fitted = {fit.name: fit.value for fit in fits if fit.value}
        lows, highs = (
            _own_times_ms(benchmark, org, fitted | {name: cost * factor for name, cost in defaults.items()})
            for factor in (0, 4)
        )
        for (name, default), low, high, times in zip(
            defaults.items(), lows, highs, zip(*rounds, strict=True), strict=True
        ):
            value = 4 * default * (median(times) - low) / (high - low) if high > low else 0
            fits.append(
                Fit(name, default, float(f"{value:.3g}") if value > 0 else None, (min(times), max(times)))
            )
    return fits


def _own_times_ms(benchmark: _Benchmark, org: Org, costs: dict[str, float]) -> list[int]:
    copy = org.fork()
    copy.configure(costs=costs)
    return _times_ms(ParityOrg.of(copy), benchmark, org)


def _times_ms(side: ParityOrg, benchmark: _Benchmark, org: Org) -> list[int]:
    """The benchmark's CPU time and, if it has a cost for that, its waiting time."""
    loops = [
        _TIMED.format(f"for (Integer i = 0; i < {benchmark.times}; i++) {{ {code} }}" if code else "")
        for code in (benchmark.work, benchmark.less)
    ]
    logged = side.run_and_roll_back("\n".join(loops), f"{_SETUP}\n{benchmark.setup}", org.database.schema)
    cpu, waiting, less_cpu, less_waiting = (int(str(value)) for value in logged.values)
    return [cpu - less_cpu, waiting - less_waiting][: len(benchmark.costs)]
