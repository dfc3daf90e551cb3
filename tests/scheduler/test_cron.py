from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scheduler.kit import notes, runs, scheduled
from support import org_with

from sfsim import PlatformError
from sfsim.clock import from_ms, to_ms
from sfsim.scheduler.cron import fire_times

Tick = scheduled(lambda txn: None)
NEW_YORK = "America/New_York"


def firings(cron, length, **options):
    org = org_with(Tick, **options)
    org.schedule("job", cron, "Tick")
    org.advance(length)
    return org, [f"{from_ms(run.start_ms):%d %H:%M}" for run in runs(org, "scheduled")]


# Documented: Apex Developer Guide, "Apex Scheduler", unless marked. Now is Monday 4 January 2027, 12:00.
@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("7 5 13 * * ?", "2027-01-04 13:05:07"),
        ("0 0 12 * * ?", "2027-01-05 12:00:00"),
        ("0 0 3/8 * * ?", "2027-01-04 19:00:00"),
        ("0 0 0 ? * 1", "2027-01-10 00:00:00"),
        ("0 0 0 ? * L", "2027-01-09 00:00:00"),
        ("0 0 0 ? * 2L", "2027-01-25 00:00:00"),
        ("0 0 0 ? * 2#1", "2027-02-01 00:00:00"),
        ("0 0 0 1/5 * ?", "2027-01-06 00:00:00"),
        ("0 0 0 L 2 ? 2028", "2028-02-29 00:00:00"),
        ("0 0 0 LW * ?", "2027-01-29 00:00:00"),
        ("0 0 0 1W MAY ?", "2027-05-03 00:00:00"),
        ("0 0 0 17W * ?", "2027-01-18 00:00:00"),
        ("0 0 0 1 1 ? 2099", "2099-01-01 00:00:00"),
        ("0 0 * * * ? 2101", "2101-01-01 00:00:00"),  # reported: public projects' tests use it
        (" 0  0 0 ? mar wed#2 ", "2027-03-10 00:00:00"),  # reported: names ignore case
        ("0 0 22-2 5 * ?", "2027-01-05 00:00:00"),  # assumed, as the rest: ranges wrap
        ("0 0 0 ? * FRI-MON", "2027-01-08 00:00:00"),
        ("0 0 0 31 2-4 ?", "2027-03-31 00:00:00"),
        ("0 0 0 1 */5 ?", "2027-06-01 00:00:00"),
    ],
)
def test_next_fire_time(cron, expected):
    org = org_with(Tick)
    org.schedule("job", cron, "Tick")
    assert f"{org.query('SELECT NextFireTime FROM CronTrigger')[0]['NextFireTime']:%F %T}" == expected


NEVER = (
    "Based on configured schedule, the given trigger 'SCHEDULED_APEX_JOB_TYPE.000000000000000' "
    "will never fire."
)


@pytest.mark.parametrize(
    ("cron", "message"),
    [
        # Reported.
        ("0 0,30 * * * ?", "Seconds and minutes must be specified as integers: 0 0,30 * * * ?"),
        ("* 0 * * * ?", "Seconds and minutes must be specified as integers: * 0 * * * ?"),
        ("60 0 * * * ?", "Minute and Second values must be between 0 and 59"),
        ("0 60 * * * ?", "Minute and Second values must be between 0 and 59"),
        ("0 0 24 * * ?", "Hour values must be between 0 and 23"),
        ("0 1 * * *", "Unexpected end of expression."),
        ("", "Unexpected end of expression."),
        ("0 0 noon * * ?", "Illegal characters for this position: 'NOO'"),
        (
            "0 0 1 * * *",
            "Support for specifying both a day-of-week AND a day-of-month parameter is not implemented.",
        ),
        ("0 0 1 ? * ?", "'?' can only be specified for Day-of-Month -OR- Day-of-Week."),
        (None, "cron expression cannot be 'null'"),
        ("0 0 1 * * ? 2026", NEVER),
        ("0 0 1 30 2 ?", NEVER),
        # Assumed.
        ("0 0 1 32 * ?", "Day of month values must be between 1 and 31"),
        ("0 0 1 * 13 ?", "Month values must be between 1 and 12"),
        ("0 0 1 ? * 0", "Day-of-Week values must be between 1 and 7"),
        ("0 0 1 * * ? 2126", "Year values must be between 1970 and 2125"),
        ("0 0 1 * JUNE ?", "Invalid Month value: 'JUN'"),
        ("0 0 1 ? * MOO", "Invalid Day-of-Week value: 'MOO'"),
        ("0 0 ? * * ?", "'?' can only be specified for Day-of-Month or Day-of-Week."),
        ("0 0 0/0 * * ?", "Increment must be between 1 and 23 : 0"),
        ("0 0 1 ? * 2#6", "A numeric value between 1 and 5 must follow the '#' option"),
        ("0 0 1 L-31 * ?", "Offset from last day must be <= 30"),
        ("0 0 1 * * ? 2030-2028", "Start year must be less than stop year"),
        ("0 0 1,,2 * * ?", "Illegal characters for this position: ''"),
        ("0 0 1 * * ? 2030 1", "Invalid cron expression: too many fields or characters"),
    ],
)
def test_refusal(cron, message):
    org = org_with(Tick)
    with pytest.raises(PlatformError) as refused:
        org.schedule("job", cron, "Tick")
    assert str(refused.value) == message
    assert refused.value.apex_type == f"System.{'Async' if message == NEVER else 'String'}Exception"
    assert org.schedules() == []


@pytest.mark.parametrize(
    ("unix", "advised"), [("30 1 * * *", "'0 30 1 * * ?'"), ("0 9 * * 1-5", "'0 0 9 ? * MON-FRI'")]
)
def test_unix_cron_is_translated_in_the_fix(unix, advised):
    with pytest.raises(PlatformError) as refused:
        org_with(Tick).schedule("job", unix, "Tick")
    assert advised in refused.value.fix


def test_spring_skips_the_missing_hour_and_says_so():  # reported
    org, times = firings("0 30 2 * * ?", "3d", now="2027-03-13T00:00:00Z", timezone=NEW_YORK)
    assert times == ["13 07:30", "15 06:30"]
    assert len(notes(org, "clock change")) == 1


def test_autumn_fires_once_at_the_later_instant():  # once: documented; the later: reported
    _, times = firings("0 30 1 * * ?", "3d", now="2027-11-06T00:00:00Z", timezone=NEW_YORK)
    assert times == ["06 05:30", "07 06:30", "08 06:30"]


def test_an_hourly_job_across_both_changes():  # assumed
    org, spring = firings("0 0 * * * ?", "3h", now="2027-03-14T05:30:00Z", timezone=NEW_YORK)
    _, autumn = firings("0 0 * * * ?", "4h", now="2027-11-07T03:30:00Z", timezone=NEW_YORK)
    assert spring == ["14 06:00", "14 07:00", "14 08:00"] and [note.kind for note in org.trace.notes] == [
        "scheduled"
    ]
    assert autumn == ["07 04:00", "07 06:00", "07 07:00"]


def listed(low, high):
    """A field's text, with the values that it stands for."""
    number, every = st.integers(low, high), range(low, high + 1)
    span = st.tuples(number, number).map(
        lambda p: (f"{p[0]}-{p[1]}", {v for v in every if (p[0] <= v) + (v <= p[1]) + (p[1] < p[0]) == 2})
    )
    step = st.tuples(number, st.integers(1, 6)).map(
        lambda p: (f"{p[0]}/{p[1]}", set(every[p[0] - low :: p[1]]))
    )
    terms = st.lists(number.map(lambda v: (str(v), {v})) | span | step, min_size=1, max_size=3)
    joined = terms.map(lambda ts: (",".join(t[0] for t in ts), set().union(*(t[1] for t in ts))))
    return st.just(("*", set(every))) | joined


def weekday(day):
    return day.isoweekday() % 7 + 1


def length(day):
    return monthrange(day.year, day.month)[1]


def is_nearest_weekday(day, target):
    if target > length(day):
        return False
    shift = {7: -1 if target > 1 else 2, 1: 1 if target < length(day) else -2}
    return day.day == target + shift.get(weekday(day.replace(day=target)), 0)


DAYS = st.one_of(
    listed(1, 31).map(lambda f: (f[0], "?", lambda d: d.day in f[1])),
    listed(1, 7).map(lambda f: ("?", f[0], lambda d: weekday(d) in f[1])),
    st.just(("L", "?", lambda d: d.day == length(d))),
    st.just(("LW", "?", lambda d: is_nearest_weekday(d, length(d)))),
    st.integers(1, 31).map(lambda n: (f"{n}W", "?", lambda d: is_nearest_weekday(d, n))),
    st.integers(1, 7).map(lambda n: ("?", f"{n}L", lambda d: weekday(d) == n and d.day + 7 > length(d))),
    st.tuples(st.integers(1, 7), st.integers(1, 5)).map(
        lambda p: ("?", f"{p[0]}#{p[1]}", lambda d: weekday(d) == p[0] and (d.day + 6) // 7 == p[1])
    ),
)
NEAR_CHANGES = [
    datetime(2027, *day, tzinfo=UTC) for day in ((3, 14), (3, 28), (4, 3), (10, 2), (10, 31), (11, 7))
]
ZONES = ["UTC", NEW_YORK, "Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu", "America/Santiago"]


@settings(derandomize=True, max_examples=250, deadline=None, database=None)
@given(
    st.integers(0, 59),
    listed(0, 23),
    DAYS,
    listed(1, 12),
    st.sampled_from(ZONES).map(ZoneInfo),
    st.sampled_from(NEAR_CHANGES),
    st.integers(-600, 1200),
)
def test_against_a_brute_force_calendar(minute, hours, days, months, zone, near, offset):
    after = near + timedelta(minutes=offset)

    def by_calendar():
        for day in map(date.fromordinal, range(after.toordinal() - 1, date(2029, 1, 1).toordinal())):
            for hour in sorted(hours[1]) if day.month in months[1] and days[2](day) else ():
                wall = datetime.combine(day, time(hour, minute, 9))
                instant = wall.replace(tzinfo=zone, fold=1).astimezone(UTC)
                if instant > after and instant.astimezone(zone).replace(tzinfo=None) == wall:
                    yield to_ms(instant)

    cron = f"9 {minute} {hours[0]} {days[0]} {months[0]} {days[1]} 2027-2028"
    assert list(islice(fire_times(cron, zone, to_ms(after)), 12)) == list(islice(by_calendar(), 12))
