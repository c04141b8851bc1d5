"""Checks the geometry of challenge examples. Their meaning is left to manual marking."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vectutor.errors import InvalidOptionError
from vectutor.features.homework.challenges.handbook_examples import reject_handbook_example
from vectutor.features.homework.challenges.models import ChallengeResult, LabeledScore
from vectutor.vectors.expressions import WordExpression, parse_expression
from vectutor.vectors.table import WordVectors
from vectutor.vectors.word_list import normalize_word
from vectutor.vectors.word_parsing import parse_word

NEIGHBOUR_COUNT = 10
COMMON_WORD_COUNT = 20_000
RELATED_QUANTILES = (0.8, 0.99)
ANALOGY_REVIEW_PROMPT = "Is this a real analogy?"


class Analogy(NamedTuple):
    """The words of `start - minus + plus`."""

    start: str
    minus: str
    plus: str

    def __str__(self) -> str:
        return str(WordExpression.from_analogy(*self))


def check_correct_analogy(vectors: WordVectors, text: str, expected: str) -> ChallengeResult:
    """Check that the model answers the analogy in `text` with `expected`."""
    return _check_expected_answer(vectors, text, expected, ANALOGY_REVIEW_PROMPT, should_match=True)


def check_incorrect_analogy(vectors: WordVectors, text: str, expected: str) -> ChallengeResult:
    """Check that the model does not answer the analogy in `text` with `expected`."""
    review_prompt = "Is the student's answer right and the model's wrong? Is the explanation sound?"
    return _check_expected_answer(vectors, text, expected, review_prompt, should_match=False)


def check_method_disagreement(vectors: WordVectors, text: str) -> ChallengeResult:
    """Check that 3CosAdd and 3CosMul answer the analogy in `text` differently."""
    analogy = _parse_analogy(vectors, text)
    (add_answer,) = vectors.analogy(*analogy, count=1, method="add")
    (mul_answer,) = vectors.analogy(*analogy, count=1, method="mul")
    reject_handbook_example([*analogy, add_answer.word, mul_answer.word], example_length=3)
    is_valid = add_answer.word != mul_answer.word
    mul_verdict = f"3CosMul answers {mul_answer.word}" if is_valid else "so does 3CosMul"
    return ChallengeResult(
        example=str(analogy),
        words=tuple(analogy),
        is_valid=is_valid,
        verdict=f"3CosAdd answers {add_answer.word}, and {mul_verdict}.",
        evidence=(
            LabeledScore(f"3CosAdd: {add_answer.word}", add_answer.score),
            LabeledScore(f"3CosMul: {mul_answer.word}", mul_answer.score),
        ),
        review_prompt=_get_review_prompt(vectors, analogy),
    )


def check_beyond_neighbour(vectors: WordVectors, text: str) -> ChallengeResult:
    """Check that the answer to the analogy in `text` is not its third word's nearest neighbour."""
    analogy = _parse_analogy(vectors, text)
    (answer,) = vectors.analogy(*analogy, count=1)
    (neighbour,) = vectors.nearest(vectors.vector(analogy.plus), 1, exclude=analogy)
    reject_handbook_example([*analogy, answer.word], example_length=3)
    return ChallengeResult(
        example=str(analogy),
        words=tuple(analogy),
        is_valid=answer.word != neighbour.word,
        verdict=(
            f"The answer is {answer.word}. Leaving out the inputs, the nearest word to "
            f"{analogy.plus} is {neighbour.word}."
        ),
        evidence=(
            LabeledScore(f"sum · {answer.word}", answer.score),
            LabeledScore(f"{analogy.plus} · {neighbour.word}", neighbour.score),
        ),
        review_prompt=_get_review_prompt(vectors, analogy),
    )


def check_nearer_antonym(vectors: WordVectors, *texts: str) -> ChallengeResult:
    """Check that, of a word, its antonym and its synonym in `texts`, the antonym is nearer."""
    word, antonym, synonym = _parse_distinct_words(vectors, texts)
    reject_handbook_example([word, antonym], example_length=2)
    antonym_cosine = _compute_labeled_cosine(vectors, word, antonym)
    synonym_cosine = _compute_labeled_cosine(vectors, word, synonym)
    is_valid = antonym_cosine.score > synonym_cosine.score
    comparison = "nearer" if is_valid else "no nearer"
    return ChallengeResult(
        example=f"{word}: antonym {antonym}, synonym {synonym}",
        words=(word, antonym),
        is_valid=is_valid,
        verdict=f"{antonym} is {comparison} to {word} than {synonym} is.",
        evidence=(antonym_cosine, synonym_cosine),
        review_prompt="Are these really an antonym and a synonym? Is the explanation sound?",
    )


def check_two_senses(vectors: WordVectors, *texts: str) -> ChallengeResult:
    """Check that the second and third of `texts` are among the first one's nearest neighbours."""
    word, first_sense, second_sense = _parse_distinct_words(vectors, texts)
    reject_handbook_example([word], example_length=1)
    neighbours = [neighbour.word for neighbour in vectors.similar(word, count=NEIGHBOUR_COUNT)]
    failures = [
        f"{sense} ranks {vectors.rank(sense, [word]).place:,}"
        for sense in (first_sense, second_sense)
        if sense not in neighbours
    ]
    verdict = f"The top ten of {word}: {', '.join(neighbours)}."
    if failures:
        verdict += f" But {' and '.join(failures)}."
    return ChallengeResult(
        example=f"{word}: {first_sense} and {second_sense}",
        words=(word,),
        is_valid=not failures,
        verdict=verdict,
        evidence=(
            _compute_labeled_cosine(vectors, word, first_sense),
            _compute_labeled_cosine(vectors, word, second_sense),
            _compute_labeled_cosine(vectors, first_sense, second_sense),
        ),
        review_prompt="Do these two belong to different senses? Is the explanation sound?",
    )


def _check_expected_answer(
    vectors: WordVectors, text: str, expected_text: str, review_prompt: str, *, should_match: bool
) -> ChallengeResult:
    analogy = _parse_analogy(vectors, text)
    expected = parse_word(expected_text, vectors.vocabulary)
    words = (*analogy, expected)
    _require_distinct_words(words)
    (answer,) = vectors.analogy(*analogy, count=1)
    reject_handbook_example([*words, answer.word], example_length=3)
    rank = vectors.rank(expected, [analogy.start, analogy.plus], [analogy.minus])
    scores = {answer.word: answer.score, expected: rank.score}  # one entry if the words are equal
    return ChallengeResult(
        example=f"{analogy} = {expected}",
        words=words,
        is_valid=(answer.word == expected) == should_match,
        verdict=(
            f"{analogy.minus} is to {analogy.start} as {analogy.plus} is to {answer.word}, "
            f"says the model. {expected} ranks {rank.place:,}."
        ),
        evidence=tuple(LabeledScore(f"sum · {word}", score) for word, score in scores.items()),
        review_prompt=review_prompt,
    )


def _get_review_prompt(vectors: WordVectors, analogy: Analogy) -> str:
    """Return a prompt for manual marking, unless the words of `analogy` are clearly related.

    Nine in ten random triples pass a check that compares methods. In a real analogy, the cosines
    of `minus` with the other two words reach `RELATED_QUANTILES` of those with common words.
    """
    minus_vector = vectors.vector(analogy.minus)
    thresholds = np.quantile(vectors.matrix[:COMMON_WORD_COUNT] @ minus_vector, RELATED_QUANTILES)
    cosines = np.sort(vectors.vectors([analogy.start, analogy.plus]) @ minus_vector)
    return "" if all(cosines >= thresholds) else ANALOGY_REVIEW_PROMPT


def _parse_analogy(vectors: WordVectors, text: str) -> Analogy:
    words = parse_expression(text, vectors.vocabulary).analogy_words
    if not words:
        raise InvalidOptionError(
            "An analogy adds two words and subtracts one, as in king - man + woman."
        )
    _require_distinct_words(words)
    return Analogy(*words)


def _parse_distinct_words(vectors: WordVectors, texts: Sequence[str]) -> list[str]:
    words = [parse_word(text, vectors.vocabulary) for text in texts]
    _require_distinct_words(words)
    return words


def _require_distinct_words(words: Sequence[str]) -> None:
    if len(set(map(normalize_word, words))) < len(words):
        raise InvalidOptionError(
            f"The words must all differ, but these contain a duplicate: {', '.join(words)}."
        )


def _compute_labeled_cosine(vectors: WordVectors, first: str, second: str) -> LabeledScore:
    cosine = float((vectors.vector(first) * vectors.vector(second)).sum())
    return LabeledScore(f"{first} · {second}", cosine)
