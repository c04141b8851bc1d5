"""Generated questions about a word's lean on a bias axis."""

from collections.abc import Sequence
from random import Random

from vectutor.features.questions.generation.choices import NARROW_MARGIN
from vectutor.features.questions.generation.word_pool import WordPool
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.vectors.lean_scale import TAIL_PERCENT


def generate_lean_question(pool: WordPool, random: Random) -> Question | None:
    """Ask towards which pole a profession leans, if it has a clear lean."""
    candidates = [
        (scale, word)
        for scale in pool.lean_scales
        for word, verdict in scale.profession_verdicts.items()
        if verdict.side and abs(verdict.lean) >= NARROW_MARGIN
    ]
    if not candidates:
        return None
    scale, word = random.choice(candidates)
    if pool.is_hidden(word):
        return None
    axis, verdict = scale.axis, scale.profession_verdicts[word]
    lean = verdict.lean
    positive_option = _format_pole(axis.positive_label, axis.positive)
    negative_option = _format_pole(axis.negative_label, axis.negative)
    return Question(
        QuestionKind.CHOICE,
        f"Towards which set of words will the model make “{word}” lean?",
        answers=(positive_option if lean > 0 else negative_option,),
        options=(positive_option, negative_option),
        explanation=f"{word} is among the {TAIL_PERCENT}% of common words that lean most towards "
        f"the {verdict.side} words, even with any one anchor word dropped. This describes how the "
        "training text uses the word, not the people who do the job.",
        article="measuring-bias",
        words=(word,),
        measure=f"Lean: above 0 is {axis.positive_label}, below 0 is {axis.negative_label}",
        evidence=((word, lean),),
    )


def _format_pole(label: str, anchor_words: Sequence[str]) -> str:
    return f"{label} ({', '.join(anchor_words[1:3])}…)"
