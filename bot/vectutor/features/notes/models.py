"""Course notes, their limits and name resolution."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from pathlib import PurePosixPath

import orjson

from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.search.passages import Passage

READER_VERSION = 2
"""Version 1 is that of release 0.1.0, which did not read a PDF's fonts."""
MAX_PASSAGES = 60_000
MAX_FILES = 5_000


@dataclass(frozen=True)
class Note:
    """One file of course material."""

    name: str
    passages: list[Passage]
    reader_version: int = READER_VERSION

    @property
    def serialized_passages(self) -> bytes:
        """The JSON that is stored in `notes.passages`."""
        return orjson.dumps([passage.to_json() for passage in self.passages])

    @property
    def digest(self) -> str:
        """A hash of everything that a search can show of this note."""
        return hashlib.sha256(self.name.encode() + self.serialized_passages).hexdigest()[:24]


@dataclass(frozen=True)
class NoteSummary:
    """A note's metadata, without its text."""

    name: str
    passage_count: int
    added_at: datetime
    reader_version: int

    @property
    def is_outdated(self) -> bool:
        """Whether the current reader would get more from the original file."""
        return self.reader_version < READER_VERSION and not self.name.lower().endswith(".txt")


def resolve_note_name(text: str, names: list[str]) -> str:
    """Return the name that `text` matches, ignoring case and an omitted directory or suffix."""
    if text in names:
        return text
    normalized_text = _normalize_name(text)
    for get_variant in (PurePosixPath.as_posix, attrgetter("name"), attrgetter("stem")):
        matches = [
            name
            for name in names
            if get_variant(PurePosixPath(_normalize_name(name))) == normalized_text
        ]
        if len(matches) > 1:
            raise InvalidOptionError(
                f"{text} could be {' or '.join(matches[:5])}. Give the whole name."
            )
        if matches:
            return matches[0]
    raise NotFoundError(f"There is no file called {text} in the notes. /notes list shows them all.")


def _normalize_name(name: str) -> str:
    return name.casefold().replace(" ", "_")  # Discord replaces the spaces in an upload's name
