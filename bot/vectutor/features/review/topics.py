"""Groups students' searches by meaning."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from vectutor.features.review.models import UNHELPFUL_COMMAND, Search
from vectutor.search.encoders import Encoder
from vectutor.search.keywords import extract_terms
from vectutor.vectors.arrays import Float32Array

MIN_MEAN_COSINE = 0.5
MAX_STEMMED_WORDINGS = 3000
MAX_PAIRED_TERMS = 12
MAX_EXHAUSTIVE_GROUPS = 600
"""Up to this many groups are all encoded, at about 3 ms each."""
MAX_SAMPLED_GROUPS = 200
"""How many groups are encoded if there are more."""


class TopicGrouping(NamedTuple):
    """The searches of each topic, and whether every wording was compared by meaning."""

    topics: list[list[Search]]
    is_complete: bool


def group_searches(searches: Sequence[Search], encoder: Encoder | None) -> TopicGrouping:
    """Group `searches`, which are newest first, by their words, their stems and their meaning.

    Each step costs more than the one before, so it takes only the groups of highest priority.
    """
    by_words = defaultdict(list)
    for search in searches:
        by_words[search.words].append(search)
    wordings = sort_by_priority(by_words.values())
    by_terms: dict[frozenset[str], list[Search]] = defaultdict(list)
    for wording in wordings[:MAX_STEMMED_WORDINGS]:
        by_terms[frozenset(extract_terms(wording[0].text) or [wording[0].words])] += wording
    is_exhaustive = len(by_terms) <= MAX_EXHAUSTIVE_GROUPS
    groups = sort_by_priority(by_terms.values() if is_exhaustive else _merge_supersets(by_terms))
    groups += wordings[MAX_STEMMED_WORDINGS:]
    if encoder is None or not groups:
        return TopicGrouping(groups, is_complete=not groups)
    encoded_count = MAX_EXHAUSTIVE_GROUPS if is_exhaustive else MAX_SAMPLED_GROUPS
    vectors = encoder.encode([group[0].text for group in groups[:encoded_count]])
    topics = [
        [search for index in cluster for search in groups[index]]
        for cluster in cluster_vectors(vectors, MIN_MEAN_COSINE)
    ]
    remaining_groups = groups[encoded_count:]
    return TopicGrouping(topics + remaining_groups, is_complete=not remaining_groups)


def sort_by_priority(groups: Iterable[list[Search]]) -> list[list[Search]]:
    """Sort `groups` stably by descending student count. An unhelpful search counts twice."""

    def count_votes(group: list[Search]) -> int:
        if len(group) == 1:
            return 1
        return len({(search.user_id, search.command == UNHELPFUL_COMMAND) for search in group})

    return sorted(groups, key=count_votes, reverse=True)


def cluster_vectors(vectors: Float32Array, min_mean_cosine: float) -> list[list[int]]:
    """Cluster the rows of the unit `vectors` by average linkage, down to `min_mean_cosine`."""
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    clusters = {index: [index] for index in range(len(vectors))}
    while True:
        pair = divmod(int(cosines.argmax()), len(vectors))
        if cosines[pair] < min_mean_cosine:
            return list(clusters.values())
        kept, merged = sorted(pair)
        weights = [len(clusters[kept]), len(clusters[merged])]
        cosines[kept] = cosines[:, kept] = np.average(cosines[[kept, merged]], 0, weights)
        cosines[merged] = cosines[:, merged] = -np.inf
        clusters[kept] += clusters.pop(merged)


def _merge_supersets(by_terms: dict[frozenset[str], list[Search]]) -> Iterable[list[Search]]:
    """Merge each group into a group of exactly two terms, if it has both of those terms."""
    merged: dict[frozenset[str], list[Search]] = defaultdict(list)
    for terms in by_terms:
        pairs = map(frozenset, combinations(sorted(terms)[:MAX_PAIRED_TERMS], 2))
        merged[next((pair for pair in pairs if pair in by_terms), terms)] += by_terms[terms]
    return merged.values()
