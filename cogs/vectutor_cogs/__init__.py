"""The discord.py extension: `await bot.load_extension("vectutor_cogs")`."""

import asyncio
import logging

from discord.ext import commands

from vectutor.discord_ui.interaction_handler import InteractionHandler
from vectutor.features.startup import create_app
from vectutor.settings import Settings
from vectutor_cogs.interactions import InteractionsCog
from vectutor_cogs.maintenance import MaintenanceCog
from vectutor_cogs.quiz import QuizCog
from vectutor_cogs.reindexing import ReindexingCog
from vectutor_cogs.servers import ServersCog
from vectutor_cogs.slash_commands import SlashCommandsCog

logger = logging.getLogger(__name__)

# discord.py removes cogs in load order and then calls `teardown`, so this is the shutdown order.
COG_TYPES = (
    SlashCommandsCog,  # 1. Drain interactions while every other cog still works.
    QuizCog,  # 2. Stop the quiz timers, which no command can restart now.
    InteractionsCog,  # 3. Stop listening for buttons and modals.
    ServersCog,  # 4. Stop recording servers.
    MaintenanceCog,  # 5. Cancel the hourly task.
    ReindexingCog,  # 6. Stop encoding legacy notes.
)  # 7. `teardown` closes the queues and the database.

_handlers: dict[commands.Bot, InteractionHandler] = {}


async def setup(bot: commands.Bot) -> None:
    """Create the app and add the cogs to `bot`."""
    if not bot.intents.guilds:
        logger.warning("Without the guilds intent, staff roles and resuming quizzes do not work.")
    settings = getattr(bot, "vectutor_settings", None) or Settings.from_environment()
    handler = InteractionHandler(await asyncio.to_thread(create_app, settings))
    _handlers[bot] = handler
    for cog_type in COG_TYPES:
        await bot.add_cog(cog_type(bot, handler))


async def teardown(bot: commands.Bot) -> None:
    """Close the queues and the database. discord.py also calls this after a failed `setup`."""
    if handler := _handlers.pop(bot, None):
        handler.close()
