"""The installed models: one file each, written once and memory-mapped afterwards."""

import os
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vectutor.errors import (
    ConfigurationError,
    FileFormatError,
    InvalidOptionError,
    InvalidStateError,
    NotFoundError,
    UnavailableError,
)
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.vectors.importing import BatchCleaner, ImportReport, VectorBatch, VectorFormatError
from vectutor.vectors.model_file import (
    CorruptModelError,
    UnsupportedVersionError,
    read_metadata,
    read_model,
    write_model,
)
from vectutor.vectors.subwords import SubwordVectors
from vectutor.vectors.table import WordVectors

LOADED_HINT_SECONDS = 0.1
MODEL_SUFFIX = ".vectors"
_NAME_PATTERN = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")


class ModelNotInstalledError(NotFoundError):
    """No model with the requested name is visible to the owner."""


class ModelAlreadyInstalledError(InvalidStateError):
    """An intact model already has the requested name. Models are never overwritten."""


class UnreadableModelError(ConfigurationError):
    """An installed model's file is corrupt, from a newer version or not readable."""


@dataclass(frozen=True)
class ModelInfo:
    """A model's metadata. If its file is unreadable, `problem` names the cause and remedy."""

    name: str
    size: int
    dimensions: int
    source: str
    owner: str | None = None
    problem: str | None = None


class FileVersion(NamedTuple):
    """A cache key that changes whenever the file is replaced or modified."""

    path: str
    inode: int
    size: int
    ctime_ns: int


class _ListEntry(NamedTuple):
    added_timestamp: float
    info: ModelInfo


class ModelStore:
    """Public models, and models that only their owner (a class) can see. Names ignore case."""

    def __init__(self, directory: Path) -> None:
        self.directory = Path(directory).absolute()
        self._loaded_models: dict[FileVersion, WordVectors] = {}
        self._corrupt_versions: set[FileVersion] = set()
        self._loaded_until: dict[tuple[str, str | None], float] = {}
        self._load_lock = threading.Lock()

    def list_models(self, owner: str | None = None) -> list[ModelInfo]:
        """Return the models that `owner` may use, oldest first."""
        names = {path.stem.partition("@")[0] for path in self.directory.glob(f"*{MODEL_SUFFIX}")}
        entries = []
        for name in sorted(names):
            if path := self._find_path(name, owner):
                with suppress(FileNotFoundError):  # removed concurrently
                    entries.append(_read_list_entry(Path(path)))
        entries.sort(key=lambda entry: entry.added_timestamp)
        return [entry.info for entry in entries]

    def get_model_info(self, name: str, owner: str | None = None) -> ModelInfo:
        """Return the metadata of model `name` without loading it."""
        return _read_list_entry(Path(self._require_path(name, owner))).info

    def open_model(self, name: str, owner: str | None = None) -> WordVectors:
        """Return model `name`, which is loaded once for each version of its file."""
        version = _get_file_version(self._require_path(name, owner))
        vectors = self._loaded_models.get(version)
        return self._load_model(_normalize_name(name), version) if vectors is None else vectors

    def needs_loading(self, name: str, owner: str | None = None) -> bool:
        """Return whether `open_model` would have to read the model's file."""
        # Only a scheduling hint, so a recent answer will do: each system call releases the GIL.
        if time.monotonic() < self._loaded_until.get((name, owner), 0):
            return False
        path = self._find_path(_normalize_name(name), owner)
        if path is None:
            return False
        if _get_file_version(path) not in self._loaded_models:
            return True
        self._loaded_until[_normalize_name(name), owner] = time.monotonic() + LOADED_HINT_SECONDS
        return False

    def import_file(
        self,
        name: str,
        file: Path | str,
        *,
        limit: int | None = None,
        owner: str | None = None,
        progress: ProgressCallback = ignore_progress,
    ) -> ImportReport:
        """Install the word vector `file`, or its first `limit` words, as model `name`."""
        from vectutor.vectors.file_reader import read_vector_file

        batches = read_vector_file(Path(file), progress)
        return self.save_model(name, batches, Path(file).name, limit=limit, owner=owner)

    def save_model(
        self,
        name: str,
        batches: Generator[VectorBatch],
        source: str,
        *,
        limit: int | None = None,
        owner: str | None = None,
        get_subwords: Callable[[], SubwordVectors | None] | None = None,
    ) -> ImportReport:
        """Install `batches` atomically. They are not consumed unless `name` is available."""
        name = _normalize_name(name)
        if not _NAME_PATTERN.fullmatch(name):
            raise InvalidOptionError(
                f'"{name[:60]}" cannot name a model. Use up to 40 letters, digits, dots, dashes '
                "and underscores, starting with a letter or digit, such as news-300."
            )
        cleaner = BatchCleaner(limit)
        try:
            with closing(batches), self._lock_temporary_file() as temporary_path:
                self._check_name_available(name, owner)
                valid_batches = cleaner.clean_batches(batches)
                metadata = write_model(temporary_path, valid_batches, source, get_subwords)
                temporary_path.replace(self._build_path(name, owner))
        except VectorFormatError as error:
            raise FileFormatError(f"Cannot import {source}: {error}") from error
        except OSError as error:
            raise UnavailableError(
                f"Cannot save {name} in {self.directory}: {error.strerror or error}. "
                "Free disk space or allow writing there, or set VECTUTOR_HOME to another "
                "directory."
            ) from error
        return ImportReport(name, metadata.size, metadata.dimensions, cleaner.format_warnings())

    def remove_model(self, name: str, owner: str | None = None) -> None:
        """Delete the file of model `name`."""
        path = self._require_path(name, owner)
        try:
            Path(path).unlink(missing_ok=True)
        except OSError as error:
            raise UnavailableError(
                f"Cannot delete {path}: {error.strerror}. Stop the bot, or check who owns the file."
            ) from error

    def _load_model(self, name: str, version: FileVersion) -> WordVectors:
        path = Path(version.path)
        with self._load_lock, _translate_file_errors(path):
            # Verifying a corrupt file again on every request would block other loads.
            if version in self._corrupt_versions:
                raise CorruptModelError
            if version not in self._loaded_models:
                self._remove_stale_models(version.path)
                try:
                    self._loaded_models[version] = WordVectors(name, *read_model(path))
                except CorruptModelError:
                    self._corrupt_versions.add(version)
                    raise
            return self._loaded_models[version]

    def _remove_stale_models(self, replaced_path: str) -> None:
        """Drop the cached models whose file is `replaced_path` or has been deleted."""
        for version in list(self._loaded_models):
            if version.path == replaced_path or not Path(version.path).exists():
                del self._loaded_models[version]

    def _build_path(self, name: str, owner: str | None) -> str:
        if owner is not None and not _NAME_PATTERN.fullmatch(owner):
            owner = owner.encode().hex()
        stem = name if owner is None else f"{name}@{owner}"
        return f"{self.directory}{os.sep}{stem}{MODEL_SUFFIX}"

    def _find_path(self, name: str, owner: str | None) -> str | None:
        """Prefer the private model of `owner`, so that a later public one cannot shadow it."""
        if not _NAME_PATTERN.fullmatch(name):
            return None
        paths = (self._build_path(name, owner), self._build_path(name, None))
        return next(filter(os.path.isfile, paths), None)

    def _require_path(self, name: str, owner: str | None) -> str:
        if path := self._find_path(_normalize_name(name), owner):
            return path
        names = ", ".join(model.name for model in self.list_models(owner))
        choices = f"Choose from: {names}. " if names else ""
        raise ModelNotInstalledError(
            f'The model "{name[:60]}" is not installed. {choices}'
            "The operator can add one with `vectutor models add NAME [FILE]`."
        )

    def _check_name_available(self, name: str, owner: str | None) -> None:
        path = self._find_path(name, owner)
        if path is None:
            return
        with _translate_file_errors(Path(path)):
            try:
                read_model(Path(path))
            except CorruptModelError:
                if path == self._build_path(name, owner):
                    return  # reinstalling repairs a corrupt model
                raise
        raise ModelAlreadyInstalledError(
            f"{name} is already installed. Choose another name, or first run "
            f"`vectutor models remove {name}`."
        )

    @contextmanager
    def _lock_temporary_file(self) -> Iterator[Path]:
        """Hold the import lock and yield the temporary path.

        Unlike that of `write_atomically`, the path is fixed, so that each import reclaims the
        space left by a killed one.
        """
        from filelock import FileLock

        self.directory.mkdir(parents=True, exist_ok=True)
        temporary_path = self.directory / ".draft"
        with FileLock(self.directory / ".lock"):
            try:
                yield temporary_path
            finally:
                temporary_path.unlink(missing_ok=True)


@cache
def get_model_store(directory: Path) -> ModelStore:
    """Return the process-wide store for `directory`."""
    return ModelStore(directory)


def _get_file_version(path: str) -> FileVersion:
    status = os.stat(path)  # noqa: PTH116 (called for every command, and pathlib is slow)
    return FileVersion(path, status.st_ino, status.st_size, status.st_ctime_ns)


def _normalize_name(name: str) -> str:
    return name.strip().lower()


def _read_list_entry(path: Path) -> _ListEntry:
    name, _, owner = path.stem.partition("@")
    try:
        with _translate_file_errors(path):
            metadata = read_metadata(path)
    except UnreadableModelError as error:
        # Still listed in order of age, so that no class's default model changes silently.
        info = ModelInfo(name, 0, 0, "", owner or None, str(error))
        return _ListEntry(path.stat().st_mtime, info)
    info = ModelInfo(name, metadata.size, metadata.dimensions, metadata.source, owner or None)
    return _ListEntry(metadata.added_timestamp, info)


@contextmanager
def _translate_file_errors(path: Path) -> Iterator[None]:
    """Convert the errors of reading `path` to `UnreadableModelError`."""
    try:
        yield
    except CorruptModelError as error:
        name, _, owner = path.stem.partition("@")
        command = f"train {name} FILES --server {owner}" if owner else f"add {name} [FILE]"
        raise UnreadableModelError(
            f"The model file {path} is damaged. The operator can restore it from a backup, "
            f"or repair it with `vectutor models {command}`."
        ) from error
    except UnsupportedVersionError as error:
        raise UnreadableModelError(
            f"The model file {path} was written by a newer vectutor. Upgrade vectutor to use it."
        ) from error
    except PermissionError as error:
        raise UnreadableModelError(
            f"The model file {path} cannot be read. Check who owns it."
        ) from error
