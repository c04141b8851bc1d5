"""Construction of questions from answers with percentage weights, as in Moodle and Canvas."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from vectutor.errors import FileFormatError
from vectutor.features.questions.answer_parsing import format_number
from vectutor.features.questions.authoring import remove_option_letters
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.readers.parsing import UnsupportedQuestionError

FULL_WEIGHT = 100
MIN_FULL_WEIGHT = 99  # Three weights of 33.33 or 33 mean full marks.


class WeightedAnswer(NamedTuple):
    """An option or a typed answer, and the percentage of the marks that it earns."""

    text: str
    weight: float
    feedback: str = ""


class NumericAnswer(NamedTuple):
    """An accepted interval."""

    value: Fraction
    tolerance: Fraction

    @classmethod
    def from_bounds(cls, first: Fraction, second: Fraction) -> NumericAnswer:
        """Build the interval between two bounds, in either order."""
        return cls((first + second) / 2, abs(second - first) / 2)


def select_correct_answers(answers: Sequence[WeightedAnswer]) -> list[WeightedAnswer]:
    """Return the answers that earn full marks. Partial credit is rejected."""
    if any(0 < answer.weight < MIN_FULL_WEIGHT for answer in answers):
        raise UnsupportedQuestionError("partial-credit")
    correct_answers = [answer for answer in answers if answer.weight > 0]
    if not correct_answers:
        raise FileFormatError("no answer is marked as correct")
    return correct_answers


def build_choice_question(
    text: str, answers: Sequence[WeightedAnswer], *, is_select_all: bool
) -> Question:
    """Build a question with options. Its explanation is the feedback of the correct ones."""
    texts = remove_option_letters([answer.text for answer in answers])
    answers = [answer._replace(text=text) for answer, text in zip(answers, texts, strict=True)]
    rewarded_answers = [answer for answer in answers if answer.weight > 0]
    if not (is_select_all and rewarded_answers):
        rewarded_answers = select_correct_answers(answers)
    feedback = dict.fromkeys(answer.feedback for answer in rewarded_answers if answer.feedback)
    return Question(
        QuestionKind.SELECT_ALL if is_select_all else QuestionKind.CHOICE,
        text,
        tuple(answer.text for answer in rewarded_answers),
        tuple(answer.text for answer in answers),
        explanation="\n".join(feedback),
    )


def build_word_question(text: str, answers: Sequence[WeightedAnswer]) -> Question:
    r"""Build a short-answer question. In Moodle, `*` is a wildcard and `\*` is an asterisk."""
    correct_answers = select_correct_answers(answers)
    if any("*" in answer.text.replace(r"\*", "") for answer in correct_answers):
        raise UnsupportedQuestionError("wildcard (*)")
    spellings = dict.fromkeys(answer.text.replace(r"\*", "*") for answer in correct_answers)
    explanation = correct_answers[0].feedback
    return Question(QuestionKind.WORD, text, tuple(spellings), explanation=explanation)


def build_numeric_question(text: str, answers: Sequence[NumericAnswer]) -> Question:
    """Build a question that accepts any of the intervals in `answers`."""
    if not answers:
        raise FileFormatError("no answer is marked as correct")
    if len({answer.tolerance for answer in answers}) > 1:
        raise UnsupportedQuestionError("several-tolerance numerical")
    values = tuple(format_number(answer.value) for answer in answers)
    return Question(
        QuestionKind.NUMBER, text, values, tolerance=format_number(answers[0].tolerance)
    )
