"""Schema migrations and their backups. Alembic is imported only to apply a revision."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection, inspect, text

import vectutor_migrations
from vectutor.errors import ConfigurationError

VERSIONS_DIRECTORY = Path(vectutor_migrations.__file__).parent / "versions"
REVISIONS = sorted(path.name.partition("_")[0] for path in VERSIONS_DIRECTORY.glob("[0-9]*.py"))
LATEST_REVISION = REVISIONS[-1]
BACKUP_LIFETIME = timedelta(days=30)
PARTIAL_BACKUP_LIFETIME = timedelta(hours=1)


class MigrationError(ConfigurationError):
    """The database cannot be migrated, and is unusable until the operator acts."""


def get_revision(connection: Connection) -> str | None:
    """Return the schema revision, or None if there is none. Reject one from a newer release."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision not in REVISIONS:
        raise MigrationError(
            f"The database was written by a newer release of vectutor (format {revision}; this "
            f"release reads up to {LATEST_REVISION}). It has not been touched. Upgrade vectutor."
        )
    return revision


def migrate_database(
    connection: Connection, backup_path: Path | None, revision: str = "head"
) -> None:
    """Upgrade to `revision` in the caller's transaction. An error names `backup_path`."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "vectutor_migrations:.")
    try:
        command.upgrade(config, revision)
    except Exception as error:
        backup_notice = (
            f" A copy from before the attempt is at {backup_path}." if backup_path else ""
        )
        raise MigrationError(
            f"Upgrading the database failed and was rolled back: {getattr(error, 'orig', error)}."
            f"{backup_notice} Fix the cause and start again, or go back to the previous release."
        ) from error


def enable_wal(path: Path) -> None:
    """Switch the SQLite database at `path` to write-ahead logging."""
    from filelock import FileLock

    # SQLite ignores the timeout while another process is changing the journal mode.
    lock_path = path.with_name("journal.lock")
    with FileLock(lock_path), closing(sqlite3.connect(path, timeout=60)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")


def get_backup_path(directory: Path, revision: str) -> Path:
    """Return the path of the backup that is made before upgrading from `revision`."""
    return directory / f"before-upgrade-from-{revision}.db"


def expire_backups(directory: Path, now: datetime) -> None:
    """Delete old automatic backups, and partial ones left by a power failure. Keep manual ones."""
    lifetimes = {"before-upgrade-*": BACKUP_LIFETIME, "*.????????.part*": PARTIAL_BACKUP_LIFETIME}
    for pattern, lifetime in lifetimes.items():
        for path in directory.glob(pattern):
            if datetime.fromtimestamp(path.stat().st_mtime, UTC) < now - lifetime:
                path.unlink(missing_ok=True)
