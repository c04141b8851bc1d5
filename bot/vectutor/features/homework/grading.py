"""Changes that staff make to marks and answer keys, each recorded in the audit log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from vectutor.db import Connection
from vectutor.errors import InvalidOptionError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.homework.models import Assignment, AssignmentItem
from vectutor.features.homework.repository.assignments import save_assignment
from vectutor.features.homework.repository.submissions import (
    IS_BY_STUDENT,
    IS_LAST_ATTEMPT,
    list_attempts,
    save_submissions,
)
from vectutor.features.homework.submissions import Submission
from vectutor.features.questions.models import Question


@dataclass(frozen=True)
class RegradeEffect:
    """How a new key changes the counted marks of a class."""

    raised_count: int
    lowered_count: int
    manual_count: int
    """The marks that staff gave, which stay."""
    correct_count: int
    answer_count: int

    @classmethod
    def compute(
        cls, connection: Connection, assignment: Assignment, item_number: int, question: Question
    ) -> Self:
        """Compare the marks of an item with those that the key of `question` gives."""
        submissions = list_attempts(
            connection, IS_BY_STUDENT, IS_LAST_ATTEMPT, **assignment.key, number=item_number
        )
        differences = [
            (question.grade_response(submission.response) or 0) - (submission.mark or 0)
            for submission in submissions
            if submission.marked_by is None
        ]
        return cls(
            raised_count=sum(difference > 0 for difference in differences),
            lowered_count=sum(difference < 0 for difference in differences),
            manual_count=len(submissions) - len(differences),
            correct_count=sum(question.is_correct(entry.response) for entry in submissions),
            answer_count=len(submissions),
        )


def require_keyed_question(item: AssignmentItem) -> Question:
    """Return the question of `item`, or raise unless it has one key for all students."""
    if item.question and item.question.has_key:
        return item.question
    reason = "is marked by staff" if item.question else "differs for each student"
    raise InvalidOptionError(
        f"Question {item.number} {reason}, so it has no single key. "
        "Give the options student and mark, or void the question."
    )


class Grader(AuditLog):
    """Changes marks on behalf of one member of staff, inside one transaction."""

    def set_marks(
        self,
        assignment: Assignment,
        submissions: Sequence[Submission],
        mark: float,
        comment: str | None,
    ) -> None:
        """Mark `submissions` to one item. Without `comment`, existing comments are preserved."""
        item = assignment.get_item(submissions[0].item_number)
        if not 0 <= mark <= item.points:
            raise InvalidOptionError(
                f"The mark for question {item.number} must be from 0 to {item.points}, "
                f"not {mark:g}."
            )
        marked = []
        changes = []
        for submission in submissions:
            new_comment = comment or submission.comment
            marked.append(
                replace(submission, mark=mark, marked_by=self.staff_id, comment=new_comment)
            )
            change = f"question {item.number} marked {mark:g} of {item.points}"
            if submission.mark is not None:
                change += f" (was {submission.mark:g})"
            changes.append((change, submission.user_id))
        save_submissions(self.connection, *marked)
        self.record_changes(assignment.label, changes)

    def set_item_void(
        self, assignment: Assignment, item: AssignmentItem, *, is_void: bool
    ) -> Assignment:
        """Exclude `item` from all totals or restore it, and return the updated assignment."""
        status = "voided" if is_void else "restored"
        self.record_change(assignment.label, f"question {item.number} {status}")
        updated = assignment.replace_item(replace(item, is_void=is_void))
        save_assignment(self.connection, updated)
        return updated

    def update_answer_key(
        self, assignment: Assignment, item: AssignmentItem, question: Question
    ) -> None:
        """Regrade `item` against the key of `question`, preserving manual marks."""
        old_key = require_keyed_question(item).answer_key
        save_assignment(self.connection, assignment.replace_item(replace(item, question=question)))
        regraded = (
            replace(submission, mark=question.grade_response(submission.response))
            for submission in list_attempts(self.connection, **assignment.key, number=item.number)
            if submission.marked_by is None
        )
        save_submissions(self.connection, *regraded)
        self.record_change(
            assignment.label,
            f"question {item.number} key set to {question.answer_key} (was {old_key})",
        )
