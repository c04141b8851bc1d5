"""Parsing of past periods, such as `Monday`, `10 minutes` or `11 Jan to 17 Jan`."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from vectutor.errors import InvalidOptionError
from vectutor.formats.dates import (
    END_OF_DAY,
    ISO_DATE_PATTERN,
    START_OF_DAY,
    InvalidDateError,
    format_datetime,
    parse_datetime,
)
from vectutor.formats.text import collapse_whitespace

UNIT_DURATIONS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "month": timedelta(days=30),
}
DURATION_PATTERN = re.compile(
    r"(?:the )?(?:last |past )?(?:(?P<count>\d{1,4}) ?|an? |one )?"
    r"(?P<unit>m|min|minute|h|hour|d|day|w|week|month)s?"
)
RANGE_SEPARATOR_PATTERN = re.compile(
    rf" ?(?:\.\.|…|[–—]) ?| (?:to|until|-) |(?<=\d)(?:-|to)(?={ISO_DATE_PATTERN.pattern})"
    r"|(?:(?<=:\d\d)|(?<=[ap]m))-"
)
CLOCK_PATTERN = re.compile(r"\d\d?(?::\d\d)? ?(?:[ap]m)?|noon|midnight")
PERIOD_EXAMPLES = ("today", "yesterday", "10 minutes", "2 hours", "7 days", "since Monday", "all")


@dataclass(frozen=True)
class Period:
    """The half-open interval from `start` to `end`. A bound that is None is unlimited."""

    label: str = "all time"
    start: datetime | None = None
    end: datetime | None = None


def parse_period(text: str, now: datetime, zone: ZoneInfo) -> Period:
    """Parse `text` relative to `now`. A day alone means that day, and a time alone means since."""
    normalized_text = collapse_whitespace(text.lower()).removeprefix("from ")
    if normalized_text in ("all", "all time", "term"):
        return Period()
    if match := DURATION_PATTERN.fullmatch(normalized_text):
        count = int(match["count"] or 1)
        unit = next(name for name in UNIT_DURATIONS if name.startswith(match["unit"]))
        label = f"the last {unit}" if count == 1 else f"the last {count} {unit}s"
        return Period(label, now - count * UNIT_DURATIONS[unit])
    try:
        return _parse_bounds(normalized_text.replace("this week", "since monday"), now, zone)
    except InvalidDateError as error:
        raise InvalidOptionError(
            f"“{text}” is not a valid period. Use {', '.join(PERIOD_EXAMPLES)}, a day such as "
            "Monday or 11 Jan, or a range such as 2027-01-11..2027-01-17."
        ) from error


def _parse_bounds(text: str, now: datetime, zone: ZoneInfo) -> Period:
    bounds = RANGE_SEPARATOR_PATTERN.split(text.removeprefix("since "), maxsplit=1)
    start = parse_datetime(bounds[0], now, zone, START_OF_DAY, is_past=True)
    has_time = start == parse_datetime(bounds[0], now, zone, END_OF_DAY, is_past=True)
    if len(bounds) == 1 and (has_time or text.startswith("since ")):
        return Period(f"since {format_datetime(start, zone)}", start)

    first_day = start.astimezone(zone).date()
    if CLOCK_PATTERN.fullmatch(bounds[-1]):
        bounds[-1] = f"{first_day:%d %b %Y} {bounds[-1]}"
    end = parse_datetime(bounds[-1], now, zone, END_OF_DAY, is_past=True)
    if end < start and not ISO_DATE_PATTERN.fullmatch(bounds[-1]):
        end = parse_datetime(bounds[-1], start, zone)  # a range that is still running
    local_end = end.astimezone(zone)
    if has_time or local_end.time() != END_OF_DAY:
        if end <= start:
            raise InvalidOptionError(f"The period “{text}” ends before it starts.")
        return Period(f"{format_datetime(start, zone)} to {format_datetime(end, zone)}", start, end)

    first_day, last_day = sorted([first_day, local_end.date()])
    label = str(first_day) if first_day == last_day else f"{first_day} to {last_day}"
    return Period(
        text if text in ("today", "yesterday") else label,
        datetime.combine(first_day, START_OF_DAY, zone),
        datetime.combine(last_day + timedelta(days=1), START_OF_DAY, zone),
    )
