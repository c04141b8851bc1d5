"""/review export."""

from typing import Annotated, Unpack

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.hooks import collect_hook_results
from vectutor.core.options import Option
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError
from vectutor.features.review.options import FilterOptions, build_query_filter, describe_log_gaps
from vectutor.features.review.query_export import build_queries_csv


@define_command(
    "review export", "The log as CSV, for a spreadsheet", access=Access.STAFF, queue=QueueName.FILES
)
def export_query_log(
    request: Request,
    *,
    answers: Annotated[bool, Option("Quiz answers in place of queries")] = False,
    **filters: Unpack[FilterOptions],
) -> Reply:
    """Export the queries that match `filters`, or all quiz answers if `answers` is set."""
    if not answers:
        query_filter = build_query_filter(request, filters)
        gap_warnings = describe_log_gaps(request, query_filter)
        return Reply("Queries", gap_warnings, files=[build_queries_csv(request, query_filter)])
    if filters:
        raise InvalidOptionError(
            f"Filters apply to queries, not to quiz answers. Omit {', '.join(filters)} "
            "to export answers."
        )
    files = collect_hook_results(request, lambda hooks: hooks.export_answers)
    return Reply("Quiz answers", files=files)
