"""Improves a seed: runs the job, adds the data that it lacked, and repeats until no new line is reached."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sfsim.check import flows
from sfsim.check.filters import RowSpec, row_spec_for
from sfsim.check.jobs import Job, apex_class
from sfsim.check.observed_queries import ObservedQuery
from sfsim.check.results import JobKind
from sfsim.check.row_maker import RowMaker
from sfsim.check.runs import ANY_URL, Run, Runner
from sfsim.check.seeds import Seed, make_idle
from sfsim.check.volumes import JobRecords
from sfsim.database.rows import assign
from sfsim.errors import LocatedError, PlatformError
from sfsim.limits.table import Context
from sfsim.org import Org
from sfsim.schema.fields import FieldType
from sfsim.schema.namespaces import local_name
from sfsim.schema.objects import CONFIGURATION_KINDS, ObjectKind, SObjectType
from sfsim.schema.unknowns import assumed
from sfsim.soql.plan import Plan

PROBED_RECORDS = 5
_CHANGES_MAX = 40
_ROWS_VARIED_MAX = 200
_OTHER_DAYS = (-400, -8, 3)  # Days from today.
_JOB_OBJECTS = ("AsyncApexJob", "CronJobDetail", "CronTrigger", "FlexQueueItem")
_GUESSES_MAX = 4
_MAP_KEY = re.compile(r"\.(?:get|containsKey)\(\s*'([^'\\]+)'", re.IGNORECASE)
# A number of days: addDays(-2), days == 20, TODAY() + 7.
_DAYS = re.compile(
    r"(?:addDays\(|days[\w.()]*\s*==|(?:TODAY\(\)|Date\w*}?)\s*[+-])\s*-?\s*(\d{1,4})\b", re.IGNORECASE
)
_COMPARED = re.compile(r"\.(\w+)\s*(==|>=?|<=?)\s*(?:'([^'\\]+)'|(\d+))")
_TESTED_FOR_NULL = re.compile(r"\.(\w+)\s*==\s*null\b|\bis(?:Blank|Empty)\([\w.]*\.(\w+)\)", re.IGNORECASE)

# A change edits a fork. It returns the custom setting or metadata type that it made up values for, if any.
Change = Callable[[Org], SObjectType | None]


def run_score(runner: Runner, run: Run) -> tuple[int, ...]:
    """Higher for a run that shows more of the job."""
    is_usable = run.has_work and not run.error
    qualities = is_usable, is_usable and _can_fill(runner, run), is_usable and not run.doubt
    return *qualities, -len(runner.missed(run)), len(run.coverage.marks)


def is_complete(runner: Runner, run: Run) -> bool:
    return run.has_work and not (run.error or run.doubt or runner.missed(run)) and _can_fill(runner, run)


def _can_fill(runner: Runner, run: Run) -> bool:
    return not run.size or run.items >= run.size or JobRecords(runner, run).can_grow


def improve_seed(runner: Runner, run: Run, work_max: int) -> list[Run]:
    """Tries changes to the run's seed. Returns the best run, and then any others that reach different work.

    The search can keep a change that makes the run worse for now, because a later change may build on it.
    """
    best, runs = run, [run]
    tried: set[Hashable] = set()
    while len(tried) < _CHANGES_MAX and runner.work < work_max and not run.breach:
        is_done = is_complete(runner, best) or not (
            best.error or best.doubt or runner.missed(*_without_errors(runs))
        )
        only_rows = is_done and best.has_work and not all(map(runner.unfinished, _without_errors(runs)))
        changes = (each for each in _changes(runner, run, only_rows) if each[0] not in tried)
        if (found := next(changes, None)) is None:
            break
        key, change, adds_rows = found
        tried.add(key)
        fork = run.seed.org.fork()
        try:
            made_up = change(fork)
        except (PlatformError, LocatedError):  # The org cannot hold such a row.
            continue
        seed = run.seed.on(make_idle(fork), "queries")
        runs.append(attempt := runner.run(_assuming(seed, made_up) if made_up else seed, PROBED_RECORDS))
        gain = _progress(attempt) > _progress(run) or run_score(runner, attempt) > run_score(runner, run)
        if gain or (adds_rows and not made_up and _progress(attempt) == _progress(run)):
            run = attempt
            best = run if run_score(runner, run) >= run_score(runner, best) else best
    stopped = next((each.error for each in runs if each.error), None)
    if stopped and not best.has_work:
        best.error = best.error or stopped
    elif runner.missed(*_without_errors(runs)):  # A run in which the job was never submitted shows nothing.
        best.obstacle = next((each.error for each in runs if each.error and each.job_id), None)
    kept = [best]
    for other in sorted(_without_errors(runs), key=lambda each: run_score(runner, each), reverse=True):
        kept += [other] if not runner.missed(*kept) <= runner.missed(other) else []
    return kept


def _without_errors(runs: list[Run]) -> list[Run]:
    return [each for each in runs if each.has_work and not each.error]


def _progress(run: Run) -> tuple[int, ...]:
    return bool(run.job_id), run.has_work, len(run.coverage.marks)


def _assuming(seed: Seed, sobject: SObjectType) -> Seed:
    fix = "save the real ones in the job's test, or use --org"
    return replace(seed, assumed=(*seed.assumed, assumed("settings", sobject.name, "made-up values", fix)))


def _changes(runner: Runner, run: Run, only_rows: bool) -> Iterator[tuple[Hashable, Change, bool]]:
    """The changes to try, each with a key and whether it adds rows.

    A change that adds rows is kept even if it reaches no new line, because it makes the run more realistic.
    """
    user_id, queries = run.seed.launch.user_id, run.own_queries
    org, texts = run.seed.org, _sources(run.seed.org, runner.job)
    # A flow's queries select nothing but Ids, so its text has to tell which fields it reads.
    named = set(re.findall(r"\.(\w+)", texts[0])) if runner.job.kind is JobKind.FLOW else set()
    has_trouble = bool(run.error or run.doubt)
    elsewhere = [text for text in runner.texts(runner.unfinished(run)) if text != texts[0]]
    unfinished = "\n".join([texts[0], *elsewhere])
    others = [each for each in run.queries.by_text.values() if each not in queries]
    for query in (*queries, *(each for each in others if has_trouble or elsewhere or each.is_of_data)):
        if run.error and query.in_trigger:  # Triggers have so many queries that they can use up the search.
            for name, asked in (each for each, in_trigger in run.queries.settings.items() if not in_trigger):
                yield (
                    (name, asked, None),
                    partial(_add_settings, user_id, org.database.schema[name], asked, None),
                    False,
                )
        # A query for jobs usually checks whether this one is running already. A row would then stop it.
        is_wanted = query.plan.sobject.name not in _JOB_OBJECTS or not run.has_work
        if query.is_empty and is_wanted and (spec := row_spec_for(query.plan, query.parameters)):
            spec.filled.update(dict.fromkeys(sorted(named & spec.sobject.by_name.keys())))
            key = query.text, len(query.spellings)
            yield key, partial(_add_row, user_id, query, spec), True
        for child in query.childless if query.ids else ():
            yield (query.text, child.sobject.name), partial(_add_children, user_id, query, child), True
    if only_rows:
        return
    for (name, asked), in_trigger in run.queries.settings.items():
        if has_trouble or not in_trigger:
            sobject = org.database.schema[name]
            for each in [asked] if asked else ["", *_keys_in(texts, sobject)]:
                # Text that is no address fails as a recipient, and text that is no URL as an endpoint.
                for like in (None, FieldType.EMAIL, FieldType.URL) if has_trouble else (None,):
                    yield (name, each, like), partial(_add_settings, user_id, sobject, each, like), False
            for field in sobject.stored_fields:
                if field.type is FieldType.CHECKBOX and field.custom and f".{field.name}" in unfinished:
                    yield (name, field.name), partial(_flip, user_id, sobject, asked, field.name), False
    if has_trouble and run.queries.urls:
        yield "list", lambda fork: fork.mock_callout(ANY_URL, body="[]"), False
        yield "XML", lambda fork: fork.mock_callout(ANY_URL, body="<response/>"), False
    # A trigger reads fields that no query selects.
    named |= {name for text in elsewhere for name in re.findall(r"\.(\w+)", text)}
    for query in queries:
        if query.ids and query.is_of_data and query.origin.context is not Context.BATCH_FINISH:
            for values in _variations(query, named, [unfinished, *texts[1:]], org.now):
                yield (query.text, *values.items()), partial(_vary, user_id, query, values), False


def _sources(org: Org, job: Job) -> list[str]:
    """The text of the job's flow or class, and of the classes that it names."""
    if job.kind is JobKind.FLOW:
        return [flows.stored(org, job)["metadata"]]
    files = org.apex.files
    own = files[apex_class(org, job.name).top.name.lower()]
    return [
        own["text"],
        *(files[name.lower()]["text"] for name in own["references"] if name.lower() in files),
    ]


def _keys_in(texts: list[str], sobject: SObjectType) -> list[str]:
    """The names that the code may look for among all the records of a setting."""
    asking = (text for text in texts if f"{sobject.name}.getall(".lower() in text.lower())
    return list(dict.fromkeys(key for text in asking for key in _MAP_KEY.findall(text)))[:_GUESSES_MAX]


def _add_row(user_id: str, query: ObservedQuery, spec: RowSpec, fork: Org) -> SObjectType | None:
    maker = RowMaker(fork.database, user_id, query.spellings)
    row = fork.database.store.find(maker.make(spec))
    if query.plan.having:  # HAVING usually asks for groups of more than one row.
        grouped = (term.path.field.name for term in query.plan.group_by if term.path.is_in_row)
        maker.make(spec, {name: row[name] for name in grouped if name in row})
    return spec.sobject if spec.sobject.kind in CONFIGURATION_KINDS else None


def _add_children(user_id: str, query: ObservedQuery, child: Plan, fork: Org) -> None:
    if child.link and (spec := row_spec_for(child, query.parameters)):
        for parent_id in list(query.ids)[:PROBED_RECORDS]:
            RowMaker(fork.database, user_id, query.spellings).make(spec, {child.link.name: parent_id})


def _add_settings(
    user_id: str, sobject: SObjectType, key: str, like: FieldType | None, fork: Org
) -> SObjectType:
    """Adds the row that the code asks for, or fills the blanks in the one that is there.

    With `like`, its text fields get values of that type, even those that were given digits before.
    """
    db, maker = fork.database, RowMaker(fork.database, user_id, {})
    name = "DeveloperName" if sobject.kind is ObjectKind.METADATA else "Name"
    if sobject.kind is ObjectKind.HIERARCHY_SETTING:
        name, key = "SetupOwnerId", db.organization["Id"]
    table = db.store.table(sobject.name)
    rows = table.where(name, key) if key else [table[each] for each in sorted(table)]
    row = rows[0] if rows else db.writer(sobject, user_id).add(**{name: key or "Default"})
    filled = {name for name, value in row.items() if not (like and type(value) is str and value.isdigit())}
    blank = (each for each in sobject.stored_fields if each.custom and each.name not in filled)
    typed = (replace(each, type=like) if like and each.type is FieldType.TEXT else each for each in blank)
    values = {each.name: maker.sample(sobject, each) for each in typed}
    table.change(row["Id"], **{name: value for name, value in values.items() if value is not None})
    return sobject


def _flip(user_id: str, sobject: SObjectType, asked: str, name: str, fork: Org) -> SObjectType:
    table = fork.database.store.table(sobject.name)
    if len(table) == 0:
        _add_settings(user_id, sobject, asked, None, fork)
    for key, row in list(table.items()):
        table.change(key, **{name: not row.get(name)})
    return sobject


def _variations(
    query: ObservedQuery, named: set[str], texts: list[str], now: datetime
) -> Iterator[dict[str, Any]]:
    """Other values to try in the fields that the code reads. An ellipsis fills a field if it is empty."""
    filtered = {term.path.field.name for term in query.plan.terms.values()}
    items = query.plan.shape.items
    selected = [each for each in query.plan.sobject.stored_fields if each.name in items or each.name in named]
    fields = [each for each in selected if each.createable and each.name not in filtered]
    yield dict.fromkeys((each.name for each in fields), ...)
    tested = {"".join(found).lower() for found in _TESTED_FOR_NULL.findall(texts[0])}
    yield from ({each.name: None} for each in fields if each.name.lower() in tested and not each.required)
    numbers = list(dict.fromkeys(map(int, _DAYS.findall(texts[0]))))[:_GUESSES_MAX]
    for days in (*_OTHER_DAYS, *(sign * each for each in numbers for sign in (-1, 1))):
        moment = now + timedelta(days)
        dates = {FieldType.DATE: moment.date(), FieldType.DATETIME: moment.replace(microsecond=0)}
        if values := {each.name: dates[each.type] for each in selected if each.type in dates}:
            yield values
    by_name = {local_name(each.name).lower(): each for each in fields if not each.picklist}
    for name, operator, text, number in _COMPARED.findall("\n".join(texts)):
        if compared := by_name.get(local_name(name).lower()):
            yield {compared.name: text or int(number) + {">": 1, "<": -1}.get(operator, 0)}
    for field in fields:
        if field.type is FieldType.CHECKBOX:
            yield {field.name: not field.default}
        yield from ({field.name: each} for each in field.picklist if _is_quoted(each, texts))


def _is_quoted(value: str, texts: list[str]) -> bool:
    return any(f"{quote}{value}{quote}" in text for text in texts for quote in "'\"")


def _vary(user_id: str, query: ObservedQuery, values: dict[str, object], fork: Org) -> None:
    sobject, maker = query.plan.sobject, RowMaker(fork.database, user_id, {})
    table = fork.database.store.table(sobject.name)
    given = {
        name: maker.accepted(sobject.by_name[name], value)
        for name, value in values.items()
        if value is not ...
    }
    for row in table.get_many(list(query.ids)[:_ROWS_VARIED_MAX]):
        blanks = (name for name, value in values.items() if value is ... and name not in row)
        changed = dict(row)
        assign(changed, given | {name: maker.sample(sobject, sobject.by_name[name], 1) for name in blanks})
        table.put(row["Id"], changed)
