"""Bulk API 2.0 query jobs."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from sfsim.api.bulk import kept
from sfsim.api.bulk.dialect import choice, csv_reply
from sfsim.api.bulk.jobs import CsvJob, State, listing, wrong_state
from sfsim.api.bulk.selecting import QUERIES, select
from sfsim.api.errors import ApiError, not_found
from sfsim.api.routing import REST, Call, Reply, Routes
from sfsim.data.csv_text import spelled
from sfsim.records.record import Record

routes = Routes(REST + "/jobs/query")
_PAGE_ROWS = 50_000


class _QueryJob(CsvJob):
    """Its results are ready at once, but it reports that it is running until a client has polled it."""

    def __init__(self, call: Call, body: Mapping[str, object]) -> None:
        super().__init__(call, body, State.UPLOAD_COMPLETE)
        self._operation = choice(body, "operation", QUERIES)
        result = select(call, self._operation, str(body.get("query") or ""), as_csv=True)
        self._sobject = result.sobject.name
        paths = [column.split(".") for column in result.columns]
        self.header = b"".join(self.dialect.lines([result.columns]))
        self.lines = list(
            self.dialect.lines([_cell(each, path) for path in paths] for each in result.records)
        )

    def info(self) -> dict[str, Any]:
        own = {"operation": self._operation, "object": self._sobject, "jobType": "V2Query"}
        return super().info() | own | {"numberRecordsProcessed": len(self.lines)}

    def finish(self) -> None:
        if self.state is State.UPLOAD_COMPLETE:
            self.state = State.COMPLETE


def _cell(record: Record, path: Sequence[str]) -> str:
    value: Any = record
    for name in path:
        value = None if value is None else value[name]
    text = spelled(value)
    return f"{text}.0" if isinstance(value, Decimal) and "." not in text else text


def _job(call: Call, job_id: str) -> _QueryJob:
    return kept.find(call, _QueryJob, job_id, not_found())


@routes.on("GET POST", "")
def create_or_list(call: Call) -> dict[str, Any]:
    if call.method == "GET":
        return listing(call, _QueryJob)
    job = _QueryJob(call, call.json())
    kept.keep(call, job, sum(len(line) + kept.ROW_BYTES for line in job.lines))
    return job.info()


@routes.on("GET PATCH DELETE", "/<job_id>")
def manage(call: Call, job_id: str) -> object:
    job = _job(call, job_id)
    if call.method == "DELETE":
        return job.delete(call)
    if call.method == "PATCH":
        choice(call.json(), "state", [State.ABORTED])
        job.abort()
    job.finish()
    return job.info()


@routes.on("GET", "/<job_id>/results")
def results(call: Call, job_id: str) -> Reply:
    job = _job(call, job_id)
    job.finish()
    if job.state is not State.COMPLETE:
        raise wrong_state("An aborted job has no results")
    start = _number(call, "locator", len(job.lines))
    end = start + (_number(call, "maxRecords", 2**31) or _PAGE_ROWS)
    page = job.lines[start:end]
    locator = str(end) if end < len(job.lines) else "null"
    return csv_reply(
        [job.header, *page], {"Sforce-NumberOfRecords": str(len(page)), "Sforce-Locator": locator}
    )


def _number(call: Call, name: str, most: int) -> int:
    text = call.args.get(name) or "0"
    if not re.fullmatch("[0-9]{1,10}", text) or int(text) > most:
        raise ApiError(
            "INVALID_QUERY_LOCATOR" if name == "locator" else "API_ERROR", f"Invalid {name}: {text}"
        )
    return int(text)
