"""Submitted answers, and the points that they earn."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from vectutor.errors import InvalidStateError
from vectutor.features.homework.challenges.models import ChallengeResult
from vectutor.features.homework.models import Assignment, AssignmentItem


class SubmissionRejectedError(InvalidStateError):
    """The item is void, the assignment is not open, or the student has no attempts left."""


@dataclass(frozen=True)
class SubmittedAnswer:
    """An answer that is not yet stored."""

    response: str
    mark: float | None
    """The automatic mark, or None if the answer needs manual marking."""
    explanation: str = ""
    challenge_result: ChallengeResult | None = None
    is_by_staff: bool = False


@dataclass(frozen=True)
class Submission:
    """One stored attempt by one student at one item."""

    server_id: int
    assignment_number: int
    user_id: int
    item_number: int
    attempt: int
    receipt: str
    submitted_at: datetime
    response: str
    explanation: str
    challenge_result: ChallengeResult | None
    mark: float | None
    """The points before any late penalty, or None while it awaits manual marking."""
    marked_by: int | None = None
    """The user id of the member of staff who set `mark`, or None if it is automatic."""
    comment: str = ""
    is_mark_released: bool = False
    """Whether the mark was visible before a change that would otherwise hide it."""
    is_by_staff: bool = False
    repeated_at: datetime | None = None
    """When the student last sent this same answer again."""

    @property
    def last_sent_at(self) -> datetime:
        """The time that orders this attempt among the others."""
        return self.repeated_at or self.submitted_at

    def has_same_text(self, other: Submission | SubmittedAnswer) -> bool:
        """Return whether `other` has the same response and explanation."""
        return self.response == other.response and self.explanation == other.explanation

    def to_row(self) -> dict[str, Any]:
        """Serialize to a row of `homework_submissions`."""
        return {
            "server_id": self.server_id,
            "assignment": self.assignment_number,
            "user_id": self.user_id,
            "number": self.item_number,
            "attempt": self.attempt,
            "receipt": self.receipt,
            "at": self.submitted_at,
            "response": self.response,
            "explanation": self.explanation,
            "find": self.challenge_result.to_json() if self.challenge_result else None,
            "mark": self.mark,
            "marked_by": self.marked_by,
            "comment": self.comment,
            "mark_released": self.is_mark_released,
            "by_staff": self.is_by_staff,
            "repeated_at": self.repeated_at,
        }

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from a row of `homework_submissions`."""
        return cls(
            server_id=row["server_id"],
            assignment_number=row["assignment"],
            user_id=row["user_id"],
            item_number=row["number"],
            attempt=row["attempt"],
            receipt=row["receipt"],
            submitted_at=row["at"],
            response=row["response"],
            explanation=row["explanation"],
            challenge_result=ChallengeResult.from_json(row["find"]) if row["find"] else None,
            mark=row["mark"],
            marked_by=row["marked_by"],
            comment=row["comment"],
            is_mark_released=row["mark_released"],
            is_by_staff=row["by_staff"],
            repeated_at=row["repeated_at"],
        )


@dataclass(frozen=True)
class StudentSubmissions:
    """One student's submissions to one assignment."""

    assignment: Assignment
    user_id: int
    latest: Mapping[int, Submission]
    """The last attempt at each item, by item number."""

    @property
    def counted_submissions(self) -> list[Submission]:
        """The last attempt at each item that is not void."""
        items = self.assignment.counted_items
        return [self.latest[item.number] for item in items if item.number in self.latest]

    @property
    def unanswered_items(self) -> list[AssignmentItem]:
        """The counted items that have no submission."""
        return [item for item in self.assignment.counted_items if item.number not in self.latest]

    @property
    def unmarked_submissions(self) -> list[Submission]:
        """The counted submissions that await manual marking."""
        return [submission for submission in self.counted_submissions if submission.mark is None]

    @property
    def has_only_released_marks(self) -> bool:
        """Whether there are submissions, and `is_mark_released` holds for all of them."""
        submissions = self.latest.values()
        return bool(submissions) and all(submission.is_mark_released for submission in submissions)

    @property
    def total_points(self) -> float:
        """The points earned after late penalties, rounded to two decimals."""
        return round(sum(map(self.compute_earned_points, self.counted_submissions)), 2)

    def get_attempt_count(self, item_number: int) -> int:
        """Return the number of attempts used at an item."""
        return self.latest[item_number].attempt if item_number in self.latest else 0

    def get_late_penalty(self, submission: Submission) -> int:
        """Return the percentage deducted from `submission`."""
        return self.assignment.policy.get_late_penalty(self.user_id, submission.submitted_at)

    def compute_earned_points(self, submission: Submission) -> float:
        """Return the mark of `submission` after its late penalty, or 0 if it is unmarked."""
        return (submission.mark or 0) * (100 - self.get_late_penalty(submission)) / 100

    def get_rejection_reason(self, item: AssignmentItem, now: datetime) -> str | None:
        """Return why the student cannot answer `item` at the time `now`, or None if they can."""
        if item.is_void:
            return "Staff have voided this question, so it counts for nobody."
        attempts_used = self.get_attempt_count(item.number)
        return self.assignment.policy.get_rejection_reason(self.user_id, attempts_used, now)
