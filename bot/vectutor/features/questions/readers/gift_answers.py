"""Splitting of a GIFT answer block, in which authors often leave `=` and `~` unescaped."""

import re

from vectutor.errors import FileFormatError
from vectutor.features.questions.answer_parsing import parse_number
from vectutor.features.questions.readers.weighted_answers import FULL_WEIGHT, WeightedAnswer

MARKER_PATTERN = re.compile(r"~[ \t]*=|[~=]")
WEIGHT_PATTERN = re.compile(r"%(-?[\d.,]+)%")


def split_answers(body: str, *, is_cloze: bool = False) -> list[WeightedAnswer]:
    """Split `body` at its markers. Unmarked leading text is wrong in a cloze, and else correct."""
    markers = _find_markers(body)
    if not markers or markers[0].start() > 0:
        is_choice = any(marker[0].startswith("~") for marker in markers)
        if is_choice and not is_cloze:
            raise FileFormatError(
                f"“{body[: markers[0].start()].strip()[:40]}” needs = or ~ before it"
            )
        first_answer = body[: markers[0].start()] if markers else body
        answers = [_parse_answer(first_answer, is_correct=not is_cloze)]
    else:
        answers = []
    ends = [*(marker.start() for marker in markers[1:]), len(body)]
    return answers + [
        _parse_answer(body[marker.end() : end], is_correct=marker[0].endswith("="))
        for marker, end in zip(markers, ends, strict=False)
    ]


def _find_markers(body: str) -> list[re.Match[str]]:
    """Return the `=` and `~` that start an answer, as opposed to those in `cos = 1`."""
    candidates = list(MARKER_PATTERN.finditer(body))
    line_starts = {match.end() for match in re.finditer(r"(?m)^[ \t]*", body)}
    is_one_per_line = sum(match.start() in line_starts for match in candidates) > 1
    certain_markers = [
        match
        for match in candidates
        if match.start() in line_starts
        or WEIGHT_PATTERN.match(body, match.end())
        or (match[0] != "=" and not (is_one_per_line and _is_number_in_feedback(match)))
    ]
    inline_signs = [
        match for match in candidates if match[0] == "=" and match not in certain_markers
    ]
    # " =cat" is a marker; "cos = 1" and "x=1" are markers only if no other reading has a key.
    prefix_signs = [match for match in inline_signs if _is_prefix(match)]
    has_key = prefix_signs or any(
        match[0].endswith("=") or WEIGHT_PATTERN.match(body, match.end())
        for match in certain_markers
    )
    if not has_key and len(inline_signs) > 1:
        raise FileFormatError(r"more than one = could mark the correct answer. Write \= in text")
    if not has_key or (not is_one_per_line and _is_uniform_list(body)):
        prefix_signs = inline_signs
    elif "~" in body and any(match[0].endswith("=") for match in certain_markers):
        prefix_signs = [
            match
            for match in prefix_signs
            if not is_one_per_line and not _is_number_in_feedback(match)
        ]
    return sorted([*certain_markers, *prefix_signs], key=re.Match.start)


def _is_number_in_feedback(match: re.Match[str]) -> bool:
    """Return whether `match` is in a phrase such as `#It is ~0.7` or `#cos =1`."""
    line = match.string[: match.start()].rpartition("\n")[2]
    return "#" in line and match.string[match.end() :].lstrip()[:1].isdigit()


def _is_prefix(match: re.Match[str]) -> bool:
    return bool(re.match(r"[\s#]=[^\s=]", match.string[match.start() - 1 : match.end() + 1]))


def _is_uniform_list(body: str) -> bool:
    """Return whether `body` is a list of typed answers such as `= a = b` or `=a=b`."""
    if re.search("[~#]", body):
        return False
    return body.startswith("= ") or not re.search(r"\s=|=\s|\b\w=\d", body)


def _parse_answer(source: str, *, is_correct: bool) -> WeightedAnswer:
    text, _, feedback = source.strip().partition("#")
    weight: float = FULL_WEIGHT if is_correct else 0
    if weight_match := WEIGHT_PATTERN.match(text):
        weight = float(parse_number(weight_match[1].replace(",", ".")))
        text = text[weight_match.end() :]
    return WeightedAnswer(text.strip(), weight, feedback)
