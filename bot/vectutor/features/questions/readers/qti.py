"""Reader for QTI 1.2, the format of Canvas's quiz export."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from zipfile import ZipFile

from lxml.etree import _Element as Element

from vectutor.errors import FileFormatError
from vectutor.features.questions.answer_parsing import parse_number
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.readers.html_text import convert_html_to_text
from vectutor.features.questions.readers.parsing import (
    NotAQuestionError,
    UnparsedQuestion,
    UnsupportedQuestionError,
)
from vectutor.features.questions.readers.weighted_answers import (
    FULL_WEIGHT,
    NumericAnswer,
    WeightedAnswer,
    build_choice_question,
    build_numeric_question,
)
from vectutor.features.questions.readers.xml_parsing import parse_xml
from vectutor.formats.sheets import clean_cell_text

QTI_ROOT_TAG = "questestinterop"
NUMERIC_INPUT_PATH = ".//response_num | .//render_fib[@fibtype='Decimal' or @fibtype='Integer']"
SUPPORTED_TYPES = {
    "",
    "multiple_choice_question",
    "true_false_question",
    "multiple_answers_question",
    "short_answer_question",
    "numerical_question",
    "essay_question",
}


def load_qti_documents(file_name: str, archive: ZipFile) -> list[Element]:
    """Return the roots of the QTI 1.2 documents in `archive`."""
    names = archive.namelist()
    # A course export holds each quiz twice, and only its .qti copy has every type of question.
    suffix = ".qti" if any(name.endswith(".qti") for name in names) else ".xml"
    contents = ((name, archive.read(name)) for name in sorted(names) if name.endswith(suffix))
    return [
        parse_xml(f"{name} in {file_name}", content)
        for name, content in contents
        if QTI_ROOT_TAG.encode() in content[:2000]
    ]


def split_qti_questions(root: Element) -> Iterator[UnparsedQuestion]:
    """Yield each `<item>` of `root`."""
    for number, item in enumerate(root.iter("item"), 1):
        location = f"“{_get_title(root)}”, question {number}"
        yield UnparsedQuestion(location, partial(_parse_question, item))


def describe_qti_document(root: Element) -> Iterator[str]:
    """Yield the lines that say what `root` holds, and what it only refers to."""
    title = _get_title(root)
    yield f"Items in “{title}”: {len(root.findall('.//item'))}."
    if root.xpath(".//sourcebank_ref | .//bankentry_item"):
        yield f"“{title}” also draws on a question bank, which only a course export includes."


def _get_title(root: Element) -> str:
    title = root.xpath("string(assessment/@title)") or _read_metadata(root).get("bank_title")
    return str(title or "Untitled")[:60]


def _read_metadata(element: Element) -> dict[str, str]:
    return {
        field.findtext("fieldlabel", ""): field.findtext("fieldentry", "").strip()
        for field in element.iter("qtimetadatafield")
    }


def _parse_question(item: Element) -> Question:
    metadata = _read_metadata(item)
    question_type = metadata.get("question_type", "")
    if question_type == "text_only_question":
        raise NotAQuestionError(item.get("title", ""))
    if question_type not in SUPPORTED_TYPES:
        raise UnsupportedQuestionError(
            question_type.removesuffix("_question").replace("_", " ")[:40]
        )
    if len(item.xpath("presentation//render_choice | presentation//render_fib")) > 1:
        raise UnsupportedQuestionError("matching or several-gap")
    if item.find(".//calculated") is not None:
        raise UnsupportedQuestionError("calculated")
    text = _read_text(item, "presentation//material[not(ancestor::response_lid)]")
    feedback = {node.get("ident"): node for node in item.iter("itemfeedback")}
    explanation_node = feedback.get("general_fb", feedback.get("correct_fb"))
    points = item.xpath("string(../selection_ordering//points_per_item)")
    return replace(
        _build_question(item, question_type, text),
        explanation="" if explanation_node is None else _read_text(explanation_node),
        points=float(parse_number(points or metadata.get("points_possible") or "1")),
    )


def _build_question(item: Element, question_type: str, text: str) -> Question:
    conditions = _read_scoring_conditions(item)
    if item.find("presentation//render_choice") is not None:
        return _build_choice_question(item, text, conditions)
    if item.find("presentation//render_fib") is None and question_type != "essay_question":
        raise UnsupportedQuestionError("ordering, hot spot or upload")
    if question_type == "essay_question" or not (question_type or conditions):
        return Question(QuestionKind.OPEN, text, ())
    if any(weight < FULL_WEIGHT for weight in conditions.values()):
        raise UnsupportedQuestionError("partial-credit")
    if question_type == "numerical_question" or item.xpath(NUMERIC_INPUT_PATH):
        return build_numeric_question(text, list(map(_read_interval, conditions)))
    spellings = [value for condition in conditions for value in _list_values(condition)]
    if not spellings:
        raise FileFormatError("no answer is marked as correct")
    return Question(QuestionKind.WORD, text, tuple(dict.fromkeys(spellings)))


def _read_scoring_conditions(item: Element) -> dict[Element, float]:
    """Return the conditions that earn marks, each with its percentage of the highest score."""
    scores = {
        condition: score
        for condition in item.iter("respcondition")
        if (setvar := condition.find("setvar")) is not None
        and setvar.get("action") != "Subtract"
        and condition.find("conditionvar/other") is None
        and (score := parse_number(setvar.text or "0")) > 0
    }
    max_score = max(scores.values(), default=1)
    return {node: float(FULL_WEIGHT * score / max_score) for node, score in scores.items()}


def _build_choice_question(
    item: Element, text: str, conditions: Mapping[Element, float]
) -> Question:
    weights = {value: weight for node, weight in conditions.items() for value in _list_values(node)}
    answers = [
        WeightedAnswer(_read_text(label), weights.get(label.get("ident", ""), 0))
        for label in item.iter("response_label")
    ]
    cardinality = item.xpath("string(presentation//response_lid/@rcardinality)")
    if cardinality == "Ordered":
        raise UnsupportedQuestionError("ordering")
    return build_choice_question(text, answers, is_select_all=cardinality == "Multiple")


def _list_values(condition: Element) -> list[str]:
    nodes = condition.xpath(".//varequal[not(ancestor::not)]")
    return [clean_cell_text(node.text or "") for node in nodes]


def _read_interval(condition: Element) -> NumericAnswer:
    bounds = condition.xpath(".//vargte | .//vargt | .//varlte | .//varlt")
    exact_values = condition.findall(".//varequal")
    if len(bounds) == 2:
        return NumericAnswer.from_bounds(*(parse_number(bound.text or "") for bound in bounds))
    if bounds or len(exact_values) != 1:
        raise UnsupportedQuestionError("unbounded numerical")
    (exact,) = exact_values
    value = parse_number(exact.text or "")
    # New Quizzes stores the margin and the precision as attributes.
    if exact.get("precision"):
        raise UnsupportedQuestionError("precise-response numerical")
    margin = parse_number(exact.get("margin") or "0")
    is_relative = exact.get("margintype") == "percent"
    return NumericAnswer(value, abs(value) * margin / 100 if is_relative else margin)


def _read_text(element: Element, material_path: str = ".//material") -> str:
    parts = []
    for node in element.xpath(f"{material_path}/*"):
        if node.tag in ("matimage", "mataudio", "matvideo"):
            raise UnsupportedQuestionError("picture, sound or video")
        content = node.xpath("string()")
        is_html = node.get("texttype") == "text/html"
        parts.append(convert_html_to_text(content) if is_html else clean_cell_text(content))
    return "\n".join(filter(None, parts))
