"""Reader for lettered options whose key is `ANSWER: B` (Aiken) or `*b)` (Respondus, text2qti)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from string import ascii_uppercase

from vectutor.errors import FileFormatError
from vectutor.features.questions.answer_parsing import parse_number
from vectutor.features.questions.authoring import KeyStyle, build_question
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.readers.parsing import SourceLine, UnparsedQuestion
from vectutor.formats.sheets import format_items

ANSWER_PATTERN = re.compile(
    r"\s*(?:(?:(?:correct )?answers?|ans|correct)\s*:\s*|= (?=[-.\d]))(.+)", re.IGNORECASE
)
OPTION_PATTERN = re.compile(r"\s*(\*?)\s?\(?([A-Z])(?:\)\s*|[.:]\s+)(.*)", re.IGNORECASE)
CHECKBOX_PATTERN = re.compile(r"\s*\[([* ]?)\]\s+(.+)")
STARRED_PATTERN = re.compile(r"\s*(\*\s?\(?[A-Z][.)]|\[\*\])\s*\S", re.IGNORECASE)
EXPLANATION_PATTERN = re.compile(
    r"\s*(?:(?:explanation|(?:general )?feedback|rationale|reason|solution)\s*:|(?:\.\.\.|[@~])\s)"
    r"\s*(.*)",
    re.IGNORECASE,
)
POINTS_PATTERN = re.compile(r"\s*(?:points?|marks?)\s*:\s*([\d.]+)", re.IGNORECASE)
NUMBERING_PATTERN = re.compile(r"^(?:Q(?:uestion)? ?)?(\d{1,4})[.):]\s+")
LABEL_PATTERN = re.compile(
    r"(note|source|reference|hint|comment|topic|difficulty)s?\s*:", re.IGNORECASE
)
SETTING_PATTERN = re.compile(
    r"(quiz (title|description)|shuffle answers|title|type):", re.IGNORECASE
)


@dataclass
class _Block:
    """The lines of one question."""

    number: int
    lines: list[SourceLine] = field(default_factory=list)
    """The text and the options."""
    answer: str = ""
    has_star: bool = False
    explanation_lines: list[str] = field(default_factory=list)
    points: str = "1"


def split_aiken_questions(lines: Sequence[str]) -> Iterator[UnparsedQuestion]:
    """Split `lines` into questions, each of which ends after its key and any explanation."""
    for block in _group_lines(lines):
        yield UnparsedQuestion(f"line {block.number}", partial(_parse_question, block))


def _group_lines(lines: Sequence[str]) -> list[_Block]:
    blocks: list[_Block] = []
    block = None
    next_points = "1"
    for index, line in enumerate(lines):
        has_key = block is not None and bool(block.answer or block.has_star)
        if (block is None or has_key) and SETTING_PATTERN.match(line):
            continue
        if points_match := POINTS_PATTERN.fullmatch(line):
            if block and block.answer and lines[index - 1]:
                block.points = points_match[1]
            else:
                next_points = points_match[1]
        elif block and not block.answer and (answer_match := ANSWER_PATTERN.match(line)):
            block.answer = answer_match[1]
        elif block and (explanation_match := EXPLANATION_PATTERN.match(line)):
            block.explanation_lines.append(explanation_match[1])
        elif block and block.answer and _is_trailer(lines, index):
            block.explanation_lines.append(line)
        elif line or (block and not has_key):
            if block is None or _starts_question(line, block):
                block = _Block(index + 1, points=next_points)
                blocks.append(block)
                next_points = "1"
            block.lines.append(SourceLine(index + 1, line))
            block.has_star |= bool(STARRED_PATTERN.match(line))
    return blocks


def extract_heading(lines: list[str]) -> str:
    """Clear and return the first line, if a blank line follows it and it starts no question."""
    text_indices = list(islice((index for index, line in enumerate(lines) if line), 2))
    if len(text_indices) < 2:
        return ""
    first_index, second_index = text_indices
    heading, next_line = lines[first_index], lines[second_index]
    if (
        second_index == first_index + 1
        or heading.endswith(("?", ":", "."))
        or NUMBERING_PATTERN.match(heading)
        or next_line.startswith("```")
        or _is_option(next_line)
    ):
        return ""
    lines[first_index] = ""
    return heading


def _starts_question(line: str, block: _Block) -> bool:
    if block.answer or block.has_star:
        return bool(block.answer) or not _is_option(line)
    # Without this, a numbered question that has no key would absorb the next one.
    previous = NUMBERING_PATTERN.match(block.lines[0].text)
    current = NUMBERING_PATTERN.match(line)
    follows_blank_line = not block.lines[-1].text
    return bool(
        previous and current and follows_blank_line and int(current[1]) == int(previous[1]) + 1
    )


def describe_multiline_questions(questions: Sequence[Question]) -> list[str]:
    """Warn of texts with several lines, since Aiken cannot tell them from a preceding remark."""
    numbers = [
        number
        for number, question in enumerate(questions[1:], 2)
        if "\n" in question.text and "```" not in question.text
    ]
    if not numbers:
        return []
    return [
        f"Questions with several lines of text: {format_items(numbers)}. If a first line belongs "
        "to the previous answer, start it with “Explanation:”."
    ]


def _is_option(line: str) -> bool:
    return bool(OPTION_PATTERN.match(line) or CHECKBOX_PATTERN.match(line))


def _is_trailer(lines: Sequence[str], index: int, max_line_count: int = 20) -> bool:
    """Return whether line `index` continues the paragraph of an answer, and starts no question."""
    if not lines[index] or not lines[index - 1] or NUMBERING_PATTERN.match(lines[index]):
        return False
    if LABEL_PATTERN.match(lines[index]):
        return True
    following_lines = [*lines[index : index + max_line_count], ""]
    paragraph_length = following_lines.index("")
    next_line = next(filter(None, following_lines[paragraph_length:]), "")
    return not next_line.startswith("```") and not any(
        _is_option(line) or ANSWER_PATTERN.match(line)
        for line in (*following_lines[:paragraph_length], next_line)
    )


def _parse_question(block: _Block) -> Question:
    if not block.answer and not block.has_star:
        raise FileFormatError("the question does not end with a line such as “ANSWER: B”")
    first_option_index = _find_first_option(block.lines)
    text = "\n".join(line.text for line in block.lines[:first_option_index]).strip()
    options: list[str] = []
    starred_letters = []
    kind = None
    for number, line in filter(lambda line: line.text, block.lines[first_option_index:]):
        letter = ascii_uppercase[len(options) % len(ascii_uppercase)]
        if checkbox_match := CHECKBOX_PATTERN.match(line):
            star, option = checkbox_match.groups()
            kind = QuestionKind.SELECT_ALL
        elif (match := OPTION_PATTERN.match(line)) and match[2].upper() == letter and match[3]:
            star, _, option = match.groups()
        else:
            raise FileFormatError(
                f"line {number} should be option {letter} or a line such as “ANSWER: B”"
            )
        options.append(option.strip())
        if star == "*":
            starred_letters.append(letter)
    if not options and re.search(r"(?m)^\s*1[.)] .*\n\s*2[.)] ", text.partition("\n")[2]):
        raise FileFormatError("the options are numbered. Label them A), B) and so on")
    answer = block.answer or ", ".join(starred_letters)
    if options and len(answer) == 1 and answer.isalpha():
        letters = ascii_uppercase[: len(options)]
        if answer.upper() not in letters:
            raise FileFormatError(f"the answer “{answer}” must be one of {', '.join(letters)}")
    key_style = KeyStyle.LABELS if re.search("[A-Za-z]", answer) else KeyStyle.LETTERED
    question = build_question(
        NUMBERING_PATTERN.sub("", text), options, answer, kind=kind, key_style=key_style
    )
    explanation = "\n".join(block.explanation_lines).strip()
    return replace(question, explanation=explanation, points=float(parse_number(block.points)))


def _find_first_option(lines: Sequence[SourceLine]) -> int:
    """Return the index of option A. Earlier lines such as `A. Turing asked` belong to the text."""
    letters = [
        match[2].upper() if (match := OPTION_PATTERN.match(line.text)) else "" for line in lines
    ]
    if "B" in letters[2:]:
        second_index = letters.index("B", 2)
        for index in range(second_index - 1, 0, -1):
            if letters[index] == "A":
                return index
    return next(
        (
            index
            for index, line in enumerate(lines)
            if index and (letters[index] in ("A", "B") or CHECKBOX_PATTERN.match(line.text))
        ),
        len(lines),
    )
