"""Parsing of informal dates and times. Ambiguous input is rejected, never guessed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil import parser
from dateutil.relativedelta import relativedelta

from vectutor.errors import InvalidOptionError
from vectutor.formats.text import collapse_whitespace

START_OF_DAY = time(0, 0)
END_OF_DAY = time(23, 59, 59)
ONE_WEEK = timedelta(weeks=1)
MAX_PAST_INTERVAL = timedelta(days=60)
"""A date without a year that is further in the past than this refers to next year."""
MAX_DATE_DISTANCE = timedelta(days=730)
RELATIVE_DAY_OFFSETS = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1}
NAMED_ZONES = {
    "et|eastern( time)?": "America/New_York",
    "ct|central( time)?": "America/Chicago",
    "mt|mountain( time)?": "America/Denver",
    "pt|pacific( time)?": "America/Los_Angeles",
    "uk( time)?": "Europe/London",
    "aoe|anywhere earth": "Etc/GMT+12",
}
SPELLING_REPLACEMENTS = {
    r"\b(tue|wed|thu)(?:s|rs?)\b\.?": r"\1",
    r"\b(mon|tue|wed|thu|fri|sat|sun)\.": r"\1",
    r"\b12(?::00)? ?(noon|midday|midnight)\b": r"\1",
    r"\b(?:tmrw?|tmw)\b": "tomorrow",
    r"(?<=[a-z]{3})(?<!noon) [-–—] (?=\d\d?(?::| ?[ap]m))": " ",
    r"\b([ecmp])\.t\b\.?": r"\1t",
    r"\b(\d\d?)h(?=$|[ –—-])": r"\1h00",
    r"(?<= )(\d\d)\.(\d\d) ?[-–—] ?(\d\d)\.(\d\d)$": r"\1:\2-\3:\4",
    r"\bbetween (\S+) and ": r"\1-",
    r"\beod\b": "end day",
    r"(?<=\d) o['’]?clock\b": ":00",
}

ISO_DATE_PATTERN = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?")
FILLER_PATTERN = re.compile(r"\b(on|by|the|of|this|until|due)\b|[,()\"“”]|(?<=[a-z])\.$")
DURATION_PATTERN = re.compile(
    r"(?:in )?(?P<count>\d{1,3}|an?|one) (?P<unit>minute|hour|day|week)s?"
)
UTC_OFFSET_PATTERN = re.compile(
    r"(?<=[\dmnt]) ?(?:utc|gmt)$"
    r"|(?<=:\d\d) ?(?:z|(?:utc)?(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d))$"
)
TIME_PATTERN = re.compile(
    r"""(?:\bat\ |@\ ?)?(?<![\d/.])(?:
        (?P<name>noon|midday|midnight|end\ day)
      | (?P<hour>\d\d?)(?=[:h]|(?:\.\d\d)?\ ?[ap]\.?m\b|(?<=\ \d\d)\.\d\d$|(?<=\ \d)\.\d\d$)
        (?:[:.h](?P<minute>\d\d)?(?::(?P<second>\d\d))?)?\ ?(?:(?P<meridiem>[ap])\.?m\b\.?)?
    )""",
    re.VERBOSE,
)
CLOCK_PATTERN = r"\d\d?(?:[:.h]\d\d)?(?: ?[ap]\.?m\b\.?)?|noon|midnight"
TIME_RANGE_PATTERN = re.compile(
    rf"(?:from )?(?<![^ ])(?P<start>{CLOCK_PATTERN})(?: ?[–—] ?|-| - | to )"
    rf"(?P<end>(?=\d\d?(?:[:h]|(?:\.\d\d)? ?[ap]\.?m\b)|noon|midnight)(?:{CLOCK_PATTERN}))"
    r"(?![^ ])"
)
UNKNOWN_ZONE_PATTERN = re.compile(r"(?<=[\dmnt] )(?!sat|oct|sept)[a-z]{1,4}t$|(?:utc|gmt) ?[+-].*")
PARSER_INFO = parser.parserinfo()


class InvalidDateError(InvalidOptionError):
    """The text is not a date, contradicts itself or is out of range."""


class AmbiguousDateError(InvalidOptionError):
    """The text could mean any of the UTC times in `candidates`."""

    def __init__(
        self, text: str, candidates: Sequence[datetime], zone: ZoneInfo, *, is_dst_transition: bool
    ) -> None:
        self.candidates = candidates
        choices = " or ".join(format_datetime(candidate, zone) for candidate in candidates)
        prefix = "The clocks change that night. " if is_dst_transition else ""
        super().__init__(f"{prefix}“{text}” could mean {choices}.")


class _Extraction[Value](NamedTuple):
    value: Value
    remaining_text: str


def format_datetime(timestamp: datetime, zone: ZoneInfo) -> str:
    """Format `timestamp` in `zone`, such as `Sun 14 Mar 2027, 17:00 CET`."""
    local_time = timestamp.astimezone(zone)
    return f"{local_time:%a} {local_time.day} {local_time:%b %Y, %H:%M %Z}"


def parse_datetime(
    text: str,
    now: datetime,
    zone: ZoneInfo,
    default_time: time = END_OF_DAY,
    *,
    is_past: bool = False,
) -> datetime:
    """Parse `text` relative to `now` in `zone`, and return a UTC time.

    A date without a time gets `default_time`. A range of times gives its start if `default_time`
    is `START_OF_DAY`, and otherwise its end. With `is_past`, a weekday, a duration or a date
    without a year counts backwards. Raises `InvalidDateError` or `AmbiguousDateError`.
    """
    normalized_text = collapse_whitespace(FILLER_PATTERN.sub(" ", text.lower()))
    for pattern, replacement in SPELLING_REPLACEMENTS.items():
        normalized_text = re.sub(pattern, replacement, normalized_text)
    normalized_text = _resolve_time_range(normalized_text, use_start=default_time == START_OF_DAY)
    normalized_text = re.sub(r"(?<=\d)t(?=\d)", " ", normalized_text)
    if is_past:
        normalized_text = normalized_text.removesuffix(" ago")
    if normalized_text == "now":
        return now
    duration_match = DURATION_PATTERN.fullmatch(normalized_text)
    if duration_match and duration_match["unit"] in ("minute", "hour"):
        return now + _parse_duration(duration_match) * (-1 if is_past else 1)

    today = now.astimezone(zone).date()
    abbreviation, remaining_text = _extract_zone_abbreviation(normalized_text, zone, today.year)
    try:
        if not remaining_text:
            raise ValueError(text)
        explicit_zone, remaining_text = _extract_zone(remaining_text)
        times, remaining_text = _extract_times(remaining_text, default_time)
        dates = (_parse_past_dates if is_past else _parse_dates)(remaining_text, today)
    except ValueError, OverflowError:
        if unknown_zone := UNKNOWN_ZONE_PATTERN.search(normalized_text):
            raise InvalidDateError(
                f"“{unknown_zone[0].upper()}” is not a recognized time zone. Omit it to use "
                f"{zone.key}, or write ET, CT, MT, PT, AoE, UTC or an offset such as 17:00+02:00."
            ) from None
        raise InvalidDateError(
            f"“{text}” is not a recognized date. Write one such as 14 March 17:00, "
            f"Friday 5pm or in 2 weeks. Times are in {zone.key}."
        ) from None
    if any(abs(day - today) > MAX_DATE_DISTANCE for day in dates):
        raise InvalidDateError(f"“{text}” means {dates[0]}, over two years away. Check the year.")

    local_times = [
        datetime.combine(day, time_of_day, explicit_zone or zone)
        for day in dates
        for time_of_day in times
    ]
    candidates = _convert_to_utc(local_times, zone, abbreviation)
    if len(candidates) > 1:
        is_dst_transition = len(candidates) > len(local_times)
        raise AmbiguousDateError(text, candidates, zone, is_dst_transition=is_dst_transition)
    return candidates[0]


def _convert_to_utc(
    local_times: Sequence[datetime], zone: ZoneInfo, abbreviation: str
) -> list[datetime]:
    """Return the distinct UTC times, preferring those at which `zone` has `abbreviation`."""
    # A time that a DST transition skips or repeats has two different folds.
    candidates = sorted(
        {
            local_time.replace(fold=fold).astimezone(UTC)
            for local_time in local_times
            for fold in (0, 1)
        }
    )
    matching_candidates = [
        candidate for candidate in candidates if candidate.astimezone(zone).tzname() == abbreviation
    ]
    return matching_candidates or candidates


def _parse_duration(match: re.Match[str]) -> timedelta:
    count = int(match["count"]) if match["count"].isdigit() else 1
    return timedelta(**{f"{match['unit']}s": count})


def _extract_zone_abbreviation(text: str, zone: ZoneInfo, year: int) -> _Extraction[str]:
    """Return the last word in upper case, and remove it if it abbreviates `zone`."""
    prefix, _, last_word = text.rpartition(" ")
    abbreviation = last_word.upper()
    zone_abbreviations = {datetime(year, month, 1, tzinfo=zone).tzname() for month in (1, 7)}
    if abbreviation in zone_abbreviations - {"GMT", "UTC"}:
        return _Extraction(abbreviation, prefix)
    return _Extraction(abbreviation, text)


def _resolve_time_range(text: str, *, use_start: bool) -> str:
    """Replace a range such as `15:00-17:00` or `3-5pm` with one of its bounds."""
    match = TIME_RANGE_PATTERN.search(text)
    if not match:
        return text
    start, end = match["start"], match["end"]
    if re.fullmatch(r"\d\d?:\d\d-(0\d|1[0-2]):\d\d", match[0]) and end < start.zfill(5):
        if ISO_DATE_PATTERN.match(text):
            return text  # a UTC offset
        raise InvalidDateError(f"“{match[0]}” could be a range or a UTC offset. Give one time.")
    if not use_start and re.search(r"p\.?m", start) and re.search(r"a\.?m", end):
        raise InvalidDateError(f"The range “{match[0]}” ends on the next day. Give only its end.")
    if start.isdigit():
        if not re.search("[a-z]{3}|[/.-]", text[: match.start()] + text[match.end() :]):
            return text
        if " " in match[0] and PARSER_INFO.month(text[: match.start()].strip().split(" ")[-1]):
            return f"{text[: match.end('start')]} {text[match.start('end') :]}"  # March 5 - 5pm
        start += ":00"
    if (meridiem := re.search(r"[ap]\.?m", end)) and start[-1].isdigit() and end[0].isdigit():
        start_hour, end_hour = (int(re.split(r"\D", bound)[0]) % 12 for bound in (start, end))
        start += meridiem[0] if start_hour <= end_hour else ""
    return f"{text[: match.start()]}{start if use_start else end}{text[match.end() :]}"


def _extract_zone(text: str) -> _Extraction[tzinfo | None]:
    """Remove a zone's name or a UTC offset from `text`."""
    for pattern, key in NAMED_ZONES.items():
        if name_match := re.search(rf" (?:{pattern})\b", text):
            return _Extraction(ZoneInfo(key), text.replace(name_match[0], "", 1))
    match = UTC_OFFSET_PATTERN.search(text)
    if not match:
        return _Extraction(None, text)
    offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    return _Extraction(timezone(-offset if match["sign"] == "-" else offset), text[: match.start()])


def _extract_times(text: str, default_time: time) -> _Extraction[list[time]]:
    """Remove the time of day from `text`, and return every time that it could mean."""
    text = re.sub(r"\bat (\d\d?)$", r"\1:00", text)
    match = TIME_PATTERN.search(text)
    if not match:
        return _Extraction([default_time], text)
    date_text = f"{text[: match.start()]} {text[match.end() :]}".strip()
    if match["name"]:
        times_by_name = {"noon": time(12), "midday": time(12), "midnight": default_time}
        return _Extraction([times_by_name.get(match["name"], END_OF_DAY)], date_text)
    minute = int(match["minute"] or 0)
    second = int(match["second"] or 0)
    # 23:59 and 24:00 both conventionally mean the end of the day.
    times = [
        END_OF_DAY if (hour, minute) in ((23, 59), (24, 0)) else time(hour, minute, second)
        for hour in _list_candidate_hours(match, minute, date_text)
    ]
    return _Extraction(times, date_text)


def _list_candidate_hours(match: re.Match[str], minute: int, date_text: str) -> list[int]:
    hour = int(match["hour"])
    meridiem = match["meridiem"]
    if hour == 12 and minute == 0 and meridiem == "a":
        return [0, 24]  # "12am" is used for both ends of the day
    if meridiem and 1 <= hour <= 12:
        return [hour % 12 + 12] if meridiem == "p" else [hour % 12]
    if (
        hour < 12
        and not match["hour"].startswith("0")
        and not ISO_DATE_PATTERN.fullmatch(date_text)
    ):
        return [hour, hour + 12]
    return [hour]


def _parse_dates(text: str, today: date) -> list[date]:
    if not text or text in RELATIVE_DAY_OFFSETS:
        return [today + timedelta(days=RELATIVE_DAY_OFFSETS.get(text, 0))]
    if duration_match := DURATION_PATTERN.fullmatch(text.replace("next week", "1 week")):
        return [today + _parse_duration(duration_match)]
    weekday = PARSER_INFO.weekday(text.removeprefix("next "))
    if weekday is None:
        return _parse_calendar_dates(text, today - MAX_PAST_INTERVAL)
    first_occurrence = today + timedelta(days=(weekday - today.weekday()) % 7)
    has_next_prefix = text.startswith("next ")
    if has_next_prefix and first_occurrence == today:
        return [first_occurrence + ONE_WEEK]
    if has_next_prefix or first_occurrence == today:
        return [first_occurrence, first_occurrence + ONE_WEEK]
    return [first_occurrence]


def _parse_past_dates(text: str, today: date) -> list[date]:
    if not text or text in RELATIVE_DAY_OFFSETS:
        return _parse_dates(text, today)
    if duration_match := DURATION_PATTERN.fullmatch(text):
        return [today - _parse_duration(duration_match)]
    weekday = PARSER_INFO.weekday(text.removeprefix("last "))
    if weekday is None:
        dates = _parse_calendar_dates(text, today + relativedelta(years=-1, days=1))
        return [day for day in dates if day <= today] or dates
    latest_date = today - timedelta(days=text.startswith("last "))
    return [latest_date - timedelta(days=(latest_date.weekday() - weekday) % 7)]


def _parse_calendar_dates(text: str, earliest_date: date) -> list[date]:
    """Parse `text` month-first and day-first, and keep the dates that match its weekday, if any."""
    day_first_values = [False] if re.match(r"\d{4}", text) else [False, True]
    dates = set()
    for day_first in day_first_values:
        with suppress(ValueError):
            dates.add(_parse_calendar_date(text, earliest_date, day_first=day_first))
    if not dates:
        raise ValueError(text)
    weekdays = {PARSER_INFO.weekday(word) for word in re.findall("[a-z]+", text)} - {None}
    matching_dates = sorted(day for day in dates if weekdays <= {day.weekday()})
    if not matching_dates:
        day = min(dates)
        raise InvalidDateError(
            f"{day.day} {day:%B %Y} is a {day:%A}. Correct the date or the weekday."
        )
    return matching_dates


def _parse_calendar_date(text: str, earliest_date: date, *, day_first: bool) -> date:
    text = re.sub(r"^(\d\d?)\.(\d\d?)\.?$", r"\1/\2", text)  # dateutil reads 14.3 as a decimal
    # A field that differs between two defaults is absent from `text`. Both are in leap years.
    parsed = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first, ignoretz=True)
    control = parser.parse(text, default=datetime(2004, 3, 20), dayfirst=day_first, ignoretz=True)
    if (parsed.month, parsed.day) != (control.month, control.day) or parsed.time() != START_OF_DAY:
        raise ValueError(text)
    if parsed.year == control.year:
        return date(parsed.year, parsed.month, parsed.day)
    year = earliest_date.year
    if (parsed.month, parsed.day) < (earliest_date.month, earliest_date.day):
        year += 1
    return date(year, parsed.month, parsed.day)
