"""Drives the product through simulated Discord, terminal chat and the command line."""

import re
import subprocess
import sys

import discord

from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.discord_ui.client import VectutorBot
from vectutor.terminal.arguments import parse_command_line
from vectutor.terminal.session import Session

COMMAND_MENTION_PATTERN = re.compile(r"(?<!\\)<(/[a-z -]+):\d+>")


class GuildHarness:
    """A class: a channel, an instructor with Manage Server, and two students."""

    def __init__(self, env, name):
        self.env = env
        self.guild = env.create_guild(name)
        self.channel = self.guild.create_text_channel("class")
        manager_role = self.guild.create_role(
            "Lecturer", permissions=discord.Permissions(manage_guild=True)
        )
        self.instructor = self.add_member("instructor", manager_role)
        self.student = self.add_member("student1")
        self.classmate = self.add_member("student2")

    def add_member(self, name, *roles):
        return self.guild.add_member(self.env.create_user(name), roles=roles)

    async def run_command(self, member, command, /, **options):
        return await member.slash(self.channel, command, **options)


class BotHarness(GuildHarness):
    """The running bot and its first guild."""

    def __init__(self, env, settings):
        super().__init__(env, "NLP 101")
        self.settings = settings

    @property
    def handler(self):
        return self.env.bot.get_cog("vectutor Interactions").handler

    @property
    def app(self):
        return self.handler.app

    def add_guild(self):
        return GuildHarness(self.env, "NLP 202")

    async def restart_bot(self):
        await self.env.bot.unload_extension("vectutor_cogs")
        await self.env.restart_bot(VectutorBot(self.settings))


def get_message_text(result):
    """Return the visible text of an interaction's response or a message, without escapes."""
    message = getattr(result, "response", result)
    parts = [message.content]
    for embed in message.embeds:
        parts += [embed.title, embed.description, embed.footer.text]
    text = COMMAND_MENTION_PATTERN.sub(r"\1", "\n".join(filter(None, parts)))
    return text.replace("\\", "")


def get_button_labels(result):
    """Return the labels of the buttons in an interaction's response or a message."""
    rows = getattr(result, "response", result).components
    rows = [row if isinstance(row, dict) else row.to_dict() for row in rows]
    return [button["label"] for row in rows for button in row["components"] if "label" in button]


class TerminalHarness:
    """In-process terminal chat: `terminal("/similar dog")` returns the `Reply`."""

    def __init__(self, app, server_id=PRACTICE_SERVER_ID):
        self.session = Session(app, server_id)

    def __call__(self, line):
        return self.session.run_command(*parse_command_line(line))


def run_cli(*arguments, stdin=""):
    """Run `vectutor` with `arguments` in a subprocess."""
    command = [sys.executable, "-m", "vectutor", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120)
