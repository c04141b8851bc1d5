"""The extension inside another bot."""

import discord
import pytest
import simcord
from discord.ext import commands

from support.harness import GuildHarness, get_message_text
from vectutor.discord_ui.interaction_handler import InteractionHandler
from vectutor.discord_ui.quiz_runner import QuizManager


class Quiz(commands.Cog):
    """A host's cog whose name the extension must not use."""


class HostBot(commands.Bot):
    def __init__(self):
        super().__init__("!", intents=discord.Intents(guilds=True))

        @self.tree.command(name="help")
        async def show_help(interaction: discord.Interaction):
            await interaction.response.send_message("the host's help")

    async def setup_hook(self):
        await self.add_cog(Quiz())
        await self.load_extension("vectutor_cogs")
        await self.tree.sync()


@pytest.fixture
def host(settings):
    return HostBot()


async def test_extension_loads_reloads_and_unloads_without_changing_host(host, caplog):
    async with simcord.run(host, settle_timeout=60) as env:
        guild = GuildHarness(env, "Host")

        async def get_reply_text(name, **options):
            return get_message_text(await guild.run_command(guild.student, name, **options))

        assert "/vectutor-help" in caplog.text
        assert await get_reply_text("help") == "the host's help"
        help_text = await get_reply_text("vectutor-help")
        assert "/similar dog" in help_text
        assert "/vectutor-help analogy" in help_text
        assert "cat" in await get_reply_text("similar", words="dog")
        assert host.allowed_mentions is None

        await host.reload_extension("vectutor_cogs")
        assert "cat" in await get_reply_text("similar", words="dog")

        await host.unload_extension("vectutor_cogs")
        assert [command.name for command in host.tree.get_commands()] == ["help"]
        assert list(host.cogs) == ["Quiz"]
        assert not host.extra_events.get("on_interaction")


async def test_unload_drains_then_stops_quizzes_then_closes(host, monkeypatch):
    steps = []

    def record_calls(owner, method_name):
        method = getattr(owner, method_name)

        def call_method(self):
            is_listening = bool(host.extra_events.get("on_interaction"))
            steps.append((method.__qualname__, is_listening, bool(host.tree.get_command("quiz"))))
            return method(self)

        monkeypatch.setattr(owner, method_name, call_method)

    record_calls(InteractionHandler, "drain_interactions")
    record_calls(QuizManager, "close")
    record_calls(InteractionHandler, "close")
    async with simcord.run(host, settle_timeout=60):
        await host.unload_extension("vectutor_cogs")
    assert steps == [
        ("InteractionHandler.drain_interactions", True, True),
        ("QuizManager.close", True, False),
        ("InteractionHandler.close", False, False),
    ]
