"""/privacy: describes, exports and erases the caller's stored data."""

from functools import partial

from vectutor.core.command import QueueName, define_command
from vectutor.core.erasure import erase_history
from vectutor.core.formatting import format_count
from vectutor.core.hooks import collect_hook_results
from vectutor.core.reply import Button, Heading, Reply
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.features.games.repository.erasure import erase_student_games
from vectutor.features.privacy.deletion import delete_and_vacuum, get_copies_notice
from vectutor.features.privacy.views import describe_retention
from vectutor.features.quiz.repository.lookups import record_open_lookups
from vectutor.features.review.models import QueryFilter
from vectutor.features.review.query_export import build_queries_csv
from vectutor.features.review.repository import count_queries

GRADED_WORK_NOTICE = (
    "Quiz answers, homework and your roster link stay until your instructor removes them."
)
DOWNLOAD_BUTTON = Button("Download my data", "privacy-download", style="primary")

# Erasing data must not itself store the caller's name.
define_privacy_command = partial(define_command, records_caller=False)


@define_privacy_command("privacy", "See, download or erase what is stored about you")
def show_privacy_notice(request: Request) -> Reply:
    """Describe what is stored, who can read it and how long it is retained."""
    retention = describe_retention(request.class_settings.retention_days)
    queries = _format_query_count(request)
    return Reply(
        "Your data",
        [
            Heading("What is stored"),
            "Your Discord id and display name. For each query: the time, the channel, what you "
            "typed and the top answers.",
            "Your quiz, practice and homework answers and marks, and your line of the roster if "
            "you have linked it. A quiz answer records whether you looked the question up, even "
            "after you erase your history.",
            "Any extension, excusal, total or comment that staff give you, standing extensions "
            "included, and a record of who gave it.",
            "Your words in /guess and predictions in /tour, until you erase your history. A class "
            "round shows your guesses to its channel, without your name.",
            "The bot cannot read your messages.",
            Heading("Who sees it"),
            "This class's staff, and whoever runs the bot. Other students see only what you share "
            "or ask in a public channel, and a quiz leaderboard if staff turn one on. Answers to "
            "/quiz collect are stored with your account, but shown without your name.",
            Heading("How long"),
            f"{retention} This class holds {queries} of yours. {GRADED_WORK_NOTICE}",
        ],
        buttons=[DOWNLOAD_BUTTON, Button("Erase my history", "privacy-ask", style="danger")],
    )


@define_privacy_command("privacy-download", "Download your data", hidden=True)
def download_student_data(request: Request) -> Reply:
    """Export the caller's queries and every feature's records of the caller."""
    request.app.query_log.try_flush_spool()
    files = [
        build_queries_csv(request, _build_caller_filter(request)),
        *collect_hook_results(request, lambda hooks: hooks.export_student_data),
    ]
    return Reply("Your data", ["These files open in any spreadsheet."], files=files)


@define_privacy_command("privacy-ask", "Check before erasing", hidden=True)
def confirm_erasure(request: Request) -> Reply:
    """Ask the caller to confirm the erasure of their queries."""
    queries = _format_query_count(request)
    return Reply(
        "Erase your history?",
        [
            f"This erases {queries} in this class, for good, with your /guess streak and your "
            f"progress in /tour. {GRADED_WORK_NOTICE}"
        ],
        footnotes=[get_copies_notice(request.app)],
        buttons=[DOWNLOAD_BUTTON, Button("Yes, erase", "privacy-erase", style="danger")],
        edits_message=True,
    )


@define_privacy_command(
    "privacy-erase", "Erase your query history", hidden=True, queue=QueueName.FILES
)
def erase_student_history(request: Request) -> Reply:
    """Delete the caller's queries and games in this class, keeping graded work."""

    def delete_history(connection: Connection) -> int:
        record_open_lookups(connection, request.server_id)  # it needs the queries
        row_count = erase_student_games(connection, request.server_id, request.user_id)
        return row_count + erase_history(connection, request.server_id, request.user_id)

    notices = delete_and_vacuum(request.app, request.server_id, delete_history)
    return Reply("Your query history is erased", [GRADED_WORK_NOTICE], notices, edits_message=True)


def _build_caller_filter(request: Request) -> QueryFilter:
    return QueryFilter(request.server_id, user_id=request.user_id)


def _format_query_count(request: Request) -> str:
    with request.database.read() as connection:
        query_count = count_queries(connection, _build_caller_filter(request))
    return format_count(query_count, "query", "queries")
