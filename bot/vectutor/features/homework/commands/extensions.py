"""The command that gives one student more time, on one assignment or on all."""

import re
from dataclasses import replace
from typing import Annotated

from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_count, format_local_time, format_student_name
from vectutor.core.options import Option
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.homework.date_options import handle_ambiguous_dates, parse_date_option
from vectutor.features.homework.options import (
    StudentOption,
    complete_assignment,
    resolve_assignment,
)
from vectutor.features.homework.policy import StandingExtension
from vectutor.features.homework.release import preserve_visible_marks
from vectutor.features.homework.repository.assignments import (
    save_assignment,
    save_standing_extension,
)
from vectutor.features.homework.validation import check_reopening
from vectutor.features.roster.repository import get_display_names

ALL_ASSIGNMENTS = "all"
MAX_STANDING_DAYS = 60
DURATION_PATTERN = re.compile(r"\+?(\d{1,3}) ?(?:d|days?|(w|weeks?))?")


def complete_assignment_or_all(request: Request, text: str) -> list[str]:
    """Complete an assignment's name, or the word that selects a standing extension."""
    keywords = [ALL_ASSIGNMENTS] if text.casefold() in ALL_ASSIGNMENTS else []
    return [*keywords, *complete_assignment(request, text)]


@define_command("homework extend", "Give one student a later due time", access=Access.STAFF)
@handle_ambiguous_dates("homework extend")
def grant_extension(
    request: Request,
    assignment: Annotated[
        str, Option("Which homework, or all for a standing extension", complete_assignment_or_all)
    ],
    student: StudentOption,
    until: Annotated[
        str, Option("Their new due time; with all, such as 3 days; or none", max_length=60)
    ],
) -> Reply:
    """Set the due time of `student` to `until`, or revoke their extension if that is `none`."""
    if assignment.casefold() == ALL_ASSIGNMENTS:
        return _grant_standing_extension(request, student, _parse_day_count(until))
    due_at = None if until.casefold() == "none" else parse_date_option(request, "until", until)
    with AuditLog.begin_transaction(request) as audit_log:
        preserve_visible_marks(audit_log.connection, request.server_id, request.now)
        original = resolve_assignment(audit_log.connection, request, assignment)
        extensions = dict(original.policy.extensions)
        if due_at is None:
            extensions.pop(student, None)
        elif due_at > original.policy.due_at:
            extensions[student] = due_at
        else:
            raise InvalidOptionError(
                f"The option until (“{until}”) is {format_local_time(request, due_at)}, but the "
                f"assignment is due {format_local_time(request, original.policy.due_at)}. "
                "Give a later time."
            )
        updated = replace(original, policy=replace(original.policy, extensions=extensions))
        warnings = check_reopening(request, original, updated)
        save_assignment(audit_log.connection, updated)
        due_time = format_local_time(request, updated.policy.get_due_time(student))
        audit_log.record_change(updated.label, f"due {due_time} for this student", student)
        names = get_display_names(audit_log.connection, request.server_id)
    close_time = format_local_time(request, updated.policy.closes_at)
    body = [
        f"For {format_student_name(names, student)} it is due {due_time}.",
        f"It closes for everyone, and shows its keys, on {close_time}.",
        *warnings,
    ]
    buttons = []
    if due_at and not (updated.marks_released or updated.policy.instant_feedback):
        body.append("The others' marks wait until then too, unless you release them.")
        buttons.append(Button("Release marks", "homework release", {"assignment": updated.number}))
    return Reply(updated.name, body, buttons=buttons, edits_message=True)


def _grant_standing_extension(request: Request, user_id: int, days: int) -> Reply:
    description = f"{format_count(days, 'extra day') if days else 'no extra days'} on all homework"
    with AuditLog.begin_transaction(request) as audit_log:
        extension = StandingExtension(user_id, request.now, days)
        save_standing_extension(audit_log.connection, request.server_id, extension)
        audit_log.record_change("Roster", f"standing extension: {description}", user_id)
        names = get_display_names(audit_log.connection, request.server_id)
    body = [f"{format_student_name(names, user_id)} has {description} that is due from now on."]
    if days:
        body.append("Keys wait for them. So do the others' marks, until /homework release.")
    return Reply("Standing extension", body)


def _parse_day_count(text: str) -> int:
    if text.casefold() == "none":
        return 0
    if match := DURATION_PATTERN.fullmatch(text.casefold()):
        days = int(match[1]) * (7 if match[2] else 1)
        if days <= MAX_STANDING_DAYS:
            return days
    raise InvalidOptionError(
        f"With assignment:all, the option until must be up to {MAX_STANDING_DAYS} days, such as "
        f"“3 days”, or none. It is “{text}”."
    )
