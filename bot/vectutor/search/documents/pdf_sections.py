"""Detection of a PDF's headings and paragraphs, from its lines' style, wording and position."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from vectutor.search.documents.pdf_text import Line, Style
from vectutor.search.passages import HEADING_SEPARATOR, Section

LARGE_FONT_RATIO = 1.12
MAX_HEADING_WORDS = 12
MAX_LABEL_WORDS = 6
MIN_SECTION_WORDS = 30
"""A shorter section takes in the next label, so that a table's rows are not split into cells."""
PARAGRAPH_GAP_RATIO = 1.3
LABEL_PATTERN = re.compile(r"([^\W\d_][^:.,]{1,50}):(?: |$)")
NON_HEADING_PATTERN = re.compile(r"^[^:]*(@|\d ?%|\d[-–]\d+\))|^\S*[_/]")
"""An address, a path, or a row of a grading table."""
BULLET_PATTERN = re.compile(r"[^\w\s\"'“‘(\[$]|o |\(?\w{1,2}[.)] ")


class _Heading(NamedTuple):
    text: str
    is_inline: bool
    """Whether body text follows on its line, as after `Office hours:`."""


def find_body_style(pages: Sequence[Sequence[Line]]) -> Style:
    """Return the style of most of the text."""
    lengths: Counter[Style] = Counter()
    for lines in pages:
        for line in lines:
            lengths[line.style] += len(line.text)
    return max(lengths, key=lengths.__getitem__, default=Style(0, is_bold=False))


def find_slide_title(lines: Sequence[Line]) -> list[Line]:
    """Return the lines near the top of a page that are larger than its other lines."""
    top_lines = [line for line in lines if line.baseline > 0.7]
    size = max((line.style.size for line in top_lines), default=0)
    title_lines = [line for line in top_lines if line.style.size == size]
    other_lines = [line for line in lines if line not in title_lines]
    is_large = size > LARGE_FONT_RATIO * find_body_style([other_lines]).size
    return title_lines if is_large and len(title_lines) <= 2 else []


def build_slide_sections(pages: Sequence[Sequence[Line]]) -> list[Section]:
    """Return one section for each page, under its title."""
    sections = []
    for number, lines in enumerate(pages, 1):
        title_lines = find_slide_title(lines)
        title = " ".join(line.text for line in title_lines)
        body = "\n".join(line.text for line in lines if line not in title_lines)
        sections.append(Section(f"page {number}", f"{title}\n{body}", title))
    return sections


def build_headed_sections(pages: Sequence[Sequence[Line]]) -> list[Section]:
    """Start a section at each heading. One that crosses a page break has a part for each page."""
    body_style = find_body_style(pages)
    sections: list[Section] = []
    parent_heading = heading_path = ""
    body_word_count = 0
    for number, lines in enumerate(pages, 1):
        location = f"page {number}"
        paragraph_starts = _find_paragraph_starts(lines)
        for line, separator in _iter_separated_lines(lines, paragraph_starts):
            heading = None
            if separator == "\n":
                heading = _find_heading(line, body_style, starts_paragraph=line in paragraph_starts)
            min_word_count = MIN_SECTION_WORDS if heading and heading.is_inline else 1
            starts_section = bool(heading) and body_word_count >= min_word_count
            if heading and (starts_section or not body_word_count):
                is_nested = heading.is_inline and parent_heading
                prefix = parent_heading + HEADING_SEPARATOR if is_nested else ""
                heading_path = prefix + heading.text
                body_word_count = 0
            if heading and not heading.is_inline:
                parent_heading = heading.text
            else:
                body_word_count += len(line.text.split())
            if starts_section or not sections or sections[-1].location != location:
                is_continuation = bool(sections) and not starts_section
                sections.append(
                    Section(location, line.text, heading_path, is_continuation=is_continuation)
                )
            else:
                text = sections[-1].text + separator + line.text
                sections[-1] = replace(sections[-1], text=text, heading=heading_path)
    return sections


def build_plain_text_sections(page_texts: Sequence[str]) -> list[Section]:
    """Run `build_headed_sections` on text whose styles and positions are not known."""
    style = Style(0, is_bold=False)
    pages = [
        [
            Line(line.strip(), style, 0, left=0, right=len(line), baseline=0)
            for line in text.splitlines()
        ]
        for text in page_texts
    ]
    return build_headed_sections(pages)


def _find_paragraph_starts(lines: Sequence[Line]) -> set[Line]:
    """Return the lines with more space above them than the lines within a paragraph have."""
    gaps = {line: previous.baseline - line.baseline for previous, line in pairwise(lines)}
    wrapped_gaps = [gap for line, gap in gaps.items() if line.text[0].islower() and gap > 0]
    line_height = median_low(wrapped_gaps or list(gaps.values()) or [0])
    return {line for line, gap in gaps.items() if gap > PARAGRAPH_GAP_RATIO * line_height}


def _iter_separated_lines(
    lines: Sequence[Line], paragraph_starts: set[Line]
) -> Iterator[tuple[Line, str]]:
    """Yield each line with what precedes it: a space if the line before wrapped, else a break."""
    right_margin = max((line.right for line in lines), default=0)
    for previous, line in zip([None, *lines], lines, strict=False):
        is_wrapped = previous is not None and _is_wrapped(previous, line, right_margin)
        yield line, " " if is_wrapped and line not in paragraph_starts else "\n"


def _is_wrapped(previous: Line, line: Line, right_margin: float) -> bool:
    """Return whether `line` starts only because its first word did not fit after `previous`."""
    if previous.text.endswith(("-", ".", ":", "?", "!")) or BULLET_PATTERN.match(line.text):
        return False
    character_width = (previous.right - previous.left) / len(previous.text)
    word_width = character_width * (len(line.text.split()[0]) + 4)
    is_full = previous.right + word_width > right_margin and len(previous.text) > 40
    is_plain = line.text[0].islower() or not (line.style.is_bold or LABEL_PATTERN.match(line.text))
    return is_full and is_plain and line.style.size <= LARGE_FONT_RATIO * previous.style.size


def _find_heading(line: Line, body_style: Style, *, starts_paragraph: bool) -> _Heading | None:
    words = line.text.split()
    first_letter = next(filter(str.isalpha, line.text), None)
    if not first_letter or first_letter.islower() or NON_HEADING_PATTERN.search(line.text):
        return None
    is_large = line.style.size > LARGE_FONT_RATIO * body_style.size
    is_styled = is_large or line.style.is_bold > body_style.is_bold
    is_whole_line = line.lead_word_count >= len(words)
    label = LABEL_PATTERN.match(line.text)
    if label and len(label[1].split()) <= MAX_LABEL_WORDS:
        is_inline = label.end() < len(line.text) or not (is_styled or starts_paragraph)
        return _Heading(label[1], is_inline)
    is_sentence = line.text.endswith((".", ",")) and len(words) > 4
    if (is_styled and is_whole_line) or (line.text.isupper() and len(line.text) > 4):
        is_heading = len(words) <= MAX_HEADING_WORDS and not is_sentence
        return _Heading(line.text.rstrip(":"), is_inline=False) if is_heading else None
    if is_styled and line.lead_word_count <= MAX_LABEL_WORDS:
        return _Heading(" ".join(words[: line.lead_word_count]).rstrip(":."), is_inline=True)
    # PDF does not record underlining, so a short line alone after a gap is the only sign of it.
    is_short = len(words) <= MAX_LABEL_WORDS and line.text[-1].isalpha()
    if starts_paragraph and is_short and not BULLET_PATTERN.match(line.text):
        return _Heading(line.text, is_inline=False)
    return None
