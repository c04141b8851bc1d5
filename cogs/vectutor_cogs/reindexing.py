"""Background upkeep of the search indexes."""

import asyncio
import logging
import threading
from concurrent.futures import CancelledError
from contextlib import suppress

from discord.ext import tasks

from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.features.notes.indexer import NoteIndexer
from vectutor.features.notes.reindexing import delete_orphaned_indexes, reindex_legacy_notes
from vectutor.features.notes.repository import list_server_ids
from vectutor_cogs.base import VectutorCog

logger = logging.getLogger(__name__)


class ReindexingCog(VectutorCog, name="vectutor Reindexing"):
    """Re-encodes legacy notes in a thread that pauses whenever commands are waiting."""

    async def cog_load(self) -> None:
        """Start the hourly task."""
        self._is_stopping = threading.Event()
        self._run_lock = threading.Lock()
        self.run_reindexing.start()

    async def cog_unload(self) -> None:
        """Stop the task, and wait until its thread no longer uses the database."""
        self._is_stopping.set()
        self.run_reindexing.cancel()
        await asyncio.to_thread(self._run_lock.acquire)
        self._run_lock.release()

    @tasks.loop(hours=1)
    async def run_reindexing(self) -> None:
        """Run `_reindex_classes` in a thread."""
        try:
            await asyncio.to_thread(self._reindex_classes)
        except DATABASE_ERRORS as error:
            logger.warning("Notes could not be indexed again: %s", format_database_error(error))

    def _reindex_classes(self) -> None:
        app = self.handler.app
        with self._run_lock, suppress(CancelledError):
            self._yield_to_commands()
            delete_orphaned_indexes(app)
            for server_id in sorted(list_server_ids(app.database)):
                self._yield_to_commands()
                class_settings = app.class_settings.load_settings(server_id)
                reindex_legacy_notes(app, class_settings, self._yield_to_commands)
            NoteIndexer(app).install_reranker()

    def _yield_to_commands(self, *_: object) -> None:
        if self._is_stopping.is_set():
            raise CancelledError
        self.handler.scheduler.wait_for_interactive_queues()
