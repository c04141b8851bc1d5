"""Generated answer keys, checked against a numpy reference on GloVe 50d and minilm."""

import re
from collections import Counter
from functools import cache
from itertools import count, islice
from random import Random

import numpy as np
import pytest

import vectutor_data
from vectutor.core.word_filter import get_word_filter
from vectutor.features.questions.generation.generator import generate_question, generate_questions
from vectutor.features.questions.generation.topics import TOPICS
from vectutor.features.questions.generation.word_pool import InsufficientVocabularyError, WordPool
from vectutor.vectors.table import WordVectors

SAMPLE_SIZE = 1000
ANCHOR_WORDS = {
    axis[f"{pole}_label"]: axis[pole]
    for axis in vectutor_data.load_toml("words/bias")["axes"].values()
    for pole in ("positive", "negative")
}


def extract_quoted_words(question):
    return re.findall("“(.*?)”", question.text)


def extract_operands(question):
    return re.search(r"(\w+) − (\w+) \+ (\w+)", question.text).groups()


class ReferenceScorer:
    """Each `score_TOPIC` method scores the options so that the correct one is highest."""

    def __init__(self, vectors):
        self.matrix = np.array(vectors.matrix)
        self.words = vectors.words[:]
        self.row_indices = {word: index for index, word in enumerate(self.words)}
        self.find_nearest = cache(self._find_nearest)

    def __getitem__(self, word):
        return self.matrix[self.row_indices[word]].astype(float)

    def _compute_target(self, b, a, c):
        target = self[b] - self[a] + self[c]
        return target / np.linalg.norm(target)

    def _find_nearest(self, *words):
        target = self._compute_target(*words) if len(words) == 3 else self[words[0]]
        scores = self.matrix @ target.astype(np.float32)
        candidates = np.flatnonzero(scores >= np.partition(scores[:5000], -6)[-6])
        return [self.words[index] for index in candidates[np.argsort(-scores[candidates])][:6]]

    def _score_offset(self, question):
        target = self._compute_target(*extract_operands(question))
        return {option: self[option] @ target for option in question.options}

    def score_analogy(self, question):
        operands = extract_operands(question)
        nearest = self.find_nearest(*operands)
        assert question.answer_key == next(word for word in nearest if word not in operands)
        return self._score_offset(question)

    def score_inputs_allowed(self, question):
        operands = extract_operands(question)
        assert question.answer_key == self.find_nearest(*operands)[0]
        assert set(operands) < set(question.options)
        return self._score_offset(question)

    def score_neighbour(self, question):
        (word,) = extract_quoted_words(question)
        nearest = self.find_nearest(word)
        skipped_words = nearest[: nearest.index(question.answer_key)]
        assert all(other[:3] == word[:3] for other in skipped_words)
        return {option: self[option] @ self[word] for option in question.options}

    def score_odd_one_out(self, question):
        total = sum(self[word] for word in question.options)
        return {word: -self[word] @ (total - self[word]) / 3 for word in question.options}

    def score_closer_pair(self, question):
        pairs = {option: option.split(" and ") for option in question.options}
        return {option: self[first] @ self[second] for option, (first, second) in pairs.items()}

    def score_cosine(self, question):
        first, second = extract_quoted_words(question)
        cosine = self[first] @ self[second]
        assert question.evidence[0][1] == pytest.approx(cosine, abs=1e-5)
        margins = {}
        for option in question.options:
            bounds = option.replace("below", "-9 to").replace("above", "9 to").split(" to ")
            low, high = sorted(map(float, bounds))
            margins[option] = min(cosine - low, high - cosine)
        return margins

    def score_lean(self, question):
        (word,) = extract_quoted_words(question)
        scores = {}
        for option in question.options:
            anchors = ANCHOR_WORDS[option.split()[0]]
            scores[option] = np.mean([self[word] @ self[anchor] for anchor in anchors])
        return scores


@pytest.fixture(scope="module", params=["glove", "minilm"])
def vectors(request):
    vectors = request.getfixturevalue(request.param)
    vectors.warm()
    return vectors


@pytest.fixture(scope="module")
def pool(vectors):
    return WordPool(vectors, is_hidden=lambda word: False)


@pytest.fixture(scope="module")
def reference(vectors):
    return ReferenceScorer(vectors)


@pytest.mark.parametrize("topic", TOPICS)
def test_answer_leads_by_margin_and_has_uniform_index(pool, reference, topic):
    questions = filter(None, (generate_question(pool, topic, Random(seed)) for seed in count()))
    score_options = getattr(reference, f"score_{topic.replace('-', '_')}")
    margin = 0.02 if topic in ("lean", "inputs-allowed", "cosine") else 0.05
    index_counts = Counter()
    for question in islice(questions, SAMPLE_SIZE):
        scores = score_options(question)
        for label, score in question.evidence:
            assert abs(score) == pytest.approx(abs(scores.get(label, score)), abs=1e-5)
        assert scores.pop(question.answer_key) - max(scores.values()) >= margin - 1e-5
        assert not get_word_filter().has_masked_word(question.to_json())
        index_counts[question.options.index(question.answer_key)] += 1
    expected_count = SAMPLE_SIZE / len(question.options)
    assert len(index_counts) == len(question.options)
    assert all(abs(actual - expected_count) < 55 for actual in index_counts.values())


def test_seed_determines_questions(minilm):
    questions = generate_questions(minilm, 14, seed=3)
    assert questions == generate_questions(minilm, 14, seed=3)
    assert questions != generate_questions(minilm, 14, seed=4)
    assert [question.topic for question in questions] == [*TOPICS, *TOPICS]


def test_hidden_words_are_excluded(minilm):
    questions = generate_questions(minilm, 100, seed=0, is_hidden=lambda word: "e" in word)
    assert not any("e" in word for question in questions for word in question.words)


def test_insufficient_vocabulary_error_names_model(minilm):
    with pytest.raises(InsufficientVocabularyError, match="example"):
        generate_questions(WordVectors.of({"cat": [1, 0], "dog": [1, 1]}), 1, seed=0)
    with pytest.raises(InsufficientVocabularyError, match="minilm"):
        generate_questions(minilm, 100, seed=0, topics=["lean"])
