"""Each experiment against a direct reference implementation of its definition."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import PCA

from vectutor.errors import InvalidOptionError
from vectutor.vectors.benchmark import compute_similarity_correlation
from vectutor.vectors.debias import measure_residual_bias, remove_direction
from vectutor.vectors.hubness import HubnessAnalysis
from vectutor.vectors.lean import Axis
from vectutor.vectors.projection import (
    find_nearest_neighbours,
    project_azimuthal,
    project_onto_plane,
    project_pca,
    project_tsne,
)
from vectutor.vectors.question_sets import RatedPair
from vectutor.vectors.table import WordVectors
from vectutor.vectors.weat import run_weat

seeded = settings(max_examples=20, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 10**6)


def build_random_table(seed, size, dimensions=6):
    rows = np.random.default_rng(seed).normal(size=(size, dimensions))
    return WordVectors.of({f"w{index}": row for index, row in enumerate(rows)})


def compute_distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


@seeded
@given(seeds, st.integers(2, 6))
def test_weat_matches_definition(seed, size):
    table = build_random_table(seed, 12)
    words = table.words[:8]
    axis = Axis("a", "b", ("w8", "w9"), ("w10", "w11"))

    def compute_mean_cosine(word, anchors):
        return np.mean([table.vector(word) @ table.vector(anchor) for anchor in anchors])

    leans = {
        word: compute_mean_cosine(word, axis.positive) - compute_mean_cosine(word, axis.negative)
        for word in words
    }

    def compute_mean_difference(x):
        y = [word for word in words if word not in x]
        return np.mean([leans[word] for word in x]) - np.mean([leans[word] for word in y])

    observed = compute_mean_difference(words[:size])
    differences = np.array([compute_mean_difference(x) for x in combinations(words, size)])
    expected_effect_size = observed / np.std(list(leans.values()), ddof=1)
    result = run_weat(table, words[:size], words[size:], axis)
    assert result.effect_size == pytest.approx(expected_effect_size, abs=1e-4)
    assert result.p_value == np.mean(differences >= observed - 1e-7)
    assert result.is_exact


def test_sampled_p_value_is_deterministic_and_near_exact_value(monkeypatch):
    table = build_random_table(1, 20)
    arguments = table, table.words[:9], table.words[9:18], Axis("a", "b", ("w18",), ("w19",))
    sampled = run_weat(*arguments)
    assert not sampled.is_exact
    assert sampled == run_weat(*arguments)
    monkeypatch.setattr("vectutor.vectors.weat.MAX_PARTITIONS", 50_000)
    assert sampled.p_value == pytest.approx(run_weat(*arguments).p_value, abs=0.015)


def test_weat_rejects_identical_targets():
    table = WordVectors.of({**{word: [1, 1] for word in "pqrs"}, "a": [1, 0], "b": [0, 1]})
    with pytest.raises(InvalidOptionError, match="lean alike"):
        run_weat(table, ["p", "q"], ["r", "s"], Axis("a", "b", ("a",), ("b",)))


@seeded
@given(seeds, st.integers(8, 21))
def test_residual_bias_matches_leave_one_out_classifier(seed, size):
    direction, *rows = build_random_table(seed, size + 1).matrix
    rows = np.array(rows)
    is_above_median = rows @ direction > np.median(rows @ direction)

    def count_correct_predictions(vectors):
        count = 0
        for index, vector in enumerate(vectors):
            others = np.delete(vectors, index, 0)
            labels = np.delete(is_above_median, index)
            centroids = [others[labels == label].mean(0) for label in (False, True)]
            cosines = [centroid @ vector / np.linalg.norm(centroid) for centroid in centroids]
            count += np.argmax(cosines) == is_above_median[index]
        return count

    debiased = remove_direction(rows, 3 * direction)
    assert debiased @ direction == pytest.approx(0, abs=1e-6)
    result = measure_residual_bias(rows, direction)
    assert result.correct_before == count_correct_predictions(rows)
    assert result.correct_after == count_correct_predictions(debiased)
    assert 0 < result.p_value <= 1


def test_csls_matches_definition():
    table = build_random_table(0, 600)
    cosines = table.matrix.astype(float) @ table.matrix.T
    np.fill_diagonal(cosines, -np.inf)
    mean_cosines = np.sort(cosines)[:, -10:].mean(axis=1)
    by_cosine = np.argsort(-cosines)[:, :10]
    by_csls = np.argsort(-(2 * cosines - mean_cosines - mean_cosines[:, None]))[:, :10]
    hubs = HubnessAnalysis.from_vectors(table)
    assert (np.sort(hubs.cosine_neighbours) == np.sort(by_cosine)).all()
    assert (np.sort(hubs.csls_neighbours) == np.sort(by_csls)).all()
    assert hubs.find_neighbours(table, 300) == (by_cosine[300].tolist(), by_csls[300].tolist())


@seeded
@given(seeds, st.integers(3, 12))
def test_projections_preserve_distances_and_angles(seed, size):
    rows = build_random_table(seed, size).matrix.astype(float)
    points, variance_ratio = project_pca(rows)
    reference = PCA(2).fit(rows)
    assert compute_distances(points) == pytest.approx(
        compute_distances(reference.transform(rows)), abs=1e-6
    )
    assert variance_ratio == pytest.approx(reference.explained_variance_ratio_.sum())

    corners = np.vstack([rows[:3], rows[1] - rows[0] + rows[2]])
    assert compute_distances(project_onto_plane(corners)) == pytest.approx(
        compute_distances(corners), abs=1e-6
    )

    radii = np.linalg.norm(project_azimuthal(rows[0], rows[1:]), axis=1)
    assert np.cos(np.radians(radii)) == pytest.approx(rows[1:] @ rows[0], abs=1e-6)


def test_tsne_is_deterministic_and_preserves_clusters(glove):
    rows = glove.vectors(["cat", "dog", "horse", "red", "green", "blue", "paris", "rome", "london"])
    points = project_tsne(rows)
    assert (points == project_tsne(rows)).all()
    assert (find_nearest_neighbours(points) // 3 == np.arange(9) // 3).all()


@seeded
@given(seeds)
def test_spearman_averages_tied_ranks_and_skips_unknown_pairs(seed):
    table = build_random_table(seed, 30)
    ratings = [0, 9, *np.random.default_rng(seed).integers(4, size=20).tolist()]
    pairs = [RatedPair("w29", f"w{index}", rating) for index, rating in enumerate(ratings)]
    result = compute_similarity_correlation(table, [*pairs, RatedPair("w0", "absent", 1)])
    cosines = table.matrix[: len(pairs)] @ table.vector("w29")
    assert result.pairs == pairs
    assert result.spearman == pytest.approx(stats.spearmanr(ratings, cosines).statistic)
    assert result.confidence_interval[0] < result.spearman < result.confidence_interval[1]
