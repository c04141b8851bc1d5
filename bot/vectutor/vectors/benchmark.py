"""Model evaluation on analogy questions and on word pairs with human similarity ratings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vectutor.errors import InvalidOptionError
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.stats import Z_95, ConfidenceInterval, compute_wilson_interval
from vectutor.vectors.accuracy import AnalogyRule, evaluate_analogies
from vectutor.vectors.arrays import BoolArray, Float64Array, IndexArray
from vectutor.vectors.question_sets import AnalogySet, RatedPair
from vectutor.vectors.table import WordVectors

UNKNOWN_ROW = np.iinfo(np.intp).max  # exceeds the size of any vocabulary
REVERSED_COLUMNS = [1, 0, 3, 2]  # a : b :: c : d becomes b : a :: d : c
MIN_RATED_PAIRS = 5


class AccuracyScore(NamedTuple):
    """Question counts. A question is `answered` if the model knows its four words."""

    correct: int
    answered: int
    total: int

    @property
    def accuracy(self) -> float | None:
        """The fraction of answered questions that are correct, or None if there are none."""
        return self.correct / self.answered if self.answered else None

    @property
    def coverage(self) -> float:
        """The fraction of questions that are answered."""
        return self.answered / self.total

    @property
    def confidence_interval(self) -> ConfidenceInterval:
        """The 95% Wilson interval of `accuracy`."""
        return compute_wilson_interval(self.correct, self.answered)


@dataclass(frozen=True)
class BenchmarkResult:
    """For each question, whether its four words are known and whether its answer ranks first."""

    is_answered: BoolArray
    is_correct: BoolArray

    def compute_score(self, selection: BoolArray | slice = slice(None)) -> AccuracyScore:
        """Count the questions in `selection`, which defaults to all."""
        is_answered = self.is_answered[selection]
        correct_count = int(self.is_correct[selection].sum())
        return AccuracyScore(correct_count, int(is_answered.sum()), len(is_answered))


class BenchmarkConfig(NamedTuple):
    """The options of one analogy benchmark run."""

    rule: AnalogyRule = "add"
    vocabulary_limit: int | None = None
    exclude_inputs: bool = True
    reverse: bool = False


def run_analogy_benchmark(
    vectors: WordVectors,
    questions: AnalogySet,
    config: BenchmarkConfig,
    progress: ProgressCallback = ignore_progress,
) -> BenchmarkResult:
    """Evaluate `questions` on `vectors` with the options in `config`."""
    rows = _find_rows(vectors, questions.words, config.vocabulary_limit)[questions.word_indices]
    is_correct = evaluate_analogies(
        vectors,
        rows[:, REVERSED_COLUMNS] if config.reverse else rows,
        config.rule,
        exclude_inputs=config.exclude_inputs,
        vocabulary_limit=config.vocabulary_limit,
        progress=progress,
    )
    return BenchmarkResult((rows != UNKNOWN_ROW).all(axis=1), is_correct)


class PairRanks(NamedTuple):
    """Each pair's rank in ascending order, by human rating and by the model's cosine."""

    by_rating: Float64Array
    by_cosine: Float64Array


@dataclass(frozen=True)
class SimilarityCorrelation:
    """The rated pairs whose words the model knows, and their cosines."""

    pairs: list[RatedPair]
    cosines: Float64Array

    @property
    def ranks(self) -> PairRanks:
        """The average ranks of the ratings and of the cosines."""
        ratings = [pair.rating for pair in self.pairs]
        return PairRanks(_compute_average_ranks(ratings), _compute_average_ranks(self.cosines))

    @property
    def spearman(self) -> float:
        """Spearman's rank correlation between ratings and cosines."""
        return float(np.corrcoef(*self.ranks)[0, 1])

    @property
    def confidence_interval(self) -> ConfidenceInterval:
        """The 95% interval of `spearman`, by Fisher's transformation with Fieller's variance."""
        centre = math.atanh(np.clip(self.spearman, -1 + 1e-12, 1 - 1e-12))
        half_width = Z_95 * math.sqrt(1.06 / (len(self.pairs) - 3))
        return ConfidenceInterval(math.tanh(centre - half_width), math.tanh(centre + half_width))


def compute_similarity_correlation(
    vectors: WordVectors, pairs: Sequence[RatedPair], vocabulary_limit: int | None = None
) -> SimilarityCorrelation:
    """Compute the cosines of the `pairs` whose words are in the first `vocabulary_limit` rows."""
    words = [word for pair in pairs for word in (pair.first, pair.second)]
    rows = _find_rows(vectors, words, vocabulary_limit).reshape(-1, 2)
    known_indices = np.flatnonzero((rows != UNKNOWN_ROW).all(axis=1))
    if len(known_indices) < MIN_RATED_PAIRS:
        raise InvalidOptionError(
            f"Only {len(known_indices)} of the {len(pairs)} pairs can be scored, too few for a "
            "correlation. Choose a larger vocabulary or another model."
        )
    cosines = vectors.matrix[rows[known_indices]].astype(np.float64).prod(axis=1).sum(axis=1)
    return SimilarityCorrelation([pairs[index] for index in known_indices.tolist()], cosines)


def _find_rows(
    vectors: WordVectors, words: Sequence[str], vocabulary_limit: int | None
) -> IndexArray:
    """Return each word's row, or `UNKNOWN_ROW` if it is not in the first `vocabulary_limit`."""
    optional_rows = map(vectors.vocabulary.find_row, words)
    rows = np.array([UNKNOWN_ROW if row is None else row for row in optional_rows])
    return np.where(rows < (vocabulary_limit or len(vectors)), rows, UNKNOWN_ROW)


def _compute_average_ranks(values: ArrayLike) -> Float64Array:
    """Rank `values` from 1, giving tied values the mean of their ranks."""
    _, group_indices, group_sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((group_sizes.cumsum() - (group_sizes - 1) / 2)[group_indices])
