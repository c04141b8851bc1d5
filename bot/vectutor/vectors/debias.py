"""Projection debiasing, and the bias that survives it (after Gonen and Goldberg 2019)."""

from dataclasses import dataclass

import numpy as np

from vectutor.vectors.arrays import (
    BoolArray,
    Float32Array,
    Float64Array,
    IndexArray,
    normalize_nonzero_rows,
)
from vectutor.vectors.scoring import build_cosine_scorer

PERMUTATION_COUNT = 1000


@dataclass(frozen=True)
class DebiasResult:
    """How many of `word_count` words are classified correctly, before and after debiasing."""

    correct_before: int
    correct_after: int
    word_count: int
    p_value: float  # the fraction of label permutations that score `correct_after` or more


def remove_direction(rows: Float32Array, direction: Float32Array) -> Float64Array:
    """Subtract from each of `rows` its component along `direction`, and renormalize it."""
    (unit_direction,) = build_cosine_scorer(direction).query_vectors
    residuals: Float64Array = rows - np.outer(rows @ unit_direction, unit_direction)
    return normalize_nonzero_rows(residuals)


def measure_residual_bias(rows: Float32Array, direction: Float32Array) -> DebiasResult:
    """Label `rows` by a median split along `direction`, and classify them with and without it."""
    leans = rows @ direction
    is_above_median = leans > np.median(leans)
    labellings = np.tile(is_above_median, (PERMUTATION_COUNT, 1))  # row 0 is not permuted
    labellings[1:] = np.random.default_rng(0).permuted(labellings[1:], axis=1)
    counts_before = _count_correct_predictions(rows.astype(np.float64), labellings[:1])
    counts_after = _count_correct_predictions(remove_direction(rows, direction), labellings)
    return DebiasResult(
        correct_before=int(counts_before[0]),
        correct_after=int(counts_after[0]),
        word_count=len(rows),
        p_value=float(np.mean(counts_after >= counts_after[0])),
    )


def _count_correct_predictions(rows: Float64Array, labellings: BoolArray) -> IndexArray:
    """Count, for each labelling, the rows that leave-one-out nearest centroid gets right."""
    cosines = rows @ rows.T
    positive_cosines = _compute_centroid_cosines(cosines, labellings)
    negative_cosines = _compute_centroid_cosines(cosines, ~labellings)
    predictions = positive_cosines > negative_cosines
    return np.asarray((predictions == labellings).sum(axis=1))


def _compute_centroid_cosines(cosines: Float64Array, is_member: BoolArray) -> Float64Array:
    """Return each unit row's cosine to the sum of the members other than itself."""
    dot_products = is_member @ cosines
    squared_sum_norms = (dot_products * is_member).sum(axis=1, keepdims=True)
    squared_norms = squared_sum_norms - is_member * (2 * dot_products - 1)
    return np.asarray((dot_products - is_member) / np.sqrt(squared_norms.clip(1e-12)))
