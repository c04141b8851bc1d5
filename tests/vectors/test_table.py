import doctest
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

import vectutor
from vectutor.errors import InvalidOptionError, Mistake
from vectutor.vectors.lean import Axis
from vectutor.vectors.scoring import ZeroVectorError
from vectutor.vectors.table import WordVectors

TOY = WordVectors.of({"dog": [1, 0], "cat": [4, 3], "twin": [4, 3], "hot dog": [0, 1]})


def build_neighbours(**scores):
    return [(word, approx(score, abs=1e-4)) for word, score in scores.items()]


def test_glove_queries_match_known_scores(glove):
    expected = build_neighbours(cat=0.9218, dogs=0.8513, horse=0.7908, puppy=0.7755, pet=0.7725)
    assert glove.similar("dog", count=5) == expected
    words = ("king", "man", "woman")
    assert glove.analogy(*words, count=3) == build_neighbours(
        queen=0.8524, throne=0.7664, prince=0.7592
    )
    expected_cosmul = build_neighbours(queen=0.9289, throne=0.8823, elizabeth=0.8790)
    assert glove.analogy(*words, count=3, method="mul") == expected_cosmul
    assert glove.solve(["king", "woman"], ["man"], 1, exclude_inputs=False) == build_neighbours(
        king=0.8854
    )
    assert glove.rank("throne", ["king", "woman"], ["man"]) == (2, approx(0.7664, abs=1e-4))


def test_random_queries_match_numpy_brute_force(glove):
    matrix = np.array(glove.matrix, dtype=np.float64)

    def compute_cosines(vector):
        return matrix @ (vector / np.linalg.norm(vector))

    glove.warm()
    generator = random.Random(0)
    for _ in range(15):
        rows = [int(400_000 ** generator.uniform(0.3, 1)) for _ in range(3)]
        a, b, c = (glove.words[row] for row in rows)
        vector_a, vector_b, vector_c = matrix[rows]
        shifted_a, shifted_b, shifted_c = (1 + matrix[rows] @ matrix.T) / 2
        for actual, scores, input_count in [
            (glove.similar(a), compute_cosines(vector_a), 1),
            (glove.similar(a, b), compute_cosines(vector_a + vector_b), 2),
            (glove.analogy(a, b, c), compute_cosines(vector_a - vector_b + vector_c), 3),
            (glove.analogy(a, b, c, method="mul"), shifted_a * shifted_c / (shifted_b + 1e-6), 3),
        ]:
            scores[rows[:input_count]] = -np.inf
            top_rows = np.argsort(-scores)[:10].tolist()
            assert actual == [(glove.words[row], approx(scores[row], rel=1e-5)) for row in top_rows]


def test_concurrent_results_are_identical_across_quantization(glove):
    vectors = WordVectors("vectors", glove.words, glove.matrix)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: vectors.analogy("paris", "france", "italy"), range(60)))
    assert all(answer == answers[0] for answer in answers)
    assert answers[0][0].word == "rome"


def test_ties_go_to_the_earlier_row():
    assert [word for word, _ in TOY.similar("dog", count=99)] == ["cat", "twin", "hot dog"]
    assert [TOY.rank(word, ["dog"]).place for word in ("cat", "twin")] == [1, 2]


def test_known_phrase_is_one_word_and_unknown_phrase_is_mean():
    assert TOY.similar("hot dog", count=1) == build_neighbours(cat=0.6)
    assert TOY.similar("dog cat") == TOY.similar("dog", "cat")


def test_string_in_list_argument_is_one_word(glove):
    assert glove.solve("king", "man") == glove.solve(["king"], ["man"])
    assert glove.similar(["dog", "cat"]) == glove.similar("dog", "cat")
    assert glove.nearest(glove.vector("dog"), exclude="dog") == glove.similar("dog")
    assert glove.rank("cat", "dog").place == 1
    assert glove.vectors("dog").shape == (1, 50)


def test_nearest_accepts_unnormalized_vector():
    assert TOY.nearest([30, 0], 2, exclude=["cat"]) == build_neighbours(dog=1, twin=0.8)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (lambda: TOY.solve(["dog"], ["DOG"]), "zero vector"),
        (lambda: TOY.solve(["dog"], ["dog"], method="mul"), "zero vector"),
        (lambda: TOY.similar(), "at least one word"),
        (lambda: TOY.similar("dog", count=0), "count"),
        (lambda: TOY.similar("dog", count=2.5), "count"),
        (lambda: TOY.analogy("dog", "cat", "twin", method="max"), "add .* or mul"),
        (lambda: TOY.nearest([1, 2, 3]), "2 numbers"),
        (lambda: TOY.nearest([1, np.nan]), "finite"),
        (lambda: TOY.rank("cow", ["pig"]), '"cow" or "pig"'),
    ],
)
def test_query_error_names_cause_and_survives_pickling(query, cause):
    with pytest.raises(InvalidOptionError, match=cause) as raised:
        query()
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize(
    "vectors",
    [
        {},
        None,
        [("dog", [1, 0])],
        {"dog": []},
        {"dog": 1},
        {"dog": None},
        {"dog": "text"},
        {"dog": [[1, 0]]},
        {"dog": [1, [0]]},
        {"dog": [1, 0], "cat": [1]},
        {"dog": [1, np.nan]},
        {"dog": [1, np.inf]},
        {"dog": [1, 1e200]},
        {"dog": [1, 10**400]},
        {7: [1, 0]},
        {"hot\ndog": [1, 0]},
        {"\ud800": [1, 0]},
    ],
)
def test_of_rejects_malformed_table(vectors):
    with pytest.raises(InvalidOptionError):
        WordVectors.of(vectors)


def test_of_rejects_zero_row():
    with pytest.raises(ZeroVectorError, match="cat"):
        WordVectors.of({"dog": [1, 0], "cat": [0, 0]})


@pytest.mark.parametrize("value", [None, -1, 2.5, [None], [["dog"]], b"dog", {"cow": 1}], ids=repr)
@pytest.mark.parametrize(
    "function",
    [
        vectutor.load,
        Axis.named,
        TOY.vector,
        TOY.vectors,
        TOY.similar,
        TOY.nearest,
        TOY.vocabulary.find,
        TOY.vocabulary.index,
        TOY.vocabulary.complete,
        TOY.vocabulary.spellings,
        lambda value: TOY.similar("dog", count=value),
        lambda value: TOY.analogy("dog", value, "cat"),
        lambda value: TOY.analogy("dog", "twin", "cat", method=value),
        lambda value: TOY.solve(["dog"], value),
        lambda value: TOY.nearest([1, 0], exclude=value),
        lambda value: TOY.rank(value, ["dog"]),
        lambda value: TOY.rank("dog", value),
        lambda value: TOY.vocabulary.complete("d", value),
        lambda value: TOY.vocabulary.spellings("dgo", value),
        lambda value: Axis("a", "b", ("dog",), ("cat",)).leans(TOY, value),
    ],
)
def test_argument_of_wrong_type_raises_user_error(function, value):
    with pytest.raises(Mistake):
        function(value)


def test_non_string_is_not_in_table():
    assert 7 not in TOY
    assert ["dog"] not in TOY


def test_load_returns_cached_read_only_table(settings):
    glove = vectutor.load("glove-50")
    assert glove is vectutor.load("GloVe-50")
    assert (len(glove), glove.dimensions, glove.words[0]) == (400_000, 50, "the")
    assert np.linalg.norm(glove.vector("dog")) == approx(1)
    glove.vector("dog")[:] = 0
    assert glove.similar("dog")[0].word == "cat"
    with pytest.raises(ValueError, match="read-only"):
        glove.matrix[0] = 0


def test_single_query_imports_no_slow_module(settings):
    script = """
import sys, vectutor
assert "numpy" not in sys.modules
vectutor.load("glove-50").similar("dog")
modules = {"onnx", "onnxruntime", "rapidfuzz", "huggingface_hub", "sqlalchemy"}
assert modules.isdisjoint(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_python_guide_passes_doctest(settings, pytestconfig):
    guide = pytestconfig.rootpath / "docs" / "python.md"
    results = doctest.testfile(str(guide), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed
