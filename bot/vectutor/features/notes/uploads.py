"""Parsing and storing of uploaded files as notes."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from vectutor.core.formatting import format_count
from vectutor.core.options import Upload
from vectutor.core.request import Request
from vectutor.core.workers import FILE_LIMITS, run_in_worker
from vectutor.errors import InvalidOptionError, Mistake
from vectutor.features.notes.indexer import NoteIndexer
from vectutor.features.notes.models import Note
from vectutor.formats.text import collapse_whitespace, remove_control_characters
from vectutor.progress import ignore_progress
from vectutor.search.chunking import join_passages
from vectutor.search.documents import read_document, validate_document_file
from vectutor.search.sentences import TOKEN_PATTERN

DOCUMENT_LIMITS = replace(FILE_LIMITS, timeout_seconds=120)


@dataclass(frozen=True)
class AddedNote:
    """The outcome of one successful upload."""

    name: str
    passage_count: int
    extent: str
    """How much was read, such as "900 words, from page 1 to page 3"."""
    is_replacement: bool
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        """Serialize for `--json`."""
        return {
            "source": self.name,
            "passages": self.passage_count,
            "replaced": self.is_replacement,
            "remarks": self.warnings,
        }


@dataclass(frozen=True)
class UploadReport:
    """The notes that were added, and an error message for each rejected file."""

    added_notes: list[AddedNote]
    error_messages: list[str]


def add_uploads(
    request: Request, uploads: list[Upload], *, include_speaker_notes: bool
) -> UploadReport:
    """Add each of `uploads` to the class's notes. A rejected file does not affect the others."""
    indexer = NoteIndexer(request.app)
    # Progress is reported per passage for a single file, and otherwise per file.
    passage_progress = request.progress if len(uploads) == 1 else ignore_progress
    added_notes: dict[str, AddedNote] = {}
    error_messages = []
    for completed_count, upload in enumerate(uploads):
        request.progress("Reading", completed_count, len(uploads))
        name = collapse_whitespace(remove_control_characters(upload.name))
        try:
            if name in added_notes:
                raise InvalidOptionError("Another of these files has this name. Rename one.")
            validate_document_file(name, upload.size)
            task = partial(
                read_document,
                name,
                upload.read_bytes(),
                include_speaker_notes=include_speaker_notes,
            )
            document = run_in_worker(task, DOCUMENT_LIMITS)
            note = Note(name, document.passages)
            is_replacement = indexer.add_note(
                request.class_settings, note, request.now, passage_progress
            )
        except Mistake as error:
            error_messages.append(f"{name}: {error}")
        else:
            added_notes[name] = AddedNote(
                name, len(note.passages), _describe_extent(note), is_replacement, document.warnings
            )
    request.progress("Reading", len(uploads), len(uploads))
    return UploadReport(list(added_notes.values()), error_messages)


def _describe_extent(note: Note) -> str:
    words = format_count(len(TOKEN_PATTERN.findall(join_passages(note.passages))), "word")
    first, last = note.passages[0].location, note.passages[-1].location
    return words if first == last else f"{words}, from “{first}” to “{last}”"
