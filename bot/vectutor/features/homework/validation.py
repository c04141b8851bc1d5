"""The checks that apply both to a new assignment and to a changed one."""

from collections.abc import Sequence

from vectutor.core.formatting import format_local_time
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError, InvalidStateError
from vectutor.features.homework.models import Assignment
from vectutor.features.homework.policy import SubmissionPolicy

INSTANT_FEEDBACK_ATTEMPTS = 1
"""The default with instant feedback, where more would let a student try every option."""


def check_late_penalty(policy: SubmissionPolicy) -> None:
    """Raise if `policy` has a late penalty but accepts no late work."""
    if policy.late_penalty and not policy.late_days:
        raise InvalidOptionError(
            "The option late_penalty requires late_days, the number of days that late work is "
            "accepted. Give late_days, or late_penalty:0."
        )


def check_not_duplicate(
    request: Request, assignment: Assignment, others: Sequence[Assignment]
) -> None:
    """Raise if one of `others` has the title and due time of `assignment`."""
    due_at = assignment.policy.due_at
    for other in others:
        if other.title == assignment.title and other.policy.due_at == due_at:
            raise InvalidStateError(
                f"{other.name} is already set, due {format_local_time(request, due_at)}. "
                "Give a different title."
            )


def describe_shared_questions(assignment: Assignment, others: Sequence[Assignment]) -> list[str]:
    """Return a warning for each of `others` that has a question of `assignment`."""
    return [
        f"It repeats questions of {other.label}. Keys and unreleased marks wait until both close."
        for other in others
        if assignment.has_shared_questions(other)
    ]


def check_reopening(request: Request, original: Assignment, updated: Assignment) -> list[str]:
    """Return a warning if `updated` reopens `original`, or raise if its model is missing."""
    if not original.policy.has_closed(request.now) or updated.policy.has_closed(request.now):
        return []
    if updated.model:
        request.get_vectors(updated.model)  # a closed assignment's model can be removed
    return [
        "It had closed, so students may have seen its keys. They are hidden again; "
        "marks that were visible stay visible."
    ]
