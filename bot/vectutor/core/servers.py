"""The Discord servers that the bot has joined, and whether it may serve them."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from vectutor.core.tables import servers
from vectutor.db.schema import upsert_rows


@dataclass(frozen=True)
class Server:
    """One row of `servers`."""

    server_id: int
    name: str | None
    """None until the bot has seen the server."""
    is_approved: bool
    left_at: datetime | None


def record_server(connection: Connection, server_id: int, name: str, *, approve: bool) -> Server:
    """Record that the bot is in a server. An earlier approval is kept even without `approve`."""
    stored_server = find_server(connection, server_id)
    is_approved = approve or bool(stored_server and stored_server.is_approved)
    server = Server(server_id, name, is_approved, left_at=None)
    if server != stored_server:
        row = {"server_id": server_id, "name": name, "is_approved": is_approved, "left_at": None}
        upsert_rows(connection, servers, row)
    return server


def mark_left(connection: Connection, server_id: int, now: datetime) -> None:
    """Record that the bot is no longer in a server, keeping an earlier `left_at`."""
    statement = servers.update().filter_by(server_id=server_id, left_at=None)
    connection.execute(statement.values(left_at=now))


def approve_server(connection: Connection, server_id: int) -> None:
    """Allow the bot to serve a server, which it need not have joined yet."""
    upsert_rows(connection, servers, {"server_id": server_id, "is_approved": True})


def has_left(connection: Connection, server_id: int) -> bool:
    """Return whether the bot was in a server and no longer is."""
    server = find_server(connection, server_id)
    return bool(server and server.left_at)


def find_server(connection: Connection, server_id: int) -> Server | None:
    """Return a server's record, or None if there is none."""
    row = connection.execute(select(servers).filter_by(server_id=server_id)).first()
    return Server(*row) if row else None


def list_servers(connection: Connection) -> list[Server]:
    """Return every recorded server, in order of id."""
    statement = select(servers).order_by(servers.c.server_id)
    return [Server(*row) for row in connection.execute(statement)]
