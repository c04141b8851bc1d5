"""Options that several homework commands share, with their completion and resolution."""

import re
from typing import Annotated

from vectutor.core.command import Access
from vectutor.core.formatting import truncate_text
from vectutor.core.options import Option, UserId
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.features.homework.models import MAX_ITEMS, Assignment
from vectutor.features.homework.repository.assignments import list_assignments

ASSIGNMENT_NUMBER_PATTERN = re.compile(r"(?:homework|hw)? ?#?(\d{1,9})(?::.*)?", re.IGNORECASE)


def complete_assignment(request: Request, text: str) -> list[str]:
    """Return the names of the visible assignments that contain `text`, latest first."""
    with request.database.read() as connection:
        assignments = list_visible_assignments(connection, request)
    names = [assignment.name for assignment in reversed(assignments)]
    return [name for name in names if text.casefold() in name.casefold()]


AssignmentOption = Annotated[str, Option("Which homework", complete_assignment)]
OptionalAssignmentOption = Annotated[
    str | None, Option("Which homework (the latest)", complete_assignment, positional=True)
]
QuestionNumberOption = Annotated[int, Option("The question's number", minimum=1, maximum=MAX_ITEMS)]
OptionalQuestionNumberOption = Annotated[
    int | None, Option("A question's number", minimum=1, maximum=MAX_ITEMS)
]
StudentOption = Annotated[UserId, Option("Which student")]
CommentOption = Annotated[str | None, Option("The student sees it with their mark", max_length=600)]

OpensOption = Annotated[str | None, Option("When students can start (at once)", max_length=60)]
AttemptsOption = Annotated[
    int | None, Option("Tries at each question (3, or 1 with feedback)", minimum=1, maximum=20)
]
LateDaysOption = Annotated[
    int | None, Option("Days that late work is taken (0)", minimum=0, maximum=60)
]
LatePenaltyOption = Annotated[
    int | None, Option("Percent off a late answer, for each day begun (0)", minimum=0, maximum=100)
]
InstantFeedbackOption = Annotated[
    bool | None, Option("Show marks at once; keys still wait for the close")
]


def list_visible_assignments(connection: Connection, request: Request) -> list[Assignment]:
    """Return every assignment for staff, and only those that have opened for a student."""
    return _filter_visible_assignments(request, list_assignments(connection, request.server_id))


def _filter_visible_assignments(
    request: Request, assignments: list[Assignment]
) -> list[Assignment]:
    opened = [assignment for assignment in assignments if assignment.policy.opens_at <= request.now]
    # The access check can query the database, so it runs only if it affects the result.
    if len(opened) < len(assignments) and request.has_access(Access.STAFF):
        return assignments
    return opened


def resolve_assignment(connection: Connection, request: Request, text: str | None) -> Assignment:
    """Return the visible assignment whose number or title is `text`, or the latest for None."""
    return select_assignment(request, list_assignments(connection, request.server_id), text)


def select_assignment(
    request: Request, class_assignments: list[Assignment], text: str | None
) -> Assignment:
    """Resolve `text` as `resolve_assignment` does, among already loaded `class_assignments`."""
    assignments = _filter_visible_assignments(request, class_assignments)
    if not text:
        if not assignments:
            raise NotFoundError("There is no homework yet.")
        return assignments[-1]
    if number_match := ASSIGNMENT_NUMBER_PATTERN.fullmatch(text):
        number = int(number_match[1])
        matches = [assignment for assignment in assignments if assignment.number == number]
    else:
        title = text.casefold()
        matches = [assignment for assignment in assignments if assignment.title.casefold() == title]
    if not matches:
        raise NotFoundError(
            f"There is no homework “{truncate_text(text, 60)}”. "
            "/homework open lists the assignments."
        )
    if len(matches) > 1:
        raise InvalidOptionError(
            f"Several assignments have the title “{text}”. "
            f"Give a number, such as {matches[-1].number}."
        )
    return matches[0]
