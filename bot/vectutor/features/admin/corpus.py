"""Extracts training text from files. The document readers are imported only when needed."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath

from vectutor.core.options import Upload
from vectutor.core.workers import run_in_worker
from vectutor.errors import FileFormatError, Mistake

PLAIN_TEXT_SUFFIXES = ("", ".txt")


def select_supported_files(files: Sequence[Upload]) -> list[Upload]:
    """Return the files that `read_corpus_file` supports, which must be at least one."""
    from vectutor.search.documents import READERS_BY_SUFFIX, is_supported_document

    supported = [file for file in files if _is_plain_text(file) or is_supported_document(file.name)]
    if not supported:
        raise FileFormatError(
            f"None of those files has a supported format. Use any of {' '.join(READERS_BY_SUFFIX)}."
        )
    return supported


def read_corpus_file(file: Upload) -> str:
    """Return the text of `file`, or raise `FileFormatError` with its name."""
    from vectutor.features.notes.uploads import DOCUMENT_LIMITS
    from vectutor.search.chunking import join_passages
    from vectutor.search.documents import read_document
    from vectutor.search.documents.contents import decode_text_file, reject_garbled_text

    content = file.read_bytes()
    try:
        if _is_plain_text(file):  # a corpus may exceed the length limit of `read_document`
            text = decode_text_file(content)
            reject_garbled_text(text)
            return text
        document = run_in_worker(partial(read_document, file.name, content), DOCUMENT_LIMITS)
        return join_passages(document.passages, "\n\n")
    except Mistake as error:
        raise FileFormatError(f"{file.name}: {error}") from error


def _is_plain_text(file: Upload) -> bool:
    return PurePath(file.name).suffix.lower() in PLAIN_TEXT_SUFFIXES
