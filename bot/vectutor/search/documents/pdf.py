"""PDF: a section for each heading or slide, without running headers and overlay steps."""

import re
from collections import Counter
from itertools import pairwise

from vectutor.errors import FileFormatError
from vectutor.search.documents.contents import (
    GARBLED_TEXT_MESSAGE,
    DocumentContents,
    check_page_count,
    format_numbered_items,
)
from vectutor.search.documents.pdf_sections import (
    build_headed_sections,
    build_slide_sections,
    find_slide_title,
)
from vectutor.search.documents.pdf_text import Line, extract_lines

MARGIN_FRACTION = 0.12
RUNNING_HEADER_PAGE_COUNT = 8
"""A margin line on this many pages is a running header, regardless of the document's length."""
MAX_SLIDE_WORDS = 150
"""A PDF whose pages are landscape, and average at most this many words, is a slide deck."""
DOT_LEADER_PATTERN = re.compile(r"(?:\. ?){8} ?(\d{1,4})$")
FRAME_NUMBER_PATTERN = re.compile(r"\d+ ?/ ?\d+$")


def read_pdf(data: bytes) -> DocumentContents:
    """Parse the text layer of a PDF file. Encrypted and scanned files are rejected."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise FileFormatError(
                "The PDF is encrypted. Save a copy without the password."
            ) from error
        raise
    with document:
        check_page_count(len(document))
        landscape_count = sum(page.get_width() > page.get_height() for page in document)
        pages = [extract_lines(page) for page in document]
    texts = list(map(_join_lines, pages))
    blank_page_numbers = [number for number, text in enumerate(texts, 1) if not text.strip()]
    if len(blank_page_numbers) == len(texts):
        raise FileFormatError(
            "The PDF has no text, so it is probably scanned. Run text recognition (OCR) on it, "
            "or add the document that it was made from."
        )
    if _is_unmapped_glyph_text("".join(texts)):
        raise FileFormatError(GARBLED_TEXT_MESSAGE)
    warnings = []
    if blank_page_numbers:
        blank_pages = format_numbered_items("page", blank_page_numbers)
        warnings.append(f"No text on {blank_pages}: pictures and scans cannot be searched.")
    word_count = sum(len(text.split()) for text in texts)
    is_deck = landscape_count > len(pages) / 2 and word_count <= MAX_SLIDE_WORDS * len(pages)
    if overlay_numbers := _find_overlay_pages(pages):
        overlay_pages = format_numbered_items("page", overlay_numbers)
        warnings.append(f"Left out {overlay_pages}, whose text the next page repeats.")
        pages = [[] if n in overlay_numbers else lines for n, lines in enumerate(pages, 1)]
    kept_pages = _remove_running_headers(pages)
    if kept_pages != pages:
        warnings.append("Left out running headers, footers and page numbers.")
    if contents_lines := _find_table_of_contents(kept_pages):
        warnings.append("Left out the table of contents.")
        kept_pages = [
            [line for line in lines if line not in contents_lines] for lines in kept_pages
        ]
    sections = (build_slide_sections if is_deck else build_headed_sections)(kept_pages)
    return DocumentContents(sections, warnings=warnings)


def _is_unmapped_glyph_text(text: str) -> bool:
    """Detect a font without a Unicode map, in which "The quick" is extracted as "7KH TXLFN"."""
    capitals = re.findall("[A-Z]", text)
    vowel_count = sum(map(capitals.count, "AEIOUY"))
    return len(capitals) > max(100, len(text) / 2) and vowel_count < len(capitals) / 4


def _join_lines(lines: list[Line]) -> str:
    return " ".join(line.text for line in lines)


def _find_overlay_pages(pages: list[list[Line]]) -> list[int]:
    """Return the numbers of the pages that are steps in revealing the slide on the next page."""
    numbers = []
    for number, (lines, next_lines) in enumerate(pairwise(pages), 1):
        body_lines = [line for line in lines if line.baseline > MARGIN_FRACTION]
        next_text = f" {_join_lines(next_lines)} "
        has_same_start = bool(body_lines and next_lines) and lines[0].text == next_lines[0].text
        footer_lines = (line for line in lines if line not in body_lines)
        if (
            has_same_start
            and all(f" {line.text} " in next_text for line in body_lines)
            and all(_strip_digits(line.text) in _strip_digits(next_text) for line in footer_lines)
        ):
            numbers.append(number)
    return numbers


def _find_table_of_contents(pages: list[list[Line]]) -> set[Line]:
    """Return the lines whose dot leaders end in ascending page numbers, unlike a mark scheme's."""
    numbers_by_line = {
        line: int(match[1])
        for lines in pages
        for line in lines
        if (match := DOT_LEADER_PATTERN.search(line.text))
    }
    numbers = list(numbers_by_line.values())
    is_contents = len(numbers) > 2 and numbers == sorted(numbers) and numbers[-1] <= len(pages)
    return set(numbers_by_line) if is_contents else set()


def _strip_digits(text: str) -> str:
    return re.sub(r"\d", "", text)


def _remove_running_headers(pages: list[list[Line]]) -> list[list[Line]]:
    """Remove the margin lines that recur on many pages, except a page's title."""
    keys_by_page = []
    for page_index, lines in enumerate(pages):
        title_lines = find_slide_title(lines)
        keys_by_page.append(
            {
                line: _build_header_keys(line.text, page_index)
                for line in lines
                if line not in title_lines and _is_in_margin(line)
            }
        )
    page_counts_by_key = Counter(
        key for keys_by_line in keys_by_page for key in set().union(*keys_by_line.values())
    )
    page_count = sum(map(bool, pages))
    min_count = 2 if page_count == 2 else min(max(3, page_count // 2), RUNNING_HEADER_PAGE_COUNT)
    header_keys = {key for key, count in page_counts_by_key.items() if count >= min_count}
    header_keys.add("<1>")  # the page's own number
    return [
        [line for line in lines if header_keys.isdisjoint(keys_by_line.get(line, ()))]
        for lines, keys_by_line in zip(pages, keys_by_page, strict=True)
    ]


def _is_in_margin(line: Line) -> bool:
    margin = 2 * MARGIN_FRACTION if line.text.isdigit() else MARGIN_FRACTION
    return not margin < line.baseline < 1 - margin


def _build_header_keys(line: str, page_index: int) -> list[str]:
    """Return `line`, and a variant for each number in it, replaced by its offset from the page."""
    variants = (
        f"{line[: match.start()]}<{int(match[0]) - page_index}>{line[match.end() :]}"
        for match in re.finditer(r"\d{1,4}", line[:200])
    )
    return [FRAME_NUMBER_PATTERN.sub("<frame>", line), *variants]
