"""The directory of installed sentence encoders, which also holds the reranker."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from cachetools import TTLCache

from vectutor.errors import ConfigurationError, Mistake, NotFoundError, UnavailableError
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.search.encoders import DEFAULT_ENCODER, METADATA_FILE, Encoder, EncoderMetadata
from vectutor.search.reranker import RERANKER_NAME, Reranker

DOWNLOAD_RETRY_SECONDS = 600
RERANKER_RETRY_SECONDS = 3000
RERANKER_FAILURE_FILE = ".reranker-failed"


class CorruptEncoderError(ConfigurationError):
    """The files of the installed encoder `name` cannot be loaded."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"The files of the encoder {name} are damaged, or from another release. "
            "The operator can install it again with `vectutor encoders add`."
        )


class EncoderStore:
    """The encoders installed in `directory`, each loaded at most once."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._loaded_encoders: dict[str, Encoder] = {}
        self._reranker: Reranker | None = None
        self._lock = threading.Lock()
        self._download_errors: TTLCache[str, str] = TTLCache(1, DOWNLOAD_RETRY_SECONDS)

    def list_names(self) -> list[str]:
        """Return the sorted names of the installed encoders."""
        return sorted(path.parent.name for path in self.directory.glob(f"[!.]*/{METADATA_FILE}"))

    def resolve_name(self, name: str) -> str:
        """Return the installed or default name that matches `name`, ignoring case and publisher."""
        folded_name = name.strip().rpartition("/")[2].casefold()
        choices = sorted({DEFAULT_ENCODER, *self.list_names()})
        for choice in choices:
            if choice.casefold() == folded_name:
                return choice
        raise NotFoundError(
            f"No encoder called {name} is installed. Choose from {', '.join(choices)}, "
            "or ask the bot's operator to run `vectutor encoders add`."
        )

    def read_metadata(self, name: str) -> EncoderMetadata:
        """Read the metadata of the encoder `name` without loading its model."""
        try:
            return EncoderMetadata.from_directory(self.directory / name)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise CorruptEncoderError(name) from error

    def is_loaded(self, name: str | None = None) -> bool:
        """Return whether `open_encoder(name)` would return without reading any file."""
        return (name or DEFAULT_ENCODER) in self._loaded_encoders

    def open_encoder(
        self, name: str | None = None, progress: ProgressCallback = ignore_progress
    ) -> Encoder:
        """Return the encoder `name`, or the default one, which is downloaded on first use."""
        name = name or DEFAULT_ENCODER
        if encoder := self._loaded_encoders.get(name):
            return encoder
        with self._lock:
            installed_name = self.resolve_name(name)
            encoder = self._loaded_encoders.get(installed_name)
            if encoder is None:
                encoder = self._load_encoder(installed_name, progress)
            self._loaded_encoders.update({name: encoder, installed_name: encoder})
        return encoder

    def add_encoder(self, source: str, progress: ProgressCallback = ignore_progress) -> str:
        """Install or replace an encoder from a directory or the Hub, and return its name."""
        from vectutor.search.encoder_install import install_encoder

        name = install_encoder(source, self.directory, progress)
        self._loaded_encoders.pop(name, None)
        return name

    def has_reranker(self) -> bool:
        """Return whether the reranker is installed."""
        return (self.directory / RERANKER_NAME).is_dir()

    def find_reranker(self) -> Reranker | None:
        """Return the reranker if it is installed and intact. This never downloads it."""
        if self._reranker is None and self.has_reranker():
            with suppress(Mistake):
                self.open_reranker()
        return self._reranker

    def open_reranker(self, progress: ProgressCallback = ignore_progress) -> Reranker:
        """Return the reranker, which is downloaded if it is missing."""
        if not self.has_reranker():
            self._download_reranker(progress)
        with self._lock:
            try:
                self._reranker = self._reranker or Reranker(self.directory / RERANKER_NAME)
            except Exception as error:  # onnxruntime's errors share no narrower base class
                raise CorruptEncoderError(RERANKER_NAME) from error
            return self._reranker

    def add_reranker(self, source: str, progress: ProgressCallback = ignore_progress) -> None:
        """Install or replace the reranker from a directory or the Hub."""
        from vectutor.search.encoder_install import install_reranker

        install_reranker(source, self.directory, progress)
        self._reranker = None

    def _download_reranker(self, progress: ProgressCallback) -> None:
        """Record a failure on disk, so that each run of the command line does not retry it."""
        failure_path = self.directory / RERANKER_FAILURE_FILE
        with suppress(OSError):
            if time.time() - failure_path.stat().st_mtime < RERANKER_RETRY_SECONDS:
                raise UnavailableError("The reranker is missing. Run `vectutor encoders add`.")
        try:
            self.add_reranker(RERANKER_NAME, progress)
        except Mistake:
            with suppress(OSError):
                failure_path.touch()
            raise

    def _load_encoder(self, name: str, progress: ProgressCallback) -> Encoder:
        if name not in self.list_names():
            self._install_default_encoder(progress)
        try:
            return Encoder(self.directory / name)
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise CorruptEncoderError(name) from error

    def _install_default_encoder(self, progress: ProgressCallback) -> None:
        """Download the default encoder. A failure is cached, so that searches do not retry it."""
        if message := self._download_errors.get(DEFAULT_ENCODER):
            raise UnavailableError(message)
        try:
            self.add_encoder(DEFAULT_ENCODER, progress)
        except Mistake as error:
            self._download_errors[DEFAULT_ENCODER] = str(error)
            raise
