"""Renders a page of the query log."""

from typing import Any
from zoneinfo import ZoneInfo

from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.outcome import Outcome
from vectutor.core.reply import Block, Button, Heading, Reply
from vectutor.core.request import Request
from vectutor.features.review.models import LoggedQuery
from vectutor.features.review.options import (
    FilterOptions,
    build_button_options,
    build_query_filter,
    describe_log_gaps,
    describe_query_filter,
)
from vectutor.features.review.repository import count_queries, list_recent_queries
from vectutor.features.review.students import StudentDirectory

PAGE_SIZE = 8


def render_query_page(
    request: Request, filters: FilterOptions, before_id: int | None = None
) -> Reply:
    """Render the newest queries, or the page that follows query `before_id`."""
    query_filter = build_query_filter(request, filters)
    with request.database.read() as connection:
        queries = list_recent_queries(connection, query_filter, PAGE_SIZE + 1, before_id)
        query_count = count_queries(connection, query_filter)
        students = StudentDirectory.from_database(connection, request.server_id)
    page = queries[:PAGE_SIZE]
    scope = describe_query_filter(query_filter, students)
    body: list[Block] = [f"{scope}: {format_count(query_count, 'query', 'queries')}."]
    body += describe_log_gaps(request, query_filter)
    for query in page:
        body += ["", *_render_query(query, students, request.class_settings.zone)]
    first_page_options = build_button_options(filters, query_filter)
    next_page_options = {**first_page_options, "before": page[-1].id if page else None}
    return Reply(
        "Recent queries" if query_filter.user_id is None else "A student's queries",
        body,
        footnotes=[f"Times are in {request.class_settings.time_zone}."],
        data={"queries": query_count, "results": [_serialize_query(query) for query in page]},
        buttons=[
            Button("Newest", "review page", first_page_options, disabled=before_id is None),
            Button("Older", "review page", next_page_options, disabled=len(queries) <= PAGE_SIZE),
        ],
    )


def _render_query(query: LoggedQuery, students: StudentDirectory, zone: ZoneInfo) -> list[Block]:
    command_line = " ".join(f"/{query.command} {query.text} {query.options}".split())
    name = students.describe_student(query.user_id)
    outcome_prefix = "" if query.outcome == Outcome.ANSWERED else f"{query.outcome}: "
    return [
        Heading(truncate_text(command_line, 120)),
        f"{name} · {query.at.astimezone(zone):%d %b %H:%M} · {query.model or 'no model'}",
        f"➜ {outcome_prefix}{truncate_text(query.reply_summary, 140)}",
    ]


def _serialize_query(query: LoggedQuery) -> dict[str, Any]:
    return {
        "user_id": str(query.user_id),
        "time": query.at.isoformat(),
        "command": query.command,
        "text": query.text,
        "options": query.options,
        "model": query.model,
        "outcome": query.outcome,
        "shown": query.reply_summary,
    }
