"""Skip-gram on a `ToyCorpus`, one inspectable step at a time, without numba."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.skipgram import NEGATIVES_PER_PAIR, apply_gradient_step
from vectutor.vectors.toy_corpus import DEFAULT_WINDOW, ContextWindow, ToyCorpus
from vectutor.vectors.trainer import NOISE_EXPONENT

DIMENSIONS = 8
INITIAL_RANGE = 0.3
INITIAL_LEARNING_RATE = 0.7
LEARNING_RATE_HALVING_STEP = 400
NEGATIVE_CANDIDATE_COUNT = 20
MAX_SNAPSHOT_INTERVALS = 8

Rows = list[list[float]]
"""Interpreted, `apply_gradient_step` is several times faster on lists than on arrays."""


class TrainingStep(NamedTuple):
    """One update. Each list of dot products has the `context` words, then the `negatives`."""

    window: ContextWindow
    context: list[int]
    negatives: list[int]
    learning_rate: float
    dot_products_before: list[float]
    dot_products_after: list[float]


@dataclass(frozen=True)
class TrainingRun:
    """The history of a run. Rows are in the order of the corpus's `words`."""

    losses: list[float]
    """The loss of each step, before its update."""
    snapshots: dict[int, Float64Array]
    """The centre vectors after some numbers of steps, from 0 to the last."""
    last_step: TrainingStep

    @property
    def vectors(self) -> Float64Array:
        """The final centre vectors, not normalized."""
        return self.snapshots[len(self.losses)]


def train_toy_model(
    corpus: ToyCorpus, step_count: int, seed: int = 0, window: int = DEFAULT_WINDOW
) -> TrainingRun:
    """Take `step_count` steps, at least 1. A longer run with the same `seed` continues this one.

    A step takes the next token of a shuffled epoch, the distinct words in its window, and up to
    `NEGATIVES_PER_PAIR` distinct negative samples from outside that context.
    """
    rng = np.random.default_rng(seed)
    shape = (2, len(corpus.words), DIMENSIONS)
    context_vectors, centre_vectors = rng.uniform(-INITIAL_RANGE, INITIAL_RANGE, shape).tolist()
    windows = corpus.list_windows(window)
    # Separate streams, each drawn in step order, so that no step depends on `step_count`.
    order_rng, noise_rng = rng.spawn(2)
    epoch_count = math.ceil(step_count / len(windows))
    epochs = [order_rng.permutation(len(windows)) for _ in range(epoch_count)]
    window_indices = np.concatenate(epochs)[:step_count].tolist()
    weights = np.bincount([each.centre for each in windows]) ** NOISE_EXPONENT
    candidates = noise_rng.choice(
        len(weights), (step_count, NEGATIVE_CANDIDATE_COUNT), p=weights / weights.sum()
    ).tolist()

    # Quadratic spacing, because the vectors move fastest at the start.
    snapshot_steps = set(np.ceil(np.linspace(0, 1, MAX_SNAPSHOT_INTERVALS + 1) ** 2 * step_count))
    snapshots = {0: np.array(centre_vectors)}
    losses = []
    for index, window_index in enumerate(window_indices):
        step_window = windows[window_index]
        context = list(dict.fromkeys(step_window.context))
        negatives = [word for word in dict.fromkeys(candidates[index]) if word not in context]
        # The centre word is its own negative sample only if there is no other.
        negatives = [word for word in negatives if word != step_window.centre] or negatives
        del negatives[NEGATIVES_PER_PAIR:]
        targets = context + negatives
        centre_vector = centre_vectors[step_window.centre]
        learning_rate = _compute_learning_rate(index, len(context), len(negatives))
        before = _compute_dot_products(centre_vector, context_vectors, targets)
        losses.append(compute_loss(before, len(context)))
        update_vectors(centre_vector, context_vectors, targets, len(context), learning_rate)
        if index + 1 in snapshot_steps:
            snapshots[index + 1] = np.array(centre_vectors)
    after = _compute_dot_products(centre_vector, context_vectors, targets)
    last_step = TrainingStep(step_window, context, negatives, learning_rate, before, after)
    return TrainingRun(losses, snapshots, last_step)


def update_vectors(
    centre_vector: list[float],
    context_vectors: Rows,
    targets: list[int],
    positive_count: int,
    learning_rate: float,
) -> None:
    """Apply the update rule of `models train` in place. See `apply_gradient_step`."""
    centre_step = [0.0] * len(centre_vector)
    apply_to_lists = cast("Callable[..., None]", apply_gradient_step)
    scratch = [0.0] * len(targets)
    apply_to_lists(
        centre_vector, context_vectors, targets, positive_count, learning_rate, centre_step, scratch
    )
    centre_vector[:] = map(sum, zip(centre_vector, centre_step, strict=True))


def compute_loss(dot_products: list[float], positive_count: int) -> float:
    """Return the loss that `apply_gradient_step` descends, divided by `positive_count`."""
    positive_losses = [_compute_softplus(-product) for product in dot_products[:positive_count]]
    negative_losses = [_compute_softplus(product) for product in dot_products[positive_count:]]
    mean_negative_loss = sum(negative_losses) / max(len(negative_losses), 1)
    return sum(positive_losses) / positive_count + NEGATIVES_PER_PAIR * mean_negative_loss


def _compute_learning_rate(step_index: int, positive_count: int, negative_count: int) -> float:
    """Decay the rate, and divide it by a negative sample's weight so that no step diverges."""
    negative_weight = NEGATIVES_PER_PAIR * positive_count / max(negative_count, 1)
    return INITIAL_LEARNING_RATE / (1 + step_index / LEARNING_RATE_HALVING_STEP) / negative_weight


def _compute_softplus(value: float) -> float:
    """Return −log σ(−`value`) without overflow."""
    return max(value, 0) + math.log1p(math.exp(-abs(value)))


def _compute_dot_products(vector: list[float], rows: Rows, indices: list[int]) -> list[float]:
    return [math.sumprod(vector, rows[index]) for index in indices]
