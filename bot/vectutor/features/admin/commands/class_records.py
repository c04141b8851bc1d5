"""/class commands that archive or delete records. Every deletion requires confirmation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Annotated

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.erasure import count_student_rows, expire_queries, purge_class, remove_student
from vectutor.core.formatting import format_count
from vectutor.core.hooks import collect_hook_results
from vectutor.core.index_cache import delete_index_files
from vectutor.core.options import Option, UserId
from vectutor.core.reply import Button, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.core.servers import has_left
from vectutor.db import Connection
from vectutor.errors import InvalidOptionError, InvalidStateError, NotFoundError
from vectutor.features.admin.repository import count_students
from vectutor.features.audit.repository import AuditLog
from vectutor.features.privacy.deletion import DeleteFunction, delete_and_vacuum
from vectutor.features.quiz.repository.quizzes import list_quizzes
from vectutor.features.review.models import QueryFilter
from vectutor.features.review.options import describe_log_gaps
from vectutor.features.review.query_export import build_queries_csv
from vectutor.features.review.repository import count_queries
from vectutor.features.roster.repository import get_display_names, list_roster_entries
from vectutor.formats.periods import Period

ConfirmOption = Annotated[str | None, Option("Type DELETE to go ahead", max_length=20)]

define_records_command = partial(define_command, access=Access.STAFF, queue=QueueName.FILES)


@define_records_command("class retention", "Delete queries once they reach a certain age")
def set_retention(
    request: Request,
    days: Annotated[int, Option("Days to keep a query, or 0 for ever", minimum=0, maximum=3650)],
    confirm: ConfirmOption = None,
) -> Reply:
    """Set the retention period to `days`, and delete the queries that are already older."""
    if days == 0:
        _save_retention(request, None)
        return Reply("Retention", ["Queries are now kept until someone deletes them."])
    cutoff = request.now - timedelta(days=days)
    expired_filter = QueryFilter(request.server_id, Period(end=cutoff))
    with request.database.read() as connection:
        expired_count = count_queries(connection, expired_filter)
    if expired_count and not _is_confirmed(confirm):
        queries = format_count(expired_count, "older query", "older queries")
        warning = f"That deletes {queries} now."
        return _render_confirmation([warning], "class retention", {"days": days})
    _save_retention(request, days)
    duration = format_count(days, "day")
    delete = partial(expire_queries, server_id=request.server_id, before=cutoff)
    change = (
        f"retention set to {duration}, deleting {format_count(expired_count, 'query', 'queries')}"
    )
    notices = _delete_with_audit(request, delete, change)
    summary = f"Queries are now deleted after {duration}. Graded work is not affected."
    return Reply("Retention", [summary], notices)


@define_records_command(
    "class purge", "Delete every student's records, at the end of term", access=Access.MANAGER
)
def purge_records(
    request: Request,
    *,
    everything: Annotated[bool, Option("Also the notes, packs, own models and settings")] = False,
    confirm: ConfirmOption = None,
) -> Reply:
    """Delete all student records and, if `everything` is set, the course material too."""
    _require_no_live_quiz(request)
    material_notice = f"Notes, question packs and settings {'go too' if everything else 'stay'}."
    records = _describe_records(request)
    if not _is_confirmed(confirm):
        warnings = [f"This deletes {records}.", material_notice]
        return _render_confirmation(warnings, "class purge", {"everything": everything})
    delete = partial(purge_class, server_id=request.server_id, include_course_material=everything)
    change = f"purged {records}{'; also the course material' if everything else ''}"
    notices = _delete_with_audit(request, delete, change)
    if everything:
        delete_index_files(request.app.settings, request.server_id)
        for model in request.app.models.list_models(str(request.server_id)):
            if model.owner:
                request.app.models.remove_model(model.name, model.owner)
    request.app.class_settings.load_settings(request.server_id)  # refreshes the cache
    return Reply("Class purged", ["Every student's records are deleted.", material_notice], notices)


@define_records_command("class forget", "Delete all of one student's records, graded work included")
def delete_student(
    request: Request, student: Annotated[UserId, Option("Whose")], confirm: ConfirmOption = None
) -> Reply:
    """Delete every record of `student` in this class."""
    with request.database.read() as connection:
        row_count = count_student_rows(connection, request.server_id, student)
        name = get_display_names(connection, request.server_id).get(student, "this student")
    if not row_count:
        raise NotFoundError("This class holds no records of that student.")
    if not _is_confirmed(confirm):
        warning = f"This deletes all {row_count:,} records of {name}, graded work included."
        return _render_confirmation([warning], "class forget", {"student": student})
    delete = partial(remove_student, server_id=request.server_id, user_id=student)
    change = f"one student forgotten: {format_count(row_count, 'record')}"
    notices = _delete_with_audit(request, delete, change)
    return Reply("Student forgotten", [f"The records of {name} are deleted."], notices)


@define_records_command("class archive", "Download every record of this class, as CSV files")
def archive_class(request: Request) -> Reply:
    """Export every record that a purge would delete."""
    request.app.query_log.try_flush_spool()
    files = [
        build_queries_csv(request, QueryFilter(request.server_id)),
        *collect_hook_results(request, lambda hooks: hooks.export_answers),
        *collect_hook_results(request, lambda hooks: hooks.export_archive),
    ]
    body = ["These files name students: keep them private."]
    body += describe_log_gaps(request, QueryFilter(request.server_id))
    return Reply("Class archive", body, files=files)


def _delete_with_audit(request: Request, delete: DeleteFunction, change: str) -> list[str]:
    """Run `delete` and record `change` in one transaction, and return notices about copies."""

    def delete_and_record(connection: Connection) -> int | None:
        row_count = delete(connection)
        AuditLog.from_request(connection, request).record_change("Class", change)
        return row_count

    return delete_and_vacuum(request.app, request.server_id, delete_and_record)


def _save_retention(request: Request, days: int | None) -> None:
    request.app.class_settings.update_settings(
        request.server_id, lambda settings: replace(settings, retention_days=days)
    )


def _require_no_live_quiz(request: Request) -> None:
    """Reject a purge that would leave buttons to answer the next quiz with the same id."""
    with request.database.read() as connection:
        if has_left(connection, request.server_id):  # nobody can press its buttons or stop it
            return
        quizzes = list_quizzes(connection, request.server_id)
    for quiz in quizzes:
        if quiz.message_id and not quiz.has_ended:
            raise InvalidStateError(
                f"Quiz {quiz.key.quiz} is still running, so nothing was deleted. "
                "End it first, from /quiz status in its channel."
            )


def _describe_records(request: Request) -> str:
    request.app.query_log.try_flush_spool()
    with request.database.read() as connection:
        query_count = count_queries(connection, QueryFilter(request.server_id))
        student_count = count_students(connection, request.server_id)
        entry_count = len(list_roster_entries(connection, request.server_id))
    return (
        f"the records of {format_count(student_count, 'student')}: "
        f"{format_count(query_count, 'query', 'queries')}, "
        f"{format_count(entry_count, 'roster entry', 'roster entries')}, "
        "and all quiz results, homework and grades"
    )


def _is_confirmed(confirm: str | None) -> bool:
    if not confirm:
        return False
    if confirm.upper() != "DELETE":
        raise InvalidOptionError(
            f"Nothing was deleted. The option confirm must be DELETE, not “{confirm}”."
        )
    return True


def _render_confirmation(
    warnings: Sequence[str], command_name: str, options: Mapping[str, OptionValue]
) -> Reply:
    advice = "It cannot be undone. Download the class's records first, with /class archive."
    return Reply(
        "Nothing is deleted yet",
        [*warnings, advice],
        footnotes=[
            "To go ahead, press Delete, or run this again with the option confirm set to DELETE."
        ],
        buttons=[
            Button("Download the records", "class archive", style="primary"),
            Button("Delete", command_name, options, modal_fields=["confirm"], style="danger"),
        ],
    )
