"""Challenges, and the result of checking a student's example."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from vectutor.features.homework.challenges.handbook_examples import normalize_to_singular


class LabeledScore(NamedTuple):
    """A number that is shown as evidence, with its label."""

    label: str
    score: float


@dataclass(frozen=True)
class ChallengeResult:
    """A student's example, and the outcome of checking it against the vectors."""

    example: str
    words: tuple[str, ...]
    """The words that distinguish this example from others."""
    is_valid: bool
    verdict: str
    evidence: tuple[LabeledScore, ...]
    review_prompt: str = ""
    """The question for manual marking, or empty if the example is marked automatically."""

    @property
    def deduplication_key(self) -> str:
        """A key that is equal for examples with the same words in any order."""
        return " ".join(sorted(normalize_to_singular(self.words)))

    def to_json(self) -> dict[str, Any]:
        """Serialize for `homework_submissions.find`. Released keys must not change."""
        return {
            "example": self.example,
            "words": self.words,
            "holds": self.is_valid,
            "verdict": self.verdict,
            "evidence": [[label, score] for label, score in self.evidence],
            "to_judge": self.review_prompt,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Deserialize the output of `to_json`."""
        return cls(
            example=stored["example"],
            words=tuple(stored["words"]),
            is_valid=stored["holds"],
            verdict=stored["verdict"],
            evidence=tuple(LabeledScore(label, score) for label, score in stored["evidence"]),
            review_prompt=stored["to_judge"],
        )


@dataclass(frozen=True)
class Challenge:
    """A task to find an example, with the function that checks one."""

    title: str
    task: str
    fields: tuple[str, ...]
    """The options of `homework find` that `check` takes after the vectors, in order."""
    check: Callable[..., ChallengeResult]
    article: str
    """The handbook article to suggest."""
    explanation_prompt: str = ""
    """What the student must explain, or empty if no explanation is required."""
