import random
import subprocess
import sys

import numpy as np
import pytest

from vectutor.errors import ConfigurationError, InvalidOptionError
from vectutor.vectors import skipgram
from vectutor.vectors.model_file import HEADER_STRUCT
from vectutor.vectors.subwords import list_ngrams
from vectutor.vectors.trainer import compile_kernel
from vectutor.vectors.training import tokenize_sentences, train_model
from vectutor.vectors.vocabulary import UnknownWordsError

ANIMALS = ["dog", "cat", "horse", "sheep", "goat", "mouse", "otter", "fox", "wolf", "bear", "deer"]
TOOLS = ["saw", "drill", "hammer", "file", "plane", "vice", "wrench", "awl", "axe", "rasp"]
RNG = random.Random(0)
TEXT = ". ".join(" ".join(RNG.sample(topic, 8)) for topic in [ANIMALS, TOOLS] * 150)


@pytest.mark.parametrize("algorithm", ["skipgram", "fasttext"])
def test_training_learns_topics_and_is_deterministic(store, algorithm):
    progress_reports = []
    options = {"owner": "7", "algorithm": algorithm, "dimensions": 16}
    report = train_model(
        store, "one", [TEXT], **options, progress=lambda *update: progress_reports.append(update)
    )
    train_model(store, "two", [TEXT], **options)
    first = store.open_model("one", "7")
    second = store.open_model("two", "7")
    assert {word for word, _ in first.similar("dog", count=5)} <= set(ANIMALS)
    assert np.array_equal(first.matrix, second.matrix)
    assert "2,400 words" in report.warnings[0]
    assert progress_reports[-1] == ("Training", 50, 50)


def test_tokenizer_strips_only_punctuation_in_any_script():
    text = "“Don’t” split well-known words—ever! Cafe\u0301, हिन्दी\r\n\r\n(x_y) -- 42"
    expected = [
        ["don't", "split", "well-known", "words", "ever"],
        ["café", "हिन्दी"],
        ["x", "y", "42"],
    ]
    assert list(tokenize_sentences(text)) == expected


def test_long_sentence_is_split_without_loss():
    lengths = [len(sentence) for sentence in tokenize_sentences("word " * 25_000)]
    assert lengths == [10_000, 10_000, 5_000]


@pytest.mark.parametrize("text", ["", "the dog and the cat"])
def test_training_rejects_small_corpus(store, text):
    with pytest.raises(InvalidOptionError, match="too little text"):
        train_model(store, "tiny", [text], owner=None)
    assert store.list_models() == []


def test_missing_numba_error_names_lab_extra(store, monkeypatch):
    compile_kernel.cache_clear()
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(ConfigurationError, match="--extra lab"):
        train_model(store, "notes", [TEXT], owner=None)
    assert store.list_models() == []


def test_update_rule_imports_without_numba():
    script = "import sys; sys.modules['numba'] = None; import vectutor.vectors.skipgram"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_different_seed_changes_vectors(store):
    for seed in (1, 2):
        train_model(store, f"seed{seed}", [TEXT], owner=None, dimensions=8, seed=seed)
    assert not np.allclose(store.open_model("seed1").matrix, store.open_model("seed2").matrix)


@pytest.mark.parametrize("seed", range(5))
def test_update_rule_matches_numerical_gradient(seed):
    rng = np.random.default_rng(seed)
    parameters = rng.normal(size=(9, 4))  # the hidden vector, then eight output vectors
    targets = rng.permutation(8)[:7]
    positive_count = seed + 1

    def compute_loss(values):
        scores = values[1:][targets] @ values[0]
        positive_loss = np.logaddexp(0, -scores[:positive_count]).sum()
        return positive_loss + 5 * positive_count * np.logaddexp(0, scores[positive_count:]).mean()

    offsets = 1e-6 * np.eye(parameters.size).reshape(-1, *parameters.shape)
    gradient = [
        (compute_loss(parameters + h) - compute_loss(parameters - h)) / 2e-6 for h in offsets
    ]
    outputs = parameters[1:].copy()
    hidden_step = np.ones(4)
    skipgram.apply_gradient_step(
        parameters[0], outputs, targets, positive_count, 0.1, hidden_step, np.empty(7)
    )
    step = np.vstack([hidden_step, outputs - parameters[1:]])
    assert step.ravel() == pytest.approx(-0.1 * np.array(gradient), abs=1e-6)


@pytest.mark.parametrize(
    ("kernel", "features", "expected_rows"),
    [
        (skipgram.train_skipgram_batch, [], [0, 1, 2]),
        (skipgram.train_fasttext_batch, [[0, 2, 3, 5, 6], [0, 4, 1, 2, 5, 3]], [0, 1, 2, 4, 5]),
    ],
)
def test_compiled_batch_matches_plain_python_and_stays_in_sentence(kernel, features, expected_rows):
    rng = np.random.default_rng(0)
    initial = rng.normal(size=(2, 6, 5)).astype(np.float32)
    tokens = [0, 1, 2, 0, 3]
    sentence_ids = [0, 0, 0, 0, 1]
    radii = [1, 2, 5, 3, 5]
    integers = tokens, sentence_ids, radii, rng.integers(4, size=(5, 3))
    arguments = [*map(np.int32, integers), np.full(5, 0.05, np.float32)]
    interpreted = initial.copy()
    compiled = initial.copy()
    kernel(*map(np.int32, features), *interpreted, *arguments)
    compile_kernel(kernel)(*map(np.int32, features), *compiled, *arguments)
    assert compiled == pytest.approx(interpreted, abs=1e-5)
    assert np.flatnonzero((interpreted[0] != initial[0]).any(axis=1)).tolist() == expected_rows


def test_ngrams_have_boundary_marks_and_three_to_six_characters():
    assert list_ngrams("cat") == ["<ca", "cat", "at>", "<cat", "cat>", "<cat>"]
    assert max(map(len, list_ngrams("hammering"))) == 6


@pytest.fixture
def fasttext_model(store):
    train_model(store, "parts", [TEXT], owner=None, algorithm="fasttext", dimensions=15)
    return store.open_model("parts")


def test_fasttext_builds_unseen_word_from_stored_ngrams(fasttext_model):
    subwords = fasttext_model.vocabulary.subwords
    ngrams = dict(zip(subwords.ngrams, subwords.matrix, strict=True))
    expected = sum(ngrams[ngram] for ngram in list_ngrams("hammers") if ngram in ngrams)
    assert fasttext_model.vector("Hammers") == pytest.approx(
        expected / np.linalg.norm(expected), abs=1e-6
    )
    assert "hammers" not in fasttext_model
    assert fasttext_model.is_built_from_subwords("hammers")
    assert not fasttext_model.is_built_from_subwords("hammer")
    assert fasttext_model.similar("hammers")[0].word in TOOLS


def test_rank_of_unseen_word_counts_better_vocabulary_words(fasttext_model):
    rank, score = fasttext_model.rank("horses", ["saw"])
    assert score == pytest.approx(
        fasttext_model.vector("horses") @ fasttext_model.vector("saw"), abs=1e-6
    )
    assert rank == 1 + sum(other > score for _, other in fasttext_model.similar("saw", count=99))


def test_word_without_trained_ngrams_is_unknown(fasttext_model):
    with pytest.raises(UnknownWordsError) as raised:
        fasttext_model.vectors(["hammers", "zzzz"])
    assert [*raised.value.spellings] == ["zzzz"]
    with pytest.raises(UnknownWordsError, match="hammers"):
        fasttext_model.without_subwords.vector("hammers")


def test_only_models_with_ngrams_need_file_version_2(store, fasttext_model, pets_file):
    store.import_file("pets", pets_file)
    versions = {
        path.stem: HEADER_STRUCT.unpack_from(path.read_bytes())[1]
        for path in store.directory.glob("*.vectors")
    }
    assert versions == {"parts": 2, "pets": 1}
    store.remove_model("PARTS")
    assert {path.name for path in store.directory.iterdir()} <= {"pets.vectors", ".lock"}
