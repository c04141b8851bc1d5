from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from vectutor.formats.dates import (
    START_OF_DAY,
    AmbiguousDateError,
    InvalidDateError,
    parse_datetime,
)

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 1, 23, 30, tzinfo=UTC)  # already Tuesday 2 March in Berlin


def format_local(timestamp):
    return timestamp.astimezone(BERLIN).isoformat(" ")


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            "2027-03-14 17:00:00+01:00",
            "14 March 17:00|March 14th, 2027 at 5pm|2027-03-14 17:00|2027-03-14T17:00|14/3 5 PM"
            "|3/14/27 5:00 p.m.|14.03.2027 17.00|14.3. 17h|Sun 14 Mar, 17h00|5pm on 14th of March"
            "|2027-03-14T16:00Z|14 march 16:00 UTC|2027-03-14T11:00:00-05:00|14 March at 17"
            "|14-Mar-2027 5.00pm|14 March 17:00 CET|Sun 14 Mar 2027, 17:00 CET",
        ),
        (
            "2027-03-05 23:59:59+01:00",
            "Friday|this fri|friday midnight|Friday 11:59pm|fri 23:59|5 March|in 3 days|Fri 5/3"
            "|2027/03/05|by Friday, end of day|5 Mar 24:00|20270305",
        ),
        ("2027-03-03 12:00:00+01:00", "tomorrow noon|tomorrow 12pm|tomorrow at 12:00"),
        ("2027-03-03 09:00:00+01:00", "tomorrow 9am|tomorrow 09:00|2027-03-03 9:00|3/3 09:00"),
        ("2027-03-02 02:30:00+01:00", "in 2 hours|120 minutes"),
        ("2027-03-30 23:59:59+02:00", "in 4 weeks|30.3|30.03.|30.03.27"),
        ("2027-11-20 23:59:59+01:00", "20 Nov|20.11|11/20"),
        ("2027-02-20 23:59:59+01:00", "20 Feb"),
        ("2027-10-31 02:30:00+01:00", "2027-10-31T02:30:00+01:00|31 Oct 02:30 CET"),
    ],
)
def test_parse_accepts_informal_spellings(expected, spellings):
    results = {
        text: format_local(parse_datetime(text, NOW, BERLIN)) for text in spellings.split("|")
    }
    assert results == dict.fromkeys(results, expected)


def test_date_without_time_gets_default_time():
    timestamp = parse_datetime("friday", NOW, BERLIN, START_OF_DAY)
    assert format_local(timestamp) == "2027-03-05 00:00:00+01:00"


@pytest.mark.parametrize(
    ("text", "expected_candidates"),
    [
        ("04/05/2027", ["2027-04-05 23:59:59+02:00", "2027-05-04 23:59:59+02:00"]),
        ("friday at 5", ["2027-03-05 05:00:00+01:00", "2027-03-05 17:00:00+01:00"]),
        ("friday 11:59", ["2027-03-05 11:59:00+01:00", "2027-03-05 23:59:59+01:00"]),
        ("next friday", ["2027-03-05 23:59:59+01:00", "2027-03-12 23:59:59+01:00"]),
        ("tuesday", ["2027-03-02 23:59:59+01:00", "2027-03-09 23:59:59+01:00"]),
        ("28 March 02:30", ["2027-03-28 01:30:00+01:00", "2027-03-28 03:30:00+02:00"]),
        ("31 October 02:30", ["2027-10-31 02:30:00+02:00", "2027-10-31 02:30:00+01:00"]),
        ("friday 12am", ["2027-03-05 00:00:00+01:00", "2027-03-05 23:59:59+01:00"]),
    ],
)
def test_ambiguous_text_raises_with_candidates(text, expected_candidates):
    with pytest.raises(AmbiguousDateError) as error:
        parse_datetime(text, NOW, BERLIN)
    assert [*map(format_local, error.value.candidates)] == expected_candidates


@pytest.mark.parametrize(
    "text",
    [
        "soon",
        "March",
        "15",
        "the",
        "31 April",
        "14 March 25:00",
        "14 March 5pm PST",
        "14 March 17",
        "Monday 14 March",
        "14 March 2072",
        "14 March 17:00 UTC+2",
    ],
)
def test_parse_rejects_invalid_text(text):
    with pytest.raises(InvalidDateError):
        parse_datetime(text, NOW, BERLIN)


FRAGMENTS = [*"30/.:-+ ٣", "14", "99999", "mar", "fri", "pm", "at ", "utc"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join))
def test_arbitrary_text_parses_within_range_or_raises_date_error(text):
    with suppress(InvalidDateError, AmbiguousDateError):
        assert abs(parse_datetime(text, NOW, BERLIN) - NOW) < timedelta(days=733)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, 500_000))
def test_iso_format_round_trips(minutes):
    timestamp = NOW + timedelta(minutes=minutes)
    local_time = timestamp.astimezone(BERLIN)
    assume(local_time.strftime("%H:%M") != "23:59")
    assert parse_datetime(local_time.isoformat(), NOW, BERLIN) == timestamp


@pytest.mark.parametrize("text", ["in 3 weeks", "Friday", "tomorrow 5pm", "14 March", "now"])
def test_parse_ignores_quotes_and_trailing_period(text):
    expected = parse_datetime(text, NOW, BERLIN)
    assert parse_datetime(f"{text}.", NOW, BERLIN) == expected
    assert parse_datetime(f"“{text}”", NOW, BERLIN) == expected


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (
            "Thurs 5pm|Thur. 5pm|4 March 15:00-17:00|2027-03-04 15:00 – 17:00|thu 3-5pm"
            "|4 March 11am ET|4 March 8am Pacific time|March 4 - 5pm|thu from 3pm to 5pm"
            "|2027-03-04 11:00-05:00|11am ET on Thursday|4 March - 17:00",
            "2027-03-04 17:00:00+01:00",
        ),
        ("4 March 12 noon|Thursday 12:00 noon|4 March 09:00-12:00", "2027-03-04 12:00:00+01:00"),
        ("4 March AoE|4 March 23:59 (Anywhere on Earth)", "2027-03-05 12:59:59+01:00"),
    ],
)
def test_parse_accepts_ranges_zones_and_abbreviations(spellings, expected):
    for text in spellings.split("|"):
        assert format_local(parse_datetime(text, NOW, BERLIN)) == expected, text


@pytest.mark.parametrize("text", ["4 March 15:00-17:00", "thu 3-5pm"])
def test_time_range_opens_at_its_start(text):
    timestamp = parse_datetime(text, NOW, BERLIN, START_OF_DAY)
    assert format_local(timestamp) == "2027-03-04 15:00:00+01:00"


def test_unknown_zone_is_named():
    with pytest.raises(InvalidDateError, match="“IST” is not a recognized time zone"):
        parse_datetime("4 March 5pm IST", NOW, BERLIN)


@pytest.mark.parametrize("text", ["15h-17h", "15.00–17.00", "between 3 and 5pm", "5pm E.T."])
def test_other_spellings_of_ranges_and_zones(text):
    now = datetime(2027, 1, 7, tzinfo=UTC)
    due = parse_datetime(f"14 Jan {text}", now, ZoneInfo("America/New_York"))
    assert due == datetime(2027, 1, 14, 22, tzinfo=UTC)


def test_range_past_midnight_is_rejected():
    with pytest.raises(InvalidDateError, match="ends on the next day"):
        parse_datetime("14 Jan 10pm-1am", datetime(2027, 1, 7, tzinfo=UTC), ZoneInfo("UTC"))
