"""Scoring of words against a query, by one cosine (3CosAdd) or by several (3CosMul)."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vectutor.errors import InvalidOptionError
from vectutor.vectors.arrays import BoolArray, Float32Array, Float64Array

ANALOGY_METHODS = ("add", "mul")
COSMUL_EPSILON = 1e-6  # prevents division by zero; gensim's value
ROUNDING_TOLERANCE = 1e-6  # exceeds the float32 rounding error of computing a bound
UNDERFLOW_TOLERANCE = 1e-30  # a long float32 product may underflow
MIN_QUERY_NORM = 1e-6
UPPER = 1
LOWER = -1


class ZeroVectorError(InvalidOptionError):
    """A vector has norm 0, so its cosine with any other is undefined."""


class CosineEstimate(NamedTuple):
    """Query q's cosine with row r is within `error_bounds[q]` of `values[q, r] * scales[q]`."""

    values: NDArray[Any]
    scales: Float64Array
    error_bounds: Float64Array


class ScoreBounds(NamedTuple):
    """`values[q, r] * scales[q] + offsets[q]` bounds query q's score of row r, above or below."""

    values: NDArray[Any]
    scales: Float64Array
    offsets: Float64Array

    def convert_scores(self, scores: Float64Array | float) -> NDArray[Any]:
        """Convert each query's score to a column in the scale and dtype of `values`.

        That is faster than converting `values`.
        """
        return ((scores - self.offsets) / self.scales).astype(self.values.dtype)[:, None]

    def is_at_least(self, score: float) -> BoolArray:
        """Return whether each row's bound for the first query reaches `score`."""
        is_reached: BoolArray = (self.values >= self.convert_scores(score))[0]
        return is_reached


class Scorer(Protocol):
    """A scoring function of a row's cosines with `query_vectors`."""

    @property
    def query_vectors(self) -> Float64Array:
        """The unit vectors whose cosines with a row determine its score."""

    def compute_scores(self, rows: Float32Array) -> Float64Array:
        """Return exact scores, which are identical on any processor and in any batch."""

    def compute_bounds(self, estimate: CosineEstimate, side: int) -> ScoreBounds:
        """Bound every row's score on `side`, which is `UPPER` or `LOWER`."""


@dataclass(frozen=True)
class CosineScorer:
    """Scores a row by its cosine with the first query vector. Bounds cover every one."""

    query_vectors: Float64Array

    def compute_scores(self, rows: Float32Array) -> Float64Array:
        """Return the cosine of each of `rows`."""
        return compute_cosines(rows, self.query_vectors[0])

    def compute_bounds(self, estimate: CosineEstimate, side: int) -> ScoreBounds:
        """Offset `estimate` by its error bound towards `side`."""
        # `convert_scores` truncates to an integer dtype, which loses up to one step.
        truncation_errors = estimate.scales if estimate.values.dtype.kind == "i" else 0
        error_bounds = estimate.error_bounds + truncation_errors + ROUNDING_TOLERANCE
        return ScoreBounds(estimate.values, estimate.scales, side * error_bounds)


@dataclass(frozen=True)
class CosMulScorer:
    """3CosMul: the first `positive_count` query vectors multiply, and the others divide."""

    query_vectors: Float64Array
    positive_count: int

    def compute_scores(self, rows: Float32Array) -> Float64Array:
        """Return the 3CosMul score of each of `rows`."""
        factors = np.array([(1 + compute_cosines(rows, query)) / 2 for query in self.query_vectors])
        numerators = factors[: self.positive_count].prod(axis=0)
        denominators = factors[self.positive_count :].prod(axis=0) + COSMUL_EPSILON
        scores: Float64Array = numerators / denominators
        return scores

    def compute_bounds(self, estimate: CosineEstimate, side: int) -> ScoreBounds:
        """Divide the numerator's bound on `side` by the denominator's on the opposite side."""
        indices = range(len(self.query_vectors))
        bounds = _compute_shifted_product_bound(estimate, indices[: self.positive_count], side)
        divisors = _compute_shifted_product_bound(estimate, indices[self.positive_count :], -side)
        divisors += COSMUL_EPSILON
        bounds /= divisors
        scales = np.array([1 + side * ROUNDING_TOLERANCE])
        return ScoreBounds(bounds[None], scales, np.array([side * UNDERFLOW_TOLERANCE]))


def build_cosine_scorer(vector: ArrayLike) -> CosineScorer:
    """Build a scorer for the direction of `vector`, which must be finite and nonzero."""
    query = np.asarray(vector, dtype=np.float64)
    norm = np.sqrt((query * query).sum())
    if not np.isfinite(norm):
        raise InvalidOptionError(f"The query vector has norm {norm}. Give finite numbers only.")
    if norm < MIN_QUERY_NORM:
        raise ZeroVectorError(
            "The query adds up to the zero vector, so its cosine with any word is undefined. "
            "Add a word that is not also subtracted, as in king − man + woman."
        )
    return CosineScorer(query[None] / norm)


def build_scorer(plus: Float32Array, minus: Float32Array, method: str) -> Scorer:
    """Build the scorer of `method` for the added rows `plus` and the subtracted rows `minus`."""
    if method not in ANALOGY_METHODS:
        raise InvalidOptionError(
            f'There is no method "{method}". Use add (3CosAdd) or mul (3CosMul).'
        )
    # Built for both methods, because it rejects words that cancel out.
    scorer = build_cosine_scorer(plus.sum(0, dtype=np.float64) - minus.sum(0, dtype=np.float64))
    if method == "add":
        return scorer
    return CosMulScorer(np.concatenate([plus, minus], dtype=np.float64), len(plus))


def compute_cosines(rows: Float32Array, query: Float64Array) -> Float64Array:
    """Return the cosine of each of `rows` with `query`, which may have one vector for each."""
    # Not BLAS, whose last digits depend on the processor and on a row's index in the batch.
    cosines: Float64Array = (rows * query).sum(axis=1).clip(-1, 1)
    return cosines


def _compute_shifted_product_bound(
    estimate: CosineEstimate, query_indices: range, side: int
) -> Float32Array:
    """Bound the product of (1 + cosine) / 2 over `query_indices` on `side`."""
    product = None
    for index in query_indices:
        factor = np.multiply(
            estimate.values[index], float(estimate.scales[index]) / 2, dtype=np.float32
        )
        factor += (1 + side * float(estimate.error_bounds[index])) / 2 + side * ROUNDING_TOLERANCE
        if side == LOWER and factor.min() < 0:
            factor[factor < 0] = 0
        product = factor if product is None else np.multiply(product, factor, out=product)
    return np.ones(estimate.values.shape[1], np.float32) if product is None else product
