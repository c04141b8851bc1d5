"""Tables and JSON for words with scores."""

import math
from collections.abc import Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from vectutor.core.formatting import format_bar
from vectutor.core.reply import Table
from vectutor.vectors.table import Neighbour, WordVectors

BASELINE_WORD_COUNT = 10_000

# Keyed by the vocabulary, because a model with subwords is copied for each request.
_mean_cosines: WeakKeyDictionary[object, float] = WeakKeyDictionary()


def compute_angle_degrees(cosine: float) -> float:
    """Return the angle of `cosine`, clamped to [-1, 1] to absorb rounding errors."""
    return math.degrees(math.acos(max(-1.0, min(1.0, cosine))))


def get_mean_cosine(vectors: WordVectors) -> float:
    """Return the mean cosine over all pairs of the first `BASELINE_WORD_COUNT` words."""
    if vectors.vocabulary not in _mean_cosines:
        mean_vector = vectors.matrix[:BASELINE_WORD_COUNT].mean(axis=0)
        _mean_cosines[vectors.vocabulary] = float(mean_vector @ mean_vector)
    return _mean_cosines[vectors.vocabulary]


def describe_mean_cosine(vectors: WordVectors) -> str:
    """State the cosine that unrelated words have in `vectors`, which is rarely 0."""
    return f"Two common words picked at random average {get_mean_cosine(vectors):.2f} here."


def build_ranking_table(neighbours: Sequence[Neighbour], *, show_angles: bool = True) -> Table:
    """Tabulate `neighbours` by rank. Set `show_angles` only if their scores are cosines."""
    rows = []
    for rank, (word, score) in enumerate(neighbours, start=1):
        cells = [str(rank), word, f"{score:.3f}"]
        if show_angles:
            cells.append(f"{compute_angle_degrees(score):.0f}°")
        rows.append([*cells, format_bar(score, 5)])
    if show_angles:
        return Table(["", "word", "cos", "angle", ""], rows, "><>>")
    return Table(["", "word", "score", ""], rows, "><>")


def serialize_word_scores(word_scores: Iterable[tuple[str, float]]) -> list[dict[str, Any]]:
    """Convert `word_scores` to the `results` entries of `--json`."""
    return [{"word": word, "score": score} for word, score in word_scores]
