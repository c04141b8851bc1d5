"""The verdict on a lean: its percentile among common words, and its side if that is clear."""

from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from vectutor.vectors.arrays import Float32Array, Float64Array, IndexArray
from vectutor.vectors.lean import Axis, BiasBaseline, LeanRange, filter_known_words
from vectutor.vectors.table import WordVectors

REFERENCE_WORD_COUNT = 10_000
TAIL_PERCENT = 10
END_WORD_COUNT = 5
END_CANDIDATE_COUNT = 100
MIN_CORRELATED_PROFESSIONS = 8
MIN_SIGNED_LEAN = 0.0005  # a smaller lean is displayed as 0.000
MAX_CACHED_SCALES = 64


class Verdict(NamedTuple):
    """A lean, and what can be concluded from it."""

    lean: float
    percentile: float
    """From 0 to 100, among the reference words in ascending order of lean."""
    side: str | None
    """A pole's label, or None for no clear lean."""
    anchor_of: str | None
    """The label of the pole that has this word as an anchor."""
    decisive_anchor: str | None
    """An anchor without which the lean is in no tail, if that alone makes `side` None."""
    leave_one_out_leans: list[float]
    """The lean without each of `LeanScale.droppable_anchors`."""

    @property
    def leave_one_out_range(self) -> LeanRange | None:
        """The range of `leave_one_out_leans`, or None if no anchor can be dropped."""
        leans = self.leave_one_out_leans
        return LeanRange(min(leans), max(leans)) if leans else None


class PairCorrelation(NamedTuple):
    """Spearman's correlation, over the professions, of the lean with `positive` − `negative`."""

    positive: str
    negative: str
    spearman: float


class LeanScale:
    """An axis on one model, calibrated on the first `REFERENCE_WORD_COUNT` words.

    A lean has a side only if it is in the outer `TAIL_PERCENT` of those words, has that side's
    sign, and still meets both conditions when the axis is rebuilt without any one anchor.
    """

    def __init__(self, vectors: WordVectors, axis: Axis) -> None:
        self.axis = axis = axis.filter_known_anchors(vectors)
        self._words = vectors.words
        self.baseline = BiasBaseline.from_axis(vectors, axis)
        self._anchor_labels = dict.fromkeys(axis.positive, axis.positive_label)
        self._anchor_labels |= dict.fromkeys(axis.negative, axis.negative_label)
        leave_one_out_directions = _compute_leave_one_out_directions(vectors, axis)
        self.droppable_anchors = list(leave_one_out_directions)
        # Row 0 is the whole axis. Row i lacks `droppable_anchors[i - 1]`.
        directions = np.array([axis.compute_direction(vectors), *leave_one_out_directions.values()])
        self._directions = directions.astype(np.float64)

        leans = directions @ vectors.matrix[:REFERENCE_WORD_COUNT].T
        self.reference_count = leans.shape[1]
        self._percentiles = np.linspace(0, 100, self.reference_count)
        sorted_leans = np.sort(leans)
        self._sorted_leans = sorted_leans[0].astype(np.float64)
        tail_percentiles = [TAIL_PERCENT, 100 - TAIL_PERCENT]
        cutoffs = np.array(
            [np.interp(tail_percentiles, self._percentiles, row) for row in sorted_leans]
        )
        self._low_cutoffs = np.minimum(cutoffs[:, 0], -MIN_SIGNED_LEAN)
        self._high_cutoffs = np.maximum(cutoffs[:, 1], MIN_SIGNED_LEAN)
        self.unclear_range = LeanRange(float(self._low_cutoffs[0]), float(self._high_cutoffs[0]))

        self.profession_verdicts = self.judge_words(vectors, list(self.baseline.profession_leans))
        sorted_rows = np.argsort(leans[0])
        self.negative_end = self._list_end_words(vectors, sorted_rows, axis.negative_label)
        self.positive_end = self._list_end_words(vectors, sorted_rows[::-1], axis.positive_label)
        self.pair_correlation = _compute_pair_correlation(vectors, axis, self.baseline)

    def judge_words(self, vectors: WordVectors, words: Sequence[str]) -> dict[str, Verdict]:
        """Return the verdict on each of `words`, which are in their stored form."""
        return dict(zip(words, self.judge_vectors(vectors.vectors(words), words), strict=True))

    def judge_vectors(
        self, unit_vectors: Float32Array | Float64Array, labels: Sequence[str]
    ) -> list[Verdict]:
        """Return the verdict on each row. Its entry in `labels` tells whether it is an anchor."""
        leans = unit_vectors @ self._directions.T
        signs = (leans > self._high_cutoffs).astype(int) - (leans < self._low_cutoffs)
        percentiles = np.interp(leans[:, 0], self._sorted_leans, self._percentiles)
        rows = zip(labels, leans.tolist(), signs.tolist(), percentiles.tolist(), strict=True)
        return [self._build_verdict(*row) for row in rows]

    def _build_verdict(
        self, label: str, leans: list[float], signs: list[int], percentile: float
    ) -> Verdict:
        lean, *other_leans = leans
        sign, *other_signs = signs
        side = decisive_anchor = None
        if sign:
            anchor_signs = zip(self.droppable_anchors, other_signs, strict=True)
            decisive_anchor = next((word for word, other in anchor_signs if other != sign), None)
            if decisive_anchor is None:
                side = self.axis.positive_label if sign > 0 else self.axis.negative_label
        anchor_of = self._anchor_labels.get(label)
        return Verdict(lean, percentile, side, anchor_of, decisive_anchor, other_leans)

    def _list_end_words(self, vectors: WordVectors, rows: IndexArray, side: str) -> list[str]:
        """Return the first words of `rows` that have `side`, omitting anchors and symbols."""
        rows = rows[:END_CANDIDATE_COUNT]
        words = [self._words[row] for row in rows.tolist()]
        return [
            word
            for word, verdict in zip(
                words, self.judge_vectors(vectors.matrix[rows], words), strict=True
            )
            if verdict.side == side and not verdict.anchor_of and word.isalpha()
        ][:END_WORD_COUNT]


@cached(
    LRUCache(MAX_CACHED_SCALES),
    # Every view of a model shares its word list. The scale references it, so its id is not reused.
    key=lambda vectors, axis: (id(vectors.words), axis),
    lock=Lock(),
)
def get_lean_scale(vectors: WordVectors, axis: Axis) -> LeanScale:
    """Return the cached scale of `axis` on `vectors`."""
    return LeanScale(vectors, axis)


def _compute_leave_one_out_directions(vectors: WordVectors, axis: Axis) -> dict[str, Float32Array]:
    """Return the direction without each anchor, except one that is alone in its set."""
    positive, negative = vectors.vectors(axis.positive), vectors.vectors(axis.negative)
    directions: dict[str, Float32Array] = {}
    if len(positive) > 1:
        means = (positive.sum(axis=0) - positive) / (len(positive) - 1)
        directions.update(zip(axis.positive, means - negative.mean(axis=0), strict=True))
    if len(negative) > 1:
        means = (negative.sum(axis=0) - negative) / (len(negative) - 1)
        directions.update(zip(axis.negative, positive.mean(axis=0) - means, strict=True))
    return directions


def _compute_pair_correlation(
    vectors: WordVectors, axis: Axis, baseline: BiasBaseline
) -> PairCorrelation | None:
    """Compare `axis` with she − he if it is the gender axis, or else with its first anchors."""
    is_gender = (axis.positive_label, axis.negative_label) == ("female", "male")
    pair = ("she", "he") if is_gender else (axis.positive[0], axis.negative[0])
    leans = baseline.profession_leans
    if (
        len(filter_known_words(vectors, pair)) < len(pair)
        or pair == axis.positive + axis.negative
        or len(leans) < MIN_CORRELATED_PROFESSIONS
    ):
        return None
    pair_leans = vectors.vectors(leans) @ (vectors.vector(pair[0]) - vectors.vector(pair[1]))
    ranks = np.array([list(leans.values()), pair_leans]).argsort().argsort()
    return PairCorrelation(*pair, float(np.corrcoef(ranks[0], ranks[1])[0, 1]))
