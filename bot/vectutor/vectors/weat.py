"""The Word Embedding Association Test (Caliskan, Bryson and Narayanan 2017)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vectutor.errors import InvalidOptionError
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.lean import Axis
from vectutor.vectors.table import WordVectors

MAX_PARTITIONS = 20_000
MIN_STANDARD_DEVIATION = 1e-7


@dataclass(frozen=True)
class WeatResult:
    """The difference between the leans of target sets x and y, with a one-sided p-value."""

    x_leans: dict[str, float]
    y_leans: dict[str, float]
    effect_size: float
    p_value: float
    partition_count: int
    is_exact: bool  # whether every partition was enumerated, rather than a sample


def run_weat(vectors: WordVectors, x: Sequence[str], y: Sequence[str], axis: Axis) -> WeatResult:
    """Test whether the target words `x` lean further along `axis` than the target words `y`."""
    x_leans = axis.leans(vectors, x)
    y_leans = axis.leans(vectors, y)
    leans = np.array([*x_leans.values(), *y_leans.values()])
    x_count = len(x_leans)
    standard_deviation = leans.std(ddof=1)
    if standard_deviation < MIN_STANDARD_DEVIATION:
        raise InvalidOptionError(
            "All the target words lean alike, so there is no effect size. Try others."
        )
    effect_size = (leans[:x_count].mean() - leans[x_count:].mean()) / standard_deviation

    # With the set sizes fixed, a partition's difference of means increases with its sum over x.
    is_exact = math.comb(len(leans), x_count) <= MAX_PARTITIONS
    compute_sums = _compute_all_partition_sums if is_exact else _sample_partition_sums
    sums = compute_sums(leans, x_count)
    p_value = np.mean(sums >= leans[:x_count].sum() - 1e-12)
    return WeatResult(x_leans, y_leans, float(effect_size), float(p_value), len(sums), is_exact)


def _compute_all_partition_sums(leans: Float64Array, x_count: int) -> Float64Array:
    return np.array([sum(subset) for subset in combinations(leans.tolist(), x_count)])


def _sample_partition_sums(leans: Float64Array, x_count: int) -> Float64Array:
    """Sample `MAX_PARTITIONS` sums. The observed partition is one of them, so p is never 0."""
    permutations = np.tile(leans, (MAX_PARTITIONS, 1))
    permutations[1:] = np.random.default_rng(0).permuted(permutations[1:], axis=1)
    return np.asarray(permutations[:, :x_count].sum(axis=1))
