import json
import re
from types import SimpleNamespace

import discord
import pytest

from vectutor.core.command import Access
from vectutor.core.reply import Reply
from vectutor.discord_ui.slash import _get_original_name
from vectutor.features.catalog import REGISTRY

MAX_LISTED_COMMANDS = 76


def test_declarations_are_within_discord_limits():
    for command in REGISTRY.commands.values():
        descriptions = [parameter.option.help for parameter in command.parameters.values()]
        assert max(map(len, [command.help, *descriptions])) <= 100, command.name
        assert len(command.parameters) <= 25
    assert max(map(len, REGISTRY.groups.values())) <= 100


async def test_every_slash_command_is_registered(slash_commands):
    expected_names = {name for name, command in REGISTRY.commands.items() if command.is_slash}
    assert expected_names
    assert {command.name for command in slash_commands} == expected_names


async def test_registered_commands_are_guild_only_and_within_size_limit(bot_harness):
    tree = bot_harness.env.bot.tree
    payloads = [command.to_dict(tree) for command in tree.get_commands()]
    assert payloads
    for payload in payloads:
        assert payload["contexts"] == [0]
        assert payload["integration_types"] == [0]
        texts = re.findall(r'"(?:name|description|value)": "(.*?)"', json.dumps(payload))
        assert len("".join(texts)) <= 8000


async def test_channel_option_excludes_categories(bot_harness):
    command = bot_harness.env.bot.tree.get_command("class").get_command("public")
    channel_types = command.parameters[0].channel_types
    assert discord.ChannelType.text in channel_types
    assert discord.ChannelType.category not in channel_types


async def test_discord_lists_no_more_than_the_limit(slash_commands):
    assert len(slash_commands) <= MAX_LISTED_COMMANDS


async def test_only_staff_descriptions_say_staff(bot_harness):
    for entry in bot_harness.env.bot.tree.walk_commands():
        assert entry.description.count("Staff") <= 1
        if not isinstance(entry, discord.app_commands.Group):
            command = REGISTRY.commands[entry.qualified_name]
            assert entry.description.startswith("Staff") == (command.access > Access.STUDENT)
            assert entry.description.endswith(command.help)


@pytest.mark.parametrize(
    ("filename", "title", "expected_name"),
    [
        ("a1b2.md", "Лекция 1", "Лекция 1.md"),
        ("a1b2.md", "Лекция 1.MD", "Лекция 1.MD"),
        ("v1.2.pdf", "урок v1.2", "урок v1.2.pdf"),
        ("notes.md", None, "notes.md"),
    ],
)
def test_upload_has_its_original_name(filename, title, expected_name):
    assert _get_original_name(SimpleNamespace(filename=filename, title=title)) == expected_name


async def test_command_names_in_a_reply_become_mentions(bot_harness, run_as_student, patch_command):
    lines = ["Try /similar dog, or /lab odd.", "a/similar /help.txt /unknown </help:1>"]
    patch_command("privacy", lambda request: Reply("Hint", lines))
    ids = bot_harness.handler.command_ids
    result = await run_as_student("privacy")
    assert result.response.embeds[0].description.splitlines() == [
        f"Try </similar:{ids['similar']}> dog, or </lab odd:{ids['lab odd']}>.",
        "a/similar /help.txt /unknown \\</help:1>",
    ]
