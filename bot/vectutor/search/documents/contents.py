"""The result type, limits and helpers that all document readers share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.formats.containers import MEGABYTE
from vectutor.formats.text import NON_TEXT_PATTERN, collapse_whitespace, decode_text
from vectutor.search.passages import Section

MAX_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 300 * MEGABYTE
MAX_PAGES = 2_000
MAX_CHARACTERS = 6_000_000
MAX_LISTED_ITEMS = 8

# Another script decoded as Windows-1252. Even Icelandic rarely has four consecutive accents.
MOJIBAKE_PATTERN = re.compile(r"[\xa1-\xff‚ƒ„†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]{4,}")
GARBLED_TEXT_MESSAGE = (
    "The extracted text is garbled. Save a text file as UTF-8. Export a PDF again, since its fonts "
    "have no Unicode mapping, or run text recognition (OCR) on it."
)


@dataclass(frozen=True)
class DocumentContents:
    """The output of a reader, before it is split into passages."""

    sections: list[Section]
    speaker_notes: list[Section] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Paragraph(NamedTuple):
    """A block of body text or a heading."""

    text: str
    is_heading: bool
    is_code: bool = False
    """Whether its line breaks and indentation are significant."""


def check_file_size(size: int) -> None:
    """Reject a `size` of 0 or over `MAX_BYTES`."""
    if size == 0:
        raise FileFormatError("The file is empty. Check that it was saved.")
    if size > MAX_BYTES:
        raise LimitExceededError(
            f"The file is too large: {size / MEGABYTE:,.1f} MB, and the limit is "
            f"{MAX_BYTES // MEGABYTE} MB. Split it, or compress its pictures."
        )


def check_page_count(page_count: int) -> None:
    """Reject a `page_count` over `MAX_PAGES`."""
    if page_count > MAX_PAGES:
        raise LimitExceededError(
            f"The file has {page_count:,} pages, and the limit is {MAX_PAGES:,}. Split it."
        )


def check_text_length(character_count: int) -> None:
    """Reject a `character_count` over `MAX_CHARACTERS`."""
    if character_count > MAX_CHARACTERS:
        raise LimitExceededError(
            f"The text has {character_count:,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Split it."
        )


def reject_garbled_text(text: str) -> None:
    """Reject `text` if over 20 characters, and over 10% of them, indicate a decoding failure."""
    garbled_runs = NON_TEXT_PATTERN.findall(text) + MOJIBAKE_PATTERN.findall(text)
    non_space_count = len("".join(text.split()))
    if sum(map(len, garbled_runs)) > max(20, non_space_count / 10):
        raise FileFormatError(GARBLED_TEXT_MESSAGE)


def decode_text_file(data: bytes, *, is_html: bool = False) -> str:
    """Decode `data` and normalize its line endings to line feeds. Binary data is rejected."""
    text = decode_text(data, is_html=is_html)
    if "\0" in text:
        raise FileFormatError("The file is not plain text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def group_by_heading(paragraphs: Iterable[Paragraph]) -> list[Section]:
    """Start a section at each heading. A heading without body text joins the next section."""
    line_groups: list[list[str]] = [[]]
    headings = [""]
    has_body = False
    for paragraph in paragraphs:
        line = collapse_whitespace(paragraph.text)
        if not line:
            continue
        if paragraph.is_code:
            line = paragraph.text.strip("\n")
        if paragraph.is_heading and has_body:
            line_groups.append([])
            headings.append(line)
        elif paragraph.is_heading:
            headings[-1] = line
        line_groups[-1].append(line)
        has_body = not paragraph.is_heading
    return [
        Section(heading, "\n".join(lines), heading, line_label="paragraph")
        for heading, lines in zip(headings, line_groups, strict=True)
    ]


def format_numbered_items(noun: str, numbers: Sequence[int]) -> str:
    """Format `numbers` after `noun`, such as "slide 4" or "slides 4, 7"."""
    label = f"{noun}s" if len(numbers) > 1 else noun
    text = f"{label} {', '.join(map(str, numbers[:MAX_LISTED_ITEMS]))}"
    if len(numbers) > MAX_LISTED_ITEMS:
        text += f" and {len(numbers) - MAX_LISTED_ITEMS} more"
    return text
