"""Exact top rows for a batch of queries, given an upper bound of every score.

The number of numpy calls does not depend on the batch size. Each call may release the GIL, and
getting it back from a busy event loop costs more than the arithmetic.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vectutor.vectors.arrays import Float64Array, IndexArray
from vectutor.vectors.scoring import ScoreBounds

MAX_STRIPE_LENGTH = 64

PairScorer = Callable[[IndexArray, IndexArray], Float64Array]
"""Returns the exact score of each pair of a query index and a row."""


def select_top_rows(
    upper_bounds: ScoreBounds, counts: Sequence[int], score_pairs: PairScorer
) -> list[dict[int, float]]:
    """Map each query's top rows to their scores, best first. Ties go to the earlier row."""
    max_count = max(counts)
    all_queries = np.arange(len(counts))
    stripes = _StripeIndex(upper_bounds.values, max_count)
    # A top row's upper bound must reach the lowest exact score of any `max_count` rows.
    sample_scores = score_pairs(all_queries.repeat(max_count), stripes.find_top_rows().ravel())
    min_scores = sample_scores.reshape(len(counts), max_count).min(axis=1)
    queries, rows = stripes.find_pairs_at_least(upper_bounds.convert_scores(min_scores))
    scores = score_pairs(queries, rows)
    order = np.lexsort((rows, -scores, queries))
    starts = np.searchsorted(queries[order], np.arange(len(counts) + 1)).tolist()
    top_pairs = [
        order[start:end][:count]
        for (start, end), count in zip(pairwise(starts), counts, strict=True)
    ]
    return [dict(zip(rows[top].tolist(), scores[top].tolist(), strict=True)) for top in top_pairs]


class _StripeIndex:
    """Finds high `values` quickly from the maximum of each stripe, which is every nth column."""

    def __init__(self, values: NDArray[Any], count: int) -> None:
        query_count, row_count = values.shape
        stripe_length = max(1, min(MAX_STRIPE_LENGTH, row_count // (count * MAX_STRIPE_LENGTH)))
        self._stripe_count = row_count // stripe_length
        self._grid_size = stripe_length * self._stripe_count
        self._grid = values[:, : self._grid_size].reshape(query_count, stripe_length, -1)
        self._remainder = values[:, self._grid_size :]
        self._maxima = self._grid.max(axis=1)
        self._count = count

    def find_top_rows(self) -> IndexArray:
        """Return, for each query, the rows of the `count` highest stripe maxima."""
        stripes = self._maxima.argpartition(-self._count, axis=1)[:, -self._count :]
        queries = np.arange(len(stripes))[:, None]
        rows: IndexArray = self._grid[queries, :, stripes].argmax(axis=2) * self._stripe_count
        return rows + stripes

    def find_pairs_at_least(self, thresholds: NDArray[Any]) -> tuple[IndexArray, IndexArray]:
        """Return the query indices and rows of the values that reach their query's threshold."""
        reaching_stripes = np.flatnonzero(self._maxima >= thresholds)
        queries, stripes = np.divmod(reaching_stripes, self._stripe_count)
        matches, positions = (self._grid[queries, :, stripes] >= thresholds[queries]).nonzero()
        rows = positions * self._stripe_count + stripes[matches]
        remainder_queries, remainder_columns = (self._remainder >= thresholds).nonzero()
        return (
            np.concatenate([queries[matches], remainder_queries]),
            np.concatenate([rows, self._grid_size + remainder_columns]),
        )
