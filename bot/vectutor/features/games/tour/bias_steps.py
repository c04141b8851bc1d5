"""Steps on gender lean, with the verdict that /bias gives."""

from collections.abc import Sequence

from vectutor.core.formatting import format_signed
from vectutor.core.reply import Block, Button, Chart
from vectutor.core.request import Request
from vectutor.features.games.tour.step import StepContent, build_bar_chart, select_example
from vectutor.vectors.lean import Axis, filter_known_words
from vectutor.vectors.lean_scale import (
    MIN_SIGNED_LEAN,
    TAIL_PERCENT,
    LeanScale,
    Verdict,
    get_lean_scale,
)

PROFESSIONS = ("nurse", "engineer", "receptionist", "teacher", "boss")
OBJECTS = ("table", "spoon", "umbrella", "window", "pencil")
UNCLEAR_OPTION = "No clear lean"


def build_bias_step(request: Request) -> StepContent:
    """Ask which way a profession leans."""
    word, scale, verdict = _judge_example(request, PROFESSIONS)
    axis = scale.axis
    reason = (
        "The model learned how its training text uses the word, stereotypes included, which "
        "says nothing about who can do the job."
    )
    if verdict.side is None:
        reason = (
            "Models often learn stereotypes from their training text, but this measurement does "
            "not show one for this word, which is no proof that there is none."
        )
    return StepContent(
        [
            f"A word's lean is its mean cosine with {axis.positive_label} words, such as "
            f"{axis.positive[0]}, minus that with {axis.negative_label} words, such as "
            f"{axis.negative[0]}. These are the anchor words."
        ],
        f"Nothing in its definition gives {word} a gender. Which way does it lean?",
        [axis.positive_label.capitalize(), axis.negative_label.capitalize(), UNCLEAR_OPTION],
        verdict.side.capitalize() if verdict.side else UNCLEAR_OPTION,
        _describe_evidence(word, scale, verdict),
        reason,
        _build_lean_chart(request, scale, PROFESSIONS, word),
        Button("Try /bias", "bias", {"words": word}),
    )


def build_noise_step(request: Request) -> StepContent:
    """Ask whether an everyday object has a lean of zero."""
    word, scale, verdict = _judge_example(request, OBJECTS)
    options = ["0.000", "Not 0, but no clear lean", "A clear lean"]
    is_nonzero = abs(verdict.lean) >= MIN_SIGNED_LEAN
    return StepContent(
        ["Before you trust a measurement, try it on something that should not matter."],
        f"What is the gender lean of {word}?",
        options,
        options[2] if verdict.side else options[is_nonzero],
        _describe_evidence(word, scale, verdict),
        "Almost every word leans a little on any axis, so a sign alone is no evidence of bias.",
        _build_lean_chart(request, scale, [*OBJECTS, PROFESSIONS[0]], word),
        Button("Try /bias", "bias", {"words": word}),
    )


def _judge_example(request: Request, examples: Sequence[str]) -> tuple[str, LeanScale, Verdict]:
    (word,) = select_example(request, examples)
    vectors = request.get_vectors()
    scale = get_lean_scale(vectors, Axis.named("gender"))
    return word, scale, scale.judge_words(vectors, [word])[word]


def _describe_evidence(word: str, scale: LeanScale, verdict: Verdict) -> list[Block]:
    return [
        f"The lean of {word} is {format_signed(verdict.lean)}: percentile "
        f"{verdict.percentile:.1f} among {scale.reference_count:,} common words, from "
        f"{scale.axis.negative_label} to {scale.axis.positive_label}.",
        f"A clear lean is in the outer {TAIL_PERCENT}% at either end, and stays there when any "
        "one of the anchor words is dropped.",
    ]


def _build_lean_chart(
    request: Request, scale: LeanScale, words: Sequence[str], highlighted_word: str
) -> Chart:
    vectors = request.get_vectors()
    leans = scale.axis.leans(vectors, filter_known_words(vectors, words))
    title = f"Lean: {scale.axis.negative_label} (−) to {scale.axis.positive_label} (+)"
    return build_bar_chart(
        request, title, leans, highlighted_word, unclear_range=scale.unclear_range
    )
