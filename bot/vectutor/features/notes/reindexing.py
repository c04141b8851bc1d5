"""Background upkeep: re-encoding the notes of release 0.1.0, and deleting orphaned index files."""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from vectutor.core.app import App
from vectutor.core.class_settings import ClassSettings
from vectutor.core.index_cache import delete_index_files, list_indexed_server_ids
from vectutor.features.notes.index_builder import find_legacy_digests
from vectutor.features.notes.indexer import NoteIndexer
from vectutor.features.notes.models import Note
from vectutor.features.notes.repository import list_server_ids
from vectutor.progress import ProgressCallback
from vectutor.search.chunking import join_passages, split_into_passages
from vectutor.search.documents.pdf import MAX_SLIDE_WORDS
from vectutor.search.documents.pdf_sections import build_plain_text_sections
from vectutor.search.embeddings import encode_windows, get_embedding_cache_key


def delete_orphaned_indexes(app: App) -> None:
    """Delete the index files of the classes that have no notes."""
    indexed_ids = list_indexed_server_ids(app.settings)
    for server_id in indexed_ids - list_server_ids(app.database):
        delete_index_files(app.settings, server_id)


def reindex_legacy_notes(
    app: App, class_settings: ClassSettings, progress: ProgressCallback
) -> None:
    """Split and encode the class's legacy notes again. Searches use the old vectors until then."""
    indexer = NoteIndexer(app)
    repository = indexer.get_note_repository(class_settings)
    encoder = indexer.open_encoder(class_settings, progress).encoder
    if not encoder or not (legacy_digests := find_legacy_digests(repository, encoder)):
        return
    cache_key = get_embedding_cache_key(encoder)
    replacements = []
    for digest, note in repository.load_notes().items():
        if digest not in legacy_digests:
            continue
        new_note = _split_at_headings(note)
        vectors = {cache_key: encode_windows(encoder, new_note.passages, progress)}
        if new_note == note:
            repository.save_vectors(digest, vectors)
        else:
            replacements.append((digest, new_note, vectors))
    # Each replacement invalidates the index, so they are saved together, at the end.
    for digest, new_note, vectors in replacements:
        repository.replace_note(digest, new_note, vectors)
    current_settings = app.class_settings.load_settings(class_settings.server_id)
    indexer.rebuild_index(current_settings)
    if current_settings.encoder == class_settings.encoder:
        repository.delete_stale_vectors(cache_key)


def _split_at_headings(note: Note) -> Note:
    """Return a PDF's note with the headings that its text shows. A slide deck keeps its pages."""
    if not note.name.lower().endswith(".pdf"):
        return note
    texts_by_page = {
        int(location.removeprefix("page ")): join_passages(list(passages))
        for location, passages in groupby(note.passages, attrgetter("location"))
    }
    word_count = sum(len(text.split()) for text in texts_by_page.values())
    if word_count <= MAX_SLIDE_WORDS * len(texts_by_page):
        return note
    pages = [texts_by_page.get(number, "") for number in range(1, max(texts_by_page) + 1)]
    return replace(note, passages=split_into_passages(note.name, build_plain_text_sections(pages)))
