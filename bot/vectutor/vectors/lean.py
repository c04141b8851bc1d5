"""A word's lean: its mean cosine to one set of anchor words minus that to another."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

import vectutor_data
from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.vectors.arrays import Float32Array
from vectutor.vectors.table import WordVectors
from vectutor.vectors.validation import convert_to_word_list

MIN_OBJECT_COUNT = 5


class LeanRange(NamedTuple):
    """A closed interval of leans."""

    low: float
    high: float


class ProfessionRank(NamedTuple):
    """A word's rank, from 1, among `total` professions including itself."""

    rank: int
    total: int


@dataclass(frozen=True)
class Axis:
    """Two labelled sets of anchor words."""

    positive_label: str
    negative_label: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]

    def __post_init__(self) -> None:
        if not convert_to_word_list(self.positive) or not convert_to_word_list(self.negative):
            raise InvalidOptionError(
                "An axis needs at least one anchor word in each of positive and negative."
            )

    @classmethod
    def named(cls, name: str = "gender") -> Self:
        """Load the bundled axis called `name`."""
        axes = vectutor_data.load_toml("words/bias")["axes"]
        if not isinstance(name, str) or name not in axes:
            raise NotFoundError(f"There is no axis called {name!r}. Choose from {', '.join(axes)}.")
        axis = axes[name]
        return cls(
            positive_label=axis["positive_label"],
            negative_label=axis["negative_label"],
            positive=tuple(axis["positive"]),
            negative=tuple(axis["negative"]),
        )

    def filter_known_anchors(self, vectors: WordVectors) -> Self:
        """Return this axis without the anchor words that `vectors` lacks."""
        positive = filter_known_words(vectors, self.positive)
        negative = filter_known_words(vectors, self.negative)
        if not positive or not negative:
            missing_words = ", ".join(self.negative if positive else self.positive)
            raise NotFoundError(
                f"{vectors.name} knows none of these words: {missing_words}. "
                "Choose another model, or two word sets of your own."
            )
        return replace(self, positive=positive, negative=negative)

    def compute_direction(self, vectors: WordVectors) -> Float32Array:
        """Return the difference of the set means, whose dot product with a word is its lean."""
        positive_mean = vectors.vectors(self.positive).mean(axis=0)
        negative_mean = vectors.vectors(self.negative).mean(axis=0)
        return np.asarray(positive_mean - negative_mean)

    def leans(self, vectors: WordVectors, words: Sequence[str]) -> dict[str, float]:
        """Return the lean of each of `words`."""
        words = convert_to_word_list(words)
        if not words:
            return {}
        scores = (vectors.vectors(words) * self.compute_direction(vectors)).sum(axis=1)
        return dict(zip(words, scores.tolist(), strict=True))


@dataclass(frozen=True)
class BiasBaseline:
    """The reference leans of the bundled professions and everyday objects on one axis."""

    profession_leans: dict[str, float]
    object_leans: dict[str, float]

    @classmethod
    def from_axis(cls, vectors: WordVectors, axis: Axis) -> Self:
        """Measure the professions and objects that `vectors` knows on `axis`."""
        word_lists = vectutor_data.load_toml("words/bias")
        professions = filter_known_words(vectors, word_lists["professions"])
        objects = filter_known_words(vectors, word_lists["objects"])
        return cls(axis.leans(vectors, professions), axis.leans(vectors, objects))

    @cached_property
    def object_range(self) -> LeanRange | None:
        """The range of `trimmed_object_leans`, or None if the model knows too few objects."""
        leans = self.trimmed_object_leans
        if len(leans) < MIN_OBJECT_COUNT:
            return None
        return LeanRange(leans[0], leans[-1])

    @property
    def trimmed_object_leans(self) -> list[float]:
        """The sorted object leans without 10% at each end, so that no outlier sets the range."""
        leans = sorted(self.object_leans.values())
        trim_count = len(leans) // 10
        return leans[trim_count : len(leans) - trim_count]

    def rank_among_professions(self, word: str, lean: float) -> ProfessionRank:
        """Rank `word`, whose lean is `lean`, among the professions in descending order."""
        leans = self._sorted_profession_leans
        rank = 1 + len(leans) - bisect_right(leans, lean)
        if word not in self.profession_leans:
            return ProfessionRank(rank, len(leans) + 1)
        # Rounding can put the stored lean of `word` just above `lean`.
        return ProfessionRank(rank - (self.profession_leans[word] > lean), len(leans))

    @cached_property
    def _sorted_profession_leans(self) -> list[float]:
        return sorted(self.profession_leans.values())


def filter_known_words(vectors: WordVectors, words: Sequence[str]) -> tuple[str, ...]:
    """Return the stored form of each of `words` that is in the vocabulary."""
    return tuple(filter(None, map(vectors.vocabulary.find, words)))
