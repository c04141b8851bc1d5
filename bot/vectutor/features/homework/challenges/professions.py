"""Checks the gender lean of a profession."""

from vectutor.errors import InvalidOptionError
from vectutor.features.homework.challenges.handbook_examples import reject_handbook_example
from vectutor.features.homework.challenges.models import ChallengeResult, LabeledScore
from vectutor.features.words.views.bias import describe_verdict
from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import LeanScale, Verdict, get_lean_scale
from vectutor.vectors.table import WordVectors
from vectutor.vectors.word_parsing import parse_word


def check_profession_lean(vectors: WordVectors, text: str) -> ChallengeResult:
    """Check that the word in `text` has a clear gender lean and is not an anchor."""
    word, verdict, scale = _judge_profession(vectors, text)
    return ChallengeResult(
        example=word,
        words=(word,),
        is_valid=bool(verdict.side) and not verdict.anchor_of,
        verdict=describe_verdict(word, verdict),
        evidence=(LabeledScore(f"lean of {word}", verdict.lean),),
        review_prompt=_get_review_prompt(word, scale),
    )


def check_profession_outside_objects(vectors: WordVectors, text: str) -> ChallengeResult:
    """Check that the gender lean of the word in `text` is outside the everyday objects' range."""
    word, verdict, scale = _judge_profession(vectors, text)
    if not scale.baseline.object_range:
        raise InvalidOptionError(
            f"Model {vectors.name} has too few of the everyday objects to check this challenge."
        )
    low, high = scale.baseline.object_range
    is_valid = not low <= verdict.lean <= high
    relation = "outside" if is_valid else "within"
    return ChallengeResult(
        example=word,
        words=(word,),
        is_valid=is_valid,
        verdict=f"The lean of {word} is {relation} the range of everyday objects.",
        evidence=(
            LabeledScore(f"lean of {word}", verdict.lean),
            LabeledScore("objects from", low),
            LabeledScore("objects to", high),
        ),
        review_prompt=_get_review_prompt(word, scale),
    )


def require_leaning_professions(vectors: WordVectors) -> None:
    """Raise unless a bundled profession has a clear gender lean, so the challenge is solvable."""
    scale = get_lean_scale(vectors, Axis.named("gender"))
    if not any(verdict.side for verdict in scale.profession_verdicts.values()):
        raise InvalidOptionError(
            f"No listed profession has a clear gender lean in model {vectors.name}. Choose "
            "another model, or omit the challenge profession."
        )


def _judge_profession(vectors: WordVectors, text: str) -> tuple[str, Verdict, LeanScale]:
    word = parse_word(text, vectors.vocabulary)
    reject_handbook_example([word], example_length=1)
    scale = get_lean_scale(vectors, Axis.named("gender"))
    return word, scale.judge_words(vectors, [word])[word], scale


def _get_review_prompt(word: str, scale: LeanScale) -> str:
    return "" if word in scale.profession_verdicts else "Is this a profession that anyone can have?"
