"""Skip-gram with negative sampling, in plain Python that numba can also compile.

This module must not import numba: it also runs in an install without the `lab` extra.
"""

import math

import numpy as np

from vectutor.vectors.arrays import Float32Array, Int32Array

NEGATIVES_PER_PAIR = 5


def apply_gradient_step(
    hidden: Float32Array,
    output_vectors: Float32Array,
    targets: Int32Array,
    positive_count: int,
    learning_rate: float,
    hidden_step: Float32Array,
    coefficients: Float32Array,
) -> None:
    """Take one gradient descent step for the word whose input vector is `hidden`.

    `targets` indexes `output_vectors`: `positive_count` context words, then negative samples that
    they share. With u a target's output vector and h = `hidden`, the loss is

        −Σ log σ(u · h) over context words − w Σ log σ(−u · h) over negative samples,

    where w makes the samples count as `NEGATIVES_PER_PAIR` for each context word.
    `output_vectors` is updated in place. The step for `hidden` is written to `hidden_step`.
    `coefficients` is a scratch buffer at least as long as `targets`.
    """
    dimensions = len(hidden)
    negative_weight = NEGATIVES_PER_PAIR * positive_count / max(len(targets) - positive_count, 1)
    for index in range(len(targets)):
        output = output_vectors[targets[index]]
        score = np.float32(0)
        for axis in range(dimensions):
            score += output[axis] * hidden[axis]
        coefficients[index] = score
    for index in range(len(targets)):
        probability = 1 / (1 + math.exp(min(-coefficients[index], np.float32(30))))
        error = 1 - probability if index < positive_count else -negative_weight * probability
        coefficients[index] = learning_rate * error
    for axis in range(dimensions):
        hidden_step[axis] = 0
    for index in range(len(targets)):
        output = output_vectors[targets[index]]
        coefficient = coefficients[index]
        for axis in range(dimensions):
            hidden_step[axis] += coefficient * output[axis]
            output[axis] += coefficient * hidden[axis]


def train_skipgram_batch(
    input_vectors: Float32Array,
    output_vectors: Float32Array,
    tokens: Int32Array,
    sentence_ids: Int32Array,
    radii: Int32Array,
    negatives: Int32Array,
    learning_rates: Float32Array,
) -> None:
    """Take one step for each pair of a token and a word within its radius, as word2vec does.

    The arrays after `tokens` have one entry for each token. The pairs of a window share its
    negative samples, so their output vectors stay in the CPU cache.
    """
    hidden_step = np.empty(input_vectors.shape[1], np.float32)
    targets = np.empty(1 + negatives.shape[1], np.int32)
    coefficients = np.empty(len(targets), np.float32)
    for centre in range(len(tokens)):
        targets[0] = tokens[centre]
        for index in range(1, len(targets)):
            targets[index] = negatives[centre, index - 1]
        radius = radii[centre]
        learning_rate = learning_rates[centre]
        for position in range(max(centre - radius, 0), min(centre + radius + 1, len(tokens))):
            if position != centre and sentence_ids[position] == sentence_ids[centre]:
                hidden = input_vectors[tokens[position]]
                apply_gradient_step(
                    hidden, output_vectors, targets, 1, learning_rate, hidden_step, coefficients
                )
                for axis in range(len(hidden)):
                    hidden[axis] += hidden_step[axis]


def train_fasttext_batch(
    feature_offsets: Int32Array,
    features: Int32Array,
    input_vectors: Float32Array,
    output_vectors: Float32Array,
    tokens: Int32Array,
    sentence_ids: Int32Array,
    radii: Int32Array,
    negatives: Int32Array,
    learning_rates: Float32Array,
) -> None:
    """Like `train_skipgram_batch`, but one step a window, which averages n-grams only once.

    Word w's vector is the mean of the `input_vectors` rows that
    `features[feature_offsets[w] : feature_offsets[w + 1]]` lists: its own and its n-grams'.
    As in fastText, each of those rows takes the whole step of the mean.
    """
    dimensions = input_vectors.shape[1]
    negative_count = negatives.shape[1]
    hidden = np.empty(dimensions, np.float32)
    hidden_step = np.empty(dimensions, np.float32)
    targets = np.empty(2 * radii.max() + negative_count, np.int32)
    coefficients = np.empty(len(targets), np.float32)
    for centre in range(len(tokens)):
        positive_count = 0
        radius = radii[centre]
        for position in range(max(centre - radius, 0), min(centre + radius + 1, len(tokens))):
            if position != centre and sentence_ids[position] == sentence_ids[centre]:
                targets[positive_count] = tokens[position]
                positive_count += 1
        if positive_count == 0:
            continue
        for index in range(negative_count):
            targets[positive_count + index] = negatives[centre, index]
        start = feature_offsets[tokens[centre]]
        stop = feature_offsets[tokens[centre] + 1]
        weight = np.float32(1 / (stop - start))
        hidden[:] = 0
        for index in range(start, stop):
            row = input_vectors[features[index]]
            for axis in range(dimensions):
                hidden[axis] += weight * row[axis]
        apply_gradient_step(
            hidden,
            output_vectors,
            targets[: positive_count + negative_count],
            positive_count,
            learning_rates[centre],
            hidden_step,
            coefficients,
        )
        for index in range(start, stop):
            row = input_vectors[features[index]]
            for axis in range(dimensions):
                row[axis] += hidden_step[axis]
