"""The hourly maintenance task."""

import logging
from datetime import datetime, timedelta
from functools import partial

from vectutor.core.app import App
from vectutor.core.erasure import expire_queries
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.db.migration import expire_backups
from vectutor.features.privacy.deletion import delete_records, try_scrub

logger = logging.getLogger(__name__)


def run_maintenance(app: App, now: datetime) -> None:
    """Expire backups, flush the query spool, apply retention periods and run a pending scrub."""
    try:
        expire_backups(app.settings.backups_directory, now)
        app.query_log.flush_spool()
        for settings in app.class_settings.list_settings():
            if settings.retention_days:
                cutoff = now - timedelta(days=settings.retention_days)
                delete = partial(expire_queries, server_id=settings.server_id, before=cutoff)
                delete_records(app, settings.server_id, delete)
        try_scrub(app)
    except DATABASE_ERRORS as error:
        logger.error(
            "Maintenance failed, so expired records may remain: %s", format_database_error(error)
        )
