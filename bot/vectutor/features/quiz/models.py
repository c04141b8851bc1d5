"""A quiz, its configuration and its questions."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Self

from vectutor.errors import NotFoundError
from vectutor.features.questions.models import Question
from vectutor.features.quiz.state import QuizPhase, QuizState

MAX_TITLE_LENGTH = 60


class QuizNotFoundError(NotFoundError):
    """The quiz never existed, or the class's records have been purged."""


class QuizKey(NamedTuple):
    """The primary key of a quiz: its class, and its number in that class."""

    server_id: int
    quiz: int

    def to_row(self) -> dict[str, int]:
        """Serialize to the key columns that all quiz tables share."""
        return {"server_id": self.server_id, "quiz": self.quiz}


class QuizKind(StrEnum):
    """How a quiz was started. Every kind but QUIZ has one question and no closing screen."""

    QUIZ = "quiz"
    AD_HOC = "ad-hoc"
    COLLECTION = "collection"
    """Anonymous free text."""


@dataclass(frozen=True)
class QuizConfig:
    """The settings that are fixed when a quiz starts."""

    channel_id: int
    title: str
    seed: int
    marks_participation: bool
    """Whether an incorrect answer also earns the mark."""
    has_leaderboard: bool
    started_at: datetime
    kind: QuizKind = QuizKind.QUIZ
    is_graded: bool = True
    """Whether the marks go to the gradebook."""

    @property
    def is_anonymous(self) -> bool:
        """Whether staff must not learn who gave an answer."""
        return self.kind is QuizKind.COLLECTION

    @property
    def marking_notice(self) -> str:
        """What earns a mark, or that nothing does, as a sentence."""
        return f"Marks are for {self.marking_description}." if self.is_graded else "Not graded."

    @property
    def marking_description(self) -> str:
        """What earns a mark, as a phrase for replies."""
        return "taking part" if self.marks_participation else "right answers"

    def to_row(self) -> dict[str, Any]:
        """Serialize to columns of `quizzes`."""
        return {
            "channel_id": self.channel_id,
            "title": self.title,
            "seed": self.seed,
            "for_taking_part": self.marks_participation,
            "leaderboard": self.has_leaderboard,
            "started_at": self.started_at,
            "kind": self.kind,
            "graded": self.is_graded,
        }

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from columns of `quizzes`."""
        return cls(
            channel_id=row["channel_id"],
            title=row["title"],
            seed=row["seed"],
            marks_participation=row["for_taking_part"],
            has_leaderboard=row["leaderboard"],
            started_at=row["started_at"],
            kind=QuizKind(row["kind"]),
            is_graded=row["graded"],
        )


@dataclass(frozen=True)
class Quiz:
    """A stored quiz. It has one screen (a channel message) per question, then a closing screen."""

    key: QuizKey
    config: QuizConfig
    state: QuizState
    seen_at: datetime
    """The latest heartbeat: when the bot was last known to accept answers."""
    screen_index: int
    """The index of the first screen that may still change."""
    message_id: int | None
    """The message of the screen at `screen_index`, once it is posted."""
    series: int
    """The number of one run, shared by all the runs that form one gradebook column."""

    @property
    def label(self) -> str:
        """The identifier in the gradebook and the audit log, such as "Quiz 2"."""
        return f"{'Quiz' if self.config.is_graded else 'Poll'} {self.key.quiz}"

    @property
    def name(self) -> str:
        """The label and the title."""
        return f"{self.label}: {self.config.title}"

    @property
    def has_ended(self) -> bool:
        """Whether the quiz is in its final phase."""
        return self.state.phase is QuizPhase.ENDED

    @property
    def last_screen_index(self) -> int:
        """The index of the current question's screen, or of the closing screen."""
        has_closing_screen = self.has_ended and self.config.kind is QuizKind.QUIZ
        return self.state.position + 1 if has_closing_screen else self.state.position

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from a row of `quizzes`."""
        return cls(
            key=QuizKey(row["server_id"], row["quiz"]),
            config=QuizConfig.from_row(row),
            state=QuizState.from_row(row),
            seen_at=row["seen_at"],
            screen_index=row["screen"],
            message_id=row["message_id"],
            series=row["series"] or row["quiz"],
        )


@dataclass(frozen=True)
class QuizQuestion:
    """A question that a quiz has opened, with its voting history."""

    position: int
    question: Question
    vote: int
    opened_at: datetime
    closed_at: datetime | None
    is_revealed: bool
    is_void: bool

    @property
    def number(self) -> int:
        """The number that users see, counted from 1."""
        return self.position + 1

    @property
    def has_second_vote(self) -> bool:
        """Whether a second voting round was opened."""
        return self.vote > 1

    @property
    def is_counted(self) -> bool:
        """Whether the question contributes to marks."""
        return self.is_revealed and not self.is_void

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from a row of `quiz_questions`."""
        return cls(
            position=row["position"],
            question=Question.from_json(row["question"]),
            vote=row["vote"],
            opened_at=row["opened_at"],
            closed_at=row["closed_at"],
            is_revealed=row["revealed"],
            is_void=row["void"],
        )
