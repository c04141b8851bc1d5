"""Assignments and their items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any, Self

from vectutor.errors import NotFoundError
from vectutor.features.homework.policy import SubmissionPolicy
from vectutor.features.questions.models import Question

MAX_ITEMS = 60
QUESTION_POINTS = 1
CHALLENGE_POINTS = 2
MAX_TITLE_LENGTH = 60

# Every request reads the class's assignments, and a `Question` caches its fingerprint.
deserialize_question = lru_cache(maxsize=4096)(Question.from_json)


@dataclass(frozen=True)
class AssignmentItem:
    """One task of an assignment. Exactly one of `question`, `topic` and `challenge` is set."""

    number: int = 0
    """The position in the assignment, from 1. It is 0 until the item is added to one."""
    question: Question | None = None
    """A pack question, the same for every student."""
    topic: str | None = None
    """The topic of a question that is generated for each student."""
    challenge: str | None = None
    """A key of `CHALLENGES`."""
    is_void: bool = False

    @property
    def points(self) -> float:
        """The maximum mark."""
        if self.question:
            return normalize_points(self.question.points)
        return CHALLENGE_POINTS if self.challenge else QUESTION_POINTS

    def to_row(self) -> dict[str, Any]:
        """Serialize to columns of `homework_items`."""
        return {
            "number": self.number,
            "question": self.question.to_json() if self.question else None,
            "topic": self.topic,
            "challenge": self.challenge,
            "void": self.is_void,
        }

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from columns of `homework_items`."""
        return cls(
            number=row["number"],
            question=deserialize_question(row["question"]) if row["question"] else None,
            topic=row["topic"],
            challenge=row["challenge"],
            is_void=row["void"],
        )


@dataclass(frozen=True)
class Assignment:
    """One piece of homework in one class."""

    server_id: int
    number: int
    title: str
    model: str | None
    """The model for generated questions and challenges, or None if there are neither."""
    seed: int
    policy: SubmissionPolicy
    items: tuple[AssignmentItem, ...]
    marks_released: bool = False
    """Whether each student sees their marks once they themselves can no longer submit."""

    @property
    def key(self) -> dict[str, int]:
        """The column values that identify this assignment in every homework table."""
        return {"server_id": self.server_id, "assignment": self.number}

    @property
    def label(self) -> str:
        """`Homework N`, as stored in the audit log and in excusals."""
        return f"Homework {self.number}"

    @property
    def name(self) -> str:
        """The label followed by the title."""
        return f"{self.label}: {self.title}"

    @property
    def counted_items(self) -> list[AssignmentItem]:
        """The items that are not void."""
        return [item for item in self.items if not item.is_void]

    @property
    def max_points(self) -> float:
        """The sum of the points of the counted items."""
        return normalize_points(sum(item.points for item in self.counted_items))

    @property
    def pack_questions(self) -> list[Question]:
        """The questions that are the same for every student, including void ones."""
        return [item.question for item in self.items if item.question]

    def get_item(self, number: int) -> AssignmentItem:
        """Return the item with this 1-based `number`."""
        if not 1 <= number <= len(self.items):
            raise NotFoundError(
                f"There is no question {number}. {self.label} has questions 1 to {len(self.items)}."
            )
        return self.items[number - 1]

    def has_shared_questions(self, other: Assignment) -> bool:
        """Return whether `other` has a duplicate of any pack question of this assignment."""
        other_questions = other.pack_questions
        return any(question.has_duplicate_in(other_questions) for question in self.pack_questions)

    def can_show_keys(self, class_assignments: Sequence[Assignment], now: datetime) -> bool:
        """Return whether this assignment, and all that share a question with it, have closed."""
        return self.policy.has_closed(now) and all(
            other.policy.has_closed(now) or not self.has_shared_questions(other)
            for other in class_assignments
        )

    def can_show_marks(
        self, class_assignments: Sequence[Assignment], user_id: int | None, now: datetime
    ) -> bool:
        """Return whether `user_id`, or for None a student with no extension, may see all marks."""
        policy = self.policy
        closes_at = policy.class_closes_at if user_id is None else policy.get_close_time(user_id)
        return (
            policy.instant_feedback
            or (self.marks_released and now > closes_at)
            or self.can_show_keys(class_assignments, now)
        )

    def replace_item(self, new_item: AssignmentItem) -> Self:
        """Return a copy in which `new_item` replaces the item with its number."""
        items = (new_item if item.number == new_item.number else item for item in self.items)
        return replace(self, items=tuple(items))


def normalize_points(points: float) -> float:
    """Round to two decimals, and return a whole number as an `int`, which prints without `.0`."""
    rounded = round(points, 2)
    return int(rounded) if rounded.is_integer() else rounded
