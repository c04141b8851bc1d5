"""Jupyter notebooks, without their outputs, solutions and hidden cells."""

import html
import json
from typing import Any

from vectutor.search.documents.chunks import HIDDEN_TAG_PATTERN, is_hidden_chunk
from vectutor.search.documents.contents import (
    DocumentContents,
    check_text_length,
    decode_text_file,
    format_numbered_items,
)
from vectutor.search.documents.markdown import (
    SPEAKER_NOTES_SELECTOR,
    render_markdown,
)
from vectutor.search.documents.markup import parse_html
from vectutor.search.documents.solutions import (
    CELL_MARKER_PATTERN,
    SOLUTION_LABEL_PATTERN,
    SolutionFilter,
)

NOTES_TAGS = {"notes", "speaker-notes", "speaker_notes"}


def read_notebook(data: bytes) -> DocumentContents:
    """Parse a notebook's Markdown and code cells. Cells of slide type `notes` are speaker notes."""
    cells = json.loads(decode_text_file(data))["cells"]
    sources = ["".join(cell["source"]) for cell in cells]
    check_text_length(sum(map(len, sources)))
    solution_filter = SolutionFilter()
    fragments = []
    hidden_cell_numbers = []
    for number, (cell, source) in enumerate(zip(cells, sources, strict=True), 1):
        if solution_filter.should_hide(source) or _is_hidden_cell(cell, source):
            hidden_cell_numbers.append(number)
        else:
            fragments.append(_render_cell(cell, source))
    contents = parse_html("\n".join(fragments), SPEAKER_NOTES_SELECTOR)
    if hidden_cell_numbers:
        hidden_cells = format_numbered_items("cell", hidden_cell_numbers)
        contents.warnings.append(f"Left out hidden or solution {hidden_cells}.")
    contents.warnings.extend(solution_filter.warnings)
    return contents


def _render_cell(cell: dict[str, Any], source: str) -> str:
    from bs4 import BeautifulSoup

    match cell["cell_type"]:
        case "markdown":
            fragment = render_markdown(source)
            if "<" in source:  # an unbalanced tag must not affect other cells
                fragment = str(BeautifulSoup(fragment, "html.parser"))
        case "code":
            fragment = f"<pre>{html.escape(source)}</pre>"
        case _:
            return ""
    is_note = _get_slide_type(cell) == "notes" or NOTES_TAGS.intersection(
        cell.get("metadata", {}).get("tags", [])
    )
    return f'<aside class="notes">{fragment}</aside>' if is_note else fragment


def _is_hidden_cell(cell: dict[str, Any], source: str) -> bool:
    metadata = cell.get("metadata", {})
    nbgrader = metadata.get("nbgrader", {})
    return bool(
        any(map(HIDDEN_TAG_PATTERN.fullmatch, metadata.get("tags", [])))
        or nbgrader.get("solution")
        or nbgrader.get("grade")
        or metadata.get("jupyter", {}).get("source_hidden")
        or metadata.get("hide_input")
        or "hidden" in (metadata.get("solution"), metadata.get("solution2"))  # exercise extensions
        or metadata.get("cellView") == "form"  # Colab
        or _get_slide_type(cell) == "skip"
        or CELL_MARKER_PATTERN.search(source)
        or (
            cell["cell_type"] == "code"
            and source[:1] == "#"
            and SOLUTION_LABEL_PATTERN.match(source)
        )
        or (source.startswith(("#|", "# |")) and is_hidden_chunk("", source))
    )


def _get_slide_type(cell: dict[str, Any]) -> str | None:
    slide_type: str | None = cell.get("metadata", {}).get("slideshow", {}).get("slide_type")
    return slide_type
