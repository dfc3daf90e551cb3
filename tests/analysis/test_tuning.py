"""Tuning, on jobs whose use of a limit can be worked out by hand (documented: 200 queries to a chunk)."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import NOW, add_accounts, org_with, printed, trigger_on

from sfsim import InputError, Org
from sfsim.analysis import Outcome, review, tune
from sfsim.packages import (
    AllowsCallouts,
    Batchable,
    DmlException,
    PlatformError,
    Queueable,
    Schedulable,
    Stateful,
    platform_event,
)
from sfsim.report.document import Tone
from sfsim.report.tuning import recommendation, tuning_report
from sfsim.scheduler.chunks import SIZES


def ask(txn, times):
    for _ in range(times):
        txn.query("SELECT Id FROM User WHERE Id = :me", me=txn.user_id)


class OverAccounts(Batchable):
    def start(self, txn):
        return txn.locator("SELECT Name, NumberOfEmployees FROM Account")

    def execute(self, txn, scope):
        pass


class Asking(OverAccounts):
    """As many queries for an account as it has employees."""

    def __init__(self, overhead: int = 0):
        self.overhead = overhead

    def execute(self, txn, scope):
        ask(txn, self.overhead + sum(account.get("NumberOfEmployees", 0) for account in scope))


def tuned(job, *args, accounts=300, employees=0, also=(), **options):
    org = org_with(job, *also)
    add_accounts(org, accounts, NumberOfEmployees=employees)
    return tune(org, job.__name__, *args, **options)


def outcomes(tuning):
    return {trial.size: trial.outcome for trial in tuning.trials}


def test_candidates_divide_the_fetch_sizes():
    assert SIZES == (1, 2, 4, 5, 10, 20, 25, 50, 100, 200, 400, 500, 1000, 2000)


@pytest.mark.parametrize(("headroom", "size"), [(0, 100), (20, 50), (50, 50), (51, 25)])
def test_the_largest_size_that_keeps_the_headroom(headroom, size):
    tuning = tuned(Asking, employees=2, headroom=headroom)
    assert tuning.recommended == size
    assert tuning.proof.complete
    assert list(outcomes(tuning)) == [each for each in reversed(SIZES) if each >= size]


def test_the_org_is_untouched():
    class Renaming(OverAccounts):
        def execute(self, txn, scope):
            txn.update([txn.new("Account", Id=account["Id"], Name="New") for account in scope])

    org = org_with(Renaming)
    add_accounts(org, 5)
    now = org.now
    assert tune(org, "Renaming").recommended == 2000
    assert org.query("SELECT COUNT() FROM Account WHERE Name = 'New'") == 0
    assert (org.query("SELECT COUNT() FROM AsyncApexJob"), org.now) == (0, now)


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.lists(st.sampled_from([0, 0, 1, 7, 40, 90]), min_size=1, max_size=24))
def test_it_agrees_with_adding_up_the_chunks(weights):
    org = org_with(Asking)
    org.insert("Account", [{"Name": "A", "NumberOfEmployees": weight} for weight in weights])
    fits = [s for s in SIZES if all(sum(weights[i : i + s]) <= 160 for i in range(0, len(weights), s))]
    assert tune(org, "Asking").recommended == max(fits)


def test_a_smaller_size_that_fails_is_not_taken_to_pass():
    class Odd(OverAccounts):
        def execute(self, txn, scope):
            txn.cpu(70_000 if len(scope) != 100 else 1)

    found = outcomes(tuned(Odd, sizes=[50, 200, 100]))
    assert found == {200: Outcome.OVER_LIMIT, 100: Outcome.PASSED, 50: Outcome.OVER_LIMIT}


def test_a_failing_size_stops_early_on_much_data_and_the_proof_does_not():
    class Counting(Batchable):
        def start(self, txn):
            return range(12_000)

        def execute(self, txn, scope):
            txn.cpu(50 * len(scope))

    *failing, proof = tune(org_with(Counting), "Counting").trials
    assert [(trial.size, trial.complete) for trial in failing] == [(2000, False), (1000, False)]
    assert (proof.size, proof.review.run.chunks_done) == (500, 24)


@pytest.mark.parametrize("queries", [201, 170])
def test_records_that_are_too_much_alone_are_named(queries):
    org = org_with(Asking)
    ids = add_accounts(org, 600)
    hot = [ids[7], ids[555]]
    org.update("Account", [{"Id": record_id, "NumberOfEmployees": queries} for record_id in hot])
    tuning = tune(org, "Asking")
    assert (tuning.recommended, tuning.blame.record_ids, tuning.blame.complete) == (None, hot, True)
    assert tuning.trials[-1].size > 10


def test_on_much_data_every_such_record_is_named_without_trying_small_sizes():
    class Choking(OverAccounts):
        def execute(self, txn, scope):
            txn.cpu(70_000 * any(account["Name"] in ("Account 00001", "Account 05900") for account in scope))

    org = org_with(Choking)
    ids = add_accounts(org, 6000)
    tuning = tune(org, "Choking")
    assert (tuning.blame.record_ids, tuning.blame.complete) == ([ids[1], ids[5900]], True)
    assert tuning.trials[-1].size == 100


def test_where_every_record_fails_the_job_is_to_blame():
    assert tuned(Asking, 201, accounts=12).blame.is_general


def test_a_record_that_always_throws_is_no_limit_failure():
    class Throwing(OverAccounts):
        def execute(self, txn, scope):
            if any(account["Name"] in ("Account 00003", "Account 02400") for account in scope):
                raise PlatformError("Bad account")

    org = org_with(Throwing)
    ids = add_accounts(org, 2500)
    tuning = tune(org, "Throwing")
    assert outcomes(tuning) == {2000: Outcome.ERRORS}
    assert tuning.blame.record_ids == [ids[3], ids[2400]]


def test_an_error_that_only_large_chunks_have_is_tuned_away():
    class Clashing(OverAccounts):
        def execute(self, txn, scope):
            if len(scope) > 30:
                raise PlatformError("Two records clash")

    tuning = tuned(Clashing)
    assert (tuning.recommended, tuning.blame) == (25, None)


def test_swallowed_errors_never_pass():
    class Swallowing(OverAccounts):
        def execute(self, txn, scope):
            try:
                txn.update(scope)
            except DmlException:
                txn.debug("Never mind")

    @trigger_on("Account", "before update")
    def refuse(txn, context):
        for account in context.new:
            if account["Name"] == "Account 00009":
                account.add_error("No")

    tuning = tuned(Swallowing, accounts=30, also=[refuse])
    assert outcomes(tuning) == {2000: Outcome.SWALLOWED}
    assert len(tuning.blame.record_ids) == 1


@pytest.mark.parametrize(
    ("method", "outcome"), [("start", Outcome.START_FAILED), ("finish", Outcome.FINISH_FAILED)]
)
def test_no_size_cures_start_or_finish(method, outcome):
    job = type("Broken", (OverAccounts,), {method: lambda self, txn: ask(txn, 201)})
    assert outcomes(tuned(job, accounts=3)) == {2000: outcome}


def test_an_empty_selection_proves_nothing():
    tuning = tuned(Asking, accounts=0)
    assert (tuning.recommended, outcomes(tuning)) == (None, {2000: Outcome.EMPTY})


@pytest.mark.parametrize(("left", "size"), [(8, 50), (7, None)])
def test_the_job_must_fit_what_is_left_of_the_daily_allowance(left, size):
    org = org_with(Asking, async_used=250_000 - left)  # six chunks, start and finish
    add_accounts(org, 300, NumberOfEmployees=2)
    tuning = tune(org, "Asking")
    assert tuning.recommended == size
    assert tuning.trials[-1].outcome is (Outcome.PASSED if size else Outcome.OVER_ALLOWANCE)


def test_a_use_that_no_size_changes_needs_no_headroom():
    assert tuned(Asking, 190, accounts=12).recommended == 2000


def test_a_large_use_that_grows_with_the_size_needs_headroom():
    assert tuned(Asking, 150, accounts=30, employees=1).recommended == 10


class Later(Queueable):
    def __init__(self, queries):
        self.queries = queries

    def run(self, txn):
        ask(txn, self.queries)


class Enqueuing(OverAccounts):
    def __init__(self, each: int):
        self.each = each

    def execute(self, txn, scope):
        txn.enqueue(Later(self.each * len(scope)))


def test_the_one_queueable_allowed_needs_no_headroom_and_counts_as_an_execution():
    tuning = tuned(Enqueuing, 0, also=[Later])
    assert (tuning.recommended, tuning.proof.review.async_executions) == (2000, 4)


def test_jobs_that_chunks_enqueue_must_pass_too():
    tuning = tuned(Enqueuing, 3, also=[Later])
    assert (tuning.recommended, outcomes(tuning)[100]) == (50, Outcome.ENQUEUED_FAILED)


def test_the_size_that_a_class_schedules_itself_with():
    class Nightly(Asking, Schedulable):
        def on_schedule(self, txn):
            txn.execute_batch(Nightly(), 200)

    tuning = tuned(Nightly, employees=1)
    assert (tuning.recommended, tuning.scheduled.size) == (100, 200)


@pytest.mark.parametrize("options", [{"headroom": 0.2}, {"headroom": 100}, {"sizes": [0]}, {"sizes": []}])
def test_bad_options(options):
    with pytest.raises(InputError):
        tuned(Asking, accounts=1, **options)


@pytest.mark.parametrize(("recipe", "size"), [("interest-manager-soql", 100), ("interest-manager-cpu", 50)])
def test_the_shipped_recipes(recipe, size):
    org = Org(NOW, packages=["interest-manager"])
    org.generate(recipe)
    assert tune(org, "FPMRuleRecalcBatch").recommended == size


def test_a_separate_scheduler_class_with_too_large_a_size_is_named(tmp_path):
    (tmp_path / "Greedy.cls").write_text("""
        public class Greedy implements Database.Batchable<SObject> {
            public Database.QueryLocator start(Database.BatchableContext c) {
                return Database.getQueryLocator('SELECT Id FROM Account');
            }
            public void execute(Database.BatchableContext c, List<SObject> scope) {
                for (SObject each : scope) { Integer n = [SELECT COUNT() FROM Contact]; }
            }
            public void finish(Database.BatchableContext c) {}
        }""")
    (tmp_path / "Nightly.cls").write_text("""
        public class Nightly implements Schedulable {
            public void execute(SchedulableContext c) { Database.executeBatch(new Greedy(), 400); }
        }""")
    org = org_with()
    org.deploy(tmp_path)
    add_accounts(org, 400)
    tuning = tune(org, "Greedy")
    assert (tuning.recommended, tuning.scheduled.by, tuning.scheduled.size) == (100, "Nightly", 400)


class Calling(OverAccounts, AllowsCallouts):
    def execute(self, txn, scope):
        txn.callout("https://unmocked.example")


@pytest.mark.parametrize(
    ("chain", "ok", "said"),
    [
        (lambda txn: txn.execute_batch(Asking(), 100), True, "size: 2000"),
        (lambda txn: txn.execute_batch(Asking(), 400), False, "jobs that it starts have errors: Asking."),
        (lambda txn: txn.schedule_batch(Asking(), "Next", 30, 400), False, "have errors: Asking."),
        (lambda txn: txn.schedule_batch(Asking(), "Next", 2000), True, "not run within a day: Asking."),
        (lambda txn: txn.execute_batch(Calling()), False, "unmocked.example has no mock"),
        (lambda txn: txn.execute_batch(txn.statics["self"]), True, "still going when the trial ended"),
    ],
)
def test_the_jobs_that_it_chains_are_run_too(chain, ok, said):
    class First(OverAccounts):
        def finish(self, txn):
            txn.statics["self"] = self
            chain(txn)

    tuning = tuned(First, employees=1, also=[Asking, Calling])
    line = recommendation(tuning)
    assert (tuning.recommended, tuning.ok) == (2000, ok)
    assert said in line.text
    assert (line.tone is Tone.GOOD) == line.text.endswith("2000")


def test_the_failing_queueable_of_another_job_rules_out_no_size():
    class Hourly(Schedulable):
        def on_schedule(self, txn):
            txn.enqueue(Failing(201))

    class Failing(Later):
        pass

    org = org_with(Enqueuing, Later, Hourly, Failing)
    add_accounts(org, 3)
    org.schedule("Hourly", "0 5 * * * ?", "Hourly")
    tuning = tune(org, "Enqueuing", 0)
    assert (tuning.recommended, tuning.ok) == (2000, False)


@pytest.mark.parametrize("method", ["execute", "finish"])
@pytest.mark.parametrize("react", [lambda txn: ask(txn, 101), lambda txn: txn.enqueue(Later(201))])
def test_what_its_platform_events_set_off_must_go_well_too(method, react):
    def publish(self, txn, *scope):
        txn.publish(txn.new("Ping__e"))

    @trigger_on("Ping__e", "after insert")
    def heard(txn, context):
        react(txn)

    job = type("Publishing", (OverAccounts,), {method: publish})
    org = org_with(job, heard, Later, objects=[platform_event("Ping__e", [])])
    add_accounts(org, 3)
    tuning = tune(org, "Publishing")
    assert not tuning.ok
    assert "other jobs had errors" in recommendation(tuning).text


def test_the_time_of_callouts_needs_headroom():  # documented: 120 s in all
    class Calling(OverAccounts, AllowsCallouts):
        def execute(self, txn, scope):
            for _ in scope:
                txn.callout("https://example.com/rates")

    org = org_with(Calling)
    add_accounts(org, 100)
    org.mock_callout("https://example.com", duration_ms=2390)
    tuning = tune(org, "Calling")
    assert (tuning.recommended, outcomes(tuning)[50]) == (25, Outcome.LOW_HEADROOM)


class Touching(OverAccounts):
    def execute(self, txn, scope):
        txn.update([account for account in scope if account["NumberOfEmployees"]])


def add_tasks(txn, context):
    txn.insert([txn.new("Task", WhatId=account["Id"]) for account in context.new])


def set_rating(txn, context):
    for account in context.new:
        account["Rating"] = "Hot"


@pytest.mark.parametrize(("event", "work"), [("after update", add_tasks), ("before update", set_rating)])
@pytest.mark.parametrize(("only_once", "size"), [(True, 200), (False, 2000)])
def test_a_trigger_that_runs_only_once_must_not_get_a_second_piece(event, work, only_once, size):
    """Documented: triggers get 200 records at a time, and statics last for the transaction."""

    @trigger_on("Account", event)
    def guarded(txn, context):
        if not txn.statics.get("ran"):
            txn.statics["ran"] = only_once
            work(txn, context)

    @trigger_on("Account", "before update")
    def always(txn, context):
        for account in context.new:
            account["Site"] = "Seen"

    tuning = tuned(Touching, accounts=450, employees=1, also=[guarded, always])
    assert tuning.recommended == size
    assert ("chunk of 400, 200 records went without" in printed(tuning_report(tuning))) == only_once


def test_a_trigger_that_works_once_in_each_call_skips_nothing():
    @trigger_on("Account", "after update")
    def roll_up(txn, context):
        txn.update(txn.new("Contact", Id=contact, Title=str(len(context.new))))
        txn.insert(txn.new("Task", Subject="Log"))

    org = org_with(Touching, roll_up)
    (contact,) = org.insert("Contact", [{"LastName": "Total"}])
    org.insert("Account", [{"Name": "A", "NumberOfEmployees": n % 2} for n in range(600)])
    assert tune(org, "Touching").recommended == 2000


@pytest.mark.parametrize(("most", "size"), [(1, 1), (120, 100), (300, 2000)])
@pytest.mark.parametrize("adds", [False, True])
def test_a_job_that_handles_only_part_of_a_chunk(most, size, adds):
    class Partial(OverAccounts):
        def execute(self, txn, scope):
            txn.insert(txn.new("Task", Subject="Log"))
            if adds:
                txn.insert([txn.new("Task", WhatId=account["Id"]) for account in scope[:most]])
            else:
                txn.update(scope[:most])

    assert tuned(Partial).recommended == size


@pytest.mark.parametrize(("fixed", "each", "size"), [(0, 1, 100), (190, 0, 2000)])
def test_the_queueables_of_chunks_need_headroom_where_size_matters(fixed, each, size):
    class Handing(OverAccounts):
        def execute(self, txn, scope):
            txn.enqueue(Later(fixed + each * len(scope)))

    assert tuned(Handing, accounts=200, also=[Later]).recommended == size


def test_fuller_chunks_of_an_iterable_are_untested_too():
    class Words(OverAccounts):
        def start(self, txn):
            return list("abc")

    assert "No chunk had more than 3" in printed(tuning_report(tuned(Words)))


def test_a_schedule_that_would_use_up_the_allowance_is_told():
    class Hourly(Schedulable, Asking):
        def on_schedule(self, txn):
            txn.execute_batch(Hourly(), 1)

    org = org_with(Hourly, async_used=249_900)
    add_accounts(org, 20, NumberOfEmployees=150)
    org.schedule("Hourly", "0 30 * * * ?", "Hourly")
    assert "they take 528 async" in " ".join(printed(tuning_report(tune(org, "Hourly"))).split())  # 24 x 22


def run_that_publishes_in_finish(react, *more):
    class Publishing(OverAccounts):
        def finish(self, txn):
            txn.publish(txn.new("Ping__e"))

    heard = trigger_on("Ping__e", "after insert")(lambda txn, context: react(txn))
    org = org_with(Publishing, heard, *more, objects=[platform_event("Ping__e", [])])
    add_accounts(org, 3)
    return review(org, org.run_batch("Publishing"))


def test_a_single_run_counts_the_trigger_of_an_event_from_finish():
    found = run_that_publishes_in_finish(lambda txn: ask(txn, 101))
    assert (found.ok, [cause.message for cause in found.other_causes]) == (
        False,
        ["Too many SOQL queries: 101"],
    )


def test_a_job_that_an_event_trigger_schedules_is_pending():
    found = run_that_publishes_in_finish(lambda txn: txn.schedule_batch(Asking(), "Next", 30), Asking)
    assert [(job.job_type, job.class_name) for job in found.pending] == [("ScheduledApex", "Asking")]


def test_a_run_ends_though_its_events_never_do():
    found = run_that_publishes_in_finish(lambda txn: txn.publish(txn.new("Ping__e")))
    assert found.run.status == "Completed"


def test_no_record_is_blamed_for_what_a_stateful_job_piles_up():
    class Hoarding(OverAccounts, Stateful):
        seen = 0

        def execute(self, txn, scope):
            self.seen += len(scope)
            txn.cpu(10_000 * self.seen)

    tuning = tuned(Hoarding, accounts=20)
    assert (tuning.recommended, tuning.blame.builds_up, tuning.blame.record_ids) == (None, True, [])


class Slow(OverAccounts):
    """A chunk of four takes 40 s of CPU, whatever the power. Documented: a locator lasts two days."""

    def __init__(self, power: int):
        self.power = power

    def execute(self, txn, scope):
        txn.cpu(40_000 * (len(scope) / 4) ** self.power)


class SlowOverList(Slow):
    def start(self, txn):
        return list(range(18_000))


def told(tuning):
    return printed(tuning_report(tuning))


def test_tuning_gives_up_on_a_job_that_outlasts_its_locator():
    tuning = tuned(Slow, 1, accounts=18_000)  # 50 hours
    assert (tuning.recommended, tuning.blame) == (None, None)
    assert [outcomes(tuning).get(size) for size in (4, 2, 1)] == [*[Outcome.OUTLASTS_LOCATOR] * 2, None]
    assert tuning.trials[-1].review.run.failed_chunks == 1
    assert "outlasts the two days of its query locator" in told(tuning)


def test_a_smaller_size_is_found_that_ends_while_the_locator_lasts():
    tuning = tuned(Slow, 2, accounts=18_000)  # 50 hours in fours, 25 in twos
    assert (outcomes(tuning)[4], tuning.recommended) == (Outcome.OUTLASTS_LOCATOR, 2)
    assert "of the two days" not in told(tuning)


def test_a_job_that_nearly_outlasts_its_locator_is_warned_of():
    tuning = tuned(Slow, 1, accounts=15_000, sizes=[4])  # 42 hours
    assert tuning.recommended == 4
    assert "of the two days that its query locator lasts" in told(tuning)


def test_a_job_without_a_locator_may_take_longer():
    tuning = tuned(SlowOverList, 1, sizes=[4])
    assert tuning.recommended == 4
    assert "two days" not in told(tuning)
