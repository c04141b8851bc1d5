"""The specification of an assignment's content, and the items built from it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import vectutor_data
from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.features.homework.challenges.catalog import CHALLENGE_KEYS
from vectutor.features.homework.challenges.professions import require_leaning_professions
from vectutor.features.homework.models import MAX_ITEMS, AssignmentItem
from vectutor.features.questions.generation.generator import (
    generate_questions,
)
from vectutor.vectors.table import WordVectors

SEED_BITS = 62
ALL_CHALLENGES = "all"
CHALLENGE_CHOICES = (ALL_CHALLENGES, *CHALLENGE_KEYS)

WordPredicate = Callable[[str], bool]


@dataclass(frozen=True)
class AssignmentSpec:
    """The sources of an assignment's items."""

    title: str
    pack_names: Sequence[str] = ()
    sample_size: int | None = None
    """The number of pack questions to sample, or None for all."""
    generated_count: int = 0
    challenge_names: Sequence[str] = ()

    @classmethod
    def load_default(cls) -> Self:
        """Load the specification of the built-in assignment."""
        stored = vectutor_data.load_toml("assignment")
        return cls(
            title=stored["title"],
            generated_count=stored["generated"],
            challenge_names=stored["challenges"],
        )

    @property
    def needs_model(self) -> bool:
        """Whether any item depends on word vectors."""
        return bool(self.generated_count or self.challenge_names)


def parse_challenge_names(text: str) -> list[str]:
    """Return the distinct challenge names in `text`, expanding `all`."""
    names = re.findall(r"[\w-]+", text.lower())
    for name in names:
        if name not in CHALLENGE_CHOICES:
            raise InvalidOptionError(
                f"There is no challenge “{name}”. "
                f"Choose {ALL_CHALLENGES}, or from {', '.join(CHALLENGE_KEYS)}."
            )
    return list(CHALLENGE_KEYS if ALL_CHALLENGES in names else dict.fromkeys(names))


def build_model_items(
    spec: AssignmentSpec, vectors: WordVectors, seed: int, is_hidden: WordPredicate
) -> list[AssignmentItem]:
    """Return the unnumbered generated items and challenges of `spec`.

    Each is tried against `vectors`, so that a model that is too small fails for staff now and
    not for students later.
    """
    items = []
    if spec.generated_count:
        questions = generate_questions(vectors, spec.generated_count, seed, is_hidden=is_hidden)
        items += [AssignmentItem(topic=question.topic) for question in questions]
    if "profession" in spec.challenge_names:
        require_leaning_professions(vectors)
    return items + [AssignmentItem(challenge=CHALLENGE_KEYS[name]) for name in spec.challenge_names]


def assign_item_numbers(items: Sequence[AssignmentItem]) -> tuple[AssignmentItem, ...]:
    """Return `items` numbered from 1, after checking their count."""
    if not 1 <= len(items) <= MAX_ITEMS:
        raise LimitExceededError(
            f"These options give {len(items):,} questions, but an assignment must have 1 to "
            f"{MAX_ITEMS}. Use the option count to sample a pack."
        )
    return tuple(replace(item, number=number) for number, item in enumerate(items, 1))
