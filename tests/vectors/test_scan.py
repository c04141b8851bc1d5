"""The fast scans against brute force, on ill-conditioned tables."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from vectutor.vectors.accuracy import evaluate_analogies
from vectutor.vectors.quantized_scan import QuantizedScanner
from vectutor.vectors.question_sets import load_google_set
from vectutor.vectors.scoring import ZeroVectorError
from vectutor.vectors.table import WordVectors

seeded = settings(max_examples=80, deadline=None, derandomize=True, database=None)
DISTRIBUTIONS = {
    "normal": lambda noise: noise,
    "clustered": lambda noise: 1 + noise / 300,
    "ties and extremes": np.sign,
    "one dominant column": lambda noise: noise * np.r_[50, np.ones(noise.shape[1] - 1)],
    "one zero column": lambda noise: noise * np.r_[0, np.ones(noise.shape[1] - 1)],
}


@st.composite
def generate_tables(draw, sizes=(5, 33, 700, 4500)):
    shape = draw(st.sampled_from(sizes)), draw(st.sampled_from([2, 3, 17, 64, 301]))
    noise = np.random.default_rng(draw(st.integers(0, 99))).normal(size=shape)
    rows = DISTRIBUTIONS[draw(st.sampled_from([*DISTRIBUTIONS]))](noise)
    return WordVectors.of({str(row): vector for row, vector in enumerate(rows)})


def compute_reference_scores(table, plus, minus, method):
    matrix = table.matrix.astype(float)
    if method == "add":
        total = matrix[plus].sum(0) - matrix[minus].sum(0)
        return (matrix * (total / np.sqrt((total * total).sum()))).sum(1).clip(-1, 1)
    cosines = np.array([(matrix * matrix[row]).sum(1).clip(-1, 1) for row in plus + minus])
    shifted = (1 + cosines) / 2
    return shifted[: len(plus)].prod(0) / (shifted[len(plus) :].prod(0) + 1e-6)


@seeded
@given(
    generate_tables(),
    st.lists(st.integers(0, 4), max_size=3),
    st.lists(st.integers(0, 4), max_size=2),
    st.sampled_from(["add", "mul"]),
    st.sampled_from([1, 10, 200]),
)
def test_float32_and_quantized_scans_match_brute_force(table, plus, minus, method, count):
    assume(np.linalg.norm(table.matrix[plus].sum(0) - table.matrix[minus].sum(0)) > 1e-5)
    scores = compute_reference_scores(table, plus, minus, method)
    ranking = [
        (str(row), scores[row])
        for row in np.argsort(-scores, kind="stable")
        if row not in plus + minus
    ]
    plus_words = list(map(str, plus))
    minus_words = list(map(str, minus))
    for _ in ("float32", "8-bit"):
        assert table.solve(plus_words, minus_words, count, method) == ranking[:count]
        for rank, (word, score) in [*enumerate(ranking, 1)][:: len(ranking) // 3 + 1]:
            assert table.rank(word, plus_words, minus_words, method) == (rank, score)
        with patch("vectutor.vectors.scan.MIN_QUANTIZED_MATRIX_SIZE", 0):
            table.warm()


@seeded
@given(generate_tables(sizes=[300]))
def test_quantized_error_bound_holds(table):
    # A sign table has every weight at its maximum, which would expose integer saturation.
    queries = np.vstack([table.matrix[:3], np.eye(table.dimensions)[0]]).astype(float)
    values, scales, error_bounds = QuantizedScanner(table.matrix).estimate_cosines(queries)
    actual_errors = np.abs(values * np.c_[scales] - queries @ table.matrix.T).max(axis=1)
    assert (actual_errors <= error_bounds).all()


@seeded
@given(
    generate_tables(), st.sampled_from(["add", "mul", "neighbour"]), st.booleans(), st.booleans()
)
def test_batch_evaluation_matches_brute_force(table, rule, exclude_inputs, is_limited):
    size = max(5, len(table) - 9) if is_limited else len(table)
    questions = []
    expected = []
    for a, b, c in np.random.default_rng(0).integers(size, size=(8, 3)).tolist():
        plus = [c] if rule == "neighbour" else [b, c]
        minus = [] if rule == "neighbour" else [a]
        scores = compute_reference_scores(table, plus, minus, "mul" if rule == "mul" else "add")[
            :size
        ]
        if exclude_inputs:
            scores[[a, b, c]] = -np.inf
        first, second = np.argsort(-scores, kind="stable")[:2]
        questions += [[a, b, c, first], [a, b, c, second]]
        expected += [True, False]
    vocabulary_limit = size if is_limited else None
    is_correct = evaluate_analogies(
        table, questions, rule, exclude_inputs=exclude_inputs, vocabulary_limit=vocabulary_limit
    )
    assert is_correct.tolist() == expected


def test_zero_query_or_answer_beyond_limit_is_incorrect():
    angles = np.radians([0, 60, -60, 5, 170])
    table = WordVectors.of(
        {str(row): [np.cos(angle), np.sin(angle)] for row, angle in enumerate(angles)}
    )
    with pytest.raises(ZeroVectorError):
        table.analogy("1", "0", "2")
    assert not evaluate_analogies(table, [[0, 1, 2, 3], [0, 1, 2, 4]]).any()
    assert evaluate_analogies(table, [[0, 3, 1, 4]]).all()
    assert not evaluate_analogies(table, [[0, 3, 1, 4]], vocabulary_limit=4).any()
    assert evaluate_analogies(table, []).size == 0


@pytest.mark.parametrize(
    ("rule", "exclude_inputs", "expected_count"),
    [("add", True, 9033), ("mul", True, 7192), ("add", False, 5947), ("neighbour", True, 2756)],
)
def test_google_set_has_expected_correct_count(glove, rule, exclude_inputs, expected_count):
    words = [word.lower() for question in load_google_set() for word in question]
    rows = {word: glove.vocabulary.index(word) for word in set(words)}
    progress_reports = []
    is_correct = evaluate_analogies(
        glove,
        [rows[word] for word in words],
        rule,
        exclude_inputs=exclude_inputs,
        progress=lambda *report: progress_reports.append(report[1:]),
    )
    assert is_correct.sum() == expected_count
    assert progress_reports[-1] == (19_544, 19_544)
