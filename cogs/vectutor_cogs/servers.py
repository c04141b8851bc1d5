"""The record of the servers that the bot is in."""

import asyncio

import discord
from discord.ext import commands

from vectutor_cogs.base import VectutorCog


class ServersCog(VectutorCog, name="vectutor Servers"):
    """Passes each change of membership to the `ServerGate`."""

    _startup_task: asyncio.Task[None] | None = None

    async def cog_load(self) -> None:
        """Record the current servers if `on_ready` has already fired."""
        if self.bot.is_ready():
            self._startup_task = asyncio.create_task(self.on_ready())

    async def cog_unload(self) -> None:
        """Stop recording."""
        if self._startup_task:
            self._startup_task.cancel()

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        """Record the servers that added or removed the bot while it was offline."""
        if not self.bot.intents.guilds:
            return
        await self.handler.server_gate.record_missed_departures(self.bot)
        for guild in self.bot.guilds:
            if not guild.unavailable:
                await self.handler.server_gate.record_guild(self.bot, guild)

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        """Record a new server."""
        await self.handler.server_gate.record_guild(self.bot, guild)

    @commands.Cog.listener()
    async def on_guild_update(self, before: discord.Guild, after: discord.Guild) -> None:
        """Record a server's new name."""
        if before.name != after.name:
            await self.handler.server_gate.record_guild(self.bot, after)

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        """Record that the bot has left a server."""
        await self.handler.server_gate.record_departure(guild.id)
