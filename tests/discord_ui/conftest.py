import pytest
from discord import app_commands

from vectutor.core.options import ChannelId, RoleId, Upload, UserId
from vectutor.features.catalog import REGISTRY


@pytest.fixture
def slash_commands(bot_harness):
    """The declared command behind each entry of the bot's command tree."""
    return [
        REGISTRY.commands[entry.qualified_name]
        for entry in bot_harness.env.bot.tree.walk_commands()
        if not isinstance(entry, app_commands.Group)
    ]


@pytest.fixture
def build_required_options(bot_harness):
    """A function that returns a value for each required option, with `text` for free text."""
    values_by_type = {
        UserId: bot_harness.classmate,
        RoleId: bot_harness.guild.roles["Lecturer"],
        ChannelId: bot_harness.channel,
        Upload: ("a.txt", b"text"),
        list[Upload]: ("a.txt", b"text"),
        bool: True,
    }

    def choose_value(parameter, text):
        if parameter.value_type is str:
            return parameter.choices[0] if parameter.choices else text
        return values_by_type.get(parameter.value_type, parameter.option.minimum or 1)

    def build_options(command, text="dog"):
        return {
            name: choose_value(parameter, text)
            for name, parameter in command.parameters.items()
            if parameter.required
        }

    return build_options


@pytest.fixture
def patch_command(monkeypatch):
    """A function that replaces the implementation of a declared command."""
    return lambda name, function: monkeypatch.setitem(
        vars(REGISTRY.commands[name]), "function", function
    )


@pytest.fixture
def run_as_student(bot_harness):
    return lambda name, /, **options: bot_harness.run_command(bot_harness.student, name, **options)


@pytest.fixture
def run_as_instructor(bot_harness):
    return lambda name, /, **options: bot_harness.run_command(
        bot_harness.instructor, name, **options
    )
