"""Commands that show staff the results and the audit log."""

from dataclasses import replace
from typing import Annotated

from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_student_name
from vectutor.core.options import Option, UserId
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.features.audit.repository import list_grade_changes
from vectutor.features.homework.exports import build_grade_changes_file
from vectutor.features.homework.options import (
    OptionalAssignmentOption,
    OptionalQuestionNumberOption,
    resolve_assignment,
)
from vectutor.features.homework.repository.submissions import list_submissions
from vectutor.features.homework.student_assignment import load_work_for_staff
from vectutor.features.homework.views.results import (
    MAX_LISTED_ROWS,
    format_grade_change,
    render_class_results,
    render_question_results,
    render_student_results,
)
from vectutor.features.roster.options import SectionOption, resolve_section
from vectutor.features.roster.repository import get_display_names


@define_command("homework results", "See the class's work, or one student's", access=Access.STAFF)
def show_homework_results(
    request: Request,
    assignment: OptionalAssignmentOption = None,
    question: OptionalQuestionNumberOption = None,
    student: Annotated[UserId | None, Option("Whose answers to show")] = None,
    section: SectionOption = None,
) -> Reply:
    """Show the results of an assignment, optionally for one `question`, `student` or `section`."""
    with request.database.read() as connection:
        homework = resolve_assignment(connection, request, assignment)
        names = get_display_names(connection, request.server_id)
        items = [homework.get_item(question)] if question else homework.items
        if student is not None:
            work = load_work_for_staff(connection, request, homework, student)
            return render_student_results(work, format_student_name(names, student), items)
        students = list_submissions(connection, homework)
        if section:
            section, user_ids = resolve_section(connection, request.server_id, section)
            students = [entry for entry in students if entry.user_id in user_ids]
    if question:
        reply = render_question_results(homework, items[0], students, names)
    else:
        reply = render_class_results(request, homework, students, names, section)
    return replace(reply, title=f"{reply.title} ({section})") if section else reply


@define_command("homework history", "See who changed marks, dates and links", access=Access.STAFF)
def show_history(request: Request) -> Reply:
    """Show the latest entries of the audit log, attaching all of it if there are more."""
    with request.database.read() as connection:
        changes = list_grade_changes(connection, request.server_id)
        names = get_display_names(connection, request.server_id)
    latest_changes = reversed(changes[-MAX_LISTED_ROWS:])
    lines = [format_grade_change(request, change, names) for change in latest_changes]
    files = [build_grade_changes_file(changes, names)] if len(changes) > MAX_LISTED_ROWS else []
    return Reply("Changes, the latest first", lines or ["There are none yet."], files=files)
