"""Conversion of local paths to `Upload`s."""

from collections.abc import Iterable
from pathlib import Path

from vectutor.core.options import Upload
from vectutor.errors import NotFoundError, UnavailableError

HIDDEN_PREFIXES = (".", "~$")  # "~$" starts the name of an Office lock file


def open_upload(path_text: str) -> Upload:
    """Return the file at `path_text`, which may be quoted."""
    path = _parse_path(path_text)
    return _build_upload(path, path.name)


def open_uploads(path_texts: Iterable[str]) -> list[Upload]:
    """Return the files at `path_texts`. A directory expands to its visible files, recursively."""
    uploads = []
    for path in map(_parse_path, path_texts):
        if path.is_dir():
            uploads.extend(_list_directory_uploads(path))
        else:
            uploads.append(_build_upload(path, path.name))
    return uploads


def _parse_path(text: str) -> Path:
    return Path(text.strip().strip("\"'")).expanduser()


def _list_directory_uploads(directory: Path) -> list[Upload]:
    """Return the visible files under `directory`, each named by its relative path."""
    uploads = []
    for path in sorted(directory.rglob("*")):
        relative_path = path.relative_to(directory)
        is_hidden = any(part.startswith(HIDDEN_PREFIXES) for part in relative_path.parts)
        if path.is_file() and not is_hidden:
            uploads.append(_build_upload(path, relative_path.as_posix()))
    if not uploads:
        raise NotFoundError(f"The directory {directory} has no files in it.")
    return uploads


def _build_upload(path: Path, name: str) -> Upload:
    if not path.is_file():
        raise NotFoundError(f"There is no file {path}. Check the path.")

    def read_file() -> bytes:
        try:
            return path.read_bytes()
        except OSError as error:
            raise UnavailableError(f"Cannot read {path}: {error.strerror}.") from error

    return Upload(name, path.stat().st_size, read_file)
