"""Decides which servers the bot serves, and records those that it joins and leaves."""

import asyncio
import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime

import discord
from cachetools import TTLCache

from vectutor.core.class_settings import PRACTICE_SERVER_ID, SAMPLE_SERVER_ID
from vectutor.core.servers import find_server, list_servers, mark_left, record_server
from vectutor.db.database import Database
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.discord_ui.responder import DELIVERY_ERRORS
from vectutor.errors import PermissionDeniedError, UnavailableError

logger = logging.getLogger(__name__)

OWNER_CHECK_SECONDS = 60
MAX_CACHED_CHECKS = 10_000
NOT_APPROVED_MESSAGE = (
    "This bot does not serve this server yet. Its operator can approve the server with "
    "`vectutor servers --approve {server_id}`."
)
CHECK_FAILED_MESSAGE = "Discord did not answer the bot just now. Please try again in a moment."


class ServerGate:
    """Approves a new server if the application is private or its owner is a member."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._approved_ids: set[int] = set()
        self._owner_checks: TTLCache[int, asyncio.Task[bool]] = TTLCache(
            MAX_CACHED_CHECKS, OWNER_CHECK_SECONDS
        )

    async def require_approval(self, client: discord.Client, guild: discord.Guild) -> None:
        """Raise `PermissionDeniedError` unless the bot may serve `guild`."""
        if guild.id in self._approved_ids:
            return
        try:
            is_approved = await self._check_approval(client, guild)
        except DELIVERY_ERRORS as error:
            raise UnavailableError(CHECK_FAILED_MESSAGE) from error
        if not is_approved:
            raise PermissionDeniedError(NOT_APPROVED_MESSAGE.format(server_id=guild.id))

    async def record_guild(self, client: discord.Client, guild: discord.Guild) -> None:
        """Record the bot's membership of `guild`, its name and any approval."""
        with suppress(*DELIVERY_ERRORS):  # the next interaction repeats the check
            if not await self._check_approval(client, guild):
                logger.warning(
                    "Server %s is not served: the application is public, and its owner is not a "
                    "member. To serve it, run `vectutor servers --approve %s`.",
                    guild.id,
                    guild.id,
                )
        await _run_in_thread(self._save_guild, guild)

    async def record_departure(self, server_id: int) -> None:
        """Record that the bot has left `server_id`."""
        await _run_in_thread(self._mark_left, server_id, discord.utils.utcnow())

    async def record_missed_departures(self, client: discord.Client) -> None:
        """Record the servers on the shards of `client` that removed it while it was offline."""
        shard_count = client.shard_count or 1
        shard_ids = getattr(client, "shard_ids", None) or (
            range(shard_count) if client.shard_id is None else [client.shard_id]
        )
        present_ids = {PRACTICE_SERVER_ID, SAMPLE_SERVER_ID, *(guild.id for guild in client.guilds)}
        await _run_in_thread(
            self._mark_absent, present_ids, shard_ids, shard_count, discord.utils.utcnow()
        )

    async def _check_approval(self, client: discord.Client, guild: discord.Guild) -> bool:
        if guild.id in self._approved_ids or await asyncio.to_thread(self._load_approval, guild.id):
            self._approved_ids.add(guild.id)
            return True
        if guild.id not in self._owner_checks:  # concurrent interactions share one check
            self._owner_checks[guild.id] = asyncio.create_task(self._approve_guild(client, guild))
        try:
            return await asyncio.shield(self._owner_checks[guild.id])
        except DELIVERY_ERRORS:
            self._owner_checks.pop(guild.id, None)
            raise

    async def _approve_guild(self, client: discord.Client, guild: discord.Guild) -> bool:
        application = await client.application_info()
        if application.bot_public and not await _has_owner(guild, application):
            return False
        self._approved_ids.add(guild.id)
        await _run_in_thread(self._save_guild, guild)
        return True

    def _load_approval(self, server_id: int) -> bool:
        with suppress(*DATABASE_ERRORS), self._database.read() as connection:
            server = find_server(connection, server_id)
            return bool(server and server.is_approved)
        return False

    def _save_guild(self, guild: discord.Guild) -> None:
        with self._database.write(server_ids=[guild.id]) as connection:
            record_server(connection, guild.id, guild.name, approve=guild.id in self._approved_ids)

    def _mark_left(self, server_id: int, now: datetime) -> None:
        with self._database.write(server_ids=[server_id]) as connection:
            mark_left(connection, server_id, now)

    def _mark_absent(
        self,
        present_ids: Collection[int],
        shard_ids: Collection[int],
        shard_count: int,
        now: datetime,
    ) -> None:
        with self._database.read() as connection:
            servers = list_servers(connection)
        for server in servers:
            is_on_shard = (server.server_id >> 22) % shard_count in shard_ids
            if is_on_shard and not server.left_at and server.server_id not in present_ids:
                self._mark_left(server.server_id, now)


async def _has_owner(guild: discord.Guild, application: discord.AppInfo) -> bool:
    """Return whether the application's owner, or the owner of its team, is in `guild`."""
    owner_id = (application.team and application.team.owner_id) or application.owner.id
    try:
        return bool(guild.get_member(owner_id) or await guild.fetch_member(owner_id))
    except discord.NotFound:
        return False


async def _run_in_thread[*Arguments](
    function: Callable[[*Arguments], None], *arguments: *Arguments
) -> None:
    """Call `function` off the event loop. A database error is only logged."""
    try:
        await asyncio.to_thread(function, *arguments)
    except DATABASE_ERRORS as error:
        logger.warning("The server list was not updated: %s", format_database_error(error))
