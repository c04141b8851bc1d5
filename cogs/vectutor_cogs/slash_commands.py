"""Registration of the slash commands in the bot's command tree."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from discord import app_commands
from discord.ext import commands

from vectutor.discord_ui.interaction_handler import InteractionHandler
from vectutor.discord_ui.responder import DELIVERY_ERRORS
from vectutor.discord_ui.slash import build_slash_command
from vectutor_cogs.base import VectutorCog

logger = logging.getLogger(__name__)


class SlashCommandsCog(VectutorCog, name="vectutor SlashCommands"):
    """Adds every slash command of the registry to the command tree."""

    def __init__(self, bot: commands.Bot, handler: InteractionHandler) -> None:
        super().__init__(bot, handler)
        self._added_names: list[str] = []

    async def cog_load(self) -> None:
        """Add each top-level command and group, with a prefix if the host bot uses its name."""
        declared_commands = self.handler.app.registry.commands.values()
        first_words = {command.name.split()[0] for command in declared_commands if command.is_slash}
        for first_word in sorted(first_words):
            name = first_word
            if self.bot.tree.get_command(first_word):
                name = f"vectutor-{first_word}"
                self.handler.renamed_commands[first_word] = name
                logger.warning("This bot already has /%s, so vectutor's is /%s.", first_word, name)
            self.bot.tree.add_command(build_slash_command(self.handler, first_word, name))
            self._added_names.append(name)

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        """Fetch the commands' ids if a host bot, which syncs them itself, has not supplied any."""
        if not self.handler.command_ids:
            with suppress(*DELIVERY_ERRORS):  # without ids, command names stay plain text
                await self.on_vectutor_commands_synced(await self.bot.tree.fetch_commands())

    @commands.Cog.listener()
    async def on_vectutor_commands_synced(self, synced: Sequence[app_commands.AppCommand]) -> None:
        """Store the ids that command mentions need. A subcommand has the id of its group."""
        ids = {command.name: command.id for command in synced if command.name in self._added_names}
        for command in self.bot.tree.walk_commands():
            first_word = command.qualified_name.split()[0]
            if first_word in ids and not isinstance(command, app_commands.Group):
                self.handler.command_ids[command.qualified_name] = ids[first_word]

    async def cog_unload(self) -> None:
        """Drain interactions, then remove the commands.

        The commands stay in the tree during the drain, so that a new one gets the restart message.
        """
        await self.handler.drain_interactions()
        for name in self._added_names:
            self.bot.tree.remove_command(name)
