"""Times, lengths of time and time zones, as people type them."""

import random
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sfsim import Org
from sfsim.analysis.timetable.times import TimeWindow
from sfsim.clock import duration_ms, moment_ms, zone_named
from sfsim.errors import InputError
from sfsim.typed_times import parse_length, parse_moment

ZONE = ZoneInfo("America/New_York")
MONDAY_NOON = datetime(2027, 1, 4, 12, tzinfo=ZONE)


def refusal(read, *given):
    with pytest.raises(InputError) as raised:
        read(*given)
    return f"{raised.value.cause}; {raised.value.fix}"


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        *((text, 168) for text in ("1 week", "a week", "One Week", "1wk", "7 days", " 1w ")),
        *((text, 36) for text in ("1d12h", "1d 12h", "1 day, 12 hours", "a day and 12 hrs", "1.5d")),
        *((text, 1.5) for text in ("1H30M", "an hour 30 mins")),
    ],
)
def test_lengths(text, hours):
    assert parse_length(text) == timedelta(hours=hours)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("7", "7 has no unit; write 7m, 7h or 7d"),
        ("1h30", "30 has no unit"),
        *((text, "differ in length") for text in ("1 month", "2mo", "a year", "1y")),
        ("1:30", "write 1h30m or 1m30s"),
        *((text, "says when, not how long") for text in ("2027-02-01", "10pm-6am", "tomorrow")),
        *((text, "not a length of time") for text in ("", "5ms", "1,5h", "as", "1d and", "half an hour")),
        ("999999999999w", "a hundred years"),
    ],
)
def test_what_is_no_length(text, said):
    assert said in refusal(duration_ms, text)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *(
            (text, "2027-01-15T22:00-05:00")
            for text in (
                *("2027-01-15 10pm", "2027-1-15T22:00", "2027/01/15 10:00 P.M.", "15 Jan 2027 at 22:00"),
                *("January 15th, 2027, 10 PM", "1/15/2027 10:00 PM", "15.01.2027 22:00", "15-Jan-2027 10pm"),
                *("Fri 2027-01-15 22:00:00 EST", "2027-01-16 3am UTC", "2027-01-15 7pm -08:00"),
            )
        ),
        ("2027-01-05 12am", "2027-01-05T00:00-05:00"),
        ("2027-01-05 12:30pm", "2027-01-05T12:30-05:00"),
        ("5/5/2027 9:00", "2027-05-05T09:00-04:00"),
        ("2027-11-07 01:30", "2027-11-07T01:30-04:00"),
        ("2027-11-07 01:30 EST", "2027-11-07T01:30-05:00"),
        ("now", "2027-01-04T12:00-05:00"),
        ("10pm", "2027-01-04T22:00-05:00"),
        ("2am", "2027-01-05T02:00-05:00"),
        ("3pm UTC", "2027-01-05T15:00Z"),
        ("midnight", "2027-01-05T00:00-05:00"),
        ("today 9am", "2027-01-04T09:00-05:00"),
        ("tomorrow at noon", "2027-01-05T12:00-05:00"),
        ("Saturday", "2027-01-09T00:00-05:00"),
        ("mon 13:00", "2027-01-04T13:00-05:00"),
        ("mon 11:00", "2027-01-11T11:00-05:00"),
    ],
)
def test_moments(text, meant):
    assert parse_moment(text, ZONE, MONDAY_NOON).timestamp() == datetime.fromisoformat(meant).timestamp()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1/5/2027 9am", "may mean 2027-01-05 or 2027-05-01"),
        *((text, "no year of four digits") for text in ("Jan 5", "1/15/27")),
        ("2027-02-30", "no such day"),
        ("2027-01-05 13pm", "no clock shows 13pm"),
        ("2027-01-05 midnight", "the start or the end of that day"),
        ("Mon 2027-01-05", "is a Tuesday"),
        ("2027-07-05 09:00 EST", "EST is not the name of the time in America/New_York on that day"),
        ("10pm", "has no date"),
    ],
)
def test_what_is_no_moment(text, said):
    assert said in refusal(moment_ms, text, ZONE)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *((text, "22:00-06:00") for text in ("10pm-6am", "10 PM to 6 AM", "22-6", "2200-0600", "10pm-06:00")),
        *((text, "01:00-05:00") for text in ("1-5am", "01-05", "1:00 - 5:00")),
        ("midnight-5:30am", "00:00-05:30"),
        *((text, "22:00-00:00") for text in ("10pm-midnight", "10pm-12am", "22:00-24:00")),
        ("12-6am", "00:00-06:00"),
    ],
)
def test_windows(text, meant):
    assert str(TimeWindow.of(text)) == meant


@pytest.mark.parametrize("text", ["10-6", "10-6am", "10pm-6", "10:30-6am", "11-1pm", "10-midnight"])
def test_a_window_that_may_mean_two_things(text):
    assert "may mean am or pm" in refusal(TimeWindow.of, text)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        *((name, "mean America/New_York?") for name in ("EST5", "edt", "Eastern Time", "New York")),
        *((name, "America/Los_Angeles?") for name in ("PST", "Pacific")),
        ("Pacific/Aukland", "Pacific/Auckland?"),
        ("IST", "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem"),
        ("(GMT+01:00) Central European Standard Time (Europe/Berlin)", "Europe/Berlin?"),
        *((name, "an offset does not say when the clocks change") for name in ("GMT+1", "UTC-5", "+05:30")),
    ],
)
def test_the_zone_that_is_suggested_is_a_place(name, said):
    assert said in refusal(zone_named, name)


def test_any_text_is_read_or_refused():
    words = "1 12 24 31 2027 9999 0001 - / : . , T am pm jan mon noon midnight to d h EST Z +05 \u0663 \u00b2"
    pieces, rng = [*words.split(), " ", " "], random.Random(1)
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        with suppress(InputError):
            assert duration_ms(text) >= 0
        with suppress(InputError):
            assert parse_moment(text, ZONE, MONDAY_NOON).tzinfo
        with suppress(InputError):
            assert 0 < TimeWindow.of(text).length <= 24 * 60


def test_times_need_no_quotes_on_the_command_line(sfsim):
    def run(line):
        return sfsim(*line.split())

    assert run("init --now 4 Jan 2027 1:30 pm --timezone America/New_York").status == 0
    assert run("advance 1 week").status == 0
    assert Org.open("org.duckdb").now == datetime(2027, 1, 11, 13, 30, tzinfo=ZONE)
    said = run("inject --at tomorrow 2am --for 2 hours maintenance").prose
    assert "from 2027-01-12 02:00:00 EST, for 2 hours." in said
    assert "differ in length" in run("inject maintenance --for 1 month").err


def test_a_zone_without_clock_changes_is_not_taken_for_new_york(sfsim):
    result = sfsim("init", "--timezone", "EST")
    assert result.status == 2 and "no daylight saving time" in result.err and "America/New_York" in result.err


@pytest.mark.parametrize(
    "give",
    [
        lambda zone: Org(timezone=zone),
        lambda zone: Org().create_user("Ann", timezone=zone),
        lambda zone: Org().load(".", timezone=zone),
    ],
)
def test_python_refuses_such_a_zone_too(give):
    with pytest.raises(InputError, match="MST is a fixed offset"):
        give("MST")
