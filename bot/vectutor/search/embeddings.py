"""Text embeddings: sentence vectors of windows, and means of word vectors."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.search.encoders import Encoder
from vectutor.search.keywords import tokenize_words
from vectutor.search.passages import Passage
from vectutor.search.sentences import WINDOW_WORDS
from vectutor.vectors.arrays import Float32Array, normalize_nonzero_rows
from vectutor.vectors.table import WordVectors


def get_embedding_cache_key(encoder: Encoder) -> str:
    """Return the key under which the output of `encode_windows` for `encoder` can be reused."""
    return f"{encoder.metadata.fingerprint}-sentences-{WINDOW_WORDS}"


def encode_windows(
    encoder: Encoder, passages: Sequence[Passage], progress: ProgressCallback = ignore_progress
) -> Float32Array:
    """Return one row for each window of each passage, in order."""
    matrices = []
    for completed_count, passage in enumerate(passages, 1):
        matrices.append(encoder.encode_passages(passage.split_into_windows()))
        progress("Encoding passages", completed_count, len(passages))
    return np.concatenate(matrices)


def compute_mean_vectors(model: WordVectors, texts: Sequence[str]) -> Float32Array:
    """Return the normalized mean vector of each text's known words, or zeros if it has none."""
    find_row = cache(model.vocabulary.find_row)
    sums = np.zeros((len(texts), model.dimensions), np.float32)
    for text_index, text in enumerate(texts):
        rows = [row for row in map(find_row, tokenize_words(text)) if row is not None]
        sums[text_index] = model.matrix[rows].sum(axis=0)
    return normalize_nonzero_rows(sums)


def find_unknown_words(model: WordVectors, text: str) -> list[str]:
    """Return the distinct words of `text` that are not in `model`."""
    return [word for word in dict.fromkeys(tokenize_words(text)) if word not in model]
