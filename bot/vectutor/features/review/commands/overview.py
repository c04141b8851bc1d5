"""/review summary and /review confusions."""

from dataclasses import replace
from typing import Annotated, Any, Unpack

from vectutor.core.command import Access, define_command
from vectutor.core.hooks import collect_hook_results
from vectutor.core.options import Option
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.errors import NotFoundError
from vectutor.features.review.confusions import rank_confusions
from vectutor.features.review.options import (
    FilterOptions,
    build_button_options,
    build_query_filter,
    describe_log_gaps,
    describe_query_filter,
)
from vectutor.features.review.repository import find_query_text, summarize_activity
from vectutor.features.review.students import StudentDirectory
from vectutor.features.review.views.overview import render_confusions, render_summary

DEFAULT_PERIOD = "7 days"


@define_command("review summary", "Who is active, what is popular, and when", access=Access.STAFF)
def show_class_summary(request: Request, **filters: Unpack[FilterOptions]) -> Reply:
    """Summarize the queries that match `filters`, and the class's quizzes and homework."""
    query_filter = build_query_filter(request, filters, DEFAULT_PERIOD)
    with request.database.read() as connection:
        activity = summarize_activity(connection, query_filter)
        students = StudentDirectory.from_database(connection, request.server_id)
    coursework_lines = collect_hook_results(request, lambda hooks: hooks.summarize_activity)
    scope = describe_query_filter(query_filter, students)
    reply = render_summary(scope, activity, students, coursework_lines, request.class_settings.zone)
    options = build_button_options(filters, query_filter)
    return replace(
        reply,
        body=[*describe_log_gaps(request, query_filter), *reply.body],
        buttons=_build_navigation_buttons("summary", "confusions", options),
    )


@define_command("review confusions", "What to explain again, with examples", access=Access.STAFF)
def show_confusions(request: Request, **filters: Unpack[FilterOptions]) -> Reply:
    """Rank the confusion patterns in the queries and answers that match `filters`."""
    query_filter = build_query_filter(request, filters, DEFAULT_PERIOD)
    with request.database.read() as connection:
        students = StudentDirectory.from_database(connection, request.server_id)
    scope = describe_query_filter(query_filter, students)
    reply = render_confusions(scope, rank_confusions(request, query_filter))
    options = build_button_options(filters, query_filter)
    return replace(
        reply,
        body=[*describe_log_gaps(request, query_filter), *reply.body],
        buttons=[*reply.buttons, *_build_navigation_buttons("confusions", "summary", options)],
    )


@define_command("review draft", "Draft a question from a search", access=Access.STAFF, hidden=True)
def draft_question(request: Request, query: Annotated[int, Option("The search's id")]) -> Reply:
    """Open the form of /quiz ask, prefilled with the text of the logged query `query`."""
    with request.database.read() as connection:
        text = find_query_text(connection, request.server_id, query)
    if not text:
        raise NotFoundError("That search has been deleted. Run /review confusions again.")
    question = text[0].upper() + text[1:]
    reply = request.app.registry.commands["quiz ask"].run(
        request, {"question": request.class_settings.word_filter(question), "edit": True}
    )
    assert isinstance(reply, Reply)
    return reply


def _build_navigation_buttons(
    subcommand: str, linked_subcommand: str, filter_options: dict[str, Any]
) -> list[Button]:
    options = {"period": DEFAULT_PERIOD, **filter_options}
    buttons = [
        Button(
            linked_subcommand.capitalize(), f"review {linked_subcommand}", options, new_row=True
        ),
        Button("Full report", "review report", options),
    ]
    if options["period"] != "all":
        buttons.append(Button("Whole term", f"review {subcommand}", {**options, "period": "all"}))
    return buttons
