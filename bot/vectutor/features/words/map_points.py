"""Selects the points of a map: the inputs, their neighbours and common words."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

import numpy as np

import vectutor_data
from vectutor.core.plots import build_label_formatter
from vectutor.core.request import Request
from vectutor.errors import LimitExceededError
from vectutor.features.words.models import MapPoints
from vectutor.features.words.queries import build_query
from vectutor.vectors.table import WordVectors
from vectutor.vectors.terms import WordExpression

MAX_MAP_WORDS = 40
MAX_SUM_LABEL_LENGTH = 24
DEFAULT_NEIGHBOUR_COUNT = 15
FREQUENT_WORD_ROWS = slice(100, 5000)  # the first rows are punctuation and function words


def build_map_points(
    request: Request,
    vectors: WordVectors,
    items: list[WordExpression],
    neighbour_count: int | None,
    background_count: int,
) -> MapPoints:
    """Return `items`, `neighbour_count` neighbours of each, then `background_count` words."""
    expressions: dict[str, WordExpression] = {}
    pairs = []
    for item in items:
        ends = [item]
        if item.is_pair:
            end, start = item.terms
            ends = [WordExpression((start.scale(-1),)), WordExpression((end,))]
            pairs.append((str(ends[0]), str(ends[1])))
        expressions |= {str(end): end for end in ends}
    input_count = len(expressions)
    if neighbour_count is None:
        neighbour_count = DEFAULT_NEIGHBOUR_COUNT // input_count if len(set(items)) == 1 else 0
    neighbours = _find_neighbours(vectors, list(expressions.values()), neighbour_count)
    words = list(dict.fromkeys([*expressions, *neighbours]))
    foreground_count = len(words)
    if background_count:
        word_filter = request.word_filter
        candidates = (word for word in _iter_common_words(vectors) if word not in words)
        words += list(
            islice((word for word in candidates if word_filter(word) == word), background_count)
        )

    input_rows = [expression.compute_unit_vector(vectors) for expression in expressions.values()]
    format_label = build_label_formatter(request)
    format_sum_label = build_label_formatter(request, MAX_SUM_LABEL_LENGTH)
    return MapPoints(
        words=words,
        labels=[format_sum_label(word) if " " in word else format_label(word) for word in words],
        rows=np.vstack([*input_rows, *map(vectors.vector, words[input_count:])], dtype=np.float32),
        highlighted=[index < input_count < len(words) for index in range(len(words))],
        arrows=[(words.index(start), words.index(end)) for start, end in dict.fromkeys(pairs)],
        background_count=len(words) - foreground_count,
    )


def _find_neighbours(
    vectors: WordVectors, expressions: list[WordExpression], count: int
) -> list[str]:
    if len(expressions) > MAX_MAP_WORDS:
        raise LimitExceededError(f"That is {len(expressions)} words. Give at most {MAX_MAP_WORDS}.")
    max_count = MAX_MAP_WORDS // len(expressions) - 1
    if count > max_count:
        raise LimitExceededError(
            f"A map is limited to {MAX_MAP_WORDS} words, so with these words neighbours can be "
            f"at most {max_count}, not {count}."
        )
    if count == 0:
        return []
    rankings = vectors.solve_many(build_query(vectors, item, count) for item in expressions)
    return [word for ranking in rankings for word, _ in ranking]


def _iter_common_words(vectors: WordVectors) -> Iterator[str]:
    """Yield distinct stored words: everyday ones from each topic in turn, then frequent ones."""
    topics = map(str.split, vectutor_data.load_toml("words/everyday")["topics"].values())
    everyday_words = filter(None, chain.from_iterable(zip_longest(*topics)))
    frequent_words = (word for word in vectors.words[FREQUENT_WORD_ROWS] if word.isalpha())
    seen_words = set()
    for word in chain(filter(None, map(vectors.vocabulary.find, everyday_words)), frequent_words):
        if word not in seen_words:
            seen_words.add(word)
            yield word
