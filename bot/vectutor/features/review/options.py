"""The filter options that the review commands share."""

from collections.abc import Iterable
from functools import reduce
from typing import Annotated, Any, TypedDict

from vectutor.core.class_settings import SAMPLE_SERVER_ID
from vectutor.core.formatting import format_count, format_local_time
from vectutor.core.log_gaps import LogGap, list_log_gaps
from vectutor.core.options import ChannelId, Option, UserId
from vectutor.core.query_log import normalize_query_words
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError
from vectutor.features.review.models import QueryFilter
from vectutor.features.review.students import StudentDirectory
from vectutor.features.roster.options import (
    complete_section,
    complete_student,
    resolve_section,
    resolve_user_id,
)
from vectutor.formats.periods import PERIOD_EXAMPLES, parse_period

SAMPLE_CLASS_LABEL = "Sample class of simulated students"


def complete_period(request: Request, text: str) -> Iterable[str]:
    """Suggest the example periods that start with `text`."""
    return (example for example in PERIOD_EXAMPLES if example.lower().startswith(text.lower()))


def complete_command(request: Request, text: str) -> Iterable[str]:
    """Suggest the logged commands whose names contain `text`."""
    return (name for name in _list_logged_commands(request) if text.strip("/").lower() in name)


class CommonFilterOptions(TypedDict, total=False):
    """The filter options that do not name one student."""

    period: Annotated[
        str,
        Option(
            "today, Monday, 10 minutes, all, or 11 Jan to 17 Jan", complete_period, max_length=60
        ),
    ]
    command: Annotated[str, Option("Only this command", complete_command, max_length=60)]
    channel: Annotated[ChannelId, Option("Only this channel")]
    word: Annotated[str, Option("Only queries with this word", max_length=60)]
    section: Annotated[str, Option("Only this section of the roster", complete_section)]


class FilterOptions(CommonFilterOptions, total=False):
    """Every filter option."""

    student: Annotated[UserId, Option("Only this student")]
    roster: Annotated[str, Option("Only the student with this roster name or id", complete_student)]


def build_query_filter(
    request: Request, filters: FilterOptions, default_period: str = "all"
) -> QueryFilter:
    """Validate `filters`, after flushing spooled queries so that the review includes them."""
    request.app.query_log.try_flush_spool()
    command = filters.get("command", "").strip("/").lower() or None
    if command:
        _validate_command(request, command)
    word = filters.get("word")
    if word and not normalize_query_words(word).strip():
        raise InvalidOptionError(f"There is no word in “{word}”. The filter matches whole words.")
    period_text = filters.get("period", default_period)
    if "student" in filters and "roster" in filters:
        raise InvalidOptionError("The options student and roster each name a student. Give one.")
    user_id: int | None = filters.get("student")
    section = None
    with request.database.read() as connection:
        if "roster" in filters:
            user_id = resolve_user_id(connection, request.server_id, filters["roster"])
        if "section" in filters:
            section = resolve_section(connection, request.server_id, filters["section"])
    return QueryFilter(
        server_id=request.server_id,
        period=parse_period(period_text, request.now, request.class_settings.zone),
        command=command,
        channel_id=filters.get("channel"),
        user_id=user_id,
        word=word,
        section=section,
    )


def build_button_options(filters: FilterOptions, query_filter: QueryFilter) -> dict[str, Any]:
    """Return `filters` with a user id in place of a roster name, which a button must not store."""
    options: dict[str, Any] = dict(filters)
    if options.pop("roster", None):
        options["student"] = query_filter.user_id
    return options


def describe_log_gaps(request: Request, query_filter: QueryFilter) -> list[str]:
    """Return a warning if queries within the filter's period could not be logged."""
    period = query_filter.period
    with request.database.read() as connection:
        gaps = list_log_gaps(connection, request.server_id, period.start, period.end)
    if not gaps:
        return []
    gap = reduce(LogGap.merge_with, gaps)
    return [
        f"The log has a gap: {format_count(gap.query_count, 'query', 'queries')} of this class "
        f"between {format_local_time(request, gap.first_at)} and "
        f"{format_local_time(request, gap.last_at)} could not be saved, so counts may be too low."
    ]


def describe_query_filter(query_filter: QueryFilter, students: StudentDirectory) -> str:
    """Return a capitalized phrase that lists the conditions of `query_filter`."""
    parts = [query_filter.period.label]
    if query_filter.server_id == SAMPLE_SERVER_ID:
        parts.insert(0, SAMPLE_CLASS_LABEL)
    if query_filter.command:
        parts.append(f"/{query_filter.command}")
    if query_filter.channel_id:
        parts.append("one channel")
    if query_filter.user_id is not None:
        parts.append(students.describe_student(query_filter.user_id))
    if query_filter.section:
        parts.append(f"section “{query_filter.section.name}”")
    if query_filter.word:
        parts.append(f"with “{query_filter.word}”")
    description = ", ".join(parts)
    return description[0].upper() + description[1:]


def _validate_command(request: Request, command: str) -> None:
    choices = _list_logged_commands(request)
    if command not in choices:
        raise InvalidOptionError(
            f"/{command} is not a logged command. Choose from: {', '.join(choices)}."
        )


def _list_logged_commands(request: Request) -> list[str]:
    commands = request.app.registry.commands
    return [name for name, command in commands.items() if command.logged and command.is_slash]
