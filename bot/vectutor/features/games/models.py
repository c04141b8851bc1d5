"""Rounds, boards, streaks and predictions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, Self

SECRET_RANK = 0
"""The secret's nearest neighbour has rank 1, as in /similar."""


class RoundKind(StrEnum):
    """Each student has a board of their own, except in a `CLASS` round."""

    DAILY = "daily"
    EXTRA = "extra"
    CLASS = "class"


@dataclass(frozen=True)
class Round:
    """One secret word of one class."""

    server_id: int
    round_id: int
    """Random, so that a button from before a purge matches no later round."""
    day: date
    """In the class's time zone."""
    kind: RoundKind
    number: int
    """From 1, among the rounds of the same `day` and `kind`."""
    model: str
    secret: str = field(repr=False)
    channel_id: int | None = None
    message_id: int | None = None
    ended_at: datetime | None = None

    @property
    def is_shared(self) -> bool:
        """Whether the whole class guesses on one board."""
        return self.kind is RoundKind.CLASS

    @property
    def title(self) -> str:
        """The round's name and date."""
        name = f"{self.kind.title()} round {self.number}"
        if self.kind is RoundKind.DAILY:
            name = "Daily word"
        return f"{name}, {self.day.day} {self.day:%b}"

    def to_row(self) -> dict[str, Any]:
        """Serialize to a row of `guess_rounds`."""
        return {
            "server_id": self.server_id,
            "round_id": self.round_id,
            "day": self.day,
            "kind": self.kind.value,
            "number": self.number,
            "model": self.model,
            "secret": self.secret,
            "channel_id": self.channel_id,
            "message_id": self.message_id,
            "ended_at": self.ended_at,
        }

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from a row of `guess_rounds`."""
        return cls(
            server_id=row["server_id"],
            round_id=row["round_id"],
            day=row["day"],
            kind=RoundKind(row["kind"]),
            number=row["number"],
            model=row["model"],
            secret=row["secret"],
            channel_id=row["channel_id"],
            message_id=row["message_id"],
            ended_at=row["ended_at"],
        )


class Guess(NamedTuple):
    """A word, its cosine with the secret, and its rank among the secret's neighbours."""

    word: str
    score: float
    rank: int
    is_hint: bool = False


@dataclass(frozen=True)
class Board:
    """The guesses and hints of one student in a round, or of the class, oldest first."""

    round: Round
    guesses: Sequence[Guess]
    has_ended: bool

    @cached_property
    def is_solved(self) -> bool:
        """Whether the secret is among the guesses."""
        return any(guess.rank == SECRET_RANK for guess in self.guesses)

    @cached_property
    def hint_count(self) -> int:
        """The number of hints."""
        return sum(guess.is_hint for guess in self.guesses)

    @property
    def guess_count(self) -> int:
        """The number of guesses, without hints."""
        return len(self.guesses) - self.hint_count

    @cached_property
    def ranked_guesses(self) -> list[Guess]:
        """The guesses and hints, nearest first."""
        return sorted(self.guesses, key=attrgetter("rank"))

    @property
    def improvements(self) -> list[Guess]:
        """The guesses and hints that were nearer than all before them, oldest first."""
        improvements: list[Guess] = []
        for guess in self.guesses:
            if not improvements or guess.rank < improvements[-1].rank:
                improvements.append(guess)
        return improvements

    def find_guess(self, word: str) -> Guess | None:
        """Return the guess or hint of `word`, if the board has it."""
        return next((guess for guess in self.guesses if guess.word == word), None)


class Prediction(NamedTuple):
    """A student's first answer at a step of the tour. A skipped step has no `answer`."""

    user_id: int
    step: str
    at: datetime
    question: str
    answer: str | None
    is_correct: bool | None


def compute_streak(solved_days: Collection[date], today: date) -> int:
    """Count the consecutive `solved_days` that end today or yesterday."""
    last_day = today if today in solved_days else today - timedelta(days=1)
    streak = 0
    while last_day - timedelta(days=streak) in solved_days:
        streak += 1
    return streak
