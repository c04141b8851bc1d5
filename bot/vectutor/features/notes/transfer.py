"""A class's notes as JSON, for a course file. Vectors are left out, and computed on import."""

from collections.abc import Sequence
from typing import Any

from vectutor.core.app import App
from vectutor.core.class_settings import ClassSettings
from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.features.notes.indexer import NoteIndexer
from vectutor.features.notes.models import MAX_FILES, MAX_PASSAGES, READER_VERSION, Note
from vectutor.features.notes.repository import EncodedNote, NoteRepository
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.search.embeddings import encode_windows, get_embedding_cache_key
from vectutor.search.passages import Passage

MAX_PASSAGE_CHARACTERS = 20_000


def export_notes(app: App, server_id: int) -> list[dict[str, Any]]:
    """Serialize the notes of the class `server_id`, sorted by name."""
    return [
        {
            "name": note.name,
            "reader_version": note.reader_version,
            "passages": [list(passage.to_json()) for passage in note.passages],
        }
        for note in NoteRepository(app.database, server_id).load_notes().values()
    ]


def parse_notes(stored: Sequence[Any]) -> list[Note]:
    """Deserialize the output of `export_notes`, or raise `FileFormatError`."""
    return [_parse_note(number, record) for number, record in enumerate(stored, 1)]


def encode_notes(
    app: App,
    class_settings: ClassSettings,
    notes: Sequence[Note],
    progress: ProgressCallback = ignore_progress,
) -> list[EncodedNote]:
    """Encode `notes` with the encoder of `class_settings`, and write nothing."""
    if len(notes) > MAX_FILES or sum(len(note.passages) for note in notes) > MAX_PASSAGES:
        raise LimitExceededError(
            f"A class can store {MAX_FILES:,} notes with {MAX_PASSAGES:,} passages in total."
        )
    encoder = NoteIndexer(app).open_encoder(class_settings, progress).encoder if notes else None
    if encoder is None:
        return [EncodedNote(note, {}) for note in notes]
    cache_key = get_embedding_cache_key(encoder)
    return [
        EncodedNote(note, {cache_key: encode_windows(encoder, note.passages, progress)})
        for note in notes
    ]


def _parse_note(number: int, record: Any) -> Note:
    match record:
        case {"name": str(name), "reader_version": int(version), "passages": [_, *_] as passages}:
            if name.strip() and version > 0 and all(map(_is_valid_passage, passages)):
                parsed_passages = [Passage.from_json(name, passage) for passage in passages]
                return Note(name, parsed_passages, min(version, READER_VERSION))
    raise FileFormatError(f"Note {number} of the file is damaged. Export the course again.")


def _is_valid_passage(record: Any) -> bool:
    match record:
        case [int(), str(location), str(heading), str(text)]:
            length = len(location) + len(heading) + len(text)
            return bool(text) and text == text.strip() and length <= MAX_PASSAGE_CHARACTERS
    return False
