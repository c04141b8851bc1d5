"""The curated words that are in a model's vocabulary and pass a class's word filter."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

import vectutor_data
from vectutor.errors import Mistake
from vectutor.vectors.arrays import Float32Array, IndexArray, normalize_nonzero_rows
from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import LeanScale, get_lean_scale
from vectutor.vectors.table import WordVectors

AXIS_NAMES = ("gender", "age", "wealth")
MIN_WORDS = 20
MIN_GROUP_SIZE = 4  # Words in a category, or pairs in a relation.
NEAREST_WORD_COUNT = 5


class InsufficientVocabularyError(Mistake):
    """The model's vocabulary cannot supply the requested questions."""


class PairCosines(NamedTuple):
    """Parallel arrays with one element per word pair. Indices refer to `category_words`."""

    first_indices: IndexArray
    second_indices: IndexArray
    cosines: Float32Array


class WordPool:
    """The curated categories, contrasts and relations, restricted to usable words."""

    def __init__(self, vectors: WordVectors, is_hidden: Callable[[str], bool]) -> None:
        self.vectors = vectors
        self.is_hidden = is_hidden
        curated = vectutor_data.load_toml("words/everyday")

        categories = (
            self._filter_usable_words(line.split()) for line in curated["topics"].values()
        )
        self.categories = [words for words in categories if len(words) >= MIN_GROUP_SIZE]
        self.category_words = list(dict.fromkeys(chain.from_iterable(self.categories)))
        if len(self.category_words) < MIN_WORDS:
            raise InsufficientVocabularyError(
                f"{vectors.name} has too few common English words to generate questions from. "
                "Choose another model, or a question pack."
            )

        self.contrasts = self._filter_complete_groups(line.split() for line in curated["contrasts"])
        relations = (
            self._filter_complete_groups(pair.split(":") for pair in line.split())
            for line in curated["relations"].values()
        )
        self.relations = [pairs for pairs in relations if len(pairs) >= MIN_GROUP_SIZE]

        relation_words = (word for pairs in self.relations for pair in pairs for word in pair)
        self._words = list(dict.fromkeys([*self.category_words, *relation_words]))
        self._matrix = vectors.vectors(self._words)
        self._nearest_words: dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]] = {}

    def compute_cosine(self, first: str, second: str) -> float:
        """Return the cosine similarity of two words."""
        return float(self.vectors.vector(first) @ self.vectors.vector(second))

    def find_nearest_words(self, plus: list[str], minus: list[str]) -> list[str]:
        """Search the whole vocabulary for `plus` − `minus`. Memoized, since samples repeat."""
        key = (tuple(plus), tuple(minus))
        if key not in self._nearest_words:
            neighbours = self.vectors.solve(plus, minus, NEAREST_WORD_COUNT)
            self._nearest_words[key] = [neighbour.word.lower() for neighbour in neighbours]
        return self._nearest_words[key]

    def rank_words(self, plus: list[str], minus: list[str]) -> dict[str, float]:
        """Return every curated word's cosine to `plus` − `minus`, in descending order."""
        target = self.vectors.vectors(plus).sum(0) - sum(map(self.vectors.vector, minus))
        cosines = self._matrix @ normalize_nonzero_rows(target)
        scores = zip(self._words, cosines.tolist(), strict=True)
        return dict(sorted(scores, key=itemgetter(1), reverse=True))

    @cached_property
    def pair_cosines(self) -> PairCosines:
        """The cosine of every pair of category words."""
        matrix = self._matrix[: len(self.category_words)]
        rows, columns = np.triu_indices(len(matrix), k=1)
        return PairCosines(rows, columns, (matrix @ matrix.T)[rows, columns])

    @cached_property
    def lean_scales(self) -> list[LeanScale]:
        """The scales of the axes whose anchor words are all usable."""
        return [
            get_lean_scale(self.vectors, axis)
            for axis in map(Axis.named, AXIS_NAMES)
            if all(map(self._is_usable, (*axis.positive, *axis.negative)))
        ]

    def _is_usable(self, word: str) -> bool:
        return word in self.vectors and not self.is_hidden(word)

    def _filter_usable_words(self, words: Sequence[str]) -> list[str]:
        return list(filter(self._is_usable, words))

    def _filter_complete_groups(self, groups: Iterable[list[str]]) -> list[list[str]]:
        return [group for group in groups if all(map(self._is_usable, group))]
