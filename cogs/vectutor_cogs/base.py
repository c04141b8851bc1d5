"""The base class of the extension's cogs."""

from discord.ext import commands

from vectutor.discord_ui.interaction_handler import InteractionHandler


class VectutorCog(commands.Cog):
    """A cog with the shared handler. Cog names are prefixed to avoid a host bot's names."""

    def __init__(self, bot: commands.Bot, handler: InteractionHandler) -> None:
        self.bot = bot
        self.handler = handler
