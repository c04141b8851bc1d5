"""Stores button payloads that exceed the length limit of a Discord `custom_id`."""

from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

from sqlalchemy import select

from vectutor.core.tables import buttons
from vectutor.db.database import Database
from vectutor.db.schema import upsert_rows

LOCK_TIMEOUT_SECONDS = 0.5


class SavedPayloads(NamedTuple):
    """The oversized payloads of one reply."""

    server_id: int
    user_id: int
    at: datetime
    payloads: Sequence[str]


def compute_payload_key(user_id: int, payload: str) -> str:
    """Return the key that replaces `payload` in a `custom_id`."""
    return blake2b(f"{user_id} {payload}".encode(), digest_size=16).hexdigest()


def save_payloads(database: Database, replies: Sequence[SavedPayloads]) -> None:
    """Store the payloads of `replies` in one transaction."""
    rows = (
        {
            "server_id": reply.server_id,
            "key": compute_payload_key(reply.user_id, payload),
            "user_id": reply.user_id,
            "at": reply.at,
            "action": payload,
        }
        for reply in replies
        for payload in reply.payloads
    )
    server_ids = [reply.server_id for reply in replies]
    with database.write(LOCK_TIMEOUT_SECONDS, server_ids=server_ids) as connection:
        upsert_rows(connection, buttons, *rows)


def load_payload(database: Database, server_id: int, key: str) -> str | None:
    """Return the payload stored under `key`, or None if it has been deleted."""
    statement = select(buttons.c.action).filter_by(server_id=server_id, key=key)
    with database.read() as connection:
        payload: str | None = connection.scalar(statement)
    return payload
