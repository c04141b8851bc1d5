"""The link between live quizzes and the gateway connection."""

import asyncio

from discord.ext import commands

from vectutor.discord_ui.quiz_runner import QuizManager
from vectutor_cogs.base import VectutorCog


class QuizCog(VectutorCog, name="vectutor Quiz"):
    """Resumes quizzes at start-up, and suspends their timers while the gateway is disconnected."""

    async def cog_load(self) -> None:
        """Create the quiz manager, and resume quizzes if `on_ready` has already fired."""
        self.board = QuizManager(self.bot, self.handler.app, self.handler.scheduler)
        if self.bot.is_ready():
            self._resume_task = asyncio.create_task(self.board.resume_quizzes())

    async def cog_unload(self) -> None:
        """Stop every quiz timer."""
        await self.board.close()

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        """Resume unfinished quizzes, now that this process's guilds are known."""
        await self.board.resume_quizzes()

    @commands.Cog.listener()
    async def on_disconnect(self) -> None:
        """Suspend the timers, because students cannot answer."""
        self.board.is_online = False

    @commands.Cog.listener("on_connect")
    @commands.Cog.listener("on_resumed")
    async def on_reconnect(self) -> None:
        """Let the timers run again."""
        self.board.is_online = True
