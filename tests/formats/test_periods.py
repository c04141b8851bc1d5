from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from vectutor.errors import InvalidOptionError
from vectutor.formats.periods import parse_period

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 3, 17, tzinfo=UTC)  # Wednesday, 18:00 in Berlin


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        ("Monday|last Mon|1 March|2027-03-01|2 days ago", ["03-01 00:00", "03-02 00:00"]),
        ("Wednesday|today", ["03-03 00:00", "03-04 00:00"]),
        ("last Wednesday", ["02-24 00:00", "02-25 00:00"]),
        ("10 minutes|last 10 min|10m|10 minutes ago|17:50", ["03-03 17:50"]),
        ("since Monday|this week", ["03-01 00:00"]),
        ("Monday 15:00-17:00|1 March 3pm to 5pm", ["03-01 15:00", "03-01 17:00"]),
        (
            "Monday to Friday|1 Mar - 5 Mar|2027-03-01-2027-03-05|2027-03-05..2027-03-01",
            ["03-01 00:00", "03-06 00:00"],
        ),
    ],
)
def test_parse_period_returns_bounds(spellings, expected):
    for text in spellings.split("|"):
        period = parse_period(text, NOW, BERLIN)
        bounds = filter(None, [period.start, period.end])
        assert [f"{bound.astimezone(BERLIN):%m-%d %H:%M}" for bound in bounds] == expected, text


def test_date_without_year_is_in_the_past():
    assert parse_period("20 Nov", NOW, BERLIN).label == "2026-11-20"


@pytest.mark.parametrize("text", ["soon", "2027-02-30", "1/2", "Monday 17:00 to 15:00", ".."])
def test_invalid_or_ambiguous_period_is_rejected(text):
    with pytest.raises(InvalidOptionError):
        parse_period(text, NOW, BERLIN)
