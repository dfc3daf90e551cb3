import re
from pathlib import Path

import pytest

from sfsim import Org

pytestmark = pytest.mark.usefixtures("org")


def renamed(sfsim, name="Renamed"):
    return int(sfsim("query", f"SELECT COUNT() FROM Account WHERE Name = '{name}'").out)


def test_a_run_is_kept_and_shows_in_apex_jobs(sfsim):
    run = sfsim("batch", "run", "renaming", "Acme", "--size", "4", "--json")
    keys = ("status", "chunks", "failed_chunks", "first_error")
    assert (run.status, [run.json[key] for key in keys]) == (0, ["Completed", 3, 0, None])
    assert run.json["peaks"]["dml_rows"] == {"used": 4, "limit": 10000, "exceeded": False, "estimated": False}
    assert run.json["peaks"]["cpu_ms"]["estimated"]
    assert renamed(sfsim, "Acme") == 10
    assert re.search(r"Renaming +Completed +3 of 3 +0\n.*" + run.json["job_id"], sfsim("jobs").out)


def test_jobs_shows_the_newest_first_and_says_what_it_leaves_out(sfsim):
    for name in ("Renaming", "Idle"):
        sfsim("batch", "run", name)
    assert [job["class_name"] for job in sfsim("jobs", "--json").json["apex_jobs"]] == ["Idle", "Renaming"]
    assert "newest 1 of 2" in sfsim("jobs", "--limit", "1").out


def test_a_limit_failure_names_the_place_that_used_most_and_not_the_last(sfsim, org):
    run = sfsim("batch", "run", "Asking", "--size", "5")
    assert run.status == 1
    assert "System.LimitException: Too many SOQL queries: 201" in run.out
    assert re.search(r"195 at Asking.execute, line \d+\n +6 at Asking.execute", run.out)
    assert org.query("SELECT Id FROM Account")[0]["Id"] in run.out
    assert "2 of 2 chunks failed" in run.prose
    assert max(map(len, run.out.splitlines())) <= 80


def test_errors_that_differ_only_in_ids_and_numbers_are_one_cause(sfsim):
    causes = sfsim("batch", "run", "Throwing", "--size", "3", "--json").json["causes"]
    assert [(cause["chunks"], len(cause["record_ids"])) for cause in causes] == [([1, 3], 6), ([4], 1)]


def test_lost_writes_fail_the_command(sfsim, org):
    run = sfsim("batch", "run", "Swallowing")
    assert run.status == 1
    assert "Completed, 0 errors, but 10 records were not saved" in run.out
    assert f"At fault: {org.query('SELECT Id FROM Account')[0]['Id']}" in run.out


def test_caught_exceptions_fail_the_command(sfsim):
    run = sfsim("batch", "run", "Catching")
    assert (run.status, "swallowed 1 exception" in run.out) == (1, True)


def test_an_empty_selection_is_said(sfsim):
    assert "selected no records" in sfsim("batch", "run", "Idle").prose


def test_a_chained_job_is_said_to_be_pending_and_later_to_have_failed(sfsim):
    assert "1 x Throwing (BatchApex, Queued)" in sfsim("batch", "run", "Chaining").prose
    org = Org.open("org.duckdb")
    org.insert("Account", [{"Name": "Account 9"}])
    org.save("org.duckdb")
    run = sfsim("batch", "run", "Renaming", "--size", "1", "--json")
    assert (run.status, run.json["failed_chunks"]) == (1, 0)
    assert [cause["class"] for cause in run.json["other_job_errors"]] == ["Throwing"]


def test_debug_logs(sfsim):
    printed = sfsim("batch", "run", "Renaming", "--log", "-").out
    assert printed.count("LIMIT_USAGE_FOR_NS") == 3
    for _ in range(2):
        assert sfsim("batch", "run", "Renaming", "--log", "run.log").status == 0
    assert Path("run.log").read_text().count("|DEBUG|Renaming 10 to Renamed") == 1
    assert len(sfsim("batch", "run", "Renaming", "--log", "-", "--json").json["logs"]) == 3


def test_a_log_has_one_timeline_that_starts_on_a_whole_second(sfsim):
    """Reported: Certinia's analyzer starts at a one-digit millisecond, and times by the counter."""
    for _ in range(2):  # the second job starts between two seconds
        log = sfsim("batch", "run", "Renaming", "--log", "-").out
    starts = re.findall(r"(?m)^[\d:]{8}\.(\d+) \((\d+)\)\|EXECUTION_STARTED", log)
    counters = [int(each) for each in re.findall(r"(?m)^[\d:.]+ \((\d+)\)\|", log)]
    assert (len(starts), starts[0]) == (3, ("0", "1"))
    assert counters == sorted(counters)
    assert int(starts[1][1]) > 0


@pytest.mark.parametrize("path", ["org.duckdb", "missing/run.log"])
def test_a_log_replaces_no_other_kind_of_file(sfsim, path):
    assert sfsim("batch", "run", "Renaming", "--log", path).status == 2
    assert renamed(sfsim) == 0


def test_a_job_runs_as_the_given_user(sfsim, org):
    org.create_user("Ann")
    org.save("org.duckdb")
    sfsim("batch", "run", "Idle", "--as", "ann")
    assert sfsim("jobs", "--json").json["apex_jobs"][0]["submitted_by"] == "Ann"


def test_tuning_leaves_the_file_as_it_was(sfsim):
    before = Path("org.duckdb").read_bytes()
    tuned = sfsim("batch", "tune", "Asking")
    assert (tuned.status, "Recommended batch size: 2\n" in tuned.out) == (0, True)  # 42 queries a record
    assert "168 of 200" in tuned.out
    assert max(map(len, tuned.out.splitlines())) <= 80
    assert Path("org.duckdb").read_bytes() == before


def test_tuning_options(sfsim):
    tuned = sfsim("batch", "tune", "Asking", "--headroom", "10%", "--sizes", "3, 4,5", "--json").json
    assert (tuned["recommended"], [trial["size"] for trial in tuned["trials"]]) == (4, [5, 4, 3])


def test_tuning_says_when_no_chunk_was_full(sfsim):
    assert "No chunk had more than 10 records" in sfsim("batch", "tune", "Renaming").prose


def test_where_no_size_works_the_records_are_named(sfsim, org):
    bad = org.query("SELECT Id FROM Account WHERE Name IN ('Account 2', 'Account 7', 'Account 9')")
    ids = [account["Id"] for account in bad]
    tuned = sfsim("batch", "tune", "Throwing", "--json")
    assert (tuned.status, tuned.json["recommended"], tuned.json["records_to_blame"]) == (1, None, ids)
    text = sfsim("batch", "tune", "Throwing").prose
    assert "No size works" in text
    assert ", ".join(ids) in text
