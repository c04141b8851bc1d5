"""The odd one out of several words: the one with the lowest mean cosine to the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vectutor.errors import InvalidOptionError
from vectutor.vectors.table import WordVectors

MIN_WORD_COUNT = 3


@dataclass(frozen=True)
class OddOneOut:
    """The result of `find_odd_one_out`."""

    word: str
    runner_up: str
    margin: float  # the runner-up's mean cosine minus that of `word`
    mean_cosines: dict[str, float]  # in ascending order; ties keep the input order


def find_odd_one_out(vectors: WordVectors, words: Sequence[str]) -> OddOneOut:
    """Rank the distinct `words` by their mean cosine to the others."""
    return find_odd_vector(dict(zip(words, vectors.vectors(words), strict=True)))


def find_odd_vector(unit_vectors: Mapping[str, ArrayLike]) -> OddOneOut:
    """Rank the labels of `unit_vectors` by their vector's mean cosine to the others."""
    if len(unit_vectors) < MIN_WORD_COUNT:
        raise InvalidOptionError("Give three different words or more, such as apple pear plum car.")
    rows = np.array(list(unit_vectors.values()))
    # Each row's dot product with the sum includes its cosine of 1 to itself.
    means = (rows @ rows.sum(axis=0) - 1) / (len(rows) - 1)
    scores = zip(unit_vectors, means.tolist(), strict=True)
    mean_cosines = dict(sorted(scores, key=lambda pair: pair[1]))
    word, runner_up, *_ = mean_cosines
    return OddOneOut(word, runner_up, mean_cosines[runner_up] - mean_cosines[word], mean_cosines)
