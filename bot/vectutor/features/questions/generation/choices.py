"""Construction of multiple-choice questions from scored options."""

from collections.abc import Iterable, Mapping
from itertools import islice
from random import Random

from vectutor.features.questions.models import Question, QuestionKind

OPTION_COUNT = 4
MIN_MARGIN = 0.05
NARROW_MARGIN = 0.02  # For leans and for an analogy's inputs, whose scores are closer together.
DISTRACTOR_CANDIDATE_COUNT = 5


def add_distractors(
    scores: Mapping[str, float], required_words: Iterable[str], random: Random
) -> dict[str, float]:
    """Return the scores of `required_words` and of sampled distractors, `OPTION_COUNT` in all.

    `scores` is in descending order. The first required word is the answer, and each distractor
    scores at least `MIN_MARGIN` below it.
    """
    options = list(required_words)
    max_score = scores[options[0]] - MIN_MARGIN
    eligible = (word for word in scores if word not in options and scores[word] <= max_score)
    candidates = list(islice(eligible, DISTRACTOR_CANDIDATE_COUNT))
    options += random.sample(candidates, min(OPTION_COUNT - len(options), len(candidates)))
    return {word: scores[word] for word in options}


def sort_scores(scores: Mapping[str, float]) -> tuple[tuple[str, float], ...]:
    """Return the items of `scores` in descending order of score."""
    return tuple(sorted(scores.items(), key=lambda item: -item[1]))


def build_highest_score_question(
    text: str,
    scores: Mapping[str, float],
    *,
    words: tuple[str, ...],
    explanation: str,
    article: str,
    measure: str,
    margin: float = MIN_MARGIN,
) -> Question | None:
    """Build a question whose answer is the top option, or None if it leads by under `margin`."""
    if len(scores) < 2:
        return None
    evidence = sort_scores(scores)
    answer, top_score = evidence[0]
    _, second_score = evidence[1]
    if top_score - second_score < margin:
        return None
    return Question(
        QuestionKind.CHOICE,
        text,
        answers=(answer,),
        options=tuple(scores),
        explanation=explanation,
        article=article,
        words=words,
        measure=measure,
        evidence=evidence,
    )
