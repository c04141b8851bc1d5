"""Deletes records, then scrubs the database so that their text leaves the disk."""

import logging
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from uuid import uuid4

from vectutor.core.app import App
from vectutor.core.workers import FILE_LIMITS, run_in_worker
from vectutor.db import Connection
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.db.migration import BACKUP_LIFETIME
from vectutor.db.scrub import scrub_database
from vectutor.errors import LimitExceededError

logger = logging.getLogger(__name__)

DeleteFunction = Callable[[Connection], int | None]
"""Deletes rows and returns their count, or None if it does not count them."""

BACKUPS_NOTICE = (
    "A backup made earlier may still hold it. The bot's own, made before an upgrade, are deleted "
    f"after {BACKUP_LIFETIME.days} days; ask whoever runs the bot about theirs."
)
SCRUB_PENDING_NOTICE = (
    "The database is busy, so the space it took on disk will be wiped within the hour."
)
POSTGRES_NOTICE = (
    "The bot keeps its records in PostgreSQL, whose files, logs and backups may hold a copy of "
    "deleted text until they are overwritten. Ask whoever runs the bot how long that takes."
)
SCRUB_MARKER_PREFIX = "wipe-pending"
SCRUB_TIMEOUT_SECONDS = 5.0
SCRUB_LIMITS = replace(
    FILE_LIMITS, activity="Wiping deleted text", remedy="Check the disk.", timeout_seconds=600
)


def delete_and_vacuum(app: App, server_id: int, delete: DeleteFunction) -> list[str]:
    """Run `delete`, scrub the files, and return notices of where the data may still exist."""
    delete_records(app, server_id, delete)
    if not try_scrub(app):
        return [SCRUB_PENDING_NOTICE, BACKUPS_NOTICE]
    return [get_copies_notice(app)]


def get_copies_notice(app: App) -> str:
    """Return the notice of where deleted data may remain on this kind of database."""
    return BACKUPS_NOTICE if app.database.sqlite_path else POSTGRES_NOTICE


def delete_records(app: App, server_id: int, delete: DeleteFunction) -> None:
    """Run `delete` in a transaction. Unless it returns 0, remove saved charts and mark a scrub."""
    app.query_log.flush_spool()
    with app.database.write(server_ids=[server_id]) as connection:
        if delete(connection) == 0:
            return
        if app.database.sqlite_path:
            # Created before the commit, so that a crash only postpones the scrub.
            app.settings.home.mkdir(parents=True, exist_ok=True)
            (app.settings.home / f"{SCRUB_MARKER_PREFIX}-{uuid4().hex}").touch()
    shutil.rmtree(app.get_picture_directory(server_id), ignore_errors=True)


def try_scrub(app: App) -> bool:
    """Scrub the SQLite files if a deletion requires it. Return False if that is still pending."""
    path = app.database.sqlite_path
    markers = list(app.settings.home.glob(f"{SCRUB_MARKER_PREFIX}*"))
    if not path or not markers:
        return True
    try:
        run_in_worker(partial(scrub_database, path.absolute(), SCRUB_TIMEOUT_SECONDS), SCRUB_LIMITS)
    except (LimitExceededError, *DATABASE_ERRORS) as error:
        logger.warning("Deleted text is still on disk: %s", format_database_error(error))
        return False
    for marker in markers:
        marker.unlink(missing_ok=True)
    return True
