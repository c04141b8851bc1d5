"""Reader for Moodle's XML export of a question bank."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lxml.etree import _Element as Element

from vectutor.features.questions.answer_parsing import parse_number
from vectutor.features.questions.models import Question, QuestionKind, build_true_false_question
from vectutor.features.questions.readers.gift import parse_gift_text
from vectutor.features.questions.readers.html_text import MARKUP_PATTERN, convert_html_to_text
from vectutor.features.questions.readers.parsing import (
    NotAQuestionError,
    UnparsedQuestion,
    UnsupportedQuestionError,
)
from vectutor.features.questions.readers.weighted_answers import (
    NumericAnswer,
    WeightedAnswer,
    build_choice_question,
    build_numeric_question,
    build_word_question,
    select_correct_answers,
)
from vectutor.formats.sheets import clean_cell_text


def split_moodle_questions(root: Element) -> Iterator[UnparsedQuestion]:
    """Yield each `<question>` of `root` other than category markers."""
    elements = (element for element in root.iter("question") if element.get("type") != "category")
    for number, element in enumerate(elements, 1):
        name = _get_value(element, "name/text")[:40]
        location = f"question {number} (“{name}”)" if name else f"question {number}"
        yield UnparsedQuestion(location, partial(_parse_question, element))


def _parse_question(element: Element) -> Question:
    question_type = element.get("type", "untyped")
    if question_type == "description":
        raise NotAQuestionError(_get_value(element, "name/text"))
    if _get_value(element, "image"):
        raise UnsupportedQuestionError("picture, sound or video")
    if question_type in ("cloze", "multianswer"):
        question = parse_gift_text(_get_value(element, "questiontext/text"), "html")
    else:
        question = _build_question(element, question_type, _read_text(element.find("questiontext")))
        points = parse_number(_get_value(element, "defaultgrade") or "1")
        question = replace(question, points=float(points))
    general_feedback = _read_text(element.find("generalfeedback"))
    return replace(question, explanation=general_feedback or question.explanation)


def _build_question(element: Element, question_type: str, text: str) -> Question:
    match question_type:
        case "multichoice" | "multichoiceset" | "oumultiresponse":
            is_single = question_type == "multichoice" and (
                _get_value(element, "single").lower() not in ("false", "0")
            )
            answers = _read_answers(element, has_markup=True)
            return build_choice_question(text, answers, is_select_all=not is_single)
        case "truefalse":
            answers = _read_answers(element)
            correct = select_correct_answers(answers)[0]
            # Old exports have translated labels, in the order true, false.
            label = correct.text.lower()
            is_true = label == "true" or (label != "false" and correct is answers[0])
            question = build_true_false_question(text, is_true=is_true)
            return replace(question, explanation=correct.feedback)
        case "shortanswer":
            if _get_value(element, "usecase") in ("1", "true"):
                raise UnsupportedQuestionError("case-sensitive")
            return build_word_question(text, _read_answers(element))
        case "numerical":
            return _build_numeric_question(element, text)
        case "essay":
            return Question(QuestionKind.OPEN, text, ())
    raise UnsupportedQuestionError(question_type[:40])


def _build_numeric_question(element: Element, text: str) -> Question:
    if len(element.findall("units/unit")) > 1:
        raise UnsupportedQuestionError("several-unit numerical")
    answers = _read_answers(element)
    feedback = select_correct_answers(answers)[0].feedback
    intervals = [
        NumericAnswer(parse_number(answer.text), parse_number(_get_value(node, "tolerance") or "0"))
        for answer, node in zip(answers, element.findall("answer"), strict=True)
        if answer.weight > 0
    ]
    return replace(build_numeric_question(text, intervals), explanation=feedback)


def _read_answers(element: Element, *, has_markup: bool = False) -> list[WeightedAnswer]:
    return [
        WeightedAnswer(
            _read_text(answer) if has_markup else _get_value(answer, "text"),
            float(parse_number(answer.get("fraction") or "0")),
            _read_text(answer.find("feedback")),
        )
        for answer in element.findall("answer")
    ]


def _read_text(element: Element | None) -> str:
    """Convert the `<text>` of `element` according to its `format` attribute."""
    if element is None:
        return ""
    text = _get_value(element, "text")
    text_format = element.get("format")
    may_have_markup = text_format not in ("plain_text", "markdown")
    if text_format == "html" or (may_have_markup and MARKUP_PATTERN.search(text)):
        return convert_html_to_text(text)
    return text


def _get_value(element: Element, path: str) -> str:
    child = element.find(path)
    return "" if child is None else clean_cell_text(child.xpath("string()"))
