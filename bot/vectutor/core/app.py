"""The stores and caches that all commands in a process share."""

import logging
from collections.abc import Hashable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from vectutor.core.class_settings import ClassSettingsStore
from vectutor.core.index_cache import SearchIndexCache
from vectutor.core.query_log import QueryLog
from vectutor.db.database import Database
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.search.encoder_store import EncoderStore
from vectutor.settings import Settings
from vectutor.vectors.store import get_model_store

if TYPE_CHECKING:
    from vectutor.core.hooks import QuizPublisher
    from vectutor.core.registry import Registry

MAX_CACHED_LAB_RESULTS = 64
PREFERRED_MODEL = "glove-100"

logger = logging.getLogger(__name__)


class App:
    """The process's settings, registry, database, stores and caches."""

    def __init__(self, settings: Settings, registry: Registry) -> None:
        self.settings = settings
        self.registry = registry
        self.database = Database(settings)
        self.class_settings = ClassSettingsStore(self.database)
        self.query_log = QueryLog(self.database, settings.home / "unsaved-queries")
        self.models = get_model_store(settings.models_directory)
        self.encoders = EncoderStore(settings.encoders_directory)
        self.search_indexes = SearchIndexCache()
        self.lab_results: LRUCache[Hashable, Any] = LRUCache(MAX_CACHED_LAB_RESULTS)
        self.publish_quiz: QuizPublisher | None = None
        """Set by the Discord front end; None in the terminal."""
        self.exit_stack = ExitStack()
        """Resources that `close` releases."""
        self._default_model: str | None = None

    def open_database(self) -> None:
        """Open the database. A storage error is only logged, but `MigrationError` propagates."""
        try:
            self.database.open()
        except DATABASE_ERRORS as error:
            logger.error(
                "The database cannot be opened: %s. Run `vectutor doctor`.",
                format_database_error(error),
            )

    def get_default_model(self, progress: ProgressCallback = ignore_progress) -> str:
        """Return the model for a class that has none, installing it on a first run."""
        self._default_model = self._default_model or self._resolve_default_model(progress)
        return self._default_model

    def get_picture_directory(self, server_id: int) -> Path:
        """Return the directory where the terminal saves a class's charts."""
        return self.settings.home / "pictures" / str(server_id)

    def close(self) -> None:
        """Save the log entries that are held in memory, and release the database."""
        with self.exit_stack:
            self.query_log.try_flush_buffer()
            self.database.close()

    def _resolve_default_model(self, progress: ProgressCallback) -> str:
        installed_names = [model.name for model in self.models.list_models()]
        configured_name = self.settings.model
        if configured_name and configured_name in installed_names:
            return configured_name
        if installed_names and not configured_name:
            return PREFERRED_MODEL if PREFERRED_MODEL in installed_names else installed_names[0]

        # Imported late, because only a first run needs the download code.
        from vectutor.vectors.catalogue import ensure_default_model, install_model

        if not configured_name:
            return ensure_default_model(self.models, logger.warning, progress)
        install_model(self.models, configured_name, progress)
        return configured_name
