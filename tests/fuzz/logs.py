"""Debug logs with lines lost, repeated, moved and damaged, read through to the report."""

import io
from random import Random

from fuzz.mutation import mutated
from logs.kit import IN_PACKAGE, chunk, dead_chunk, log, query, save, start, totals, trigger

from sfsim import InputError
from sfsim.logs import read_log
from sfsim.logs.jobs import GivenLogs, logged_jobs
from sfsim.report.logs import logs_report
from sfsim.report.terminal import write_json, write_text

SECRET = "Zq7secret"
FLOW = [
    "FLOW_START_INTERVIEWS_BEGIN|1",
    "FLOW_START_INTERVIEW_BEGIN|1|Keep Totals",
    "FLOW_BULK_ELEMENT_BEGIN|FlowRecordLookup|Find",
    "FLOW_BULK_ELEMENT_LIMIT_USAGE|1 SOQL queries, total 4 out of 200",
    "FLOW_BULK_ELEMENT_END|FlowRecordLookup|Find|2|31",
    "FLOW_START_INTERVIEWS_END|1",
]
WITH_VALUES = [
    *query(f"SELECT Id FROM Lead WHERE Name = 'a {SECRET}' AND Id IN ('{SECRET}', '2')") * 2,
    f"USER_DEBUG|[1]|DEBUG|{SECRET}\nName {SECRET}",
    f"EXCEPTION_THROWN|[3]|System.QueryException: {SECRET}",
    f"CALLOUT_REQUEST|[5]|{SECRET}",
    (900, "CALLOUT_RESPONSE|[5]|200\n*** Skipped 12 bytes of detailed log"),
]


class Logs:
    def make(self, chance):
        """The text of a run for each of a few sizes."""
        sizes = chance.sample([None, 1, 2, 5, 7, 20, 25, 3_000], chance.choice([1, 1, 2, 3]))
        return [(size, _damaged(chance, _run(chance, min(size or 5, 25)))) for size in sizes]

    def attempt(self, runs):
        try:
            given = [
                GivenLogs("a", size, read_log("a", text.encode(errors="replace"))) for size, text in runs
            ]
        except InputError:
            return False
        report, printed = logs_report(logged_jobs(given), 20, []), io.StringIO()
        write_json(printed, report.data)
        write_text(printed, report.parts)
        assert SECRET not in printed.getvalue(), "a value is quoted"
        return True


def _run(chance: Random, records):
    def events():
        return chance.choice(
            [(), WITH_VALUES, save(2, *trigger(*query(), *totals(own={})), *FLOW, IN_PACKAGE)]
        )

    def one(second):
        options = {"second": second, "method": chance.choice(["execute", "execute", None])}
        figures = {"cpu": chance.choice([0, 40, 50_000]), "heap": chance.choice([0, 10**5 * (second + 1)])}
        if chance.random() < 0.15:
            return dead_chunk(
                chance.choice(["System.LimitException: Too many callouts: 101", SECRET]), **options
            )
        return chunk(records, chance.choice([0, 1, 7]), events=events(), **figures, **options)

    parts = [start(chance.choice([0, 3, 50, 10**6])), one(1), one(2), one(3), log(method="finish"), "notes"]
    return "".join(chance.sample(parts, chance.randint(1, len(parts))))


def _damaged(chance, text):
    lines = text.split("\n")
    for _ in range(chance.choice([0, 0, 1, 2, 5])):
        at, span = chance.randrange(len(lines) + 1), chance.choice([1, 1, 3, 40, 10_000])
        line, other = "".join(lines[at : at + 1]), chance.randrange(len(lines) + 1)
        # A value that is moved out of its quotes, or into a name, is no longer known for one.
        altered = line if SECRET in line else mutated(chance, line, ["0 99999999999999999999 | Rows: [ ] ."])
        lines[at : at + span] = chance.choice(
            [
                [],
                lines[other : other + span],
                lines[at : at + span] * 2,
                [line[: chance.randrange(99)]],
                [altered],
            ]
        )
    return "\n".join(lines)
