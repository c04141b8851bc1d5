"""Fits skip-gram or fastText vectors to tokenized sentences, with numba."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import NamedTuple, cast

import numpy as np

from vectutor.errors import ConfigurationError
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.vectors import skipgram
from vectutor.vectors.arrays import Float32Array, Float64Array, Int32Array
from vectutor.vectors.subwords import SubwordVectors, list_ngrams
from vectutor.vectors.word_list import WordList

WINDOW_RADIUS = 5
FASTTEXT_NEGATIVES_PER_WINDOW = 8
NOISE_EXPONENT = 0.75
MIN_NOISE_TABLE_SIZE = 1 << 18
SUBSAMPLING_THRESHOLD = 1e-3
INITIAL_LEARNING_RATE = 0.025
FINAL_LEARNING_RATE = 0.0001
TOKEN_BATCH_SIZE = 50_000


class TrainedVectors(NamedTuple):
    """The vocabulary, frequent first, with unnormalized vectors and any n-gram vectors."""

    words: list[str]
    matrix: Float32Array
    subwords: SubwordVectors | None


class _EncodedCorpus(NamedTuple):
    tokens: Int32Array  # vocabulary indices
    sentence_ids: Int32Array


class _Features(NamedTuple):
    """The n-grams, and each word's input rows in the layout of `train_fasttext_batch`."""

    ngrams: list[str]
    offsets: Int32Array
    rows: Int32Array


@cache
def compile_kernel(kernel: Callable[..., None]) -> Callable[..., None]:
    """Compile a `skipgram` batch function, or raise `ConfigurationError` without numba."""
    try:
        from numba import njit
        from numba.extending import register_jitable
    except ImportError as error:
        raise ConfigurationError(
            "Training needs numba, which comes with the lab extra. In a clone of vectutor, run "
            '`uv sync --extra lab`, or `uv tool install ".[lab]"` for the installed command.'
        ) from error
    register_jitable(fastmath=True, error_model="numpy", forceinline=True)(
        skipgram.apply_gradient_step
    )
    compiled = njit(fastmath=True, error_model="numpy", nogil=True)(kernel)
    with suppress(RuntimeError):  # no writable cache directory: compile in each process
        compiled.enable_caching()
    return cast("Callable[..., None]", compiled)


def fit_vectors(
    corpus: list[list[str]],
    *,
    dimensions: int,
    epochs: int,
    min_count: int,
    max_ngrams: int = 0,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> TrainedVectors:
    """Train skip-gram on one thread, or fastText if `max_ngrams` is positive."""
    counts = Counter(chain.from_iterable(corpus))
    words = [word for word, count in counts.most_common() if count >= min_count]
    tokens, sentence_ids = _encode_corpus(corpus, words)
    ngrams, feature_offsets, features = _build_features(words, max_ngrams)
    if ngrams:
        kernel = compile_kernel(skipgram.train_fasttext_batch)
        train_batch: Callable[..., None] = partial(kernel, feature_offsets, features)
        negative_count = FASTTEXT_NEGATIVES_PER_WINDOW
    else:
        train_batch = compile_kernel(skipgram.train_skipgram_batch)
        negative_count = skipgram.NEGATIVES_PER_PAIR
    frequencies = np.bincount(tokens) / len(tokens)
    ratios = SUBSAMPLING_THRESHOLD / frequencies
    keep_probabilities = np.sqrt(ratios) + ratios
    noise_table = _build_noise_table(frequencies)

    rng = np.random.default_rng(seed)
    input_vectors = rng.random((len(words) + len(ngrams), dimensions), np.float32)
    input_vectors -= 0.5
    input_vectors *= 2 / dimensions
    output_vectors = np.zeros((len(words), dimensions), np.float32)
    for epoch in range(epochs):
        progress("Training", epoch, epochs)
        for start in range(0, len(tokens), TOKEN_BATCH_SIZE):
            batch = tokens[start : start + TOKEN_BATCH_SIZE]
            is_sampled = rng.random(len(batch)) < keep_probabilities[batch]
            positions = start + np.flatnonzero(is_sampled)
            if not len(positions):
                continue
            completed = (epoch + positions / len(tokens)) / epochs
            rates = np.interp(completed, [0, 1], [INITIAL_LEARNING_RATE, FINAL_LEARNING_RATE])
            noise_indices = rng.integers(len(noise_table), size=(len(positions), negative_count))
            train_batch(
                input_vectors,
                output_vectors,
                tokens[positions],
                sentence_ids[positions],
                rng.integers(1, WINDOW_RADIUS + 1, len(positions), np.int32),
                noise_table.take(noise_indices),
                rates.astype(np.float32),
            )
    progress("Training", epochs, epochs)
    if not ngrams:
        return TrainedVectors(words, input_vectors, None)
    word_features = np.split(features, feature_offsets[1:-1])
    matrix = np.array([input_vectors[rows].mean(axis=0) for rows in word_features])
    subwords = SubwordVectors(WordList.from_words(ngrams), input_vectors[len(words) :])
    return TrainedVectors(words, matrix, subwords)


def _encode_corpus(corpus: list[list[str]], words: list[str]) -> _EncodedCorpus:
    """Return the index in `words`, and the sentence index, of each token that is in `words`."""
    indices = {word: index for index, word in enumerate(words)}
    tokens = np.fromiter((indices.get(word, -1) for word in chain.from_iterable(corpus)), np.int32)
    sentence_ids = np.arange(len(corpus), dtype=np.int32).repeat(list(map(len, corpus)))
    is_known = tokens >= 0
    return _EncodedCorpus(tokens[is_known], sentence_ids[is_known])


def _build_features(words: list[str], max_ngrams: int) -> _Features:
    """Select the `max_ngrams` n-grams that occur in most `words`, and index them by word."""
    word_ngrams = [list_ngrams(word) if max_ngrams else [] for word in words]
    counts = Counter(chain.from_iterable(word_ngrams))
    ngrams = [ngram for ngram, _ in counts.most_common(max_ngrams)]
    rows = {ngram: row for row, ngram in enumerate(ngrams, len(words))}
    features = [
        [index, *(rows[ngram] for ngram in candidates if ngram in rows)]
        for index, candidates in enumerate(word_ngrams)
    ]
    offsets = np.cumsum([0, *map(len, features)], dtype=np.int32)
    return _Features(ngrams, offsets, np.fromiter(chain.from_iterable(features), np.int32))


def _build_noise_table(frequencies: Float64Array) -> Int32Array:
    """Return word indices, each repeated in proportion to its frequency ** `NOISE_EXPONENT`."""
    weights = frequencies**NOISE_EXPONENT
    size = max(MIN_NOISE_TABLE_SIZE, 50 * len(weights))
    repeats = np.ceil(size * weights / weights.sum()).astype(np.intp)
    return np.arange(len(weights), dtype=np.int32).repeat(repeats)
