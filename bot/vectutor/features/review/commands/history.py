"""/review recent, /review student and their pagination buttons."""

from dataclasses import replace
from typing import Annotated, Unpack, cast

from vectutor.core.command import Access, define_command
from vectutor.core.options import Option, UserId
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.features.review.options import CommonFilterOptions, FilterOptions
from vectutor.features.review.views.history import render_query_page


@define_command(
    "review recent", "The latest queries, and what each was answered", access=Access.STAFF
)
def show_recent_queries(request: Request, **filters: Unpack[FilterOptions]) -> Reply:
    """Show the first page of the queries that match `filters`."""
    return render_query_page(request, filters)


@define_command(
    "review student",
    "One student's queries, and what they were shown",
    access=Access.STAFF,
    in_discord_list=False,
)
def show_student_queries(
    request: Request,
    student: Annotated[UserId, Option("Whose")],
    **filters: Unpack[CommonFilterOptions],
) -> Reply:
    """Show the first page of the queries of `student`, as /review recent does with that filter."""
    return render_query_page(request, cast("FilterOptions", {"student": student, **filters}))


@define_command("review page", "Older queries", access=Access.STAFF, hidden=True)
def show_query_page(
    request: Request,
    before: Annotated[int | None, Option("The last query already seen")] = None,
    **filters: Unpack[FilterOptions],
) -> Reply:
    """Replace the displayed page with the one that follows the query id `before`."""
    return replace(render_query_page(request, filters, before), edits_message=True)
