"""Count-based word vectors: co-occurrence counts, PPMI and truncated SVD."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vectutor.vectors.arrays import Float64Array, IndexArray, normalize_nonzero_rows
from vectutor.vectors.toy_corpus import ToyCorpus

ROUNDING_DECIMALS = 10  # removes rounding errors, so that ties and zeros are exact


class TruncatedSvd(NamedTuple):
    """The leading columns of U Σ, and the singular values of the whole matrix."""

    points: Float64Array
    singular_values: Float64Array

    @property
    def retained_share(self) -> float:
        """The fraction of the matrix's sum of squares that `points` retains."""
        total = (self.singular_values**2).sum()
        return float((self.points**2).sum() / total) if total else 1.0


class NearestRow(NamedTuple):
    """The row with the highest cosine to another row."""

    row_index: int
    cosine: float


def count_cooccurrences(corpus: ToyCorpus, window: int) -> IndexArray:
    """Return the symmetric matrix of how often each word is within `window` tokens of each word."""
    counts = np.zeros((len(corpus.words), len(corpus.words)), np.intp)
    pairs = [(each.centre, word) for each in corpus.list_windows(window) for word in each.context]
    np.add.at(counts, tuple(np.transpose(pairs)), 1)
    return counts


def compute_expected_counts(counts: IndexArray) -> Float64Array:
    """Return the counts that independent words would have: row sum × column sum / total."""
    return np.asarray(np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum())


def compute_ppmi(counts: IndexArray) -> Float64Array:
    """Return max(0, log₂(count / expected count)) for each cell."""
    expected_counts = compute_expected_counts(counts)
    ratios = np.divide(counts, expected_counts, out=np.ones(counts.shape), where=counts > 0)
    return np.asarray(np.log2(ratios.clip(min=1)))


def compute_truncated_svd(matrix: Float64Array, dimensions: int = 2) -> TruncatedSvd:
    """Factorize `matrix`, without centring it, and keep `dimensions` components."""
    left_vectors, singular_values, _ = np.linalg.svd(matrix)
    points = (left_vectors[:, :dimensions] * singular_values[:dimensions]).round(ROUNDING_DECIMALS)
    # A component's sign is arbitrary, and would otherwise depend on the processor.
    signs = np.sign(points[np.abs(points).argmax(axis=0), range(dimensions)])
    return TruncatedSvd(points * signs, singular_values)


def find_nearest_rows(rows: ArrayLike) -> list[NearestRow | None]:
    """Return each row's nearest other row by cosine, or None if no cosine is positive."""
    unit_rows = normalize_nonzero_rows(np.asarray(rows, np.float64))
    cosines = (unit_rows @ unit_rows.T).round(ROUNDING_DECIMALS)
    np.fill_diagonal(cosines, 0)
    return [
        NearestRow(int(row.argmax()), float(row.max())) if row.max() > 0 else None
        for row in cosines
    ]
