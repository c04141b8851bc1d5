"""Fast retries of an interaction's requests after a server error.

discord.py retries after 1 s and then after 3 s more, so two errors would miss the 3 s deadline.
"""

import asyncio
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, cast

import discord
from aiohttp import ClientHandlerType, ClientRequest, ClientResponse, ClientSession, FormData

RETRY_DELAYS_SECONDS = (0.05, 0.15, 0.4)


def enable_fast_retries(interaction: discord.Interaction) -> None:
    """Wrap the session of `interaction` alone, because a host bot shares the session itself."""
    if not isinstance(interaction._session, _RetryingSession):
        interaction._session = cast("ClientSession", _RetryingSession(interaction._session))


@dataclass(frozen=True)
class _RetryingSession:
    """Serves responses and their edits, which are idempotent. Follow-ups do not pass through it."""

    session: ClientSession

    def request(self, method: str, url: str, **arguments: Any) -> Any:
        if not isinstance(arguments.get("data"), FormData):  # uploads are deferred first
            arguments["middlewares"] = (_retry_server_errors,)
        return self.session.request(method, url, **arguments)


async def _retry_server_errors(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
    response = await send(request)
    for delay_seconds in RETRY_DELAYS_SECONDS:
        if response.status < HTTPStatus.INTERNAL_SERVER_ERROR:
            break
        response.release()
        await asyncio.sleep(delay_seconds)
        response = await send(request)
    return response
