"""An assignment as one student sees it, including whether marks and keys are visible."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.command import Access
from vectutor.core.formatting import format_grade
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import InvalidStateError
from vectutor.features.audit.models import GradeOverride
from vectutor.features.audit.repository import list_grade_overrides
from vectutor.features.homework.models import Assignment, AssignmentItem
from vectutor.features.homework.options import select_assignment
from vectutor.features.homework.repository.assignments import list_assignments
from vectutor.features.homework.repository.submissions import (
    get_student_questions,
    get_student_submissions,
)
from vectutor.features.homework.submissions import StudentSubmissions, Submission
from vectutor.features.questions.models import Question

UNANSWERED_STATUS = "no answer"
SUBMITTED_STATUS = "handed in"


@dataclass(frozen=True)
class StudentAssignment:
    """One student's questions and submissions, as the caller of `request` may see them."""

    request: Request
    submissions: StudentSubmissions
    questions: Mapping[int, Question]
    """By item number. Challenges and questions that are not yet generated are absent."""
    shows_all_marks: bool
    """If false, only the marks of submissions with `is_mark_released` are visible."""
    shows_keys: bool
    override: GradeOverride | None = None

    @property
    def assignment(self) -> Assignment:
        """The underlying assignment."""
        return self.submissions.assignment

    @property
    def shows_total(self) -> bool:
        """Whether every mark that the total includes is visible."""
        return self.shows_all_marks or self.submissions.has_only_released_marks

    @property
    def total_points(self) -> float:
        """The total that the gradebook has."""
        if self.override:
            return self.override.get_capped_points(self.assignment.max_points)
        return self.submissions.total_points

    def get_question(self, item: AssignmentItem) -> Question:
        """Return the question of `item`, or raise if it is a challenge or is not yet generated."""
        if item.number not in self.questions:
            raise InvalidStateError(
                f"Open question {item.number} with /homework open, and answer it there."
            )
        return self.questions[item.number]

    def can_show_mark(self, submission: Submission) -> bool:
        """Return whether the mark and comment of `submission` are visible."""
        return self.shows_all_marks or submission.is_mark_released

    def add_submission(self, submission: Submission) -> Self:
        """Return a copy in which `submission` is the latest attempt at its item."""
        latest = {**self.submissions.latest, submission.item_number: submission}
        return replace(self, submissions=replace(self.submissions, latest=latest))

    def get_item_status(self, item: AssignmentItem) -> str:
        """Describe the student's progress on `item`, with its mark only if that is visible."""
        submission = self.submissions.latest.get(item.number)
        if item.is_void:
            return "void"
        if not submission:
            return UNANSWERED_STATUS
        if not self.can_show_mark(submission):
            status = SUBMITTED_STATUS
        elif submission.mark is None:
            status = "not yet marked"
        else:
            points = self.submissions.compute_earned_points(submission)
            status = f"{format_grade(points)} of {item.points}"
        if penalty := self.submissions.get_late_penalty(submission):
            status += f", {penalty}% off for lateness"
        return status


def load_student_assignment(
    connection: Connection, request: Request, text: str | None
) -> StudentAssignment:
    """Load the caller's work on the assignment that `text` names.

    There is no user id parameter, so a student's command cannot load another student's work.
    """
    class_assignments = list_assignments(connection, request.server_id)
    assignment = select_assignment(request, class_assignments, text)
    return replace(
        load_work_for_staff(connection, request, assignment, request.user_id),
        shows_all_marks=assignment.can_show_marks(class_assignments, request.user_id, request.now),
        shows_keys=assignment.can_show_keys(class_assignments, request.now),
    )


def load_work_for_staff(
    connection: Connection, request: Request, assignment: Assignment, user_id: int
) -> StudentAssignment:
    """Load the work of `user_id` on `assignment`, with all marks and keys visible."""
    overrides = list_grade_overrides(
        connection, server_id=assignment.server_id, work=assignment.label, user_id=user_id
    )
    return StudentAssignment(
        request,
        get_student_submissions(connection, assignment, user_id),
        get_student_questions(connection, assignment, user_id),
        shows_all_marks=True,
        shows_keys=True,
        override=next(iter(overrides), None),
    )


def is_staff_trial(request: Request) -> bool:
    """Return whether the caller answers as staff. In the practice class, one user is both."""
    return request.server_id != PRACTICE_SERVER_ID and request.has_access(Access.STAFF)
