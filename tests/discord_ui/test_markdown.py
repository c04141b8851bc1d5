import re

import pytest

from support.harness import get_message_text
from vectutor.core.runner import INTERNAL_ERROR_MESSAGE
from vectutor.discord_ui.markdown import escape_markdown

MARKUP_SAMPLES = [
    "@everyone",
    "[a](https://example.com) [b](https://example.org)",
    "```py\n`x`",
    "<@1>",
]


def assert_markup_is_escaped(result):
    embed = result.response.embeds[0]
    text = f"{embed.title}\n{embed.description}"
    assert len(embed) <= 6000
    assert "@everyone" not in text
    assert "://" not in text
    assert text.count("```") % 2 == 0
    assert not re.search(r"(?<!\\)(\[a\]|<@1)", re.sub("```.*?```", "", text, flags=re.DOTALL))


def has_required_text(command):
    return any(
        parameter.required and parameter.value_type is str and not parameter.choices
        for parameter in command.parameters.values()
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# big\n> quote\n- item\n1. one", "\\# big\n\\> quote\n\\- item\n1\\. one"),
        ("||a|| <t:1:R> \u202eb", "\\|\\|a\\|\\| \\<t:1:R> b"),
    ],
)
def test_markup_is_escaped(text, expected):
    assert escape_markdown(text) == expected


@pytest.mark.parametrize(
    "text", [*MARKUP_SAMPLES, "dog " * 1500, "x" * 6000], ids=lambda text: text[:9]
)
async def test_every_command_escapes_user_text(
    bot_harness, slash_commands, build_required_options, run_as_instructor, text
):
    bot_harness.handler.command_limiter.per_minute = 1000
    text_commands = list(filter(has_required_text, slash_commands))
    assert text_commands
    for command in text_commands:
        result = await run_as_instructor(command.name, **build_required_options(command, text))
        assert INTERNAL_ERROR_MESSAGE not in get_message_text(result), command.name
        assert_markup_is_escaped(result)
    assert_markup_is_escaped(await run_as_instructor("review recent"))
