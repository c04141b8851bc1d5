"""Reader for Moodle's GIFT format, both handwritten and exported."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.features.questions.answer_parsing import parse_number
from vectutor.features.questions.models import Question, QuestionKind, build_true_false_question
from vectutor.features.questions.readers.gift_answers import split_answers
from vectutor.features.questions.readers.html_text import MARKUP_PATTERN, convert_html_to_text
from vectutor.features.questions.readers.parsing import (
    NotAQuestionError,
    SourceLine,
    UnparsedQuestion,
    UnsupportedQuestionError,
)
from vectutor.features.questions.readers.weighted_answers import (
    MIN_FULL_WEIGHT,
    NumericAnswer,
    WeightedAnswer,
    build_choice_question,
    build_numeric_question,
    build_word_question,
    select_correct_answers,
)

# During parsing, private-use characters are placeholders for the escape sequences.
ESCAPE_PLACEHOLDERS = {
    f"\\{character}": chr(0xE000 + index) for index, character in enumerate("\\~=#{}:n")
}
UNESCAPE_TABLE = str.maketrans("".join(ESCAPE_PLACEHOLDERS.values()), "\\~=#{}:\n")
ESCAPE_PATTERN = re.compile(r"\\(?!n(?:abla|eq|otin|orm)\b).")  # These four are TeX commands.
ENTITY_PATTERN = re.compile(r"&#(?=\d+;|x[\da-fA-F]+;)")
FORMAT_PATTERN = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
TITLE_PATTERN = re.compile(r"\s*::(.*?)::", re.DOTALL)
CLOZE_PREFIX_PATTERN = re.compile(r"\s*(\d*):([A-Z_]+):")
ANSWER_BLOCK_PATTERN = re.compile(
    r"\{\s*(?:[=~#}]|\d*:[A-Z_]+:|(?<![\^_]\{)(?i:T|F|TRUE|FALSE)\s*[#}])"
)
MAX_SOURCE_LENGTH = 50_000
BOOLEAN_VALUES = {"T": True, "TRUE": True, "F": False, "FALSE": False}
GAP = "_____"

TextCleaner = Callable[[str], str]


def split_gift_questions(lines: Sequence[str]) -> Iterator[UnparsedQuestion]:
    """Split `lines` into questions at blank lines, ignoring comments and categories."""
    block: list[SourceLine] = []
    follows_blank_line = False
    is_in_fence = False
    for number, line in enumerate(lines, 1):
        content = line.strip()
        if not is_in_fence:
            if content.startswith(("//", "$CATEGORY")):
                continue
            if not content:
                follows_blank_line = True
                continue
            if block and _starts_question(
                content, block[-1].text, follows_blank_line=follows_blank_line
            ):
                yield _defer_question(block)
                block = []
        block.append(SourceLine(number, line))
        follows_blank_line = False
        is_in_fence ^= content.count("```") == 1
    if block:
        yield _defer_question(block)


def parse_gift_text(source: str, text_format: str = "moodle") -> Question:
    """Parse a text with one answer block in braces, in GIFT's or the cloze type's syntax."""
    if len(source) > MAX_SOURCE_LENGTH:
        raise LimitExceededError(
            f"the question has over {MAX_SOURCE_LENGTH:,} characters. Shorten it"
        )
    source = ESCAPE_PATTERN.sub(lambda match: ESCAPE_PLACEHOLDERS.get(match[0], match[0]), source)
    source = ENTITY_PATTERN.sub("&" + ESCAPE_PLACEHOLDERS["\\#"], source)
    title = ""
    if title_match := TITLE_PATTERN.match(source):
        title = title_match[1]
        source = source[title_match.end() :]
    if format_match := FORMAT_PATTERN.match(source):
        text_format = format_match[1]
    clean_text = partial(_clean_text, text_format=text_format)
    if "{" not in source and "}" not in source:
        raise NotAQuestionError(re.sub("<[^<>]*>", " ", title or source).translate(UNESCAPE_TABLE))
    start, end = _find_answer_block(source)
    prefix, suffix = source[:start], source[end:]
    is_stray_full_stop = suffix.strip() == "." and prefix.rstrip().endswith("?")
    has_gap = clean_text(suffix) and not is_stray_full_stop
    text = clean_text(f"{prefix}{GAP}{suffix}" if has_gap else prefix) or clean_text(title)
    return _parse_answer_block(text, source[start + 1 : end - 1], clean_text)


def _starts_question(line: str, previous_line: str, *, follows_blank_line: bool) -> bool:
    if not follows_blank_line:
        return line.startswith("::") and previous_line.endswith("}")
    return not line.startswith(("=", "~", "####", "}")) and line != "{"


def _defer_question(block: Sequence[SourceLine]) -> UnparsedQuestion:
    source = "\n".join(line.text for line in block)
    return UnparsedQuestion(f"line {block[0].number}", partial(parse_gift_text, source))


def _find_answer_block(source: str) -> tuple[int, int]:
    """Return the span of the answers. Other balanced braces, as in TeX or code, are text."""
    spans = []
    depth = start = 0
    for brace in re.finditer("[{}]", source):
        start = start if depth else brace.start()
        depth += 1 if brace[0] == "{" else -1
        if depth < 0:
            break
        if depth == 0:
            spans.append((start, brace.end()))
    if depth:
        raise FileFormatError(r"the braces are unbalanced. Write \{ and \} for a brace in the text")
    answer_spans = [span for span in spans if ANSWER_BLOCK_PATTERN.match(source, span[0])]
    if len(answer_spans) > 1:
        raise FileFormatError(
            "cloze questions with several embedded answers in braces are not supported. "
            "If these are separate questions, put a blank line between them"
        )
    return (answer_spans or spans)[-1]


def _parse_answer_block(text: str, answer_block: str, clean_text: TextCleaner) -> Question:
    """Build the question with `text` from the content of its braces."""
    body, _, general_feedback = map(str.strip, answer_block.partition("####"))
    first_field, *feedback_fields = map(str.strip, body.split("#"))
    if not body:
        question = Question(QuestionKind.OPEN, text, ())
    elif first_field.upper() in BOOLEAN_VALUES:
        question = build_true_false_question(text, is_true=BOOLEAN_VALUES[first_field.upper()])
        # The first feedback is for a wrong response, and the second for a correct one.
        question = replace(question, explanation=clean_text("#".join(feedback_fields[1:])))
    elif prefix_match := CLOZE_PREFIX_PATTERN.match(body):
        answers = split_answers(body[prefix_match.end() :], is_cloze=True)
        question = _build_question(text, _get_cloze_kind(prefix_match[2]), answers, clean_text)
        question = replace(question, points=int(prefix_match[1][:9] or 1))
    else:
        answers = split_answers(body.removeprefix("#").strip())
        question = _build_question(text, _infer_kind(body, answers), answers, clean_text)
    return replace(question, explanation=clean_text(general_feedback) or question.explanation)


def _get_cloze_kind(type_name: str) -> QuestionKind:
    for pattern, kind in (
        ("MC|MULTICHOICE", QuestionKind.CHOICE),
        ("MR|MULTIRESPONSE", QuestionKind.SELECT_ALL),
        ("(SA|MW|SHORTANSWER)$", QuestionKind.WORD),
        ("NM|NUMERICAL", QuestionKind.NUMBER),
    ):
        if re.match(pattern, type_name):
            return kind
    raise UnsupportedQuestionError(f"{type_name} cloze")


def _infer_kind(body: str, answers: Sequence[WeightedAnswer]) -> QuestionKind:
    if body.startswith("#"):
        return QuestionKind.NUMBER
    if "~" in body:
        weights = [answer.weight for answer in answers if answer.weight > 0]
        is_select_all = weights and max(weights) < MIN_FULL_WEIGHT <= sum(weights)
        return QuestionKind.SELECT_ALL if is_select_all else QuestionKind.CHOICE
    if len(answers) > 1 and all("->" in answer.text for answer in answers):
        raise UnsupportedQuestionError("matching")
    if not body.startswith("="):
        raise FileFormatError("no answer is marked as correct with =")
    return QuestionKind.WORD


def _build_question(
    text: str, kind: QuestionKind, raw_answers: Sequence[WeightedAnswer], clean_text: TextCleaner
) -> Question:
    answers = [
        WeightedAnswer(clean_text(answer.text), answer.weight, clean_text(answer.feedback))
        for answer in raw_answers
    ]
    if kind is QuestionKind.WORD:
        return build_word_question(text, answers)
    if kind is QuestionKind.NUMBER:
        correct_answers = select_correct_answers(answers)
        intervals = [_parse_interval(answer.text) for answer in correct_answers]
        question = build_numeric_question(text, intervals)
        return replace(question, explanation=correct_answers[0].feedback)
    return build_choice_question(text, answers, is_select_all=kind is QuestionKind.SELECT_ALL)


def _parse_interval(source: str) -> NumericAnswer:
    """Parse `low..high` or `value:tolerance`."""
    if ".." in source:
        return NumericAnswer.from_bounds(*map(parse_number, source.split("..", 1)))
    value, _, tolerance = source.partition(":")
    return NumericAnswer(parse_number(value), parse_number(tolerance or "0"))


def _clean_text(source: str, *, text_format: str) -> str:
    """Convert `source` to plain text. Its own format marker overrides `text_format`."""
    if format_match := FORMAT_PATTERN.match(source):
        source = source[format_match.end() :]
        text_format = format_match[1]
    text = source.translate(UNESCAPE_TABLE)
    may_have_markup = text_format != "plain" and "`" not in text
    if text_format == "html" or (may_have_markup and MARKUP_PATTERN.search(text)):
        return convert_html_to_text(text)
    return text.strip()
