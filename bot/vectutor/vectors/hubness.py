"""Hubs, which occur in many neighbour lists, and the CSLS correction (Conneau et al. 2018)."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from vectutor.errors import InvalidOptionError
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.vectors.arrays import Float32Array, IndexArray
from vectutor.vectors.table import WordVectors

POOL_SIZE = 10_000
NEIGHBOUR_COUNT = 10
ROW_BATCH_SIZE = 250


class MetricComparison[T](NamedTuple):
    """One quantity under both similarity metrics."""

    cosine: T
    csls: T


class _NeighbourLists(NamedTuple):
    rows: IndexArray
    scores: Float32Array


@dataclass(frozen=True)
class HubnessAnalysis:
    """The nearest neighbours within the pool of frequent words, by cosine and by CSLS."""

    pool_vectors: Float32Array
    mean_neighbour_cosines: Float32Array  # CSLS's r: each word's mean cosine to its neighbours
    cosine_neighbours: IndexArray
    csls_neighbours: IndexArray

    @classmethod
    def from_vectors(
        cls, vectors: WordVectors, progress: ProgressCallback = ignore_progress
    ) -> Self:
        """Analyse the first `POOL_SIZE` words of `vectors`."""
        pool = vectors.matrix[:POOL_SIZE]
        if len(pool) <= NEIGHBOUR_COUNT + 1:
            raise InvalidOptionError(
                f"{vectors.name} has too few words to have hubs. Choose another model."
            )
        zero_penalties = np.zeros(len(pool), np.float32)
        by_cosine = _find_all_neighbours(pool, zero_penalties, "Listing neighbours", progress)
        mean_cosines: Float32Array = by_cosine.scores.mean(axis=1)
        # CSLS is 2 cos(x, y) − r(x) − r(y). Within x's list, r(x) is the same for every y.
        penalties = mean_cosines / np.float32(2)
        by_csls = _find_all_neighbours(pool, penalties, "Correcting for hubs", progress)
        return cls(pool, mean_cosines, by_cosine.rows, by_csls.rows)

    def count_occurrences(self) -> MetricComparison[IndexArray]:
        """Count the neighbour lists that contain each pool word."""
        pool_size = len(self.pool_vectors)
        return MetricComparison(
            cosine=np.bincount(self.cosine_neighbours.ravel(), minlength=pool_size),
            csls=np.bincount(self.csls_neighbours.ravel(), minlength=pool_size),
        )

    def find_row_with_largest_change(self, hub_row: int) -> int:
        """Return the row, among those that list `hub_row`, whose list CSLS changes most."""
        rows = np.flatnonzero((self.cosine_neighbours == hub_row).any(axis=1))
        is_shared = self.cosine_neighbours[rows, :, None] == self.csls_neighbours[rows, None, :]
        return int(rows[is_shared.sum(axis=(1, 2)).argmin()])

    def find_neighbours(self, vectors: WordVectors, row: int) -> MetricComparison[list[int]]:
        """Return the pool rows nearest to `row` of `vectors`, which may be outside the pool."""
        cosines = self.pool_vectors @ vectors.matrix[row]
        cosines[row : row + 1] = -np.inf  # an empty slice if `row` is outside the pool
        csls_scores = cosines - self.mean_neighbour_cosines / 2
        return MetricComparison(
            cosine=np.argsort(-cosines, kind="stable")[:NEIGHBOUR_COUNT].tolist(),
            csls=np.argsort(-csls_scores, kind="stable")[:NEIGHBOUR_COUNT].tolist(),
        )


def _find_all_neighbours(
    pool: Float32Array, penalties: Float32Array, task: str, progress: ProgressCallback
) -> _NeighbourLists:
    """Return each row's top `NEIGHBOUR_COUNT` rows by cosine minus `penalties`, unsorted."""
    row_batches = []
    score_batches = []
    for start in range(0, len(pool), ROW_BATCH_SIZE):
        scores = pool[start : start + ROW_BATCH_SIZE] @ pool.T
        scores -= penalties
        np.fill_diagonal(scores[:, start:], -np.inf)
        rows = scores.argpartition(-NEIGHBOUR_COUNT)[:, -NEIGHBOUR_COUNT:].copy()
        row_batches.append(rows)
        score_batches.append(np.take_along_axis(scores, rows, axis=1))
        progress(task, start + len(scores), len(pool))
    return _NeighbourLists(np.concatenate(row_batches), np.concatenate(score_batches))
