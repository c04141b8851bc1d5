"""The toy corpus, count-based vectors and the step-by-step trainer."""

import itertools
import math

import numpy as np
import pytest

from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.vectors import skipgram
from vectutor.vectors.cooccurrence import (
    compute_ppmi,
    compute_truncated_svd,
    count_cooccurrences,
    find_nearest_rows,
)
from vectutor.vectors.toy_corpus import ToyCorpus, load_builtin_corpus
from vectutor.vectors.toy_trainer import compute_loss, train_toy_model, update_vectors
from vectutor.vectors.trainer import compile_kernel


def build_random_corpus(seed):
    rng = np.random.default_rng(seed)
    words = list("abcdefghij"[: rng.integers(3, 11)])
    sentences = [rng.choice(words, rng.integers(1, 9)) for _ in range(6)]
    return ToyCorpus.from_text("|".join(map(" ".join, [*sentences, "abc"])))


def count_nearest_in_group(corpus, rows):
    """Count the group words whose nearest group word is in their own group of three."""
    indices = [corpus.words.index(word) for group in corpus.groups for word in group]
    nearest = enumerate(find_nearest_rows(rows[indices]))
    return sum(each is not None and each.row_index // 3 == index // 3 for index, each in nearest)


def test_corpus_splits_at_bars_line_breaks_and_full_stops():
    corpus = ToyCorpus.from_text("The cat sat. A cat|| it's Ünï\ncat, cat")
    expected = [("the", "cat", "sat"), ("a", "cat"), ("it's", "ünï"), ("cat", "cat")]
    assert list(corpus.sentences) == expected
    assert corpus.words[:2] == ("cat", "the")


@pytest.mark.parametrize("text", ["|", "?!", "a b a b", "a | b | c"])
def test_corpus_without_contexts_is_refused(text):
    with pytest.raises(InvalidOptionError, match="at least 3 different words"):
        ToyCorpus.from_text(text)


def test_corpus_over_vocabulary_limit_is_refused():
    with pytest.raises(LimitExceededError, match="61 different words"):
        ToyCorpus.from_text(" ".join(f"w{index}" for index in range(61)))


@pytest.mark.parametrize("seed", range(20))
def test_counts_ppmi_and_svd_match_their_definitions(seed):
    corpus = build_random_corpus(seed)
    window = 1 + seed % 5
    expected_counts = np.zeros((len(corpus.words),) * 2)
    for sentence in corpus.sentences:
        for (i, first), (j, second) in itertools.permutations(enumerate(sentence), 2):
            cell = corpus.words.index(first), corpus.words.index(second)
            expected_counts[cell] += abs(i - j) <= window
    counts = count_cooccurrences(corpus, window)
    assert (counts == expected_counts).all()

    joint = counts / counts.sum()
    ppmi = compute_ppmi(counts)
    for (row, column), probability in np.ndenumerate(joint):
        independent = joint[row].sum() * joint[:, column].sum()
        expected = max(0, math.log2(probability / independent)) if probability else 0
        assert ppmi[row, column] == pytest.approx(expected)

    svd = compute_truncated_svd(ppmi)
    left, values, _ = np.linalg.svd(ppmi)
    assert abs(svd.points) == pytest.approx(abs(left[:, :2] * values[:2]), abs=1e-9)
    assert svd.retained_share == pytest.approx((values[:2] ** 2).sum() / (ppmi**2).sum())


def test_builtin_groups_emerge_although_their_words_never_meet():
    corpus = load_builtin_corpus()
    for group, sentence in itertools.product(corpus.groups, corpus.sentences):
        assert len(set(group) & set(sentence)) <= 1
    assert count_nearest_in_group(corpus, compute_ppmi(count_cooccurrences(corpus, 2))) == 9
    for seed in range(5):
        run = train_toy_model(corpus, 500, seed)
        assert count_nearest_in_group(corpus, run.snapshots[0]) <= 4
        assert count_nearest_in_group(corpus, run.vectors) == 9


def test_longer_run_continues_shorter_run():
    corpus = load_builtin_corpus()
    long_run = train_toy_model(corpus, 320, seed=3)
    short_run = train_toy_model(corpus, 20, seed=3)
    assert long_run.losses[:20] == short_run.losses
    assert (long_run.snapshots[20] == short_run.vectors).all()
    assert train_toy_model(corpus, 20, seed=4).losses != short_run.losses


@pytest.mark.parametrize("seed", range(10))
def test_training_converges_on_any_corpus(seed):
    run = train_toy_model(build_random_corpus(seed), 400, seed)
    assert np.mean(run.losses[-50:]) < run.losses[0]
    assert abs(run.vectors).max() < 10


@pytest.mark.parametrize(("positive_count", "target_count"), [(1, 6), (3, 8), (4, 5), (2, 2)])
def test_update_equals_numerical_gradient(positive_count, target_count):
    rows = np.random.default_rng(target_count).normal(0, 0.5, (1 + target_count, 8))
    gradient = np.zeros_like(rows)
    for cell in np.ndindex(rows.shape):
        for offset in (1e-6, -1e-6):
            shifted = rows.copy()
            shifted[cell] += offset
            loss = compute_loss((shifted[1:] @ shifted[0]).tolist(), positive_count)
            gradient[cell] += positive_count * loss / (2 * offset)
    centre, *others = rows.tolist()
    update_vectors(centre, others, list(range(target_count)), positive_count, 0.1)
    assert np.array([centre, *others]) == pytest.approx(rows - 0.1 * gradient, abs=1e-6)


def test_update_equals_compiled_update_of_models_train():
    inputs, outputs = np.random.default_rng(0).normal(0, 0.5, (2, 7, 8)).astype(np.float32)
    expected_inputs, expected_outputs = inputs.tolist(), outputs.tolist()
    negatives = [2, 3, 4, 5, 6]
    update_vectors(expected_inputs[1], expected_outputs, [0, *negatives], 1, 0.1)
    update_vectors(expected_inputs[0], expected_outputs, [1, *negatives], 1, 0.1)
    batch = [np.array(each, np.int32) for each in ([0, 1], [0, 0], [1, 1], [negatives] * 2)]
    train_batch = compile_kernel(skipgram.train_skipgram_batch)
    train_batch(inputs, outputs, *batch, np.full(2, 0.1, np.float32))
    assert inputs == pytest.approx(np.array(expected_inputs), abs=1e-6)
    assert outputs == pytest.approx(np.array(expected_outputs), abs=1e-6)
