"""Practice attempts, and the rule that chooses the next subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from random import Random
from typing import Any, NamedTuple, Self

from vectutor.features.questions.models import Question

RETRY_PROBABILITY = 0.5  # The probability of repeating a missed subject, if there is one.


class StudentKey(NamedTuple):
    """Identifies one student in one class."""

    server_id: int
    user_id: int

    def to_row(self) -> dict[str, int]:
        """Serialize to key columns of `practice`."""
        return {"server_id": self.server_id, "user_id": self.user_id}


class PracticeScore(NamedTuple):
    """A student's totals over all answered attempts."""

    correct_count: int
    answer_count: int


class GradedAnswer(NamedTuple):
    """One student's response, with its question left serialized."""

    user_id: int
    subject: str
    question_json: str
    response: str
    is_correct: bool


@dataclass(frozen=True)
class PracticeAttempt:
    """A question that a student was asked. `response` is None until they answer."""

    number: int
    asked_at: datetime
    question: Question
    response: str | None

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from a row of `practice`."""
        return cls(
            number=row["number"],
            asked_at=row["at"],
            question=Question.from_json(row["question"]),
            response=row["response"],
        )


def get_subject(question: Question) -> str:
    """Return the stored key of a question's history: its topic, or else a hash of its content."""
    # The hash includes the answer key because a pack may repeat a text such as "Which is true?".
    content = f"{question.text} {question.answer_key}"
    return question.topic or blake2b(content.encode(), digest_size=8).hexdigest()


def choose_subject(
    groups: Sequence[Sequence[str]], history: Mapping[str, bool], random: Random
) -> str:
    """Choose a missed subject with `RETRY_PROBABILITY`, or else prefer a new one in any group.

    `history` tells whether each subject was last answered correctly, the most recent last.
    """
    latest_subject = next(reversed(list(history)), None)  # Its solution is still displayed.
    missed_subjects = [
        subject
        for group in groups
        for subject in group
        if history.get(subject) is False and subject != latest_subject
    ]
    if missed_subjects and random.random() < RETRY_PROBABILITY:
        return random.choice(missed_subjects)
    group = random.choice(groups)
    return random.choice([subject for subject in group if subject not in history] or group)
