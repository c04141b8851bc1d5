"""Confidence intervals."""

from math import sqrt
from typing import NamedTuple

Z_95 = 1.959963984540054


class ConfidenceInterval(NamedTuple):
    """The bounds of a 95% confidence interval."""

    low: float
    high: float


def compute_wilson_interval(successes: int, trials: int) -> ConfidenceInterval:
    """Return the 95% Wilson interval of `successes` / `trials`, or 0 to 1 if `trials` is 0."""
    if not trials:
        return ConfidenceInterval(0.0, 1.0)
    centre = successes + Z_95**2 / 2
    half_width = Z_95 * sqrt(successes * (trials - successes) / trials + Z_95**2 / 4)
    denominator = trials + Z_95**2
    low = (centre - half_width) / denominator
    high = (centre + half_width) / denominator
    return ConfidenceInterval(max(0.0, low), min(1.0, high))
