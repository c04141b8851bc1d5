"""Per-class settings. Each Discord server is one class."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from vectutor.core.tables import classes
from vectutor.core.word_filter import WordFilter, get_word_filter
from vectutor.db.database import Database
from vectutor.db.errors import DATABASE_ERRORS
from vectutor.db.schema import upsert_rows
from vectutor.errors import UnavailableError

PRACTICE_SERVER_ID = 0
SAMPLE_SERVER_ID = 1
CACHE_SECONDS = 1.0
SETTINGS_UNAVAILABLE_MESSAGE = (
    "The bot cannot read this class's settings just now, so it cannot answer, and nothing was "
    "saved. Please try again in a moment, and tell whoever runs the bot if this continues."
)


@dataclass(frozen=True)
class ClassSettings:
    """One row of `classes`."""

    server_id: int
    model: str | None = None
    encoder: str | None = None
    search_handbook: bool = True
    time_zone: str = "UTC"
    staff_roles: tuple[int, ...] = ()
    public_channels: tuple[int, ...] = ()
    masked_words: tuple[str, ...] = ()
    allowed_words: tuple[str, ...] = ()
    retention_days: int | None = None

    @property
    def zone(self) -> ZoneInfo:
        """The class's time zone."""
        return ZoneInfo(self.time_zone)

    @property
    def word_filter(self) -> WordFilter:
        """The packaged word filter with the class's additions and exceptions."""
        return get_word_filter(self.masked_words, self.allowed_words)

    @property
    def strict_word_filter(self) -> WordFilter:
        """`word_filter` plus the terms for sexual violence, for words that a model chooses."""
        return get_word_filter(self.masked_words, self.allowed_words, is_strict=True)

    def to_row(self) -> dict[str, Any]:
        """Serialize to a row of `classes`."""
        return {
            "server_id": self.server_id,
            "model": self.model,
            "encoder": self.encoder,
            "search_handbook": self.search_handbook,
            "time_zone": self.time_zone,
            "staff_roles": self.staff_roles,
            "public_channels": self.public_channels,
            "masked_words": self.masked_words,
            "allowed_words": self.allowed_words,
            "retention_days": self.retention_days,
        }

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from a row of `classes`."""
        return cls(
            server_id=row["server_id"],
            model=row["model"],
            encoder=row["encoder"],
            search_handbook=row["search_handbook"],
            time_zone=row["time_zone"],
            staff_roles=tuple(row["staff_roles"]),
            public_channels=tuple(row["public_channels"]),
            masked_words=tuple(row["masked_words"]),
            allowed_words=tuple(row["allowed_words"]),
            retention_days=row["retention_days"],
        )


class _CacheEntry(NamedTuple):
    settings: ClassSettings
    expires_at: float


class ClassSettingsStore:
    """Loads and updates class settings. Expired cache entries are kept as a fallback."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._cache: dict[int, _CacheEntry] = {}
        self._has_cached_every_class = False

    def load_settings(self, server_id: int) -> ClassSettings:
        """Read a class's settings from the database, without creating a missing database."""
        if self._database.is_missing:
            return ClassSettings(server_id)
        with self._database.read() as connection:
            return self._cache_settings(_select_settings(connection, server_id))

    def get_cached_settings(self, server_id: int) -> ClassSettings:
        """Return settings at most `CACHE_SECONDS` old, or the last known on a database error.

        If none are known, raise `UnavailableError`: the defaults would reveal masked words. The
        terminal's practice class has no audience, so it gets the defaults.
        """
        entry = self._cache.get(server_id)
        if entry and time.monotonic() < entry.expires_at:
            return entry.settings
        try:
            return self.load_settings(server_id)
        except DATABASE_ERRORS as error:
            if not (entry or self._has_cached_every_class or server_id == PRACTICE_SERVER_ID):
                raise UnavailableError(SETTINGS_UNAVAILABLE_MESSAGE) from error
            return self._cache_settings(self.peek_settings(server_id))

    def peek_settings(self, server_id: int) -> ClassSettings:
        """Return the last known settings without I/O, so the event loop may call it."""
        entry = self._cache.get(server_id)
        return entry.settings if entry else ClassSettings(server_id)

    def list_settings(self) -> list[ClassSettings]:
        """Read and cache the settings of every class."""
        with self._database.read() as connection:
            rows = connection.execute(select(classes)).mappings()
            all_settings = [self._cache_settings(ClassSettings.from_row(row)) for row in rows]
        self._has_cached_every_class = True
        return all_settings

    def update_settings(
        self, server_id: int, update: Callable[[ClassSettings], ClassSettings]
    ) -> ClassSettings:
        """Replace a class's settings with `update(settings)` in one transaction."""
        with self._database.write(server_ids=[server_id]) as connection:
            settings = update(_select_settings(connection, server_id))
            upsert_rows(connection, classes, settings.to_row())
        return self._cache_settings(settings)

    def _cache_settings(self, settings: ClassSettings) -> ClassSettings:
        self._cache[settings.server_id] = _CacheEntry(settings, time.monotonic() + CACHE_SECONDS)
        return settings


def pin_model(connection: Connection, server_id: int, model: str) -> None:
    """Set a class's model if it has none, so that later installations do not change it."""
    upsert_rows(connection, classes, ClassSettings(server_id).to_row(), keep_existing=True)
    is_unpinned = (classes.c.server_id == server_id) & classes.c.model.is_(None)
    connection.execute(classes.update().where(is_unpinned).values(model=model))


def _select_settings(connection: Connection, server_id: int) -> ClassSettings:
    statement = select(classes).where(classes.c.server_id == server_id)
    row = connection.execute(statement).mappings().first()
    return ClassSettings.from_row(row) if row else ClassSettings(server_id)
