"""Argument checks for the Python API, which raises `Mistake` subclasses for all bad input."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from vectutor.errors import InvalidOptionError
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.scoring import ZeroVectorError

# A `WordList` is UTF-8 with one word on each line.
_STORABLE_WORD_PATTERN = re.compile("[^\n\ud800-\udfff]*")


def validate_word(word: object) -> None:
    """Raise `InvalidOptionError` unless `word` is a string."""
    if not isinstance(word, str):
        raise InvalidOptionError(f'A word must be a string such as "dog", not {word!r:.60}.')


def validate_count(count: object, minimum: int) -> None:
    """Raise `InvalidOptionError` unless `count` is an integer of at least `minimum`."""
    if not isinstance(count, Integral) or int(count) < minimum:
        raise InvalidOptionError(
            f"The count must be an integer of at least {minimum}, not {count!r:.60}."
        )


def convert_to_word_list(words: str | Iterable[str]) -> list[str]:
    """Return `words` as a list of strings. A string is one word, not an iterable of letters."""
    if isinstance(words, str):
        return [words]
    # `list` comes first because the `Iterable` check is slower, and every query runs it.
    word_list = list(words) if isinstance(words, (list, Iterable)) else [words]
    for word in word_list:
        validate_word(word)
    return word_list


def convert_to_vector(values: ArrayLike, description: str) -> Float64Array:
    """Return `values` as a one-dimensional array. `description` names it in an error."""
    try:
        vector = np.asarray(values, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        vector = None
    if vector is None or vector.ndim != 1 or not vector.size:
        raise InvalidOptionError(
            f"{description} must be a flat list of numbers such as [1, 0], not {values!r:.60}."
        )
    return vector


def convert_to_matrix(vectors: Mapping[str, ArrayLike]) -> Float64Array:
    """Stack the values of `vectors`, which must be finite, nonzero and of equal length."""
    if not isinstance(vectors, Mapping) or not vectors:
        raise InvalidOptionError(
            'A table needs a mapping of one or more words to vectors, such as {"dog": [1, 0]}, '
            f"not {vectors!r:.60}."
        )
    rows: list[Float64Array] = []
    for word, values in vectors.items():
        validate_word(word)
        if not _STORABLE_WORD_PATTERN.fullmatch(word):
            raise InvalidOptionError(
                f"The word {word!r:.60} contains a line feed or a lone surrogate. Remove it."
            )
        description = f"The vector of {word!r:.60}"
        row = convert_to_vector(values, description)
        if rows and len(row) != len(rows[0]):
            raise InvalidOptionError(
                f"{description} has length {len(row)}, but the first has length {len(rows[0])}. "
                "Give every word the same number of values."
            )
        rows.append(row)
    matrix = np.array(rows)
    _validate_norms(list(vectors), matrix)
    return matrix


def _validate_norms(words: list[str], matrix: Float64Array) -> None:
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    for word, norm in zip(words, norms.tolist(), strict=True):
        if norm == 0:
            raise ZeroVectorError(
                f"The vector of {word!r:.60} has norm 0, so it has no direction. "
                "Give it a nonzero value, or remove the word."
            )
        if not norm < np.inf:  # also true of NaN
            raise InvalidOptionError(
                f"The vector of {word!r:.60} has norm {norm}. Give finite numbers only."
            )
