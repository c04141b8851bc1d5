"""Parsing of course material into passages with citable locations."""

from dataclasses import dataclass
from pathlib import PurePath

from vectutor.errors import FileFormatError, Mistake
from vectutor.formats.text import list_encoding_notices
from vectutor.search.chunking import split_into_passages
from vectutor.search.documents.captions import read_captions
from vectutor.search.documents.contents import (
    DocumentContents,
    check_file_size,
    check_text_length,
    reject_garbled_text,
)
from vectutor.search.documents.markdown import read_markdown
from vectutor.search.documents.markup import read_plain_text
from vectutor.search.documents.notebooks import read_notebook
from vectutor.search.documents.office import read_docx, read_pptx
from vectutor.search.documents.pdf import read_pdf
from vectutor.search.documents.signatures import detect_suffix
from vectutor.search.documents.solutions import describe_unmarked_solutions
from vectutor.search.documents.web_pages import read_html
from vectutor.search.passages import Passage

READERS_BY_SUFFIX = {
    ".pdf": read_pdf,
    ".pptx": read_pptx,
    ".docx": read_docx,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".rmd": read_markdown,
    ".qmd": read_markdown,
    ".txt": read_plain_text,
    ".html": read_html,
    ".htm": read_html,
    ".ipynb": read_notebook,
    ".vtt": read_captions,
    ".srt": read_captions,
}


@dataclass(frozen=True)
class Document:
    """A parsed file."""

    name: str
    passages: list[Passage]
    warnings: list[str]
    """Messages for the instructor about content that was excluded or included."""


def is_supported_document(name: str) -> bool:
    """Return whether the suffix of the file name `name` has a reader."""
    return PurePath(name).suffix.lower() in READERS_BY_SUFFIX


def validate_document_file(name: str, size: int) -> None:
    """Reject a file by its `name` or its `size` in bytes, before it is read."""
    if not is_supported_document(name):
        raise FileFormatError(
            f"This file type is not supported. Save it as one of {' '.join(READERS_BY_SUFFIX)}."
        )
    check_file_size(size)


def read_document(name: str, data: bytes, *, include_speaker_notes: bool = False) -> Document:
    """Parse `data` in the format that its content indicates, or else the suffix of `name`."""
    validate_document_file(name, len(data))
    if data.startswith(b"{\\rtf"):
        raise FileFormatError("The file is rich text (RTF). Save it as .docx or as plain text.")
    read_contents = READERS_BY_SUFFIX[detect_suffix(data) or PurePath(name).suffix.lower()]
    try:
        contents = read_contents(data)
    except Mistake:
        raise
    except Exception as error:  # the parsers' errors share no narrower base class
        raise FileFormatError(
            "The file is damaged, or does not match its extension. Open it and save a new copy."
        ) from error
    contents.warnings.extend(list_encoding_notices(name, data, is_html=read_contents is read_html))
    return _build_document(name, contents, include_speaker_notes=include_speaker_notes)


def _build_document(
    name: str, contents: DocumentContents, *, include_speaker_notes: bool
) -> Document:
    sections = list(contents.sections)
    warnings = list(contents.warnings)
    if contents.speaker_notes and include_speaker_notes:
        sections += contents.speaker_notes
        warnings.append("Speaker notes are included.")
    elif contents.speaker_notes:
        warnings.append("Speaker notes were left out.")
    text = "".join(section.text for section in sections)
    check_text_length(len(text))
    reject_garbled_text(text)
    passages = split_into_passages(name, sections)
    if not passages:
        raise FileFormatError(
            "The file has no text that students could be shown. Check that it is the right file."
        )
    return Document(name, passages, warnings + describe_unmarked_solutions(passages))
