"""`vectutor servers`."""

from typing import Annotated

from vectutor.core.command import Access, define_command
from vectutor.core.options import Option
from vectutor.core.reply import Reply, Table
from vectutor.core.request import Request
from vectutor.core.servers import Server, approve_server, list_servers
from vectutor.errors import InvalidOptionError

MAX_SERVER_ID = 2**63 - 1


@define_command("servers", "List the bot's Discord servers, or approve one", access=Access.OPERATOR)
def show_servers(
    request: Request,
    approve: Annotated[str | None, Option("The id of a server that may use the bot")] = None,
) -> Reply:
    """List the recorded servers, after approving the one whose id is `approve`."""
    if approve:
        if not approve.isdecimal() or int(approve) > MAX_SERVER_ID:
            raise InvalidOptionError(
                "approve must be a server's id. `vectutor servers` lists them."
            )
        with request.app.database.write(server_ids=[int(approve)]) as connection:
            approve_server(connection, int(approve))
    with request.database.read() as connection:
        servers = list_servers(connection)
    rows = [
        [str(server.server_id), _get_status(server), server.name or "(not seen yet)"]
        for server in servers
    ]
    footnotes = []
    if not all(server.is_approved or server.left_at for server in servers):
        footnotes.append("To serve a waiting server, run `vectutor servers --approve ID`.")
    data = [
        {"server_id": str(server.server_id), "name": server.name, "status": _get_status(server)}
        for server in servers
    ]
    return Reply(
        f"Server {approve} is approved" if approve else "Servers",
        [Table(["id", "status", "name"], rows) if rows else "The bot has joined no server yet."],
        footnotes,
        data={"servers": data},
    )


def _get_status(server: Server) -> str:
    if server.left_at:
        return "left"
    return "approved" if server.is_approved else "waiting"
