from itertools import combinations

import numpy as np
import pytest

from vectutor.features.review.models import Search
from vectutor.features.review.topics import cluster_vectors, group_searches


@pytest.mark.parametrize("seed", range(10))
def test_clusters_equal_naive_average_linkage(seed):
    vectors = np.random.default_rng(seed).normal(size=(1 + 3 * seed, 4))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def compute_mean_cosine(pair):
        return (vectors[pair[0]] @ vectors[pair[1]].T).mean()

    expected = [[index] for index in range(len(vectors))]
    while len(expected) > 1:
        pair = max(combinations(expected, 2), key=compute_mean_cosine)
        if compute_mean_cosine(pair) < 0.5:
            break
        expected.remove(pair[1])
        pair[0].extend(pair[1])
    assert cluster_vectors(vectors, 0.5) == expected


def test_paraphrases_are_grouped_among_more_searches_than_are_encoded():
    texts = [f"term{index} other{index}" for index in range(1000)]
    texts += ["why are there two matrices", "two matrices in word2vec", "why two weight matrices"]
    searches = [Search(index, index, "search", text, text, "") for index, text in enumerate(texts)]
    grouping = group_searches(searches, encoder=None)
    assert [search.text for search in grouping.topics[0]] == texts[-3:]
    assert not grouping.is_complete
