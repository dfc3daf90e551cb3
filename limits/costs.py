"""What work costs in CPU, heap and time. All are estimates, good to about a factor of two."""

from dataclasses import dataclass, field, fields

from sfsim.errors import InputError

_COST_MAX = 1_000_000_000


def _cost(value: float, of: str, reported: str = "") -> float:
    """Declare a cost. One without a `reported` measurement is assumed."""
    source = f"reported: {reported}" if reported else "assumed"
    return field(default=value, metadata={"of": of, "source": source})


@dataclass(frozen=True, slots=True)
class Costs:
    # CPU: counts toward the limit.
    statement_us: float = _cost(1, "CPU of one statement", "0.6 to 3.3 µs for a loop round of two")
    call_steps: float = _cost(2, "a call of an Apex method, in statements")
    decimal_steps: float = _cost(2, "Decimal arithmetic, in statements")
    character_steps: float = _cost(0.0005, "a character of joined text, in statements", "60 µs for 125,000")
    formula_function_us: float = _cost(30, "CPU of a function in a formula", "30 µs in a validation rule")
    query_us: float = _cost(3_000, "CPU of a query", "3 to 5 ms for a single-row query")
    query_row_us: float = _cost(15, "CPU of a row returned", "about 150 ms for 10,000 rows")
    dml_us: float = _cost(3_600, "CPU of a DML statement", "3.6 to 3.9 ms")
    dml_row_us: float = _cost(260, "CPU of a row saved", "53 ms for 200 rows with a light trigger")
    uncached_describe_us: float = _cost(6_700, "CPU of a global describe", "337 ms for 50")
    alert_us: float = _cost(15_000, "CPU of an email that a rule sends", "15 ms for a workflow email")
    flow_element_us: float = _cost(50, "CPU of a flow element", "10 ms for 200 before-save interviews of one")
    flow_loop_element_us: float = _cost(300, "the same, in a loop", "about 1 ms for a pass of three")
    flow_item_us: float = _cost(70, "CPU of an item that a flow filters or sorts", "700 ms for 10,000")
    flow_interview_us: float = _cost(
        1_200, "CPU of an interview, unless it is before-save", "354 ms for 200, less the two saves"
    )

    # Waiting: takes simulated time, but no CPU.
    query_wait_us: float = _cost(15_000, "database time of a query", "9 to 22 ms")
    query_row_wait_us: float = _cost(20, "database time of a row returned")
    dml_wait_us: float = _cost(9_400, "database time of a DML statement", "13 ms for one row, less its CPU")
    dml_row_wait_us: float = _cost(740, "database time of a row saved", "about 1 ms a row, less its CPU")
    dispatch_ms: float = _cost(200, "the wait before an asynchronous transaction")
    replay_factor: float = _cost(1, "the time of a replayed job, as a multiple of what its history shows")

    # Heap.
    object_bytes: float = _cost(8, "heap of a record, collection or instance, before its contents")
    slot_bytes: float = _cost(4, "heap of a field or element")
    scalar_bytes: float = _cost(8, "heap of a number, date or flag; text takes its length")


def check_cost(name: str, cost: float) -> None:
    if type(cost) not in (int, float) or not 0 <= cost <= _COST_MAX:
        raise InputError(f"the cost {name} must be a number from 0 to {_COST_MAX}, not {cost!r}")
    if name not in (known := [each.name for each in fields(Costs)]):
        raise InputError(f"unknown cost {name!r}", fix=f"use one of {', '.join(known)}")
